//! What the fuzz targets share. `just fuzz` seeds and runs them.

mod mutate;
mod project;

pub use mutate::mutate;
pub use project::{assert_in_bounds, with_project};
