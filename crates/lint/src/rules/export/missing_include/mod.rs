//! Installed include directories that do not fit the installed headers.

mod unreached;

use cmakelint_edit::snippets::{Place, Script, escape};
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::path::{ancestors, file_name, join, normalize, parent};
use cmakelint_model::{Cond, Entry, Install, Installed, Item, Kind, Text, below};
use rustc_hash::FxHashMap;

use self::unreached::{Unreached, unreached};
use crate::package::consumer::consumers;
use crate::package::exported::{Exported, INCLUDES, exported};
use crate::package::guard::speller;
use crate::package::headers::{Header, InstalledDirectories, first_header, installed_roots};
use crate::package::insertion::Insertion;
use crate::package::installs::InstallRule;
use crate::package::paths::{from_list_directory, in_prefix, strip_prefix, tree_of};
use crate::package::settings::{is_plausible, plausible};
use crate::package::written::{Written, last_command, last_site, runs_before};
use crate::package::{fix, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-missing-include",
    group: Group::Default,
    severity: Severity::Error,
    summary: "The installed include directories do not fit the installed headers",
    explanation: "\
If an exported target names an include directory that nothing installs, CMake stops every consumer
that links it. That is an error.

If no exported target reaches an installed header by the name that it has in the build tree, then
`#include` lines that work with `add_subdirectory` fail with `find_package`. That is a warning. The
usual causes are a missing `$<INSTALL_INTERFACE:>`, a `GNUInstallDirs` that is included too late,
and an `install(DIRECTORY)` without the last slash.

A variable such as `Oak_INCLUDE_DIRS` does not help those who link the target. A single header that
is installed under another name than the rest is fine, unless the package includes it by the old one.

The fix adds or corrects the install interface.",
    bad: "\
add_library(oak oak.c)
target_include_directories(oak PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
install(FILES include/oak.h DESTINATION include)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
",
    good: "\
add_library(oak oak.c)
target_include_directories(oak PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:include>)
install(FILES include/oak.h DESTINATION include)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    if prefix::of(cx).is_some() {
        return check_prefix(cx);
    }
    let all = exported(cx);
    if all.is_empty() {
        return;
    }
    let unreached = unreached(cx, &all);
    let broken = check_directories(cx, &all, &unreached);
    for it in &unreached {
        let when = plausible(cx, cx.store.and(it.when, !broken));
        if cx.possible(when) {
            let report = report_unreached(cx, &all, it, when);
            cx.report(report);
        }
    }
}

/// Reports the directories that nothing installs, and returns where an export is broken anyway.
fn check_directories<'a>(
    cx: &mut Context<'a>,
    all: &[Exported<'a>],
    unreached: &[Unreached],
) -> Cond {
    let store = cx.store;
    let made = InstalledDirectories::of(cx);
    let mut presence = FxHashMap::default();
    let mut broken = Cond::FALSE;
    for (user, entry) in all
        .iter()
        .flat_map(|&it| it.interface(cx, INCLUDES).into_iter().map(move |entry| (it, entry)))
        .collect::<Vec<_>>()
    {
        if tree_of(store.str(entry.text)).is_some() {
            broken = store.or(broken, entry.when);
        }
        // A framework brings its own directories.
        let is_plain = |it: &String| !it.is_empty() && !it.contains(".framework/");
        let Some(directory) = in_prefix(store, entry.text).filter(is_plain) else {
            continue;
        };
        let (installed, may_be) = *presence
            .entry(entry.text)
            .or_insert_with(|| (made.has(cx, &directory), made.may_have(cx, &directory)));
        let when = store.and(entry.when, !may_be);
        if !is_plausible(cx, when) {
            continue;
        }
        broken = store.or(broken, when);
        let message = format!(
            "the exported target `{}` names the include directory `{directory}`, which nothing installs: consumers fail to configure",
            store.show(user.target.name)
        );
        let report = Report::error(plausible(cx, when), message)
            .at(entry.origin, "INSTALL_INTERFACE")
            .help("install headers there, or correct the directory")
            .fix(repair_directory(cx, user, entry, !installed.is_false(), unreached));
        let stray = Written::last(cx, entry.origin)
            .filter(|it| it.command.is("install") && installed.is_false());
        let cause = stray.map_or(directory, |it| format!("{:?}", it.command.syntax().span));
        cx.report(user.claim(cx, report.cause(cause)));
    }
    broken
}

fn repair_directory<'a>(
    cx: &Context<'a>,
    user: Exported<'a>,
    entry: Entry,
    is_ever_installed: bool,
    unreached: &[Unreached],
) -> Option<Fix> {
    let written = Written::spelling(cx, entry.origin, "INSTALL_INTERFACE")
        .or_else(|| Written::last(cx, entry.origin))?;
    let command = written.command;
    if let Some(start) = command.position("INCLUDES").filter(|it| it + 2 < written.index) {
        // `INCLUDES DESTINATION` takes all that follows it, so it belongs at the end.
        let clause = format!("INCLUDES DESTINATION {}", command.word(start + 2));
        let edits =
            vec![command.remove_arguments(start..start + 3), command.append_arguments(clause)];
        return Some(fix("Move `INCLUDES DESTINATION` to the end", Safety::Unsafe, edits));
    }
    if is_ever_installed {
        let directory = speller(cx, Place::Listfile).argument(entry.text)?;
        let edit = InstallRule::new(cx, user.membership?.rule)?
            .add(format!("install(DIRECTORY DESTINATION {directory})"));
        return Some(fix("Install the directory even if it is empty", Safety::Safe, vec![edit]));
    }
    let right =
        unreached.iter().find_map(|it| spell_root(cx, &it.header, it.header.root_for(&it.name)?));
    let edit = match right {
        Some(right) if command.is("install") => written.replace(&right),
        Some(right) if written.text().starts_with("$<INSTALL_INTERFACE:") => {
            written.replace(&interface(&right))
        }
        None if written.text().starts_with("$<INSTALL_INTERFACE:") && unreached.is_empty() => {
            written.remove()
        }
        _ => return None,
    };
    Some(fix("Correct the installed include directory", Safety::Safe, vec![edit]))
}

fn interface(directory: &str) -> String {
    format!("$<INSTALL_INTERFACE:{directory}>")
}

/// Code for an installed directory, with the variable that the header's own rule uses.
fn spell_root(cx: &Context, header: &Header, root: &str) -> Option<String> {
    let destination = strip_prefix(cx.store.str(header.install.destination))?;
    let follows = |it: &&str| cx.store.settled(cx.store.text(it)) == root;
    match ancestors(&destination).find(follows) {
        _ if root.is_empty() => Some(".".into()),
        Some(directory) => speller(cx, Place::Listfile).quoted_content(directory),
        None => Some(escape(root)),
    }
}

/// The install interface that the headers under a directory of the build tree still lack.
pub fn install_twin<'a>(
    cx: &Context<'a>,
    all: &[Exported<'a>],
    directory: Entry,
) -> Option<String> {
    struct Twins(FxHashMap<Text, Option<String>>);
    let twins = cx.shared(|| {
        let mut twins = FxHashMap::default();
        for it in unreached(cx, all) {
            if !twins.contains_key(&it.root.entry.text) && cx.possible(it.when) {
                let root = it.header.root_for(&it.name);
                twins.insert(
                    it.root.entry.text,
                    root.and_then(|root| spell_root(cx, &it.header, root)),
                );
            }
        }
        Twins(twins)
    });
    twins.0.get(&directory.text)?.as_deref().map(interface)
}

fn report_unreached<'a>(
    cx: &Context<'a>,
    all: &[Exported<'a>],
    it: &Unreached<'a>,
    when: Cond,
) -> Report {
    let (store, Unreached { header, name, root, .. }) = (cx.store, it);
    let message = format!(
        "`{name}` is installed as `{}`, and no exported target reaches it by its name: consumers fail to compile `#include <{name}>`",
        header.installed
    );
    let report = Report::warning(when, message).cause("unreached");
    let is_empty = |item: &Item| {
        let is_rooted =
            !item.text.has_holes() && store.str(item.text).starts_with("$<INSTALL_INTERFACE:/");
        store.str(item.text) == interface("")
            || is_rooted && Written::spelling(cx, item.origin, ":${CMAKE_INSTALL_").is_some()
    };
    let empty = store.whole(root.owner.target.property(store, INCLUDES)).into_iter().find(is_empty);
    if let Some(empty) = empty {
        let written = Written::spelling(cx, empty.origin, "${CMAKE_INSTALL_");
        let edit = written.map(|it| it.command.insert_before("include(GNUInstallDirs)"));
        return report
            .at(empty.origin, "INSTALL_INTERFACE")
            .help("the install interface is empty here: set its variable, or include GNUInstallDirs, first")
            .fix(edit.map(|edit| fix("Include GNUInstallDirs first", Safety::Safe, vec![edit])));
    }
    let added = add_interface(cx, it);
    if installed_roots(cx, all).is_empty() {
        return report
            .at(root.entry.origin, "BUILD_INTERFACE")
            .note(last_site(cx, header.install.origin), "it is installed here")
            .help("add an `$<INSTALL_INTERFACE:>` for the directory that the headers go to")
            .fix(added);
    }
    let installed =
        root.owner.interface(cx, INCLUDES).first().and_then(|it| last_site(cx, it.origin));
    let source = match header.install.what {
        Installed::Directory { source, .. } => store.str(source),
        _ => &header.source,
    };
    let written = Written::spelling(cx, header.install.origin, file_name(source));
    let nested = written.filter(|_| {
        normalize(source) == normalize(store.str(root.entry.text)) && !source.ends_with('/')
    });
    let slashed = nested.map(|it| it.replace(&format!("{}/", it.text())));
    // Where the header is only listed, the fault is in its destination.
    let is_named_there = last_command(cx, header.install.origin).is_some_and(|it| it.is("install"));
    let site = last_site(
        cx,
        if is_named_there { header.install.origin } else { header.install.destination_origin },
    );
    site.into_iter()
        .filter(|&it| !cx.is_vendored(it))
        .fold(report.at(header.install.origin, file_name(source)), Report::at_site)
        .note(installed, "consumers get this directory")
        .help("install it under that name, or add its directory to the install interface")
        .fix(
            slashed
                .map(|edit| fix("Install the directory's content", Safety::Unsafe, vec![edit]))
                .or(added)
                .or_else(|| add_directory(cx, it)),
        )
}

/// Puts the directory of a header's name back, if its rule has flattened headers of that one alone.
fn add_directory(cx: &Context, it: &Unreached) -> Option<Fix> {
    let (store, install) = (cx.store, it.header.install);
    let written =
        Written::last(cx, install.destination_origin).filter(|it| it.command.is("install"))?;
    let mut alike = cx
        .project
        .installs
        .iter()
        .filter(|other| last_site(cx, other.destination_origin) == Some(written.site));
    let is_beside = |other: &Install| matches!(other.what, Installed::File { source, .. } if parent(store.str(source)) == parent(&it.header.source));
    let directory = Some(parent(&it.name)).filter(|it| !it.is_empty() && alike.all(is_beside))?;
    let edit = written.replace(&join(&written.text(), &escape(directory)));
    Some(fix(format!("Install it in `{directory}`"), Safety::Unsafe, vec![edit]))
}

fn add_interface(cx: &Context, it: &Unreached) -> Option<Fix> {
    let directory = spell_root(cx, &it.header, it.header.root_for(&it.name)?)?;
    let beside = Written::spelling(cx, it.root.entry.origin, "$<BUILD_INTERFACE:");
    let has_variables = |written: &Written| {
        let included = cx.project.reached.iter().filter(|it| cx.store.str(it.name) == "include");
        let mut included =
            included.filter(|it| cx.store.site_text(it.site).contains("GNUInstallDirs"));
        !directory.contains('$') || included.any(|it| runs_before(cx, it.site, written.site))
    };
    let edit = match beside.filter(has_variables) {
        Some(written) => written.command.insert_arguments(written.index + 1, interface(&directory)),
        None => {
            let member = Written::last(cx, it.root.owner.membership?.member.origin)?.command;
            member
                .position("INCLUDES")
                .is_none()
                .then(|| member.append_arguments(format!("INCLUDES DESTINATION {directory}")))?
        }
    };
    Some(fix("Add the installed include directory", Safety::Safe, vec![edit]))
}

/// In a prefix of the package's own, the headers are its headers.
fn check_prefix(cx: &mut Context) {
    let Some(prefix) = prefix::of(cx).filter(|it| !it.search_path.contains(&it.root)) else {
        return;
    };
    let top = join(&cx.model.scope.model_path(&prefix.root), "include");
    let (nested, header) = (join(&top, "include"), first_header(cx, &top, &Default::default()));
    let has_code = |kind: &(Kind, Cond)| matches!(kind.0, Kind::Static | Kind::Shared);
    for consumer in consumers(cx) {
        let targets = consumer.targets();
        let Some(&library) = targets.iter().find(|it| it.kinds.iter().any(has_code)) else {
            continue;
        };
        let directories =
            targets.iter().flat_map(|it| cx.store.whole(it.property(cx.store, INCLUDES)));
        let directories: Vec<String> =
            directories.map(|it| normalize(cx.store.str(it.text))).collect();
        let root = match &header {
            Some(header) if below(header, &nested).is_some() && !directories.contains(&nested) => {
                &nested
            }
            // Without the sources, a variable is all that shows how the package is meant to be used.
            Some(_)
                if directories.is_empty()
                    && consumer.directory_includes(cx).is_empty()
                    && consumer
                        .variables(cx)
                        .all(|it| !it.0.to_ascii_uppercase().contains("INCLUDE_DIR")) =>
            {
                &top
            }
            _ => continue,
        };
        let name = cx.store.show(library.name);
        let edits = Insertion::at(cx, consumer, library).and_then(|insertion| {
            let mut script = Script::default();
            let directory = format!("\"{}\"", from_list_directory(insertion.directory, root));
            script.command(
                "set_property",
                [format!("TARGET {name} APPEND PROPERTY {INCLUDES}"), directory],
            );
            insertion.after(cx, &script)
        });
        let message = format!(
            "no target of {} reaches the headers in `{root}`: consumers fail to compile",
            consumer.name
        );
        let report = Report::warning(consumer.works(cx), message)
            .at(library.origin, &name)
            .help(format!("add that directory to the `{INCLUDES}` of `{name}`"));
        cx.report(
            report.fix(edits.map(|edits| fix("Add the include directory", Safety::Unsafe, edits))),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_wrong_directory_is_one_finding() {
        let project = package(
            "target_include_directories(oak PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api>
              $<INSTALL_INTERFACE:inc>) # here
            install(FILES api/oak.h DESTINATION include)",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(&RULE, &project, Safety::Safe, "CMakeLists.txt", "$<INSTALL_INTERFACE:include>");
    }

    #[test]
    fn includes_destination_takes_all_that_follows() {
        let project = package(
            "add_library(bark bark.c)
            install(FILES bark.h DESTINATION include)
            install(TARGETS bark EXPORT OakTargets INCLUDES DESTINATION include COMPONENT dev) # here",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Unsafe,
            "CMakeLists.txt",
            "COMPONENT dev INCLUDES DESTINATION include)",
        );
    }

    #[test]
    fn a_file_set_makes_its_directories() {
        let project = package(
            "add_library(bark INTERFACE)
            target_sources(bark INTERFACE FILE_SET HEADERS BASE_DIRS include FILES include/oak/bark.h)
            install(TARGETS bark EXPORT OakTargets FILE_SET HEADERS INCLUDES DESTINATION include/oak)",
            "LOAD
            #--- include/oak/bark.h",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_variable_does_not_serve_those_who_link_the_target() {
        let code = "target_include_directories(oak PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
            install(FILES oak.h DESTINATION include)";
        let marked = code.replacen('\n', " # here\n", 1);
        assert_marked(
            &RULE,
            &package(&marked, "LOAD\nset(Oak_INCLUDE_DIRS ${PACKAGE_PREFIX_DIR}/include)"),
        );
        assert_marked(
            &RULE,
            &package(code, "LOAD\ninclude_directories(${PACKAGE_PREFIX_DIR}/include)"),
        );
    }

    #[test]
    fn one_header_may_be_moved_unless_the_package_includes_it() {
        let code = "target_include_directories(oak PUBLIC
              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
            install(FILES oak/oak.h DESTINATION include/oak)
            install(FILES top/all.h DESTINATION include)";
        assert_marked(&RULE, &package(code, "LOAD"));
        let project =
            package(&format!("{code} # here"), "LOAD\n#--- oak/oak.h\n#include <top/all.h>");
        assert_marked(&RULE, &project);
        assert_fix(&RULE, &project, Safety::Unsafe, "CMakeLists.txt", "DESTINATION include/top)");
    }

    #[test]
    fn the_package_may_go_by_the_installed_names() {
        let code = "target_include_directories(oak PUBLIC
              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
            install(FILES oak.h bark.h DESTINATION include/oak)";
        assert_marked(&RULE, &package(&format!("{code} # here"), "LOAD"));
        assert_marked(&RULE, &package(code, "LOAD\n#--- oak.h\n#include <oak/bark.h>"));
        let forwarded =
            code.replace(" bark.h", "") + "\ninstall(FILES old.h DESTINATION include RENAME oak.h)";
        assert_marked(&RULE, &package(&forwarded, "LOAD"));
    }

    #[test]
    fn an_option_may_move_the_headers_out_of_reach() {
        let code = "option(VERSIONED \"Side by side\" OFF)
            set(headers include)
            if(VERSIONED)
              set(headers include/oak-1)
            endif()
            target_include_directories(oak PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
            install(FILES oak.h DESTINATION ${headers})";
        assert_eq!(crate::testing::findings(&RULE, &package(code, "LOAD")).len(), 1);
    }

    #[test]
    fn a_generated_header_may_lie_beside_those_that_quote_it() {
        let code = "file(WRITE ${PROJECT_BINARY_DIR}/api.h \"\")
            target_include_directories(oak PUBLIC \"$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${PROJECT_BINARY_DIR}>\" $<INSTALL_INTERFACE:include>)
            install(FILES oak/oak.h ${PROJECT_BINARY_DIR}/api.h DESTINATION include/oak)";
        for (name, count) in [("\"api.h\"", 0), ("<api.h>", 1)] {
            let project = package(code, &format!("LOAD\n#--- oak/oak.h\n#include {name}"));
            assert_eq!(crate::testing::findings(&RULE, &project).len(), count);
        }
    }

    #[test]
    fn a_pattern_may_leave_headers_out() {
        let code = "target_include_directories(oak PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
            install(DIRECTORY include/ DESTINATION include FILES_MATCHING PATTERN *.h)";
        assert_marked(&RULE, &package(code, "LOAD\n#--- include/oak.hpp"));
    }
}
