//! The headers that a project installs, and the include directories that they need.

use std::collections::VecDeque;
use std::rc::Rc;

use cmakelint_knowledge::is_header;
use cmakelint_model::path::{ancestors, file_name, join, normalize, parent};
use cmakelint_model::{Cond, Entry, FileKind, Filter, Install, Installed, View, below};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exported::{Exported, INCLUDES, OPTIONS};
use super::found::FoundPath;
use super::paths::in_prefix;
use crate::Context;

/// How many directories are searched for a header that stands for a whole installed one.
const MAX_VISITED: usize = 32;

#[derive(Clone)]
pub struct Header<'a> {
    pub install: &'a Install,
    pub source: String,
    /// Relative to the prefix.
    pub installed: String,
}

/// Each header that is installed by name, and for each installed directory one of its own and one
/// for each of the `roots` below it.
pub fn headers<'a>(cx: &Context<'a>, roots: &[&str]) -> Vec<Header<'a>> {
    let store = cx.store;
    let mut all = Vec::new();
    let is_for_headers = |path: &String| {
        let path = path.to_ascii_lowercase();
        (path.contains("inc") || path.contains("headers")) && !path.contains(".framework")
    };
    let mut destinations = FxHashMap::default();
    for install in &cx.project.installs {
        let place = || in_prefix(store, install.destination).filter(is_for_headers);
        let Some(destination) = destinations.entry(install.destination).or_insert_with(place)
        else {
            continue;
        };
        match install.what {
            // One that is given another name is not meant to be included by its own.
            Installed::File { source, name }
                if is_header(store.str(name))
                    && store.str(source).ends_with(file_name(store.str(name))) =>
            {
                let installed = normalize(&join(destination, store.str(name)));
                all.push(Header { install, source: normalize(store.str(source)), installed });
            }
            Installed::Directory { source, ref filter } => {
                let destination = normalize(&join(destination, file_name(store.str(source))));
                let source = normalize(store.str(source));
                let inner = roots.iter().copied().filter(|root| below(root, &source).is_some());
                for header in [&*source]
                    .into_iter()
                    .chain(inner)
                    .filter_map(|it| first_header(cx, it, filter))
                {
                    let installed = join(&destination, below(&header, &source).unwrap_or_default());
                    all.push(Header { install, source: header, installed });
                }
            }
            _ => {}
        }
    }
    all
}

/// False if all that a filter asks for are files with other extensions.
fn may_pass(cx: &Context, filter: &Filter, name: &str) -> bool {
    let fits = |expression: &str| {
        let extension =
            expression.strip_suffix('$').and_then(|it| it.rsplit_once("\\.")).map(|it| it.1);
        extension.is_none_or(|it| {
            !it.chars().all(char::is_alphanumeric) || name.ends_with(&format!(".{it}"))
        })
    };
    !filter.only_matching || filter.expressions.iter().any(|it| !it.1 && fits(cx.store.str(it.0)))
}

pub fn first_header(cx: &Context, directory: &str, filter: &Filter) -> Option<String> {
    let mut pending = VecDeque::from([directory.to_owned()]);
    for _ in 0..MAX_VISITED {
        let directory = pending.pop_front()?;
        for (name, kind) in cx.files.list(&cx.model.scope.real_path(&directory)?) {
            match kind {
                FileKind::File if is_header(&name) && may_pass(cx, filter, &name) => {
                    return Some(join(&directory, &name));
                }
                FileKind::File => {}
                FileKind::Directory => pending.push_back(join(&directory, &name)),
            }
        }
    }
    None
}

/// An include directory that users get in the build tree.
#[derive(Clone, Copy)]
pub struct Root<'a> {
    pub owner: Exported<'a>,
    pub entry: Entry,
}

/// The build tree's include directories of these targets, by path.
pub fn roots<'a>(
    cx: &Context<'a>,
    targets: &[Exported<'a>],
    property: &str,
) -> FxHashMap<String, Vec<Root<'a>>> {
    let mut roots: FxHashMap<String, Vec<Root>> = FxHashMap::default();
    for &owner in targets.iter().filter(|it| it.target.is_library()) {
        for mut entry in cx.store.entries(owner.target.property(cx.store, property), View::Build) {
            entry.when = cx.store.and(entry.when, owner.when);
            roots
                .entry(normalize(cx.store.str(entry.text)))
                .or_default()
                .push(Root { owner, entry });
        }
    }
    roots
}

/// The installed include directories of these targets, relative to the prefix, with where they
/// are. `None` stands for those that are not known.
pub fn installed_roots(cx: &Context, targets: &[Exported]) -> FxHashMap<Option<String>, Cond> {
    let mut roots = FxHashMap::default();
    // A directory among the flags is not followed.
    let flags = targets.iter().flat_map(|it| it.interface(cx, OPTIONS));
    let flags = flags
        .filter(|it| ["-I", "-isystem"].iter().any(|flag| cx.store.str(it.text).starts_with(flag)));
    let flagged = cx.store.logic.any(flags.map(|it| it.when));
    roots.extend((!flagged.is_false()).then_some((None, flagged)));
    for entry in targets.iter().flat_map(|it| it.interface(cx, INCLUDES)) {
        let path = in_prefix(cx.store, entry.text);
        let is_foreign =
            cx.store.str(entry.text).starts_with('/') || FoundPath::of(cx, entry.text).is_some();
        if path.is_some() || !is_foreign {
            cx.store.widen(&mut roots, path, entry.when);
        }
    }
    roots
}

impl Header<'_> {
    /// Its names in the build tree, shortest first, each with the directories that give it.
    pub fn names<'r, 'a>(
        &self,
        roots: &'r FxHashMap<String, Vec<Root<'a>>>,
    ) -> Vec<(&str, &'r [Root<'a>])> {
        let name = |root| Some((below(&self.source, root)?, &roots.get(root)?[..]));
        ancestors(&self.source).skip(1).filter_map(name).collect()
    }

    /// The installed directory under which it has this name.
    pub fn root_for(&self, name: &str) -> Option<&str> {
        let root = self.installed.strip_suffix(name)?;
        if root.is_empty() { Some(root) } else { root.strip_suffix('/') }
    }
}

/// The directories of the prefix that the install rules make.
pub struct InstalledDirectories {
    made: FxHashMap<String, Cond>,
    /// Where any might be made.
    unknown: Cond,
}

impl InstalledDirectories {
    pub fn of(cx: &Context) -> Rc<Self> {
        cx.shared(|| {
            let (store, mut made, mut unknown) = (cx.store, FxHashMap::default(), cx.project.blind);
            let mut seen = FxHashSet::default();
            for install in &cx.project.installs {
                let below = match install.what {
                    Installed::File { name, .. } => parent(store.str(name)),
                    _ => "",
                };
                if !matches!(install.what, Installed::Code(_))
                    && !seen.insert((install.destination, below, install.when))
                {
                    continue;
                }
                let destination = match (&install.what, in_prefix(store, install.destination)) {
                    (Installed::Code(_), _) | (_, None) => {
                        unknown = store.or(unknown, install.when);
                        continue;
                    }
                    // A file set's headers keep their directories.
                    (_, Some(path)) => normalize(&join(&path, below)),
                };
                for directory in ancestors(&destination) {
                    store.widen(&mut made, directory.to_owned(), install.when);
                }
            }
            Self { made, unknown }
        })
    }

    /// Where a rule makes a directory, given relative to the prefix.
    pub fn has(&self, cx: &Context, directory: &str) -> Cond {
        let made = self.made.get(directory).copied().unwrap_or(Cond::FALSE);
        if made.is_true() { made } else { cx.store.or(made, copied(cx, directory)) }
    }

    /// Whether no setting makes it.
    pub fn never_has(&self, cx: &Context, directory: &str) -> bool {
        !self.made.contains_key(directory) && self.may_have(cx, directory).is_false()
    }

    pub fn may_have(&self, cx: &Context, directory: &str) -> Cond {
        cx.store.or(self.has(cx, directory), self.unknown)
    }
}

/// Where a directory of the prefix may be part of one that is copied whole.
fn copied(cx: &Context, directory: &str) -> Cond {
    let store = cx.store;
    let holds = |install: &Install| {
        let Installed::Directory { source, .. } = install.what else { return None };
        let root = join(&in_prefix(store, install.destination)?, file_name(store.str(source)));
        let inner = if root.is_empty() { directory } else { below(directory, &root)? };
        let real = cx.model.scope.real_path(&join(store.str(source), inner));
        let may_exist = real.is_none_or(|path| cx.files.kind(&path).is_some());
        (may_exist || !store.is_known(source)).then_some(install.when)
    };
    store.logic.any(cx.project.installs.iter().filter_map(holds))
}
