//! A `.pc` file for each library.

use std::collections::BTreeMap;

use cmakelint_edit::snippets::{Script, argument, escape, install_files, is_name};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Answer, Entry, Kind, Search, Searcher, Subject, Target, Text, View};

use super::checks::{Check, Owner, widen_entry};
use super::context::{Context, is_in_tree};
use super::headers::{Headers, install_directory};
use super::library::Library;
use super::links::{INTERFACE_LINKS, Link, Meaning};
use super::pc_words::{append_words, for_template, prefixed, shell_word, spaced};
use crate::{GeneratedFile, Question};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Field {
    Requires,
    PrivateRequires,
    Cflags,
    Libs,
    PrivateLibs,
}

impl Field {
    /// The fields that take a link's modules and its libraries.
    fn for_link(link_only: bool) -> (Self, Self) {
        if link_only {
            (Self::PrivateRequires, Self::PrivateLibs)
        } else {
            (Self::Requires, Self::Libs)
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Requires => "Requires",
            Self::PrivateRequires => "Requires.private",
            Self::Cflags => "Cflags",
            Self::Libs => "Libs",
            Self::PrivateLibs => "Libs.private",
        }
    }
}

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
    let mut rules = Script::default();
    for library in libraries {
        let Some(module) = modules.get(&library.id) else { continue };
        let mut file = PcFile {
            context,
            modules: &modules,
            library,
            fields: BTreeMap::new(),
            following: Vec::new(),
        };
        let mut steps = Script::default();
        file.add_own(headers, &mut steps);
        library.variants.iter().for_each(|target| file.add_usage(target, &Check::always(), false));
        let path = format!("{}/{module}.pc.in", context.directory);
        let template = file.template(module, &mut steps)?;
        let output = format!("{}/{module}.pc", context.own("pkgconfig"));
        steps.command("configure_file", [&path, &output, "@ONLY"]);
        steps.append(&install_files(
            &[format!("${{CMAKE_CURRENT_BINARY_DIR}}/{output}")],
            "${CMAKE_INSTALL_LIBDIR}/pkgconfig",
        ));
        rules.blank().guarded(context.guard(&library.check, context.care()).as_deref(), |rules| {
            rules.append(&steps);
        });
        files.push(GeneratedFile::new(path, template));
    }
    if rules.is_empty() {
        return Ok(script);
    }
    let link_name = context.own("link_name");
    if rules.to_string().contains(&link_name) {
        script
            .line(include_str!("cmake/link_name.cmake").replace("package_link_name", &link_name))
            .blank();
    }
    script.line(include_str!("cmake/pc_directories.cmake"));
    if let Some(version) = context.version()? {
        script.line(format!("set(pc_version \"{version}\")"));
    }
    if let Some(description) = description(context) {
        script.command("set", ["pc_description", &argument(&description)]);
    }
    script.blank().append(&rules);
    Ok(script)
}

/// One line in which pkg-config sees no comment, variable or continuation.
fn description(context: &Context) -> Option<String> {
    let project = context
        .build
        .projects
        .first()
        .map(|project| project.description)
        .filter(|text| !text.has_holes());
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
    // A vendored copy must not pass for the package that it was taken from.
    let has_module = |library: &&Library| match library.is_public {
        true => library.has_file() || library.may_be(Kind::Interface),
        false => library.has_file() && !library.home(context).vendored,
    };
    for library in libraries.iter().filter(has_module) {
        let is_free = |name: &&str| is_name(name) && !modules.values().any(|taken| taken == name);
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
        modules.insert(library.id, name.into());
    }
    Ok(modules)
}

struct PcFile<'a, 'b> {
    context: &'b Context<'a>,
    modules: &'b BTreeMap<Text, String>,
    library: &'b Library<'b>,
    /// The words of each field, as they stand between quotes in a listfile.
    fields: BTreeMap<Field, Vec<(String, Check)>>,
    following: Vec<Text>,
}

impl PcFile<'_, '_> {
    fn add(&mut self, field: Field, word: String, check: &Check) {
        widen_entry(self.context.store, self.fields.entry(field).or_default(), word, check.clone());
    }

    fn add_own(&mut self, headers: &Headers, steps: &mut Script) {
        let (context, library) = (self.context, self.library);
        for place in headers.destinations.get(&library.id).into_iter().flatten() {
            self.add(Field::Cflags, format!("-I{}", prefixed(context, place)), &Check::always());
        }
        if !library.has_file() {
            return;
        }
        let properties = library.variants.iter().flat_map(|target| target.properties.iter());
        let has_affix = properties.into_iter().any(|(name, _)| {
            let name = context.store.str(name);
            name == "PREFIX" || name.ends_with("_POSTFIX")
        });
        let is_renamed = !library.items(context, "OUTPUT_NAME").is_empty();
        let name =
            if is_renamed { library.constant(context, "OUTPUT_NAME") } else { Some(library.name) };
        let name = name.filter(|name| is_name(name) && !has_affix).map_or_else(
            || {
                steps.line(format!("{}({} pc_link_name)", context.own("link_name"), library.name));
                "${pc_link_name}".into()
            },
            String::from,
        );
        let directory =
            context.library_destination(library).map_or(install_directory("LIBDIR"), String::from);
        let interfaces =
            library.variants.iter().map(|target| target.is(context.store, Kind::Interface));
        let has_file = context.check(!context.store.logic.any(interfaces), library.when, || {
            Some(format!(
                "NOT {} MATCHES INTERFACE",
                context.probe(library.name, "TYPE", library.when)
            ))
        });
        let flags = format!("-L{} -l{name}", prefixed(context, &directory));
        self.add(Field::Libs, flags, &has_file.unwrap_or_else(Check::always));
    }

    /// Adds what a target gives its users, or with `link_only` its static users.
    fn add_usage(&mut self, target: &Target, outer: &Check, link_only: bool) {
        let (context, store) = (self.context, self.context.store);
        if self.following.contains(&target.name) {
            return;
        }
        self.following.push(target.name);
        let owner = context.owner(target);
        let plain = |property| {
            let items = context.listfile.by_reference(target.property(store, property));
            let all = store.entries(&items, View::Install).into_iter();
            all.map(|entry| Entry {
                when: context.for_plain_usage(store.and(entry.when, target.when)),
                ..entry
            })
            .filter(|entry| !entry.when.is_false())
        };
        let libs = if link_only { Field::PrivateLibs } else { Field::Libs };
        let flags = [
            ("INTERFACE_COMPILE_DEFINITIONS", Field::Cflags, "-D"),
            ("INTERFACE_COMPILE_OPTIONS", Field::Cflags, ""),
            ("INTERFACE_LINK_OPTIONS", libs, ""),
        ];
        for (property, field, prefix) in
            flags.into_iter().filter(|flag| !link_only || flag.1 == libs)
        {
            for entry in plain(property) {
                let check = context.has_entry(owner, property, &entry, store.str(entry.text));
                self.add_flag(field, prefix, entry.text, &outer.and(store, &check));
            }
        }
        if let Some(location) =
            context.listfile.as_found(target.property(store, "IMPORTED_LOCATION")).first()
        {
            self.add_found(libs, location.text, outer);
        }
        for link in context.links(plain(INTERFACE_LINKS).collect()) {
            self.add_link(owner, &link, outer, link_only || link.entry.wrapping.link_only);
        }
        self.following.pop();
    }

    fn add_flag(&mut self, field: Field, prefix: &str, text: Text, check: &Check) {
        let context = self.context;
        let raw = context.store.str(text);
        let flag = match (raw.strip_prefix("SHELL:"), raw.strip_prefix("LINKER:")) {
            (Some(words), _) => words.replace('#', "\\#"),
            (_, Some(words)) => shell_word(&format!("-Wl,{words}")),
            _ if raw.starts_with("-framework ") => raw.into(),
            _ => shell_word(&format!("{prefix}{}", raw.strip_prefix(prefix).unwrap_or(raw))),
        };
        let is_portable = !is_in_tree(raw)
            && !raw.contains("$<")
            && !raw.contains(['\n', '\r'])
            && !context.is_found(text);
        match context.listfile.quoted_content(&flag).filter(|_| is_portable) {
            Some(word) => self.add(field, word, check),
            None => self.leave_out(&format!("`{}`", context.store.show(text))),
        }
    }

    fn leave_out(&self, what: &str) {
        self.context.note(format!("the .pc files leave out {what}"));
    }

    fn add_link(&mut self, owner: Owner, link: &Link, outer: &Check, link_only: bool) {
        let (context, store) = (self.context, self.context.store);
        let check = &outer.and(store, &context.has_link(owner, link));
        let (requires, libs) = Field::for_link(link_only);
        let text = store.str(link.entry.text);
        match link.meaning {
            Meaning::Built(id) => match (self.modules.get(&id), Library::named(context, id)) {
                (Some(module), _) => self.add(requires, module.clone(), check),
                (None, Some(inner)) => {
                    if inner.has_file() {
                        let name = inner.constant(context, "OUTPUT_NAME").unwrap_or(inner.name);
                        self.add(libs, format!("-l{}", escape(name)), check);
                    }
                    inner
                        .variants
                        .iter()
                        .for_each(|target| self.add_usage(target, check, link_only));
                }
                (None, None) => {}
            },
            Meaning::Helper(target) => self.add_usage(target, check, link_only),
            Meaning::Foreign(name, search) => {
                self.add_package(store.str(name), search, check, link_only)
            }
            Meaning::Found => {
                let search =
                    store.opaques(link.entry.text).find_map(|opaque| match opaque.subject {
                        Subject::PackageVariable { package, .. } => {
                            context.search_among(check.when, |search| search.package == package)
                        }
                        _ => None,
                    });
                match search {
                    Some(search) => {
                        self.add_package(store.str(search.package), Some(search), check, link_only)
                    }
                    None => self.add_found(libs, link.entry.text, check),
                }
            }
            Meaning::Plain => {
                let is_bare = is_name(text) && !text.ends_with(".lib");
                self.add_flag(libs, if is_bare { "-l" } else { "" }, link.entry.text, check);
            }
        }
    }

    fn add_found(&mut self, field: Field, text: Text, check: &Check) {
        match self.context.found_library(text).filter(|name| is_name(name)) {
            Some(name) => self.add(field, format!("-l{name}"), check),
            None => self.add_flag(field, "", text, check),
        }
    }

    fn add_package(
        &mut self,
        target: &str,
        search: Option<&Search>,
        check: &Check,
        link_only: bool,
    ) {
        let (context, store) = (self.context, self.context.store);
        let (requires, libs) = Field::for_link(link_only);
        let package = search.map_or(target.split("::").next().unwrap_or(target), |search| {
            store.str(search.package)
        });
        let names = &context.settings.pkg_config_names;
        if let Some(chosen) = names.get(target).or(names.get(package)) {
            if !chosen.is_empty() {
                self.add(requires, escape(&chosen.replace(['\n', '\r', '#', '$'], " ")), check);
            }
        } else if let Some(search) = search.and_then(|search| pkg_config_search(context, search)) {
            let modules = context.listfile.by_default(&search.components, search.when);
            let count = if context.listfile.takes_first_module(search) { 1 } else { modules.len() };
            for module in modules.into_iter().take(count) {
                if let Some(word) = context.listfile.quoted_content(&spaced(store.str(module))) {
                    self.add(requires, word, check);
                }
            }
        } else if let Some(flags) = compiler_flags(target) {
            self.add(libs, flags.clone(), check);
            if !link_only {
                self.add(Field::Cflags, flags, check);
            }
        } else if let Some(module) = assumed_module(package, target) {
            context.note(format!(
                "the pkg-config name of {target} is taken to be {module} (see `pkg-config-names`)"
            ));
            self.add(requires, module, check);
        } else {
            self.leave_out(&format!(
                "{target}, whose pkg-config name is not known (see `pkg-config-names`)"
            ));
        }
    }

    /// The template. What depends on the setting is collected in variables by `steps`.
    fn template(&self, module: &str, steps: &mut Script) -> Result<String, Question> {
        let context = self.context;
        let description = description(context)
            .map_or(format!("The {module} library"), |_| "@pc_description@".into());
        let version = context.version()?.map_or("@PROJECT_VERSION@", |_| "@pc_version@");
        let mut text = format!(
            "prefix=${{pcfiledir}}/@pc_prefix@\nlibdir=${{prefix}}/@pc_libdir@\nincludedir=${{prefix}}/@pc_includedir@\n\n\
             Name: {module}\nDescription: {description}\nVersion: {version}\n"
        );
        let care = context.store.and(self.library.check.when, context.care());
        for (field, words) in &self.fields {
            let variable = format!("pc_{}", field.name().to_lowercase().replace('.', "_"));
            let mut line = format!("{}:", field.name());
            let mut runs: Vec<(Option<String>, String)> = Vec::new();
            for (word, check) in words
                .iter()
                .filter(|word| context.is_possible(context.store.and(care, word.1.when)))
            {
                let guard = context.guard(check, care);
                match (runs.last_mut(), for_template(word)) {
                    (None, Some(word)) if guard.is_none() => line += &format!(" {word}"),
                    (Some(run), _) if run.0 == guard => run.1 += &format!(" {word}"),
                    _ => runs.push((guard, format!(" {word}"))),
                }
            }
            if !runs.is_empty() {
                context.need((3, 4));
                line += &format!(" @{variable}@");
                steps.line(format!("set({variable} \"\")"));
            }
            steps.append(&append_words(&variable, &runs));
            text += &format!("{line}\n");
        }
        Ok(text)
    }
}

/// For what the compiler provides, rather than a library.
fn compiler_flags(target: &str) -> Option<String> {
    let openmp = target.strip_prefix("OpenMP::").map(|name| format!("${{{name}_FLAGS}}"));
    openmp.or((target == "Threads::Threads").then(|| "-pthread".into()))
}

/// The search itself if it asks pkg-config, or else the one in the project's Find module that does.
fn pkg_config_search<'a>(context: &Context<'a>, search: &'a Search) -> Option<&'a Search> {
    let Answer::Module(module) = search.answer else {
        return Some(search).filter(|search| search.by == Searcher::PkgConfig);
    };
    let mut inner = context.build.searches.iter().filter(|inner| inner.by == Searcher::PkgConfig);
    inner.find(|inner| context.running_files(inner.origin).contains(&module))
}

/// The known name, or else `foo` for `Foo::foo`.
fn assumed_module(package: &str, target: &str) -> Option<String> {
    match knowledge::package(package) {
        Some(known) => known.pkg_config.map(String::from),
        None => target
            .eq_ignore_ascii_case(&format!("{package}::{package}"))
            .then(|| package.to_lowercase()),
    }
}
