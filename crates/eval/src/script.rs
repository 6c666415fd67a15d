//! Runs one file as `cmake -P` does, so that tests can hold the evaluator to real CMake.

use cmakelint_model::{Cond, Files, Store};

use crate::Request;
use crate::disk::Disk;
use crate::machine::Machine;
use crate::state::toolchain;

/// What `cmake -P` would print with `message`, up to the first error.
#[derive(Debug, Default)]
pub struct Transcript {
    /// Without the `-- ` of status messages.
    pub messages: Vec<String>,
    pub error: Option<String>,
}

/// Runs the file of a lone file's scope as `cmake -P` would, with nothing left open.
pub fn run_script(request: &Request, files: &dyn Files) -> Transcript {
    let store = Store::default();
    let request = Request { scope: request.scope.clone(), defaults: true, ..*request };
    let disk = Disk::new(&request.scope, &store, files);
    toolchain::declare(&store, request.defines, true);
    let mut machine = Machine::new(&store, &disk, &request, Cond::TRUE);
    machine.transcript = Some(Transcript::default());
    machine.configure();
    machine.transcript.unwrap_or_default()
}
