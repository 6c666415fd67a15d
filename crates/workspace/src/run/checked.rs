//! A run's result for one scope, narrowed to what the user asked about.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmakelint_lint::Finding;
use cmakelint_model::{GapKind, Scope};

use crate::analyze::locations;
use crate::{Gap, Report, Settings};

/// The files and directories that the user asked about. `None` for the whole scope.
type Focus = Option<BTreeSet<PathBuf>>;

pub struct Checked {
    pub scope: Scope,
    pub settings: Arc<Settings>,
    /// Only what takes part in the focus.
    pub report: Report,
    /// Whether only the text of the scope's file was read.
    pub text_only: bool,
    focus: Focus,
}

impl Checked {
    pub(super) fn analysed(
        scope: Scope,
        settings: Arc<Settings>,
        focus: Focus,
        report: Report,
    ) -> Self {
        let mut checked =
            Self { scope, settings, report: Report::default(), text_only: false, focus };
        checked.set_report(report);
        checked
    }

    pub(super) fn scanned(scope: Scope, settings: Arc<Settings>, report: Report) -> Self {
        Self { scope, settings, report, text_only: true, focus: None }
    }

    pub fn set_report(&mut self, mut report: Report) {
        let Report { findings, baselined, silenced, vendored, .. } = &mut report;
        for findings in [findings, baselined, silenced, vendored] {
            findings.retain(|finding| self.concerns(finding));
        }
        let is_elsewhere =
            |gap: &Gap| gap.location.as_ref().is_some_and(|at| !self.in_focus(&at.path));
        report.gaps.retain(|gap| gap.kind != GapKind::Unread || !is_elsewhere(gap));
        self.report = report;
    }

    pub(crate) fn concerns(&self, finding: &Finding) -> bool {
        locations(finding).any(|location| self.in_focus(&location.path))
    }

    /// Whether all that there is to find in a file is in the report.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        self.in_focus(path) && self.report.has_read(path)
    }

    fn in_focus(&self, path: &Path) -> bool {
        self.focus.as_ref().is_none_or(|focus| path.ancestors().any(|up| focus.contains(up)))
    }
}
