//! Filters such as `-whitespace,+whitespace/eol`, and the pragmas that hold them.

use std::fmt;

use super::{Category, File};
use crate::Rule;

const PRAGMA: &[u8] = b"# lint_cmake: ";

/// A set of categories.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter(u16);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FilterError {
    NoSign,
    Unknown(String),
}

impl fmt::Display for FilterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSign => f.write_str("Filter should start with - or +"),
            Self::Unknown(item) => write!(f, "Filter not allowed: {item}"),
        }
    }
}

impl std::error::Error for FilterError {}

impl Filter {
    pub const ALL: Self = Self(u16::MAX);

    /// The categories whose rules are wanted.
    pub fn of(wanted: impl Fn(&Rule) -> bool) -> Self {
        let categories = Category::all().filter(|category| wanted(category.rule()));
        Self(categories.fold(0, |set, category| set | 1 << category as u16))
    }

    pub fn enables(self, rule: &Rule) -> bool {
        self.0 & Self::of(|other| other == rule).0 != 0
    }

    pub(super) fn contains(self, category: Category) -> bool {
        self.0 & 1 << category as u16 != 0
    }

    /// Applies a comma-separated list, each item a sign and the start of some categories' names.
    pub fn apply(mut self, list: &str) -> Result<Self, FilterError> {
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let start = item.strip_prefix(['+', '-']).ok_or(FilterError::NoSign)?;
            let Self(named) = Self::of(|rule| rule.name.starts_with(start));
            if named == 0 {
                return Err(FilterError::Unknown(item.to_owned()));
            }
            self.0 = if item.starts_with('+') { self.0 | named } else { self.0 & !named };
        }
        Ok(self)
    }
}

/// The filter that holds from each line on, starting at line 0.
pub struct Filters(Vec<(usize, Filter)>);

impl Filters {
    pub fn at(&self, line: usize) -> Filter {
        self.0[self.0.partition_point(|(first, _)| *first <= line) - 1].1
    }
}

/// Reads a file's pragmas. The lines above the first see the state after the last, so that a
/// single pragma governs the whole file.
pub fn pragmas(file: &mut File) -> Filters {
    let mut filter = file.options.filter;
    let mut lists = Vec::new();
    for &comment in &file.tree.comments {
        let Some(list) = file.bytes(comment).strip_prefix(PRAGMA) else { continue };
        if file.line_at(comment.start).start != comment.start {
            continue;
        }
        let list = String::from_utf8_lossy(list);
        match filter.apply(&list) {
            Ok(next) => {
                filter = next;
                lists.push((file.line_number(comment.start), list));
            }
            Err(error) => drop(file.report(Category::Syntax, comment, error.to_string())),
        }
    }
    let mut filters = vec![(0, filter)];
    for (line, list) in lists {
        filter = filter.apply(&list).unwrap_or(filter);
        filters.push((line, filter));
    }
    Filters(filters)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::style::testing::found;

    #[test]
    fn the_last_matching_item_decides() {
        let filter = Filter::ALL.apply(" -, +white ,-whitespace/t,").unwrap();
        assert!(filter.contains(Category::EndOfLine));
        assert!(!filter.contains(Category::Tabs) && !filter.contains(Category::LineLength));
        assert_eq!(Filter::ALL.apply("syntax"), Err(FilterError::NoSign));
        assert_eq!(Filter::ALL.apply("-x"), Err(FilterError::Unknown("-x".into())));
    }

    #[test]
    fn one_pragma_governs_the_file_and_a_pair_a_region() {
        assert_eq!(found("a() \n# lint_cmake: -whitespace\r\nb() \n"), [""; 0]);
        let region = "a() \n# lint_cmake: -white\nb() \n# lint_cmake: +white\nc() \n";
        assert_eq!(found(region), ["1 whitespace/eol", "5 whitespace/eol"]);
    }

    #[test]
    fn an_indented_pragma_is_a_comment_and_an_invalid_one_is_reported_once() {
        assert_eq!(found("  # lint_cmake: -white\na() \n"), ["2 whitespace/eol"]);
        assert_eq!(found("# lint_cmake: -x\n# lint_cmake: -white\n"), ["1 syntax"]);
    }
}
