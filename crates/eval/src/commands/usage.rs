//! The commands that add compile and link settings to a target or a directory.

use cmakelint_model::{Item, ProblemKind};
use cmakelint_syntax::genex;

use super::target;
use crate::language::States;
use crate::machine::Machine;
use crate::state::lists;

const SCOPES: [&str; 3] = ["PRIVATE", "PUBLIC", "INTERFACE"];

/// The property that a command fills: `COMPILE_OPTIONS` for `add_compile_options`.
fn property(machine: &Machine) -> String {
    let command = machine.store.str(machine.command);
    command
        .strip_prefix("target_")
        .or(command.strip_prefix("add_"))
        .unwrap_or(command)
        .to_ascii_uppercase()
}

/// The items as the property holds them: paths absolute, and definitions without `-D`.
fn normalised(machine: &Machine, property: &str, mut items: Vec<Item>) -> Vec<Item> {
    let mut depth = 0;
    for item in &mut items {
        let string = machine.str(*item);
        if property == "COMPILE_DEFINITIONS" {
            item.text = string.strip_prefix("-D").map_or(item.text, |name| machine.text(name));
        } else if (property.ends_with("DIRECTORIES")
            || property == "PATHS"
            || property == "PRECOMPILE_HEADERS" && !string.starts_with(['<', '"']))
            && depth == 0
            && !string.starts_with("$<")
            && !string.starts_with('/')
        {
            item.text = match string.contains("$<") {
                true => {
                    machine.text(&format!("{}/{string}", machine.store.str(machine.source_dir())))
                }
                false => machine.absolute(item.text, machine.source_dir()),
            };
        }
        depth = genex::depth_after(string, depth);
    }
    items.retain(|item| !item.text.is_empty());
    items
}

/// The items for the target itself, and those for its consumers.
fn by_scope(entries: &[(&str, Item)]) -> [Vec<Item>; 2] {
    ["INTERFACE", "PRIVATE"].map(|other| {
        entries
            .iter()
            .filter(|entry| SCOPES.contains(&entry.0) && entry.0 != other)
            .map(|entry| entry.1)
            .collect()
    })
}

pub fn target_usage(machine: &mut Machine, args: &[Item]) {
    let property = property(machine);
    let keyed = machine
        .keyed(&args[1..], &[&SCOPES[..], &["BEFORE", "AFTER", "SYSTEM", "REUSE_FROM"]].concat());
    if let Some(stray) =
        keyed.values("").find(|item| machine.store.is_known(item.text)).filter(|_| {
            keyed.values("").all(|item| !item.text.has_holes() || machine.store.is_known(item.text))
        })
    {
        machine.problem(
            stray.when,
            stray.origin,
            ProblemKind::Refused("`PUBLIC`, `PRIVATE` or `INTERFACE` must come first".into()),
        );
    }
    let [own, interface] =
        by_scope(&keyed.entries).map(|items| normalised(machine, &property, items));
    machine.each_changed_target(args[0], lists::any(machine.store, &own), |machine, index| {
        machine.append_property(index, &property, &own);
        if !interface.is_empty() {
            machine.append_property(index, &format!("INTERFACE_{property}"), &interface);
            machine.under(keyed.has("SYSTEM"), |machine| {
                machine.append_property(index, "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES", &interface)
            });
        }
    });
}

pub fn target_sources(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    // The scope, the file set if any, and the keyword within it.
    let mut states = States::new(("", "", ""));
    let (mut plain, mut sets) = (Vec::new(), Vec::new());
    for arg in machine.flat(&args[1..]) {
        match machine.str(arg) {
            scope if SCOPES.contains(&scope) => {
                states.advance(store, arg.when, |_| (scope, "", ""))
            }
            keyword @ ("FILE_SET" | "TYPE" | "BASE_DIRS" | "FILES") => {
                states.advance(store, arg.when, |(scope, set, _)| (scope, set, keyword))
            }
            word => {
                for ((scope, set, keyword), item) in states.meet(store, arg) {
                    if keyword.is_empty() {
                        plain.push((scope, item))
                    } else {
                        sets.push((
                            scope,
                            if keyword == "FILE_SET" { word } else { set },
                            keyword,
                            item,
                        ))
                    }
                }
                states.advance(store, arg.when, |state| {
                    if state.2 == "FILE_SET" { (state.0, word, "TYPE") } else { state }
                });
            }
        }
    }
    let [own, interface] = by_scope(&plain).map(|items| normalised(machine, "PATHS", items));
    machine.each_target(args[0], |machine, index| {
        machine.append_property(index, "SOURCES", &own);
        machine.append_property(index, "INTERFACE_SOURCES", &interface);
        for &(scope, set, _, name) in sets.iter().filter(|entry| entry.2 == "FILE_SET") {
            let values = |keyword| {
                sets.iter()
                    .filter(|entry| (entry.0, entry.1, entry.2) == (scope, set, keyword))
                    .map(|entry| entry.3)
                    .collect::<Vec<_>>()
            };
            let modules = set == "CXX_MODULES"
                || values("TYPE").iter().any(|&kind| machine.str(kind) == "CXX_MODULES");
            machine.under(name.when, |machine| {
                add_file_set(
                    machine,
                    index,
                    (scope, name, modules),
                    values("BASE_DIRS"),
                    values("FILES"),
                )
            });
        }
    });
}

/// The suffix of a file set's properties.
pub fn file_set_suffix(name: &str) -> String {
    if matches!(name, "HEADERS" | "CXX_MODULES") { String::new() } else { format!("_{name}") }
}

fn add_file_set(
    machine: &mut Machine,
    index: usize,
    (scope, name, modules): (&str, Item, bool),
    mut bases: Vec<Item>,
    files: Vec<Item>,
) {
    let store = machine.store;
    let (kind, suffix) =
        (if modules { "CXX_MODULE" } else { "HEADER" }, file_set_suffix(machine.str(name)));
    let directories = format!("{kind}_DIRS{suffix}");
    if bases.is_empty() && machine.build.targets[index].property(store, &directories).is_empty() {
        bases.push(name.with_text(machine.source_dir()));
    }
    let bases = normalised(machine, "PATHS", bases);
    machine.append_property(index, &directories, &bases);
    machine.append_property(
        index,
        &format!("{kind}_SET{suffix}"),
        &normalised(machine, "PATHS", files),
    );
    let includes: Vec<Item> = bases
        .iter()
        .map(|base| {
            base.with_text(store.text(&format!("$<BUILD_INTERFACE:{}>", store.str(base.text))))
        })
        .collect();
    for prefix in ["", "INTERFACE_"]
        .into_iter()
        .zip(["INTERFACE", "PRIVATE"])
        .filter(|side| side.1 != scope)
        .map(|side| side.0)
    {
        machine.append_property(index, &format!("{prefix}{kind}_SETS"), &[name]);
        machine.append_property(
            index,
            &format!("{prefix}INCLUDE_DIRECTORIES"),
            if modules { &[] } else { &includes },
        );
    }
}

pub fn directory_usage(machine: &mut Machine, args: &[Item]) {
    let property = property(machine);
    let keyed = machine.keyed(args, &["BEFORE", "AFTER", "SYSTEM"]);
    let items = normalised(machine, &property, keyed.entries.iter().map(|entry| entry.1).collect());
    append_to_directory(machine, &property, &items);
    if property == "INCLUDE_DIRECTORIES" {
        // These also reach the targets that the directory has already.
        let own = (0..machine.build.targets.len())
            .rev()
            .take_while(|&index| machine.build.targets[index].directory.0 >= machine.directory.0);
        let own: Vec<usize> = own
            .filter(|&index| {
                machine.build.targets[index].directory == machine.directory
                    && machine.build.targets[index].compiles()
            })
            .collect();
        own.into_iter().for_each(|index| machine.append_property(index, &property, &items));
    }
}

fn append_to_directory(machine: &mut Machine, property: &str, items: &[Item]) {
    let (store, now, name) = (machine.store, machine.now, machine.text(property));
    let directory = machine.current_directory();
    target::append(
        store,
        directory.properties.entry(name),
        store.logic.given(now, directory.when),
        items,
    );
}

/// The definitions among flags, by their names, and the other flags.
fn definitions(machine: &Machine, args: &[Item]) -> (Vec<Item>, Vec<Item>) {
    let (mut definitions, mut options, mut pending) = (Vec::new(), Vec::new(), false);
    for word in args.iter().flat_map(|&arg| {
        if machine.str(arg).contains('"') { vec![arg] } else { machine.store.words(arg) }
    }) {
        let string = machine.str(word);
        let name = if pending {
            Some(string)
        } else {
            string.strip_prefix("-D").or(string.strip_prefix("/D"))
        };
        pending = name == Some("");
        match name {
            Some("") => {}
            Some(name) => definitions.push(word.with_text(machine.text(name))),
            None => options.push(word),
        }
    }
    (definitions, options)
}

pub fn add_definitions(machine: &mut Machine, args: &[Item]) {
    let (definitions, options) = definitions(machine, args);
    append_to_directory(machine, "COMPILE_DEFINITIONS", &definitions);
    append_to_directory(machine, "COMPILE_OPTIONS", &options);
}

pub fn remove_definitions(machine: &mut Machine, args: &[Item]) {
    let (store, now, name) = (machine.store, machine.now, machine.text("COMPILE_DEFINITIONS"));
    let removed = definitions(machine, args).0;
    for item in machine.current_directory().properties.entry(name).items_mut() {
        let named: Vec<Item> =
            removed.iter().copied().filter(|other| other.text == item.text).collect();
        item.when = store.and(item.when, !store.and(now, lists::any(store, &named)));
    }
}
