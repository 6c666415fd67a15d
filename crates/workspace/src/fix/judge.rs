//! Compares the analyses before and after a batch of fixes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use cmakelint_lint::{Finding, Group, Location, Severity, syntax_error};
use cmakelint_model::{GapKind, Model};
use rustc_hash::FxHashMap;

use super::State;
use crate::Report;
use crate::baseline::Fingerprint;

/// What a project builds and exports, of which no fix may take anything away.
#[derive(Default)]
pub struct Shape(BTreeSet<String>);

impl Shape {
    pub fn of(model: &Model) -> Self {
        let name = |text| model.store.show(text);
        let built = model.project.targets.iter().filter(|target| !target.is_imported());
        let exported = model.project.exports.iter().flat_map(|set| &set.members);
        let built = built.map(|target| format!("the target `{}`", name(target.name)));
        Self(
            built
                .chain(exported.map(|member| format!("the export of `{}`", name(member.target))))
                .collect(),
        )
    }
}

/// A finding, wherever its text has moved to.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity(Fingerprint, String);

impl Identity {
    pub fn of(finding: &Finding) -> Self {
        Self(Fingerprint::new(finding, "".as_ref()), finding.message.clone())
    }
}

/// A finding, even if its own text has changed.
type Complaint<'a> = (&'static str, &'a PathBuf, &'a str);

fn complaint(finding: &Finding) -> Complaint<'_> {
    (finding.rule.name, &finding.location.path, &finding.message)
}

/// Hidden findings count too.
fn every_finding(report: &Report) -> impl Iterator<Item = &Finding> {
    [&report.findings, &report.baselined, &report.silenced, &report.vendored].into_iter().flatten()
}

fn by_complaint(report: &Report) -> FxHashMap<Complaint<'_>, Vec<&Finding>> {
    let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
    every_finding(report)
        .for_each(|finding| groups.entry(complaint(finding)).or_default().push(finding));
    groups
}

/// Whether a place lies on a line that its file did not have before.
fn is_new_text(Location { path, span, source }: &Location, before: &State, after: &State) -> bool {
    let line = &source.bytes[crate::Lines::new(&source.bytes).around(span.start).range()];
    match before.seen.get(path) {
        Some(Ok(old)) => {
            !old.bytes.split(|&byte| byte == b'\n').any(|old| old.trim_ascii() == line.trim_ascii())
        }
        _ => after.originals.contains_key(path),
    }
}

/// Why the batch must not be kept, whatever follows it.
pub fn objection(before: &State, after: &State, batch: &[&Finding]) -> Option<String> {
    if let Some(lost) = before.shape.0.difference(&after.shape.0).next() {
        return Some(format!("it would remove {lost}"));
    }
    let stops =
        |state: &State| state.report.gaps.iter().filter(|gap| gap.kind != GapKind::Unread).count();
    if stops(after) > stops(before) {
        return Some("the project would no longer run to its end".into());
    }
    let (old, new) = (by_complaint(&before.report), by_complaint(&after.report));
    let stays = |finding: &&Finding| {
        let Some(same) = new.get(&complaint(finding)) else { return false };
        // A repeat that was folded into the finding may have taken its place.
        let is_it = |other: &&Finding| {
            Identity::of(other) == Identity::of(finding)
                || is_new_text(&other.location, before, after)
        };
        same.len() >= old[&complaint(finding)].len() && same.iter().any(is_it)
    };
    batch.iter().any(stays).then(|| "the finding would stay".into())
}

/// The new findings that the batch caused, rather than uncovered: those in the text that it wrote,
/// and errors in a project where it mended none.
pub fn caused<'a>(before: &State, after: &'a State, batch: &[&Finding]) -> Vec<&'a Finding> {
    let (old, new) = (by_complaint(&before.report), by_complaint(&after.report));
    let mends_error = batch.iter().all(|finding| finding.severity == Severity::Error);
    let is_caused = |finding: &&Finding| {
        let count = |groups: &FxHashMap<Complaint, Vec<&Finding>>| {
            groups.get(&complaint(finding)).map_or(0, Vec::len)
        };
        finding.rule.group == Group::Default
            && finding.rule.check.is_some()
            && count(&new) > count(&old)
            && (*finding.rule == syntax_error::RULE
                || finding.severity == Severity::Error && !mends_error
                || is_new_text(&finding.location, before, after))
    };
    every_finding(&after.report).filter(is_caused).collect()
}
