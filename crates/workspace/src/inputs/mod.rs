//! The inputs that the user fixes: definitions, a preset or a build directory's cache.

mod build_dir;
mod macros;
mod preset;
mod preset_files;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Error;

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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resolved {
    /// Cache entries as `(name, value)`, sorted, each name once.
    pub defines: Vec<(String, String)>,
    /// The files that they were read from, and those that would have been if they existed.
    pub files: Vec<PathBuf>,
}

impl Inputs {
    /// The cache entries for the project in the absolute `source_dir`. As in CMake, a preset
    /// overrides the build directory, and a definition both. Presets stay inside `repository`.
    pub fn resolve(&self, source_dir: &Path, repository: &Path) -> Result<Resolved, Error> {
        let mut defines = BTreeMap::new();
        let mut files = Vec::new();
        if let Some(directory) = &self.build_dir {
            let cache = directory.join("CMakeCache.txt");
            defines.extend(build_dir::entries(&cache, source_dir)?);
            files.push(cache);
        }
        if let Some(name) = &self.preset {
            let presets = preset_files::Presets::load(source_dir, repository)?;
            defines.extend(preset::entries(&presets, name, source_dir)?);
            files.extend(presets.files);
        }
        defines.extend(self.defines.iter().cloned());
        // Rules ask where the prefix ends up, whatever it is.
        defines.remove("CMAKE_INSTALL_PREFIX");
        Ok(Resolved { defines: defines.into_iter().collect(), files })
    }
}

/// Reads `NAME=VALUE` or `NAME:TYPE=VALUE`, as CMake's `-D` does.
pub fn definition(text: &str) -> Result<(String, String), &'static str> {
    let (name, _type, value) = entry(text)?;
    Ok((name.to_owned(), value.to_owned()))
}

/// The name, type and value of a definition or of a line of the cache.
fn entry(text: &str) -> Result<(&str, &str, &str), &'static str> {
    let (typed_name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let quoted = typed_name.strip_prefix('"').and_then(|rest| rest.split_once("\":"));
    let (name, kind) = quoted.or(typed_name.split_once(':')).unwrap_or((typed_name, ""));
    if name.is_empty() {
        return Err("the name is empty");
    }
    let value = value.trim_end_matches([' ', '\t', '\r']);
    let unquoted = value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    Ok((name, kind, unquoted.unwrap_or(value)))
}
