//! Makes the targets fit for export: their names, their paths, and how they find each other.

use std::collections::BTreeSet;

use cmakelint_edit::snippets::{Script, argument, escape, identifier, install_files};
use cmakelint_knowledge::{is_compiled, is_system_library};
use cmakelint_model::path::file_name;
use cmakelint_model::{Cond, DirectoryId, Entry, Hole, Kind, Subject, Text, View, Wrapping};

use super::checks::Check;
use super::context::{Context, is_in_tree};
use super::headers::{Headers, INTERFACE_INCLUDES};
use super::helpers::loaded_libraries;
use super::library::Library;
use super::links::INTERFACE_LINKS;
use super::names::Names;

/// The properties of an export that must not lead into the source or build tree.
const PATH_PROPERTIES: [&str; 6] = [
    INTERFACE_INCLUDES,
    "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES",
    "INTERFACE_LINK_DIRECTORIES",
    "INTERFACE_LINK_DEPENDS",
    "INTERFACE_PRECOMPILE_HEADERS",
    "INTERFACE_SOURCES",
];

/// The properties that mix what searches found with the project's own words.
const FOUND_PROPERTIES: [&str; 3] =
    [INTERFACE_LINKS, "INTERFACE_COMPILE_OPTIONS", "INTERFACE_LINK_OPTIONS"];

const HELPERS: [(&str, &str); 4] = [
    ("escape_angles", include_str!("cmake/escape_angles.cmake")),
    ("origin", include_str!("cmake/origin.cmake")),
    ("keep_to_build", include_str!("cmake/keep_to_build.cmake")),
    ("export_instead", include_str!("cmake/export_instead.cmake")),
];

/// A target that the config makes, to give consumers their own copy of what the producer found.
pub(super) struct Carrier {
    pub name: String,
    /// Such as `LINK_LIBRARIES`.
    pub requirement: &'static str,
    pub value: Text,
    pub check: Check,
}

pub(super) struct Interfaces<'a, 'b> {
    context: &'b Context<'a>,
    pub script: Script,
    pub carriers: Vec<Carrier>,
}

impl<'a, 'b> Interfaces<'a, 'b> {
    pub fn adjust(
        context: &'b Context<'a>,
        libraries: &[Library],
        names: &Names,
        headers: &Headers,
    ) -> Self {
        let mut this = Self { context, script: Script::default(), carriers: Vec::new() };
        let mut changes = Script::default();
        for library in libraries {
            let mut script = Script::default();
            if let Some(name) = names.renamed.get(&library.id) {
                set(&mut script, library, "PROPERTY EXPORT_NAME", name);
            }
            let destinations =
                Vec::from_iter(headers.destinations.get(&library.id).into_iter().flatten());
            this.confine_paths(library, &destinations, &mut script);
            // A config that is not ours would not make the carriers.
            if context.existing.config.is_none() {
                for property in FOUND_PROPERTIES {
                    this.carry_found(library, property, &mut script);
                }
            }
            this.find_siblings(library, &mut script);
            changes.append_guarded(context.guard(&library.check, Cond::TRUE).as_deref(), &script);
        }
        this.script = context.helpers(&HELPERS, &changes);
        this.script.append(&context.take_probes(&changes)).append(&changes);
        this
    }

    /// Keeps paths of this machine to the build, and gives consumers theirs.
    fn confine_paths(&mut self, library: &Library, destinations: &[&String], script: &mut Script) {
        let (context, store) = (self.context, self.context.store);
        let is_exported = context.existing.set_of(library.id).is_some();
        for property in PATH_PROPERTIES {
            let entries = library.entries(context, property, View::Install);
            let is_include = property == INTERFACE_INCLUDES;
            // An install interface that names another place than the headers go to.
            let is_stale = |entry: &Entry| {
                let is_filled = destinations.iter().any(|place| *place == store.str(entry.text));
                is_include && !is_exported && entry.wrapping.one_view && !is_filled
            };
            let is_confined = entries.iter().any(|it| is_local(context, it) || is_stale(it));
            if is_confined {
                if entries.iter().any(|entry| store.str(entry.text).starts_with('<')) {
                    script.command(&context.own("escape_angles"), [library.name]);
                }
                script.line(format!(
                    "{}({} {property})",
                    context.own("keep_to_build"),
                    library.name
                ));
                self.restore(library, property, &entries, script);
            }
            if is_include
                && is_exported
                && (is_confined || entries.is_empty())
                && !context.existing.exports_includes(library.id)
            {
                for place in destinations {
                    let place = context.destination_code(place);
                    give_consumers(script, library, property, place.trim_matches('"'));
                }
            }
        }
    }

    /// Gives consumers those entries of a confined property that they need too.
    fn restore(
        &mut self,
        library: &Library,
        property: &'static str,
        entries: &[Entry],
        script: &mut Script,
    ) {
        let (context, store) = (self.context, self.context.store);
        let is_source = property == "INTERFACE_SOURCES";
        let is_needed = |entry: &&Entry| {
            let text = store.str(entry.text);
            if is_source {
                return is_compiled(text) && is_in_tree(text);
            }
            let is_outside =
                !entry.wrapping.one_view && (text.starts_with('/') || entry.text.has_holes());
            is_outside
                && !property.contains("SYSTEM")
                && context.template.argument(entry.text).is_some()
        };
        for entry in entries.iter().filter(is_needed) {
            let text = store.str(entry.text);
            let entry = Entry { when: context.for_any_usage(entry.when), ..*entry };
            let check = context.has_entry(library.owner(), property, &entry, text);
            script.guarded(context.guard(&check, library.when).as_deref(), |script| {
                if is_source {
                    let directory =
                        format!("${{CMAKE_INSTALL_DATADIR}}/{}/{}", context.name, library.name);
                    let source = Vec::from_iter(context.path_code(text));
                    script.append(&install_files(&source, &directory));
                    let installed = format!("{directory}/{}", escape(file_name(text)));
                    give_consumers(script, library, property, &installed);
                } else {
                    let carrier = self.carrier(library, property, entry.text, &check);
                    give_consumers(script, library, INTERFACE_LINKS, &carrier);
                }
            });
        }
    }

    /// Replaces found libraries and flags, in the export, with what finds them again.
    fn carry_found(&mut self, library: &Library, property: &'static str, script: &mut Script) {
        let (context, store) = (self.context, self.context.store);
        let is_link = property == INTERFACE_LINKS;
        // The helper knows a flag only if it stands alone.
        let is_carried = |entry: &&Entry| {
            context.is_found(entry.text)
                && context.template.argument(entry.text).is_some()
                && (is_link
                    || store.sole_hole(entry.text).is_some()
                        && entry.wrapping == Wrapping::default())
        };
        let mut done = BTreeSet::new();
        for entry in library.entries(context, property, View::Install).iter().filter(is_carried) {
            let stand_in = context.stand_in(entry.text);
            let entry = Entry { when: context.for_any_usage(entry.when), ..*entry };
            let written = if is_link { &stand_in } else { store.str(entry.text) };
            let check = context.has_entry(library.owner(), property, &entry, written);
            if !is_system_library(&stand_in) {
                self.carrier(library, property, entry.text, &check);
            }
            if !done.insert(entry.text) {
                continue;
            }
            // Without its quotes, a list becomes an argument for each item.
            let value = context.listfile.argument(entry.text).unwrap_or_default();
            let is_list = store.sole_hole(entry.text).is_some();
            let value = if is_list { value.trim_matches('"') } else { &value };
            let replacement = if is_link { &stand_in } else { "\"\"" };
            script.append(&fetch_variables(context, entry.text));
            script.command(
                &context.own("export_instead"),
                [library.name, property, replacement, value],
            );
            if !is_link {
                script.guarded(context.guard(&check, library.when).as_deref(), |script| {
                    give_consumers(script, library, INTERFACE_LINKS, &stand_in);
                });
            }
        }
    }

    /// Has the config make a carrier for a value of the property, and returns its name.
    fn carrier(
        &mut self,
        library: &Library,
        property: &'static str,
        value: Text,
        check: &Check,
    ) -> String {
        let name = carrier_name(self.context, value);
        let requirement = property.trim_start_matches("INTERFACE_");
        let check = library.check.and(self.context.store, check);
        self.carriers.push(Carrier { name: name.clone(), requirement, value, check });
        name
    }

    /// Lets an installed binary load the package's shared libraries, wherever the prefix is.
    fn find_siblings(&self, library: &Library, script: &mut Script) {
        let context = self.context;
        let is_program = library.may_be(Kind::Executable);
        let is_linked = is_program || library.may_be(Kind::Shared) || library.may_be(Kind::Module);
        let mut rpath = library
            .items(context, "INSTALL_RPATH")
            .into_iter()
            .map(|it| context.store.str(it.text));
        let has_own = rpath.any(|path| path.contains("ORIGIN") || path.contains("@loader_path"));
        if !is_linked
            || has_own
            || context.existing.config.is_some()
            || loaded_libraries(context, library).is_empty()
        {
            return;
        }
        let mut path = format!("${{{}}}", context.own("origin"));
        if is_program {
            let way = context.own("bin_to_lib");
            let ends = r#""${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}""#;
            script.line(format!("file(RELATIVE_PATH {way} {ends})"));
            path += &format!("/${{{way}}}");
        }
        set(script, library, "APPEND PROPERTY INSTALL_RPATH", &format!("\"{path}\""));
    }
}

fn set(script: &mut Script, library: &Library, how: &str, value: &str) {
    script.command("set_property", [&format!("TARGET {} {how}", library.name), value]);
}

/// Appends a value to a property of the installed target only.
fn give_consumers(script: &mut Script, library: &Library, property: &str, value: &str) {
    let value = format!("\"$<INSTALL_INTERFACE:{value}>\"");
    set(script, library, &format!("APPEND PROPERTY {property}"), &value);
}

/// Whether a path means something on this machine only.
fn is_local(context: &Context, entry: &Entry) -> bool {
    let path = context.store.str(entry.text);
    let is_relative =
        !entry.wrapping.one_view && !entry.text.has_holes() && !path.starts_with(['/', '<', '$']);
    is_in_tree(path)
        || is_relative
        || context.existing.config.is_none() && context.is_found(entry.text)
}

fn carrier_name(context: &Context, value: Text) -> String {
    format!("{}::found::{}", context.name, identifier(&context.store.show(value)))
}

/// Brings the variables of a subdirectory's search to the top.
fn fetch_variables(context: &Context, value: Text) -> Script {
    let mut script = Script::default();
    for opaque in context.store.opaques(value) {
        if let Subject::PackageVariable { variable, .. } = opaque.subject
            && let Some(search) = context.search_setting(opaque.subject, Cond::TRUE)
            && search.directory != DirectoryId::TOP
        {
            let directory = context.build.directory(search.directory);
            let path = context.path_code(context.store.str(directory.source)).unwrap_or_default();
            let variable = argument(context.store.str(variable));
            let entered = context.check_or_always(directory.when, Cond::TRUE);
            script.guarded(context.guard(&entered, Cond::TRUE).as_deref(), |script| {
                script.line(format!(
                    "get_directory_property({variable} DIRECTORY {path} DEFINITION {variable})"
                ));
            });
        }
    }
    script
}

impl<'a> Context<'a> {
    /// What the export names instead of a found library: its bare name if every system has it.
    pub fn stand_in(&self, found: Text) -> String {
        let name = self.found_library(found).filter(|name| is_system_library(name));
        name.map_or_else(|| carrier_name(self, found), String::from)
    }

    /// The name that a `find_library` looked for first, if the text is its result.
    pub fn found_library(&self, text: Text) -> Option<&'a str> {
        let Hole::Opaque(opaque) = self.store.sole_hole(text)? else { return None };
        let find =
            self.build.finds.iter().find(|find| Subject::Found(find.variable) == opaque.subject)?;
        let name = find.names.first()?.text;
        (!name.has_holes()).then(|| self.store.str(name))
    }
}
