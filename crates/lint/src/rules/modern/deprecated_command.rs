use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;

use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "deprecated-command",
    group: Group::Modern,
    severity: Severity::Warning,
    summary: "A command or module is deprecated",
    explanation: "\
CMake warns about deprecated commands and modules, and removes them once the project's policy version
is new enough, so they stand in the way of raising it. The fix rewrites the commands that have an
exact replacement.",
    bad: "make_directory(${CMAKE_BINARY_DIR}/out)\n",
    good: "file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/out)\n",
    yields_to: &[],
    check: Some(check),
};

const REPLACEMENTS: [(&str, &str); 17] = [
    ("CMakeParseArguments", "the builtin `cmake_parse_arguments`"),
    ("Dart", "`include(CTest)`"),
    ("FindBoost", "`find_package(Boost CONFIG)`"),
    ("FindCUDA", "`enable_language(CUDA)` and `find_package(CUDAToolkit)`"),
    ("FindPythonInterp", "`find_package(Python COMPONENTS Interpreter)`"),
    ("FindPythonLibs", "`find_package(Python COMPONENTS Development)`"),
    ("GetPrerequisites", "`file(GET_RUNTIME_DEPENDENCIES)`"),
    ("TestBigEndian", "`CMAKE_<LANG>_BYTE_ORDER`"),
    ("UsePkgConfig", "`find_package(PkgConfig)`"),
    ("exec_program", "`execute_process`"),
    ("install_files", "`install(FILES)`"),
    ("install_programs", "`install(PROGRAMS)`"),
    ("install_targets", "`install(TARGETS)`"),
    ("make_directory", "`file(MAKE_DIRECTORY)`"),
    ("remove", "`list(REMOVE_ITEM)`"),
    ("subdirs", "`add_subdirectory`"),
    ("write_file", "`file(WRITE)`"),
];

fn check(cx: &mut Context) {
    let deprecated = knowledge::commands().filter(|it| it.deprecated.is_some()).map(|it| it.name);
    let names: Vec<&str> = deprecated.chain(["include", "find_package"]).collect();
    for (reached, command) in code::reached(cx, &names) {
        let Some((name, (major, minor))) = deprecation(cx, command) else { continue };
        let mut report = Report::warning(
            reached.when,
            format!("`{name}` is deprecated since CMake {major}.{minor}"),
        );
        if let Some((_, replacement)) = REPLACEMENTS.iter().find(|it| it.0 == name) {
            report = report.help(format!("use {replacement}"));
        }
        cx.report(
            report
                .at_site(reached.site)
                .cause(name)
                .fix(CommandEditor::at(cx.store, reached.site).and_then(|it| fix(cx, it, name))),
        );
    }
}

fn deprecation(cx: &Context, command: CommandEditor) -> Option<(&'static str, knowledge::Version)> {
    match code::standard_module(cx, command) {
        Some(module) => Some((module.name, module.deprecated?)),
        None if code::called(cx, command).is_some() => None,
        None => knowledge::command(&command.name()).and_then(|it| Some((it.name, it.deprecated?))),
    }
}

fn fix(cx: &Context, command: CommandEditor, name: &str) -> Option<Fix> {
    let edits = match name {
        "make_directory" => {
            vec![command.rename("file"), command.insert_arguments(0, "MAKE_DIRECTORY")]
        }
        "remove" => vec![command.rename("list"), command.insert_arguments(0, "REMOVE_ITEM")],
        "CMakeParseArguments" if cx.project.oldest_cmake() >= (3, 5) => vec![command.remove()],
        _ => return None,
    };
    Some(Fix { title: format!("Replace `{name}`"), safety: Safety::Safe, edits })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn finds_modules_but_not_configs() {
        assert_marked(&RULE, "find_package(PythonInterp) # here\nfind_package(Boost CONFIG)");
    }

    #[test]
    fn rewrites_the_command() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
