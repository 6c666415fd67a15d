//! The config and its version file, and the rules that install them with the export.

use std::collections::BTreeSet;

use cmakelint_edit::snippets::{
    INCLUDE_CONFIG_HELPERS, Script, argument, config_destination, config_template,
    configure_config, escape, identifier, include_beside, install_export, install_files,
    interface_target, is_name, version_file_name, write_version_file,
};
use cmakelint_knowledge::is_searched_directory;
use cmakelint_model::{Content, Installed, Text, View};
use indexmap::IndexMap;

use super::checks::Check;
use super::context::Context;
use super::dependencies::Dependencies;
use super::existing::{Export, Set};
use super::library::Library;
use super::links::INTERFACE_LINKS;
use super::names::Names;
use crate::{GeneratedFile, Question};

pub(super) struct Config<'a, 'b> {
    pub context: &'b Context<'a>,
    pub libraries: &'b [Library<'a>],
    pub names: &'b Names,
    pub dependencies: &'b Dependencies<'a, 'b>,
}

/// An export set, the name of its targets file, and the project's rule that installs that.
struct TargetsFile<'a> {
    set: String,
    file: String,
    export: Option<Export<'a>>,
}

impl Config<'_, '_> {
    /// The rules for what the project does not install yet, and the template if that is among it.
    pub fn write(&self, files: &mut Vec<GeneratedFile>) -> Result<Script, Question> {
        let context = self.context;
        let (name, destination) = (&context.name, self.destination());
        let variable = context.own("config_dir");
        let place = format!("${{{variable}}}");
        let (mut rules, loads) = self.exports(&destination, &place);

        let existing = context.existing.config.as_ref();
        let config = existing.map_or(format!("{name}Config.cmake"), |config| config.file.into());
        let mut made = Vec::new();
        if existing.is_none() {
            let path = format!("{}/{config}.in", context.directory);
            let template = self.template(loads, &mut rules)?;
            rules.append(&configure_config(&path, &config, &place));
            files.push(GeneratedFile::new(path, template));
            made.push(config.clone());
        } else if !self.dependencies.steps().is_empty() && !rules.is_empty() {
            context
                .note(format!("{config} is kept; a check tells whether it finds the dependencies"));
        }
        let is_version_file = |file: Text| {
            let file = context.store.str(file);
            file.ends_with("Version.cmake") || file.ends_with("-version.cmake")
        };
        if !context.existing.file_names().any(is_version_file) {
            let file = version_file_name(&config);
            let version = context.version()?.map(|version| format!("\"{version}\""));
            rules.append(&write_version_file(&file, version.as_deref(), &self.compatibility()));
            made.push(file);
        }
        if !made.is_empty() {
            let paths: Vec<_> =
                made.iter().map(|file| format!("${{CMAKE_CURRENT_BINARY_DIR}}/{file}")).collect();
            rules.append(&install_files(&paths, &place));
        }
        if existing.is_none() {
            rules.append(&self.dependencies.install_modules(&place));
        }

        let mut script = Script::default();
        if !rules.is_empty() {
            if !made.is_empty() {
                script.line(INCLUDE_CONFIG_HELPERS);
            }
            script.command("set", [&variable, &destination]).append(&rules);
        }
        Ok(script)
    }

    /// The rules that install the missing targets files at `place`, and the code that loads all.
    fn exports(&self, destination: &str, place: &str) -> (Script, Script) {
        let context = self.context;
        let (mut rules, mut loads) = (Script::default(), Script::default());
        for TargetsFile { set, file, export } in self.targets_files() {
            if export.is_none() {
                let is_usual = file == format!("{set}.cmake");
                let renamed = if is_usual { String::new() } else { argument(&file) };
                let namespace = &self.names.namespace;
                rules.append(&install_export(&argument(&set), namespace, &renamed, place));
            }
            let directory = export.map(|export| context.store.str(export.install.destination));
            match directory.filter(|other| context.destination_code(other) != destination) {
                None => loads.append(&include_beside(&file)),
                Some(other) => loads.line(self.include_from(other, &file)),
            };
        }
        (rules, loads)
    }

    /// Loads a file from another directory of the prefix than the config's.
    fn include_from(&self, directory: &str, file: &str) -> String {
        let directory = self.context.template.quoted_content(directory).unwrap_or_default();
        let root = match directory.starts_with(['/', '$']) {
            true => String::new(),
            false => format!("${{_{}}}/", self.context.own("prefix")),
        };
        format!("include(\"{root}{directory}/{}\")", escape(file))
    }

    /// The project's export sets, each after those whose targets it links.
    fn in_load_order(&self) -> Vec<&Set<'_>> {
        let context = self.context;
        let existing = &context.existing;
        let set_of = |target| existing.set_of(target).map(|set| set.set.name);
        let mut links = BTreeSet::new();
        for library in self.libraries.iter().filter(|_| existing.sets.len() > 1) {
            let entries = library.entries(context, INTERFACE_LINKS, View::Install);
            let linked = entries.iter().flat_map(|entry| context.build.resolve(entry.text));
            links.extend(
                linked.filter_map(|(target, _)| set_of(library.id).zip(set_of(target.name))),
            );
        }
        let (mut waiting, mut ordered) = (Vec::from_iter(&existing.sets), Vec::new());
        while !waiting.is_empty() {
            let waits_for = |set: &Set, other: &Set| {
                set.set.name != other.set.name && links.contains(&(set.set.name, other.set.name))
            };
            let is_ready = |set: &&Set| !waiting.iter().any(|other| waits_for(set, other));
            ordered.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
        }
        ordered
    }

    fn targets_files(&self) -> Vec<TargetsFile<'_>> {
        let context = self.context;
        let sets = self.in_load_order().into_iter();
        let mut sets: Vec<_> =
            sets.map(|set| (context.store.str(set.set.name).to_owned(), set.export)).collect();
        if sets.is_empty() {
            sets.push((context.export_set(), None));
        }
        // A config of the project's may already load a targets file that nothing installs.
        let awaited = context.awaited_file().filter(|_| sets.len() == 1);
        let describe = |(set, export): (String, Option<_>)| {
            let given = export.map(|export: Export| export.file.into()).or(awaited.clone());
            TargetsFile { file: given.unwrap_or(format!("{set}.cmake")), set, export }
        };
        sets.into_iter().map(describe).collect()
    }

    /// Beside the project's config or export, if `find_package` looks there.
    fn destination(&self) -> String {
        let context = self.context;
        let exports = context.existing.sets.iter().filter_map(|set| set.export);
        let mut places = exports.map(|export| export.install.destination);
        let searched = places
            .find(|&place| is_searched_directory(&context.store.settled(place), &context.name));
        let existing =
            context.existing.config.as_ref().map(|config| config.install.destination).or(searched);
        existing.map_or(config_destination(&context.name), |place| {
            context.destination_code(context.store.str(place))
        })
    }

    fn template(&self, mut targets: Script, rules: &mut Script) -> Result<Script, Question> {
        let context = self.context;
        let mut dependencies = Script::default();
        let prefix = format!("_{}", context.own("prefix"));
        if targets.to_string().contains(&prefix) {
            dependencies.line("# A dependency's config may overwrite PACKAGE_PREFIX_DIR.");
            dependencies.line(format!("set({prefix} \"${{PACKAGE_PREFIX_DIR}}\")")).blank();
        }
        let mut flags = Flags { context, rules, known: IndexMap::new() };
        let steps = self.dependencies.steps().into_iter();
        let steps: Vec<_> =
            steps.map(|it| (flags.guard(&it.label, &it.check), it.script)).collect();
        for run in steps.chunk_by(|left, right| left.0 == right.0) {
            dependencies.guarded(run[0].0.as_deref(), |script| {
                for (_, step) in run {
                    script.append(step);
                }
            });
        }
        for ((synonym, exported), check) in self.names.synonyms.iter() {
            let target = interface_target(synonym, "LINK_LIBRARIES", exported);
            targets.append_guarded(flags.guard(exported, check).as_deref(), &target);
        }
        targets.append(&self.components()?);
        Ok(config_template(&context.name, &dependencies, &targets))
    }

    /// A component is there if its targets are. By default each public target is one.
    fn components(&self) -> Result<Script, Question> {
        let (context, name) = (self.context, &self.context.name);
        let mut script = Script::default();
        for (component, targets) in &context.settings.components {
            Question::unless_name(component, "a component's name")?;
            let tests = targets.iter().map(|target| {
                let is_meant = |library: &&Library| {
                    library.name == target || self.names.exported[&library.id] == *target
                };
                let library = self.libraries.iter().find(is_meant);
                let library = library.ok_or_else(|| {
                    Question(format!("`components` names `{target}`, which is not installed"))
                })?;
                Ok(format!("TARGET {}", self.names.exported[&library.id]))
            });
            let test = tests.collect::<Result<Vec<_>, _>>()?.join(" AND ");
            script.guarded(Some(test.as_str()).filter(|test| !test.is_empty()), |script| {
                script.line(format!("set({name}_{component}_FOUND TRUE)"));
            });
        }
        if script.is_empty() {
            let variable = format!("_{}", context.own("component"));
            let target = format!("TARGET {}${{{variable}}}", self.names.namespace);
            script.block(
                "foreach",
                &format!("{variable} IN LISTS {name}_FIND_COMPONENTS"),
                |script| {
                    script.block("if", &target, |script| {
                        script.line(format!("set({name}_${{{variable}}}_FOUND TRUE)"));
                    });
                },
            );
        }
        Ok(script)
    }

    fn compatibility(&self) -> String {
        let is_portable =
            self.context.minimum >= (3, 14) && self.libraries.iter().all(Library::is_header_only);
        self.context.compatibility().to_owned() + if is_portable { " ARCH_INDEPENDENT" } else { "" }
    }
}

/// Hands the template those conditions that it cannot test itself, as variables.
struct Flags<'a, 'b> {
    context: &'b Context<'a>,
    rules: &'b mut Script,
    /// Each test, and the variable that holds its result.
    known: IndexMap<String, String>,
}

impl Flags<'_, '_> {
    fn guard(&mut self, label: &str, check: &Check) -> Option<String> {
        let context = self.context;
        let care = context.care();
        let test = context.guard(check, care)?;
        if context.switches(check.when, care).is_some() {
            return context.template.guard(context.store.logic.given(check.when, care));
        }
        if !self.known.contains_key(&test) {
            let mut variable = context.own(&format!("needs_{}", identifier(label)));
            while self.known.values().any(|taken| *taken == variable) {
                variable.push('_');
            }
            self.rules.line(format!("set({variable} OFF)")).block("if", &test, |script| {
                script.line(format!("set({variable} ON)"));
            });
            self.known.insert(test.clone(), variable);
        }
        Some(format!("@{}@", self.known[&test]))
    }
}

impl Context<'_> {
    /// The file that the project's config loads from its own directory without anything installing it.
    fn awaited_file(&self) -> Option<String> {
        let store = self.store;
        let Installed::File { source, .. } = self.existing.config.as_ref()?.install.what else {
            return None;
        };
        let generated = self.build.generated.iter().find(|file| file.path == source);
        let text: String = match generated.map(|file| &file.content) {
            Some(Content::Text(rendering)) => {
                rendering.segments.iter().map(|run| store.str(run.text)).collect()
            }
            _ => String::from_utf8_lossy(&self.read(store.str(source))?.bytes).into(),
        };
        let loaded = text.split("${CMAKE_CURRENT_LIST_DIR}/").skip(1);
        let mut names = loaded.filter_map(|rest| rest.split(['"', ')', ' ']).next());
        let is_installed =
            |name: &str| self.existing.file_names().any(|file| store.str(file) == name);
        names
            .find(|name| is_name(name) && name.ends_with(".cmake") && !is_installed(name))
            .map(String::from)
    }
}
