//! Boolean conditions over inputs, and the nearest setting that satisfies one.
//!
//! Conditions are nodes of a binary decision diagram. An operand that has grown large is
//! replaced by its name: a fresh atom that is defined to equal it. So each operation is cheap and
//! no meaning is lost. The quick tests for contradiction mostly take a name for an atom like any
//! other, and the [`Solver`] looks through it.

mod diagram;
mod forced;
mod formula;
mod import;
mod logic;
mod search;
mod solver;

pub use diagram::{Atom, Cond, Prior};
pub use formula::Formula;
pub use logic::Logic;
pub use solver::{Outcome, Setting, Solver};

#[cfg(test)]
mod tests;
