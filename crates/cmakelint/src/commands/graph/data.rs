//! The target graph as plain data, which each format presents.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_model::{Cond, Origin, Text};
use serde::Serialize;

#[derive(Serialize)]
pub struct Graph {
    pub targets: BTreeMap<String, Node>,
    pub exports: BTreeMap<String, Export>,
}

#[derive(Serialize)]
pub struct Node {
    /// Under the default settings, if it exists there.
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub imported: bool,
    pub when: Option<String>,
    pub aliases: BTreeSet<String>,
    pub link: Vec<Fact>,
    pub interface_link: Vec<Fact>,
    pub interface_definitions: Vec<Fact>,
    /// The same, with generator expressions worked out.
    #[serde(skip)]
    pub defines: Vec<Fact>,
    #[serde(skip)]
    pub exists: Cond,
    /// Whether it is a library or is installed, unlike tests, examples and chores.
    #[serde(skip)]
    pub is_product: bool,
    /// Whether it is a library, and not a vendored one.
    #[serde(skip)]
    pub is_own_library: bool,
    /// By the name of what is linked, with aliases and generator expressions resolved.
    #[serde(skip)]
    pub edges: BTreeMap<String, Edge>,
}

#[derive(Serialize)]
pub struct Fact {
    pub item: String,
    pub when: Option<String>,
}

#[derive(Serialize)]
pub struct Export {
    pub namespace: String,
    pub targets: Vec<Fact>,
}

#[derive(Clone)]
pub struct Edge {
    pub visibility: Visibility,
    pub when: Option<String>,
    pub holds: Cond,
    /// Where those that link the target link this too, as for a static library's private links.
    pub passed_on: Cond,
    /// The item as it is written.
    pub item: Text,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Public,
    Private,
    Interface,
}

impl Visibility {
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Interface => "interface",
        }
    }
}

impl Graph {
    /// The target that has this name or alias, or else the linked item.
    pub fn find(&self, name: &str) -> anyhow::Result<String> {
        let meanings = self.targets.iter().flat_map(|(own, node)| {
            let aliases = node.aliases.iter().map(move |alias| (alias, own));
            aliases.chain(node.edges.keys().chain([own]).map(|name| (name, name)))
        });
        let likeness = |other: &str| strsim::jaro_winkler(name, other);
        match meanings.max_by(|a, b| likeness(a.0).total_cmp(&likeness(b.0))) {
            Some((spelling, target)) if spelling == name => Ok(target.clone()),
            Some((near, _)) if likeness(near) > 0.8 => {
                anyhow::bail!("there is no target `{name}`; did you mean `{near}`?")
            }
            _ => anyhow::bail!("there is no target `{name}`; `cmakelint graph` lists them"),
        }
    }

    /// Keeps `roots` and the targets that they link, however indirectly.
    pub fn narrow(&mut self, mut roots: Vec<String>) {
        let mut kept = BTreeMap::new();
        while let Some(name) = roots.pop() {
            if let Some(node) = self.targets.remove(&name) {
                roots.extend(node.edges.keys().cloned());
                kept.insert(name, node);
            }
        }
        self.exports.retain(|_, export| {
            export.targets.retain(|member| kept.contains_key(&member.item));
            !export.targets.is_empty()
        });
        self.targets = kept;
    }

    pub fn exported(&self) -> BTreeSet<&str> {
        let members = self.exports.values().flat_map(|export| &export.targets);
        members.map(|member| member.item.as_str()).collect()
    }
}
