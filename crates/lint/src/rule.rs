//! What a rule is made of.

use crate::Context;

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub group: Group,
    /// The worst that it reports.
    pub severity: Severity,
    /// One line, without a full stop.
    pub summary: &'static str,
    /// Markdown: what breaks and why, what is not reported, and what the fix does.
    pub explanation: &'static str,
    /// A `CMakeLists.txt` that the rule reports. A line `#--- PATH` starts another file.
    pub bad: &'static str,
    /// The same, mended.
    pub good: &'static str,
    /// Where one of these rules reports the same command, this one keeps quiet.
    pub yields_to: &'static [&'static str],
    /// `None` for a rule that is checked outside the model, as suppressions are.
    pub check: Option<fn(&mut Context)>,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Default,
    Modern,
    Distro,
    Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Under the named settings the build fails, or a consumer of the package where it was installed.
    Error,
    /// It works there, and will bite.
    Warning,
}
