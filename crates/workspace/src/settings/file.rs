//! `cmakelint.toml` as it is written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cmakelint_generate::PackageSettings;
use cmakelint_lint::Severity;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::patterns::MAX_FILE_SIZE;
use crate::rules::{self, Selector};
use crate::{Error, Lines, read};

/// The settings of cmakelint. Paths are patterns as in `.gitignore`, relative to this file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "cmakelint.toml")]
pub struct SettingsFile {
    /// The rules to run. Default: the group `default`.
    pub select: Option<Vec<Selector>>,
    /// Rules to run as well.
    pub extend_select: Vec<Selector>,
    /// Rules not to run.
    pub ignore: Vec<Selector>,
    /// The severity of rules' findings, where it should differ from their own.
    pub severity: BTreeMap<Selector, Level>,
    /// The least severity that fails a run. Default: `warning`.
    pub fail_on: Option<Level>,
    /// Rules not to report in some paths.
    pub per_path_ignores: BTreeMap<String, Vec<Selector>>,
    /// Paths in which nothing is reported or fixed. They are still evaluated.
    pub exclude: Vec<String>,
    /// Third-party code, beyond submodules and directories like `third_party`. A leading `!`
    /// makes a path the project's own.
    pub vendored: Vec<String>,
    /// The file of accepted findings. Default: `cmakelint-baseline.json`, if there is one.
    pub baseline: Option<PathBuf>,
    /// Link names to take for system libraries, beyond the usual ones.
    pub system_libraries: Vec<String>,
    /// Whether the package must still work when it or a dependency moves. Default: true.
    pub relocatable: Option<bool>,
    pub inputs: InputSettings,
    pub style: StyleSettings,
    pub package: PackageSettings,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Error,
    Warning,
}

impl From<Level> for Severity {
    fn from(level: Level) -> Self {
        match level {
            Level::Error => Self::Error,
            Level::Warning => Self::Warning,
        }
    }
}

/// The inputs to fix. The others stay open.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct InputSettings {
    /// Cache entries, as with `-D`.
    pub define: BTreeMap<String, CacheValue>,
    /// Whether the other options take their defaults, on Linux with GCC.
    pub defaults: bool,
    /// A configure preset.
    pub preset: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, a boolean or an integer")]
pub enum CacheValue {
    Text(String),
    Switch(bool),
    Number(i64),
}

impl From<CacheValue> for String {
    fn from(value: CacheValue) -> Self {
        match value {
            CacheValue::Text(text) => text,
            CacheValue::Switch(on) => if on { "ON" } else { "OFF" }.into(),
            CacheValue::Number(number) => number.to_string(),
        }
    }
}

/// The measures of the `style` group.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct StyleSettings {
    /// The longest line, in characters. Default: 80.
    pub line_length: Option<u16>,
    /// The unit of indentation, in spaces. Default: 2.
    pub indent: Option<u8>,
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = read::text(path)?;
        if text.len() > MAX_FILE_SIZE {
            let problem =
                format!("it passes the limit of {} KiB for settings", MAX_FILE_SIZE >> 10);
            return Err(Error::file(path, problem));
        }
        toml::from_str(&text).map_err(|error| Error::Line {
            path: path.into(),
            line: Lines::new(text.as_bytes()).number(error.span().unwrap_or_default().start as u32),
            problem: with_suggestion(error.message()),
        })
    }
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into one suggestion.
fn with_suggestion(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(key) if message.starts_with("unknown field") => {
            format!("unknown key `{key}`; did you mean `{}`?", rules::nearest(key, names))
        }
        _ => message.to_owned(),
    }
}

/// The JSON schema of the settings file.
pub fn schema() -> schemars::Schema {
    schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<SettingsFile>()
}
