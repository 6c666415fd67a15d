//! Prints what has changed since the last round, and nothing if nothing has.

use std::io;
use std::path::{Path, PathBuf};

use cmakelint_lint::Finding;
use cmakelint_workspace::live::identity;
use cmakelint_workspace::{Checked, paths};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::output::{self, Results};
use crate::terminal::{self, printable};

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Format {
    /// New findings with their source, and a line for each resolved one
    Human,
    /// One line for each finding
    Concise,
    /// One object on a line for each event
    Json,
}

pub struct News {
    format: Format,
    cwd: PathBuf,
    /// `None` before the first round.
    checked: Option<Vec<Checked>>,
    errors: Vec<String>,
}

impl News {
    pub fn new(format: Format, cwd: PathBuf) -> Self {
        Self { format, cwd, checked: None, errors: Vec::new() }
    }

    /// Each error is told once for as long as it lasts.
    pub fn errors(&mut self, errors: Vec<String>) -> io::Result<()> {
        for error in errors.iter().filter(|error| !self.errors.contains(error)) {
            terminal::error(error);
            self.event(json!({"event": "error", "message": error}))?;
        }
        if errors.is_empty() && !self.errors.is_empty() {
            terminal::note("The error is gone.");
            self.event(json!({"event": "recovered"}))?;
        }
        self.errors = errors;
        Ok(())
    }

    pub fn generated(&self, files: &[PathBuf]) -> io::Result<()> {
        let files: Vec<_> = files.iter().map(|path| self.name(path)).collect();
        files.iter().for_each(|file| terminal::note(&format!("Generated {}.", printable(file))));
        self.event(json!({"event": "generated", "files": files}))
    }

    pub fn findings(&mut self, checked: Vec<Checked>) -> io::Result<()> {
        let before = self.checked.replace(checked);
        let [old, now] = [&before, &self.checked].map(|checked| self.results(checked));
        let (new, resolved) = (lacking(&now, &old), lacking(&old, &now));
        let (was, mut state) = (json!(old.json()), json!(now.json()));
        if self.format == Format::Json {
            if before.is_some() && was == state {
                return Ok(());
            }
            state["event"] = "checked".into();
            state["new"] = new.iter().map(|finding| json!(now.json_finding(finding))).collect();
            state["resolved"] =
                resolved.iter().map(|finding| json!(old.json_finding(finding))).collect();
            return self.event(state);
        }
        let gaps = |state: &Value| state["gaps"].as_array().map(Vec::len);
        if before.is_some() && new.is_empty() && resolved.is_empty() && gaps(&was) == gaps(&state) {
            return Ok(());
        }
        for Finding { rule, location, message, .. } in resolved {
            let line =
                format!("resolved: {}: [{}] {message}", self.name(&location.path), rule.name);
            terminal::print(printable(&line).into_owned() + "\n")?;
        }
        let mut fresh = self.results(&self.checked);
        fresh.findings = new;
        let is_human = self.format == Format::Human;
        fresh.print(if is_human { output::Format::Human } else { output::Format::Concise })?;
        now.note_summary();
        Ok(())
    }

    fn results<'a>(&'a self, checked: &'a Option<Vec<Checked>>) -> Results<'a> {
        Results::new(checked.iter().flatten().map(|checked| &checked.report), &self.cwd)
    }

    fn name(&self, path: &Path) -> String {
        paths::shown(path, &self.cwd)
    }

    fn event(&self, event: Value) -> io::Result<()> {
        if self.format != Format::Json {
            return Ok(());
        }
        // No string of JSON spans lines.
        let line: String = terminal::json(&event)?.lines().map(str::trim_start).collect();
        terminal::print(line + "\n")
    }
}

/// The findings of `these` that `others` do not have. One that only moved is the same.
fn lacking<'a>(these: &Results<'a>, others: &Results<'a>) -> Vec<&'a Finding> {
    let mut unmatched = FxHashMap::<_, isize>::default();
    for finding in &others.findings {
        *unmatched.entry(identity(finding)).or_default() += 1;
    }
    let is_lacking = |finding: &&Finding| {
        let count = unmatched.entry(identity(finding)).or_default();
        *count -= 1;
        *count < 0
    };
    these.findings.iter().copied().filter(is_lacking).collect()
}
