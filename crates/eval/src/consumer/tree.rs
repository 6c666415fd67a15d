//! The tree that `install` would write.

use std::collections::BTreeMap;

use cmakelint_model::path::ancestors;
use cmakelint_model::{
    Build, Cond, FileKind, INSTALL_PREFIX, Install, Installed, InstalledFile, PACKAGE_ROOT, Scope,
    Store, Text, below,
};
use rustc_hash::FxHashMap;

use crate::disk::Disk;
use crate::plain::path;
use crate::plain::regex::Regex;

/// How deep an installed directory is searched for package files.
const MAX_DEPTH: usize = 4;

/// The platform that a real prefix is taken to be for, unless another is given.
const HOST: &str = if cfg!(windows) {
    "Windows"
} else if cfg!(target_os = "macos") {
    "Darwin"
} else {
    "Linux"
};

/// What a consumer can see of the project.
pub struct Producer<'a> {
    pub build: &'a Build,
    pub installed: &'a [InstalledFile],
    /// Indices into the build's generated files, by path.
    pub generated: FxHashMap<Text, Vec<usize>>,
    by_path: FxHashMap<Text, Vec<usize>>,
    /// By directory: the files that searches and globs look for, and the directories above them.
    listings: FxHashMap<String, BTreeMap<String, (FileKind, Cond)>>,
    /// For each install rule, the directory that it fills.
    directories: Vec<String>,
    is_real: bool,
}

fn is_package_file(name: &str) -> bool {
    name.ends_with(".cmake") || name.ends_with(".pc")
}

/// The directory that an install rule writes to, as the consumer sees it.
fn destination(store: &Store, install: &Install) -> String {
    let settled = store.settled(install.destination);
    path::absolute(below(&settled, INSTALL_PREFIX).unwrap_or(&settled), PACKAGE_ROOT)
}

/// Where an installed directory's content comes from, and where it goes.
fn directory_copy<'s>(store: &'s Store, install: &Install) -> Option<(&'s str, String)> {
    let Installed::Directory { source, .. } = install.what else { return None };
    let source = Some(store.str(source)).filter(|&source| source != "/")?;
    let name = if source.ends_with('/') { "" } else { path::file_name(source) };
    Some((source.trim_end_matches('/'), path::absolute(name, &destination(store, install))))
}

/// Whether the filter of an installed directory lets a file of it through.
fn is_copied(store: &Store, install: &Install, path: &str) -> bool {
    let Installed::Directory { source, filter } = &install.what else { return false };
    let inside = || ancestors(path).take_while(|it| it.len() > store.str(*source).len());
    let mut is_wanted = !filter.only_matching;
    for &(expression, excludes) in &filter.expressions {
        let Ok(regex) = Regex::new(store.str(expression)) else { return true };
        if excludes && inside().any(|it| regex.is_match(it)) {
            return false;
        }
        is_wanted |= regex.is_match(path);
    }
    is_wanted
}

pub fn installed_files(store: &Store, disk: &Disk, build: &Build) -> Vec<InstalledFile> {
    if let Scope::Prefix(prefix) = disk.scope {
        let path = |file| store.text(&disk.scope.model_path(file));
        let when = Some(store.platform_is(HOST)).filter(|it| !it.is_false()).unwrap_or(Cond::TRUE);
        return prefix
            .files
            .iter()
            .map(|file| InstalledFile { path: path(file), when, source: path(file), install: None })
            .collect();
    }
    let mut files = Vec::new();
    let mut last = (Text::EMPTY, PACKAGE_ROOT.to_owned());
    for (index, install) in build.installs.iter().enumerate() {
        if last.0 != install.destination {
            last = (install.destination, destination(store, install));
        }
        let mut add = |directory: &str, name: &str, source: &str, when| {
            let (path, source) = (store.text(&format!("{directory}/{name}")), store.text(source));
            files.push(InstalledFile {
                path,
                when: store.and(install.when, when),
                source,
                install: Some(index),
            });
        };
        match install.what {
            Installed::File { source, name } => {
                add(&last.1, store.str(name), &store.settled(source), Cond::TRUE)
            }
            Installed::Export { file, .. } => add(&last.1, store.str(file), "", Cond::TRUE),
            _ => {}
        }
        if let Some((source, target)) = directory_copy(store, install) {
            let mut add = |name: &str, when| {
                let path = format!("{source}/{name}");
                if is_copied(store, install, &path) {
                    add(&target, name, &path, when);
                }
            };
            for file in &build.generated {
                if let Some(name) =
                    below(store.str(file.path), source).filter(|name| is_package_file(name))
                {
                    add(name, file.when);
                }
            }
            if [source, &target].iter().any(|path| path.to_ascii_lowercase().contains("cmake")) {
                package_files_below(disk, source, "", &mut |name| add(name, Cond::TRUE));
            }
        }
    }
    files.retain(|file| !file.when.is_false());
    // One file that several branches install is one file.
    let mut seen: FxHashMap<(Text, Text), usize> = FxHashMap::default();
    let mut merged: Vec<InstalledFile> = Vec::with_capacity(files.len());
    for file in files {
        match *seen.entry((file.path, file.source)).or_insert(merged.len()) {
            index if index < merged.len() && !file.source.is_empty() => {
                merged[index].when = store.or(merged[index].when, file.when)
            }
            _ => merged.push(file),
        }
    }
    merged
}

fn package_files_below(disk: &Disk, root: &str, below: &str, add: &mut dyn FnMut(&str)) {
    for (name, kind) in disk.list(format!("{root}/{below}").trim_end_matches('/')).iter() {
        match kind {
            FileKind::File if is_package_file(name) => add(&format!("{below}{name}")),
            FileKind::Directory if below.matches('/').count() < MAX_DEPTH => {
                package_files_below(disk, root, &format!("{below}{name}/"), add)
            }
            _ => {}
        }
    }
}

impl<'a> Producer<'a> {
    pub fn new(
        store: &Store,
        scope: &Scope,
        build: &'a Build,
        installed: &'a [InstalledFile],
    ) -> Self {
        let (mut generated, mut by_path) =
            (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        build
            .generated
            .iter()
            .enumerate()
            .for_each(|(index, file)| generated.entry(file.path).or_default().push(index));
        installed
            .iter()
            .enumerate()
            .for_each(|(index, file)| by_path.entry(file.path).or_default().push(index));
        let mut listings = FxHashMap::<String, BTreeMap<_, _>>::default();
        for file in installed.iter().filter(|file| is_package_file(store.str(file.path))) {
            for (depth, path) in ancestors(store.str(file.path)).filter(|it| *it != "/").enumerate()
            {
                let kind = if depth == 0 { FileKind::File } else { FileKind::Directory };
                let listing = listings.entry(path::parent(path).into()).or_default();
                let (_, when) =
                    listing.entry(path::file_name(path).into()).or_insert((kind, Cond::FALSE));
                *when = store.or(*when, file.when);
            }
        }
        let directory = |install| {
            directory_copy(store, install)
                .map_or_else(|| destination(store, install), |copy| copy.1)
        };
        Self {
            directories: build.installs.iter().map(directory).collect(),
            build,
            installed,
            generated,
            by_path,
            listings,
            is_real: matches!(scope, Scope::Prefix(_)),
        }
    }

    /// Whether the package exists only in the model.
    pub fn is_virtual(&self) -> bool {
        !self.is_real
    }

    /// Indices into the installed files.
    pub fn files_at(&self, path: Text) -> &[usize] {
        self.by_path.get(&path).map_or(&[], Vec::as_slice)
    }

    /// What is installed at a path, the last rule first: a file, or the targets of an install rule.
    pub fn sources(&self, store: &Store, path: Text) -> Vec<(Cond, Result<Text, usize>)> {
        let files = self.files_at(path).iter().rev().map(|&index| &self.installed[index]);
        let source = |file: &InstalledFile| {
            (
                file.when,
                file.install.filter(|_| file.source.is_empty()).map_or(Ok(file.source), Err),
            )
        };
        let mut sources: Vec<_> = files.map(source).collect();
        if sources.is_empty() {
            sources.extend(
                self.copied(store, store.str(path))
                    .map(|(when, source)| (when, Ok(store.text(&source)))),
            );
        }
        sources
    }

    /// Where a path would come from in each installed directory that it lies in.
    fn copied(&self, store: &Store, path: &str) -> impl Iterator<Item = (Cond, String)> {
        self.build.installs.iter().zip(&self.directories).filter_map(move |(install, directory)| {
            let source = path::absolute(below(path, directory)?, directory_copy(store, install)?.0);
            // A directory is made even if no file in it is wanted.
            let is_there = !is_package_file(path) || is_copied(store, install, &source);
            is_there.then_some((install.when, source))
        })
    }

    /// Where a path is a directory, a binary or a file that cannot be read.
    pub fn has(&self, store: &Store, disk: &Disk, path: &str) -> Cond {
        let files = self
            .installed
            .iter()
            .filter(|file| below(store.str(file.path), path).is_some())
            .map(|file| file.when);
        let copied = self
            .copied(store, path)
            .filter(|(_, source)| !disk.covers(source) || disk.kind(source).is_some())
            .map(|(when, _)| when);
        let others =
            self.build.installs.iter().zip(&self.directories).filter_map(|(install, directory)| {
                match install.what {
                    Installed::File { .. } | Installed::Export { .. } => None,
                    Installed::Code(_) => Some(store.and(install.when, store.unknown_condition())),
                    // A binary's name has parts that only the build knows.
                    Installed::Target(_)
                        if path::parent(path) == directory && path::file_name(path) != "cmake" =>
                    {
                        Some(install.when)
                    }
                    _ => below(directory, path).map(|_| install.when),
                }
            });
        let unseen = (!self.build.blind.is_false())
            .then(|| store.and(self.build.blind, store.unknown_condition()));
        store.logic.any(
            files
                .chain(copied)
                .chain(others)
                .chain(unseen)
                .chain((path == PACKAGE_ROOT).then_some(Cond::TRUE)),
        )
    }

    /// The package files in a directory, and the directories that lead to others.
    pub fn entries(
        &self,
        directory: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<(String, FileKind, Cond)> {
        let listing = self.listings.get(directory.trim_end_matches('/')).into_iter().flatten();
        listing
            .filter(|it| wanted(it.0))
            .map(|(name, &(kind, when))| (name.clone(), kind, when))
            .collect()
    }
}
