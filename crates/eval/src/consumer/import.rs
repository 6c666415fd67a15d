//! Does what the targets file of an `install(EXPORT)` would do, without writing it out.

use cmakelint_model::{
    Build, Cond, Entry, Installed, Item, Kind, Member, PACKAGE_ROOT, ProblemKind, Provenance,
    Store, Target, Text, View,
};
use rustc_hash::FxHashMap;

use crate::machine::Machine;
use crate::plain::path;

/// How one export set names the project's targets.
struct Export<'a> {
    store: &'a Store,
    build: &'a Build,
    set: Text,
    namespace: &'a str,
    /// By a target's name: the sets that it is in, with where.
    membership: FxHashMap<Text, Vec<(Text, Cond)>>,
}

pub fn import_targets(machine: &mut Machine, install: usize) {
    let (store, Some(producer)) = (machine.store, machine.producer) else { return };
    let build = producer.build;
    let Installed::Export { set, namespace, .. } = build.installs[install].what else { return };
    let mut export = Export {
        store,
        build,
        set,
        namespace: store.str(namespace),
        membership: FxHashMap::default(),
    };
    for (set, member) in
        build.exports.iter().flat_map(|set| set.members.iter().map(|member| (set.name, member)))
    {
        export.membership.entry(member.target).or_default().push((set, member.when));
    }
    let members =
        build.exports.iter().filter(|other| other.name == set).flat_map(|set| &set.members);
    let mut needed = Vec::new();
    for (member, (target, when)) in members
        .flat_map(|member| build.resolve(member.target).map(move |meaning| (member, meaning)))
    {
        for name in export.names(target, export.namespace) {
            let loaded =
                store.logic.any(machine.visible(name.text).into_iter().map(|(_, when)| when));
            machine.under(store.logic.all([member.when, when, name.when, !loaded]), |machine| {
                let kinds = target
                    .kinds
                    .iter()
                    .map(|&(kind, when)| (kind, machine.given(when)))
                    .filter(|kind| !kind.1.is_false())
                    .collect();
                let index = machine.add_target(
                    Item::new(name.text, member.origin),
                    kinds,
                    Provenance::Exported(install),
                    false,
                );
                export.copy_interface(machine, target, member, index, &mut needed);
            });
        }
    }
    let package =
        machine.setting("CMAKE_FIND_PACKAGE_NAME").first().map_or("", |&name| machine.str(name));
    for dependency in needed {
        let missing = store.and(dependency.when, !machine.target_exists(dependency));
        machine.problem(missing, dependency.origin, ProblemKind::UnloadedTarget(dependency.text));
        machine.set(&format!("{package}_NOT_FOUND_MESSAGE"), dependency);
    }
}

impl Export<'_> {
    /// A target's installed names.
    fn names(&self, target: &Target, namespace: &str) -> Vec<Item> {
        let store = self.store;
        let mut names = store.whole(target.property(store, "EXPORT_NAME"));
        let unnamed = !crate::state::lists::any(store, &names);
        names.extend((!unnamed.is_false()).then_some(Item {
            text: target.name,
            when: unnamed,
            origin: target.origin,
        }));
        names
            .into_iter()
            .map(|name| name.with_text(store.text(&format!("{namespace}{}", store.str(name.text)))))
            .collect()
    }

    fn copy_interface(
        &self,
        machine: &mut Machine,
        target: &Target,
        member: &Member,
        index: usize,
        needed: &mut Vec<Item>,
    ) {
        let store = self.store;
        let in_prefix = |item: Item| match store.str(item.text) {
            path if path::is_absolute(path)
                || path.starts_with("$<")
                || !store.is_known(item.text) =>
            {
                item
            }
            path => item.with_text(store.text(&format!("{PACKAGE_ROOT}/{path}"))),
        };
        for (name, value) in target
            .properties
            .iter()
            .map(|(name, value)| (store.str(name), value))
            .filter(|(name, _)| name.starts_with("INTERFACE_"))
        {
            let mut items = Vec::new();
            for entry in store.entries(&machine.narrowed(value.items()), View::Install) {
                let plain = match name {
                    "INTERFACE_LINK_LIBRARIES" => self.renamed(machine, entry, needed),
                    _ if name.ends_with("DIRECTORIES") && entry.wrapping.one_view => {
                        vec![in_prefix(entry.item())]
                    }
                    _ => vec![entry.item()],
                };
                items.extend(plain.into_iter().map(|item| wrapped(store, item, entry)));
            }
            machine.append_property(index, name, &machine.narrowed(&items));
        }
        let includes = store
            .entries(&member.includes, View::Install)
            .into_iter()
            .map(|entry| in_prefix(entry.item()));
        machine.append_property(
            index,
            "INTERFACE_INCLUDE_DIRECTORIES",
            &includes.collect::<Vec<_>>(),
        );
        // A shared library's private shared dependencies are named too, for the linker's search.
        machine.under(target.is(store, Kind::Shared), |machine| {
            let public =
                store.entries(target.property(store, "INTERFACE_LINK_LIBRARIES"), View::Build);
            let private =
                store.entries(target.property(store, "LINK_LIBRARIES"), View::Build).into_iter();
            for entry in private.filter(|entry| public.iter().all(|other| other.text != entry.text))
            {
                let shared = store.logic.any(
                    self.build
                        .resolve(entry.text)
                        .map(|(other, when)| store.and(when, other.is(store, Kind::Shared))),
                );
                let entry = Entry {
                    when: store.and(entry.when, shared),
                    wrapping: Default::default(),
                    ..entry
                };
                let names = self.renamed(machine, entry, needed);
                machine.append_property(index, "IMPORTED_LINK_DEPENDENT_LIBRARIES", &names);
            }
        });
    }

    /// A link item as the targets file spells it. Targets of other sets are added to `needed`.
    fn renamed(&self, machine: &Machine, entry: Entry, needed: &mut Vec<Item>) -> Vec<Item> {
        let store = self.store;
        let mut items = Vec::new();
        let mut rest = entry.when;
        let mut spell = |text: Text, when: Cond| {
            let item = Item { text, when: store.and(rest, when), origin: entry.origin };
            rest = store.and(rest, !when);
            items.extend((!item.when.is_false()).then_some(item));
            item
        };
        let is_renamed =
            !entry.wrapping.conditional && !entry.wrapping.optional || entry.wrapping.target_name;
        for (target, meant) in self.build.resolve(entry.text).filter(|_| is_renamed) {
            let mut sets = self
                .membership
                .get(&target.name)
                .filter(|_| !target.is_imported())
                .cloned()
                .unwrap_or_default();
            sets.sort_by_key(|&(set, _)| set != self.set);
            for (set, member) in sets {
                for (namespace, installed) in self.namespaces(set) {
                    for name in self.names(target, namespace) {
                        let item = spell(
                            name.text,
                            store.logic.all([meant, member, installed, name.when]),
                        );
                        needed.extend(
                            (set != self.set).then(|| item.with_when(machine.and_now(item.when))),
                        );
                    }
                }
            }
            spell(target.name, meant);
        }
        spell(entry.text, Cond::TRUE);
        items
    }

    /// The namespaces that a set is installed under, with where.
    fn namespaces(&self, wanted: Text) -> Vec<(&str, Cond)> {
        if wanted == self.set {
            return vec![(self.namespace, Cond::TRUE)];
        }
        let namespace = |install: &cmakelint_model::Install| match install.what {
            Installed::Export { set, namespace, .. } if set == wanted => {
                Some((self.store.str(namespace), install.when))
            }
            _ => None,
        };
        self.build.installs.iter().filter_map(namespace).collect()
    }
}

/// The item within those of its generator expressions that still matter to a consumer.
fn wrapped(store: &Store, item: Item, entry: Entry) -> Item {
    let wrapping = entry.wrapping;
    let guard =
        wrapping.language.map(|test| store.str(test)).or(wrapping.conditional.then_some("1"));
    let names = [
        wrapping.optional.then_some("TARGET_NAME_IF_EXISTS"),
        guard,
        wrapping.link_only.then_some("LINK_ONLY"),
    ];
    names.into_iter().flatten().fold(item, |item, name| {
        item.with_text(store.text(&format!("$<{name}:{}>", store.str(item.text))))
    })
}
