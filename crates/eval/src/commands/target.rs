//! Making targets.

use cmakelint_knowledge::{Package, package_providing};
use cmakelint_model::{
    Alias, Cond, Item, Kind, ProblemKind, Provenance, Subject, Target, Test, Text, Value, Values,
};

use super::directory::INHERITED;
use crate::machine::Machine;
use crate::state::lists;

const KINDS: [(&str, Kind); 6] = [
    ("STATIC", Kind::Static),
    ("SHARED", Kind::Shared),
    ("MODULE", Kind::Module),
    ("OBJECT", Kind::Object),
    ("INTERFACE", Kind::Interface),
    ("UNKNOWN", Kind::Unknown),
];
const FLAGS: [&str; 6] =
    ["ALIAS", "IMPORTED", "GLOBAL", "EXCLUDE_FROM_ALL", "WIN32", "MACOSX_BUNDLE"];

/// The properties that start from the variable `CMAKE_<name>`, of those that rules look at.
const INITIALISED: [&str; 9] = [
    "CUDA_ARCHITECTURES",
    "HIP_ARCHITECTURES",
    "INSTALL_RPATH",
    "INSTALL_RPATH_USE_LINK_PATH",
    "POSITION_INDEPENDENT_CODE",
    "C_STANDARD",
    "CXX_STANDARD",
    "DEBUG_POSTFIX",
    "RELEASE_POSTFIX",
];

pub fn add_library(machine: &mut Machine, args: &[Item]) {
    add(machine, args, None);
}

pub fn add_executable(machine: &mut Machine, args: &[Item]) {
    add(machine, args, Some(Kind::Executable));
}

fn add(machine: &mut Machine, args: &[Item], fixed: Option<Kind>) {
    let (store, name) = (machine.store, args[0]);
    let is_keyword = |item: &Item| {
        FLAGS.contains(&store.str(item.text))
            || KINDS.iter().any(|kind| kind.0 == store.str(item.text))
    };
    let (keywords, sources): (Vec<Item>, Vec<Item>) =
        machine.flat(&args[1..]).into_iter().partition(is_keyword);
    let has = |word: &str| {
        store
            .logic
            .any(keywords.iter().filter(|item| store.str(item.text) == word).map(|item| item.when))
    };
    machine.under(has("ALIAS"), |machine| {
        machine.each(sources.clone(), |machine, target| machine.add_alias(name, target))
    });
    for imported in [false, true] {
        machine.under(store.and(!has("ALIAS"), has("IMPORTED").equals(imported)), |machine| {
            let mut kinds: Vec<(Kind, Cond)> =
                KINDS.iter().map(|&(word, kind)| (kind, machine.given(has(word)))).collect();
            let open = machine.given(!store.logic.any(kinds.iter().map(|kind| kind.1)));
            if fixed.is_none() && !open.is_false() {
                let switch = machine.setting("BUILD_SHARED_LIBS");
                let shared = machine.truth_of(&switch);
                // A kind that the user spells out is not known.
                let given = sources
                    .first()
                    .filter(|first| store.sole_hole(first.text).is_some())
                    .map_or(Cond::FALSE, |first| first.when);
                let shared = if given.is_false() {
                    shared
                } else {
                    store.logic.select(given, store.unknown_condition(), shared)
                };
                kinds[0].1 = store.or(kinds[0].1, store.and(open, !shared));
                kinds[1].1 = store.or(kinds[1].1, store.and(open, shared));
            }
            kinds.retain(|kind| !kind.1.is_false());
            if imported {
                machine.report_duplicate_of_module(name);
            }
            let provenance = if imported { Provenance::Imported } else { Provenance::Built };
            let index = machine.add_target(
                name,
                fixed.map_or(kinds, |kind| vec![(kind, Cond::TRUE)]),
                provenance,
                !imported || !has("GLOBAL").is_false(),
            );
            machine.append_property(index, "SOURCES", &sources);
            machine.append_property(
                index,
                "EXCLUDE_FROM_ALL",
                &[machine.item("TRUE").with_when(has("EXCLUDE_FROM_ALL"))],
            );
        });
    }
}

pub fn add_dependencies(machine: &mut Machine, args: &[Item]) {
    machine.each_target(args[0], |machine, index| {
        machine.append_property(index, "MANUALLY_ADDED_DEPENDENCIES", &args[1..])
    });
}

pub fn add_test(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    if args.first().is_some_and(|&first| machine.str(first) == "NAME") {
        machine.note_expressions(args);
    }
    for arg in args.iter().skip(1) {
        let program = store
            .str(arg.text)
            .strip_prefix("$<TARGET_FILE:")
            .and_then(|rest| store.existing(rest.strip_suffix('>')?))
            .unwrap_or(arg.text);
        if machine.build.names.contains_key(&program)
            && machine.build.tested.last() != Some(&program)
        {
            machine.build.tested.push(program);
        }
    }
}

impl Machine<'_> {
    fn report_duplicate(&mut self, name: Item) {
        for (index, when) in self.visible(name.text) {
            let other = &self.build.targets[index];
            if self.store.is_known(name.text) && !matches!(other.provenance, Provenance::Package(_))
            {
                let first = self
                    .build
                    .aliases
                    .iter()
                    .rfind(|alias| alias.name == name.text)
                    .map_or(other.origin, |alias| alias.origin);
                self.problem(
                    when,
                    name.origin,
                    ProblemKind::DuplicateTarget { name: name.text, first },
                );
            }
        }
    }

    /// CMake's Find modules keep clear of a target that is there, but the project must do so too.
    fn report_duplicate_of_module(&mut self, name: Item) {
        let (store, string) = (self.store, self.str(name));
        let is_sole = |it: &Package| it.has_module && it.targets == [string];
        if !string.contains("::") || !package_providing(string).is_some_and(is_sole) {
            return;
        }
        let is_there = store.test(Subject::PackageTarget(name.text), Test::True { default: true });
        for (package, found) in self.providers(name.text) {
            let search = self.build.searches.iter().rfind(|search| search.package == package);
            let kind =
                search.map(|it| ProblemKind::DuplicateTarget { name: name.text, first: it.origin });
            kind.into_iter()
                .for_each(|it| self.problem(store.and(found, is_there), name.origin, it));
        }
    }

    fn name_target(&mut self, name: Text, index: usize) {
        let (store, now) = (self.store, self.now);
        let meanings = self.build.names.entry(name).or_default();
        match meanings.iter_mut().find(|meaning| meaning.0 == index) {
            Some(meaning) => meaning.1 = store.or(meaning.1, now),
            None => meanings.push((index, now)),
        }
    }

    /// Makes a target that only runs commands.
    pub fn add_utility(&mut self, name: Item) {
        self.add_target(name, vec![(Kind::Utility, Cond::TRUE)], Provenance::Built, true);
    }

    /// Makes a target under the current condition, and returns its index.
    pub fn add_target(
        &mut self,
        name: Item,
        kinds: Vec<(Kind, Cond)>,
        provenance: Provenance,
        global: bool,
    ) -> usize {
        let (store, now) = (self.store, self.now);
        self.report_duplicate(name);
        self.note_target(name);
        let is_twin = |target: &Target| {
            (target.name, target.provenance, target.directory)
                == (name.text, provenance, self.directory)
        };
        let twin = self
            .build
            .names
            .get(&name.text)
            .into_iter()
            .flatten()
            .map(|meaning| meaning.0)
            .find(|&index| is_twin(&self.build.targets[index]));
        let index = twin.unwrap_or(self.build.targets.len());
        if let Some(target) = self.build.targets.get_mut(index) {
            // The same target, made on another branch: what it has so far holds only on its own.
            let when = store.or(target.when, now);
            let (old, new) = (
                store.logic.given(target.when, when),
                store.logic.given(store.and(now, !target.when), when),
            );
            for (_, value) in &mut target.properties.0 {
                *value = lists::merge(store, old, value, &Value::UNDEFINED);
            }
            target.kinds.iter_mut().for_each(|kind| kind.1 = store.and(kind.1, old));
            target.kinds.extend(
                kinds
                    .into_iter()
                    .map(|(kind, when)| (kind, store.and(when, new)))
                    .filter(|kind| !kind.1.is_false()),
            );
            target.when = when;
        } else {
            let (directory, properties) = (self.directory, Values::default());
            self.build.targets.push(Target {
                name: name.text,
                when: now,
                origin: name.origin,
                kinds,
                provenance,
                global,
                directory,
                properties,
            });
        }
        self.name_target(name.text, index);
        if self.build.targets[index].compiles() {
            self.initialise(index);
        }
        index
    }

    fn initialise(&mut self, index: usize) {
        for property in &INHERITED[1..] {
            let Some(given) =
                self.build.directory(self.directory).properties.get(self.text(property))
            else {
                continue;
            };
            let items = self.narrowed(given.items());
            self.append_property(index, property, &items);
            if *property == "LINK_LIBRARIES" {
                self.append_property(index, "INTERFACE_LINK_LIBRARIES", &items);
            }
        }
        if self.initialisers.is_empty() {
            self.initialisers = INITIALISED
                .iter()
                .map(|property| (self.text(&format!("CMAKE_{property}")), *property))
                .collect();
        }
        for position in 0..self.initialisers.len() {
            let (variable, property) = self.initialisers[position];
            let value = self.read(variable, crate::state::Use::Passive);
            self.append_property(index, property, &self.narrowed(value.items()));
        }
    }

    fn add_alias(&mut self, name: Item, target: Item) {
        self.report_duplicate(name);
        self.report_duplicate_of_module(name);
        self.note_target(name);
        self.build.aliases.push(Alias {
            name: name.text,
            target: target.text,
            when: self.now,
            origin: name.origin,
            directory: self.directory,
        });
        if !self.store.is_known(target.text) && self.visible(target.text).is_empty() {
            self.unread(format!(
                "what `{}` is an alias of is not known",
                self.store.show(name.text)
            ));
        }
        self.each_target(target, |this, index| this.name_target(name.text, index));
    }

    pub fn append_property(&mut self, index: usize, name: &str, items: &[Item]) {
        if items.iter().all(|item| item.when.is_false()) {
            return;
        }
        let is_unfound = |item: &Item| self.store.str(item.text).ends_with("-NOTFOUND");
        if matches!(name, "LINK_LIBRARIES" | "INCLUDE_DIRECTORIES") && items.iter().any(is_unfound)
        {
            let when = self
                .store
                .logic
                .any(items.iter().filter(|item| is_unfound(item)).map(|item| item.when));
            self.fatal(when, self.text("a target uses a library or directory that was not found"));
        }
        let (store, name) = (self.store, self.text(name));
        let target = &mut self.build.targets[index];
        append(
            store,
            target.properties.entry(name),
            store.logic.given(self.now, target.when),
            items,
        );
    }
}

/// Adds items to a property, where `when` holds.
pub fn append(store: &cmakelint_model::Store, value: &mut Value, when: Cond, items: &[Item]) {
    value.defined = store.or(value.defined, store.and(when, lists::any(store, items)));
    let list = value.items_mut();
    items.iter().for_each(|item| {
        lists::accumulate(store, list, item.with_when(store.and(item.when, when)))
    });
}
