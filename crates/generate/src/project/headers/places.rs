//! Where a target's public headers are in the project, and where they go in the prefix.

use std::collections::BTreeSet;

use cmakelint_knowledge::{is_compiled, is_included};
use cmakelint_model::path::{ancestors, join, normalize, parent};
use cmakelint_model::{BUILD_ROOT, Entry, FileKind, Installed, View, below, is_on};

use super::INTERFACE_INCLUDES;
use crate::project::checks::Check;
use crate::project::context::{Context, install_directory, is_in_tree};
use crate::project::conventions::is_include_directory;
use crate::project::library::{BORROWS, Library};
use crate::project::links::INTERFACE_LINKS;

/// Under `CMAKE_INSTALL_INCLUDEDIR`, in the subdirectory that the install interface names.
pub fn destination(context: &Context, library: &Library) -> String {
    let store = context.store;
    let entries = library.entries(context, INTERFACE_INCLUDES, View::Install);
    let named = entries.iter().find(|entry| entry.wrapping.one_view && store.is_known(entry.text));
    // The install interface of a target that the project exports itself stays as it is.
    if let Some(entry) = named.filter(|entry| !store.str(entry.text).starts_with('/'))
        && context.existing.set_of(library.id).is_some()
    {
        return store.str(entry.text).into();
    }
    let settled = named.map(|entry| store.settled(entry.text)).unwrap_or_default();
    let subdirectory = below(&settled, "include").unwrap_or_default().trim_end_matches('/');
    join(&install_directory("INCLUDEDIR"), subdirectory)
}

/// The directories of the source and build trees that hold a target's public headers.
pub fn directories(context: &Context, library: &Library) -> Vec<(String, Check)> {
    let public = public_directories(context, library);
    let has_headers =
        library.has_file() || library.is_header_only() && lists_headers(context, library);
    if !public.is_empty() || !library.is_public || !has_headers {
        return public;
    }

    // The older way: include_directories(), and headers that consumers are left to find.
    let mut private = Vec::new();
    for part in [library].into_iter().chain(&library.object_libraries(context)) {
        private.extend(in_tree(context, part, "INCLUDE_DIRECTORIES"));
    }
    private.extend(current_directories(context, library, "CMAKE_INCLUDE_CURRENT_DIR"));
    private.retain(|(path, _)| !context.is_vendored(path));
    let is_generated = |path: &str| path.starts_with(BUILD_ROOT);
    let (mut found, others): (Vec<_>, Vec<_>) = private.into_iter().partition(|(path, _)| {
        below(path, context.source).map_or(is_generated(path), is_include_directory)
    });
    if passes_on_own_target(context, library) {
        return found;
    }
    if found.iter().all(|(path, _)| is_generated(path)) {
        let others = others.iter().map(|(path, _)| path.as_str());
        found.push((likely_directory(context, library, others), library.check.clone()));
    }
    for (directory, _) in found.iter().filter(|(path, _)| !is_generated(path)) {
        let (name, directory) = (library.name, context.show_path(directory));
        context.note(format!(
            "{name} has no public include directory, so {directory} is taken for it (see `headers`)"
        ));
    }
    found
}

/// Those that a target names, takes from another, or gets from its directory.
fn public_directories(context: &Context, library: &Library) -> Vec<(String, Check)> {
    let mut found = in_tree(context, library, INTERFACE_INCLUDES);
    for item in library.items(context, INTERFACE_INCLUDES) {
        for lender in Library::named_in(context, item.text, BORROWS) {
            found.extend(in_tree(context, &lender, INTERFACE_INCLUDES));
        }
    }
    found.extend(current_directories(context, library, "CMAKE_INCLUDE_CURRENT_DIR_IN_INTERFACE"));
    found
}

/// The target's build and source directories, if the variable `switch` is on there.
fn current_directories(context: &Context, library: &Library, switch: &str) -> Vec<(String, Check)> {
    let (store, build, home) = (context.store, context.build, library.home(context));
    let mut above = build.ancestors(library.variants[0].directory);
    let value = above.find_map(|id| build.directory(id).variables.get(store.text(switch)));
    if !value.is_some_and(|value| value.items().iter().any(|item| is_on(store.str(item.text)))) {
        return Vec::new();
    }
    [home.binary, home.source].map(|path| (store.str(path).into(), library.check.clone())).into()
}

fn in_tree(context: &Context, library: &Library, property: &str) -> Vec<(String, Check)> {
    let store = context.store;
    let is_located = |entry: &Entry| {
        let path = store.str(entry.text);
        is_in_tree(path) && store.is_known(entry.text) && !path.contains("$<")
    };
    let located = |entry: Entry| {
        let check = context.check_or_always(context.for_any_usage(entry.when), library.when);
        (normalize(store.str(entry.text)), library.check.and(store, &check))
    };
    let entries = library.entries(context, property, View::Build);
    entries.into_iter().filter(is_located).map(located).collect()
}

fn passes_on_own_target(context: &Context, library: &Library) -> bool {
    library.entries(context, INTERFACE_LINKS, View::Build).iter().any(|entry| {
        !entry.wrapping.link_only
            && context.build.resolve(entry.text).any(|(target, _)| !target.is_imported())
    })
}

/// An `include` beside the listfile, or else the private include directory that the target's files
/// lie in, or else the innermost directory that holds them all.
fn likely_directory<'a>(
    context: &Context,
    library: &Library,
    mut private: impl Iterator<Item = &'a str>,
) -> String {
    let home = context.store.str(library.home(context).source);
    let include = join(home, "include");
    if context.kind(&include) == Some(FileKind::Directory) {
        return include;
    }
    let mut files = public_headers(context, library);
    if files.is_empty() {
        files = sources(context, library);
        files.retain(|file| is_compiled(file) || is_included(file));
    }
    files.retain(|file| below(file, context.source).is_some() && !context.is_vendored(file));
    let holds = |directory: &str, file: &String| below(file, directory).is_some();
    let common = files.first().and_then(|first| {
        ancestors(parent(first)).find(|up| files.iter().all(|file| holds(up, file)))
    });
    let has_headers =
        |directory: &&str| context.list(directory).iter().any(|(name, _)| is_included(name));
    let private = private.find(|directory| files.iter().any(|file| holds(directory, file)));
    private.or(common.filter(has_headers)).unwrap_or(home).into()
}

/// Where an include directory is in the prefix, if the project installs headers from it.
pub fn installed_at(context: &Context, directory: &str) -> Option<String> {
    let store = context.store;
    context.existing.installs.iter().find_map(|install| {
        let destination = store.str(install.destination).trim_end_matches('/');
        // The directory whose content lands at the destination.
        let origin = match install.what {
            Installed::File { source, name } if is_included(store.str(name)) => {
                normalize(parent(store.str(source)))
            }
            Installed::Directory { source, .. }
                if store.settled(install.destination).contains("include") =>
            {
                let origin = normalize(parent(store.str(source)));
                if below(directory, &normalize(store.str(source))).is_some() {
                    let inner = below(directory, &origin)?;
                    return Some(join(destination.trim_start_matches('.'), inner));
                }
                origin
            }
            _ => return None,
        };
        let inner = below(&origin, directory)?;
        Some(destination.strip_suffix(inner).unwrap_or(destination).trim_end_matches('/').into())
    })
}

/// The names of a target's public file sets.
pub fn file_sets<'a>(context: &Context<'a>, library: &Library) -> BTreeSet<&'a str> {
    let sets = ["INTERFACE_HEADER_SETS", "INTERFACE_CXX_MODULE_SETS"]
        .map(|property| library.items(context, property));
    sets.iter().flatten().map(|item| context.store.str(item.text)).collect()
}

pub fn is_in_file_set(context: &Context, library: &Library, directory: &str) -> bool {
    let sets = library.items(context, "INTERFACE_HEADER_SETS").into_iter();
    let mut properties = sets.flat_map(|set| {
        [format!("HEADER_DIRS_{}", context.store.str(set.text)), "HEADER_DIRS".into()]
    });
    properties
        .any(|property| library.paths(context, &property).iter().any(|base| base == directory))
}

pub fn public_headers(context: &Context, library: &Library) -> Vec<String> {
    library.paths(context, "PUBLIC_HEADER")
}

/// Whether headers are among a target's sources.
pub fn lists_headers(context: &Context, library: &Library) -> bool {
    sources(context, library).iter().any(|path| is_included(path))
}

fn sources(context: &Context, library: &Library) -> Vec<String> {
    ["SOURCES", "INTERFACE_SOURCES"].map(|property| library.paths(context, property)).concat()
}
