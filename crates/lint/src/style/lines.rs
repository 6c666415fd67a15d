//! Checks of each line's text, whatever it is part of.

use cmakelint_syntax::{Span, text_start};

use super::{Category, File};

/// The lines of a file, without byte order mark and line ends.
pub fn split(source: &[u8]) -> Vec<Span> {
    let mut start = text_start(source);
    let line = |end: usize| {
        let span = Span::new(start, end - usize::from(source[start..end].ends_with(b"\r")));
        start = end + 1;
        span
    };
    memchr::memchr_iter(b'\n', source).chain([source.len()]).map(line).collect()
}

pub fn leading_spaces(line: &[u8]) -> usize {
    line.iter().take_while(|&&byte| byte == b' ').count()
}

pub fn check(file: &mut File) {
    for index in 0..file.lines.len() {
        let line = file.lines[index];
        length(file, line);
        indentation(file, line);
        tabs(file, line);
        end(file, line);
    }
}

fn length(file: &mut File, line: Span) {
    let limit = file.options.line_length;
    if line.range().len() > limit && line.text(file.source).chars().count() > limit {
        file.report(
            Category::LineLength,
            line,
            format!("Lines should be <= {limit} characters long"),
        );
    }
}

fn indentation(file: &mut File, line: Span) {
    let (spaces, unit) = (leading_spaces(file.bytes(line)), file.options.indent);
    if unit != 0 && spaces % unit != 0 {
        let span = Span { start: line.start, end: line.start + spaces as u32 };
        let fix = outside_arguments(file, [(span, " ".repeat(spaces.next_multiple_of(unit)))]);
        *file.report(Category::Indent, span, format!("Weird indentation; use {unit} spaces")) = fix;
    }
}

fn tabs(file: &mut File, line: Span) {
    let text = file.bytes(line);
    let byte_at = |at: usize| Span::new(line.range().start + at, line.range().start + at + 1);
    if let Some(first) = memchr::memchr(b'\t', text) {
        let margin = text.len() - text.trim_ascii_start().len();
        let spaces =
            |at: usize| " ".repeat(if at < margin { file.options.indent.max(1) } else { 1 });
        let replacements = memchr::memchr_iter(b'\t', text).map(|at| (byte_at(at), spaces(at)));
        let fix = outside_arguments(file, replacements);
        *file.report(Category::Tabs, byte_at(first), "Tab found; please use spaces") = fix;
    }
    if let Some(at) = memchr::memchr(b'\r', text) {
        let fix = outside_arguments(file, [(byte_at(at), " ".to_owned())]);
        *file.report(Category::Newline, byte_at(at), "Unexpected carriage return found") = fix;
    }
}

fn end(file: &mut File, line: Span) {
    let kept = file.bytes(line).trim_ascii_end().len() as u32;
    let span = Span { start: line.start + kept, end: line.end };
    if span.start < span.end {
        let fix = outside_arguments(file, [(span, String::new())]);
        *file.report(Category::EndOfLine, span, "Line ends in whitespace") = fix;
    }
}

/// The replacements, or none if one touches an argument, where whitespace is part of the value.
fn outside_arguments(
    file: &File,
    replacements: impl IntoIterator<Item = (Span, String)>,
) -> Vec<(Span, String)> {
    let in_argument = |span: Span| {
        file.tree.command_at(span.start).is_some_and(|index| {
            let command = &file.tree.commands[index];
            let arguments = file.tree.arguments(command);
            let next = arguments.partition_point(|argument| argument.span.end <= span.start);
            !command.complete || arguments.get(next).is_some_and(|next| next.span.start < span.end)
        })
    };
    let replacements: Vec<_> = replacements.into_iter().collect();
    if replacements.iter().any(|(span, _)| in_argument(*span)) { Vec::new() } else { replacements }
}

#[cfg(test)]
mod tests {
    use crate::style::testing::{fixed, found};

    #[test]
    fn reports_in_the_order_of_the_original() {
        let source = format!("   a(\t{}\t) \n", "x".repeat(80));
        let expected =
            ["1 linelength", "1 whitespace/indent", "1 whitespace/tabs", "1 whitespace/eol"];
        assert_eq!(found(&source), expected);
    }

    #[test]
    fn counts_characters_without_mark_and_line_end() {
        assert_eq!(found(&format!("\u{feff}#{}\r\n", "\u{e9}".repeat(79))), [""; 0]);
        assert_eq!(found("a(b\rc)\r\n"), ["1 whitespace/newline"]);
    }

    #[test]
    fn fixes_spare_the_text_of_arguments() {
        assert_eq!(fixed("\ta(b\tc)  \r\n   d()\r\n"), "  a(b c)\r\n    d()\r\n");
        let values = "a(\"x \n y\t\" [[\n z ]] b\\ \n)\n";
        assert_eq!(found(values).len(), 5);
        assert_eq!(fixed(values), values);
    }
}
