use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_syntax::{Keyword, Span};
use memchr::memmem;

use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "top-source-dir",
    group: Group::Modern,
    severity: Severity::Warning,
    summary: "A library's project finds its files through `CMAKE_SOURCE_DIR`",
    explanation: "\
When another project adds this one with `add_subdirectory` or `FetchContent`, `CMAKE_SOURCE_DIR` is
the other project's root. Comparing it to tell whether the project is at the top is fine, and so is
any use in a project that builds no library.

The fix writes `PROJECT_SOURCE_DIR`, which is safe if there is only one `project` command.",
    bad: "\
project(pool C)
add_library(pool pool.c)
target_include_directories(pool PRIVATE ${CMAKE_SOURCE_DIR}/detail)
",
    good: "\
project(pool C)
add_library(pool pool.c)
target_include_directories(pool PRIVATE ${PROJECT_SOURCE_DIR}/detail)
",
    yields_to: &[],
    check: Some(check),
};

const REFERENCE: &str = "${CMAKE_SOURCE_DIR}";

fn check(cx: &mut Context) {
    let store = cx.store;
    if !cx.project.targets.iter().any(|target| !target.is_imported() && target.is_library()) {
        return;
    }
    let first_project = cx.project.reached.iter().position(|it| store.str(it.name) == "project");
    for (order, reached) in cx.project.reached.iter().enumerate() {
        let Some(site) = code::narrow(store, reached.site, REFERENCE) else { continue };
        let Some(command) = CommandEditor::at(store, site) else { continue };
        let tests_top = |it: CommandEditor| {
            it.words()
                .any(|word| word.contains("CMAKE_SOURCE_DIR") || word.ends_with("IS_TOP_LEVEL"))
        };
        if command.syntax().keyword != Keyword::None
            || command.is("message")
            || command.word(0) == "COMPARE"
            || command.argument_at(site.span).is_none()
            || code::guards(command).any(tests_top)
        {
            continue;
        }
        let right = match first_project {
            Some(first) if first < order => "${PROJECT_SOURCE_DIR}",
            _ => "${CMAKE_CURRENT_SOURCE_DIR}",
        };
        let safety = if cx.project.projects.len() == 1 { Safety::Safe } else { Safety::Unsafe };
        let message =
            "`CMAKE_SOURCE_DIR` is another project's root when this one is added as a subdirectory";
        let report =
            Report::warning(reached.when, message).at_site(site).cause(format!("{:?}", site.file));
        cx.report(
            report
                .help(format!("write `{right}`"))
                .fix(CommandEditor::at(cx.store, site).map(|command| fix(command, right, safety))),
        );
    }
}

fn fix(command: CommandEditor, right: &str, safety: Safety) -> Fix {
    let start = command.syntax().span.start as usize;
    let uses = memmem::find_iter(&command.file.source[command.syntax().span.range()], REFERENCE);
    let spans = uses.map(|at| Span::new(start + at, start + at + REFERENCE.len()));
    let edits = spans.map(|span| command.file.replace(span, right)).collect();
    Fix { title: format!("Write `{right}`"), safety, edits }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn a_test_for_the_top_is_fine() {
        assert_marked(
            &RULE,
            "project(p C)
            add_library(a a.c)
            if(${CMAKE_SOURCE_DIR} STREQUAL ${PROJECT_SOURCE_DIR})
              set(docs ${CMAKE_SOURCE_DIR}/docs)
            endif()
            set(data ${CMAKE_SOURCE_DIR}/data) # here",
        );
    }

    #[test]
    fn uses_the_projects_directory() {
        let twice = |text: &str| text.replace("/detail)", "/detail ${CMAKE_SOURCE_DIR})");
        let expected = twice(RULE.good).replace("CMAKE_SOURCE", "PROJECT_SOURCE");
        assert_eq!(fixed(&RULE, &twice(RULE.bad), "CMakeLists.txt").1, expected);
    }
}
