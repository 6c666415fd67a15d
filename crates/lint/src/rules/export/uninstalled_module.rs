//! A search in a config that needs a Find module of the project's.

use std::path::Path;

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::snippets::{self, FindModule, Script};
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::path::{file_name, normalize, parent};
use cmakelint_model::{
    Answer, Cond, Item, Provenance, Search, Searcher, Subject, Target, Text, View,
};

use crate::package::consumer::{Consumer, consumers};
use crate::package::exported::LINKS;
use crate::package::insertion::install_module;
use crate::package::installs::originals;
use crate::package::ownership::search_behind;
use crate::package::paths::from_list_directory;
use crate::package::settings::{is_plausible, plausible};
use crate::package::template::create;
use crate::package::written::{last_command, last_site};
use crate::package::{fix, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-uninstalled-module",
    group: Group::Default,
    severity: Severity::Error,
    summary: "The config needs a Find module that is not installed, or not on the module path",
    explanation: "\
The build finds a dependency with a Find module from the source tree. A consumer has neither that
tree nor the project's `CMAKE_MODULE_PATH`, so the same search in the config looks for a package
config of the dependency, which has none.

Modules that CMake has too, with the same targets, and modules that try the dependency's own config first, are not
reported.

The fix installs the module beside the config, and puts that directory on the module path for the
one search. It restores the path even if the search fails.",
    bad: "\
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR})
find_package(Brine REQUIRED)
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- FindBrine.cmake
find_library(Brine_LIBRARY brine)
set(Brine_FOUND TRUE)
#--- OakConfig.cmake
include(CMakeFindDependencyMacro)
find_dependency(Brine)
",
    good: "\
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR})
find_package(Brine REQUIRED)
install(FILES OakConfig.cmake FindBrine.cmake DESTINATION lib/cmake/Oak)
#--- FindBrine.cmake
find_library(Brine_LIBRARY brine)
set(Brine_FOUND TRUE)
#--- OakConfig.cmake
include(CMakeFindDependencyMacro)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_dependency(Brine)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for consumer in consumers(cx) {
        for search in &consumer.run.searches {
            let Some((module, used)) = needed_module(cx, consumer, search) else { continue };
            let when =
                store.logic.all([search.when, used, consumer.config.when, !consumer.run.blind]);
            if !is_plausible(cx, when) {
                continue;
            }
            let (package, file) = (store.show(search.package), file_name(store.str(module)));
            let copies =
                cx.model.installed.iter().filter(|it| originals(cx, it).any(|it| it == module));
            let absent = store.and(when, !store.logic.any(copies.map(|it| it.when)));
            let (when, fault) = match is_plausible(cx, absent) && search.answer == Answer::Unseen {
                true if shares_modules(cx, consumer) => continue,
                true => (absent, "is not installed"),
                false if may_be_on_path(cx, consumer) => continue,
                false => (when, "is not on the module path"),
            };
            let (severity, consequence) = match search.is_demanded() {
                true => (Severity::Error, format!("do not find {}", consumer.name)),
                false => {
                    (Severity::Warning, format!("lack its targets, unless {package} has a config"))
                }
            };
            let message = format!(
                "the config searches for {package}, but `{file}` {fault}: consumers {consequence}"
            );
            let mut report = Report::new(severity, plausible(cx, when), message)
                .at(search.origin, &package)
                .help(format!(
                    "install `{file}`, and put its directory on `CMAKE_MODULE_PATH` for the search"
                ))
                .fix(repair(cx, consumer, search, module, when))
                .cause(format!("{:?}", last_site(cx, search.origin).map(|it| it.file)));
            if let Some(site) = last_site(cx, search.origin).filter(|&site| !cx.is_vendored(site)) {
                report = report.at_site(site);
            }
            cx.report(consumer.claim(cx, report));
        }
    }
}

/// The directories that the config leaves on the module path.
fn module_path<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Vec<Item> {
    let path = consumer.variables(cx).filter(|it| it.0 == "CMAKE_MODULE_PATH");
    path.flat_map(|it| cx.store.whole(it.1.items())).collect()
}

/// Whether the config leaves something on the module path that is not known.
fn may_be_on_path<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> bool {
    let mut holes = module_path(cx, consumer).into_iter().flat_map(|it| cx.store.opaques(it.text));
    holes.any(|it| !it.derivation.is_empty() || !matches!(it.subject, Subject::Consumer(_)))
}

/// Whether the config looks for modules in a directory of the prefix that is no one package's.
/// A dependency may install its own there.
fn shares_modules<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> bool {
    module_path(cx, consumer).iter().any(|it| {
        let directory = normalize(cx.store.str(it.text)).to_ascii_lowercase();
        directory.ends_with("/cmake/modules")
            && !directory.contains(&consumer.name.to_ascii_lowercase())
            && !directory.starts_with(&parent(consumer.path).to_ascii_lowercase())
    })
}

/// The module that a search lacks, and where the producer used it.
fn needed_module(cx: &Context, consumer: Consumer, search: &Search) -> Option<(Text, Cond)> {
    let store = cx.store;
    let links = || {
        let targets = consumer.targets().into_iter();
        targets.flat_map(|it| store.entries(it.property(store, LINKS), View::Install))
    };
    // CMake's module of that name will do, unless the project's makes further targets.
    let will_do = |known: &knowledge::Package| {
        let is_extra = |name: Text| {
            let is_made = |it: (&Target, Cond)| {
                it.0.provenance == Provenance::Imported
                    && search_behind(cx, cx.project, it.0.origin)
                        .is_some_and(|it| it.package == search.package)
            };
            search.components.is_empty()
                && !known.targets.contains(&store.str(name))
                && search.provides(store, name)
                && consumer.run.has_target(store, name).is_false()
                && cx.project.resolve(name).any(is_made)
        };
        known.has_module && !links().any(|it| is_extra(it.text))
    };
    let has_module = || knowledge::package(store.str(search.package)).is_some_and(will_do);

    let is_linked = || links().any(|link| search.provides(store, link.text));
    match search.answer {
        Answer::Missing => return Some((shipped_module(cx, consumer, search)?, Cond::TRUE)),
        Answer::Unseen
            if !search.config_only && !has_module() && (search.is_demanded() || is_linked()) => {}
        _ => return None,
    }
    let same = || cx.project.searches.iter().filter(|it| it.package == search.package);
    let module = same().find_map(|it| match it.answer {
        Answer::Module(module) => Some(module),
        _ => None,
    })?;
    let by = |answer| store.logic.any(same().filter(|it| it.answer == answer).map(|it| it.when));
    Some((module, store.and(by(Answer::Module(module)), !by(Answer::Unseen))))
}

/// In a real prefix, the Find module for a search that lies with the config.
pub fn shipped_module(cx: &Context, consumer: Consumer, search: &Search) -> Option<Text> {
    let name = format!("Find{}.cmake", cx.store.str(search.package));
    let directory = Path::new(consumer.path).parent()?;
    let inner = cx.files.list(directory).into_iter().map(|(entry, _)| directory.join(entry));
    let mut places = [directory.into()].into_iter().chain(inner).map(|it| it.join(&name));
    let path = places.find(|path| cx.files.kind(path).is_some())?;
    Some(cx.store.text(&cx.model.scope.model_path(&path))).filter(|_| !search.config_only)
}

fn repair<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    search: &Search,
    module: Text,
    when: Cond,
) -> Option<Fix> {
    let (directory, edits) = match search.answer {
        Answer::Missing => (parent(cx.store.str(module)), Vec::new()),
        _ => install_module(cx, consumer, module, when)?,
    };
    let edits = put_on_path(cx, consumer, search, directory, edits)?;
    Some(fix(format!("Ship `{}`", file_name(cx.store.str(module))), Safety::Safe, edits))
}

/// In a real prefix, writes the module for a dependency that has no config, if a library of its
/// name is on the machine.
pub fn supply_module<'a>(cx: &Context<'a>, consumer: Consumer<'a>, search: &Search) -> Option<Fix> {
    let (package, directory) = (cx.store.str(search.package), parent(consumer.path));
    let library = package.to_ascii_lowercase();
    let is_plain =
        search.by != Searcher::PkgConfig && !search.config_only && snippets::is_name(package);
    if !is_plain || !prefix::has_library(cx, &library, &[]) {
        return None;
    }
    let headers = [format!("{library}.h"), format!("{library}/{library}.h")];
    let header = headers.iter().map(String::as_str).find(|it| prefix::has_header(cx, it));
    let target = linked_target(cx, directory, package).unwrap_or(format!("{package}::{package}"));
    let module =
        FindModule { package, target: &target, header, libraries: std::slice::from_ref(&library) }
            .script();
    let path = Path::new(directory).join(format!("Find{package}.cmake"));
    let created = create(cx, path, last_command(cx, search.origin)?, &module)?;
    let edits = put_on_path(cx, consumer, search, directory, vec![created])?;
    Some(fix(format!("Write `Find{package}.cmake`"), Safety::Unsafe, edits))
}

/// The first target of a package that the files in a directory name.
fn linked_target(cx: &Context, directory: &str, package: &str) -> Option<String> {
    let (directory, namespace) = (Path::new(directory), format!("{package}::"));
    cx.files.list(directory).into_iter().find_map(|(name, _)| {
        let source = cx.files.read(&directory.join(name)).ok()?;
        let text = String::from_utf8_lossy(&source.bytes);
        let mut words = text.split(|it: char| !it.is_alphanumeric() && !"_-+.:".contains(it));
        words.find_map(|word| Some(word[word.find(&namespace)?..].to_owned()))
    })
}

/// `edits`, which put a module into `directory`, and those that let a search see it there.
fn put_on_path<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    search: &Search,
    directory: &str,
    mut edits: Vec<Edit>,
) -> Option<Vec<Edit>> {
    let site = last_site(cx, search.origin).filter(|it| consumer.sources(cx).contains(&it.file))?;
    let command = last_command(cx, search.origin)?;
    let directory = from_list_directory(parent(consumer.path), directory);
    let sets_path = |it: CommandEditor| {
        it.position("CMAKE_MODULE_PATH").is_some()
            && it.words().any(|word| word.trim_end_matches('/') == directory)
    };
    if edits.is_empty() || !command.file.commands().take(command.index).any(sets_path) {
        let package = cx.store.str(search.package);
        if command.is("find_dependency") && cx.store.site_text(site) == package {
            let rest = (1..command.arguments().len())
                .map(|it| String::from_utf8_lossy(command.written(it)));
            let rest = rest.collect::<Vec<_>>().join(" ");
            let script = snippets::find_with_module(consumer.name, package, &rest, &directory);
            edits.push(command.replace(script.to_string()));
        } else {
            let mut script = Script::default();
            script.line(format!("list(APPEND CMAKE_MODULE_PATH \"{directory}\")"));
            let outermost = command.enclosing().find(|it| it.is("foreach")).unwrap_or(command);
            edits.push(outermost.insert_before(script.to_string()));
        }
    }
    Some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn an_installed_module_must_be_on_the_path() {
        let project = package(
            "list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR})
            find_package(Brine REQUIRED)
            install(FILES FindBrine.cmake DESTINATION ${config_dir}/modules)",
            "include(CMakeFindDependencyMacro)
            find_dependency(Brine) # here
            #--- FindBrine.cmake
            set(Brine_FOUND TRUE)",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "OakConfig.cmake.in",
            "\"${CMAKE_CURRENT_LIST_DIR}/modules\"",
        );
    }

    #[test]
    fn the_module_of_cmake_may_lack_the_projects_target() {
        let project = package(
            "list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR})
            find_package(ZLIB REQUIRED)
            target_link_libraries(oak PUBLIC ZLIB::shared)",
            "include(CMakeFindDependencyMacro)
            find_dependency(ZLIB) # here
            LOAD
            #--- FindZLIB.cmake
            add_library(ZLIB::shared INTERFACE IMPORTED)
            set(ZLIB_FOUND TRUE)",
        );
        assert_marked(&RULE, &project);
        assert_marked(&RULE, &project.replace("::shared", "::ZLIB").replace(" # here", ""));
    }

    #[test]
    fn a_function_knows_where_it_is_installed() {
        let search =
            "list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})\nfind_dependency(Brine)";
        let inner = search.replace("CURRENT_LIST", "CURRENT_FUNCTION_LIST");
        assert_marked(
            &RULE,
            &RULE.good.replace(search, &format!("function(f)\n{inner}\nendfunction()\nf()")),
        );
    }

    #[test]
    fn a_dependency_may_put_its_module_into_a_shared_directory() {
        let project = |path: &str, mark: &str| {
            let line = format!("list(APPEND CMAKE_MODULE_PATH ${{CMAKE_CURRENT_LIST_DIR}}/{path})");
            let search = "find_dependency(Brine)";
            RULE.bad.replace(search, &format!("{line}\n{search}{mark}"))
        };
        assert_marked(&RULE, &project("../../../share/cmake/Modules", ""));
        assert_marked(&RULE, &project("cmake/Modules", " # here"));
    }
}
