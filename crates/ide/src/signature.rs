//! The forms of the command being typed, and the part of each that the cursor is in.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use cmakelint_knowledge as knowledge;
use cmakelint_syntax::Command;

use crate::symbol::Symbol;
use crate::{Document, Kind, Location, View};

#[derive(Debug)]
pub struct Signature {
    pub label: String,
    pub comment: Option<String>,
    /// Ranges of the label's bytes.
    pub parameters: Vec<Range<usize>>,
    pub active: Option<usize>,
}

impl Document {
    /// The command whose parentheses hold an offset, and the index of the argument there.
    pub(crate) fn argument_at(&self, offset: u32) -> Option<(&Command, usize)> {
        let command = self.command_at(offset)?;
        let is_inside =
            command.name.end < offset && (offset < command.span.end || !command.complete);
        let index =
            self.tree().arguments(command).partition_point(|argument| argument.span.end < offset);
        is_inside.then_some((command, index))
    }

    pub(crate) fn callee(&self, command: &Command) -> Symbol {
        Symbol { kind: Kind::Command, name: self.name_of(command), at: self.at(command.name) }
    }
}

impl View<'_> {
    /// The form that fits best comes first.
    pub fn signature_help(&self, document: &Document, offset: u32) -> Vec<Signature> {
        let Some((command, index)) = document.argument_at(offset) else { return Vec::new() };
        let callee = document.callee(command);
        let own = self
            .callables(&callee)
            .into_iter()
            .map(|own| (self.signature(&own, &callee.name), own.comment()));
        let builtin = knowledge::command(&callee.name)
            .into_iter()
            .flat_map(|builtin| forms_by_fit(builtin, &callee.at));
        let arguments = document.arguments(command);
        let signature = |(label, comment): (String, _)| {
            let parameters = parameters(&label);
            let texts: Vec<_> = parameters.iter().map(|range| &label[range.clone()]).collect();
            Signature {
                active: active_parameter(&texts, &arguments, index),
                label,
                comment,
                parameters,
            }
        };
        own.chain(builtin.map(|label| (label, None))).map(signature).collect()
    }
}

/// A builtin's forms, first those that have most of a call's keywords and ask for fewest others.
pub fn forms_by_fit(builtin: &knowledge::Command, call: &Location) -> Vec<String> {
    let command = call.document.command_at(call.span.start);
    let arguments = command.map(|command| call.document.arguments(command)).unwrap_or_default();
    let mut forms = builtin.signatures.to_vec();
    forms.sort_by_cached_key(|form| {
        let given = |word: &str| arguments.iter().any(|argument| argument == word);
        let first = parameters(form).first().map(|range| &form[range.clone()]);
        let wrong_subcommand = first.is_some_and(|word| is_keyword(word) && !given(word));
        let matching = arguments.iter().filter(|argument| has_keyword(form, argument)).count();
        (wrong_subcommand, Reverse(matching))
    });
    forms.into_iter().map(Into::into).collect()
}

fn is_keyword(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
}

fn has_keyword(notation: &str, word: &str) -> bool {
    is_keyword(word)
        && notation.split(|c: char| !c.is_alphanumeric() && c != '_').any(|part| part == word)
}

/// The parts between the parentheses, split at the spaces that no bracket encloses.
fn parameters(label: &str) -> Vec<Range<usize>> {
    let Some(open) = label.find('(') else { return Vec::new() };
    let (mut parts, mut start, mut depth) = (Vec::new(), open + 1, 0_usize);
    for (at, byte) in label.bytes().enumerate().skip(start) {
        match byte {
            b' ' | b')' if depth == 0 => {
                parts.extend((start < at).then_some(start..at));
                start = at + 1;
            }
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    parts
}

/// Walks the arguments up to `index`: a keyword jumps to its parameter, and a value moves on.
fn active_parameter(parameters: &[&str], arguments: &[Cow<str>], index: usize) -> Option<usize> {
    let mut active: Option<usize> = None;
    for argument in (0..=index).map(|index| arguments.get(index).map_or("", |text| text)) {
        let takes_more = |&active: &usize| {
            parameters[active].contains("...") || parameters[active].contains(" <")
        };
        let next = active.map_or(0, |active| active + 1);
        active = parameters
            .iter()
            .position(|parameter| has_keyword(parameter, argument))
            .or(active.filter(takes_more))
            .or((next < parameters.len()).then_some(next))
            .or(active);
    }
    active
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_active_parameter_follows_keywords_and_values() {
        let label = "f(<a> <b c> [FAST] [FILES <values>...])";
        let parts: Vec<_> = parameters(label).into_iter().map(|range| &label[range]).collect();
        assert_eq!(parts, ["<a>", "<b c>", "[FAST]", "[FILES <values>...]"]);
        let arguments = ["1", "2", "FILES", "x", "y", "FAST"].map(Cow::from);
        let active = (0..6).map(|index| active_parameter(&parts, &arguments, index).unwrap());
        assert_eq!(active.collect::<Vec<_>>(), [0, 1, 3, 3, 3, 2]);
    }
}
