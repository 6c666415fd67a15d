//! What a target compiles.

use std::sync::Arc;

use cmakelint_knowledge::certain_includes;
use cmakelint_model::{Cond, Source, Target, View, path};
use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::Context;

/// How many of a target's sources and headers are searched for a text.
const MAX_FILES: usize = 200;

fn absolute(cx: &Context, target: &Target, file: &str) -> String {
    path::absolute(file, cx.store.str(cx.project.directory(target.directory).source))
}

/// Where a target has a source in a language, by the source's extension or its `LANGUAGE` property.
pub fn has_language(cx: &Context, target: &Target, language: &str, extension: &str) -> Cond {
    let (store, project) = (cx.store, cx.project);
    let enabled = project.languages.iter().filter(|it| store.str(it.0) == language);
    let enabled = store.logic.any(enabled.map(|it| it.1));
    if enabled.is_false() {
        return enabled;
    }
    let property = |file: &str, name| {
        let name = store.existing(name)?;
        project.sources.get(&store.existing(&absolute(cx, target, file))?)?.get(name)
    };
    let in_language = |file: &str| {
        if file.ends_with(extension) && property(file, "HEADER_FILE_ONLY").is_some() {
            return Cond::FALSE;
        }
        let Some(set) = property(file, "LANGUAGE") else { return file.ends_with(extension).into() };
        let chosen = set.items().iter().filter(|it| store.str(it.text) == language);
        let by_extension = store.and(file.ends_with(extension).into(), !set.defined);
        store.or(by_extension, store.logic.any(chosen.map(|it| it.when)))
    };
    let sources = store.entries(target.property(store, "SOURCES"), View::Build).into_iter();
    let sources = sources.map(|source| store.and(source.when, in_language(store.str(source.text))));
    store.logic.all([store.logic.any(sources), enabled, target.when])
}

/// A target's sources, and the project's headers that they are sure to include.
pub struct Files {
    read: Vec<Arc<Source>>,
    /// As they are written.
    pub included: Vec<String>,
    /// Whether every source could be read.
    pub are_all: bool,
}

impl Files {
    pub fn of(cx: &Context, target: &Target, is_defined: impl Fn(&str) -> bool) -> Self {
        let store = cx.store;
        let listed = |property| -> Vec<String> {
            let entries = store.entries(target.property(store, property), View::Build);
            entries.iter().map(|entry| absolute(cx, target, store.str(entry.text))).collect()
        };
        let (mut pending, directories) = (listed("SOURCES"), listed("INCLUDE_DIRECTORIES"));
        let sources = pending.clone();
        let (mut seen, mut files, mut included) = (FxHashSet::default(), Vec::new(), Vec::new());
        while let Some(file) = pending.pop().filter(|_| files.len() < MAX_FILES) {
            let real = cx.model.scope.real_path(&file).filter(|_| seen.insert(file.clone()));
            let Some(source) = real.and_then(|real| cx.files.read(&real).ok()) else { continue };
            let places = || directories.iter().map(String::as_str).chain([path::parent(&file)]);
            for name in certain_includes(&source.bytes, &is_defined) {
                included.push(name.into());
                pending.extend(places().map(|directory| path::absolute(name, directory)));
            }
            files.push(source);
        }
        let is_there =
            |file: &String| cx.model.scope.real_path(file).and_then(|it| cx.files.kind(&it));
        let are_all = files.len() < MAX_FILES && sources.iter().all(|it| is_there(it).is_some());
        Self { read: files, included, are_all }
    }

    pub fn mention(&self, text: &str) -> bool {
        self.read.iter().any(|source| memmem::find(&source.bytes, text.as_bytes()).is_some())
    }
}
