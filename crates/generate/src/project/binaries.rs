//! The rules that install the targets into the export set.

use cmakelint_edit::snippets::{Script, argument, binary_destinations, install_targets};
use cmakelint_model::path::join;
use cmakelint_model::{DirectoryId, Kind};
use indexmap::IndexMap;

use super::context::Context;
use super::headers::{Headers, PublicHeaders, destination, file_sets};
use super::library::Library;

/// One rule for each group of targets that are installed alike.
pub(super) fn install(context: &Context, libraries: &[Library], headers: &Headers) -> Script {
    let mut script = Script::default();
    // By guard and clauses.
    let mut groups: IndexMap<_, Vec<&str>> = IndexMap::new();
    for library in libraries.iter().filter(|library| context.existing.set_of(library.id).is_none())
    {
        if library.variants.iter().any(|target| target.directory != DirectoryId::TOP) {
            context.need((3, 13));
        }
        let guard = context.guard(&library.check, context.care());
        let mut clauses = binary_clauses(context, library);
        clauses.extend(header_clauses(context, library, headers, &mut script));
        groups.entry((guard, clauses)).or_default().push(library.name);
    }
    let usual = binary_destinations(context.minimum);
    let repeats = !usual.is_empty()
        && groups.keys().filter(|(_, clauses)| clauses.starts_with(&usual)).count() > 1;
    let variable = context.own("destinations");
    if repeats {
        script.command("set", [&variable].into_iter().chain(&usual));
    }
    for ((guard, mut clauses), names) in groups {
        if repeats && clauses.starts_with(&usual) {
            clauses.splice(..usual.len(), [format!("${{{variable}}}")]);
        }
        let rule = install_targets(&names.join(" "), &argument(&context.export_set()), &clauses);
        script.append_guarded(guard.as_deref(), &rule);
    }
    script
}

fn clause(context: &Context, keyword: &str, place: &str) -> String {
    format!("{keyword} DESTINATION {}", context.destination_code(place))
}

fn binary_clauses(context: &Context, library: &Library) -> Vec<String> {
    let mut clauses =
        if library.is_header_only() { Vec::new() } else { binary_destinations(context.minimum) };
    if let Some(place) = library.destination(context) {
        clauses.retain(|clause| clause.starts_with("RUNTIME"));
        clauses.extend(["LIBRARY", "ARCHIVE"].map(|keyword| clause(context, keyword, place)));
    } else if library.may_be(Kind::Module) && clauses.is_empty() {
        clauses.push("LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}".into());
    }
    // Without a destination, an object library is exported as its usage requirements alone.
    if library.may_be(Kind::Object) {
        context.need((3, 12));
        clauses.extend(
            library.is_public.then(|| "OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}".into()),
        );
    }
    clauses
}

/// What the clauses need to have run is added to `before`.
fn header_clauses(
    context: &Context,
    library: &Library,
    headers: &Headers,
    before: &mut Script,
) -> Vec<String> {
    let (mut clauses, includes) = (Vec::new(), destination(context, library));
    match headers.public_headers(context, library) {
        PublicHeaders::None => {}
        PublicHeaders::Together(place) => {
            clauses.push(clause(context, "PUBLIC_HEADER", &join(&includes, &place)))
        }
        PublicHeaders::Apart => {
            before.guarded(context.guard(&library.check, context.care()).as_deref(), |script| {
                script.line("# CMake would install these headers side by side.");
                script
                    .line(format!("set_property(TARGET {} PROPERTY PUBLIC_HEADER)", library.name));
            });
        }
    }
    let sets: Vec<_> = file_sets(context, library)
        .into_iter()
        .map(|set| clause(context, &format!("FILE_SET {}", argument(set)), &includes))
        .collect();
    if context.minimum < (3, 23) && !sets.is_empty() {
        let variable = context.own(&format!("{}_file_sets", library.name));
        before.block("if", "NOT CMAKE_VERSION VERSION_LESS 3.23", |script| {
            script.command("set", [&variable].into_iter().chain(&sets));
        });
        clauses.push(format!("${{{variable}}}"));
    } else {
        clauses.extend(sets);
    }
    let places = headers.destinations.get(&library.id).into_iter().flatten();
    let places: Vec<_> = places.map(|place| context.destination_code(place)).collect();
    clauses
        .extend((!places.is_empty()).then(|| format!("INCLUDES DESTINATION {}", places.join(" "))));
    clauses
}
