//! The categories of style findings, each a rule.

use crate::{Group, Rule, Severity};

/// In the order in which one line's findings are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    FileName,
    LineLength,
    WonkyCase,
    MixedCase,
    Indent,
    ExtraSpace,
    Syntax,
    Mismatch,
    Tabs,
    EndOfLine,
    Newline,
    Logic,
    PackageArguments,
    PackageConsistency,
}

const fn rule(
    name: &'static str,
    summary: &'static str,
    explanation: &'static str,
    [bad, good]: [&'static str; 2],
) -> Rule {
    let (group, severity) = (Group::Style, Severity::Warning);
    Rule { name, group, severity, summary, explanation, bad, good, yields_to: &[], check: None }
}

/// In the order of the categories.
static RULES: [(Category, Rule); 14] = [
    (
        Category::FileName,
        rule(
            "convention/filename",
            "A Find module's name is not in upper case, or `CMakeLists.txt` is in another case",
            "The name of `Find<PACKAGE>.cmake` has no lower-case letter after `Find`.",
            ["#--- cmakelists.txt\nproject(demo)\n", "project(demo)\n"],
        ),
    ),
    (
        Category::LineLength,
        rule(
            "linelength",
            "A line is longer than the limit",
            "The limit is 80 characters, or `line-length` under `[style]`. Comments count.",
            [
                "message(STATUS \"A message that goes on and on\" \"until it has passed the end of the line\")\n",
                "message(STATUS \"A message that goes on and on\"\n  \"until it has passed the end of the line\")\n",
            ],
        ),
    ),
    (
        Category::WonkyCase,
        rule(
            "readability/wonkycase",
            "A command's name mixes upper and lower case",
            "Names that CMake documents so, such as `FetchContent_Declare`, are fine. The fix uses the file's case.",
            ["Project(demo)\n", "project(demo)\n"],
        ),
    ),
    (
        Category::MixedCase,
        rule(
            "readability/mixedcase",
            "A file has commands in upper and in lower case",
            "The file's first command sets the case, and the fix follows it.",
            ["project(demo)\nSET(a 1)\n", "project(demo)\nset(a 1)\n"],
        ),
    ),
    (
        Category::Indent,
        rule(
            "whitespace/indent",
            "A line's indentation is not a multiple of the unit",
            "The unit is 2 spaces, or `indent` under `[style]`. The fix rounds up, unless the line is part of an argument.",
            ["set(a\n b)\n", "set(a\n  b)\n"],
        ),
    ),
    (
        Category::ExtraSpace,
        rule(
            "whitespace/extra",
            "Blanks stand between a command's name and its `(`",
            "The fix removes them.",
            ["project (demo)\n", "project(demo)\n"],
        ),
    ),
    (
        Category::Syntax,
        rule(
            "syntax",
            "A command never ends, or a `# lint_cmake:` pragma is invalid",
            "`syntax-error` reports all that CMake cannot parse.",
            ["project(demo\n", "project(demo)\n"],
        ),
    ),
    (
        Category::Mismatch,
        rule(
            "whitespace/mismatch",
            "The blanks after a command's `(` differ from those before its `)`",
            "The fix removes both.",
            ["project( demo)\n", "project(demo)\n"],
        ),
    ),
    (
        Category::Tabs,
        rule(
            "whitespace/tabs",
            "A line holds a tab",
            "The fix puts spaces in its place, unless it is part of an argument.",
            ["set(a\tb)\n", "set(a b)\n"],
        ),
    ),
    (
        Category::EndOfLine,
        rule(
            "whitespace/eol",
            "A line ends in whitespace",
            "The fix removes it, unless it is part of an argument.",
            ["project(demo) \n", "project(demo)\n"],
        ),
    ),
    (
        Category::Newline,
        rule(
            "whitespace/newline",
            "A carriage return is not part of a line end",
            "Files with CRLF line ends are fine. The fix puts a space in its place, unless it is part of an argument.",
            ["set(a\rb)\n", "set(a b)\n"],
        ),
    ),
    (
        Category::Logic,
        rule(
            "readability/logic",
            "`else()` or the end of a block repeats an expression",
            "CMake ignores the repeated expression. The fix removes it.",
            ["if(WIN32)\nendif(WIN32)\n", "if(WIN32)\nendif()\n"],
        ),
    ),
    (
        Category::PackageArguments,
        rule(
            "package/stdargs",
            "A Find module gives `find_package_handle_standard_args` another package's name",
            "The name may be written as in the file's name or in upper case.",
            [
                "#--- FindZ.cmake\nfind_package_handle_standard_args(ZLIB DEFAULT_MSG Z_LIBRARY)\n",
                "#--- FindZ.cmake\nfind_package_handle_standard_args(Z DEFAULT_MSG Z_LIBRARY)\n",
            ],
        ),
    ),
    (
        Category::PackageConsistency,
        rule(
            "package/consistency",
            "A Find module does not include and call `find_package_handle_standard_args`",
            "That command gives a Find module the usual handling of `REQUIRED`, `QUIET` and versions.",
            [
                "#--- FindZ.cmake\nfind_library(Z_LIBRARY z)\n",
                "#--- FindZ.cmake\nfind_library(Z_LIBRARY z)\ninclude(FindPackageHandleStandardArgs)\nfind_package_handle_standard_args(Z DEFAULT_MSG Z_LIBRARY)\n",
            ],
        ),
    ),
];

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().map(|(_, rule)| rule)
}

/// Whether a rule's findings belong to no line.
pub fn concerns_whole_file(rule: &Rule) -> bool {
    [Category::FileName, Category::PackageConsistency]
        .iter()
        .any(|category| category.rule() == rule)
}

impl Category {
    pub fn all() -> impl Iterator<Item = Self> {
        RULES.iter().map(|(category, _)| *category)
    }

    pub fn rule(self) -> &'static Rule {
        &RULES[self as usize].1
    }
}

#[cfg(test)]
mod tests {
    use cmakelint_model::MemoryFiles;

    use super::*;
    use crate::style::{Options, check};

    #[test]
    fn each_example_shows_its_category() {
        for (category, rule) in &RULES {
            let shows = |example| {
                let files = MemoryFiles::new(example).0;
                let mut found = files
                    .iter()
                    .flat_map(|(path, source)| check(path, source, &Options::default()));
                found.any(|finding| finding.rule == rule)
            };
            assert!(
                category.rule() == rule && shows(rule.bad) && !shows(rule.good),
                "{}",
                rule.name
            );
        }
    }
}
