//! The consumer's view: `find_package` on what the project installs, or on a real prefix.

mod again;
mod import;
mod tree;

use std::collections::BTreeSet;

use cmakelint_knowledge::{is_searched_directory, plain_name};
use cmakelint_model::{
    Answer, Build, CONSUMER_ROOT, Cond, Content, Gap, GapKind, Generated, InstalledFile, Item,
    Origin, Own, PACKAGE_ROOT, Package, Problem, ProblemKind, Provenance, Scope, Store, Subject,
    Test, Text, below,
};

use rustc_hash::FxHashSet;

pub use import::import_targets;
pub use tree::{Producer, installed_files};

use crate::Request;
use crate::disk::Disk;
use crate::limits;
use crate::machine::Machine;
use crate::plain::path;

/// The policies of a consumer, if the project does not demand newer ones.
const CONSUMER_POLICIES: (u16, u16) = (3, 15);

pub struct Consumers<'a> {
    pub store: &'a Store,
    pub disk: &'a Disk<'a>,
    pub request: &'a Request<'a>,
    pub producer: &'a Producer<'a>,
    pub gaps: Vec<Gap>,
    pub commands: usize,
    pub steps: usize,
}

/// The package that a file would be the config of, and whether its name is spelt as CMake needs.
fn package_name(file: &str) -> Option<(&str, bool)> {
    let stem = file.strip_suffix(".cmake")?;
    let (name, word) = stem
        .split_at_checked(stem.len().checked_sub("config".len())?)
        .filter(|(_, word)| word.eq_ignore_ascii_case("config"))?;
    let (name, searched) = match (word, name.strip_suffix(['-', '_'])) {
        ("Config", None) => (name, true),
        (_, Some(bare)) => (
            bare,
            word == "config"
                && name.ends_with('-')
                && !bare.contains(|c: char| c.is_ascii_uppercase()),
        ),
        (_, None) => (name, false),
    };
    (!name.is_empty()).then_some((name, searched))
}

impl<'a> Consumers<'a> {
    pub fn run(&mut self) -> Vec<Package> {
        let store = self.store;
        let root = match self.disk.scope {
            Scope::Prefix(prefix) => self.disk.scope.model_path(&prefix.root),
            _ => PACKAGE_ROOT.into(),
        };
        let mut configs = Vec::new();
        for (index, file) in
            self.producer.installed.iter().enumerate().filter(|(_, file)| store.is_known(file.path))
        {
            let path = store.str(file.path);
            if let Some((name, spelt)) = package_name(path::file_name(path)) {
                let placed = below(path::parent(path), &root)
                    .is_none_or(|directory| is_searched_directory(directory, name));
                configs.push((index, self.spelling(name), spelt, placed));
            }
        }
        // A file that another config loads is a part of that one, unless it can be found itself.
        configs.sort_by_key(|&(_, _, spelt, placed)| !(spelt && placed));
        let mut packages: Vec<Package> = Vec::new();
        for (index, name, spelt, placed) in configs {
            if packages.len() == limits::PACKAGES || self.steps > limits::STEPS_OF_CONSUMERS {
                let message = format!("the analysis stops after {} packages", packages.len());
                self.gaps.push(Gap {
                    kind: GapKind::Limit,
                    message,
                    when: Cond::TRUE,
                    origin: Origin::NONE,
                });
                break;
            }
            let file = &self.producer.installed[index];
            let loads = |package: &Package| {
                package.run.loaded.iter().any(|loaded| loaded.text == file.path)
            };
            if spelt && placed || !packages.iter().any(loads) {
                let package = self.consume(name, index);
                packages.push(Package {
                    name_is_searched: spelt,
                    directory_is_searched: placed,
                    ..package
                });
            }
        }
        packages
    }

    /// A lower-case file serves any spelling. Consumers use the project's, or that of the directory.
    fn spelling(&self, name: &str) -> Text {
        let projects = self.producer.build.projects.iter().map(|project| project.name);
        let lower = !name.contains(|c: char| c.is_ascii_uppercase());
        projects
            .filter(|_| lower)
            .find(|&project| self.store.str(project).eq_ignore_ascii_case(name))
            .unwrap_or_else(|| self.store.text(name))
    }

    /// The components that files beside the config are named for.
    fn components(&self, name: &str, config: &InstalledFile) -> Vec<Item> {
        const MAX_COMPONENTS: usize = 24;
        let store = self.store;
        let directory = path::parent(store.str(config.path));
        let mut components: Vec<Item> = Vec::new();
        for file in
            self.producer.installed.iter().filter(|file| {
                store.str(file.path).starts_with(directory) && store.is_known(file.path)
            })
        {
            let stem =
                path::file_name(store.str(file.path)).strip_suffix(".cmake").unwrap_or_default();
            let stem = ["Config", "Targets", "config", "targets"]
                .iter()
                .find_map(|suffix| stem.strip_suffix(suffix))
                .unwrap_or_default();
            let rest = stem
                .split_at_checked(name.len())
                .filter(|(start, _)| start.eq_ignore_ascii_case(name))
                .map_or(stem, |(_, rest)| rest);
            let text = store.text(rest.trim_matches(['-', '_']));
            if !text.is_empty()
                && components.len() < MAX_COMPONENTS
                && components.iter().all(|known| known.text != text)
            {
                let subject =
                    Subject::Consumer(store.text(&format!("component {}", store.str(text))));
                components.push(Item {
                    text,
                    when: store.test(subject, Test::True { default: false }),
                    origin: Origin::NONE,
                });
            }
        }
        components
    }

    fn consume(&mut self, name: Text, index: usize) -> Package {
        let (store, config) = (self.store, &self.producer.installed[index]);
        let components = self.components(store.str(name), config);
        let mut first = self.machine(config);
        let mut found = Cond::FALSE;
        first.in_consumer_directory("", |machine| {
            ask_version(machine, name, config);
            found = search(machine, name, config, &components)
        });
        let is_cut_short = first.halted;
        if is_cut_short {
            first.now = config.when;
            first.unread(format!(
                "what `{}` does depends on too many settings to follow",
                store.show(config.path)
            ));
            found = Cond::FALSE;
        }
        let mut run = first.finish();
        self.gaps.append(&mut first.gaps);
        // A component that was only guessed at may be rightly refused.
        let guessed = store.logic.any(components.iter().map(|component| component.when));
        let mut refused = Cond::FALSE;
        for problem in &mut run.problems {
            if matches!(problem.kind, ProblemKind::Fatal(_) | ProblemKind::MissingFile { .. })
                && !self.misspells_every_file(problem, &run.loaded)
            {
                refused = store.or(refused, store.and(problem.when, guessed));
            }
            problem.when = store.and(problem.when, !refused);
        }
        self.commands += first.commands;
        self.steps += first.steps + self.producer.installed.len();
        let found = store.logic.all([config.when, found, !refused]);
        let (second_problems, lost_in_sibling) =
            match !is_cut_short && again::may_differ(store, &run) {
                true => self.search_again(name, config),
                false => Default::default(),
            };
        Package {
            name,
            config: index,
            own: self.own(index, &run),
            components: components.iter().map(|it| it.text).collect(),
            name_is_searched: true,
            directory_is_searched: true,
            run,
            found,
            second_problems,
            lost_in_sibling,
        }
    }

    /// Whether an `include` never finds its file, though one is installed under nearly that name.
    fn misspells_every_file(&self, problem: &Problem, loaded: &[Item]) -> bool {
        let ProblemKind::MissingFile { path, .. } = problem.kind else { return false };
        let store = self.store;
        let site = |origin| store.last_step(origin).map(|step| step.site);
        let wanted = plain_name(&store.settled(path));
        loaded.iter().all(|file| site(file.origin) != site(problem.origin))
            && self.producer.installed.iter().any(|file| plain_name(store.str(file.path)) == wanted)
    }

    fn own(&self, config: usize, run: &Build) -> Own {
        let (store, installed) = (self.store, self.producer.installed);
        let answers = run.searches.iter().filter_map(|search| match search.answer {
            Answer::Config(path) | Answer::Module(path) => Some(path),
            Answer::Unseen | Answer::Missing => None,
        });
        let searched: FxHashSet<Text> = answers.chain([installed[config].path]).collect();
        let mut loaded = run.loaded.clone();
        loaded.retain(|file| !searched.contains(&file.text) && store.is_own(file.origin));
        let paths = loaded.iter().map(|file| store.text(&store.settled(file.text)));
        let included: BTreeSet<usize> =
            paths.flat_map(|it| self.producer.files_at(it)).copied().collect();
        let files: Vec<usize> = [config].into_iter().chain(included).collect();
        let is_own = |&index: &usize| match run.targets[index].provenance {
            Provenance::Exported(rule) => {
                files.iter().any(|&it| installed[it].install == Some(rule))
            }
            Provenance::Package(_) => false,
            Provenance::Built | Provenance::Imported => store.is_own(run.targets[index].origin),
        };
        let targets = (0..run.targets.len()).filter(is_own).collect();
        Own { loaded, files, targets }
    }

    fn machine(&self, config: &InstalledFile) -> Machine<'a> {
        let mut machine = Machine::new(self.store, self.disk, self.request, config.when);
        machine.producer = Some(self.producer);
        let minimum = self.producer.build.directories.first().and_then(|top| top.minimum_version);
        machine.policies.set_version(
            minimum.map_or(CONSUMER_POLICIES, |version| version.minimum.max(CONSUMER_POLICIES)),
        );
        let store = self.store;
        let usual = ["C", "CXX"].map(|language| (store.text(language), Cond::TRUE));
        let others = ["CUDA", "HIP", "Fortran"].map(|language| {
            let subject = Subject::Consumer(store.text(&format!("language {language}")));
            (store.text(language), store.test(subject, Test::True { default: false }))
        });
        machine.build.languages = [&usual[..], &others].concat();
        machine
    }
}

/// Runs a version file that was written by hand, as a search without a version does.
fn ask_version(machine: &mut Machine, name: Text, config: &InstalledFile) {
    let store = machine.store;
    let stem = store.str(config.path).trim_end_matches(".cmake");
    for end in ["Version", "-version"] {
        let path = store.text(&format!("{stem}{end}.cmake"));
        for (when, located) in machine.locate(path) {
            let is_readable = |file: &Generated| matches!(&file.content, Content::Text(it) if it.segments.iter().all(|it| !it.text.has_opaques()));
            if !machine.content(located).is_none_or(is_readable) {
                continue;
            }
            let run = |machine: &mut Machine| {
                machine.set_text("PACKAGE_FIND_NAME", store.str(name));
                machine.set_text("PACKAGE_FIND_VERSION", "");
                machine.set_text("PACKAGE_FIND_VERSION_RANGE", "");
                for part in ["MAJOR", "MINOR", "PATCH", "TWEAK", "COUNT"] {
                    machine.set_text(&format!("PACKAGE_FIND_VERSION_{part}"), "0");
                }
                machine.run_file(Item::new(path, origin_of(machine, config)), located);
            };
            // It has a scope of its own, so what is not seen of it hides nothing of the config.
            let blind = machine.build.blind;
            machine.under(when, |machine| machine.in_consumer_directory("/version", run));
            machine.build.blind = blind;
        }
    }
}

/// That of the rule that installs a config.
fn origin_of(machine: &Machine, config: &InstalledFile) -> Origin {
    let rule = config.install.zip(machine.producer);
    rule.map_or(Origin::NONE, |(index, producer)| producer.build.installs[index].origin)
}

/// Returns where the package is found.
fn search(machine: &mut Machine, name: Text, config: &InstalledFile, components: &[Item]) -> Cond {
    let store = machine.store;
    let origin = origin_of(machine, config);
    let keyed =
        machine.keyed(&[&[machine.item("COMPONENTS")], components].concat(), &["COMPONENTS"]);
    let (mut found, mut unread) = (Cond::FALSE, Cond::TRUE);
    for (when, located) in machine.locate(config.path) {
        unread = store.and(unread, !when);
        machine.under(when, |machine| {
            let here = machine.run_package(
                Item::new(name, origin),
                &keyed,
                (config.path, located),
                Answer::Config(config.path),
            );
            found = store.or(found, store.and(when, here));
        });
    }
    machine.under(machine.given(unread), |machine| {
        machine.unread(format!("the content of `{}` is not known", store.show(config.path)))
    });
    found
}

impl Machine<'_> {
    fn in_consumer_directory(&mut self, below: &str, body: impl FnOnce(&mut Self)) {
        let [source, binary] =
            ["source", "build"].map(|tree| self.text(&format!("{CONSUMER_ROOT}/{tree}{below}")));
        self.in_directory(source, binary, body);
    }
}
