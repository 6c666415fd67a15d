//! JSON text as CMake reads and writes it.

use serde_json::{Map, Value};

/// The width from which an array of scalars is written one element a line.
const MARGIN: usize = 74;

/// Reads the first value in `text`. CMake allows comments, trailing commas and raw line breaks.
pub fn parse(text: &str) -> Result<Value, String> {
    let strict = strict_json(text);
    let first = serde_json::Deserializer::from_str(&strict).into_iter().next();
    first.ok_or("the JSON text is empty")?.map_err(|error| format!("the text is not JSON: {error}"))
}

/// `text` without what CMake allows beyond JSON. Lines keep their numbers.
pub fn strict_json(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut characters = text.trim_start_matches('\u{feff}').chars();
    let mut in_string = false;
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match character {
            '\\' if in_string => result.extend(std::iter::once('\\').chain(characters.next())),
            ..' ' if in_string => result += &escape(character),
            '/' if !in_string && rest.starts_with(['/', '*']) => {
                let end = if rest.starts_with('/') { "\n" } else { "*/" };
                let after = rest[1..].split_once(end).map_or("", |(_, after)| after);
                result.extend(rest[..rest.len() - after.len()].matches('\n'));
                characters = after.chars();
            }
            ']' | '}' if !in_string => {
                if let Some(before) = result.trim_end().strip_suffix(',')
                    && !before.trim_end().ends_with(['[', '{', ','])
                {
                    result.remove(before.len());
                }
                result.push(character);
            }
            _ => {
                in_string ^= character == '"';
                result.push(character);
            }
        }
    }
    result
}

pub fn members(object: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut members: Vec<_> = object.iter().collect();
    members.sort_by_key(|(key, _)| *key);
    members
}

pub fn pretty(value: &Value) -> String {
    indented(value, "\n")
}

/// `newline` ends a line and indents the next to the level of `value`.
fn indented(value: &Value, newline: &str) -> String {
    let inner = format!("{newline}  ");
    let block = |open, lines: Vec<String>, close| {
        format!("{open}{inner}{}{newline}{close}", lines.join(&format!(",{inner}")))
    };
    match value {
        Value::Object(object) if !object.is_empty() => {
            let member = |(key, value): (&String, &Value)| {
                let text = indented(value, &inner);
                let gap = if text.contains('\n') { &inner } else { "" };
                format!("{} : {gap}{text}", quoted(key, &[]))
            };
            block('{', members(object).into_iter().map(member).collect(), '}')
        }
        Value::Array(items) if !items.is_empty() => {
            let lines: Vec<_> = items.iter().map(|item| indented(item, &inner)).collect();
            let is_nested = |line: &String| line.starts_with(['[', '{']) && line.len() > 2;
            if lines.iter().any(is_nested)
                || lines.iter().map(|line| line.len() + 2).sum::<usize>() + 2 >= MARGIN
            {
                block('[', lines, ']')
            } else {
                format!("[ {} ]", lines.join(", "))
            }
        }
        _ => compact(value, &[]),
    }
}

/// `value` on one line, safe to stand in a CMake list.
pub fn list_element(value: &Value) -> String {
    compact(value, &['[', ']']).replace(';', "\\;")
}

fn compact(value: &Value, escaped: &[char]) -> String {
    match value {
        Value::String(text) => quoted(text, escaped),
        Value::Number(number) => {
            number.as_f64().filter(|_| number.is_f64()).map_or_else(|| number.to_string(), real)
        }
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| compact(item, escaped)).collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(object) => {
            let member = |(key, value): (&String, _)| {
                format!("{}:{}", quoted(key, escaped), compact(value, escaped))
            };
            format!("{{{}}}", members(object).into_iter().map(member).collect::<Vec<_>>().join(","))
        }
        Value::Null | Value::Bool(_) => value.to_string(),
    }
}

/// C's `%.17g`, with `.0` after a whole number.
fn real(number: f64) -> String {
    let scientific = format!("{number:.16e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    if !(-4..17).contains(&exponent) {
        return format!("{}e{exponent:+03}", mantissa.trim_end_matches('0').trim_end_matches('.'));
    }
    let fixed = format!("{number:.*}", (16 - exponent).max(1) as usize);
    let short = fixed.trim_end_matches('0');
    if short.ends_with('.') { format!("{short}0") } else { short.to_owned() }
}

fn quoted(text: &str, escaped: &[char]) -> String {
    let mut result = String::new();
    for character in Value::from(text).to_string().chars() {
        if escaped.contains(&character) {
            result += &escape(character).to_uppercase().replace('U', "u");
        } else if character.is_ascii() || crate::plain::is_unknown(character) {
            result.push(character);
        } else {
            result += &escape(character);
        }
    }
    result
}

fn escape(character: char) -> String {
    character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
}
