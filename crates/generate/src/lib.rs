//! Writes package files: from a project's model, or for a library that has no CMake build.
//!
//! Nothing here touches the disk. Each generator gives a [`Plan`], which the caller carries out.

mod code;
pub mod foreign;
mod plan;
pub mod project;
mod settings;

pub use plan::{GeneratedFile, Plan, Question, Standing};
pub use settings::{Compatibility, LibraryDescription, PackageSettings};
