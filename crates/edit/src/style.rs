//! How a file is written: its line ends, indentation and command case.

use std::ops::Range;

use cmakelint_syntax::{Command, Dialect, Keyword, Listfile, parse};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// One level of indentation in the code that is given to [`Style::render`].
const PLAIN_INDENT: &[u8] = b"  ";
/// So many commands and lines show a file's style, however long it is.
const SAMPLE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style<'a> {
    pub line_end: &'static str,
    /// One level.
    pub indent: &'a [u8],
    pub upper_case: bool,
    /// As in `if (X)`.
    pub spaced_blocks: bool,
    /// As in `set (X)`.
    pub spaced_commands: bool,
}

impl<'a> Style<'a> {
    /// What the file mostly does at its start.
    pub fn of(source: &'a [u8], tree: &Listfile) -> Self {
        let commands =
            || tree.commands.iter().filter(|it| it.keyword != Keyword::Placeholder).take(SAMPLE);
        let is_upper = |it: &Command| !source[it.name.range()].iter().any(u8::is_ascii_lowercase);
        let is_spaced = |it: &Command| source.get(it.name.end as usize) == Some(&b' ');
        let is_block = |it: &&Command| it.keyword != Keyword::None;
        let step = |inner: &Command| {
            let outer = margin(source, tree.commands[inner.parent? as usize].span.start as usize);
            let step = margin(source, inner.span.start as usize).strip_prefix(outer)?;
            (!step.is_empty()).then_some(step)
        };
        let ended = source
            .split_inclusive(|&byte| byte == b'\n')
            .filter(|it| it.ends_with(b"\n"))
            .take(SAMPLE);
        Self {
            line_end: if mostly(ended.map(|line| line.ends_with(b"\r\n"))) { "\r\n" } else { "\n" },
            indent: commands().find_map(step).unwrap_or(PLAIN_INDENT),
            upper_case: mostly(commands().map(is_upper)),
            spaced_blocks: mostly(commands().filter(is_block).map(is_spaced)),
            spaced_commands: mostly(commands().filter(|it| !is_block(it)).map(is_spaced)),
        }
    }

    /// Code in lower case with two spaces to a level, as whole lines of this style that start with
    /// `margin`. Arguments are left as they are, byte for byte.
    pub fn render(&self, code: &[u8], margin: &[u8]) -> Vec<u8> {
        let code = self.respell(code);
        let tree = parse(&code, Dialect::Template);
        let (mut rendered, mut start) = (Vec::new(), 0);
        for whole in code.split_inclusive(|&byte| byte == b'\n') {
            let mut line = whole.strip_suffix(b"\n").unwrap_or(whole);
            line = line.strip_suffix(b"\r").unwrap_or(line);
            if !line.is_empty() && !is_in_argument(&tree, start) {
                rendered.extend(margin);
                while let Some(rest) = line.strip_prefix(PLAIN_INDENT) {
                    rendered.extend(self.indent);
                    line = rest;
                }
            }
            rendered.extend(line);
            rendered.extend(self.line_end.bytes());
            start += whole.len();
        }
        rendered
    }

    fn respell(&self, code: &[u8]) -> Vec<u8> {
        let mut code = code.to_vec();
        for command in parse(&code, Dialect::Template).commands.iter().rev() {
            let spaced = match command.keyword {
                Keyword::Placeholder => continue,
                Keyword::None => self.spaced_commands,
                _ => self.spaced_blocks,
            };
            if self.upper_case {
                code[command.name.range()].make_ascii_uppercase();
            }
            if spaced && code.get(command.name.end as usize) == Some(&b'(') {
                code.insert(command.name.end as usize, b' ');
            }
        }
        code
    }
}

fn mostly(votes: impl Iterator<Item = bool>) -> bool {
    votes.map(|vote| if vote { 1 } else { -1 }).sum::<i64>() > 0
}

/// Whether a line that starts at `offset` continues a quoted or bracket argument.
pub(crate) fn is_in_argument(tree: &Listfile, offset: usize) -> bool {
    let offset = offset as u32;
    tree.command_at(offset).is_some_and(|index| {
        let arguments = tree.arguments(&tree.commands[index]);
        arguments.iter().any(|it| it.span.start < offset && offset < it.span.end)
    })
}

/// The line that holds `offset`, with its line end and without a byte order mark.
pub(crate) fn line(source: &[u8], offset: usize) -> Range<usize> {
    let first = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let is_end = |&byte: &u8| byte == b'\n';
    let start = source[..offset].iter().rposition(is_end).map_or(first, |end| end + 1);
    start..source[offset..].iter().position(is_end).map_or(source.len(), |end| offset + end + 1)
}

/// The spaces and tabs that a text starts with.
pub(crate) fn blanks(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

/// The indentation of the line that holds `offset`.
pub(crate) fn margin(source: &[u8], offset: usize) -> &[u8] {
    blanks(&source[line(source, offset)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(file: &str, code: &str) -> String {
        let tree = parse(file.as_bytes(), Dialect::Listfile);
        String::from_utf8(Style::of(file.as_bytes(), &tree).render(code.as_bytes(), b"")).unwrap()
    }

    #[test]
    fn follows_case_spacing_indentation_and_line_ends() {
        assert_eq!(
            rendered("IF (A)\r\n\tSET(b)\r\nENDIF ()\r\n", "if(X)\n  set(y \"1\n  2\")\nendif()"),
            "IF (X)\r\n\tSET(y \"1\r\n  2\")\r\nENDIF ()\r\n"
        );
    }

    #[test]
    fn an_empty_file_has_the_plain_style() {
        let code = "@PACKAGE_INIT@\n\nif(X)\n  set(y)\nendif()\n";
        assert_eq!(rendered("", code), code);
    }
}
