//! Integers, as the C library reads them for CMake.

use super::is_space;

/// The integer that is all of `text`, but for leading blanks.
pub fn exact(text: &str) -> Option<i64> {
    text.trim_start_matches(is_space).parse().ok()
}

/// The integer that `text` starts with.
pub fn leading(text: &str) -> Option<i64> {
    let text = text.trim_start_matches(is_space);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
    text[..text.len() - rest.len()].parse().ok()
}

/// C's `atoi`.
pub fn lenient(text: &str) -> i64 {
    i64::from(leading(text).unwrap_or(0) as i32)
}
