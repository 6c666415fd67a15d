//! Presets and caches, as files on disk.

use std::fs;

use super::*;

/// The entries as `NAME=VALUE`, or the error, with `<dir>` for the project's directory.
fn resolve(files: &[(&str, &str)], inputs: impl Fn(&Path) -> Inputs) -> String {
    let temporary = tempfile::tempdir().unwrap();
    let root = temporary.path().join("project");
    for (name, text) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    let text = match inputs(&root).resolve(&root, &root) {
        Ok(resolved) => resolved
            .defines
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect::<Vec<_>>()
            .join(" "),
        Err(error) => error.to_string(),
    };
    text.replace(root.to_str().unwrap(), "<dir>")
}

fn preset(_: &Path) -> Inputs {
    Inputs { preset: Some("p".to_owned()), ..Inputs::default() }
}

#[test]
fn presets_inherit_across_files_and_leave_the_environment_open() {
    let base = r#"{"version": 6, "configurePresets": [
        {"name": "a", "hidden": true, "toolchainFile": "t", "environment": {"E": "${presetName}$"},
         "cacheVariables": {"A": "a", "GONE": "a", "DIR": "${fileDir}"}},
        {"name": "b", "cacheVariables": {"A": "b", "B": {"type": "BOOL", "value": true}}}]}"#;
    let user = "\u{feff}{\"version\": 6, // Comments are fine.\r\n".to_owned()
        + r#""configurePresets": [{"name": "p", "inherits": ["a", "b"], "cacheVariables":
        {"GONE": null, "E": "$env{E}", "REAL": "$env{PATH}", "PARENT": "$penv{E}"}}]}"#;
    let files = [
        ("CMakePresets.json", r#"{"version": 6, "include": ["cmake/base.json"]}"#),
        ("cmake/base.json", base),
        ("CMakeUserPresets.json", &user),
    ];
    assert_eq!(resolve(&files, preset), "A=a B=TRUE CMAKE_TOOLCHAIN_FILE=<dir>/t DIR=<dir> E=p$");
}

#[test]
fn unusable_presets_say_why() {
    for (member, expected) in [
        (r#""configurePresets": [{"name": "q"}]"#, "`p` does not exist; to choose from: q"),
        (r#""configurePresets": [{"name": "p", "hidden": true}]"#, "is hidden"),
        (r#""configurePresets": [{"name": "p"}, {"name": "p"}]"#, "defined twice"),
        (r#""configurePresets": [{"name": "p", "inherits": "p"}]"#, "inherits from itself"),
        (r#""configurePresets": [{"name": "p", "inherits": "x"}]"#, "`x`, which does not exist"),
        (r#""configurePresets": [{"name": "p", "cacheVariables": {"A": 1}}]"#, "must be a string"),
        (r#""configurePresets": [{"name": "p", "toolchainFile": "${x}"}]"#, "no macro `${x}`"),
        (
            r#""configurePresets": [{"name": "p", "toolchainFile": "$env{A}", "environment": {"A": "$env{A}"}}]"#,
            "refers to itself",
        ),
        (r#""include": ["CMakePresets.json"]"#, "includes itself"),
        (r#""include": ["../outside.json"]"#, "outside the repository"),
        (r#""include": ["$penv{HOME}/a.json"]"#, "depends on the environment"),
        ("\n\"include\" []", "line 2"),
    ] {
        let text = format!(r#"{{"version": 7, {member}}}"#);
        let error = resolve(&[("CMakePresets.json", &text), ("../outside.json", "{}")], preset);
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_cache_gives_decisions_and_checks_and_definitions_win() {
    let cache = "# Header\r\n//Help\r\nA:BOOL=ON\r\nB:STRING='x '\n\"C:D\":STRING=c\nZ:FILEPATH=libz.so\nFLAGS:STRING=-g -I/p\n\
        p_SOURCE_DIR:STATIC=/p\n//Have include a.h\nHAVE_A:INTERNAL=1\nSTATE:INTERNAL=1\n";
    let inputs = |root: &Path| Inputs {
        build_dir: Some(root.join("build")),
        defines: vec![definition("A:BOOL=OFF").unwrap()],
        ..Inputs::default()
    };
    assert_eq!(resolve(&[("build/CMakeCache.txt", cache)], inputs), "A=OFF B=x  C:D=c HAVE_A=1");
    assert!(resolve(&[("build/other", "")], inputs).contains("configure that build directory"));
    let foreign = [("build/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=/")];
    assert!(resolve(&foreign, inputs).contains("another project"));
}
