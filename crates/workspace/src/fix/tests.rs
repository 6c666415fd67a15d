//! What the loop keeps and what it turns down.

use cmakelint_edit::Fix;
use cmakelint_model::Scope;
use cmakelint_syntax::{Dialect, parse};
use proptest::prelude::*;

use super::*;
use crate::{Flags, Settings, source};

/// Has `definition-in-options`, a warning.
const PROJECT: &str = "\
cmake_minimum_required(VERSION 3.20)
project(demo C)
add_library(extra INTERFACE)
add_library(demo INTERFACE)
target_compile_options(demo INTERFACE -DDEMO)
";

/// Runs `work` on a project whose one file is in memory.
fn with_project<T>(text: &[u8], flags: &Flags, work: impl FnOnce(Job, &Path) -> T) -> T {
    let tree = tempfile::tempdir().unwrap();
    let (root, file) = (tree.path().to_owned(), tree.path().join("CMakeLists.txt"));
    let settings = Settings::without_file(&root, flags);
    let scope = Scope::Project { directory: root.clone(), root };
    let overlay = Overlay::from([(file.clone(), source(&file, text.into()))]);
    work(Job { overlay: Some(&overlay), ..Job::new(&scope, &settings) }, &file)
}

/// The text that results if the finding's fix makes these replacements, or the objection.
fn attempt(replacements: &[(&str, &str)]) -> Result<String, String> {
    with_project(PROJECT.as_bytes(), &Flags::default(), |job, file| {
        let fixer = Fixer { job, text_only: false, safety: Safety::Safe };
        let before = fixer.examine(job.overlay.unwrap().clone(), BTreeMap::new()).unwrap();
        let edit = |&(old, new): &(&str, &str)| {
            let start = PROJECT.find(old).unwrap();
            Edit { path: file.into(), span: Span::new(start, start + old.len()), text: new.into() }
        };
        let edits = replacements.iter().map(edit).collect();
        let fix = Some(Fix { title: String::new(), safety: Safety::Safe, edits });
        let finding = Finding { fix, ..before.report.findings[0].clone() };
        let after = fixer.attempt(&before, &[&finding]).unwrap()?;
        Ok(String::from_utf8_lossy(&after.overlay[file].bytes).into_owned())
    })
}

#[test]
fn turns_down_a_fix_that_does_harm_or_no_good() {
    const MEND: (&str, &str) = ("target_compile_options", "target_compile_definitions");
    assert!(attempt(&[MEND]).is_ok());
    for (replacements, objection) in [
        (&[("project(demo C)", "project(demo C) # moved\n")][..], "would stay"),
        (&[("INTERFACE -DDEMO", "INTERFACE  -DDEMO")], "would stay"),
        (&[MEND, ("add_library(extra INTERFACE)", "")], "remove the target `extra`"),
        (&[MEND, ("-DDEMO)", "-DDEMO")], "syntax-error"),
        (&[MEND, ("-DDEMO)", "-DDEMO)\nno_such_command()")], "unknown-command"),
        (&[MEND, ("-DDEMO)", "-DDEMO)\nmessage(FATAL_ERROR stop)")], "no longer run"),
        (&[MEND, ("target_", "")], "do not fit"),
    ] {
        let result = attempt(replacements);
        assert!(
            result.as_ref().is_err_and(|reason| reason.contains(objection)),
            "{objection}: {result:?}"
        );
    }
}

#[test]
fn follows_a_fix_with_those_that_its_text_needs() {
    let text = attempt(&[("-DDEMO", "-DOTHER")]).unwrap();
    assert!(text.ends_with("target_compile_definitions(demo INTERFACE OTHER)\n"), "{text}");
}

/// Each command's name and arguments, but for what CMake ignores.
fn meaning(text: &[u8]) -> Vec<(Vec<u8>, Vec<&[u8]>)> {
    let tree = parse(text, Dialect::Listfile);
    let command = |command: &cmakelint_syntax::Command| {
        let name = text[command.name.range()].to_ascii_lowercase();
        let arguments = tree.arguments(command).iter().filter(|_| name != b"endif");
        let arguments = arguments.map(|argument| &text[argument.span.range()]).collect();
        (name, arguments)
    };
    assert_eq!(tree.errors, []);
    tree.commands.iter().map(command).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn style_fixes_keep_the_meaning_and_settle(
        text in r#"([ \t]{0,3}(set|SET|Set)[ \t]?\(([ \t\r\n]{1,3}|[ \t](a|a\\ |\\\t|"[ \t\n]{0,3}"|\[\[[ \t\n]{0,3}\]\]|\( ?a ?\)|#[ \t]?\n|#\[\[ \]\] )){0,5}\)[ \t]?\r?\n|If \(ab\)\nENDIF\( ab\)\n){1,4}"#
    ) {
        let flags = Flags { select: Some(vec!["style".parse().unwrap()]), ..Flags::default() };
        let fixed = with_project(text.as_bytes(), &flags, |job, file| {
            let scope = Scope::File { root: crate::paths::parent(file).into(), file: file.into() };
            fix_as(Job { scope: &scope, ..job }, true, Safety::Safe, &|_| true).unwrap()
        });
        let new = fixed.changes.first().map_or(text.as_bytes(), |change| &change.new);
        prop_assert_eq!(meaning(new), meaning(text.as_bytes()));
        prop_assert!(fixed.report.findings.iter().all(|finding| finding.fix.is_none()));
    }
}
