//! The categories of style findings.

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

/// Each category's name and what it reports, by name.
const TABLE: [(Category, &str, &str); 14] = [
    (
        Category::FileName,
        "convention/filename",
        "A Find module's name is not in upper case, or `CMakeLists.txt` is in another case",
    ),
    (Category::LineLength, "linelength", "A line is longer than the limit"),
    (
        Category::PackageConsistency,
        "package/consistency",
        "A Find module does not include and call `find_package_handle_standard_args`",
    ),
    (
        Category::PackageArguments,
        "package/stdargs",
        "A Find module gives `find_package_handle_standard_args` another package's name",
    ),
    (Category::Logic, "readability/logic", "`else()` or the end of a block repeats an expression"),
    (
        Category::MixedCase,
        "readability/mixedcase",
        "A file has commands in upper and in lower case",
    ),
    (Category::WonkyCase, "readability/wonkycase", "A command's name mixes upper and lower case"),
    (Category::Syntax, "syntax", "A command never ends, or a `# lint_cmake:` pragma is invalid"),
    (Category::EndOfLine, "whitespace/eol", "A line ends in whitespace"),
    (Category::ExtraSpace, "whitespace/extra", "Blanks stand between a command's name and its `(`"),
    (Category::Indent, "whitespace/indent", "A line's indentation is not a multiple of the unit"),
    (
        Category::Mismatch,
        "whitespace/mismatch",
        "The blanks after a command's `(` differ from those before its `)`",
    ),
    (Category::Newline, "whitespace/newline", "A carriage return is not part of a line end"),
    (Category::Tabs, "whitespace/tabs", "A line holds a tab"),
];

impl Category {
    /// Sorted by name.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        TABLE.iter().find(|row| row.0 == self).map_or("", |row| row.1)
    }

    pub fn summary(self) -> &'static str {
        TABLE.iter().find(|row| row.0 == self).map_or("", |row| row.2)
    }

    /// Whether its findings belong to no line.
    pub fn concerns_whole_file(self) -> bool {
        matches!(self, Self::FileName | Self::PackageConsistency)
    }
}
