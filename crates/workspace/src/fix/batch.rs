//! Picks the fixes that can be applied together.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cmakelint_edit::Edit;
use cmakelint_lint::{Finding, Location};
use cmakelint_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

/// One fix, and the findings that offer it.
#[derive(Clone)]
pub struct Proposal<'a> {
    pub findings: Vec<&'a Finding>,
    pub edits: Vec<Edit>,
    /// Whether its edits touch another's.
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

/// How far fixes of one place may share a batch, although each was written without knowing of the
/// others. To keep them apart takes a round for each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Crowding {
    /// Their edits do not even touch, but for additions at one place. Of those that add the same
    /// command there, or the same `include` anywhere in a file, only the first is taken.
    Additions,
    /// Their edits do not overlap. The last that takes text from a command is still left for later,
    /// as only it can see that the command is then empty.
    All,
}

/// The fixes that can be applied together.
pub fn compatible<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    crowding: Crowding,
) -> Vec<Proposal<'a>> {
    let mut taken = Taken::default();
    let (mut batch, mut waiting): (Vec<_>, Vec<_>) =
        proposals(findings).into_iter().partition(|it| taken.take(&it.edits, 1));
    match crowding {
        Crowding::Additions => {
            let mut added = FxHashSet::default();
            batch.sort_by_key(|it| it.edits.iter().map(|edit| edit.span.start).min());
            batch.retain(|proposal| {
                let lines: Vec<_> = proposal.additions().collect();
                let is_repeat = lines.iter().any(|it| is_include(&it.1) && added.contains(it));
                added.extend(lines.into_iter().filter(|_| !is_repeat));
                !is_repeat
            });
            waiting.retain(|it| !it.replaces() && it.additions().all(|line| added.insert(line)));
        }
        Crowding::All => {
            let mut commands = FxHashSet::default();
            waiting.reverse();
            waiting.retain(|it| {
                let place = &it.findings[0].location;
                let command = place.source.tree().command_at(place.span.start);
                !it.replaces() || !commands.insert((&place.path, command))
            });
            waiting.reverse();
        }
    }
    waiting.retain(|proposal| taken.take(&proposal.edits, 0));
    batch.extend(waiting.into_iter().map(|it| Proposal { is_crowded: true, ..it }));
    batch
}

impl Proposal<'_> {
    pub fn replaces(&self) -> bool {
        self.edits.iter().any(|edit| edit.span.start < edit.span.end)
    }

    pub fn replaces_all_of(&self, place: &Location) -> bool {
        self.edits.iter().any(|edit| edit.path == place.path && edit.span.contains(place.span))
    }

    /// The lines that it writes and that are no part of a block's frame, each with its file.
    fn additions(&self) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
        self.edits.iter().flat_map(|edit| {
            let lines = edit.text.split(|&byte| byte == b'\n');
            let lines = lines.map(|line| line.trim_ascii().to_ascii_lowercase());
            let is_frame =
                |line: &[u8]| [&b"if"[..], b"else", b"end"].iter().any(|it| line.starts_with(it));
            lines
                .filter(move |it| !it.is_empty() && !is_frame(it))
                .map(|it| (edit.path.clone(), it))
        })
    }
}

fn is_include(line: &[u8]) -> bool {
    line.strip_prefix(b"include").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"("))
}

fn proposals<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Proposal<'a>> {
    let (mut proposals, mut indices) = (Vec::new(), FxHashMap::default());
    for finding in findings {
        let Some(fix) = &finding.fix else { continue };
        let index = *indices.entry(&fix.edits).or_insert_with(|| {
            let edits = fix.edits.clone();
            proposals.push(Proposal { findings: Vec::new(), edits, is_crowded: false });
            proposals.len() - 1
        });
        proposals[index].findings.push(finding);
    }
    proposals
}

/// The end of each edit so far, by its file and start.
#[derive(Default)]
struct Taken(FxHashMap<PathBuf, BTreeMap<u32, u32>>);

impl Taken {
    /// Takes the edits if each is at least `margin` bytes from every other.
    fn take(&mut self, edits: &[Edit], margin: u32) -> bool {
        let is_free = |Edit { path, span, .. }: &Edit| {
            let limit = span.end + margin;
            let before = self.0.get(path).and_then(|ends| ends.range(..limit).next_back());
            before.is_none_or(|(_, &end)| end + margin <= span.start)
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
