//! The language itself: control flow, calls, expansion and conditions.

mod arguments;
mod calls;
mod compare;
mod condition;
mod definitions;
mod expand;
mod flow;
mod lift;
mod loops;
mod matching;
mod opaque;
mod operator;
mod parameters;
mod policies;
mod predicates;

pub use arguments::{Keyed, States};
pub use definitions::Callee;
pub use flow::Frame;
pub use policies::Policies;
