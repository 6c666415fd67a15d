//! The listfile that installs the package.

use cmakelint_edit::snippets::{Script, argument, binary_destinations, install_targets};
use cmakelint_model::path::join;
use cmakelint_model::{Cond, DirectoryId, Kind};
use indexmap::IndexMap;

use super::config::Config;
use super::context::{Context, listed};
use super::dependencies::Dependencies;
use super::headers::{Headers, PublicHeaders, destination, file_sets};
use super::interface::Interfaces;
use super::library::Library;
use super::names::Names;
use super::wiring::LISTFILE;
use super::{cps, pkg_config};
use crate::{GeneratedFile, Question};

/// The listfile and its templates; nothing if the project lacks nothing.
pub(super) fn files<'a>(
    context: &Context<'a>,
    libraries: &[Library<'a>],
) -> Result<Vec<GeneratedFile>, Question> {
    let names = Names::choose(context, libraries)?;
    let headers = Headers::find(context, libraries)?;
    let interfaces = Interfaces::adjust(context, libraries, &names, &headers);
    let dependencies = Dependencies::collect(context, libraries, &interfaces.carriers)?;

    let mut templates = Vec::new();
    let config = Config { context, libraries, names: &names, dependencies: &dependencies };
    let mut rules = install_binaries(context, libraries, &headers);
    rules.append(&headers.script);
    for part in [
        config.write(&mut templates)?,
        cps::write(context, &names, &dependencies)?,
        pkg_config::write(context, libraries, &headers, &mut templates)?,
    ] {
        rules.blank().append(&part);
    }
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let public = libraries
        .iter()
        .filter(|library| library.is_public)
        .map(|library| names.exported[&library.id].as_str());
    context.note(format!("find_package({}) gives {}", context.name, listed(public)));

    let mut script = preamble(context);
    let mut guarded = unless_empty(context, libraries);
    guarded.blank().append(&rules);
    for part in [&interfaces.script, &context.take_probes(&guarded), &guarded] {
        script.blank().append(part);
    }
    let listfile = GeneratedFile::new(
        format!("{}/{LISTFILE}", context.directory),
        script.to_string().trim_end().to_owned() + "\n",
    );
    Ok([listfile].into_iter().chain(templates).collect())
}

fn preamble(context: &Context) -> Script {
    let mut script = Script::default();
    if let Some(skipped) =
        context.listfile.guard(!context.care()).filter(|_| context.is_possible(!context.care()))
    {
        script.block("if", &skipped, |script| {
            script.line("return()");
        });
    }
    if context.needed() > context.minimum {
        let (name, (major, minor)) = (&context.name, context.needed());
        context.note(format!(
            "installing takes CMake {major}.{minor}; an older one builds the project and warns"
        ));
        script.block("if", &format!("CMAKE_VERSION VERSION_LESS {major}.{minor}"), |script| {
            script
                .line(format!(
                    "message(WARNING \"Installing {name} takes CMake {major}.{minor} or newer.\")"
                ))
                .line("return()");
        });
    }
    script.blank().line("include(GNUInstallDirs)");
    script
}

/// Ends the listfile where none of the targets is built, as CMake refuses an empty export set.
fn unless_empty(context: &Context, libraries: &[Library]) -> Script {
    let mut script = Script::default();
    let public = || libraries.iter().filter(|library| library.is_public);
    let is_built = context.store.logic.any(public().map(|library| library.when));
    let lack =
        |library: &Library| Some(format!("NOT ({})", context.guard(&library.check, Cond::TRUE)?));
    if context.existing.sets.is_empty()
        && let Some(lacks) = public().map(lack).collect::<Option<Vec<_>>>()
        && context.is_possible(!is_built)
    {
        script.block("if", &lacks.join("\n    AND "), |script| {
            script.line("return()");
        });
    }
    script
}

/// One rule for each group of targets that are installed alike.
fn install_binaries(context: &Context, libraries: &[Library], headers: &Headers) -> Script {
    let mut script = Script::default();
    // By guard and clauses.
    let mut groups: IndexMap<_, Vec<&str>> = IndexMap::new();
    for library in libraries.iter().filter(|library| context.existing.set_of(library.id).is_none())
    {
        if library.variants.iter().any(|target| target.directory != DirectoryId::TOP) {
            context.need((3, 13));
        }
        let guard = context.guard(&library.check, context.care());
        let clauses = clauses(context, library, headers, &mut script);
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

fn clauses(
    context: &Context,
    library: &Library,
    headers: &Headers,
    before: &mut Script,
) -> Vec<String> {
    let clause = |keyword: &str, place: &str| {
        format!("{keyword} DESTINATION {}", context.destination_code(place))
    };
    let is_interface = !library.has_file() && library.may_be(Kind::Interface);
    let mut clauses = if is_interface { Vec::new() } else { binary_destinations(context.minimum) };
    if let Some(place) = context.library_destination(library) {
        clauses.retain(|clause| clause.starts_with("RUNTIME"));
        clauses.extend(["LIBRARY", "ARCHIVE"].map(|keyword| clause(keyword, place)));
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
    let includes = destination(context, library);
    match headers.public_headers(context, library) {
        PublicHeaders::None => {}
        PublicHeaders::Together(place) => {
            clauses.push(clause("PUBLIC_HEADER", &join(&includes, &place)))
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
        .map(|set| clause(&format!("FILE_SET {}", argument(set)), &includes))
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

impl<'a> Context<'a> {
    /// Where a rule of the project puts a library's file.
    pub fn library_destination(&self, library: &Library) -> Option<&'a str> {
        let is_for_unix =
            |when: Cond| self.holds_by_default(self.store.logic.given(when, library.when));
        let places = self
            .existing
            .binaries(library.id)
            .filter(|install| self.store.is_known(install.destination));
        let best = places.min_by_key(|install| {
            (self.store.settled(install.destination).contains("bin"), !is_for_unix(install.when))
        });
        best.filter(|_| library.has_file()).map(|install| self.store.str(install.destination))
    }
}
