//! Generator expressions: `$<NAME:first,second>`.

use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_till1};
use nom::{IResult, Parser};

use crate::MAX_NESTING;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node<'a> {
    Text(&'a str),
    Expression(Expression<'a>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression<'a> {
    /// From `$<` to `>`.
    pub source: &'a str,
    pub name: Vec<Node<'a>>,
    pub parameters: Vec<Vec<Node<'a>>>,
    /// All that follows the colon, commas included.
    pub content: &'a str,
}

impl<'a> Expression<'a> {
    /// The name, unless an expression computes it, as in `$<$<BOOL:x>:y>`.
    pub fn literal_name(&self) -> Option<&'a str> {
        match self.name[..] {
            [Node::Text(name)] => Some(name),
            _ => None,
        }
    }
}

/// An expression whose `>` is still to come.
struct Open<'a> {
    start: usize,
    content_start: Option<usize>,
    /// The name, then each parameter.
    parts: Vec<Vec<Node<'a>>>,
}

/// As in CMake, an expression that is never closed is text.
pub fn parse(text: &str) -> Vec<Node<'_>> {
    let mut top = Vec::new();
    let mut open: Vec<Open> = Vec::new();
    let mut rest = text;
    while let Ok((after, token)) = token(rest) {
        let (start, end) = (text.len() - rest.len(), text.len() - after.len());
        rest = after;
        let shallow = open.len() < MAX_NESTING;
        let node = match (token, open.last_mut()) {
            ("$<", _) if shallow => {
                open.push(Open { start, content_start: None, parts: vec![Vec::new()] });
                continue;
            }
            (":", Some(inner @ Open { content_start: None, .. }))
            | (",", Some(inner @ Open { content_start: Some(_), .. })) => {
                inner.content_start.get_or_insert(end);
                inner.parts.push(Vec::new());
                continue;
            }
            (">", Some(inner)) => {
                let expression = Expression {
                    source: &text[inner.start..end],
                    name: inner.parts.remove(0),
                    parameters: std::mem::take(&mut inner.parts),
                    content: &text[inner.content_start.unwrap_or(start)..start],
                };
                open.pop();
                Node::Expression(expression)
            }
            _ => Node::Text(token),
        };
        let nodes = open.last_mut().and_then(|inner| inner.parts.last_mut()).unwrap_or(&mut top);
        match (nodes.last_mut(), node) {
            (Some(Node::Text(last)), Node::Text(_)) => *last = &text[start - last.len()..end],
            (_, node) => nodes.push(node),
        }
    }
    top.extend(open.first().map(|unclosed| Node::Text(&text[unclosed.start..])));
    top
}

/// How many expressions are open after `text`, if `depth` were before it.
pub fn depth_after(text: &str, mut depth: usize) -> usize {
    let bytes = text.as_bytes();
    for at in memchr::memchr2_iter(b'<', b'>', bytes) {
        if bytes[at] == b'>' {
            depth = depth.saturating_sub(1);
        } else if bytes[..at].ends_with(b"$") {
            depth += 1;
        }
    }
    depth
}

/// Whether expressions nest past the limit.
pub fn is_too_deep(text: &str) -> bool {
    let mut depths = text.split_inclusive('<').scan(0, |depth, part| {
        *depth = depth_after(part, *depth);
        Some(*depth)
    });
    text.len() > 2 * MAX_NESTING && depths.any(|depth| depth > MAX_NESTING)
}

fn token(input: &str) -> IResult<&str, &str, ()> {
    alt((tag("$<"), take_till1(|c| matches!(c, '$' | '>' | ':' | ',')), take(1usize))).parse(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_name_and_parameters() {
        let nodes = parse("a$<$<BOOL:1>:X::y,z>>");
        let [Node::Text("a"), Node::Expression(outer), Node::Text(">")] = &nodes[..] else {
            panic!("{nodes:?}")
        };
        assert_eq!((outer.literal_name(), outer.content), (None, "X::y,z"));
        assert_eq!(outer.parameters, [[Node::Text("X::y")], [Node::Text("z")]]);
    }

    #[test]
    fn an_unclosed_expression_is_text() {
        assert_eq!(parse("a$<b:$<c>"), [Node::Text("a"), Node::Text("$<b:$<c>")]);
        assert_eq!(depth_after("a$<b:$<c>", 0), 1);
    }
}
