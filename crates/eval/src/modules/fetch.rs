//! FetchContent and ExternalProject. Nothing is fetched, so what they bring is not known.

use cmakelint_model::{BUILD_ROOT, Cond, Download, Item, Text};
use rustc_hash::FxHashMap;

use crate::commands;
use crate::machine::Machine;

/// Declared content, by its lower-case name.
#[derive(Default)]
pub struct Contents {
    /// The source directory, for content that is already in the tree.
    local: FxHashMap<Text, Text>,
    populated: FxHashMap<Text, Cond>,
}

const METHODS: [&str; 5] =
    ["URL", "GIT_REPOSITORY", "SVN_REPOSITORY", "HG_REPOSITORY", "DOWNLOAD_COMMAND"];

fn key(machine: &Machine, name: Item) -> Text {
    machine.text(&machine.str(name).to_ascii_lowercase())
}

fn downloads(machine: &Machine, args: &[Item]) -> bool {
    args.iter().any(|&arg| METHODS.contains(&machine.str(arg)))
}

pub fn declare(machine: &mut Machine, args: &[Item]) {
    let source = machine.keyed(args, &["SOURCE_DIR"]).values("SOURCE_DIR").next();
    if let Some(source) = source.filter(|_| !downloads(machine, args)) {
        let (key, source) =
            (key(machine, args[0]), machine.absolute(source.text, machine.source_dir()));
        machine.contents.local.entry(key).or_insert(source);
    }
}

pub fn populate(machine: &mut Machine, args: &[Item]) {
    let key = key(machine, args[0]);
    if !machine.contents.local.contains_key(&key) {
        machine.build_tree_is_open = true;
        machine.build.downloads.push(Download {
            name: args[0].text,
            when: machine.now,
            origin: args[0].origin,
            at_configure_time: true,
        });
    }
    machine.store.widen(&mut machine.contents.populated, key, machine.now);
    get_properties(machine, &args[..1]);
}

pub fn get_properties(machine: &mut Machine, args: &[Item]) {
    let key = key(machine, args[0]);
    let name = machine.store.str(key);
    let populated = machine.contents.populated.get(&key).copied().unwrap_or(Cond::FALSE);
    let source = machine.contents.local.get(&key).map_or_else(
        || format!("{BUILD_ROOT}/_deps/{name}-src"),
        |&local| machine.store.str(local).into(),
    );
    let keyed = machine.keyed(&args[1..], &["SOURCE_DIR", "BINARY_DIR", "POPULATED"]);
    for (property, text) in [
        ("SOURCE_DIR", source),
        ("BINARY_DIR", format!("{BUILD_ROOT}/_deps/{name}-build")),
        ("POPULATED", "TRUE".into()),
    ] {
        let output = keyed
            .values(property)
            .next()
            .unwrap_or_else(|| args[0].with_text(machine.text(&format!("{name}_{property}"))));
        machine.write(output, machine.choice(populated, &text, ""));
    }
}

pub fn make_available(machine: &mut Machine, args: &[Item]) {
    machine.each(machine.flat(args), |machine, name| {
        let key = key(machine, name);
        let done = machine.contents.populated.get(&key).copied().unwrap_or(Cond::FALSE);
        machine.under(!machine.given(done), |machine| {
            populate(machine, &[name]);
            match machine.contents.local.get(&key) {
                Some(&source) => commands::add_subdirectory(machine, &[name.with_text(source)]),
                None => {
                    machine.unread_names.push(key);
                    machine.unread(format!(
                        "`{}` is downloaded while configuring",
                        machine.store.show(name.text)
                    ));
                }
            }
        });
        get_properties(machine, &[name]);
    });
}

pub fn external_project(machine: &mut Machine, args: &[Item]) {
    machine.add_utility(args[0]);
    if downloads(machine, args) {
        machine.build.downloads.push(Download {
            name: args[0].text,
            when: machine.now,
            origin: args[0].origin,
            at_configure_time: false,
        });
    }
}

pub fn get_property(machine: &mut Machine, args: &[Item]) {
    args[1..].iter().for_each(|&property| machine.write(property, machine.unknown().into()));
}
