//! Finds the installed headers that no exported target reaches by their names.

use cmakelint_knowledge::is_header;
use cmakelint_model::path::{absolute, join, parent};
use cmakelint_model::{BUILD_ROOT, Cond, Entry, Installed, Item, PACKAGE_ROOT, View, below};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;
use crate::package::consumer::{Consumer, consumers};
use crate::package::exported::{Exported, INCLUDES};
use crate::package::header_code::{included_names, quotes};
use crate::package::headers::{self, Header, Root, installed_roots};
use crate::package::installs::is_installed;
use crate::package::written::last_site;

/// How many files are read for the names that they include.
const MAX_READ: usize = 16;

/// An installed header that consumers cannot include by its name.
pub struct Unreached<'a> {
    pub header: Header<'a>,
    pub name: String,
    pub root: Root<'a>,
    pub when: Cond,
}

pub fn unreached<'a>(cx: &Context<'a>, all: &[Exported<'a>]) -> Vec<Unreached<'a>> {
    let store = cx.store;
    let installed = installed_roots(cx, all);
    let mut roots = headers::roots(cx, all, INCLUDES);
    if roots.is_empty() && installed.is_empty() {
        roots = headers::roots(cx, all, "INCLUDE_DIRECTORIES");
        for (directory, root) in source_directories(cx, all) {
            roots.entry(directory).or_insert(vec![root]);
        }
    }
    let given = |root: Option<&str>| {
        installed.get(&root.map(str::to_owned)).copied().unwrap_or(Cond::FALSE)
    };
    let excused = store.logic.any([given(None), cx.project.blind, config_gives_directories(cx)]);
    let mut paths: Vec<&str> = roots.keys().map(String::as_str).collect();
    paths.sort_unstable();
    let (headers, mut unreached) = (headers::headers(cx, &paths), Vec::new());
    // One header may be installed in several places.
    let mut reached: FxHashMap<String, Cond> = FxHashMap::default();
    for header in &headers {
        let names = header.names(&roots).into_iter();
        let here = names.filter_map(|it| header.root_for(it.0)).map(|root| given(Some(root)));
        let here = store.and(header.install.when, store.logic.any(here));
        store.widen(&mut reached, header.source.clone(), here);
    }
    let mut layout = Layout {
        headers: &headers,
        roots: installed.keys().flatten().map(String::as_str).collect(),
        reached: headers.iter().filter(|it| !reached[&it.source].is_false()).collect(),
        included: FxHashMap::default(),
    };
    for header in &headers {
        let when = store.logic.all([header.install.when, !reached[&header.source], !excused]);
        if when.is_false() {
            continue;
        }
        let names = header.names(&roots);
        let fitting = names.iter().find(|it| header.root_for(it.0).is_some()).or(names.first());
        if let Some(&(name, roots)) = fitting
            && (!reached[&header.source].is_false()
                || !layout.renames(cx, header, name, roots[0].owner))
        {
            let when = store.and(when, store.logic.any(roots.iter().map(|it| it.entry.when)));
            unreached.push(Unreached {
                name: name.into(),
                root: roots[0],
                when,
                header: header.clone(),
            });
        }
    }
    unreached
}

/// How the installed headers lie, which tells a new name that is meant from a slip.
struct Layout<'a, 'h> {
    headers: &'h [Header<'a>],
    /// The installed include directories.
    roots: Vec<&'h str>,
    /// The headers that keep their names.
    reached: Vec<&'h Header<'a>>,
    /// By a directory of the build tree, the names that are included from it, and whether any of
    /// them is an installed name only.
    included: FxHashMap<String, (FxHashSet<String>, bool)>,
}

impl<'a> Layout<'a, '_> {
    /// Whether a header loses the name that it has in the build tree on purpose.
    fn renames(
        &mut self,
        cx: &Context<'a>,
        header: &Header,
        name: &str,
        owner: Exported<'a>,
    ) -> bool {
        if !self.roots.iter().any(|root| below(&header.installed, root).is_some()) {
            return false;
        }
        if name.starts_with("src/")
            || self.has_stand_in(cx, name)
            || self.lies_beside_its_users(cx, header, name)
        {
            return true;
        }
        let is_aside = self.is_aside(header, name);
        let (in_use, goes_by_new_names) =
            self.included_from(cx, header.source.strip_suffix(name).unwrap_or_default(), owner);
        *goes_by_new_names || is_aside && !in_use.contains(name)
    }

    /// Whether another file is installed under the name.
    fn has_stand_in(&self, cx: &Context, name: &str) -> bool {
        self.roots.iter().map(|root| join(root, name)).any(|place| {
            self.headers.iter().all(|it| it.installed != place)
                && !is_installed(cx, &join(PACKAGE_ROOT, &place)).is_false()
        })
    }

    /// Whether it is a generated header that installed ones find beside them, by its name in quotes.
    fn lies_beside_its_users(&self, cx: &Context, header: &Header, name: &str) -> bool {
        let includes = |it: &&Header| included_names(cx, &it.source).iter().any(|it| it == name);
        let finds = |it: &Header| {
            parent(&it.installed) == parent(&header.installed) && quotes(cx, &it.source, name)
        };
        let mut users = self.headers.iter().take(MAX_READ).filter(includes).peekable();
        header.source.starts_with(BUILD_ROOT) && users.peek().is_some() && users.all(finds)
    }

    /// Whether it is a source header that is moved in among others which keep their names.
    fn is_aside(&self, header: &Header, name: &str) -> bool {
        let has_any = |root| self.reached.iter().any(|it| below(&it.installed, root).is_some());
        !header.source.starts_with(BUILD_ROOT)
            && match header.install.what {
                Installed::File { .. } => !self.reached.is_empty(),
                _ => header.root_for(name).is_some_and(has_any),
            }
    }

    fn included_from(
        &mut self,
        cx: &Context<'a>,
        directory: &str,
        owner: Exported<'a>,
    ) -> &(FxHashSet<String>, bool) {
        let inside = || self.headers.iter().filter(|it| it.source.starts_with(directory));
        self.included.entry(directory.into()).or_insert_with(|| {
            let is_new = |used: &String| {
                let places: Vec<_> = self.roots.iter().map(|root| join(root, used)).collect();
                used.contains('/')
                    && inside().any(|it| {
                        places.contains(&it.installed) && it.source != join(directory, used)
                    })
            };
            let in_use = names_in_use(cx, owner, inside());
            let goes_by_new_names = in_use.iter().any(is_new);
            (in_use, goes_by_new_names)
        })
    }
}

/// The directories of the libraries' sources, whose headers those include without any flag.
fn source_directories<'a>(cx: &Context<'a>, all: &[Exported<'a>]) -> Vec<(String, Root<'a>)> {
    let directory = |(path, root): (String, Root<'a>)| (parent(&path).to_owned(), root);
    sources(cx, all).into_iter().filter(|it| !is_header(&it.0)).map(directory).collect()
}

/// The source files of the exported libraries.
fn sources<'a>(cx: &Context<'a>, all: &[Exported<'a>]) -> Vec<(String, Root<'a>)> {
    let (store, mut sources) = (cx.store, Vec::new());
    for &owner in all.iter().filter(|it| it.target.is_library()) {
        let base = store.str(cx.project.directory(owner.target.directory).source);
        for entry in store.entries(owner.target.property(store, "SOURCES"), View::Build) {
            let entry = Entry { when: owner.when, origin: owner.target.origin, ..entry };
            sources.push((absolute(store.str(entry.text), base), Root { owner, entry }));
        }
    }
    sources
}

/// The names that some installed headers and a library's sources include.
fn names_in_use<'a, 'h>(
    cx: &Context<'a>,
    owner: Exported<'a>,
    headers: impl Iterator<Item = &'h Header<'h>>,
) -> FxHashSet<String> {
    let headers = headers.map(|it| it.source.clone()).take(MAX_READ);
    let sources = sources(cx, &[owner]).into_iter().map(|it| it.0).take(MAX_READ);
    headers.chain(sources).flat_map(|path| included_names(cx, &path)).collect()
}

/// Where a config gives include directories itself, to its targets or to the consumer's directory.
fn config_gives_directories(cx: &Context) -> Cond {
    let gives = |consumer: &Consumer| {
        let (store, sources) = (cx.store, consumer.own_sources(cx));
        let of_targets = consumer.targets().into_iter().flat_map(|it| it.property(store, INCLUDES));
        let of_directory = consumer.directory_includes(cx);
        let is_written =
            |it: &Item| last_site(cx, it.origin).is_some_and(|it| sources.contains(&it.file));
        // What could not be read may do so too.
        of_targets.chain(of_directory).any(is_written) || !consumer.run.blind.is_false()
    };
    cx.store.logic.any(consumers(cx).into_iter().filter(gives).map(|it| it.config.when))
}
