//! The output formats, and that a project's text stays text in them.

use serde_json::json;

use crate::samples::{DEFINITION, PACKAGE};
use crate::scratch::{Outcome, Scratch};

#[test]
fn people_get_the_source_the_settings_and_the_remedy() {
    let tree = Scratch::new(PACKAGE);
    let report = tree.run(&[]).stdout;
    for part in [
        "error[unknown-command]",
        "--> cmake/Extra.cmake:1:1",
        "1 | no_such_command()",
        "-DDEMO_EXTRA=ON",
        "= help: ",
        "(--fix)",
    ] {
        assert!(report.contains(part), "{part} is not in:\n{report}");
    }
    let is_coloured = |name, value| {
        Outcome::of(tree.command(&[]).env("CLICOLOR_FORCE", "1").env(name, value))
            .stdout
            .contains('\x1b')
    };
    assert!(
        !report.contains('\x1b') && is_coloured("TERM", "xterm") && !is_coloured("NO_COLOR", "1")
    );
}

#[test]
fn each_format_has_the_place() {
    let tree = Scratch::new("set(\u{e9}) x()\n");
    let output = |format| tree.run(&["--select", "syntax-error", "--format", format]);
    let message = "a command must start on a line of its own";
    assert_eq!(
        output("concise").stdout,
        format!("CMakeLists.txt:1:8: error[syntax-error]: {message}\n")
    );
    assert_eq!(
        output("github").stdout,
        format!(
            "::error file=CMakeLists.txt,line=1,endLine=1,col=8,endColumn=9,title=syntax-error::{message}\n"
        )
    );
    assert_eq!(
        output("gitlab").json()[0]["location"],
        json!({"path": "CMakeLists.txt", "lines": {"begin": 1, "end": 1}})
    );
    assert!(
        output("junit").stdout.contains("<testcase name=\"syntax-error at CMakeLists.txt:1:8\"")
    );
    let finding = &output("json").json()["findings"][0];
    assert_eq!(
        [&finding["column"], &finding["end_column"], &finding["fixable"]],
        [&json!(8), &json!(9), &json!(null)]
    );
}

#[test]
fn sarif_has_fixes_notes_and_fingerprints_that_moved_lines_keep() {
    let tree = Scratch::new(&DEFINITION.replace(
        "target_compile_options(demo PRIVATE -DDEMO)",
        "set(flags -DDEMO)\ntarget_compile_options(demo PRIVATE ${flags})",
    ));
    let result = || tree.run(&["--format", "sarif"]).json()["runs"][0]["results"][0].take();
    let before = result();
    assert_eq!(before["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 5);
    tree.write("CMakeLists.txt", format!("\n{}", tree.read("CMakeLists.txt")));
    assert_eq!(result()["partialFingerprints"], before["partialFingerprints"]);

    let log = Scratch::new(DEFINITION).run(&["--format", "sarif"]).json();
    let change = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "CMakeLists.txt");
    assert_eq!(change["replacements"][0]["deletedRegion"]["startLine"], 4);
}

#[cfg(unix)]
#[test]
fn a_projects_text_stays_text() {
    let tree = Scratch::new("");
    let name = "::warning::\n::error::<&\x1b[2J,.cmake";
    tree.write(name, "\x1b[31m\u{9b}\u{202e} ##[error] \r::error::x\n");
    for format in ["human", "concise", "github", "junit", "pypi"] {
        let Outcome { status, stdout, .. } =
            tree.run(&["--select", "syntax-error", "--format", format]);
        assert_eq!(status, 1);
        assert!(
            !stdout.contains(['\x1b', '\u{9b}', '\u{202e}', '\r']) && !stdout.contains("##["),
            "{stdout}"
        );
        let commands = stdout.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, usize::from(format == "github"), "{stdout}");
        assert!(format != "junit" || !stdout.contains("<&"), "{stdout}");
    }
}

#[test]
fn a_very_long_line_gives_a_short_report() {
    let long = "X".repeat(100_000);
    let project = Scratch::new(&format!(
        "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_library(a a.c)\n\
         target_compile_options(a PRIVATE -W{long} -D{long} -W{long})\n#--- a.c\n"
    ));
    for format in ["human", "concise", "github"] {
        let report = project.run(&["--format", format]).stdout;
        assert!(
            report.contains("definition-in-options") && report.len() < 5000,
            "{}",
            report.len()
        );
        assert!(report.contains("100037"), "the column is lost: {report}");
    }
}
