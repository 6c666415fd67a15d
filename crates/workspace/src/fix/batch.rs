//! Picks the fixes that can be applied together.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cmakelint_edit::{Edit, Safety};
use cmakelint_lint::Finding;
use cmakelint_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Seen;

/// One fix, and the findings that offer it.
#[derive(Clone)]
pub struct Proposal<'a> {
    pub findings: Vec<&'a Finding>,
    pub edits: Vec<Edit>,
    /// Whether it touches another's text, and so may be wrong only in that company.
    pub is_crowded: bool,
}

/// A finding, and those of its repeats that are mended where they stand.
pub fn with_repeats(finding: &Finding) -> impl Iterator<Item = &Finding> {
    let is_local = |repeat: &&Finding| {
        let place = &repeat.location;
        let command = |span: Span| place.source.tree().command_at(span.start);
        let mut edits = repeat.fix.iter().flat_map(|fix| &fix.edits);
        edits.any(|edit| edit.path == place.path && command(edit.span) == command(place.span))
    };
    std::iter::once(finding).chain(finding.repeats.iter().filter(is_local))
}

/// The fixes up to `safety` whose edits do not even touch, since each may have been written without
/// knowing of the other.
///
/// That takes a round for each fix of one place. With the files to `crowd` them in, the others come
/// along if they do not overlap. The last that takes text from a command is still left for later,
/// as only it can see that the command is then empty.
pub fn compatible<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    safety: Safety,
    crowd: Option<&Seen>,
) -> Vec<Proposal<'a>> {
    let mut taken = Taken::default();
    let (mut batch, waiting): (Vec<_>, Vec<_>) =
        proposals(findings, safety).into_iter().partition(|it| taken.take(&it.edits, true));
    let Some(seen) = crowd else { return batch };

    taken = Taken::default();
    for proposal in &mut batch {
        proposal.edits.iter_mut().for_each(|edit| trim(edit, seen));
        taken.take(&proposal.edits, false);
    }
    let mut emptied = FxHashSet::default();
    let is_last = |proposal: &Proposal<'a>| {
        let place = &proposal.findings[0].location;
        proposal.edits.iter().any(|edit| edit.span.start < edit.span.end)
            && emptied.insert((&place.path, place.source.tree().command_at(place.span.start)))
    };
    let last: Vec<bool> = waiting.iter().rev().map(is_last).collect();
    for (mut proposal, is_last) in waiting.into_iter().zip(last.into_iter().rev()) {
        proposal.edits.iter_mut().for_each(|edit| trim(edit, seen));
        if !is_last && taken.take(&proposal.edits, false) {
            batch.push(Proposal { is_crowded: true, ..proposal });
        }
    }
    batch
}

fn proposals<'a>(findings: impl Iterator<Item = &'a Finding>, safety: Safety) -> Vec<Proposal<'a>> {
    let (mut proposals, mut indices) = (Vec::new(), FxHashMap::default());
    for finding in findings {
        let Some(fix) = finding.fix.as_ref().filter(|fix| fix.safety <= safety) else { continue };
        let index = *indices.entry(&fix.edits).or_insert_with(|| {
            let edits = fix.edits.clone();
            proposals.push(Proposal { findings: Vec::new(), edits, is_crowded: false });
            proposals.len() - 1
        });
        proposals[index].findings.push(finding);
    }
    proposals
}

/// Narrows an edit that only takes text away to that text, as with one flag of a string.
fn trim(edit: &mut Edit, seen: &Seen) {
    let Some(Ok(source)) = seen.get(&edit.path) else { return };
    let Some(old) = source.bytes.get(edit.span.range()) else { return };
    let same = old.iter().zip(&edit.text).take_while(|(old, new)| old == new).count();
    if old[same..].ends_with(&edit.text[same..]) {
        let Span { start, end } = edit.span;
        edit.span = Span { start: start + same as u32, end: end - (edit.text.len() - same) as u32 };
        edit.text.clear();
    }
}

/// The end of each edit so far, by its file and start.
#[derive(Default)]
struct Taken(FxHashMap<PathBuf, BTreeMap<u32, u32>>);

impl Taken {
    /// Takes the edits if all are free, which with `apart` means that they touch no other.
    fn take(&mut self, edits: &[Edit], apart: bool) -> bool {
        let is_free = |Edit { path, span, .. }: &Edit| {
            let limit = span.end + u32::from(apart);
            let before = self.0.get(path).and_then(|ends| ends.range(..limit).next_back());
            before.is_none_or(|(_, &end)| end + u32::from(apart) <= span.start)
        };
        if !edits.iter().all(is_free) {
            return false;
        }
        for Edit { path, span, .. } in edits {
            let end = self.0.entry(path.clone()).or_default().entry(span.start).or_default();
            *end = span.end.max(*end);
        }
        true
    }
}
