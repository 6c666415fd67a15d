//! Boolean conditions over inputs, and the nearest setting that satisfies one.
//!
//! Conditions are nodes of a binary decision diagram. An operand that has grown large is
//! replaced by its name: a fresh atom that is defined to equal it. So each operation is cheap and
//! no meaning is lost. Tests for contradiction look through names within a budget, and the
//! [`Solver`] does so fully.

mod diagram;
mod formula;
mod import;
mod logic;
mod refute;
mod search;
mod solver;

pub use diagram::{Atom, Cond, Prior};
pub use formula::Formula;
pub use logic::Logic;
pub use solver::{Outcome, Setting, Solver};

#[cfg(test)]
mod tests;
