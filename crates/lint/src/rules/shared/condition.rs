//! The words of an `if`.

pub fn is_comparison(word: &str) -> bool {
    let relation = ["STR", "VERSION_", "PATH_"].iter().find_map(|kind| word.strip_prefix(kind));
    matches!(
        relation.unwrap_or(word),
        "EQUAL" | "LESS" | "LESS_EQUAL" | "GREATER" | "GREATER_EQUAL"
    ) || matches!(word, "MATCHES" | "IN_LIST" | "IS_NEWER_THAN")
}

pub fn is_operator(word: &str) -> bool {
    const FILE_TESTS: [&str; 7] =
        ["ABSOLUTE", "DIRECTORY", "EXECUTABLE", "NEWER_THAN", "READABLE", "SYMLINK", "WRITABLE"];
    is_comparison(word)
        || word.strip_prefix("IS_").is_some_and(|it| FILE_TESTS.contains(&it))
        || matches!(
            word,
            "AND" | "OR" | "NOT" | "COMMAND" | "DEFINED" | "EXISTS" | "POLICY" | "TARGET" | "TEST"
        )
}

/// Whether what follows a word starts a test of its own. The first test follows the empty word.
pub fn opens_test(word: &str) -> bool {
    matches!(word, "" | "(" | "NOT" | "AND" | "OR")
}
