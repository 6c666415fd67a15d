//! From the paths that a user names to the scopes that can be analysed. All paths are absolute.

mod prefix;
mod walk;

use std::path::Path;

use cmakelint_model::Scope;
use cmakelint_syntax::{Dialect, parse};

use crate::{Error, paths, read};
pub(crate) use prefix::Installations;
pub(crate) use walk::{Entry, is_build_tree, listfiles, sources};

pub const LISTFILE: &str = "CMakeLists.txt";

/// How many directories without a listfile may lie between two of a project, as in `cmake/Modules`.
const MAX_SKIPPED: usize = 2;

pub fn is_listfile(path: &Path) -> bool {
    let name = paths::name(path);
    name.ends_with(".cmake") || name.eq_ignore_ascii_case(LISTFILE)
}

pub(crate) fn is_template(path: &Path) -> bool {
    paths::name(path).ends_with(".in")
}

/// The top of the repository that a directory lies in.
pub fn repository(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|up| up.join(".git").exists())
}

/// What an analysis may read and a fix may write.
pub fn root(scope: &Scope) -> &Path {
    match scope {
        Scope::Project { root, .. } | Scope::File { root, .. } => root,
        Scope::Prefix(prefix) => &prefix.root,
    }
}

/// The project's directory, the lone file, or the prefix.
pub fn subject(scope: &Scope) -> &Path {
    match scope {
        Scope::Project { directory: path, .. } | Scope::File { file: path, .. } => path,
        Scope::Prefix(prefix) => &prefix.root,
    }
}

/// Where a scope's settings are looked for.
pub fn directory(scope: &Scope) -> &Path {
    match scope {
        Scope::File { file, .. } => paths::parent(file),
        _ => subject(scope),
    }
}

/// The root of a scope in `directory`: its repository, or else the working directory if it lies
/// there, or else the directory itself.
pub(crate) fn root_for<'a>(
    directory: &'a Path,
    repository: Option<&'a Path>,
    cwd: &'a Path,
) -> &'a Path {
    let holds = |root: &&Path| {
        *root == directory || directory.starts_with(root) && paths::is_inside(directory, root)
    };
    repository.into_iter().chain([cwd]).find(holds).unwrap_or(directory)
}

/// The project that a directory is the top of, or else the one that it is part of.
pub fn project(directory: &Path, cwd: &Path) -> Result<Scope, Error> {
    let directory =
        if paths::name(directory) == LISTFILE { paths::parent(directory) } else { directory };
    directory.metadata().map_err(|error| Error::file(directory, error))?;
    let nearest = for_directory(directory, cwd).into_iter().next();
    nearest.ok_or_else(|| Error::file(directory, "there is no CMakeLists.txt here or above"))
}

/// The projects that may reach a directory, the likeliest first.
pub(crate) fn for_directory(directory: &Path, cwd: &Path) -> Vec<Scope> {
    let scopes = enclosing(directory, cwd);
    let has_others = scopes.iter().any(|scope| subject(scope) != directory);
    if has_others && stands_alone(directory) {
        let root = root_for(directory, repository(directory), cwd).into();
        return vec![Scope::Project { root, directory: directory.into() }];
    }
    scopes
}

/// The projects in a directory and above it, outermost first.
pub(crate) fn enclosing(directory: &Path, cwd: &Path) -> Vec<Scope> {
    let repository = repository(directory);
    let mut tops: Vec<&Path> = Vec::new();
    let mut skipped = 0;
    for up in directory.ancestors() {
        // Where no repository marks the edge, the search ends at the first likely project.
        let is_beyond = !up.starts_with(repository.unwrap_or(cwd));
        if is_beyond && (repository.is_some() || skipped > MAX_SKIPPED || up.parent().is_none()) {
            break;
        }
        let has_listfile = up.join(LISTFILE).exists();
        if is_beyond && has_listfile && tops.last().is_some_and(|top| stands_alone(top)) {
            break;
        }
        tops.extend(has_listfile.then_some(up));
        skipped = if has_listfile { 0 } else { skipped + 1 };
    }
    let outermost = tops.pop();
    let inner = tops.into_iter().rev().filter(|top| calls(top, &["project"]));
    let project = |top: &Path| Scope::Project {
        root: root_for(top, repository, cwd).into(),
        directory: top.into(),
    };
    outermost.into_iter().chain(inner).map(project).collect()
}

/// Whether a directory's listfile is written to be the top of a project.
fn stands_alone(directory: &Path) -> bool {
    calls(directory, &["cmake_minimum_required", "project"])
}

fn calls(directory: &Path, names: &[&str]) -> bool {
    let Ok(bytes) = read::bytes(&directory.join(LISTFILE)) else { return false };
    let tree = parse(&bytes, Dialect::Listfile);
    let called = || tree.commands.iter().map(|command| &bytes[command.name.range()]);
    names.iter().all(|name| called().any(|called| called.eq_ignore_ascii_case(name.as_bytes())))
}
