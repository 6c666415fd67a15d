//! The directives of the C preprocessor.

/// The file that a line includes.
pub fn included_name(line: &str) -> Option<&str> {
    let directive = line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('#')?;
    let operand = directive.trim_start().strip_prefix("include")?.trim_start();
    Some(operand.strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0)
}

/// The files that a source is sure to include, if the macros that `is_defined` picks are defined.
pub fn certain_includes(source: &str, is_defined: impl Fn(&str) -> bool) -> Vec<&str> {
    // Whether each open conditional is known to hold.
    let (mut open, mut names) = (Vec::new(), Vec::new());
    let mut directives = source.lines().filter(|it| it.trim_start().starts_with('#')).peekable();
    while let Some(line) = directives.next() {
        match words(line)[..] {
            ["ifdef" | "if", name] | ["if", "defined", name] => open.push(is_defined(name)),
            // A header's guard defines its macro at once.
            ["ifndef", name] | ["if", "!", "defined", name] => open.push(
                directives.peek().is_some_and(|next| words(next).starts_with(&["define", name])),
            ),
            ["if", ..] => open.push(false),
            ["else" | "elif", ..] => open.last_mut().into_iter().for_each(|holds| *holds = false),
            ["endif", ..] => drop(open.pop()),
            _ => names.extend(included_name(line).filter(|_| !open.contains(&false))),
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
        assert_eq!(included_name("  # include <a/b.h> // why"), Some("a/b.h"));
        assert_eq!(included_name("#include\"b.c\""), Some("b.c"));
        assert_eq!([included_name("// #include <a>"), included_name("#include NAME")], [None; 2]);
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
        assert_eq!(certain_includes(source, |name| name == "ON"), ["a", "d"]);
    }
}
