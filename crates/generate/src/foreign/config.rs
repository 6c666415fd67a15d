//! The config of a library that is known only by how it lies in its prefix.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use cmakelint_edit::snippets::{
    INCLUDE_FIND_DEPENDENCY, Script, argument, arguments, check_modules, escape, find_dependency,
    give_up, identifier,
};

use crate::code::return_if;
use crate::{LibraryDescription, Question};

/// An installed library. Its paths are relative to the prefix, or absolute if outside it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Installed {
    /// The library file, as `-l` names it.
    pub name: Option<String>,
    /// Where the library and its config go.
    pub directory: String,
    /// Where the prefix was said to be, which serves a config that is used without being installed.
    pub original_prefix: Option<String>,
    pub include_directories: Vec<String>,
    pub link_directories: Vec<String>,
    pub definitions: Vec<String>,
    pub options: Vec<String>,
    pub links: Vec<String>,
    /// What only a static library's consumers link.
    pub private_links: Vec<String>,
    /// pkg-config modules, as `pkg_check_modules` takes them.
    pub requires: Vec<String>,
    pub private_requires: Vec<String>,
    /// CMake packages, and the targets to link from each.
    pub dependencies: BTreeMap<String, Vec<String>>,
}

impl Installed {
    pub(super) fn described(description: LibraryDescription) -> Result<Self, Question> {
        let directory = description.directory.unwrap_or("lib".into());
        let plain = |component| matches!(component, Component::Normal(_));
        if directory.is_empty() || !Path::new(&directory).components().all(plain) {
            return Err(Question(format!("`{directory}` is not a directory within the prefix")));
        }
        for dependency in description.dependencies.keys() {
            Question::unless_name(dependency, "a package's name")?;
        }
        let mut names = description.names.into_iter();
        Ok(Self {
            name: names.next(),
            link_directories: (names.len() > 0).then(|| directory.clone()).into_iter().collect(),
            directory,
            include_directories: description.include_directories.unwrap_or(vec!["include".into()]),
            definitions: description.definitions,
            links: names.chain(description.links).collect(),
            dependencies: description.dependencies,
            ..Self::default()
        })
    }

    /// The config of `package`, to be installed in `directory` under the prefix.
    pub(super) fn config(&self, package: &str, target: &str, directory: &str) -> Script {
        let scratch = format!("_{}", identifier(package));
        let mut script = Script::default();
        script.line(return_if(&format!("TARGET {target}")));
        script.blank().append(&self.dependencies(package, &scratch));
        script.blank().append(&self.find_prefix(&scratch, directory));

        let mut links = texts(&self.links);
        links.extend(self.dependencies.values().flatten().map(|target| argument(target)));
        links.extend(self.requires.first().map(|_| format!("PkgConfig::{scratch}_requires")));
        if let Some(name) = &self.name {
            let file = format!("{scratch}_library");
            let directory = path(&scratch, &self.directory);
            let place = format!("PATHS {directory} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH");
            script
                .line(format!("unset({file} CACHE)"))
                .command("find_library", [&file, &format!("NAMES {}", argument(name)), &place])
                .line(format!("mark_as_advanced({file})"))
                .append(&give_up(package, &format!("NOT {file}"), &format!("the library {name}")));
            links.extend(self.link_statically(package, &scratch, &mut script));
            script.blank().line(format!("add_library({target} UNKNOWN IMPORTED)")).line(format!(
                "set_property(TARGET {target} PROPERTY IMPORTED_LOCATION \"${{{file}}}\")"
            ));
        } else {
            script.blank().line(format!("add_library({target} INTERFACE IMPORTED)"));
        }

        let link_directories = self.link_directories.iter().map(|place| path(&scratch, place));
        for (property, values) in [
            ("COMPILE_DEFINITIONS", texts(&self.definitions)),
            ("COMPILE_OPTIONS", texts(&self.options)),
            ("LINK_DIRECTORIES", link_directories.collect()),
            ("LINK_LIBRARIES", links),
        ] {
            if !values.is_empty() {
                let head = format!("TARGET {target} PROPERTY INTERFACE_{property}");
                script.command("set_property", [head, values.join(" ")]);
            }
        }
        self.add_includes(target, &scratch, &mut script);
        script
    }

    /// Sets `<scratch>_prefix` in a config that is meant for `directory` under it.
    fn find_prefix(&self, scratch: &str, directory: &str) -> Script {
        let prefix = format!("{scratch}_prefix");
        let up = "/..".repeat(Path::new(directory).components().count());
        let mut script = Script::default();
        // The real path, because /lib is often a link to /usr/lib while /include is none.
        script
            .line(format!(
                "get_filename_component({prefix} \"${{CMAKE_CURRENT_LIST_DIR}}\" REALPATH)"
            ))
            .line(format!("get_filename_component({prefix} \"${{{prefix}}}{up}\" ABSOLUTE)"));
        if let Some(original) = &self.original_prefix {
            let marker = self.include_directories.first().unwrap_or(&self.directory);
            let lacks = |place| format!("NOT IS_DIRECTORY {}", path(scratch, place));
            script.block("if", &format!("{} OR {}", lacks(marker), lacks(directory)), |script| {
                script.command("set", [&prefix, &argument(original)]);
            });
        }
        script
    }

    fn add_includes(&self, target: &str, scratch: &str, script: &mut Script) {
        let own = self.include_directories.iter().map(|place| path(scratch, place));
        let includes =
            own.chain(self.private_includes(scratch, script)).collect::<Vec<_>>().join(" ");
        if includes.is_empty() {
            return;
        }
        script.line("# A compiler ignores a missing include directory, but CMake refuses it.");
        script.block("foreach", &format!("{scratch}_include {includes}"), |script| {
            let directory = format!("\"${{{scratch}_include}}\"");
            script.block("if", &format!("IS_DIRECTORY {directory}"), |script| {
                let head = format!("TARGET {target} APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES");
                script.command("set_property", [&head, &directory]);
            });
        });
    }

    fn dependencies(&self, package: &str, scratch: &str) -> Script {
        let mut script = Script::default();
        if !self.dependencies.is_empty() || !self.requires.is_empty() {
            script.line(INCLUDE_FIND_DEPENDENCY);
        }
        for dependency in self.dependencies.keys() {
            script.append(&find_dependency(dependency, ""));
        }
        if !self.requires.is_empty() {
            script.append(&find_modules(package, &format!("{scratch}_requires"), &self.requires));
        }
        script
    }

    /// Collects what a static library's consumers link besides, and returns the reference to it.
    fn link_statically(&self, package: &str, scratch: &str, script: &mut Script) -> Option<String> {
        if self.private_links.is_empty() && self.private_requires.is_empty() {
            return None;
        }
        let mut links = texts(&self.private_links);
        script.blank().line(format!("set({scratch}_static_links)"));
        script.block("if", &format!("{scratch}_library MATCHES \"[.]a$\""), |script| {
            if !self.private_requires.is_empty() {
                let prefix = format!("{scratch}_private");
                script.line(INCLUDE_FIND_DEPENDENCY);
                script.append(&find_modules(package, &prefix, &self.private_requires));
                links.push(format!("${{{prefix}_STATIC_LDFLAGS}}"));
            }
            script.command("set", [format!("{scratch}_static_links"), links.join(" ")]);
        });
        Some(format!("${{{scratch}_static_links}}"))
    }

    /// pkg-config gives the include directories of private requirements even for shared linking.
    fn private_includes(&self, scratch: &str, script: &mut Script) -> Option<String> {
        self.private_requires.first()?;
        let modules = arguments(&self.private_requires);
        script.blank().line("find_package(PkgConfig QUIET)");
        script.block("if", "PKG_CONFIG_FOUND", |script| {
            script.command("pkg_check_modules", [format!("{scratch}_headers QUIET"), modules]);
        });
        Some(format!("${{{scratch}_headers_INCLUDE_DIRS}}"))
    }
}

fn find_modules(package: &str, prefix: &str, modules: &[String]) -> Script {
    let mut script = find_dependency("PkgConfig", "");
    script.append(&check_modules(package, "pkg_check_modules", prefix, &texts(modules)));
    script
}

/// A path of the library as an argument.
fn path(scratch: &str, path: &str) -> String {
    let root =
        if path.starts_with('/') { String::new() } else { format!("${{{scratch}_prefix}}/") };
    format!("\"{root}{}\"", escape(path))
}

fn texts(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| argument(text)).collect()
}
