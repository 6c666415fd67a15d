use std::path::Path;
use std::sync::Arc;

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, ProblemKind, Site, Source, SourceFile};
use cmakelint_syntax::{Dialect, Error, ErrorKind};

use crate::{Context, Finding, Group, Location, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "syntax-error",
    group: Group::Default,
    severity: Severity::Error,
    summary: "CMake cannot parse a file, or its blocks do not match",
    explanation: "\
CMake reads a file only when a setting reaches it, so a syntax error behind an option can go
unnoticed. The analysis carries on after the error, and reports nothing else about the command.

The fix gives a block the closer of its own kind. It is unsafe, because the block may be meant
to end elsewhere.",
    bad: "\
if(WIN32)
  message(STATUS \"Windows\")
",
    good: "\
if(WIN32)
  message(STATUS \"Windows\")
endif()
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    for (file, read) in cx.store.files() {
        for error in errors(read) {
            let site = Site { file, span: error.span };
            let report = Report::error(Cond::TRUE, error.kind.to_string()).at_site(site);
            cx.report(report.fix(fix(cx, site, &error.kind)));
        }
    }
    for problem in cx.builds().flat_map(|build| &build.problems) {
        if let (ProblemKind::Syntax(kind), Some(step)) =
            (&problem.kind, cx.store.last_step(problem.origin))
        {
            cx.report(Report::error(problem.when, kind.to_string()).at_site(step.site));
        }
    }
}

fn fix(cx: &Context, site: Site, error: &ErrorKind) -> Option<Fix> {
    let ErrorKind::WrongCloser(block) = error else { return None };
    let edits = vec![CommandEditor::at(cx.store, site)?.replace(format!("end{block}()"))];
    Some(Fix { title: format!("Write `end{block}()`"), safety: Safety::Unsafe, edits })
}

/// Of a template, only those that no substitution can mend.
fn errors(file: &SourceFile) -> impl Iterator<Item = &Error> {
    let (bytes, is_listfile) = (&file.source.bytes, file.dialect == Dialect::Listfile);
    let is_lone = |at: usize| bytes.get(at + 1) != Some(&b'\n');
    let may_have_any = is_listfile || memchr::memchr_iter(b'\r', bytes).any(is_lone);
    let errors = may_have_any.then(|| &file.tree().errors).into_iter().flatten();
    let errors = errors.filter(move |it| is_listfile || it.kind == ErrorKind::LoneCarriageReturn);
    errors.take(if is_listfile { usize::MAX } else { 1 })
}

/// The findings in one file, which need no evaluation.
pub fn in_file(path: &Path, source: &Arc<Source>) -> Vec<Finding> {
    let finding = |error: &Error| {
        let location = Location { path: path.into(), span: error.span, source: source.clone() };
        Finding::new(&RULE, location, error.kind.to_string())
    };
    source.tree().errors.iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{assert_marked, findings, fixed};

    #[test]
    fn finds_errors_behind_options_and_in_references() {
        assert_marked(
            &RULE,
            "option(EXTRA \"\" OFF)
            if(EXTRA)
              include(extra.cmake)
              message(\"${name\") # here
            endif()
            #--- extra.cmake
            endforeach() # here",
        );
    }

    #[test]
    fn finds_lone_carriage_returns_in_a_template() {
        let project = "option(A \"\" ON)
            configure_file(in.cmake.in PConfig.cmake @ONLY)
            install(FILES ${CMAKE_BINARY_DIR}/PConfig.cmake DESTINATION lib/cmake/P)
            #--- in.cmake.in\nset(P_A @A@)\rset(P_B 1)\r";
        let found = findings(&RULE, project);
        assert!(found.len() == 1 && found[0].message.contains("carriage return"), "{found:?}");
    }

    #[test]
    fn corrects_a_closer() {
        let text = fixed(&RULE, "FOREACH(a b)\nENDIF(a)\n", "CMakeLists.txt").1;
        assert_eq!(text, "FOREACH(a b)\nENDFOREACH()\n");
    }
}
