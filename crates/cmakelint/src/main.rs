//! The `cmakelint` command: reads the arguments and runs one command.

mod cli;
mod commands;
mod diff;
mod input_args;
mod output;
mod pypi;
mod rule_args;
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
    let outcome = std::panic::catch_unwind(|| cli.run()).unwrap_or_else(|_| {
        Err(anyhow::anyhow!(
            "cmakelint failed; please report this bug, with the command line and the lines above"
        ))
    });
    outcome.unwrap_or_else(|error| {
        terminal::error(&format!("{error:#}"));
        ExitCode::from(COULD_NOT_RUN)
    })
}
