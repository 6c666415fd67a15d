//! What a target compiles.

use cmakelint_model::{Cond, Kind, Target, Text, View};
use memchr::memmem;

use crate::Context;

/// Whether the project compiles sources for a target.
pub fn compiles(target: &Target) -> bool {
    !target.is_imported()
        && target.kinds.iter().any(|kind| !matches!(kind.0, Kind::Interface | Kind::Utility))
}

/// Each source's absolute path, and where the target has it.
fn paths(cx: &Context, target: &Target) -> Vec<(Text, Cond)> {
    let store = cx.store;
    let directory = store.str(cx.project.directory(target.directory).source);
    let absolute = |name: Text| match store.str(name) {
        path if path.starts_with('/') => name,
        relative => store.text(&format!("{directory}/{relative}")),
    };
    let sources = store.entries(target.property(store, "SOURCES"), View::Build);
    sources.iter().map(|source| (absolute(source.text), source.when)).collect()
}

/// Where a target has a source in a language, by the source's extension or its `LANGUAGE` property.
pub fn has_language(cx: &Context, target: &Target, language: &str, extension: &str) -> Cond {
    let store = cx.store;
    let in_language = |path: Text| {
        let set =
            store.existing("LANGUAGE").and_then(|name| cx.project.sources.get(&path)?.get(name));
        let chosen =
            set.iter().flat_map(|value| value.items()).filter(|it| store.str(it.text) == language);
        let by_extension = store.and(
            store.str(path).ends_with(extension).into(),
            !set.map_or(Cond::FALSE, |it| it.defined),
        );
        store.or(by_extension, store.logic.any(chosen.map(|it| it.when)))
    };
    let enabled = cx.project.languages.iter().filter(|it| store.str(it.0) == language);
    match store.logic.any(enabled.map(|it| it.1)) {
        Cond::FALSE => Cond::FALSE,
        enabled => {
            let sources = paths(cx, target)
                .into_iter()
                .map(|(path, when)| store.and(when, in_language(path)));
            store.logic.all([enabled, target.when, store.logic.any(sources)])
        }
    }
}

/// Whether one of a target's source files has this text.
pub fn mention(cx: &Context, target: &Target, text: &str) -> bool {
    paths(cx, target).into_iter().any(|(path, _)| {
        let source =
            cx.model.scope.real_path(cx.store.str(path)).and_then(|path| cx.files.read(&path).ok());
        source.is_some_and(|source| memmem::find(&source.bytes, text.as_bytes()).is_some())
    })
}
