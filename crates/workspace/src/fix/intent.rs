//! What a batch of fixes means to change: the commands that it edits, or whose findings it mends.

use std::ops::Range;
use std::path::Path;

use cmakelint_model::{CallKind, Item, Model, Origin, Site, Source, Store};
use cmakelint_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::Proposal;
use crate::Seen;

pub struct Intent<'a> {
    batch: &'a [Proposal<'a>],
    /// The index of a proposal, by a file and the start of a command in it.
    authors: FxHashMap<(&'a Path, u32), usize>,
    /// The names in the new text.
    written: FxHashSet<&'a [u8]>,
}

impl<'a> Intent<'a> {
    pub fn new(batch: &'a [Proposal<'a>], seen: &Seen) -> Self {
        let mut authors = FxHashMap::default();
        let mut mark = |path: &'a Path, source: &Source, span: Span, author: usize| {
            let commands = &source.tree().commands[commands_at(source, span)];
            authors.extend(commands.iter().map(|command| ((path, command.span.start), author)));
        };
        for (author, proposal) in batch.iter().enumerate() {
            for edit in &proposal.edits {
                if let Some(Ok(source)) = seen.get(&edit.path) {
                    mark(&edit.path, source, edit.span, author);
                }
            }
        }
        for (author, proposal) in batch.iter().enumerate() {
            for finding in proposal.findings.iter().flat_map(|it| it.repeats.iter().chain([*it])) {
                let place = &finding.location;
                mark(&place.path, &place.source, place.span, author);
            }
        }
        let edits = batch.iter().flat_map(|proposal| &proposal.edits);
        let is_separator = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'_';
        let written = edits.flat_map(|edit| edit.text.split(is_separator)).collect();
        Self { batch, authors, written }
    }

    /// The proposal that is meant to change an item, which passed through one of its commands.
    pub fn author(&self, Model { store, .. }: &Model, item: Item) -> Option<usize> {
        let trail = store.trail(item.origin, &store.show(item.text));
        let calls = trail.iter().flat_map(|step| store.stack(step.call));
        let calls = calls.filter(|call| call.kind == CallKind::Command).map(|call| call.site);
        trail.iter().map(|step| step.site).chain(calls).find_map(|site| self.author_at(store, site))
    }

    /// The proposal that edits a command on the way to where something was made.
    pub fn author_on_way(&self, Model { store, .. }: &Model, origin: Origin) -> Option<usize> {
        let calls = store.stack(store.last_step(origin)?.call);
        calls.into_iter().find_map(|call| self.author_at(store, call.site))
    }

    fn author_at(&self, store: &Store, site: Site) -> Option<usize> {
        let (command, _) = store.command_at(site)?;
        self.authors.get(&(store.file(site.file).path.as_path(), command.span.start)).copied()
    }

    /// Whether a proposal's findings speak of a flag or a library.
    pub fn names(&self, author: usize, word: &str) -> bool {
        let word = word.strip_prefix("-I").or(word.strip_prefix("-D")).unwrap_or(word);
        self.batch[author].findings.iter().any(|finding| finding.message.contains(word))
    }

    pub fn writes(&self, name: &str) -> bool {
        self.written.contains(name.as_bytes())
    }
}

/// The commands that a span meets. An insertion meets its neighbours, which it may put in a block.
fn commands_at(source: &Source, span: Span) -> Range<usize> {
    let commands = &source.tree().commands;
    let first = commands.partition_point(|command| command.span.end <= span.start);
    let end = commands.partition_point(|command| command.span.start < span.end);
    if first < end { first..end } else { first.saturating_sub(1)..commands.len().min(first + 1) }
}
