//! A check of the paths on a command line: each project once, whatever number of its files are named.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmakelint_lint::Finding;
use cmakelint_model::{Model, Scope};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analyze::{locations, scan};
use crate::discover::{self, Entry, Installations, LISTFILE};
use crate::settings::{BASELINE_NAME, FILE_NAMES};
use crate::{Error, Flags, Job, Overlay, Report, Settings, analyze, parallel, paths};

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

/// The result for one scope.
pub struct Checked {
    pub scope: Scope,
    pub settings: Arc<Settings>,
    /// Only what takes part in the focus.
    pub report: Report,
    /// Whether only the text of the scope's file was read.
    pub(crate) text_only: bool,
    /// The files and directories that the user asked about. `None` for the whole scope.
    focus: Option<Arc<BTreeSet<PathBuf>>>,
    /// Kept for the last project, since freeing it just before the process ends is wasted time.
    _model: Option<Box<Model>>,
}

impl Checked {
    fn in_focus(&self, path: &Path) -> bool {
        self.focus.as_ref().is_none_or(|focus| path.ancestors().any(|up| focus.contains(up)))
    }

    pub(crate) fn concerns(&self, finding: &Finding) -> bool {
        locations(finding).any(|location| self.in_focus(&location.path))
    }

    /// Whether all that there is to find in a file is in the report.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        self.in_focus(path)
            && self.report.files.binary_search_by(|file| file.as_path().cmp(path)).is_ok()
    }

    pub fn set_report(&mut self, mut report: Report) {
        for findings in [
            &mut report.findings,
            &mut report.baselined,
            &mut report.silenced,
            &mut report.vendored,
        ] {
            findings.retain(|finding| self.concerns(finding));
        }
        self.report = report;
    }
}

/// A file to check, with the scopes that may reach it, the likeliest last.
struct Wanted {
    file: PathBuf,
    scopes: Vec<Scope>,
}

/// What the paths stand for.
#[derive(Default)]
struct Plan {
    /// The projects to check whole, by directory.
    projects: BTreeMap<PathBuf, Scope>,
    installations: Installations,
    wanted: Vec<Wanted>,
    focus: BTreeSet<PathBuf>,
    /// The files whose text is checked if no analysis reads them.
    texts: BTreeSet<PathBuf>,
    /// The settings and the root of each directory that was asked about.
    places: FxHashMap<PathBuf, (Arc<Settings>, PathBuf)>,
}

impl Run {
    /// The order of the paths does not matter. What the settings exclude gives no result.
    pub fn check(&self, paths: &[PathBuf]) -> Result<Vec<Checked>, Error> {
        let mut plan = Plan::default();
        for path in paths {
            self.add_path(&self.staged(path), &mut plan)?;
        }
        let focus = Arc::new(std::mem::take(&mut plan.focus));
        let mut results: Vec<Checked> = Vec::new();
        let prefixes = std::mem::take(&mut plan.installations)
            .into_scopes(&self.prefix_path, self.destdir.as_deref());
        let mut round: Vec<_> = std::mem::take(&mut plan.projects)
            .into_values()
            .chain(prefixes)
            .map(|scope| (scope, None))
            .collect();
        let mut reached = FxHashSet::default();
        loop {
            for (scope, focus) in round {
                let checked = self.analyze(scope, focus, &mut plan)?;
                if let Some(earlier) = results.last_mut() {
                    earlier._model = None;
                }
                reached.extend(checked.report.files.iter().cloned());
                results.push(checked);
            }
            plan.wanted
                .retain(|wanted| !wanted.scopes.is_empty() && !reached.contains(&wanted.file));
            if plan.wanted.is_empty() {
                break;
            }
            let scopes = next_scopes(&mut plan.wanted, &results);
            round = scopes.into_iter().map(|scope| (scope, Some(focus.clone()))).collect();
        }
        let texts: Vec<_> = plan.texts.iter().filter(|file| !reached.contains(*file)).collect();
        results.extend(parallel::map(&texts, |file| {
            self.scan(file, &plan.places[paths::parent(file)])
        }));
        Ok(results)
    }

    pub(crate) fn job<'a>(&'a self, scope: &'a Scope, settings: &'a Settings) -> Job<'a> {
        Job { overlay: Some(&self.overlay), ..Job::new(scope, settings) }
    }

    fn analyze(
        &self,
        scope: Scope,
        focus: Option<Arc<BTreeSet<PathBuf>>>,
        plan: &mut Plan,
    ) -> Result<Checked, Error> {
        let subject = discover::subject(&scope);
        let settings = self.settings(
            if matches!(scope, Scope::File { .. }) { paths::parent(subject) } else { subject },
            plan,
        )?;
        let analysis = analyze(self.job(&scope, &settings))?;
        let _model = Some(Box::new(analysis.model));
        let mut checked =
            Checked { scope, settings, report: Report::default(), text_only: false, focus, _model };
        checked.set_report(analysis.report);
        Ok(checked)
    }

    fn scan(&self, file: &Path, (settings, root): &(Arc<Settings>, PathBuf)) -> Checked {
        let scope = Scope::File { root: root.clone(), file: file.into() };
        let (report, _) = scan(self.job(&scope, settings));
        Checked {
            scope,
            settings: settings.clone(),
            report,
            text_only: true,
            focus: None,
            _model: None,
        }
    }

    fn settings(&self, directory: &Path, plan: &mut Plan) -> Result<Arc<Settings>, Error> {
        if let Some((settings, _)) = plan.places.get(directory) {
            return Ok(settings.clone());
        }
        let has_own = || {
            directory.is_symlink()
                || FILE_NAMES
                    .iter()
                    .chain(&[BASELINE_NAME, ".git"])
                    .any(|name| directory.join(name).exists())
        };
        let place = match plan.places.get(paths::parent(directory)) {
            Some(above)
                if directory.starts_with(&self.cwd) && directory != self.cwd && !has_own() =>
            {
                above.clone()
            }
            _ => (
                Arc::new(Settings::find(directory, &self.flags)?),
                discover::root_for(directory, &self.cwd).into(),
            ),
        };
        Ok(plan.places.entry(directory.into()).or_insert(place).0.clone())
    }

    /// Where a path is now, if it names a place in a staged tree by its final name.
    fn staged(&self, path: &Path) -> PathBuf {
        match &self.destdir {
            Some(destdir) if !path.starts_with(destdir) => destdir.join(
                path.iter()
                    .skip_while(|part| Path::new(part).file_name().is_none())
                    .collect::<PathBuf>(),
            ),
            _ => path.into(),
        }
    }

    fn add_path(&self, path: &Path, plan: &mut Plan) -> Result<(), Error> {
        let name = paths::name(path);
        if self.overlay.contains_key(path)
            || !path.metadata().map_err(|error| Error::file(path, error))?.is_dir()
        {
            // A change of the settings bears on everything under them.
            let is_settings = FILE_NAMES.contains(&name) || name == BASELINE_NAME;
            return if is_settings {
                self.add_directory(paths::parent(path), plan).map(drop)
            } else {
                self.add_file(path, plan)
            };
        }
        if !path.join(LISTFILE).exists() && path.join("CMakeCache.txt").exists() {
            return Err(Error::file(
                path,
                "this is a build directory; check its sources, with `--build-dir` for its settings",
            ));
        }
        if self.add_directory(path, plan)? {
            return Ok(());
        }
        Err(Error::file(
            path,
            "nothing to check: there is no CMake project, CMake file or installed package here",
        ))
    }

    /// Returns whether the directory has anything to check.
    fn add_directory(&self, directory: &Path, plan: &mut Plan) -> Result<bool, Error> {
        let settings = self.settings(directory, plan)?;
        let is_source = directory.join(LISTFILE).exists();
        if settings.excludes(directory)
            || !is_source
                && settings.needs_evaluation()
                && plan.installations.add_directory(directory)
        {
            return Ok(true);
        }
        if settings.checks_style() || !settings.needs_evaluation() {
            let files = discover::listfiles(directory);
            for file in &files {
                self.add_text(file, plan)?;
            }
            if !settings.needs_evaluation() {
                return Ok(!files.is_empty());
            }
        }
        if is_source {
            self.add_source_directory(directory, plan);
            return Ok(true);
        }
        let entries = discover::sources(directory);
        for entry in &entries {
            match entry {
                Entry::Directory(inner) if settings.excludes(inner) => {}
                Entry::Directory(inner) => self.add_source_directory(inner, plan),
                Entry::File(file) => self.add_file(file, plan)?,
            }
        }
        Ok(!entries.is_empty())
    }

    fn add_source_directory(&self, directory: &Path, plan: &mut Plan) {
        let mut scopes = discover::for_directory(directory, &self.cwd);
        if let Some(own) = scopes.pop_if(|scope| discover::subject(scope) == directory) {
            plan.projects.insert(directory.into(), own);
        } else {
            plan.focus.insert(directory.into());
            self.want(&directory.join(LISTFILE), plan);
        }
    }

    fn add_file(&self, file: &Path, plan: &mut Plan) -> Result<(), Error> {
        let settings = self.settings(paths::parent(file), plan)?;
        if !settings.needs_evaluation() {
            return self.add_text(file, plan);
        }
        if !settings.excludes(file) && !plan.installations.add_file(file) {
            plan.focus.insert(file.into());
            self.want(file, plan);
        }
        Ok(())
    }

    fn want(&self, file: &Path, plan: &mut Plan) {
        let mut scopes = discover::for_file(file, &self.cwd);
        // A template means nothing until a project fills it in.
        scopes.pop_if(|_| discover::is_template(file) || paths::name(file).ends_with(".pc"));
        scopes.reverse();
        plan.wanted.push(Wanted { file: file.into(), scopes });
    }

    fn add_text(&self, file: &Path, plan: &mut Plan) -> Result<(), Error> {
        if !self.settings(paths::parent(file), plan)?.excludes(file) {
            plan.texts.insert(file.into());
        }
        Ok(())
    }
}

/// Takes the next scope of each wanted file, but for those that have been analysed. Files are left
/// alone only once no project remains that might reach them.
fn next_scopes(wanted: &mut [Wanted], done: &[Checked]) -> Vec<Scope> {
    let is_project = |scope: &Scope| matches!(scope, Scope::Project { .. });
    let projects_remain = wanted.iter().any(|wanted| wanted.scopes.iter().any(is_project));
    let next = wanted
        .iter_mut()
        .filter_map(|wanted| wanted.scopes.pop_if(|scope| is_project(scope) || !projects_remain));
    let mut scopes: BTreeMap<PathBuf, Scope> =
        next.map(|scope| (discover::subject(&scope).into(), scope)).collect();
    for checked in done {
        scopes.remove(discover::subject(&checked.scope));
    }
    scopes.into_values().collect()
}
