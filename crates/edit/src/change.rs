//! Proposed changes to files, as plain data.

use std::path::PathBuf;

use cmakelint_syntax::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// In the imperative, for a code action's title.
    pub title: String,
    pub safety: Safety,
    /// Applied all or not at all. They do not overlap; insertions at one place keep their order.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// Takes nothing from any build or consumer that works today.
    Safe,
    Unsafe,
}

/// Replaces bytes of a file. To create a file, insert at the start of one that is not there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub path: PathBuf,
    pub span: Span,
    pub text: Vec<u8>,
}

/// `source` with edits of one file applied. `None` if they overlap or are out of bounds.
pub fn apply<'a>(source: &[u8], edits: impl IntoIterator<Item = &'a Edit>) -> Option<Vec<u8>> {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| edit.span);
    let (mut result, mut copied) = (Vec::with_capacity(source.len()), 0);
    for edit in edits {
        result.extend_from_slice(source.get(copied..edit.span.start as usize)?);
        source.get(edit.span.range())?;
        result.extend_from_slice(&edit.text);
        copied = edit.span.end as usize;
    }
    result.extend_from_slice(source.get(copied..)?);
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(start: usize, end: usize, text: &str) -> Edit {
        Edit { path: PathBuf::new(), span: Span::new(start, end), text: text.into() }
    }

    #[test]
    fn applies_in_order_and_refuses_overlaps() {
        let edits = [edit(1, 2, "X"), edit(1, 1, "1"), edit(1, 1, "2")];
        assert_eq!(apply(b"abc", &edits).unwrap(), b"a12Xc");
        assert_eq!(apply(b"abc", &[edit(0, 2, ""), edit(1, 3, "")]), None);
    }
}
