//! What the paths on a command line stand for.

use std::fs::File;
use std::process::Stdio;

use crate::samples::{DEFINITION, HEAD, MISSING_DEPENDENCY, NONE, PACKAGE, UNKNOWN_COMMAND};
use crate::scratch::{Outcome, Scratch};

#[test]
fn the_status_tells_clean_from_findings_from_failure() {
    Scratch::new(HEAD).run(&[]).assert_says(0, "No findings in 1 file.");
    Scratch::new(PACKAGE).run(&[]).assert_says(1, "2 errors");
    Scratch::new(HEAD).run(&["absent"]).assert_says(2, "absent");
    Scratch::new("#--- notes.txt\n").run(&[]).assert_says(2, "nothing to check");
    Scratch::new("#--- CMakeCache.txt\n").run(&[]).assert_says(2, "build directory");
    Scratch::new(HEAD).run(&["--fix", "explain"]).assert_says(2, "after its name");
}

#[test]
fn a_file_gets_the_findings_that_it_takes_part_in() {
    let tree = Scratch::new(PACKAGE);
    assert_eq!(tree.found(&[]), [MISSING_DEPENDENCY, UNKNOWN_COMMAND]);
    assert_eq!(tree.found(&["cmake/Extra.cmake"]), [UNKNOWN_COMMAND]);
    assert_eq!(tree.found(&["cmake/DemoConfig.cmake.in"]), [MISSING_DEPENDENCY]);
    assert_eq!(tree.found(&["src"]), [MISSING_DEPENDENCY]);
    tree.write("cmakelint.toml", "");
    assert_eq!(tree.found(&["cmakelint.toml"]), tree.found(&[]));
}

#[test]
fn the_order_of_the_paths_does_not_matter_and_the_project_is_analysed_once() {
    let tree = Scratch::new(PACKAGE);
    let mut paths = vec!["src/CMakeLists.txt", "cmake/Extra.cmake", "CMakeLists.txt", "cmake"];
    let first = tree.run(&[&paths[..], &["-v"]].concat());
    assert_eq!(first.stderr.matches("evaluated").count(), 1, "{first:#?}");
    for _ in 0..paths.len() {
        paths.rotate_left(1);
        for _ in 0..2 {
            paths.reverse();
            assert_eq!(tree.run(&paths).stdout, first.stdout);
        }
    }
}

#[test]
fn a_subdirectory_is_checked_as_part_of_its_project() {
    let tree = Scratch::new(PACKAGE);
    let outcome = Outcome::of(tree.command(&["--format", "json"]).current_dir(tree.path("src")));
    assert_eq!(outcome.found(), ["CMakeLists.txt:4 export-missing-dependency"]);
}

#[test]
fn a_file_that_no_project_reaches_is_checked_alone() {
    let tree = Scratch::new(HEAD);
    tree.write("script.cmake", "defined_elsewhere(${SET_ELSEWHERE})\nif(ENV{CI})\nendif()\n");
    tree.write("inner/CMakeLists.txt", format!("{HEAD}no_such_command()\n"));
    assert_eq!(tree.found(&[]), NONE);
    assert_eq!(tree.found(&["script.cmake"]), ["script.cmake:2 constant-condition"]);
    assert_eq!(tree.found(&["inner/CMakeLists.txt"]), ["inner/CMakeLists.txt:3 unknown-command"]);
}

#[test]
fn an_inner_project_that_adds_the_outer_one_speaks_only_for_its_own_files() {
    let tree = Scratch::new(&format!(
        "{HEAD}if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)\nno_such_command()\nendif()\n"
    ));
    tree.write("inner/CMakeLists.txt", format!("{HEAD}add_subdirectory(.. outer)\n"));
    assert_eq!(tree.found(&["inner"]), ["CMakeLists.txt:4 unknown-command"]);
    assert_eq!(tree.found(&["CMakeLists.txt", "inner/CMakeLists.txt"]), NONE);
}

#[test]
fn a_walk_leaves_out_ignored_files_and_build_trees() {
    let tree = Scratch::new(
        "#--- .gitignore\nout/\n#--- out/a.cmake\nif(\n#--- build/CMakeCache.txt\n#--- build/b.cmake\nif(\n#--- modules/c.cmake\nendif()\n",
    );
    for arguments in [&[][..], &["--select", "syntax-error"]] {
        assert_eq!(tree.found(arguments), ["modules/c.cmake:1 syntax-error"]);
    }
}

#[test]
fn standard_input_stands_in_for_a_file_of_the_project() {
    let tree = Scratch::new(PACKAGE);
    tree.write("../buffer", "\n\nanother_unknown()\n");
    let mut command = tree.command(&["--stdin-filename", "cmake/Extra.cmake", "--format", "json"]);
    let outcome = Outcome::of(command.stdin(File::open(tree.path("../buffer")).unwrap()));
    assert_eq!(outcome.found(), ["cmake/Extra.cmake:3 unknown-command"]);
}

#[test]
fn findings_in_vendored_code_are_hidden_unless_asked_for() {
    let tree = Scratch::new(&format!(
        "{HEAD}include(third_party/a/x.cmake)\ninclude(third_party/x.cmake)\ninclude(b/x.cmake)\n"
    ));
    for name in ["third_party/a", "third_party", "b"] {
        tree.write(format!("{name}/x.cmake"), "if(ENV{CI})\nendif()\n");
    }
    tree.write(".gitmodules", "[submodule \"b\"]\r\n\tpath = b\r\n");
    assert_eq!(tree.found(&[]), ["third_party/x.cmake:1 constant-condition"]);
    assert_eq!(tree.found(&["--vendored"]).len(), 3);
    tree.write("cmakelint.toml", "vendored = ['third_party', '!b']");
    assert_eq!(tree.found(&[]), ["b/x.cmake:1 constant-condition"]);
}

#[cfg(unix)]
#[test]
fn a_linked_checkout_with_an_odd_name_gives_the_same() {
    let (tree, elsewhere) = (Scratch::new(DEFINITION), Scratch::new(""));
    std::os::unix::fs::symlink(tree.path(""), elsewhere.path("caf\u{e9} 1")).unwrap();
    assert_eq!(
        elsewhere.found(&["caf\u{e9} 1"]),
        ["caf\u{e9} 1/CMakeLists.txt:4 definition-in-options"]
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let tree = Scratch::new("if(\n");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Outcome::of(tree.command(&[]).stdout(writer).stdin(Stdio::null())).assert_says(1, "error");
}

#[test]
fn documents_itself() {
    let tree = Scratch::new("");
    assert!(tree.run(&["explain"]).stdout.contains("export-unresolved-link"));
    assert!(tree.run(&["-v", "explain", "syntax-error"]).stdout.starts_with("# syntax-error\n"));
    tree.run(&["explain", "sintax-error"]).assert_says(2, "did you mean `syntax-error`");
    assert!(tree.run(&["completions", "bash"]).stdout.contains("--unsafe-fixes"));
    assert!(tree.run(&["man"]).stdout.contains(".TH cmakelint 1"));
}
