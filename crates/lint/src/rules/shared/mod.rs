//! What the rules about the project's own code have in common.

pub mod code;
pub mod condition;
pub mod settings;
pub mod spelling;
