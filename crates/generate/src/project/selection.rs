//! Which targets make up the package.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::snippets::is_name;
use cmakelint_knowledge::{is_compiled, plain_name};
use cmakelint_model::path::parent;
use cmakelint_model::{Kind, Subject, Text, View, below, is_off};
use indexmap::IndexSet;

use super::context::{Context, is_in_tree, listed};
use super::conventions::{is_auxiliary, is_include_directory};
use super::headers::{INTERFACE_INCLUDES, lists_headers};
use super::helpers::add_helpers;
use super::library::Library;
use super::links::INTERFACE_LINKS;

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
    let names: IndexSet<_> = context.build.targets.iter().map(|target| target.name).collect();
    let all = names.into_iter().filter_map(|name| Library::named(context, name));
    let own = all.filter(|library| {
        !library.home(context).vendored
            && context.existing.nested_package(library.id).is_none()
            && context.is_possible(library.when)
    });
    let (libraries, programs): (Vec<_>, Vec<_>) =
        own.partition(|library| library.variants.iter().any(|target| target.is_library()));
    let (mut auxiliary, mut candidates): (Vec<_>, Vec<_>) =
        libraries.into_iter().partition(|library| is_for_developers(context, library));
    // What a test framework offers its users is all named after tests.
    if candidates.is_empty() {
        let is_offered = |library: &mut Library| {
            is_aliased(context, library) && context.holds_by_default(library.when)
        };
        candidates.extend(auxiliary.extract_if(.., is_offered));
    }

    let uses = Uses::of(context, &candidates);
    let mut public: Vec<_> =
        candidates.into_iter().filter(|library| uses.is_public(context, library)).collect();
    if !public.iter().all(|library| uses.serves_programs(context, library)) {
        auxiliary.extend(public.extract_if(.., |library| uses.serves_programs(context, library)));
    }
    if !auxiliary.is_empty() {
        let names = listed(auxiliary.iter().map(|library| context.store.show(library.id)));
        context
            .note(format!("taken for tests, examples or their helpers (see `targets`): {names}"));
    }
    let is_tool =
        |program: &Library| is_aliased(context, program) && !is_for_developers(context, program);
    public.extend(programs.into_iter().filter(is_tool));
    public
}

fn is_aliased(context: &Context, library: &Library) -> bool {
    library.aliases(context).next().is_some()
}

fn is_installed(context: &Context, library: &Library) -> bool {
    context.existing.binaries(library.id).next().is_some()
}

/// The public include directories in the source and build trees.
fn own_includes<'a>(context: &Context<'a>, library: &Library) -> impl Iterator<Item = &'a str> {
    let entries = library.entries(context, INTERFACE_INCLUDES, View::Build).into_iter();
    entries.map(|entry| context.store.str(entry.text)).filter(|path| is_in_tree(path))
}

/// The targets that the project's other targets link.
struct Uses {
    by_libraries: BTreeSet<Text>,
    /// Those that a library passes on to its users.
    passed_on: BTreeSet<Text>,
    by_programs: BTreeSet<Text>,
}

impl Uses {
    fn of(context: &Context, libraries: &[Library]) -> Self {
        let linked = |property, with_private: bool| {
            let entries = libraries
                .iter()
                .flat_map(|library| library.entries(context, property, View::Build));
            let entries = entries.filter(|entry| with_private || !entry.wrapping.link_only);
            let targets = entries.flat_map(|entry| context.build.resolve(entry.text));
            targets.map(|(target, _)| target.name).collect()
        };
        let programs = context.build.targets.iter().filter(|target| !target.is_library());
        let items = programs.flat_map(|program| program.property(context.store, "LINK_LIBRARIES"));
        Self {
            by_libraries: linked("LINK_LIBRARIES", true),
            passed_on: linked(INTERFACE_LINKS, false),
            by_programs: items.map(|item| item.text).collect(),
        }
    }

    fn is_public(&self, context: &Context, library: &Library) -> bool {
        let mut includes = own_includes(context, library);
        let is_aliased = is_aliased(context, library);
        let is_used = self.by_libraries.contains(&library.id);
        if library.has_file() {
            let is_private = is_used && !self.passed_on.contains(&library.id);
            is_aliased
                || !is_private
                || is_installed(context, library)
                || includes
                    .any(|path| below(path, context.source).is_some_and(is_include_directory))
        } else if library.may_be(Kind::Interface) {
            // One that only holds the project's own flags is not for consumers.
            let is_product =
                is_aliased || plain_name(library.name) == plain_name(context.project_name());
            let gathers = !library.items(context, INTERFACE_LINKS).is_empty();
            includes.next().is_some() && (is_aliased || !is_used)
                || is_product && !is_used && (gathers || lists_headers(context, library))
        } else {
            library.may_be(Kind::Object) && is_aliased && !is_used
        }
    }

    /// Whether only programs link it, and nothing marks it as a product.
    fn serves_programs(&self, context: &Context, library: &Library) -> bool {
        let is_marked = is_aliased(context, library)
            || library.name.to_lowercase().contains(&context.project_name().to_lowercase())
            || own_includes(context, library).next().is_some()
            || is_installed(context, library);
        !is_marked
            && self.by_programs.contains(&library.id)
            && !self.by_libraries.contains(&library.id)
    }
}

fn is_for_developers(context: &Context, library: &Library) -> bool {
    !is_name(library.name)
        || is_auxiliary(library.name, context.project_name())
        || context.is_auxiliary_directory(library.variants[0].directory)
        || has_auxiliary_sources(context, library)
        || needs_auxiliary_option(context, library)
        || library.has_file() && is_excluded_from_all(context, library)
}

fn has_auxiliary_sources(context: &Context, library: &Library) -> bool {
    let sources = library.items(context, "SOURCES").into_iter();
    let paths = sources.map(|item| context.store.str(item.text)).filter(|path| is_compiled(path));
    let mut directories =
        paths.map(|path| parent(below(path, context.source).unwrap_or(path))).peekable();
    directories.peek().is_some()
        && directories.all(|path| is_auxiliary(path, context.project_name()))
}

/// Whether it is built only with an option such as `BUILD_TESTS`.
fn needs_auxiliary_option(context: &Context, library: &Library) -> bool {
    let switched_off = |atom| {
        let subject = context.store.input(atom)?.about.subject;
        let (Subject::Cache(option) | Subject::Undeclared(option)) = subject else { return None };
        let option = context.store.str(option);
        let is_negated = ["NO_", "DISABLE", "SKIP"].iter().any(|word| option.contains(word));
        (is_auxiliary(option, context.project_name()) && !is_negated).then_some(false)
    };
    context.listfile.assuming(library.when, &switched_off).is_false()
}

fn is_excluded_from_all(context: &Context, library: &Library) -> bool {
    let of_directory = || {
        let value = library.home(context).properties.get(context.store.text("EXCLUDE_FROM_ALL"))?;
        Some(context.store.str(value.items().first()?.text))
    };
    library
        .constant(context, "EXCLUDE_FROM_ALL")
        .or_else(of_directory)
        .is_some_and(|value| !is_off(value))
}
