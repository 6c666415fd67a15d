//! Paths as text, in the POSIX style. Nothing here looks at a disk.

mod command;
mod component;
mod lexical;

pub use command::cmake_path;
pub use component::{file, get_filename_component};

/// Whether CMake takes `path` as a full path.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~'])
}

/// The names in `path`, with `.` dropped and `..` applied.
fn collapse(path: &str) -> Vec<&str> {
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
    [lexical::root(path), &collapse(path).join("/")].concat()
}

/// The normal form of `path`, taken from `base` if it is relative.
pub fn absolute(path: &str, base: &str) -> String {
    if is_absolute(path) || base.is_empty() {
        normalize(path)
    } else {
        normalize(&[base, path].join("/"))
    }
}

/// The way from the directory `from` to `to`, both absolute; empty if they are the same.
pub fn relative(from: &str, to: &str) -> String {
    let (from, to) = (collapse(from), collapse(to));
    let shared = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
    [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/")
}

/// What stands before the last slash; `/` directly under the root.
pub fn parent(path: &str) -> &str {
    path.rfind('/').map_or("", |slash| &path[..slash.max(1)])
}

/// What stands after the last slash.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain::testing::check;

    #[test]
    fn helpers_work_on_normal_forms() {
        assert_eq!(normalize("/../a/./b//../c/"), "/a/c");
        assert_eq!(normalize("../a/../../b"), "../../b");
        assert_eq!(absolute("../x", "/a/b"), "/a/x");
        assert_eq!(relative("/a/b/c", "/a/d"), "../../d");
        assert_eq!((parent("/a"), parent("a/b"), parent("a")), ("/", "a", ""));
    }

    #[test]
    fn commands_give_cmakes_values() {
        check(
            cmake_path,
            &[
                ("a/.b.c.d", "GET v EXTENSION v", ".c.d"),
                ("a/b.c.d", "GET v STEM LAST_ONLY v", "b.c"),
                ("a/b/", "GET v PARENT_PATH v", "a/b"),
                ("a/./b/..", "NORMAL_PATH v", "a/"),
                ("a", "APPEND v b /c d", "/c/d"),
                ("/x/y", "RELATIVE_PATH v", "../x/y"),
                ("a.b.c", "REPLACE_EXTENSION v d", "a.d"),
                ("/a/b", "IS_PREFIX v /a/bc v", "OFF"),
            ],
        );
        check(
            get_filename_component,
            &[
                ("", "v a//b/c/ DIRECTORY", "a/b"),
                ("", "v a/b.c.d NAME_WE", "b"),
                ("", "v ../x ABSOLUTE BASE_DIR /a/b", "/a/x"),
            ],
        );
        check(
            file,
            &[
                ("", "RELATIVE_PATH v /a/b/c /a", "../../"),
                ("", r"TO_CMAKE_PATH a\b/:/c v", "a/b;/c"),
            ],
        );
    }
}
