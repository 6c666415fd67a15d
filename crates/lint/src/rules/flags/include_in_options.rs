use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{BUILD_ROOT, SOURCE_ROOT, View, below};
use cmakelint_syntax::FIRST_HOLE;

use super::flag::{Flag, Role};
use super::relocate::{Home, relocate};
use super::scan::{flags, has_any, untaken_flags};
use super::written::{Written, by_place};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "include-in-options",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "An include directory is passed as a compile flag",
    explanation: "\
CMake treats `-I` and `-isystem` among the options or global flags as plain text. The directory is
no usage requirement, is not moved with the package, and if it is relative, is looked for from
wherever the compiler runs. The operand of `-Xassembler` and its like is not reported.

The fix moves it to the include directories. That changes the order in which headers are searched,
so it is safe only for a relative directory in the installed interface, which no consumer finds.",
    bad: "\
add_library(pool pool.c)
target_compile_options(pool PRIVATE -I${CMAKE_CURRENT_SOURCE_DIR}/detail)
",
    good: "\
add_library(pool pool.c)
target_include_directories(pool PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/detail)
",
    yields_to: &["env-unchecked", "export-build-path", "export-absolute-path"],
    check: Some(check),
};

const OPTIONS: [&str; 3] = ["-isystem", "-I", "/I"];

fn check(cx: &mut Context) {
    let store = cx.store;
    let may_include = |text| has_any(store.str(text), &OPTIONS);
    let mut found = flags(cx, Role::COMPILING, may_include);
    found.extend(untaken_flags(cx, "COMPILE_OPTIONS", may_include));
    let needles = |flag: &Flag| match parts(flag) {
        Some((option, _)) if !flag.is_forwarded() => vec![flag.word.into(), option.into()],
        _ => Vec::new(),
    };
    for written in &by_place(cx, found, needles) {
        let flag = written.uses[0];
        let Some((option, directory)) = parts(&flag) else { continue };
        let consequence = match flag.holder.target() {
            _ if is_relative(cx, directory) => "the compiler looks for it from wherever it runs",
            None => "it is no usage requirement, and users of the targets do not get it",
            Some(_) => {
                "CMake neither orders it with the include directories nor moves it with the package"
            }
        };
        let message =
            format!("`{}` is in {}, so {consequence}", flag.shown(store, option), flag.holder);
        let report = Report::warning(written.when, message)
            .at(flag.origin, &written.needle)
            .cause(&written.cause)
            .help("pass the directory to `target_include_directories`");
        cx.report(report.fix(fix(cx, written, option, directory)));
    }
}

/// The option and the directory.
fn parts<'a>(flag: &Flag<'a>) -> Option<(&'static str, &'a str)> {
    let (option, directory) = OPTIONS.into_iter().find_map(|it| Some((it, flag.operand(it)?)))?;
    let is_other_path = option == "/I" && directory.starts_with(char::is_alphabetic);
    // A directory that is declared with `option` has these values in the model, but never in use.
    (!is_other_path && !matches!(directory, "ON" | "OFF")).then_some((option, directory))
}

fn is_relative(cx: &Context, directory: &str) -> bool {
    let settled = cx.store.settled(cx.store.text(directory));
    settled.starts_with(|c: char| c < FIRST_HOLE && (c.is_alphanumeric() || c == '.'))
        && !settled.contains(':')
}

fn fix(cx: &Context, written: &Written, option: &str, directory: &str) -> Option<Fix> {
    let store = cx.store;
    let flag = written.uses[0];
    let exported = written.reaches_users();
    let only_installed = flag.wrapping.one_view && {
        let built =
            store.entries(flag.holder.target()?.property(store, flag.holder.name), View::Build);
        built.iter().all(|entry| !store.str(entry.text).contains(directory))
    };
    let relative = is_relative(cx, directory);
    let in_tree = [SOURCE_ROOT, BUILD_ROOT].iter().any(|root| below(directory, root).is_some());
    let source = store.str(cx.project.directory(flag.holder.directory()).source);
    let in_source = || {
        cx.model.scope.real_path(&format!("{source}/{directory}")).and_then(|it| cx.files.kind(&it))
    };
    let around = match (relative && !only_installed, exported && !flag.wrapping.one_view) {
        (true, _) if in_source().is_none() => return None,
        (true, true) => ("$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/", ">"),
        (true, false) => ("${CMAKE_CURRENT_SOURCE_DIR}/", ""),
        // CMake refuses to export such a directory.
        (false, true) if in_tree => ("$<BUILD_INTERFACE:", ">"),
        (false, _) => ("", ""),
    };
    let system = option == "-isystem";
    let home = Home {
        option,
        target_command: "target_include_directories",
        modifier: if system { "SYSTEM" } else { "" },
        directory_command: Some(if system {
            "include_directories(SYSTEM "
        } else {
            "include_directories("
        }),
        keywords: &["INCLUDE"],
        around,
        safety: if relative && only_installed { Safety::Safe } else { Safety::Unsafe },
    };
    relocate(cx, std::slice::from_ref(written), &home)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, findings, fixed};

    #[test]
    fn finds_global_flags_and_spares_operands() {
        assert_marked(
            &RULE,
            r#"project(p C)
            string(APPEND CMAKE_C_FLAGS " -isystem /sdk") # here
            add_library(a a.c)
            target_compile_options(a PRIVATE /I${CMAKE_SOURCE_DIR}/x) # here
            target_compile_options(a PRIVATE "SHELL:-Xassembler -I/asm" -include /Include/a.h)"#,
        );
    }

    #[test]
    fn keeps_a_source_directory_to_the_build() {
        let project =
            "add_library(a a.c)\ntarget_compile_options(a PUBLIC -I${CMAKE_SOURCE_DIR}/x)\n";
        let expected = "add_library(a a.c)\ntarget_include_directories(a PUBLIC $<BUILD_INTERFACE:${CMAKE_SOURCE_DIR}/x>)\n";
        assert_eq!(fixed(&RULE, project, "CMakeLists.txt"), (Safety::Unsafe, expected.into()));
    }

    #[test]
    fn does_not_cut_into_an_expression() {
        let project =
            "add_library(a a.c)\ntarget_compile_options(a PRIVATE \"-I$<JOIN:/a;/b,;-I>\")";
        assert!(findings(&RULE, project).iter().all(|finding| finding.fix.is_none()));
    }
}
