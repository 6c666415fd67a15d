//! From byte offsets to lines and columns.

use cmakelint_syntax::{Span, text_start};

/// Both from 1; the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The lines of a text. A byte order mark is not part of the first.
pub struct Lines<'a> {
    text: &'a [u8],
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let later = memchr::memchr_iter(b'\n', text).map(|end| end + 1);
        Self { text, starts: std::iter::once(text_start(text)).chain(later).collect() }
    }

    pub fn number(&self, offset: u32) -> usize {
        self.starts.partition_point(|&start| start <= offset as usize).max(1)
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.number(offset);
        let start = self.starts[line - 1];
        let before = Span::new(start, (offset as usize).clamp(start, self.text.len()));
        Position { line, column: before.text(self.text).chars().count() + 1 }
    }

    /// A line without its end. `None` past the last.
    pub fn span(&self, number: usize) -> Option<Span> {
        let start = *self.starts.get(number - 1)?;
        let end = self.starts.get(number).map_or(self.text.len(), |next| next - 1);
        Some(Span::new(start, end - usize::from(self.text[start..end].ends_with(b"\r"))))
    }

    /// The line that holds an offset, without its end.
    pub fn around(&self, offset: u32) -> Span {
        self.span(self.number(offset)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_line_ends_take_no_column() {
        let lines = Lines::new("\u{feff}a\r\n\u{e9}b".as_bytes());
        assert_eq!(lines.position(0), Position { line: 1, column: 1 });
        assert_eq!(lines.position(3), Position { line: 1, column: 1 });
        assert_eq!(lines.position(8), Position { line: 2, column: 2 });
        assert_eq!((lines.span(1), lines.span(3)), (Some(Span::new(3, 4)), None));
    }
}
