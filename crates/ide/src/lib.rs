//! Answers an editor's questions from a project's model. Knows nothing of the protocol.
//!
//! Each question is a method of [`View`]. Syntax tells what is written now, in code that never ran
//! too; the model tells what only evaluation can, and may be a few keystrokes old.

mod callable;
mod completion;
mod facts;
mod hover;
mod links;
mod occurrences;
mod outline;
mod prose;
mod rename;
mod scope;
mod shift;
mod signature;
mod symbol;
mod view;
mod words;

pub use completion::{Completion, Completions};
pub use outline::{Declaration, Fold};
pub use prose::{Block, Inline};
pub use rename::RenameError;
pub use signature::Signature;
pub use symbol::Kind;
pub use view::{Document, Location, View};
