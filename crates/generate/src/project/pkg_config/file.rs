//! The fields of one library's `.pc` file, and its template.

use std::collections::BTreeMap;

use cmakelint_edit::snippets::{Script, escape, identifier, is_name};
use cmakelint_knowledge as knowledge;

use cmakelint_model::{Answer, Entry, Kind, Search, Searcher, Target, Text, View, Wrapping};

use super::description;
use super::words::{append_words, for_template, prefixed, shell_word, spaced};
use crate::Question;
use crate::project::checks::{Check, Checks, Owner, Visits};
use crate::project::context::{Context, install_directory, is_in_tree};
use crate::project::conventions::{is_cxx, is_fortran};
use crate::project::headers::Headers;
use crate::project::library::Library;
use crate::project::links::{INTERFACE_LINKS, Link, Meaning};

const DEFINITIONS: &str = "INTERFACE_COMPILE_DEFINITIONS";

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

pub struct PcFile<'a, 'b> {
    context: &'b Context<'a>,
    modules: &'b BTreeMap<Text, String>,
    headers: &'b Headers,
    library: &'b Library<'b>,
    /// The words of each field, as they stand between quotes in a listfile.
    fields: BTreeMap<Field, Checks<String>>,
    /// The code that sets the variables in those words.
    steps: Script,
    /// The dependencies that are left out for want of a pkg-config name.
    pub unnamed: Vec<String>,
    /// The targets whose usage has been added, and whether for static linking only.
    visits: Visits<(*const Target, bool)>,
}

impl<'a, 'b> PcFile<'a, 'b> {
    pub fn new(
        context: &'b Context<'a>,
        modules: &'b BTreeMap<Text, String>,
        headers: &'b Headers,
        library: &'b Library<'b>,
    ) -> Self {
        let (fields, steps, unnamed) = Default::default();
        let visits = Visits::new(Check::always());
        let mut this = Self { context, modules, headers, library, fields, steps, unnamed, visits };
        this.add_file();
        library.variants.iter().for_each(|target| this.add_usage(target, &Check::always(), false));
        this.add_runtimes(library);
        this
    }

    fn add(&mut self, field: Field, word: String, check: &Check) {
        self.fields.entry(field).or_default().widen(self.context.store, word, check);
    }

    /// Has a helper of the listfile work out a word, and returns the reference to it.
    fn computed(&mut self, helper: &str, subject: &str, variable: &str) -> String {
        self.steps.command(&self.context.own(helper), [subject, variable]);
        format!("${{{variable}}}")
    }

    /// Adds what static linking takes when it picks the file of `twin`.
    pub fn add_twin(&mut self, twin: &Library) {
        twin.variants.iter().for_each(|target| self.add_usage(target, &twin.check, true));
        self.add_runtimes(twin);
    }

    fn add_runtimes(&mut self, library: &Library) {
        let languages =
            [("cxx_runtime", is_cxx as fn(&str) -> bool), ("fortran_runtime", is_fortran)];
        for (helper, is_source) in languages {
            if library.may_be(Kind::Static) && library.compiles(self.context, is_source) {
                let flags = self.computed(helper, "", &format!("pc_{helper}"));
                self.add(Field::PrivateLibs, flags, &Check::always());
            }
        }
    }

    /// Adds the library's own file.
    fn add_file(&mut self) {
        let (context, library) = (self.context, self.library);
        if !library.has_file() {
            return;
        }
        let mut properties = library.variants.iter().flat_map(|target| target.properties.iter());
        let has_affix = properties.any(|(name, _)| {
            let name = context.store.str(name);
            name == "PREFIX" || name.ends_with("_POSTFIX")
        });
        let name = match library.output_name(context).filter(|name| is_name(name) && !has_affix) {
            Some(name) => name.into(),
            None => self.computed("link_name", library.name, "pc_link_name"),
        };
        let directory =
            library.destination(context).map_or(install_directory("LIBDIR"), String::from);
        let is_interface = library.is(context.store, Kind::Interface);
        let has_file = context.check(!is_interface, library.when, || {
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
        let Some(outer) = &self.visits.enter(store, (target, link_only), outer) else { return };
        let owner = context.owner(target);
        let plain = |property| plain_entries(context, target, property);
        let libs = Field::for_link(link_only).1;
        let mut flags = vec![("INTERFACE_LINK_OPTIONS", libs, "", plain("INTERFACE_LINK_OPTIONS"))];
        if !link_only {
            for place in self.headers.destinations.get(&target.name).into_iter().flatten() {
                self.add(Field::Cflags, format!("-I{}", prefixed(context, place)), outer);
            }
            let definitions = self.add_computed_definitions(owner, plain(DEFINITIONS), outer);
            let options = "INTERFACE_COMPILE_OPTIONS";
            flags.push((DEFINITIONS, Field::Cflags, "-D", definitions));
            flags.push((options, Field::Cflags, "", plain(options)));
        }
        for (property, field, prefix, entries) in flags {
            for entry in entries {
                let check = context.has_entry(owner, property, &entry, store.str(entry.text));
                self.add_flag(field, prefix, entry.text, &outer.and(store, &check));
            }
        }
        if let Some(location) =
            context.listfile.as_found(target.property(store, "IMPORTED_LOCATION")).first()
        {
            self.add_found(libs, location.text, outer);
        }
        for link in context.links(plain(INTERFACE_LINKS)) {
            self.add_link(owner, &link, outer, link_only || link.entry.wrapping.link_only);
        }
    }

    /// If a definition is computed from a setting, all are read off the target when the project is
    /// configured. Returns the others.
    fn add_computed_definitions(
        &mut self,
        owner: Owner,
        mut all: Vec<Entry>,
        check: &Check,
    ) -> Vec<Entry> {
        let context = self.context;
        let is_bare = |entry: &Entry| entry.wrapping == Wrapping::default();
        let texts = || all.iter().filter(|entry| is_bare(entry)).map(|entry| entry.text);
        let is_computed = texts().any(|text| !context.store.is_known(text));
        let is_portable = texts().all(|text| self.is_portable(text));
        if let Some(target) = owner.name.filter(|_| is_computed && is_portable) {
            let variable = identifier(&format!("pc_{target}_definitions"));
            let mut step = Script::default();
            step.command(&context.own("definitions"), [target, &variable]);
            let exists = context.is_possible(!owner.when).then(|| format!("TARGET {target}"));
            self.steps.append_guarded(exists.as_deref(), &step);
            self.add(Field::Cflags, format!("${{{variable}}}"), check);
            all.retain(|entry| !is_bare(entry));
        }
        all
    }

    /// Whether a flag means the same on a consumer's machine, and fits a line.
    fn is_portable(&self, flag: Text) -> bool {
        let text = self.context.store.str(flag);
        !is_in_tree(text)
            && !text.contains("$<")
            && !text.contains(['\n', '\r'])
            && !self.context.is_found(flag)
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
        match context.listfile.quoted_content(&flag).filter(|_| self.is_portable(text)) {
            Some(word) => self.add(field, word, check),
            None => context.note(format!("the .pc files leave out `{}`", context.store.show(text))),
        }
    }

    fn add_link(&mut self, owner: Owner, link: &Link, outer: &Check, link_only: bool) {
        let (context, store) = (self.context, self.context.store);
        let check = &outer.and(store, &context.has_link(owner, link));
        let libs = Field::for_link(link_only).1;
        let text = store.str(link.entry.text);
        match link.meaning {
            Meaning::Built(id) => self.add_built(id, check, link_only),
            Meaning::Helper(target) => self.add_usage(target, check, link_only),
            Meaning::Foreign(name, search) => {
                self.add_package(store.str(name), search, check, link_only)
            }
            Meaning::Found => {
                let mut opaques = store.opaques(link.entry.text);
                match opaques.find_map(|it| context.search_setting(it.subject, check.when)) {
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

    /// Requires the module of one of the project's targets, or else writes its usage in place.
    fn add_built(&mut self, id: Text, check: &Check, link_only: bool) {
        let (requires, libs) = Field::for_link(link_only);
        if let Some(module) = self.modules.get(&id) {
            self.add(requires, module.clone(), check);
        } else if let Some(inner) = Library::named(self.context, id) {
            if inner.has_file() {
                let name = inner.constant(self.context, "OUTPUT_NAME").unwrap_or(inner.name);
                self.add(libs, format!("-l{}", escape(name)), check);
            }
            inner.variants.iter().for_each(|target| self.add_usage(target, check, link_only));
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
            if modules.len() > 1 && context.listfile.takes_first_module(search) {
                let found = format!("${{{}_MODULE_NAME}}", identifier(store.str(search.package)));
                return self.add(requires, found, check);
            }
            for module in modules {
                if let Some(word) = context.listfile.quoted_content(&spaced(store.str(module))) {
                    self.add(requires, word, check);
                }
            }
        } else if let Some(flags) = compiler_flags(target) {
            self.add(libs, flags.clone(), check);
            if !link_only {
                self.add(Field::Cflags, flags, check);
            }
        } else if let Some(module) = knowledge::package(package).and_then(|known| known.pkg_config)
        {
            self.add(requires, module.into(), check);
        } else if let Some(module) = guessed_module(package, target) {
            context.note(format!(
                "the pkg-config name of {target} is taken to be {module} (see `pkg-config-names`)"
            ));
            let word =
                self.computed("if_known", &module, &identifier(&format!("pc_module_{module}")));
            self.add(requires, word, check);
        } else {
            self.unnamed.push(target.into());
        }
    }

    /// The template, and the code that collects in variables what depends on the setting.
    pub fn template(self, module: &str) -> Result<(String, Script), Question> {
        let (context, mut steps) = (self.context, self.steps);
        let description = description(context)
            .map_or(format!("The {module} library"), |_| "@pc_description@".into());
        let version = context.version()?.map_or("@PROJECT_VERSION@", |_| "@pc_version@");
        let mut text = format!(
            "prefix=${{pcfiledir}}/@pc_prefix@\nlibdir=${{prefix}}/@pc_libdir@\n\
             includedir=${{prefix}}/@pc_includedir@\n\n\
             Name: {module}\nDescription: {description}\nVersion: {version}\n"
        );
        if !context.project.homepage.is_empty() {
            text += "URL: @PROJECT_HOMEPAGE_URL@\n";
        }
        let care = context.store.and(self.library.check.when, context.care());
        for (field, words) in &self.fields {
            let variable = format!("pc_{}", field.name().to_lowercase().replace('.', "_"));
            let mut line = format!("{}:", field.name());
            let mut runs: Vec<(Option<String>, String)> = Vec::new();
            let is_possible =
                |check: &Check| context.is_possible(context.store.and(care, check.when));
            for (word, check) in words.iter().filter(|word| is_possible(word.1)) {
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
        Ok((text, steps))
    }
}

/// The entries of a property that consumers in C and C++ get.
fn plain_entries(context: &Context, target: &Target, property: &str) -> Vec<Entry> {
    let store = context.store;
    let items = context.listfile.by_reference(target.property(store, property));
    let mut entries = store.entries(&items, View::Install);
    entries.retain_mut(|entry| {
        entry.when = context.for_plain_usage(store.and(entry.when, target.when));
        !entry.when.is_false()
    });
    entries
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

/// `foo` for `Foo::foo`, if nothing is known of the package.
fn guessed_module(package: &str, target: &str) -> Option<String> {
    let is_namesake = target.eq_ignore_ascii_case(&format!("{package}::{package}"));
    (is_namesake && is_name(package) && knowledge::package(package).is_none())
        .then(|| package.to_lowercase())
}
