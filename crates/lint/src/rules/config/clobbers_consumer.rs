//! A variable of the consumer's that a config overwrites.

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::snippets::identifier;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge::{is_documented_variable, is_search_choice};
use cmakelint_model::{Cond, Item, Reached, Site, Subject, Test, Value};

use crate::package::consumer::{Consumer, consumers};
use crate::package::settings::plausible;
use crate::package::written::{command_at, last_site};
use crate::package::{fix, listed};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-clobbers-consumer",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A config leaves a variable of CMake's overwritten",
    explanation: "\
A config runs in the consumer's scope. If it sets `BUILD_SHARED_LIBS`, `CMAKE_MODULE_PATH` or
another variable that CMake or its modules document, the consumer's own value is lost for the rest
of its directory.

Adding to a list, giving a default and restoring the value are fine. So are scratch variables, the
package's own, and the results of a search.

The fix gives a recorded value the package's prefix, or adds to the list instead.",
    bad: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
set(CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
",
    good: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
",
    yields_to: &[],
    check: Some(check),
};

/// What CMake itself sets while a config runs.
const SCRATCH: [&str; 5] = [
    "CMAKE_MATCH_",
    "CMAKE_CURRENT_",
    "CMAKE_FIND_PACKAGE_NAME",
    "CMAKE_PARENT_LIST",
    "CMAKE_MINIMUM_REQUIRED",
];

fn check(cx: &mut Context) {
    let store = cx.store;
    for consumer in consumers(cx) {
        let pops =
            consumer.run.reached.iter().any(|it| store.str(it.name) == "cmake_pop_check_state");
        let is_consumers = |name: &str| {
            if pops && name.starts_with("CMAKE_REQUIRED_") {
                return false;
            }
            let is_own = name
                .get(..consumer.name.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(consumer.name));
            is_documented_variable(name) && !SCRATCH.iter().any(|it| name.starts_with(it))
                || is_search_choice(name) && !is_own
        };
        let variables = consumer.variables(cx).filter(|it| is_consumers(it.0));
        let mut lost = Vec::new();
        for (name, value) in variables {
            let kept = kept(cx, name, value);
            let items = value.items().iter().filter(|it| store.is_own(it.origin));
            let mut writes: Vec<_> =
                items.filter_map(|it| Some((last_site(cx, it.origin)?, it.when))).collect();
            if value.items().is_empty() && is_documented_variable(name) {
                writes.extend(removal(cx, consumer, name));
            }
            lost.extend(
                writes.into_iter().map(|(site, when)| (name, site, store.and(when, !kept))),
            );
        }
        for entry in consumer.run.cache.iter().filter(|it| it.forced && store.is_own(it.origin)) {
            let name = Some(store.str(entry.name)).filter(|name| is_consumers(name));
            let when = store.and(entry.when, !kept(cx, store.str(entry.name), &entry.default));
            lost.extend(
                name.zip(last_site(cx, entry.origin)).map(|(name, site)| (name, site, when)),
            );
        }
        lost.retain(|&(name, site, _)| !is_fallback(cx, name, site));
        lost.retain_mut(|(name, _, when)| {
            *when =
                plausible(cx, despite_a_value(cx, name, store.and(*when, consumer.package.found)));
            cx.possible(*when)
        });
        let names = listed(lost.iter().map(|it| it.0));
        for &(name, site, when) in &lost {
            let message = format!(
                "the config overwrites {names}: a consumer's own value is lost after `find_package({})`",
                consumer.name
            );
            let report = Report::warning(when, message)
                .at_site(site)
                .help(format!(
                    "add to `{name}`, restore it, or use a name that starts with the package's"
                ))
                .fix(command_at(cx, site).and_then(|command| repair(consumer, name, command)));
            cx.report(report.cause(consumer.cause(cx)));
        }
    }
}

/// Whether a compiler is set right behind a test that there is none.
fn is_fallback(cx: &Context, name: &str, site: Site) -> bool {
    let test = command_at(cx, site).and_then(|command| command.enclosing().next());
    name.ends_with("_COMPILER")
        && test.is_some_and(|it| it.is("if") && it.words().eq(["NOT", name]))
}

/// The config's last command to empty a variable, with where it runs.
fn removal(cx: &Context, consumer: Consumer, name: &str) -> Option<(Site, Cond)> {
    let is_removal = |it: &&Reached| {
        matches!(cx.store.str(it.name), "unset" | "set")
            && !cx.store.is_in_search(it.call)
            && CommandEditor::at(cx.store, it.site)
                .is_some_and(|it| it.word(0) == name && it.position("CACHE").is_none())
    };
    consumer.run.reached.iter().rfind(is_removal).map(|it| (it.site, it.when))
}

/// Where the consumer's value is still part of a variable.
fn kept(cx: &Context, name: &str, value: &Value) -> Cond {
    let store = cx.store;
    let old = Subject::Consumer(store.text(name));
    let holds_old = |item: &Item| store.opaques(item.text).any(|it| it.subject == old);
    store.logic.any(store.whole(value.items()).into_iter().filter(holds_old).map(|it| it.when))
}

/// `when`, for a consumer that has given the variable a value.
fn despite_a_value(cx: &Context, name: &str, when: Cond) -> Cond {
    let old = Subject::Consumer(cx.store.text(name));
    cx.store.logic.substitute(when, &|atom| {
        let input = cx.store.input(atom).filter(|it| it.about.subject == old)?;
        Some(matches!(input.test, Test::Set | Test::True { .. }))
    })
}

fn repair(consumer: Consumer, name: &str, command: CommandEditor) -> Option<Fix> {
    if !command.is("set") || command.word(0) != name {
        return None;
    }
    let later = || command.file.commands().skip(command.index + 1);
    let is_local = command.position("CACHE").is_none();
    let edits = if name.ends_with("_PATH") && is_local {
        vec![command.append_arguments(format!("${{{name}}}"))]
    } else if !later()
        .any(|it| it.words().any(|word| word.contains(name)) || it.name().starts_with("find_"))
    {
        let own = format!("{}_{}", identifier(consumer.name), name.trim_start_matches("CMAKE_"));
        vec![command.replace_argument(0, own)]
    } else if is_local && command.syntax().parent.is_none() {
        let saved = format!("_{}_{name}", identifier(consumer.name));
        vec![
            command.insert_before(format!("set({saved} ${{{name}}})")),
            command.file.append(format!("set({name} ${{{saved}}})\nunset({saved})")),
        ]
    } else {
        return None;
    };
    Some(fix(format!("Keep the consumer's `{name}`"), Safety::Unsafe, edits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_search_path_keeps_the_consumers_entries() {
        let project = package("", "set(CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR}) # here");
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Unsafe,
            "OakConfig.cmake.in",
            "${CMAKE_CURRENT_LIST_DIR} ${CMAKE_MODULE_PATH})",
        );
    }

    #[test]
    fn defaults_and_restored_values_are_fine() {
        let project = package(
            "",
            "if(NOT CMAKE_CXX_STANDARD)
              set(CMAKE_CXX_STANDARD 17)
            endif()
            set(saved ${CMAKE_MODULE_PATH})
            set(CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
            set(CMAKE_MODULE_PATH ${saved})
            string(APPEND CMAKE_C_FLAGS \" -pthread\")
            include(CMakePushCheckState)
            cmake_push_check_state()
            set(CMAKE_REQUIRED_QUIET ON)
            cmake_pop_check_state()",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn the_cache_a_removal_and_a_modules_choice_count() {
        for config in [
            "set(CMAKE_BUILD_TYPE Release CACHE STRING \"\" FORCE) # here",
            "list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})\nunset(CMAKE_MODULE_PATH) # here",
            "set(Boost_USE_STATIC_LIBS ON) # here",
            "if(NOT DEFINED Boost_USE_STATIC_LIBS)\nset(Boost_USE_STATIC_LIBS ON)\nendif()",
        ] {
            assert_marked(&RULE, &package("", config));
        }
    }

    #[test]
    fn a_compiler_may_be_given_to_those_who_have_none() {
        let config = "if(NOT CMAKE_Fortran_COMPILER)\nset(CMAKE_Fortran_COMPILER f95)\nendif()";
        assert_marked(&RULE, &package("", config));
    }
}
