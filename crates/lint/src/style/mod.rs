//! The `style` group: the checks of PyPI's `cmakelint`, under its names and in its words.
//!
//! They read one file and need no evaluation. They keep the original's lenient spots, so that a
//! project that passes it passes here; `docs/style.md` lists the differences.

mod category;
mod commands;
mod filter;
mod lines;
mod names;

use std::path::Path;
use std::sync::Arc;

use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_model::Source;
use cmakelint_syntax::{Listfile, Span};

use crate::{Finding, Location};
use category::Category;
pub use category::{concerns_whole_file, rules};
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

/// A file with more is not one that a person wrote, and each takes memory.
const MAX_VIOLATIONS: usize = 100_000;

struct Violation {
    category: Category,
    /// From 1; 0 for what concerns the whole file.
    line: usize,
    span: Span,
    message: String,
    /// Replacements that mend it without changing what the file does.
    fix: Vec<(Span, String)>,
}

/// The findings in one listfile, in the order of the original.
pub fn check(path: &Path, source: &Arc<Source>, options: &Options) -> Vec<Finding> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let finding = |Violation { category, span, message, fix, .. }| {
        let edit =
            |(span, text): (Span, String)| Edit { path: path.into(), span, text: text.into() };
        let fix = (!fix.is_empty()).then(|| Fix {
            title: format!("Mend {}", category.rule().name),
            safety: Safety::Safe,
            edits: fix.into_iter().map(edit).collect(),
        });
        let location = Location { path: path.into(), span, source: source.clone() };
        Finding { fix, ..Finding::new(category.rule(), location, message) }
    };
    violations(&name, &source.bytes, source.tree(), options).into_iter().map(finding).collect()
}

fn violations(name: &str, source: &[u8], tree: &Listfile, options: &Options) -> Vec<Violation> {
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
        let line =
            if concerns_whole_file(category.rule()) { 0 } else { self.line_number(span.start) };
        // Past the limit, each takes the place of the one before.
        self.violations.truncate(MAX_VIOLATIONS - 1);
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
        super::violations(name, source.as_bytes(), &tree, &Options::default())
    }

    /// Each violation as `LINE CATEGORY`.
    pub fn found_in(name: &str, source: &str) -> Vec<String> {
        let describe = |found: Violation| format!("{} {}", found.line, found.category.rule().name);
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
