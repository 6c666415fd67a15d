//! A finding, free of the model that it came from.

use std::path::PathBuf;
use std::sync::Arc;

use cmakelint_edit::Fix;
use cmakelint_model::{Change, Source};
use cmakelint_syntax::Span;

use crate::{Rule, Severity};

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
        }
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
