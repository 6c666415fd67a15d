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

/// The path without the symlinks below `root`, as far as they stay there.
pub fn resolve_within(path: &Path, root: &Path) -> PathBuf {
    let (Ok(real), Ok(real_root)) = (resolve(path), resolve(root)) else { return path.into() };
    real.strip_prefix(real_root).map_or_else(|_| path.into(), |inner| root.join(inner))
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

/// A path as reports spell it: from `base`, and with forward slashes.
pub fn shown(path: &Path, base: &Path) -> String {
    with_slashes(&relative(path, base))
}

/// Whether a path really lies in the working tree at `root`, symlinks followed.
pub fn is_inside(path: &Path, root: &Path) -> bool {
    let in_tree = |inner: &Path| !inner.iter().any(|name| name.eq_ignore_ascii_case(".git"));
    let (Ok(path), Ok(root)) = (resolve(path), resolve(root)) else { return false };
    path.strip_prefix(root).is_ok_and(in_tree)
}

/// Whether following a link in `root` would take a look at anything outside it. None is taken here,
/// so the answer does not tell what is there.
pub(crate) fn leads_out(link: &Path, root: &Path) -> bool {
    /// The system refuses a longer chain too.
    const MAX_LINKS: usize = 40;
    let (Ok(real_root), Ok(mut here)) = (resolve(root), resolve(parent(link))) else { return true };
    let (mut rest, mut links) = (PathBuf::from(link.file_name().unwrap_or_default()), 0);
    while let Some(step) = rest.components().next().filter(|_| links < MAX_LINKS) {
        match step {
            Component::ParentDir => drop(here.pop()),
            other => here.push(other),
        }
        rest = rest.components().skip(1).collect();
        if !here.starts_with(&real_root) && !real_root.starts_with(&here) {
            return true;
        }
        if let Ok(target) = here.read_link() {
            let real = target.strip_prefix(root).map(|inner| real_root.join(inner));
            (rest, links) = (real.unwrap_or(target).join(rest), links + 1);
            here.pop();
        }
    }
    !here.starts_with(real_root)
}

/// The last component, or nothing if it is not Unicode.
pub(crate) fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
