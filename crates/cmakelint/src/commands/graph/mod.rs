//! `cmakelint graph`: the targets, their links, and what the options bring.

mod conditions;
mod data;
mod declutter;
mod diagram;
mod options;
mod read;
mod text;
mod why;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use cmakelint_model::Model;
use cmakelint_workspace::{Flags, Job, Settings, discover, paths};
use serde::Serialize;

use self::conditions::Conditions;
use self::data::Graph;
use crate::input_args::InputArgs;
use crate::terminal;

/// How many of the parts that were not analysed are named.
const MAX_GAPS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The project's directory
    #[arg(default_value = ".")]
    path: PathBuf,

    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Show only this target and what it links
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,

    /// Draw programs, unused vendored libraries and implied links too
    #[arg(long)]
    all: bool,

    /// Show the lines that make target A link B
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, conflicts_with_all = ["target", "all"])]
    why: Vec<String>,

    /// List the options, with the packages, targets and downloads that each brings
    #[arg(long, conflicts_with_all = ["target", "all", "why", "defaults"])]
    options: bool,

    #[command(flatten)]
    inputs: InputArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Dot,
    Mermaid,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let is_picture = matches!(args.format, Format::Dot | Format::Mermaid);
    if is_picture && (args.options || !args.why.is_empty()) {
        bail!("`--options` and `--why` are written as text or JSON, not as a picture");
    }
    let cwd = std::env::current_dir()?;
    let model = load(&args, &cwd)?;
    let conditions = Conditions::new(&model, args.format != Format::Json);
    let mut graph = Graph::new(&model, &conditions);
    tracing::info!(targets = graph.targets.len(), "built the graph");
    if args.options {
        let table = options::Table::new(&model, &graph);
        return print(args.format, &table, options::Table::lines);
    }
    if let [from, to] = &args.why[..] {
        let ends = [&*graph.find(from)?, &*graph.find(to)?];
        let Some(chain) = why::Chain::find(&graph, &model, &conditions, ends, &cwd) else {
            terminal::note(&format!("`{from}` does not link `{to}` under these settings"));
            return Ok(ExitCode::FAILURE);
        };
        return print(args.format, &chain, why::Chain::lines);
    }
    if !args.target.is_empty() {
        graph.narrow(args.target.iter().map(|name| graph.find(name)).collect::<Result<_>>()?);
    }
    if graph.targets.is_empty() {
        terminal::note("the project has no targets");
    }
    if is_picture && !args.all {
        declutter::declutter(&mut graph, !args.target.is_empty());
    }
    let lines = match args.format {
        Format::Text | Format::Json => text::lines,
        Format::Dot => diagram::dot,
        Format::Mermaid => diagram::mermaid,
    };
    print(args.format, &graph, lines)
}

fn load(args: &Args, cwd: &Path) -> Result<Model> {
    let path = paths::absolute(&args.path)?;
    let scope = discover::project(&path, cwd)?;
    let flags = Flags { inputs: args.inputs.clone().into(), ..Flags::default() };
    let settings = Settings::find(discover::subject(&scope), &flags)?;
    let model = Job::new(&scope, &settings).evaluate()?;
    for gap in model.gaps.iter().take(MAX_GAPS) {
        let step = model.store.last_step(gap.origin);
        let place = step.map(|step| why::Line::at(&model.store, step.site, cwd));
        let place = place.map_or(String::new(), |line| format!("{}:{}: ", line.file, line.line));
        terminal::note(&format!("the graph may be incomplete: {place}{}", gap.message));
    }
    if model.gaps.len() > MAX_GAPS {
        terminal::note(&format!("{} more parts were not analysed", model.gaps.len() - MAX_GAPS));
    }
    Ok(model)
}

fn print<T: Serialize>(
    format: Format,
    result: &T,
    lines: fn(&T) -> Vec<String>,
) -> Result<ExitCode> {
    terminal::print(if format == Format::Json {
        terminal::json(result)?
    } else {
        lines(result).iter().map(|line| format!("{}\n", terminal::printable(line))).collect()
    })?;
    Ok(ExitCode::SUCCESS)
}
