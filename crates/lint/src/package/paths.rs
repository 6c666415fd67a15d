//! Where a path of the model lies, and how a config reaches it.

use cmakelint_edit::snippets::escape;
use cmakelint_model::path::{ancestors, normalize};
use cmakelint_model::{BUILD_ROOT, INSTALL_PREFIX, PACKAGE_ROOT, SOURCE_ROOT, Store, Text, below};

/// CMake code, for use in quotes, by which a file in `directory` reaches `path`.
pub fn from_list_directory(directory: &str, path: &str) -> String {
    let (climbs, rest) = ancestors(directory)
        .enumerate()
        .find_map(|(climbs, ancestor)| Some((climbs, below(path, ancestor)?)))
        .unwrap_or((0, path));
    let rest = escape(rest);
    let code = format!("${{CMAKE_CURRENT_LIST_DIR}}/{}{rest}", "../".repeat(climbs));
    code.trim_end_matches('/').into()
}

/// A destination or an installed path relative to the prefix, unless it lies elsewhere.
pub fn strip_prefix(path: &str) -> Option<String> {
    let inside = below(path, PACKAGE_ROOT).or_else(|| below(path, INSTALL_PREFIX));
    let relative = (!path.starts_with('/')).then_some(path);
    Some(normalize(inside.or(relative)?.trim_start_matches('/')))
}

/// The same for a text that is known, with GNUInstallDirs at their defaults.
pub fn in_prefix(store: &Store, path: Text) -> Option<String> {
    let known = store.is_known(path) && !store.str(path).contains("$<");
    strip_prefix(&store.settled(path)).filter(|_| known)
}

/// "source" or "build", if the text holds a path into that tree.
pub fn tree_of(text: &str) -> Option<&'static str> {
    let trees = [(SOURCE_ROOT, "source"), (BUILD_ROOT, "build")];
    trees.into_iter().find(|(root, _)| text.contains(root)).map(|(_, tree)| tree)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn climbs_as_far_as_needed() {
        assert_eq!(from_list_directory("/p/a/b", "/p/c"), "${CMAKE_CURRENT_LIST_DIR}/../../c");
        assert_eq!(from_list_directory("/p", "/p"), "${CMAKE_CURRENT_LIST_DIR}");
    }
}
