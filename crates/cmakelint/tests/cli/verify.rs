//! `cmakelint verify`.

use crate::generate::BARE;
use crate::scratch::Scratch;

#[test]
fn proves_a_generated_package_and_refuses_a_bare_project() {
    let project = Scratch::new(BARE);
    let bare = project.run(&["verify"]);
    assert!(bare.status == 1 && bare.stdout.contains("installs no package"), "{bare:#?}");
    project.run(&["generate"]);
    let packaged = project.run(&["verify", "-DBUILD_SHARED_LIBS=ON"]);
    packaged.assert_says(0, "consumer-build pkg-config");
    assert_eq!(packaged.stdout, "works as given: Wren::wren, wren.pc\n");
}

#[test]
fn confirms_a_finding_under_its_setting() {
    let project = Scratch::new(BARE);
    project.run(&["generate"]);
    let defect = "option(WITH_HELPER \"\" OFF)\nif(WITH_HELPER)\n  add_library(helper INTERFACE IMPORTED)\n  \
                  target_link_libraries(wren PUBLIC helper)\nendif()\ninclude(";
    project.write("CMakeLists.txt", project.read("CMakeLists.txt").replace("include(", defect));
    let outcome = project.run(&["verify", "--findings"]);
    outcome.assert_says(1, "-lhelper");
    for line in [
        "works as given",
        "fails with -DWITH_HELPER=ON at consumer-build",
        "export-unresolved-link: confirmed by consumer-build",
    ] {
        assert!(outcome.stdout.contains(line), "{outcome:#?}");
    }
}

#[test]
fn a_dependency_that_is_not_installed_confirms_nothing() {
    let optional = "option(EXTRA \"\" OFF)\nif(EXTRA)\nfind_package(NoSuchPackage REQUIRED)\n\
        target_compile_options(wren PRIVATE -DEXTRA)\nendif()\n#---";
    let outcome = Scratch::new(&BARE.replacen("#---", optional, 1)).run(&["verify", "--findings"]);
    assert!(outcome.stdout.contains("undecided, as this machine lacks"), "{outcome:#?}");
}

#[test]
fn says_that_cmake_is_missing_and_that_it_runs_the_project() {
    let project = Scratch::new(BARE);
    project.run(&["verify", "--cmake", "no-such-cmake"]).assert_says(2, "install CMake");
    assert!(project.run(&["verify", "--help"]).stdout.contains("runs the project's code"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_nothing_behind() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let project = Scratch::new(
        "cmake_minimum_required(VERSION 3.21)\nproject(P NONE)\nwhile(ON)\nendwhile()\n",
    );
    let temporary = project.path("../temporary");
    std::fs::create_dir(&temporary).unwrap();
    let mut command = project.command(&["verify"]);
    let mut child = command.env("TMPDIR", &temporary).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().contains("producer-configure")));
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(std::fs::read_dir(temporary).unwrap().count(), 0);
}
