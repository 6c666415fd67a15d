//! Sorts findings into those to show and those that comments, settings or the baseline hide.

use std::path::Path;
use std::sync::Arc;

use cmakelint_edit::{Edit, Safety};
use cmakelint_lint::{Finding, style};
use cmakelint_model::{Files, Scope, Source};

use crate::suppression::{self, Suppressions};
use crate::{Disk, Job, Report, discover};

/// Marks findings that did not come through the model.
pub fn vendor_marked(mut findings: Vec<Finding>, disk: &Disk) -> Vec<Finding> {
    for same_file in findings.chunk_by_mut(|a, b| a.location.path == b.location.path) {
        let vendored = disk.is_vendored(&same_file[0].location.path);
        same_file.iter_mut().for_each(|finding| finding.vendored = vendored);
    }
    findings
}

/// Adds the findings about the files' text, and sorts all into those to show and those to hide.
pub fn sift(
    job: Job,
    disk: &Disk,
    files: &[(&Path, &Arc<Source>)],
    mut findings: Vec<Finding>,
    complete: bool,
) -> Report {
    let settings = job.settings;
    if settings.checks_style() && !matches!(job.scope, Scope::Prefix(_)) {
        let listfiles = files.iter().filter(|(path, _)| discover::is_listfile(path));
        let found =
            listfiles.flat_map(|(path, source)| style::check(path, source, &settings.style));
        findings.extend(vendor_marked(
            found.filter(|finding| settings.enables(finding.rule)).collect(),
            disk,
        ));
    }
    let mut suppressions = Suppressions::new(files.iter().copied());
    let mut silenced = extract(&mut findings, |finding| suppressions.silence(finding));
    if settings.enables(&suppression::RULE) {
        findings.extend(vendor_marked(suppressions.unused(settings, complete), disk));
    }
    silenced.extend(extract(&mut findings, |finding| {
        settings.ignores(finding.rule, &finding.location.path)
    }));
    let mut vendored: Vec<_> =
        findings.extract_if(.., |finding| finding.vendored && !settings.show_vendored).collect();
    let root = discover::root(job.scope);
    let mut baselined = extract(&mut findings, settings.baseline.acceptor(root));
    // A fix edits only what the user would.
    let is_foreign = |edit: &Edit| settings.excludes(&edit.path) || !edit.path.starts_with(root);
    let is_vendors = |edit: &Edit| !settings.show_vendored && disk.is_vendored(&edit.path);
    let adjust = |finding: &mut Finding| {
        finding.severity = settings.severity(finding.rule).unwrap_or(finding.severity);
        finding.fix.take_if(|fix| fix.edits.iter().any(is_foreign));
        if let Some(fix) = finding.fix.take_if(|fix| fix.edits.iter().any(is_vendors))
            && let Some(help) = &mut finding.help
        {
            let flag = if fix.safety == Safety::Safe { "" } else { " --unsafe-fixes" };
            *help += &format!("; `--diff --vendored{flag}` prints a patch of the vendored code");
        }
    };
    for finding in
        [&mut findings, &mut baselined, &mut silenced, &mut vendored].into_iter().flatten()
    {
        adjust(finding);
        finding.repeats.iter_mut().for_each(adjust);
    }
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    let files = files.iter().map(|(path, _)| path.to_path_buf()).collect();
    Report { findings, baselined, silenced, vendored, files, ..Report::default() }
}

/// Takes out what is to be hidden. Each repeat of a finding is judged alone, so that an accepted
/// defect does not hide a new one of its kind.
fn extract(
    findings: &mut Vec<Finding>,
    mut is_hidden: impl FnMut(&Finding) -> bool,
) -> Vec<Finding> {
    let mut hidden = Vec::new();
    for finding in std::mem::take(findings) {
        let mut shown: Option<Finding> = None;
        for part in finding.unfold() {
            match &mut shown {
                _ if is_hidden(&part) => hidden.push(part),
                Some(first) => first.fold(part),
                None => shown = Some(part),
            }
        }
        findings.extend(shown);
    }
    hidden
}
