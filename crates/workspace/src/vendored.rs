//! Tells a project's own files from the third-party code that it carries.

use std::cell::{OnceCell, RefCell};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmakelint_model::{FileKind, Files, Scope, Source};
use rustc_hash::FxHashMap;

use crate::{Settings, discover, paths};

/// Directories whose subdirectories are other people's projects, in lower case and without `-` or
/// `_`. The files directly in them are the project's own glue.
const HOLDERS: [&str; 14] = [
    "3rdparty",
    "bundled",
    "dependencies",
    "deps",
    "extern",
    "external",
    "externals",
    "submodules",
    "subprojects",
    "thirdparty",
    "tpl",
    "tpls",
    "vendor",
    "vendored",
];

pub struct Vendored<'a> {
    scope: &'a Scope,
    settings: &'a Settings,
    submodules: OnceCell<Vec<PathBuf>>,
    /// The verdict on each directory that was asked about.
    foreign: RefCell<FxHashMap<OsString, bool>>,
}

impl<'a> Vendored<'a> {
    pub fn new(scope: &'a Scope, settings: &'a Settings) -> Self {
        Self { scope, settings, submodules: OnceCell::new(), foreign: RefCell::default() }
    }

    pub fn contains(&self, path: &Path, files: &dyn Files) -> bool {
        let top = match self.scope {
            Scope::Prefix(prefix) => return !path.starts_with(&prefix.root),
            Scope::Project { directory, .. } => directory,
            Scope::File { root, .. } => root,
        };
        self.settings.vendors(path).unwrap_or_else(|| {
            let is_directory = files.kind(path) == Some(FileKind::Directory);
            self.is_submodule(path, top, files)
                || self.is_foreign(
                    if is_directory { path } else { paths::parent(path) },
                    top,
                    files,
                )
        })
    }

    /// Whether a directory is, or lies in, another project that `top` does not lie in.
    fn is_foreign(&self, directory: &Path, top: &Path, files: &dyn Files) -> bool {
        if let Some(&known) = self.foreign.borrow().get(directory.as_os_str()) {
            return known;
        }
        let (root, parent) = (discover::root(self.scope), paths::parent(directory));
        let is_foreign = !top.starts_with(directory)
            && (self.is_foreign(parent, top, files)
                || self.is_submodule(directory, top, files)
                || is_holder(parent) && !top.starts_with(parent)
                || directory.starts_with(root) && is_copy(directory, root, files));
        self.foreign.borrow_mut().insert(directory.into(), is_foreign);
        is_foreign
    }

    fn is_submodule(&self, path: &Path, top: &Path, files: &dyn Files) -> bool {
        self.submodules.get_or_init(|| self.submodules(top, files)).iter().any(|it| it == path)
    }

    /// Those that are declared from `top` up to the repository's root, but for `top`'s own.
    fn submodules(&self, top: &Path, files: &dyn Files) -> Vec<PathBuf> {
        let mut submodules = Vec::new();
        for directory in top.ancestors().take_while(|up| up.starts_with(discover::root(self.scope)))
        {
            let Ok(source) = files.read(&directory.join(".gitmodules")) else { continue };
            let text = String::from_utf8_lossy(&source.bytes);
            let entries = text.lines().filter_map(|line| line.split_once('='));
            let values = entries.filter(|(key, _)| key.trim() == "path").map(|(_, value)| value);
            submodules.extend(values.map(|value| directory.join(value.trim().trim_matches('"'))));
        }
        submodules.retain(|submodule| !top.starts_with(submodule));
        submodules
    }
}

fn is_holder(directory: &Path) -> bool {
    let letters = || paths::name(directory).bytes().filter(u8::is_ascii_alphanumeric);
    HOLDERS.iter().any(|name| letters().map(|letter| letter.to_ascii_lowercase()).eq(name.bytes()))
}

/// Whether a directory is a project that is named like an unpacked release, or that has another
/// licence than the repository.
fn is_copy(directory: &Path, root: &Path, files: &dyn Files) -> bool {
    let is_project = |source: Arc<Source>| {
        let mut names = source.tree().commands.iter().map(|it| &source.bytes[it.name.range()]);
        names.any(|name| name.eq_ignore_ascii_case(b"project"))
    };
    let listfile = directory.join("CMakeLists.txt");
    files.kind(&listfile).is_some()
        && files.read(&listfile).is_ok_and(is_project)
        && (is_release(paths::name(directory))
            || licence(directory, files)
                .zip(licence(root, files))
                .is_some_and(|(own, main)| own.bytes != main.bytes))
}

/// `zlib-1.3.1`
fn is_release(name: &str) -> bool {
    let version = name.rsplit_once('-').map_or("", |it| it.1.trim_start_matches('v'));
    version.contains('.') && version.split('.').all(|part| part.parse::<u32>().is_ok())
}

fn licence(directory: &Path, files: &dyn Files) -> Option<Arc<Source>> {
    let (name, _) = files.list(directory).into_iter().find(|(name, kind)| {
        *kind == FileKind::File
            && ["COPYING", "LICENCE", "LICENSE"].iter().any(|it| name.starts_with(it))
    })?;
    files.read(&directory.join(name)).ok()
}

#[cfg(test)]
mod tests {
    use cmakelint_model::MemoryFiles;

    use super::*;

    #[test]
    fn a_project_with_another_licence_or_a_version_is_a_copy() {
        let files = MemoryFiles::new(
            "project(p)
            #--- LICENSE
            ours
            #--- test/mock/CMakeLists.txt
            project(mock)
            #--- test/mock/LICENSE
            theirs
            #--- zip-1.2/CMakeLists.txt
            project(zip)
            #--- tool/CMakeLists.txt
            project(tool)
            #--- tool/LICENSE
            ours
            #--- end",
        );
        let is_copy = |path| is_copy(&MemoryFiles::path(path), &MemoryFiles::path(""), &files);
        assert_eq!(
            ["test/mock", "zip-1.2", "test", "tool"].map(is_copy),
            [true, true, false, false]
        );
    }
}
