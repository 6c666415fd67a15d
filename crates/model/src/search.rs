//! Searches for packages, libraries and downloads.

use cmakelint_knowledge as knowledge;

use crate::{CallId, Cond, DirectoryId, Item, Origin, Store, Text};

/// A `find_package`, `find_dependency`, `pkg_check_modules` or `pkg_search_module`.
#[derive(Clone, Debug)]
pub struct Search {
    /// For pkg-config, the prefix of the variables.
    pub package: Text,
    /// Where it runs.
    pub when: Cond,
    /// Where it runs and succeeds.
    pub found: Cond,
    /// Of the name.
    pub origin: Origin,
    pub directory: DirectoryId,
    /// All that follow the name. Their conditions, and those below, count only where it runs.
    pub arguments: Vec<Item>,
    pub version: Vec<Item>,
    /// Optional ones too. For pkg-config, the modules with their version constraints.
    pub components: Vec<Item>,
    /// The `REQUIRED` argument, where one is written.
    pub required: Option<Item>,
    pub config_only: bool,
    pub by: Searcher,
    pub answer: Answer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Searcher {
    FindPackage,
    FindDependency,
    PkgConfig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// By a package that is not in the sources, or by one of CMake's Find modules.
    Unseen,
    /// By this Find module, which was evaluated.
    Module(Text),
    /// By this config, which was evaluated.
    Config(Text),
    /// When a real prefix is checked: by nothing on this machine.
    Missing,
}

impl Search {
    /// Whether the searching code gives up without the package.
    pub fn is_demanded(&self) -> bool {
        self.by == Searcher::FindDependency || self.required.is_some()
    }

    /// Whether this is an unseen package that owns the name, by its namespace or by what is known
    /// of the package.
    pub fn provides(&self, store: &Store, target: Text) -> bool {
        let (package, target) = (store.str(self.package), store.str(target));
        match (self.answer, self.by) {
            (Answer::Unseen, Searcher::PkgConfig) => {
                target.strip_prefix("PkgConfig::") == Some(package)
                    && self.arguments.iter().any(|it| {
                        !store.is_known(it.text) || store.str(it.text) == "IMPORTED_TARGET"
                    })
            }
            // Finding pkg-config itself makes none of the targets in its namespace.
            (Answer::Unseen, _) => {
                !target.starts_with("PkgConfig::") && package_provides(package, target, 0)
            }
            _ => false,
        }
    }

    /// Whether it asks for other languages than a target's, as `MPI COMPONENTS C` for `MPI::MPI_CXX`.
    pub fn leaves_out(&self, store: &Store, target: Text) -> bool {
        let is_other = |it: &Item| {
            store.is_known(it.text)
                && !knowledge::is_component(store.str(target), store.str(it.text))
        };
        !self.components.is_empty()
            && self.components.iter().all(is_other)
            && knowledge::package(store.str(self.package))
                .is_some_and(|known| known.default_components == ["*"] && known.heeds_components())
    }

    /// Whether all that it can define is known, as for one of CMake's Find modules.
    pub fn is_transparent(&self, store: &Store) -> bool {
        self.answer != Answer::Unseen
            || self.by == Searcher::PkgConfig
            || !self.config_only
                && knowledge::package(store.str(self.package)).is_some_and(|known| known.has_module)
    }
}

impl Store {
    /// Whether a call runs on behalf of a package search, as a Find module does.
    pub fn is_in_search(&self, call: CallId) -> bool {
        let is_search = |name| matches!(self.str(name), "find_package" | "find_dependency");
        self.stack(call).iter().any(|call| is_search(call.name))
    }

    /// Whether a text was last used outside of any such search.
    pub fn is_own(&self, origin: Origin) -> bool {
        self.last_step(origin).is_some_and(|step| !self.is_in_search(step.call))
    }
}

fn package_provides(package: &str, target: &str, depth: usize) -> bool {
    const MAX_DEPTH: usize = 4;
    let namespace = knowledge::namespace(target);
    // As `elm-io` has `elm::io`.
    let is_namesake = |(start, end): (&str, &str)| {
        package.strip_prefix(start).and_then(|it| it.strip_prefix(['-', '_'])) == Some(end)
    };
    namespace.is_some_and(|namespace| namespace.eq_ignore_ascii_case(package))
        || target.split_once("::").is_some_and(is_namesake)
        || knowledge::package(package).is_some_and(|known| {
            known.targets.contains(&target)
                || namespace.is_some_and(|namespace| known.namespaces.contains(&namespace))
                || depth < MAX_DEPTH
                    && known.brings.iter().any(|other| package_provides(other, target, depth + 1))
        })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindKind {
    Library,
    Path,
    File,
    Program,
}

/// A `find_library` or its like. Its result is the opaque hole `Subject::Found(variable)`.
#[derive(Clone, Debug)]
pub struct Find {
    pub kind: FindKind,
    pub variable: Text,
    pub when: Cond,
    pub origin: Origin,
    pub names: Vec<Item>,
    /// `HINTS`, then `PATHS`. `ENV NAME` is the hole for that variable.
    pub places: Vec<Item>,
    /// Where `NO_DEFAULT_PATH` is given.
    pub only_there: Cond,
}

/// A `FetchContent` population, an `ExternalProject_Add` or a `file(DOWNLOAD)`.
#[derive(Clone, Debug)]
pub struct Download {
    /// The content's name, or else the address.
    pub name: Text,
    pub when: Cond,
    pub origin: Origin,
    /// False for `ExternalProject_Add`, which downloads during the build.
    pub at_configure_time: bool,
}
