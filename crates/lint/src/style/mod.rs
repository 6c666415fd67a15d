//! The `style` group: the checks of PyPI's `cmakelint`, under its names and in its words.
//!
//! They read one file and need no evaluation. They keep the original's lenient spots, so that a
//! project that passes it passes here; `docs/style.md` lists the differences.

mod category;
mod commands;
mod filter;
mod lines;
mod names;

use cmakelint_syntax::{Listfile, Span};

pub use category::Category;
pub use filter::{Filter, FilterError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// What is checked in a file that has no pragma.
    pub filter: Filter,
    pub line_length: usize,
    /// The unit of indentation, in spaces.
    pub indent: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { filter: Filter::ALL, line_length: 80, indent: 2 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub category: Category,
    /// From 1; 0 for what concerns the whole file.
    pub line: usize,
    pub span: Span,
    pub message: String,
    /// Replacements that mend it without changing what the file does.
    pub fix: Vec<(Span, String)>,
}

/// Checks the listfile called `name`, given as text and as a tree.
pub fn check(name: &str, source: &[u8], tree: &Listfile, options: &Options) -> Vec<Violation> {
    let mut file =
        File { source, tree, options, lines: lines::split(source), violations: Vec::new() };
    let filters = filter::pragmas(&mut file);
    names::check(name, &mut file);
    lines::check(&mut file);
    commands::check(&mut file);
    let mut violations = file.violations;
    violations.retain(|found| filters.at(found.line).contains(found.category));
    violations.sort_by_key(|found| {
        (found.category == Category::PackageConsistency, found.line, found.category)
    });
    violations
}

/// A file being checked.
struct File<'a> {
    source: &'a [u8],
    tree: &'a Listfile,
    options: &'a Options,
    /// Each line without its end.
    lines: Vec<Span>,
    violations: Vec<Violation>,
}

impl<'a> File<'a> {
    fn bytes(&self, span: Span) -> &'a [u8] {
        &self.source[span.range()]
    }

    /// The number of the line that holds an offset.
    fn line_number(&self, offset: u32) -> usize {
        self.lines.partition_point(|line| line.start <= offset).max(1)
    }

    fn line_at(&self, offset: u32) -> Span {
        self.lines[self.line_number(offset) - 1]
    }

    /// Returns the violation's empty fix, to be filled in.
    fn report(
        &mut self,
        category: Category,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Vec<(Span, String)> {
        let line = if category.concerns_whole_file() { 0 } else { self.line_number(span.start) };
        let (index, message) = (self.violations.len(), message.into());
        self.violations.push(Violation { category, line, span, message, fix: Vec::new() });
        &mut self.violations[index].fix
    }
}

#[cfg(test)]
mod testing {
    use cmakelint_syntax::{Dialect, parse};

    use super::*;

    fn violations(name: &str, source: &str) -> Vec<Violation> {
        let tree = parse(source.as_bytes(), Dialect::Listfile);
        check(name, source.as_bytes(), &tree, &Options::default())
    }

    /// Each violation as `LINE CATEGORY`.
    pub fn found_in(name: &str, source: &str) -> Vec<String> {
        let describe = |found: Violation| format!("{} {}", found.line, found.category.name());
        violations(name, source).into_iter().map(describe).collect()
    }

    pub fn found(source: &str) -> Vec<String> {
        found_in("CMakeLists.txt", source)
    }

    /// The source once no fix is left.
    pub fn fixed(source: &str) -> String {
        let mut fixes = violations("CMakeLists.txt", source).into_iter().map(|found| found.fix);
        let Some(fix) = fixes.find(|fix| !fix.is_empty()) else { return source.to_owned() };
        let mut source = source.to_owned();
        fix.iter().rev().for_each(|(span, text)| source.replace_range(span.range(), text));
        fixed(&source)
    }
}
