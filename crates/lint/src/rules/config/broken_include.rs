//! An `include` in a config of a file that is not there.

use cmakelint_edit::snippets::{self, Place};
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge::plain_name;
use cmakelint_model::path::{file_name, join, normalize, parent};
use cmakelint_model::{Cond, Content, FileKind, Hole, Install, Installed, Problem, ProblemKind};
use cmakelint_syntax::Dialect;

use super::absolute_path::is_baked;
use crate::package::consumer::{Consumer, consumers};
use crate::package::guard::{guard, speller};
use crate::package::installs::{
    InstallRule, exports_nothing, is_installed, may_be_scripted, rule_of,
};
use crate::package::paths::from_list_directory;
use crate::package::settings::plausible;
use crate::package::written::{Written, last_site};
use crate::package::{fix, prefix};
use crate::rules::export::not_installed::{absent, is_file_of};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-broken-include",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A config includes a file that is not installed there",
    explanation: "\
The config is not run when it is built, so nothing notices if it includes a file that is installed
under another name, in another directory, only under other settings, or not at all. Every consumer
then fails. An `OPTIONAL` include is fine. One that works only while `CMAKE_INSTALL_LIBDIR`
is `lib` is a warning.

The fix includes the file that is installed, guards the `include` as the install rule is guarded,
or installs the file.",
    bad: "\
add_library(oak oak.c)
install(TARGETS oak EXPORT oak-targets)
install(EXPORT oak-targets DESTINATION lib/cmake/Oak)
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
include(${CMAKE_CURRENT_LIST_DIR}/OakTargets.cmake)
",
    good: "\
add_library(oak oak.c)
install(TARGETS oak EXPORT oak-targets)
install(EXPORT oak-targets DESTINATION lib/cmake/Oak)
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
include(${CMAKE_CURRENT_LIST_DIR}/oak-targets.cmake)
",
    yields_to: &["config-missing-init", "config-absolute-path"],
    check: Some(check),
};

/// How alike two file names must be for one to count as a slip for the other.
const LIKENESS: f64 = 0.75;

fn check(cx: &mut Context) {
    let store = cx.store;
    for consumer in consumers(cx) {
        check_library_directory(cx, consumer);
        for problem in consumer.problems(cx) {
            let ProblemKind::MissingFile { command, path } = problem.kind else { continue };
            if store.str(command) != "include"
                || !store.is_known(path)
                || is_baked(cx, store.str(path))
            {
                continue;
            }
            let sets = cx.project.exports.iter().filter(|set| is_file_of(cx, set, path));
            let excused = store.logic.any(
                sets.map(|set| store.or(absent(cx, set), exports_nothing(cx)))
                    .chain([cx.project.blind, may_be_scripted(cx, file_name(store.str(path)))]),
            );
            let when =
                plausible(cx, store.logic.all([problem.when, consumer.config.when, !excused]));
            let Some(site) = last_site(cx, problem.origin).filter(|_| cx.possible(when)) else {
                continue;
            };
            let wanted = normalize(&store.settled(path));
            let meant = meant(cx, consumer, &wanted, when);
            let fault = match &meant {
                _ if !is_installed(cx, &wanted).is_false() => {
                    "is not installed under these settings".into()
                }
                Some(meant) => {
                    format!("is not there, though `{}` is", store.show(store.text(meant)))
                }
                None => "is not installed".into(),
            };
            let message = format!(
                "the config includes `{}`, which {fault}: consumers fail to configure",
                store.show(path)
            );
            let report = Report::error(when, message)
                .at_site(site)
                .help("install the file there, or correct or guard the `include`")
                .fix(repair(cx, consumer, problem, &wanted, meant));
            cx.report(report.cause(consumer.cause(cx)));
        }
    }
}

/// Reports an `include` that finds its file only while `CMAKE_INSTALL_LIBDIR` is `lib`.
fn check_library_directory<'a>(cx: &mut Context<'a>, consumer: Consumer<'a>) {
    let store = cx.store;
    let follows = |rule: &Install| {
        store
            .holes(rule.destination)
            .any(|it| matches!(it, Hole::InstallDir { name: "LIBDIR", .. }))
    };
    let is_spelt = |rule: &Install| {
        let steps = store.trail(rule.destination_origin, "lib/");
        store.str(rule.destination).starts_with("lib/")
            && steps.iter().any(|it| store.site_text(it.site).trim_matches('"').starts_with("lib/"))
    };
    let Some(config) = rule_of(cx, consumer.config) else { return };
    for file in consumer
        .files(cx)
        .into_iter()
        .filter(|it| parent(store.str(it.path)) == parent(consumer.path))
    {
        let load = consumer.loaded().find(|it| it.text == file.path);
        let (Some(rule), Some(load)) = (rule_of(cx, file), load) else { continue };
        let Some(written) = Written::last(cx, load.origin).filter(|it| it.command.is("include"))
        else {
            continue;
        };
        let is_beside = written.text().starts_with("${CMAKE_CURRENT_LIST_DIR}");
        let is_wrong = match is_beside {
            true => follows(rule) && is_spelt(config) || is_spelt(rule) && follows(config),
            false => follows(rule) && written.text().contains("/lib/"),
        };
        if !is_wrong {
            continue;
        }
        let name = file_name(store.str(file.path));
        let message = format!(
            "the config finds `{name}` only while `CMAKE_INSTALL_LIBDIR` is `lib`: where it is another directory, consumers fail to configure"
        );
        let edit = match is_beside {
            true => {
                InstallRule::new(cx, if follows(rule) { config } else { rule }).and_then(|it| {
                    Written::spelling(cx, it.install.destination_origin, "lib/")?
                        .replace_part("lib/", "${CMAKE_INSTALL_LIBDIR}/")
                })
            }
            false => Some(written.replace(&from_list_directory("", name))),
        };
        let report = Report::warning(
            plausible(cx, store.logic.all([load.when, rule.when, config.when])),
            message,
        )
        .at_site(written.site)
        .note(last_site(cx, rule.destination_origin), "it is installed here")
        .help("install both files in one place, and include it from `CMAKE_CURRENT_LIST_DIR`")
        .fix(edit.map(|edit| fix("Follow `CMAKE_INSTALL_LIBDIR`", Safety::Unsafe, vec![edit])));
        cx.report(report.cause(consumer.cause(cx)));
    }
}

/// The installed file, of those that the config does not load, that a path is likeliest to mean.
fn meant<'a>(cx: &Context<'a>, consumer: Consumer<'a>, wanted: &str, when: Cond) -> Option<String> {
    let store = cx.store;
    let loaded: Vec<&str> = consumer.files(cx).iter().map(|it| store.str(it.path)).collect();
    let mut spare: Vec<(String, bool)> = Vec::new();
    let setting = cx.nearest(when)?;
    for file in cx.model.installed.iter().filter(|it| store.logic.holds(it.when, &setting)) {
        let is_export = file
            .install
            .is_some_and(|at| matches!(cx.project.installs[at].what, Installed::Export { .. }));
        spare.push((store.str(file.path).into(), is_export));
    }
    if prefix::of(cx).is_some() {
        let directory = parent(consumer.path);
        let files =
            cx.files.list(directory.as_ref()).into_iter().filter(|it| it.1 == FileKind::File);
        spare.extend(files.map(|(name, _)| (join(directory, &name), false)));
    }
    let letters = |path: &str| plain_name(file_name(path).trim_end_matches(".cmake"));
    let likeness = |(path, is_export): &(String, bool)| {
        let is_for_targets =
            *is_export && parent(path) == parent(wanted) && letters(wanted).contains("target");
        strsim::normalized_levenshtein(&letters(path), &letters(wanted))
            + if is_for_targets { LIKENESS } else { 0.0 }
    };
    spare.retain(|it| it.0 != wanted && !loaded.contains(&&*it.0) && likeness(it) >= LIKENESS);
    spare.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).map(|it| it.0)
}

fn repair<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    problem: &Problem,
    wanted: &str,
    meant: Option<String>,
) -> Option<Fix> {
    let store = cx.store;
    let written = Written::last(cx, problem.origin).filter(|it| it.command.is("include"))?;
    let optional = |safety| {
        Some(fix(
            "Make the `include` optional",
            safety,
            vec![written.command.append_arguments("OPTIONAL")],
        ))
    };
    let installed = is_installed(cx, wanted);
    if cx.possible(store.and(installed, consumer.config.when)) {
        let guard = guard(cx, consumer, "", installed, consumer.config.when);
        let is_template = store.file(written.site.file).dialect == Dialect::Template;
        let Some(test) = guard.test.filter(|_| guard.exact && is_template) else {
            return optional(Safety::Safe);
        };
        return Some(fix(
            "Guard the `include`",
            Safety::Safe,
            vec![written.command.wrap_in_if(written.command, test)],
        ));
    }
    let is_named = |path: &str| file_name(path) == file_name(wanted);
    let generated =
        cx.project.generated.iter().filter(|it| !matches!(it.content, Content::BuildExport));
    let beside = store.file(written.site.file).path.with_file_name(file_name(wanted));
    let source = generated.map(|it| it.path).find(|&it| is_named(store.str(it))).or_else(|| {
        let mut read =
            store.files().map(|it| it.1.model_path).filter(|&it| is_named(store.str(it)));
        read.next().or_else(|| {
            cx.files.kind(&beside).map(|_| store.text(&cx.model.scope.model_path(&beside)))
        })
    });
    match (meant, source) {
        (Some(meant), source) if source.is_none() || is_named(&meant) => {
            let path = from_list_directory(parent(consumer.path), &meant);
            Some(fix(
                format!("Include `{}`", file_name(&meant)),
                Safety::Safe,
                vec![written.replace(&path)],
            ))
        }
        (_, Some(source)) if parent(wanted) == parent(consumer.path) => {
            let edit = InstallRule::of(cx, consumer.config)?
                .add_file(cx, speller(cx, Place::Listfile).argument(source)?)?;
            Some(fix(
                format!("Install `{}`", snippets::escape(file_name(wanted))),
                Safety::Safe,
                vec![edit],
            ))
        }
        _ if prefix::of(cx).is_some() => optional(Safety::Unsafe),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_file_of_the_project_is_installed() {
        let project = package(
            "",
            "LOAD
            include(${CMAKE_CURRENT_LIST_DIR}/Macros.cmake) # here
            #--- Macros.cmake",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "CMakeLists.txt",
            "install(FILES \"${PROJECT_SOURCE_DIR}/Macros.cmake\"",
        );
    }

    #[test]
    fn a_frameworks_versions_are_linked_at_its_top() {
        let project = "add_library(oak oak.c)
            install(TARGETS oak EXPORT Oak)
            install(EXPORT Oak DESTINATION Oak.framework/Resources/CMake)
            install(FILES OakConfig.cmake DESTINATION Oak.framework/Versions/A/Resources/CMake)
            #--- OakConfig.cmake
            include(${CMAKE_CURRENT_LIST_DIR}/Oak.cmake)";
        assert_marked(&RULE, project);
    }

    #[test]
    fn an_installed_directory_has_only_what_its_patterns_let_through() {
        for patterns in ["PATTERN *Extra* EXCLUDE", "FILES_MATCHING REGEX \"Macros[.]cmake$\""] {
            let project = package(
                &format!("install(DIRECTORY cmake/ DESTINATION ${{config_dir}} {patterns})"),
                "include(${CMAKE_CURRENT_LIST_DIR}/OakMacros.cmake)
            include(${CMAKE_CURRENT_LIST_DIR}/OakExtra.cmake) # here
            #--- cmake/OakMacros.cmake
            #--- cmake/OakExtra.cmake",
            );
            assert_marked(&RULE, &project);
        }
    }

    #[test]
    fn the_library_directory_need_not_be_lib() {
        let project =
            package("", "include(${PACKAGE_PREFIX_DIR}/lib/cmake/Oak/OakTargets.cmake) # here");
        assert_marked(&RULE, &project);
        let apart = package("", "LOAD # here")
            .replace("Oak:: DESTINATION ${config_dir}", "Oak:: DESTINATION lib/cmake/Oak");
        assert_marked(&RULE, &apart);
    }

    #[test]
    fn the_name_of_a_components_file_is_misspelt() {
        let code = "add_library(io io.c)
            install(TARGETS io EXPORT io)
            install(EXPORT io FILE Oak-io-targets.cmake DESTINATION ${config_dir})";
        for (name, mark) in [("Oak${part}Targets", " # here"), ("Oak-${part}-targets", "")] {
            let config = format!(
                "foreach(part ${{Oak_FIND_COMPONENTS}})
            include(${{CMAKE_CURRENT_LIST_DIR}}/{name}.cmake){mark}
            endforeach()"
            );
            assert_marked(&RULE, &package(code, &config));
        }
    }
}
