//! Flags as they stand in an argument of a command, and the edit that takes them out.

use std::ops::Range;

use cmakelint_edit::Edit;
use cmakelint_edit::command::CommandEditor;
use cmakelint_syntax::genex::{self, Node};
use cmakelint_syntax::{Quoting, Span};

use super::written::Written;

/// How many arguments before a flag are searched for the start of an expression around it.
const MAX_SPREAD: usize = 200;

pub struct Cut<'a> {
    pub command: CommandEditor<'a>,
    pub arguments: Range<usize>,
    /// What else the arguments hold, if anything.
    pub rest: Option<String>,
    /// The flags without their option, as arguments for another command.
    pub values: Vec<String>,
}

impl<'a> Cut<'a> {
    /// For the flags of one argument. `around` is put around each value, within any conditions.
    pub fn new(
        command: CommandEditor<'a>,
        flags: &[Written],
        option: &str,
        (left, right): (&str, &str),
    ) -> Option<Self> {
        let index = command.argument_at(flags[0].step.site.span)?;
        let (arguments, first) = (expression_around(command, index)?, command.arguments()[index]);
        // An expression that is written without quotes may be several arguments.
        let is_spread = arguments.len() > 1;
        let span = if is_spread { span_of(command, &arguments) } else { first.content };
        let text = span.text(command.file.source);
        if first.quoting == Quoting::Bracket
            || text.contains(char::REPLACEMENT_CHARACTER)
            || is_spread && text.contains(['#', '"'])
        {
            return None;
        }
        let (head, inner, tail) = unwrap_conditions(&text)?;
        if inner == option {
            let operand = std::str::from_utf8(command.written(index + 1)).ok();
            let operand = operand.filter(|it| !it.is_empty())?;
            let (arguments, values) = (index..index + 2, vec![format!("{left}{operand}{right}")]);
            return head.is_empty().then_some(Self { command, arguments, rest: None, values });
        }
        let shell = if inner.starts_with("SHELL:") { "SHELL:" } else { "" };
        let is_split = is_spread || !shell.is_empty() || flags[0].uses[0].holder.is_string();
        if is_split && inner.contains(['\\', '"', '\'']) {
            return None;
        }
        let separators: &[char] = if is_split { &[' ', '\t', '\r', '\n', ';'] } else { &[';'] };
        let quote = if first.quoting == Quoting::Quoted { "\"" } else { "" };
        let (mut rest, mut values) = (inner[shell.len()..].to_owned(), Vec::new());
        let mut flags: Vec<_> = flags.iter().collect();
        flags.sort_by_key(|flag| inner.find(&flag.needle));
        for flag in flags {
            let (operand, others) = take_word(&rest, &flag.needle, option, separators)?;
            let is_bare = head.is_empty() && !operand.contains([' ', '$', '(', '#']);
            let quote = if is_bare { "" } else { quote };
            values.push(format!("{quote}{head}{left}{operand}{right}{tail}{quote}"));
            rest = others;
        }
        let rest =
            (!rest.trim().is_empty()).then(|| format!("{quote}{head}{shell}{rest}{tail}{quote}"));
        Some(Self { command, arguments, rest, values })
    }

    /// With the cut of the next argument, if both take all of theirs.
    pub fn join(mut self, next: Self) -> Option<Self> {
        let is_run = self.arguments.end == next.arguments.start;
        self.arguments.end = next.arguments.end;
        self.values.extend(next.values);
        (is_run && self.rest.is_none() && next.rest.is_none()).then_some(self)
    }

    pub fn span(&self) -> Span {
        span_of(self.command, &self.arguments)
    }

    pub fn value(&self) -> String {
        self.values.join(" ")
    }

    /// Whether it is all that stands between its neighbours, which `is_bound` picks.
    pub fn is_alone(&self, is_bound: impl Fn(&str) -> bool) -> bool {
        let Range { start, end } = self.arguments;
        self.rest.is_none()
            && start > 0
            && is_bound(&self.command.word(start - 1))
            && (end == self.command.arguments().len() || is_bound(&self.command.word(end)))
    }

    /// Whether the command has no more than it and so many other arguments.
    pub fn is_all_but(&self, others: usize) -> bool {
        self.rest.is_none() && self.command.arguments().len() == others + self.arguments.len()
    }

    /// Takes it out, with this many of the arguments before it.
    pub fn removal(&self, before: usize) -> Edit {
        let Range { start, end } = self.arguments;
        let Some(rest) = &self.rest else {
            return self.command.remove_arguments(start - before..end);
        };
        self.command.file.replace(self.span(), rest)
    }

    /// Takes it out and adds `code` after the command, or instead of one that is then `empty`.
    pub fn exchange(&self, empty: bool, before: usize, code: String) -> Vec<Edit> {
        if empty {
            vec![self.command.replace(code)]
        } else {
            vec![self.removal(before), self.command.insert_after(code)]
        }
    }
}

fn span_of(command: CommandEditor, indices: &Range<usize>) -> Span {
    let arguments = command.arguments();
    Span { start: arguments[indices.start].span.start, end: arguments[indices.end - 1].span.end }
}

/// The arguments that make one list element with the one at `index`.
fn expression_around(command: CommandEditor, index: usize) -> Option<Range<usize>> {
    let opens = |index: &usize| genex::depth_after(&command.word(*index), 0) > 0;
    let earliest = index.saturating_sub(MAX_SPREAD);
    let (mut start, mut depth) = ((earliest..index).find(opens).unwrap_or(index), 0);
    (start..command.arguments().len()).find_map(|at| {
        start = if depth == 0 { at } else { start };
        depth = genex::depth_after(&command.word(at), depth);
        (depth == 0 && at >= index).then_some(start..at + 1)
    })
}

/// The conditions around a text, and the text. `None` if it is within any other expression.
fn unwrap_conditions(content: &str) -> Option<(&str, &str, &str)> {
    let (mut inner, mut depth) = (content, 0);
    while let [Node::Expression(expression)] = &genex::parse(inner)[..]
        && expression.literal_name().is_none_or(|name| name.ends_with("_INTERFACE"))
    {
        (inner, depth) = (expression.content, depth + 1);
    }
    let end = content.len() - depth;
    let balanced = genex::depth_after(inner, 0) == 0 && !inner.starts_with("$<");
    balanced.then(|| (&content[..end - inner.len()], inner, &content[end..]))
}

/// The operand of the word that holds `needle`, and the text without that word. If the word is
/// just the option, the next one is its operand.
fn take_word<'t>(
    text: &'t str,
    needle: &str,
    option: &str,
    separators: &[char],
) -> Option<(&'t str, String)> {
    let end_from =
        |start: usize| text[start..].find(separators).map_or(text.len(), |length| start + length);
    let mut starts = std::iter::once(0).chain(text.match_indices(separators).map(|(at, _)| at + 1));
    let start = starts.find(|&start| {
        let word = &text[start..end_from(start)];
        let is_its_file = || word.strip_suffix(needle).is_some_and(|it| it.ends_with('/'));
        text[start..].starts_with(needle) && (needle == option || word == needle) || is_its_file()
    })?;
    let end = end_from(start);
    let end = if &text[start..end] == option && end < text.len() { end_from(end + 1) } else { end };
    let (before, word, after) = (&text[..start], &text[start..end], &text[end..]);
    let rest = match after.trim_start_matches(separators) {
        "" => [before.trim_end_matches(separators), after].concat(),
        after => [before, after].concat(),
    };
    let operand = word.strip_prefix(option).unwrap_or(word).trim_start();
    [before, word].iter().all(|part| genex::depth_after(part, 0) == 0).then_some((operand, rest))
}
