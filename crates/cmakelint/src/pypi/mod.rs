//! Stands in for PyPI's `cmakelint`: its flags, its output and its exit statuses.

mod rc;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use cmakelint_lint::style::{self, Filter, Options};
use cmakelint_workspace::{Lines, discover, parallel, read};

use crate::output::pypi_line;
use crate::terminal;
use rc::Rc;

const USAGE_ERROR: u8 = 32;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "PyPI's cmakelint (each turns the style checks on)")]
#[group(id = "pypi")]
pub struct Args {
    /// Turn categories off and on, as in -whitespace,+whitespace/eol; if empty, list them
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    filter: Option<String>,

    /// Read this file instead of .cmakelintrc; None for no file
    #[arg(long, value_name = "PATH")]
    config: Option<PathBuf>,

    /// The unit of indentation [default: 2]
    #[arg(long, value_name = "N")]
    spaces: Option<String>,

    /// The longest line [default: 80]
    #[arg(long, value_name = "N")]
    linelength: Option<String>,

    /// Leave out a total of zero
    #[arg(long)]
    quiet: bool,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub style: Options,
    quiet: bool,
}

/// Why the run ends before it checks anything.
pub enum Stop {
    ListCategories,
    Usage(String),
}

impl<E: std::error::Error> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Usage(error.to_string())
    }
}

impl Stop {
    pub fn report(self) -> ExitCode {
        match self {
            Self::ListCategories => {
                let mut names: Vec<_> =
                    style::rules().map(|rule| format!("        {}", rule.name)).collect();
                names.sort();
                terminal::note(&names.join("\n"));
                ExitCode::SUCCESS
            }
            Self::Usage(reason) => {
                terminal::note(&format!(
                    "Usage: cmakelint [OPTIONS] [FILE...]; see --help\nFATAL ERROR: {reason}"
                ));
                ExitCode::from(USAGE_ERROR)
            }
        }
    }
}

impl Args {
    /// `None` unless a flag or a configuration file asks for the style checks.
    pub fn settings(&self) -> Result<Option<Settings>, Stop> {
        if self.filter.as_deref() == Some("") {
            return Err(Stop::ListCategories);
        }
        let rc = match Rc::find(self.config.as_deref())? {
            None if *self == Self::default() => return Ok(None),
            rc => rc.unwrap_or_default(),
        };
        let number = |name: &str, text: Option<&str>, default: usize| match text
            .map(|text| text.trim().parse::<u16>())
        {
            None => Ok(default),
            Some(parsed) => parsed
                .map(usize::from)
                .map_err(|_| Stop::Usage(format!("{name} expects an integer value"))),
        };
        let defaults = Options::default();
        let style = Options {
            filter: Filter::ALL
                .apply(rc.get("filter").unwrap_or_default())?
                .apply(self.filter.as_deref().unwrap_or_default())?,
            indent: number("spaces", self.spaces.as_deref().or(rc.get("spaces")), defaults.indent)?,
            // The original lets the file win here, and projects that pass it may rely on that.
            line_length: number(
                "linelength",
                rc.get("linelength").or(self.linelength.as_deref()),
                defaults.line_length,
            )?,
        };
        Ok(Some(Settings { style, quiet: self.quiet || rc.has("quiet") }))
    }
}

impl Settings {
    pub fn note_total(self, total: usize) {
        if total > 0 || !self.quiet {
            terminal::note(&format!("Total Errors: {total}"));
        }
    }
}

/// Checks only the style of the files, in the order given.
pub fn run(files: &[PathBuf], settings: Settings) -> anyhow::Result<ExitCode> {
    let default = [PathBuf::from(discover::LISTFILE)];
    let files = match files {
        [] if default[0].is_file() => &default,
        [] => return Ok(Stop::Usage("No files were specified!".into()).report()),
        files => files,
    };
    let (mut report, mut total) = (String::new(), 0);
    for result in parallel::map(files, |path| check(path, &settings.style)) {
        let (lines, count) = result?;
        report += &lines;
        total += count;
    }
    terminal::print(report)?;
    settings.note_total(total);
    Ok(if total == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The lines for one file, and how many are findings.
fn check(path: &Path, options: &Options) -> anyhow::Result<(String, usize)> {
    let name = path.to_string_lossy();
    if !discover::is_listfile(path) {
        return Ok((format!("Ignoring file: {}\n", terminal::printable(&name)), 0));
    }
    let source =
        cmakelint_workspace::source(path, read::bytes(path).with_context(|| name.to_string())?);
    let lines = Lines::new(&source.bytes);
    let findings = style::check(path, &source, options);
    let line = |finding| pypi_line(&name, &lines, finding);
    Ok((findings.iter().map(line).collect(), findings.len()))
}
