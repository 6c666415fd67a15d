//! Tries one batch of fixes in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::ptr;

use cmakelint_edit::{Edit, Safety};
use cmakelint_lint::Finding;
use cmakelint_model::{Files, Model, ReadError};

use super::batch::{Crowding, Proposal, compatible};
use super::graph;
use super::intent::Intent;
use super::judge::{Judge, Objection};
use super::written::{Author, Written};
use crate::analyze::scan;
use crate::{Analysis, Disk, Error, Job, Overlay, Report, Seen, analyze};

/// How often a fix may need another for what it wrote, as a new link needs its `find_dependency`.
const MAX_FOLLOW_UPS: usize = 3;

/// The files at one point of the loop, and what their analysis gave.
pub struct State {
    pub files: Edited,
    pub report: Report,
    pub seen: Seen,
    /// `None` if only a file's text is checked.
    model: Option<Model>,
}

#[derive(Clone, Default)]
pub struct Edited {
    pub overlay: Overlay,
    /// The content that each changed file had before the loop.
    pub originals: BTreeMap<PathBuf, Option<Vec<u8>>>,
}

impl State {
    pub fn new(files: Edited, Analysis { report, seen, model, .. }: Analysis) -> Self {
        Self { files, report, seen, model: Some(model) }
    }
}

pub enum Failure {
    Objections(Vec<Objection>),
    Error(Error),
}

impl Failure {
    pub fn objections(self) -> Result<Vec<Objection>, Error> {
        match self {
            Self::Objections(objections) => Ok(objections),
            Self::Error(error) => Err(error),
        }
    }
}

pub struct Fixer<'a> {
    pub job: Job<'a>,
    pub text_only: bool,
    pub safety: Safety,
    /// The files that cannot be written.
    pub frozen: &'a [PathBuf],
}

impl<'a> Fixer<'a> {
    pub fn new(job: Job<'a>, safety: Safety) -> Self {
        Self { job, text_only: false, safety, frozen: &[] }
    }

    pub fn can_fix(&self, finding: &Finding) -> bool {
        finding.fix.as_ref().is_some_and(|fix| {
            fix.safety <= self.safety && fix.edits.iter().all(|it| !self.frozen.contains(&it.path))
        })
    }

    pub fn examine(&self, files: Edited) -> Result<State, Error> {
        let job = Job { overlay: Some(&files.overlay), ..self.job };
        if self.text_only {
            let (report, seen) = scan(job, Vec::new());
            return Ok(State { files, report, seen, model: None });
        }
        analyze(job).map(|analysis| State::new(files, analysis))
    }

    /// The state after a batch and its follow-ups.
    pub fn attempt(&self, before: &State, batch: &[Proposal]) -> Result<State, Failure> {
        let mut written = Written::default();
        let mut after = self.step(before, batch, &Some, &mut written)?;
        for follow_up in 0.. {
            let judge =
                Judge { batch, before: &before.report, after: &after.report, written: &written };
            let (mut objections, caused) = (judge.objections(), judge.caused());
            let is_final = |(finding, _): &&(&Finding, _)| {
                follow_up == MAX_FOLLOW_UPS || !self.can_fix(finding)
            };
            objections.extend(caused.iter().filter(is_final).map(|&(finding, culprit)| {
                let reason = format!("it would cause `{}`: {}", finding.rule.name, finding.message);
                Objection { reason, culprit }
            }));
            uphold(objections)?;
            if caused.is_empty() {
                break;
            }
            let further = compatible(caused.iter().map(|it| it.0), Crowding::Additions);
            let author = |index: usize| {
                caused.iter().find(|it| ptr::eq(it.0, further[index].findings[0]))?.1
            };
            after = self.step(&after, &further, &author, &mut written)?;
        }
        Ok(after)
    }

    /// Applies proposals, and holds them to the graph. `author` says whom to blame for each.
    fn step(
        &self,
        before: &State,
        proposals: &[Proposal],
        author: &dyn Fn(usize) -> Author,
        written: &mut Written,
    ) -> Result<State, Failure> {
        let mut by_file: BTreeMap<&Path, Vec<(&Edit, Author)>> = BTreeMap::new();
        for (index, proposal) in proposals.iter().enumerate() {
            for edit in &proposal.edits {
                by_file.entry(&edit.path).or_default().push((edit, author(index)));
            }
        }
        let disk = Disk::new(Job { overlay: Some(&before.files.overlay), ..self.job });
        let mut files = before.files.clone();
        for (path, mut edits) in by_file {
            let refuse = |reason| Failure::Objections(vec![Objection { reason, culprit: None }]);
            let old = match before.seen.get(path).cloned().unwrap_or_else(|| disk.read(path)) {
                Ok(source) => Some(source.bytes.clone()),
                Err(ReadError::Missing) => None,
                Err(error) => return Err(refuse(format!("{}: {error}", path.display()))),
            };
            let bytes = old.as_deref().unwrap_or_default();
            edits.sort_by_key(|(edit, _)| edit.span);
            let new = cmakelint_edit::apply(bytes, edits.iter().map(|(edit, _)| *edit))
                .ok_or_else(|| refuse(format!("its edits do not fit {}", path.display())))?;
            written.add(path, bytes, &edits);
            files.overlay.insert(path.into(), crate::source(path, new));
            files.originals.entry(path.into()).or_insert(old);
        }
        let after = self.examine(files).map_err(Failure::Error)?;
        if let (Some(old), Some(new)) = (&before.model, &after.model) {
            let intent = Intent::new(proposals, &before.seen);
            let mut objections = graph::objections(old, new, &intent, self.safety);
            objections.iter_mut().for_each(|it| it.culprit = it.culprit.and_then(author));
            tracing::debug!(objections = objections.len(), "compared the graphs");
            uphold(objections)?;
        }
        Ok(after)
    }
}

fn uphold(objections: Vec<Objection>) -> Result<(), Failure> {
    if objections.is_empty() { Ok(()) } else { Err(Failure::Objections(objections)) }
}
