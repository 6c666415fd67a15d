//! What a word of a file is, as far as its syntax tells.

use cmakelint_syntax::{Command, Keyword, Quoting, Span};

use crate::{Document, Kind};

/// How far a word may reach from an offset, so that searching one huge word is not quadratic.
const MAX_REACH: usize = 256;

/// How a word is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub kind: Kind,
    pub defines: bool,
}

impl Use {
    const fn of(kind: Kind) -> Option<Self> {
        Some(Self { kind, defines: false })
    }

    const fn defining(kind: Kind) -> Option<Self> {
        Some(Self { kind, defines: true })
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte)
}

/// The name that touches an offset, with any `::` in it. It may be empty.
pub fn word_at(text: &[u8], offset: u32) -> Span {
    let belongs = |&at: &usize| match text[at] {
        b':' => text.get(at + 1) == Some(&b':') || text[..at].ends_with(b":"),
        byte => is_name_byte(byte),
    };
    let offset = offset as usize;
    let start = (offset.saturating_sub(MAX_REACH)..offset)
        .rev()
        .take_while(belongs)
        .last()
        .unwrap_or(offset);
    Span::new(start, offset + (offset..text.len()).take(MAX_REACH).take_while(belongs).count())
}

/// Each place within `span` where `name` stands as a whole word.
pub fn find_word<'a>(text: &'a [u8], span: Span, name: &'a str) -> impl Iterator<Item = Span> + 'a {
    let hits = memchr::memmem::find_iter(&text[span.range()], name.as_bytes());
    hits.map(move |at| Span::new(span.start as usize + at, span.start as usize + at + name.len()))
        .filter(|&hit| word_at(text, hit.start) == hit)
}

impl Document {
    /// Whether a variable's name is expected at an offset, after `${` or a template's `@`.
    pub(crate) fn opens_reference(&self, offset: u32) -> bool {
        let before = self.before(offset);
        let opener = before.strip_suffix(b"${").or_else(|| before.strip_suffix(b"$CACHE{"));
        let literal = |command| {
            let holds = |span: Span| span.start < offset && offset < span.end;
            let mut arguments = self.tree().arguments(command).iter();
            arguments.any(|argument| argument.quoting == Quoting::Bracket && holds(argument.span))
        };
        match opener {
            _ if self.is_template() => opener.is_some() || before.ends_with(b"@"),
            Some(before) => {
                let escaped =
                    before.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
                !escaped
                    && !self.in_comment(offset)
                    && !self.command_at(offset).is_some_and(literal)
            }
            None => false,
        }
    }

    pub(crate) fn use_of(&self, word: Span) -> Option<Use> {
        let (before, after) = (self.before(word.start), self.bytes().get(word.end as usize));
        // `file(CONFIGURE)` and its like substitute `@NAME@` in a listfile's own arguments.
        let between_ats = before.ends_with(b"@") && after == Some(&b'@');
        if between_ats || after == Some(&b'}') && self.opens_reference(word.start) {
            return Use::of(Kind::Variable);
        }
        let command = self.command_at(word.start)?;
        if command.name == word {
            return Use::of(Kind::Command);
        }
        let arguments = self.tree().arguments(command);
        let index = arguments.iter().position(|argument| argument.content.contains(word))?;
        if arguments[index].content == word {
            let usage = self.use_of_argument(command, index)?;
            let is_string = is_test(command) && arguments[index].quoting != Quoting::Unquoted;
            return (!is_string || usage.kind != Kind::Variable).then_some(usage);
        }
        let operator = self.text(word_at(self.bytes(), word.start.checked_sub(1)?));
        let names_target = before.ends_with(b":") && operator.starts_with("TARGET_");
        let is_property = operator == "TARGET_PROPERTY" && after != Some(&b',');
        Use::of(Kind::Target).filter(|_| names_target && !is_property)
    }

    /// What a builtin takes the argument at `index` for. It need not be written yet.
    pub(crate) fn use_of_argument(&self, command: &Command, index: usize) -> Option<Use> {
        let arguments = self.arguments(command);
        let text = |index: usize| arguments.get(index).map_or("", |text| text);
        let previous = index.checked_sub(1).map_or("", text);
        let name = self.name_of(command);
        let is_keyword = |text: &str| {
            let builtin = cmakelint_knowledge::command(&name);
            builtin.is_some_and(|builtin| builtin.keywords.iter().any(|keyword| keyword.0 == text))
        };
        let keyword = arguments[..index].iter().rev().find(|text| is_keyword(text));
        let keyword = keyword.map_or("", |keyword| keyword);
        match (name.as_str(), index) {
            ("function" | "macro", 0) => Use::defining(Kind::Command),
            ("function" | "macro", _) => Use::defining(Kind::Variable),
            _ if is_keyword(text(index)) => None,
            ("endfunction" | "endmacro", 0) => Use::of(Kind::Command),
            ("cmake_language", _) if previous == "CALL" => Use::of(Kind::Command),
            (.., 1..) if is_test(command) && previous == "COMMAND" => Use::of(Kind::Command),
            _ if previous == "TARGET" => Use::of(Kind::Target),
            _ if is_test(command) => Use::of(Kind::Variable).filter(|_| is_operand(previous)),
            ("set" | "option" | "foreach" | "get_property" | "get_target_property", 0)
            | ("find_library" | "find_path" | "find_file" | "find_program", 0)
            | ("get_filename_component" | "cmake_dependent_option", 0) => {
                Use::defining(Kind::Variable)
            }
            ("unset" | "endforeach" | "separate_arguments", 0) | ("list", 1) => {
                Use::of(Kind::Variable)
            }
            ("mark_as_advanced", _) => Use::of(Kind::Variable),
            ("string", 1) if matches!(previous, "APPEND" | "PREPEND") => Use::of(Kind::Variable),
            (_, 1..) if matches!(keyword, "LISTS" | "ZIP_LISTS" | "PROPAGATE") => {
                Use::of(Kind::Variable)
            }
            ("set_property" | "get_property", _) if previous == "CACHE" => Use::of(Kind::Variable),
            ("add_library" | "add_executable" | "add_custom_target", 0) => {
                Use::defining(Kind::Target)
            }
            ("target_link_libraries" | "link_libraries" | "add_dependencies", _)
            | ("get_target_property", 1) => Use::of(Kind::Target),
            ("set_target_properties", _) if keyword.is_empty() => Use::of(Kind::Target),
            (name, 0) if name.starts_with("target_") => Use::of(Kind::Target),
            _ if matches!(keyword, "ALIAS" | "TARGETS") => Use::of(Kind::Target),
            _ => None,
        }
    }
}

fn is_test(command: &Command) -> bool {
    matches!(command.keyword, Keyword::If | Keyword::ElseIf | Keyword::While)
}

/// Whether a test looks up the word after this one as a variable.
fn is_operand(previous: &str) -> bool {
    !matches!(previous, "MATCHES" | "EXISTS" | "POLICY" | "TEST") && !previous.starts_with("IS_")
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use cmakelint_model::Source;
    use cmakelint_syntax::Dialect;

    use super::*;

    /// What the word `x` is in a listfile.
    fn kind(text: &str) -> Option<Kind> {
        let source = Arc::new(Source::new(text.into(), Dialect::Listfile));
        let word = find_word(text.as_bytes(), Span::new(0, text.len()), "x").next().unwrap();
        Some(Document { path: "a.cmake".into(), source }.use_of(word)?.kind)
    }

    #[test]
    fn syntax_tells_what_a_word_names() {
        for text in
            ["f(${x})", "f(\"a@x@\")", "IF(NOT x)", "list(APPEND x a)", "foreach(i IN LISTS x)"]
        {
            assert_eq!(kind(text), Some(Kind::Variable), "{text}");
        }
        for text in [
            "if(TARGET x)",
            "f($<TARGET_FILE:x>)",
            "install(TARGETS a x)",
            "add_library(a::x ALIAS x)",
        ] {
            assert_eq!(kind(text), Some(Kind::Target), "{text}");
        }
        for text in ["x()", "macro(x)", "if(COMMAND x)"] {
            assert_eq!(kind(text), Some(Kind::Command), "{text}");
        }
        for text in [
            "# ${x}",
            "f(\\${x})",
            "f([[${x}]])",
            "f($ENV{x})",
            "if(\"x\")",
            "install(TARGETS a EXPORT x)",
        ] {
            assert_eq!(kind(text), None, "{text}");
        }
    }
}
