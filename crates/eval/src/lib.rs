//! Evaluates a CMake project, and its consumers, under all settings at once.

pub mod plain;

use std::sync::atomic::AtomicBool;

use cmakelint_model::{Build, Files, Model, Scope, Solver, Store};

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

pub fn evaluate(request: &Request, _files: &dyn Files) -> Model {
    Model {
        store: Store::default(),
        scope: request.scope.clone(),
        project: Build::default(),
        installed: Vec::new(),
        packages: Vec::new(),
        solver: Solver::default(),
        gaps: Vec::new(),
        symbols: None,
        touched: Vec::new(),
        commands: 0,
    }
}

/// What `cmake -P` would print with `message`, up to the first error.
#[derive(Debug, Default)]
pub struct Transcript {
    /// Without the `-- ` of status messages.
    pub messages: Vec<String>,
    pub error: Option<String>,
}

/// Runs the file of a [`Scope::File`] as `cmake -P` would, with nothing left open.
pub fn run_script(_request: &Request, _files: &dyn Files) -> Transcript {
    Transcript::default()
}
