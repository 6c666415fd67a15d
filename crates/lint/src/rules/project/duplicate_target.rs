use cmakelint_model::{Origin, ProblemKind};

use crate::rules::shared::code;
use crate::rules::shared::settings::{Arising, arising_by_options, report_all};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "duplicate-target",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A target is made twice",
    explanation: "\
Target names are global, and CMake stops when one is made again. This goes unnoticed while the two
commands stand behind options that the author never turns on together.",
    bad: "\
option(WITH_MPI \"\" OFF)
add_library(backend serial.c)
if(WITH_MPI)
  add_library(backend mpi.c)
endif()
",
    good: "\
option(WITH_MPI \"\" OFF)
if(WITH_MPI)
  add_library(backend mpi.c)
else()
  add_library(backend serial.c)
endif()
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    let candidates = cx.project.problems.iter().filter_map(|problem| match problem.kind {
        ProblemKind::DuplicateTarget { name, first } if !is_tolerated_alias(cx, problem.origin) => {
            Some((name, problem.when, (name, first, problem.origin)))
        }
        _ => None,
    });
    let mut reports = Vec::new();
    for Arising { when, found, .. } in arising_by_options(cx, candidates) {
        let (name, first, second) = found[0];
        let name = store.show(name);
        let first = store.last_step(first).and_then(|step| code::outermost_site(cx, step));
        let Some(site) = code::named_at(cx, second, &name) else { continue };
        let report = Report::error(when, format!("the target `{name}` exists already, so CMake stops"))
            .at(second, &name)
            .at_site(site)
            .note(first, "it is first made here")
            .help("give the two different names, make the settings exclude each other, or test `if(NOT TARGET)`");
        reports.push((name.into_owned(), report));
    }
    report_all(cx, reports);
}

/// Before policy CMP0107, an alias silently replaces a target of its name.
fn is_tolerated_alias(cx: &Context, origin: Origin) -> bool {
    let version = cx.project.directories.first().and_then(|top| top.minimum_version);
    version.is_some_and(|it| it.policies < (3, 18))
        && code::storing(cx.store, origin).is_some_and(|it| it.word(1) == "ALIAS")
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::assert_marked;

    #[test]
    fn an_old_alias_and_a_rejected_combination_are_fine() {
        assert_marked(
            &RULE,
            r#"cmake_minimum_required(VERSION 3.14)
            option(A "" OFF)
            add_library(a INTERFACE)
            add_library(a ALIAS a)
            add_library(b INTERFACE)
            add_library(b INTERFACE) # here
            if(A)
              message(FATAL_ERROR "not yet")
              add_library(a INTERFACE)
            endif()"#,
        );
    }

    #[test]
    fn a_find_module_has_made_its_target() {
        let project = |guard: &str| {
            format!(
                "option(BUNDLED \"\" OFF)\nfind_package(ZLIB)\nadd_library(z z.c)
                if({guard})\nadd_library(ZLIB::ZLIB ALIAS z)"
            )
        };
        assert_marked(&RULE, &(project("BUNDLED") + " # here\nendif()"));
        assert_marked(&RULE, &(project("NOT ZLIB_FOUND") + "\nendif()"));
        assert_marked(&RULE, &(project("NOT TARGET ZLIB::ZLIB") + "\nendif()"));
    }
}
