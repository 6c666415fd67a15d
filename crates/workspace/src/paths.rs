//! Paths: absolute, real and relative ones, spelt the same way on every platform.

use std::io;
use std::path::{Component, Path, PathBuf};

/// The absolute path without `.` and `..`, as CMake collapses it: symlinks are not followed.
pub fn absolute(path: &Path) -> io::Result<PathBuf> {
    let mut collapsed = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        match component {
            Component::ParentDir => drop(collapsed.pop()),
            other => collapsed.push(other),
        }
    }
    Ok(collapsed)
}

/// The absolute path without symlinks. Its last components need not exist.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = absolute(path)?;
    match (dunce::canonicalize(&path), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            Ok(resolve(parent)?.join(name))
        }
        (result, ..) => result,
    }
}

/// The way from `base` to `path`, both absolute.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    match pathdiff::diff_paths(path, base) {
        Some(way) if way.as_os_str().is_empty() => ".".into(),
        Some(way) => way,
        None => path.into(),
    }
}

/// The path with forward slashes, as CMake, patches and reports spell it.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
