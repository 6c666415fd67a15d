//! Finds the public headers, and installs those that no rule of the project does.

mod fortran;
mod places;
mod rules;
mod tree;

use std::collections::BTreeMap;

use cmakelint_edit::snippets::Script;
use cmakelint_knowledge::is_compiled;
use cmakelint_model::path::{ancestors, normalize, parent};
use cmakelint_model::{BUILD_ROOT, Cond, Text, below};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

pub(super) use self::places::{destination, file_sets, lists_headers};
use self::places::{directories, installed_at, is_in_file_set, public_headers};
use super::checks::Checks;
use super::context::Context;
use super::library::Library;
use crate::Question;

pub(super) const INTERFACE_INCLUDES: &str = "INTERFACE_INCLUDE_DIRECTORIES";

#[derive(Default)]
pub(super) struct Headers {
    pub script: Script,
    /// Where each target's include directories are in the prefix.
    pub destinations: BTreeMap<Text, IndexSet<String>>,
    /// The include directories in the source and build trees, each with its place in the prefix
    /// if the project installs headers from it.
    directories: BTreeMap<String, Option<String>>,
    /// Those that are yet to be installed.
    pending: Checks<Root>,
    /// Each target's roots, whoever installs them.
    roots: Vec<(Text, Root)>,
}

/// An include directory, and its place in the prefix.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Root {
    directory: String,
    destination: String,
}

/// What becomes of a target's `PUBLIC_HEADER` files, which CMake installs side by side.
pub(super) enum PublicHeaders {
    None,
    /// They belong in this subdirectory of the include directory.
    Together(String),
    /// They belong in several, so other rules install them.
    Apart,
}

impl Headers {
    pub fn find(context: &Context, libraries: &[Library]) -> Result<Self, Question> {
        let mut this = Self::default();
        for library in libraries.iter().filter(|library| library.has_api) {
            this.add_directories(context, library);
        }
        if let Some(chosen) = &context.settings.headers {
            for path in chosen {
                this.script.append(&rules::chosen(context, path, &this.pending)?);
            }
        } else {
            let empty = this.write_rules(context, libraries);
            this.drop_empty_destinations(context, &empty);
        }
        this.add_fortran_modules(context, libraries);
        Ok(this)
    }

    fn add_fortran_modules(&mut self, context: &Context, libraries: &[Library]) {
        let mut calls = Script::default();
        for library in libraries {
            let place = destination(context, library);
            let rules = fortran::install_modules(context, library, &place);
            if !rules.is_empty() {
                calls.append(&rules);
                self.destinations.entry(library.id).or_default().insert(place);
            }
        }
        self.script.append(&context.helpers(&[fortran::HELPER], &calls)).append(&calls);
    }

    fn add_directories(&mut self, context: &Context, library: &Library) {
        let own = self.destinations.entry(library.id).or_default();
        let destination = destination(context, library);
        for (directory, check) in directories(context, library) {
            let known = self.directories.entry(directory.clone());
            let place = known.or_insert_with(|| installed_at(context, &directory));
            let is_pending = place.is_none() && !is_in_file_set(context, library, &directory);
            let root =
                Root { directory, destination: place.as_ref().unwrap_or(&destination).clone() };
            own.insert(root.destination.clone());
            if is_pending {
                self.pending.widen(context.store, root.clone(), &check);
            }
            self.roots.push((library.id, root));
        }
    }

    fn known_files(&self, context: &Context, libraries: &[Library]) -> tree::Known {
        let mut known = tree::Known::default();
        for library in libraries {
            let is_placed = !matches!(self.public_headers(context, library), PublicHeaders::Apart);
            let headers = public_headers(context, library).into_iter();
            known.declared.extend(headers.map(|header| (header, is_placed)));
            let sources = library.paths(context, "INTERFACE_SOURCES").into_iter();
            known.shipped.extend(sources.filter(|path| is_compiled(path)));
        }
        known.roots.extend(self.pending.keys().map(|root| root.directory.clone()));
        let paths =
            context.build.generated.iter().map(|file| normalize(context.store.str(file.path)));
        known.configured.extend(paths.filter(|path| below(path, context.source).is_some()));
        known
    }

    /// Returns the roots from which nothing is installed.
    fn write_rules(&mut self, context: &Context, libraries: &[Library]) -> FxHashSet<Root> {
        let known = self.known_files(context, libraries);
        let written = rules::written_headers(context, libraries);
        let (script, mut empty) = (&mut self.script, FxHashSet::default());
        for (root, check) in self.pending.iter() {
            let rules = match below(&root.directory, BUILD_ROOT) {
                Some(_) => rules::generated(context, root, &written, check.when),
                None => tree::install(context, root, &known),
            };
            let is_declared =
                || known.declared.keys().any(|file| below(file, &root.directory).is_some());
            if rules.is_empty() && !is_declared() {
                empty.insert(root.clone());
            }
            script.append_guarded(context.guard(check, Cond::TRUE).as_deref(), &rules);
        }
        let installed = rules::installed_headers(context);
        for (directory, place) in &self.directories {
            if let Some(destination) = place.clone() {
                let root = Root { directory: directory.clone(), destination };
                script.append(&tree::complete(context, &root, &installed));
            }
        }
        empty
    }

    /// CMake refuses an imported target whose include directory is not there.
    fn drop_empty_destinations(&mut self, context: &Context, empty: &FxHashSet<Root>) {
        let is_filled = |root: &&Root| {
            let mut places = context.existing.installs.iter().map(|install| install.destination);
            places.any(|place| below(context.store.str(place), &root.destination).is_some())
        };
        let unfilled: FxHashSet<_> = empty.iter().filter(|root| !is_filled(root)).collect();
        let filled = self.roots.iter().filter(|(_, root)| !unfilled.contains(root));
        let filled: FxHashSet<_> =
            filled.map(|(target, root)| (target, &root.destination)).collect();
        for (target, own) in &mut self.destinations {
            own.retain(|place| filled.contains(&(target, place)));
        }
    }

    pub fn public_headers(&self, context: &Context, library: &Library) -> PublicHeaders {
        let place = |header: String| {
            let mut above = ancestors(parent(&header));
            let root = above.find(|directory| self.directories.contains_key(*directory))?;
            below(parent(&header), root).map(String::from)
        };
        let places: Vec<_> = public_headers(context, library).into_iter().map(place).collect();
        match places.first() {
            None => PublicHeaders::None,
            Some(first) if places.contains(&None) || places.iter().all(|place| place == first) => {
                PublicHeaders::Together(first.clone().unwrap_or_default())
            }
            Some(_) => PublicHeaders::Apart,
        }
    }
}
