//! The only way in which the analysis sees a disk.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use cmakelint_syntax::{Dialect, Listfile, parse};

use crate::{Store, Text};

/// A file's bytes, parsed on first use.
#[derive(Debug)]
pub struct Source {
    pub bytes: Vec<u8>,
    dialect: Dialect,
    tree: OnceLock<Listfile>,
    /// The same bytes read as a template, for one that is named like a listfile.
    template: OnceLock<Listfile>,
}

impl Source {
    pub fn new(bytes: Vec<u8>, dialect: Dialect) -> Self {
        Self { bytes, dialect, tree: OnceLock::new(), template: OnceLock::new() }
    }

    /// The tree in the dialect that the file's name suggests.
    pub fn tree(&self) -> &Listfile {
        self.tree.get_or_init(|| parse(&self.bytes, self.dialect))
    }

    /// The tree in the dialect that the file's use shows.
    pub fn tree_as(&self, dialect: Dialect) -> &Listfile {
        if dialect == self.dialect {
            return self.tree();
        }
        self.template.get_or_init(|| parse(&self.bytes, dialect))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("there is no such file")]
    Missing,
    /// It is there, but outside the repository, too large, not a regular file or unreadable.
    #[error("{0}")]
    Refused(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
}

/// Paths are absolute and hold no `.` or `..`.
pub trait Files {
    fn read(&self, path: &Path) -> Result<Arc<Source>, ReadError>;
    fn kind(&self, path: &Path) -> Option<FileKind>;
    /// A directory's entries, sorted by name. Symbolic links to directories are left out.
    fn list(&self, directory: &Path) -> Vec<(String, FileKind)>;
    /// Whether the path lies in a submodule or other third-party code.
    fn is_vendored(&self, path: &Path) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A file that the evaluator read.
#[derive(Debug)]
pub struct SourceFile {
    /// On disk.
    pub path: PathBuf,
    /// As the project sees it.
    pub model_path: Text,
    pub source: Arc<Source>,
    /// `Template` if it was an input of `configure_file`.
    pub dialect: Dialect,
    pub vendored: bool,
}

impl SourceFile {
    pub fn tree(&self) -> &Listfile {
        self.source.tree_as(self.dialect)
    }
}

impl Store {
    pub fn add_file(&self, file: SourceFile) -> FileId {
        self.files.push(Box::new(file));
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// Every listfile and template that was read, in the order of first use.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(self.files.iter())
    }
}
