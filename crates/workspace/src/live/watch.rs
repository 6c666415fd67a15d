//! Watches a changing set of directories, each without those below it.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{ErrorKind, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::interest::Change;

#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    #[error("cannot watch {}: the system's limit on watches is reached; on Linux, raise fs.inotify.max_user_watches with sysctl", .0.display())]
    Limit(PathBuf),
    #[error("cannot watch files: {0}; on Linux, fs.inotify.max_user_instances may be too low")]
    Unavailable(notify::Error),
    #[error("cannot watch {}: {}", .0.display(), .1)]
    Directory(PathBuf, notify::Error),
}

pub struct Watcher {
    system: RecommendedWatcher,
    directories: BTreeSet<PathBuf>,
}

impl Watcher {
    /// `report` runs on another thread.
    pub fn new(report: impl Fn(Change) + Send + 'static) -> Result<Self, WatchError> {
        let handle = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if !event.need_rescan() => {
                let structural = match event.kind {
                    // The analysis opens files itself.
                    EventKind::Access(_) => return,
                    EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => false,
                    _ => true,
                };
                event.paths.into_iter().for_each(|path| report(Change { path, structural }));
            }
            // Events were lost, so anything may have happened: every path starts with the empty one.
            _ => report(Change { path: PathBuf::new(), structural: true }),
        };
        let system = notify::recommended_watcher(handle).map_err(WatchError::Unavailable)?;
        Ok(Self { system, directories: BTreeSet::new() })
    }

    /// Watches exactly these, and returns those that were not watched before.
    pub fn watch(&mut self, wanted: &BTreeSet<&Path>) -> Result<BTreeSet<PathBuf>, WatchError> {
        self.retain(|directory| wanted.contains(directory));
        let mut added = BTreeSet::new();
        for &directory in wanted.iter().filter(|&&directory| !self.directories.contains(directory))
        {
            if let Err(error) = self.system.watch(directory, RecursiveMode::NonRecursive) {
                tolerate(error, directory)?;
            }
            added.insert(directory.to_owned());
        }
        self.directories.extend(added.iter().cloned());
        Ok(added)
    }

    /// A watch follows its directory when that moves, and ends when it is deleted.
    pub fn forget_under(&mut self, path: &Path) {
        self.retain(|directory| !directory.starts_with(path));
    }

    fn retain(&mut self, keep: impl Fn(&Path) -> bool) {
        self.directories.retain(|directory| {
            let kept = keep(directory);
            if !kept {
                // It fails where the system has ended the watch already.
                let _ = self.system.unwatch(directory);
            }
            kept
        });
    }
}

/// A directory that has just gone is news to its parent's watch, and one that may not be read
/// cannot bear on the analysis.
fn tolerate(error: notify::Error, directory: &Path) -> Result<(), WatchError> {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match &error.kind {
        ErrorKind::PathNotFound => Ok(()),
        ErrorKind::Io(cause)
            if matches!(cause.kind(), NotFound | NotADirectory | PermissionDenied) =>
        {
            Ok(())
        }
        ErrorKind::MaxFilesWatch => Err(WatchError::Limit(directory.into())),
        _ => Err(WatchError::Directory(directory.into(), error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exhausted_limit_is_an_error_that_names_the_remedy() {
        let outcome = |kind| tolerate(notify::Error::new(kind), Path::new("/src"));
        assert!(outcome(ErrorKind::PathNotFound).is_ok());
        let message = outcome(ErrorKind::MaxFilesWatch).unwrap_err().to_string();
        assert!(message.contains("/src") && message.contains("max_user_watches"), "{message}");
    }
}
