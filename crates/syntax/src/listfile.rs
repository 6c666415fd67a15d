//! Reads a listfile into commands, carrying on after each error.

use crate::tokens::{self, skip_blanks, skip_line};
use crate::tree::{Argument, Command, Dialect, Error, ErrorKind, Keyword, Listfile, Quoting, Span};
use crate::{MAX_NESTING, MAX_PARTS, blocks, is_wide, text_start};

pub fn parse(source: &[u8], dialect: Dialect) -> Listfile {
    let rest = &source[text_start(source)..];
    let mut reader = Reader { source, rest, dialect, file: Listfile::default() };
    // Typical densities, which spare most regrowth.
    reader.file.commands.reserve(source.len() / 64);
    reader.file.arguments.reserve(source.len() / 24);
    if is_wide(source) {
        reader.file.add_error(Span::default(), ErrorKind::WideEncoding);
    } else {
        reader.statements();
        blocks::link(&mut reader.file);
    }
    reader.file
}

struct Reader<'a> {
    source: &'a [u8],
    rest: &'a [u8],
    dialect: Dialect,
    file: Listfile,
}

/// What stands directly before an argument.
#[derive(Clone, Copy, PartialEq)]
enum Before {
    Space,
    Argument,
    Bracket,
}

impl<'a> Reader<'a> {
    fn offset(&self) -> usize {
        self.source.len() - self.rest.len()
    }

    /// Moves on to `rest`, and returns what was passed.
    fn advance(&mut self, rest: &'a [u8]) -> Span {
        let start = self.offset();
        self.rest = rest;
        Span::new(start, self.offset())
    }

    fn reject_line(&mut self, kind: ErrorKind) {
        let span = self.advance(skip_line(self.rest));
        self.file.add_error(span, kind);
    }

    fn statements(&mut self) {
        let mut fresh_line = true;
        loop {
            self.rest = skip_blanks(self.rest);
            match self.rest.first() {
                None => return,
                Some(b'\n') => {
                    self.rest = tokens::skip_spaces(self.rest);
                    fresh_line = true;
                }
                Some(b'#') => fresh_line &= !self.comment(),
                Some(_) if self.file.commands.len() == MAX_PARTS => {
                    let span = self.advance(skip_line(self.rest));
                    return self.file.add_error(span, ErrorKind::TooLong);
                }
                Some(_) => fresh_line = self.statement(fresh_line),
            }
        }
    }

    /// Returns whether another command may follow on the same line.
    fn statement(&mut self, fresh_line: bool) -> bool {
        let plain = tokens::identifier(self.rest).ok();
        if self.dialect == Dialect::Template
            && let Ok((rest, name)) = tokens::templated_name(self.rest)
            && plain.is_none_or(|(_, plain)| plain.len() < name.len())
        {
            let name = self.advance(rest);
            self.command(name, Keyword::Placeholder);
            return true;
        }
        let Some((rest, word)) = plain else {
            let is_invisible = |c: &char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
            let first = bstr::decode_utf8(self.rest).0.filter(is_invisible);
            self.reject_line(first.map_or(ErrorKind::ExpectedCommand, ErrorKind::Invisible));
            return false;
        };
        if !skip_blanks(rest).starts_with(b"(") {
            self.reject_line(ErrorKind::ExpectedParenthesis);
            return false;
        }
        let name = self.advance(rest);
        if !fresh_line && self.source[..name.start as usize].ends_with(b"\r") {
            self.file.add_error(name, ErrorKind::LoneCarriageReturn);
        } else if !fresh_line {
            self.file.add_error(name, ErrorKind::ExpectedNewline);
        }
        self.command(name, blocks::keyword(word));
        false
    }

    fn command(&mut self, name: Span, keyword: Keyword) {
        let first = self.file.arguments.len();
        let mut complete = true;
        if let Some(inside) = skip_blanks(self.rest).strip_prefix(b"(") {
            self.rest = inside;
            let comments = self.file.comments.len();
            if let Err(error) = self.arguments(name) {
                complete = false;
                if error.kind == ErrorKind::TooLong {
                    self.rest = &[];
                } else {
                    self.resume_after_unclosed(inside, first, comments);
                }
                self.file.add_error(error.span, error.kind);
            }
        }
        let next = self.file.commands.len() as u32 + 1;
        self.file.commands.push(Command {
            span: Span { start: name.start, end: self.offset() as u32 },
            name,
            keyword,
            complete,
            body_end: next,
            block_end: next,
            parent: None,
            arguments: Span::new(first, self.file.arguments.len()),
        });
    }

    /// Ends an unclosed command before the next line that looks like a command, so that a
    /// half-typed line does not swallow the file.
    fn resume_after_unclosed(&mut self, inside: &'a [u8], arguments: usize, comments: usize) {
        // Each retry may read to the end again, so their number is bounded.
        const MAX_RETRIES: usize = 32;
        let starts_command = |line: &[u8]| {
            tokens::identifier(skip_blanks(line))
                .is_ok_and(|(rest, _)| skip_blanks(rest).starts_with(b"("))
        };
        let resume = memchr::memchr_iter(b'\n', inside)
            .find(|&at| starts_command(&inside[at + 1..]))
            .filter(|_| self.file.errors.len() < MAX_RETRIES);
        self.rest = resume.map_or(&[], |at| &inside[at..]);
        let end = self.offset() as u32;
        let file = &mut self.file;
        let kept = file.arguments[arguments..].partition_point(|a| a.span.end <= end);
        file.arguments.truncate(arguments + kept);
        let kept = file.comments[comments..].partition_point(|span| span.end <= end);
        file.comments.truncate(comments + kept);
    }

    fn arguments(&mut self, name: Span) -> Result<(), Error> {
        let mut depth = 0;
        let mut before = Before::Space;
        loop {
            let rest = self.rest;
            match rest.first() {
                None => return Err(Error { span: name, kind: ErrorKind::UnclosedCommand }),
                Some(_) if self.file.arguments.len() == MAX_PARTS => {
                    return Err(Error { span: name, kind: ErrorKind::TooLong });
                }
                Some(b' ' | b'\t' | b'\r' | b'\n') => {
                    self.rest = tokens::skip_spaces(rest);
                    before = Before::Space;
                }
                Some(b'#') if self.comment() => before = Before::Bracket,
                Some(b'#') => {}
                Some(b')') if depth == 0 => {
                    self.rest = &rest[1..];
                    return Ok(());
                }
                Some(&parenthesis @ (b'(' | b')')) => {
                    let span = self.advance(&rest[1..]);
                    let opens = parenthesis == b'(';
                    depth = if opens { depth + 1 } else { depth - 1 };
                    if depth > MAX_NESTING {
                        return Err(Error { span, kind: ErrorKind::TooDeep });
                    }
                    let quoting = Quoting::Unquoted;
                    self.file.arguments.push(Argument { span, content: span, quoting });
                    before = if opens { Before::Space } else { Before::Argument };
                }
                Some(_) => {
                    let argument = self.argument()?;
                    let bracket = argument.quoting == Quoting::Bracket;
                    if before == Before::Bracket || bracket && before == Before::Argument {
                        self.file.add_error(argument.span, ErrorKind::UnseparatedArgument);
                    }
                    before = if bracket { Before::Bracket } else { Before::Argument };
                    self.file.arguments.push(argument);
                }
            }
        }
    }

    fn argument(&mut self) -> Result<Argument, Error> {
        let here = Span::new(self.offset(), self.offset() + 1);
        let error = |kind| Error { span: here, kind };
        let (rest, quoting, fence) = if let Some(inside) = self.rest.strip_prefix(b"\"") {
            (
                tokens::skip_quoted(inside).ok_or(error(ErrorKind::UnclosedQuote))?,
                Quoting::Quoted,
                1,
            )
        } else if let Ok((inside, equals)) = tokens::bracket_open(self.rest) {
            let rest = tokens::skip_bracket(inside, equals);
            (rest.ok_or(error(ErrorKind::UnclosedBracket))?, Quoting::Bracket, equals.len() + 2)
        } else {
            let (rest, _) =
                tokens::unquoted(self.rest).map_err(|_| error(ErrorKind::BadCharacter))?;
            (rest, Quoting::Unquoted, 0)
        };
        let span = self.advance(rest);
        let mut content = Span { start: span.start + fence as u32, end: span.end - fence as u32 };
        if quoting == Quoting::Bracket {
            // A line end directly after the opening bracket is not part of the text.
            content.start += match self.source[content.range()] {
                [b'\n', ..] => 1,
                [b'\r', b'\n', ..] => 2,
                _ => 0,
            };
        }
        Ok(Argument { span, content, quoting })
    }

    /// Returns whether it was a bracket comment.
    fn comment(&mut self) -> bool {
        let bracket = tokens::bracket_open(&self.rest[1..]).ok();
        let rest = match bracket {
            Some((inside, equals)) => tokens::skip_bracket(inside, equals),
            None => Some(skip_line(self.rest)),
        };
        let span = self.advance(rest.unwrap_or_default());
        if rest.is_none() {
            self.file.add_error(
                Span { start: span.start, end: span.start + 1 },
                ErrorKind::UnclosedBracket,
            );
        }
        self.file.comments.push(span);
        bracket.is_some()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn arguments(source: &str) -> Vec<String> {
        let file = parse(source.as_bytes(), Dialect::Listfile);
        assert_eq!(file.errors, []);
        let arguments = file.arguments(&file.commands[0]).iter();
        arguments.map(|a| a.content.text(source.as_bytes()).into_owned()).collect()
    }

    fn errors(source: &[u8]) -> Vec<ErrorKind> {
        parse(source, Dialect::Listfile).errors.into_iter().map(|error| error.kind).collect()
    }

    #[test]
    fn reads_each_kind_of_argument() {
        assert_eq!(arguments("f(a \"b \\\" c\" [=[\nd]]e]=])"), ["a", "b \\\" c", "d]]e"]);
        assert_eq!(arguments("f(a #[[x]] (b) # c\n d\\ e)"), ["a", "(", "b", ")", "d\\ e"]);
        assert_eq!(arguments("f(-DX=\"a b\"c $(MAKE)/x [a)"), ["-DX=\"a b\"c", "$(MAKE)/x", "[a"]);
        assert_eq!(arguments("f(a\"(b\" \"c\"d)"), ["a", "(b", "c", "d"]);
    }

    #[test]
    fn takes_files_as_people_save_them() {
        assert_eq!(errors(b"\xEF\xBB\xBFIF (A) # caf\xE9\r\nEndIf()\r\n"), []);
        assert_eq!(errors(b"a()\rb()"), [ErrorKind::LoneCarriageReturn]);
        assert_eq!(errors("\u{a0}a()".as_bytes()), [ErrorKind::Invisible('\u{a0}')]);
        assert_eq!(errors(b"\xFF\xFEa\0(\0)\0"), [ErrorKind::WideEncoding]);
    }

    #[test]
    fn a_backslash_escapes_one_byte_of_any_encoding() {
        assert_eq!(errors(b"a(\\\xF8)"), []);
        assert_eq!(errors(b"a(\\\xF8"), [ErrorKind::UnclosedCommand]);
    }

    #[test]
    fn refuses_what_cmake_refuses() {
        assert_eq!(errors(b"a() b()"), [ErrorKind::ExpectedNewline]);
        assert_eq!(errors(b"#[[x]] b()"), [ErrorKind::ExpectedNewline]);
        assert_eq!(errors(b"a\n()"), [ErrorKind::ExpectedParenthesis, ErrorKind::ExpectedCommand]);
        assert_eq!(errors(b"a([[x]]y)"), [ErrorKind::UnseparatedArgument]);
        assert_eq!(errors(b"a(\"x)"), [ErrorKind::UnclosedQuote]);
        assert_eq!(errors(b"#[=[ ]]"), [ErrorKind::UnclosedBracket]);
    }

    #[test]
    fn bounds_what_it_keeps_of_an_enormous_file() {
        assert_eq!(errors("a()\n".repeat(MAX_PARTS + 9).as_bytes()), [ErrorKind::TooLong]);
        let long = format!("a({})", "b ".repeat(MAX_PARTS + 9));
        assert_eq!(errors(long.as_bytes()), [ErrorKind::TooLong]);
        let template = parse("@a@".repeat(MAX_PARTS + 9).as_bytes(), Dialect::Template);
        assert_eq!(template.commands.len(), MAX_PARTS);
        let noise = errors("a\nendif()\n".repeat(999).as_bytes());
        assert_eq!(noise[crate::MAX_ERRORS - 1..], [ErrorKind::TooManyErrors]);
    }

    #[test]
    fn a_half_typed_command_spares_the_rest() {
        let file = parse(b"set(a b\nif(x)\nendif()\n", Dialect::Listfile);
        assert_eq!(file.errors.len(), 1);
        assert_eq!(
            file.commands.iter().map(|c| c.complete).collect::<Vec<_>>(),
            [false, true, true]
        );
        assert_eq!(file.arguments(&file.commands[0]).len(), 2);
    }

    #[test]
    fn templates_may_hold_substitutions_for_commands() {
        let file = parse(b"@INIT@\n@A@@B@set(x)\ncheck_@C@(y)\n", Dialect::Template);
        assert_eq!(file.errors, []);
        assert_eq!(file.commands.iter().filter(|c| c.keyword == Keyword::Placeholder).count(), 4);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_bytes_parse_within_bounds(
            source in prop::string::bytes_regex("(?s-u)(if\\(|endif\\(\\)|else\\(\\)|[\\[\\]=()\"#\\\\@$ \r\na]|.){0,60}").unwrap()
        ) {
            for dialect in [Dialect::Listfile, Dialect::Template] {
                let file = parse(&source, dialect);
                let spans = file.commands.iter().map(|c| c.span)
                    .chain(file.arguments.iter().map(|a| a.content))
                    .chain(file.errors.iter().map(|e| e.span))
                    .chain(file.comments.iter().copied());
                for span in spans {
                    prop_assert!(source.get(span.range()).is_some());
                }
            }
        }
    }
}
