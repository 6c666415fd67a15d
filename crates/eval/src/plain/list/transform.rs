//! `list(TRANSFORM)`.

use super::{Elements, ask, elements, holds, position};
use crate::plain::replace::Replacement;
use crate::plain::{Scope, check_size, number, string};

enum Action<'a> {
    Surround(&'a str, &'a str),
    Convert(fn(&str) -> String),
    Replace(Replacement),
    Apply(&'a str),
}

/// Gives the variable to set, and its value.
pub fn run<'a>(
    name: &'a str,
    list: Option<&str>,
    args: &[&'a str],
    scope: &mut dyn Scope,
) -> Result<(&'a str, String), String> {
    let defined = list.is_some();
    let mut list = elements(list.unwrap_or_default());
    let (action, rest) = match *args {
        ["APPEND", suffix, ref rest @ ..] => (Action::Surround("", suffix), rest),
        ["PREPEND", prefix, ref rest @ ..] => (Action::Surround(prefix, ""), rest),
        ["TOLOWER", ref rest @ ..] => (Action::Convert(str::to_ascii_lowercase), rest),
        ["TOUPPER", ref rest @ ..] => (Action::Convert(str::to_ascii_uppercase), rest),
        ["STRIP", ref rest @ ..] => (Action::Convert(string::strip), rest),
        ["GENEX_STRIP", ref rest @ ..] => {
            (Action::Convert(string::strip_generator_expressions), rest)
        }
        ["REPLACE", _, _, ref rest @ ..] if !defined => (Action::Surround("", ""), rest),
        ["REPLACE", pattern, template, ref rest @ ..] => {
            (Action::Replace(Replacement::new(pattern, template, scope)?), rest)
        }
        ["APPLY", function, ref rest @ ..] => (Action::Apply(function), rest),
        _ => return Err(format!("`list(TRANSFORM)` has no action `{}`", args.join(" "))),
    };
    let (output, selector) = match *rest {
        [ref selector @ .., "OUTPUT_VARIABLE", output]
        | ["OUTPUT_VARIABLE", output, ref selector @ ..] => (output, selector),
        _ => (name, rest),
    };
    let mut size = 0;
    for at in select(&list, defined, selector, scope)? {
        let element = &*list[at];
        if let ["PREDICATE", function] = selector
            && !holds(function, &[element], scope)?
        {
            continue;
        }
        let changed = match &action {
            Action::Surround(prefix, suffix) => [prefix, element, suffix].concat(),
            Action::Convert(convert) => convert(element),
            Action::Replace(replacement) => replacement.apply(element, scope)?,
            Action::Apply(function) => ask(function, &[element], scope)?,
        };
        size += changed.len();
        check_size(size)?;
        list[at] = changed.into();
    }
    Ok((output, list.join(";")))
}

fn select(
    list: &Elements,
    defined: bool,
    selector: &[&str],
    scope: &mut dyn Scope,
) -> Result<Vec<usize>, String> {
    let refuse = || format!("`list(TRANSFORM)` has no selector `{}`", selector.join(" "));
    let (kind, numbers) = match *selector {
        [] | ["PREDICATE", _] => return Ok((0..list.len()).collect()),
        ["REGEX", pattern] => {
            let regex = scope.regex(pattern)?;
            return Ok((0..list.len()).filter(|&at| regex.is_match(&list[at])).collect());
        }
        [kind, ref numbers @ ..] => (kind, numbers.iter().map(|text| number::exact(text))),
    };
    let numbers: Vec<_> = numbers.collect::<Option<_>>().ok_or_else(refuse)?;
    let locate = |index| position(index, list.len());
    match (kind, numbers.as_slice()) {
        ("AT", [_, ..]) | ("FOR", [_, _] | [_, _, (1..)]) if !defined => Ok(Vec::new()),
        ("AT", [_, ..]) => numbers.into_iter().map(locate).collect(),
        ("FOR", &([start, stop] | [start, stop, (1..)])) => {
            let range = locate(start)?..=locate(stop)?;
            if range.is_empty() {
                return Err("the range of `list(TRANSFORM ... FOR)` runs backwards".to_owned());
            }
            Ok(range.step_by(numbers.get(2).map_or(1, |&step| step as usize)).collect())
        }
        _ => Err(refuse()),
    }
}
