//! What can be said of an edited file before its project is analysed again.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use cmakelint_lint::{Finding, Location};
use cmakelint_model::{GapKind, Scope, Source};

use super::flags;
use super::memory::{Project, identity};
use super::moves::Moves;
use crate::analyze::scan;
use crate::{Job, Overlay, discover};

pub struct Preview {
    /// What the new text alone shows, and the earlier findings whose text is still there. Their
    /// fixes are for the old text, and are left out.
    pub findings: Vec<Finding>,
    /// Whether that is worth telling: what the text alone shows has changed, or the analysis has
    /// nothing to add. Otherwise it would pass for a verdict on the edit.
    pub is_news: bool,
}

impl Project {
    /// For a listfile that was analysed as `old` and is now `new`. `None` where the analysis will
    /// be as quick, or the last one is nothing to go by.
    pub fn preview(&self, path: &Path, old: &Arc<Source>, new: &Arc<Source>) -> Option<Preview> {
        let is_cut_short = self.report.gaps.iter().any(|gap| gap.kind == GapKind::Limit);
        if self.is_small || is_cut_short || discover::is_template(path) {
            return None;
        }
        let moves = Moves::between(old, new);
        let scope = Scope::File { root: discover::root(&self.scope).into(), file: path.into() };
        let job = Job::new(&scope, &self.settings);
        let scanned = |source: &Arc<Source>, found| {
            let overlay = Overlay::from([(path.into(), source.clone())]);
            scan(Job { overlay: Some(&overlay), ..job }, found).0.findings
        };
        let textual_before = scanned(old, Vec::new());
        let mut findings = scanned(new, flags::findings(job, path, new, &moves));
        let identities = |all: &[Finding]| Vec::from_iter(all.iter().map(identity));
        let has_changed = identities(&textual_before) != identities(&findings);

        let follow = |location: &mut Location| {
            if location.path == path {
                (location.span, location.source) = (moves.apply(location.span)?, new.clone());
            }
            Some(())
        };
        let replaced: BTreeSet<_> = textual_before.iter().map(identity).collect();
        let earlier = self.findings().filter(|finding| {
            finding.location.path == path && !replaced.contains(&identity(finding))
        });
        let mut is_whole = true;
        for mut finding in earlier.map(|finding| Finding { fix: None, ..finding.clone() }) {
            finding.related.retain_mut(|note| follow(&mut note.location).is_some());
            match follow(&mut finding.location) {
                Some(()) => findings.push(finding),
                None => is_whole = false,
            }
        }
        Some(Preview { findings, is_news: has_changed || moves.is_cosmetic && is_whole })
    }
}
