//! Which strings `if()` takes as constants.

pub use cmakelint_model::{is_off, is_on};

use super::is_space;

/// The truth of `text` if `if()` takes it as a constant, and not as a variable's name.
pub fn constant(text: &str) -> Option<bool> {
    if is_on(text) {
        Some(true)
    } else if is_off(text) {
        Some(false)
    } else {
        number(text).map(|number| number != 0.0)
    }
}

/// The number that is all of `text`, as `strtod` reads it.
fn number(text: &str) -> Option<f64> {
    let text = text.trim_start_matches(is_space);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    // Of words, only `inf`, `infinity` and `nan` are numbers.
    if unsigned.starts_with(|first: char| first > '9') && !matches!(unsigned.len(), 3 | 8) {
        return None;
    }
    match unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")) {
        Some(digits) => u128::from_str_radix(digits, 16).ok().map(|number| number as f64),
        None => text.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_words_and_numbers() {
        for text in ["y", "True", "2", "-0.5", "0x10", "1e3", " 1"] {
            assert_eq!(constant(text), Some(true), "{text}");
        }
        for text in ["", "no", "Ignore", "x-NOTFOUND", "00", "0.0"] {
            assert_eq!(constant(text), Some(false), "{text}");
        }
        for text in ["name", "1.2.3", "1 ", "notfound"] {
            assert_eq!(constant(text), None, "{text}");
        }
    }

    #[test]
    fn a_variable_is_not_read_as_a_number() {
        assert!(is_off("0") && !is_off("0.0"));
    }
}
