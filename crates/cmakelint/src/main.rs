//! The `cmakelint` command: reads the arguments and runs one command.

mod cli;
mod commands;
mod diff;
mod input_args;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status of a run that could not do its job.
const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
    let cli = Cli::parse();
    terminal::log_at(cli.verbose);
    cli.run().unwrap_or_else(|error| {
        terminal::error(&format!("{error:#}"));
        ExitCode::from(COULD_NOT_RUN)
    })
}
