//! Fixing any project leaves files that parse as well as before, and a second run changes nothing.

#![no_main]

use cmakelint_edit::Safety;
use cmakelint_fuzz::{assert_in_bounds, mutate, with_project};
use cmakelint_workspace::{FileChange, Job, fix, source};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let rules = if input.len().is_multiple_of(4) { "all" } else { "default" };
    let safety = if input.len().is_multiple_of(3) { Safety::Safe } else { Safety::Unsafe };
    with_project(input, rules, |job| {
        let first = fix(job, safety, &|_| true)?;
        assert_in_bounds(&first.report);
        if first.changes.is_empty() {
            return Ok(());
        }
        let mut overlay = job.overlay.cloned().unwrap_or_default();
        for FileChange { path, old, new } in first.changes {
            let (old, new) = (source(&path, old.unwrap_or_default()), source(&path, new));
            assert!(new.tree().errors.is_empty() || !old.tree().errors.is_empty(), "{path:?}");
            overlay.insert(path, new);
        }
        let second = fix(Job { overlay: Some(&overlay), ..job }, safety, &|_| true)?;
        assert!(second.changes.is_empty(), "a second run fixes {}", second.fixed[0].rule.name);
        Ok(())
    });
});
