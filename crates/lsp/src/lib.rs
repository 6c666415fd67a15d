//! The language server: turns the protocol into calls of the engine and of the editor queries, and
//! their results back. It knows nothing of CMake.

mod actions;
mod answers;
mod capabilities;
mod diagnostics;
mod documents;
mod edits;
mod events;
mod guard;
mod markup;
mod positions;
mod server;
mod session;

use std::io;
use std::path::PathBuf;

use cmakelint_workspace::Flags;
use tower_lsp::LspService;

pub use guard::Ending;
use guard::Guard;
use server::Server;

/// Only code actions take time; this many leave room for all other requests.
const MAX_PENDING_REQUESTS: usize = 64;

/// Serves one client on standard input and output.
pub fn serve(cwd: PathBuf, flags: Flags) -> io::Result<Ending> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let ending = runtime.block_on(async {
        let (service, socket) = LspService::new(|client| Server::new(client, cwd, flags));
        let (service, ended) = Guard::new(service);
        let transport = tower_lsp::Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
        tokio::select! {
            biased;
            ending = ended => ending.unwrap_or(Ending::Abrupt),
            () = transport.concurrency_level(MAX_PENDING_REQUESTS).serve(service) => Ending::Abrupt,
        }
    });
    // A read of standard input cannot be cancelled.
    runtime.shutdown_background();
    Ok(ending)
}
