use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, ProblemKind, Site};

use super::{code, spelling};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unknown-command",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A command is called that is not defined, or not yet",
    explanation: "\
CMake stops at a command that it does not know. Often the file that defines it is included under
another option than the one that calls it. Nothing is reported where a package or a file that could
not be read may have defined the command.

The fix includes the standard module that has the command, or corrects a slip in its name.",
    bad: "\
project(pool C)
check_symbol_exists(mmap sys/mman.h HAVE_MMAP)
",
    good: "\
project(pool C)
include(CheckSymbolExists)
check_symbol_exists(mmap sys/mman.h HAVE_MMAP)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for problem in &cx.project.problems {
        let ProblemKind::UnknownCommand(name) = problem.kind else { continue };
        let when = code::plausible(cx, problem.when);
        let Some(step) = store.last_step(problem.origin).filter(|_| cx.possible(when)) else {
            continue;
        };
        let Some(command) = CommandEditor::at(store, step.site) else { continue };
        let site = Site { span: command.syntax().name, ..step.site };
        cx.report(
            report(cx, &store.show(name).to_ascii_lowercase(), when, site, command).at_site(site),
        );
    }
}

fn report(cx: &Context, name: &str, when: Cond, site: Site, command: CommandEditor) -> Report {
    let store = cx.store;
    let error = |problem: &str| {
        Report::error(when, format!("`{name}` {problem}, so CMake stops")).cause(name)
    };
    let fix = |title, edit| {
        (!cx.is_vendored(site)).then(|| Fix { title, safety: Safety::Safe, edits: vec![edit] })
    };
    if let Some(function) = code::called(cx, command) {
        return error("is not defined when it is called")
            .note(
                store.last_step(function.origin).map(|step| step.site),
                "it is defined here, but later or under other settings",
            )
            .help("define it before this call, under all the settings that reach the call");
    }
    if let Some(module) = knowledge::module_defining(name) {
        let line = match module
            .name
            .strip_prefix("Find")
            .filter(|package| knowledge::package(package).is_some())
        {
            Some(package) => format!("find_package({package} REQUIRED)"),
            None => format!("include({})", module.name),
        };
        return error(&format!("needs the module `{}`, which is not loaded here", module.name))
            .help(format!("add `{line}` before it"))
            .fix(fix(format!("Add `{line}`"), command.insert_before(&line)));
    }
    let functions = cx.project.functions.iter().map(|function| store.str(function.name));
    let report = error("is not a command");
    match spelling::meant(name, functions.chain(knowledge::commands().map(|it| it.name))) {
        Some(meant) => report
            .help(format!("write `{meant}`"))
            .fix(fix(format!("Write `{meant}`"), command.rename(meant))),
        None => report.help("include the file, or find the package, that defines it"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn finds_a_definition_under_another_option() {
        assert_marked(
            &RULE,
            r#"option(A "" OFF)
            option(B "" OFF)
            if(A)
              function(tune)
              endfunction()
            endif()
            if(B)
              tune() # here
            endif()
            find_package(Unseen CONFIG REQUIRED)
            unseen_tune()"#,
        );
    }

    #[test]
    fn includes_the_module_or_corrects_the_name() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
        assert_eq!(fixed(&RULE, "MESAGE(a)", "CMakeLists.txt").1, "MESSAGE(a)");
    }
}
