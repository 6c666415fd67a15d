//! The closing remarks on standard error: what was not analysed, and the totals.

use cmakelint_edit::Safety;
use cmakelint_lint::Severity;
use cmakelint_model::GapKind;
use cmakelint_workspace::Report;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{MAX_MESSAGE, Results, shorten};
use crate::terminal::{self, printable};

/// A missing submodule leaves many commands unknown, and the first few tell the story.
const MAX_UNREAD_SHOWN: usize = 5;

#[derive(Serialize)]
pub struct Counts {
    files: usize,
    errors: usize,
    warnings: usize,
    baselined: usize,
    silenced: usize,
    vendored: usize,
    undecided: usize,
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Results<'_> {
    pub(super) fn counts(&self) -> Counts {
        let sum =
            |count: fn(&Report) -> usize| self.reports.iter().map(|report| count(report)).sum();
        let errors =
            self.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let files =
            self.reports.iter().flat_map(|report| &report.files).map(|file| file.as_os_str());
        Counts {
            files: files.collect::<FxHashSet<_>>().len(),
            errors,
            warnings: self.findings.len() - errors,
            baselined: sum(|report| report.baselined.len()),
            silenced: sum(|report| report.silenced.len()),
            vendored: sum(|report| report.vendored.len()),
            undecided: sum(|report| report.undecided),
        }
    }

    pub fn note_gaps(&self) {
        let (unread, others): (Vec<_>, Vec<_>) =
            self.gaps.iter().copied().partition(|gap| gap.kind == GapKind::Unread);
        for gap in others.iter().chain(unread.iter().take(MAX_UNREAD_SHOWN)) {
            let place = gap
                .location
                .as_ref()
                .map_or_else(String::new, |location| self.spelt(location) + ": ");
            let message = format!("{place}{}", printable(&shorten(&gap.message, MAX_MESSAGE)));
            match gap.kind {
                GapKind::Limit => terminal::error(&message),
                _ => terminal::note(&format!("note: {message}")),
            }
        }
        if unread.len() > MAX_UNREAD_SHOWN {
            terminal::note(&format!(
                "note: {} more like these; `--format json` lists them",
                unread.len() - MAX_UNREAD_SHOWN
            ));
        }
    }

    pub fn note_summary(&self) {
        self.note_gaps();
        let Counts { files, errors, warnings, baselined, vendored, undecided, .. } = self.counts();
        let some = |count: usize, text: String| (count > 0).then_some(text);
        let found: Vec<_> =
            [some(errors, counted(errors, "error")), some(warnings, counted(warnings, "warning"))]
                .into_iter()
                .flatten()
                .collect();
        let verdict = match (found.join(" and "), counted(files, "file")) {
            _ if self.reports.is_empty() => {
                "Nothing was checked: the paths are excluded, or belong to no project.".into()
            }
            (found, files) if !found.is_empty() => format!("{found} in {files}."),
            (_, files) if self.gaps.is_empty() => format!("No findings in {files}."),
            (_, files) => {
                format!("The analysis is incomplete. What it reached of {files} gave no finding.")
            }
        };
        let fixable = |safety| {
            self.findings
                .iter()
                .flat_map(|finding| &finding.fix)
                .filter(|fix| fix.safety == safety)
                .count()
        };
        let (safe, risky) = (fixable(Safety::Safe), fixable(Safety::Unsafe));
        let remarks = [
            some(safe, format!("{safe} fixable with `--fix`.")),
            some(risky, format!("{risky} fixable with `--fix --unsafe-fixes`.")),
            some(baselined, format!("{baselined} accepted by the baseline.")),
            some(vendored, format!("{vendored} in vendored code (`--vendored`).")),
            some(
                undecided,
                format!("{} neither confirmed nor refuted.", counted(undecided, "candidate")),
            ),
        ];
        terminal::note(
            &std::iter::once(verdict)
                .chain(remarks.into_iter().flatten())
                .collect::<Vec<_>>()
                .join(" "),
        );
    }
}
