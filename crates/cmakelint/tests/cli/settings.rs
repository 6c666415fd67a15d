//! The settings file, suppression comments and the baseline.

use std::fs;

use crate::samples::{DEFINITION, HEAD, MISSING_DEPENDENCY, NONE, PACKAGE, UNKNOWN_COMMAND};
use crate::scratch::{Outcome, Scratch};

fn configured(project: &str, settings: impl AsRef<[u8]>) -> Scratch {
    let tree = Scratch::new(project);
    tree.write("cmakelint.toml", settings);
    tree
}

#[test]
fn mistakes_are_named_with_their_line_and_the_nearest_name() {
    for (settings, words) in [
        (
            &b"\nrelocateable = false"[..],
            "cmakelint.toml:2: unknown key `relocateable`; did you mean `relocatable`?",
        ),
        (
            b"[package]\nnamspace = ''",
            "cmakelint.toml:2: unknown key `namspace`; did you mean `namespace`?",
        ),
        (
            b"\n\nignore = ['unknwn-command']",
            "cmakelint.toml:3: unknown rule `unknwn-command`; did you mean `unknown-command`?",
        ),
        (
            b"[severity]\nstile = 'error'",
            "cmakelint.toml:2: unknown rule `stile`; did you mean `style`?",
        ),
        (b"exclude = ['{a']", "cmakelint.toml"),
        (b"\xff\xfea\0", "UTF-16"),
    ] {
        configured(HEAD, settings).run(&[]).assert_says(2, words);
    }
}

#[test]
fn flags_beat_the_file_which_is_found_upwards() {
    let tree = configured(PACKAGE, b"\xef\xbb\xbf# caf\xe9\r\nignore = ['export']\r\n");
    assert_eq!(tree.found(&[]), [UNKNOWN_COMMAND]);
    assert_eq!(Outcome::of(tree.command(&[]).current_dir(tree.path("src"))).status, 0);
    assert_eq!(tree.found(&["--select", "export-missing-dependency"]), [MISSING_DEPENDENCY]);
    assert_eq!(tree.found(&["--ignore", "unknown-command"]), NONE);
}

#[test]
fn inputs_and_paths_narrow_the_findings() {
    for settings in [
        "[inputs.define]\nDEMO_EXTRA = false",
        "exclude = ['Extra.cmake']",
        "[per-path-ignores]\n'cmake/' = ['unknown-command']",
    ] {
        assert_eq!(configured(PACKAGE, settings).found(&[]), [MISSING_DEPENDENCY], "{settings}");
    }
    let tree = configured(PACKAGE, "[inputs.define]\nDEMO_EXTRA = false");
    assert_eq!(tree.found(&["-DDEMO_EXTRA=ON"]).len(), 2);
}

#[test]
fn severities_decide_what_fails() {
    let tree = configured(PACKAGE, "[severity]\nall = 'warning'");
    tree.run(&[]).assert_says(1, "2 warnings");
    tree.run(&["--fail-on", "error"]).assert_says(0, "2 warnings");
    tree.write(
        "cmakelint.toml",
        "fail-on = 'error'\n[severity]\nunknown-command = 'error'\nall = 'warning'",
    );
    tree.run(&[]).assert_says(1, "1 error and 1 warning");
}

#[test]
fn comments_silence_a_line_a_command_or_a_file() {
    let options = |text: &str| {
        let text = text.replace("SAY", "# cmakelint: ignore[definition-in-options] for a reason");
        Scratch::new(&DEFINITION.replace("target_compile_options(demo PRIVATE -DDEMO)", &text))
            .found(&[])
    };
    for text in [
        "target_compile_options(demo PRIVATE -DA) SAY",
        "SAY\n\ntarget_compile_options(demo\n  PRIVATE -DA)",
        "target_compile_options(demo PRIVATE\n  -DA\n) SAY",
        "target_compile_options(demo PRIVATE\n  SAY\n  -DA\n)",
        "set(flags -DA)\ntarget_compile_options(demo PRIVATE ${flags}) SAY",
        "target_compile_options(demo PRIVATE -DA)\n# cmakelint: ignore-file[definition-in-options]",
    ] {
        assert_eq!(options(text), NONE, "{text}");
    }
    let elsewhere = options("SAY\nset(a)\ntarget_compile_options(demo PRIVATE -DA)");
    assert_eq!(
        elsewhere,
        ["CMakeLists.txt:4 unused-suppression", "CMakeLists.txt:6 definition-in-options"]
    );
}

#[test]
fn a_needless_comment_is_reported_only_where_that_is_certain() {
    let rule = &cmakelint_workspace::suppression::RULE;
    let tree = Scratch::new(rule.bad);
    assert_eq!(tree.found(&[]), ["CMakeLists.txt:2 unused-suppression"]);
    assert_eq!(tree.found(&["--defaults"]), NONE);
    assert_eq!(tree.found(&["--ignore", "syntax-error"]), NONE);
    tree.run(&["--fix"]).assert_says(0, "Fixed 1 finding");
    assert_eq!(tree.read("CMakeLists.txt"), rule.good);
    let misspelt = Scratch::new(&format!("{HEAD}# cmakelint: ignore[sintax-error]\n")).run(&[]);
    assert!(misspelt.stdout.contains("did you mean `syntax-error`?"), "{misspelt:#?}");
}

#[test]
fn a_baseline_survives_moved_lines_and_a_renamed_checkout() {
    let tree = Scratch::new(PACKAGE);
    tree.run(&["--write-baseline"]).assert_says(0, "cmakelint-baseline.json accepts 2 findings");
    tree.write("src/CMakeLists.txt", format!("\r\n\r\n{}", tree.read("src/CMakeLists.txt")));
    tree.write("cmake/Extra.cmake", "if(ENV{CI})\nendif()\n  no_such_command()\n");
    fs::rename(tree.path(""), tree.path("").with_file_name("renamed")).unwrap();
    fs::create_dir(tree.path("")).unwrap();
    assert_eq!(tree.found(&["../renamed"]), ["../renamed/cmake/Extra.cmake:1 constant-condition"]);
}

#[test]
fn an_accepted_finding_does_not_hide_a_new_one_that_folds_into_it() {
    let tree = configured(
        &format!("{HEAD}include_directories(a)\ninclude_directories(b)\n"),
        "select = ['modern']",
    );
    assert_eq!(tree.found(&[]), ["CMakeLists.txt:3 directory-wide-command"]);
    tree.run(&["--write-baseline"]).assert_says(0, "accepts 2 findings");
    tree.write("CMakeLists.txt", tree.read("CMakeLists.txt") + "include_directories(c)\n");
    assert_eq!(tree.found(&[]), ["CMakeLists.txt:5 directory-wide-command"]);
}

#[test]
fn pruning_drops_only_what_is_known_to_be_gone() {
    let tree = Scratch::new(PACKAGE);
    let run =
        |arguments: &[&str]| tree.run(&[arguments, &["--baseline", "../accepted.json"]].concat());
    run(&[]).assert_says(2, "--write-baseline");
    run(&["--write-baseline"]).assert_says(0, "accepts 2 findings");
    tree.write("cmake/Extra.cmake", "another_unknown()\n");
    run(&["--prune-baseline", "src"]).assert_says(0, "accepts 2 findings");
    run(&["--prune-baseline", "--select", "export"]).assert_says(0, "accepts 2 findings");
    run(&["--prune-baseline"]).assert_says(1, "accepts 1 finding");
    tree.write("../accepted.json", "\u{feff}{\"version\": 2}");
    run(&[]).assert_says(2, "format version 2");
}
