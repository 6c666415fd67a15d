//! Applies proposed fixes in memory, and keeps those that a new analysis bears out.

mod attempt;
mod batch;
mod graph;
mod intent;
mod judge;
#[cfg(test)]
mod tests;
mod words;
mod written;

use std::path::PathBuf;

use cmakelint_edit::Safety;
use cmakelint_lint::{Finding, Group, Severity};
use rustc_hash::FxHashMap;

use crate::{Analysis, Checked, Error, FileChange, Job, ParseCache, Report, Run, rules};
use attempt::{Edited, Fixer, State};
use batch::{Crowding, Proposal};
use judge::{Identity, Objection};

/// Fixes that replace the same text take a round each; no real project comes near this.
const MAX_ROUNDS: usize = 100;

#[derive(Debug, Default)]
pub struct Fixed {
    /// Sorted by path. Nothing has been written.
    pub changes: Vec<FileChange>,
    pub fixed: Vec<Finding>,
    /// The findings whose fixes did not hold up, each with the reason.
    pub rejected: Vec<(Finding, String)>,
    /// What is left to say after the changes. The rejected findings have lost their fixes.
    pub report: Report,
}

type Wanted<'a> = &'a dyn Fn(&Finding) -> bool;

/// Fixes the findings that `wanted` picks, with fixes up to `safety`, until none is left.
pub fn fix(job: Job, safety: Safety, wanted: Wanted) -> Result<Fixed, Error> {
    fix_with(Fixer::new(job, safety), wanted, None)
}

impl Run {
    /// Fixes what a check found, leaving the `frozen` files alone. The check's own `analysis`
    /// saves making another.
    pub fn fix(
        &self,
        checked: &Checked,
        safety: Safety,
        frozen: &[PathBuf],
        analysis: Option<Analysis>,
    ) -> Result<Fixed, Error> {
        let wanted = |finding: &Finding| checked.concerns(finding);
        let job = self.job(&checked.scope, &checked.settings);
        fix_with(Fixer { job, text_only: checked.text_only, safety, frozen }, &wanted, analysis)
    }
}

fn fix_with(fixer: Fixer, wanted: Wanted, analysis: Option<Analysis>) -> Result<Fixed, Error> {
    let Fixer { job, .. } = fixer;
    // The default rules judge the result even where the user does not ask for them.
    let mut strict = job.settings.clone();
    strict.rules = rules::all()
        .filter(|it| job.settings.enables(it) || it.group == Group::Default && it.check.is_some())
        .collect();
    let cache = ParseCache::default();
    let cache = job.cache.or(Some(&cache));
    let fixer = Fixer { job: Job { settings: &strict, cache, symbols: false, ..job }, ..fixer };
    let wanted = |finding: &Finding| job.settings.enables(finding.rule) && wanted(finding);
    let analysis = analysis.filter(|_| strict.rules == job.settings.rules);
    let mut fixed = job.on_large_stack(|| {
        let files =
            Edited { overlay: job.overlay.cloned().unwrap_or_default(), ..Edited::default() };
        let state = match analysis {
            Some(analysis) => State::new(files, analysis),
            None => fixer.examine(files)?,
        };
        Rounds {
            fixer,
            fixed: Vec::new(),
            rejected: FxHashMap::default(),
            most_crowding: Crowding::All,
        }
        .run(state, &wanted)
    })?;
    fixed.report.findings.retain(|finding| job.settings.enables(finding.rule));
    Ok(fixed)
}

struct Rounds<'a> {
    fixer: Fixer<'a>,
    fixed: Vec<Finding>,
    rejected: FxHashMap<Identity, String>,
    most_crowding: Crowding,
}

impl Rounds<'_> {
    fn run(mut self, mut state: State, wanted: Wanted) -> Result<Fixed, Error> {
        // What was rejected before other fixes were made gets the chance that a second run would give.
        let mut is_outdated = false;
        for round in 0..MAX_ROUNDS {
            let is_due = |it: &&Finding| {
                self.fixer.can_fix(it) && wanted(it) && self.rejection(it).is_none()
            };
            let due = state.report.findings.iter().flat_map(batch::with_repeats).filter(is_due);
            // The first round brings what many fixes of one place need.
            let crowding = if round == 0 { Crowding::Additions } else { Crowding::All };
            let crowding = crowding.min(self.most_crowding);
            let batch = batch::compatible(due, crowding);
            if batch.is_empty() {
                if !std::mem::take(&mut is_outdated) {
                    break;
                }
                self.rejected.clear();
            } else if let Some(next) = self.round(&state, batch)? {
                (state, is_outdated) = (next, !self.rejected.is_empty());
            }
        }
        Ok(self.finish(state))
    }

    fn rejection(&self, finding: &Finding) -> Option<&String> {
        if self.rejected.is_empty() { None } else { self.rejected.get(&Identity::of(finding)) }
    }

    /// The state after those of a batch that hold up.
    fn round(&mut self, state: &State, mut batch: Vec<Proposal>) -> Result<Option<State>, Error> {
        batch.sort_by_key(|proposal| proposal.findings[0].severity);
        while !batch.is_empty() {
            let mut objections = match self.fixer.attempt(state, &batch) {
                Ok(next) => {
                    self.fixed.extend(batch.into_iter().flat_map(|it| it.findings).cloned());
                    return Ok(Some(next));
                }
                Err(failure) => failure.objections()?,
            };
            if objections.iter().all(|objection| objection.culprit.is_none()) {
                // Fixes of errors may uncover other errors, so they do best by themselves.
                let errors = batch.partition_point(|it| it.findings[0].severity == Severity::Error);
                if (1..batch.len()).contains(&errors) {
                    batch.truncate(errors);
                    continue;
                }
                objections = self.bisect(state, &batch, objections)?;
            }
            self.remove_culprits(&mut batch, objections);
        }
        Ok(None)
    }

    /// Blames the last of the shortest start of a batch that is objected to.
    fn bisect(
        &self,
        state: &State,
        batch: &[Proposal],
        mut objections: Vec<Objection>,
    ) -> Result<Vec<Objection>, Error> {
        let (mut good, mut bad) = (0, batch.len());
        while good + 1 < bad {
            let middle = good.midpoint(bad);
            match self.fixer.attempt(state, &batch[..middle]) {
                Ok(_) => good = middle,
                Err(failure) => (bad, objections) = (middle, failure.objections()?),
            }
        }
        objections.iter_mut().for_each(|it| it.culprit = it.culprit.or(Some(good)));
        Ok(objections)
    }

    fn remove_culprits(&mut self, batch: &mut Vec<Proposal>, objections: Vec<Objection>) {
        let mut reasons = FxHashMap::default();
        for Objection { reason, culprit } in objections {
            tracing::info!(?reason, ?culprit, of = batch.len(), "fix objected to");
            reasons.entry(culprit).or_insert(reason);
        }
        for (index, proposal) in std::mem::take(batch).into_iter().enumerate() {
            match reasons.get(&Some(index)) {
                None => batch.push(proposal),
                // What replaces text in a crowd may be wrong only there.
                Some(_) if proposal.is_crowded && proposal.replaces() => {
                    self.most_crowding = Crowding::Additions;
                }
                Some(reason) => {
                    let identities = proposal.findings.iter().map(|it| Identity::of(it));
                    self.rejected.extend(identities.map(|it| (it, reason.clone())));
                }
            }
        }
    }

    fn finish(self, State { files, mut report, .. }: State) -> Fixed {
        let mut rejected = Vec::new();
        for finding in report.findings.iter_mut().filter(|finding| finding.fix.is_some()) {
            if let Some(reason) = self.rejection(finding) {
                rejected.push((finding.clone(), reason.clone()));
                finding.fix = None;
            }
        }
        let change = |(path, old): (PathBuf, _)| FileChange {
            new: files.overlay[&path].bytes.clone(),
            path,
            old,
        };
        let changes = files.originals.into_iter().map(change);
        let changes = changes.filter(|change| change.old.as_ref() != Some(&change.new)).collect();
        Fixed { changes, fixed: self.fixed, rejected, report }
    }
}
