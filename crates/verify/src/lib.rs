//! Proves a package by shipping it to a consumer with real CMake.
//!
//! [`Shipment::ship`] configures, builds and installs a copy of a project. It then deletes the
//! copy and the build tree and moves the prefix, as if to another machine. The resulting
//! [`Package`] serves a given consumer, or one made up for each of its targets and `.pc` files.

mod contents;
mod copy;
mod error;
mod package;
mod runner;
mod shipment;
mod toolchain;

pub use error::{Error, Step};
pub use package::{Package, Proof};
pub use runner::Runner;
pub use shipment::Shipment;
