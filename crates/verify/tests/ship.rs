//! Ships small packages with real CMake.

use std::fs;
use std::process::Command;
use std::sync::atomic::Ordering;

use cmakelint_verify::{Error, Proof, Runner, Shipment, Step};

const LIBRARY: &str = r#"
cmake_minimum_required(VERSION 3.16)
project(Wren VERSION 1.0 LANGUAGES C)
file(WRITE ${PROJECT_SOURCE_DIR}/wren.c "double cos(double); double wren(double x) { return cos(x); }")
add_library(wren STATIC wren.c)
install(TARGETS wren EXPORT wren DESTINATION lib)
install(EXPORT wren NAMESPACE Wren:: FILE WrenConfig.cmake DESTINATION lib/cmake/Wren)
"#;

fn prove(listfile: &str, runner: Runner) -> Result<Proof, Error> {
    let project = tempfile::tempdir().expect("a temporary directory");
    fs::write(project.path().join("CMakeLists.txt"), listfile).expect("a listfile");
    let shipment = Shipment { source: project.path().into(), runner, ..Shipment::default() };
    let proof = shipment.ship()?.prove();
    assert!(!project.path().join("wren.c").exists(), "the sources were written to");
    proof
}

fn with_pkg_config(private: &str) -> String {
    format!(
        r#"{LIBRARY}
        target_link_libraries(wren PRIVATE m)
        file(WRITE wren.pc "Name: wren\nDescription: d\nVersion: 1\nLibs.private: {private}\n"
          "Libs: -L${{CMAKE_INSTALL_PREFIX}}/lib -lwren\n")
        install(FILES wren.pc DESTINATION lib/pkgconfig)"#
    )
}

fn assert_fails(listfile: &str, expected: Step, cause: &str) {
    match prove(listfile, Runner::default()) {
        Err(Error::Failed { step, output }) => {
            assert!(step == expected && output.contains(cause), "{step}: {output}");
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn proves_each_target_and_module() {
    let proof = prove(&with_pkg_config("-lm"), Runner::default()).unwrap();
    assert_eq!(Vec::from_iter(proof.targets), ["Wren::wren"]);
    assert_eq!(proof.modules, ["wren"]);
    assert_eq!(proof.notes, ["wren.pc names its prefix, which was rewritten"]);
}

#[test]
fn a_private_library_missing_from_the_pc_file_fails() {
    assert_fails(&with_pkg_config(""), Step::ConsumerBuild, "cos");
}

#[test]
fn a_helper_target_that_the_consumer_lacks_fails() {
    let helper =
        "add_library(helper INTERFACE IMPORTED)\ntarget_link_libraries(wren PUBLIC helper m)";
    assert_fails(&format!("{LIBRARY}{helper}"), Step::ConsumerBuild, "-lhelper");
}

#[test]
fn an_absolute_destination_stays_in_the_temporary_directory() {
    let outside = tempfile::tempdir().unwrap();
    let listfile = format!(
        "cmake_minimum_required(VERSION 3.16)\nproject(P NONE)\n\
         install(FILES CMakeLists.txt DESTINATION {})",
        outside.path().display()
    );
    assert!(matches!(prove(&listfile, Runner::default()), Err(Error::NoPackage)));
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
}

#[test]
fn a_missing_cmake_is_named() {
    let runner = Runner { cmake: "no-such-cmake".into(), ..Runner::default() };
    assert!(matches!(prove(LIBRARY, runner), Err(Error::NoCmake(_))));
}

#[test]
fn an_interrupt_stops_a_running_step() {
    let signals = tempfile::tempdir().unwrap();
    let started = signals.path().join("started");
    let endless = format!(
        "file(WRITE {} \"${{CMAKE_BINARY_DIR}}\")\nwhile(ON)\nendwhile()",
        started.display()
    );
    let endless = format!("cmake_minimum_required(VERSION 3.16)\n{endless}");
    let runner = Runner::default();
    let interrupted = runner.interrupted.clone();
    let shipping = std::thread::spawn(move || prove(&endless, runner));
    let build = loop {
        match fs::read_to_string(&started) {
            Ok(build) if !build.is_empty() => break build,
            _ => assert!(!shipping.is_finished()),
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    };
    interrupted.store(true, Ordering::Relaxed);
    assert!(matches!(shipping.join().unwrap(), Err(Error::Interrupted)));
    assert!(!fs::exists(build).unwrap());
}

#[test]
fn the_header_of_a_library_must_be_reached_and_whole() {
    let with = |header: &str, interface: &str| {
        format!(
            "{LIBRARY}target_link_libraries(wren PRIVATE m)
            target_include_directories(wren INTERFACE {interface})
            file(WRITE wren.h \"{header}\")
            install(FILES wren.h DESTINATION include/wren)"
        )
    };
    let reaching = "$<INSTALL_INTERFACE:include>";
    prove(&with("", reaching), Runner::default()).unwrap();
    assert_fails(&with("", ""), Step::ConsumerBuild, "nothing reaches the header of wren");
    assert_fails(&with("#include <left.h>", reaching), Step::ConsumerBuild, "left.h");
}

#[test]
fn the_project_sees_its_history_but_cannot_change_it() {
    let project = tempfile::tempdir().unwrap();
    let listfile = "cmake_minimum_required(VERSION 3.19)\nproject(P NONE)
        foreach(task IN ITEMS describe\\;--tags tag\\;changed)
          execute_process(COMMAND git ${task} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
            COMMAND_ERROR_IS_FATAL ANY)
        endforeach()";
    fs::write(project.path().join("CMakeLists.txt"), listfile).unwrap();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        git.args(arguments.split(' ')).current_dir(&project).output().unwrap().stdout
    };
    for arguments in ["init", "add .", "commit -m first", "tag v1"] {
        git(arguments);
    }
    Shipment { source: project.path().into(), ..Shipment::default() }.ship().unwrap();
    assert_eq!(git("tag"), b"v1\n");
}
