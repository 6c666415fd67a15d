use std::path::Path;
use std::sync::Arc;

use cmakelint_model::{Cond, ProblemKind, Site, Source};
use cmakelint_syntax::Dialect;

use crate::{Context, Finding, Group, Location, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "syntax-error",
    group: Group::Default,
    severity: Severity::Error,
    summary: "CMake cannot parse a file, or its blocks do not match",
    explanation: "\
CMake reads a file only when a setting reaches it, so a syntax error behind an option can go
unnoticed. The analysis carries on after the error, and reports nothing else about the command.",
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
    for (file, read) in cx.store.files().filter(|(_, read)| read.dialect == Dialect::Listfile) {
        for error in &read.tree().errors {
            cx.report(
                Report::error(Cond::TRUE, error.kind.to_string())
                    .at_site(Site { file, span: error.span }),
            );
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

/// The findings in one file, which need no evaluation.
pub fn in_file(path: &Path, source: &Arc<Source>) -> Vec<Finding> {
    let finding = |error: &cmakelint_syntax::Error| {
        let location = Location { path: path.into(), span: error.span, source: source.clone() };
        Finding::new(&RULE, location, error.kind.to_string())
    };
    source.tree().errors.iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::assert_marked;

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
}
