//! Whatever else stops a config.

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::path::parent;
use cmakelint_model::{Answer, Cond, Problem, ProblemKind, Reached, Site, Subject};

use super::absolute_path::is_baked;
use super::destination_mismatch::misplaced;
use super::missing_init::INIT_COMMANDS;
use crate::package::consumer::{Consumer, consumers};
use crate::package::insertion::include_macro;
use crate::package::installs::exports_nothing;
use crate::package::paths::from_list_directory;
use crate::package::settings::{plausible, plausible_ones};
use crate::package::written::{Written, command_at, last_command, last_site};
use crate::package::{fix, prefix};
use crate::rules::export::missing_file::missing_files;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-error",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A config fails for its consumers in some other way",
    explanation: "\
The config is run as a consumer would run it, under each setting of the producer's. This rule
reports what stops it and no other rule explains: a command whose module is not included, arguments
that an empty substitution has broken, a target that is not there, a path that `set_and_check` does
not find. It also reports a config that demands the CMake version of the machine that built it.

A config that stops on purpose, because of what the consumer asks for, is fine.

The fix includes the module of a command, quotes an empty operand, or lowers the version.",
    bad: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
find_dependency(ZLIB)
",
    good: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
include(CMakeFindDependencyMacro)
find_dependency(ZLIB)
",
    yields_to: &[
        "config-absolute-path",
        "config-broken-include",
        "config-missing-init",
        "config-not-reentrant",
        "config-undefined-variable",
    ],
    check: Some(check),
};

fn check(cx: &mut Context) {
    for consumer in consumers(cx) {
        // What goes wrong after the first fault may only follow from it.
        let mut earlier = explained(cx, consumer);
        let mut first = Vec::new();
        for problem in &consumer.run.problems {
            let site = last_site(cx, problem.origin).filter(|_| is_mine(cx, consumer, problem));
            // A file that was not read may have made what the config looks for before it stops.
            let is_stop = matches!(problem.kind, ProblemKind::Fatal(_));
            let unread = cx.store.and(is_stop.into(), consumer.run.blind);
            let when =
                || cx.store.logic.all([problem.when, consumer.config.when, !earlier, !unread]);
            first.extend(site.map(|site| (problem, site, when())));
            earlier = cx.store.or(earlier, problem.when);
        }
        for (problem, site, when) in plausible_ones(cx, first, |it| it.2) {
            let message = format!(
                "`find_package({})` fails in the config: {}",
                consumer.name,
                describe(cx, problem)
            );
            let (help, fix) = remedy(cx, consumer, problem, site);
            cx.report(
                Report::error(plausible(cx, when), message)
                    .at_site(site)
                    .help(help)
                    .fix(fix)
                    .cause(consumer.cause(cx)),
            );
        }
        check_version(cx, consumer);
        check_policy_version(cx, consumer);
    }
}

/// Where another rule has the cause of a failure.
fn explained<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Cond {
    let absent = consumer
        .run
        .searches
        .iter()
        .filter(|it| it.answer == Answer::Missing && it.required.is_some());
    let is_misplaced = misplaced(cx, consumer);
    let has_lost_files = !missing_files(cx, consumer).is_empty();
    cx.store.logic.any(absent.map(|it| it.when).chain([
        is_misplaced,
        has_lost_files.into(),
        exports_nothing(cx),
    ]))
}

fn is_mine(cx: &Context, consumer: Consumer, problem: &Problem) -> bool {
    let store = cx.store;
    let is_mine = match problem.kind {
        ProblemKind::Syntax(_) | ProblemKind::UnloadedTarget(_) => false,
        ProblemKind::UnknownCommand(name) => !INIT_COMMANDS.contains(&store.str(name)),
        ProblemKind::MissingFile { command, path } => {
            store.str(command) != "include"
                && store.is_known(path)
                && !is_baked(cx, store.str(path))
                && cx.project.blind.is_false()
        }
        // A stop that rests on the consumer or on its machine is deliberate.
        ProblemKind::Fatal(_) => {
            tests_the_package(cx, problem)
                && store.logic.inputs(store.logic.given(problem.when, consumer.config.when)).all(
                    |atom| {
                        store
                            .input(atom)
                            .is_some_and(|it| matches!(it.about.subject, Subject::Cache(_)))
                    },
                )
        }
        _ => true,
    };
    // An installed dependency that finds itself incomplete stops this package too.
    let is_passed_on = prefix::of(cx).is_some() && matches!(problem.kind, ProblemKind::Fatal(_));
    is_mine && (is_passed_on || store.is_own(problem.origin))
}

/// Whether the innermost test around a problem is about what was built or installed.
fn tests_the_package(cx: &Context, problem: &Problem) -> bool {
    let test = last_command(cx, problem.origin).and_then(|command| command.enclosing().next());
    test.is_some_and(|test| {
        let is_about = |word: &str| word.contains('@') || matches!(word, "EXISTS" | "TARGET");
        test.words().any(|it| is_about(&it))
            && !test.words().any(|it| {
                it.replace("CMAKE_CURRENT_LIST_", "").contains("CMAKE_") || it.contains("_FIND_")
            })
    })
}

/// A problem as a clause.
pub fn describe(cx: &Context, problem: &Problem) -> String {
    let show = |text| cx.store.show(text);
    match &problem.kind {
        ProblemKind::Syntax(kind) => kind.to_string(),
        ProblemKind::UnknownCommand(name) => {
            format!("the command `{}` is not defined", show(*name))
        }
        ProblemKind::UnknownTarget(name) | ProblemKind::UnloadedTarget(name) => {
            format!("there is no target `{}`", show(*name))
        }
        ProblemKind::DuplicateTarget { name, .. } => {
            format!("the target `{}` is made twice", show(*name))
        }
        ProblemKind::Refused(reason) => reason.clone(),
        ProblemKind::MixedSignatures { target, .. } => {
            format!("`{}` is linked both with keywords and without", show(*target))
        }
        ProblemKind::MissingFile { command, path } => {
            format!("`{}` does not find `{}`", show(*command), show(*path))
        }
        ProblemKind::Fatal(message) => format!(
            "it says \"{}\"",
            show(*message).split_whitespace().collect::<Vec<_>>().join(" ")
        ),
    }
}

fn remedy<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    problem: &Problem,
    site: Site,
) -> (String, Option<Fix>) {
    let command = command_at(cx, site).filter(|_| consumer.sources(cx).contains(&site.file));
    match problem.kind {
        ProblemKind::UnknownCommand(name) => {
            let Some(module) = knowledge::module_defining(cx.store.str(name)).map(|it| it.name)
            else {
                return (
                    "define it in the config, or in a file that the config includes".into(),
                    None,
                );
            };
            let code =
                match module.strip_prefix("Find").filter(|it| knowledge::package(it).is_some()) {
                    Some(package) => format!("find_package({package} QUIET)"),
                    None => format!("include({module})"),
                };
            let edit = command.and_then(|it| match it.is("find_dependency") {
                true => include_macro(it),
                false => Some(it.insert_before(&code)),
            });
            (
                format!("write `{code}` before it"),
                edit.map(|edit| fix(format!("Add `{code}`"), Safety::Safe, vec![edit])),
            )
        }
        ProblemKind::MissingFile { path, .. } => {
            let edit = Written::at(cx, site).zip(prefix::moved(cx, cx.store.str(path))).map(
                |(written, moved)| {
                    written.replace(&from_list_directory(parent(consumer.path), &moved))
                },
            );
            let unchecked = command
                .filter(|it| it.is("set_and_check"))
                .map(|it| fix("Do without the check", Safety::Unsafe, vec![it.rename("set")]));
            (
                "install it, or correct the path".into(),
                edit.map(|edit| fix("Correct the path", Safety::Safe, vec![edit])).or(unchecked),
            )
        }
        ProblemKind::UnknownTarget(name) => {
            let name = cx.store.str(name);
            let mut names = consumer.targets().into_iter().map(|it| cx.store.str(it.name));
            let meant = names.find(|it| it.rsplit_once("::").is_some_and(|it| it.1 == name));
            let edit = command
                .and(Written::at(cx, site))
                .zip(meant)
                .map(|(written, meant)| written.replace(meant));
            (
                "load the target first, and call it by its exported name".into(),
                edit.map(|edit| fix("Use the exported name", Safety::Safe, vec![edit])),
            )
        }
        ProblemKind::Refused(_) => (
            "check what is substituted here, and quote what may be empty".into(),
            command.and_then(quote_operands),
        ),
        _ => {
            ("make the config work under these settings, or reject them in the build".into(), None)
        }
    }
}

/// Quotes the substitutions in a test, so that an empty one leaves an operand.
fn quote_operands(command: CommandEditor) -> Option<Fix> {
    let is_bare =
        |&at: &usize| command.written(at).starts_with(b"@") && command.written(at).ends_with(b"@");
    let quote = |at| command.replace_argument(at, [b"\"", command.written(at), b"\""].concat());
    let edits: Vec<_> = (0..command.arguments().len()).filter(is_bare).map(quote).collect();
    let is_test = command.is("if") || command.is("elseif");
    (is_test && !edits.is_empty()).then(|| fix("Quote the substitutions", Safety::Safe, edits))
}

fn check_version<'a>(cx: &mut Context<'a>, consumer: Consumer<'a>) {
    for file in consumer.configured(cx) {
        for (name, site, _) in file.substitutions(cx) {
            let is_version = matches!(name, "CMAKE_VERSION" | "CMAKE_MINOR_VERSION");
            let demands = |it: &Written| {
                let compares =
                    it.command.word(0) == "CMAKE_VERSION" && it.command.word(1) == "VERSION_LESS";
                let stops = || {
                    it.command
                        .file
                        .commands()
                        .nth(it.command.index + 1)
                        .is_some_and(|it| it.position("FATAL_ERROR").is_some())
                };
                it.command.is("cmake_minimum_required")
                    || it.command.is("cmake_policy")
                    || compares && stops()
            };
            let Some(written) = Written::at(cx, site)
                .filter(|it| is_version && demands(it) && !it.text().contains("..."))
            else {
                continue;
            };
            let (major, minor) = cx.project.oldest_cmake();
            let edit = written.replace(&format!("{major}.{minor}"));
            let report = Report::warning(file.when, "the config demands the CMake version that built it: consumers with an older one fail")
                .at_site(site)
                .help(format!("demand the project's own minimum, {major}.{minor}"))
                .fix(fix("Demand the project's minimum", Safety::Unsafe, vec![edit]));
            cx.report(report.cause(consumer.cause(cx)));
        }
    }
}

/// Reports a config that asks for policies which CMake 4 no longer has.
fn check_policy_version<'a>(cx: &mut Context<'a>, consumer: Consumer<'a>) {
    let store = cx.store;
    let sets = |it: &&Reached| {
        matches!(store.str(it.name), "cmake_minimum_required" | "cmake_policy")
            && !store.is_in_search(it.call)
    };
    for reached in consumer.run.reached.iter().filter(sets) {
        let Some(command) = command_at(cx, reached.site).filter(|it| it.word(0) == "VERSION")
        else {
            continue;
        };
        let version = command.word(1);
        let mut numbers =
            version.rsplit("...").next().unwrap_or_default().split('.').map(str::parse::<u16>);
        let (Some(Ok(major)), Some(Ok(minor))) = (numbers.next(), numbers.next()) else { continue };
        if (major, minor) >= (3, 5) || prefix::of(cx).is_some() {
            continue;
        }
        let minimum = version.split("...").next().unwrap_or_default();
        let edit = command.replace_argument(1, format!("{minimum}...3.10"));
        let message = format!(
            "the config asks for the policies of CMake {major}.{minor}: `find_package({})` fails with CMake 4",
            consumer.name
        );
        let report = Report::warning(plausible(cx, reached.when), message)
            .at_site(reached.site)
            .help("give a range that ends at 3.10 or later")
            .fix(fix("Accept newer policies", Safety::Unsafe, vec![edit]));
        cx.report(report.cause(consumer.cause(cx)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn an_empty_substitution_breaks_a_test() {
        let project = package(
            "option(FAST \"\" OFF)
            if(FAST)
              set(MODE fast)
            endif()",
            "if(@MODE@ STREQUAL fast) # here
            endif()",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "OakConfig.cmake.in",
            "if(\"@MODE@\" STREQUAL fast)",
        );
    }

    #[test]
    fn a_find_module_has_private_commands() {
        for call in ["_CUDAToolkit_find_and_add_import_lib(cufilt)", "_oak_helper() # here"] {
            let config = format!("find_package(CUDAToolkit REQUIRED)\n{call}");
            assert_marked(&RULE, &package("", &config));
        }
    }

    #[test]
    fn the_builders_version_is_too_much() {
        let project = package("", "cmake_minimum_required(VERSION @CMAKE_VERSION@) # here");
        assert_marked(&RULE, &project);
        assert_fix(&RULE, &project, Safety::Unsafe, "OakConfig.cmake.in", "VERSION 3.21)");
    }

    #[test]
    fn a_deliberate_stop_is_fine() {
        let project = package(
            "",
            "if(NOT Oak_FIND_COMPONENTS)
              message(FATAL_ERROR \"Name a component\")
            endif()",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_build_that_exports_nothing_has_no_consumers() {
        let project = "option(INSTALL_LIBRARY \"\" ON)
            add_library(oak oak.c)
            if(INSTALL_LIBRARY)
              install(TARGETS oak EXPORT Oak)
            endif()
            install(EXPORT Oak DESTINATION lib/cmake/Oak)
            install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
            #--- OakConfig.cmake
            include(${CMAKE_CURRENT_LIST_DIR}/Oak.cmake)
            get_target_property(Oak_KIND oak TYPE)";
        assert_marked(&RULE, project);
    }

    #[test]
    fn a_version_file_is_run_without_a_version() {
        let project = package(
            "install(FILES OakConfigVersion.cmake DESTINATION ${config_dir})",
            "#--- OakConfigVersion.cmake
            string(REPLACE . - wanted ${PACKAGE_FIND_VERSION}) # here",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn policies_must_be_ones_that_cmake_still_has() {
        assert_marked(&RULE, &package("", "cmake_policy(VERSION 2.8) # here"));
        assert_marked(&RULE, &package("", "cmake_policy(VERSION 2.8...3.20)"));
    }

    #[test]
    fn a_file_of_another_package_may_avert_a_stop() {
        let config = "include(${Elm_DIR}/ElmTargets.cmake)
            if(NOT TARGET elm)
              message(FATAL_ERROR \"Elm is missing\")
            endif()";
        assert_marked(&RULE, &package("", &format!("find_package(Elm)\n{config}")));
    }

    #[test]
    fn an_installed_config_stops_for_a_path_that_is_not_there() {
        assert_marked(
            &RULE,
            "#--- lib/cmake/Oak/OakConfig.cmake
            if(NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/data)
              message(FATAL_ERROR \"no data\") # here
            endif()",
        );
    }
}
