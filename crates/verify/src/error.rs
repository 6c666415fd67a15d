//! The steps of a shipment, and how they fail.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// One run of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    ProducerConfigure,
    ProducerBuild,
    ProducerInstall,
    ConsumerConfigure,
    ConsumerBuild,
    ConsumerRun,
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::ProducerConfigure => "producer-configure",
            Self::ProducerBuild => "producer-build",
            Self::ProducerInstall => "producer-install",
            Self::ConsumerConfigure => "consumer-configure",
            Self::ConsumerBuild => "consumer-build",
            Self::ConsumerRun => "consumer-run",
        })
    }
}

/// Why a package was not proved.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{step} failed:\n{output}")]
    Failed { step: Step, output: String },
    #[error("the project installs no package config and no .pc file")]
    NoPackage,
    #[error("cannot find `{}`; install CMake, or name it with --cmake", .0.display())]
    NoCmake(PathBuf),
    #[error("interrupted")]
    Interrupted,
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

impl Error {
    /// Whether the project could not be configured for want of a package or a compiler.
    pub fn is_lack(&self) -> bool {
        const SIGNS: [&str; 6] = [
            "Could not find a package configuration file",
            "Could NOT find",
            "A required package was not found",
            "required packages were not found",
            "_COMPILER could be found",
            "Failed to find",
        ];
        let Self::Failed { step: Step::ProducerConfigure, output } = self else { return false };
        // Optional packages are missed in the same words, but in status lines.
        let mut errors = output.lines().filter(|line| line.starts_with("  "));
        errors.any(|line| SIGNS.iter().any(|sign| line.contains(sign)))
    }

    pub(crate) fn at<E: Into<io::Error>>(path: &Path) -> impl FnOnce(E) -> Self {
        move |source| Self::Io { path: path.to_owned(), source: source.into() }
    }
}
