//! Escapes and variable references inside an argument.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_while1};
use nom::character::complete::char;
use nom::combinator::value;
use nom::{IResult, Parser};

use crate::{ErrorKind, FIRST_HOLE, MAX_NESTING, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// With escapes resolved, but for `\;`, which only list splitting resolves.
    Text(String),
    Reference(Reference),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub namespace: Namespace,
    pub name: Vec<Piece>,
    /// From `$` to `}`, in the text that was parsed.
    pub span: Span,
}

impl Reference {
    /// The name, unless references are part of it.
    pub fn literal_name(&self) -> Option<&str> {
        match self.name.as_slice() {
            [Piece::Text(name)] => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    Variable,
    Environment,
    Cache,
}

/// Parses the content of a quoted or unquoted argument.
pub fn parse(text: &str) -> Result<Vec<Piece>, ErrorKind> {
    let mut open: Vec<(Vec<Piece>, Namespace, usize)> = Vec::new();
    let mut pieces = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let inside = !open.is_empty();
        if let Ok((after, namespace)) = opener(rest) {
            if open.len() == MAX_NESTING {
                return Err(ErrorKind::TooDeep);
            }
            open.push((std::mem::take(&mut pieces), namespace, text.len() - rest.len()));
            rest = after;
        } else if let Some(after) = rest.strip_prefix('}')
            && let Some((outer, namespace, start)) = open.pop()
        {
            let name = std::mem::replace(&mut pieces, outer);
            let span = Span::new(start, text.len() - after.len());
            pieces.push(Piece::Reference(Reference { namespace, name, span }));
            rest = after;
        } else {
            let (after, literal) = literal(rest, inside)?;
            match pieces.last_mut() {
                Some(Piece::Text(text)) => text.push_str(literal),
                _ => pieces.push(Piece::Text(literal.to_owned())),
            }
            rest = after;
        }
    }
    if open.is_empty() { Ok(pieces) } else { Err(ErrorKind::UnclosedReference) }
}

/// Every reference in `pieces`, nested ones too.
pub fn all(pieces: &[Piece]) -> Vec<&Reference> {
    let references = pieces.iter().filter_map(|piece| match piece {
        Piece::Reference(reference) => Some(reference),
        Piece::Text(_) => None,
    });
    references.flat_map(|outer| std::iter::once(outer).chain(all(&outer.name))).collect()
}

pub(crate) fn opener(input: &str) -> IResult<&str, Namespace, ()> {
    alt((
        value(Namespace::Variable, tag("${")),
        value(Namespace::Environment, tag("$ENV{")),
        value(Namespace::Cache, tag("$CACHE{")),
    ))
    .parse(input)
}

pub(crate) fn name(input: &str) -> IResult<&str, &str, ()> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "/_.+-".contains(c) || c >= FIRST_HOLE;
    take_while1(allowed)(input)
}

/// The next run of literal text. `inside` is true within a reference's braces.
fn literal(input: &str, inside: bool) -> Result<(&str, &str), ErrorKind> {
    if let Some(escaped) = input.strip_prefix('\\') {
        return escape(escaped, inside);
    }
    if let Some(rest) = input.strip_prefix("\r\n") {
        return Ok((rest, "\n"));
    }
    if (char('$'), name, char('{')).parse(input).is_ok() {
        return Err(ErrorKind::BadReference);
    }
    let run = if inside {
        alt((name, tag("$"), tag("\n"))).parse(input)
    } else {
        alt((take_till1(|c| matches!(c, '$' | '\\' | '\r')), tag("$"), tag("\r"))).parse(input)
    };
    run.map_err(|_| ErrorKind::BadReference)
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
        let pieces = parse("x${a_$ENV{B}}").unwrap();
        let found = all(&pieces);
        assert_eq!((found[0].span, found[0].literal_name()), (Span::new(1, 13), None));
        assert_eq!(
            (found[1].namespace, found[1].literal_name()),
            (Namespace::Environment, Some("B"))
        );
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
