//! The code by which a config finds or makes each dependency.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::snippets::{
    Repetition, Script, argument, find_dependency, install_files, interface_target, is_name,
};
use cmakelint_model::path::{join, parent};
use cmakelint_model::{Answer, Cond, Search, Searcher, Text, below};

use super::{Dependencies, Need};
use crate::project::checks::Check;

const MODULE_DIRECTORY: &str = "modules";

/// A piece of the config, and where it is needed.
pub struct Step {
    /// What it is about, fit for a variable's name.
    pub label: String,
    pub script: Script,
    pub check: Check,
}

impl Dependencies<'_, '_> {
    pub fn steps(&self) -> Vec<Step> {
        self.needs.iter().map(|(need, check)| self.step(need, check)).collect()
    }

    fn step(&self, need: &Need, check: &Check) -> Step {
        let (context, store) = (self.context, self.context.store);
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
                    context.note(format!("the config makes {name} again, but without `{value}`"));
                }
                (store.str(target.name), recreated.script)
            }
            Need::Carrier(name, requirement, value) => {
                let value = context.template.argument(*value).unwrap_or_default();
                let label = name.rsplit(':').next().unwrap_or(name);
                (label, interface_target(name, requirement, &value))
            }
        };
        Step { label: label.into(), script, check: check.clone() }
    }

    fn search(&self, search: &Search, care: Cond) -> Script {
        let (context, store) = (self.context, self.context.store);
        // A component is spare if only the build, or a test, links its target.
        let is_target_of = |target: Text, component: Text| {
            let wanted = format!("{}::{}", store.str(search.package), store.str(component));
            store.str(target).eq_ignore_ascii_case(&wanted)
        };
        let is_spare = |&component: &Text| {
            let targets = context.build.targets.iter();
            let mut built = targets.flat_map(|target| target.property(store, "LINK_LIBRARIES"));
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
        let mut places: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for need in self.needs.keys() {
            let Need::Search(index) = need else { continue };
            let Answer::Module(module) = context.build.searches[*index].answer else { continue };
            let loaded = context.build.loaded.iter();
            let loaded = loaded.filter(|file| context.running_files(file.origin).contains(&module));
            for path in
                [module].into_iter().chain(loaded.map(|file| file.text)).map(|path| store.str(path))
            {
                let inner = below(parent(path), parent(store.str(module))).unwrap_or_default();
                places.entry(inner).or_default().extend(context.path_code(path));
            }
        }
        places.retain(|inner, _| inner.split('/').all(|name| name.is_empty() || is_name(name)));
        let mut script = Script::default();
        for (inner, paths) in places {
            let destination = join(&format!("{config_destination}/{MODULE_DIRECTORY}"), inner);
            script.append(&install_files(&Vec::from_iter(paths), &destination));
        }
        script
    }
}
