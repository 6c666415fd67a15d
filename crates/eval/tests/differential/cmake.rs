//! Runs many cases in few CMake processes.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// The release whose behaviour the evaluator has.
pub const NEWEST: (u16, u16) = (4, 5);

/// The version of the `cmake` on the path.
pub static VERSION: LazyLock<(u16, u16)> = LazyLock::new(|| {
    let output = Command::new("cmake").arg("--version").output().expect("CMake must be installed");
    let text = String::from_utf8(output.stdout).unwrap();
    let mut numbers = text.split([' ', '.']).filter_map(|word| word.parse().ok());
    (numbers.next().unwrap(), numbers.next().unwrap())
});

/// CMake parses all of them again after each case that stops it.
const BATCH: usize = 40;
const SEPARATOR: &str = "<next case>";

/// What each case prints with `message()`, or `None` where CMake refuses it. `arguments` make
/// CMake read the `CMakeLists.txt` in `directory`; it starts again after a case that stops it.
pub fn run(
    directory: &Path,
    arguments: &[&str],
    prelude: &str,
    cases: &[String],
) -> Vec<Option<String>> {
    let mut results = Vec::new();
    while results.len() < cases.len() {
        let mut script = prelude.to_owned();
        for case in cases[results.len()..].iter().take(BATCH) {
            script += &format!("message(\"{SEPARATOR}\")\n{case}\n");
        }
        std::fs::write(directory.join("CMakeLists.txt"), script).unwrap();
        let mut cmake = Command::new("cmake");
        let output = cmake
            .args(["-Wno-dev", "-Wno-deprecated"])
            .args(arguments)
            .current_dir(directory)
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stderr);
        assert!(text.contains(SEPARATOR), "CMake ran no case: {text}");
        let printed = text
            .split(&format!("{SEPARATOR}\n"))
            .skip(1)
            .map(|printed| (!printed.contains("CMake Error")).then(|| printed.to_owned()))
            .collect::<Vec<_>>();
        results.extend(printed);
        if output.status.code().is_none() {
            *results.last_mut().unwrap() = None;
        }
    }
    results
}
