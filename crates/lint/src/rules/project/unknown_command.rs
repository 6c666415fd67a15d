use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Function, ProblemKind, Site, Subject, Text, path};
use cmakelint_syntax::Keyword;
use rustc_hash::FxHashMap;

use crate::package::settings::depends_on;
use crate::rules::shared::code;
use crate::rules::shared::settings::{Arising, arising_by_options};
use crate::rules::shared::spelling::{self, Slip};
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

The fix includes the module or the file that has the command, or corrects a slip in its name.",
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
    let undefined = cx.project.problems.iter().filter_map(|problem| match problem.kind {
        ProblemKind::UnknownCommand(name) => {
            Some((name, problem.when, store.last_step(problem.origin)?.site))
        }
        _ => None,
    });
    let candidates =
        undefined.chain(misspelt_builtins(cx)).map(|(name, when, site)| (name, when, (name, site)));
    let candidates =
        candidates.filter(|it| !is_loaded_by_chance(cx, it.0) && !may_be_helper(cx, it.0));
    for Arising { when, found, .. } in arising_by_options(cx, candidates) {
        for (name, site) in found {
            let Some(command) = CommandEditor::at(store, site) else { continue };
            let site = Site { span: command.syntax().name, ..site };
            cx.report(report(cx, &store.show(name), when, site, command).at_site(site));
        }
    }
}

/// Whether the command's module is included where some check fails. Checks are taken to pass, but
/// on no machine do they all.
fn is_loaded_by_chance(cx: &Context, name: Text) -> bool {
    let Some(module) = knowledge::module_defining(cx.store.str(name)) else { return false };
    code::reached(cx, &["include"]).any(|(reached, command)| {
        command.word(0) == module.name
            && depends_on(cx, reached.when, |it| matches!(it, Subject::Machine(_)))
    })
}

/// Whether it is named like a private helper of a module that the project includes: `_<Module>_*`.
fn may_be_helper(cx: &Context, name: Text) -> bool {
    let store = cx.store;
    let Some(rest) = store.str(name).strip_prefix('_') else { return false };
    let owner = rest.trim_start_matches('_').split('_').next().unwrap_or_default();
    let loads = |command: CommandEditor| {
        command.word(0).eq_ignore_ascii_case(owner) && code::standard_module(cx, command).is_some()
    };
    code::reached(cx, &["include"]).any(|(_, command)| loads(command))
}

/// No package defines a near miss of a builtin's long name, whatever else it may define.
fn misspelt_builtins<'a>(cx: &Context<'a>) -> impl Iterator<Item = (Text, Cond, Site)> + use<'a> {
    let store = cx.store;
    let defined = cx.project.functions.iter().map(|function| (function.name, false));
    let mut is_slip: FxHashMap<Text, bool> = defined.collect();
    let slips = cx.project.reached.iter().filter(move |reached| {
        *is_slip.entry(reached.name).or_insert_with(|| {
            let name = store.str(reached.name);
            let is_near = |it: &knowledge::Command| {
                spelling::slip(name, it.name).is_some_and(|slip| slip < Slip::Possible)
            };
            name.contains('_')
                && knowledge::command(name).is_none()
                && knowledge::commands().any(is_near)
                && knowledge::module_defining(name).is_none()
        })
    });
    slips.map(|reached| (reached.name, reached.when, reached.site))
}

/// Includes the file that defines a function, if it does nothing but define some.
fn include_definition(
    cx: &Context,
    function: &Function,
    site: Site,
    call: CommandEditor,
) -> Option<Fix> {
    let store = cx.store;
    let home = code::storing(store, function.origin)?.file;
    let only_defines = home.commands().filter(|it| it.syntax().parent.is_none()).all(|it| {
        use Keyword::{EndFunction, EndMacro, Function, Macro};
        matches!(it.syntax().keyword, Function | EndFunction | Macro | EndMacro)
            || it.is("include_guard")
    });
    let [from, to] = [site, store.last_step(function.origin)?.site]
        .map(|it| store.str(store.file(it.file).model_path));
    let relative = path::relative(path::parent(from), to);
    let is_plain = relative.split('/').all(|name| code::literal(name).is_some() || name == "..");
    let line = format!("include(${{CMAKE_CURRENT_LIST_DIR}}/{relative})");
    (only_defines && is_plain && !code::is_repeated(call) && !cx.is_vendored(site)).then(|| Fix {
        title: format!("Add `{line}`"),
        safety: Safety::Unsafe,
        edits: vec![call.insert_before(line)],
    })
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
            .help("define it before this call, under all the settings that reach the call")
            .fix(include_definition(cx, function, site, command));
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
    use crate::testing::{assert_marked, findings, fixed};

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
    fn a_package_defines_neither_a_slip_nor_what_its_module_lacks() {
        assert_marked(
            &RULE,
            "find_package(ZLIB)
            pkg_check_modules(A a) # here
            find_package(Unseen CONFIG REQUIRED)
            target_link_libaries(a b) # here",
        );
    }

    #[test]
    fn a_module_may_come_with_a_failed_check() {
        assert_marked(
            &RULE,
            "include(CheckIncludeFile)
            check_include_file(arm_neon.h NEON)
            if(NOT NEON)
              include(CheckCCompilerFlag)
            endif()
            check_c_compiler_flag(-Wall ALL)",
        );
    }

    #[test]
    fn includes_the_file_that_defines_it() {
        let project =
            "if(WIN32)\n  include(a.cmake)\nendif()\ntune()\n#--- a.cmake\nmacro(tune)\nendmacro()";
        let text = fixed(&RULE, project, "CMakeLists.txt").1;
        assert!(text.contains("include(${CMAKE_CURRENT_LIST_DIR}/a.cmake)\ntune()"), "{text}");
    }

    #[test]
    fn includes_the_module_or_corrects_the_name() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
        assert_eq!(fixed(&RULE, "MESAGE(a)", "CMakeLists.txt").1, "MESSAGE(a)");
    }

    #[test]
    fn an_option_is_on_only_by_a_true_constant() {
        let swapped = findings(&RULE, "option(A OFF \"Some help\")\nif(A)\nlost()\nendif()");
        assert_eq!(swapped[0].when[0].flag, "-DA=ON");
    }

    #[test]
    fn a_module_defines_its_commands_again() {
        let wrap = "include(GenerateExportHeader)
            macro(generate_export_header)\n_generate_export_header(${ARGN})\nendmacro()";
        assert_marked(
            &RULE,
            &format!(
                "add_library(a a.c)\n{wrap}\n{wrap}\ngenerate_export_header(a)\nlost() # here"
            ),
        );
    }

    #[test]
    fn spares_a_modules_private_helper() {
        assert_marked(
            &RULE,
            "find_package(CUDAToolkit REQUIRED)
            _CUDAToolkit_find_and_add_import_lib(nvfatbin)",
        );
    }
}
