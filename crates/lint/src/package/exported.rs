//! The targets that consumers get, with their interfaces as the project wrote them.

use cmakelint_model::{
    Cond, Entry, Install, Installed, Kind, Member, Provenance, Target, Text, View,
};

use rustc_hash::FxHashMap;

use super::consumer::consumers;
use super::installs::{claim, export_rules};
use super::prefix::of;
use crate::{Context, Report};

pub const INCLUDES: &str = "INTERFACE_INCLUDE_DIRECTORIES";
pub const LINKS: &str = "INTERFACE_LINK_LIBRARIES";
/// A configuration's name may follow.
pub const OLD_LINKS: &str = "IMPORTED_LINK_INTERFACE_LIBRARIES";
pub const OPTIONS: &str = "INTERFACE_COMPILE_OPTIONS";

/// The properties of an export that can hold paths, with what a message calls them.
pub const PATH_PROPERTIES: [(&str, &str); 9] = [
    (INCLUDES, "include directories"),
    (LINKS, "link libraries"),
    ("INTERFACE_LINK_DIRECTORIES", "link directories"),
    ("INTERFACE_LINK_DEPENDS", "link dependencies"),
    ("INTERFACE_SOURCES", "sources"),
    ("INTERFACE_PRECOMPILE_HEADERS", "precompiled headers"),
    ("INTERFACE_LINK_OPTIONS", "link options"),
    (OPTIONS, "compile options"),
    ("INTERFACE_COMPILE_DEFINITIONS", "compile definitions"),
];

#[derive(Clone, Copy)]
pub struct Exported<'a> {
    pub target: &'a Target,
    pub name: &'a str,
    /// Where it exists and its export is installed.
    pub when: Cond,
    /// `None` in a real prefix.
    pub membership: Option<Membership<'a>>,
}

#[derive(Clone, Copy)]
pub struct Membership<'a> {
    pub set: Text,
    pub member: &'a Member,
    /// The `install(EXPORT)`.
    pub rule: &'a Install,
}

/// The project's exported targets, or in a real prefix those that the configs make.
pub fn exported<'a>(cx: &Context<'a>) -> Vec<Exported<'a>> {
    let store = cx.store;
    let mut all = Vec::new();
    let mut add = |target: &'a Target, when, membership| {
        all.push(Exported { target, name: store.str(target.name), when, membership });
    };
    for set in &cx.project.exports {
        for rule in export_rules(cx, set.name) {
            for member in &set.members {
                let built = cx.project.resolve(member.target);
                for (target, when) in built.filter(|it| it.0.provenance == Provenance::Built) {
                    let when = store.logic.all([when, member.when, rule.when]);
                    add(target, when, Some(Membership { set: set.name, member, rule }));
                }
            }
        }
    }
    if of(cx).is_some() {
        for target in consumers(cx).into_iter().flat_map(|consumer| consumer.targets()) {
            add(target, target.when, None);
        }
    }
    all
}

/// Whether an entry is what a failed search leaves, which CMake refuses before any export.
pub fn is_not_found(cx: &Context, entry: &Entry) -> bool {
    cx.store.str(entry.text).contains("-NOTFOUND")
}

/// The target that an entry reads from, as `$<TARGET_PROPERTY:oak,TYPE>` does.
pub fn referenced(cx: &Context, entry: Entry) -> Option<Entry> {
    let text = cx.store.str(entry.text);
    let of_property = || Some(text.split_once("$<TARGET_PROPERTY:")?.1.split_once(',')?.0);
    let of_objects = || Some(text.split_once("$<TARGET_OBJECTS:")?.1.split_once('>')?.0);
    let name = of_property().or_else(of_objects).filter(|it| !it.contains(['$', '>']))?;
    Some(Entry { text: cx.store.text(name), ..entry })
}

impl Exported<'_> {
    /// Marks a report about it as one for this project, unless a vendored one exports it.
    pub fn claim(self, cx: &Context, report: Report) -> Report {
        claim(cx, self.membership.map(|it| it.rule), report)
    }

    /// Where consumers can link it, and so get its interface.
    pub fn linkable(self, cx: &Context) -> Cond {
        let sealed = [Kind::Executable, Kind::Module].map(|kind| self.target.is(cx.store, kind));
        cx.store.logic.all([self.when, !cx.store.logic.any(sealed), !self.is_absorbed(cx)])
    }

    /// Where it is an object library that has gone into other targets, and that no export names.
    /// It is exported only for the builds that do name it.
    pub fn is_absorbed(self, cx: &Context) -> Cond {
        struct Absorbed(FxHashMap<Text, Cond>);
        let store = cx.store;
        let is_object = self.target.is(store, Kind::Object);
        if is_object.is_false() {
            return is_object;
        }
        let absorbed = cx.shared(|| {
            let (mut linked, mut named) = (FxHashMap::default(), FxHashMap::default());
            for user in &cx.project.targets {
                for (map, property, view) in [
                    (&mut linked, "LINK_LIBRARIES", View::Build),
                    (&mut named, LINKS, View::Install),
                ] {
                    for entry in store.entries(user.property(store, property), view) {
                        for (target, _) in
                            cx.project.resolve(entry.text).filter(|_| user.is_library())
                        {
                            store.widen(map, target.name, store.and(user.when, entry.when));
                        }
                    }
                }
            }
            for (name, when) in &mut linked {
                *when = store.and(*when, !named.get(name).copied().unwrap_or(Cond::FALSE));
            }
            Absorbed(linked)
        });
        store.and(is_object, absorbed.0.get(&self.target.name).copied().unwrap_or(Cond::FALSE))
    }

    /// A property of its installed interface. The conditions include the target's own.
    pub fn interface(self, cx: &Context, property: &str) -> Vec<Entry> {
        let mut entries = cx.store.entries(self.target.property(cx.store, property), View::Install);
        if let (INCLUDES, Some(Membership { member, .. })) = (property, self.membership) {
            entries.extend(cx.store.entries(&member.includes, View::Install));
        }
        if !entries.is_empty() {
            let linkable = self.linkable(cx);
            entries.iter_mut().for_each(|entry| entry.when = cx.store.and(entry.when, linkable));
        }
        entries.retain(|entry| !entry.when.is_false() && !is_not_found(cx, entry));
        entries
    }

    /// What consumers call it.
    pub fn installed_name(self, cx: &Context) -> String {
        let namespace = match self.membership.map(|it| &it.rule.what) {
            Some(&Installed::Export { namespace, .. }) => cx.store.str(namespace),
            _ => "",
        };
        let renamed = self.target.property(cx.store, "EXPORT_NAME").first();
        [namespace, renamed.map_or(self.name, |name| cx.store.str(name.text))].concat()
    }
}
