//! The paths that a result depends on, and which changes on disk concern them.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::discover::LISTFILE;
use crate::paths;

/// File systems stamp files with a coarser clock than the one that we read.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

/// Something happened to a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub path: PathBuf,
    /// Whether it came, went or moved, and so changed its directory's listing too.
    pub structural: bool,
}

pub struct Interest {
    root: PathBuf,
    /// Files and directories, present or not.
    paths: Vec<PathBuf>,
    /// When looking at them began.
    since: SystemTime,
    /// The same with their symlinks resolved, as the system reports them.
    real: OnceCell<BTreeSet<PathBuf>>,
}

impl Interest {
    pub fn new(root: &Path, paths: Vec<PathBuf>, since: SystemTime) -> Self {
        Self { root: root.into(), paths, since, real: OnceCell::new() }
    }

    /// Whether a path, spelt as the analysis would, is one of them.
    pub fn names(&self, path: &Path) -> bool {
        self.paths.iter().any(|known| known.as_os_str() == path.as_os_str())
    }

    fn real(&self) -> &BTreeSet<PathBuf> {
        let spellings = |path: &PathBuf| {
            let link = paths::resolve(paths::parent(path)).ok().zip(path.file_name());
            [paths::resolve(path).ok(), link.map(|(directory, name)| directory.join(name))]
        };
        self.real.get_or_init(|| self.paths.iter().flat_map(spellings).flatten().collect())
    }

    pub fn concerns(&self, Change { path, structural }: &Change) -> bool {
        let next = self.real().range::<PathBuf, _>(path..).next();
        next.is_some_and(|next| next.starts_with(path))
            || *structural && self.real().contains(paths::parent(path))
    }

    /// The directories in which a change could concern it. For a path that is missing, that is
    /// the nearest that exists.
    pub fn directories(&self) -> BTreeSet<&Path> {
        let root = paths::resolve(&self.root).unwrap_or_default();
        let mut directories = BTreeSet::new();
        for path in self.real() {
            // A recursive glob lists build directories too, which change all the time.
            if path.is_dir()
                && path.ancestors().take_while(|up| *up != root).any(is_build_directory)
            {
                continue;
            }
            for directory in path.ancestors().skip_while(|up| !up.is_dir()) {
                if !directories.insert(directory) || !paths::parent(directory).starts_with(&root) {
                    break;
                }
            }
        }
        directories
    }

    /// Whether anything changed since it was looked at, in directories that nobody was watching.
    pub fn missed_changes(&self, unwatched: &BTreeSet<PathBuf>) -> bool {
        let is_newer = |path: &Path| {
            let modified = path.symlink_metadata().and_then(|metadata| metadata.modified());
            modified.is_ok_and(|time| time + CLOCK_SLACK >= self.since)
        };
        if unwatched.is_empty() {
            return false;
        }
        let root = paths::resolve(&self.root).unwrap_or_default();
        let files = self.real().iter().filter(|path| unwatched.contains(paths::parent(path)));
        // A directory's own time tells of deletions. Above the root it tells of other people's work.
        let mut directories = self.directories();
        directories
            .retain(|up| unwatched.contains(*up) && (up.starts_with(&root) || !root.exists()));
        files.map(PathBuf::as_path).chain(directories).any(is_newer)
    }
}

fn is_build_directory(directory: &Path) -> bool {
    directory.join("CMakeCache.txt").exists() && !directory.join(LISTFILE).exists()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn follows_missing_files_listings_and_parents_but_not_builds() {
        let tree = tempfile::tempdir().unwrap();
        let root = paths::resolve(tree.path()).unwrap();
        for directory in ["a/b", "listed", "build/deep"] {
            fs::create_dir_all(root.join(directory)).unwrap();
        }
        fs::write(root.join("build/CMakeCache.txt"), "").unwrap();
        let paths = ["a/b/c/missing.cmake", "listed", "build/deep"].map(|path| root.join(path));
        let interest = Interest::new(&root, paths.into(), SystemTime::now());
        let watched = ["", "a", "a/b", "listed"].map(|path| root.join(path));
        assert!(interest.directories().iter().eq(&watched));

        let concerns =
            |path, structural| interest.concerns(&Change { path: root.join(path), structural });
        assert!(concerns("a/b/c", true) && concerns("a", true) && concerns("listed/new", true));
        assert!(!concerns("listed/old", false) && !concerns("a/other", true));
    }
}
