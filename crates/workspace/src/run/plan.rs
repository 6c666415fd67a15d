//! Works out what the paths of a run stand for.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmakelint_model::Scope;
use rustc_hash::FxHashMap;

use super::{Analyst, Run};
use crate::discover::{self, Entry, Installations, LISTFILE};
use crate::settings::{BASELINE_NAME, FILE_NAMES};
use crate::{Error, Settings, parallel, paths};

#[derive(Default)]
pub struct Plan {
    /// The projects to check whole, by directory.
    pub projects: BTreeMap<PathBuf, Scope>,
    pub installations: Installations,
    pub wanted: Vec<Wanted>,
    /// The files whose text is checked if no analysis reads them.
    pub texts: Vec<PathBuf>,
}

/// A file to check, with the scopes that may reach it, the likeliest last.
pub struct Wanted {
    pub file: PathBuf,
    /// What the user named: the file, or the directory whose listfile it is.
    pub focus: PathBuf,
    pub scopes: Vec<Scope>,
}

/// What holds for the files of one directory.
#[derive(Clone)]
pub struct Place {
    pub settings: Arc<Settings>,
    pub root: PathBuf,
}

pub struct Planner<'a> {
    run: &'a Run,
    pub analyst: &'a mut dyn Analyst,
    /// By directory.
    pub places: FxHashMap<OsString, Place>,
    /// Each directory's root, and the projects around it from the outermost in.
    surroundings: FxHashMap<PathBuf, (PathBuf, Vec<Scope>)>,
    plan: Plan,
}

impl<'a> Planner<'a> {
    pub fn new(run: &'a Run, analyst: &'a mut dyn Analyst) -> Self {
        let (places, surroundings, plan) = Default::default();
        Self { run, analyst, places, surroundings, plan }
    }

    pub fn plan(&mut self, paths: &[PathBuf]) -> Result<Plan, Error> {
        let mut paths: Vec<_> = paths.iter().map(|path| self.staged(path)).collect();
        sort(&mut paths);
        let overlay = &self.run.overlay;
        let is_directory = |path: &PathBuf| match path.metadata() {
            _ if overlay.contains_key(path) => Ok(false),
            result => {
                result.map(|metadata| metadata.is_dir()).map_err(|error| Error::file(path, error))
            }
        };
        for (path, is_directory) in paths.iter().zip(parallel::map(&paths, is_directory)) {
            self.add_path(path, is_directory?)?;
        }
        sort(&mut self.plan.texts);
        Ok(std::mem::take(&mut self.plan))
    }

    pub fn settings(&mut self, directory: &Path) -> Result<Arc<Settings>, Error> {
        if let Some(place) = self.places.get(directory.as_os_str()) {
            return Ok(place.settings.clone());
        }
        let Run { cwd, flags, .. } = self.run;
        let mut markers = FILE_NAMES.iter().chain(&[BASELINE_NAME, ".git"]);
        let mut is_like_parent = || {
            paths::parent(directory).starts_with(cwd)
                && !directory.is_symlink()
                && !markers.any(|name| directory.join(name).exists())
        };
        let place = match self.places.get(paths::parent(directory).as_os_str()) {
            Some(above) if is_like_parent() => above.clone(),
            _ => Place {
                settings: Arc::new(self.analyst.settings(directory, flags)?),
                root: discover::root_for(directory, discover::repository(directory), cwd).into(),
            },
        };
        Ok(self.places.entry(directory.into()).or_insert(place).settings.clone())
    }

    /// Where a path is now, if it names a place in a staged tree by its final name.
    fn staged(&self, path: &Path) -> PathBuf {
        match &self.run.destdir {
            Some(destdir) if !path.starts_with(destdir) => {
                let names = path.iter().filter(|part| Path::new(part).file_name().is_some());
                destdir.join(names.collect::<PathBuf>())
            }
            _ => path.into(),
        }
    }

    fn add_path(&mut self, path: &Path, is_directory: bool) -> Result<(), Error> {
        if !is_directory {
            self.plan.installations.distrust();
            // A change of the settings bears on everything under them.
            return match paths::name(path) {
                name if name == BASELINE_NAME || FILE_NAMES.contains(&name) => {
                    self.add_directory(paths::parent(path)).map(drop)
                }
                _ => self.add_file(path),
            };
        }
        if discover::is_build_tree(path) {
            return Err(Error::file(
                path,
                "this is a build directory; check its sources, with `--build-dir` for its settings",
            ));
        }
        if self.add_directory(path)? {
            return Ok(());
        }
        Err(Error::file(
            path,
            "nothing to check: there is no CMake project, CMake file or installed package here",
        ))
    }

    /// Returns whether the directory has anything to check.
    fn add_directory(&mut self, directory: &Path) -> Result<bool, Error> {
        let settings = self.settings(directory)?;
        let (is_source, evaluates) =
            (directory.join(LISTFILE).exists(), settings.needs_evaluation());
        if settings.excludes(directory)
            || !is_source && evaluates && self.plan.installations.add_directory(directory)
        {
            return Ok(true);
        }
        if settings.checks_style() || !evaluates {
            let files = discover::listfiles(directory);
            files.iter().try_for_each(|file| self.add_text(file))?;
            if !evaluates {
                return Ok(!files.is_empty());
            }
        }
        if is_source {
            self.add_source_directory(directory);
            return Ok(true);
        }
        self.plan.installations.distrust();
        let entries = discover::sources(directory);
        for entry in &entries {
            match entry {
                Entry::Directory(inner) if settings.excludes(inner) => {}
                Entry::Directory(inner) => self.add_source_directory(inner),
                Entry::File(file) => self.add_file(file)?,
            }
        }
        Ok(!entries.is_empty())
    }

    fn add_source_directory(&mut self, directory: &Path) {
        let mut scopes = discover::for_directory(directory, &self.run.cwd);
        if let Some(own) = scopes.pop_if(|scope| discover::subject(scope) == directory) {
            self.plan.projects.insert(directory.into(), own);
        } else {
            self.want(&directory.join(LISTFILE), directory);
        }
    }

    fn add_file(&mut self, file: &Path) -> Result<(), Error> {
        let settings = self.settings(paths::parent(file))?;
        if !settings.needs_evaluation() {
            return self.add_text(file);
        }
        if !settings.excludes(file) && !self.plan.installations.add_file(file) {
            self.want(file, file);
        }
        Ok(())
    }

    fn want(&mut self, file: &Path, focus: &Path) {
        let (directory, cwd) = (paths::parent(file), &self.run.cwd);
        let (root, projects) = self.surroundings.entry(directory.into()).or_insert_with(|| {
            let root = discover::root_for(directory, discover::repository(directory), cwd);
            (root.into(), discover::enclosing(directory, cwd))
        });
        // A template means nothing until a project fills it in.
        let is_template = discover::is_template(file) || paths::name(file).ends_with(".pc");
        let alone = (!is_template).then(|| Scope::File { root: root.clone(), file: file.into() });
        let scopes = alone.into_iter().chain(projects.iter().rev().cloned()).collect();
        self.plan.wanted.push(Wanted { file: file.into(), focus: focus.into(), scopes });
    }

    fn add_text(&mut self, file: &Path) -> Result<(), Error> {
        if !self.settings(paths::parent(file))?.excludes(file) {
            self.plan.texts.push(file.into());
        }
        Ok(())
    }
}

/// Comparing bytes is much quicker than comparing components.
fn sort(paths: &mut Vec<PathBuf>) {
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
}
