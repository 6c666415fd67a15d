//! One module for each command.

pub mod check;
pub mod completions;
pub mod daemon;
pub mod explain;
pub mod generate;
pub mod graph;
pub mod lsp;
pub mod man;
pub mod verify;
