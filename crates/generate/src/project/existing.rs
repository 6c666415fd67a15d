//! The packaging that a project has already.

use cmakelint_knowledge::config_package;
use cmakelint_model::{
    Build, Cond, DirectoryId, ExportSet, Install, Installed, Setting, Store, Text,
};
use rustc_hash::FxHashMap;

pub(super) struct Existing<'a> {
    /// The package's own rules, without those of the packages nested in it.
    pub installs: Vec<&'a Install>,
    pub config: Option<Config<'a>>,
    pub sets: Vec<Set<'a>>,
    /// The targets that nested projects export, each with the package that they are in.
    nested: FxHashMap<Text, &'a str>,
    /// For each exported target, its place in `sets`.
    members: FxHashMap<Text, usize>,
    binaries: FxHashMap<Text, Vec<&'a Install>>,
}

pub(super) struct Config<'a> {
    pub package: &'a str,
    pub file: &'a str,
    pub install: &'a Install,
}

pub(super) struct Set<'a> {
    pub set: &'a ExportSet,
    pub export: Option<Export<'a>>,
}

/// An `install(EXPORT)`.
#[derive(Clone, Copy)]
pub(super) struct Export<'a> {
    pub file: &'a str,
    pub namespace: &'a str,
    pub install: &'a Install,
}

impl<'a> Existing<'a> {
    pub fn read(store: &'a Store, build: &'a Build) -> Self {
        let mut installs: Vec<_> = build.installs.iter().collect();
        installs.sort_by_key(|install| !is_usual(store, install));
        let packages = nested_packages(store, build, &installs);
        let nested_package = |directory| packages.get(&project_of(build, directory)).copied();
        let is_own =
            |directory| !build.directory(directory).vendored && nested_package(directory).is_none();

        let (mut sets, mut nested) = (Vec::new(), FxHashMap::default());
        for set in &build.exports {
            let export = installs.iter().find_map(|install| match install.what {
                Installed::Export { set: name, file, namespace } if name == set.name => {
                    Some(Export { file: store.str(file), namespace: store.str(namespace), install })
                }
                _ => None,
            });
            let members = set.members.iter().flat_map(|member| build.resolve(member.target));
            match export.map(|export| export.install) {
                Some(install) if !is_own(install.directory) => {
                    if let Some(package) = nested_package(install.directory)
                        && is_usual(store, install)
                    {
                        nested.extend(members.map(|(target, _)| (target.name, package)));
                    }
                }
                None if !members.into_iter().any(|(target, _)| is_own(target.directory)) => {}
                _ => sets.push(Set { set, export }),
            }
        }
        sets.sort_by_key(|set| !set.export.is_some_and(|export| is_usual(store, export.install)));
        installs.retain(|install| is_own(install.directory));
        let config = installs.iter().find_map(|install| config(store, install));
        let (mut members, mut binaries) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (index, set) in sets.iter().enumerate().rev() {
            members.extend(set.set.members.iter().map(|member| (member.target, index)));
        }
        for &install in &installs {
            if let Installed::Target(name) = install.what {
                binaries.entry(name).or_default().push(install);
            }
        }
        Self { installs, config, sets, nested, members, binaries }
    }

    /// The export set that a target is in.
    pub fn set_of(&self, target: Text) -> Option<&Set<'a>> {
        self.sets.get(*self.members.get(&target)?)
    }

    pub fn nested_package(&self, target: Text) -> Option<&'a str> {
        self.nested.get(&target).copied()
    }

    /// Whether the target's export rule gives it include directories.
    pub fn exports_includes(&self, target: Text) -> bool {
        let mut members = self.set_of(target).into_iter().flat_map(|set| &set.set.members);
        members.any(|member| member.target == target && !member.includes.is_empty())
    }

    /// The rules that install a target's binary.
    pub fn binaries(&self, target: Text) -> impl Iterator<Item = &'a Install> {
        self.binaries.get(&target).into_iter().flatten().copied()
    }

    /// The names of the single files that are installed.
    pub fn file_names(&self) -> impl Iterator<Item = Text> {
        self.installs.iter().filter_map(|install| match install.what {
            Installed::File { name, .. } => Some(name),
            _ => None,
        })
    }

    /// Where the project exports anything at all, as with an option `FOO_INSTALL`.
    pub fn exports_when(&self, store: &Store) -> Option<Cond> {
        let of_set = |set: &Set| match set.export {
            Some(export) => export.install.when,
            None => set.set.filled(store),
        };
        let config = self.config.as_ref().map(|config| config.install.when);
        self.sets.iter().map(of_set).chain(config).reduce(|all, next| store.or(all, next))
    }
}

fn is_usual(store: &Store, install: &Install) -> bool {
    store.logic.holds(install.when, &Setting::default())
}

/// The directory of the nearest `project()`.
fn project_of(build: &Build, directory: DirectoryId) -> DirectoryId {
    let has_project = |id: &DirectoryId| build.projects.iter().any(|it| it.directory == *id);
    build.ancestors(directory).find(has_project).unwrap_or(DirectoryId::TOP)
}

/// The nested projects that install a config of their own, each with its package.
fn nested_packages<'a>(
    store: &'a Store,
    build: &Build,
    installs: &[&'a Install],
) -> FxHashMap<DirectoryId, &'a str> {
    let mut packages = FxHashMap::default();
    for config in installs.iter().filter_map(|install| config(store, install)) {
        packages.entry(project_of(build, config.install.directory)).or_insert(config.package);
    }
    let top = build.projects.first().map_or("", |project| store.str(project.name));
    packages.retain(|id, package| *id != DirectoryId::TOP && !package.eq_ignore_ascii_case(top));
    packages
}

fn config<'a>(store: &'a Store, install: &'a Install) -> Option<Config<'a>> {
    let (Installed::File { name: file, .. } | Installed::Export { file, .. }) = install.what else {
        return None;
    };
    let file = store.str(file);
    let package = config_package(file)?;
    Some(Config { package, file, install })
}
