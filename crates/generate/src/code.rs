//! Small pieces of text that several generators write.

/// Ends the file if `test` holds.
pub fn return_if(test: &str) -> String {
    format!("if({test})\n  return()\nendif()")
}

/// The text with a backslash before each of the `special` characters.
pub fn backslashed(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
