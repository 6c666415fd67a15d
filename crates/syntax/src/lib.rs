//! Parsers for CMake listfiles, templates and generator expressions.
//!
//! Parsing takes any bytes and always yields a tree, with errors beside it. Nothing here knows
//! what a command means, beyond which ones open and close blocks.

mod blocks;
mod encoding;
pub mod genex;
mod listfile;
pub mod references;
pub mod template;
mod tokens;
mod tree;

pub use encoding::{BYTE_ORDER_MARK, is_wide, text_start};
pub use listfile::parse;
pub use tree::{Argument, Command, Dialect, Error, ErrorKind, Keyword, Listfile, Quoting, Span};

/// How deep blocks, parentheses, references and generator expressions may nest.
pub const MAX_NESTING: usize = 256;

/// How many commands, and how many arguments, of one file are read.
pub const MAX_PARTS: usize = 500_000;

/// How many errors of one file are kept. Only the first few help.
pub const MAX_ERRORS: usize = 100;

/// Characters from here up stand for text that is not known. They parse as letters.
pub const FIRST_HOLE: char = '\u{40000}';

/// Whether a byte starts the UTF-8 form of a character from [`FIRST_HOLE`] up.
pub const fn starts_hole(byte: u8) -> bool {
    byte >= 0xF1
}
