//! The one way from a scope to its findings.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use cmakelint_eval::{Request, STACK_SIZE};
use cmakelint_lint::{Finding, Location, style, syntax_error};
use cmakelint_model::{Files, GapKind, Model, Scope, Source};
use rustc_hash::FxHashMap;

use crate::inputs::Resolved;
use crate::suppression::{self, Suppressions};
use crate::{Disk, Error, Overlay, ParseCache, Seen, Settings, discover};

const MAX_SYNTAX_ERRORS: usize = 100;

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
        if cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Error::Cancelled);
        }
        tracing::info!(path = ?discover::subject(self.scope), commands = model.commands, nodes = model.store.logic.node_count(), "evaluated");
        Ok((model, files))
    }

    fn on_large_stack<T: Send>(
        self,
        work: impl FnOnce() -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let subject = discover::subject(self.scope);
        thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
            let thread = thread.map_err(|error| {
                Error::file(subject, format!("cannot start the analysis: {error}"))
            })?;
            thread.join().unwrap_or_else(|_| Err(Error::Panic(subject.into())))
        })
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

/// A finding's place, then those of its notes.
pub(crate) fn locations(finding: &Finding) -> impl Iterator<Item = &Location> {
    std::iter::once(&finding.location).chain(finding.related.iter().map(|note| &note.location))
}

pub fn analyze(job: Job) -> Result<Analysis, Error> {
    job.on_large_stack(|| {
        let (settings, disk) = (job.settings, Disk::new(job));
        let (model, input_files) = job.model(&disk, true)?;
        let verdict =
            cmakelint_lint::check(&model, &disk, &settings.lint, &|rule| settings.enables(rule));
        let gaps: Vec<_> = model.gaps.iter().map(|gap| locate(gap, &model)).collect();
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

/// The findings of the rules that need only the text of a scope's one file.
pub(crate) fn scan(job: Job) -> (Report, Seen) {
    let (path, disk) = (discover::subject(job.scope), Disk::new(job));
    let report = match disk.read(path) {
        Ok(source) => {
            let parses = job.settings.enables(&syntax_error::RULE) && !discover::is_template(path);
            let findings = if parses { syntax_error::in_file(path, &source) } else { Vec::new() };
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

fn locate(gap: &cmakelint_model::Gap, model: &Model) -> Gap {
    let location = model.store.last_step(gap.origin).map(|step| {
        let file = model.store.file(step.site.file);
        Location { path: file.path.clone(), span: step.site.span, source: file.source.clone() }
    });
    Gap { kind: gap.kind, message: gap.message.clone(), location }
}

fn vendor_marked(mut findings: Vec<Finding>, disk: &Disk) -> Vec<Finding> {
    for same_file in findings.chunk_by_mut(|a, b| a.location.path == b.location.path) {
        let vendored = disk.is_vendored(&same_file[0].location.path);
        same_file.iter_mut().for_each(|finding| finding.vendored = vendored);
    }
    findings
}

/// Of a file's many syntax errors only the first few help.
fn drop_excess_syntax_errors(findings: &mut Vec<Finding>) {
    let mut counts: FxHashMap<*const Source, usize> = FxHashMap::default();
    findings.retain_mut(|finding| {
        if *finding.rule != syntax_error::RULE {
            return true;
        }
        let count = counts.entry(Arc::as_ptr(&finding.location.source)).or_default();
        *count += 1;
        if *count == MAX_SYNTAX_ERRORS {
            finding.help = Some(format!("the limit is {MAX_SYNTAX_ERRORS} syntax errors for a file, so later ones are not shown"));
        }
        *count <= MAX_SYNTAX_ERRORS
    });
}

/// Adds the findings about the files' text, and sorts all into those to show and those to hide.
fn sift(
    job: Job,
    disk: &Disk,
    files: &[(&Path, &Arc<Source>)],
    mut findings: Vec<Finding>,
    complete: bool,
) -> Report {
    let settings = job.settings;
    drop_excess_syntax_errors(&mut findings);
    if settings.checks_style() && !matches!(job.scope, Scope::Prefix(_)) {
        let listfiles = files.iter().filter(|(path, _)| discover::is_listfile(path));
        let found =
            listfiles.flat_map(|(path, source)| style::check(path, source, &settings.style));
        findings.extend(vendor_marked(
            found.filter(|finding| settings.enables(finding.rule)).collect(),
            disk,
        ));
    }
    let mut suppressions = Suppressions::new(files.iter().copied());
    let mut silenced: Vec<_> =
        findings.extract_if(.., |finding| suppressions.silence(finding)).collect();
    if settings.enables(&suppression::RULE) {
        findings.extend(vendor_marked(suppressions.unused(settings, complete), disk));
    }
    silenced.extend(
        findings.extract_if(.., |finding| settings.ignores(finding.rule, &finding.location.path)),
    );
    let vendored =
        findings.extract_if(.., |finding| finding.vendored && !settings.show_vendored).collect();
    for finding in &mut findings {
        finding.severity = settings.severity(finding.rule).unwrap_or(finding.severity);
        // A fix edits only what the user would.
        let is_foreign = |path: &Path| {
            settings.excludes(path)
                || !path.starts_with(discover::root(job.scope))
                || !settings.show_vendored && disk.is_vendored(path)
        };
        finding.fix.take_if(|fix| fix.edits.iter().any(|edit| is_foreign(&edit.path)));
    }
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    let baselined = settings.baseline.extract(&mut findings, discover::root(job.scope));
    let files = files.iter().map(|(path, _)| path.to_path_buf()).collect();
    Report { findings, baselined, silenced, vendored, files, ..Report::default() }
}
