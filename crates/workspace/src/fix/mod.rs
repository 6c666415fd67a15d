//! Applies proposed fixes in memory, and keeps those that a new analysis bears out.

mod judge;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cmakelint_edit::{Edit, Safety};
use cmakelint_lint::{Finding, Group};
use cmakelint_model::{Files, ReadError};
use cmakelint_syntax::Span;
use rustc_hash::FxHashSet;

use crate::analyze::scan;
use crate::{
    Checked, Disk, Error, FileChange, Job, Overlay, ParseCache, Report, Run, Seen, analyze, rules,
};
use judge::{Identity, Shape};

/// Fixes that touch the same text take a round each; no real project comes near this.
const MAX_ROUNDS: usize = 500;

/// How often a fix may need another for what it wrote, as a new link needs its `find_dependency`.
const MAX_FOLLOW_UPS: usize = 3;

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

/// The files at one point of the loop, and what their analysis gave.
struct State {
    overlay: Overlay,
    /// The content that each changed file had before the loop.
    originals: BTreeMap<PathBuf, Option<Vec<u8>>>,
    report: Report,
    seen: Seen,
    shape: Shape,
}

struct Fixer<'a> {
    /// With the default rules on, which judge the result even where the user does not ask for them.
    job: Job<'a>,
    text_only: bool,
    safety: Safety,
}

/// Fixes the findings that `wanted` picks, with fixes up to `safety`, until none is left.
pub fn fix(job: Job, safety: Safety, wanted: &dyn Fn(&Finding) -> bool) -> Result<Fixed, Error> {
    fix_as(job, false, safety, wanted)
}

impl Run {
    /// Fixes what a check found, leaving the `frozen` files alone.
    pub fn fix(
        &self,
        checked: &Checked,
        safety: Safety,
        frozen: &[PathBuf],
    ) -> Result<Fixed, Error> {
        let is_free =
            |finding: &Finding| edits(finding).iter().all(|edit| !frozen.contains(&edit.path));
        let wanted = |finding: &Finding| checked.concerns(finding) && is_free(finding);
        fix_as(self.job(&checked.scope, &checked.settings), checked.text_only, safety, &wanted)
    }
}

fn fix_as(
    job: Job,
    text_only: bool,
    safety: Safety,
    wanted: &dyn Fn(&Finding) -> bool,
) -> Result<Fixed, Error> {
    let mut strict = job.settings.clone();
    strict.rules = rules::all()
        .filter(|rule| {
            job.settings.enables(rule) || rule.group == Group::Default && rule.check.is_some()
        })
        .collect();
    let cache = ParseCache::default();
    let fixer = Fixer {
        job: Job { settings: &strict, cache: job.cache.or(Some(&cache)), symbols: false, ..job },
        text_only,
        safety,
    };
    let mut state = fixer.examine(job.overlay.cloned().unwrap_or_default(), BTreeMap::new())?;
    let mut result = Fixed::default();
    let mut given_up = FxHashSet::default();
    let mut batch_size = usize::MAX;
    for _ in 0..MAX_ROUNDS {
        let is_due = |finding: &&Finding| {
            job.settings.enables(finding.rule)
                && wanted(finding)
                && !given_up.contains(&Identity::of(finding))
        };
        let mut batch = fixer.compatible(state.report.findings.iter().filter(is_due));
        batch.truncate(batch_size);
        let Some(&first) = batch.first() else { break };
        match fixer.attempt(&state, &batch)? {
            Ok(next) => {
                result.fixed.extend(batch.into_iter().cloned());
                state = next;
            }
            Err(_) if batch.len() > 1 => batch_size = batch.len() / 2,
            Err(reason) => {
                tracing::info!(rule = first.rule.name, ?reason, "fix rejected");
                given_up.insert(Identity::of(first));
                result.rejected.push((first.clone(), reason));
                batch_size = usize::MAX;
            }
        }
    }
    let change = |(path, old): (PathBuf, _)| FileChange {
        new: state.overlay[&path].bytes.clone(),
        path,
        old,
    };
    result.changes = state.originals.into_iter().map(change).collect();
    result.report = state.report;
    result.report.findings.retain(|finding| job.settings.enables(finding.rule));
    for finding in result
        .report
        .findings
        .iter_mut()
        .filter(|finding| given_up.contains(&Identity::of(finding)))
    {
        finding.fix = None;
    }
    Ok(result)
}

fn edits(finding: &Finding) -> &[Edit] {
    finding.fix.as_ref().map_or(&[], |fix| &fix.edits)
}

impl Fixer<'_> {
    fn examine(
        &self,
        overlay: Overlay,
        originals: BTreeMap<PathBuf, Option<Vec<u8>>>,
    ) -> Result<State, Error> {
        let job = Job { overlay: Some(&overlay), ..self.job };
        let (report, seen, shape) = if self.text_only {
            let (report, seen) = scan(job);
            (report, seen, Shape::default())
        } else {
            let analysis = analyze(job)?;
            (analysis.report, analysis.seen, Shape::of(&analysis.model))
        };
        Ok(State { overlay, originals, report, seen, shape })
    }

    /// The findings whose fixes are allowed and can be applied together. Edits that merely touch
    /// are kept apart too, since each may have been written without knowing of the other.
    fn compatible<'f>(&self, findings: impl Iterator<Item = &'f Finding>) -> Vec<&'f Finding> {
        let mut taken: BTreeMap<(&Path, u32), u32> = BTreeMap::new();
        let mut batch = Vec::new();
        for finding in findings
            .filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safety <= self.safety))
        {
            let is_free = |Edit { path, span: Span { start, end }, .. }: &'f Edit| {
                let before = taken.range(..=(path.as_path(), *end)).next_back();
                before.is_none_or(|((other, _), other_end)| other != path || other_end < start)
            };
            if edits(finding).iter().all(is_free) {
                for edit in edits(finding) {
                    let end = taken.entry((&edit.path, edit.span.start)).or_default();
                    *end = edit.span.end.max(*end);
                }
                batch.push(finding);
            }
        }
        batch
    }

    /// The state after a batch and its follow-ups, or why it is no improvement.
    fn attempt(&self, before: &State, batch: &[&Finding]) -> Result<Result<State, String>, Error> {
        let mut after = self.apply(before, batch)?;
        for follow_up in 0.. {
            let Ok(state) = &after else { break };
            if let Some(reason) = judge::objection(before, state, batch) {
                return Ok(Err(reason));
            }
            let caused = judge::caused(before, state, batch);
            let Some(first) = caused.first() else { break };
            let further = self.compatible(caused.iter().copied());
            if further.is_empty() || follow_up == MAX_FOLLOW_UPS {
                return Ok(Err(format!("it would cause `{}`: {}", first.rule.name, first.message)));
            }
            after = self.apply(state, &further)?;
        }
        Ok(after)
    }

    fn apply(&self, state: &State, batch: &[&Finding]) -> Result<Result<State, String>, Error> {
        let mut by_file: BTreeMap<&PathBuf, Vec<&Edit>> = BTreeMap::new();
        for edit in batch.iter().flat_map(|finding| edits(finding)) {
            by_file.entry(&edit.path).or_default().push(edit);
        }
        let disk = Disk::new(Job { overlay: Some(&state.overlay), ..self.job });
        let (mut overlay, mut originals) = (state.overlay.clone(), state.originals.clone());
        for (path, edits) in by_file {
            let old = match state.seen.get(path).cloned().unwrap_or_else(|| disk.read(path)) {
                Ok(source) => Some(source.bytes.clone()),
                Err(ReadError::Missing) => None,
                Err(error) => return Ok(Err(format!("{}: {error}", path.display()))),
            };
            let Some(new) = cmakelint_edit::apply(old.as_deref().unwrap_or_default(), edits) else {
                return Ok(Err(format!("its edits do not fit {}", path.display())));
            };
            overlay.insert(path.clone(), crate::source(path, new));
            originals.entry(path.clone()).or_insert(old);
        }
        self.examine(overlay, originals).map(Ok)
    }
}
