//! What `find_package` provides for CMake's Find modules and for the GPU toolkits.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::tables::{find, find_modules::FIND_MODULES, gpu_packages::GPU_PACKAGES};

#[derive(Debug)]
pub struct Package {
    pub name: &'static str,
    /// Whether CMake ships `Find<name>.cmake`.
    pub has_module: bool,
    /// The namespaces of its targets, without `::`.
    pub namespaces: &'static [&'static str],
    /// Its known targets. A package with components may have more in its namespaces.
    pub targets: &'static [&'static str],
    /// The prefixes of the variables that it sets.
    pub prefixes: &'static [&'static str],
    /// The variables that it sets besides.
    pub variables: &'static [&'static str],
    /// The commands that it defines, in lower case.
    pub commands: &'static [&'static str],
    /// The packages that it finds itself.
    pub brings: &'static [&'static str],
    /// What a search without components gives; `*` for all.
    pub default_components: &'static [&'static str],
    /// Its name for pkg-config.
    pub pkg_config: Option<&'static str>,
}

impl Package {
    pub(crate) const CONFIG: Self = Self {
        name: "",
        has_module: false,
        namespaces: &[],
        targets: &[],
        prefixes: &[],
        variables: &[],
        commands: &[],
        brings: &[],
        default_components: &["*"],
        pkg_config: None,
    };
    pub(crate) const MODULE: Self = Self { has_module: true, ..Self::CONFIG };

    /// The target that carries the paths in one of its variables.
    pub fn target_for(&self, variable: &str) -> Option<&'static str> {
        let stem = variable.split("_LIB").next()?.split("_INC").next()?;
        let named = |name: &str| {
            let is_named =
                |it: &&&str| it.rsplit("::").next().is_some_and(|it| it.eq_ignore_ascii_case(name));
            self.targets.iter().find(is_named)
        };
        let only = self.targets.first().filter(|_| self.targets.len() == 1);
        // A GPU toolkit's headers and runtime, without its compiler, are its target for the host.
        named(stem).or(only).or_else(|| named("host")).copied()
    }

    /// Whether it makes a component's targets only if the search asks for that component.
    pub fn heeds_components(&self) -> bool {
        self.default_components != ["*"] || matches!(self.name, "MPI" | "OpenMP")
    }
}

/// The package of exactly this name.
pub fn package(name: &str) -> Option<&'static Package> {
    [FIND_MODULES, GPU_PACKAGES].iter().find_map(|table| find(table, name, |package| package.name))
}

/// What stays of a name however it is spelt: `zlib-ng` and `ZLIB_NG` come to the same.
pub fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_ascii_lowercase()
}

/// Whether a variable is one by which a user tells a Find module of CMake's what to pick.
pub fn is_search_choice(name: &str) -> bool {
    const ENDS: [&str; 6] = [
        "_PREFER_PARALLEL",
        "_USE_MULTITHREADED",
        "_USE_STATIC_LIBRARIES",
        "_USE_STATIC_LIBS",
        "_USE_STATIC_RUNTIME",
        "_VENDOR",
    ];
    let is_modules =
        |start: &str| FIND_MODULES.iter().any(|it| it.prefixes.contains(&&*format!("{start}_")));
    ENDS.iter().any(|end| name.strip_suffix(end).is_some_and(is_modules))
}

pub fn packages() -> impl DoubleEndedIterator<Item = &'static Package> {
    FIND_MODULES.iter().chain(GPU_PACKAGES)
}

/// The package that lists `target`, or else the only one with its namespace.
pub fn package_providing(target: &str) -> Option<&'static Package> {
    type Index = BTreeMap<&'static str, Vec<&'static Package>>;
    fn index(keys: fn(&Package) -> &'static [&'static str]) -> Index {
        let mut index = Index::new();
        for package in packages() {
            keys(package).iter().for_each(|key| index.entry(key).or_default().push(package));
        }
        index
    }
    static BY_TARGET: LazyLock<Index> = LazyLock::new(|| index(|it| it.targets));
    static BY_NAMESPACE: LazyLock<Index> = LazyLock::new(|| index(|it| it.namespaces));
    // The last, so that the config package `hip` wins over its older spelling `HIP`.
    match BY_TARGET.get(target) {
        Some(owners) => owners.last().copied(),
        None => BY_NAMESPACE.get(namespace(target)?).filter(|it| it.len() == 1).map(|it| it[0]),
    }
}

/// Whether a target is what a component gives, as `Boost::log` or `MPI::MPI_C`.
pub fn is_component(target: &str, component: &str) -> bool {
    let (target, component) = (target.to_ascii_lowercase(), component.to_ascii_lowercase());
    target.strip_suffix(&component).is_some_and(|start| start.ends_with([':', '_']))
}

/// What stands before a target's first `::`.
pub fn namespace(target: &str) -> Option<&str> {
    let (namespace, rest) = target.split_at(target.bytes().position(|it| it == b':')?);
    rest.starts_with("::").then_some(namespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_lead_to_their_packages() {
        let provider = |target| package_providing(target).map(|package| package.name);
        assert_eq!(provider("CUDA::cudart"), Some("CUDAToolkit"));
        assert_eq!(provider("Boost::filesystem"), Some("Boost"));
        assert_eq!(provider("hip::host"), Some("hip"));
        assert_eq!(provider("hip::hipcub"), Some("hipcub"));
        assert_eq!(provider("amd_comgr"), Some("amd_comgr"));
        assert_eq!(provider("roc::unheard_of"), None);
    }

    #[test]
    fn packages_bring_only_known_packages() {
        for name in packages().flat_map(|package| package.brings) {
            assert!(package(name).is_some(), "{name}");
        }
    }
}
