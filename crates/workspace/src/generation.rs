//! Turns a generator's plan into changes that spare the user's own files.

use std::path::Path;

use cmakelint_generate::{Plan, Standing, project};
use cmakelint_model::{Files, ReadError};

use crate::discover::{self, LISTFILE};
use crate::inputs::Inputs;
use crate::{Disk, Error, FileChange, Job, paths, read, source};

/// What generating would do.
#[derive(Debug, Default)]
pub struct Generation {
    /// Only the files that differ.
    pub changes: Vec<FileChange>,
    /// Those that differ too, but that the user has edited or written.
    pub conflicts: Vec<(FileChange, Standing)>,
    pub notes: Vec<String>,
}

impl Generation {
    /// The packaging that a project lacks. It is for every setting, whatever inputs the job fixes.
    pub fn of_project(job: Job) -> Result<Self, Error> {
        let directory = discover::subject(job.scope);
        let mut overlay = job.overlay.cloned().unwrap_or_default();
        for path in project::listfiles().map(|name| directory.join(name)) {
            if path.exists() {
                overlay.insert(path.clone(), source(&path, Vec::new()));
            }
        }
        let mut settings = job.settings.clone();
        settings.inputs = Inputs::default();
        let job = Job { overlay: Some(&overlay), settings: &settings, ..job };
        let (model, disk) = (job.evaluate()?, Disk::new(job));
        let plan = project::plan(&model, &disk, &settings.package);
        let mut plan = plan.map_err(|question| Error::file(directory, question))?;
        let path = directory.join(LISTFILE);
        let old = disk.read(&path).map_err(|error| Error::file(&path, error))?.bytes.clone();
        let wiring = plan.listfile.take().map(|new| FileChange { path, old: Some(old), new });
        let mut generation = Self::of_plan(plan, directory)?;
        generation.changes.extend(wiring);
        Ok(generation)
    }

    /// The changes, unless they would leave the user's own files behind or replace them.
    pub fn unless_conflicts(self) -> Result<Vec<FileChange>, Error> {
        let Some((change, standing)) = self.conflicts.first() else { return Ok(self.changes) };
        let advice =
            "`cmakelint generate --diff` shows what would change, and `--force` changes it";
        Err(Error::file(&change.path, format!("it {standing}, so nothing was written; {advice}")))
    }

    /// Compares a plan's files with those in a directory.
    pub fn of_plan(plan: Plan, directory: &Path) -> Result<Self, Error> {
        let mut generation = Self { notes: plan.notes, ..Self::default() };
        let resolve = |path: &Path| paths::resolve(path).map_err(|error| Error::file(path, error));
        let root = resolve(directory)?;
        for file in plan.files {
            let path = directory.join(&file.path);
            // What a link leads to is neither ours to replace nor to show in a diff.
            let is_linked =
                path.ancestors().take_while(|up| *up != directory).any(Path::is_symlink);
            if is_linked && !resolve(&path)?.starts_with(&root) {
                return Err(Error::file(&path, "a symbolic link leads out of the directory"));
            }
            let old = match read::bytes(&path) {
                Ok(bytes) if file.matches(&bytes) => continue,
                Ok(bytes) => Some(bytes),
                Err(ReadError::Missing) => None,
                Err(error) => return Err(Error::file(&path, error)),
            };
            let standing = old.as_deref().map_or(Standing::Generated, Standing::of);
            let change = FileChange { path, new: file.bytes_like(old.as_deref()), old };
            match standing {
                Standing::Generated => generation.changes.push(change),
                _ => generation.conflicts.push((change, standing)),
            }
        }
        Ok(generation)
    }
}
