//! Where the names that a project uses for targets stand for none.

use std::cell::OnceCell;

use cmakelint_knowledge as knowledge;
use cmakelint_model::{
    Answer, Cond, DirectoryId, Installed, Item, Kind, ProblemKind, Provenance, Search, Target,
    Text, View,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;
use crate::rules::shared::{code, spelling};

/// The properties whose items may be targets.
const NAMING: [&str; 3] =
    ["LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES", "MANUALLY_ADDED_DEPENDENCIES"];
/// Those in which only a generator expression names one.
const EVALUATED: [&str; 5] =
    ["SOURCES", "COMPILE_DEFINITIONS", "COMPILE_OPTIONS", "INCLUDE_DIRECTORIES", "LINK_OPTIONS"];

/// A name that is no target where the item holds, and the target that links it.
pub type Dangling<'a> = (Item, Option<&'a Target>);

pub fn dangling<'a>(cx: &Context<'a>) -> Vec<Dangling<'a>> {
    let mut lookup = Lookup::default();
    let at_once = cx.project.problems.iter().filter_map(|problem| match problem.kind {
        ProblemKind::UnknownTarget(text) if cx.store.is_known(text) => {
            let when = cx.store.and(problem.when, !lookup.foreign(cx, text, None));
            Some((Item { text, when, origin: problem.origin }, None))
        }
        _ => None,
    });
    let mut uses: Vec<Dangling> = at_once.collect();
    for target in cx.project.targets.iter().filter(|target| !target.is_imported()) {
        for (property, value) in target.properties.iter() {
            lookup.in_property(cx, target, cx.store.str(property), value.items(), &mut uses);
        }
    }
    lookup.in_commands(cx, &mut uses);
    uses
}

/// The targets that the generator expressions in a text need.
fn in_expressions(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).filter_map(|rest| {
        let (kind, rest) = rest.strip_prefix("<TARGET_")?.split_once(':')?;
        let end = if kind == "PROPERTY" { ',' } else { '>' };
        let needs_one = kind.contains("FILE") || matches!(kind, "OBJECTS" | "PROPERTY");
        code::literal(rest.split_once(end)?.0).filter(|_| needs_one)
    })
}

/// Whether a name without `::` is the project's, and cannot be a library of the system instead.
fn is_only_a_target(cx: &Context, name: Text) -> bool {
    let has_no_file = |target: &Target| {
        target.kinds.iter().all(|kind| matches!(kind.0, Kind::Interface | Kind::Object))
    };
    let word = cx.store.str(name).to_ascii_lowercase();
    let is_own = starts_like_project(cx, &word);
    cx.project
        .resolve(name)
        .any(|(target, _)| !target.is_imported() && (is_own || has_no_file(target)))
        && !knowledge::is_system_library(&word)
}

/// Whether a link item that starts with the project's name is a slip for one of its libraries.
fn is_mistyped(cx: &Context, name: Text) -> bool {
    let (store, word) = (cx.store, cx.store.str(name));
    let libraries = || cx.project.targets.iter().filter(|it| it.is_library() && !it.is_imported());
    let is_a_file =
        |target: &Target| target.property(store, "OUTPUT_NAME").iter().any(|it| it.text == name);
    !cx.project.names.contains_key(&name)
        && starts_like_project(cx, word)
        && spelling::meant(word, libraries().map(|it| store.str(it.name))).is_some()
        && !libraries().any(is_a_file)
        && !knowledge::is_system_library(word)
}

fn starts_like_project(cx: &Context, word: &str) -> bool {
    let name = cx.project.projects.first().map(|project| cx.store.str(project.name));
    name.is_some_and(|name| word.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name)))
}

fn namespace(name: &str) -> Option<&str> {
    name.split_once(':').map(|(namespace, _)| namespace)
}

/// Tells where a name is no target. What that takes is worked out on first use.
#[derive(Default)]
struct Lookup<'a> {
    lacks_submodule: OnceCell<bool>,
    own_namespaces: OnceCell<FxHashSet<String>>,
    /// The searches for packages that may define any target.
    opaque: OnceCell<Vec<&'a Search>>,
    /// Where the build links each target. Only then does CMake look at its interface.
    linked: OnceCell<FxHashMap<Text, Cond>>,
    must_be_target: FxHashMap<Text, bool>,
    present: FxHashMap<(Text, DirectoryId), Cond>,
    foreign: FxHashMap<(Text, Option<DirectoryId>), Cond>,
}

impl<'a> Lookup<'a> {
    fn in_property(
        &mut self,
        cx: &Context<'a>,
        target: &'a Target,
        property: &str,
        items: &[Item],
        uses: &mut Vec<Dangling<'a>>,
    ) {
        let store = cx.store;
        let (names, links) = (NAMING.contains(&property), property.ends_with("LINK_LIBRARIES"));
        let has_expression = |item: &Item| store.str(item.text).contains("$<TARGET_");
        if !(names || EVALUATED.contains(&property) && items.iter().any(has_expression)) {
            return;
        }
        for entry in store.entries(items, View::Build).iter().filter(|it| !it.wrapping.optional) {
            let is_name = names && self.must_be_target(cx, entry.text, links);
            let inner = in_expressions(if is_name { "" } else { store.str(entry.text) });
            for name in inner.map(|it| store.text(it)).chain(is_name.then_some(entry.text)) {
                let when = self.absence(cx, name, target.directory, [target.when, entry.when]);
                // Names are looked up where the linking command stands.
                let Some(step) =
                    (!when.is_false()).then(|| store.last_step(entry.origin)).flatten()
                else {
                    continue;
                };
                let directory = code::directory_of(cx, step.site, step.call);
                let is_read = match property.starts_with("INTERFACE_") {
                    true => self.linked(cx, target),
                    false => Cond::TRUE,
                };
                let when = self.absence(cx, name, directory, [when, is_read]);
                let linker = (links && is_name || property == "SOURCES").then_some(target);
                uses.push((Item { text: name, when, origin: entry.origin }, linker));
            }
        }
    }

    /// The names in the expressions of custom commands, tests and installed files.
    fn in_commands(&mut self, cx: &Context<'a>, uses: &mut Vec<Dangling<'a>>) {
        let store = cx.store;
        let mut look = |directory, items: &[Item]| {
            for entry in store.entries(items, View::Build).iter().filter(|it| !it.wrapping.optional)
            {
                for text in in_expressions(store.str(entry.text)).map(|name| store.text(name)) {
                    let when = self.absence(cx, text, directory, [entry.when, Cond::TRUE]);
                    uses.push((Item { text, when, origin: entry.origin }, None));
                }
            }
        };
        cx.project.expressions.iter().for_each(|(directory, items)| look(*directory, items));
        for install in &cx.project.installs {
            if let Installed::File { source: text, .. } = install.what
                && let Some(step) = store.last_step(install.origin).filter(|_| text.has_angles())
            {
                let directory = code::directory_of(cx, step.site, step.call);
                look(directory, &[Item { text, when: install.when, origin: install.origin }]);
            }
        }
    }

    fn must_be_target(&mut self, cx: &Context, item: Text, is_link: bool) -> bool {
        let word = cx.store.str(item);
        if !is_link {
            return code::literal(word).is_some();
        }
        *self.must_be_target.entry(item).or_insert_with(|| {
            code::literal(word).is_some()
                && (word.contains("::") || is_only_a_target(cx, item) || is_mistyped(cx, item))
        })
    }

    fn linked(&self, cx: &Context, target: &Target) -> Cond {
        let (store, project) = (cx.store, cx.project);
        let linked = self.linked.get_or_init(|| {
            let mut linked = FxHashMap::default();
            let own = project.targets.iter().map(|it| (it, "LINK_LIBRARIES"));
            // Users mostly come after what they link.
            let relays = project.targets.iter().rev().filter(|it| !it.compiles());
            for (user, property) in own.chain(relays.map(|it| (it, "INTERFACE_LINK_LIBRARIES"))) {
                let reached = match user.compiles() {
                    true => user.when,
                    false => linked.get(&user.name).copied().unwrap_or(Cond::FALSE),
                };
                for link in user.property(store, property) {
                    for (used, _) in project.resolve(link.text) {
                        store.widen(&mut linked, used.name, store.and(reached, link.when));
                    }
                }
            }
            linked
        });
        linked.get(&target.name).copied().unwrap_or(Cond::FALSE)
    }

    /// Where both conditions hold, and a directory has no such target for certain.
    fn absence(
        &mut self,
        cx: &Context<'a>,
        name: Text,
        directory: DirectoryId,
        when: [Cond; 2],
    ) -> Cond {
        let (store, project) = (cx.store, cx.project);
        let present = *self.present.entry((name, directory)).or_insert_with(|| {
            let visible = project.resolve(name).filter(|it| project.sees(directory, it.0));
            store.logic.any(visible.map(|(_, when)| when))
        });
        let when = if present.is_true() { Cond::FALSE } else { store.logic.all(when) };
        if store.logic.implies(when, present) {
            return Cond::FALSE;
        }
        store.and(when, !store.or(present, self.foreign(cx, name, Some(directory))))
    }

    /// Where a package or unread code may provide a target.
    fn foreign(&mut self, cx: &Context<'a>, name: Text, directory: Option<DirectoryId>) -> Cond {
        let (store, project, word) = (cx.store, cx.project, cx.store.str(name));
        *self.foreign.entry((name, directory)).or_insert_with(|| {
            let own_namespaces = || {
                let spaced =
                    project.names.keys().filter_map(|&it| Some((it, namespace(store.str(it))?)));
                spaced.filter(|it| is_own(cx, it.0)).map(|it| it.1.to_ascii_lowercase()).collect()
            };
            let is_projects = is_own(cx, name)
                || namespace(word).is_some_and(|it| {
                    self.own_namespaces
                        .get_or_init(own_namespaces)
                        .contains(&it.to_ascii_lowercase())
                });
            if !is_projects && *self.lacks_submodule.get_or_init(|| lacks_submodule(cx)) {
                return Cond::TRUE;
            }
            let is_spelt_right = OnceCell::new();
            let owners = project.searches.iter().filter(|search| {
                search.answer == Answer::Unseen
                    && store.str(search.package).eq_ignore_ascii_case(word)
                    || search.provides(store, name)
                        && !search.leaves_out(store, name)
                        && *is_spelt_right.get_or_init(|| known_spelling(word).is_none())
            });
            let opaque = self.opaque.get_or_init(|| {
                project.searches.iter().filter(|search| !search.is_transparent(store)).collect()
            });
            let is_in_scope = |search: &&Search| {
                let is_global = || search.arguments.iter().any(|it| store.str(it.text) == "GLOBAL");
                directory.is_none_or(|it| {
                    project.ancestors(it).any(|it| it == search.directory) || is_global()
                })
            };
            let searches = owners.chain(opaque.iter().copied().filter(|_| !is_projects));
            store.logic.any(searches.filter(is_in_scope).map(|it| it.when).chain([project.blind]))
        })
    }
}

/// Whether the project, and not a package or vendored code, makes a target of this name.
fn is_own(cx: &Context, name: Text) -> bool {
    cx.project.resolve(name).any(|(target, _)| match target.provenance {
        Provenance::Package(_) => false,
        Provenance::Built if !cx.project.directory(target.directory).vendored => true,
        _ => cx.store.last_step(target.origin).is_some_and(|step| !cx.is_vendored(step.site)),
    })
}

fn lacks_submodule(cx: &Context) -> bool {
    let mut lists = cx.model.touched.iter().filter(|path| path.ends_with("CMakeLists.txt"));
    lists.any(|path| cx.files.kind(path).is_none() && cx.files.is_vendored(path))
}

/// The target of one of CMake's Find modules that a name is a slip for.
pub fn known_spelling(name: &str) -> Option<&'static str> {
    let space = namespace(name)?;
    let package = knowledge::packages().find(|it| {
        it.has_module && it.namespaces.iter().any(|it| it.eq_ignore_ascii_case(space))
    })?;
    let meant = spelling::meant(name, package.targets.iter().copied())
        .filter(|_| !package.targets.contains(&name))?;
    // A package with several targets may have more than are known.
    (package.targets.len() == 1 || meant.eq_ignore_ascii_case(name)).then_some(meant)
}
