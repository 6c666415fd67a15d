//! Turns the engine's result into diagnostics, and works out which files must be told.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cmakelint_lint::{Finding, Location, Severity};
use cmakelint_model::GapKind;
use cmakelint_workspace::Error;
use cmakelint_workspace::live::Preview;
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Position,
    PublishDiagnosticsParams, Range,
};

use crate::documents::Addresses;
use crate::session::Session;

/// What the client was last told of a file.
#[derive(Clone, Default, PartialEq)]
pub struct Told {
    pub version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
    /// The analysis is then told even if it agrees, so that editors ask for code actions again.
    is_preview: bool,
}

impl Session {
    /// What the client has not been told. Open documents come last, so that once an analysis's
    /// diagnostics for them arrive, those of the whole project have.
    pub fn news(&mut self) -> Vec<PublishDiagnosticsParams> {
        let mut files = self.diagnostics();
        for path in self.published.keys().chain(self.documents.texts().keys()) {
            files.entry(path.clone()).or_default();
        }
        // The others' diagnostics are on their way.
        files.retain(|path, _| self.is_current(path));
        let mut news: Vec<_> =
            files.into_iter().filter_map(|(path, all)| self.tell(path, all, false)).collect();
        news.sort_by_key(|params| params.version.is_some());
        news
    }

    /// What an edited file need not wait for the analysis to be told.
    pub fn early_news(&mut self, path: PathBuf) -> Option<PublishDiagnosticsParams> {
        let analysed = self.update.buffers.get(&path).filter(|_| !self.is_current(&path))?;
        let text = self.documents.texts().get(&path)?;
        let mut readers = self.update.projects.iter().filter(|project| project.reads(&path));
        let project = readers.next().filter(|_| readers.next().is_none())?;
        let Preview { findings, is_news } = project.preview(&path, &analysed.source, text)?;
        // What an earlier preview said of the text may no longer hold.
        let has_preview = self.published.get(&path)?.is_preview;
        let addresses = self.documents.addresses();
        let diagnostics = findings.iter().map(|finding| of_finding(finding, &addresses)).collect();
        if is_news || has_preview { self.tell(path, diagnostics, true) } else { None }
    }

    /// Records what the client is to show for a file. `None` if it shows that already.
    fn tell(
        &mut self,
        path: PathBuf,
        mut diagnostics: Vec<Diagnostic>,
        is_preview: bool,
    ) -> Option<PublishDiagnosticsParams> {
        // Nested projects may both read a file.
        diagnostics.sort_by(|a, b| (a.range.start, &a.message).cmp(&(b.range.start, &b.message)));
        diagnostics.dedup_by(|a, b| (a.range, &a.message) == (b.range, &b.message));
        let (version, uri) = (self.documents.version(&path), self.documents.uri(&path)?);
        let told = Told { version, diagnostics, is_preview };
        let is_new = self.published.remove(&path).unwrap_or_default() != told;
        if told != Told::default() {
            self.published.insert(path, told.clone());
        }
        is_new.then(|| PublishDiagnosticsParams::new(uri, told.diagnostics, version))
    }

    fn diagnostics(&self) -> BTreeMap<PathBuf, Vec<Diagnostic>> {
        let addresses = self.documents.addresses();
        let findings = self.findings().map(|found| {
            (found.finding.location.path.as_path(), of_finding(found.finding, &addresses))
        });
        let gaps = self.update.projects.iter().flat_map(|project| &project.report.gaps);
        let limits = gaps.filter(|gap| gap.kind == GapKind::Limit).filter_map(|gap| {
            let Location { path, source, span } = gap.location.as_ref()?;
            let message = format!("not analysed: {}", gap.message);
            Some((
                path.as_path(),
                plain(addresses.range(path, source, *span), DiagnosticSeverity::WARNING, message),
            ))
        });
        let errors = self.update.errors.iter().filter_map(|error| {
            Some((error.path().filter(|path| path.is_file())?, of_error(error)))
        });
        let mut files = BTreeMap::<PathBuf, Vec<Diagnostic>>::new();
        for (path, diagnostic) in findings.chain(limits).chain(errors) {
            files.entry(path.into()).or_default().push(diagnostic);
        }
        files
    }
}

fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(severity),
        source: Some("cmakelint".into()),
        message,
        ..Default::default()
    }
}

pub fn of_finding<'a>(finding: &'a Finding, addresses: &Addresses<'a>) -> Diagnostic {
    let mut message = finding.message.clone();
    if !finding.when.is_empty() {
        let flags: Vec<_> = finding.when.iter().map(|change| change.flag.as_str()).collect();
        message += &format!("\nwhen: {}", flags.join(", "));
    }
    if let Some(help) = &finding.help {
        message += &format!("\nhelp: {help}");
    }
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
    };
    let related = finding.related.iter().filter_map(|note| {
        let Location { path, source, span } = &note.location;
        Some(DiagnosticRelatedInformation {
            location: addresses.location(path, source, *span)?,
            message: note.message.clone(),
        })
    });
    let Location { path, source, span } = &finding.location;
    Diagnostic {
        code: Some(NumberOrString::String(finding.rule.name.into())),
        related_information: Some(related.collect::<Vec<_>>())
            .filter(|related| !related.is_empty()),
        ..plain(addresses.range(path, source, *span), severity, message)
    }
}

fn of_error(error: &Error) -> Diagnostic {
    let (line, message) = match error {
        Error::Line { line, problem, .. } => (line.saturating_sub(1) as u32, problem.clone()),
        _ => (0, error.to_string()),
    };
    plain(
        Range::new(Position::new(line, 0), Position::new(line + 1, 0)),
        DiagnosticSeverity::ERROR,
        message,
    )
}
