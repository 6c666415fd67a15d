//! The names under which consumers get the targets.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_model::{Alias, Build, Text, View};
use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{Check, Checks};
use super::context::Context;
use super::library::Library;
use super::links::{INTERFACE_LINKS, Meaning};
use crate::Question;

#[derive(Default)]
pub(super) struct Names {
    /// The export's namespace, with its `::`. Empty if the targets have different ones.
    pub namespace: String,
    /// What consumers call each target.
    pub exported: BTreeMap<Text, String>,
    /// The `EXPORT_NAME` of the targets that need one.
    pub renamed: BTreeMap<Text, String>,
    /// The further names that the config makes, each with the exported name that it stands for.
    pub synonyms: Checks<(String, String)>,
}

impl Names {
    pub fn choose(context: &Context, libraries: &[Library]) -> Result<Self, Question> {
        refuse_bad_settings(context, libraries)?;
        let chosen = context.settings.namespace_prefix()?;
        let default = chosen.clone().unwrap_or(format!("{}::", context.name));
        let wishes: Vec<_> =
            libraries.iter().map(|library| Wish::of(context, library, chosen.as_deref())).collect();
        let spaces = libraries.iter().zip(&wishes).filter_map(|(library, wish)| {
            wish.namespace.as_deref().or(library.is_public.then_some(&default))
        });
        let spaces: Vec<&str> = spaces.collect();
        let common =
            spaces.first().copied().filter(|first| spaces.iter().all(|space| space == first));
        let installed = context.existing.sets.first().and_then(|set| set.export);
        let shared = installed.map(|export| export.namespace).or(common);

        let mut names = Self { namespace: shared.unwrap_or_default().into(), ..Self::default() };
        for (library, wish) in libraries.iter().zip(&wishes) {
            let space = wish.namespace.as_deref().or(shared).unwrap_or(&default);
            names.place(context, library, format!("{space}{}", wish.name));
        }
        names.add_synonyms(context, libraries);
        names.refuse_clashes(context, libraries)?;
        Ok(names)
    }

    fn add_synonyms(&mut self, context: &Context, libraries: &[Library]) {
        let exported: BTreeSet<_> = self.exported.values().map(String::as_str).collect();
        for (name, id, check) in libraries.iter().flat_map(|library| other_names(context, library))
        {
            let name = context.store.str(name);
            if let Some(meant) = self.exported.get(&id).filter(|_| !exported.contains(name)) {
                self.synonyms.widen(context.store, (name.into(), meant.clone()), &check);
            }
        }
    }

    fn refuse_clashes(&self, context: &Context, libraries: &[Library]) -> Result<(), Question> {
        let mut taken = BTreeMap::new();
        let is_new = |library: &&Library| context.existing.set_of(library.id).is_none();
        for library in libraries.iter().filter(is_new) {
            let name = &self.exported[&library.id];
            if let Some(other) = taken
                .insert(name, library)
                .filter(|other| !context.store.logic.disjoint(other.when, library.when))
            {
                let (first, second) = (other.name, library.name);
                return Err(Question(format!(
                    "both {first} and {second} would be {name}; set `export-names` in [package]"
                )));
            }
        }
        Ok(())
    }

    /// Gives the library the wanted name, unless the project has named it already.
    fn place(&mut self, context: &Context, library: &Library, wanted: String) {
        let export = context.existing.set_of(library.id).and_then(|set| set.export);
        let given = library.items(context, "EXPORT_NAME");
        let is_overridden = context.settings.export_names.contains_key(library.name);
        let usual = context
            .listfile
            .by_default(&given, library.when)
            .first()
            .map(|&name| context.store.str(name));
        let namespace = export.map_or(self.namespace.as_str(), |export| export.namespace);
        let is_fixed =
            export.is_some() || !given.is_empty() && !is_overridden && !namespace.is_empty();
        let exported = match wanted.strip_prefix(namespace).filter(|_| !is_fixed) {
            Some(name) => {
                if name != usual.unwrap_or(library.name) {
                    self.renamed.insert(library.id, name.into());
                }
                wanted
            }
            None => format!("{namespace}{}", usual.unwrap_or(library.name)),
        };
        self.exported.insert(library.id, exported);
    }
}

fn refuse_bad_settings(context: &Context, libraries: &[Library]) -> Result<(), Question> {
    for (target, name) in &context.settings.export_names {
        if !libraries.iter().any(|library| library.name == target) {
            return Err(Question(format!(
                "`export-names` names `{target}`, which is not installed"
            )));
        }
        for part in name.split("::") {
            Question::unless_name(part, "a target's name")?;
        }
    }
    Ok(())
}

/// The names by which consumers may refer to a target, or by which its export refers to others:
/// each with the target that it means, and where it does.
fn other_names(context: &Context, library: &Library) -> Vec<(Text, Text, Check)> {
    let store = context.store;
    let mut names = Vec::new();
    for alias in library.aliases(context).filter(|_| library.is_public) {
        let probe = || {
            let variable = context.probe(store.str(alias.name), "ALIASED_TARGET", alias.when);
            Some(format!("{variable} MATCHES \"^{}$\"", library.name))
        };
        let is_alias = context.check(alias.when, library.when, probe).unwrap_or_else(Check::always);
        names.push((alias.name, library.id, library.check.and(store, &is_alias)));
    }
    // An export leaves a name as it is written if it stands behind a condition.
    for link in context.links(library.entries(context, INTERFACE_LINKS, View::Install)) {
        if let Meaning::Built(id) = link.meaning
            && link.entry.wrapping.conditional
            && !link.entry.wrapping.target_name
        {
            names.push((link.entry.text, id, library.check.clone()));
        }
    }
    names
}

/// The name that a target should have.
struct Wish<'a> {
    /// With its `::`. `None` leaves it to the package.
    namespace: Option<String>,
    name: &'a str,
}

impl<'a> Wish<'a> {
    fn of(context: &Context<'a>, library: &Library<'a>, chosen_namespace: Option<&str>) -> Self {
        let store = context.store;
        let split = |name: &'a str| match name.split_once("::") {
            Some((namespace, name)) => Self { namespace: Some(format!("{namespace}::")), name },
            None => Self { namespace: None, name },
        };
        if let Some(name) = context.settings.export_names.get(library.name) {
            return split(name);
        }
        let always = |alias: &&Alias| !context.is_possible(store.and(library.when, !alias.when));
        let alias = library.aliases(context).find(always).map(|alias| store.str(alias.name));
        let mut wish = split(alias.unwrap_or(library.name));
        wish.name = library.constant(context, "EXPORT_NAME").unwrap_or(wish.name);
        // A helper goes by the package's namespace, so that it cannot pass for another package's target.
        if chosen_namespace.is_some() || !library.is_public {
            wish.namespace = chosen_namespace.map(String::from);
        }
        wish
    }
}

/// The project's aliases, for looking up.
#[derive(Default)]
pub(super) struct Aliases<'a> {
    pub by_target: FxHashMap<Text, Vec<&'a Alias>>,
    pub names: FxHashSet<Text>,
}

impl<'a> Aliases<'a> {
    pub fn of(build: &'a Build) -> Self {
        let mut this = Self::default();
        for alias in &build.aliases {
            this.by_target.entry(alias.target).or_default().push(alias);
            this.names.insert(alias.name);
        }
        this
    }
}
