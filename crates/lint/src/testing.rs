//! Runs one rule on a project written as text. See `MemoryFiles::new` for the form.

use cmakelint_edit::{Safety, apply};
use cmakelint_eval::{Request, evaluate};
use cmakelint_model::{Files, MemoryFiles, Prefix, Scope};

use crate::{Finding, Options, Rule, check};

const MARK: &str = "# here";

fn run(rule: &Rule, files: &MemoryFiles) -> Vec<Finding> {
    let model = evaluate(&Request::new(scope(files)), files);
    let wanted = |other: &Rule| other == rule || other.name == "syntax-error";
    check(&model, files, &Options::default(), &wanted).findings
}

/// Files without a `CMakeLists.txt` are an install prefix.
fn scope(files: &MemoryFiles) -> Scope {
    if files.0.contains_key(&MemoryFiles::path("CMakeLists.txt")) {
        return MemoryFiles::scope();
    }
    let is_entry = |path: &&std::path::PathBuf| {
        ["onfig.cmake", ".pc"].iter().any(|end| path.to_string_lossy().ends_with(end))
    };
    let files = files.0.keys().filter(is_entry).cloned().collect();
    Scope::Prefix(Prefix {
        root: MemoryFiles::path("").components().collect(),
        files,
        ..Prefix::default()
    })
}

pub fn findings(rule: &Rule, project: &str) -> Vec<Finding> {
    run(rule, &MemoryFiles::new(project))
}

/// Asserts that the rule reports exactly the lines that end in `# here`.
#[track_caller]
pub fn assert_marked(rule: &Rule, project: &str) {
    let files = MemoryFiles::new(project);
    let found = run(rule, &files);
    let place = |finding: &Finding| {
        let before = &finding.location.source.bytes[..finding.location.span.start as usize];
        (finding.location.path.clone(), memchr::memchr_iter(b'\n', before).count() + 1)
    };
    let mut places: Vec<_> = found.iter().map(place).collect();
    places.sort();
    let mut marked = Vec::new();
    for (path, source) in &files.0 {
        let text = String::from_utf8_lossy(&source.bytes);
        let lines = text.lines().zip(1..).filter(|(line, _)| line.trim_end().ends_with(MARK));
        marked.extend(lines.map(|(_, number)| (path.clone(), number)));
    }
    assert_eq!(
        places,
        marked,
        "{:#?}",
        found.iter().map(|finding| &finding.message).collect::<Vec<_>>()
    );
}

/// Applies the first finding's fix, asserts that the rule then reports less, and returns the
/// fix's safety with the new text of `file`.
#[track_caller]
pub fn fixed(rule: &Rule, project: &str, file: &str) -> (Safety, String) {
    let mut files = MemoryFiles::new(project);
    let before = run(rule, &files);
    let fix = before.first().expect("a finding").fix.as_ref().expect("a fix");
    let original = files.clone();
    for edit in &fix.edits {
        let old = original.read(&edit.path).map(|source| source.bytes.clone()).unwrap_or_default();
        let new = apply(&old, fix.edits.iter().filter(|other| other.path == edit.path));
        files.insert(edit.path.clone(), new.expect("edits that do not overlap"));
    }
    let text =
        String::from_utf8_lossy(&files.read(&MemoryFiles::path(file)).unwrap().bytes).into_owned();
    assert!(run(rule, &files).len() < before.len(), "the finding stays in:\n{text}");
    (fix.safety, text)
}
