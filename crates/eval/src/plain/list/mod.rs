//! CMake's lists, and the `list()` command.

mod sort;
mod transform;

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{Scope, check_size, misuse, number, truth};

/// The elements of a list, empty ones too. A `;` in brackets does not separate, and `\;` stays as
/// it is written.
pub fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(list).filter(|list| !list.is_empty());
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let (mut depth, mut previous) = (0_isize, 0);
        for (index, byte) in text.bytes().enumerate() {
            match byte {
                b'[' => depth += 1,
                b']' => depth -= 1,
                b';' if depth == 0 && previous != b'\\' => {
                    rest = Some(&text[index + 1..]);
                    return Some(&text[..index]);
                }
                _ => {}
            }
            previous = byte;
        }
        Some(text)
    })
}

type Elements<'a> = Vec<Cow<'a, str>>;

/// The elements as `list()` sees them, with `\;` turned into `;`.
fn elements(list: &str) -> Elements<'_> {
    let escapes = list.contains('\\');
    split(list).map(|it| if escapes { it.replace("\\;", ";").into() } else { it.into() }).collect()
}

pub fn run(args: &[&str], scope: &mut dyn Scope) -> Result<(), String> {
    let [form, name, ref rest @ ..] = *args else { return Err(misuse("list", args)) };
    let value = scope.get(name);
    let text = value.as_deref().unwrap_or_default();
    let (output, result) = match (form, rest) {
        ("APPEND" | "PREPEND" | "REMOVE_ITEM", []) => return Ok(()),
        ("APPEND" | "PREPEND", _) if text.is_empty() => (name, rest.join(";")),
        ("APPEND", _) => (name, [text, &rest.join(";")].join(";")),
        ("PREPEND", _) => (name, [&rest.join(";"), text].join(";")),
        ("LENGTH", &[output]) => (output, split(text).count().to_string()),
        ("GET", &[_, .., output]) if value.is_none() => (output, "NOTFOUND".to_owned()),
        ("GET", &[ref indices @ .., output]) if !indices.is_empty() => {
            let list = elements(text);
            let positions = positions(indices, list.len(), scope)?;
            check_size(positions.iter().map(|&at| list[at].len()).sum())?;
            (output, positions.iter().map(|&at| &*list[at]).collect::<Vec<_>>().join(";"))
        }
        ("FIND", &[wanted, output]) => {
            let found = elements(text).iter().position(|element| element == wanted);
            (output, found.map_or("-1".to_owned(), |at| at.to_string()))
        }
        ("JOIN", &[glue, output]) => {
            let list = elements(text);
            check_size(list.len().saturating_mul(glue.len()))?;
            (output, list.join(glue))
        }
        ("SUBLIST", &[begin, length, output]) => (output, sublist(text, begin, length, scope)?),
        ("INSERT", [at, added @ ..]) if !added.is_empty() => {
            (name, insert(text, at, added, scope)?)
        }
        ("POP_BACK" | "POP_FRONT", _) => {
            pop(name, text, form == "POP_BACK", rest, scope);
            return Ok(());
        }
        ("TRANSFORM", [_, ..]) => transform::run(name, value.as_deref(), rest, scope)?,
        _ => {
            let mut list = elements(text);
            edit(&mut list, args, value.is_some(), scope)?;
            if value.is_none() {
                return Ok(());
            }
            (name, list.join(";"))
        }
    };
    check_size(result.len())?;
    scope.set(output, result);
    Ok(())
}

/// The forms that leave an undefined list undefined.
fn edit(
    list: &mut Elements,
    args: &[&str],
    defined: bool,
    scope: &mut dyn Scope,
) -> Result<(), String> {
    match *args {
        ["REVERSE", _] => list.reverse(),
        ["REMOVE_DUPLICATES", _] => {
            let mut seen = FxHashSet::default();
            list.retain(|element| seen.insert(element.clone()));
        }
        ["REMOVE_ITEM", _, ref items @ ..] => {
            let items: FxHashSet<&str> = items.iter().copied().collect();
            list.retain(|element| !items.contains(&**element));
        }
        ["REMOVE_AT", _, ref indices @ ..] if !indices.is_empty() => {
            let removed: FxHashSet<_> =
                positions(indices, list.len(), scope)?.into_iter().collect();
            let mut positions = 0..;
            list.retain(|_| positions.next().is_some_and(|at| !removed.contains(&at)));
        }
        ["SORT", _, ref options @ ..] => sort::run(list, options, scope)?,
        ["FILTER", _, "INCLUDE" | "EXCLUDE", _, ..] if !defined => {}
        ["FILTER", _, mode @ ("INCLUDE" | "EXCLUDE"), "REGEX", pattern] => {
            let regex = scope.regex(pattern)?;
            list.retain(|element| regex.is_match(element) == (mode == "INCLUDE"));
        }
        ["FILTER", _, mode @ ("INCLUDE" | "EXCLUDE"), "PREDICATE", function] => {
            for element in std::mem::take(list) {
                if holds(function, &[&element], scope)? == (mode == "INCLUDE") {
                    list.push(element);
                }
            }
        }
        _ => return Err(misuse("list", args)),
    }
    Ok(())
}

fn index(text: &str, scope: &dyn Scope) -> Result<i64, String> {
    match number::exact(text) {
        Some(index) => Ok(i64::from(index as i32)),
        None if scope.policy(121) => Err(format!("the index `{text}` is not an integer")),
        None => Ok(number::lenient(text)),
    }
}

/// The position that `index` names, counting from the end if it is negative.
fn position(index: i64, length: usize) -> Result<usize, String> {
    usize::try_from(if index < 0 { index + length as i64 } else { index })
        .ok()
        .filter(|&position| position < length)
        .ok_or_else(|| format!("the index {index} is outside a list of length {length}"))
}

fn positions(indices: &[&str], length: usize, scope: &dyn Scope) -> Result<Vec<usize>, String> {
    indices.iter().map(|text| position(index(text, scope)?, length)).collect()
}

fn sublist(text: &str, begin: &str, length: &str, scope: &dyn Scope) -> Result<String, String> {
    let list = elements(text);
    if list.is_empty() {
        return Ok(String::new());
    }
    let (begin, length) = (index(begin, scope)?, index(length, scope)?);
    if begin < 0 || length < -1 {
        return Err("a sublist's start must be at least 0, and its length at least -1".to_owned());
    }
    let tail = &list[position(begin, list.len())?..];
    Ok(tail[..usize::try_from(length).map_or(tail.len(), |length| length.min(tail.len()))]
        .join(";"))
}

fn insert(text: &str, at: &str, added: &[&str], scope: &dyn Scope) -> Result<String, String> {
    let mut list = elements(text);
    let at = match index(at, scope)? {
        at if at == list.len() as i64 => list.len(),
        at => position(at, list.len())?,
    };
    list.splice(at..at, added.iter().map(|&element| element.into()));
    Ok(list.join(";"))
}

fn pop(name: &str, text: &str, from_back: bool, outputs: &[&str], scope: &mut dyn Scope) {
    let mut list = elements(text).into_iter();
    let mut take = || if from_back { list.next_back() } else { list.next() };
    if outputs.is_empty() {
        take();
    }
    for output in outputs {
        match take() {
            Some(element) => scope.set(output, element.into_owned()),
            None => scope.unset(output),
        }
    }
    if !text.is_empty() {
        scope.set(name, list.as_slice().join(";"));
    }
}

fn ask(function: &str, inputs: &[&str], scope: &mut dyn Scope) -> Result<String, String> {
    scope
        .ask(function, inputs)
        .ok_or_else(|| format!("`{function}` is not a function that sets its output variable"))
}

fn holds(function: &str, inputs: &[&str], scope: &mut dyn Scope) -> Result<bool, String> {
    ask(function, inputs, scope).map(|answer| truth::is_on(&answer))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain::testing::{call, check};

    #[test]
    fn brackets_and_backslashes_hold_elements_together() {
        assert_eq!(split(r"a;;[b;c];d\;e;").collect::<Vec<_>>(), ["a", "", "[b;c]", r"d\;e", ""]);
        assert_eq!(split("").count(), 0);
    }

    #[test]
    fn forms_give_cmakes_values() {
        check(
            run,
            &[
                ("a;b;c", "GET v -1 0 v", "c;a"),
                ("", "GET undefined 0 v", "NOTFOUND"),
                ("a;b", "INSERT v -1 x y", "a;x;y;b"),
                ("a;b;c", "SUBLIST v 1 9 v", "b;c"),
                ("a;b;c", "POP_BACK v last", "a;b"),
                ("a;;b;a;", "REMOVE_DUPLICATES v", "a;;b"),
                ("a;b;c", "REMOVE_AT v 0 -1 0", "b"),
                (r"a\;b;c", "REVERSE v", "c;a;b"),
                ("a1;b;c2", "FILTER v EXCLUDE REGEX [0-9]", "b"),
                ("x10;x9;X1", "SORT v COMPARE NATURAL CASE INSENSITIVE", "X1;x9;x10"),
                ("a;b;c", "TRANSFORM v TOUPPER FOR 0 -1 2", "A;b;C"),
                ("ab;cb", r"TRANSFORM v REPLACE (.)b \1\1 REGEX ^a", "aa;cb"),
            ],
        );
    }

    #[test]
    fn what_cmake_refuses_is_refused() {
        for arguments in ["GET v 2 v", "GET v x v", "LENGTH v", "SORT v ORDER UP", "SHUFFLE v"] {
            assert_eq!(call(run, "a;b", arguments), None, "{arguments}");
        }
    }
}
