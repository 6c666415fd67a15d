//! The inputs that the user fixes: definitions, a preset or a build directory's cache.

use std::path::PathBuf;

/// Which inputs to fix. The others stay open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    /// Cache entries as `(name, value)`; a later one wins.
    pub defines: Vec<(String, String)>,
    /// Whether the options that are not given take their defaults, on Linux with GCC.
    pub defaults: bool,
    /// A configure preset of the project.
    pub preset: Option<String>,
    /// A configured build directory.
    pub build_dir: Option<PathBuf>,
}
