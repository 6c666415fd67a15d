//! What the code of the installed headers asks of consumers.

use std::sync::Arc;

use cmakelint_knowledge::{self as knowledge, is_included};
use cmakelint_model::path::{ancestors, join};
use cmakelint_model::{Content, FileKind, Install, Installed, Search, Source};
use memchr::memmem;

use super::headers::{Header, headers};
use super::installs::generated;
use crate::Context;

/// How many entries of the installed directories are looked at.
const MAX_ENTRIES: usize = 1000;
const SYSTEM: &str = "assert complex ctype errno fcntl fenv float inttypes limits locale math \
    pthread setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string \
    time unistd wchar wctype windows";

fn read(cx: &Context, path: &str) -> Option<Arc<Source>> {
    cx.files.read(&cx.model.scope.real_path(path)?).ok()
}

/// The names that a file of the project includes.
pub fn included_names(cx: &Context, path: &str) -> Vec<String> {
    read(cx, path)
        .map_or(Vec::new(), |it| knowledge::included_names(&it.bytes).map(str::to_owned).collect())
}

/// Whether a file of the project has a name in quotes.
pub fn quotes(cx: &Context, path: &str, name: &str) -> bool {
    read(cx, path)
        .is_some_and(|it| memmem::find(&it.bytes, format!("\"{name}\"").as_bytes()).is_some())
}

/// Whether an installed header includes one that neither the project nor the system has.
pub fn need_foreign_headers(cx: &Context) -> bool {
    struct Needed(bool);
    let needed = || {
        let own = headers(cx, &[]);
        let mut names = own.iter().flat_map(|header| included_names(cx, &header.source));
        Needed(names.any(|name| is_foreign(cx, &own, &name)))
    };
    cx.shared(needed).0
}

fn is_foreign(cx: &Context, own: &[Header], name: &str) -> bool {
    let is_own = |header: &Header| {
        let mut directories = ancestors(&header.source).skip(1);
        let holds =
            |it| cx.model.scope.real_path(&join(it, name)).and_then(|it| cx.files.kind(&it));
        header.installed.ends_with(name) || directories.any(|it| holds(it).is_some())
    };
    name.rsplit_once('.').is_some_and(|(stem, _)| {
        !stem.starts_with("sys/")
            && !SYSTEM.split(' ').any(|it| it == stem)
            && !own.iter().any(is_own)
    })
}

/// Whether some installed header passes a test, or might: if there are none, or too many.
fn any_may(cx: &Context, test: impl Fn(&Source) -> bool) -> bool {
    struct Paths(Vec<String>);
    let paths = cx.shared(|| Paths(paths(cx).unwrap_or_default()));
    let code = |path: &String| read(cx, path).or_else(|| template(cx, path));
    let mut sources = paths.0.iter().filter_map(code).peekable();
    sources.peek().is_none() || sources.any(|source| test(&source))
}

/// The sources of all installed headers, unless there are too many.
fn paths(cx: &Context) -> Option<Vec<String>> {
    let installed = |install: &Install| match install.what {
        Installed::File { source, .. } => Some((cx.store.str(source).to_owned(), FileKind::File)),
        Installed::Directory { source, .. } => {
            Some((cx.store.str(source).to_owned(), FileKind::Directory))
        }
        _ => None,
    };
    let mut entries: Vec<_> = cx.project.installs.iter().filter_map(installed).collect();
    for at in 0..MAX_ENTRIES {
        let Some((path, kind)) = entries.get(at).cloned() else {
            return Some(entries.into_iter().map(|it| it.0).filter(|it| is_included(it)).collect());
        };
        if let Some(real) = cx.model.scope.real_path(&path).filter(|_| kind == FileKind::Directory)
        {
            let inner = cx.files.list(&real).into_iter();
            entries.extend(inner.map(|(name, kind)| (join(&path, &name), kind)));
        }
    }
    None
}

/// The template that a header is configured from.
fn template(cx: &Context, path: &str) -> Option<Arc<Source>> {
    let Content::Text(rendering) = &generated(cx, cx.store.existing(path)?).last()?.content else {
        return None;
    };
    Some(cx.store.file(rendering.template.as_ref()?.file?).source.clone())
}

/// Whether the headers may include one of a library's, going by the start of its name.
pub fn may_include(cx: &Context, library: &str) -> bool {
    let start: String = library.chars().take_while(char::is_ascii_alphabetic).take(4).collect();
    let is_its = |name: &str| {
        let name = name.to_ascii_lowercase();
        name.contains(&start)
            || name.split(['/', '.']).next().is_some_and(|it| library.ends_with(it))
    };
    any_may(cx, |source| knowledge::included_names(&source.bytes).any(is_its))
}

/// Whether a macro may change what consumers get from the headers.
pub fn may_read_macro(cx: &Context, name: &str) -> bool {
    let is_named_for = |search: &Search| {
        let package = cx.store.str(search.package).trim_end_matches(char::is_numeric);
        name.get(..package.len()).is_some_and(|start| start.eq_ignore_ascii_case(package))
    };
    // These are for the system's headers, CMake's export headers, and those of dependencies.
    name.starts_with('_')
        || name.ends_with("_STATIC_DEFINE")
        || cx.project.searches.iter().any(is_named_for)
        || any_may(cx, |source| memmem::find(&source.bytes, name.as_bytes()).is_some())
}
