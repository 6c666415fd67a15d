//! A project held in memory, for examples and tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmakelint_syntax::Dialect;

use crate::{FileKind, Files, ReadError, Scope, Source};

const ROOT: &str = "/project";
const SEPARATOR: &str = "#--- ";

#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(pub BTreeMap<PathBuf, Arc<Source>>);

impl MemoryFiles {
    /// The text is `CMakeLists.txt` up to the first line `#--- PATH`, which starts another file.
    /// What lies in `third_party` is vendored.
    pub fn new(text: &str) -> Self {
        let mut files = Self::default();
        let mut parts = text.split(SEPARATOR);
        let first =
            parts.next().filter(|top| !top.trim().is_empty()).map(|top| ("CMakeLists.txt", top));
        for (name, content) in
            first.into_iter().chain(parts.map(|part| part.split_once('\n').unwrap_or((part, ""))))
        {
            files.insert(Self::path(name), content.into());
        }
        files
    }

    pub fn path(name: &str) -> PathBuf {
        Path::new(ROOT).join(name)
    }

    pub fn insert(&mut self, path: PathBuf, bytes: Vec<u8>) {
        let is_template = path.extension().is_some_and(|extension| extension == "in");
        let dialect = if is_template { Dialect::Template } else { Dialect::Listfile };
        self.0.insert(path, Arc::new(Source::new(bytes, dialect)));
    }

    pub fn scope() -> Scope {
        Scope::Project { root: ROOT.into(), directory: ROOT.into() }
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        self.0.get(path).cloned().ok_or(ReadError::Missing)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let file = self.0.keys().find(|file| file.starts_with(path))?;
        Some(if file == path { FileKind::File } else { FileKind::Directory })
    }

    fn list(&self, directory: &Path) -> Vec<(String, FileKind)> {
        let names =
            self.0.keys().filter_map(|file| file.strip_prefix(directory).ok()?.iter().next());
        let entry = |name: &std::ffi::OsStr| {
            Some((name.to_string_lossy().into_owned(), self.kind(&directory.join(name))?))
        };
        let mut entries: Vec<_> = names.filter_map(entry).collect();
        entries.dedup();
        entries
    }

    fn is_vendored(&self, path: &Path) -> bool {
        path.iter().any(|part| part == "third_party")
    }
}
