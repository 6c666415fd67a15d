//! Expands the macros in a presets file.

use std::collections::BTreeMap;
use std::path::Path;

use super::preset_files::{MAX_DEPTH, Preset};
use crate::paths::with_slashes;

/// Environment entries can double each other's values.
const MAX_LENGTH: usize = 1 << 20;

/// `None` is text that depends on the real environment.
type Expansion = Result<Option<String>, String>;

pub struct Macros<'a> {
    source_dir: &'a Path,
    /// The preset in use, then its ancestors.
    lineage: &'a [&'a Preset],
    environment: BTreeMap<&'a str, Option<String>>,
    depth: usize,
}

impl<'a> Macros<'a> {
    pub fn new(source_dir: &'a Path, lineage: &'a [&'a Preset]) -> Self {
        Self { source_dir, lineage, environment: BTreeMap::new(), depth: 0 }
    }

    /// The file that `${fileDir}` means in `owner`; before version 12, that of the preset in use.
    pub fn file_of(&self, owner: &'a Preset) -> &'a Path {
        &self.lineage.first().filter(|_| owner.version < 12).unwrap_or(&owner).file
    }

    pub fn expand(&mut self, template: &'a str, file: &Path) -> Expansion {
        let mut result = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once('$') {
            result += before;
            let opening =
                ["{", "env{", "penv{", "vendor{"].into_iter().find(|it| after.starts_with(it));
            let Some(opening) = opening else {
                result.push('$');
                rest = after;
                continue;
            };
            let name;
            (name, rest) = after[opening.len()..].split_once('}').ok_or("a macro lacks its `}`")?;
            let value = match opening {
                "{" => Some(self.builtin(name, file)?),
                "env{" => self.environment(name)?,
                "penv{" => None,
                _ => return Err(format!("only an IDE can expand `$vendor{{{name}}}`")),
            };
            let Some(value) = value else { return Ok(None) };
            result += &value;
            if result.len() > MAX_LENGTH {
                return Err("the value is larger than the limit of 1 MiB".to_owned());
            }
        }
        Ok(Some(result + rest))
    }

    fn builtin(&self, name: &str, file: &Path) -> Result<String, String> {
        let parent = |path: &Path| with_slashes(path.parent().unwrap_or(path));
        Ok(match (name, self.lineage) {
            ("sourceDir", _) => with_slashes(self.source_dir),
            ("sourceParentDir", _) => parent(self.source_dir),
            ("sourceDirName", _) => {
                self.source_dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
            ("fileDir", _) => parent(file),
            // The same on every machine, like the rest of the analysis.
            ("hostSystemName", _) => "Linux".to_owned(),
            ("pathListSep", _) => ":".to_owned(),
            ("dollar", _) => "$".to_owned(),
            ("presetName" | "configurePresetName", [preset, ..]) => preset.name.clone(),
            ("generator", [_, ..]) => {
                self.lineage.iter().find_map(|preset| preset.generator.clone()).unwrap_or_default()
            }
            _ => return Err(format!("there is no macro `${{{name}}}` here")),
        })
    }

    fn environment(&mut self, name: &'a str) -> Expansion {
        if let Some(known) = self.environment.get(name) {
            return Ok(known.clone());
        }
        let entry =
            self.lineage.iter().find_map(|&owner| Some((owner, owner.environment.get(name)?)));
        let Some((owner, Some(template))) = entry else { return Ok(None) };
        if self.depth > MAX_DEPTH {
            return Err(format!("`$env{{{name}}}` refers to itself"));
        }
        self.depth += 1;
        let value = self.expand(template, self.file_of(owner))?;
        self.depth -= 1;
        self.environment.insert(name, value.clone());
        Ok(value)
    }
}
