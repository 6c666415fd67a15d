//! The shape of the command line.

use std::process::ExitCode;

use clap::{ArgAction, CommandFactory, Parser, Subcommand};

use crate::commands::{check, completions, daemon, explain, generate, graph, lsp, man, verify};

/// Finds, fixes and prevents what breaks the consumers of a CMake package.
#[derive(Parser)]
#[command(name = "cmakelint", version, args_override_self = true, infer_long_args = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    check: check::Args,

    /// Log what is being done on standard error; repeat for more
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Logging")]
    pub verbose: u8,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check a project, files of one, or an install prefix (the default)
    Check(Box<check::Args>),
    /// Print the target graph
    Graph(graph::Args),
    /// Write the packaging that a project lacks
    Generate(generate::Args),
    /// Prove the package with real CMake
    Verify(verify::Args),
    /// Check again, and generate again, on every change
    Daemon(daemon::Args),
    /// Serve an editor on standard input and output
    Lsp(lsp::Args),
    /// Print a rule's documentation, or the list of rules
    Explain(explain::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the manual page
    Man,
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let is_misplaced = self.command.is_some() && self.check != check::Args::default();
        anyhow::ensure!(
            !is_misplaced,
            "a command's flags go after its name; write `./NAME` for a path that is named like a command"
        );
        match self.command.unwrap_or(Command::Check(self.check.into())) {
            Command::Check(args) => check::run(*args),
            Command::Graph(args) => graph::run(args),
            Command::Generate(args) => generate::run(args),
            Command::Verify(args) => verify::run(args),
            Command::Daemon(args) => daemon::run(args),
            Command::Lsp(args) => lsp::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Completions(args) => completions::run(args, Self::command()),
            Command::Man => man::run(Self::command()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Arguments are added late, and a comment on their struct would then replace the summary.
    #[test]
    fn each_command_keeps_its_summary() {
        for command in Cli::command().get_subcommands() {
            let mut built = command.clone();
            built.build();
            assert_eq!(built.get_about(), command.get_about());
        }
    }
}
