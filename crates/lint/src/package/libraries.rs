//! The names by which a linker and pkg-config know libraries.

use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Entry, Installed, Item, Kind, Searcher, Target};
use rustc_hash::FxHashMap;

use crate::Context;

/// An installed library, under one of the names that the linker knows it by.
pub struct Library<'a> {
    pub target: &'a Target,
    pub name: String,
    pub when: Cond,
}

pub fn libraries<'a>(cx: &Context<'a>) -> Vec<Library<'a>> {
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
