//! `cmakelint graph` in each of its forms.

use serde_json::json;

use crate::scratch::Scratch;

const PROJECT: &str = r#"cmake_minimum_required(VERSION 3.20)
project(demo CXX)
option(WITH_ZIP "Read archives" OFF)
add_library(base STATIC base.cpp)
add_library(demo::base ALIAS base)
target_compile_definitions(base PUBLIC BASE)
if(WITH_ZIP)
  find_package(ZLIB REQUIRED)
  list(APPEND extra ZLIB::ZLIB)
endif()
target_link_libraries(base PRIVATE ${extra})
add_library(core SHARED core.cpp)
target_link_libraries(core PUBLIC demo::base)
add_library(top SHARED top.cpp)
target_link_libraries(top PRIVATE core base)
add_executable(test test.cpp)
target_link_libraries(test top)
install(TARGETS base core EXPORT demo)
install(EXPORT demo NAMESPACE demo:: DESTINATION lib/cmake/demo)
#--- CMakePresets.json
{"version": 3, "configurePresets": [{"name": "zip", "cacheVariables": {"WITH_ZIP": true}}]}
"#;

fn graph(arguments: &[&str]) -> String {
    let outcome = Scratch::new(PROJECT).run(&[&["graph"], arguments].concat());
    outcome.assert_says(0, "");
    outcome.stdout
}

#[test]
fn text_lists_one_targets_closure() {
    assert_eq!(
        graph(&["--target", "demo::base"]),
        "base (static library, alias demo::base, exported)
    private   ZLIB::ZLIB  if WITH_ZIP
    defines   BASE

export set demo (namespace demo::)
    base
"
    );
}

#[test]
fn json_has_the_raw_items_under_the_given_inputs() {
    let interface = |inputs: &[&str]| {
        let arguments = [&["graph", "--format", "json"], inputs].concat();
        Scratch::new(PROJECT).run(&arguments).json()["targets"]["base"]["interface_link"].clone()
    };
    let item = "$<LINK_ONLY:ZLIB::ZLIB>";
    assert_eq!(interface(&[]), json!([{"item": item, "when": "WITH_ZIP"}]));
    assert_eq!(interface(&["--preset", "zip"]), json!([{"item": item, "when": null}]));
    assert_eq!(interface(&["--defaults"]), json!([]));
}

#[test]
fn pictures_leave_out_tests_and_implied_links() {
    let picture = graph(&["--format", "mermaid"]);
    let arrows: Vec<_> = picture.lines().filter(|line| line.contains("->")).collect();
    assert_eq!(arrows, ["  n1 -.->|\"WITH_ZIP\"| n0", "  n2 --> n1", "  n3 -.-> n2"]);
    assert!(picture.contains("n2[\"core\"]:::exported") && !picture.contains("test"));
    assert_eq!(graph(&["--format", "dot", "--all"]).matches(" -> ").count(), 5);
}

#[test]
fn names_stay_text_in_every_format() {
    let scratch = Scratch::new(
        "project(p)\nadd_library(a a.c)\ntarget_link_libraries(a \"x\\\"]<b>\\\\\u{1b}[2J\")",
    );
    let output = |format| scratch.run(&["graph", "--format", format]).stdout;
    assert!(output("dot").contains(r#"label="x\"]<b>\\\\u{1b}[2J""#), "{}", output("dot"));
    assert!(output("mermaid").contains("[\"x#34;#93;#60;b#62;#92;"));
    assert!(!output("text").contains('\u{1b}'));
}

#[test]
fn why_gives_the_lines_of_each_link() {
    assert_eq!(
        graph(&["--why", "core", "ZLIB::ZLIB"]),
        "core -> base -> ZLIB::ZLIB  if WITH_ZIP

core links base (public)
    CMakeLists.txt:13: target_link_libraries(core PUBLIC demo::base)

base links ZLIB::ZLIB (private)  if WITH_ZIP
    CMakeLists.txt:9: list(APPEND extra ZLIB::ZLIB)
    CMakeLists.txt:11: target_link_libraries(base PRIVATE ${extra})
"
    );
    let scratch = Scratch::new(PROJECT);
    scratch.run(&["graph", "--why", "base", "core"]).assert_says(1, "does not link");
    scratch.run(&["graph", "--why", "cor", "base"]).assert_says(2, "did you mean `core`?");
}

#[test]
fn options_say_what_they_bring() {
    assert_eq!(
        graph(&["--options"]),
        "\
OPTION      DEFAULT  VALUE  BRINGS
(defaults)                  targets base, core, top
                            also builds test
WITH_ZIP    OFF      ON     requires ZLIB
"
    );
}

#[test]
fn text_works_out_the_expressions_in_definitions() {
    let project = Scratch::new(
        "cmake_minimum_required(VERSION 3.20)\nproject(a NONE)\noption(FAST \"\" OFF)\n\
         add_library(a INTERFACE)\ntarget_compile_definitions(a INTERFACE $<$<BOOL:${FAST}>:QUICK>)\n",
    );
    assert_eq!(
        project.run(&["graph"]).stdout,
        "a (interface library)\n    defines   QUICK  if FAST\n"
    );
}
