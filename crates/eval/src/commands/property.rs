//! Setting and getting properties of every scope.

use cmakelint_model::{
    Cond, DirectoryId, Item, Kind, Opaque, Provenance, Subject, Text, Value, Values,
};

use crate::machine::Machine;
use crate::state::{Use, lists};

/// What has properties.
#[derive(Clone, Copy)]
enum Owner {
    Global,
    Directory(DirectoryId),
    Target(usize),
    Source(Text),
    Cache(Text),
    /// A test or an installed file, whose properties nothing here reads.
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Set,
    Append,
    AppendString,
}

/// Runs `body` for each owner that the names stand for in a scope.
fn each_owner(
    machine: &mut Machine,
    scope: &str,
    names: &[Item],
    mut body: impl FnMut(&mut Machine, Owner),
) {
    match (scope, names) {
        ("GLOBAL", _) => body(machine, Owner::Global),
        ("DIRECTORY", []) => body(machine, Owner::Directory(machine.directory)),
        _ => machine.each(names.to_vec(), |machine, name| match scope {
            "TARGET" => {
                machine.each_target(name, |machine, index| body(machine, Owner::Target(index)))
            }
            "DIRECTORY" => {
                body(machine, machine.directory_at(name).map_or(Owner::Other, Owner::Directory))
            }
            "SOURCE" => {
                body(machine, Owner::Source(machine.absolute(name.text, machine.source_dir())))
            }
            "CACHE" => body(machine, Owner::Cache(name.text)),
            _ => body(machine, Owner::Other),
        }),
    }
}

/// An owner's properties, and where it exists.
fn table<'m>(machine: &'m mut Machine, owner: Owner) -> Option<(&'m mut Values, Cond)> {
    Some(match owner {
        Owner::Directory(id) => {
            let directory = &mut machine.build.directories[id.0 as usize];
            (&mut directory.properties, directory.when)
        }
        Owner::Target(index) => {
            let target = &mut machine.build.targets[index];
            (&mut target.properties, target.when)
        }
        Owner::Source(path) => (machine.build.sources.entry(path).or_default(), Cond::TRUE),
        Owner::Cache(name) => (machine.cache_properties.entry(name).or_default(), Cond::TRUE),
        Owner::Global | Owner::Other => return None,
    })
}

fn change(machine: &mut Machine, owner: Owner, name: Item, args: &[Item], how: Change) {
    let (store, now) = (machine.store, machine.now);
    let mut value = lists::value_of(store, args);
    value.defined = lists::any(store, args);
    if how == Change::AppendString {
        let old = get(machine, owner, name);
        let parts = [machine.scalar(old), machine.scalar(value)];
        value = lists::value_of(store, &[lists::join(store, &parts, "")]);
    }
    match (owner, machine.str(name)) {
        (Owner::Cache(entry), "VALUE") => return machine.write_cache(name.with_text(entry), value),
        (Owner::Cache(entry), "STRINGS") => {
            let choices = machine.flat(args).into_iter().map(|choice| choice.text);
            machine.offer(name.with_text(entry), &choices.collect::<Vec<_>>());
        }
        (Owner::Target(index), "IMPORTED_GLOBAL") => machine.build.targets[index].global = true,
        (Owner::Global, _) => {
            let layers = machine.global_properties.entry(name.text).or_default();
            return if how == Change::Append {
                layers.append(store, Cond::TRUE, now, value.items())
            } else {
                layers.write(store, Cond::TRUE, now, value)
            };
        }
        _ => {}
    }
    let Some((properties, exists)) = table(machine, owner) else { return };
    let (property, when) = (properties.entry(name.text), store.logic.given(now, exists));
    match how {
        Change::Append => super::target::append(store, property, when, value.items()),
        _ => *property = lists::merge(store, when, &value, property),
    }
}

pub fn set_property(machine: &mut Machine, args: &[Item]) {
    let scope = machine.str(args[0]);
    let Some(at) = args.iter().position(|&arg| machine.str(arg) == "PROPERTY") else {
        return machine.refuse("`set_property()` needs `PROPERTY` and a name");
    };
    // These two are keywords even among the values.
    let (late, property): (Vec<Item>, Vec<Item>) = args[at + 1..]
        .iter()
        .partition(|&&arg| matches!(machine.str(arg), "APPEND" | "APPEND_STRING"));
    let keyed = machine.keyed(
        &[&args[1..at], &late].concat(),
        &["APPEND", "APPEND_STRING", "DIRECTORY", "TARGET_DIRECTORY"],
    );
    let (append, as_string) = (keyed.has("APPEND"), keyed.has("APPEND_STRING"));
    let set = machine.store.and(!append, !as_string);
    each_owner(machine, scope, &keyed.all(""), |machine, owner| {
        machine.each_case(&property, 1, |machine, args| {
            let Some((&name, values)) = args.split_first() else { return };
            for (when, how) in [
                (set, Change::Set),
                (machine.store.and(append, !as_string), Change::Append),
                (as_string, Change::AppendString),
            ] {
                machine.under(when, |machine| change(machine, owner, name, values, how));
            }
        });
    });
}

/// `set_target_properties` and its kin, whose names and values alternate.
pub fn set_properties(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    let scope = match store.str(machine.command) {
        "set_target_properties" => "TARGET",
        "set_directory_properties" => "DIRECTORY",
        _ => "SOURCE",
    };
    let Some(at) = args.iter().position(|&arg| machine.str(arg) == "PROPERTIES") else {
        if args.iter().all(|arg| store.is_known(arg.text)) {
            machine.refuse("the keyword `PROPERTIES` is missing");
        }
        return;
    };
    // The name that waits for its value, if one does.
    let (mut states, mut pairs) = (crate::language::States::new(None), Vec::new());
    for &arg in &args[at + 1..] {
        pairs.extend(states.meet(store, arg).filter_map(|(name, value)| Some((name?, value))));
        states.advance(store, arg.when, |name: Option<Text>| name.is_none().then_some(arg.text));
    }
    let odd = machine.given(
        store.logic.any(states.0.iter().filter(|state| state.1.is_some()).map(|state| state.0)),
    );
    if args.iter().all(|arg| store.is_known(arg.text) || arg.text.has_pieces()) {
        machine.under(odd, |machine| {
            machine.refuse("a property has no value; an empty or unquoted list may be the cause")
        });
    }
    let names = machine.keyed(&args[..at], &["DIRECTORY", "TARGET_DIRECTORY"]).all("");
    each_owner(machine, scope, &names, |machine, owner| {
        for &(name, value) in &pairs {
            machine.each([value.with_text(name)], |machine, name| {
                change(machine, owner, name, &[value.with_when(Cond::TRUE)], Change::Set)
            });
        }
    });
}

fn get(machine: &mut Machine, owner: Owner, name: Item) -> Value {
    let (store, now) = (machine.store, machine.now);
    let value = computed(machine, owner, machine.str(name)).unwrap_or_else(|| match owner {
        Owner::Global => machine
            .global_properties
            .get_mut(&name.text)
            .map_or(Value::UNDEFINED, |layers| layers.read(store, Cond::TRUE, now).clone()),
        Owner::Other => machine.unknown().into(),
        _ => table(machine, owner)
            .and_then(|(properties, _)| properties.get(name.text).cloned())
            .unwrap_or_default(),
    });
    match owner {
        Owner::Target(index) if !value.defined.is_true() => {
            let target = &machine.build.targets[index];
            let Provenance::Package(package) = target.provenance else { return value };
            let variable =
                store.text(&format!("{} of {}", machine.str(name), store.str(target.name)));
            let is_path =
                ["DIRECTORIES", "LOCATION"].iter().any(|word| machine.str(name).contains(word));
            let opaque = match machine.str(name) {
                // No kind of library is the usual one.
                "TYPE" => Opaque { subject: Subject::Unknown(0), derivation: variable },
                _ if is_path => Subject::Found(variable).into(),
                _ => Subject::PackageVariable { package, variable }.into(),
            };
            lists::merge(
                store,
                value.defined,
                &value,
                &Item::new(store.opaque(opaque), machine.here()).into(),
            )
        }
        _ => value,
    }
}

/// The properties that CMake works out.
fn computed(machine: &mut Machine, owner: Owner, name: &str) -> Option<Value> {
    let (store, build, origin) = (machine.store, &machine.build, machine.here());
    let list = |items: &mut dyn Iterator<Item = (Text, Cond)>| {
        Value::from(items.map(|(text, when)| Item { text, when, origin }).collect::<Vec<_>>())
    };
    let one = |text: Text| Value::from(Item::new(text, origin));
    Some(match (owner, name) {
        (Owner::Target(index), _) => {
            let target = &build.targets[index];
            match name {
                "NAME" => one(target.name),
                "TYPE" if !matches!(target.provenance, Provenance::Package(_)) => {
                    let mut kinds = Vec::new();
                    target.kinds.iter().for_each(|&(kind, when)| {
                        lists::add_alternative(
                            store,
                            &mut kinds,
                            Item { text: store.text(Kind::name(kind)), when, origin },
                        )
                    });
                    Value::alternatives(Cond::TRUE, Cond::TRUE, kinds)
                }
                "IMPORTED" => machine.choice(target.is_imported().into(), "TRUE", "FALSE"),
                "IMPORTED_GLOBAL" => {
                    machine.choice((target.is_imported() && target.global).into(), "TRUE", "FALSE")
                }
                "SOURCE_DIR" => one(build.directory(target.directory).source),
                "BINARY_DIR" => one(build.directory(target.directory).binary),
                "LOCATION" if target.is_imported() => {
                    one(store.opaque(Subject::Found(target.name)))
                }
                _ if name.starts_with("LOCATION") && !target.is_imported() => one(store.unknown()),
                _ => return None,
            }
        }
        (Owner::Directory(id), "SOURCE_DIR") => one(build.directory(id).source),
        (Owner::Directory(id), "BINARY_DIR") => one(build.directory(id).binary),
        (Owner::Directory(id), "PARENT_DIRECTORY") => list(
            &mut build
                .directory(id)
                .parent
                .map(|parent| (build.directory(parent).source, Cond::TRUE))
                .into_iter(),
        ),
        (Owner::Directory(id), "SUBDIRECTORIES") => list(
            &mut build
                .directories
                .iter()
                .filter(|child| child.parent == Some(id))
                .map(|child| (child.source, child.when)),
        ),
        (Owner::Directory(id), "BUILDSYSTEM_TARGETS" | "IMPORTED_TARGETS") => {
            let own = build.targets.iter().filter(|target| {
                target.directory == id && target.is_imported() == (name == "IMPORTED_TARGETS")
            });
            list(&mut own.map(|target| (target.name, target.when)))
        }
        (
            Owner::Directory(_) | Owner::Global,
            "VARIABLES" | "CACHE_VARIABLES" | "MACROS" | "COMMANDS" | "TESTS" | "COMPONENTS"
            | "PACKAGES_FOUND",
        ) => one(store.unknown()),
        (Owner::Global, "ENABLED_LANGUAGES") => {
            let mut languages = Vec::new();
            build.languages.iter().for_each(|&(text, when)| {
                lists::add_alternative(store, &mut languages, Item { text, when, origin })
            });
            languages.into()
        }
        (Owner::Global, "GENERATOR_IS_MULTI_CONFIG") => {
            machine.choice(store.compiler_is("MSVC"), "1", "0")
        }
        (Owner::Global, "CMAKE_ROLE") => {
            one(store.text(if machine.transcript.is_some() { "SCRIPT" } else { "PROJECT" }))
        }
        (Owner::Global, "TARGET_SUPPORTS_SHARED_LIBS") => one(store.text("TRUE")),
        (Owner::Global, _) if name.ends_with("_KNOWN_FEATURES") => {
            one(store.opaque(Subject::Machine(store.text(name))))
        }
        (Owner::Cache(entry), "VALUE") => machine.read_cache(entry),
        (Owner::Cache(entry), "TYPE" | "HELPSTRING") => {
            let declared = build.cache.iter().rfind(|declared| declared.name == entry);
            let text = declared.map_or(store.text("INTERNAL"), |declared| {
                if name == "TYPE" { declared.kind } else { declared.help }
            });
            let defined = machine.read_cache(entry).defined;
            lists::merge(store, defined, &one(text), &Value::UNDEFINED)
        }
        _ => return None,
    })
}

/// `ALIASED_TARGET` goes by the name, not by the target.
fn get_of_name(machine: &mut Machine, owner: Owner, written: Option<Item>, name: Item) -> Value {
    match (owner, written) {
        (Owner::Target(index), Some(written)) if machine.str(name) == "ALIASED_TARGET" => {
            let real = machine.build.targets[index].name;
            if real == written.text { Value::UNDEFINED } else { written.with_text(real).into() }
        }
        _ => get(machine, owner, name),
    }
}

/// A property's value, or `fallback` where it has none.
fn or_fallback(machine: &Machine, value: &Value, fallback: &str) -> Value {
    let value = lists::narrow(machine.store, value, machine.now);
    if value.defined.is_true() {
        value
    } else {
        lists::merge(machine.store, value.defined, &value, &machine.plain_value(fallback))
    }
}

/// Sets `output` to what `read` gives for the owner. Where there is none CMake fails, so any
/// value will do there.
fn read_each(
    machine: &mut Machine,
    output: Item,
    scope: &str,
    names: &[Item],
    mut read: impl FnMut(&mut Machine, Owner) -> Value,
) {
    let (store, outer) = (machine.store, machine.now);
    let mut all: Option<Value> = None;
    each_owner(machine, scope, names, |machine, owner| {
        let value = lists::narrow(store, &read(machine, owner), machine.now);
        all = Some(all.take().map_or(value.clone(), |others| {
            lists::merge(store, store.logic.given(machine.now, outer), &value, &others)
        }));
    });
    machine.write(output, all.unwrap_or_else(|| machine.unknown().into()));
}

pub fn get_property(machine: &mut Machine, args: &[Item]) {
    machine.each_case(args, usize::MAX, |machine, args| {
        let at = args
            .iter()
            .position(|&arg| machine.str(arg) == "PROPERTY")
            .filter(|&at| at >= 2 && at + 1 < args.len());
        let Some(at) = at else {
            return machine
                .refuse("`get_property()` needs a variable, a scope, `PROPERTY` and a name");
        };
        let (output, scope, name) = (args[0], machine.str(args[1]), args[at + 1]);
        let names = &args[2..at.min(3)];
        read_each(
            machine,
            output,
            if scope == "VARIABLE" { "GLOBAL" } else { scope },
            names,
            |machine, owner| {
                let value = if scope == "VARIABLE" {
                    machine.read(name.text, Use::Expansion)
                } else {
                    get_of_name(machine, owner, names.first().copied(), name)
                };
                match args.get(at + 2).map(|&form| machine.str(form)) {
                    Some("SET") => machine.choice(value.defined, "1", "0"),
                    Some("DEFINED") => machine.choice(machine.store.unknown_condition(), "1", "0"),
                    Some(_) => machine.unknown().into(),
                    None => value,
                }
            },
        );
    });
}

/// `get_target_property` and its kin.
pub fn get_named_property(machine: &mut Machine, args: &[Item]) {
    let (output, name) = (args[0], args[args.len() - 1]);
    let (scope, fallback) = match machine.store.str(machine.command) {
        "get_target_property" => ("TARGET", format!("{}-NOTFOUND", machine.str(output))),
        "get_source_file_property" => ("SOURCE", "NOTFOUND".into()),
        _ => ("TEST", "NOTFOUND".into()),
    };
    read_each(machine, output, scope, &args[1..2], |machine, owner| {
        let value = get_of_name(machine, owner, Some(args[1]), name);
        or_fallback(machine, &value, &fallback)
    });
}

pub fn get_directory_property(machine: &mut Machine, args: &[Item]) {
    machine.each_case(args, usize::MAX, |machine, args| {
        let [output, .., name] = *args else { return machine.too_few_arguments() };
        let keyed = machine.keyed(&args[1..], &["DIRECTORY", "DEFINITION"]);
        read_each(machine, output, "DIRECTORY", &keyed.one("DIRECTORY"), |machine, owner| {
            let value = match owner {
                Owner::Directory(id) if !keyed.lacks("DEFINITION") => {
                    let finished = machine.build.ancestors(id).find_map(|id| {
                        machine.build.directory(id).variables.get(name.text).cloned()
                    });
                    finished.unwrap_or_else(|| machine.read(name.text, Use::Expansion))
                }
                _ => get(machine, owner, name),
            };
            or_fallback(machine, &value, "")
        });
    });
}

pub fn get_cmake_property(machine: &mut Machine, args: &[Item]) {
    let value = get(machine, Owner::Global, args[1]);
    machine.write(args[0], or_fallback(machine, &value, "NOTFOUND"));
}
