//! CMake's regular expressions.
//!
//! Projects use thousands of short patterns a few times each, so compiling must cost next to
//! nothing. The libraries compile or search too slowly for that, and none can resume after an empty
//! match as CMake does.

mod compile;
mod search;

use std::cell::Cell;
use std::ops::Range;

use self::compile::Program;
use self::search::Search;

#[derive(Debug)]
pub struct Regex {
    program: Program,
    /// Without a leading `.*`, which only slows the question whether it matches.
    core: Option<Program>,
    work: Cell<usize>,
}

/// A match: where it is, and the text of the whole and of each group.
pub(super) struct Match<'a> {
    pub range: Range<usize>,
    pub groups: Vec<&'a str>,
}

impl Regex {
    /// The steps after which one search gives up, and finds nothing.
    pub const MAX_WORK: usize = 1 << 27;

    pub fn new(pattern: &str) -> Result<Self, String> {
        let program = Program::compile(pattern)
            .map_err(|why| format!("`{pattern}` is not a regular expression: {why}"))?;
        let core = pattern.strip_prefix(".*").and_then(|rest| Program::compile(rest).ok());
        Ok(Self { program, core, work: Cell::new(0) })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.run(&mut Search::new(self.core.as_ref().unwrap_or(&self.program), text), 0, true)
    }

    /// The first match and its groups. A group that took no part is empty.
    pub fn captures<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        self.matches(text, false).next().map(|found| found.groups)
    }

    /// Bytes that every match has in it.
    pub fn required(&self) -> &[u8] {
        &self.program.required
    }

    /// The steps that searches have taken since the last call.
    pub fn take_work(&self) -> usize {
        self.work.take()
    }

    /// Every match in turn. With `anchor_again`, `^` holds wherever a search resumes.
    pub(super) fn matches<'a>(
        &self,
        text: &'a str,
        anchor_again: bool,
    ) -> impl Iterator<Item = Match<'a>> {
        let mut search = Search::new(&self.program, text);
        let (mut start, mut may_be_empty) = (0, true);
        std::iter::from_fn(move || {
            search.anchor = if anchor_again { start } else { 0 };
            self.run(&mut search, start, may_be_empty).then(|| {
                let range = search.group(0);
                (start, may_be_empty) = (range.end, !range.is_empty());
                let groups = (0..self.program.groups).map(|group| &text[search.group(group)]);
                Match { range, groups: groups.collect() }
            })
        })
    }

    fn run(&self, search: &mut Search, start: usize, may_be_empty: bool) -> bool {
        let before = search.steps;
        let found = search.find(start, may_be_empty);
        self.work.set(self.work.get() + search.steps - before);
        found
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
    fn the_leftmost_match_of_the_first_alternative_wins() {
        assert_eq!(captures("b|ab|a", "cab"), Some(vec!["ab"]));
        assert_eq!(captures(r"^a$|\.c$", "a.c"), Some(vec![".c"]));
        assert_eq!(captures(r"a\|b", "b a|b"), Some(vec!["a|b"]));
    }

    #[test]
    fn an_empty_match_is_followed_by_a_longer_one_at_the_same_place() {
        let regex = Regex::new("x?|y").unwrap();
        let found: Vec<_> = regex.matches("yé", false).map(|found| found.range).collect();
        assert_eq!(found, [0..0, 0..1, 1..1, 3..3]);
    }

    #[test]
    fn text_that_a_match_may_lack_is_not_demanded() {
        let long = format!("{}xz", "-".repeat(64));
        for pattern in ["x(long)?z", "long|xz", "(long)*xz", ".*x(y|long)*z", ".*long|z$"] {
            assert!(Regex::new(pattern).unwrap().is_match(&long), "{pattern}");
        }
        assert!(!Regex::new(".*x(long)+z").unwrap().is_match(&long));
    }

    #[test]
    fn work_grows_with_the_text_and_no_faster() {
        let regex = Regex::new("(a+|aa)+.*b").unwrap();
        assert!(!regex.is_match(&"a".repeat(100_000)));
        assert!(regex.take_work() < 100 * 100_000);
    }

    #[test]
    fn what_cmake_refuses_is_refused() {
        for pattern in ["c++", "*a", "(a*)+", "(a", "a)", "[a", "[z-a]", "a\\", &"(".repeat(9999)] {
            assert!(Regex::new(pattern).is_err(), "{pattern}");
        }
    }

    #[test]
    fn a_run_gives_back_whole_characters() {
        assert_eq!(captures("(.*)(.)", "aéé"), Some(vec!["aéé", "aé", "é"]));
        assert_eq!(captures("([^b]+)(é.)b", "aéaééb"), Some(vec!["aéaééb", "aéa", "éé"]));
        assert_eq!(captures(".*v([0-9]+)x.*", "v1x v22x v3"), Some(vec!["v1x v22x v3", "22"]));
    }
}
