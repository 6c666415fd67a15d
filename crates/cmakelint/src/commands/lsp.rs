//! `cmakelint lsp`: the language server.

use std::process::ExitCode;

use anyhow::Context;
use cmakelint_lsp::Ending;

use crate::input_args::InputArgs;
use crate::rule_args::RuleArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Speak the language server protocol on standard input and output, which is the default
    #[arg(long)]
    stdio: bool,

    #[command(flatten)]
    rules: RuleArgs,

    #[command(flatten)]
    inputs: InputArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let cwd = std::env::current_dir().context("cannot find the working directory")?;
    Ok(match cmakelint_lsp::serve(cwd, args.rules.flags(args.inputs)?)? {
        Ending::Orderly => ExitCode::SUCCESS,
        Ending::Abrupt => ExitCode::FAILURE,
    })
}
