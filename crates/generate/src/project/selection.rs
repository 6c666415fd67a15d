//! Which targets make up the package.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::snippets::is_name;
use cmakelint_knowledge::is_compiled;
use cmakelint_model::path::parent;
use cmakelint_model::{Cond, DirectoryId, Entry, Kind, Subject, Text, View, below, is_off};

use super::checks::Check;
use super::context::{Context, is_in_tree};
use super::conventions::{is_auxiliary, is_include_directory};
use super::headers::INTERFACE_INCLUDES;
use super::library::{Library, entries};
use super::links::{INTERFACE_LINKS, Meaning};
use crate::Question;

/// The public targets and the helpers that they need, in the order in which they are made.
pub(super) fn select<'a>(context: &Context<'a>) -> Result<Vec<Library<'a>>, Question> {
    let mut libraries = match &context.settings.targets {
        Some(names) => names.iter().map(|name| chosen(context, name)).collect::<Result<_, _>>()?,
        None => by_convention(context),
    };
    let members = context.existing.sets.iter().flat_map(|set| &set.set.members);
    libraries.extend(members.filter_map(|member| Library::named(context, member.target)));
    let mut seen = BTreeSet::new();
    libraries.retain(|library| seen.insert(library.id));
    if libraries.is_empty() {
        return Err(Question(
            "which targets does the package consist of? Set `targets` in [package]".into(),
        ));
    }
    for library in &mut libraries {
        (library.is_public, library.has_api) = (true, true);
    }
    add_helpers(context, &mut libraries);
    for library in &libraries {
        Question::unless_name(&context.store.show(library.id), "a target to install")?;
    }
    let order: BTreeMap<_, _> =
        context.build.targets.iter().map(|target| target.name).zip(0..).collect();
    libraries.sort_by_key(|library| order.get(&library.id).copied());
    Ok(libraries)
}

fn chosen<'a>(context: &Context<'a>, name: &str) -> Result<Library<'a>, Question> {
    let mut meanings = context.build.resolve(context.store.text(name));
    let library = meanings.find_map(|(target, _)| Library::named(context, target.name));
    library.ok_or_else(|| {
        Question(format!("[package] names the target `{name}`, which the project does not build"))
    })
}

fn by_convention<'a>(context: &Context<'a>) -> Vec<Library<'a>> {
    // With a config of their own, the authors have said what is public.
    if context.existing.config.is_some() && !context.existing.sets.is_empty() {
        return Vec::new();
    }
    let mut seen = BTreeSet::new();
    let targets = context
        .build
        .targets
        .iter()
        .filter(|target| target.is_library() && seen.insert(target.name));
    let all = targets.filter_map(|target| Library::named(context, target.name));
    let own = all.filter(|library| {
        let is_vendored = library.home(context).vendored;
        !is_vendored
            && context.existing.nested_package(library.id).is_none()
            && context.is_possible(library.when)
    });
    let (mut auxiliary, candidates): (Vec<_>, Vec<_>) =
        own.partition(|library| is_for_developers(context, library));

    let linked = |property, with_private: bool| -> BTreeSet<Text> {
        let entries =
            candidates.iter().flat_map(|library| library.entries(context, property, View::Build));
        let entries = entries.filter(|entry| with_private || !entry.wrapping.link_only);
        entries
            .flat_map(|entry| context.build.resolve(entry.text))
            .map(|(target, _)| target.name)
            .collect()
    };
    let (used, passed_on) = (linked("LINK_LIBRARIES", true), linked(INTERFACE_LINKS, false));
    let aliases =
        context.build.aliases.iter().filter(|alias| context.store.str(alias.name).contains("::"));
    let aliased: BTreeSet<_> = aliases.map(|alias| alias.target).collect();
    let is_public = |library: &Library| {
        let includes = library.entries(context, INTERFACE_INCLUDES, View::Build);
        let mut includes = includes
            .iter()
            .map(|entry| context.store.str(entry.text))
            .filter(|path| is_in_tree(path));
        let (is_aliased, is_used) = (aliased.contains(&library.id), used.contains(&library.id));
        if library.has_file() {
            let is_private = is_used && !passed_on.contains(&library.id);
            is_aliased
                || !is_private
                || includes
                    .any(|path| below(path, context.source).is_some_and(is_include_directory))
        } else if library.may_be(Kind::Interface) {
            // One that only holds the project's own flags is not for consumers.
            let gathers = !library.items(context, INTERFACE_LINKS).is_empty();
            includes.next().is_some() && (is_aliased || !is_used)
                || gathers && is_aliased && !is_used
        } else {
            library.may_be(Kind::Object) && is_aliased && !is_used
        }
    };
    let is_installed = |library: &Library| context.existing.binaries(library.id).next().is_some();
    let wanted =
        |library: &Library| is_public(library) || library.has_file() && is_installed(library);
    let mut public: Vec<_> = candidates.into_iter().filter(wanted).collect();

    // What only programs link, with nothing that marks it as a product, is their helper.
    let programs = context.build.targets.iter().filter(|target| !target.is_library());
    let of_programs =
        programs.flat_map(|program| program.property(context.store, "LINK_LIBRARIES"));
    let of_programs: BTreeSet<_> = of_programs.map(|item| item.text).collect();
    let project = context.project_name().to_lowercase();
    let serves_programs = |library: &Library| {
        let is_marked = aliased.contains(&library.id)
            || library.name.to_lowercase().contains(&project)
            || !library.items(context, INTERFACE_INCLUDES).is_empty()
            || is_installed(library);
        !is_marked && of_programs.contains(&library.id) && !used.contains(&library.id)
    };
    if !public.iter().all(serves_programs) {
        auxiliary.extend(public.extract_if(.., |library| serves_programs(library)));
    }
    if !auxiliary.is_empty() {
        let names: Vec<_> =
            auxiliary.iter().map(|library| context.store.show(library.id)).collect();
        context.note(format!(
            "taken for tests, examples or their helpers (see `targets`): {}",
            names.join(", ")
        ));
    }
    public
}

fn is_for_developers(context: &Context, library: &Library) -> bool {
    let store = context.store;
    let marked = |name: &str| is_auxiliary(name, context.project_name());
    let sources = library.items(context, "SOURCES");
    let sources = sources.iter().map(|item| store.str(item.text)).filter(|path| is_compiled(path));
    let mut source_directories =
        sources.map(|path| parent(below(path, context.source).unwrap_or(path))).peekable();
    let without_auxiliaries =
        context.listfile.assuming(library.when, &|atom| match store.input(atom)?.about.subject {
            Subject::Cache(option) | Subject::Undeclared(option) => {
                let option = store.str(option);
                (marked(option)
                    && !["NO_", "DISABLE", "SKIP"].iter().any(|word| option.contains(word)))
                .then_some(false)
            }
            _ => None,
        });
    let of_directory = library.home(context).properties.get(store.text("EXCLUDE_FROM_ALL"));
    let of_directory =
        of_directory.and_then(|value| value.items().first()).map(|item| store.str(item.text));
    let is_unbuilt = library
        .constant(context, "EXCLUDE_FROM_ALL")
        .or(of_directory)
        .is_some_and(|value| !is_off(value));
    !is_name(library.name)
        || marked(library.name)
        || context.is_auxiliary_directory(library.variants[0].directory)
        || source_directories.peek().is_some() && source_directories.all(marked)
        || without_auxiliaries.is_false()
        || is_unbuilt && library.has_file()
}

impl Context<'_> {
    pub fn project_name(&self) -> &str {
        self.build.projects.first().map_or("", |project| self.store.str(project.name))
    }

    pub fn is_auxiliary_directory(&self, directory: DirectoryId) -> bool {
        let path = below(self.store.str(self.build.directory(directory).source), self.source);
        path.is_some_and(|path| is_auxiliary(path, self.project_name()))
    }
}

/// Adds the targets without which CMake refuses the export, or a consumer cannot link.
fn add_helpers<'a>(context: &Context<'a>, libraries: &mut Vec<Library<'a>>) {
    let store = context.store;
    let mut places: BTreeMap<Text, usize> =
        libraries.iter().map(|library| library.id).zip(0..).collect();
    let mut needed: Vec<Cond> = libraries.iter().map(|library| library.when).collect();
    let mut pending: Vec<usize> = (0..libraries.len()).collect();
    // Conditions past their budget need not settle, and a missed round only narrows a guard.
    let mut rounds = 16 * context.build.targets.len();
    while let Some(index) = pending.pop().filter(|_| rounds > 0) {
        rounds -= 1;
        let user_has_api = libraries[index].has_api;
        for (id, when, is_passed_on) in requirements(context, &libraries[index]) {
            let Some(place) = places.get(&id).copied().or_else(|| {
                libraries.push(Library::named(context, id)?);
                needed.push(Cond::FALSE);
                places.insert(id, libraries.len() - 1);
                Some(libraries.len() - 1)
            }) else {
                continue;
            };
            let helper = &mut libraries[place];
            let when =
                store.or(needed[place], store.and(needed[index], context.for_any_usage(when)));
            // Unless switches tell where it is needed, it is installed wherever it exists.
            let when =
                if context.switches(when, helper.when).is_some() { when } else { helper.when };
            let has_api = helper.has_api || user_has_api && is_passed_on;
            if (when, has_api) != (needed[place], helper.has_api) {
                (needed[place], helper.has_api) = (when, has_api);
                pending.push(place);
            }
        }
    }
    let mut needed = needed.into_iter();
    libraries.retain_mut(|library| {
        let when = needed.next().unwrap_or(Cond::FALSE);
        let check = context.check(when, library.when, || None).unwrap_or_else(Check::always);
        library.check = library.check.and(store, &check);
        !when.is_false()
    });
}

/// The project's targets that a target's export names: where, and whether as usage requirements.
fn requirements(context: &Context, library: &Library) -> Vec<(Text, Cond, bool)> {
    let store = context.store;
    let built = |property| {
        let links = context.links(library.entries(context, property, View::Install)).into_iter();
        links.filter_map(|link| match link.meaning {
            Meaning::Built(id) if context.existing.nested_package(id).is_none() => {
                Some((id, link.entry))
            }
            _ => None,
        })
    };
    let mut required: Vec<_> = built(INTERFACE_LINKS)
        .map(|(id, entry)| (id, entry.when, !entry.wrapping.link_only))
        .collect();
    if library.may_be(Kind::Shared) {
        required.extend(
            loaded_libraries(context, library).into_iter().map(|(id, when)| (id, when, false)),
        );
    }
    required.retain(|(id, when, _)| {
        context.existing.nested_package(*id).is_none() && !store.logic.disjoint(*when, library.when)
    });
    required
}

/// The project's shared libraries that a target loads, directly or through static ones.
pub(super) fn loaded_libraries(context: &Context, library: &Library) -> Vec<(Text, Cond)> {
    let store = context.store;
    let (mut loaded, mut seen) = (Vec::new(), BTreeSet::new());
    let mut pending = library.entries(context, "LINK_LIBRARIES", View::Build);
    while let Some(entry) = pending.pop() {
        for (target, when) in
            context.build.resolve(entry.text).filter(|meaning| !meaning.0.is_imported())
        {
            let (when, shared) = (store.and(entry.when, when), target.is(store, Kind::Shared));
            loaded.push((target.name, store.and(when, shared)));
            if !store.logic.implies(when, shared) && seen.insert(target.name) {
                let inner = entries(context, target, INTERFACE_LINKS, View::Build).into_iter();
                pending.extend(
                    inner.map(|inner| Entry { when: store.and(inner.when, when), ..inner }),
                );
            }
        }
    }
    loaded.retain(|library| !library.1.is_false());
    loaded
}
