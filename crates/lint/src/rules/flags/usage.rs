//! Which targets are compiled with the flags of a list.

use cmakelint_model::{Cond, DirectoryId, Target, Text, View};
use rustc_hash::FxHashMap;

use super::flag::{Holder, Owner};
use crate::Context;

/// Large conditions get fresh names, and so may never settle in a link cycle.
const MAX_VISITS: u8 = 8;

/// Targets by their index, each with where it gets something.
pub type Receivers = FxHashMap<usize, Cond>;

/// The link graph, backwards.
#[derive(Default)]
struct Users {
    /// The names that hand on the usage requirements of each name.
    relays: FxHashMap<Text, Vec<(Text, Cond)>>,
    /// The compiled targets that link each name.
    linkers: FxHashMap<Text, Vec<(usize, Cond)>>,
}

impl Users {
    fn of(cx: &Context) -> Self {
        let (store, mut users) = (cx.store, Self::default());
        let links = |target: &Target, property| {
            let entries = store.entries(target.property(store, property), View::Build).into_iter();
            let exists = target.when;
            let entries = entries.filter(|entry| !entry.wrapping.link_only);
            entries.map(move |entry| (entry.text, store.and(exists, entry.when)))
        };
        for (index, target) in cx.project.targets.iter().enumerate() {
            if target.is_library() {
                for (name, when) in links(target, "INTERFACE_LINK_LIBRARIES") {
                    users.relays.entry(name).or_default().push((target.name, when));
                }
            }
            if target.compiles() {
                for (name, when) in links(target, "LINK_LIBRARIES") {
                    users.linkers.entry(name).or_default().push((index, when));
                }
            }
        }
        for alias in &cx.project.aliases {
            users.relays.entry(alias.target).or_default().push((alias.name, alias.when));
        }
        users
    }
}

/// The targets that get the usage requirements of any name, where `gives` says that it has some.
pub fn users_of(cx: &Context, gives: impl Fn(Text) -> Cond) -> Receivers {
    let (store, users) = (cx.store, cx.shared(|| Users::of(cx)));
    let names = users.relays.keys().chain(users.linkers.keys());
    let mut pending: Vec<(Text, Cond)> = names.map(|&name| (name, gives(name))).collect();
    pending.retain(|giver| !giver.1.is_false());
    let mut givers: FxHashMap<Text, (Cond, u8)> = FxHashMap::default();
    while let Some((name, when)) = pending.pop() {
        let (known, visits) = givers.entry(name).or_insert((Cond::FALSE, 0));
        if store.logic.implies(when, *known) {
            continue;
        }
        (*known, *visits) = (store.or(*known, when), visits.saturating_add(1));
        let relays = users.relays.get(&name).filter(|_| *visits <= MAX_VISITS).into_iter();
        pending.extend(relays.flatten().map(|&(relay, link)| (relay, store.and(when, link))));
    }
    let mut receivers = Receivers::default();
    for (name, (when, _)) in givers {
        for &(index, link) in users.linkers.get(&name).into_iter().flatten() {
            store.widen(&mut receivers, index, store.and(when, link));
        }
    }
    receivers
}

/// Remembers the receivers of each list.
#[derive(Default)]
pub struct Reach(FxHashMap<usize, Receivers>);

impl Reach {
    pub fn of(&mut self, cx: &Context, holder: Holder) -> &Receivers {
        self.0.entry(holder.serial).or_insert_with(|| match holder.owner {
            Owner::Target(_, target, _) if holder.is_interface() => {
                users_of(cx, |name| (name == target.name).into())
            }
            Owner::Target(index, target, _) if target.compiles() => {
                Receivers::from_iter([(index, Cond::TRUE)])
            }
            Owner::Directory(directory) => below(cx, directory, holder.name),
            _ => Receivers::default(),
        })
    }
}

/// The targets that have a directory's value of a variable. One that a subdirectory sets again
/// holds what its parents gave it.
fn below(cx: &Context, directory: DirectoryId, variable: &str) -> Receivers {
    let (project, name) = (cx.project, cx.store.text(variable));
    let sets = |id: &DirectoryId| project.directory(*id).variables.get(name).is_some();
    let has_it = |id| project.ancestors(id).find(sets).unwrap_or(DirectoryId::TOP) == directory;
    let reached: Vec<bool> =
        (0..).take(project.directories.len()).map(DirectoryId).map(has_it).collect();
    let targets = project.targets.iter().enumerate();
    let targets = targets.filter(|(_, it)| it.compiles() && reached[it.directory.0 as usize]);
    targets.map(|(index, target)| (index, target.when)).collect()
}
