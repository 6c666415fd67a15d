//! Which package a link item belongs to.

use std::collections::BTreeSet;

use cmakelint_knowledge::{self as knowledge, plain_name};
use cmakelint_model::{Answer, Build, Cond, Origin, Search, Searcher, Site, Text};
use rustc_hash::FxHashMap;

use super::written::last_site;
use crate::Context;

/// Whether a link item can only be a target or a library's bare name.
pub fn is_link_name(cx: &Context, item: Text) -> bool {
    let text = cx.store.str(item);
    !item.has_holes()
        && text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && !text.contains(['/', '$', ' ', '\\'])
        && !matches!(text, "debug" | "optimized" | "general")
}

/// A run's searches for unseen packages, by the targets that these may have.
pub struct Owners<'a> {
    /// By the package's plain name, by that with `#` for its digits, and by its family's.
    by_name: FxHashMap<String, Vec<&'a Search>>,
    /// Those that CMake's modules or the tables answer. They may bring other packages' targets.
    known: Vec<&'a Search>,
    pub opaque: Vec<&'a Search>,
    /// Where one runs that may define any target.
    pub anything: Cond,
}

impl<'a> Owners<'a> {
    pub fn new(cx: &Context, run: &'a Build) -> Self {
        let store = cx.store;
        let unseen = || run.searches.iter().filter(|it| it.answer == Answer::Unseen);
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for search in unseen() {
            let name = plain_name(store.str(search.package));
            let versioned = (without_digits(&name) != name).then(|| without_digits(&name) + "#");
            let family = family(store.str(search.package)).map(plain_name);
            for key in versioned.into_iter().chain(family).chain([name]) {
                by_name.entry(key).or_default().push(search);
            }
        }
        let open = unseen().filter(|it| is_opaque(cx, it) || !store.is_known(it.package));
        Self {
            by_name,
            known: unseen()
                .filter(|it| knowledge::package(store.str(it.package)).is_some())
                .collect(),
            opaque: unseen().filter(|it| is_opaque(cx, it)).collect(),
            anything: store.logic.any(open.map(|it| it.when)),
        }
    }

    /// The searches whose packages have a target, going by their names.
    pub fn of(&self, cx: &Context, target: Text) -> Vec<&'a Search> {
        let name = cx.store.str(target);
        let spellings = |part: String| {
            let other = if without_digits(&part) == part {
                format!("{part}#")
            } else {
                without_digits(&part)
            };
            [part, other]
        };
        let keys: BTreeSet<String> =
            name.split("::").chain([name]).map(plain_name).flat_map(spellings).collect();
        let named = keys.iter().filter_map(|key| self.by_name.get(key)).flatten();
        named.chain(&self.known).copied().filter(|search| owns(cx, search, target)).collect()
    }

    /// The searches for the same package as another. What pkg-config gives goes by name alone.
    pub fn like(&self, cx: &Context, other: &Search) -> Vec<&'a Search> {
        let package = cx.store.str(other.package);
        let is_same = |it: &&Search| {
            it.by != Searcher::PkgConfig
                && other.by != Searcher::PkgConfig
                && cx.store.str(it.package).eq_ignore_ascii_case(package)
        };
        self.by_name
            .get(&plain_name(package))
            .into_iter()
            .flatten()
            .copied()
            .filter(is_same)
            .collect()
    }
}

fn without_digits(name: &str) -> String {
    name.replace(|it: char| it.is_ascii_digit(), "")
}

/// The namespace that a package may share with others: `Qt6` for `Qt6Gui`, `Elm` for `Elm-qt6`.
fn family(package: &str) -> Option<&str> {
    let is_break =
        |pair: &[u8]| pair[1] == b'-' || pair[0].is_ascii_digit() && pair[1].is_ascii_uppercase();
    package.as_bytes().windows(2).position(is_break).map(|at| &package[..=at])
}

/// Whether a package has the whole name of a target, as `KF6Config` has of `KF6::Config`.
pub fn is_namesake(cx: &Context, search: &Search, target: Text) -> bool {
    plain_name(cx.store.str(search.package)) == plain_name(cx.store.str(target))
}

/// Whether an unseen package has a target, going by their names.
pub fn owns(cx: &Context, search: &Search, target: Text) -> bool {
    let resembles = || {
        let (package, name) = (plain_name(cx.store.str(search.package)), cx.store.str(target));
        // One of the two may carry a version, as `Eigen3` does.
        let is_alike = |part: String| {
            part == package || without_digits(&part) == package || part == without_digits(&package)
        };
        let family = family(cx.store.str(search.package));
        name.split("::").chain([name]).map(plain_name).any(is_alike)
            || family.is_some() && family == knowledge::namespace(name)
    };
    search.provides(cx.store, target)
        || is_opaque(cx, search) && !cx.store.str(target).starts_with("PkgConfig::") && resembles()
}

/// Whether a target only shares the namespace of a known package, as `hip::hipfft` does HIP's.
pub fn is_anothers(cx: &Context, search: &Search, target: Text) -> bool {
    const MAX_BROUGHT: usize = 64;
    let target = cx.store.str(target);
    let lists = |it: &knowledge::Package| it.targets.contains(&target);
    let mut brought = Vec::from_iter(knowledge::package(cx.store.str(search.package)));
    for at in 0..MAX_BROUGHT {
        let Some(&package) = brought.get(at) else { break };
        brought.extend(package.brings.iter().filter_map(|it| knowledge::package(it)));
    }
    !brought.is_empty()
        && !brought.into_iter().any(lists)
        && knowledge::package_providing(target).is_some_and(lists)
}

/// Whether a search misses the Find module of CMake's that another one runs, by its case.
pub fn is_misspelt(cx: &Context, search: &Search, other: &Search) -> bool {
    let [name, right] = [search, other].map(|it| cx.store.str(it.package));
    let has_module = knowledge::package(right).is_some_and(|it| it.has_module);
    has_module
        && !other.config_only
        && !search.config_only
        && name != right
        && name.eq_ignore_ascii_case(right)
}

/// Whether a search may define targets that are not known.
pub fn is_opaque(cx: &Context, search: &Search) -> bool {
    !search.is_transparent(cx.store) && knowledge::package(cx.store.str(search.package)).is_none()
}

/// The search whose Find module did something.
pub fn search_behind<'a>(cx: &Context, build: &'a Build, origin: Origin) -> Option<&'a Search> {
    let calls = cx.store.stack(cx.store.last_step(origin)?.call);
    let outermost = calls.iter().rfind(|call| cx.store.str(call.name) == "find_package")?.site;
    let is_there = |site: Site| site.file == outermost.file && outermost.span.contains(site.span);
    let module = calls.iter().rposition(|call| call.site == outermost)?.checked_sub(1);
    let file = module.map_or(last_site(cx, origin)?, |inner| calls[inner].site).file;
    let answer = Answer::Module(cx.store.file(file).model_path);
    let mut searches = build.searches.iter();
    searches.find(|it| it.answer == answer && last_site(cx, it.origin).is_some_and(is_there))
}
