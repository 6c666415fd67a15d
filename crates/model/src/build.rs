//! The result of one run of the evaluator: over the project, or as a consumer of its package.

use cmakelint_syntax::ErrorKind;
use rustc_hash::FxHashMap;

use crate::{
    Alias, CallId, Cond, Download, ExportSet, Find, Generated, Install, Item, Origin, Search, Site,
    Store, Target, Text, Value, Values,
};

#[derive(Debug)]
pub struct Build {
    pub projects: Vec<Project>,
    /// The first is the top.
    pub directories: Vec<Directory>,
    pub targets: Vec<Target>,
    pub aliases: Vec<Alias>,
    /// Indices into `targets`, by a target's name or an alias, with where the name means it.
    pub names: FxHashMap<Text, Vec<(usize, Cond)>>,
    /// The properties of source files, by absolute path.
    pub sources: FxHashMap<Text, Values>,
    pub exports: Vec<ExportSet>,
    pub installs: Vec<Install>,
    pub generated: Vec<Generated>,
    pub searches: Vec<Search>,
    pub finds: Vec<Find>,
    pub downloads: Vec<Download>,
    /// The programs that commands run, and the paths outside the project that they need.
    pub tools: Vec<Item>,
    /// Of each test and custom command that has generator expressions, the arguments with them.
    pub expressions: Vec<(DirectoryId, Vec<Item>)>,
    /// The executables of `add_test`.
    pub tested: Vec<Text>,
    pub languages: Vec<(Text, Cond)>,
    pub cache: Vec<CacheEntry>,
    pub functions: Vec<Function>,
    pub strays: Vec<Stray>,
    /// Each command that ran, once, under the first condition that it ran under.
    pub reached: Vec<Reached>,
    /// Each file that ran, each time, by the origin of the argument that names it.
    pub loaded: Vec<Item>,
    /// Each `${NAME}` that may find nothing, once, with where it does.
    pub unset_reads: Vec<Item>,
    /// Every variable that any setting assigns, with the first command that does.
    pub assigned: FxHashMap<Text, Origin>,
    pub problems: Vec<Problem>,
    /// Where code ran that could not be read, and so may have done anything.
    pub blind: Cond,
}

impl Default for Build {
    fn default() -> Self {
        Self {
            projects: Vec::new(),
            directories: Vec::new(),
            targets: Vec::new(),
            aliases: Vec::new(),
            names: FxHashMap::default(),
            sources: FxHashMap::default(),
            exports: Vec::new(),
            installs: Vec::new(),
            generated: Vec::new(),
            searches: Vec::new(),
            finds: Vec::new(),
            downloads: Vec::new(),
            tools: Vec::new(),
            expressions: Vec::new(),
            tested: Vec::new(),
            languages: Vec::new(),
            cache: Vec::new(),
            functions: Vec::new(),
            strays: Vec::new(),
            reached: Vec::new(),
            loaded: Vec::new(),
            unset_reads: Vec::new(),
            assigned: FxHashMap::default(),
            problems: Vec::new(),
            blind: Cond::FALSE,
        }
    }
}

impl Build {
    /// Whether some setting makes a cache entry of this name.
    pub fn declares(&self, name: Text) -> bool {
        self.cache.iter().any(|entry| entry.name == name)
    }

    /// Whether some setting downloads content of this name, in any case.
    pub fn fetches(&self, store: &Store, name: &str) -> bool {
        self.downloads.iter().any(|it| store.str(it.name).eq_ignore_ascii_case(name))
    }

    /// The targets that a name stands for, through aliases, each with where it does.
    pub fn resolve(&self, name: Text) -> impl Iterator<Item = (&Target, Cond)> {
        let meanings = self.names.get(&name).into_iter().flatten();
        meanings.map(|&(index, when)| (&self.targets[index], when))
    }

    /// Where a name stands for a target of any directory. Unseen packages are not asked.
    pub fn has_target(&self, store: &Store, name: Text) -> Cond {
        store.logic.any(self.resolve(name).map(|(_, when)| when))
    }

    /// The oldest CMake that the project supports.
    pub fn oldest_cmake(&self) -> (u16, u16) {
        let declared = self.directories.first().and_then(|top| top.minimum_version);
        declared.map_or((3, 0), |version| version.minimum)
    }

    pub fn directory(&self, id: DirectoryId) -> &Directory {
        &self.directories[id.0 as usize]
    }

    /// A directory, then its parents.
    pub fn ancestors(&self, id: DirectoryId) -> impl Iterator<Item = DirectoryId> {
        std::iter::successors(Some(id), |&id| self.directory(id).parent)
    }

    /// Whether a target is in scope in a directory.
    pub fn sees(&self, from: DirectoryId, target: &Target) -> bool {
        target.global || self.ancestors(from).any(|id| id == target.directory)
    }

    /// Where the run stops with `message(FATAL_ERROR)` or a failed required search.
    pub fn rejections(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| matches!(problem.kind, ProblemKind::Fatal(_)))
    }
}

#[derive(Clone, Debug)]
pub struct Project {
    pub name: Text,
    pub version: Vec<Item>,
    pub description: Text,
    pub homepage: Text,
    pub origin: Origin,
    pub directory: DirectoryId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DirectoryId(pub u32);

impl DirectoryId {
    pub const TOP: Self = Self(0);
}

#[derive(Clone, Debug)]
pub struct Directory {
    pub source: Text,
    pub binary: Text,
    pub parent: Option<DirectoryId>,
    pub when: Cond,
    pub vendored: bool,
    /// From the `cmake_minimum_required` in force at its end.
    pub minimum_version: Option<MinimumVersion>,
    pub properties: Values,
    /// The variables that it set itself, as they were at its end. Where it set one under a
    /// condition, the value has the parent's items for the other settings.
    pub variables: Values,
}

#[derive(Clone, Copy, Debug)]
pub struct MinimumVersion {
    pub minimum: (u16, u16),
    /// The upper end of a range, or else the minimum.
    pub policies: (u16, u16),
    pub origin: Origin,
}

/// An `option` or a `set(CACHE)`.
#[derive(Clone, Debug)]
pub struct CacheEntry {
    pub name: Text,
    pub when: Cond,
    pub origin: Origin,
    /// `BOOL`, `PATH` and so on.
    pub kind: Text,
    pub help: Text,
    pub default: Value,
    pub forced: bool,
}

/// A function or a macro.
#[derive(Clone, Debug)]
pub struct Function {
    /// In lower case.
    pub name: Text,
    /// Of the name in its definition.
    pub origin: Origin,
    pub is_macro: bool,
    pub parameters: Vec<Text>,
    /// What `cmake_parse_arguments` was asked for in it, if it was called.
    pub keywords: Vec<(Text, Arity)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Flag,
    One,
    Many,
}

/// An argument in capitals that `cmake_parse_arguments` did not take for a keyword.
#[derive(Clone, Debug)]
pub struct Stray {
    pub item: Item,
    /// An index into `functions`.
    pub function: usize,
    /// The keyword whose value it became. `None` if it was left unparsed.
    pub after: Option<Text>,
}

#[derive(Clone, Copy, Debug)]
pub struct Reached {
    /// The whole command.
    pub site: Site,
    /// In lower case.
    pub name: Text,
    pub when: Cond,
    pub call: CallId,
}

/// Something that makes CMake fail.
#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    pub when: Cond,
    /// Of the offending argument, or else of the command.
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// In a reference, or in generated code. Errors of a file's own tree are not repeated here.
    Syntax(ErrorKind),
    /// `when` leaves out settings in which a package or unread code may have defined it.
    UnknownCommand(Text),
    /// A command needs a target that does not exist by then. Link items are not checked here.
    UnknownTarget(Text),
    DuplicateTarget {
        name: Text,
        first: Origin,
    },
    /// A builtin refuses its arguments, for this reason.
    Refused(String),
    /// `target_link_libraries` with keywords and without, on one target.
    MixedSignatures {
        target: Text,
        other: Origin,
    },
    /// `include`, `add_subdirectory`, `configure_file` or `set_and_check` names a path that is not
    /// there. For `include` of a module, `path` is the bare name.
    MissingFile {
        command: Text,
        path: Text,
    },
    /// A targets file needs this target of another export set, which has not been loaded yet.
    /// The origin is the link item's.
    UnloadedTarget(Text),
    /// A deliberate stop, with its message.
    Fatal(Text),
}
