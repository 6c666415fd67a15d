//! Targets and their properties.

use crate::{Cond, DirectoryId, Item, Origin, Store, Text, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Executable,
    Static,
    Shared,
    Module,
    Object,
    Interface,
    /// An imported library of unknown type.
    Unknown,
    Utility,
}

impl Kind {
    /// The value of the `TYPE` property.
    pub fn name(self) -> &'static str {
        match self {
            Self::Executable => "EXECUTABLE",
            Self::Static => "STATIC_LIBRARY",
            Self::Shared => "SHARED_LIBRARY",
            Self::Module => "MODULE_LIBRARY",
            Self::Object => "OBJECT_LIBRARY",
            Self::Interface => "INTERFACE_LIBRARY",
            Self::Unknown => "UNKNOWN_LIBRARY",
            Self::Utility => "UTILITY",
        }
    }

    pub fn is_library(self) -> bool {
        !matches!(self, Self::Executable | Self::Utility)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Built,
    /// By `add_library(IMPORTED)`, or by a targets file in a real prefix.
    Imported,
    /// By the targets file of the install rule at this index of the producer's installs.
    Exported(usize),
    /// By a package that the sources do not answer for. Only what the project changed is known.
    Package(Text),
}

/// One name may have several targets: in different directories, or one imported and one built.
#[derive(Clone, Debug)]
pub struct Target {
    pub name: Text,
    pub when: Cond,
    /// Of the name in the first command that makes it.
    pub origin: Origin,
    /// These conditions and those of the properties count only where `when` holds.
    pub kinds: Vec<(Kind, Cond)>,
    pub provenance: Provenance,
    /// Whether every directory sees it.
    pub global: bool,
    pub directory: DirectoryId,
    /// As CMake holds them. A generator expression may span several items, so read lists through
    /// [`Store::entries`] or [`Store::whole`]. What the directory gives is included.
    pub properties: Values,
}

impl Target {
    pub fn is_imported(&self) -> bool {
        self.provenance != Provenance::Built
    }

    /// Where it exists and has this kind.
    pub fn is(&self, store: &Store, kind: Kind) -> Cond {
        let kinds = self.kinds.iter().filter(|known| known.0 == kind);
        store.and(self.when, store.logic.any(kinds.map(|known| known.1)))
    }

    /// Whether it has sources to compile, under some setting.
    pub fn compiles(&self) -> bool {
        !self.is_imported()
            && self.kinds.iter().any(|kind| !matches!(kind.0, Kind::Interface | Kind::Utility))
    }

    pub fn is_library(&self) -> bool {
        self.kinds.iter().any(|kind| kind.0.is_library())
    }

    pub fn property(&self, store: &Store, name: &str) -> &[Item] {
        let value = store.existing(name).and_then(|name| self.properties.get(name));
        value.map_or(&[], |value| value.items())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Alias {
    pub name: Text,
    /// The name of a target, which may be an unseen package's.
    pub target: Text,
    pub when: Cond,
    pub origin: Origin,
    pub directory: DirectoryId,
}
