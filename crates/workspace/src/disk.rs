//! The disk as one analysis sees it: confined to the repository, with unsaved files on top.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use cmakelint_model::{FileKind, Files, Prefix, ReadError, Scope, Source};
use cmakelint_syntax::Dialect;
use rustc_hash::FxHashMap;

use crate::vendored::Vendored;
use crate::{Job, discover, paths, read};

/// Files that stand in for those on disk, by absolute path. They need not exist there.
pub type Overlay = BTreeMap<PathBuf, Arc<Source>>;

/// What reading each path gave.
pub type Seen = FxHashMap<PathBuf, Result<Arc<Source>, ReadError>>;

/// A file's content, in the dialect that its name suggests.
pub fn source(path: &Path, bytes: Vec<u8>) -> Arc<Source> {
    let dialect = if discover::is_template(path) { Dialect::Template } else { Dialect::Listfile };
    Arc::new(Source::new(bytes, dialect))
}

/// Keeps syntax trees between analyses. Files are read again each time, so it is never stale.
#[derive(Default)]
pub struct ParseCache(Mutex<FxHashMap<PathBuf, Arc<Source>>>);

impl ParseCache {
    fn source(&self, path: &Path, bytes: Vec<u8>) -> Arc<Source> {
        let mut sources = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = sources.get(path).filter(|known| known.bytes == bytes) {
            return known.clone();
        }
        let fresh = source(path, bytes);
        sources.insert(path.into(), fresh.clone());
        fresh
    }
}

/// Each file is read once, so that all of an analysis sees the same content.
pub struct Disk<'a> {
    job: Job<'a>,
    vendored: Vendored<'a>,
    seen: RefCell<Seen>,
    /// By the path's bytes, which are much quicker to hash than its components.
    metadata: RefCell<FxHashMap<OsString, Result<Metadata, ReadError>>>,
}

impl<'a> Disk<'a> {
    pub fn new(job: Job<'a>) -> Self {
        let vendored = Vendored::new(job.scope, job.settings);
        Self { job, vendored, seen: RefCell::default(), metadata: RefCell::default() }
    }

    pub(crate) fn into_seen(self) -> Seen {
        self.seen.into_inner()
    }

    fn overlaid(&self, path: &Path) -> Option<&'a Arc<Source>> {
        self.job.overlay?.get(path)
    }

    /// The overlay's files in a directory, at any depth, relative to it.
    fn overlaid_in<'p>(&self, directory: &'p Path) -> impl Iterator<Item = &'a Path> + use<'a, 'p> {
        let files = self.job.overlay.into_iter().flat_map(Overlay::keys);
        files.filter_map(move |file| file.strip_prefix(directory).ok())
    }

    fn metadata(&self, path: &Path) -> Result<Metadata, ReadError> {
        if let Some(known) = self.metadata.borrow().get(path.as_os_str()) {
            return known.clone();
        }
        let result = self.inspect(path);
        self.metadata.borrow_mut().insert(path.into(), result.clone());
        result
    }

    /// Follows symlinks that stay in the repository. Installed packages lean on the whole machine.
    fn inspect(&self, path: &Path) -> Result<Metadata, ReadError> {
        let root = discover::root(self.job.scope);
        if path == root || matches!(self.job.scope, Scope::Prefix(_)) {
            return fs::metadata(path).map_err(read::error);
        }
        if !path.starts_with(root) {
            return Err(read::outside());
        }
        self.enter(paths::parent(path))?;
        let metadata = fs::symlink_metadata(path).map_err(read::error)?;
        if !metadata.is_symlink() {
            return Ok(metadata);
        }
        if paths::leads_out(path, root) {
            return Err(read::outside());
        }
        let followed = fs::metadata(path).map_err(read::error)?;
        if !paths::is_inside(path, root) {
            return Err(read::outside());
        }
        if followed.is_dir() && closes_loop(path, root) {
            return Err(ReadError::Refused("it lies in a loop of symbolic links".into()));
        }
        Ok(followed)
    }

    fn enter(&self, directory: &Path) -> Result<(), ReadError> {
        // A scope's root is chosen so that it holds the scope's directory.
        if directory == discover::directory(self.job.scope)
            || directory == discover::root(self.job.scope)
        {
            return Ok(());
        }
        self.metadata(directory).map(drop)
    }

    /// Whether a package that may be a stranger's must not see the content of a path.
    fn is_off_limits(&self, path: &Path) -> bool {
        let Scope::Prefix(Prefix { repository: Some(own), search_path, .. }) = self.job.scope
        else {
            return false;
        };
        !std::iter::once(own).chain(search_path).any(|root| paths::is_inside(path, root))
    }

    fn load(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        if let Some(source) = self.overlaid(path) {
            return Ok(source.clone());
        }
        let metadata = self.metadata(path)?;
        match self.job.scope {
            _ if metadata.is_dir() || is_private_to_git(path) => return Err(ReadError::Missing),
            _ if self.is_off_limits(path) => {
                let reason = "it lies outside the repository, and in no `--prefix-path`";
                return Err(ReadError::Refused(reason.into()));
            }
            Scope::Prefix(prefix)
                if !describes_package(path) && !paths::is_inside(path, &prefix.root) =>
            {
                return Err(ReadError::Refused("it lies outside the prefix".into()));
            }
            _ => {}
        }
        let bytes = read::known(path, &metadata)?;
        Ok(match self.job.cache {
            Some(cache) => cache.source(path, bytes),
            None => source(path, bytes),
        })
    }
}

/// A link to a directory above it has its uses, as for `include/NAME`, but not a second time round.
fn closes_loop(link: &Path, root: &Path) -> bool {
    let real = paths::resolve(link).ok();
    let above = link.ancestors().skip(1).take_while(|up| up.starts_with(root));
    above.filter(|up| paths::resolve(up).ok() == real).count() > 1
}

/// Projects read their revision from git's files; the others may hold a CI job's token.
fn is_private_to_git(path: &Path) -> bool {
    let inside = path.iter().skip_while(|name| !name.eq_ignore_ascii_case(".git")).skip(1);
    let mut inside = inside.peekable();
    // A submodule may be named `refs`, and has a configuration of its own.
    inside.peek().is_some()
        && (paths::name(path).starts_with("config")
            || !inside.any(|name| name == "HEAD" || name == "refs" || name == "packed-refs"))
}

fn describes_package(path: &Path) -> bool {
    let real = paths::resolve(path).unwrap_or_default();
    real.extension()
        .is_some_and(|extension| ["cmake", "cps", "pc"].iter().any(|known| extension == *known))
}

fn kind(metadata: &Metadata) -> FileKind {
    if metadata.is_dir() { FileKind::Directory } else { FileKind::File }
}

impl Files for Disk<'_> {
    fn read(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        if let Some(known) = self.seen.borrow().get(path) {
            return known.clone();
        }
        let result = self.load(path);
        self.seen.borrow_mut().insert(path.into(), result.clone());
        result
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        match self.metadata(path) {
            _ if self.overlaid(path).is_some() => Some(FileKind::File),
            Ok(metadata) => Some(kind(&metadata)),
            // A link that may not be followed is still there, as a listfile behind it may be, and
            // reading it says what is wrong.
            Err(ReadError::Refused(_))
                if discover::is_listfile(path) || self.enter(paths::parent(path)).is_ok() =>
            {
                Some(FileKind::File)
            }
            Err(_) => self.overlaid_in(path).next().map(|_| FileKind::Directory),
        }
    }

    fn list(&self, directory: &Path) -> Vec<(String, FileKind)> {
        let may_list = self.enter(directory).is_ok() && !self.is_off_limits(directory);
        let entries = may_list.then(|| fs::read_dir(directory).ok()).flatten();
        let describe = |entry: fs::DirEntry| {
            let kind = match entry.file_type().ok()? {
                kind if kind.is_symlink() => {
                    self.kind(&entry.path()).filter(|&kind| kind == FileKind::File)?
                }
                kind if kind.is_dir() => FileKind::Directory,
                _ => FileKind::File,
            };
            Some((entry.file_name().into_string().ok()?, kind))
        };
        let mut listing: BTreeMap<_, _> =
            entries.into_iter().flatten().flatten().filter_map(describe).collect();
        for file in self.overlaid_in(directory) {
            let mut names = file.iter().map(|name| name.to_string_lossy().into_owned());
            if let Some(first) = names.next() {
                listing.insert(first, names.next().map_or(FileKind::File, |_| FileKind::Directory));
            }
        }
        listing.into_iter().collect()
    }

    fn is_vendored(&self, path: &Path) -> bool {
        self.vendored.contains(path, self)
    }
}
