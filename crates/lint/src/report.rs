//! What a rule says of a candidate finding.

use cmakelint_edit::Fix;
use cmakelint_model::{Cond, Origin, Site};

use crate::Severity;

/// Give it a place with [`Report::at`] or [`Report::at_site`].
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) severity: Severity,
    pub(crate) when: Cond,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) site: Option<Site>,
    pub(crate) trail: Option<(Origin, String)>,
    pub(crate) notes: Vec<(Site, String)>,
    pub(crate) cause: Option<String>,
    pub(crate) fix: Option<Fix>,
    pub(crate) reaches_package: bool,
    pub(crate) only_if_relocatable: bool,
}

impl Report {
    pub fn new(severity: Severity, when: Cond, message: impl Into<String>) -> Self {
        Self {
            severity,
            when,
            message: message.into(),
            help: None,
            site: None,
            trail: None,
            notes: Vec::new(),
            cause: None,
            fix: None,
            reaches_package: false,
            only_if_relocatable: false,
        }
    }

    pub fn error(when: Cond, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, when, message)
    }

    pub fn warning(when: Cond, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, when, message)
    }

    /// Points where the user wrote `needle`, with the steps and calls that carried it as notes.
    pub fn at(self, origin: Origin, needle: &str) -> Self {
        Self { trail: Some((origin, needle.into())), ..self }
    }

    /// Points at this very place. A chain from [`Report::at`] is kept as notes.
    pub fn at_site(self, site: Site) -> Self {
        Self { site: Some(site), ..self }
    }

    pub fn note(mut self, site: impl Into<Option<Site>>, message: impl Into<String>) -> Self {
        self.notes.extend(site.into().map(|site| (site, message.into())));
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Of a rule's reports with one cause, the one nearest to the defaults stands, and the places
    /// of the others become its notes. By default the cause is the place.
    pub fn cause(self, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    pub fn fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// It is shown even if it lies wholly in vendored code.
    pub fn reaches_package(self) -> Self {
        Self { reaches_package: true, ..self }
    }

    /// It is only about moving the package or its dependencies.
    pub fn only_if_relocatable(self) -> Self {
        Self { only_if_relocatable: true, ..self }
    }
}
