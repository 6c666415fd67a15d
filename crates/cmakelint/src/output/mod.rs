//! Findings in each format. Whatever a project wrote stays text in all of them.

mod ci;
mod human;
mod json;
mod sarif;
mod summary;

use std::io;
use std::path::Path;
use std::sync::Arc;

use cmakelint_edit::Safety;
use cmakelint_lint::{Finding, Location, Severity, style};
use cmakelint_model::Source;
use cmakelint_workspace::{Gap, Lines, Position, Report, paths};
use rustc_hash::FxHashMap;

use crate::terminal::{self, printable};
pub use summary::counted;

/// Messages quote the project, whose words may be of any length. JSON has them whole.
const MAX_MESSAGE: usize = 1000;

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Format {
    /// With the source, the chain, the settings and the remedy
    Human,
    /// One line for each finding
    Concise,
    /// One object with all that is known
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations of GitHub Actions
    Github,
    /// GitLab's Code Quality report
    Gitlab,
    /// JUnit XML, with a failed test for each finding
    Junit,
    /// The lines of PyPI's cmakelint
    Pypi,
}

/// The reports of a run as one.
pub struct Results<'a> {
    /// Sorted, each once.
    pub findings: Vec<&'a Finding>,
    gaps: Vec<&'a Gap>,
    reports: Vec<&'a Report>,
    cwd: &'a Path,
    lines: FxHashMap<*const Source, Lines<'a>>,
}

/// A location as the user counts it.
struct Place {
    file: String,
    start: Position,
    end: Position,
}

impl<'a> Results<'a> {
    pub fn new(reports: impl IntoIterator<Item = &'a Report>, cwd: &'a Path) -> Self {
        let reports: Vec<_> = reports.into_iter().collect();
        let mut findings: Vec<_> = reports.iter().flat_map(|report| &report.findings).collect();
        findings.sort_by(|a, b| a.order().cmp(&b.order()));
        findings.dedup_by(|a, b| a.order() == b.order());
        let gaps: Vec<_> = reports.iter().flat_map(|report| &report.gaps).collect();
        let notes = findings.iter().flat_map(|finding| &finding.related).map(|note| &note.location);
        let locations = findings.iter().map(|finding| &finding.location).chain(notes);
        let mut lines = FxHashMap::default();
        for Location { source, .. } in locations.chain(gaps.iter().flat_map(|gap| &gap.location)) {
            lines.entry(Arc::as_ptr(source)).or_insert_with(|| Lines::new(&source.bytes));
        }
        Self { findings, gaps, reports, cwd, lines }
    }

    /// Writes the findings on standard output.
    pub fn print(&self, format: Format) -> io::Result<()> {
        let each = |line: &dyn Fn(&Finding) -> String| {
            self.findings.iter().map(|finding| line(finding)).collect::<String>()
        };
        let text: String = match format {
            Format::Human => {
                let renderer = human::renderer(terminal::has_colour());
                return terminal::print_coloured(&each(&|finding| {
                    human::finding(self, finding, &renderer)
                }));
            }
            Format::Concise => each(&|finding| self.concise_line(finding)),
            Format::Pypi => each(&|finding| {
                pypi_line(
                    &self.file(&finding.location.path),
                    self.lines(&finding.location),
                    finding,
                )
            }),
            Format::Github => each(&|finding| ci::github(self, finding)),
            Format::Junit => ci::junit(self),
            Format::Gitlab => terminal::json(&ci::gitlab(self))?,
            Format::Sarif => terminal::json(&sarif::log(self))?,
            Format::Json => terminal::json(&self.json())?,
        };
        terminal::print(text)
    }

    fn lines(&self, location: &Location) -> &Lines<'a> {
        &self.lines[&Arc::as_ptr(&location.source)]
    }

    fn file(&self, path: &Path) -> String {
        paths::shown(path, self.cwd)
    }

    fn place(&self, location: &Location) -> Place {
        let lines = self.lines(location);
        Place {
            file: self.file(&location.path),
            start: lines.position(location.span.start),
            end: lines.position(location.span.end),
        }
    }

    /// `FILE:LINE:COLUMN`.
    fn spelt(&self, location: &Location) -> String {
        let Place { file, start, .. } = self.place(location);
        format!("{}:{}:{}", line_start(&file), start.line, start.column)
    }

    fn concise_line(&self, finding: &Finding) -> String {
        let (place, severity) = (self.spelt(&finding.location), severity_name(finding.severity));
        format!("{place}: {severity}[{}]: {}\n", finding.rule.name, printable(&sentence(finding)))
    }

    /// The message, then a line for the remedy and for each note.
    fn paragraph(&self, finding: &Finding) -> String {
        let help = finding.help.iter().map(|help| format!("help: {help}"));
        let notes = finding
            .related
            .iter()
            .map(|note| format!("{}: {}", self.spelt(&note.location), note.message));
        let lines = std::iter::once(sentence(finding)).chain(help).chain(notes);
        lines
            .map(|line| printable(&shorten(&line, 2 * MAX_MESSAGE)).into_owned())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// `PATH:LINE: MESSAGE [CATEGORY]`.
pub fn pypi_line(file: &str, lines: &Lines, finding: &Finding) -> String {
    let line = if style::concerns_whole_file(finding.rule) {
        0
    } else {
        lines.number(finding.location.span.start)
    };
    format!(
        "{}:{line}: {} [{}]\n",
        line_start(file),
        printable(&sentence(finding)),
        finding.rule.name
    )
}

/// A file's name, fit to start a line of a log, where `::` would start a command to the runner.
fn line_start(file: &str) -> String {
    format!("{}{}", if file.trim_start().starts_with("::") { "./" } else { "" }, printable(file))
}

/// The message with the settings under which it happens.
fn sentence(finding: &Finding) -> String {
    let message = shorten(&finding.message, MAX_MESSAGE);
    if finding.when.is_empty() {
        return message;
    }
    let flags: Vec<_> = finding.when.iter().map(|change| change.flag.as_str()).collect();
    format!("{message} (when: {})", flags.join(", "))
}

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

fn safety_name(safety: Safety) -> &'static str {
    match safety {
        Safety::Safe => "safe",
        Safety::Unsafe => "unsafe",
    }
}

/// Cuts `text` between words.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => {
            format!("{}…", text[..end].rsplit_once(' ').map_or(&text[..end], |(words, _)| words))
        }
        None => text.to_owned(),
    }
}
