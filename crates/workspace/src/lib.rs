//! Settings, project discovery and the analysis entry point of cmakelint.
//!
//! [`discover`] turns paths into scopes, [`analyze`] evaluates and checks one, and [`fix()`] applies
//! proposals in memory. [`Run`] does all of it for a command line.

mod analyze;
pub mod baseline;
pub mod discover;
mod disk;
mod error;
mod fix;
mod generation;
pub mod inputs;
mod lines;
pub mod live;
pub mod parallel;
pub mod paths;
mod patterns;
pub mod read;
pub mod rules;
mod run;
pub mod settings;
mod sift;
pub mod suppression;
mod vendored;
mod write;

pub use analyze::{Analysis, Gap, Job, Report, analyze};
pub use disk::{Disk, Overlay, ParseCache, Seen, source};
pub use error::Error;
pub use fix::{Fixed, fix};
pub use generation::Generation;
pub use lines::{Lines, Position};
pub use run::{Analyst, Checked, OneShot, Run};
pub use settings::{Flags, Settings};
pub use write::{FileChange, WriteError, write_changes};
