//! `cmakelint man`.

use std::process::ExitCode;

use crate::terminal;

pub fn run(command: clap::Command) -> anyhow::Result<ExitCode> {
    let mut page = Vec::new();
    clap_mangen::Man::new(command).render(&mut page)?;
    terminal::print(page)?;
    Ok(ExitCode::SUCCESS)
}
