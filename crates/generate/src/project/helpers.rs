//! The targets that are installed only because public ones need them.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_model::{Cond, Entry, Kind, Text, View};

use super::context::Context;
use super::library::{BORROWS, Library, entries};
use super::links::{INTERFACE_LINKS, Meaning};

/// The exported properties that may be taken from another target.
const USAGE: [&str; 6] = [
    "INTERFACE_COMPILE_DEFINITIONS",
    "INTERFACE_COMPILE_FEATURES",
    "INTERFACE_COMPILE_OPTIONS",
    "INTERFACE_INCLUDE_DIRECTORIES",
    "INTERFACE_LINK_OPTIONS",
    INTERFACE_LINKS,
];

/// Adds the targets without which CMake refuses the export, or a consumer cannot link.
pub(super) fn add_helpers<'a>(context: &Context<'a>, libraries: &mut Vec<Library<'a>>) {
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
            let place = match places.get(&id) {
                Some(&place) => place,
                None => {
                    let Some(helper) = Library::named(context, id) else { continue };
                    places.insert(id, libraries.len());
                    libraries.push(helper);
                    needed.push(Cond::FALSE);
                    libraries.len() - 1
                }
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
        let check = context.check_or_always(when, library.when);
        library.check = library.check.and(store, &check);
        !when.is_false()
    });
}

/// The project's targets that a target's export names: where, and whether as usage requirements.
fn requirements(context: &Context, library: &Library) -> Vec<(Text, Cond, bool)> {
    let store = context.store;
    let mut required = Vec::new();
    for link in context.links(library.entries(context, INTERFACE_LINKS, View::Install)) {
        if let Meaning::Built(id) = link.meaning {
            required.push((id, link.entry.when, !link.entry.wrapping.link_only));
        }
    }
    for item in USAGE.iter().flat_map(|property| library.items(context, property)) {
        if !store.str(item.text).starts_with("$<BUILD_INTERFACE:") {
            let lenders = Library::named_in(context, item.text, BORROWS).into_iter();
            required.extend(lenders.map(|lender| (lender.id, item.when, false)));
        }
    }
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
    // A static library loads nothing; its users do.
    let is_archive = library.is(store, Kind::Static);
    pending.iter_mut().for_each(|entry| entry.when = store.and(entry.when, !is_archive));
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
