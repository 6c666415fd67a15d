//! `find_library`, `find_path`, `find_file` and `find_program`.

use cmakelint_model::{
    Cond, Find, FindKind, Item, Opaque, PACKAGE_ROOT, SOURCE_ROOT, Scope, Subject, Test, Value,
};

use crate::machine::Machine;
use crate::state::{Use, lists};

const KEYWORDS: [&str; 23] = [
    "NAMES",
    "NAMES_PER_DIR",
    "HINTS",
    "PATHS",
    "PATH_SUFFIXES",
    "DOC",
    "VALIDATOR",
    "REGISTRY_VIEW",
    "REQUIRED",
    "OPTIONAL",
    "NO_CACHE",
    "NO_DEFAULT_PATH",
    "NO_PACKAGE_ROOT_PATH",
    "NO_CMAKE_PATH",
    "NO_CMAKE_ENVIRONMENT_PATH",
    "NO_SYSTEM_ENVIRONMENT_PATH",
    "NO_CMAKE_SYSTEM_PATH",
    "NO_CMAKE_INSTALL_PREFIX",
    "CMAKE_FIND_ROOT_PATH_BOTH",
    "ONLY_CMAKE_FIND_ROOT_PATH",
    "NO_CMAKE_FIND_ROOT_PATH",
    "NO_CMAKE_PACKAGE_REGISTRY",
    "NAME",
];

pub fn find(machine: &mut Machine, args: &[Item]) {
    let (store, variable) = (machine.store, args[0]);
    let kind = match store.str(machine.command) {
        "find_library" => FindKind::Library,
        "find_path" => FindKind::Path,
        "find_file" => FindKind::File,
        _ => FindKind::Program,
    };
    let keyed = machine.keyed(&args[1..], &KEYWORDS);
    let (first, short_paths) = lists::leading(store, &keyed.all(""), 1);
    let names = [first.concat(), keyed.all("NAMES"), keyed.all("NAME")].concat();
    let places =
        with_environment(machine, &[keyed.all("HINTS"), keyed.all("PATHS"), short_paths].concat());
    let earlier = machine.read(variable.text, Use::Passive);
    let given = store.and(lists::any(store, earlier.items()), !not_found(machine, &earlier));
    machine.under(!machine.given(given), |machine| {
        let search = Find {
            kind,
            variable: variable.text,
            when: machine.now,
            origin: variable.origin,
            names,
            places,
            only_there: keyed.has("NO_DEFAULT_PATH"),
        };
        let mut value = result(machine, &search, &keyed.all("PATH_SUFFIXES"));
        let required = keyed.has("REQUIRED");
        if !required.is_false() {
            let missing = not_found(machine, &value);
            machine.fatal(
                store.and(required, missing),
                store.text(&format!("{} is not found", machine.str(variable))),
            );
            value = lists::narrow(store, &value, store.or(!required, !missing));
        }
        machine.build.finds.push(search);
        let normal = machine.read_normal(variable.text).defined;
        machine.under(store.or(normal, keyed.has("NO_CACHE")), |machine| {
            machine.write(variable, value.clone())
        });
        machine.under(!keyed.has("NO_CACHE"), |machine| machine.write_cache(variable, value));
    });
}

fn not_found(machine: &Machine, value: &Value) -> Cond {
    machine.store.logic.any(
        value
            .items()
            .iter()
            .filter(|&&item| machine.str(item).ends_with("NOTFOUND"))
            .map(|item| item.when),
    )
}

/// `ENV NAME` as the hole for that variable.
fn with_environment(machine: &Machine, places: &[Item]) -> Vec<Item> {
    let mut named = false;
    let place = |&item: &Item| match std::mem::replace(&mut named, machine.str(item) == "ENV") {
        true => Some(item.with_text(machine.store.opaque(Subject::Environment(item.text)))),
        false => (!named).then_some(item),
    };
    places.iter().filter_map(place).collect()
}

fn result(machine: &mut Machine, search: &Find, suffixes: &[Item]) -> Value {
    let store = machine.store;
    let origin = machine.step(search.origin);
    let failure = format!("{}-NOTFOUND", store.str(search.variable));
    let subject = Subject::Found(search.variable);
    let mut directories: Vec<(String, Cond)> = search
        .places
        .iter()
        .filter(|place| store.is_known(place.text))
        .map(|place| (store.str(place.text).into(), place.when))
        .collect();
    let mut value = if let Scope::Prefix(prefix) = machine.disk.scope {
        let below = match search.kind {
            FindKind::Library => machine.library_directories(),
            FindKind::Program => {
                prefix.search_path.iter().map(|root| format!("{}/bin", root.display())).collect()
            }
            _ => machine.prefixes().iter().map(|root| format!("{root}/include")).collect(),
        };
        directories.extend(below.into_iter().map(|directory| (directory, !search.only_there)));
        machine.plain_value(&failure)
    } else {
        directories.retain(|(path, _)| {
            search.kind != FindKind::Library
                && [SOURCE_ROOT, PACKAGE_ROOT].iter().any(|root| path.starts_with(root))
        });
        let derivation = search.names.first().map_or(search.variable, |name| name.text);
        machine.blind_tests += 1;
        let found = store.test(Opaque { subject, derivation }, Test::True { default: true });
        let items = [(store.opaque(subject), found), (store.text(&failure), !found)];
        Value::alternatives(
            Cond::TRUE,
            Cond::TRUE,
            items.map(|(text, when)| Item { text, when, origin }).to_vec(),
        )
    };
    // What is in sight is really looked for. The first place that has it wins.
    let suffixes: Vec<&str> =
        [""].into_iter().chain(suffixes.iter().map(|&suffix| machine.str(suffix))).collect();
    for (directory, when) in directories.iter().rev() {
        for (suffix, name) in suffixes
            .iter()
            .flat_map(|suffix| search.names.iter().rev().map(move |name| (suffix, name)))
        {
            let written = machine.str(*name);
            let files = match search.kind {
                FindKind::Library => {
                    vec![format!("lib{written}.a"), format!("lib{written}.so"), written.into()]
                }
                _ => vec![written.into()],
            };
            for file in files.into_iter().filter(|_| store.is_known(name.text)) {
                let [folder, path] =
                    [format!("{directory}/{suffix}"), format!("{directory}/{suffix}/{file}")]
                        .map(|path| machine.canonical(store.text(&path)));
                let there = machine.exists(path, None);
                let found =
                    Item::new(if search.kind == FindKind::Path { folder } else { path }, origin);
                value = lists::merge(
                    store,
                    store.logic.all([*when, name.when, there]),
                    &found.into(),
                    &value,
                );
            }
        }
    }
    value
}
