//! The `separate_arguments()` command.

use super::{Scope, is_space};

pub fn separate_arguments(args: &[&str], scope: &mut dyn Scope) -> Result<(), String> {
    let (&output, rest) = args.split_first().ok_or("`separate_arguments()` needs a variable")?;
    if rest.is_empty() {
        if let Some(value) = scope.get(output) {
            scope.set(output, value.replace(' ', ";"));
        }
        return Ok(());
    }
    const MODES: [&str; 3] = ["UNIX_COMMAND", "NATIVE_COMMAND", "WINDOWS_COMMAND"];
    let has = |keyword: &str| rest.contains(&keyword);
    if MODES.into_iter().filter(|mode| has(mode)).count() != 1 {
        return Err(format!("`separate_arguments()` needs one of {}", MODES.join(", ")));
    }
    if has("SEPARATE_ARGS") && !has("PROGRAM") {
        return Err("`SEPARATE_ARGS` needs `PROGRAM`".to_owned());
    }
    let mut lines = rest
        .iter()
        .filter(|word| !MODES.contains(word) && !matches!(**word, "PROGRAM" | "SEPARATE_ARGS"));
    let line = lines.next().copied().unwrap_or_default();
    if lines.next().is_some() {
        return Err("`separate_arguments()` takes the command line as one argument".to_owned());
    }
    // Whether a program is on the search path is not known, so it stays as it is written.
    let words = if has("PROGRAM") && !has("SEPARATE_ARGS") && !line.is_empty() {
        let (program, arguments) = split_program(line);
        vec![program.to_owned(), arguments.to_owned()]
    } else if has("WINDOWS_COMMAND") {
        windows_words(line)
    } else {
        unix_words(line)
    };
    let escaped: Vec<_> = words.iter().map(|word| word.replace(';', "\\;")).collect();
    scope.set(output, escaped.join(";"));
    Ok(())
}

/// A command line's first word, and the rest with its leading blank.
pub(super) fn split_program(line: &str) -> (&str, &str) {
    let line = line.trim_start_matches(is_space);
    let quoted = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    quoted.unwrap_or_else(|| line.split_at(line.find(is_space).unwrap_or(line.len())))
}

/// Splits a command line at blanks, minding quotes and backslashes.
pub fn unix_words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => {
                if let Some(escaped) = characters.next() {
                    word.get_or_insert_default().push(escaped);
                }
            }
            '"' | '\'' if quote.is_none_or(|open| open == character) => {
                word.get_or_insert_default();
                quote = quote.xor(Some(character));
            }
            _ if quote.is_none() && is_space(character) => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

/// On Windows, backslashes escape only before a quote.
fn windows_words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quoted) = (Vec::new(), None::<String>, false);
    let mut backslashes = 0;
    for character in line.chars() {
        match character {
            '"' => {
                let word = word.get_or_insert_default();
                word.truncate(word.len() - usize::div_ceil(backslashes, 2));
                if backslashes % 2 == 1 {
                    word.push('"');
                } else {
                    quoted = !quoted;
                }
            }
            _ if !quoted && is_space(character) => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_backslashes_follow_the_platform() {
        assert_eq!(unix_words(r#"a\ b 'c "d' "" e"#), ["a b", "c \"d", "", "e"]);
        assert_eq!(windows_words(r#"a\b "c d\\" e\""#), [r"a\b", r"c d\", "e\""]);
    }
}
