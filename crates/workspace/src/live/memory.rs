//! What the engine remembers between rounds: each scope's analysis, and the last good settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::SystemTime;

use cmakelint_lint::{Finding, syntax_error};
use cmakelint_model::{Model, Scope};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::interest::{Change, Interest};
use crate::settings::FILE_NAMES;
use crate::{
    Analysis, Analyst, Error, Flags, Job, Overlay, ParseCache, Report, Seen, Settings, analyze,
    discover, paths, read,
};

/// With so few commands, an analysis is over before anyone notices.
const SMALL_PROJECT: usize = 5000;

/// One analysed scope.
pub struct Project {
    pub scope: Scope,
    pub settings: Settings,
    pub report: Report,
    pub has_package: bool,
    /// For an editor's questions. It may lag behind the report, and skips half-typed buffers.
    pub model: Arc<Mutex<Model>>,
    pub(super) is_small: bool,
    /// While a buffer is half-typed, the findings from before that.
    settled: Option<Arc<FxHashSet<Identity>>>,
}

type Identity = (&'static str, PathBuf, String);

/// What stays the same about a finding when its line moves.
pub fn identity(finding: &Finding) -> Identity {
    (finding.rule.name, finding.location.path.clone(), finding.message.clone())
}

impl Project {
    /// The report's findings. While an unsaved buffer does not parse, what is missing from it
    /// would raise false ones, so then only syntax errors are new.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.report.findings.iter().filter(|finding| {
            *finding.rule == syntax_error::RULE
                || self.settled.as_ref().is_none_or(|settled| settled.contains(&identity(finding)))
        })
    }

    pub fn reads(&self, file: &Path) -> bool {
        self.report.files.binary_search_by(|known| known.as_path().cmp(file)).is_ok()
    }
}

struct Entry {
    project: Arc<Project>,
    interest: Interest,
    seen: Seen,
    stale: bool,
    lacks_symbols: bool,
}

impl Entry {
    /// Symbols take an evaluation of their own: recording them spends budget, which could change
    /// the findings.
    fn add_symbols(&mut self, overlay: Option<&Overlay>, cache: &ParseCache, cancel: &AtomicBool) {
        if !self.lacks_symbols {
            return;
        }
        let job = Job::new(&self.project.scope, &self.project.settings);
        let outcome =
            Job { overlay, cache: Some(cache), symbols: true, cancel: Some(cancel), ..job }
                .evaluate();
        self.lacks_symbols = matches!(outcome, Err(Error::Cancelled));
        if let Ok(mut model) = outcome {
            // The old one is freed once the lock is.
            std::mem::swap(&mut *self.project.model.lock(), &mut model);
        }
    }

    /// Whether a file still has the content that was analysed, as after a save or a `touch`.
    fn is_unchanged(&self, path: &Path, overlay: &Overlay) -> bool {
        let Some(Ok(analysed)) = self.seen.get(path) else { return false };
        let is_half_typed = self.project.settled.is_some();
        !is_half_typed
            && match overlay.get(path) {
                Some(buffer) => buffer.bytes == analysed.bytes,
                None => read::bytes(path).is_ok_and(|bytes| bytes == analysed.bytes),
            }
    }
}

#[derive(Default)]
pub struct Memory {
    /// By the scope's subject.
    entries: BTreeMap<PathBuf, Entry>,
    /// By directory.
    settings: BTreeMap<PathBuf, Settings>,
    cache: ParseCache,
}

impl Memory {
    /// Takes note of a change on disk, and says whether any analysis must be redone.
    pub fn disk_changed(&mut self, change: &Change, overlay: &Overlay) -> bool {
        let mut concerned = false;
        for entry in self.entries.values_mut().filter(|entry| entry.interest.concerns(change)) {
            entry.stale = entry.stale || !entry.is_unchanged(&change.path, overlay);
            concerned |= entry.stale;
        }
        if concerned && change.structural {
            // The trees of files that are gone would stay for ever.
            self.cache = ParseCache::default();
        }
        concerned
    }

    /// Takes note of a buffer that was opened, edited, saved or closed.
    pub fn buffer_changed(&mut self, path: &Path, overlay: &Overlay) {
        for entry in self.entries.values_mut() {
            let is_listed = || entry.interest.names(paths::parent(path)) && !path.exists();
            entry.stale |=
                (entry.interest.names(path) || is_listed()) && !entry.is_unchanged(path, overlay);
        }
    }

    /// Brings the models up to date, and says whether it got through.
    pub fn add_symbols(&mut self, overlay: &Overlay, cancel: &AtomicBool) -> bool {
        self.entries.values_mut().all(|entry| {
            entry.add_symbols(Some(overlay), &self.cache, cancel);
            !entry.lacks_symbols
        })
    }

    pub fn interests(&self) -> impl Iterator<Item = &Interest> {
        self.entries.values().map(|entry| &entry.interest)
    }

    /// Marks the analyses whose interests are picked, and says whether there were any.
    pub fn expire(&mut self, picked: impl Fn(&Interest) -> bool) -> bool {
        let expired = self.entries.values_mut().filter(|entry| picked(&entry.interest));
        expired.map(|entry| entry.stale = true).count() > 0
    }
}

/// One pass of a run over the memory.
pub struct Round<'a> {
    memory: &'a mut Memory,
    symbols: bool,
    cancel: &'a AtomicBool,
    /// The subjects of the scopes, and the directories of the settings, that the run asked for.
    asked: FxHashSet<PathBuf>,
    /// The files that decided the settings, or made an analysis fail.
    pub consulted: Vec<PathBuf>,
    pub errors: Vec<Error>,
}

impl<'a> Round<'a> {
    pub fn new(memory: &'a mut Memory, symbols: bool, cancel: &'a AtomicBool) -> Self {
        Self {
            memory,
            symbols,
            cancel,
            asked: FxHashSet::default(),
            consulted: Vec::new(),
            errors: Vec::new(),
        }
    }

    /// Forgets the analyses that the run did not ask for, and returns the others.
    pub fn projects(&mut self) -> Vec<Arc<Project>> {
        self.memory.entries.retain(|subject, _| self.asked.contains(subject));
        self.memory
            .settings
            .retain(|directory, _| self.asked.contains(directory) || directory.exists());
        self.memory.entries.values().map(|entry| entry.project.clone()).collect()
    }

    fn fail(&mut self, error: Error) {
        self.consulted.extend(error.path().map(Path::to_owned));
        if !self.errors.iter().any(|known| known.to_string() == error.to_string()) {
            self.errors.push(error);
        }
    }

    fn refresh(&mut self, job: Job) -> Result<(), Error> {
        let (subject, since) = (discover::subject(job.scope), SystemTime::now());
        let job = Job { cache: Some(&self.memory.cache), cancel: Some(self.cancel), ..job };
        let Analysis { mut model, report, seen, input_files } = analyze(job)?;
        let mut paths = std::mem::take(&mut model.touched);
        paths.extend(seen.keys().chain(&input_files).chain(&job.settings.searched).cloned());
        let interest = Interest::new(discover::root(job.scope), paths, since);

        let earlier = self.memory.entries.get(subject).map(|entry| &entry.project);
        let half_typed = job.overlay.is_some_and(|overlay| is_half_typed(&report, overlay));
        let settled = earlier.filter(|_| half_typed).map(|earlier| {
            let findings = || Arc::new(earlier.report.findings.iter().map(identity).collect());
            earlier.settled.clone().unwrap_or_else(findings)
        });
        let (has_package, is_small) = (!model.packages.is_empty(), model.commands <= SMALL_PROJECT);
        let model =
            earlier.map_or_else(|| Arc::new(Mutex::new(model)), |earlier| earlier.model.clone());
        let (scope, settings) = (job.scope.clone(), job.settings.clone());
        let lacks_symbols = self.symbols && settled.is_none();
        let project =
            Arc::new(Project { scope, settings, report, has_package, model, is_small, settled });
        let mut entry = Entry { project, interest, seen, stale: false, lacks_symbols };
        if is_small {
            entry.add_symbols(job.overlay, &self.memory.cache, self.cancel);
        }
        self.memory.entries.insert(subject.into(), entry);
        Ok(())
    }
}

fn is_half_typed(report: &Report, overlay: &Overlay) -> bool {
    let errors = report.findings.iter().filter(|finding| *finding.rule == syntax_error::RULE);
    errors.map(|finding| &finding.location.path).any(|path| {
        overlay.get(path).is_some_and(|buffer| read::bytes(path).as_ref() != Ok(&buffer.bytes))
    })
}

impl Analyst for Round<'_> {
    fn settings(&mut self, directory: &Path, flags: &Flags) -> Result<Settings, Error> {
        self.asked.insert(directory.into());
        let mut settings = Settings::find(directory, flags).unwrap_or_else(|error| {
            let good = directory.ancestors().find_map(|up| self.memory.settings.get(up)).cloned();
            let mut settings = good.unwrap_or_else(|| Settings::without_file(directory, flags));
            settings.searched.extend(error.path().map(Path::to_owned));
            settings.searched.extend(FILE_NAMES.map(|name| directory.join(name)));
            self.fail(error);
            settings
        });
        settings.searched.sort();
        settings.searched.dedup();
        self.consulted.extend(settings.searched.iter().cloned());
        self.memory.settings.insert(directory.into(), settings.clone());
        Ok(settings)
    }

    /// An analysis that fails leaves the last one standing, and costs the other scopes nothing.
    fn analyze(&mut self, job: Job) -> Result<Report, Error> {
        let subject = discover::subject(job.scope);
        self.asked.insert(subject.into());
        if self.memory.entries.get(subject).is_none_or(|entry| entry.stale) {
            match self.refresh(job) {
                Ok(()) => {}
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => self.fail(error),
            }
        }
        Ok(self
            .memory
            .entries
            .get(subject)
            .map(|entry| entry.project.report.clone())
            .unwrap_or_default())
    }
}
