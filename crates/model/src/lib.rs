//! What evaluating a CMake project under all of its settings yields.
//!
//! Every fact carries a condition, `when`, and an [`Origin`]. Texts, conditions and origins are
//! small handles into the [`Store`]. A `when` may be unsatisfiable without being `Cond::FALSE`, or
//! hold only in settings that the project rejects: [`Model::solver`] decides.

mod build;
mod files;
mod hole;
mod input;
mod install;
mod memory;
mod model;
mod origin;
pub mod path;
mod pieces;
mod search;
mod setting;
mod sieve;
mod store;
mod symbols;
mod target;
mod text;
mod translation;
mod truth;
mod unions;
mod usage;
mod value;

pub use build::*;
pub use cmakelint_conditions::{Atom, Cond, Formula, Outcome, Setting, Solver};
pub use files::*;
pub use hole::*;
pub use input::*;
pub use install::*;
pub use memory::*;
pub use model::*;
pub use origin::*;
pub use pieces::*;
pub use search::*;
pub use setting::*;
pub use sieve::*;
pub use store::*;
pub use symbols::*;
pub use target::*;
pub use text::*;
pub use translation::*;
pub use truth::{is_off, is_on};
pub use usage::*;
pub use value::*;
