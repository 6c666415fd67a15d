//! A check of the paths on a command line: each project once, however many of its files are named.

mod checked;
mod plan;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use cmakelint_model::Scope;
use rustc_hash::FxHashSet;

use crate::analyze::scan;
use crate::{
    Analysis, Error, Flags, Job, Overlay, Report, Settings, analyze, discover, parallel, paths,
};
pub use checked::Checked;
use plan::{Plan, Planner, Wanted};

/// All paths are absolute.
#[derive(Default)]
pub struct Run {
    pub cwd: PathBuf,
    pub flags: Flags,
    pub overlay: Overlay,
    /// Where an installed package's dependencies are, besides the system's prefixes.
    pub prefix_path: Vec<PathBuf>,
    /// Where a prefix is staged.
    pub destdir: Option<PathBuf>,
}

/// Does a run's costly steps, so that a long-lived caller can remember their results.
pub trait Analyst {
    fn settings(&mut self, directory: &Path, flags: &Flags) -> Result<Settings, Error>;
    fn analyze(&mut self, job: Job) -> Result<Report, Error>;
}

/// The analyst of a single run. It holds the last analysis, which fixing can start from, and which
/// a process that is about to end need not free.
#[derive(Default)]
pub struct OneShot(Option<Analysis>);

impl OneShot {
    /// Gives up the last analysis, and returns it if it is the one behind a result.
    pub fn take(&mut self, checked: &Checked) -> Option<Analysis> {
        let subject = discover::subject(&checked.scope);
        let is_behind = |it: &Analysis| discover::subject(&it.model.scope) == subject;
        self.0.take().filter(|analysis| is_behind(analysis) && !checked.text_only)
    }
}

impl Analyst for OneShot {
    fn settings(&mut self, directory: &Path, flags: &Flags) -> Result<Settings, Error> {
        Settings::find(directory, flags)
    }

    fn analyze(&mut self, job: Job) -> Result<Report, Error> {
        self.0.take();
        Ok(self.0.insert(analyze(job)?).report.clone())
    }
}

impl Run {
    /// The order of the paths does not matter. What the settings exclude gives no result.
    pub fn check(
        &self,
        paths: &[PathBuf],
        analyst: &mut dyn Analyst,
    ) -> Result<Vec<Checked>, Error> {
        let mut planner = Planner::new(self, analyst);
        let Plan { projects, installations, mut wanted, texts } = planner.plan(paths)?;
        let mut analyze = |scope: &Scope| {
            let settings = planner.settings(discover::directory(scope))?;
            let report = planner.analyst.analyze(self.job(scope, &settings))?;
            Ok::<_, Error>((settings, report))
        };
        let mut results = Vec::new();
        let prefixes = installations.into_scopes(self);
        for scope in projects.values().cloned().chain(prefixes) {
            let (settings, report) = analyze(&scope)?;
            wanted.retain(|wanted| !report.has_read(&wanted.file));
            results.push(Checked::analysed(scope, settings, None, report));
        }
        for wanted in &mut wanted {
            wanted.scopes.retain(|scope| !projects.contains_key(discover::subject(scope)));
        }
        while !wanted.is_empty() {
            for (scope, askers) in by_next_scope(std::mem::take(&mut wanted)) {
                let (settings, report) = analyze(&scope)?;
                let is_lone = matches!(scope, Scope::File { .. });
                let (served, others): (Vec<_>, _) =
                    askers.into_iter().partition(|wanted| is_lone || report.has_read(&wanted.file));
                wanted.extend(others);
                if !served.is_empty() {
                    let focus = served.into_iter().map(|wanted| wanted.focus).collect();
                    results.push(Checked::analysed(scope, settings, Some(focus), report));
                }
            }
        }
        let reached: FxHashSet<_> =
            results.iter().flat_map(|checked| checked.report.files.iter().cloned()).collect();
        let (places, texts) =
            (&planner.places, texts.iter().filter(|file| !reached.contains(*file)));
        let scanned = parallel::map(&texts.collect::<Vec<_>>(), |&file| {
            let place = &places[paths::parent(file).as_os_str()];
            let scope = Scope::File { root: place.root.clone(), file: file.clone() };
            let scan = AssertUnwindSafe(|| scan(self.job(&scope, &place.settings), Vec::new()));
            let (report, _) = catch_unwind(scan).map_err(|_| Error::Panic(file.clone()))?;
            Ok(Checked::scanned(scope, place.settings.clone(), report))
        });
        results.into_iter().map(Ok).chain(scanned).collect()
    }

    pub(crate) fn job<'a>(&'a self, scope: &'a Scope, settings: &'a Settings) -> Job<'a> {
        Job { overlay: Some(&self.overlay), ..Job::new(scope, settings) }
    }
}

/// Groups the files by the next scope that may reach them. Those with none left drop out.
fn by_next_scope(wanted: Vec<Wanted>) -> impl Iterator<Item = (Scope, Vec<Wanted>)> {
    let mut groups: BTreeMap<PathBuf, (Scope, Vec<Wanted>)> = BTreeMap::new();
    for mut wanted in wanted {
        if let Some(scope) = wanted.scopes.pop() {
            groups
                .entry(discover::subject(&scope).into())
                .or_insert((scope, Vec::new()))
                .1
                .push(wanted);
        }
    }
    groups.into_values()
}
