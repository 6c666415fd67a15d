//! What a project writes and installs.

use crate::{Cond, DirectoryId, FileId, Item, Origin, Site, Store, Subject, Test, Text, Value};

/// One file, directory, target or export of an `install` command, with one destination.
#[derive(Clone, Debug)]
pub struct Install {
    pub what: Installed,
    pub when: Cond,
    /// Of the argument that names what is installed.
    pub origin: Origin,
    /// As given, without pieces: relative to the prefix unless it is absolute.
    pub destination: Text,
    /// `Origin::NONE` for a default destination.
    pub destination_origin: Origin,
    pub optional: bool,
    pub directory: DirectoryId,
}

#[derive(Clone, Debug)]
pub enum Installed {
    /// `source` is absolute. Public headers and file sets of installed targets are here too.
    File {
        source: Text,
        name: Text,
    },
    /// `source` is absolute, and ends in a slash if only its content is installed.
    Directory {
        source: Text,
        filter: Filter,
    },
    /// The binary of a target.
    Target(Text),
    Export {
        set: Text,
        file: Text,
        namespace: Text,
    },
    /// `install(PACKAGE_INFO)`.
    PackageInfo {
        set: Text,
    },
    /// The text of `install(CODE)`, or the path of `install(SCRIPT)`.
    Code(Text),
}

/// Which files of an installed directory are copied.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// `FILES_MATCHING`: only those that an expression matches.
    pub only_matching: bool,
    /// Each `PATTERN` and `REGEX` as a regular expression for whole paths, and whether it excludes.
    pub expressions: Vec<(Text, bool)>,
}

/// The targets that `install(TARGETS ... EXPORT name)` names.
#[derive(Clone, Debug)]
pub struct ExportSet {
    pub name: Text,
    pub members: Vec<Member>,
}

impl ExportSet {
    /// Where it has a member.
    pub fn filled(&self, store: &Store) -> Cond {
        store.logic.any(self.members.iter().map(|it| it.when))
    }
}

#[derive(Clone, Debug)]
pub struct Member {
    pub target: Text,
    pub when: Cond,
    /// Of the target's name.
    pub origin: Origin,
    /// Of the set's name.
    pub set_origin: Origin,
    /// From `INCLUDES DESTINATION` and installed file sets.
    pub includes: Vec<Item>,
}

/// What configuring has made at one path.
#[derive(Clone, Debug)]
pub struct Made {
    /// Indices into the build's generated files.
    pub files: Vec<usize>,
    /// Where it is a directory.
    pub directory: Cond,
}

impl Default for Made {
    fn default() -> Self {
        Self { files: Vec::new(), directory: Cond::FALSE }
    }
}

/// A file that configuring writes. A path has several if it is written under several conditions.
#[derive(Clone, Debug)]
pub struct Generated {
    pub path: Text,
    pub when: Cond,
    /// Of the argument that names the file.
    pub origin: Origin,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Text(Rendering),
    /// The same as this other file.
    Copy(Text),
    /// From `export()`: a targets file for the build tree.
    BuildExport,
    /// From `write_basic_package_version_file`.
    Version,
    /// Not worked out, as for a header.
    Opaque,
}

#[derive(Clone, Debug, Default)]
pub struct Rendering {
    pub segments: Vec<Segment>,
    pub template: Option<Template>,
}

/// A run of a generated file's text.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// A piece if it depends on conditions.
    pub text: Text,
    /// What it replaces or copies in a template, or the argument that it was written from.
    pub site: Option<Site>,
    /// Whether it is the text at `site`, byte for byte.
    pub verbatim: bool,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct Template {
    /// `None` for `file(CONFIGURE)`.
    pub file: Option<FileId>,
    /// Of the whole configuring command.
    pub command: Origin,
    pub at_only: bool,
    pub escapes_quotes: bool,
    /// The `INSTALL_DESTINATION`, if the command is `configure_package_config_file`.
    pub install_destination: Option<Vec<Item>>,
    pub substitutions: Vec<Substitution>,
    /// For a config: the options and the results of searches, each with where it is on by then.
    pub switches: Vec<(Text, Cond)>,
}

/// An `@NAME@` or `${NAME}` of a template, and what it became.
#[derive(Clone, Debug)]
pub struct Substitution {
    pub name: Text,
    pub site: Option<Site>,
    pub value: Value,
}

/// A file in the install prefix.
#[derive(Clone, Debug)]
pub struct InstalledFile {
    /// Under `PACKAGE_ROOT`, with GNUInstallDirs at their defaults; in a real prefix, the real path.
    pub path: Text,
    pub when: Cond,
    /// What is copied there. Empty for a targets file.
    pub source: Text,
    /// An index into the project's installs. `None` in a real prefix.
    pub install: Option<usize>,
}

impl Store {
    /// Where the user gives `CMAKE_INSTALL_<name>` as an absolute path. The model's paths take it
    /// to be relative, so no accepted setting has this: it only tells the project's branches apart.
    pub fn is_absolute_directory(&self, name: &str) -> Cond {
        let variable = Subject::Machine(self.text(&format!("CMAKE_INSTALL_{name}")));
        self.test(variable, Test::Other { test: self.text("is absolute"), default: false })
    }
}
