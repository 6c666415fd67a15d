//! `install` and `export`.

use std::collections::BTreeMap;

use cmakelint_model::{
    BUILD_ROOT, Cond, Content, ExportSet, Filter, INSTALL_DIRS, Install, Installed, Item, Kind,
    Member, Origin, Store, Text, View, below,
};

use super::usage::file_set_suffix;
use crate::language::{Keyed, States};
use crate::machine::Machine;
use crate::plain::path;
use crate::state::lists;

const OPTIONS: [&str; 23] = [
    "DESTINATION",
    "TYPE",
    "PERMISSIONS",
    "FILE_PERMISSIONS",
    "DIRECTORY_PERMISSIONS",
    "USE_SOURCE_PERMISSIONS",
    "CONFIGURATIONS",
    "COMPONENT",
    "RENAME",
    "OPTIONAL",
    "EXCLUDE_FROM_ALL",
    "MESSAGE_NEVER",
    "FILES_MATCHING",
    "PATTERN",
    "REGEX",
    "NAMESPACE",
    "FILE",
    "EXPORT",
    "EXPORT_LINK_INTERFACE_LIBRARIES",
    "NAMELINK_COMPONENT",
    "NAMELINK_ONLY",
    "NAMELINK_SKIP",
    "CXX_MODULES_DIRECTORY",
];
const ARTIFACTS: [&str; 14] = [
    "ARCHIVE",
    "LIBRARY",
    "RUNTIME",
    "OBJECTS",
    "FRAMEWORK",
    "BUNDLE",
    "PRIVATE_HEADER",
    "PUBLIC_HEADER",
    "RESOURCE",
    "FILE_SET",
    "CXX_MODULES_BMI",
    "INCLUDES",
    "RUNTIME_DEPENDENCIES",
    "RUNTIME_DEPENDENCY_SET",
];

pub fn install(machine: &mut Machine, args: &[Item]) {
    let (store, form) = (machine.store, machine.str(args[0]));
    if form == "TARGETS" {
        return install_targets(machine, &args[1..]);
    }
    if matches!(form, "CODE" | "SCRIPT") {
        let code = args
            .windows(2)
            .filter(|pair| matches!(machine.str(pair[0]), "CODE" | "SCRIPT"))
            .map(|pair| pair[1])
            .collect::<Vec<_>>();
        return code.into_iter().for_each(|code| {
            record(machine, Installed::Code(code.text), code, machine.item(""), false)
        });
    }
    let keyed = machine.keyed(&args[1..], &OPTIONS);

    let mut destinations = keyed.one("DESTINATION");
    for kind in keyed.one("TYPE") {
        let name = if machine.str(kind) == "DATA" { "DATAROOT" } else { machine.str(kind) };
        destinations.extend(
            default_destination(machine, &format!("{name}DIR"))
                .into_iter()
                .map(|path| path.with_when(store.and(path.when, kind.when))),
        );
    }
    if matches!(form, "FILES" | "PROGRAMS" | "DIRECTORY" | "EXPORT")
        && args.iter().all(|arg| store.is_known(arg.text) || arg.text.has_pieces())
    {
        // An empty destination in quotes is the prefix itself.
        let empty = args.windows(2).any(|pair| {
            machine.str(pair[0]) == "DESTINATION"
                && (pair[1].text.is_empty() || pair[1].text.has_pieces())
        });
        let lacking =
            store.and(lists::any(store, &keyed.all("")), !lists::any(store, &destinations));
        match empty {
            true => destinations.extend(
                (!machine.given(lacking).is_false()).then(|| machine.item(".").with_when(lacking)),
            ),
            false => machine
                .under(lacking, |machine| machine.refuse("`install()` is given no destination")),
        }
    }
    let filter = filter(store, args);
    machine.each(destinations, |machine, destination| {
        install_to(machine, form, &keyed, destination, &filter)
    });
}

/// The filter of `install(DIRECTORY)`. One that depends on the settings lets every file through.
fn filter(store: &Store, args: &[Item]) -> Filter {
    let mut filter = Filter::default();
    for (before, arg) in args.iter().zip(&args[1..]) {
        let word = store.str(arg.text);
        match (store.str(before.text), word) {
            ("PATTERN" | "REGEX", _) if !arg.when.is_true() || !store.is_known(arg.text) => {
                return Filter::default();
            }
            ("PATTERN", _) => filter.expressions.push((store.text(&expression(word)), false)),
            ("REGEX", _) => filter.expressions.push((arg.text, false)),
            (_, "EXCLUDE") => filter.expressions.last_mut().into_iter().for_each(|it| it.1 = true),
            (_, "FILES_MATCHING") => filter.only_matching = true,
            _ => {}
        }
    }
    filter
}

/// The regular expression for paths that end in a globbing pattern.
fn expression(pattern: &str) -> String {
    let part = |character| match character {
        '*' => "[^/]*".into(),
        '?' => "[^/]".into(),
        '.' | '+' | '(' | ')' | '|' | '$' => format!("\\{character}"),
        _ => character.to_string(),
    };
    format!("/{}$", pattern.chars().map(part).collect::<String>().replace("[!", "[^"))
}

fn install_to(
    machine: &mut Machine,
    form: &str,
    keyed: &Keyed,
    destination: Item,
    filter: &Filter,
) {
    let (store, optional) = (machine.store, !keyed.lacks("OPTIONAL"));
    let nothing = machine.item("");
    if form == "DIRECTORY" && keyed.values("").next().is_none() {
        // Without a source, it only makes the destination.
        let empty = Installed::Directory {
            source: store.text(&format!("{BUILD_ROOT}/empty/")),
            filter: Filter::default(),
        };
        record(machine, empty, nothing, destination, optional);
    }
    for written in keyed.values("").flat_map(|item| machine.resolved(item)).collect::<Vec<_>>() {
        let source = machine.absolute(written.text, machine.source_dir());
        let mut add = |what, when| {
            record(
                machine,
                what,
                written.with_when(store.and(written.when, when)),
                destination,
                optional,
            )
        };
        match form {
            "FILES" | "PROGRAMS" => {
                for name in keyed.one_or(
                    "RENAME",
                    written.with_text(store.text(path::file_name(store.str(source)))),
                ) {
                    add(Installed::File { source, name: name.text }, name.when);
                }
            }
            "DIRECTORY" => {
                let slash = if store.str(written.text).ends_with(['/', '.']) { "/" } else { "" };
                let source =
                    store.text(&format!("{}{slash}", store.str(source).trim_end_matches('/')));
                add(Installed::Directory { source, filter: filter.clone() }, Cond::TRUE);
            }
            "EXPORT" => {
                for file in keyed.one_or(
                    "FILE",
                    written.with_text(store.text(&format!("{}.cmake", store.str(written.text)))),
                ) {
                    for namespace in keyed.one_or("NAMESPACE", nothing) {
                        add(
                            Installed::Export {
                                set: written.text,
                                file: file.text,
                                namespace: namespace.text,
                            },
                            store.and(file.when, namespace.when),
                        );
                    }
                }
            }
            "PACKAGE_INFO" => keyed
                .one("EXPORT")
                .into_iter()
                .for_each(|set| add(Installed::PackageInfo { set: set.text }, set.when)),
            _ => {}
        }
    }
}

fn record(machine: &mut Machine, what: Installed, name: Item, destination: Item, optional: bool) {
    let when = machine.and_now(machine.store.and(name.when, destination.when));
    if !when.is_false() {
        let (destination_origin, directory) = (destination.origin, machine.directory);
        machine.build.installs.push(Install {
            what,
            when,
            origin: name.origin,
            destination: unversioned(machine.store, destination.text),
            destination_origin,
            optional,
            directory,
        });
    }
}

/// A framework's content is reached through links at its top, which leave out `Versions/<name>`.
fn unversioned(store: &Store, destination: Text) -> Text {
    let parts = store.str(destination).split_once(".framework/Versions/");
    let top = parts.and_then(|(name, rest)| Some((name, rest.split_once('/')?.1)));
    top.map_or(destination, |(name, rest)| store.text(&format!("{name}.framework/{rest}")))
}

/// `CMAKE_INSTALL_<name>`, or else its usual value.
fn default_destination(machine: &mut Machine, name: &str) -> Vec<Item> {
    let usual = INSTALL_DIRS.iter().find(|known| known.0 == name).map_or("share", |known| known.1);
    let given = machine.setting(&format!("CMAKE_INSTALL_{name}"));
    let mut all: Vec<Item> = machine
        .flat(&given)
        .into_iter()
        .map(|path| Item { origin: Origin::NONE, ..path })
        .collect();
    let none = !lists::any(machine.store, &all);
    lists::add_alternative(
        machine.store,
        &mut all,
        Item { text: machine.text(usual), when: none, origin: Origin::NONE },
    );
    all
}

/// The arguments of `install(TARGETS)`, by artifact, file set and keyword.
struct Sections<'a>(BTreeMap<(&'a str, &'a str, &'a str), Vec<Item>>);

impl<'a> Sections<'a> {
    fn new(machine: &Machine<'a>, args: &[Item]) -> Self {
        let store = machine.store;
        let (mut states, mut entries) = (States::new(("", "", "")), BTreeMap::<_, Vec<_>>::new());
        for arg in machine.flat(args) {
            let word = machine.str(arg);
            // After `INCLUDES DESTINATION`, only another artifact is a keyword.
            let is_value = |state: (&str, &str, &str)| {
                !ARTIFACTS.contains(&word)
                    && (!OPTIONS.contains(&word) || state.0 == "INCLUDES" && word != "DESTINATION")
            };
            for (state, value) in states.meet(store, arg).filter(|(state, _)| is_value(*state)) {
                entries.entry(state).or_default().push(value);
            }
            states.advance(store, arg.when, |state| match state {
                _ if ARTIFACTS.contains(&word) => (word, "", "ARTIFACT"),
                (artifact, set, _) if !is_value(state) => (artifact, set, word),
                ("FILE_SET", "", _) => ("FILE_SET", word, "ARTIFACT"),
                _ => state,
            });
        }
        Self(entries)
    }

    fn values(&self, key: (&'a str, &'a str, &'a str)) -> Vec<Item> {
        self.0.get(&key).cloned().unwrap_or_default()
    }

    fn destinations(
        &self,
        machine: &mut Machine,
        artifact: &'a str,
        set: &'a str,
        default: &str,
    ) -> Vec<Item> {
        let (mut all, mut rest) = (Vec::new(), Cond::TRUE);
        for level in 0..3 {
            let given = match level {
                _ if rest.is_false() => break,
                0 => self.values((artifact, set, "DESTINATION")),
                1 => self.values(("", "", "DESTINATION")),
                _ => default_destination(machine, default),
            };
            all.extend(given.iter().map(|path| path.with_when(machine.store.and(path.when, rest))));
            rest = machine.given(machine.store.and(rest, !lists::any(machine.store, &given)));
        }
        all
    }
}

fn install_targets(machine: &mut Machine, args: &[Item]) {
    let sections = Sections::new(machine, args);
    let sets: Vec<Item> = sections
        .0
        .iter()
        .filter(|entry| entry.0.2 == "EXPORT")
        .flat_map(|entry| entry.1)
        .copied()
        .collect();
    machine.each(sections.values(("", "", "")), |machine, name| {
        let mut includes = sections.values(("INCLUDES", "", "DESTINATION"));
        machine.each_target(name, |machine, index| {
            install_target(machine, &sections, name, index, &mut includes)
        });
        machine.each(sets.clone(), |machine, set| {
            let member = Member {
                target: name.text,
                when: machine.now,
                origin: name.origin,
                set_origin: set.origin,
                includes: includes.clone(),
            };
            match machine.build.exports.iter_mut().rfind(|export| export.name == set.text) {
                Some(export) => export.members.push(member),
                None => {
                    machine.build.exports.push(ExportSet { name: set.text, members: vec![member] })
                }
            }
        });
    });
}

fn install_target(
    machine: &mut Machine,
    sections: &Sections,
    name: Item,
    index: usize,
    includes: &mut Vec<Item>,
) {
    for (kind, when) in machine.build.targets[index].kinds.clone() {
        let (artifact, default) = match kind {
            Kind::Executable => ("RUNTIME", "BINDIR"),
            Kind::Static => ("ARCHIVE", "LIBDIR"),
            Kind::Shared | Kind::Module => ("LIBRARY", "LIBDIR"),
            _ => continue,
        };
        for destination in sections.destinations(machine, artifact, "", default) {
            record(machine, Installed::Target(name.text), name.with_when(when), destination, false);
        }
    }
    install_headers(machine, sections, index, includes);
}

/// Installs a target's headers, and adds the destinations of its file sets to `includes`.
fn install_headers(
    machine: &mut Machine,
    sections: &Sections,
    index: usize,
    includes: &mut Vec<Item>,
) {
    let store = machine.store;
    let base = machine.build.directory(machine.build.targets[index].directory).source;
    let property = |machine: &Machine, name: &str| -> Vec<Item> {
        // CMake resolves `PUBLIC_HEADER` and `PRIVATE_HEADER` where they are installed.
        let base = if name.starts_with("HEADER_") { base } else { machine.source_dir() };
        let entries = store.entries(
            &machine.narrowed(machine.build.targets[index].property(store, name)),
            View::Build,
        );
        entries
            .into_iter()
            .map(|entry| entry.item().with_text(machine.absolute(entry.text, base)))
            .collect()
    };
    let file_sets = sections.values(("FILE_SET", "", "ARTIFACT"));
    // A framework keeps its headers within itself.
    let framework = machine.build.targets[index].property(store, "FRAMEWORK").to_vec();
    let is_apple = store.or(store.platform_is("Darwin"), store.platform_is("iOS"));
    let is_plain = !store.and(is_apple, machine.truth_of(&framework));
    let headers = ["PUBLIC_HEADER", "PRIVATE_HEADER"]
        .map(|artifact| (artifact, "", artifact.to_owned(), Vec::new(), is_plain));
    let file_sets = file_sets.iter().map(|&set| {
        let suffix = file_set_suffix(store.str(set.text));
        let kind = if store.str(set.text) == "CXX_MODULES" { "CXX_MODULE" } else { "HEADER" };
        (
            "FILE_SET",
            store.str(set.text),
            format!("{kind}_SET{suffix}"),
            property(machine, &format!("{kind}_DIRS{suffix}")),
            set.when,
        )
    });
    for (artifact, set, files, bases, when) in
        headers.into_iter().chain(file_sets).collect::<Vec<_>>()
    {
        let files = property(machine, &files);
        for destination in if files.is_empty() {
            Vec::new()
        } else {
            sections.destinations(machine, artifact, set, "INCLUDEDIR")
        } {
            let destination = destination.with_when(store.and(destination.when, when));
            includes
                .extend((artifact == "FILE_SET" && set != "CXX_MODULES").then_some(destination));
            for &file in &files {
                let path = store.str(file.text);
                let relative = bases
                    .iter()
                    .find_map(|base| below(path, store.str(base.text)))
                    .unwrap_or(path::file_name(path));
                record(
                    machine,
                    Installed::File { source: file.text, name: store.text(relative) },
                    file,
                    destination,
                    false,
                );
            }
        }
    }
}

pub fn export(machine: &mut Machine, args: &[Item]) {
    let keyed = machine.keyed(
        args,
        &[
            "EXPORT",
            "TARGETS",
            "PACKAGE",
            "NAMESPACE",
            "FILE",
            "APPEND",
            "ANDROID_MK",
            "CXX_MODULES_DIRECTORY",
            "EXPORT_LINK_INTERFACE_LIBRARIES",
        ],
    );
    machine.each(keyed.values("TARGETS"), |machine, name| machine.each_target(name, |_, _| {}));
    let default = keyed
        .values("EXPORT")
        .next()
        .map_or(Text::EMPTY, |set| machine.text(&format!("{}.cmake", machine.str(set))));
    let files = keyed
        .one_or("FILE", args[0].with_text(default))
        .into_iter()
        .filter(|file| !file.text.is_empty());
    machine.each(files, |machine, file| {
        machine.generate(file, machine.binary_dir(), Content::BuildExport)
    });
}
