//! Where a target's public headers are in the project, and where they go in the prefix.

use std::collections::BTreeSet;

use cmakelint_knowledge::{is_compiled, is_included};
use cmakelint_model::path::{absolute, ancestors, join, normalize, parent};
use cmakelint_model::{BUILD_ROOT, Entry, FileKind, Installed, View, below};

use super::INTERFACE_INCLUDES;
use crate::project::checks::Check;
use crate::project::context::{Context, install_directory, is_in_tree};
use crate::project::conventions::is_include_directory;
use crate::project::library::Library;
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
    let public = in_tree(context, library, INTERFACE_INCLUDES);
    if !public.is_empty() || !library.is_public || !library.has_file() {
        return public;
    }

    // The older way: include_directories(), and headers that consumers are left to find.
    let mut private = in_tree(context, library, "INCLUDE_DIRECTORIES");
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
    let mut files: Vec<_> = public_headers(context, library).collect();
    if files.is_empty() {
        files.extend(paths(context, library, "SOURCES"));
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
    properties.any(|property| paths(context, library, &property).any(|base| base == directory))
}

pub fn public_headers<'a>(
    context: &Context<'a>,
    library: &Library,
) -> impl Iterator<Item = String> + use<'a> {
    paths(context, library, "PUBLIC_HEADER")
}

/// The elements of a property as absolute paths.
fn paths<'a>(
    context: &Context<'a>,
    library: &Library,
    property: &str,
) -> impl Iterator<Item = String> + use<'a> {
    let store = context.store;
    let home = store.str(context.build.directory(library.variants[0].directory).source);
    library.items(context, property).into_iter().map(|item| absolute(store.str(item.text), home))
}
