//! The words that CMake takes as true or false.

/// Whether `text` is one of the words for true.
pub fn is_on(text: &str) -> bool {
    text.len() <= 4
        && ["1", "ON", "Y", "YES", "TRUE"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether `$<BOOL:>` and `if()` take a variable's value for false.
pub fn is_off(text: &str) -> bool {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    match text.len() {
        0 => true,
        1..=3 => is("0") || is("N") || is("NO") || is("OFF"),
        4..=7 => is("FALSE") || is("IGNORE"),
        _ => text == "NOTFOUND" || text.ends_with("-NOTFOUND"),
    }
}
