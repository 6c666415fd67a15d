//! `string(JSON)`.

use serde_json::Value;

use super::json_text::{list_element, members, parse, pretty};
use crate::plain::{Scope, number};

/// Why a query fails, and the part of its path that leads there.
struct Failure<'a> {
    message: String,
    path: Option<&'a [&'a str]>,
}

impl From<String> for Failure<'_> {
    fn from(message: String) -> Self {
        Self { message, path: None }
    }
}

/// The value of the output variable, given the arguments after it.
pub fn run(args: &[&str], scope: &mut dyn Scope) -> Result<String, String> {
    let ["ERROR_VARIABLE", error, args @ ..] = args else {
        return query(args).map_err(|failure| failure.message);
    };
    let (result, message) = match query(args) {
        Ok(result) => (result, "NOTFOUND".to_owned()),
        Err(Failure { message, path }) => {
            (path.map_or(String::new(), |path| path.join("-") + "-") + "NOTFOUND", message)
        }
    };
    scope.set(error, message);
    Ok(result)
}

fn query<'a>(args: &'a [&'a str]) -> Result<String, Failure<'a>> {
    let [mode, text, ref path @ ..] = *args else {
        return Err("`string(JSON)` needs a mode and a document".to_owned().into());
    };
    if mode == "STRING_ENCODE" {
        return Ok(pretty(&text.into()));
    }
    let mut root = parse(text)?;
    let unfit = |value: &Value, path| Failure {
        message: format!("{mode} does not apply to an element of type {}", type_name(value)),
        path: Some(path),
    };
    Ok(match (mode, path) {
        ("GET", _) => match resolve(&mut root, path)? {
            Value::Null => String::new(),
            Value::Bool(value) => switch(*value),
            Value::String(text) => std::mem::take(text),
            other => pretty(other),
        },
        ("GET_RAW", _) => pretty(resolve(&mut root, path)?),
        ("TYPE", _) => type_name(resolve(&mut root, path)?).to_owned(),
        ("LENGTH", _) => match resolve(&mut root, path)? {
            Value::Array(items) => items.len().to_string(),
            Value::Object(object) => object.len().to_string(),
            other => return Err(unfit(other, path)),
        },
        ("ARRAY_SPLIT", _) => match resolve(&mut root, path)? {
            Value::Array(items) => items.iter().map(list_element).collect::<Vec<_>>().join(";"),
            other => return Err(unfit(other, path)),
        },
        ("MEMBER", [parent @ .., last]) => match resolve(&mut root, parent)? {
            Value::Object(object) => members(object)[index(last, object.len(), path)?].0.clone(),
            other => return Err(unfit(other, parent)),
        },
        ("REMOVE", [parent @ .., last]) => {
            match resolve(&mut root, parent)? {
                Value::Array(items) => drop(items.remove(index(last, items.len(), path)?)),
                Value::Object(object) => drop(object.remove(*last)),
                other => return Err(unfit(other, parent)),
            }
            pretty(&root)
        }
        ("SET", [parent @ .., last, new]) => {
            let container = resolve(&mut root, parent)?;
            let new = parse(new)?;
            match container {
                Value::Array(items) => match index(last, usize::MAX, &path[..=parent.len()])? {
                    at if at < items.len() => items[at] = new,
                    _ => items.push(new),
                },
                Value::Object(object) => drop(object.insert((*last).to_owned(), new)),
                other => return Err(unfit(other, parent)),
            }
            pretty(&root)
        }
        ("EQUAL", [other, ..]) => switch(root == parse(other)?),
        ("PARTIAL_EQUAL", [other, ..]) => switch(is_part(&root, &parse(other)?)),
        _ => return Err(format!("`string(JSON)` has no mode `{mode}` with these arguments").into()),
    })
}

fn switch(on: bool) -> String {
    if on { "ON" } else { "OFF" }.to_owned()
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "NULL",
        Value::Bool(_) => "BOOLEAN",
        Value::Number(_) => "NUMBER",
        Value::String(_) => "STRING",
        Value::Array(_) => "ARRAY",
        Value::Object(_) => "OBJECT",
    }
}

fn index<'a>(text: &str, length: usize, path: &'a [&'a str]) -> Result<usize, Failure<'a>> {
    number::exact(text)
        .and_then(|index| usize::try_from(index).ok())
        .filter(|&index| index < length)
        .ok_or_else(|| Failure { message: format!("there is no index `{text}`"), path: Some(path) })
}

fn resolve<'v, 'a>(
    mut value: &'v mut Value,
    path: &'a [&'a str],
) -> Result<&'v mut Value, Failure<'a>> {
    for (depth, &step) in path.iter().enumerate() {
        let path = &path[..=depth];
        value = match value {
            Value::Array(items) => index(step, items.len(), path).map(|at| &mut items[at])?,
            other => other.get_mut(step).ok_or_else(|| Failure {
                message: format!("there is no member `{}`", path.join(" ")),
                path: Some(path),
            })?,
        };
    }
    Ok(value)
}

/// Whether `whole` has everything that `part` has; each array element serves once.
fn is_part(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), Value::Object(whole)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| is_part(part, whole)))
        }
        (Value::Array(parts), Value::Array(whole)) => {
            let mut unused: Vec<_> = whole.iter().collect();
            parts.iter().all(|part| {
                let found = unused.iter().position(|whole| is_part(part, whole));
                found.map(|at| unused.remove(at)).is_some()
            })
        }
        _ => part == whole,
    }
}
