//! The substitutions in an input of `configure_file`.

use nom::Parser;
use nom::character::complete::char;
use nom::sequence::delimited;

use crate::references::{self, Namespace};
use crate::{MAX_NESTING, Span};

/// An `@NAME@` or `${NAME}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Substitution<'a> {
    pub span: Span,
    pub namespace: Namespace,
    /// Between braces, it may hold substitutions itself.
    pub name: &'a str,
}

/// The outermost substitutions of a template. With `at_only`, `${NAME}` is plain text.
pub fn substitutions(text: &str, at_only: bool) -> impl Iterator<Item = Substitution<'_>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        loop {
            let second = if at_only { b'@' } else { b'$' };
            let start = offset + memchr::memchr2(b'@', second, &text.as_bytes()[offset..])?;
            offset = start + 1;
            if let Some((rest, namespace, name)) = substitution(&text[start..]) {
                offset = text.len() - rest.len();
                return Some(Substitution { span: Span::new(start, offset), namespace, name });
            }
        }
    })
}

fn substitution(input: &str) -> Option<(&str, Namespace, &str)> {
    if let Ok((rest, name)) = delimited(char('@'), references::name, char('@')).parse(input) {
        return Some((rest, Namespace::Variable, name));
    }
    let (inside, namespace) = references::opener(input).ok()?;
    let mut depth = 0;
    for (at, byte) in inside.bytes().enumerate() {
        match byte {
            b'}' if depth == 0 => return Some((&inside[at + 1..], namespace, &inside[..at])),
            b'}' => depth -= 1,
            b'{' if depth < MAX_NESTING => depth += 1,
            b'{' | b'\n' | b' ' => break,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_both_forms() {
        let names = |at_only| {
            let found = substitutions("a@b.c @X@ ${Y_@Z@} ${no", at_only);
            found.map(|substitution| substitution.name).collect::<Vec<_>>()
        };
        assert_eq!(names(false), ["X", "Y_@Z@"]);
        assert_eq!(names(true), ["X", "Z"]);
    }
}
