//! A word that a build hands to a compiler or a linker, and the list that holds it.

use std::fmt;

use cmakelint_model::{Cond, DirectoryId, Item, Origin, Store, Target, Text, Wrapping};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    CompileOption,
    /// In `CMAKE_<LANG>_FLAGS`.
    GlobalCompileFlag,
    LinkOption,
    Definition,
    IncludeDirectory,
    LinkDirectory,
    Library,
    Source,
    Rpath,
    /// A program that a command runs, or a file that it reads.
    Tool,
}

impl Role {
    pub const COMPILING: &[Self] = &[Self::CompileOption, Self::GlobalCompileFlag];
    /// Those that may hold a path on the builder's machine.
    pub const LOCATING: &[Self] = &[
        Self::CompileOption,
        Self::GlobalCompileFlag,
        Self::LinkOption,
        Self::IncludeDirectory,
        Self::LinkDirectory,
        Self::Library,
        Self::Source,
        Self::Rpath,
        Self::Tool,
    ];

    /// Whether each of its words is a path or a name, and not an option.
    pub fn holds_paths(self) -> bool {
        matches!(self, Self::IncludeDirectory | Self::LinkDirectory | Self::Library | Self::Tool)
    }

    pub fn of_property(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("INTERFACE_").unwrap_or(name) {
            "COMPILE_OPTIONS" | "COMPILE_FLAGS" => Self::CompileOption,
            "LINK_OPTIONS" => Self::LinkOption,
            "COMPILE_DEFINITIONS" => Self::Definition,
            "INCLUDE_DIRECTORIES" => Self::IncludeDirectory,
            "LINK_DIRECTORIES" => Self::LinkDirectory,
            "LINK_LIBRARIES" => Self::Library,
            "SOURCES" => Self::Source,
            "BUILD_RPATH" | "INSTALL_RPATH" => Self::Rpath,
            other if other.starts_with("LINK_FLAGS") => Self::LinkOption,
            other if other.starts_with("IMPORTED_LOCATION") => Self::Library,
            _ => return None,
        })
    }

    pub fn of_variable(name: &str) -> Option<Self> {
        let setting = name.strip_prefix("CMAKE_")?;
        let mut breaks =
            memchr::memchr_iter(b'_', setting.as_bytes()).map(|at| setting.split_at(at));
        let Some((tool, _)) = breaks.find(|it| it.1 == "_FLAGS" || it.1.starts_with("_FLAGS_"))
        else {
            let is_path = setting.ends_with("_COMPILER") || setting == "INSTALL_PREFIX";
            return is_path.then_some(Self::Tool);
        };
        match tool {
            "EXE_LINKER" | "SHARED_LINKER" | "MODULE_LINKER" => Some(Self::LinkOption),
            "C" | "CXX" | "CUDA" | "HIP" | "Fortran" | "OBJC" | "OBJCXX" => {
                Some(Self::GlobalCompileFlag)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Owner<'a> {
    /// With its index and its name.
    Target(usize, &'a Target, &'a str),
    /// With its file name.
    Source(&'a str),
    /// The holder is a variable, or a directory's options that no target takes.
    Directory(DirectoryId),
    Command,
}

/// The property or variable that holds a flag.
#[derive(Clone, Copy, Debug)]
pub struct Holder<'a> {
    /// Tells it from the project's other holders.
    pub serial: usize,
    pub name: &'a str,
    pub owner: Owner<'a>,
    pub role: Role,
}

impl<'a> Holder<'a> {
    pub fn target(self) -> Option<&'a Target> {
        match self.owner {
            Owner::Target(_, target, _) => Some(target),
            _ => None,
        }
    }

    pub fn directory(self) -> DirectoryId {
        match self.owner {
            Owner::Target(_, target, _) => target.directory,
            Owner::Directory(directory) => directory,
            Owner::Source(_) | Owner::Command => DirectoryId::TOP,
        }
    }

    pub fn is_variable(self) -> bool {
        self.name.starts_with("CMAKE_")
    }

    pub fn is_interface(self) -> bool {
        self.name.starts_with("INTERFACE_")
    }

    /// Whether it is one string for a shell to split, and not a list.
    pub fn is_string(self) -> bool {
        self.name.contains("_FLAGS")
    }

    /// The language of a variable such as `CMAKE_CXX_FLAGS`.
    pub fn language(self) -> Option<&'a str> {
        Some(self.name.strip_prefix("CMAKE_")?.split_once("_FLAGS")?.0)
    }
}

impl fmt::Display for Holder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let owner = match self.owner {
            Owner::Target(_, _, name) | Owner::Source(name) => name,
            Owner::Directory(_) if self.is_variable() => return write!(f, "`{}`", self.name),
            Owner::Directory(_) => return write!(f, "the directory's `{}`", self.name),
            Owner::Command => return f.write_str("a command"),
        };
        let what = match self.role {
            Role::CompileOption | Role::GlobalCompileFlag => "compile options",
            Role::LinkOption => "link options",
            Role::Definition => "definitions",
            Role::IncludeDirectory => "include directories",
            Role::LinkDirectory => "link directories",
            Role::Library => "libraries",
            Role::Source | Role::Tool => "sources",
            Role::Rpath => "RPATH",
        };
        write!(f, "the {what} of `{owner}`")
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Flag<'a> {
    pub text: Text,
    pub word: &'a str,
    /// With the holder's own condition.
    pub when: Cond,
    pub origin: Origin,
    pub wrapping: Wrapping,
    pub holder: Holder<'a>,
    /// The neighbouring words, or empty ones.
    pub before: &'a str,
    pub after: &'a str,
    /// Whether it is part of a `SHELL:` group or a string, which CMake does not de-duplicate.
    pub grouped: bool,
}

impl<'a> Flag<'a> {
    pub fn item(&self) -> Item {
        Item { text: self.text, when: self.when, origin: self.origin }
    }

    /// Whether the word before it hands it on to another tool or compiler pass.
    pub fn is_forwarded(&self) -> bool {
        const FORWARDERS: [&str; 5] =
            ["--compiler-options", "--linker-options", "-mllvm", "-Wp", "-Wa"];
        self.before.starts_with("-X") && !self.before.contains('=')
            || FORWARDERS.contains(&self.before)
    }

    /// What follows `option`, in this word or as the next.
    pub fn operand(&self, option: &str) -> Option<&'a str> {
        let operand = match self.word.strip_prefix(option)?.trim_start() {
            "" => self.after,
            joined => joined,
        };
        (!operand.is_empty() && !operand.starts_with('-')).then_some(operand)
    }

    /// The flag for a message, with its operand if that is a word of its own.
    pub fn shown(&self, store: &Store, option: &str) -> String {
        let whole =
            if self.word == option { &format!("{option} {}", self.after) } else { self.word };
        store.show(store.text(whole)).into_owned()
    }
}
