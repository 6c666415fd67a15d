//! `--fix` and `--diff`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cmakelint_edit::Safety;
use cmakelint_workspace::{
    Checked, FileChange, Fixed, OneShot, Run, discover, paths, source, write_changes,
};

use crate::output::counted;
use crate::{diff, terminal};

#[derive(Clone, Copy, PartialEq)]
pub enum Fixing {
    Done,
    /// A patch is still to be applied.
    Printed,
    /// A file could not be written.
    Blocked,
}

pub fn write(
    run: &Run,
    results: &mut [Checked],
    safety: Safety,
    analyst: &mut OneShot,
) -> anyhow::Result<Fixing> {
    let mut tally = Tally::default();
    let mut frozen = Vec::new();
    for checked in results.iter_mut().filter(|checked| has_fixes(checked, safety)) {
        // A file that cannot be written stops the fixes that touch it; the others are made without.
        let fixed = loop {
            let fixed = run.fix(checked, safety, &frozen, analyst.take(checked))?;
            match write_changes(discover::root(&checked.scope), &fixed.changes) {
                Ok(()) => break fixed,
                Err(error) => {
                    terminal::error(&format!("{error}, so the fixes that touch it were not made"));
                    frozen.push(error.path().to_owned());
                }
            }
        };
        tally.add(fixed, checked, &run.cwd);
    }
    tally.note("Fixed");
    Ok(if frozen.is_empty() { Fixing::Done } else { Fixing::Blocked })
}

/// Prints the fixes as one patch.
pub fn print(
    run: &mut Run,
    results: &mut [Checked],
    safety: Safety,
    analyst: &mut OneShot,
) -> anyhow::Result<Fixing> {
    let mut tally = Tally::default();
    let mut base = run.cwd.clone();
    for checked in results.iter_mut().filter(|checked| has_fixes(checked, safety)) {
        let mut fixed = run.fix(checked, safety, &[], analyst.take(checked))?;
        for FileChange { path, new, .. } in &mut fixed.changes {
            run.overlay.insert(path.clone(), source(path, new.clone()));
            // The patch tools refuse a path that leads through a link, or upwards.
            *path = paths::resolve_within(path, discover::root(&checked.scope));
            if !path.starts_with(&base) {
                base = discover::root(&checked.scope).to_owned();
            }
        }
        tally.add(fixed, checked, &run.cwd);
    }
    while !tally.changes.keys().all(|path| path.starts_with(&base)) && base.pop() {}
    tally.note("The patch fixes");
    if base != run.cwd {
        terminal::note(&format!("Apply it in {}.", paths::relative(&base, &run.cwd).display()));
    }
    let changes: Vec<_> = tally.changes.into_values().collect();
    diff::print(&changes, &base)?;
    Ok(if changes.is_empty() { Fixing::Done } else { Fixing::Printed })
}

fn has_fixes(checked: &Checked, safety: Safety) -> bool {
    checked.report.findings.iter().flat_map(|finding| &finding.fix).any(|fix| fix.safety <= safety)
}

#[derive(Default)]
struct Tally {
    fixed: usize,
    changes: BTreeMap<PathBuf, FileChange>,
}

impl Tally {
    fn add(&mut self, fixed: Fixed, checked: &mut Checked, cwd: &Path) {
        for (finding, reason) in &fixed.rejected {
            let file = paths::relative(&finding.location.path, cwd);
            terminal::note(&format!(
                "A fix for `{}` in {} was left out: {reason}",
                finding.rule.name,
                file.display()
            ));
        }
        self.fixed += fixed.fixed.len();
        for change in fixed.changes {
            let old = self.changes.remove(&change.path).map_or(change.old, |earlier| earlier.old);
            self.changes.insert(change.path.clone(), FileChange { old, ..change });
        }
        checked.set_report(fixed.report);
    }

    fn note(&self, verb: &str) {
        if self.fixed > 0 {
            terminal::note(&format!(
                "{verb} {} in {}.",
                counted(self.fixed, "finding"),
                counted(self.changes.len(), "file")
            ));
        }
    }
}
