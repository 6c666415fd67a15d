//! Escapes and variable references inside an argument.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::char;
use nom::combinator::value;
use nom::{IResult, Parser};

use crate::{ErrorKind, FIRST_HOLE, MAX_NESTING, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// With escapes resolved, but for `\;`, which only list splitting resolves.
    Text(Cow<'a, str>),
    Reference(Reference<'a>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference<'a> {
    pub namespace: Namespace,
    pub name: Name<'a>,
    /// From `$` to `}`, in the text that was parsed.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name<'a> {
    Literal(&'a str),
    /// One with references or escapes in it.
    Computed(Vec<Piece<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    Variable,
    Environment,
    Cache,
}

/// Parses the content of a quoted or unquoted argument.
pub fn parse(text: &str) -> Result<Vec<Piece<'_>>, ErrorKind> {
    let mut open: Vec<(Vec<Piece>, Namespace, usize)> = Vec::new();
    let mut pieces = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let offset = |rest: &str| text.len() - rest.len();
        let reference = |namespace, name, start, after| {
            Piece::Reference(Reference { namespace, name, span: Span::new(start, offset(after)) })
        };
        rest = if rest.starts_with('$')
            && let Ok((inside, namespace)) = opener(rest)
        {
            if let Ok((after, (name, _))) = (name, char('}')).parse(inside) {
                pieces.push(reference(namespace, Name::Literal(name), offset(rest), after));
                after
            } else if open.len() < MAX_NESTING {
                open.push((std::mem::take(&mut pieces), namespace, offset(rest)));
                inside
            } else {
                return Err(ErrorKind::TooDeep);
            }
        } else if let Some(after) = rest.strip_prefix('}')
            && let Some((outer, namespace, start)) = open.pop()
        {
            let name = Name::Computed(std::mem::replace(&mut pieces, outer));
            pieces.push(reference(namespace, name, start, after));
            after
        } else {
            let (after, literal) = literal(rest, !open.is_empty())?;
            match pieces.last_mut() {
                Some(Piece::Text(text)) => text.to_mut().push_str(literal),
                _ => pieces.push(Piece::Text(literal.into())),
            }
            after
        };
    }
    if open.is_empty() { Ok(pieces) } else { Err(ErrorKind::UnclosedReference) }
}

#[inline]
pub(crate) fn opener(input: &str) -> IResult<&str, Namespace, ()> {
    alt((
        value(Namespace::Variable, (char('$'), char('{'))),
        value(Namespace::Environment, tag("$ENV{")),
        value(Namespace::Cache, tag("$CACHE{")),
    ))
    .parse(input)
}

#[inline]
pub(crate) fn name(input: &str) -> IResult<&str, &str, ()> {
    take_while1(
        |c| matches!(c, 'A'..='Z' | '_' | 'a'..='z' | '0'..='9' | '/' | '.' | '+' | '-' | FIRST_HOLE..),
    )(input)
}

/// The next run of literal text. `inside` is true within a reference's braces.
fn literal(input: &str, inside: bool) -> Result<(&str, &str), ErrorKind> {
    let length = match input.as_bytes() {
        [b'\\', ..] => return escape(&input[1..], inside),
        [b'\r', b'\n', ..] => return Ok((&input[2..], "\n")),
        [b'$', ..] if (name, char('{')).parse(&input[1..]).is_ok() => {
            return Err(ErrorKind::BadReference);
        }
        [b'$', ..] => 1,
        [b'\n', ..] if inside => 1,
        _ if inside => return name(input).map_err(|_| ErrorKind::BadReference),
        [b'\r', ..] => 1,
        bytes => memchr::memchr3(b'$', b'\\', b'\r', bytes).unwrap_or(bytes.len()),
    };
    Ok((&input[length..], &input[..length]))
}

fn escape(input: &str, inside: bool) -> Result<(&str, &str), ErrorKind> {
    if let Some(rest) = input.strip_prefix('\n').or_else(|| input.strip_prefix("\r\n")) {
        return Ok((rest, ""));
    }
    let letter = input.chars().next().ok_or(ErrorKind::BadEscape(' '))?;
    let (written, rest) = input.split_at(letter.len_utf8());
    let meaning = match letter {
        't' => "\t",
        'n' => "\n",
        'r' => "\r",
        ';' if !inside => "\\;",
        _ if letter.is_ascii_alphanumeric() => return Err(ErrorKind::BadEscape(letter)),
        _ => written,
    };
    Ok((rest, meaning))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_escapes() {
        let text = Piece::Text("a\t${b}\\;c$<d>\n".into());
        assert_eq!(parse("a\\t\\${b}\\;\\\nc$<d>\r\n"), Ok(vec![text]));
    }

    #[test]
    fn nests_references() {
        let reference =
            |namespace, name, span| Piece::Reference(Reference { namespace, name, span });
        let inner = reference(Namespace::Environment, Name::Literal("B"), Span::new(5, 12));
        let name = Name::Computed(vec![Piece::Text("a_".into()), inner]);
        let outer = reference(Namespace::Variable, name, Span::new(1, 13));
        assert_eq!(parse("x${a_$ENV{B}}"), Ok(vec![Piece::Text("x".into()), outer]));
    }

    #[test]
    fn refuses_what_cmake_refuses() {
        assert_eq!(parse("${a"), Err(ErrorKind::UnclosedReference));
        assert_eq!(parse("${a b}"), Err(ErrorKind::BadReference));
        assert_eq!(parse("$FOO{a}"), Err(ErrorKind::BadReference));
        assert_eq!(parse("\\d"), Err(ErrorKind::BadEscape('d')));
        assert_eq!(parse(&"${".repeat(1000)), Err(ErrorKind::TooDeep));
    }
}
