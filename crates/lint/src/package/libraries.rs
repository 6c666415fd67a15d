//! The names by which a linker and pkg-config know libraries.

use cmakelint_knowledge as knowledge;
use cmakelint_model::path::file_name;
use cmakelint_model::{Cond, Entry, Install, Installed, Item, Kind, Searcher, Target, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;

/// An installed library, under one of the names that the linker knows it by.
pub struct Library<'a> {
    pub target: &'a Target,
    pub name: String,
    pub when: Cond,
}

/// The project's installed libraries and `.pc` files.
pub struct Libraries<'a> {
    pub all: Vec<Library<'a>>,
    /// Indices into `all`.
    by_name: FxHashMap<String, Vec<usize>>,
    by_target: FxHashMap<Text, Vec<usize>>,
    /// The rules that install each target.
    pub rules: FxHashMap<Text, Vec<&'a Install>>,
    pub modules: FxHashSet<&'a str>,
}

impl<'a> Libraries<'a> {
    pub fn of(cx: &Context<'a>) -> Self {
        let all = libraries(cx);
        let (mut by_name, mut by_target) =
            (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (index, library) in all.iter().enumerate() {
            by_name.entry(library.name.clone()).or_default().push(index);
            by_target.entry(library.target.name).or_default().push(index);
        }
        let mut rules = FxHashMap::<_, Vec<_>>::default();
        for install in &cx.project.installs {
            if let Installed::Target(name) = install.what {
                rules.entry(name).or_default().push(install);
            }
        }
        let paths = cx.model.installed.iter().map(|it| cx.store.str(it.path));
        let modules = paths.filter_map(|it| it.strip_suffix(".pc")).map(file_name).collect();
        Self { all, by_name, by_target, rules, modules }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Library<'a>> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.all[index])
    }

    pub fn of_target(&self, target: Text) -> impl Iterator<Item = &Library<'a>> {
        self.by_target.get(&target).into_iter().flatten().map(|&index| &self.all[index])
    }
}

fn libraries<'a>(cx: &Context<'a>) -> Vec<Library<'a>> {
    let store = cx.store;
    let mut libraries = Vec::new();
    let mut installed = FxHashMap::default();
    for install in &cx.project.installs {
        let Installed::Target(name) = install.what else { continue };
        store.widen(&mut installed, name, install.when);
    }
    for target in &cx.project.targets {
        if let Some(&installed) = installed.get(&target.name) {
            let has_file = store.or(target.is(store, Kind::Static), target.is(store, Kind::Shared));
            let mut rest = store.and(installed, has_file);
            let properties = ["LIBRARY_OUTPUT_NAME", "ARCHIVE_OUTPUT_NAME", "OUTPUT_NAME"];
            let names =
                properties.into_iter().flat_map(|it| store.whole(target.property(store, it)));
            // Which of these a build uses is not followed, so each of them may be the name.
            let is_for_one_type =
                |name: &str| name.contains("OUTPUT_NAME") && !properties.contains(&name);
            let others = target.properties.iter().filter(|it| is_for_one_type(store.str(it.0)));
            libraries.extend(others.flat_map(|it| store.whole(it.1.items())).map(|item| Library {
                target,
                name: store.str(item.text).into(),
                when: store.and(rest, item.when),
            }));
            for item in names.chain([Item::new(target.name, target.origin)]) {
                let name = store.str(item.text);
                let is_unprefixed = target.properties.iter().any(|it| store.str(it.0) == "PREFIX");
                let name = name.strip_prefix("lib").filter(|_| is_unprefixed).unwrap_or(name);
                libraries.push(Library {
                    target,
                    name: name.into(),
                    when: store.and(rest, item.when),
                });
                rest = store.and(rest, !item.when);
            }
        }
    }
    libraries.retain(|it| !it.when.is_false());
    libraries
}

/// The pkg-config module that a link item stands for.
pub fn module_of(cx: &Context, entry: Entry) -> Option<String> {
    let store = cx.store;
    let Some(search) = cx
        .project
        .searches
        .iter()
        .find(|it| it.by == Searcher::PkgConfig && it.provides(store, entry.text))
    else {
        let item = store.str(entry.text);
        return knowledge::package_providing(item)
            .filter(|_| item.contains("::"))?
            .pkg_config
            .map(str::to_owned);
    };
    let module = store.str(search.components.first().filter(|it| !it.text.has_holes())?.text);
    module.split(['<', '>', '=', ' ']).next().map(str::to_owned)
}
