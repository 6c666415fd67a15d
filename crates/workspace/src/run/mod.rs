//! A check of the paths on a command line: each project once, however many of its files are named.

mod checked;
mod plan;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmakelint_model::{Model, Scope};
use rustc_hash::FxHashSet;

use crate::analyze::scan;
use crate::{Error, Flags, Job, Overlay, Report, Settings, analyze, discover, parallel, paths};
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

/// The analyst of a single run. It holds the last model, which a process that is about to end
/// need not free.
#[derive(Default)]
pub struct OneShot(Option<Model>);

impl Analyst for OneShot {
    fn settings(&mut self, directory: &Path, flags: &Flags) -> Result<Settings, Error> {
        Settings::find(directory, flags)
    }

    fn analyze(&mut self, job: Job) -> Result<Report, Error> {
        self.0.take();
        let analysis = analyze(job)?;
        self.0 = Some(analysis.model);
        Ok(analysis.report)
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
        let Plan { projects, installations, mut wanted, focus, texts } = planner.plan(paths)?;
        let prefixes = installations.into_scopes(&self.prefix_path, self.destdir.as_deref());
        let mut round: Vec<_> =
            projects.into_values().chain(prefixes).map(|scope| (scope, None)).collect();
        let focus = Arc::new(focus);
        let mut results = Vec::new();
        let (mut tried, mut reached) = (FxHashSet::default(), FxHashSet::default());
        while !(round.is_empty() && wanted.is_empty()) {
            for (scope, focus) in round {
                let settings = planner.settings(discover::directory(&scope))?;
                let report = planner.analyst.analyze(self.job(&scope, &settings))?;
                reached.extend(report.files.iter().cloned());
                tried.insert(discover::subject(&scope).to_owned());
                // A project that reads none of the files has nothing to say about them.
                let is_lone = matches!(scope, Scope::File { .. });
                if focus.is_none()
                    || is_lone
                    || wanted.iter().any(|wanted| report.has_read(&wanted.file))
                {
                    results.push(Checked::analysed(scope, settings, focus, report));
                }
            }
            wanted.retain(|wanted| !wanted.scopes.is_empty() && !reached.contains(&wanted.file));
            round = next_scopes(&mut wanted)
                .filter(|scope| !tried.contains(discover::subject(scope)))
                .map(|scope| (scope, Some(focus.clone())))
                .collect();
        }
        let (places, texts) =
            (&planner.places, texts.iter().filter(|file| !reached.contains(*file)));
        results.extend(parallel::map(&texts.collect::<Vec<_>>(), |&file| {
            let place = &places[paths::parent(file).as_os_str()];
            let scope = Scope::File { root: place.root.clone(), file: file.clone() };
            let (report, _) = scan(self.job(&scope, &place.settings));
            Checked::scanned(scope, place.settings.clone(), report)
        }));
        Ok(results)
    }

    pub(crate) fn job<'a>(&'a self, scope: &'a Scope, settings: &'a Settings) -> Job<'a> {
        Job { overlay: Some(&self.overlay), ..Job::new(scope, settings) }
    }
}

/// Takes the next scope of each wanted file. Files are left alone only once no project remains
/// that might reach them.
fn next_scopes(wanted: &mut [Wanted]) -> impl Iterator<Item = Scope> + use<> {
    let is_project = |scope: &Scope| matches!(scope, Scope::Project { .. });
    let projects_remain = wanted.iter().any(|wanted| wanted.scopes.iter().any(is_project));
    let next = wanted
        .iter_mut()
        .filter_map(|wanted| wanted.scopes.pop_if(|scope| is_project(scope) || !projects_remain));
    let scopes: BTreeMap<PathBuf, Scope> =
        next.map(|scope| (discover::subject(&scope).into(), scope)).collect();
    scopes.into_values()
}
