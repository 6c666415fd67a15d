//! The daemon, on a tree that changes under it.

use std::fs;
use std::io::BufRead;

use serde_json::Value;

use super::client::{array, text};
use super::process::Process;
use super::{FLAWED, project};
use crate::scratch::Scratch;

pub struct Daemon(pub Process);

impl Daemon {
    pub fn start(tree: &Scratch, arguments: &[&str]) -> Self {
        let command = tree.command(&[&["daemon", "--format", "json"], arguments].concat());
        Self(Process::start(command, |output| {
            serde_json::from_str(&output.lines().next()?.ok()?).ok()
        }))
    }

    #[track_caller]
    pub fn wait_for(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let mut last = Value::Null;
        while let Some(event) = self.0.next() {
            if wanted(&event) {
                return event;
            }
            last = event;
        }
        panic!("the daemon is silent after {last:#}")
    }

    /// Waits until the findings are in just these files.
    #[track_caller]
    fn expect(&self, files: &[&str]) -> Value {
        self.wait_for(|event| {
            let found = array(&event["findings"]).iter().map(|finding| text(&finding["file"]));
            event["event"] == "checked" && found.eq(files.iter().copied())
        })
    }
}

#[test]
fn tells_what_is_new_and_resolved_after_a_save_by_rename() {
    let tree = project(&format!("include(flags.cmake)\n#--- flags.cmake\n{FLAWED}"));
    let daemon = Daemon::start(&tree, &[]);
    let first = daemon.expect(&["flags.cmake"]);
    let save = |content: &str| {
        tree.write("flags.cmake~", content);
        fs::rename(tree.path("flags.cmake~"), tree.path("flags.cmake")).unwrap();
    };
    save(&format!("\n{FLAWED}"));
    let moved = daemon.expect(&["flags.cmake"]);
    assert!(array(&moved["new"]).is_empty() && array(&moved["resolved"]).is_empty());
    save("");
    assert_eq!(daemon.expect(&[])["resolved"], moved["findings"]);
    save(FLAWED);
    assert_eq!(daemon.expect(&["flags.cmake"])["new"], first["new"]);
}

#[test]
fn follows_directories_that_come_move_and_go() {
    let tree = project(
        "file(GLOB_RECURSE parts parts/*.cmake)\nforeach(part ${parts})\ninclude(${part})\nendforeach()\n",
    );
    let daemon = Daemon::start(&tree, &[]);
    daemon.expect(&[]);
    for _ in 0..2 {
        tree.write("parts/a/b/x.cmake", FLAWED);
        daemon.expect(&["parts/a/b/x.cmake"]);
        fs::rename(tree.path("parts/a"), tree.path("parts/c")).unwrap();
        daemon.expect(&["parts/c/b/x.cmake"]);
        fs::remove_dir_all(tree.path("parts")).unwrap();
        daemon.expect(&[]);
    }
}

#[test]
fn survives_the_project_itself_going_away() {
    let tree = project(FLAWED);
    let (daemon, listfile) = (Daemon::start(&tree, &[]), tree.read("CMakeLists.txt"));
    daemon.expect(&["CMakeLists.txt"]);
    fs::remove_dir_all(tree.path("")).unwrap();
    daemon.expect(&[]);
    tree.write("a.c", "");
    tree.write("CMakeLists.txt", listfile);
    daemon.expect(&["CMakeLists.txt"]);
}

#[test]
fn keeps_the_last_good_settings() {
    let tree = project(&format!(
        "include(a.cmake)\ninclude(b.cmake)\n#--- a.cmake\n{FLAWED}#--- b.cmake\n"
    ));
    tree.write("cmakelint.toml", "exclude = ['a.cmake']");
    let daemon = Daemon::start(&tree, &[]);
    daemon.expect(&[]);
    tree.write("broken", "exclude = [");
    fs::rename(tree.path("broken"), tree.path("cmakelint.toml")).unwrap();
    let error = daemon.wait_for(|event| event["event"] == "error");
    assert!(text(&error["message"]).contains("cmakelint.toml:1"));
    tree.write("b.cmake", "add_compile_options(-DB)");
    daemon.expect(&["b.cmake"]);
    fs::remove_file(tree.path("cmakelint.toml")).unwrap();
    daemon.expect(&["a.cmake", "b.cmake"]);
}

#[test]
fn generates_once_for_each_change() {
    let tree = project("");
    let listfile = tree.read("CMakeLists.txt").replace("demo C", "demo VERSION 1.0 LANGUAGES C");
    tree.write("CMakeLists.txt", listfile);
    let daemon = Daemon::start(&tree, &["--generate"]);
    let events =
        |count| (0..count).map(|_| daemon.0.next().unwrap()["event"].clone()).collect::<Vec<_>>();
    assert_eq!(events(2), ["generated", "checked"]);
    let second = "add_library(demo a.c)\nadd_library(second a.c)";
    tree.write("next", tree.read("CMakeLists.txt").replace("add_library(demo a.c)", second));
    fs::rename(tree.path("next"), tree.path("CMakeLists.txt")).unwrap();
    assert_eq!(events(1), ["generated"]);
    assert_eq!(tree.run(&["generate", "--check"]).status, 0);
}

#[test]
fn refuses_a_path_with_nothing_to_check() {
    project("").run(&["daemon", "absent"]).assert_says(2, "absent");
}

#[cfg(unix)]
#[test]
fn follows_symlinks_and_ends_cleanly_on_signals() {
    let tree = project("include(link.cmake)\n#--- real/flags.cmake\n");
    std::os::unix::fs::symlink("real/flags.cmake", tree.path("link.cmake")).unwrap();
    std::os::unix::fs::symlink("tree", tree.path("../checkout")).unwrap();
    for signal in ["INT", "TERM"] {
        tree.write("real/flags.cmake", "");
        let mut daemon = Daemon::start(&tree, &["../checkout"]);
        daemon.expect(&[]);
        tree.write("real/flags.cmake", FLAWED);
        daemon.expect(&["../checkout/link.cmake"]);
        let kill = format!("kill -{signal} {}", daemon.0.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(daemon.0.exit_code(), Some(0));
    }
}
