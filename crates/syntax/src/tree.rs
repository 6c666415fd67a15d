//! The syntax tree of a listfile: flat lists of commands, arguments and comments.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;

use crate::{MAX_ERRORS, MAX_NESTING, MAX_PARTS};

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The text that the span covers in `source`.
    pub fn text(self, source: &[u8]) -> Cow<'_, str> {
        source[self.range()].to_str_lossy()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Listfile,
    /// An input of `configure_file`, where `@VAR@` may stand for whole commands.
    Template,
}

#[derive(Clone, Debug, Default)]
pub struct Listfile {
    /// In source order. Blocks are index ranges, so no walk needs recursion.
    pub commands: Vec<Command>,
    pub comments: Vec<Span>,
    pub errors: Vec<Error>,
    pub(crate) arguments: Vec<Argument>,
}

impl Listfile {
    pub(crate) fn add_error(&mut self, span: Span, kind: ErrorKind) {
        match self.errors.len() + 1 {
            ..MAX_ERRORS => self.errors.push(Error { span, kind }),
            MAX_ERRORS => self.errors.push(Error { span, kind: ErrorKind::TooManyErrors }),
            _ => {}
        }
    }

    pub fn arguments(&self, command: &Command) -> &[Argument] {
        &self.arguments[command.arguments.range()]
    }

    /// The index of the command that covers a byte offset.
    pub fn command_at(&self, offset: u32) -> Option<usize> {
        let index = self.commands.partition_point(|c| c.span.start <= offset).checked_sub(1)?;
        (offset <= self.commands[index].span.end).then_some(index)
    }

    /// The openers and branches whose bodies hold a command, innermost first.
    pub fn enclosing(&self, index: usize) -> impl Iterator<Item = usize> {
        let parent = |index: &usize| self.commands[*index].parent.map(|parent| parent as usize);
        std::iter::successors(parent(&index), parent)
    }

    /// The `if` at `index`, then each of its `elseif` and `else` branches.
    pub fn branches(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.commands[index].block_end;
        std::iter::successors(Some(index), move |&branch| {
            let next = self.commands[branch].body_end;
            (next < end && self.commands[next as usize].keyword.is_branch())
                .then_some(next as usize)
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Command {
    /// From the name to the closing parenthesis.
    pub span: Span,
    pub name: Span,
    pub keyword: Keyword,
    /// False if the arguments could not be read to their end.
    pub complete: bool,
    /// For an opener or a branch, the index of the next branch or the closer.
    pub body_end: u32,
    /// The index after the command, or for an opener after its whole block.
    pub block_end: u32,
    /// The opener or branch whose body holds the command.
    pub parent: Option<u32>,
    pub(crate) arguments: Span,
}

/// The commands that give a file its structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    None,
    If,
    ElseIf,
    Else,
    EndIf,
    Foreach,
    EndForeach,
    While,
    EndWhile,
    Function,
    EndFunction,
    Macro,
    EndMacro,
    Block,
    EndBlock,
    /// In a template, a substitution where a command or its name would stand.
    Placeholder,
}

impl Keyword {
    pub fn is_branch(self) -> bool {
        matches!(self, Self::ElseIf | Self::Else)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// Nested parentheses are unquoted arguments too.
    Unquoted,
    Quoted,
    Bracket,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// With its quotes or brackets.
    pub span: Span,
    /// Without them.
    pub content: Span,
    pub quoting: Quoting,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub span: Span,
    pub kind: ErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    WideEncoding,
    ExpectedCommand,
    /// Where a command should start, a character that does not show as what it is.
    Invisible(char),
    LoneCarriageReturn,
    ExpectedParenthesis,
    ExpectedNewline,
    UnclosedCommand,
    UnclosedQuote,
    UnclosedBracket,
    UnseparatedArgument,
    BadCharacter,
    UnclosedBlock(&'static str),
    Unopened(&'static str),
    /// It stands where the closer of this kind of block belongs.
    WrongCloser(&'static str),
    BranchAfterElse,
    UnclosedReference,
    BadReference,
    BadEscape(char),
    TooDeep,
    TooLong,
    TooManyErrors,
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WideEncoding => {
                "the file is saved as UTF-16 or UTF-32, and CMake reads only UTF-8"
            }
            Self::ExpectedCommand => "expected a command",
            Self::Invisible(character) => {
                let code = u32::from(*character);
                return write!(f, "expected a command, not the invisible character U+{code:04X}");
            }
            Self::LoneCarriageReturn => "CMake does not take a carriage return alone for a line's end",
            Self::ExpectedParenthesis => "expected `(` after the command's name",
            Self::ExpectedNewline => "a command must start on a line of its own",
            Self::UnclosedCommand => "the command has no closing `)`",
            Self::UnclosedQuote => "the quoted argument has no closing `\"`",
            Self::UnclosedBracket => "the bracket is never closed",
            Self::UnseparatedArgument => "a bracket must be set apart from other arguments",
            Self::BadCharacter => "this character cannot be part of an argument",
            Self::BranchAfterElse => "no branch can follow `else()`",
            Self::UnclosedReference => "the variable reference has no closing `}`",
            Self::BadReference => "the variable reference is malformed",
            Self::UnclosedBlock(name) => return write!(f, "`{name}()` has no `end{name}()`"),
            Self::Unopened(name) => return write!(f, "no `{name}()` is open here"),
            Self::WrongCloser(name) => return write!(f, "the `{name}()` that is open here ends with `end{name}()`"),
            Self::BadEscape(letter) => return write!(f, "`\\{letter}` is not an escape sequence"),
            Self::TooDeep => return write!(f, "nesting passes the limit of {MAX_NESTING} levels"),
            Self::TooLong => return write!(f, "the file passes the limit of {MAX_PARTS} commands or arguments"),
            Self::TooManyErrors => return write!(f, "the limit is {MAX_ERRORS} syntax errors for a file, so later ones are not shown"),
        })
    }
}
