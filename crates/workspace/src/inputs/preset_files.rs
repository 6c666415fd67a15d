//! Reads `CMakePresets.json`, `CMakeUserPresets.json` and the files that they include.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::macros::Macros;
use crate::{Error, paths, read};

pub const PROJECT_FILE: &str = "CMakePresets.json";
const USER_FILE: &str = "CMakeUserPresets.json";

/// How deep includes, inheritance and environment references may go.
pub const MAX_DEPTH: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    version: u32,
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    configure_presets: Vec<Preset>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Preset {
    pub name: String,
    #[serde(default)]
    pub hidden: bool,
    inherits: Option<Parents>,
    pub generator: Option<String>,

    pub toolchain_file: Option<String>,
    /// `None` takes an inherited entry away.
    #[serde(default)]
    pub cache_variables: BTreeMap<String, Option<Variable>>,
    #[serde(default)]
    pub environment: BTreeMap<String, Option<String>>,
    #[serde(skip)]
    pub file: PathBuf,
    #[serde(skip)]
    pub version: u32,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`inherits` must be a name or a list of names")]
enum Parents {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a cache variable must be a string, a boolean, null or have a `value`"
)]
pub enum Variable {
    Switch(bool),
    Text(String),
    Typed { value: Box<Variable> },
}

impl Preset {
    pub fn parents(&self) -> &[String] {
        match &self.inherits {
            None => &[],
            Some(Parents::One(name)) => std::slice::from_ref(name),
            Some(Parents::Many(names)) => names,
        }
    }
}

impl Variable {
    pub fn text(&self) -> &str {
        match self {
            Self::Switch(true) => "TRUE",
            Self::Switch(false) => "FALSE",
            Self::Text(text) => text,
            Self::Typed { value } => value.text(),
        }
    }
}

#[derive(Default)]
pub struct Presets {
    pub by_name: BTreeMap<String, Preset>,
    pub files: Vec<PathBuf>,
}

impl Presets {
    pub fn load(source_dir: &Path, repository: &Path) -> Result<Self, Error> {
        let mut presets = Self::default();
        let (present, absent): (Vec<_>, Vec<_>) = [PROJECT_FILE, USER_FILE]
            .iter()
            .map(|name| source_dir.join(name))
            .partition(|file| file.exists());
        if present.is_empty() {
            return Err(Error::file(
                source_dir,
                format!("there is no {PROJECT_FILE} or {USER_FILE}"),
            ));
        }
        for file in present {
            presets.add(&file, source_dir, repository, &[])?;
        }
        presets.files.extend(absent);
        Ok(presets)
    }

    fn add(
        &mut self,
        path: &Path,
        source_dir: &Path,
        repository: &Path,
        includers: &[&Path],
    ) -> Result<(), Error> {
        let refuse = |problem: &dyn ToString| Error::file(path, problem.to_string());
        let real = paths::resolve(path).map_err(|error| refuse(&error))?;
        read::confine(path, repository)?;
        if includers.contains(&real.as_path()) || includers.len() > MAX_DEPTH {
            return Err(refuse(&format!(
                "it includes itself, or lies over {MAX_DEPTH} includes deep"
            )));
        }
        if self.files.contains(&real) {
            return Ok(());
        }
        self.files.push(real.clone());
        let text = cmakelint_eval::plain::string::strict_json(&read::text(path)?);
        let file: File = serde_json::from_str(&text).map_err(|error| refuse(&error))?;
        for mut preset in file.configure_presets {
            (preset.file, preset.version) = (path.to_owned(), file.version);
            if let Some(earlier) = self.by_name.insert(preset.name.clone(), preset) {
                return Err(refuse(&format!("the preset `{}` is defined twice", earlier.name)));
            }
        }
        for include in &file.include {
            let expanded =
                Macros::new(source_dir, &[]).expand(include, path).map_err(|why| refuse(&why))?;
            let expanded = expanded.ok_or_else(|| {
                refuse(&format!(
                    "the include `{include}` depends on the environment, which is not read"
                ))
            })?;
            let included =
                paths::absolute(&path.with_file_name(expanded)).map_err(|error| refuse(&error))?;
            self.add(&included, source_dir, repository, &[includers, &[&real]].concat())?;
        }
        Ok(())
    }
}
