//! A `.pc` file for each library.

mod file;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::snippets::{Script, argument, install_files, is_name};
use cmakelint_model::{Kind, Text};

use self::file::PcFile;
use super::context::{Context, listed};
use super::headers::Headers;
use super::library::Library;
use crate::{GeneratedFile, Question};

const HELPERS: [(&str, &str); 5] = [
    ("if_known", include_str!("if_known.cmake")),
    ("link_name", include_str!("link_name.cmake")),
    ("definitions", include_str!("definitions.cmake")),
    ("cxx_runtime", include_str!("cxx_runtime.cmake")),
    ("fortran_runtime", include_str!("fortran_runtime.cmake")),
];

/// Writes the templates, and returns the rules that install them.
pub(super) fn write(
    context: &Context,
    libraries: &[Library],
    headers: &Headers,
    files: &mut Vec<GeneratedFile>,
) -> Result<Script, Question> {
    let mut script = Script::default();
    if context.existing.file_names().any(|name| context.store.str(name).ends_with(".pc")) {
        return Ok(script);
    }
    let modules = module_names(context, libraries)?;
    let archives = archives_by_name(context, libraries);
    let (mut rules, mut unnamed) = (Script::default(), BTreeSet::new());
    for library in libraries {
        let Some(module) = modules.get(&library.id) else { continue };
        let mut file = PcFile::new(context, &modules, headers, library);
        // The linker takes a static and a shared library of one name for each other.
        let twins = library.output_name(context).and_then(|name| archives.get(name));
        for twin in twins.into_iter().flatten().filter(|twin| twin.id != library.id) {
            file.add_twin(twin);
        }
        unnamed.extend(file.unnamed.drain(..));
        let (template, mut steps) = file.template(module)?;
        let path = format!("{}/{module}.pc.in", context.directory);
        let output = format!("{}/{module}.pc", context.own("pkgconfig"));
        steps.command("configure_file", [&path, &output, "@ONLY"]);
        let made = format!("${{CMAKE_CURRENT_BINARY_DIR}}/{output}");
        steps.append(&install_files(&[made], "${CMAKE_INSTALL_LIBDIR}/pkgconfig"));
        let guard = context.guard(&library.check, context.care());
        rules.blank().append_guarded(guard.as_deref(), &steps);
        files.push(GeneratedFile::new(path, template));
    }
    if !unnamed.is_empty() {
        context.note(format!(
            "the .pc files leave out what has no known pkg-config name (see `pkg-config-names`): {}",
            listed(unnamed.iter())
        ));
    }
    if !rules.is_empty() {
        script = context.helpers(&HELPERS, &rules);
        script.append(&shared_variables(context)?).blank().append(&rules);
    }
    Ok(script)
}

fn archives_by_name<'a, 'b>(
    context: &Context<'a>,
    libraries: &'b [Library<'a>],
) -> BTreeMap<&'a str, Vec<&'b Library<'a>>> {
    let mut archives: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for library in libraries.iter().filter(|library| library.may_be(Kind::Static)) {
        if let Some(name) = library.output_name(context) {
            archives.entry(name).or_default().push(library);
        }
    }
    archives
}

/// Sets the variables that every template reads.
fn shared_variables(context: &Context) -> Result<Script, Question> {
    let mut script = Script::default();
    script.line(include_str!("directories.cmake"));
    if let Some(version) = context.version()? {
        script.line(format!("set(pc_version \"{version}\")"));
    }
    if let Some(description) = description(context) {
        script.command("set", ["pc_description", &argument(&description)]);
    }
    Ok(script)
}

/// One line in which pkg-config sees no comment, variable or continuation.
fn description(context: &Context) -> Option<String> {
    let project = Some(context.project.description).filter(|text| !text.has_holes());
    let text =
        context.settings.description.as_deref().or(project.map(|text| context.store.str(text)))?;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = line.replace("\\#", "\\ #").replace('#', "\\#").replace("${", "$ {");
    Some(if line.ends_with('\\') { line + " " } else { line }).filter(|line| !line.is_empty())
}

/// A module is named as its library's file is. Other targets' requirements are written in place.
fn module_names(
    context: &Context,
    libraries: &[Library],
) -> Result<BTreeMap<Text, String>, Question> {
    let mut modules: BTreeMap<Text, String> = BTreeMap::new();
    let mut taken = BTreeSet::new();
    // A vendored copy must not pass for the package that it was taken from.
    let has_module = |library: &&Library| match library.is_public {
        true => library.has_file() || library.may_be(Kind::Interface),
        false => library.has_file() && !library.home(context).vendored,
    };
    for library in libraries.iter().filter(has_module) {
        let is_free = |name: &&str| is_name(name) && !taken.contains(name);
        let usual =
            context.listfile.by_default(&library.items(context, "OUTPUT_NAME"), library.when);
        let by_file = usual.first().map(|&name| context.store.str(name)).filter(is_free);
        let name = match context.settings.pkg_config_names.get(library.name) {
            Some(chosen) if chosen.is_empty() => continue,
            Some(chosen) => Question::unless_name(chosen, "a pkg-config name")?,
            None => by_file.unwrap_or(library.name),
        };
        if !is_free(&name) {
            return Err(Question(format!(
                "two targets would have {name}.pc; set `pkg-config-names` in [package]"
            )));
        }
        taken.insert(name);
        modules.insert(library.id, name.into());
    }
    Ok(modules)
}
