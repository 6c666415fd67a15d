//! Standing in for PyPI's cmakelint.

use crate::scratch::Scratch;

const UNTIDY: &str = "project (demo) \n#--- FindFoo.cmake\n#--- notes.txt\n";

#[test]
fn prints_its_lines_total_and_status() {
    let outcome = Scratch::new(UNTIDY).run(&[
        "--filter=-package",
        "FindFoo.cmake",
        "notes.txt",
        "./CMakeLists.txt",
    ]);
    let expected = "\
FindFoo.cmake:0: Find modules should use uppercase names; consider using FindFOO.cmake [convention/filename]
Ignoring file: notes.txt
./CMakeLists.txt:1: Extra spaces between 'project' and its () [whitespace/extra]
./CMakeLists.txt:1: Line ends in whitespace [whitespace/eol]
";
    assert_eq!(
        (outcome.status, &*outcome.stdout, &*outcome.stderr),
        (1, expected, "Total Errors: 3\n")
    );
}

#[test]
fn a_configuration_file_turns_it_on_and_flags_follow_it() {
    let tree = Scratch::new(UNTIDY);
    assert!(!tree.run(&[]).stdout.contains("whitespace"));
    tree.write(".cmakelintrc", "\u{feff}# ours\r\nfilter=-whitespace\r\n  quiet\r\n");
    let outcome = tree.run(&[]);
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (0, "", ""));
    tree.run(&["--fil", "-,+whitespace/eol"]).assert_says(1, "Total Errors: 1");
    tree.run(&["--config=None"]).assert_says(1, "Total Errors: 2");
    tree.write(".cmakelintrc", "filter=-whitespace\nlinelength=5\n");
    assert!(tree.run(&["--linelength=100"]).stdout.contains("<= 5 characters"));
}

#[test]
fn usage_errors_exit_32() {
    let tree = Scratch::new("#--- a.cmake\n");
    tree.run(&["--filter=-nothing", "a.cmake"])
        .assert_says(32, "FATAL ERROR: Filter not allowed: -nothing");
    tree.run(&["--spaces=two", "a.cmake"]).assert_says(32, "FATAL ERROR: spaces");
    tree.run(&["--quiet"]).assert_says(32, "FATAL ERROR");
    tree.run(&["--filter="]).assert_says(0, "whitespace/newline");
    tree.run(&["--spaces=0", "a.cmake"]).assert_says(0, "Total Errors: 0");
}

#[test]
fn a_directory_or_another_flag_adds_the_other_rules() {
    let tree = Scratch::new("if(A) \n");
    let outcome = tree.run(&["--config=None", "."]);
    assert!(
        outcome.stdout.contains("[syntax-error]") && outcome.stdout.contains("[whitespace/eol]"),
        "{outcome:#?}"
    );
    assert!(outcome.stderr.ends_with("Total Errors: 2\n"), "{outcome:#?}");
}
