//! A path of the producer's machine in the installed targets file.

use std::path::Path;
use std::ptr;

use cmakelint_edit::snippets::{self, FindModule, Script};
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::path::parent;
use cmakelint_model::{
    Entry, Find, FindKind, INSTALL_PREFIX, Installed, Origin, PACKAGE_ROOT, Searcher, Subject,
    Target, Test, below,
};
use rustc_hash::FxHashMap;

use crate::package::exported::{Exported, INCLUDES, LINKS, PATH_PROPERTIES, exported};
use crate::package::found::{FoundPath, first_use};
use crate::package::header_code::need_foreign_headers;
use crate::package::links::MAX_TRIES;
use crate::package::paths::tree_of;
use crate::package::settings::{is_plausible, plausible};
use crate::package::template::create;
use crate::package::written::{Written, last_command, last_site};
use crate::package::{fix, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-absolute-path",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A path of the builder's machine is written into the export",
    explanation: "\
What `find_library` found, a variable such as `ZLIB_LIBRARIES`, an environment value, the install
prefix and an absolute destination all go into the targets file as they are. The package then works
only while it and its dependencies stay where they were on the builder's machine.

The paths of dependencies give one finding. `relocatable = false` in the settings silences the
rule.

The fix links the dependency's imported target, and writes a Find module if there is none. It makes
paths in the prefix relative, and keeps an include directory to the build if no installed header
needs it.",
    bad: "\
find_package(ZLIB REQUIRED)
add_library(oak oak.c)
target_link_libraries(oak PUBLIC ${ZLIB_LIBRARIES})
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
",
    good: "\
find_package(ZLIB REQUIRED)
add_library(oak oak.c)
target_link_libraries(oak PUBLIC ZLIB::ZLIB)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
",
    yields_to: &[
        "env-unchecked",
        "guessed-package-path",
        "hardcoded-sdk-path",
        "library-in-options",
        "include-in-options",
    ],
    check: Some(check),
};

/// An entry of an exported property.
#[derive(Clone, Copy)]
struct Use<'a> {
    user: Exported<'a>,
    property: &'static str,
    entry: Entry,
}

fn check(cx: &mut Context) {
    let (all, mut tries) = (exported(cx), FxHashMap::default());
    for &user in &all {
        for (property, what) in PATH_PROPERTIES {
            for entry in user.interface(cx, property) {
                // Many targets inherit one path, and a few of them speak for all.
                let count: &mut usize = tries.entry(entry.text).or_default();
                *count += 1;
                if *count > MAX_TRIES {
                    continue;
                }
                let Some((report, path, lost)) = judge(cx, Use { user, property, entry }) else {
                    continue;
                };
                let name = cx.store.show(user.target.name);
                let message = format!(
                    "the {what} of the exported target `{name}` hold {path}: consumers break {lost}"
                );
                cx.report(user.claim(cx, Report { message, ..report }.only_if_relocatable()));
            }
        }
    }
    check_destinations(cx, &all);
}

/// The report, but for its message; the path in words; and when consumers break.
fn judge<'a>(cx: &Context<'a>, it: Use<'a>) -> Option<(Report, String, &'static str)> {
    const ELSEWHERE: &str = "on a machine that has it elsewhere";
    let (store, entry) = (cx.store, it.entry);
    let (text, shown) = (store.str(entry.text), store.show(entry.text));
    let warning = |when| {
        let when = plausible(cx, store.and(entry.when, when));
        cx.possible(when).then(|| Report::warning(when, ""))
    };
    if let Some(prefix) = prefix::of(cx) {
        let is_written = |site| store.site_text(site).contains(text) && prefix::exists(cx, text);
        let site =
            last_site(cx, entry.origin).filter(|&it| text.starts_with('/') && is_written(it))?;
        let is_inside = Path::new(text).starts_with(&prefix.root);
        let help = if is_inside {
            "start the path with `${_IMPORT_PREFIX}`"
        } else {
            "link an imported target"
        };
        return Some((
            warning(true.into())?
                .at_site(site)
                .help(help)
                .cause(parent(store.str(store.file(site.file).model_path))),
            format!("`{text}`"),
            ELSEWHERE,
        ));
    }
    if !entry.text.has_holes() || tree_of(text).is_some() {
        return None;
    }
    if text.contains(INSTALL_PREFIX) {
        let needle = prefix_reference(cx, entry.origin);
        let report = warning(true.into())?.at(entry.origin, needle).cause("prefix");
        let written = cx.written(entry.origin, needle).map(|it| store.site_text(it.site));
        let help = "use a path that is relative to the prefix, or `$<INSTALL_PREFIX>`";
        let fix =
            make_relative(cx, entry.origin, it.property == INCLUDES && entry.wrapping.one_view);
        let path = format!("the install prefix, from `{}`", written.unwrap_or(shown));
        return Some((report.help(help).fix(fix), path, "once the package is moved"));
    }
    if let Some(found) = FoundPath::of(cx, entry.text) {
        let mut report = warning(found.searched(cx))?.at(entry.origin, found.variable);
        let site = first_use(cx, entry.origin, found.variable);
        if let Some(site) = site {
            report = report.at_site(site);
        }
        let is_whole = store.opaques(entry.text).all(|it| it.derivation.is_empty());
        let fix = match it.property {
            LINKS if is_whole => {
                site.and_then(|site| link_target(cx, Written::at(cx, site)?, found))
            }
            INCLUDES => {
                keep_to_build(cx, it, found.search.is_some() && links_target_of(cx, it.user, found))
            }
            _ => None,
        };
        let help = "link an imported target, and find its package in the config";
        let report = report.help(help).cause("dependencies").fix(fix);
        return Some((report, format!("`{shown}`, a path on the builder's machine"), ELSEWHERE));
    }
    let variable = store.opaques(entry.text).find_map(|opaque| match opaque.subject {
        Subject::Environment(name) => Some(name),
        _ => None,
    })?;
    if !text.contains('/') && !it.property.ends_with("DIRECTORIES") {
        return None;
    }
    let report = warning(store.test(Subject::Environment(variable), Test::Set))?
        .at(entry.origin, &format!("ENV{{{}}}", store.str(variable)))
        .help("link an imported target, or keep the path to the build")
        .cause("environment")
        .fix(keep_to_build(cx, it, false).filter(|_| it.property == INCLUDES));
    Some((report, format!("`{shown}`, a path from the builder's environment"), ELSEWHERE))
}

/// An absolute destination takes the place of the prefix that a targets file works out.
fn check_destinations(cx: &mut Context, all: &[Exported]) {
    let store = cx.store;
    let is_absolute = |path: &str| path.starts_with('/') && below(path, PACKAGE_ROOT).is_none();
    let (mut by_target, mut by_rule) = (FxHashMap::default(), FxHashMap::default());

    for it in all {
        store.widen(&mut by_target, it.target.name, it.when);
        if let Some(membership) = it.membership {
            store.widen(&mut by_rule, ptr::from_ref(membership.rule), it.when);
        }
    }
    for install in cx.project.installs.iter().filter(|it| is_absolute(store.str(it.destination))) {
        let exported = match install.what {
            Installed::Target(name) => by_target.get(&name),
            _ => by_rule.get(&ptr::from_ref(install)),
        };
        let Some(&exported) = exported else { continue };
        // Code that was not read may have set the variable that the path starts with.
        let is_sure = store.or(install.destination.has_holes().into(), !cx.project.blind);
        let when = store.logic.all([install.when, is_sure, exported]);
        if !is_plausible(cx, when) {
            continue;
        }
        let message = format!(
            "the absolute destination `{}` is written into the export: consumers break once the package is moved",
            store.show(install.destination)
        );
        let report = Report::warning(plausible(cx, when), message)
            .at(install.destination_origin, prefix_reference(cx, install.destination_origin))
            .help("give a destination that is relative to the prefix")
            .fix(make_relative(cx, install.destination_origin, true));
        cx.report(report.cause("destination").only_if_relocatable());
    }
}

/// The start of the variable by which a path got the prefix.
fn prefix_reference(cx: &Context, origin: Origin) -> &'static str {
    const PREFIX: &str = "CMAKE_INSTALL_PREFIX";
    if Written::spelling(cx, origin, PREFIX).is_some() { PREFIX } else { "CMAKE_INSTALL_" }
}

/// Takes the prefix out of a path. `may_be_relative` says that the place takes it as implied.
fn make_relative(cx: &Context, origin: Origin, may_be_relative: bool) -> Option<Fix> {
    let written = Written::spelling(cx, origin, prefix_reference(cx, origin))?;
    let text = written.text();
    let start =
        text.find("${CMAKE_INSTALL_FULL_").or_else(|| text.find("${CMAKE_INSTALL_PREFIX}/"))?;
    let relative =
        text[start..].replacen("${CMAKE_INSTALL_PREFIX}/", "", 1).replacen("_FULL_", "_", 1);
    let new = if may_be_relative {
        format!("{}{relative}", &text[..start])
    } else if last_site(cx, origin) != Some(written.site) {
        return None;
    } else if text.contains("INSTALL_INTERFACE") {
        format!("{}$<INSTALL_PREFIX>/{relative}", &text[..start])
    } else {
        format!("$<INSTALL_INTERFACE:{}$<INSTALL_PREFIX>/{relative}>", &text[..start])
    };
    let is_local = may_be_relative && last_site(cx, origin) == Some(written.site);
    let safety = if is_local { Safety::Safe } else { Safety::Unsafe };
    Some(fix("Make the path relative to the prefix", safety, vec![written.replace(&new)]))
}

/// Whether a target links one that comes from the same search as a path.
fn links_target_of(cx: &Context, user: Exported, found: FoundPath) -> bool {
    let imported = imported_target(cx, found);
    user.interface(cx, LINKS).iter().any(|it| Some(cx.store.str(it.text)) == imported.as_deref())
}

/// `is_carried` says that consumers get the directory from an imported target as well.
fn keep_to_build(cx: &Context, it: Use, is_carried: bool) -> Option<Fix> {
    if !is_carried && need_foreign_headers(cx) {
        return None;
    }
    let mut others = it.user.interface(cx, it.property);
    others.retain(|other| cx.store.is_known(other.text));
    let edit = Written::carrying(cx, it.entry, &others)?.wrap("$<BUILD_INTERFACE:")?;
    Some(fix("Keep the directory to the build", Safety::Unsafe, vec![edit]))
}

/// The imported target that stands for a found path.
fn imported_target(cx: &Context, found: FoundPath) -> Option<String> {
    let store = cx.store;
    let holds = |target: &&Target| {
        let mut items = target.properties.iter().flat_map(|(_, value)| store.whole(value.items()));
        target.is_imported()
            && items.any(|it| store.opaques(it.text).any(|it| it.subject == found.subject))
    };
    let search = found.search?;
    let package = store.str(search.package);
    if found.find.is_some() {
        return Some(store.str(cx.project.targets.iter().find(holds)?.name).into());
    }
    if search.by == Searcher::PkgConfig {
        return Some(format!("PkgConfig::{package}"));
    }
    knowledge::package(package)?.target_for(found.variable).map(str::to_owned)
}

/// Links a target, or the name of a system library, in place of a found file.
fn link_target(cx: &Context, written: Written, found: FoundPath) -> Option<Fix> {
    written.variable()?;
    let name = found.library().and_then(|find| find.names.first()).map(|it| cx.store.str(it.text));
    // A variable that the project sets from the result may be tested, or used as a path.
    if written.command.is("set") && written.command.arguments().len() == 2 && found.search.is_some()
    {
        return None;
    }
    let (new, mut edits) = match (name, found.search) {
        (Some(name), _) if knowledge::is_system_library(name) => (name.to_owned(), Vec::new()),
        (_, Some(search)) => {
            let command =
                last_command(cx, search.origin).filter(|_| search.by == Searcher::PkgConfig);
            let lacking = command.filter(|it| it.position("IMPORTED_TARGET").is_none());
            let edit = lacking.map(|it| it.insert_arguments(1, "IMPORTED_TARGET"));
            (imported_target(cx, found)?, edit.into_iter().collect())
        }
        _ => write_module(cx, found, found.library()?)?,
    };
    edits.push(written.command.replace_argument(written.index, &new));
    Some(fix(format!("Link `{new}` in place of the path"), Safety::Unsafe, edits))
}

/// Writes a Find module for a library that the project looks for itself, and searches with it.
fn write_module(cx: &Context, found: FoundPath, library: &Find) -> Option<(String, Vec<Edit>)> {
    let store = cx.store;
    let (package, command) = (found.owner(cx), last_command(cx, library.origin)?);
    let names = store.whole(&library.names);
    let is_plain = command.word(0) == found.variable && library.places.is_empty();
    if !is_plain || !snippets::is_name(package) || names.iter().any(|it| it.text.has_holes()) {
        return None;
    }
    let is_partner =
        |it: &&Find| it.kind == FindKind::Path && store.str(it.variable).starts_with(package);
    let header = cx.project.finds.iter().find(is_partner).and_then(|it| it.names.first());
    let target = format!("{package}::{package}");
    let libraries: Vec<String> = names.iter().map(|it| store.str(it.text).into()).collect();
    let header = header.map(|it| store.str(it.text));
    let module = FindModule { package, target: &target, header, libraries: &libraries }.script();
    let path = command.file.path.with_file_name(format!("Find{package}.cmake"));
    let required = if command.position("REQUIRED").is_some() { "REQUIRED" } else { "" };
    let mut search = Script::default();
    search
        .line("list(APPEND CMAKE_MODULE_PATH \"${CMAKE_CURRENT_LIST_DIR}\")")
        .command("find_package", [package, required]);
    Some((
        target,
        vec![create(cx, path, command, &module)?, command.insert_after(search.to_string())],
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_library_without_a_module_gets_one() {
        let project = package(
            "find_library(BRINE_LIBRARY brine REQUIRED)
            target_link_libraries(oak PUBLIC ${BRINE_LIBRARY}) # here",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Unsafe,
            "FindBRINE.cmake",
            "add_library(BRINE::BRINE UNKNOWN IMPORTED)",
        );
    }

    #[test]
    fn an_absolute_destination_is_made_relative() {
        let project = package(
            "add_library(bark bark.c)
            install(TARGETS bark EXPORT OakTargets DESTINATION ${CMAKE_INSTALL_PREFIX}/lib) # here",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(&RULE, &project, Safety::Safe, "CMakeLists.txt", "DESTINATION lib)");
    }

    #[test]
    fn names_and_targets_in_variables_are_fine() {
        let project = package(
            "find_package(PkgConfig)
            pkg_check_modules(BRINE REQUIRED brine)
            find_package(Gale CONFIG REQUIRED)
            target_link_libraries(oak PUBLIC ${BRINE_LIBRARIES} ${Gale_LIBRARIES})",
            "LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_destination_for_modules_is_none_for_headers() {
        let code = "add_library(leaf INTERFACE)
            target_sources(leaf INTERFACE FILE_SET HEADERS FILES leaf.h)
            install(TARGETS leaf EXPORT OakTargets FILE_SET HEADERS
              FILE_SET CXX_MODULES DESTINATION ${CMAKE_INSTALL_PREFIX}/modules)";
        assert_marked(&RULE, &package(code, "LOAD"));
    }
}
