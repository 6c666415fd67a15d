//! Why a check could not run.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    #[error("{}:{line}: {problem}", path.display())]
    Line { path: PathBuf, line: usize, problem: String },
    #[error("cmakelint failed while analysing {}; please report this bug, with those files if you can", .0.display())]
    Panic(PathBuf),
    #[error("the analysis was cancelled")]
    Cancelled,
}

impl Error {
    /// The file or directory at fault.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File { path, .. } | Self::Line { path, .. } | Self::Panic(path) => Some(path),
            Self::Cancelled => None,
        }
    }

    pub(crate) fn file(path: &Path, problem: impl ToString) -> Self {
        Self::File { path: path.into(), problem: problem.to_string() }
    }
}
