//! A config that cannot be loaded twice.

use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_edit::{Edit, Safety, snippets};
use cmakelint_model::path::file_name;
use cmakelint_model::{Answer, Problem, ProblemKind, Search, Site};
use cmakelint_syntax::Keyword;

use super::error::describe;
use crate::package::consumer::{Consumer, consumers};
use crate::package::settings::{plausible, plausible_ones};
use crate::package::written::{command_at, last_command, last_site};
use crate::package::{fix, listed};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-not-reentrant",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A second `find_package` fails, or lacks targets",
    explanation: "\
A package is often searched twice: by the consumer and by one of its dependencies, or in two
directories. A config that makes a target without `if(NOT TARGET)` then fails. One that remembers
globally that it has run, as `include_guard(GLOBAL)` does, gives a sibling directory no targets,
since imported targets are visible only where they were made.

The fix guards the target, or takes the global guard out.",
    bad: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
add_library(Oak::headers INTERFACE IMPORTED)
",
    good: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
if(NOT TARGET Oak::headers)
  add_library(Oak::headers INTERFACE IMPORTED)
endif()
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for consumer in consumers(cx) {
        if consumer.package.second_problems.is_empty()
            && consumer.package.lost_in_sibling.is_empty()
        {
            continue;
        }
        let (name, works, sources) = (consumer.name, consumer.works(cx), consumer.sources(cx));
        let problems = consumer.package.second_problems.iter().filter_map(|problem| {
            let site = last_site(cx, problem.origin)
                .filter(|it| sources.contains(&it.file) || is_in_module(cx, consumer, *it))?;
            Some((problem, site, store.and(problem.when, works)))
        });
        for (problem, site, when) in plausible_ones(cx, problems.collect(), |it| it.2) {
            let fault = match &problem.kind {
                ProblemKind::DuplicateTarget { name, .. } => {
                    format!("makes the target `{}` again", store.show(*name))
                }
                _ => format!("stops: {}", describe(cx, problem)),
            };
            let report = Report::warning(
                plausible(cx, when),
                format!("a second `find_package({name})` fails, since the config {fault}"),
            )
            .at_site(site)
            .help("guard it with `if(NOT TARGET ...)`")
            .fix(
                guard_target(cx, problem)
                    .map(|edit| fix("Make the target only once", Safety::Safe, vec![edit])),
            );
            cx.report(report.cause(name));
        }
        let lost = &consumer.package.lost_in_sibling;
        let when = plausible(cx, store.and(works, store.logic.any(lost.iter().map(|it| it.1))));
        if !cx.possible(when) {
            continue;
        }
        let targets = listed(lost.iter().map(|it| store.show(it.0)));
        let message = format!(
            "after `find_package({name})` in one directory, the same search in a sibling does not give {targets}: linking fails there"
        );
        let report = Report::warning(when, message)
            .help("test for the targets, and not whether the config has run")
            .cause(name);
        cx.report(match global_guard(cx, consumer, store.str(lost[0].0)) {
            Some((site, edits)) => report
                .at_site(site)
                .fix(edits.map(|edits| fix("Take the global guard out", Safety::Unsafe, edits))),
            None => consumer.locate(cx, report),
        });
    }
}

/// Whether a place is in a Find module that one of the config's own searches runs.
fn is_in_module<'a>(cx: &Context<'a>, consumer: Consumer<'a>, site: Site) -> bool {
    let name = file_name(cx.store.str(cx.store.file(site.file).model_path));
    let runs_it = |it: &&Search| matches!(it.answer, Answer::Module(path) if file_name(cx.store.str(path)) == name);
    consumer.searches(cx).iter().any(runs_it)
}

/// Guards the command that makes a target, and those after it that set the target up.
fn guard_target(cx: &Context, problem: &Problem) -> Option<Edit> {
    let command = last_command(cx, problem.origin).filter(|it| it.name().starts_with("add_"))?;
    let name = command.word(0);
    let sets_up = |it: &CommandEditor| {
        it.syntax().keyword == Keyword::None && it.words().take(2).any(|word| word == name)
    };
    let last = command.file.commands().skip(command.index).take_while(sets_up).last()?;
    Some(command.wrap_in_if(last, [b"NOT TARGET ", command.written(0)].concat()))
}

/// The command by which a config remembers, for all directories, that it has run.
fn global_guard<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    target: &str,
) -> Option<(Site, Option<Vec<Edit>>)> {
    consumer.sources(cx).into_iter().find_map(|file| {
        let commands = || FileEditor::from(cx.store.file(file)).commands();
        let site = |it: CommandEditor| Site { file, span: it.syntax().span };
        if let Some(guard) = commands().find(|it| it.is("include_guard") && it.word(0) == "GLOBAL")
        {
            return Some((site(guard), command_at(cx, site(guard)).map(|it| vec![it.remove()])));
        }
        let remembers = |it: &CommandEditor| {
            it.position("CACHE").is_some() || it.is("set_property") && it.word(0) == "GLOBAL"
        };
        let has_memory = commands().any(|it| remembers(&it));
        let test = commands()
            .find(|it| {
                it.is("if")
                    && (has_memory || it.position("COMMAND").is_some())
                    && it
                        .file
                        .tree
                        .commands
                        .get(it.index + 1)
                        .is_some_and(|_| it.file.command(it.index + 1).is("return"))
            })
            .filter(|it| it.closer().index == it.index + 2);
        match test {
            Some(test) => {
                let block = (test.index..test.index + 3).map(|at| test.file.command(at).remove());
                Some((site(test), command_at(cx, site(test)).map(|_| block.collect())))
            }
            None => {
                let memory = commands().find(remembers)?;
                let test =
                    memory.enclosing().next().filter(|it| it.is("if") && it.word(0) == "NOT");
                let test = test.and_then(|it| command_at(cx, site(it)));
                let edit = test
                    .map(|it| it.replace(format!("if(NOT TARGET {})", snippets::argument(target))));
                Some((site(memory), edit.map(|edit| vec![edit])))
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn the_guard_covers_the_targets_properties() {
        let project = package(
            "",
            "LOAD
            add_library(old INTERFACE IMPORTED) # here
            target_link_libraries(old INTERFACE Oak::oak)",
        );
        assert_marked(&RULE, &project);
        assert_fix(&RULE, &project, Safety::Safe, "OakConfig.cmake.in", "Oak::oak)\nendif()");
    }

    #[test]
    fn a_cached_flag_hides_targets_from_siblings() {
        let project = package(
            "",
            "if(OAK_SEEN) # here
              return()
            endif()
            set(OAK_SEEN ON CACHE INTERNAL \"\")
            LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_dependencys_targets_are_not_promised() {
        let project = package(
            "",
            "if(NOT TARGET Oak::gale)
              find_package(Gale REQUIRED)
              set_property(TARGET Gale::gale PROPERTY SYSTEM ON)
              add_library(Oak::gale INTERFACE IMPORTED GLOBAL)
              target_link_libraries(Oak::gale INTERFACE Gale::gale)
            endif()",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn an_installed_module_runs_twice_too() {
        let project = package(
            "install(FILES FindBrine.cmake DESTINATION ${config_dir})",
            "list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
            find_package(Brine)
            #--- FindBrine.cmake
            add_library(Brine::Brine INTERFACE IMPORTED) # here",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_test_for_the_target_replaces_one_for_a_global_flag() {
        let project = package(
            "",
            "get_property(seen GLOBAL PROPERTY OAK_SEEN)
            if(NOT seen)
              set_property(GLOBAL PROPERTY OAK_SEEN ON)
              LOAD
            endif()",
        );
        assert_fix(
            &RULE,
            &project,
            Safety::Unsafe,
            "OakConfig.cmake.in",
            "if(NOT TARGET Oak::oak)",
        );
    }
}
