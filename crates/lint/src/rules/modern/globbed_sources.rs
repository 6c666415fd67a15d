use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};

use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "globbed-sources",
    group: Group::Modern,
    severity: Severity::Warning,
    summary: "Sources are collected with a glob",
    explanation: "\
A glob runs when CMake does. After a pull that adds or removes a source, the build goes on with the
old list. `CONFIGURE_DEPENDS` repeats the glob at each build and is not reported; the fix adds it if
the project requires CMake 3.12.",
    bad: "\
cmake_minimum_required(VERSION 3.16)
file(GLOB sources src/*.c)
add_library(pool pool.c ${sources})
",
    good: "\
cmake_minimum_required(VERSION 3.16)
file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(pool pool.c ${sources})
",
    yields_to: &[],
    check: Some(check),
};

const EXTENSIONS: [&str; 12] =
    ["c", "cc", "cpp", "cxx", "c++", "cu", "hip", "f", "f90", "m", "mm", "s"];

fn check(cx: &mut Context) {
    for (reached, command) in
        code::reached(cx, &["file", "aux_source_directory"]).filter(|it| globs_sources(it.1))
    {
        let can_repeat = command.is("file") && cx.project.oldest_cmake() >= (3, 12);
        let fix =
            CommandEditor::at(cx.store, reached.site).filter(|_| can_repeat).map(|command| Fix {
                title: "Add `CONFIGURE_DEPENDS`".into(),
                safety: Safety::Safe,
                edits: vec![command.insert_arguments(2, "CONFIGURE_DEPENDS")],
            });
        let report = Report::warning(
            reached.when,
            "the build does not notice when a source that this glob matches is added or removed",
        );
        cx.report(
            report
                .at_site(reached.site)
                .help("list the sources, or use `file(GLOB ... CONFIGURE_DEPENDS)`")
                .fix(fix),
        );
    }
}

fn globs_sources(command: CommandEditor) -> bool {
    let is_source = |pattern: &str| {
        pattern.rsplit_once('.').is_some_and(|(stem, it)| {
            stem.contains('*') && EXTENSIONS.contains(&&*it.to_ascii_lowercase())
        })
    };
    !command.is("file")
        || command.word(0).starts_with("GLOB")
            && command.position("CONFIGURE_DEPENDS").is_none()
            && command.words().any(|word| is_source(&word))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn other_globs_are_fine() {
        assert_marked(&RULE, "file(GLOB pages *.md)\naux_source_directory(. sources) # here");
    }

    #[test]
    fn repeats_the_glob_at_each_build() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
