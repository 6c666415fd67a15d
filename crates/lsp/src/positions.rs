//! Converts between byte offsets and the protocol's lines and columns.

use std::ops::Range;

use tower_lsp::lsp_types::{self as lsp, Position};

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// Where the lines of a text start. The text need not be UTF-8.
pub struct Positions<'a> {
    text: &'a [u8],
    line_starts: Vec<usize>,
    encoding: Encoding,
}

impl<'a> Positions<'a> {
    /// The positions in a text that the editor sent.
    pub fn new(text: &'a [u8], encoding: Encoding) -> Self {
        let ends_line = |&at: &usize| !text[at..].starts_with(b"\r\n");
        let breaks = memchr::memchr2_iter(b'\n', b'\r', text).filter(ends_line);
        let line_starts = [0].into_iter().chain(breaks.map(|at| at + 1)).collect();
        Self { text, line_starts, encoding }
    }

    /// The positions in a file on disk, whose byte order mark an editor will not show.
    pub fn of_file(text: &'a [u8], encoding: Encoding) -> Self {
        let mut positions = Self::new(text, encoding);
        positions.line_starts[0] = cmakelint_syntax::text_start(text);
        positions
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.clamp(self.line_starts[0], self.text.len());
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.line_starts[line]..offset];
        let column: usize = self.characters(before).map(|(_, columns)| columns).sum();
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, span: Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(span.start), self.position(span.end))
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else {
            return self.text.len();
        };
        let rest = &self.text[start..];
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        let mut left = position.character as usize;
        let fitting = self.characters(line).map_while(|(bytes, columns)| {
            left = left.checked_sub(columns)?;
            Some(bytes)
        });
        start + fitting.sum::<usize>()
    }

    pub fn span(&self, range: lsp::Range) -> Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    /// The size of each character, in bytes and in columns. A stray byte is read as Latin-1.
    fn characters(&self, text: &'a [u8]) -> impl Iterator<Item = (usize, usize)> {
        let columns = match self.encoding {
            Encoding::Utf8 => char::len_utf8,
            Encoding::Utf16 => char::len_utf16,
        };
        text.utf8_chunks().flat_map(move |chunk| {
            let valid = chunk.valid().chars().map(move |c| (c.len_utf8(), columns(c)));
            valid.chain(chunk.invalid().iter().map(move |&byte| (1, columns(byte.into()))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_code_units() {
        let text = "a\r\né😀x\rb".as_bytes();
        for (encoding, column) in [(Encoding::Utf16, 3), (Encoding::Utf8, 6)] {
            let positions = Positions::new(text, encoding);
            assert_eq!(positions.position(9), Position::new(1, column));
            assert_eq!(positions.offset(Position::new(1, column)), 9);
            assert_eq!(positions.position(11), Position::new(2, 0));
        }
    }

    #[test]
    fn positions_out_of_bounds_or_inside_a_character_are_clamped() {
        let positions = Positions::new("😀\r\nb".as_bytes(), Encoding::Utf16);
        assert_eq!(positions.offset(Position::new(0, 1)), 0);
        assert_eq!(positions.offset(Position::new(0, 99)), 4);
        assert_eq!(positions.offset(Position::new(9, 0)), 7);
    }

    #[test]
    fn files_may_have_a_mark_or_be_latin_1() {
        let marked = Positions::of_file(b"\xef\xbb\xbfset()", Encoding::Utf16);
        assert_eq!(marked.range(0..6), lsp::Range::new(Position::new(0, 0), Position::new(0, 3)));
        let latin = Positions::of_file(b"\xe9\xe9x", Encoding::Utf16);
        assert_eq!(latin.position(2), Position::new(0, 2));
    }
}
