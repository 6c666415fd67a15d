//! Patterns of paths, as in `.gitignore`.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::read;

/// A pattern takes a thousand times its size to compile, so a file of them may have no more bytes.
pub const MAX_FILE_SIZE: usize = 256 << 10;

#[derive(Clone, Debug, Default)]
pub struct Patterns(Option<Gitignore>);

impl Patterns {
    /// Those of the settings, where `./` may stand for the leading `/`.
    pub fn new(base: &Path, patterns: &[String]) -> Result<Self, ignore::Error> {
        if patterns.is_empty() {
            return Ok(Self(None));
        }
        let mut builder = GitignoreBuilder::new(base);
        for pattern in patterns {
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            builder.add_line(None, anchored.unwrap_or(pattern))?;
        }
        builder.build().map(Some).map(Self)
    }

    /// Whether the last pattern that matches the path, or else a directory above it, is positive.
    pub fn decide(&self, path: &Path) -> Option<bool> {
        let patterns = self.0.as_ref().filter(|patterns| path.starts_with(patterns.path()))?;
        let found = patterns.matched_path_or_any_parents(path, path.is_dir());
        (!found.is_none()).then(|| found.is_ignore())
    }
}

/// A directory's `.gitignore`. Like git, this does not follow a link, and skips a pattern that it
/// cannot read or a file that is too large.
pub fn gitignore(directory: &Path) -> Option<Gitignore> {
    let path = directory.join(".gitignore");
    path.symlink_metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_FILE_SIZE as u64)?;
    let mut builder = GitignoreBuilder::new(directory);
    for line in read::text(&path).ok()?.lines() {
        builder.add_line(None, line).ok();
    }
    builder.build().ok()
}
