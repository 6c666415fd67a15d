//! `cmakelint [PATH...]`: checks projects, files of them, or install prefixes.

mod baseline;
mod fixing;

use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use cmakelint_edit::Safety;
use cmakelint_model::GapKind;
use cmakelint_workspace::baseline::Update;
use cmakelint_workspace::{Checked, Flags, OneShot, Run, paths, read};

use crate::input_args::InputArgs;
use crate::output::{Format, Results, counted};
use crate::rule_args::RuleArgs;
use crate::{COULD_NOT_RUN, pypi, terminal};
use fixing::Fixing;

#[derive(clap::Args, Default, PartialEq)]
pub struct Args {
    /// Projects, files of them, install prefixes or installed configs; `-` for standard input [default: .]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    pypi: pypi::Args,
}

// The flags that PyPI's cmakelint does not have.
#[derive(clap::Args, Default, PartialEq)]
struct Options {
    /// How to print the findings [default: human]
    #[arg(long)]
    format: Option<Format>,

    /// Read this file's content from standard input
    #[arg(long, value_name = "PATH", conflicts_with = "fix")]
    stdin_filename: Option<PathBuf>,

    /// Apply the safe fixes, and report what is left
    #[arg(long, help_heading = "Fixes")]
    fix: bool,

    /// Print the fixes as a patch, and change nothing
    #[arg(long, help_heading = "Fixes", conflicts_with = "format")]
    diff: bool,

    /// With --fix or --diff, take the fixes that may change a working build, too
    #[arg(long, help_heading = "Fixes")]
    unsafe_fixes: bool,

    /// A prefix that holds dependencies of the installed package
    #[arg(long, value_name = "DIR", help_heading = "Installed packages")]
    prefix_path: Vec<PathBuf>,

    /// The directory under which the prefix is staged
    #[arg(long, value_name = "DIR", help_heading = "Installed packages")]
    destdir: Option<PathBuf>,

    #[command(flatten)]
    rules: RuleArgs,

    /// Accept today's findings: write them to the baseline
    #[arg(long, conflicts_with_all = ["diff", "prune_baseline", "format"])]
    write_baseline: bool,

    /// Drop from the baseline the findings that are gone
    #[arg(long, conflicts_with = "diff")]
    prune_baseline: bool,

    #[command(flatten)]
    inputs: InputArgs,
}

pub fn run(Args { paths, options, pypi }: Args) -> anyhow::Result<ExitCode> {
    let cwd = std::env::current_dir().context("cannot find the working directory")?;
    let pypi = match pypi.settings() {
        Ok(settings) => settings,
        Err(stop) => return Ok(stop.report()),
    };
    let is_switching =
        pypi.is_some() && cmakelint_workspace::settings::nearest_file(&cwd).is_none();
    if let Some(settings) = pypi.filter(|_| {
        is_switching && options == Options::default() && !paths.iter().any(|path| path.is_dir())
    }) {
        return pypi::run(&paths, settings);
    }

    let mut run = options.prepare(cwd, pypi)?;
    let paths = targets(paths, options.stdin_filename.as_deref(), &mut run)?;
    let analyst = &mut *ManuallyDrop::<OneShot>::default();
    let mut checked = run.check(&paths, analyst)?;

    let safety = if options.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let fixing = match options {
        Options { diff: true, .. } => fixing::print(&mut run, &mut checked, safety, analyst)?,
        Options { fix: true, .. } => fixing::write(&run, &mut checked, safety, analyst)?,
        _ => Fixing::Done,
    };
    if options.write_baseline {
        baseline::update(&mut checked, Update::Accept, &run.cwd)?;
    } else if options.prune_baseline {
        baseline::update(&mut checked, Update::Prune, &run.cwd)?;
    }

    let results = Results::new(checked.iter().map(|checked| &checked.report), &run.cwd);
    let format = options.format.unwrap_or(if is_switching { Format::Pypi } else { Format::Human });
    if !options.diff {
        results.print(format)?;
    }
    note_totals(&results, pypi.filter(|_| format == Format::Pypi), fixing);
    Ok(match fixing {
        Fixing::Blocked => ExitCode::from(COULD_NOT_RUN),
        Fixing::Done if !checked.iter().any(fails) => ExitCode::SUCCESS,
        Fixing::Done | Fixing::Printed => ExitCode::FAILURE,
    })
}

impl Options {
    fn prepare(&self, cwd: PathBuf, pypi: Option<pypi::Settings>) -> anyhow::Result<Run> {
        let flags = Flags {
            style: pypi.map(|settings| settings.style),
            new_baseline: self.write_baseline,
            ..self.rules.clone().flags(self.inputs.clone())?
        };
        let prefix_path = self.prefix_path.iter().map(|path| directory(path));
        Ok(Run {
            prefix_path: prefix_path.collect::<Result<_, _>>()?,
            destdir: self.destdir.as_deref().map(directory).transpose()?,
            cwd,
            flags,
            ..Run::default()
        })
    }
}

fn note_totals(results: &Results, pypi: Option<pypi::Settings>, fixing: Fixing) {
    match pypi {
        Some(settings) => {
            results.note_gaps();
            settings.note_total(results.findings.len());
        }
        None if fixing == Fixing::Printed => {
            results.note_gaps();
            terminal::note(&format!("It leaves {}.", counted(results.findings.len(), "finding")));
        }
        None => results.note_summary(),
    }
}

fn fails(Checked { report, settings, .. }: &Checked) -> bool {
    report.findings.iter().any(|finding| finding.severity <= settings.fail_on)
        || report.gaps.iter().any(|gap| gap.kind == GapKind::Limit)
}

fn directory(path: &Path) -> anyhow::Result<PathBuf> {
    anyhow::ensure!(path.is_dir(), "{}: there is no such directory", path.display());
    Ok(paths::absolute(path)?)
}

/// The absolute paths to check. Standard input becomes a file of the run's overlay.
fn targets(
    mut paths: Vec<PathBuf>,
    stdin_name: Option<&Path>,
    run: &mut Run,
) -> anyhow::Result<Vec<PathBuf>> {
    let has_dash = paths.extract_if(.., |path| path.as_os_str() == "-").count() > 0;
    if has_dash || stdin_name.is_some() {
        let path = paths::absolute(stdin_name.unwrap_or(Path::new("-")))?;
        let bytes = read::stream(io::stdin().lock(), 0).context("standard input")?;
        run.overlay.insert(path.clone(), cmakelint_workspace::source(&path, bytes));
        paths.push(path);
    }
    if paths.is_empty() {
        paths.push(run.destdir.clone().unwrap_or_else(|| run.cwd.clone()));
    }
    paths.iter().map(|path| Ok(paths::absolute(&run.cwd.join(path))?)).collect()
}
