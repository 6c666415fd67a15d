//! `cmakelint daemon`: checks again, and generates again, on every change.

mod news;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use cmakelint_model::Scope;
use cmakelint_workspace::live::{Engine, Event, Options, Update};
use cmakelint_workspace::{Generation, Job, discover, paths, write_changes};

use crate::input_args::InputArgs;
use crate::rule_args::RuleArgs;
use news::{Format, News};

#[derive(clap::Args)]
pub struct Args {
    /// The project's directory
    #[arg(default_value = ".")]
    path: PathBuf,

    /// How to print what is new and what is resolved
    #[arg(long, default_value = "human")]
    format: Format,

    /// Keep the generated package files current
    #[arg(long)]
    generate: bool,

    #[command(flatten)]
    rules: RuleArgs,

    #[command(flatten)]
    inputs: InputArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        // A signal is heard only between rounds, so none interrupts a write.
        tokio::select! {
            biased;
            signal = stop_signal() => signal?,
            failure = follow(args) => failure?,
        }
        Ok(ExitCode::SUCCESS)
    })
}

async fn stop_signal() -> io::Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    tokio::select! {
        interrupt = tokio::signal::ctrl_c() => interrupt,
        _ = terminate.recv() => Ok(()),
    }
}

async fn follow(Args { path, format, generate, rules, inputs }: Args) -> anyhow::Result<()> {
    let cwd = std::env::current_dir().context("cannot find the working directory")?;
    let roots = vec![paths::absolute(&path)?];
    let mut news = News::new(format, cwd.clone());
    let (engine, mut events) =
        Engine::start(Options { cwd, flags: rules.flags(inputs)?, for_editor: false })?;
    engine.set_roots(roots.clone());
    let mut has_begun = false;
    while let Some(event) = events.recv().await {
        let mut update = match event {
            Event::Started => continue,
            Event::Updated(update) => update,
            Event::WatchFailed(error) => return Err(error.into()),
        };
        if !has_begun
            && update.checked.is_empty()
            && let Some(error) = update.errors.pop()
        {
            return Err(error.into());
        }
        has_begun = true;
        let mut errors: Vec<_> = update.errors.iter().map(ToString::to_string).collect();
        let written = if generate { regenerate(&update, &mut errors) } else { Vec::new() };
        news.errors(errors)?;
        if written.is_empty() {
            news.findings(update.checked)?;
        } else {
            // These findings are out of date already.
            news.generated(&written)?;
            written.into_iter().for_each(|path| engine.saved(path));
            engine.set_roots(roots.clone());
        }
    }
    bail!("the engine has stopped; please report this bug")
}

/// Returns the files that had to be written.
fn regenerate(update: &Update, errors: &mut Vec<String>) -> Vec<PathBuf> {
    let write = |job: Job| -> anyhow::Result<Vec<PathBuf>> {
        let changes = Generation::of_project(job)?.unless_conflicts()?;
        write_changes(discover::root(job.scope), &changes)?;
        Ok(changes.into_iter().map(|change| change.path).collect())
    };
    let mut written = Vec::new();
    for checked in update.checked.iter().filter(|it| matches!(it.scope, Scope::Project { .. })) {
        match write(Job::new(&checked.scope, &checked.settings)) {
            Ok(paths) => written.extend(paths),
            Err(error) => errors.push(format!("nothing was generated: {error}")),
        }
    }
    written
}
