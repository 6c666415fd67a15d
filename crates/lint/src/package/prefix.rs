//! Looks at the disk around a real install prefix.

use std::path::Path;

use cmakelint_knowledge as knowledge;
use cmakelint_model::path::{file_name, join, normalize};
use cmakelint_model::{FileKind, Prefix, Scope};

use crate::Context;

/// The prefix, if a real one is checked.
pub fn of<'a>(cx: &Context<'a>) -> Option<&'a Prefix> {
    match &cx.model.scope {
        Scope::Prefix(prefix) => Some(prefix),
        Scope::Project { .. } | Scope::File { .. } => None,
    }
}

/// Whether the prefix is one that compilers and linkers search by themselves, or a copy of one.
pub fn is_systems(cx: &Context) -> bool {
    of(cx).is_some_and(|it| it.root.ends_with("usr") || it.root.ends_with("usr/local"))
}

/// Whether an absolute path is there, or will be once a staged tree is unpacked.
pub fn exists(cx: &Context, path: &str) -> bool {
    let path = normalize(path);
    let stage = of(cx).and_then(|prefix| prefix.destdir.as_ref());
    let staged = stage.map(|stage| stage.join(path.trim_start_matches('/')));
    staged.into_iter().chain([path.into()]).any(|path| cx.files.kind(&path).is_some())
}

/// Where a file that is not at `path` has gone: the longest end of the path that is in this
/// prefix or in that of a dependency.
pub fn moved(cx: &Context, path: &str) -> Option<String> {
    let prefix = of(cx)?;
    let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
    let places = tails.filter(|tail| !tail.is_empty()).flat_map(|tail| {
        // One name alone, such as `include`, would match in any prefix.
        let others = prefix.search_path.iter().filter(|_| tail.contains('/'));
        [&prefix.root].into_iter().chain(others).map(move |root| root.join(tail))
    });
    // A library may have been named where it was built.
    let name = Some(file_name(path)).filter(|name| name.starts_with("lib") && name.contains('.'));
    let libraries = name
        .into_iter()
        .flat_map(|name| ["lib", "lib64"].map(|it| prefix.root.join(it).join(name)));
    places
        .chain(libraries)
        .map(|place| cx.model.scope.model_path(&place))
        .find(|place| exists(cx, place))
}

/// Whether the linker would find `-l<name>`, if it also looks in `directories`.
pub fn has_library(cx: &Context, name: &str, directories: &[&str]) -> bool {
    if knowledge::is_system_library(name)
        || cx.options.system_libraries.iter().any(|known| known == name)
    {
        return true;
    }
    let Some(prefix) = of(cx) else { return false };
    let files = ["so", "a", "dylib", "tbd"].map(|extension| format!("lib{name}.{extension}"));
    let files = [&files[..], &[format!("{name}.lib"), name.into()]].concat();
    let holds = |directory: &Path| {
        files.iter().any(|file| cx.files.kind(&directory.join(file)) == Some(FileKind::File))
    };
    directories.iter().any(|directory| holds(Path::new(&normalize(directory))))
        || cx.shared(|| library_directories(cx, prefix)).0.iter().any(|it| holds(it.as_ref()))
}

/// Whether a header is in this prefix, or in that of a dependency.
pub fn has_header(cx: &Context, name: &str) -> bool {
    let mut roots = of(cx).into_iter().flat_map(|it| [&it.root].into_iter().chain(&it.search_path));
    roots.any(|root| cx.files.kind(&root.join("include").join(name)).is_some())
}

struct LibraryDirectories(Vec<String>);

fn library_directories(cx: &Context, prefix: &Prefix) -> LibraryDirectories {
    let children = |parent: &str, wanted: &dyn Fn(&str) -> bool| {
        let names = cx.files.list(parent.as_ref()).into_iter().filter(|(name, _)| wanted(name));
        names.map(|(name, _)| join(parent, &name)).collect()
    };
    let roots = [&prefix.root]
        .into_iter()
        .chain(&prefix.search_path)
        .map(|it| cx.model.scope.model_path(it));
    LibraryDirectories(
        roots.flat_map(|root| knowledge::library_directories(&root, &children)).collect(),
    )
}
