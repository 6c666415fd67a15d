//! What a config must find or make before it loads the targets.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::snippets::{
    Repetition, Script, argument, find_dependency, install_files, interface_target, is_name,
};
use cmakelint_model::path::{join, parent};
use cmakelint_model::{
    Answer, Cond, DirectoryId, Entry, Search, Searcher, Subject, Target, Text, View, below,
};

use super::checks::{Check, Checks, Owner, Visits, mentions};
use super::context::Context;
use super::interface::Carrier;
use super::library::{Library, entries};
use super::links::{INTERFACE_LINKS, Link, Meaning};
use crate::Question;

const MODULE_DIRECTORY: &str = "modules";

/// In the order in which a config deals with them. Indices are into the build's lists.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Need {
    Search(usize),
    /// A package that the project builds or downloads, and so never searches for.
    Package(String),
    Find(usize),
    Helper(usize),
    /// The name, the usage requirement and the value of a [`Carrier`].
    Carrier(String, &'static str, Text),
}

pub(super) struct Dependencies<'a, 'b> {
    context: &'b Context<'a>,
    needs: Checks<Need>,
    /// The other packages' targets that consumers link.
    linked: BTreeSet<Text>,
    /// The helpers that the current library links, by their indices.
    visits: Visits<usize>,
}

/// A piece of the config, and where it is needed.
pub(super) struct Step {
    /// What it is about, fit for a variable's name.
    pub label: String,
    pub script: Script,
    pub check: Check,
}

impl<'a, 'b> Dependencies<'a, 'b> {
    pub fn collect(
        context: &'b Context<'a>,
        libraries: &[Library],
        carriers: &[Carrier],
    ) -> Result<Self, Question> {
        let mut this = Self {
            context,
            needs: Checks::default(),
            linked: BTreeSet::new(),
            visits: Visits::new(Check::always()),
        };
        for library in libraries {
            let entries = library.entries(context, INTERFACE_LINKS, View::Install);
            this.visits = Visits::new(library.check.clone());
            this.follow(library.owner(), entries, &library.check)?;
        }
        for carrier in carriers {
            context
                .store
                .opaques(carrier.value)
                .for_each(|opaque| this.read(opaque.subject, &carrier.check));
            this.add(
                Need::Carrier(carrier.name.clone(), carrier.requirement, carrier.value),
                &carrier.check,
            );
        }
        this.needs.sort();
        Ok(this)
    }

    fn add(&mut self, need: Need, check: &Check) {
        self.needs.widen(self.context.store, need, check);
    }

    fn add_search(&mut self, search: &Search, check: &Check) {
        if let Some(index) =
            self.context.build.searches.iter().position(|other| std::ptr::eq(other, search))
        {
            self.add(Need::Search(index), check);
        }
    }

    fn follow(&mut self, owner: Owner, entries: Vec<Entry>, outer: &Check) -> Result<(), Question> {
        let context = self.context;
        for mut link in context.links(entries) {
            link.entry.when = context.for_any_usage(link.entry.when);
            let check = || outer.and(context.store, &context.has_link(owner, &link));
            match link.meaning {
                _ if context.store.logic.disjoint(link.entry.when, outer.when) => {}
                Meaning::Built(id) => {
                    if let Some(package) = context.existing.nested_package(id) {
                        self.add(Need::Package(package.into()), &check());
                    }
                }
                Meaning::Helper(target) => self.follow_helper(target, &check())?,
                Meaning::Foreign(name, search) => {
                    self.linked.insert(name);
                    match search {
                        Some(search) => self.add_search(search, &check()),
                        None => self.add_guess(name, &check())?,
                    }
                }
                Meaning::Found | Meaning::Plain => {}
            }
        }
        Ok(())
    }

    fn follow_helper(&mut self, target: &Target, check: &Check) -> Result<(), Question> {
        let context = self.context;
        let index = context.build.targets.iter().position(|other| std::ptr::eq(other, target));
        let Some(index) = index else { return Ok(()) };
        let Some(check) = &self.visits.enter(context.store, index, check) else { return Ok(()) };
        self.add(Need::Helper(index), check);
        for subject in context.template.recreate(target, check.when).reads {
            self.read(subject, check);
        }
        let links = entries(context, target, INTERFACE_LINKS, View::Install);
        self.follow(context.owner(target), links, check)
    }

    /// Repeats the search that sets a variable.
    fn read(&mut self, subject: Subject, check: &Check) {
        let context = self.context;
        match subject {
            Subject::PackageVariable { package, .. } => {
                if let Some(search) =
                    context.search_among(check.when, |search| search.package == package)
                {
                    self.add_search(search, check);
                }
            }
            Subject::Found(variable) => {
                let mut finds = context.build.finds.iter().enumerate();
                if let Some((index, find)) = finds.find(|(_, find)| find.variable == variable) {
                    match context.module_search(find.origin) {
                        Some(search) => self.add_search(search, check),
                        None => self.add(Need::Find(index), check),
                    }
                }
            }
            _ => {}
        }
    }

    /// For a target whose name matches no search.
    fn add_guess(&mut self, target: Text, check: &Check) -> Result<(), Question> {
        let (context, store) = (self.context, self.context.store);
        let package = context.guess_provider(&store.show(target), check.when)?;
        match context.search_among(check.when, |search| store.str(search.package) == package) {
            Some(search) => self.add_search(search, check),
            None => self.add(Need::Package(package), check),
        }
        Ok(())
    }

    /// A dependency that a CPS file cannot name, as it is no target in the namespace of a package.
    pub fn beyond_cps(&self) -> Option<String> {
        let (store, build) = (self.context.store, self.context.build);
        let made = self.needs.keys().find_map(|need| match need {
            Need::Helper(index) => Some(build.targets[*index].name),
            Need::Carrier(.., value) => Some(*value),
            _ => None,
        });
        let is_canonical = |target: &Text| {
            let namespace = store.str(*target).split_once("::").map(|parts| parts.0);
            let mut searches = build.searches.iter();
            namespace != Some("PkgConfig")
                && searches.any(|search| Some(store.str(search.package)) == namespace)
        };
        let foreign = self.linked.iter().copied().find(|target| !is_canonical(target));
        made.or(foreign).map(|name| store.show(name).into())
    }

    pub fn steps(&self) -> Vec<Step> {
        let (context, store) = (self.context, self.context.store);
        let step = |(need, check): (&Need, &Check)| {
            let (label, script) = match need {
                Need::Search(index) => {
                    let search = &context.build.searches[*index];
                    (store.str(search.package), self.search(search, check.when))
                }
                Need::Package(package) => (package.as_str(), find_dependency(package, "")),
                Need::Find(index) => {
                    let find = &context.build.finds[*index];
                    (store.str(find.variable), context.template.find(&context.name, find))
                }
                Need::Helper(index) => {
                    let target = &context.build.targets[*index];
                    let recreated = context.template.recreate(target, check.when);
                    for item in recreated.lost {
                        let (name, value) = (store.show(target.name), store.show(item.text));
                        context
                            .note(format!("the config makes {name} again, but without `{value}`"));
                    }
                    (store.str(target.name), recreated.script)
                }
                Need::Carrier(name, requirement, value) => {
                    let value = context.template.argument(*value).unwrap_or_default();
                    (
                        name.rsplit(':').next().unwrap_or(name),
                        interface_target(name, requirement, &value),
                    )
                }
            };
            Step { label: label.into(), script, check: check.clone() }
        };
        self.needs.iter().map(step).collect()
    }

    fn search(&self, search: &Search, care: Cond) -> Script {
        let (context, store) = (self.context, self.context.store);
        // A component is spare if only the build, or a test, links its target.
        let is_target_of = |target: Text, component: Text| {
            let wanted = format!("{}::{}", store.str(search.package), store.str(component));
            store.str(target).eq_ignore_ascii_case(&wanted)
        };
        let is_spare = |&component: &Text| {
            let mut built = context
                .build
                .targets
                .iter()
                .flat_map(|target| target.property(store, "LINK_LIBRARIES"));
            !self.linked.iter().any(|&target| is_target_of(target, component))
                && built.any(|item| is_target_of(item.text, component))
        };
        let components = search.components.iter().map(|item| item.text);
        let mut spare: Vec<_> = components.filter(is_spare).collect();
        if spare.len() == search.components.len() {
            spare.clear();
        }
        if !search.arguments.is_empty() && search.by != Searcher::PkgConfig {
            context.need((3, 8));
        }
        let directory = format!("${{CMAKE_CURRENT_LIST_DIR}}/{MODULE_DIRECTORY}");
        let module_directory =
            matches!(search.answer, Answer::Module(_)).then_some(directory.as_str());
        let how = Repetition { spare_components: &spare, module_directory };
        let mut script = self.preferences(search);
        script.append(&context.template.search(&context.name, search, care, how));
        script
    }

    /// Variables such as `Boost_USE_STATIC_LIBS`, by which the project chose a package's variant.
    /// A consumer's own choice stands.
    fn preferences(&self, search: &Search) -> Script {
        let (build, store) = (self.context.build, self.context.store);
        let prefixes = ["USE", "PREFER"]
            .map(|verb| format!("{}_{verb}_", store.str(search.package).to_uppercase()));
        let directories = build.ancestors(search.directory).map(|id| build.directory(id));
        let mut chosen = BTreeMap::new();
        for (name, value) in directories.flat_map(|directory| directory.variables.iter()) {
            let name = store.str(name);
            if let [item] = value.items()
                && prefixes.iter().any(|prefix| name.to_uppercase().starts_with(prefix))
                && is_name(name)
                && !item.text.has_holes()
                && store.logic.implies(search.when, item.when)
            {
                chosen.entry(name).or_insert(argument(store.str(item.text)));
            }
        }
        let mut script = Script::default();
        for (name, value) in chosen {
            script.block("if", &format!("NOT DEFINED {name}"), |script| {
                script.command("set", [name, &value]);
            });
        }
        script
    }

    /// Installs the project's own Find modules, and the files that they load, beside the config.
    pub fn install_modules(&self, config_destination: &str) -> Script {
        let (context, store) = (self.context, self.context.store);
        let modules = self.needs.keys().filter_map(|need| match need {
            Need::Search(index) => match context.build.searches[*index].answer {
                Answer::Module(path) => Some(path),
                _ => None,
            },
            _ => None,
        });
        let mut places: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for module in modules {
            let loaded = context
                .build
                .loaded
                .iter()
                .filter(|file| context.running_files(file.origin).contains(&module));
            for path in
                [module].into_iter().chain(loaded.map(|file| file.text)).map(|path| store.str(path))
            {
                let inner = below(parent(path), parent(store.str(module))).unwrap_or_default();
                places.entry(inner).or_default().extend(context.path_code(path));
            }
        }
        let mut script = Script::default();
        for (inner, paths) in places
            .into_iter()
            .filter(|place| place.0.split('/').all(|name| name.is_empty() || is_name(name)))
        {
            let destination = join(&format!("{config_destination}/{MODULE_DIRECTORY}"), inner);
            script.append(&install_files(&Vec::from_iter(paths), &destination));
        }
        script
    }
}

impl<'a> Context<'a> {
    pub fn owner(&self, target: &Target) -> Owner<'a> {
        let is_visible = target.global || target.directory == DirectoryId::TOP;
        Owner { name: is_visible.then(|| self.store.str(target.name)), when: target.when }
    }

    /// Where a link interface has this link.
    pub fn has_link(&self, owner: Owner, link: &Link) -> Check {
        let written = match link.meaning {
            Meaning::Found if self.existing.config.is_none() => &self.stand_in(link.entry.text),
            _ => self.store.str(link.entry.text),
        };
        let present = self.has_entry(owner, INTERFACE_LINKS, &link.entry, written);
        if !link.is_ambiguous || self.switches(link.entry.when, owner.when).is_some() {
            return present;
        }
        // The name is there either way, so only what it stands for tells the settings apart.
        match self.meaning_test(owner, link) {
            Some(test) => present.and(self.store, &Check::new(link.entry.when, test)),
            None => present,
        }
    }

    /// The test that a name has this one of its meanings.
    fn meaning_test(&self, owner: Owner, link: &Link) -> Option<String> {
        let (store, name) = (self.store, link.entry.text);
        let mut targets = self.build.resolve(name).map(|(target, _)| target);
        if let Some(own) = targets.find_map(|target| Library::named(self, target.name)) {
            let is_built = self.guard(&own.check, Cond::TRUE).unwrap_or("TRUE".into());
            let is_meant = matches!(link.meaning, Meaning::Built(_));
            return Some(if is_meant { is_built } else { format!("NOT ({is_built})") });
        }
        let meant = match link.meaning {
            Meaning::Helper(target) => target.name,
            Meaning::Foreign(target, _) => target,
            _ => return None,
        };
        let is_visible =
            self.build.resolve(name).all(|(target, _)| self.owner(target).name.is_some());
        if !self.aliases.names.contains(&name) || !is_visible {
            return self.listfile.guard(store.logic.given(link.entry.when, owner.when));
        }
        let aliased = self.probe(store.str(name), "ALIASED_TARGET", link.entry.when);
        Some(match meant == name {
            true => format!("NOT {aliased}"),
            false => mentions(&aliased, store.str(meant)),
        })
    }
}
