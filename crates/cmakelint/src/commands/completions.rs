//! `cmakelint completions`.

use std::process::ExitCode;

use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "cmakelint", &mut script);
    terminal::print(script)?;
    Ok(ExitCode::SUCCESS)
}
