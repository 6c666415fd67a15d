//! Holds every rule to the projects in `testdata/cases`, and their fixes to real CMake.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cmakelint_verify::{Error, Shipment};
use serde::Deserialize;

use crate::scratch::Scratch;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Case {
    #[serde(skip)]
    path: PathBuf,
    options: Vec<String>,
    consumer_options: Vec<String>,
    env: BTreeMap<String, String>,
    fails_at: String,
}

/// Asserts that `fault` finds nothing wrong with any case that has this directory.
pub fn assert_all(folder: &str, directory: &str, fault: impl Fn(&Case) -> Option<String>) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(folder);
    let paths = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.join(directory).is_dir()).collect();
    assert!(!paths.is_empty());
    let judge = |path: PathBuf| {
        let settings = fs::read_to_string(path.join("case.toml")).unwrap();
        let case = Case { path, ..toml::from_str(&settings).unwrap() };
        fault(&case).map(|fault| format!("{}: {fault}", case.path.display()))
    };
    let faults: Vec<_> = paths.into_iter().filter_map(judge).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

impl Case {
    /// The project that these directories make, one over the other, and its marks as
    /// `FILE:LINE RULE`. `save` gives the bytes of each listfile.
    pub fn project(&self, layers: &[&str], save: fn(&str) -> String) -> (Scratch, Vec<String>) {
        let (scratch, mut marks) = (Scratch::new(""), Vec::new());
        for root in layers.iter().map(|layer| self.path.join(layer)).filter(|root| root.is_dir()) {
            let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
            for entry in entries.filter(|entry| entry.file_type().is_file()) {
                let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
                let text = fs::read_to_string(entry.path()).unwrap();
                for (line, number) in text.lines().zip(1..) {
                    for (mark, below) in [("# expect: ", 0), ("# expect-next: ", 1)] {
                        let rule = line.split_once(mark).map(|(_, rule)| rule.trim());
                        marks.extend(rule.map(|rule| format!("{name}:{} {rule}", number + below)));
                    }
                }
                let is_listfile = name.ends_with("CMakeLists.txt") || name.ends_with(".cmake");
                scratch.write(name, if is_listfile { save(&text) } else { text });
            }
        }
        (scratch, marks)
    }

    pub fn ship(&self, project: &Scratch) -> Result<(), Error> {
        let shipment = Shipment {
            source: project.path(""),
            dependencies: Some(self.path.join("deps")).filter(|path| path.is_dir()),
            options: self.options.clone(),
            environment: self.env.clone().into_iter().collect(),
            ..Shipment::default()
        };
        shipment.ship()?.serve(&self.path.join("consumer"), &self.consumer_options)
    }
}

/// With a byte-order mark, CRLF and commands in upper case.
pub fn retyped(text: &str) -> String {
    let retype = |line: &str| {
        let is_name = |name: &str| name.trim().chars().all(|c| c.is_ascii_lowercase() || c == '_');
        match line.split_once('(') {
            Some((name, rest)) if is_name(name) => format!("{}({rest}\r\n", name.to_uppercase()),
            _ => format!("{line}\r\n"),
        }
    };
    format!("\u{feff}{}", text.lines().map(retype).collect::<String>())
}

#[test]
fn each_defect_is_reported_once_at_its_mark() {
    for save in [str::to_owned, retyped] {
        assert_all("cases", "bad", |case| {
            let (project, marks) = case.project(&["bad"], save);
            let output = project.run(&["--format", "json"]).json();
            let findings = output["findings"].as_array().unwrap();
            let is_reported = |mark: &String| {
                findings.iter().any(|finding| {
                    let rule = finding["rule"].as_str().unwrap();
                    let notes = finding["related"].as_array().unwrap();
                    notes.iter().chain([finding]).any(|place| {
                        *mark
                            == format!(
                                "{}:{} {rule}",
                                place["file"].as_str().unwrap(),
                                place["line"]
                            )
                    })
                })
            };
            let is_right = marks.iter().all(is_reported) && findings.len() <= marks.len();
            (!is_right).then(|| format!("{:?} for {marks:?}", project.found(&[])))
        });
    }
}

#[test]
fn good_projects_get_no_finding() {
    for save in [str::to_owned, retyped] {
        assert_all("cases", "good", |case| {
            let found = case.project(&["bad", "good"], save).0.found(&[]);
            (!found.is_empty()).then(|| format!("{found:?}"))
        });
    }
}

#[test]
fn fixes_turn_failing_packages_into_working_ones() {
    assert_all("cases", "consumer", |case| {
        let (project, _) = case.project(&["bad"], str::to_owned);
        match case.ship(&project) {
            Err(Error::Failed { step, .. }) if step.to_string() == case.fails_at => {}
            Ok(()) if case.fails_at == "none" => {}
            other => return Some(format!("before the fix: {other:?}")),
        }
        let outcome = project.run(&["--fix", "--unsafe-fixes"]);
        if outcome.status != 0 {
            return Some(format!("{}{}", outcome.stdout, outcome.stderr));
        }
        case.ship(&project).err().map(|error| format!("after the fix: {error:?}"))
    });
}
