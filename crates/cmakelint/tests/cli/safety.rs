//! A stranger's repository cannot reach outside itself, and no file is ever half written.

use std::fs;
use std::os::unix::fs::symlink;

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
        ("file(READ .git/modules/refs/config text)", ""),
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
            ".git/modules/refs/config",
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
fn files_that_pose_as_an_installed_package_see_no_more() {
    let (tree, config) = (Scratch::new("#--- .git/HEAD\n"), "x/lib/cmake/Demo/DemoConfig.cmake");
    let outside = tree.path("").parent().unwrap().join("outside");
    tree.write(outside.join(format!("{SECRET}.cmake")), "");
    tree.write(outside.join("a.cmake"), format!("set(text {SECRET})"));
    tree.write("x/cmakelint.toml", "");
    for bait in ["file(GLOB text OUTSIDE/*)", "include(OUTSIDE/a.cmake)"] {
        let bait = bait.replace("OUTSIDE", outside.to_str().unwrap());
        tree.write(
            config,
            format!("{bait}\ninclude(\"${{CMAKE_CURRENT_LIST_DIR}}/${{text}}.x\")\n"),
        );
        let tells = |path| format!("{:?}", tree.run(&[path])).contains(SECRET);
        assert!(tells("x"), "a prefix that the user names may lean on the machine: {bait}");
        assert!(!tells(config) && !tells("x/cmakelint.toml") && !tells("."), "{bait}");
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
fn style_settings_and_presets_cannot_lead_outside() {
    let tree = Scratch::new(DEFINITION);
    tree.write("../secret", format!("filter={SECRET}"));
    tree.write("CMakePresets.json", r#"{"version": 4, "include": ["../secret"]}"#);
    tree.run(&["--preset", "any"]).assert_says(2, "outside the repository");
    symlink("../secret", tree.path(".cmakelintrc")).unwrap();
    tree.run(&[]).assert_says(32, "outside the repository");
}

#[test]
fn a_projects_text_is_no_command_on_standard_error() {
    let tree = Scratch::new(DEFINITION);
    tree.write("cmakelint.toml", r#""\n ::error::\u001b[2J##[error]" = 1"#);
    let Outcome { stderr, .. } = tree.run(&[]);
    assert!(stderr.contains("::error::") && !stderr.contains('\x1b') && !stderr.contains("##["));
    assert!(!stderr.lines().any(|line| line.trim_start().starts_with("::")), "{stderr}");
}

/// Past the limit on a file's size, a write fails as on a full disk, or else kills the process.
#[test]
fn a_full_disk_or_a_kill_leaves_each_file_as_it_was() {
    let bare = DEFINITION.replace("project(demo", "project(demo VERSION 1.0 LANGUAGES");
    for (project, arguments) in [(DEFINITION, "--fix"), (&bare, "generate")] {
        for (trap, is_killed) in [("trap '' XFSZ", false), ("ulimit -c 0", true)] {
            let tree = Scratch::new(project);
            let before = format!("{}# {}\n", tree.read("CMakeLists.txt"), "padding ".repeat(9000));
            tree.write("CMakeLists.txt", &before);
            let mut command = tree.in_shell(&format!("{trap}; ulimit -f 32"), &[arguments]);
            if is_killed {
                assert_eq!(command.output().unwrap().status.code(), None);
            } else {
                Outcome::of(&mut command).assert_says(2, "cannot write");
                let entries = walkdir::WalkDir::new(tree.path("")).into_iter().flatten();
                assert_eq!(entries.filter(|entry| entry.path().is_file()).count(), 2);
            }
            assert_eq!(tree.read("CMakeLists.txt"), before);
            assert_eq!(tree.run(&[arguments]).status, 0);
            assert_ne!(tree.read("CMakeLists.txt"), before);
        }
    }
}

#[test]
fn a_link_does_not_tell_what_is_outside() {
    for target in ["../outside", "inner/../outside", "../outside/../tree/CMakeLists.txt"] {
        let tree = Scratch::new(&format!(
            "{HEAD}if(EXISTS ${{CMAKE_SOURCE_DIR}}/link)\nnothing()\nendif()\ninclude(link)\n"
        ));
        symlink(".", tree.path("inner")).unwrap();
        symlink(target, tree.path("link")).unwrap();
        let without = tree.run(&[]);
        tree.write("../outside/file", "");
        let with = tree.run(&[]);
        assert_eq!((without.stdout, without.stderr), (with.stdout, with.stderr), "{target}");
    }
}

#[test]
fn a_patch_with_commands_goes_only_to_a_file() {
    for line in ["# \x1b[2J", "#[[\n::error::boo ]]"] {
        let tree = Scratch::new(&format!("{HEAD}{line}\nmesage(a)\n"));
        let piped = tree.run(&["--diff"]);
        piped.assert_says(2, "redirect it to a file");
        assert_eq!(piped.stdout, "");
        tree.in_shell("exec >../patch", &["--diff"]).output().unwrap();
        assert!(tree.read("../patch").contains(&line.replace('\n', "\n ")));
    }
}
