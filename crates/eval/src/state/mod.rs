//! Variables and the cache, whose values are conditional lists.

mod ambient;
mod layers;
pub mod lists;
mod scopes;
mod symbols;
mod texts;
pub mod toolchain;
mod variables;

pub use ambient::{USUAL_SUFFIXES, Use};
pub use layers::Layers;
pub use scopes::Scopes;
