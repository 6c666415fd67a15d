//! Boolean conditions over inputs, and the nearest setting that satisfies one.
//!
//! Conditions are nodes of a binary decision diagram. Each operation has a small budget. When it
//! runs out, an operand is replaced by a fresh atom that is defined to equal it. That hides
//! structure from later operations but loses no meaning: the [`Solver`] reads the definitions.

mod diagram;
mod formula;
mod logic;
mod solver;

pub use diagram::{Atom, Cond};
pub use formula::Formula;
pub use logic::{Logic, Prior};
pub use solver::{Outcome, Setting, Solver};

#[cfg(test)]
mod tests;
