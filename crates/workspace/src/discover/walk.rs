//! Walks directories, leaving out what git ignores, what is hidden, and build trees.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{LISTFILE, is_listfile, is_template};
use crate::{paths, patterns};

pub enum Entry {
    /// One with a `CMakeLists.txt`.
    Directory(PathBuf),
    File(PathBuf),
}

/// The files under a directory that `wanted` picks, sorted. Links to directories are not followed.
///
/// `ignore`'s own walker would read a `.gitignore` that is a link to a device for ever.
pub(super) fn files(top: &Path, gitignore: bool, wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let ignore_file = |directory: &Path| patterns::gitignore(directory).map(Rc::new);
    let repository = super::repository(top).filter(|_| gitignore).unwrap_or(top);
    let above = top.ancestors().skip(1).take_while(|up| up.starts_with(repository));
    let mut pending = vec![(top.to_owned(), above.filter_map(ignore_file).collect::<Vec<_>>())];
    let mut files = Vec::new();
    while let Some((directory, mut ignore_files)) = pending.pop() {
        ignore_files.splice(..0, gitignore.then(|| ignore_file(&directory)).flatten());
        for entry in fs::read_dir(&directory).into_iter().flatten().flatten() {
            let (path, is_directory) =
                (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
            let mut verdicts = ignore_files.iter().map(|file| file.matched(&path, is_directory));
            let mut is_left_out = || {
                paths::name(&path).starts_with('.')
                    || verdicts
                        .find(|verdict| !verdict.is_none())
                        .is_some_and(|verdict| verdict.is_ignore())
            };
            if is_directory && !is_left_out() && !is_build_tree(&path) {
                pending.push((path, ignore_files.clone()));
            } else if !is_directory && wanted(&path) && !is_left_out() {
                files.push(path);
            }
        }
    }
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
    let tops: BTreeSet<&Path> = files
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
