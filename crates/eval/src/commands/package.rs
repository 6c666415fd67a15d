//! `find_package`: by a Find module or a config that can be read, or else by an unseen package.

use cmakelint_knowledge as knowledge;
use cmakelint_model::{
    Answer, Cond, FileKind, Item, Origin, PACKAGE_ROOT, Scope, Search, Searcher, Subject, Test,
    Text, Value,
};

use super::Located;
use crate::language::{Callee, Keyed};
use crate::machine::Machine;
use crate::plain::path;
use crate::state::{USUAL_SUFFIXES, Use, lists};

const KEYWORDS: [&str; 9] = [
    "EXACT",
    "QUIET",
    "MODULE",
    "REQUIRED",
    "OPTIONAL",
    "COMPONENTS",
    "OPTIONAL_COMPONENTS",
    "GLOBAL",
    "NO_POLICY_SCOPE",
];
/// Each of these rules Find modules out.
const CONFIG_KEYWORDS: [&str; 19] = [
    "CONFIG",
    "NO_MODULE",
    "NAMES",
    "CONFIGS",
    "HINTS",
    "PATHS",
    "PATH_SUFFIXES",
    "NO_DEFAULT_PATH",
    "NO_PACKAGE_ROOT_PATH",
    "NO_CMAKE_PATH",
    "NO_CMAKE_ENVIRONMENT_PATH",
    "NO_SYSTEM_ENVIRONMENT_PATH",
    "NO_CMAKE_PACKAGE_REGISTRY",
    "NO_CMAKE_BUILDS_PATH",
    "NO_CMAKE_SYSTEM_PATH",
    "NO_CMAKE_SYSTEM_PACKAGE_REGISTRY",
    "CMAKE_FIND_ROOT_PATH_BOTH",
    "ONLY_CMAKE_FIND_ROOT_PATH",
    "NO_CMAKE_FIND_ROOT_PATH",
];

/// A search that is under way.
struct Request<'a> {
    name: Item,
    args: Vec<Item>,
    keyed: Keyed<'a>,
    by: Searcher,
    config_only: bool,
}

pub fn find_package(machine: &mut Machine, args: &[Item]) {
    machine.find_package(args, Searcher::FindPackage);
}

impl<'a> Machine<'a> {
    /// Returns where the package is found.
    pub fn find_package(&mut self, args: &[Item], by: Searcher) -> Cond {
        let (store, name) = (self.store, args[0]);
        let package = self.str(name);
        let keywords = [&KEYWORDS[..], &CONFIG_KEYWORDS].concat();
        let config_only = store.logic.any(
            self.keyed(&args[1..], &CONFIG_KEYWORDS).keywords.iter().map(|given| given.1.when),
        );
        let disabled = self.setting(&format!("CMAKE_DISABLE_FIND_PACKAGE_{package}"));
        let disabled = if self.is_consumer() { Cond::FALSE } else { self.truth_of(&disabled) };
        self.under(disabled, |this| this.set_text(&format!("{package}_FOUND"), "FALSE"));
        for side in [true, false] {
            self.under(store.and(!disabled, config_only.equals(side)), |this| {
                let args = this.narrowed(&args[1..]);
                this.search(&Request {
                    name,
                    keyed: this.keyed(&args, &keywords),
                    args,
                    by,
                    config_only: side,
                });
            });
        }
        self.is_found(package)
    }

    pub fn is_found(&mut self, package: &str) -> Cond {
        let value = self.read_normal(self.text(&format!("{package}_FOUND")));
        self.truth_of(value.items())
    }

    fn search(&mut self, request: &Request<'a>) {
        let (store, package) = (self.store, self.str(request.name));
        let mut rest = Cond::TRUE;
        let modules = if request.config_only {
            Vec::new()
        } else {
            self.module_paths(&format!("Find{package}.cmake"))
        };
        self.try_files(request, modules, &mut rest, Answer::Module);
        let standard = !request.config_only
            && knowledge::package(package).is_some_and(|known| known.has_module);
        if !rest.is_false() && !standard && request.keyed.lacks("MODULE") {
            for root in self.config_roots(request) {
                let configs =
                    if rest.is_false() { break } else { self.config_paths(request, root) };
                self.try_files(request, configs, &mut rest, Answer::Config);
            }
        }
        let missing = matches!(self.disk.scope, Scope::Prefix(_)) && !standard;
        self.under(rest, |this| {
            let required = request.keyed.has("REQUIRED");
            let found = match this.disk.scope {
                Scope::Prefix(_) => standard.into(),
                // A consumer has what its package demands.
                _ if this.is_consumer() && request.by == Searcher::FindDependency => Cond::TRUE,
                _ => store.or(required, this.package_is_there(request.name, required)),
            };
            this.record_search(
                request,
                found,
                if missing { Answer::Missing } else { Answer::Unseen },
            );
            this.define_unseen(package, found, standard);
        });
    }

    /// Where an unseen package is on the machine. The project stops where one is `required` and not.
    pub fn package_is_there(&mut self, name: Item, required: Cond) -> Cond {
        let there = self.store.test(Subject::Package(name.text), Test::True { default: true });
        if !self.is_consumer() {
            self.fatal(
                self.store.and(required, !there),
                self.text(&format!("{} is not found", self.str(name))),
            );
        }
        there
    }

    fn define_unseen(&mut self, package: &str, found: Cond, standard: bool) {
        let store = self.store;
        let upper = package.to_ascii_uppercase();
        self.set(&format!("{package}_FOUND"), self.choice(found, "TRUE", "FALSE"));
        let known = knowledge::package(package);
        // A config may set the upper-case name too, or not.
        let also = if standard {
            found
        } else {
            store.and(
                found,
                store.test(
                    Subject::PackageVariable {
                        package: store.text(package),
                        variable: store.text(&format!("{upper}_FOUND")),
                    },
                    Test::True { default: known.is_some() },
                ),
            )
        };
        if upper != package {
            self.under(if standard { Cond::TRUE } else { also }, |this| {
                this.set(&format!("{upper}_FOUND"), this.choice(also, "TRUE", "FALSE"))
            });
        }
        // What the project had set under the usual names is overwritten.
        for name in [package, &upper].iter().flat_map(|prefix| {
            USUAL_SUFFIXES[1..6].iter().map(move |suffix| format!("{prefix}_{suffix}"))
        }) {
            if let Some(variable) = store.existing(&name).filter(|&name| {
                !self.read_normal(name).defined.is_false()
                    || !self.read_cache(name).defined.is_false()
            }) {
                let hole = store
                    .opaque(Subject::PackageVariable { package: store.text(package), variable });
                self.under(found, |this| this.set(&name, Item::new(hole, Origin::NONE)));
            }
        }
        for command in known.into_iter().flat_map(|known| known.commands) {
            self.add_command(
                store.text(command),
                Callee::Builtin(crate::modules::command_or_unknown(command)),
            );
        }
        if !standard {
            self.open_commands = store.or(self.open_commands, self.and_now(found));
        }
    }

    fn record_search(&mut self, request: &Request, found: Cond, answer: Answer) -> usize {
        let keyed = &request.keyed;
        self.build.searches.push(Search {
            package: request.name.text,
            when: self.now,
            found: self.and_now(found),
            origin: request.name.origin,
            directory: self.directory,
            arguments: request.args.clone(),
            version: keyed.one(""),
            components: [
                keyed.all("REQUIRED"),
                keyed.all("COMPONENTS"),
                keyed.all("OPTIONAL_COMPONENTS"),
            ]
            .concat(),
            required: keyed
                .keywords
                .iter()
                .find(|given| given.0 == "REQUIRED")
                .map(|given| given.1),
            config_only: request.config_only,
            by: request.by,
            answer,
        });
        self.build.searches.len() - 1
    }

    /// Runs the first of the files that is there, and takes where one is out of `rest`.
    fn try_files(
        &mut self,
        request: &Request,
        paths: Vec<Item>,
        rest: &mut Cond,
        answer: fn(Text) -> Answer,
    ) {
        let store = self.store;
        for path in paths {
            // A module that searches for its own package means the next one.
            let files = if rest.is_false() || self.searching.contains(&path.text) {
                Vec::new()
            } else {
                self.locate(path.text)
            };
            for (when, located) in files {
                let when = store.and(when, path.when);
                self.under(store.and(*rest, when), |this| {
                    let index = this.record_search(request, Cond::TRUE, answer(path.text));
                    let found = this.run_package(
                        request.name,
                        &request.keyed,
                        (path.text, located),
                        answer(path.text),
                    );
                    this.build.searches[index].found = this.and_now(found);
                });
                *rest = self.given(store.and(*rest, !when));
            }
        }
    }

    /// Runs a Find module or a config, and returns where it finds its package.
    pub fn run_package(
        &mut self,
        name: Item,
        keyed: &Keyed,
        (path, located): (Text, Located),
        answer: Answer,
    ) -> Cond {
        let (store, package) = (self.store, self.str(name));
        let variable = |suffix: &str| store.text(&format!("{package}_{suffix}"));
        let flag = |when: Cond| {
            Value::new(when, vec![Item { text: store.text("1"), when, origin: Origin::NONE }])
        };
        let required = [keyed.all("REQUIRED"), keyed.all("COMPONENTS")].concat();
        let version = keyed.one("");
        let mut variables = vec![
            (store.text("CMAKE_FIND_PACKAGE_NAME"), name.into()),
            (
                variable("FIND_COMPONENTS"),
                [required.clone(), keyed.all("OPTIONAL_COMPONENTS")].concat().into(),
            ),
            (variable("FIND_REQUIRED"), flag(keyed.has("REQUIRED"))),
            (variable("FIND_QUIETLY"), flag(keyed.has("QUIET"))),
            (variable("FIND_VERSION_EXACT"), flag(keyed.has("EXACT"))),
            (variable("FIND_VERSION"), Value::new(lists::any(store, &version), version)),
        ];
        variables.extend(required.iter().map(|component| {
            (
                variable(&format!("FIND_REQUIRED_{}", store.str(component.text))),
                flag(component.when),
            )
        }));
        let (found, is_config) = (format!("{package}_FOUND"), matches!(answer, Answer::Config(_)));
        if is_config {
            self.set(&found, Value::UNDEFINED);
            self.set_text(&format!("{package}_CONFIG"), store.str(path));
            self.write_cache(
                name.with_text(variable("DIR")),
                self.plain_value(path::parent(store.str(path))),
            );
            for suffix in ["VERSION", "VERSION_MAJOR", "VERSION_MINOR", "VERSION_PATCH"] {
                self.set(
                    store.str(variable(suffix)),
                    Item::new(store.opaque(Subject::Machine(variable(suffix))), Origin::NONE),
                );
            }
        }
        let policies = self.policies.clone();
        self.searching.push(path);
        self.with_variables(variables, |this| this.run_file(name.with_text(path), located));
        self.searching.pop();
        self.policies = policies;
        if is_config {
            let silent = !self.read_normal(store.text(&found)).defined;
            self.under(self.given(silent), |this| this.set_text(&found, "TRUE"));
        }
        self.is_found(package)
    }

    /// The directories below which a config of the package may be.
    fn config_roots(&mut self, request: &Request) -> Vec<Item> {
        let store = self.store;
        let given = self.setting(&format!("{}_DIR", self.str(request.name)));
        let places = [request.keyed.all("HINTS"), request.keyed.all("PATHS")].concat();
        // In a real prefix, a place that is not known may be any of the usual ones.
        let is_confined = matches!(self.disk.scope, Scope::Prefix(_))
            && request.keyed.has("NO_DEFAULT_PATH").is_true()
            && places.iter().all(|place| store.is_known(place.text));
        let is_open = self.is_consumer() && !is_confined;
        let listed = if is_confined { Vec::new() } else { self.setting("CMAKE_PREFIX_PATH") };
        let prefixes = if is_open { self.prefixes() } else { Vec::new() };
        let mut roots = [given, listed, places].concat();
        roots.retain(|root| store.is_known(root.text));
        roots.extend(prefixes.iter().map(|prefix| Item::new(store.text(prefix), Origin::NONE)));
        roots
    }

    fn config_paths(&self, request: &Request, root: Item) -> Vec<Item> {
        let store = self.store;
        let mut names = request.keyed.all("NAMES");
        names.extend(names.is_empty().then_some(request.name));
        let start = store.str(self.source_path(root.text));
        let mut paths = Vec::new();
        for name in names.into_iter().map(|name| self.str(name)) {
            let children =
                |parent: &str, wanted: &dyn Fn(&str) -> bool| self.subdirectories(parent, wanted);
            for directory in knowledge::searched_directories(start, name, &children) {
                let files = [
                    format!("{directory}/{name}Config.cmake"),
                    format!("{directory}/{}-config.cmake", name.to_ascii_lowercase()),
                ];
                paths.extend(files.map(|file| root.with_text(store.text(&file))));
            }
        }
        paths
    }

    /// The prefixes that a consumer's searches can see.
    pub fn prefixes(&self) -> Vec<String> {
        match self.disk.scope {
            Scope::Prefix(prefix) => std::iter::once(&prefix.root)
                .chain(&prefix.search_path)
                .map(|path| self.disk.scope.model_path(path))
                .collect(),
            _ => self.is_consumer().then(|| PACKAGE_ROOT.into()).into_iter().collect(),
        }
    }

    pub fn library_directories(&self) -> Vec<String> {
        let children =
            |parent: &str, wanted: &dyn Fn(&str) -> bool| self.subdirectories(parent, wanted);
        self.prefixes()
            .iter()
            .flat_map(|it| knowledge::library_directories(it, &children))
            .collect()
    }

    fn subdirectories(&self, parent: &str, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let entries = self
            .entries_named(parent, wanted)
            .into_iter()
            .filter(|entry| entry.1 == FileKind::Directory);
        entries.map(|entry| format!("{}/{}", parent.trim_end_matches('/'), entry.0)).collect()
    }

    /// Where a component that the running search requires is not found.
    pub fn missing_components(&mut self, package: &str) -> Cond {
        let mut missing = Cond::FALSE;
        for component in self.setting(&format!("{package}_FIND_COMPONENTS")) {
            let [found, required] = [
                format!("{package}_{}_FOUND", self.str(component)),
                format!("{package}_FIND_REQUIRED_{}", self.str(component)),
            ]
            .map(|name| {
                let value = self.read(self.text(&name), Use::Expansion);
                self.truth_of(value.items())
            });
            missing =
                self.store.or(missing, self.store.logic.all([component.when, required, !found]));
        }
        missing
    }

    /// Where an unseen package owns a command by its name.
    pub fn package_command(&self, command: &str) -> Cond {
        // Even a known package has private helpers, named `_<Package>...`.
        let private = command.strip_prefix('_');
        let owns = |search: &&Search| {
            let package = self.store.str(search.package);
            (private.is_some() || !search.is_transparent(self.store))
                && private
                    .unwrap_or(command)
                    .get(..package.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(package))
        };
        self.store.logic.any(self.build.searches.iter().filter(owns).map(|search| search.found))
    }
}
