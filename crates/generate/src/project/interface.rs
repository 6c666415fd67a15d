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
            let is_local = |entry: &Entry| {
                let (text, is_found) = (
                    store.str(entry.text),
                    context.existing.config.is_none() && context.is_found(entry.text),
                );
                let is_stale =
                    !is_exported && entry.wrapping.one_view && property == INTERFACE_INCLUDES;
                let is_relative = !entry.wrapping.one_view
                    && !entry.text.has_holes()
                    && !text.starts_with(['/', '<', '$']);
                is_in_tree(text)
                    || is_found
                    || is_relative
                    || is_stale && !destinations.iter().any(|place| *place == text)
            };
            let is_confined = entries.iter().any(is_local);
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
            if property == INTERFACE_INCLUDES
                && is_exported
                && (is_confined || entries.is_empty())
                && !context.existing.exports_includes(library.id)
            {
                for place in destinations {
                    let value = format!(
                        "\"$<INSTALL_INTERFACE:{}>\"",
                        context.destination_code(place).trim_matches('"')
                    );
                    set(script, library, &format!("APPEND PROPERTY {property}"), &value);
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
                let (property, value) = if is_source {
                    let directory =
                        format!("${{CMAKE_INSTALL_DATADIR}}/{}/{}", context.name, library.name);
                    script.append(&install_files(
                        &Vec::from_iter(context.path_code(text)),
                        &directory,
                    ));
                    (property, format!("{directory}/{}", escape(file_name(text))))
                } else {
                    let requirement = property.trim_start_matches("INTERFACE_");
                    (
                        INTERFACE_LINKS,
                        self.carrier(requirement, entry.text, library.check.and(store, &check)),
                    )
                };
                set(
                    script,
                    library,
                    &format!("APPEND PROPERTY {property}"),
                    &format!("\"$<INSTALL_INTERFACE:{value}>\""),
                );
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
                let requirement = property.trim_start_matches("INTERFACE_");
                self.carrier(requirement, entry.text, library.check.and(store, &check));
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
                    let link = format!("\"$<INSTALL_INTERFACE:{stand_in}>\"");
                    set(script, library, &format!("APPEND PROPERTY {INTERFACE_LINKS}"), &link);
                });
            }
        }
    }

    fn carrier(&mut self, requirement: &'static str, value: Text, check: Check) -> String {
        let name = carrier_name(self.context, value);
        self.carriers.push(Carrier { name: name.clone(), requirement, value, check });
        name
    }

    /// Lets an installed binary load the package's shared libraries, wherever the prefix is.
    fn find_siblings(&self, library: &Library, script: &mut Script) {
        let context = self.context;
        let is_program = library.may_be(Kind::Executable);
        let is_linked = is_program || library.may_be(Kind::Shared) || library.may_be(Kind::Module);
        let rpath = library.items(context, "INSTALL_RPATH");
        let has_own = rpath.iter().any(|item| {
            ["ORIGIN", "@loader_path"]
                .iter()
                .any(|word| context.store.str(item.text).contains(word))
        });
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
            script.line(format!("file(RELATIVE_PATH {way} \"${{CMAKE_INSTALL_FULL_BINDIR}}\" \"${{CMAKE_INSTALL_FULL_LIBDIR}}\")"));
            path += &format!("/${{{way}}}");
        }
        set(script, library, "APPEND PROPERTY INSTALL_RPATH", &format!("\"{path}\""));
    }
}

fn set(script: &mut Script, library: &Library, how: &str, value: &str) {
    script.command("set_property", [&format!("TARGET {} {how}", library.name), value]);
}

fn carrier_name(context: &Context, value: Text) -> String {
    format!("{}::found::{}", context.name, identifier(&context.store.show(value)))
}

/// Brings the variables of a subdirectory's search to the top.
fn fetch_variables(context: &Context, value: Text) -> Script {
    let mut script = Script::default();
    for opaque in context.store.opaques(value) {
        if let Subject::PackageVariable { package, variable } = opaque.subject
            && let Some(search) =
                context.search_among(Cond::TRUE, |search| search.package == package)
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
        Some(find.names.first()?.text)
            .filter(|name| !name.has_holes())
            .map(|name| self.store.str(name))
    }
}
