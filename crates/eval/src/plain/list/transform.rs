//! `list(TRANSFORM)`.

use super::{Elements, ask, holds, position};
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
    mut list: Elements,
    args: &[&'a str],
    scope: &mut dyn Scope,
) -> Result<(&'a str, String), String> {
    let (action, rest) = match *args {
        ["APPEND", suffix, ref rest @ ..] => (Action::Surround("", suffix), rest),
        ["PREPEND", prefix, ref rest @ ..] => (Action::Surround(prefix, ""), rest),
        ["TOLOWER", ref rest @ ..] => (Action::Convert(str::to_ascii_lowercase), rest),
        ["TOUPPER", ref rest @ ..] => (Action::Convert(str::to_ascii_uppercase), rest),
        ["STRIP", ref rest @ ..] => (Action::Convert(string::strip), rest),
        ["GENEX_STRIP", ref rest @ ..] => {
            (Action::Convert(string::strip_generator_expressions), rest)
        }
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
    for at in select(&list, selector, scope)? {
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

fn select(list: &Elements, selector: &[&str], scope: &mut dyn Scope) -> Result<Vec<usize>, String> {
    let integer =
        |text: &str| number::exact(text).ok_or_else(|| format!("`{text}` is not an integer"));
    let locate = |text: &str| position(integer(text)?, list.len());
    match *selector {
        [] | ["PREDICATE", _] => Ok((0..list.len()).collect()),
        ["REGEX", pattern] => {
            let regex = scope.regex(pattern)?;
            Ok((0..list.len()).filter(|&at| regex.is_match(&list[at])).collect())
        }
        ["AT", ref indices @ ..] if !indices.is_empty() => {
            indices.iter().map(|text| locate(text)).collect()
        }
        ["FOR", start, stop, ref step @ ..] if step.len() <= 1 => {
            let step = step.first().map_or(Ok(1), |text| integer(text))?;
            let (start, stop) = (locate(start)?, locate(stop)?);
            if step <= 0 || start > stop {
                return Err("the range of `list(TRANSFORM ... FOR)` must run forwards".to_owned());
            }
            Ok((start..=stop).step_by(step as usize).collect())
        }
        _ => Err(format!("`list(TRANSFORM)` has no selector `{}`", selector.join(" "))),
    }
}
