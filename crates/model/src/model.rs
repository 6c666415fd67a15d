//! The whole of one analysis.

use std::path::{Path, PathBuf};

use crate::{
    Build, Cond, InstalledFile, Item, Origin, Problem, SOURCE_ROOT, Solver, Store, Symbols, Text,
    below,
};

pub struct Model {
    pub store: Store,
    pub scope: Scope,
    /// Empty when a real prefix is checked.
    pub project: Build,
    /// The files that `install` would write, but for binaries. Of directories, and of a real
    /// prefix, only the CMake and pkg-config files are listed.
    pub installed: Vec<InstalledFile>,
    pub packages: Vec<Package>,
    /// Knows which settings the project accepts.
    pub solver: Solver,
    pub gaps: Vec<Gap>,
    pub symbols: Option<Symbols>,
    /// Each path that was read, listed or looked for.
    pub touched: Vec<PathBuf>,
    /// How many commands ran.
    pub commands: usize,
}

impl Model {
    /// The model of nothing, for use until an analysis ends.
    pub fn empty(scope: Scope) -> Self {
        let (store, project, installed, packages, solver, gaps, touched) = Default::default();
        Self {
            store,
            scope,
            project,
            installed,
            packages,
            solver,
            gaps,
            symbols: None,
            touched,
            commands: 0,
        }
    }
}

/// What was analysed.
#[derive(Clone, Debug)]
pub enum Scope {
    /// `root` is the repository, and `directory` holds the top `CMakeLists.txt`.
    Project { root: PathBuf, directory: PathBuf },
    /// A file that no project reaches. What it does not define is unknown.
    File { root: PathBuf, file: PathBuf },
    /// Installed packages. The model's paths are then the real ones.
    Prefix(Prefix),
}

#[derive(Clone, Debug, Default)]
pub struct Prefix {
    /// Where the files are now, under `destdir` if they are staged.
    pub root: PathBuf,
    /// The configs and `.pc` files to check.
    pub files: Vec<PathBuf>,
    /// Where else dependencies are, the system's prefixes included.
    pub search_path: Vec<PathBuf>,
    pub destdir: Option<PathBuf>,
    /// The repository, if the files may be its own and so a stranger's. Then nothing is read or
    /// listed but there and on the search path.
    pub repository: Option<PathBuf>,
}

impl Scope {
    /// Where a path of the model is on disk, if it is there at all.
    pub fn real_path(&self, path: &str) -> Option<PathBuf> {
        match self {
            Self::Project { root, .. } | Self::File { root, .. } => {
                let relative = below(path, SOURCE_ROOT).filter(|rest| !has_holes(rest))?;
                let inside = |part: &str| {
                    part != ".." && Path::new(part).is_relative() && !part.contains('\\')
                };
                let parts = relative.split('/').filter(|part| !matches!(*part, "" | "."));
                parts
                    .clone()
                    .all(inside)
                    .then(|| parts.fold(root.clone(), |path, part| path.join(part)))
            }
            Self::Prefix(_) if has_holes(path) || !Path::new(path).has_root() => None,
            Self::Prefix(_) => Some(path.into()),
        }
    }

    /// The model's path for one on disk.
    pub fn model_path(&self, path: &Path) -> String {
        let slashed = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        match self {
            Self::Project { root, .. } | Self::File { root, .. } => match path.strip_prefix(root) {
                Ok(relative) if relative.as_os_str().is_empty() => SOURCE_ROOT.into(),
                Ok(relative) => format!("{SOURCE_ROOT}/{}", slashed(relative)),
                Err(_) => slashed(path),
            },
            Self::Prefix(_) => slashed(path),
        }
    }
}

fn has_holes(path: &str) -> bool {
    path.bytes().any(cmakelint_syntax::starts_hole)
}

/// An installed config, and what a consumer gets from it.
#[derive(Debug)]
pub struct Package {
    /// What the consumer passes to `find_package`.
    pub name: Text,
    /// An index into the model's installed files. Its condition holds throughout `run`.
    pub config: usize,
    /// Whether `find_package` searches the file's name.
    pub name_is_searched: bool,
    pub directory_is_searched: bool,
    /// The consumer's `find_package(name)`, without `REQUIRED`. Its first directory has the
    /// variables that the config leaves set; there, `Subject::Consumer(name)` is the old value.
    pub run: Build,
    /// What its own files did in that run, rather than those of its dependencies.
    pub own: Own,
    /// Those that the consumer may ask for.
    pub components: Vec<Text>,
    /// Where the config leaves `<name>_FOUND` true.
    pub found: Cond,
    /// What goes wrong in a second search, in the same directory or a sibling, but not in the first.
    pub second_problems: Vec<Problem>,
    /// The targets that a sibling directory lacks after a search of its own, with where.
    pub lost_in_sibling: Vec<(Text, Cond)>,
}

#[derive(Debug, Default)]
pub struct Own {
    /// The files that the config includes, directly or not.
    pub loaded: Vec<Item>,
    /// Indices into the model's installed files: the config, and those that it includes.
    pub files: Vec<usize>,
    /// Indices into the run's targets.
    pub targets: Vec<usize>,
}

/// Something that could not be analysed.
#[derive(Clone, Debug)]
pub struct Gap {
    pub kind: GapKind,
    pub message: String,
    pub when: Cond,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// A stated limit was passed, or a file refused. The run is not clean.
    Limit,
    /// A submodule, download or module that is not there, or a command that is not known.
    Unread,
    /// The project stops here under every setting. The analysis carried on.
    AlwaysFails,
}
