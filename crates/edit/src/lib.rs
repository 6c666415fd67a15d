//! Edits in a file's own style, and the snippets that fixes and the generator share.

pub mod change;
pub mod command;
pub mod snippets;
pub mod style;

pub use change::*;
