//! Recognises installed packages, and the prefixes that they lie in.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use cmakelint_model::{Prefix, Scope};

use super::{LISTFILE, repository, walk};
use crate::{Run, paths};

/// The directories of a prefix that hold packages.
const PACKAGE_DIRECTORIES: [&str; 5] = ["lib", "lib32", "lib64", "libx32", "share"];

/// How far below one of them a package's files may be, as in `lib/ARCH/NAME/cmake/NAME`.
const MAX_DEPTH: usize = 5;

const SYSTEM_PREFIXES: &[&str] = if cfg!(windows) {
    &["C:/Program Files", "C:/Program Files (x86)"]
} else if cfg!(target_os = "macos") {
    &["/opt/homebrew", "/usr/local", "/usr", "/opt/local"]
} else {
    &["/usr/local", "/usr", "/opt"]
};

#[derive(Default)]
pub struct Installations {
    /// The package files to check, by prefix.
    files: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    is_distrusted: bool,
}

impl Installations {
    /// Keeps the prefixes in the working directory's repository from looking about the machine. It
    /// is for those that the user may not have meant: a hook or a walk names whatever a commit has.
    pub fn distrust(&mut self) {
        self.is_distrusted = true;
    }

    /// Takes a directory if it is a prefix or a part of one, and returns whether it did.
    pub fn add_directory(&mut self, directory: &Path) -> bool {
        let has_packages = || {
            PACKAGE_DIRECTORIES.iter().chain(&["include"]).any(|name| directory.join(name).is_dir())
        };
        let root = match prefix_above(directory) {
            _ if has_packages() && repository(directory) != Some(directory) => directory,
            Some(root) => root,
            None => return false,
        };
        let is_wanted = |path: &Path| is_entry_point(path) || paths::name(path) == LISTFILE;
        let (projects, mut files): (Vec<_>, Vec<_>) = walk::files(directory, false, is_wanted)
            .into_iter()
            .partition(|file| paths::name(file) == LISTFILE);
        // Sources that lie about, such as installed examples, are no part of a package.
        files.retain(|file| {
            !projects.iter().any(|project| file.starts_with(paths::parent(project)))
        });
        self.add(root, files)
    }

    /// Takes the package that a file is part of, if it is installed, and returns whether it is.
    pub fn add_file(&mut self, file: &Path) -> bool {
        let directory = paths::parent(file);
        let Some(root) = prefix_above(directory).or_else(|| flat_prefix(file)) else {
            return false;
        };
        if is_config(file) || is_pkg_config(file) {
            return self.add(root, vec![file.into()]);
        }
        self.add(
            root,
            siblings(file).filter(|other| is_config(other) || is_export(other)).collect(),
        )
    }

    /// An export file is checked through its config, or by itself where the prefix has none.
    fn add(&mut self, root: &Path, mut files: Vec<PathBuf>) -> bool {
        if files.iter().any(|file| is_config(file)) {
            files.retain(|file| !is_export(file));
        }
        let any = !files.is_empty();
        if any {
            self.files.entry(root.into()).or_default().extend(files);
        }
        any
    }

    pub fn into_scopes(self, Run { cwd, prefix_path, destdir, .. }: &Run) -> Vec<Scope> {
        let scope = |(root, files): (PathBuf, BTreeSet<PathBuf>)| {
            let search_path =
                prefix_path.iter().cloned().chain(SYSTEM_PREFIXES.iter().map(PathBuf::from));
            let own = self.is_distrusted.then(|| repository(cwd)).flatten();
            Scope::Prefix(Prefix {
                repository: own.filter(|own| root.starts_with(own)).map(Into::into),
                root,
                files: files.into_iter().collect(),
                search_path: search_path.collect(),
                destdir: destdir.clone(),
            })
        };
        self.files.into_iter().map(scope).collect()
    }
}

/// The prefix whose `lib` or `share` a directory lies in, unless these are a project's sources.
fn prefix_above(directory: &Path) -> Option<&Path> {
    let holder = directory
        .ancestors()
        .take(MAX_DEPTH)
        .find(|up| PACKAGE_DIRECTORIES.contains(&paths::name(up)))?;
    let root = holder.parent()?;
    let is_source =
        |up: &Path| up.join(LISTFILE).exists() || up != root && up.join(".git").exists();
    (!directory.ancestors().take_while(|up| up.starts_with(root)).any(is_source)).then_some(root)
}

/// The prefix of a config in `PREFIX` or `PREFIX/cmake`, which only its companions tell from sources.
fn flat_prefix(file: &Path) -> Option<&Path> {
    let directory = paths::parent(file);
    let root = if paths::name(directory).eq_ignore_ascii_case("cmake") {
        paths::parent(directory)
    } else {
        directory
    };
    let is_companion = |other: PathBuf| {
        is_export(&other) || lower_name(&other).replace('-', "").ends_with("configversion.cmake")
    };
    let is_source = || directory.ancestors().any(|up| up.join(LISTFILE).exists());
    (is_config(file) && !is_source() && siblings(file).any(is_companion)).then_some(root)
}

fn siblings(file: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(paths::parent(file)).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn lower_name(path: &Path) -> String {
    paths::name(path).to_ascii_lowercase()
}

/// Whether a check of a package can start from the file.
fn is_entry_point(path: &Path) -> bool {
    is_config(path) || is_export(path) || is_pkg_config(path)
}

/// Names that `find_package` nearly searches count too, so that the slip can be reported.
fn is_config(path: &Path) -> bool {
    let name = lower_name(path);
    name.ends_with("config.cmake")
        && !name.ends_with("-noconfig.cmake")
        && !name.ends_with("pkgconfig.cmake")
}

fn is_export(path: &Path) -> bool {
    let name = lower_name(path);
    ["targets.cmake", "export.cmake", "exports.cmake"].iter().any(|end| name.ends_with(end))
}

fn is_pkg_config(path: &Path) -> bool {
    paths::name(path).ends_with(".pc")
}
