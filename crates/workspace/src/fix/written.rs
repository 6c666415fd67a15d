//! Where the text that a batch of fixes wrote has come to stand, and which fix wrote it.

use std::path::{Path, PathBuf};

use cmakelint_edit::Edit;
use cmakelint_lint::Location;
use cmakelint_syntax::Span;
use rustc_hash::FxHashMap;

/// The index of a proposal in its batch, where that is known.
pub type Author = Option<usize>;

/// The spans of each file are sorted.
#[derive(Default)]
pub struct Written(FxHashMap<PathBuf, Vec<(Span, Author)>>);

impl Written {
    /// Takes note of the edits, sorted by place, that are applied to a file's `old` bytes.
    pub fn add(&mut self, path: &Path, old: &[u8], edits: &[(&Edit, Author)]) {
        let (mut fresh, mut ends) = (Vec::new(), Vec::new());
        let (mut old_end, mut new_end) = (0, 0);
        for &(Edit { span, text, .. }, author) in edits {
            let start = new_end + (span.start - old_end) as usize;
            (old_end, new_end) = (span.end, start + text.len());
            ends.push((old_end, new_end as u32));
            // To take whole lines away is to write nothing on the next.
            if !text.trim_ascii().is_empty() || !old[span.range()].contains(&b'\n') {
                let start = new_end - text.trim_ascii_start().len();
                fresh.push((Span::new(start, start + text.trim_ascii().len()), author));
            }
        }
        let shift = |offset: u32| match ends[..ends.partition_point(|end| end.0 <= offset)] {
            [.., (old_end, new_end)] => offset - old_end + new_end,
            [] => offset,
        };
        let spans = self.0.entry(path.into()).or_default();
        for (span, _) in spans.iter_mut() {
            *span = Span { start: shift(span.start), end: shift(span.end) };
        }
        spans.extend(fresh);
        spans.sort();
    }

    /// Who wrote at a place, or else on its line. `None` if the line is as it was.
    pub fn author(&self, Location { path, span, source }: &Location) -> Option<Author> {
        let spans = self.0.get(path)?;
        let (before, after) = source.bytes.split_at(span.start as usize);
        let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let line =
            Span::new(start, before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len()));
        let meeting = |place: Span| {
            let started = &spans[..spans.partition_point(|(it, _)| it.start <= place.end)];
            started.iter().rfind(|(it, _)| place.start <= it.end).map(|(_, author)| *author)
        };
        meeting(Span { end: span.start, ..*span }).or_else(|| meeting(line))
    }
}
