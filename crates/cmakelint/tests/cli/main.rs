//! Runs the real binary, as a user would.

// Clippy excuses `unwrap` in test functions, but not in their helpers.
#![allow(clippy::unwrap_used)]

mod pypi;
mod scratch;
