//! Paths that the producer's machine supplies, and where the project takes them in.

use cmakelint_edit::command::CommandEditor;
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Find, FindKind, Origin, Search, Searcher, Site, Subject, Text};

use super::ownership::search_behind;
use super::written::command_at;
use crate::Context;

/// A path that a search on the producer's machine gave.
#[derive(Clone, Copy)]
pub struct FoundPath<'a> {
    pub subject: Subject,
    pub variable: &'a str,
    /// The package search that it is a result of.
    pub search: Option<&'a Search>,
    pub find: Option<&'a Find>,
}

impl<'a> FoundPath<'a> {
    /// The first in a text. The variables of a package that may hold targets or bare names are not paths.
    pub fn of(cx: &Context<'a>, text: Text) -> Option<Self> {
        let store = cx.store;
        let mut opaques = store
            .opaques(text)
            .filter(|it| it.derivation.is_empty() || matches!(it.subject, Subject::Found(_)));
        let subject = opaques.find(|it| store.is_found_path(it.subject))?.subject;
        let variable = store.str(subject.variable()?);
        let Subject::PackageVariable { package, .. } = subject else {
            let find = cx.project.finds.iter().find(|it| Subject::Found(it.variable) == subject)?;
            let search = search_behind(cx, cx.project, find.origin);
            return Some(Self { subject, variable, search, find: Some(find) });
        };
        let search = cx.project.searches.iter().find(|it| it.package == package)?;
        let module = knowledge::package(store.str(package))
            .filter(|it| it.has_module && !search.config_only);
        let sets_it = |it: &knowledge::Package| {
            it.prefixes.iter().chain(it.variables).any(|it| variable.starts_with(it))
        };
        let is_path = match search.by {
            _ if module.is_some_and(|it| !sets_it(it)) => false,
            // Only a package that is built along has these.
            _ if variable.ends_with("_SOURCE_DIR") || variable.ends_with("_BINARY_DIR") => false,
            _ if !variable.contains("_LIBRAR") || variable.contains("_DIR") => true,
            Searcher::PkgConfig => variable.ends_with("_LINK_LIBRARIES"),
            _ => module.is_some(),
        };
        is_path.then_some(Self { subject, variable, search: Some(search), find: None })
    }

    /// The dependency that it belongs to, or else its variable.
    pub fn owner(self, cx: &Context<'a>) -> &'a str {
        let stem = || self.variable.split("_LIB").next()?.split("_INC").next();
        self.search.map(|it| cx.store.str(it.package)).or_else(stem).unwrap_or(self.variable)
    }

    /// Where it has been searched for.
    pub fn searched(self, cx: &Context) -> Cond {
        let finds =
            cx.project.finds.iter().filter(|it| Subject::Found(it.variable) == self.subject);
        match self.find {
            Some(_) => cx.store.logic.any(finds.map(|it| it.when)),
            None => Cond::TRUE,
        }
    }

    /// The `find_library`, if that is what gave it.
    pub fn library(self) -> Option<&'a Find> {
        self.find.filter(|find| find.kind == FindKind::Library)
    }
}

/// The first reference on the way of `variable`'s value that is outside the search that set it.
pub fn first_use(cx: &Context, origin: Origin, variable: &str) -> Option<Site> {
    let steps = cx.store.trail(origin, variable).into_iter();
    let mut sites = steps.filter(|&step| !cx.store.is_in_search(step.call)).map(|step| step.site);
    let is_reference = |site: Site| {
        let is_search = |it: CommandEditor| it.name().starts_with("find_");
        let command = command_at(cx, site);
        cx.store.site_text(site).contains('{') && command.is_some_and(|it| !is_search(it))
    };
    sites.find(|&site| is_reference(site))
}
