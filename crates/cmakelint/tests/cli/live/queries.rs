//! Hover, navigation, rename, completion and the other questions about a project.

use serde_json::{Value, json};

use super::client::{Client, array, text};
use crate::scratch::Scratch;

const TOP: &str = "CMakeLists.txt";
const HELPERS: &str = "cmake/helpers.cmake";

const PROJECT: &str = r#"cmake_minimum_required(VERSION 3.20)
project(demo C)
set(where cmake)
include(${where}/helpers.cmake)
demo_option(FAST "Go fast")
set(level low)
if(DEMO_FAST)
  set(level high)
endif()
make_library(NAME core SOURCES a.c)
make_library(NAME extra SOURCES a.c
  LINKS core)
target_compile_definitions(core PUBLIC LEVEL=${level})
configure_file(config.h.in config.h)
install(TARGETS core extra EXPORT demo)
install(EXPORT demo NAMESPACE Demo:: DESTINATION lib/cmake/demo FILE demo-config.cmake)
# here
#--- cmake/helpers.cmake
# Makes a static library.
function(make_library)
  cmake_parse_arguments(ARG "" NAME "SOURCES;LINKS" ${ARGN})
  add_library(${ARG_NAME} STATIC ${ARG_SOURCES})
  target_link_libraries(${ARG_NAME} PUBLIC ${ARG_LINKS})
endfunction()

function(demo_option suffix help)
  set(level 1)
  option(DEMO_${suffix} "${help} ${level}" OFF)
endfunction()

function(never_called first)
  set(flags QUIET LOUD)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "${flags}" "" "")
  make_library(${ARGN})
endfunction()
#--- config.h.in
#define LEVEL "@level@"
#--- a.c
int a;
"#;

fn opened(tree: &Scratch) -> Client<'_> {
    let mut client = Client::new(tree);
    client.open(TOP).settle();
    client
}

#[track_caller]
fn assert_hover(client: &mut Client, excerpt: &str, parts: &[&str]) {
    let hover = client.ask("hover", TOP, excerpt);
    let shown = text(&hover["contents"]["value"]);
    assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
}

/// Each as `FILE:LINE`.
fn places(client: &mut Client, method: &str, name: &str, excerpt: &str) -> Vec<String> {
    let found = client.ask(method, name, excerpt);
    let line = |place: &Value| place["range"]["start"]["line"].as_u64().unwrap() + 1;
    array(&found)
        .iter()
        .map(|place| format!("{}:{}", client.name(&place["uri"]), line(place)))
        .collect()
}

fn rename(client: &mut Client, excerpt: &str, name: &str) -> Value {
    let mut params = client.cursor(TOP, excerpt);
    params["newName"] = name.into();
    client.request("textDocument/rename", params)
}

fn fields<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    array(list).iter().map(|item| text(&item[key])).collect()
}

#[test]
fn hover_shows_what_evaluation_found() {
    let tree = Scratch::new(PROJECT);
    let client = &mut opened(&tree);
    let values = ["`low` when `NOT DEMO_FAST`", "`high` when `DEMO_FAST`", "CMakeLists.txt:8"];
    assert_hover(client, "=${le|vel}", &values);
    assert_hover(client, "demo_option(FA|ST", &["`DEMO_FAST`", "Go fast", "default `OFF`"]);
    let target = ["STATIC_LIBRARY", "installed as `Demo::extra`", "links `core`", "Consumers get"];
    assert_hover(client, "NAME ex|tra", &target);
    assert_hover(
        client,
        "make_lib|rary",
        &["Makes a static library.", "[NAME <value>] [SOURCES <values>...]"],
    );
    assert_hover(client, "target_compile_d|efinitions", &["(<target>", "since 3.0"]);
}

#[test]
fn definitions_lead_through_wrappers_and_computed_paths() {
    let tree = Scratch::new(PROJECT);
    let client = &mut opened(&tree);
    let mut definitions = |excerpt| places(client, "definition", TOP, excerpt);
    assert_eq!(definitions("make_lib|rary"), ["cmake/helpers.cmake:2"]);
    assert_eq!(definitions("(co|re PUBLIC"), ["CMakeLists.txt:10"]);
    assert_eq!(definitions("if(DEMO_|FAST"), ["CMakeLists.txt:5"]);
    assert_eq!(definitions("=${le|vel}"), ["CMakeLists.txt:6", "CMakeLists.txt:8"]);
    assert_eq!(definitions("/help|ers.cmake"), ["cmake/helpers.cmake:1"]);
}

#[test]
fn references_keep_a_functions_own_variable_apart() {
    let tree = Scratch::new(PROJECT);
    let client = &mut opened(&tree);
    let outer = ["CMakeLists.txt:6", "CMakeLists.txt:8", "CMakeLists.txt:13", "config.h.in:1"];
    assert_eq!(places(client, "references", TOP, "set(le|vel"), outer);
    let own = ["cmake/helpers.cmake:9", "cmake/helpers.cmake:10"];
    assert_eq!(places(client, "references", HELPERS, "set(le|vel"), own);
}

#[test]
fn rename_replaces_every_spelling_or_refuses() {
    let tree = Scratch::new(PROJECT);
    let client = &mut opened(&tree);
    for (excerpt, old, files) in [
        ("(co|re PUBLIC", "core", &[TOP][..]),
        ("make_lib|rary", "make_library", &[TOP, HELPERS]),
        ("set(le|vel", "level", &[TOP, "config.h.in"]),
    ] {
        let edit = rename(client, excerpt, "renamed");
        let expected =
            files.iter().map(|&name| (name.into(), tree.read(name).replace(old, "renamed")));
        assert_eq!(client.preview(&edit), expected.collect());
    }
    for (excerpt, name, reason) in [
        ("if(DEMO_|FAST", "x", "computed"),
        ("ins|tall", "x", "belongs to CMake"),
        ("(co|re PUBLIC", "extra", "already in use"),
        ("make_lib|rary", "two words", "not a valid name"),
    ] {
        assert!(
            text(&rename(client, excerpt, name)["error"]["message"]).contains(reason),
            "{excerpt}"
        );
    }
}

#[test]
fn completion_fits_the_place_in_a_half_typed_command() {
    let tree = Scratch::new(PROJECT);
    let client = &mut opened(&tree);
    for (typed, expected) in [
        ("make_l", "make_library"),
        ("TARGET_LINK_L", "TARGET_LINK_LIBRARIES"),
        ("make_library(NAME x LI", "LINKS"),
        ("never_called(1 LO", "LOUD"),
        ("never_called(1 SOU", "SOURCES"),
        ("target_sources(core PRI", "PRIVATE"),
        ("message(${lev", "level"),
        ("target_link_libraries(core PUBLIC ex", "extra"),
        ("set_target_properties(core PROPERTIES SOV", "SOVERSION"),
        ("find_package(ZL", "ZLIB"),
        ("include(${where}/hel", "helpers.cmake"),
        ("add_executable(x a", "a.c"),
        ("set(x $<BUILD_I", "BUILD_INTERFACE"),
    ] {
        let line = format!("\n{typed} # typing");
        client.replace(TOP, "\n# here", &line);
        let list = client.ask("completion", TOP, &format!("\n{typed}| # typing"));
        let labels = fields(&list["items"], "label");
        assert!(labels.contains(&expected), "{typed}: {labels:?}");
        client.replace(TOP, &line, "\n# here");
    }
}

#[test]
fn signature_help_follows_the_keywords() {
    let tree = Scratch::new(PROJECT);
    let client = &mut opened(&tree);
    let help = client.ask("signatureHelp", TOP, "LINKS co|re");
    let active = help["activeParameter"].as_u64().unwrap() as usize;
    assert_eq!(help["signatures"][0]["parameters"][active]["label"], "[LINKS <values>...]");
    let help = client.ask("signatureHelp", TOP, "install(EXPORT |demo");
    assert!(text(&help["signatures"][0]["label"]).starts_with("install(EXPORT "));
}

#[test]
fn symbols_folds_and_links() {
    let tree = Scratch::new(PROJECT);
    let client = &mut opened(&tree);
    let outline = client.ask("documentSymbol", TOP, "|");
    assert_eq!(fields(&outline, "name"), ["where", "DEMO_FAST", "level", "core", "extra"]);
    assert_eq!(
        fields(&client.request("workspace/symbol", json!({"query": "mklib"})), "name"),
        ["make_library"]
    );
    let folds = client.ask("foldingRange", TOP, "|");
    assert_eq!(folds, json!([{"startLine": 6, "endLine": 7}, {"startLine": 10, "endLine": 11}]));
    let links = client.ask("documentLink", TOP, "|");
    assert_eq!(fields(&links, "target"), [client.uri(HELPERS), client.uri("config.h.in")]);
}

#[test]
fn answers_follow_the_text_while_it_does_not_parse() {
    let tree = Scratch::new(PROJECT);
    let client = &mut opened(&tree);
    client.replace(TOP, "set(where", "function(\n\nset(where").settle();
    assert_eq!(places(client, "definition", TOP, "(co|re PUBLIC"), ["CMakeLists.txt:12"]);
    assert_hover(client, "=${le|vel}", &["`high`", "CMakeLists.txt:10"]);
}

#[test]
fn no_place_in_a_broken_file_makes_a_request_fail() {
    let tree = Scratch::new(PROJECT);
    let client = &mut opened(&tree);
    let broken = "${é}@ f(\"😀 $<A:${\nfunction()\nset()\nmacro(m a\n#[[x]] if(a::b \\\n$<:[=[";
    client.replace(TOP, "# here\n", broken).settle();
    for (at, _) in broken.char_indices().chain([(broken.len(), ' ')]) {
        let excerpt = format!("{}|{}", &broken[..at], &broken[at..]);
        for method in [
            "hover",
            "definition",
            "references",
            "completion",
            "signatureHelp",
            "codeAction",
            "documentSymbol",
            "foldingRange",
        ] {
            assert!(
                client.ask(method, TOP, &excerpt).get("error").is_none(),
                "{method}: {excerpt}"
            );
        }
    }
}
