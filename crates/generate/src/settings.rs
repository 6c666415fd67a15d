//! The `[package]` table of `cmakelint.toml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Question;

/// What `cmakelint generate` should not take from the project or from convention.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PackageSettings {
    /// The name that consumers pass to `find_package`. Default: the project's.
    pub name: Option<String>,
    /// The version; it may refer to the project's variables as `${NAME}`. Default: the project's.
    pub version: Option<String>,
    /// One line for the `.pc` files. Default: the project's.
    pub description: Option<String>,
    /// What stands before `::` in the targets' names; empty for none. Default: that of their
    /// aliases, or the package's name.
    pub namespace: Option<String>,
    /// Which requested versions the package satisfies.
    pub compatibility: Compatibility,
    /// The targets to install. Default: the libraries, but for those of tests and examples.
    pub targets: Option<Vec<String>>,
    /// The name that consumers use for a target. Default: its alias, or its own name.
    pub export_names: BTreeMap<String, String>,
    /// The components that consumers may ask for, each with the targets that it consists of.
    pub components: BTreeMap<String, Vec<String>>,
    /// The public headers, as files or directories of the project. Default: the headers in the
    /// targets' public include directories.
    pub headers: Option<Vec<String>>,
    /// The package that gives a linked target, where its name does not tell.
    pub providers: BTreeMap<String, String>,
    /// The pkg-config name of a target, of a dependency or of a dependency's target; empty for none.
    pub pkg_config_names: BTreeMap<String, String>,
    /// Whether to install a Common Package Specification file too, where CMake can.
    pub cps: bool,
    /// The library, when it has no CMake build.
    pub library: Option<LibraryDescription>,
}

impl PackageSettings {
    /// The namespace with its `::`, however it was written.
    pub(crate) fn namespace_prefix(&self) -> Result<Option<String>, Question> {
        Ok(match self.namespace.as_deref().map(|name| name.trim_end_matches("::")) {
            None => None,
            Some("") => Some(String::new()),
            Some(name) => Some(format!("{}::", Question::unless_name(name, "a namespace")?)),
        })
    }
}

/// Which requested versions a package satisfies, besides its own.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Compatibility {
    /// Any older one.
    AnyNewer,
    /// An older one with the same major version.
    #[default]
    SameMajor,
    /// An older one with the same major and minor version.
    SameMinor,
    /// No other.
    Exact,
}

/// How a library that Make, Meson or Cargo builds lies in its install prefix.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct LibraryDescription {
    /// The library files, as the linker's `-l` names them; none for a header-only library.
    pub names: Vec<String>,
    /// Their directory, relative to the prefix. Default: `lib`.
    pub directory: Option<String>,
    /// The include directories, relative to the prefix. Default: `include`.
    pub include_directories: Option<Vec<String>>,
    /// The definitions that consumers need, as `NAME` or `NAME=VALUE`.
    pub definitions: Vec<String>,
    /// The system libraries that consumers link too, as the linker's `-l` names them.
    pub links: Vec<String>,
    /// The CMake packages that consumers need, each with the targets to link from it.
    pub dependencies: BTreeMap<String, Vec<String>>,
}
