//! The project's files under their model paths, each asked for once.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use cmakelint_model::{FileId, FileKind, Files, ReadError, Scope, Source, SourceFile, Store, Text};
use cmakelint_syntax::Dialect;
use rustc_hash::FxHashMap;

pub type Listing = Rc<[(String, FileKind)]>;

pub struct Disk<'a> {
    pub scope: &'a Scope,
    store: &'a Store,
    files: &'a dyn Files,
    opened: RefCell<FxHashMap<(Text, bool), Result<FileId, ReadError>>>,
    kinds: RefCell<FxHashMap<Text, Option<FileKind>>>,
    listings: RefCell<FxHashMap<Text, Listing>>,
    touched: RefCell<Vec<PathBuf>>,
}

impl<'a> Disk<'a> {
    pub fn new(scope: &'a Scope, store: &'a Store, files: &'a dyn Files) -> Self {
        let (opened, kinds, listings, touched) = Default::default();
        Self { scope, store, files, opened, kinds, listings, touched }
    }

    /// Whether the path is one that the disk can answer for.
    pub fn covers(&self, path: &str) -> bool {
        self.scope.real_path(path).is_some()
    }

    fn touch(&self, path: &str) -> Option<PathBuf> {
        let real = self.scope.real_path(path)?;
        self.touched.borrow_mut().push(real.clone());
        Some(real)
    }

    pub fn read(&self, path: &str) -> Result<std::sync::Arc<Source>, ReadError> {
        self.files.read(&self.touch(path).ok_or(ReadError::Missing)?)
    }

    /// Reads a file that findings may point into.
    pub fn open(&self, model_path: Text, dialect: Dialect) -> Result<FileId, ReadError> {
        let open = || {
            let path = self.touch(self.store.str(model_path)).ok_or(ReadError::Missing)?;
            let (source, vendored) = (self.files.read(&path)?, self.files.is_vendored(&path));
            Ok(self.store.add_file(SourceFile { path, model_path, source, dialect, vendored }))
        };
        self.opened
            .borrow_mut()
            .entry((model_path, dialect == Dialect::Template))
            .or_insert_with(open)
            .clone()
    }

    pub fn kind(&self, path: &str) -> Option<FileKind> {
        let ask = || self.files.kind(&self.touch(path)?);
        *self.kinds.borrow_mut().entry(self.store.text(path)).or_insert_with(ask)
    }

    pub fn list(&self, path: &str) -> Listing {
        let ask = || self.touch(path).map(|real| self.files.list(&real)).unwrap_or_default().into();
        self.listings.borrow_mut().entry(self.store.text(path)).or_insert_with(ask).clone()
    }

    pub fn is_vendored(&self, path: &str) -> bool {
        self.scope.real_path(path).is_some_and(|real| self.files.is_vendored(&real))
    }

    pub fn into_touched(self) -> Vec<PathBuf> {
        self.touched.into_inner()
    }
}
