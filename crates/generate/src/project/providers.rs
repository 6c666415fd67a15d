//! Which package gives a target that the project links and does not make.

use std::collections::BTreeSet;

use cmakelint_edit::snippets::is_name;
use cmakelint_knowledge::{self as knowledge, plain_name};
use cmakelint_model::{Build, Cond, Search, Searcher, Store, Subject, Text};

use super::context::Context;
use crate::Question;

impl<'a> Context<'a> {
    /// The search that gives a target by its name, by what is known of it, or by the settings.
    pub fn provider(&self, target: Text, when: Cond) -> Option<&'a Search> {
        let store = self.store;
        let name = store.str(target);
        let package = |search: &Search| store.str(search.package);
        if let Some(chosen) = self.settings.providers.get(name) {
            return self.search_among(when, |search| package(search) == chosen);
        }
        let (namespace, last) = name.split_once("::").unwrap_or(("", name));
        let is_named = |search: &Search| {
            package(search).eq_ignore_ascii_case(namespace)
                && search.by != Searcher::PkgConfig
                && namespace != "PkgConfig"
        };
        let asks_for_it = |search: &Search| {
            let mut components = search.components.iter();
            components.any(|component| store.str(component.text).eq_ignore_ascii_case(last))
        };
        let resembles = |search: &Search| {
            is_named_after(last, package(search), namespace.is_empty())
                && !search.is_transparent(store)
                && !knowledge::is_system_library(name)
        };
        self.search_among(when, |search| is_named(search) && asks_for_it(search))
            .or_else(|| self.search_among(when, is_named))
            .or_else(|| self.search_among(when, |search| search.provides(store, target)))
            .or_else(|| self.search_among(when, resembles))
    }

    /// The package of a target with a namespace that matches no search.
    pub fn guess_provider(&self, target: &str, when: Cond) -> Result<String, Question> {
        if let Some(chosen) = self.settings.providers.get(target) {
            return Ok(Question::unless_name(chosen, "a package's name")?.into());
        }
        let namespace = target.split("::").next().unwrap_or_default();
        let is_downloaded = self.build.fetches(self.store, namespace);
        let resembles = |package: &str| {
            let (package, namespace) = (plain_name(package), plain_name(namespace));
            package.contains(&namespace) || namespace.contains(&package)
        };
        let used = self.used_packages.get_or_init(|| used_packages(self.store, self.build));
        let is_unused = |package: &str| !used.contains(&plain_name(package));
        let sieves: [&dyn Fn(&str) -> bool; 3] = [&resembles, &is_unused, &|_| true];
        let mut lists = sieves.into_iter().map(|sieve| self.candidates(when, sieve));
        let candidates = lists.find(|list| !is_downloaded && !list.is_empty()).unwrap_or_default();
        let ask = |hint: String| {
            Question(format!(
                "which package gives the target {target}{hint}? Set `providers` in [package]"
            ))
        };
        let package = match candidates[..] {
            [only] => only,
            [] => knowledge::package_providing(target).map_or(namespace, |package| package.name),
            _ => return Err(ask(format!(": {}", candidates.join(" or ")))),
        };
        if !is_name(package) {
            return Err(ask(String::new()));
        }
        self.note(format!(
            "{target} is taken to come from the package {package} (see `providers`)"
        ));
        Ok(package.into())
    }

    /// The wanted packages whose targets are not known, and that are searched for where `when` holds.
    fn candidates(&self, when: Cond, wanted: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let store = self.store;
        let searches = self.build.searches.iter().filter(|search| {
            wanted(store.str(search.package))
                && !search.is_transparent(store)
                && !self.is_auxiliary_directory(search.directory)
                && !store.logic.disjoint(search.when, when)
        });
        let packages: BTreeSet<_> = searches.map(|search| store.str(search.package)).collect();
        packages.into_iter().collect()
    }
}

/// The letters of the packages whose targets or variables the project's targets name.
fn used_packages(store: &Store, build: &Build) -> BTreeSet<String> {
    let properties = build.targets.iter().flat_map(|target| target.properties.iter());
    let items = properties.flat_map(|(_, value)| value.items());
    let mut used = BTreeSet::new();
    for text in items.map(|item| item.text).collect::<BTreeSet<_>>() {
        let first_word = store.str(text).split("::").next().unwrap_or_default();
        used.extend(first_word.rsplit(':').next().map(plain_name));
        used.extend(store.opaques(text).filter_map(|opaque| match opaque.subject {
            Subject::PackageVariable { package, .. } => Some(plain_name(store.str(package))),
            _ => None,
        }));
    }
    used
}

/// Whether a target is `foo` or `foo2` for the package `Foo`, or, with `may_be_part`, `foo_core`.
fn is_named_after(target: &str, package: &str, may_be_part: bool) -> bool {
    let package = package.trim_end_matches(|c: char| c.is_ascii_digit());
    let Some((start, rest)) = target.split_at_checked(package.len()) else { return false };
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    start.eq_ignore_ascii_case(package)
        && (rest.is_empty() || may_be_part && rest.starts_with(['_', '-']))
}
