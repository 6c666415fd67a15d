//! A stranger's repository can neither reach outside itself nor stall the tool.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::samples::{DEFINITION, HEAD};
use crate::scratch::{Outcome, Scratch};

const SECRET: &str = "hunter2";

#[test]
fn nothing_from_outside_reaches_any_output() {
    for (bait, path) in [
        ("file(READ ../outside/secret text)", ""),
        ("file(STRINGS link/secret text)", ""),
        ("file(READ linked.cmake text)", ""),
        ("file(READ .git/config text)", ""),
        ("file(READ git/config text)", ""),
        ("file(GLOB text ../outside/* link/* ${CMAKE_SOURCE_DIR}/../*/*)", ""),
        ("include(linked.cmake)\ninclude(../outside/secret)\nadd_subdirectory(link)", ""),
        ("set(text $ENV{TOKEN})", ""),
        ("", "linked.cmake"),
    ] {
        let tree = Scratch::new(&format!(
            "{HEAD}{bait}\nadd_library(demo INTERFACE)\ntarget_link_libraries(demo INTERFACE \"${{text}}\" no::such)\ntarget_compile_options(demo INTERFACE \"-D${{text}}\")\n"
        ));
        for name in [
            "../outside/secret",
            "../outside/CMakeLists.txt",
            ".git/config",
            &format!("../outside/{SECRET}"),
        ] {
            tree.write(name, SECRET);
        }
        symlink("../outside", tree.path("link")).unwrap();
        symlink("../outside/secret", tree.path("linked.cmake")).unwrap();
        symlink(".git", tree.path("git")).unwrap();
        let path = if path.is_empty() { "." } else { path };
        for arguments in [&[path][..], &[path, "--select", "syntax-error"], &["graph"]] {
            let outcome = Outcome::of(tree.command(arguments).env("TOKEN", SECRET));
            assert!(
                outcome.status < 2 && !format!("{outcome:?}").contains(SECRET),
                "{bait}: {outcome:#?}"
            );
        }
    }
}

#[test]
fn commands_that_act_do_nothing_real() {
    let commands = "\
execute_process(COMMAND touch ${CMAKE_SOURCE_DIR}/made)
file(WRITE ${CMAKE_SOURCE_DIR}/made text)
file(REMOVE ${CMAKE_SOURCE_DIR}/kept.c)
file(DOWNLOAD file://${CMAKE_SOURCE_DIR}/kept.c ${CMAKE_SOURCE_DIR}/made)
try_run(ran built ${CMAKE_SOURCE_DIR}/made ${CMAKE_SOURCE_DIR}/kept.c)
#--- kept.c
";
    let tree = Scratch::new(&format!("{HEAD}{commands}"));
    tree.run(&["--fix"]).assert_says(0, "in 1 file");
    let mut names: Vec<_> =
        fs::read_dir(tree.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["CMakeLists.txt", "kept.c"]);
}

#[test]
fn the_settings_cannot_lead_outside() {
    let tree = Scratch::new(DEFINITION);
    tree.write("cmakelint.toml", "baseline = '../elsewhere.json'");
    tree.run(&["--write-baseline"]).assert_says(2, "outside the repository");
    tree.write("cmakelint.toml", "");
    symlink("../elsewhere.json", tree.path("cmakelint-baseline.json")).unwrap();
    assert_eq!(tree.run(&["--write-baseline"]).status, 2);
    assert!(!tree.path("../elsewhere.json").exists());

    tree.write("../secret", SECRET);
    fs::remove_file(tree.path("cmakelint.toml")).unwrap();
    symlink("../secret", tree.path("cmakelint.toml")).unwrap();
    tree.run(&[]).assert_says(2, "outside the repository");
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_rest_is_checked() {
    type Maker = fn(&Scratch);
    let makers: [(Maker, &str); 4] = [
        (
            |tree| {
                assert!(
                    Command::new("mkfifo").arg(tree.path("odd.cmake")).status().unwrap().success()
                )
            },
            "not a regular file",
        ),
        (
            |tree| File::create(tree.path("odd.cmake")).unwrap().set_len(1 << 30).unwrap(),
            "limit of 16 MiB",
        ),
        (|tree| symlink("/dev/zero", tree.path("odd.cmake")).unwrap(), "outside the repository"),
        (|tree| symlink("odd.cmake", tree.path("odd.cmake")).unwrap(), "symbolic links"),
    ];
    for (make, reason) in makers {
        let tree = Scratch::new(&format!("{HEAD}if(ENV{{CI}})\nendif()\ninclude(odd.cmake)\n"));
        make(&tree);
        assert_eq!(tree.found(&[]), ["CMakeLists.txt:3 constant-condition"], "{reason}");
        tree.run(&["--ignore", "constant-condition"]).assert_says(1, reason);
        tree.run(&["--select", "syntax-error"]).assert_says(1, reason);
    }
}

#[test]
fn an_ignore_file_that_is_a_device_is_passed_over() {
    let tree = Scratch::new("#--- a.cmake\nendif()\n");
    symlink("/dev/zero", tree.path(".gitignore")).unwrap();
    assert_eq!(tree.found(&[]), ["a.cmake:1 syntax-error"]);
}

#[test]
fn a_file_of_noise_gives_a_report_of_bounded_size() {
    let outcome = Scratch::new(&"no command\n".repeat(5000)).run(&[]);
    outcome.assert_says(1, "100 errors");
    assert!(outcome.stdout.contains("the limit is 100 syntax errors"));
}

#[test]
fn a_full_disk_leaves_the_file_as_it_was() {
    let tree = Scratch::new(DEFINITION);
    let before = tree.read("CMakeLists.txt");
    let mut command = Command::new("sh");
    command.args([
        "-c",
        "trap '' XFSZ; ulimit -f 0; exec \"$0\" --fix",
        env!("CARGO_BIN_EXE_cmakelint"),
    ]);
    Outcome::of(command.current_dir(tree.path(""))).assert_says(2, "cannot write");
    assert_eq!(tree.read("CMakeLists.txt"), before);
    assert_eq!(fs::read_dir(tree.path("")).unwrap().count(), 2);
}
