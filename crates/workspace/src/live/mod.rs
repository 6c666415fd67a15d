//! Keeps a check current as files and unsaved buffers change. The daemon and the language server
//! are its two faces.
//!
//! Each round is an ordinary [`Run`](crate::Run), so it finds what the command line finds; only
//! the projects that a change bears on are analysed again.

mod engine;
mod flags;
mod interest;
mod memory;
mod moves;
mod preview;
mod watch;

pub use engine::{Buffer, Engine, Event, Options, Update};
pub use memory::{Project, identity};
pub use preview::Preview;
pub use watch::WatchError;
