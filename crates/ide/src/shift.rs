//! Carries spans from one version of a text to another.

use cmakelint_syntax::Span;

/// The difference between two texts, taken as one replaced stretch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shift {
    /// The stretch in the old text.
    old: Span,
    /// What stands there in the new one.
    new: Span,
}

impl Shift {
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        if std::ptr::eq(old, new) || old == new {
            return Self::default();
        }
        let same = |(old, new): &(&u8, &u8)| old == new;
        let start = old.iter().zip(new).take_while(same).count();
        let kept =
            old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
        Self { old: Span::new(start, old.len() - kept), new: Span::new(start, new.len() - kept) }
    }

    /// Where a span of the old text is now, unless one of its ends was replaced.
    pub fn apply(self, span: Span) -> Option<Span> {
        let moved = |offset: u32| Some(offset.checked_sub(self.old.end)? + self.new.end);
        let start = moved(span.start).or((span.start <= self.old.start).then_some(span.start))?;
        let end = if span.end <= self.old.start { span.end } else { moved(span.end)? };
        Some(Span { start, end: end.max(start) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_follow_their_text() {
        let shift = Shift::between(b"one two three", b"one 2 three");
        assert_eq!(shift.apply(Span::new(0, 3)), Some(Span::new(0, 3)));
        assert_eq!(shift.apply(Span::new(8, 13)), Some(Span::new(6, 11)));
        assert_eq!(shift.apply(Span::new(0, 13)), Some(Span::new(0, 11)));
        assert_eq!(shift.apply(Span::new(5, 13)), None);
    }

    #[test]
    fn an_insertion_joins_neither_neighbour() {
        let shift = Shift::between(b"ab", b"a-b");
        assert_eq!(shift.apply(Span::new(0, 1)), Some(Span::new(0, 1)));
        assert_eq!(shift.apply(Span::new(1, 2)), Some(Span::new(2, 3)));
    }
}
