//! `project`, languages, and the policy commands.

use cmakelint_knowledge::{Version, parse_version};
use cmakelint_model::{Item, MinimumVersion, Project, Text, Value};

use crate::machine::Machine;
use crate::state::lists;

/// The two ends of `3.10...3.28`, or one version twice.
fn version_range(text: &str) -> Option<(Version, Version)> {
    let (low, high) = text.split_once("...").unwrap_or((text, text));
    parse_version(low).zip(parse_version(high))
}

pub fn minimum_required(machine: &mut Machine, args: &[Item]) {
    let text = machine.str(args[1]);
    let Some((minimum, policies)) = version_range(text) else { return };
    machine.policies.set_version(policies);
    machine.set_text("CMAKE_MINIMUM_REQUIRED_VERSION", text.split("...").next().unwrap_or(text));
    let own = machine.frame.function.is_none();
    let current = &mut machine.current_directory().minimum_version;
    if own || current.is_none() {
        *current = Some(MinimumVersion { minimum, policies, origin: args[1].origin });
    }
}

pub fn policy(machine: &mut Machine, args: &[Item]) {
    let number = |name: &str| name.strip_prefix("CMP")?.parse::<u16>().ok();
    match args.iter().map(|&arg| machine.str(arg)).collect::<Vec<_>>()[..] {
        ["PUSH"] => machine.policies.push(),
        ["POP"] => machine.policies.pop(),
        ["VERSION", range] => version_range(range)
            .into_iter()
            .for_each(|(_, high)| machine.policies.set_version(high)),
        ["SET", name, state] => {
            number(name).into_iter().for_each(|number| machine.policies.set(number, state == "NEW"))
        }
        ["GET", name, _, ..] => {
            let state = number(name).and_then(|number| machine.policies.get(number));
            machine.write(
                args[2],
                machine.plain_value(state.map_or("", |new| if new { "NEW" } else { "OLD" })),
            );
        }
        _ => {}
    }
}

pub fn project(machine: &mut Machine, args: &[Item]) {
    let (store, name) = (machine.store, args[0]);
    let keyed = machine.keyed(
        &args[1..],
        &["VERSION", "COMPAT_VERSION", "SPDX_LICENSE", "DESCRIPTION", "HOMEPAGE_URL", "LANGUAGES"],
    );
    let top = machine.current_directory().parent.is_none();
    let set = |machine: &mut Machine, suffix: &str, value: Value| {
        let own = name.with_text(store.text(&format!("{}_{suffix}", store.str(name.text))));
        machine.set(&format!("PROJECT_{suffix}"), value.clone());
        match suffix {
            "SOURCE_DIR" | "BINARY_DIR" | "IS_TOP_LEVEL" => machine.write_cache(own, value),
            _ => {
                if top {
                    machine.write_cache(
                        name.with_text(store.text(&format!("CMAKE_PROJECT_{suffix}"))),
                        value.clone(),
                    );
                }
                if suffix != "NAME" {
                    machine.write(own, value);
                }
            }
        }
    };
    let (source, binary) = (machine.source_dir(), machine.binary_dir());
    let text = |text: Text| Value::from(Item::new(text, cmakelint_model::Origin::NONE));
    set(machine, "NAME", name.into());
    set(machine, "SOURCE_DIR", text(source));
    set(machine, "BINARY_DIR", text(binary));
    set(machine, "IS_TOP_LEVEL", machine.plain_value(if top { "ON" } else { "OFF" }));
    let [description, homepage] = ["DESCRIPTION", "HOMEPAGE_URL"].map(|keyword| {
        set(machine, keyword, lists::value_of(store, &keyed.all(keyword)));
        keyed.values(keyword).next().map_or(Text::EMPTY, |item| item.text)
    });
    let version = keyed.one("VERSION");
    set(machine, "VERSION", version.clone().into());
    for (index, part) in ["MAJOR", "MINOR", "PATCH", "TWEAK"].into_iter().enumerate() {
        let mut items = Vec::new();
        for whole in &version {
            let text = match store.is_known(whole.text) {
                true => machine.str(*whole).split('.').nth(index).map(|number| store.text(number)),
                false => Some(store.opaque(machine.derived(&[whole.text], part, false))),
            };
            text.into_iter()
                .for_each(|text| lists::add_alternative(store, &mut items, whole.with_text(text)));
        }
        set(machine, &format!("VERSION_{part}"), items.into());
    }
    machine.build.projects.push(Project {
        name: name.text,
        version,
        description,
        homepage,
        origin: name.origin,
        directory: machine.directory,
    });
    let mut languages = [keyed.all(""), keyed.all("LANGUAGES")].concat();
    let none = store.and(!lists::any(store, &languages), !keyed.has("LANGUAGES"));
    languages.extend(["C", "CXX"].map(|language| machine.item(language).with_when(none)));
    enable_language(machine, &languages);
}

pub fn enable_language(machine: &mut Machine, args: &[Item]) {
    for language in machine.flat(args) {
        let when = machine.and_now(language.when);
        if !when.is_false() && !matches!(machine.str(language), "NONE" | "OPTIONAL") {
            if machine.build.languages.is_empty() {
                machine.scopes.forget_ambient(machine.store, "CMAKE_BUILD_TYPE");
            }
            machine.build.languages.push((language.text, when));
            machine
                .scopes
                .forget_ambient(machine.store, &format!("CMAKE_{}_", machine.str(language)));
        }
    }
}
