//! The listfile that installs the package.

use cmakelint_edit::snippets::Script;
use cmakelint_model::Cond;

use super::config::Config;
use super::context::{Context, listed};
use super::dependencies::Dependencies;
use super::headers::Headers;
use super::interface::Interfaces;
use super::library::Library;
use super::names::Names;
use super::wiring::LISTFILE;
use super::{binaries, cps, pkg_config};
use crate::code::return_if;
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
    let mut rules = binaries::install(context, libraries, &headers);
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
        script.line(return_if(&skipped));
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
        script.line(return_if(&lacks.join("\n    AND ")));
    }
    script
}
