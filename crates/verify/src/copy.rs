//! Copies a source tree, so that building it leaves the original alone.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use crate::{Error, Runner};

/// Copies `from` to `to`, without the build trees and caches in it.
pub(crate) fn copy_tree(from: &Path, to: &Path, runner: &Runner) -> Result<(), Error> {
    let from = &from.canonicalize().map_err(Error::at(from))?;
    let sandbox = to.parent().unwrap_or(to);
    let wanted = |entry: &DirEntry| {
        entry.path() != sandbox && entry.file_name() != ".git" && !is_derived(entry)
    };
    for entry in WalkDir::new(from).into_iter().filter_entry(wanted) {
        runner.check_interrupt()?;
        let entry = entry.map_err(Error::at(from))?;
        let (original, kind) = (entry.path(), entry.file_type());
        let copy = to.join(original.strip_prefix(from).unwrap_or(original));
        let copied = if kind.is_dir() {
            fs::create_dir_all(&copy).map(|()| share_history(original, &copy))
        } else if kind.is_symlink() {
            copy_link(original, &copy, from)
        } else if kind.is_file() {
            fs::copy(original, &copy).map(drop)
        } else {
            Ok(())
        };
        copied.map_err(Error::at(original))?;
    }
    Ok(())
}

/// Projects ask git for their version, and some have it change things. So the copy of a repository
/// gets one of its own, which only borrows the objects. Without git, it is built as a release is.
fn share_history(original: &Path, copy: &Path) {
    let git = |arguments: &[&OsStr]| {
        let mut git = Command::new("git");
        // A hook runs with these set for the real repository.
        for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            git.env_remove(name);
        }
        git.args(arguments).current_dir(copy).output().is_ok_and(|it| it.status.success())
    };
    let clone = ["clone", "--shared", "--no-checkout"].map(OsStr::new);
    if original.join(".git").exists()
        && git(&[&clone[..], &[original.as_ref(), ".".as_ref()]].concat())
    {
        git(&["read-tree", "HEAD"].map(OsStr::new));
    }
}

fn is_derived(entry: &DirEntry) -> bool {
    let holds = |name| entry.path().join(name).exists();
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (holds("CMakeCache.txt") || holds("CACHEDIR.TAG"))
        && !holds("CMakeLists.txt")
}

/// A link that leaves the tree keeps its target; one within the tree follows the copy.
fn copy_link(original: &Path, copy: &Path, tree: &Path) -> io::Result<()> {
    match original.canonicalize() {
        Ok(target) if !target.starts_with(tree) => link(&target, copy),
        _ => link(&fs::read_link(original)?, copy),
    }
}

#[cfg(unix)]
fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Making a link takes a privilege on Windows, so a file is copied and a directory left out.
#[cfg(not(unix))]
fn link(target: &Path, link: &Path) -> io::Result<()> {
    let target = link.with_file_name("").join(target);
    if target.is_file() { fs::copy(target, link).map(drop) } else { Ok(()) }
}
