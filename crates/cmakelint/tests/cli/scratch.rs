//! A temporary tree to run the binary in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cmakelint_model::MemoryFiles;
use serde_json::Value;
use tempfile::TempDir;

pub struct Scratch(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// The text is `CMakeLists.txt` up to the first line `#--- PATH`, which starts another file.
    pub fn new(files: &str) -> Self {
        let scratch = Self(tempfile::Builder::new().prefix("scratch").tempdir().unwrap());
        fs::create_dir(scratch.path("")).unwrap();
        for (path, source) in MemoryFiles::new(files).0 {
            scratch.write(path.strip_prefix(MemoryFiles::path("")).unwrap(), &source.bytes);
        }
        scratch
    }

    /// The tree has a directory above it, so `../name` is outside it and still temporary.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join("tree").join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// The binary in the tree, away from the user's own configuration.
    pub fn command(&self, arguments: &[&str]) -> Command {
        self.at_home(Command::new(env!("CARGO_BIN_EXE_cmakelint")), arguments)
    }

    /// The same, after a shell has run `setup`.
    #[cfg(unix)]
    pub fn in_shell(&self, setup: &str, arguments: &[&str]) -> Command {
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("{setup}; exec \"$0\" \"$@\""),
            env!("CARGO_BIN_EXE_cmakelint"),
        ]);
        self.at_home(shell, arguments)
    }

    fn at_home(&self, mut command: Command, arguments: &[&str]) -> Command {
        command.args(arguments).current_dir(self.path("")).env("HOME", self.0.path());
        command.env_remove("XDG_CONFIG_DIR").env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Each finding of a check as `FILE:LINE RULE`.
    #[track_caller]
    pub fn found(&self, arguments: &[&str]) -> Vec<String> {
        self.run(&[arguments, &["--format", "json"]].concat()).found()
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 2, "{self:#?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn found(&self) -> Vec<String> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let spell = |finding: &Value| {
            format!("{}:{} {}", text(&finding["file"]), finding["line"], text(&finding["rule"]))
        };
        self.json()["findings"].as_array().unwrap().iter().map(spell).collect()
    }

    /// Asserts the exit status, and that standard error says something.
    #[track_caller]
    pub fn assert_says(&self, status: i32, words: &str) {
        assert!(
            self.status == status && self.stderr.contains(words),
            "expected {status} and {words:?}: {self:#?}"
        );
    }
}
