//! Evaluates a CMake project, and its consumers, under all settings at once.

mod analysis;
mod code;
mod commands;
mod consumer;
mod disk;
mod language;
mod limits;
mod machine;
mod modules;
pub mod plain;
mod script;
mod state;

use std::sync::atomic::AtomicBool;

use cmakelint_model::Scope;

pub use analysis::evaluate;
pub use script::{Transcript, run_script};

/// The stack that [`evaluate`] needs to reach its limits on depth.
pub const STACK_SIZE: usize = 256 << 20;

pub struct Request<'a> {
    pub scope: Scope,
    /// Cache entries that are fixed, as by `-D`. A name may be `NAME:TYPE`.
    pub defines: &'a [(String, String)],
    /// Whether options that are not given take their defaults, on Linux with GCC.
    pub defaults: bool,
    /// Whether to record [`Model::symbols`].
    pub symbols: bool,
    /// Whether to run a consumer of each installed config, for [`Model::packages`].
    pub consumers: bool,
    /// Once it is set, the evaluation ends soon, and its result means nothing.
    pub cancel: Option<&'a AtomicBool>,
}

impl Request<'_> {
    /// All settings open, with consumers and without symbols.
    pub fn new(scope: Scope) -> Self {
        Self { scope, defines: &[], defaults: false, symbols: false, consumers: true, cancel: None }
    }
}
