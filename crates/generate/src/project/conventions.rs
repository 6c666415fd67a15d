//! What the names of files, directories and targets usually mean.

use cmakelint_model::path::extension;

/// Words that mark what is built for the developers rather than for consumers.
const AUXILIARY: &str = "bench benches benchmark benchmarks demo demos doc docs example examples \
    fixture fixtures fuzz fuzzer fuzzers fuzzing gmock gtest mock mocks sample samples test testing \
    testlib tests testsuite testutil testutils tutorial tutorials unittest unittests";

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_ascii_lowercase)
}

/// Whether a name or relative path speaks of tests, examples or their like. The words of
/// `project` do not count, so that a benchmark library is not taken for a benchmark.
pub(super) fn is_auxiliary(name: &str, project: &str) -> bool {
    let marks = |word: &String| AUXILIARY.split(' ').any(|known| known == word);
    words(name).filter(marks).any(|word| !words(project).any(|own| own == word))
}

/// Whether a header's path says that it is not for consumers.
pub(super) fn is_private(path: &str) -> bool {
    words(path).any(|word| ["internal", "private", "priv"].contains(&word.as_str()))
        || path.contains("_p.")
}

/// Whether a path leads through a directory that is meant for public headers.
pub(super) fn is_include_directory(path: &str) -> bool {
    path.to_ascii_lowercase().split('/').any(|name| {
        ["include", "includes", "inc", "public"].contains(&name) || name.ends_with("_include")
    })
}

pub(super) fn is_cxx(path: &str) -> bool {
    matches!(extension(path), Some("cc" | "cpp" | "cxx" | "c++" | "C"))
}

pub(super) fn is_fortran(path: &str) -> bool {
    let kind = extension(path).unwrap_or_default().to_ascii_lowercase();
    ["f", "for", "fpp", "f77", "f90", "f95", "f03", "f08"].contains(&kind.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_other_than_the_projects_mark_a_test() {
        assert!(
            is_auxiliary("src/unit-tests/a", "Wren") && is_auxiliary("WREN_BUILD_TESTS", "Wren")
        );
        assert!(!is_auxiliary("contest_sampler", "Wren"));
        assert!(
            !is_auxiliary("benchmark_main", "benchmark")
                && is_auxiliary("benchmark_test", "benchmark")
        );
    }
}
