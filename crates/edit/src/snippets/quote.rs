//! Writes text so that CMake takes it as text.

/// The text as it stands between double quotes, in a listfile or a template.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '$' if characters.peek() == Some(&'<') => escaped.push('$'),
            '\\' | '"' | '$' | '@' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// The text as one argument, in quotes where it needs them.
pub fn argument(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+./:=<>,*".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("\"{}\"", escape(text))
    }
}

/// The texts as arguments, with a space between them.
pub fn arguments(texts: impl IntoIterator<Item: AsRef<str>>) -> String {
    texts.into_iter().map(|text| argument(text.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Whether the text can name a package, a target or a file without any quoting.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.".contains(c))
}

/// The text with an underscore for each run of what an identifier cannot hold.
pub fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_only_what_needs_it() {
        assert_eq!(arguments(["a::b", "x>=1", ""]), "a::b x>=1 \"\"");
        assert_eq!(argument("${a} @b@ \"c\"\n\\$<d>"), r#""\${a} \@b\@ \"c\"\n\\$<d>""#);
    }

    #[test]
    fn a_name_is_no_path_and_no_code() {
        assert!(is_name("yaml-cpp") && is_name("libxml-2.0"));
        assert!(!["", "..", "a/b", "a b", "a)", "${a}"].into_iter().any(is_name));
        assert_eq!(identifier("PkgConfig::a-b"), "PkgConfig_a_b");
    }
}
