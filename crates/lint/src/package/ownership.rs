//! Which package a link item belongs to.

use cmakelint_knowledge as knowledge;
use cmakelint_model::{Answer, Build, Origin, Search, Searcher, Site, Text};

use super::written::last_site;
use crate::Context;

/// Whether a link item can only be a target or a library's bare name.
pub fn is_name(cx: &Context, item: Text) -> bool {
    let text = cx.store.str(item);
    !item.has_holes()
        && text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && !text.contains(['/', '$', ' ', '\\'])
        && !matches!(text, "debug" | "optimized" | "general")
}

/// Whether an unseen package has a target, going by their names.
pub fn owns(cx: &Context, search: &Search, target: Text) -> bool {
    let letters = |text: &str| -> String {
        let letters = text.chars().filter(char::is_ascii_alphabetic);
        letters.map(|letter| letter.to_ascii_lowercase()).collect()
    };
    let resembles = || {
        let (package, name) = (letters(cx.store.str(search.package)), cx.store.str(target));
        name.split("::").chain([name]).any(|part| letters(part) == package)
    };
    // Finding pkg-config itself makes none of the targets in its namespace.
    let is_module = cx.store.str(target).starts_with("PkgConfig::");
    is_module == (search.by == Searcher::PkgConfig)
        && (search.provides(cx.store, target) || is_opaque(cx, search) && resembles())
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

/// Whether a target is what a component gives, as `Boost::log` or `MPI::MPI_C`.
pub fn is_component(target: &str, component: &str) -> bool {
    let (target, component) = (target.to_ascii_lowercase(), component.to_ascii_lowercase());
    target.strip_suffix(&component).is_some_and(|start| start.ends_with([':', '_']))
}
