//! The directives of the C preprocessor.

use bstr::ByteSlice;

/// The lines that are directives, without their indentation.
fn directives(source: &[u8]) -> impl Iterator<Item = &str> {
    let starts_line = |&at: &usize| {
        let mut before = source[..at].iter().rev().take_while(|&&byte| byte != b'\n');
        before.all(|byte| b" \t\xEF\xBB\xBF".contains(byte))
    };
    let lines =
        source.find_iter("#").filter(starts_line).filter_map(|at| source[at..].lines().next());
    // A comment in another encoding may follow.
    lines.filter_map(|line| <[u8]>::utf8_chunks(line).next().map(|chunk| chunk.valid()))
}

/// The files that a source includes.
pub fn included_names(source: &[u8]) -> impl Iterator<Item = &str> {
    directives(source).filter_map(included_name)
}

fn included_name(line: &str) -> Option<&str> {
    let operand = line[1..].trim_start().strip_prefix("include")?.trim_start();
    Some(operand.strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0)
}

/// The files that a source is sure to include, if the macros that `is_defined` picks are defined.
pub fn certain_includes(source: &[u8], is_defined: impl Fn(&str) -> bool) -> Vec<&str> {
    // How many conditionals are open within the last that is known to hold.
    let (mut doubtful, mut names) = (0_usize, Vec::new());
    let mut directives = directives(source).peekable();
    while let Some(line) = directives.next() {
        let mut open = |holds: bool| doubtful += usize::from(doubtful > 0 || !holds);
        match words(line)[..] {
            ["ifdef" | "if", name] | ["if", "defined", name] => {
                open(matches!(name, "1" | "__cplusplus") || is_defined(name))
            }
            // A header's guard defines its macro at once.
            ["ifndef", name] | ["if", "!", "defined", name] => open(
                directives.peek().is_some_and(|next| words(next).starts_with(&["define", name])),
            ),
            ["if", ..] => open(false),
            ["else" | "elif", ..] => doubtful = doubtful.max(1),
            ["endif", ..] => doubtful = doubtful.saturating_sub(1),
            _ => names.extend(included_name(line).filter(|_| doubtful == 0)),
        }
    }
    names
}

/// The names and operators of a directive, up to a comment.
fn words(line: &str) -> Vec<&str> {
    let code = line.split('/').next().unwrap_or_default();
    let words = code.split([' ', '\t', '#', '(', ')']).flat_map(|it| it.split_inclusive('!'));
    words.filter(|it| !it.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_both_forms_of_include() {
        let source =
            b"  # include <a/b.h> // \xE9\r\n#include\"b.c\"\n// #include <a>\n#include NAME";
        assert!(included_names(source).eq(["a/b.h", "b.c"]));
    }

    #[test]
    fn an_include_is_certain_in_a_guard_and_under_a_defined_macro() {
        let source = "#if !defined(GUARD) // why
            #define GUARD
            #ifdef ON
            #include <a>
            #else
            #include <b>
            #endif
            #if defined(ON) && OFF
            #include <c>
            #endif
            #include <d>
            #endif";
        assert_eq!(certain_includes(source.as_bytes(), |name| name == "ON"), ["a", "d"]);
    }
}
