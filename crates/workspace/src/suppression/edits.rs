//! The edits that add a suppression comment and take one away.

use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_lint::{Finding, Location};
use cmakelint_syntax::Span;

use super::MARKER;
use crate::Lines;

pub fn removal(Location { path, span, source }: &Location) -> Fix {
    let lines = Lines::new(&source.bytes);
    let line = lines.around(span.start);
    let code = source.bytes[line.start as usize..span.start as usize].trim_ascii_end();
    let span = match (code.len() as u32, lines.span(lines.number(span.start) + 1)) {
        (0, Some(next)) => Span { start: line.start, end: next.start },
        (length, _) => Span { start: line.start + length, end: span.end },
    };
    let edits = vec![Edit { path: path.clone(), span, text: Vec::new() }];
    Fix { title: "Remove the comment".into(), safety: Safety::Safe, edits }
}

/// The edit that silences a finding, with a comment above its command.
pub fn comment_for(finding: &Finding) -> Edit {
    let Location { path, span, source } = &finding.location;
    let command =
        source.tree().command_at(span.start).map(|index| source.tree().commands[index].span);
    let line = Lines::new(&source.bytes).around(command.unwrap_or(*span).start);
    let margin = source.bytes[line.range()].iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    let is_crlf = memchr::memmem::find(&source.bytes, b"\r\n").is_some();
    let comment =
        format!("# {MARKER} ignore[{}]{}", finding.rule.name, if is_crlf { "\r\n" } else { "\n" });
    let text = margin.copied().chain(comment.bytes()).collect();
    Edit { path: path.clone(), span: Span { start: line.start, end: line.start }, text }
}
