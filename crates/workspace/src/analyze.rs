//! The one way from a scope to its findings.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use cmakelint_eval::{Request, STACK_SIZE};
use cmakelint_lint::{Finding, Location, syntax_error};
use cmakelint_model::{Files, GapKind, Model, Scope};

use crate::inputs::Resolved;
use crate::sift::{sift, vendor_marked};
use crate::{Disk, Error, Overlay, ParseCache, Seen, Settings, discover};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub scope: &'a Scope,
    pub settings: &'a Settings,
    pub overlay: Option<&'a Overlay>,
    pub cache: Option<&'a ParseCache>,
    /// Whether to record the model's symbols.
    pub symbols: bool,
    /// Once it is set, the analysis soon ends with [`Error::Cancelled`].
    pub cancel: Option<&'a AtomicBool>,
}

impl<'a> Job<'a> {
    pub fn new(scope: &'a Scope, settings: &'a Settings) -> Self {
        Self { scope, settings, overlay: None, cache: None, symbols: false, cancel: None }
    }

    /// Only the model: no consumers are run, and no rules.
    pub fn evaluate(self) -> Result<Model, Error> {
        self.on_large_stack(|| Ok(self.model(&Disk::new(self), false)?.0))
    }

    fn model(self, disk: &Disk, consumers: bool) -> Result<(Model, Vec<PathBuf>), Error> {
        let inputs = &self.settings.inputs;
        let Resolved { defines, files } = match self.scope {
            Scope::Project { root, directory } => inputs.resolve(directory, root)?,
            _ => Resolved { defines: inputs.defines.clone(), files: Vec::new() },
        };
        let Self { symbols, cancel, .. } = self;
        let request = Request {
            defines: &defines,
            defaults: inputs.defaults,
            symbols,
            consumers,
            cancel,
            ..Request::new(self.scope.clone())
        };
        let model = cmakelint_eval::evaluate(&request, disk);
        if self.is_cancelled() {
            return Err(Error::Cancelled);
        }
        tracing::info!(path = ?discover::subject(self.scope), commands = model.commands, nodes = model.store.logic.node_count(), "evaluated");
        Ok((model, files))
    }

    pub(crate) fn on_large_stack<T>(
        self,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        // The fix loop analyses from within such a stack, and needs no second one.
        let work = AssertUnwindSafe(|| stacker::maybe_grow(STACK_SIZE / 8 * 7, STACK_SIZE, work));
        catch_unwind(work)
            .unwrap_or_else(|_| Err(Error::Panic(discover::subject(self.scope).into())))
    }

    fn is_cancelled(self) -> bool {
        self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}

pub struct Analysis {
    pub model: Model,
    pub report: Report,
    /// Every file that the evaluator and the rules read or missed. The model's `touched` also has
    /// the directories.
    pub seen: Seen,
    /// The presets or the cache that the inputs came from.
    pub input_files: Vec<PathBuf>,
}

/// What there is to say about a scope, free of its model.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Those to show: errors first, and those nearest to the default settings first.
    pub findings: Vec<Finding>,
    /// Those that the baseline accepts.
    pub baselined: Vec<Finding>,
    /// Those that a comment or the settings silence.
    pub silenced: Vec<Finding>,
    /// Those that lie wholly in vendored code.
    pub vendored: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// How many candidates could be neither confirmed nor refuted.
    pub undecided: usize,
    /// The listfiles and templates that were checked, sorted.
    pub files: Vec<PathBuf>,
}

impl Report {
    pub(crate) fn has_read(&self, path: &Path) -> bool {
        self.files.binary_search_by(|file| file.as_path().cmp(path)).is_ok()
    }
}

/// Something that could not be analysed.
#[derive(Clone, Debug)]
pub struct Gap {
    pub kind: GapKind,
    pub message: String,
    pub location: Option<Location>,
}

/// A finding's place, then those of its notes and repeats.
pub(crate) fn locations(finding: &Finding) -> impl Iterator<Item = &Location> {
    let notes = finding.related.iter().map(|note| &note.location);
    let repeats = finding.repeats.iter().map(|repeat| &repeat.location);
    std::iter::once(&finding.location).chain(notes).chain(repeats)
}

pub fn analyze(job: Job) -> Result<Analysis, Error> {
    job.on_large_stack(|| {
        let (settings, disk) = (job.settings, Disk::new(job));
        let (model, input_files) = job.model(&disk, true)?;
        let enabled = |rule: &_| settings.enables(rule) && !job.is_cancelled();
        let verdict = cmakelint_lint::check(&model, &disk, &settings.lint, &enabled);
        if job.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let mut gaps: Vec<_> = model.gaps.iter().map(|gap| locate(gap, &model)).collect();
        gaps.retain(|gap| !is_reported(gap, &verdict.findings));
        let complete = matches!(job.scope, Scope::Project { .. })
            && settings.inputs == Default::default()
            && gaps.iter().all(|gap| gap.kind == GapKind::Unread)
            && verdict.undecided == 0;
        let mut files: Vec<_> =
            model.store.files().map(|(_, file)| (file.path.as_path(), &file.source)).collect();
        files.sort_by_key(|(path, _)| *path);
        files.dedup_by_key(|(path, _)| *path);
        let report = Report {
            gaps,
            undecided: verdict.undecided,
            ..sift(job, &disk, &files, verdict.findings, complete)
        };
        tracing::info!(findings = report.findings.len(), "checked");
        Ok(Analysis { report, seen: disk.into_seen(), model, input_files })
    })
}

/// The findings of the rules that need only the text of a scope's one file, sifted with `findings`.
pub(crate) fn scan(job: Job, mut findings: Vec<Finding>) -> (Report, Seen) {
    let (path, disk) = (discover::subject(job.scope), Disk::new(job));
    let report = match disk.read(path) {
        Ok(source) => {
            if job.settings.enables(&syntax_error::RULE) && !discover::is_template(path) {
                findings.extend(syntax_error::in_file(path, &source));
            }
            sift(job, &disk, &[(path, &source)], vendor_marked(findings, &disk), false)
        }
        Err(error) => {
            let message = format!("the file was not read: {error}");
            let source = crate::source(path, Vec::new());
            let location = Some(Location { path: path.into(), span: Default::default(), source });
            Report {
                gaps: vec![Gap { kind: GapKind::Limit, message, location }],
                ..Report::default()
            }
        }
    };
    (report, disk.into_seen())
}

/// A command or file that a finding says is missing needs no second mention.
fn is_reported(gap: &Gap, findings: &[Finding]) -> bool {
    let Some(at) = gap.location.as_ref().filter(|_| gap.kind == GapKind::Unread) else {
        return false;
    };
    let mut places =
        findings.iter().filter(|finding| !finding.vendored).map(|finding| &finding.location);
    let command = |place: &Location| place.source.tree().command_at(place.span.start);
    places.any(|place| place.path == at.path && command(place) == command(at))
}

fn locate(gap: &cmakelint_model::Gap, model: &Model) -> Gap {
    let location = model.store.last_step(gap.origin).map(|step| {
        let file = model.store.file(step.site.file);
        Location { path: file.path.clone(), span: step.site.span, source: file.source.clone() }
    });
    Gap { kind: gap.kind, message: gap.message.clone(), location }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_that_names_the_file() {
        let scope = Scope::File { root: "/tree".into(), file: "/tree/odd.cmake".into() };
        let settings = Settings::without_file("/tree".as_ref(), &crate::Flags::default());
        let result = Job::new(&scope, &settings).on_large_stack::<()>(|| panic!("on purpose"));
        let message = result.unwrap_err().to_string();
        assert!(message.contains("odd.cmake") && message.contains("report"), "{message}");
    }
}
