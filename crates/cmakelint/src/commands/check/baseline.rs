//! `--write-baseline` and `--prune-baseline`.

use std::collections::BTreeMap;
use std::path::Path;

use cmakelint_workspace::baseline::Update;
use cmakelint_workspace::{Checked, discover, paths, write_changes};

use crate::output::counted;
use crate::terminal;

pub fn update(results: &mut [Checked], update: Update, cwd: &Path) -> anyhow::Result<()> {
    let mut by_file: BTreeMap<&Path, Vec<&Checked>> = BTreeMap::new();
    for checked in &*results {
        by_file.entry(&checked.settings.baseline.path).or_default().push(checked);
    }
    for (path, run) in
        by_file.into_iter().filter(|(path, _)| update == Update::Accept || path.exists())
    {
        let (change, count) = run[0].settings.baseline.updated(&run, update)?;
        // A link that the project put in the baseline's place must not lead the write elsewhere.
        let root = discover::root(&run[0].scope);
        write_changes(
            if path.starts_with(root) { root } else { path.parent().unwrap_or(root) },
            &[change],
        )?;
        terminal::note(&format!(
            "{} accepts {}.",
            paths::relative(path, cwd).display(),
            counted(count, "finding")
        ));
    }
    if update == Update::Accept {
        for Checked { report, .. } in results {
            report.baselined.append(&mut report.findings);
        }
    }
    Ok(())
}
