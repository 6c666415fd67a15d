//! No input exhausts the tool: past a limit it says so, and checks the rest.

use std::fs::File;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::samples::HEAD;
use crate::scratch::{Outcome, Scratch};

/// Runs with 1 GiB of address space.
fn capped(tree: &Scratch, arguments: &[&str]) -> Outcome {
    Outcome::of(&mut tree.in_shell("ulimit -v 1048576", arguments))
}

/// Includes `code`, and then has a finding.
fn including(code: &str) -> Scratch {
    Scratch::new(&format!(
        "{HEAD}include(odd.cmake)\nif(ENV{{CI}})\nendif()\n#--- odd.cmake\n{code}"
    ))
}

#[test]
fn each_limit_is_named_with_its_place() {
    let nested = |open: &str, close: &str| open.repeat(100_000) + "a" + &close.repeat(100_000);
    let limits = [
        ("while(TRUE)\nendwhile()".into(), "100000 rounds"),
        ("foreach(i RANGE 2000000000)\nendforeach()".into(), "100000 rounds"),
        ("function(a)\nb()\nendfunction()\nmacro(b)\na()\nendmacro()\na()".into(), "limit of 1000"),
        ("include(odd.cmake)".into(), "limit of 1000"),
        ("set(x a)\nwhile(1)\nstring(APPEND x ${x})\nendwhile()".into(), "16 MiB"),
        (format!("message({})", nested("(", ")")), "256 levels"),
        (format!("message({})", nested("${", "}")), "256 levels"),
        (format!("message({})", nested("$<1:", ">")), "256 levels"),
        ("if(a)\n".repeat(100_000), "256 levels"),
        (format!("set({})", "a ".repeat(7 << 20)), "500000 commands or arguments"),
    ];
    for (code, limit) in limits {
        let Outcome { status, stdout, stderr } =
            capped(&including(&code), &["--format", "concise"]);
        let mut lines = stdout.lines().chain(stderr.lines());
        assert!(
            lines.any(|line| line.contains("odd.cmake:") && line.contains(limit)),
            "{stdout}{stderr}"
        );
        assert!(status == 1 && stdout.contains("constant-condition"), "{limit}: {stdout}{stderr}");
    }
}

#[test]
fn what_cannot_be_followed_is_passed_over() {
    let options =
        "foreach(i RANGE 63)\noption(O${i} \"\" OFF)\nstring(APPEND name ${O${i}})\nendforeach()";
    for (code, note) in [
        (&*format!("{options}\nadd_library(${{name}} INTERFACE)"), "too many alternatives"),
        ("include(/dev/zero)", "`/dev/zero` is not there to be read"),
        ("file(GLOB_RECURSE all FOLLOW_SYMLINKS /* *)", "1 warning"),
    ] {
        let tree = including(code);
        symlink(".", tree.path("loop")).unwrap();
        capped(&tree, &[]).assert_says(1, note);
    }
}

#[test]
fn an_endless_loop_may_write_and_install_a_file() {
    let tree = including(
        "while(TRUE)\nconfigure_file(odd.cmake a)\ninstall(FILES ${CMAKE_BINARY_DIR}/a absent DESTINATION b)\nendwhile()",
    );
    capped(&tree, &[]).assert_says(1, "passes the limit");
}

#[test]
fn an_endless_loop_may_install_an_export() {
    let tree = including(
        "add_library(i INTERFACE)\ninstall(TARGETS i EXPORT e)\nwhile(TRUE)\ninstall(EXPORT e DESTINATION /b)\ninstall(FILES odd.cmake DESTINATION /b)\nendwhile()",
    );
    capped(&tree, &[]).assert_says(1, "passes the limit");
}

#[test]
fn an_endless_recursion_may_export_a_growing_target() {
    let recursion = |export: &str| {
        format!(
            "add_library(i INTERFACE)
            function(f)
              target_include_directories(i INTERFACE a b c d e f g h)
              {export}
              f()
            endfunction()
            f()"
        )
    };
    let export = "install(TARGETS i EXPORT e)\ninstall(EXPORT e DESTINATION b)";
    capped(&including(&recursion(export)), &[]).assert_says(1, "exported again and again");
    let once = recursion("").replace("function(f)", &format!("{export}\nfunction(f)"));
    capped(&including(&once), &[]).assert_says(1, "8 errors");
}

#[test]
fn a_loop_of_links_is_named() {
    let tree = including("add_subdirectory(left)\nadd_subdirectory(right)");
    for name in ["left", "right"] {
        symlink(".", tree.path(name)).unwrap();
    }
    capped(&tree, &[]).assert_says(1, "loop of symbolic links");
    assert!(tree.found(&[]).iter().all(|found| found.ends_with("constant-condition")));
}

#[test]
fn a_linked_directory_outside_is_refused_not_missing() {
    let tree = including("add_subdirectory(link)");
    tree.write("../outside/CMakeLists.txt", "");
    symlink("../outside", tree.path("link")).unwrap();
    tree.run(&[]).assert_says(1, "outside the repository");
    assert_eq!(tree.found(&[]), ["CMakeLists.txt:4 constant-condition"]);
}

#[test]
fn files_of_patterns_have_a_limit() {
    let tree = Scratch::new("#--- a.cmake\nendif()\n");
    tree.write(".gitignore", "**/a*/**/b?\n".repeat(700_000));
    capped(&tree, &[]).assert_says(1, "1 error");
    tree.write("cmakelint.toml", format!("exclude = [{}]", "'**/a*/**/b?',".repeat(100_000)));
    capped(&tree, &[]).assert_says(2, "limit of 256 KiB");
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
        capped(&tree, &["--ignore", "constant-condition"]).assert_says(1, reason);
        capped(&tree, &["--select", "syntax-error"]).assert_says(1, reason);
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
    let outcome = capped(&Scratch::new(&"no command\n".repeat(500_000)), &[]);
    outcome.assert_says(1, "100 errors");
    assert!(outcome.stdout.contains("the limit is 100 syntax errors"));
}
