//! The `string()` command, but for the forms that need more than their arguments: `CONFIGURE`,
//! `RANDOM` and `TIMESTAMP`.

mod digest;
mod json;
mod json_text;

use memchr::memmem;

pub(super) use digest::HASHES;
pub use digest::hash;
pub use json_text::strict_json;

use super::replace::{Replacement, each_match};
use super::{Scope, check_size, is_space, is_unknown, misuse, number};

pub fn run(args: &[&str], scope: &mut dyn Scope) -> Result<(), String> {
    let (output, result) = match *args {
        ["APPEND" | "PREPEND", _] => return Ok(()),
        ["APPEND", name, ref inputs @ ..] => {
            (name, scope.get(name).unwrap_or_default() + &inputs.concat())
        }
        ["PREPEND", name, ref inputs @ ..] => {
            (name, inputs.concat() + &scope.get(name).unwrap_or_default())
        }
        ["CONCAT", output, ref inputs @ ..] => (output, inputs.concat()),
        ["JOIN", glue, output, ref inputs @ ..] => {
            check_size(inputs.len().saturating_mul(glue.len()))?;
            (output, inputs.join(glue))
        }
        ["TOLOWER", text, output, ..] => (output, text.to_ascii_lowercase()),
        ["TOUPPER", text, output, ..] => (output, text.to_ascii_uppercase()),
        ["LENGTH", text, output] => (output, text.len().to_string()),
        ["SUBSTRING", text, begin, length, output] => (output, substring(text, begin, length)?),
        ["STRIP", text, output] => (output, strip(text)),
        ["GENEX_STRIP", text, output] => (output, strip_generator_expressions(text)),
        ["MAKE_C_IDENTIFIER", text, output] => (output, c_identifier(text)),
        ["REPEAT", text, count, output] => (output, repeat(text, count)?),
        ["FIND", text, needle, output] => {
            (output, position(memmem::find(text.as_bytes(), needle.as_bytes())))
        }
        ["FIND", text, needle, output, "REVERSE"] => {
            (output, position(memmem::rfind(text.as_bytes(), needle.as_bytes())))
        }
        ["REPLACE", from, to, output, ref inputs @ ..] if !inputs.is_empty() => {
            (output, replace(&inputs.concat(), from, to)?)
        }
        ["REGEX", "QUOTE", output, ref inputs @ ..] if !inputs.is_empty() => {
            (output, quote(&inputs.concat()))
        }
        ["REGEX", mode @ ("MATCH" | "MATCHALL"), pattern, output, ref inputs @ ..]
            if !inputs.is_empty() =>
        {
            (output, search(pattern, &inputs.concat(), mode == "MATCHALL", scope)?)
        }
        ["REGEX", "REPLACE", pattern, template, output, ref inputs @ ..] if !inputs.is_empty() => {
            (output, Replacement::new(pattern, template, scope)?.apply(&inputs.concat(), scope)?)
        }
        ["COMPARE", operator, left, right, output, ..] => (output, compare(operator, left, right)?),
        ["ASCII", ref codes @ .., output] if !codes.is_empty() => (output, ascii(codes)?),
        ["HEX", text, output] => (output, digest::hex(text.as_bytes())),
        ["UUID", output, ref options @ ..] => (output, digest::uuid(options)?),
        ["JSON", output, ref rest @ ..] => (output, json::run(rest, scope)?),
        [algorithm, output, text] => {
            (output, hash(algorithm, text.as_bytes()).ok_or_else(|| misuse("string", args))?)
        }
        _ => return Err(misuse("string", args)),
    };
    check_size(result.len())?;
    scope.set(output, result);
    Ok(())
}

fn position(found: Option<usize>) -> String {
    found.map_or("-1".to_owned(), |at| at.to_string())
}

fn substring(text: &str, begin: &str, length: &str) -> Result<String, String> {
    let (begin, length) = (number::lenient(begin), number::lenient(length));
    let Some(mut start) = usize::try_from(begin).ok().filter(|&start| start <= text.len()) else {
        return Err(format!("the index {begin} is outside a string of length {}", text.len()));
    };
    let mut end = match length {
        ..-1 => return Err(format!("the length {length} is below -1")),
        -1 => text.len(),
        0 => return Ok(String::new()),
        1.. => text.len().min(start + length as usize),
    };
    if !text.is_char_boundary(start) || !text.is_char_boundary(end) {
        // An unknown piece is kept whole, so that the result is still not known.
        for (at, piece) in text.match_indices(is_unknown) {
            let inside = at + 1..at + piece.len();
            start = if inside.contains(&start) { at } else { start };
            end = if inside.contains(&end) { inside.end } else { end };
        }
    }
    Ok(String::from_utf8_lossy(&text.as_bytes()[start..end]).into_owned())
}

pub(super) fn strip(text: &str) -> String {
    text.trim_matches(is_space).to_owned()
}

/// Drops every complete `$<...>`, and the list elements that are empty then.
pub fn strip_generator_expressions(text: &str) -> String {
    let bytes = text.as_bytes();
    let mut result = String::new();
    let (mut depth, mut copied) = (0_usize, 0);
    for (at, byte) in bytes.iter().enumerate() {
        if bytes[at..].starts_with(b"$<") {
            if depth == 0 {
                result += &text[copied..at];
                copied = at;
            }
            depth += 1;
        } else if *byte == b'>' && depth > 0 {
            depth -= 1;
            copied = if depth == 0 { at + 1 } else { copied };
        }
    }
    result += &text[copied..];
    result.split(';').filter(|element| !element.is_empty()).collect::<Vec<_>>().join(";")
}

/// `text` with an underscore for each byte that a C identifier cannot have there.
pub fn c_identifier(text: &str) -> String {
    let mut result = String::new();
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        result.push('_');
    }
    for character in text.chars() {
        if character.is_ascii_alphanumeric() || is_unknown(character) {
            result.push(character);
        } else {
            result.extend(std::iter::repeat_n('_', character.len_utf8()));
        }
    }
    result
}

fn repeat(text: &str, count: &str) -> Result<String, String> {
    let times = number::exact(count).and_then(|times| usize::try_from(times).ok());
    let times = times.ok_or_else(|| format!("`{count}` is not a number of repetitions"))?;
    check_size(text.len().saturating_mul(times))?;
    Ok(text.repeat(times))
}

fn replace(text: &str, from: &str, to: &str) -> Result<String, String> {
    if from.is_empty() {
        return Ok(text.to_owned());
    }
    if to.len() > from.len() {
        check_size(text.matches(from).count().saturating_mul(to.len()))?;
    }
    Ok(text.replace(from, to))
}

fn quote(text: &str) -> String {
    let escape = |c: char| "^$.\\[]*+?|()".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}

fn search(pattern: &str, text: &str, all: bool, scope: &mut dyn Scope) -> Result<String, String> {
    scope.set_matches(&[]);
    let regex = scope.regex(pattern)?;
    let mut found = Vec::new();
    if all {
        each_match(&regex, text, scope, |each| {
            found.push(each.groups[0]);
            Ok(())
        })?;
    } else if let Some(groups) = regex.captures(text) {
        scope.set_matches(&groups);
        found.push(groups[0]);
    }
    Ok(found.join(";"))
}

fn compare(operator: &str, left: &str, right: &str) -> Result<String, String> {
    let holds = match operator {
        "LESS" => left < right,
        "LESS_EQUAL" => left <= right,
        "GREATER" => left > right,
        "GREATER_EQUAL" => left >= right,
        "EQUAL" => left == right,
        "NOTEQUAL" => left != right,
        _ => return Err(format!("`string(COMPARE)` has no operator `{operator}`")),
    };
    Ok(u8::from(holds).to_string())
}

fn ascii(codes: &[&str]) -> Result<String, String> {
    let byte = |code: &&str| {
        let byte = u8::try_from(number::lenient(code)).ok().filter(|&byte| byte != 0);
        byte.ok_or_else(|| format!("`{code}` is not the code of a character"))
    };
    let bytes = codes.iter().map(byte).collect::<Result<Vec<_>, _>>()?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain::testing::{call, check};

    #[test]
    fn forms_give_cmakes_values() {
        check(
            run,
            &[
                ("b", "PREPEND v a -", "a-b"),
                ("", "SUBSTRING abcd 1 9 v", "bcd"),
                ("", "SUBSTRING a\u{40000}b 0 2 v", "a\u{40000}"),
                ("", "FIND abab b v REVERSE", "3"),
                ("", "GENEX_STRIP $<$<A:b>:c>;d;$<e v", "d;$<e"),
                ("", "MAKE_C_IDENTIFIER 1é-a v", "_1___a"),
                ("", "REGEX MATCHALL a* v baa", ";aa;"),
                ("", r"REGEX REPLACE ^(a)|c <\1> v aac", "<a>a<>"),
                ("", "MD5 v abc", "900150983cd24fb0d6963f7d28e17f72"),
                (
                    "",
                    "UUID v NAMESPACE 6ba7b810-9dad-11d1-80b4-00c04fd430c8 NAME python.org TYPE SHA1",
                    "886313e1-3b8a-5372-9b90-0c9aee199e5d",
                ),
                ("", r#"JSON v GET {"a":[1,true,],} a 1"#, "ON"),
                (
                    "",
                    r#"JSON v SET {"b":[1]} a "é""#,
                    "{\n  \"a\" : \"\\u00e9\",\n  \"b\" : [ 1 ]\n}",
                ),
                ("", r#"JSON v ERROR_VARIABLE e GET {"a":{}} a b c"#, "a-b-NOTFOUND"),
            ],
        );
    }

    #[test]
    fn what_cmake_refuses_or_would_not_fit_is_refused() {
        let deep = format!("JSON v TYPE {}", "[".repeat(100_000));
        for arguments in
            ["REPLACE a b v", "TOUPPER v", r"REGEX REPLACE a \1 v a", "REPEAT ab 9000000 v", &deep]
        {
            assert_eq!(call(run, "", arguments), None, "{arguments}");
        }
    }
}
