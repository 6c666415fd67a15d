//! The tokens of a listfile.

use memchr::{memchr, memchr_iter, memchr2};
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while, take_while_m_n, take_while1};
use nom::character::complete::char;
use nom::combinator::{not, recognize, verify};
use nom::multi::{many0_count, many1_count};
use nom::sequence::delimited;
use nom::{IResult, Parser};

use crate::starts_hole;

pub type Token<'a, T = &'a [u8]> = IResult<&'a [u8], T, ()>;

const WORD: u8 = 1;
const PLAIN: u8 = 2;
const SPACE: u8 = 4;

/// Most of parsing is asking what kind a byte is.
static KINDS: [u8; 256] = {
    let mut kinds = [PLAIN; 256];
    let mut index = 0;
    while index < kinds.len() {
        kinds[index] = match index as u8 {
            b' ' | b'\t' | b'\r' | b'\n' => SPACE,
            0 | b'(' | b')' | b'#' | b'"' | b'\\' => 0,
            byte if byte.is_ascii_alphanumeric() || byte == b'_' => WORD | PLAIN,
            _ => PLAIN,
        };
        index += 1;
    }
    kinds
};

fn is_word(byte: u8) -> bool {
    KINDS[usize::from(byte)] & WORD != 0
}

fn is_plain(byte: u8) -> bool {
    KINDS[usize::from(byte)] & PLAIN != 0
}

/// Blanks and line ends.
pub fn skip_spaces(input: &[u8]) -> &[u8] {
    &input[input.iter().take_while(|&&byte| KINDS[usize::from(byte)] == SPACE).count()..]
}

pub fn identifier(input: &[u8]) -> Token<'_> {
    verify(take_while1(is_word), |word: &[u8]| !word[0].is_ascii_digit()).parse(input)
}

/// Spaces and tabs, and carriage returns, which CMake takes for spaces.
pub fn skip_blanks(input: &[u8]) -> &[u8] {
    &input[input.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count()..]
}

/// The line end and what follows it.
pub fn skip_line(input: &[u8]) -> &[u8] {
    match memchr(b'\n', input) {
        Some(end) => &input[end - usize::from(input[..end].ends_with(b"\r"))..],
        None => &[],
    }
}

/// `[==[`, yielding the equals signs.
pub fn bracket_open(input: &[u8]) -> Token<'_> {
    delimited(char('['), take_while(|byte| byte == b'='), char('[')).parse(input)
}

/// What follows the bracket that closes an opening one with these equals signs.
pub fn skip_bracket<'a>(input: &'a [u8], equals: &[u8]) -> Option<&'a [u8]> {
    memchr_iter(b']', input).find_map(|at| input[at + 1..].strip_prefix(equals)?.strip_prefix(b"]"))
}

/// What follows the quote that closes a quoted argument.
pub fn skip_quoted(mut input: &[u8]) -> Option<&[u8]> {
    loop {
        let at = memchr2(b'"', b'\\', input)?;
        if input[at] == b'"' {
            return Some(&input[at + 1..]);
        }
        input = input.get(at + 2..)?;
    }
}

/// An unquoted argument, with the legacy forms `$(MAKE_VAR)` and `-DX="a b"`.
#[inline]
pub fn unquoted(input: &[u8]) -> Token<'_> {
    let length = input.iter().take_while(|&&byte| is_plain(byte)).count();
    let (word, rest) = input.split_at(length);
    if length > 0 && !matches!(rest.first(), Some(b'(' | b'"' | b'\\')) {
        return Ok((rest, word));
    }
    legacy_unquoted(input)
}

#[cold]
fn legacy_unquoted(input: &[u8]) -> Token<'_> {
    let legacy_quote = recognize(delimited(char('"'), many0_count(alt((atom, blank))), char('"')));
    recognize(many1_count(alt((atom, legacy_quote)))).parse(input)
}

fn atom(input: &[u8]) -> Token<'_> {
    let make_variable = recognize((tag("$("), take_while(is_word), char(')')));
    let escaped = take_while_m_n(1, 1, |byte| !matches!(byte, b'\n' | 0));
    let escape = recognize((char('\\'), not(tag("\r\n")), escaped));
    alt((make_variable, escape, take_while_m_n(1, 1, is_plain))).parse(input)
}

fn blank(input: &[u8]) -> Token<'_> {
    alt((tag(" "), tag("\t"))).parse(input)
}

/// `@NAME@`, `${NAME}` or one character that stands for unknown text.
fn substitution(input: &[u8]) -> Token<'_> {
    let name = || take_while1(|byte| is_word(byte) || b"/.+-".contains(&byte));
    alt((
        recognize((char('@'), name(), char('@'))),
        recognize((tag("${"), name(), char('}'))),
        recognize((take_while_m_n(1, 1, starts_hole), take_while_m_n(3, 3, |byte| byte >= 0x80))),
    ))
    .parse(input)
}

/// A command's name in a template, which substitutions may be part of. One that comes first
/// stands alone, since it may be whole commands.
pub fn templated_name(input: &[u8]) -> Token<'_> {
    let joined = recognize(many1_count(alt((substitution, take_while1(is_word)))));
    alt((substitution, joined)).parse(input)
}
