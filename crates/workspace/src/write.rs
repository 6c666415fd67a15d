//! Replaces files so that each is either old or new, whenever the process dies.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::paths;

/// The new content of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: PathBuf,
    /// What the change was computed from; `None` if the file did not exist.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("{} changed since it was read", .0.display())]
    Changed(PathBuf),
    #[error("{} is read-only", .0.display())]
    ReadOnly(PathBuf),
    #[error("{} lies outside the checked tree", .0.display())]
    Outside(PathBuf),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

impl WriteError {
    pub fn path(&self) -> &Path {
        let (Self::Changed(path) | Self::ReadOnly(path) | Self::Outside(path) | Self::Io(path, _)) =
            self;
        path
    }
}

/// Writes all the changes or none, and nothing outside `root`.
///
/// Modes and symlinks are kept. Everything that can be expected to fail, a full disk included,
/// does so before the first file is replaced.
pub fn write_changes(root: &Path, changes: &[FileChange]) -> Result<(), WriteError> {
    let destinations =
        changes.iter().map(|change| destination(root, change)).collect::<Result<Vec<_>, _>>()?;
    let failed = |change: &FileChange, error| WriteError::Io(change.path.clone(), error);
    let mut staged = Vec::new();
    for (change, destination) in changes.iter().zip(&destinations) {
        let file = stage(destination, &change.new).map_err(|error| failed(change, error))?;
        staged.push((change, destination, file));
    }
    // New files go first, so that no file ever names one that is not there yet.
    staged.sort_by_key(|(change, ..)| change.old.is_some());
    for (change, destination, file) in staged {
        file.persist(destination).map_err(|error| failed(change, error.error))?;
    }
    Ok(())
}

/// The real file behind a change's path, if it may be replaced.
fn destination(root: &Path, change: &FileChange) -> Result<PathBuf, WriteError> {
    let path = || change.path.clone();
    let failed = |error| WriteError::Io(path(), error);
    let real = paths::resolve(&change.path).map_err(failed)?;
    if !paths::is_inside(&real, root) {
        return Err(WriteError::Outside(path()));
    }
    let current = match fs::symlink_metadata(&real) {
        Ok(metadata) if !metadata.is_file() => return Err(WriteError::Changed(path())),
        Ok(metadata) if metadata.permissions().readonly() => {
            return Err(WriteError::ReadOnly(path()));
        }
        Ok(metadata) if Some(metadata.len() as usize) != change.old.as_ref().map(Vec::len) => {
            return Err(WriteError::Changed(path()));
        }
        Ok(_) => Some(fs::read(&real).map_err(failed)?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(failed(error)),
    };
    if current == change.old { Ok(real) } else { Err(WriteError::Changed(path())) }
}

/// Puts the content on disk beside its destination, ready to be renamed.
fn stage(destination: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let directory = destination.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(directory)?;
    // Unlike a temporary file's, the mode of a file opened this way follows the umask.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".cmakelint-").make_in(directory, create)?;
    if let Ok(old) = fs::metadata(destination) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; anyone else's replacement becomes their own.
            let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_all()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(path: PathBuf, old: Option<&str>, new: &str) -> FileChange {
        FileChange { path, old: old.map(Into::into), new: new.into() }
    }

    #[test]
    fn replaces_and_creates() {
        let tree = tempfile::tempdir().unwrap();
        let (old, new) = (tree.path().join("old"), tree.path().join("a/b/new"));
        fs::write(&old, "1").unwrap();
        let changes = [change(old.clone(), Some("1"), "2"), change(new.clone(), None, "3")];
        write_changes(tree.path(), &changes).unwrap();
        assert_eq!([fs::read(old).unwrap(), fs::read(new).unwrap()], [b"2", b"3"]);
    }

    #[test]
    fn a_file_that_changed_meanwhile_stops_all() {
        let tree = tempfile::tempdir().unwrap();
        let (first, second) = (tree.path().join("first"), tree.path().join("second"));
        fs::write(&second, "edited").unwrap();
        let changes = [change(first, None, "1"), change(second.clone(), Some("read"), "2")];
        let error = write_changes(tree.path(), &changes).unwrap_err();
        assert!(matches!(error, WriteError::Changed(path) if path == second));
        assert_eq!(fs::read_dir(tree.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn keeps_mode_and_symlink_and_respects_read_only() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let tree = tempfile::tempdir().unwrap();
        let (file, link) = (tree.path().join("file"), tree.path().join("link"));
        fs::write(&file, "1").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o751)).unwrap();
        symlink("file", &link).unwrap();
        write_changes(tree.path(), &[change(link.clone(), Some("1"), "2")]).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"2");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o751);

        fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
        let result = write_changes(tree.path(), &[change(file, Some("2"), "3")]);
        assert!(matches!(result, Err(WriteError::ReadOnly(_))));
    }

    #[cfg(unix)]
    #[test]
    fn writes_nothing_outside_the_tree() {
        let (tree, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(outside.path(), tree.path().join("link")).unwrap();
        for name in ["link/new", "absent/../../new", ".git/hooks/pre-commit"] {
            let result = write_changes(tree.path(), &[change(tree.path().join(name), None, "")]);
            assert!(matches!(result, Err(WriteError::Outside(_))), "{name}");
        }
    }
}
