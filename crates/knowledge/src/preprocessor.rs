//! The directives of the C preprocessor.

/// The file that a line includes.
pub fn included_name(line: &str) -> Option<&str> {
    let directive = line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('#')?;
    let operand = directive.trim_start().strip_prefix("include")?.trim_start();
    Some(operand.strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0)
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
}
