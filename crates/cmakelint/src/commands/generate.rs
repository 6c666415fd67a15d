//! `cmakelint generate`.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::input_args::InputArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The project's directory
    #[arg(default_value = ".")]
    path: PathBuf,

    #[command(flatten)]
    inputs: InputArgs,
}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`generate` is not available yet")
}
