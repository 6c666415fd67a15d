//! What an install prefix offers to consumers.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cmakelint_knowledge::{config_package, is_searched_directory};
use walkdir::WalkDir;

use crate::Error;

#[derive(Default)]
pub(crate) struct Contents {
    /// The names to pass to `find_package`.
    pub packages: BTreeSet<String>,
    /// The libraries that the installed CMake files import.
    pub targets: BTreeSet<String>,
    pub pkg_config_files: Vec<PathBuf>,
}

impl Contents {
    pub(crate) fn read(prefix: &Path) -> Result<Self, Error> {
        let mut contents = Self::default();
        let mut unsearched = BTreeSet::new();
        for entry in WalkDir::new(prefix).sort_by_file_name() {
            let entry = entry.map_err(Error::at(prefix))?;
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
            if name.ends_with(".pc") && path.is_file() {
                contents.pkg_config_files.push(path.to_owned());
            } else if name.ends_with(".cmake") && !name.starts_with("Find") && path.is_file() {
                let text = fs::read(path).map_err(Error::at(path))?;
                contents.targets.extend(imported_libraries(&String::from_utf8_lossy(&text)));
                if let Some(package) = config_package(&name) {
                    let directory = path.strip_prefix(prefix).unwrap_or(path).with_file_name("");
                    let directory = directory.to_string_lossy().replace('\\', "/");
                    let searched = is_searched_directory(&directory, package);
                    let set = if searched { &mut contents.packages } else { &mut unsearched };
                    set.insert(package.to_owned());
                }
            }
        }
        // Beside a config that is found, the others are its parts. Alone, they show the defect.
        if contents.packages.is_empty() {
            contents.packages = unsearched;
        }
        Ok(contents)
    }
}

/// Reads the lines that `install(EXPORT)` writes, and those like them in a hand-written config.
fn imported_libraries(text: &str) -> impl Iterator<Item = String> {
    text.lines().filter_map(|line| {
        let arguments = line.trim().strip_prefix("add_library(")?.strip_suffix(" IMPORTED)")?;
        let (name, kind) = arguments.split_once(' ')?;
        (kind != "MODULE" && !name.contains('$')).then(|| name.trim_matches('"').to_owned())
    })
}
