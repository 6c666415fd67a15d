//! Reads the target graph off a model.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_model::{Cond, Entry, Installed, Kind, Model, Setting, Target, Text, View};

use super::conditions::Conditions;
use super::data::{Edge, Export, Fact, Graph, Node, Visibility};

const INTERFACE_LINKS: &str = "INTERFACE_LINK_LIBRARIES";
const DEFINITIONS: &str = "INTERFACE_COMPILE_DEFINITIONS";

impl Graph {
    pub fn new(model: &Model, conditions: &Conditions) -> Self {
        let reader = Reader { model, conditions };
        let mut namesakes: BTreeMap<String, Vec<&Target>> = BTreeMap::new();
        for target in
            model.project.targets.iter().filter(|target| conditions.is_possible(target.when))
        {
            namesakes.entry(reader.label(target.name)).or_default().push(target);
        }
        let targets = namesakes.into_iter().map(|(name, targets)| (name, reader.node(targets)));
        let mut graph = Self { targets: targets.collect(), exports: reader.exports() };
        for alias in &model.project.aliases {
            if let Some(node) = graph.targets.get_mut(&reader.label(alias.target)) {
                node.aliases.insert(reader.label(alias.name));
            }
        }
        for install in &model.project.installs {
            if let Installed::Target(name) = install.what
                && let Some(node) = graph.targets.get_mut(&reader.label(name))
            {
                node.is_product = true;
            }
        }
        graph
    }
}

struct Reader<'a> {
    model: &'a Model,
    conditions: &'a Conditions<'a>,
}

impl Reader<'_> {
    fn label(&self, text: Text) -> String {
        self.model.store.label(text).into_owned()
    }

    /// One node for the targets of one name. Built ones hide imported ones.
    fn node(&self, mut targets: Vec<&Target>) -> Node {
        let store = &self.model.store;
        let imported = targets.iter().all(|target| target.is_imported());
        targets.retain(|target| target.is_imported() == imported);
        let exists = store.logic.any(targets.iter().map(|target| target.when));
        let kinds = targets.iter().flat_map(|target| &target.kinds);
        let kind = kinds.min_by_key(|kind| !store.logic.holds(kind.1, &Setting::default()));
        let kind = kind.map_or(Kind::Unknown, |kind| kind.0);
        let property = |name| {
            let items = targets.iter().flat_map(|target| {
                let items = store.whole(target.property(store, name)).into_iter();
                items.map(|item| (item.text, store.and(target.when, item.when)))
            });
            self.facts(items, exists)
        };
        let defines = targets.iter().flat_map(|target| {
            let entries = store.entries(target.property(store, DEFINITIONS), View::Build);
            entries.into_iter().map(|entry| (entry.text, store.and(target.when, entry.when)))
        });
        let is_built_library = kind.is_library() && !imported;
        let is_own = |target: &&Target| !self.model.project.directory(target.directory).vendored;
        Node {
            kind: kind.name(),
            imported,
            when: self.conditions.describe(exists, Cond::TRUE),
            aliases: BTreeSet::new(),
            link: property("LINK_LIBRARIES"),
            interface_link: property(INTERFACE_LINKS),
            interface_definitions: property(DEFINITIONS),
            defines: self.facts(defines, exists),
            exists,
            is_product: is_built_library,
            is_own_library: is_built_library && targets.iter().any(is_own),
            edges: self.edges(&targets, exists),
        }
    }

    /// Each item once, in the order of its first appearance.
    fn facts(&self, items: impl Iterator<Item = (Text, Cond)>, context: Cond) -> Vec<Fact> {
        let mut merged: BTreeMap<String, (usize, Cond)> = BTreeMap::new();
        for (index, (text, when)) in items.enumerate() {
            let (_, any) = merged.entry(self.label(text)).or_insert((index, Cond::FALSE));
            *any = self.model.store.or(*any, when);
        }
        merged.retain(|_, (_, when)| self.conditions.is_possible(*when));
        let mut ordered = Vec::from_iter(merged);
        ordered.sort_by_key(|(_, (index, _))| *index);
        let fact = |(item, (_, when))| Fact { item, when: self.conditions.describe(when, context) };
        ordered.into_iter().map(fact).collect()
    }

    fn edges(&self, targets: &[&Target], exists: Cond) -> BTreeMap<String, Edge> {
        let store = &self.model.store;
        let mut edges = BTreeMap::new();
        for property in ["LINK_LIBRARIES", INTERFACE_LINKS] {
            for target in targets {
                for entry in store.entries(target.property(store, property), View::Build) {
                    let entry = Entry { when: store.and(target.when, entry.when), ..entry };
                    self.add_edge(&mut edges, entry, property == INTERFACE_LINKS);
                }
            }
        }
        for edge in edges.values_mut() {
            edge.when = self.conditions.describe(edge.holds, exists);
        }
        edges
    }

    fn add_edge(&self, edges: &mut BTreeMap<String, Edge>, entry: Entry, is_interface: bool) {
        let (store, Entry { text, when, origin, wrapping }) = (&self.model.store, entry);
        if store.str(text).ends_with("-NOTFOUND") || !self.conditions.is_possible(when) {
            return;
        }
        let is_visible = is_interface && !wrapping.link_only;
        let edge = edges.entry(self.linked_name(text)).or_insert(Edge {
            visibility: if is_visible { Visibility::Interface } else { Visibility::Private },
            when: None,
            holds: Cond::FALSE,
            passed_on: Cond::FALSE,
            item: text,
            origin,
        });
        edge.holds = store.or(edge.holds, when);
        if is_interface {
            edge.passed_on = store.or(edge.passed_on, when);
        }
        if is_visible && edge.visibility == Visibility::Private {
            edge.visibility = Visibility::Public;
        }
    }

    fn linked_name(&self, item: Text) -> String {
        match self.model.project.resolve(item).min_by_key(|(target, _)| target.is_imported()) {
            Some((target, _)) => self.label(target.name),
            None => self.model.store.show(item).into_owned(),
        }
    }

    fn exports(&self) -> BTreeMap<String, Export> {
        let project = &self.model.project;
        let exports = project.exports.iter().map(|export| {
            let namespace = project.installs.iter().find_map(|install| match install.what {
                Installed::Export { set, namespace, .. } if set == export.name => Some(namespace),
                _ => None,
            });
            let members = export.members.iter().map(|member| (member.target, member.when));
            let targets = self.facts(members, Cond::TRUE);
            let namespace = self.label(namespace.unwrap_or_default());
            (self.label(export.name), Export { namespace, targets })
        });
        exports.filter(|(_, export)| !export.targets.is_empty()).collect()
    }
}
