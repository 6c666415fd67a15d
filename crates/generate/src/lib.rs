//! Writes a project's package files from its model.

mod settings;

pub use settings::{Compatibility, LibraryDescription, PackageSettings};
