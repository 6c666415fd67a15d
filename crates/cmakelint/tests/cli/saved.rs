//! Files as people save them give the same findings, and fixes in their own style.

use std::fs;

use crate::cases::assert_all;
use crate::samples::{DEFINITION, MISSING_DEPENDENCY, PACKAGE};
use crate::scratch::{Outcome, Scratch};

/// A way to save a text, and the way back.
type Manner = (&'static str, fn(&str) -> Vec<u8>, fn(&str) -> String);

const MANNERS: [Manner; 4] = [
    (
        "CRLF",
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\0").replace("\r\0", "\n"),
    ),
    (
        "mixed line ends",
        |text| text.replacen('\n', "\r\n", 3).into(),
        |text| text.replace('\r', ""),
    ),
    ("no final line end", |text| text.trim_end().into(), str::to_owned),
    (
        "a mark and Latin-1",
        |text| [b"\xef\xbb\xbf", text.as_bytes(), b"# caf\xe9\n"].concat(),
        |text| text.replacen('\u{feff}', "", 1).replacen("# caf\u{fffd}\n", "", 1),
    ),
];

/// The names of the tree's listfiles and templates of them.
fn listfiles(tree: &Scratch) -> Vec<String> {
    let entries = walkdir::WalkDir::new(tree.path("")).sort_by_file_name().into_iter().flatten();
    let name = |entry: walkdir::DirEntry| {
        entry.path().strip_prefix(tree.path("")).unwrap().to_str().unwrap().to_owned()
    };
    let ends = ["CMakeLists.txt", ".cmake", ".cmake.in"];
    entries.map(name).filter(|name| ends.iter().any(|end| name.ends_with(end))).collect()
}

#[test]
fn every_case_gets_the_same_findings_and_fixes() {
    assert_all("cases", "bad", |case| {
        let clean = case.project(&["bad"], str::to_owned).0;
        let (names, found) = (listfiles(&clean), clean.found(&[]));
        let left = clean.found(&["--fix", "--unsafe-fixes"]).len();
        MANNERS.iter().find_map(|(manner, save, restore)| {
            let tree = case.project(&["bad"], str::to_owned).0;
            names.iter().for_each(|name| tree.write(name, save(&tree.read(name))));
            if tree.found(&[]) != found || tree.found(&["--fix", "--unsafe-fixes"]).len() != left {
                return Some(format!("{manner}: other findings"));
            }
            let differs = |name: &&String| {
                restore(&tree.read(name)).trim_end() != clean.read(name).trim_end()
            };
            names
                .iter()
                .find(differs)
                .map(|name| format!("{manner}: {name}: {:?}", tree.read(name)))
        })
    });
}

#[test]
fn a_fix_follows_tabs() {
    let tree = Scratch::new(&DEFINITION.replace(
        "target_compile_options(demo PRIVATE -DDEMO)",
        "if(UNIX)\n\ttarget_compile_options(demo\tPRIVATE\t-g\t-DDEMO)\nendif()",
    ));
    tree.run(&["--fix"]).assert_says(0, "Fixed 1 finding");
    assert!(tree.read("CMakeLists.txt").contains("-g)\n\ttarget_compile_definitions("));
}

#[test]
fn the_tools_own_files_may_have_a_mark_crlf_and_latin_1() {
    let tree = Scratch::new(PACKAGE);
    let save = |text: &[u8]| {
        let lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
        [b"\xef\xbb\xbf".to_vec(), lines.join(&b"\r\n"[..])].concat()
    };
    tree.write("cmakelint.toml", save(b"# caf\xe9\n[inputs]\n\tpreset = 'plain'"));
    let presets = b"{\"version\": 3,\n\"configurePresets\": [{\"name\": \"plain\",
        \"description\": \"caf\xe9\", \"cacheVariables\": {\"DEMO_EXTRA\": false}}]}";
    tree.write("CMakePresets.json", save(presets));
    assert_eq!(tree.found(&[]), [MISSING_DEPENDENCY]);
    tree.run(&["--write-baseline"]);
    let baseline = "cmakelint-baseline.json";
    tree.write(baseline, save(tree.read(baseline).as_bytes()));
    tree.run(&[]).assert_says(0, "1 accepted");
}

#[test]
fn utf_16_is_named_as_the_cause() {
    for name in ["CMakeLists.txt", "cmakelint.toml", "CMakePresets.json", "cmakelint-baseline.json"]
    {
        let tree = Scratch::new(DEFINITION);
        tree.write(name, b"\xff\xfe{\0}\0");
        let preset = if name == "CMakePresets.json" { &["--preset", "any"][..] } else { &[] };
        let Outcome { status, stdout, stderr } = tree.run(preset);
        let said = stdout + &stderr;
        assert!(status > 0 && said.contains("UTF-16") && said.contains(name), "{said}");
    }
}

#[cfg(unix)]
#[test]
fn fixes_and_patches_go_through_links_and_odd_names() {
    let real = "caf\u{e9} 1/real.cmake";
    for arguments in [["--fix"], ["--diff"]] {
        let tree = Scratch::new(DEFINITION);
        tree.write(real, tree.read("CMakeLists.txt"));
        fs::remove_file(tree.path("CMakeLists.txt")).unwrap();
        std::os::unix::fs::symlink(real, tree.path("CMakeLists.txt")).unwrap();
        tree.write("../patch", tree.run(&arguments).stdout);
        let mut git = std::process::Command::new("git");
        git.args(["apply", "--allow-empty", "../patch"]).current_dir(tree.path(""));
        assert!(git.status().unwrap().success());
        assert!(tree.path("CMakeLists.txt").is_symlink());
        assert!(tree.read(real).contains("target_compile_definitions"));
    }
}
