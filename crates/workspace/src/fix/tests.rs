//! What the loop keeps and what it turns down.

use std::path::Path;

use cmakelint_edit::Edit;
use cmakelint_model::Scope;
use cmakelint_syntax::{Dialect, Span, parse};
use proptest::prelude::*;

use super::*;
use crate::{Flags, Overlay, Settings, source};

/// Has `definition-in-options`, a warning.
const PROJECT: &str = "\
cmake_minimum_required(VERSION 3.20)
project(demo C)
add_library(extra INTERFACE)
add_library(demo INTERFACE)
target_compile_options(demo INTERFACE -DDEMO)
";

const MEND: (&str, &str) = ("target_compile_options", "target_compile_definitions");

/// Runs `work` on a project whose one file is in memory.
fn with_project<T>(text: &[u8], flags: &Flags, work: impl FnOnce(Job, &Path) -> T) -> T {
    let tree = tempfile::tempdir().unwrap();
    let (root, file) = (tree.path().to_owned(), tree.path().join("CMakeLists.txt"));
    let settings = Settings::without_file(&root, flags);
    let scope = Scope::Project { directory: root.clone(), root };
    let overlay = Overlay::from([(file.clone(), source(&file, text.into()))]);
    work(Job { overlay: Some(&overlay), ..Job::new(&scope, &settings) }, &file)
}

/// The text that results if the fix of a project's first finding makes these replacements, or the
/// objection.
fn attempt_on(project: &str, safety: Safety, edits: &[(&str, &str)]) -> Result<String, String> {
    with_project(project.as_bytes(), &Flags::default(), |job, file| {
        let fixer = Fixer::new(job, safety);
        let files = Edited { overlay: job.overlay.unwrap().clone(), ..Edited::default() };
        let before = fixer.examine(files).unwrap();
        let edit = |&(old, new): &(&str, &str)| {
            let start = project.find(old).unwrap();
            Edit { path: file.into(), span: Span::new(start, start + old.len()), text: new.into() }
        };
        let (findings, edits) =
            (vec![&before.report.findings[0]], edits.iter().map(edit).collect());
        match fixer.attempt(&before, &[Proposal { findings, edits, is_crowded: false }]) {
            Ok(after) => Ok(String::from_utf8_lossy(&after.files.overlay[file].bytes).into()),
            Err(failure) => Err(failure.objections().unwrap().remove(0).reason),
        }
    })
}

fn attempt(replacements: &[(&str, &str)]) -> Result<String, String> {
    attempt_on(PROJECT, Safety::Unsafe, replacements)
}

#[test]
fn turns_down_a_fix_that_does_harm_or_no_good() {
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

#[test]
fn a_moved_flag_must_reach_what_it_reached_under_every_setting() {
    let options: String = (0..12).map(|index| format!("option(O{index} \"\" OFF)\n")).collect();
    let project = PROJECT.replace("add_library(extra INTERFACE)\n", &options);
    let all_on = (0..12).map(|index| format!("O{index}")).collect::<Vec<_>>().join(" AND ");
    let guarded = format!("if(NOT ({all_on}))\n{}", MEND.1);
    let edits = [(MEND.0, &*guarded), ("-DDEMO)", "DEMO)\nendif()")];
    let reason = attempt_on(&project, Safety::Unsafe, &edits).unwrap_err();
    assert!(reason.starts_with("what links `demo` would lose `-DDEMO` when O0 is on"), "{reason}");
    assert!(reason.ends_with("O11 is on"), "{reason}");
}

#[test]
fn only_an_unsafe_fix_may_widen_the_reach_of_a_flag() {
    let project =
        "project(p C)\nadd_library(a a.c)\nadd_compile_options(-DB)\nadd_library(b b.c)\n";
    let edits = [("add_compile_options(-DB)", "add_compile_definitions(B)")];
    assert_eq!(attempt_on(project, Safety::Safe, &edits), Err("`a` would gain `-DB`".into()));
    assert!(attempt_on(project, Safety::Unsafe, &edits).is_ok());
}

#[test]
fn only_an_unsafe_fix_may_change_what_other_commands_give() {
    for (command, loss) in [
        ("target_link_libraries(demo INTERFACE m)", "what links `demo` would lose `m`"),
        ("add_library(more INTERFACE)", "it would remove the target `more`"),
    ] {
        let project = format!("{PROJECT}option(MORE \"\" ON)\nif(MORE)\n{command}\nendif()\n");
        let edits = [MEND, ("if(MORE)", "if(MORE AND NOT BUILD_SHARED_LIBS)")];
        let reason = format!("{loss} when BUILD_SHARED_LIBS is on");
        assert_eq!(attempt_on(&project, Safety::Safe, &edits), Err(reason));
        assert!(attempt_on(&project, Safety::Unsafe, &edits).is_ok());
    }
}

#[test]
fn tests_that_change_places_are_no_change() {
    let project = format!(
        "{PROJECT}set(KIND a CACHE STRING \"\")\nif(KIND STREQUAL b AND X)\nadd_library(b INTERFACE)\n\
         elseif(KIND STREQUAL c OR Y)\ntarget_link_libraries(demo INTERFACE m)\nendif()\n"
    );
    let earlier = "STRING \"\")\nif(Y AND KIND STREQUAL c)\nendif()";
    assert_eq!(attempt_on(&project, Safety::Safe, &[MEND, ("STRING \"\")", earlier)]).err(), None);
}

#[test]
fn a_flag_may_move_with_its_generator_expression() {
    let project = PROJECT.replace("-DDEMO", "$<$<CONFIG:Debug>:-DDEMO>");
    assert_eq!(attempt_on(&project, Safety::Safe, &[MEND, ("-DDEMO", "DEMO")]).err(), None);
    let other = attempt_on(&project, Safety::Safe, &[MEND, ("Debug>:-DDEMO", "Release>:DEMO")]);
    assert!(other.is_err_and(|reason| reason.contains("would lose `-DDEMO`")));
}

#[test]
fn a_programs_answer_is_the_same_after_code_is_added_before_it() {
    let ask = |answer| {
        format!(
            "execute_process(COMMAND tool OUTPUT_VARIABLE out)\nif(out MATCHES yes)\nadd_library({answer} INTERFACE)\nendif()\n"
        )
    };
    let project = format!("{PROJECT}{}{}", ask("first"), ask("second"));
    let edits = [MEND, ("-DDEMO)", "DEMO)\nset(more 1)")];
    assert_eq!(attempt_on(&project, Safety::Safe, &edits).err(), None);
    let reason =
        attempt_on(&project, Safety::Safe, &[MEND, ("yes)", "yes AND BUILD_SHARED_LIBS)")])
            .unwrap_err();
    assert!(reason.contains("remove the target `first`"), "{reason}");
}

#[test]
fn a_link_may_go_only_if_what_it_carried_stays() {
    let project = "\
project(demo C)
add_library(runtime INTERFACE IMPORTED)
target_include_directories(runtime INTERFACE /sdk/include)
add_library(demo INTERFACE)
target_link_libraries(demo INTERFACE runtime)
install(TARGETS demo EXPORT demoConfig)
install(EXPORT demoConfig DESTINATION lib/cmake/demo)
";
    let relink = |new| attempt_on(project, Safety::Unsafe, &[("INTERFACE runtime)", new)]);
    for (new, who) in [
        ("INTERFACE)", "what links"),
        ("INTERFACE $<BUILD_INTERFACE:runtime>)", "the consumers of"),
    ] {
        let reason = format!("{who} `demo` would lose `-I/sdk/include`, which `runtime` carries");
        assert_eq!(relink(new), Err(reason));
    }
    let inlined = relink("INTERFACE)\ntarget_include_directories(demo INTERFACE /sdk/include)");
    assert!(!inlined.as_ref().is_err_and(|reason| reason.contains("lose")), "{inlined:?}");
}

#[test]
fn consumers_must_still_get_each_target() {
    let project = format!(
        "{PROJECT}install(TARGETS demo EXPORT set)\ninstall(EXPORT set DESTINATION lib/cmake/demo)
        file(WRITE ${{CMAKE_BINARY_DIR}}/demoConfig.cmake [[include(${{CMAKE_CURRENT_LIST_DIR}}/set.cmake)]])
        install(FILES ${{CMAKE_BINARY_DIR}}/demoConfig.cmake DESTINATION lib/cmake/demo)"
    );
    let result =
        attempt_on(&project, Safety::Unsafe, &[MEND, ("[[include", "[[return()\ninclude")]);
    assert_eq!(result, Err("`find_package` would no longer give `demo`".into()));
}

#[test]
fn a_fix_that_was_blamed_for_what_another_uncovered_is_tried_again() {
    let text = b"cmake_minimum_requirgd(VERSION 3.21)\nproject(p C)\nfind_file (a b VALIDATOR c)\n";
    let flags = Flags { select: Some(vec!["all".parse().unwrap()]), ..Flags::default() };
    let fixed = with_project(text, &flags, |job, _| fix(job, Safety::Unsafe, &|_| true).unwrap());
    let new = String::from_utf8_lossy(&fixed.changes[0].new);
    assert!(new.contains("_required(") && new.contains("find_file(a"), "{new}");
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
    fn moving_flags_leaves_a_file_that_parses_and_settles(
        arguments in r#"((( |\t|\r?\n *| # c\)\n| #\[\[c\]\] )(-DA|-DB=1|"-DC"|-g|-I/d|PRIVATE|PUBLIC|\$<\$<CONFIG:e>:-DE>|\[\[-DF\]\]))){1,6}( |\n| # c\n)?\)( # c)?(\r?\n)?"#
    ) {
        let text = format!("project(p C)\nadd_library(p p.c)\ntarget_compile_options(p PRIVATE{arguments}");
        let fix_all = |text: &[u8]| {
            with_project(text, &Flags::default(), |job, _| fix(job, Safety::Unsafe, &|_| true).unwrap())
        };
        let first = fix_all(text.as_bytes());
        let new = first.changes.first().map_or(text.as_bytes(), |change| &change.new);
        let comments = |text: &[u8]| parse(text, Dialect::Listfile).comments.len();
        prop_assert_eq!(parse(new, Dialect::Listfile).errors, []);
        prop_assert_eq!(comments(new), comments(text.as_bytes()), "{}", String::from_utf8_lossy(new));
        prop_assert_eq!(fix_all(new).changes, []);
    }

    #[test]
    fn style_fixes_keep_the_meaning_and_settle(
        text in r#"([ \t]{0,3}(set|SET|Set)[ \t]?\(([ \t\r\n]{1,3}|[ \t](a|a\\ |\\\t|"[ \t\n]{0,3}"|\[\[[ \t\n]{0,3}\]\]|\( ?a ?\)|#[ \t]?\n|#\[\[ \]\] )){0,5}\)[ \t]?\r?\n|If \(ab\)\nENDIF\( ab\)\n){1,4}"#
    ) {
        let flags = Flags { select: Some(vec!["style".parse().unwrap()]), ..Flags::default() };
        let fixed = with_project(text.as_bytes(), &flags, |job, file| {
            let scope = Scope::File { root: crate::paths::parent(file).into(), file: file.into() };
            let job = Job { scope: &scope, ..job };
            fix_with(Fixer { text_only: true, ..Fixer::new(job, Safety::Safe) }, &|_| true, None).unwrap()
        });
        let new = fixed.changes.first().map_or(text.as_bytes(), |change| &change.new);
        prop_assert_eq!(meaning(new), meaning(text.as_bytes()));
        prop_assert!(fixed.report.findings.iter().all(|finding| finding.fix.is_none()));
    }
}
