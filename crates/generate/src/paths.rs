//! Paths with forward slashes, as CMake and pkg-config write them.

/// The path without `.`, `..` and spare slashes; the root is the empty string.
pub(crate) fn collapse(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/').filter(|name| !["", "."].contains(name)) {
        if name == ".." {
            names.pop();
        } else {
            names.push(name);
        }
    }
    names.iter().flat_map(|name| ["/", name]).collect()
}

/// The directory and the name of a path.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `relative` under `directory`; either may be empty.
pub(crate) fn join(directory: &str, relative: &str) -> String {
    let separator = if directory.is_empty() || relative.is_empty() { "" } else { "/" };
    [directory, separator, relative].concat()
}
