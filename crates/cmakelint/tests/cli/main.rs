//! Runs the real binary, as a user would.

// Clippy excuses `unwrap` in test functions, but not in their helpers.
#![allow(clippy::unwrap_used)]

mod cases;
mod check;
mod fixing;
mod formats;
mod generate;
mod graph;
#[cfg(target_os = "linux")]
mod hostile;
mod live;
mod prefix;
mod pypi;
#[cfg(unix)]
mod safety;
mod samples;
mod saved;
mod scratch;
mod settings;
mod verify;
