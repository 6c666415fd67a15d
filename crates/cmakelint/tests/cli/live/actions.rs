//! Code actions, from a small client and from a real Neovim.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::client::{Client, array, text};
use super::{FLAWED, project};
use crate::scratch::{Outcome, Scratch};

const TOP: &str = "CMakeLists.txt";

/// The first action at a place whose kind or title starts with `wanted`.
#[track_caller]
fn action(client: &mut Client, excerpt: &str, wanted: &str) -> Value {
    let actions = client.ask("codeAction", TOP, excerpt);
    let is_wanted = |action: &&Value| {
        ["kind", "title"].iter().any(|key| text(&action[key]).starts_with(wanted))
    };
    array(&actions).iter().find(is_wanted).unwrap_or_else(|| panic!("{actions:#}")).clone()
}

/// Chooses an action as a capable editor does, and saves the result.
#[track_caller]
fn perform(tree: &Scratch, excerpt: &str, wanted: &str) {
    let mut client = Client::new(tree);
    client.open(TOP).settle();
    let chosen = action(&mut client, excerpt, wanted);
    let resolved = client.request("codeAction/resolve", chosen);
    for (name, content) in client.preview(resolved.get("edit").unwrap_or(&resolved)) {
        tree.write(name, content);
    }
}

#[test]
fn a_quick_fix_mends_one_finding_and_a_suppression_hides_one() {
    let tree = project(&format!("{FLAWED}add_compile_options(-DOTHER)\n"));
    perform(&tree, "-DF|LAW", "quickfix");
    assert!(tree.read(TOP).contains("add_compile_definitions(FLAW)"));
    assert_eq!(tree.found(&[]).len(), 1);
    perform(&tree, "-DO|THER", "Suppress");
    assert!(tree.read(TOP).contains("-DOTHER") && tree.found(&[]).is_empty());
}

#[test]
fn fix_all_does_what_the_command_line_does_in_all_files() {
    let files =
        format!("{FLAWED}include(more.cmake)\n#--- more.cmake\nadd_compile_options(-DMORE)\r\n");
    let [edited, fixed] = [project(&files), project(&files)];
    perform(&edited, "|project", "source.fixAll");
    fixed.run(&["--fix"]);
    assert!(fixed.read("more.cmake").contains("definitions"));
    for name in [TOP, "more.cmake"] {
        assert_eq!(edited.read(name), fixed.read(name));
    }
}

#[test]
fn packaging_is_generated_as_on_the_command_line() {
    let tree = project("");
    tree.write(TOP, tree.read(TOP).replace("demo C", "demo VERSION 1.0 LANGUAGES C"));
    assert_eq!(tree.run(&["generate", "--check"]).status, 1);
    perform(&tree, "|project", "source.generatePackaging");
    assert_eq!(tree.run(&["generate", "--check"]).status, 0);
}

#[test]
fn an_editor_that_cannot_resolve_gets_edits_and_commands() {
    let tree = project(FLAWED);
    let mut client = Client::with(&tree, &[""], json!({}));
    client.open(TOP).settle();
    let fix = action(&mut client, "-DF|LAW", "quickfix");
    let command = action(&mut client, "-DF|LAW", "source.fixAll")["command"].clone();
    client.request("workspace/executeCommand", command);
    assert_eq!(client.preview(&client.asked[0]["params"]["edit"]), client.preview(&fix["edit"]));
}

#[test]
fn neovim_shows_and_fixes_a_finding() {
    let tree = project(FLAWED);
    let plugin = Path::new(env!("CARGO_MANIFEST_DIR")).join("editors/neovim");
    let mut neovim = Command::new("nvim");
    neovim.args([
        "--headless",
        "--clean",
        "-n",
        "--cmd",
        "lua vim.opt.runtimepath:append(vim.env.PLUGIN)",
    ]);
    neovim
        .args(["-c", "lua dofile(vim.env.PLUGIN .. '/test/quick_fix.lua')"])
        .current_dir(tree.path(""));
    neovim
        .env("PLUGIN", plugin)
        .env("CMAKELINT", env!("CARGO_BIN_EXE_cmakelint"))
        .env("HOME", tree.path(".."));
    let outcome = Outcome::of(&mut neovim);
    assert!(
        outcome.status == 0 && tree.read(TOP).contains("add_compile_definitions(FLAW)"),
        "{outcome:#?}"
    );
}
