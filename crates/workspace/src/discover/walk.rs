//! Walks directories, leaving out what git ignores, what is hidden, and build trees.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::{LISTFILE, is_listfile, is_template};
use crate::paths;

pub enum Entry {
    /// One with a `CMakeLists.txt`.
    Directory(PathBuf),
    File(PathBuf),
}

/// The files under a directory that `wanted` picks, sorted. Symlinks to directories are not followed.
pub(super) fn files(
    directory: &Path,
    gitignore: bool,
    wanted: impl Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(directory);
    // The user's own ignore files would make the result depend on the machine.
    walk.standard_filters(false).hidden(true).git_ignore(gitignore).parents(gitignore);
    walk.require_git(super::repository(directory).is_some());
    walk.filter_entry(|entry| {
        !(entry.file_type().is_some_and(|kind| kind.is_dir()) && is_build_tree(entry.path()))
    });
    let entries =
        walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let mut files: Vec<_> =
        entries.map(ignore::DirEntry::into_path).filter(|path| wanted(path)).collect();
    files.sort();
    files
}

pub fn is_build_tree(directory: &Path) -> bool {
    paths::name(directory) == "CMakeFiles"
        || directory.join("CMakeCache.txt").exists() && !directory.join(LISTFILE).exists()
}

pub fn listfiles(directory: &Path) -> Vec<PathBuf> {
    files(directory, true, is_listfile)
}

/// The outermost source directories under a directory, and the CMake files outside them.
pub fn sources(directory: &Path) -> Vec<Entry> {
    let is_cmake = |path: &Path| {
        is_listfile(path)
            || is_template(path)
                && (is_listfile(&path.with_extension("")) || paths::name(path).ends_with(".pc.in"))
    };
    let files = files(directory, true, is_cmake);
    let tops: std::collections::BTreeSet<&Path> = files
        .iter()
        .filter(|file| paths::name(file) == LISTFILE)
        .map(|file| paths::parent(file))
        .collect();
    let is_outside = |path: &Path| !path.ancestors().skip(1).any(|up| tops.contains(up));
    let directories =
        tops.iter().filter(|top| is_outside(top)).map(|top| Entry::Directory(top.into()));
    directories
        .chain(files.iter().filter(|file| is_outside(file)).cloned().map(Entry::File))
        .collect()
}
