//! `cmakelint generate`: writes the packaging that a project or a library lacks.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use cmakelint_generate::foreign;
use cmakelint_workspace::{
    FileChange, Flags, Generation, Job, Settings, discover, paths, read, write_changes,
};

use crate::{diff, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A project, a .pc file, or a directory whose cmakelint.toml has a [package.library] table
    #[arg(default_value = ".")]
    path: PathBuf,

    /// Write nothing, and fail if a file is missing or out of date
    #[arg(long)]
    check: bool,

    /// Like --check, and print the changes as a patch
    #[arg(long)]
    diff: bool,

    /// Replace files that were edited or not generated, too
    #[arg(long)]
    force: bool,

    /// Install a Common Package Specification file too, as `cps = true` in [package] does
    #[arg(long)]
    cps: bool,

    /// Write FindNAME.cmake instead, for a library that has no package config
    #[arg(long, value_name = "NAME", requires_all = ["header", "library"], help_heading = FOREIGN)]
    find_module: Option<String>,

    /// A header of that library, as it is included
    #[arg(long, value_name = "FILE", requires = "find_module", help_heading = FOREIGN)]
    header: Option<String>,

    /// Its name, as the linker's -l takes it; repeat for alternatives
    #[arg(long, value_name = "NAME", requires = "find_module", help_heading = FOREIGN)]
    library: Vec<String>,

    /// Where to write such files [default: cmake]
    #[arg(short, long, value_name = "DIR", help_heading = FOREIGN)]
    output: Option<PathBuf>,
}

const FOREIGN: &str = "Libraries without a CMake build";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let cwd = paths::absolute(Path::new("."))?;
    let (mut generation, root) = args.generation(&cwd)?;
    let shown = |change: &FileChange| paths::shown(&change.path, &cwd);
    if args.force {
        generation.changes.extend(generation.conflicts.drain(..).map(|conflict| conflict.0));
    }
    let is_current = generation.changes.is_empty() && generation.conflicts.is_empty();
    if is_current {
        terminal::note("the packaging is up to date");
    }
    if args.check || args.diff {
        let Generation { mut changes, conflicts, .. } = generation;
        changes.iter().for_each(|change| terminal::note(&format!("would write {}", shown(change))));
        for (change, standing) in conflicts {
            terminal::note(&format!("{} {standing}", shown(&change)));
            changes.push(change);
        }
        if args.diff {
            diff::print(&changes, &cwd)?;
        }
        return Ok(ExitCode::from(u8::from(!is_current)));
    }
    let notes = std::mem::take(&mut generation.notes);
    let changes = generation.unless_conflicts()?;
    write_changes(&root, &changes)?;
    changes.iter().for_each(|change| terminal::note(&format!("wrote {}", shown(change))));
    notes.iter().for_each(|note| terminal::note(&format!("note: {}", terminal::printable(note))));
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// What to write, and the directory that it must stay in.
    fn generation(&self, cwd: &Path) -> anyhow::Result<(Generation, PathBuf)> {
        let path = paths::absolute(&self.path)?;
        let is_pc_file = path.extension().is_some_and(|extension| extension == "pc");
        let home = if is_pc_file { cwd } else { &path };
        let mut settings = Settings::find(home, &Flags::default())?;
        settings.package.cps |= self.cps;
        let plan = match (&self.find_module, &self.header) {
            (Some(name), Some(header)) => foreign::find_module(name, header, &self.library)?,
            _ if is_pc_file => {
                // Beside a CMake project, [package] is about that project.
                let is_about_project = cwd.join(discover::LISTFILE).exists();
                let package = if is_about_project { Default::default() } else { settings.package };
                foreign::from_pc_file(&paths::with_slashes(&path), &read::text(&path)?, &package)?
            }
            _ if settings.package.library.is_some() => {
                foreign::from_description(&settings.package)?
            }
            _ if self.output.is_some() => bail!("--output is for libraries without a CMake build"),
            _ => {
                let scope = discover::project(&path, cwd)?;
                let generation = Generation::of_project(Job::new(&scope, &settings))?;
                return Ok((generation, discover::subject(&scope).into()));
            }
        };
        let (directory, root) = match &self.output {
            Some(output) => (paths::absolute(output)?, paths::absolute(output)?),
            None => (home.join("cmake"), home.into()),
        };
        Ok((Generation::of_plan(plan, &directory)?, root))
    }
}
