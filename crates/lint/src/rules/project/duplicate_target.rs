use cmakelint_model::ProblemKind;

use super::code;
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
    let mut reports = Vec::new();
    for problem in &cx.project.problems {
        let ProblemKind::DuplicateTarget { name, first } = problem.kind else { continue };
        let when = code::plausible(cx, problem.when);
        if !store.is_known(name) || !cx.possible(when) {
            continue;
        }
        let name = store.show(name);
        let first = store.last_step(first).and_then(|step| code::outermost_site(cx, step));
        let report = Report::error(when, format!("the target `{name}` exists already, so CMake stops"))
            .at(problem.origin, &name)
            .note(first, "it is first made here")
            .help("give the two different names, make the settings exclude each other, or test `if(NOT TARGET)`");
        reports.push((name.into_owned(), report));
    }
    code::report_all(cx, reports);
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::assert_marked;

    #[test]
    fn a_rejected_combination_is_fine() {
        assert_marked(
            &RULE,
            r#"option(A "" OFF)
            add_library(a INTERFACE)
            add_library(b INTERFACE)
            add_library(b INTERFACE) # here
            if(A)
              message(FATAL_ERROR "not yet")
              add_library(a INTERFACE)
            endif()"#,
        );
    }
}
