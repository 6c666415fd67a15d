//! The cache entries of a configured build directory.

use std::path::Path;

use super::entry;
use crate::{Error, read};

/// What the user or a check decided. The project's internal entries are its results, not its
/// inputs, so they are computed again. Paths stay open: as plain text, a found library or the build
/// directory would no longer be seen for what it is when it leaks into the package.
pub fn entries(cache: &Path, source_dir: &Path) -> Result<Vec<(String, String)>, Error> {
    if !cache.exists() {
        return Err(Error::file(
            cache,
            "no such file; configure that build directory with CMake first",
        ));
    }
    let text = read::text(cache)?;
    let mut entries = Vec::new();
    let mut is_check = false;
    for (index, line) in text.lines().map(str::trim_start).enumerate() {
        if let Some(help) = line.strip_prefix("//") {
            is_check |= ["Have ", "Test ", "Result of TRY_"].iter().any(|it| help.starts_with(it));
        } else if !line.is_empty() && !line.starts_with('#') {
            let (name, kind, value) = entry(line)
                .map_err(|why| Error::file(cache, format!("line {}: {why}", index + 1)))?;
            if name == "CMAKE_HOME_DIRECTORY" && is_elsewhere(Path::new(value), source_dir) {
                return Err(Error::file(cache, format!("it belongs to another project, {value}")));
            }
            let is_choice = !matches!(kind, "INTERNAL" | "STATIC" | "PATH" | "FILEPATH");
            if (std::mem::take(&mut is_check) || is_choice) && !names_path(value) {
                entries.push((name.to_owned(), value.to_owned()));
            }
        }
    }
    Ok(entries)
}

/// Whether an absolute path is among the value's words, by itself or after a flag such as `-I`.
fn names_path(value: &str) -> bool {
    value.split([' ', ';', '=', ',']).any(|word| {
        let operand = word.strip_prefix('-').and_then(|flag| flag.get(1..)).unwrap_or(word);
        Path::new(operand).is_absolute()
    })
}

/// A directory that is not here may well be this project, configured in a container.
fn is_elsewhere(home: &Path, source_dir: &Path) -> bool {
    matches!((home.canonicalize(), source_dir.canonicalize()), (Ok(home), Ok(source)) if home != source)
}
