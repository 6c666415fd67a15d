//! Where the words of a listfile are after an edit.

use std::time::{Duration, Instant};

use cmakelint_model::Source;
use cmakelint_syntax::Span;
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

/// Past this, the rest of a large rewrite counts as replaced.
const PATIENCE: Duration = Duration::from_millis(20);

/// Comments that speak to the analysis hold one of these.
const DIRECTIVES: [&str; 2] = [crate::suppression::MARKER, "lint_cmake:"];

pub struct Moves {
    /// The old and the new place of each word that stayed, in order.
    kept: Vec<(Span, Span)>,
    /// Whether only spacing and plain comments differ.
    pub is_cosmetic: bool,
}

impl Moves {
    pub fn between(old: &Source, new: &Source) -> Self {
        let (before, old_texts) = words(old);
        let (after, new_texts) = words(new);
        let deadline = Some(Instant::now() + PATIENCE);
        let mut kept = Vec::new();
        for step in capture_diff_slices_deadline(Algorithm::Myers, &old_texts, &new_texts, deadline)
        {
            if let DiffOp::Equal { old_index, new_index, len } = step {
                kept.extend((0..len).map(|at| (before[old_index + at], after[new_index + at])));
            }
        }
        let parses = old.tree().errors.is_empty() && new.tree().errors.is_empty();
        Self { kept, is_cosmetic: parses && old_texts == new_texts }
    }

    /// Whether a span of the new text starts in a word that the old one did not have there.
    pub fn is_new(&self, span: Span) -> bool {
        let next = self.kept.get(self.kept.partition_point(|it| it.1.end <= span.start));
        next.is_none_or(|it| span.start < it.1.start)
    }

    /// Where a span of the old text is now, unless the word at either end is gone.
    pub fn apply(&self, span: Span) -> Option<Span> {
        let moved = |offset: u32| {
            let (old, new) = self.kept.get(self.kept.partition_point(|it| it.0.end <= offset))?;
            Some(offset.checked_sub(old.start)? + new.start)
        };
        let start = moved(span.start)?;
        let end = if span.end > span.start { moved(span.end - 1)? + 1 } else { start };
        Some(Span { start, end })
    }
}

/// The places and texts of the commands' names, arguments and closing parentheses, and of the
/// comments that are directives.
fn words(source: &Source) -> (Vec<Span>, Vec<&[u8]>) {
    let tree = source.tree();
    let is_directive = |comment: &Span| {
        let text = comment.text(&source.bytes);
        DIRECTIVES.iter().any(|directive| text.contains(directive))
    };
    let mut spans: Vec<_> = tree.comments.iter().copied().filter(is_directive).collect();
    for command in &tree.commands {
        spans.push(command.name);
        spans.extend(tree.arguments(command).iter().map(|argument| argument.span));
        spans
            .extend(command.complete.then(|| Span { start: command.span.end - 1, ..command.span }));
    }
    spans.sort();
    let texts = spans.iter().map(|span| &source.bytes[span.range()]).collect();
    (spans, texts)
}

#[cfg(test)]
mod tests {
    use cmakelint_syntax::Dialect;

    use super::*;

    fn moves(old: &str, new: &str) -> Moves {
        let [old, new] = [old, new].map(|text| Source::new(text.into(), Dialect::Listfile));
        Moves::between(&old, &new)
    }

    #[test]
    fn a_word_between_two_edits_keeps_its_text() {
        let (old, new) = ("a(x)\nb(one two)\nc(y)\n", "a(xx)\n\nb(one\n  two)\nc()\n");
        let moved = |text: &str| {
            let start = old.find(text).unwrap();
            Some(moves(old, new).apply(Span::new(start, start + text.len()))?.text(new.as_bytes()))
        };
        assert_eq!(moved("wo").unwrap(), "wo");
        assert_eq!(moved("b(one two)").unwrap(), "b(one\n  two)");
        assert_eq!([moved("x"), moved("y")], [None, None]);
    }

    #[test]
    fn only_spacing_and_plain_comments_are_cosmetic() {
        assert!(moves("a(x y)", "# why\na(x\n  y) # so\n").is_cosmetic);
        for new in ["a(xy)", "a(x y", "a(x y) # cmakelint: ignore[all]", "a(\"x\" y)"] {
            assert!(!moves("a(x y)", new).is_cosmetic, "{new}");
        }
    }
}
