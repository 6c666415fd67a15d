//! Checks of how each command is written.

use cmakelint_syntax::{Command, ErrorKind, Keyword, Span};

use super::lines::leading_spaces;
use super::{Category, File};

/// The modules of CMake whose commands are documented as `Module_command` or `Module`.
const MIXED_CASE_MODULES: [&str; 12] = [
    "DetermineVSServicePack",
    "ExternalData",
    "ExternalProject",
    "FetchContent",
    "FortranCInterface",
    "GNUInstallDirs",
    "Hg",
    "ProcessorCount",
    "Python",
    "Python2",
    "Python3",
    "Subversion",
];

pub fn check(file: &mut File) {
    let tree = file.tree;
    let upper_case = tree.commands.iter().find_map(|command| is_upper(file.bytes(command.name)));
    let mut last_line = 0;
    for command in &tree.commands {
        // A second command on a line is a syntax error, and the original does not see it.
        let line = file.line_number(command.name.start);
        if std::mem::replace(&mut last_line, line) == line {
            continue;
        }
        case(file, command.name, upper_case == Some(true));
        let gap = blanks_after(file, command.name.end);
        if gap.start < gap.end {
            let name = command.name.text(file.source);
            let message = format!("Extra spaces between '{name}' and its ()");
            file.report(Category::ExtraSpace, gap, message).push((gap, String::new()));
        }
        if command.complete {
            let inside = Span { start: gap.end + 1, end: command.span.end - 1 };
            padding(file, command, inside);
            repeated_expression(file, command, inside);
        }
    }
    for error in &tree.errors {
        use ErrorKind::{UnclosedBracket, UnclosedCommand, UnclosedQuote};
        if matches!(error.kind, UnclosedCommand | UnclosedQuote | UnclosedBracket)
            && let Some(index) = tree.command_at(error.span.start)
        {
            let name = tree.commands[index].name;
            file.report(Category::Syntax, name, "Unable to find the end of this command");
        }
    }
}

/// `None` for a name that has both cases.
fn is_upper(name: &[u8]) -> Option<bool> {
    match (name.iter().any(u8::is_ascii_uppercase), name.iter().any(u8::is_ascii_lowercase)) {
        (true, true) => None,
        (_, lower) => Some(!lower),
    }
}

fn case(file: &mut File, span: Span, file_is_upper: bool) {
    let name = span.text(file.source);
    let is_official =
        || name.split('_').next().is_some_and(|module| MIXED_CASE_MODULES.contains(&module));
    let (category, message) = match is_upper(name.as_bytes()) {
        None if !is_official() => (Category::WonkyCase, "Do not use mixed case commands"),
        Some(upper) if upper != file_is_upper => {
            (Category::MixedCase, "Do not mix upper and lower case commands")
        }
        _ => return,
    };
    let right = if file_is_upper { name.to_ascii_uppercase() } else { name.to_ascii_lowercase() };
    let fix = (right != name).then_some((span, right));
    file.report(category, span, message).extend(fix);
}

fn is_blank(byte: &&u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn blanks_after(file: &File, start: u32) -> Span {
    let count = file.source[start as usize..].iter().take_while(is_blank).count();
    Span { start, end: start + count as u32 }
}

fn blanks_before(file: &File, end: u32) -> Span {
    let count = file.source[..end as usize].iter().rev().take_while(is_blank).count();
    Span { start: end - count as u32, end }
}

/// Compares the blanks at the two ends of the text between a command's parentheses.
fn padding(file: &mut File, command: &Command, inside: Span) {
    let first_line = file.line_at(inside.start);
    let mut opening = blanks_after(file, inside.start);
    if opening.end == first_line.end || file.source[opening.end as usize] == b'#' {
        opening.end = opening.start;
    }
    let matches_at = |parenthesis: u32| {
        let (line, blanks) =
            (file.line_at(parenthesis), blanks_before(file, parenthesis).range().len());
        let margin = if line == first_line { 0 } else { leading_spaces(file.bytes(line)) };
        blanks.checked_sub(margin).unwrap_or(blanks) == opening.range().len()
    };
    // The original looks at the first `)`, even a nested one, so a match there passes too.
    let arguments = file.tree.arguments(command);
    let nested = arguments.iter().find(|argument| file.bytes(argument.span) == b")");
    if matches_at(inside.end) || nested.is_some_and(|nested| matches_at(nested.span.start)) {
        return;
    }
    let mut closing = blanks_before(file, inside.end);
    closing.start = closing.start.max(arguments.last().map_or(opening.end, |last| last.span.end));
    if closing.start == file.line_at(inside.end).start {
        closing.start = closing.end;
    }
    let removals = [opening, closing].into_iter().filter(|span| span.start < span.end);
    file.report(Category::Mismatch, command.name, "Mismatching spaces inside () after command")
        .extend(removals.map(|span| (span, String::new())));
}

fn repeated_expression(file: &mut File, command: &Command, inside: Span) {
    use Keyword::{Else, EndForeach, EndFunction, EndIf, EndMacro, EndWhile};
    let text = file.bytes(inside);
    // The original passes a single character and an expression of several lines.
    if matches!(command.keyword, Else | EndIf | EndForeach | EndWhile | EndMacro | EndFunction)
        && text.trim_ascii_start().len() > 1
        && !text.contains(&b'\n')
    {
        let name = command.name.text(file.source);
        let word = name.to_ascii_lowercase();
        let message = format!("Expression repeated inside {word}; better to use only {name}()");
        let fix = (!text.contains(&b'#')).then(|| (inside, String::new()));
        file.report(Category::Logic, inside, message).extend(fix);
    }
}

#[cfg(test)]
mod tests {
    use crate::style::testing::{fixed, found};

    #[test]
    fn case_follows_the_first_command() {
        let source = "Project(a)\nSET(a)\nset(b)\nFetchContent_Declare(c)\n";
        assert_eq!(found(source), ["1 readability/wonkycase", "3 readability/mixedcase"]);
        assert_eq!(fixed(source), "PROJECT(a)\nSET(a)\nSET(b)\nFetchContent_Declare(c)\n");
    }

    #[test]
    fn padding_matches_across_lines_and_nesting() {
        assert_eq!(found("a( b )\na( # c\n  d\n  )\nif( (a) OR b )\nendif()\na( )\n"), [""; 0]);
        let source = "a (b )\na( b\n  )\na(b\\  )\n";
        let expected = ["1 whitespace/extra", "1 whitespace/mismatch", "2 whitespace/mismatch"];
        assert_eq!(found(source)[..3], expected);
        assert_eq!(fixed(source), "a(b)\na(b\n  )\na(b\\ )\n");
    }

    #[test]
    fn closers_need_no_expression() {
        let source = "if(AB)\nmessage(or else this)\nelse(AB)\nendif(AB)\n";
        assert_eq!(found(source), ["3 readability/logic", "4 readability/logic"]);
        assert_eq!(fixed(source), "if(AB)\nmessage(or else this)\nelse()\nendif()\n");
    }

    #[test]
    fn brackets_and_continuation_lines_hold_no_commands() {
        assert_eq!(found("#[[\nSome (text\n]]\nif(a\n  AND (b))\nendif()\n"), [""; 0]);
        assert_eq!(found("a()\nb(c\n"), ["2 syntax"]);
    }
}
