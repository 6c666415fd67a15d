//! Tells a project's own files from the third-party code that it carries.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use cmakelint_model::{Files, Scope};

use crate::{Settings, discover, paths};

/// Directories whose subdirectories are other people's projects, in lower case and without `-` or
/// `_`. The files directly in them are the project's own glue.
const HOLDERS: [&str; 13] = [
    "3rdparty",
    "bundled",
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
}

impl<'a> Vendored<'a> {
    pub fn new(scope: &'a Scope, settings: &'a Settings) -> Self {
        Self { scope, settings, submodules: OnceCell::new() }
    }

    pub fn contains(&self, path: &Path, files: &dyn Files) -> bool {
        let top = match self.scope {
            Scope::Prefix(prefix) => return !path.starts_with(&prefix.root),
            Scope::Project { directory, .. } => directory,
            Scope::File { root, .. } => root,
        };
        self.settings.vendors(path).unwrap_or_else(|| {
            let submodules = self.submodules.get_or_init(|| self.submodules(top, files));
            submodules.iter().any(|submodule| path.starts_with(submodule))
                || is_held(path, top, files)
        })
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

/// Whether the path is, or lies in, a subdirectory of a holder that `top` does not lie in.
fn is_held(path: &Path, top: &Path, files: &dyn Files) -> bool {
    let is_holder = |directory: &Path| {
        let letters = || paths::name(directory).bytes().filter(u8::is_ascii_alphanumeric);
        HOLDERS
            .iter()
            .any(|name| letters().map(|letter| letter.to_ascii_lowercase()).eq(name.bytes()))
    };
    let is_directory = |inner: &Path| {
        inner != path || files.kind(path) == Some(cmakelint_model::FileKind::Directory)
    };
    let mut inner = path.ancestors().take_while(|inner| !top.starts_with(paths::parent(inner)));
    inner.any(|inner| is_holder(paths::parent(inner)) && is_directory(inner))
}
