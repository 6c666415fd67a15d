//! CMake's regular expressions, translated for `regex-lite`.

use std::iter::Peekable;
use std::ops::Range;
use std::str::Chars;

/// CMake's limit on groups, which also bounds their nesting.
const MAX_GROUPS: usize = 31;

#[derive(Debug)]
pub struct Regex(Matcher);

#[derive(Debug)]
enum Matcher {
    /// Most patterns in real projects are like `^GNU$|Clang`, and need no automaton.
    Literals(Vec<Literal>),
    Compiled(regex_lite::Regex),
}

/// A match: where it is, and the text of the whole and of each group.
pub(super) struct Match<'a> {
    pub range: Range<usize>,
    pub groups: Vec<&'a str>,
}

impl Regex {
    pub fn new(pattern: &str) -> Result<Self, String> {
        if let Some(literals) = pattern.split('|').map(Literal::parse).collect() {
            return Ok(Self(Matcher::Literals(literals)));
        }
        let refuse = |why: &str| format!("`{pattern}` is not a regular expression: {why}");
        let translated = Translator::translate(pattern).map_err(refuse)?;
        let regex = regex_lite::RegexBuilder::new(&translated)
            .dot_matches_new_line(true)
            .nest_limit(8 * MAX_GROUPS as u32)
            .build()
            .map_err(|_| refuse("it is too large"))?;
        Ok(Self(Matcher::Compiled(regex)))
    }

    pub fn is_match(&self, text: &str) -> bool {
        match &self.0 {
            Matcher::Literals(literals) => literals.iter().any(|it| it.find(text, 0).is_some()),
            Matcher::Compiled(regex) => regex.is_match(text),
        }
    }

    /// The first match and its groups. A group that took no part is empty.
    pub fn captures<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        self.find(text, 0).map(|found| found.groups)
    }

    fn find<'a>(&self, text: &'a str, start: usize) -> Option<Match<'a>> {
        match &self.0 {
            Matcher::Literals(literals) => {
                let found = literals.iter().filter_map(|literal| literal.find(text, start));
                let range = found.min_by_key(|range| range.start)?;
                Some(Match { groups: vec![&text[range.clone()]], range })
            }
            Matcher::Compiled(regex) => {
                let captures = regex.captures_at(text, start)?;
                let groups = captures.iter().map(|group| group.map_or("", |group| group.as_str()));
                Some(Match { range: captures.get(0)?.range(), groups: groups.collect() })
            }
        }
    }

    /// Every match in turn. With `anchor_again`, `^` holds wherever a search resumes.
    pub(super) fn matches<'a>(
        &self,
        text: &'a str,
        anchor_again: bool,
    ) -> impl Iterator<Item = Match<'a>> {
        // Where to search from, and where `^` holds.
        let mut next = Some((0, 0));
        std::iter::from_fn(move || {
            let (start, origin) = next?;
            let mut found = self.find(&text[origin..], start - origin)?;
            let Range { start, end } = found.range;
            found.range = origin + start..origin + end;
            let end = found.range.end;
            let origin = if anchor_again { end } else { 0 };
            next = if found.range.is_empty() {
                text[end..].chars().next().map(|skipped| (end + skipped.len_utf8(), origin))
            } else {
                Some((end, origin))
            };
            Some(found)
        })
    }
}

#[derive(Debug)]
struct Literal {
    text: String,
    at_start: bool,
    at_end: bool,
}

impl Literal {
    fn parse(pattern: &str) -> Option<Self> {
        let body = pattern.strip_prefix('^');
        let mut literal = Self { text: String::new(), at_start: body.is_some(), at_end: false };
        let mut characters = body.unwrap_or(pattern).chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => literal.text.push(characters.next()?),
                '$' if characters.as_str().is_empty() => literal.at_end = true,
                '^' | '$' | '.' | '[' | '(' | ')' | '*' | '+' | '?' => return None,
                _ => literal.text.push(character),
            }
        }
        Some(literal)
    }

    fn find(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let needle = self.text.as_str();
        let start = match (self.at_start, self.at_end) {
            (true, true) => (text == needle).then_some(0),
            (true, false) => text.starts_with(needle).then_some(0),
            (false, true) => text.strip_suffix(needle).map(str::len),
            (false, false) => text[from..].find(needle).map(|offset| from + offset),
        }?;
        (start >= from).then_some(start..start + needle.len())
    }
}

/// Each method that reads a part of the pattern says whether it always consumes text.
struct Translator<'a> {
    input: Peekable<Chars<'a>>,
    output: String,
    groups: usize,
}

impl Translator<'_> {
    fn translate(pattern: &str) -> Result<String, &'static str> {
        let input = pattern.chars().peekable();
        let mut translator = Translator { input, output: String::new(), groups: 0 };
        translator.alternatives()?;
        match translator.input.next() {
            Some(_) => Err("a `)` closes nothing"),
            None => Ok(translator.output),
        }
    }

    fn alternatives(&mut self) -> Result<bool, &'static str> {
        let mut all_consume = true;
        loop {
            let mut consumes = false;
            while let Some(first) = self.input.next_if(|c| !matches!(c, '|' | ')')) {
                consumes |= self.repetition(first)?;
            }
            all_consume &= consumes;
            if self.input.next_if_eq(&'|').is_none() {
                return Ok(all_consume);
            }
            self.output.push('|');
        }
    }

    fn repetition(&mut self, first: char) -> Result<bool, &'static str> {
        let consumes = self.atom(first)?;
        let Some(operator) = self.input.next_if(|c| matches!(c, '*' | '+' | '?')) else {
            return Ok(consumes);
        };
        if !consumes && operator != '?' {
            return Err("it repeats something that may be empty");
        }
        self.output.push(operator);
        Ok(operator == '+')
    }

    fn atom(&mut self, first: char) -> Result<bool, &'static str> {
        match first {
            '^' | '$' => {
                self.output.push(first);
                return Ok(false);
            }
            '(' => return self.group(),
            '[' => self.class()?,
            '.' => self.output.push('.'),
            '*' | '+' | '?' => return Err("a `*`, `+` or `?` has nothing to repeat"),
            '\\' => {
                let escaped = self.input.next().ok_or("it ends in a backslash")?;
                self.literal(escaped);
            }
            _ => self.literal(first),
        }
        Ok(true)
    }

    fn group(&mut self) -> Result<bool, &'static str> {
        self.groups += 1;
        if self.groups > MAX_GROUPS {
            return Err("it has too many groups");
        }
        self.output.push('(');
        let consumes = self.alternatives()?;
        self.output.push(self.input.next().ok_or("a `(` is not closed")?);
        Ok(consumes)
    }

    fn class(&mut self) -> Result<(), &'static str> {
        const UNCLOSED: &str = "a `[` is not closed";
        self.output.push('[');
        self.output.extend(self.input.next_if_eq(&'^'));
        let mut previous = self.input.next().ok_or(UNCLOSED)?;
        self.literal(previous);
        let mut ends_range = false;
        loop {
            let mut member = self.input.next().ok_or(UNCLOSED)?;
            if member == ']' {
                self.output.push(']');
                return Ok(());
            }
            let last = self.input.next_if(|&next| member == '-' && next != ']');
            if let Some(last) = last {
                if last < previous {
                    return Err("a range in brackets runs backwards");
                }
                // In `a-c-e` the second range starts where the first ends.
                if ends_range {
                    self.literal(previous);
                }
                self.output.push('-');
                member = last;
            }
            self.literal(member);
            (previous, ends_range) = (member, last.is_some());
        }
    }

    fn literal(&mut self, character: char) {
        if "\\.+*?()|[]{}^$#&-~".contains(character) {
            self.output.push('\\');
        }
        self.output.push(character);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captures<'a>(pattern: &str, text: &'a str) -> Option<Vec<&'a str>> {
        Regex::new(pattern).unwrap().captures(text)
    }

    #[test]
    fn the_dialect_is_cmakes() {
        assert_eq!(captures(r"\d+", "1dd"), Some(vec!["dd"]));
        assert_eq!(captures("a{2}.", "aa a{2}\n"), Some(vec!["a{2}\n"]));
        assert_eq!(captures(r"[]\a-c-e]+", r"x]\bd-"), Some(vec![r"]\bd"]));
        assert_eq!(captures("(a)|(b)", "b"), Some(vec!["b", "", "b"]));
    }

    #[test]
    fn literals_match_leftmost_first() {
        assert_eq!(captures("b|ab|a", "cab"), Some(vec!["ab"]));
        assert_eq!(captures(r"^a$|\.c$", "a.c"), Some(vec![".c"]));
        assert_eq!(captures(r"a\|b", "b a|b"), Some(vec!["a|b"]));
    }

    #[test]
    fn what_cmake_refuses_is_refused() {
        for pattern in ["c++", "*a", "(a*)+", "(a", "a)", "[a", "[z-a]", "a\\", &"(".repeat(9999)] {
            assert!(Regex::new(pattern).is_err(), "{pattern}");
        }
    }
}
