//! Comments that silence findings: `# cmakelint: ignore[RULES] reason`, and `ignore-file`.

mod edits;

use std::path::Path;
use std::sync::Arc;

use cmakelint_lint::{Finding, Group, Location, Rule, Severity};
use cmakelint_model::Source;
use cmakelint_syntax::Span;
use rustc_hash::FxHashMap;

use crate::rules::{self, Selector};
use crate::{Lines, Settings};
pub use edits::comment_for;

pub static RULE: Rule = Rule {
    name: "unused-suppression",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A suppression comment silences nothing",
    explanation: "\
A comment that has outlived its finding would hide the next one. A comment is judged only when a
whole project is checked with all its inputs open and with the comment's rules on; one that is
malformed or names no known rule is always reported. The fix removes the comment.",
    bad: "\
cmake_minimum_required(VERSION 3.20)
project(demo NONE) # cmakelint: ignore[syntax-error]
",
    good: "\
cmake_minimum_required(VERSION 3.20)
project(demo NONE)
",
    yields_to: &[],
    check: None,
};

pub(crate) const MARKER: &str = "cmakelint:";

/// Each finding is held against each comment of its files, so those past this many are not read.
const MAX_PER_FILE: usize = 1000;

/// How many lines of comments may stand between a suppression and its code.
const MAX_DISTANCE: usize = 100;

struct Suppression {
    comment: Location,
    /// Or why the comment cannot be read.
    rules: Result<Vec<Selector>, String>,
    covers: Span,
    used: bool,
}

/// The suppressions of an analysis, by file.
pub(crate) struct Suppressions<'a>(FxHashMap<&'a Path, Vec<Suppression>>);

impl<'a> Suppressions<'a> {
    pub fn new(files: impl Iterator<Item = (&'a Path, &'a Arc<Source>)>) -> Self {
        let marker = memchr::memmem::Finder::new(MARKER);
        let marked = files.filter(|(_, source)| marker.find(&source.bytes).is_some());
        Self(marked.map(|(path, source)| (path, in_file(path, source))).collect())
    }

    /// Whether a comment on any line of the finding's chain names its rule.
    pub fn silence(&mut self, finding: &Finding) -> bool {
        let mut silenced = false;
        for Location { path, span, .. } in crate::analyze::locations(finding) {
            for suppression in self.0.get_mut(path.as_path()).into_iter().flatten() {
                let Span { start, end } = suppression.covers;
                if span.start <= end && start <= span.end && suppression.names(finding.rule) {
                    (suppression.used, silenced) = (true, true);
                }
            }
        }
        silenced
    }

    /// The comments that are wrong, and if the analysis was `complete`, those that were not needed.
    pub fn unused(self, settings: &Settings, complete: bool) -> Vec<Finding> {
        let finding = |suppression: Suppression| {
            let ran = |rule: &Rule| settings.enables(rule) || !suppression.names(rule);
            match &suppression.rules {
                Err(problem) => Some(Finding::new(&RULE, suppression.comment, problem.clone())),
                Ok(_) if suppression.used || !complete || !rules::all().all(ran) => None,
                Ok(_) => Some(Finding {
                    fix: Some(edits::removal(&suppression.comment)),
                    ..Finding::new(
                        &RULE,
                        suppression.comment,
                        "this comment silences nothing".into(),
                    )
                }),
            }
        };
        self.0.into_values().flatten().filter_map(finding).collect()
    }
}

impl Suppression {
    fn names(&self, rule: &Rule) -> bool {
        self.rules.iter().flatten().any(|selector| selector.matches(rule))
    }
}

fn in_file(path: &Path, source: &Arc<Source>) -> Vec<Suppression> {
    let lines = Lines::new(&source.bytes);
    let suppression = |&span: &Span| {
        let text = span.text(&source.bytes);
        let directive = text.trim_start_matches(['#', ' ', '\t']).strip_prefix(MARKER)?;
        let rest = directive.trim_start().strip_prefix("ignore")?;
        let (rest, covers) = match rest.strip_prefix("-file") {
            Some(rest) => (rest, Span::new(0, source.bytes.len())),
            None => (rest, reach(span, source, &lines)),
        };
        let rules = match rest.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'))
        {
            Some((names, _reason)) => names.split(',').map(|name| name.trim().parse()).collect(),
            None => {
                Err("a suppression names its rules, as in `ignore[export-absolute-path]`".into())
            }
        };
        let span = Span { end: span.end.min(lines.around(span.start).end), ..span };
        let comment = Location { path: path.into(), span, source: source.clone() };
        Some(Suppression { comment, rules, covers, used: false })
    };
    source.tree().comments.iter().filter_map(suppression).take(MAX_PER_FILE).collect()
}

/// After code, a comment covers its line, or all of a command that ends there. On a line of its
/// own it covers the next line of code, or all of a command that starts there.
fn reach(comment: Span, source: &Source, lines: &Lines) -> Span {
    let code = |line: Span| {
        let text = source.bytes[line.range()].trim_ascii_start();
        text.first().is_some_and(|&first| first != b'#').then(|| line.end - text.len() as u32)
    };
    let own = lines.number(comment.start);
    let mut later = (own..=own + MAX_DISTANCE).map_while(|number| lines.span(number));
    let Some((line, first)) = later.find_map(|line| Some((line, code(line)?))) else {
        return comment;
    };
    let command = source.tree().command_at(first).map(|index| source.tree().commands[index].span);
    match command {
        Some(command) if line.start > comment.start && command.start == first => {
            Span { start: line.start, end: command.end.max(line.end) }
        }
        Some(command) if line.start <= comment.start && command.end <= comment.start => {
            Span { start: command.start.min(line.start), end: line.end }
        }
        _ => line,
    }
}
