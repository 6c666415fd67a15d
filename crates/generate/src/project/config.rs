//! The config and its version file, and the rules that install them with the export.

use cmakelint_edit::snippets::{
    INCLUDE_CONFIG_HELPERS, Script, argument, config_destination, config_template,
    configure_config, escape, identifier, include_beside, install_export, install_files,
    interface_target, is_name, version_file_name, write_version_file,
};
use cmakelint_knowledge::is_searched_directory;
use cmakelint_model::{Cond, Content, Installed, Item, Kind, Text};

use super::checks::Check;
use super::context::Context;
use super::dependencies::Dependencies;
use super::headers::destination_code;
use super::library::Library;
use super::names::Names;
use crate::{Compatibility, GeneratedFile, Question};

pub(super) struct Config<'a, 'b> {
    pub context: &'b Context<'a>,
    pub libraries: &'b [Library<'a>],
    pub names: &'b Names,
    pub dependencies: &'b Dependencies<'a, 'b>,
}

impl Config<'_, '_> {
    /// The rules for what the project does not install yet, and the template if that is among it.
    pub fn write(&self, files: &mut Vec<GeneratedFile>) -> Result<Script, Question> {
        let context = self.context;
        let (name, destination) = (&context.name, self.destination());
        let variable = context.own("config_dir");
        let place = format!("${{{variable}}}");
        let mut rules = Script::default();
        let mut loads = Script::default();
        for (set, file) in self.targets_files() {
            match context
                .existing
                .sets
                .iter()
                .find(|known| context.store.str(known.set.name) == set)
                .and_then(|set| set.export)
            {
                None => {
                    let renamed = if file == format!("{set}.cmake") {
                        String::new()
                    } else {
                        argument(&file)
                    };
                    rules.append(&install_export(
                        &argument(&set),
                        &self.names.namespace,
                        &renamed,
                        &place,
                    ));
                    loads.append(&include_beside(&file));
                }
                Some(export)
                    if destination_code(context, context.store.str(export.install.destination))
                        == destination =>
                {
                    loads.append(&include_beside(&file));
                }
                Some(export) => {
                    let directory = context
                        .template
                        .quoted_content(context.store.str(export.install.destination))
                        .unwrap_or_default();
                    let root = if directory.starts_with(['/', '$']) {
                        String::new()
                    } else {
                        format!("${{_{}}}/", context.own("prefix"))
                    };
                    loads.line(format!("include(\"{root}{directory}/{}\")", escape(&file)));
                }
            }
        }

        let config = context
            .existing
            .config
            .as_ref()
            .map_or(format!("{name}Config.cmake"), |config| config.file.into());
        let mut made = Vec::new();
        if context.existing.config.is_none() {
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
        if context.existing.config.is_none() {
            rules.append(&self.dependencies.install_modules(&place));
        }

        let mut script = Script::default();
        if !rules.is_empty() {
            if !made.is_empty() {
                script.line(INCLUDE_CONFIG_HELPERS);
            }
            script.command("set", [&variable, &destination]).append(&rules);
        }
        script.blank().append(&self.package_info()?);
        Ok(script)
    }

    /// Each export set, and the name of its targets file.
    fn targets_files(&self) -> Vec<(String, String)> {
        let context = self.context;
        let mut files: Vec<_> = context
            .existing
            .sets
            .iter()
            .map(|set| {
                let name = context.store.str(set.set.name);
                (
                    name.to_owned(),
                    set.export.map_or(format!("{name}.cmake"), |export| export.file.into()),
                )
            })
            .collect();
        if files.is_empty() {
            files.push((context.export_set(), format!("{}.cmake", context.export_set())));
        }
        // A config of the project's may already load a targets file that nothing installs.
        if let [(_, file)] = &mut files[..]
            && context.existing.sets.first().is_none_or(|set| set.export.is_none())
            && let Some(awaited) = context.awaited_file()
        {
            *file = awaited;
        }
        files
    }

    /// Beside the project's config or export, if `find_package` looks there.
    fn destination(&self) -> String {
        let context = self.context;
        let exports = context
            .existing
            .sets
            .iter()
            .filter_map(|set| set.export)
            .map(|export| export.install.destination);
        let searched = exports
            .into_iter()
            .find(|&place| is_searched_directory(&context.store.settled(place), &context.name));
        let existing =
            context.existing.config.as_ref().map(|config| config.install.destination).or(searched);
        existing.map_or(config_destination(&context.name), |place| {
            destination_code(context, context.store.str(place))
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
        let mut flags = Flags { context, rules, known: Vec::new() };
        let mut runs: Vec<(Option<String>, Script)> = Vec::new();
        for step in self.dependencies.steps() {
            let guard = flags.guard(&step.label, &step.check);
            match runs.last_mut() {
                Some(run) if run.0 == guard => {
                    run.1.append(&step.script);
                }
                _ => runs.push((guard, step.script)),
            }
        }
        for (guard, steps) in runs {
            dependencies.guarded(guard.as_deref(), |script| {
                script.append(&steps);
            });
        }
        for ((synonym, exported), check) in &self.names.synonyms {
            targets.guarded(flags.guard(exported, check).as_deref(), |script| {
                script.append(&interface_target(synonym, "LINK_LIBRARIES", exported));
            });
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
        if script.is_empty()
            && self.libraries.iter().filter(|library| library.is_public).count() > 1
        {
            let (variable, namespace) =
                (format!("_{}", context.own("component")), &self.names.namespace);
            script.block(
                "foreach",
                &format!("{variable} IN LISTS {name}_FIND_COMPONENTS"),
                |script| {
                    script.block("if", &format!("TARGET {namespace}${{{variable}}}"), |script| {
                        script.line(format!("set({name}_${{{variable}}}_FOUND TRUE)"));
                    });
                },
            );
        }
        Ok(script)
    }

    fn compatibility(&self) -> String {
        let context = self.context;
        let keyword = match context.settings.compatibility {
            Compatibility::AnyNewer => "AnyNewerVersion",
            Compatibility::SameMajor => "SameMajorVersion",
            Compatibility::Exact => "ExactVersion",
            Compatibility::SameMinor => {
                context.need((3, 11));
                "SameMinorVersion"
            }
        };
        let has_binaries = self
            .libraries
            .iter()
            .any(|library| library.has_file() || !library.may_be(Kind::Interface));
        format!(
            "{keyword}{}",
            if has_binaries || context.minimum < (3, 14) { "" } else { " ARCH_INDEPENDENT" }
        )
    }

    fn package_info(&self) -> Result<Script, Question> {
        let (context, name) = (self.context, &self.context.name);
        let mut script = Script::default();
        if !context.settings.cps {
            return Ok(script);
        }
        if let Some(dependency) = self.dependencies.beyond_cps() {
            context.note(format!(
                "no CPS file is installed, as CMake cannot name {dependency} in one"
            ));
            return Ok(script);
        }
        if self.names.namespace != format!("{name}::") {
            context.note(format!(
                "a CPS file puts every target in {name}::, so its names differ from the config's"
            ));
        }
        let version = context.version()?.unwrap_or("${PROJECT_VERSION}".into());
        let oldest = match context.settings.compatibility {
            Compatibility::AnyNewer => Some("^.*$\" \"0"),
            Compatibility::SameMajor => Some("^([0-9]+).*$\" \"\\\\1"),
            Compatibility::SameMinor => Some("^([0-9]+[.][0-9]+).*$\" \"\\\\1"),
            Compatibility::Exact => None,
        };
        script.block("if", "NOT CMAKE_VERSION VERSION_LESS 4.3", |script| {
            let mut groups = vec![
                format!("PACKAGE_INFO {name} EXPORT {}", argument(&context.export_set())),
                format!("VERSION \"{version}\""),
            ];
            if let Some(rewrite) = oldest {
                let variable = context.own("oldest_version");
                script
                    .line(format!("string(REGEX REPLACE \"{rewrite}\" {variable} \"{version}\")"));
                groups.push(format!("COMPAT_VERSION ${{{variable}}}"));
            }
            script.command("install", groups);
        });
        Ok(script)
    }
}

/// Hands the template those conditions that it cannot test itself, as variables.
struct Flags<'a, 'b> {
    context: &'b Context<'a>,
    rules: &'b mut Script,
    /// Each test, and the variable that holds its result.
    known: Vec<(String, String)>,
}

impl Flags<'_, '_> {
    fn guard(&mut self, label: &str, check: &Check) -> Option<String> {
        let context = self.context;
        let care = context.care();
        let test = context.guard(check, care)?;
        if context.switches(check.when, care).is_some() {
            return context.template.guard(context.store.logic.given(check.when, care));
        }
        if !self.known.iter().any(|known| known.0 == test) {
            let mut variable = context.own(&format!("needs_{}", identifier(label)));
            while self.known.iter().any(|known| known.1 == variable) {
                variable.push('_');
            }
            self.rules.line(format!("set({variable} OFF)")).block("if", &test, |script| {
                script.line(format!("set({variable} ON)"));
            });
            self.known.push((test.clone(), variable));
        }
        self.known.iter().find(|known| known.0 == test).map(|known| format!("@{}@", known.1))
    }
}

impl Context<'_> {
    /// The export set that new targets join.
    pub fn export_set(&self) -> String {
        let existing = self.existing.sets.first().map(|set| self.store.str(set.set.name).into());
        existing.unwrap_or(format!("{}Targets", self.name))
    }

    /// Where the generated rules run: wherever the project's own export rules do.
    pub fn care(&self) -> Cond {
        let exports = self.existing.exports_when(self.store);
        exports.filter(|&when| self.listfile.guard(when).is_some()).unwrap_or(Cond::TRUE)
    }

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

    /// The version, as it stands between quotes in a listfile. `None` for the project's.
    pub fn version(&self) -> Result<Option<String>, Question> {
        if let Some(version) = &self.settings.version {
            let is_fit = |c: char| c.is_ascii_alphanumeric() || "${}_.+~-".contains(c);
            if version.is_empty() || !version.chars().all(is_fit) {
                return Err(Question(format!(
                    "`{version}` is neither a version nor a reference to one"
                )));
            }
            return Ok(Some(version.clone()));
        }
        let is_given = |items: &[Item]| items.iter().any(|item| !item.text.is_empty());
        let project = self.build.projects.iter().rfind(|project| project.directory.0 == 0);
        if project.is_some_and(|project| is_given(&project.version)) {
            return Ok(None);
        }
        let stems = [&self.name, self.project_name(), "PACKAGE", "PROJECT"]
            .map(|stem| identifier(stem).to_lowercase().replace('_', ""));
        let variables = &self.build.directories[0].variables;
        let variable = stems.iter().find_map(|stem| {
            let is_named = |name: Text| {
                self.store.str(name).to_lowercase().replace(['_', '-'], "")
                    == format!("{stem}version")
            };
            variables.iter().find(|(name, value)| is_named(*name) && is_given(value.items()))
        });
        let ask = || {
            Question(
                "what is the package's version? Give project() one, or set `version` in [package]"
                    .into(),
            )
        };
        let variable = self.store.str(variable.ok_or_else(ask)?.0);
        self.note(format!(
            "project() has no version, so {variable} is taken for it (see `version`)"
        ));
        Ok(Some(format!("${{{variable}}}")))
    }
}
