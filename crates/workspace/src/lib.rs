//! Settings, project discovery and the analysis entry point of cmakelint.

pub mod inputs;
pub mod live;
pub mod paths;
mod write;

pub use write::{FileChange, WriteError, write_changes};
