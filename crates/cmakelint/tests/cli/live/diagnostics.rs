//! The server's life, and the diagnostics that it publishes.

use serde_json::{Value, json};

use super::client::{Client, text};
use super::{FLAWED, HEADER, RULE, project};
use crate::scratch::Scratch;

const TOP: &str = "CMakeLists.txt";

#[test]
fn exits_with_success_only_after_shutdown() {
    let tree = project("");
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let mut client = Client::new(&tree);
        if shuts_down {
            assert_eq!(client.request("shutdown", Value::Null), Value::Null);
        }
        client.notify("exit", Value::Null);
        // Standard input stays open, as it does under most editors.
        let _input = client.process.child.stdin.take();
        assert_eq!(client.process.exit_code(), Some(code));
    }
}

#[test]
fn an_unsaved_edit_raises_and_clears_findings_in_an_unopened_file() {
    let tree = project(&format!("# here\n#--- flags.cmake\n{FLAWED}"));
    let mut client = Client::new(&tree);
    assert_eq!(client.open(TOP).settle(), [""; 0]);
    let found = client.replace(TOP, "# here", "include(flags.cmake)").settle();
    assert_eq!(found, [format!("flags.cmake:1 {RULE}")]);
    client.close(TOP);
    client.wait_until(|client| client.found().is_empty());
}

#[test]
fn a_finding_has_its_settings_chain_and_explanation() {
    let tree = project(
        "option(FAST \"\" OFF)\nset(flag -DFLAW)\nif(FAST)\nadd_compile_options(${flag})\nendif()\n",
    );
    let mut client = Client::new(&tree);
    assert_eq!(client.open(TOP).settle(), tree.found(&[]));
    let diagnostic = &client.published[TOP]["diagnostics"][0];
    assert!(text(&diagnostic["message"]).contains("-DFAST=ON"), "{diagnostic}");
    assert_eq!(diagnostic["relatedInformation"][0]["location"]["range"]["start"]["line"], 5);
    let hover = client.ask("hover", TOP, "-DF|LAW");
    assert!(text(&hover["contents"]["value"]).contains(RULE));
}

#[test]
fn columns_are_in_the_agreed_encoding() {
    let tree = project("add_compile_options(#[[é😀]] -DFLAW)\n");
    for (encoding, column) in [("utf-16", 29), ("utf-8", 32)] {
        let mut client =
            Client::with(&tree, &[""], json!({"general": {"positionEncodings": [encoding]}}));
        client.open(TOP).settle();
        assert_eq!(client.published[TOP]["diagnostics"][0]["range"]["start"]["character"], column);
    }
}

#[test]
fn a_burst_of_edits_ends_with_the_last_version() {
    let tree = project("add_compile_options(#[[😀]] -DN0)\n");
    let mut client = Client::new(&tree);
    client.open(TOP);
    for number in 0..50 {
        client.replace(TOP, &format!("-DN{number}"), &format!("-DN{}", number + 1));
    }
    client.settle();
    assert!(text(&client.published[TOP]["diagnostics"][0]["message"]).contains("N50"));
}

#[test]
fn a_half_typed_command_raises_only_its_syntax_error() {
    let tree = project(&format!(
        "{FLAWED}# here\nfunction(helper)\nendfunction()\ninclude(use.cmake)\n#--- use.cmake\nhelper()\n"
    ));
    let mut client = Client::new(&tree);
    client.open(TOP).settle();
    let found = client.replace(TOP, "function(helper)", "function(hel").settle();
    let is_expected = |found: &String| found.ends_with("syntax-error") || found.ends_with(RULE);
    assert!(
        found.iter().all(is_expected) && found.contains(&format!("{TOP}:5 syntax-error")),
        "{found:?}"
    );
    let found = client.replace(TOP, "function(hel", "function(help)").settle();
    assert!(found.contains(&"use.cmake:1 unknown-command".into()), "{found:?}");
}

#[test]
fn in_a_large_project_the_text_is_judged_before_the_analysis() {
    let long_loop = "foreach(round RANGE 9000)\nset(last ${round})\nendforeach()\n";
    let tree = project(&format!("# here\n{FLAWED}{long_loop}"));
    let mut client = Client::new(&tree);
    client.open(TOP).settle();
    let found = client.replace(TOP, "# here", "# one\n# two").settle();
    assert_eq!(found, [format!("{TOP}:5 {RULE}")]);
    let found = client.replace(TOP, "# two", "\nendif()").settle();
    assert_eq!(found, [format!("{TOP}:5 syntax-error"), format!("{TOP}:6 {RULE}")]);
    assert_eq!(client.replace(TOP, "endif()", "").settle(), [format!("{TOP}:6 {RULE}")]);
    let found = client.replace(TOP, "# one", "add_compile_options(-DNEW)\n# one").settle();
    assert_eq!(found, [format!("{TOP}:3 {RULE}"), format!("{TOP}:7 {RULE}")]);
    client.replace(TOP, "add_compile_options(-DNEW)\n# one", "absent()");
    client.wait_until(|client| client.found().contains(&format!("{TOP}:3 unknown-command")));
}

#[test]
fn several_roots_nested_projects_and_lone_files() {
    let flawed = format!("{HEADER}{FLAWED}add_executable(demo main.c)\n");
    let tree = Scratch::new(&format!(
        "#--- a/{TOP}\n{flawed}#--- a/example/{TOP}\n{flawed}#--- b/{TOP}\n{flawed}#--- lone.cmake\nif(\n"
    ));

    let mut client = Client::with(&tree, &["a", "b"], json!({}));
    client.open("a/example/CMakeLists.txt").open("lone.cmake").settle();
    let files = |client: &Client| {
        let mut files: Vec<_> = client
            .found()
            .iter()
            .map(|found| found.split(':').next().unwrap().to_owned())
            .collect();
        files.dedup();
        files
    };
    assert_eq!(
        files(&client),
        ["a/CMakeLists.txt", "a/example/CMakeLists.txt", "b/CMakeLists.txt", "lone.cmake"]
    );
    let event = json!({"added": [], "removed": [client.folder("b")]});
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    client.wait_until(|client| files(client).len() == 3);
}

#[test]
fn follows_the_disk_and_the_settings_by_itself() {
    let tree = project("include(extra/flags.cmake OPTIONAL)\n");
    let mut client = Client::new(&tree);
    client.open(TOP).settle();
    tree.write("extra/flags.cmake", FLAWED);
    client.wait_until(|client| client.found() == [format!("extra/flags.cmake:1 {RULE}")]);
    tree.write("cmakelint.toml", format!("ignore = ['{RULE}']"));
    client.wait_until(|client| client.found().is_empty());
    tree.write("cmakelint.toml", "\nignore = [");
    client.wait_until(|client| client.found() == ["cmakelint.toml:2 -"]);
}
