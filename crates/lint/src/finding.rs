//! A finding, free of the model that it came from.

use std::path::PathBuf;
use std::sync::Arc;

use cmakelint_edit::Fix;
use cmakelint_model::{Change, Source};
use cmakelint_syntax::Span;

use crate::{Rule, Severity};

const MAX_NOTED_REPEATS: usize = 12;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// What breaks, and for whom.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    pub location: Location,
    /// The chain that carried the offending text, and other places that take part.
    pub related: Vec<Note>,
    /// The accepted setting nearest to the defaults under which it happens.
    pub when: Vec<Change>,
    /// How far that setting is from the defaults.
    pub distance: u32,
    pub fix: Option<Fix>,
    /// Whether it lies wholly in vendored code and does not reach this project's package.
    pub vendored: bool,
    /// The other places with the same cause. The last notes name the first of them.
    pub repeats: Vec<Finding>,
}

#[derive(Clone, Debug)]
pub struct Location {
    pub path: PathBuf,
    pub span: Span,
    /// The file as it was analysed.
    pub source: Arc<Source>,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub location: Location,
    pub message: String,
}

impl Finding {
    /// One that holds under every setting.
    pub fn new(rule: &'static Rule, location: Location, message: String) -> Self {
        Self {
            rule,
            severity: rule.severity,
            message,
            help: None,
            location,
            related: Vec::new(),
            when: Vec::new(),
            distance: 0,
            fix: None,
            vendored: false,
            repeats: Vec::new(),
        }
    }

    pub fn fold(&mut self, repeat: Finding) {
        if self.repeats.len() < MAX_NOTED_REPEATS {
            let message = format!("also here: {}", repeat.message);
            self.related.push(Note { location: repeat.location.clone(), message });
        }
        self.repeats.push(repeat);
    }

    /// The finding alone, then its repeats.
    pub fn unfold(mut self) -> impl Iterator<Item = Finding> {
        let repeats = std::mem::take(&mut self.repeats);
        self.related.truncate(self.related.len() - repeats.len().min(MAX_NOTED_REPEATS));
        std::iter::once(self).chain(repeats)
    }

    /// The key that findings are sorted by.
    pub fn order(&self) -> impl Ord + '_ {
        (
            self.severity,
            self.distance,
            &self.location.path,
            self.location.span,
            self.rule.name,
            &self.message,
        )
    }
}
