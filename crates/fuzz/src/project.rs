//! A fuzzer's input as a project in memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cmakelint_model::MemoryFiles;
use cmakelint_workspace::{Error, Flags, Job, Overlay, Report, Settings, source};

/// Running an endless loop up to its limit would take most of the fuzzer's time. What does not
/// heed the cancellation still shows as a timeout.
const PATIENCE: Duration = Duration::from_secs(2);

/// Runs `work` with these rules on the files of `input`, which are laid out as for [`MemoryFiles`].
pub fn with_project(input: &[u8], rules: &str, work: impl FnOnce(Job) -> Result<(), Error>) {
    // The detour through Latin-1 keeps the bytes that are not UTF-8.
    let MemoryFiles(files) = MemoryFiles::new(&String::from_iter(input.iter().map(|&b| b as char)));
    let root = MemoryFiles::path("");
    let mut overlay = Overlay::new();
    for (path, file) in files.into_iter().filter(|(path, _)| path.starts_with(&root)) {
        let bytes = String::from_utf8_lossy(&file.bytes).chars().map(|c| c as u8).collect();
        overlay.insert(path.clone(), source(&path, bytes));
    }
    let select = rules.split(',').map(|name| name.parse().ok()).collect();
    let settings = Settings::without_file(&root, &Flags { select, ..Flags::default() });
    let (scope, cancel) = (MemoryFiles::scope(), &AtomicBool::new(false));
    let job = Job { overlay: Some(&overlay), cancel: Some(cancel), ..Job::new(&scope, &settings) };

    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|threads| {
        threads.spawn(move || {
            ended.recv_timeout(PATIENCE).ok();
            cancel.store(true, Ordering::Relaxed);
        });
        let result = work(job);
        drop(running);
        assert!(matches!(result, Ok(()) | Err(Error::Cancelled)), "{result:?}");
    });
}

/// Every place that an output would show lies in its file.
pub fn assert_in_bounds(report: &Report) {
    let notes = report.findings.iter().flat_map(|finding| &finding.related);
    let places = report.findings.iter().map(|finding| &finding.location);
    let gaps = report.gaps.iter().flat_map(|gap| &gap.location);
    for place in places.chain(notes.map(|note| &note.location)).chain(gaps) {
        assert!(place.source.bytes.get(place.span.range()).is_some(), "{:?}", place.span);
    }
}
