//! Text for people, kept apart from its markup so that a project's words never become markup.

use crate::Location;

#[derive(Clone, Debug)]
pub enum Block {
    Paragraph(Vec<Inline>),
    List(Vec<Vec<Inline>>),
    /// CMake code.
    Code(String),
    /// Text whose line breaks and indentation matter.
    Verbatim(String),
}

#[derive(Clone, Debug)]
pub enum Inline {
    Text(String),
    Code(String),
    Place(Location),
}

pub fn text(words: impl Into<String>) -> Inline {
    Inline::Text(words.into())
}

pub fn code(words: impl Into<String>) -> Inline {
    Inline::Code(words.into())
}
