//! Edits to a file and its commands, in the file's style.
//!
//! New code is given as [`Style::render`] takes it. It is bytes, so that text copied from a file
//! keeps its encoding.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use cmakelint_model::{Site, SourceFile, Store};
use cmakelint_syntax::{Argument, Command, Listfile, Span};

use crate::Edit;
use crate::style::{Style, blanks, is_in_argument, line, margin};

#[derive(Clone, Copy, Debug)]
pub struct FileEditor<'a> {
    pub path: &'a Path,
    pub source: &'a [u8],
    pub tree: &'a Listfile,
}

impl<'a> From<&'a SourceFile> for FileEditor<'a> {
    fn from(file: &'a SourceFile) -> Self {
        Self { path: &file.path, source: &file.source.bytes, tree: file.tree() }
    }
}

impl<'a> FileEditor<'a> {
    pub fn style(self) -> Style<'a> {
        Style::of(self.source, self.tree)
    }

    pub fn command(self, index: usize) -> CommandEditor<'a> {
        CommandEditor { file: self, index }
    }

    pub fn commands(self) -> impl DoubleEndedIterator<Item = CommandEditor<'a>> {
        (0..self.tree.commands.len()).map(move |index| self.command(index))
    }

    /// Puts `text` in the place of some bytes, as it is.
    pub fn replace(self, span: Span, text: impl AsRef<[u8]>) -> Edit {
        Edit { path: self.path.into(), span, text: text.as_ref().into() }
    }

    /// Adds code at the end of the file.
    pub fn append(self, code: impl AsRef<[u8]>) -> Edit {
        self.insert_lines(self.source.len(), code.as_ref(), b"")
    }

    /// Takes out some text, with its lines if nothing else is on them, and else with the blanks on
    /// one side.
    pub fn remove(self, span: Span) -> Edit {
        let Range { start, end } = span.range();
        let lines = line(self.source, start).start..line(self.source, end).end;
        let (before, after) = (&self.source[lines.start..start], &self.source[end..lines.end]);
        let removed = match (before.trim_ascii_end(), after.trim_ascii()) {
            ([], []) => lines,
            ([] | [.., b'('], _) => start..end + blanks(after).len(),
            (kept, _) => lines.start + kept.len()..end,
        };
        self.replace(Span::new(removed.start, removed.end), "")
    }

    /// `offset` is the start of a line, or the end of the file.
    fn insert_lines(self, offset: usize, code: &[u8], margin: &[u8]) -> Edit {
        let style = self.style();
        let break_first =
            if line(self.source, offset).start < offset { style.line_end } else { "" };
        let text = [break_first.as_bytes(), &style.render(code, margin)].concat();
        self.replace(Span::new(offset, offset), text)
    }
}

/// Arguments go by their index, as written.
#[derive(Clone, Copy, Debug)]
pub struct CommandEditor<'a> {
    pub file: FileEditor<'a>,
    pub index: usize,
}

impl<'a> CommandEditor<'a> {
    /// The command that a site lies in, if it parsed to its end.
    pub fn at(store: &'a Store, site: Site) -> Option<Self> {
        let file = FileEditor::from(store.file(site.file));
        Some(file.command(file.tree.command_at(site.span.start)?)).filter(|it| it.syntax().complete)
    }

    pub fn syntax(self) -> &'a Command {
        &self.file.tree.commands[self.index]
    }

    /// In lower case.
    pub fn name(self) -> String {
        self.syntax().name.text(self.file.source).to_ascii_lowercase()
    }

    pub fn is(self, name: &str) -> bool {
        self.file.source[self.syntax().name.range()].eq_ignore_ascii_case(name.as_bytes())
    }

    pub fn arguments(self) -> &'a [Argument] {
        self.file.tree.arguments(self.syntax())
    }

    /// An argument without its quotes. Empty if there is none.
    pub fn word(self, index: usize) -> Cow<'a, str> {
        self.arguments().get(index).map_or("".into(), |it| it.content.text(self.file.source))
    }

    pub fn words(self) -> impl DoubleEndedIterator<Item = Cow<'a, str>> + ExactSizeIterator {
        (0..self.arguments().len()).map(move |index| self.word(index))
    }

    /// An argument with its quotes, for copying. Empty if there is none.
    pub fn written(self, index: usize) -> &'a [u8] {
        self.arguments().get(index).map_or(&[], |it| &self.file.source[it.span.range()])
    }

    /// The first argument that is this word.
    pub fn position(self, word: &str) -> Option<usize> {
        self.words().position(|other| other == word)
    }

    /// The argument that a span lies in.
    pub fn argument_at(self, span: Span) -> Option<usize> {
        let index = self.arguments().partition_point(|argument| argument.span.end < span.end);
        self.arguments().get(index)?.span.contains(span).then_some(index)
    }

    /// The openers and branches around the command, innermost first.
    pub fn enclosing(self) -> impl Iterator<Item = Self> {
        self.file.tree.enclosing(self.index).map(move |index| self.file.command(index))
    }

    /// Whether it stands in a function or a macro.
    pub fn is_in_wrapper(self) -> bool {
        self.enclosing().any(|it| it.is("function") || it.is("macro"))
    }

    /// The commands in the body of an opener or a branch, at any depth.
    pub fn inside(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.syntax().body_end as usize).map(move |index| self.file.command(index))
    }

    /// The command that closes the block which this one opens, or else this one.
    pub fn closer(self) -> Self {
        self.file.command(self.syntax().block_end as usize - 1)
    }

    /// Gives it another name, in the case of the present one.
    pub fn rename(self, name: &str) -> Edit {
        let old = self.syntax().name;
        let lower = self.file.source[old.range()].iter().any(u8::is_ascii_lowercase);
        self.file.replace(old, if lower { name.into() } else { name.to_ascii_uppercase() })
    }

    /// Replaces an argument, quotes included. One that the command lacks is added.
    pub fn replace_argument(self, index: usize, text: impl AsRef<[u8]>) -> Edit {
        match self.arguments().get(index) {
            Some(argument) => self.file.replace(argument.span, text),
            None => self.append_arguments(text),
        }
    }

    /// Comments between the arguments stay.
    pub fn remove_arguments(self, indices: Range<usize>) -> Edit {
        let arguments = &self.arguments()[indices];
        let start = arguments.first().map_or(0, |first| first.span.start);
        let span = Span { start, end: arguments.last().map_or(0, |last| last.span.end) };
        let mut edit = self.remove_keeping_comments(span);
        let before = self.file.source[..edit.span.start as usize].trim_ascii_end().len() as u32;
        let follows_comment =
            self.file.tree.comments.iter().any(|it| it.end >= before && it.start < before);
        // A closing parenthesis that would be left alone on its line moves up.
        let ends_line = self.file.source[..edit.span.end as usize].ends_with(b"\n");
        let closes = edit.span.end + 1 == self.syntax().span.end && !ends_line;
        if edit.text.is_empty() && closes && !follows_comment {
            edit.span.start = before;
        }
        edit
    }

    /// Adds arguments before the one at `index`, on a line of their own if the neighbour has one.
    pub fn insert_arguments(self, index: usize, text: impl AsRef<[u8]>) -> Edit {
        let (source, text) = (self.file.source, text.as_ref());
        let insert =
            |at: usize, parts: &[&[u8]]| self.file.replace(Span::new(at, at), parts.concat());
        let Some(neighbour) = self.arguments().get(index.saturating_sub(1)) else {
            return insert(self.syntax().span.end as usize - 1, &[text]);
        };
        let Range { start, end } = neighbour.span.range();
        let (indent, line_end) = (margin(source, start), self.file.style().line_end.as_bytes());
        let rest = line(source, end).end;
        let starts_line = line(source, start).start + indent.len() == start;
        match source[end..rest].trim_ascii() {
            _ if index == 0 => insert(start, &[text, b" "]),
            [] | [b'#'] | [b'#', b' ', ..] if starts_line => {
                insert(rest, &[indent, text, line_end])
            }
            [b')', ..] if starts_line => insert(end, &[line_end, indent, text]),
            _ => insert(end, &[b" ", text]),
        }
    }

    pub fn append_arguments(self, text: impl AsRef<[u8]>) -> Edit {
        self.insert_arguments(self.arguments().len(), text)
    }

    /// Adds code above the command and above the comment lines that introduce it.
    pub fn insert_before(self, code: impl AsRef<[u8]>) -> Edit {
        let source = self.file.source;
        let mut start = self.lines().start;
        let earlier = self.file.tree.comments.partition_point(|it| (it.start as usize) < start);
        for comment in self.file.tree.comments[..earlier].iter().rev() {
            let above = line(source, comment.start as usize);
            let alone = source[above.start..comment.start as usize].trim_ascii().is_empty();
            if above.end != start || !alone {
                break;
            }
            start = above.start;
        }
        // Comments that head the file are about the file.
        let start = if start == line(source, 0).start { self.lines().start } else { start };
        self.file.insert_lines(start, code.as_ref(), self.margin())
    }

    /// Adds code below the command. After an opener or a branch, that is the start of its body.
    pub fn insert_after(self, code: impl AsRef<[u8]>) -> Edit {
        let has_body =
            self.syntax().block_end as usize > self.index + 1 || self.syntax().keyword.is_branch();
        let indent = if has_body { self.file.style().indent } else { b"" };
        self.file.insert_lines(self.lines().end, code.as_ref(), &[self.margin(), indent].concat())
    }

    /// Puts code in the command's place. Comments within the command stay above it.
    pub fn replace(self, code: impl AsRef<[u8]>) -> Edit {
        let span = self.syntax().span;
        let code = self.file.style().render(code.as_ref(), self.margin());
        self.file.replace(span, [&self.comments_in(span), code.trim_ascii()].concat())
    }

    /// Comments within the command stay.
    pub fn remove(self) -> Edit {
        self.remove_keeping_comments(self.syntax().span)
    }

    /// Puts the commands from this one to `last`, or to the end of its block, in `if(condition)`.
    pub fn wrap_in_if(self, last: Self, condition: impl AsRef<[u8]>) -> Edit {
        let (style, lines) = (self.file.style(), self.lines().start..last.closer().lines().end);
        let mut text = style.render(&[b"if(", condition.as_ref(), b")"].concat(), self.margin());
        let mut start = lines.start;
        for line in self.file.source[lines.clone()].split_inclusive(|&byte| byte == b'\n') {
            if !line.trim_ascii().is_empty() && !is_in_argument(self.file.tree, start) {
                text.extend(style.indent);
            }
            text.extend(line);
            start += line.len();
        }
        if !text.ends_with(b"\n") {
            text.extend(style.line_end.bytes());
        }
        text.extend(style.render(b"endif()", self.margin()));
        self.file.replace(Span::new(lines.start, lines.end), text)
    }

    fn margin(self) -> &'a [u8] {
        margin(self.file.source, self.syntax().span.start as usize)
    }

    /// The whole lines that it stands on, with a bracket comment that starts on the last.
    fn lines(self) -> Range<usize> {
        let (source, Range { start, end }) = (self.file.source, self.syntax().span.range());
        let last = line(source, end).end;
        let trailing =
            self.file.tree.comments.iter().rfind(|it| (end..last).contains(&(it.start as usize)));
        line(source, start).start..trailing.map_or(last, |it| line(source, it.end as usize).end)
    }

    /// Each comment within a span, with a line end and the span's margin after it.
    fn comments_in(self, span: Span) -> Vec<u8> {
        let source = self.file.source;
        let (line_end, margin) = (self.file.style().line_end, margin(source, span.start as usize));
        let comments = self.file.tree.comments.iter().filter(|&&comment| span.contains(comment));
        comments
            .flat_map(|it| [&source[it.range()], line_end.as_bytes(), margin].concat())
            .collect()
    }

    fn remove_keeping_comments(self, span: Span) -> Edit {
        match self.comments_in(span) {
            comments if comments.is_empty() => self.file.remove(span),
            comments => self.file.replace(span, comments),
        }
    }
}

#[cfg(test)]
mod tests {
    use cmakelint_syntax::{Dialect, parse};

    use super::*;
    use crate::apply;

    #[track_caller]
    fn assert_edit(before: &str, edit: fn(CommandEditor) -> Edit, after: &str) {
        let tree = parse(before.as_bytes(), Dialect::Listfile);
        let file = FileEditor { path: Path::new("x"), source: before.as_bytes(), tree: &tree };
        let command = file.commands().find(|command| command.is("f")).unwrap();
        let edited = apply(before.as_bytes(), [&edit(command)]).unwrap();
        assert_eq!(String::from_utf8(edited).unwrap(), after);
    }

    #[test]
    fn removes_arguments_and_keeps_comments() {
        let second = |it: CommandEditor| it.remove_arguments(1..2);
        assert_edit("f(a b c)", second, "f(a c)");
        assert_edit("f(a\r\n  b\r\n  c)", second, "f(a\r\n  c)");
        assert_edit("f(a\n  b)", second, "f(a)");
        assert_edit("f(a\n  b\n)", second, "f(a\n)");
        assert_edit("f(a # why\n  b)", second, "f(a # why\n  )");
        assert_edit("f(a b)", |it| it.remove_arguments(0..1), "f(b)");
        assert_edit("f(a b # why\n c)", |it| it.remove_arguments(1..3), "f(a # why\n)");
    }

    #[test]
    fn adds_arguments_as_the_neighbours_stand() {
        assert_edit("f(a)", |it| it.replace_argument(1, "x"), "f(a x)");
        let append = |it: CommandEditor| it.append_arguments("x");
        assert_edit("f()", append, "f(x)");
        assert_edit("f(a)", append, "f(a x)");
        assert_edit("f(a\n  b)", append, "f(a\n  b\n  x)");
        assert_edit("f(a\n  b # why\n)", append, "f(a\n  b # why\n  x\n)");
        assert_edit("f(a)", |it| it.insert_arguments(0, "x"), "f(x a)");
    }

    #[test]
    fn adds_commands_on_lines_of_their_own() {
        let before = |it: CommandEditor| it.insert_before("g()");
        assert_edit("\u{FEFF}F()\r\n", before, "\u{FEFF}G()\r\nF()\r\n");
        assert_edit("a() # a\n# f\nf()", before, "a() # a\ng()\n# f\nf()");
        assert_edit("# Licence\nf()", before, "# Licence\ng()\nf()");
        assert_edit("\tf() # f", |it| it.insert_after("g()"), "\tf() # f\n\tg()\n");
        assert_edit("f() #[[\n]]\n", |it| it.insert_after("g()"), "f() #[[\n]]\ng()\n");
    }

    #[test]
    fn replaces_removes_and_wraps_commands() {
        assert_edit(" f(a # why\n b)\n", |it| it.replace("g()\nh()"), " # why\n g()\n h()\n");
        assert_edit("a()\n  f()\nb()\n", |it| it.remove(), "a()\nb()\n");
        assert_edit(
            "f(\"a\nb\"\n  c)",
            |it| it.wrap_in_if(it, "X"),
            "if(X)\n  f(\"a\nb\"\n    c)\nendif()\n",
        );
    }
}
