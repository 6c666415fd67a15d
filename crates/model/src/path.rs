//! Paths as text, with forward slashes. Nothing here looks at a disk.

/// Whether CMake takes `path` as a full path.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~'])
}

/// What stands before the last slash; `/` directly under the root.
pub fn parent(path: &str) -> &str {
    path.rfind('/').map_or("", |slash| &path[..slash.max(1)])
}

/// What stands after the last slash.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// What stands after the last dot of the file's name.
pub fn extension(path: &str) -> Option<&str> {
    Some(file_name(path).rsplit_once('.')?.1)
}

/// The path, then each directory above it, up to `/` or, for a relative path, the empty one.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |&path| Some(parent(path)).filter(|&above| above != path))
}

/// `relative` under `directory`, both as they are written. Either may be empty.
pub fn join(directory: &str, relative: &str) -> String {
    let is_separated = directory.is_empty() || directory.ends_with('/') || relative.is_empty();
    [directory, if is_separated { "" } else { "/" }, relative].concat()
}

/// The names in `path`, with `.` dropped and `..` applied. Above the root, `..` is the root.
pub fn names(path: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." if kept.last().is_some_and(|&last| last != "..") => drop(kept.pop()),
            ".." if path.starts_with('/') => {}
            _ => kept.push(name),
        }
    }
    kept
}

/// `path` without `.`, needless `..` and repeated or trailing slashes. `.` becomes empty.
pub fn normalize(path: &str) -> String {
    let is_odd = |pair: &[u8]| matches!(pair, b"//" | b"/.");
    if !(path.starts_with('.') || path.ends_with('/') || path.as_bytes().windows(2).any(is_odd)) {
        return path.into();
    }
    [if path.starts_with('/') { "/" } else { "" }, &names(path).join("/")].concat()
}

/// The normal form of `path`, taken from `base` if it is relative.
pub fn absolute(path: &str, base: &str) -> String {
    if is_absolute(path) { normalize(path) } else { normalize(&join(base, path)) }
}

/// The way from the directory `from` to `to`, both absolute; empty if they are the same.
pub fn relative(from: &str, to: &str) -> String {
    let (from, to) = (names(from), names(to));
    let shared = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
    [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_relative_path_climbs_past_its_start() {
        assert_eq!(normalize("/../a/./b//../c/"), "/a/c");
        assert_eq!(normalize("../a/../../b"), "../../b");
        assert_eq!([absolute("../x", "/a/b"), absolute("/x/", "/a")], ["/a/x", "/x"]);
        assert_eq!(relative("/a/b/c", "/a/d"), "../../d");
    }

    #[test]
    fn parts_go_back_together() {
        for path in ["/a", "/a/b.c", "a/b", "a"] {
            assert_eq!(join(parent(path), file_name(path)), path);
        }
        assert_eq!([extension("a.b/c.d.e"), extension("a.b/c")], [Some("e"), None]);
        assert_eq!(Vec::from_iter(ancestors("/a/b")), ["/a/b", "/a", "/"]);
        assert_eq!(Vec::from_iter(ancestors("a/b")), ["a/b", "a", ""]);
    }
}
