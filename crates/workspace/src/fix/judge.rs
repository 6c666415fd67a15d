//! Compares the findings before and after a batch of fixes.

use std::path::PathBuf;

use cmakelint_lint::{Finding, Group, Severity, syntax_error};
use cmakelint_model::GapKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::Proposal;
use super::written::{Author, Written};
use crate::Report;
use crate::baseline::Fingerprint;

/// Why a batch must not be kept as it is.
#[derive(Debug)]
pub struct Objection {
    pub reason: String,
    pub culprit: Author,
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

/// Hidden findings count too, and so does each repeat.
fn every_finding(report: &Report) -> impl Iterator<Item = &Finding> {
    let lists = [&report.findings, &report.baselined, &report.silenced, &report.vendored];
    lists.into_iter().flatten().flat_map(|finding| std::iter::once(finding).chain(&finding.repeats))
}

pub struct Judge<'a, 'b> {
    pub batch: &'b [Proposal<'b>],
    pub before: &'a Report,
    pub after: &'a Report,
    pub written: &'b Written,
}

impl<'a> Judge<'a, '_> {
    /// By how many each complaint has grown.
    fn growth(&self) -> FxHashMap<Complaint<'a>, isize> {
        let mut growth = FxHashMap::default();
        for (report, step) in [(self.before, -1), (self.after, 1)] {
            every_finding(report).for_each(|it| *growth.entry(complaint(it)).or_default() += step);
        }
        growth
    }

    /// Those that hold whatever follows the batch.
    pub fn objections(&self) -> Vec<Objection> {
        let stops =
            |report: &Report| report.gaps.iter().filter(|gap| gap.kind != GapKind::Unread).count();
        if stops(self.after) > stops(self.before) {
            let reason = "the project would no longer run to its end".into();
            return vec![Objection { reason, culprit: None }];
        }
        let growth = self.growth();
        let (mut unmoved, mut rewritten) = (FxHashSet::default(), FxHashSet::default());
        let mended = self.batch.iter().flat_map(|proposal| &proposal.findings);
        let mended = mended.map(|finding| complaint(finding));
        let undiminished: FxHashSet<_> = mended.filter(|it| growth[it] >= 0).collect();
        for finding in every_finding(self.after).filter(|it| undiminished.contains(&complaint(it)))
        {
            unmoved.insert(Identity::of(finding));
            rewritten.extend(self.written.author(&finding.location).map(|_| complaint(finding)));
        }
        let stays = |it: &Finding, proposal: &Proposal| {
            // What looks the same after its text was replaced is a twin that it hid.
            let is_unmoved =
                !proposal.replaces_all_of(&it.location) && unmoved.contains(&Identity::of(it));
            undiminished.contains(&complaint(it))
                && (is_unmoved || rewritten.contains(&complaint(it)))
        };
        let is_futile =
            |proposal: &Proposal| proposal.findings.iter().all(|it| stays(it, proposal));
        let futile = self.batch.iter().enumerate().filter(|(_, it)| is_futile(it));
        let reason = || "the finding would stay".into();
        futile.map(|(index, _)| Objection { reason: reason(), culprit: Some(index) }).collect()
    }

    /// The new findings that the batch caused, rather than uncovered: those in the text that it
    /// wrote, and errors that none of those that it mended can have hidden.
    pub fn caused(&self) -> Vec<(&'a Finding, Author)> {
        let growth = self.growth();
        let is_new = |finding: &&Finding| {
            finding.rule.group == Group::Default
                && finding.rule.check.is_some()
                && growth[&complaint(finding)] > 0
        };
        let caused = |finding: &'a Finding| {
            if let Some(author) = self.written.author(&finding.location) {
                return Some((finding, author));
            }
            let author = finding.related.iter().find_map(|it| self.written.author(&it.location)?);
            let suspects = author.map_or(self.batch, |author| &self.batch[author..=author]);
            let is_reworded =
                growth.iter().any(|(it, growth)| *growth < 0 && it.0 == finding.rule.name);
            let is_grave = *finding.rule == syntax_error::RULE
                || finding.severity == Severity::Error
                    && !can_have_hidden(suspects, finding, is_reworded);
            is_grave.then_some((finding, author))
        };
        every_finding(self.after).filter(is_new).filter_map(caused).collect()
    }
}

/// An error hides another only in settings where it occurs, so not in those nearer to the defaults.
fn can_have_hidden(batch: &[Proposal], error: &Finding, is_reworded: bool) -> bool {
    let mended = || batch.iter().flat_map(|proposal| &proposal.findings);
    mended().all(|finding| finding.severity == Severity::Error)
        && (is_reworded || mended().any(|finding| finding.distance <= error.distance))
}
