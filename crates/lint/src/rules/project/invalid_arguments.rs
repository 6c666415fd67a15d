use std::collections::BTreeSet;

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Installed, Origin, Problem, ProblemKind, Setting, Site, Text};
use cmakelint_syntax::Quoting;
use rustc_hash::FxHashMap;

use super::expressions;
use crate::rules::shared::condition::is_comparison;
use crate::rules::shared::settings::{Arising, arising_by_options, by_options, with_known_values};
use crate::rules::shared::{code, spelling};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-arguments",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A builtin command refuses its arguments",
    explanation: "\
An unquoted `${X}` that is empty is no argument at all, so `if(${X} STREQUAL a)` and
`string(REPLACE a b out ${X})` stop CMake under the settings that leave `X` unset. CMake also refuses
`target_link_libraries` with and without keywords on one target, an unknown generator expression, one whose
condition is not 0 or 1, a malformed regular expression, and `install(EXPORT)` of an empty set.

The fix adds the quotes, adds `PUBLIC`, which is what the plain signature means, or corrects the
expression or the keyword.",
    bad: "\
option(WITH_SIMD \"\" OFF)
if(WITH_SIMD)
  set(width wide)
endif()
if(${width} STREQUAL \"wide\")
endif()
",
    good: "\
option(WITH_SIMD \"\" OFF)
if(WITH_SIMD)
  set(width wide)
endif()
if(\"${width}\" STREQUAL \"wide\")
endif()
",
    yields_to: &["misspelt-variable"],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    let candidates = cx.project.problems.iter().filter(|problem| {
        matches!(problem.kind, ProblemKind::Refused(_) | ProblemKind::MixedSignatures { .. })
    });
    let candidates =
        candidates.filter_map(|it| Some((store.last_step(it.origin)?.site, it.when, it)));
    for Arising { when, found, .. } in arising_by_options(cx, candidates) {
        let problem = Problem { when, ..found[0].clone() };
        let report = match &problem.kind {
            ProblemKind::MixedSignatures { target, other } => mixed(cx, &problem, *target, *other),
            ProblemKind::Refused(reason) => refused(cx, &problem, reason),
            _ => None,
        };
        if let Some(report) = report {
            cx.report(report);
        }
    }
    expressions::check(cx);
    unknown_forms(cx);
    empty_exports(cx);
}

/// Reports an `install(EXPORT)` of a set that no target is put into.
fn empty_exports(cx: &mut Context) {
    let (store, project) = (cx.store, cx.project);
    if project.exports.iter().any(|set| !store.is_known(set.name)) {
        return;
    }
    let filled: FxHashMap<_, _> =
        project.exports.iter().map(|set| (set.name, set.filled(store))).collect();
    let exports_any = store.logic.any(filled.values().copied());
    let candidates = project.installs.iter().filter_map(|install| {
        let Installed::Export { set, .. } = install.what else { return None };
        let empty = !filled.get(&set).copied().unwrap_or(Cond::FALSE);
        let when = store.logic.all([install.when, empty, !project.blind]);
        // Whoever turns off every library expects no package.
        let is_default = store.logic.holds(when, &Setting::default());
        let when = store.and(when, store.or(exports_any, is_default.into()));
        store.is_known(set).then_some((set, when, (set, install.origin)))
    });
    for Arising { when, found, .. } in arising_by_options(cx, candidates) {
        let (name, origin) = (store.show(found[0].0), found[0].1);
        let message = format!(
            "no target is put into the export set `{name}`, so CMake refuses to install it"
        );
        let report = Report::error(when, message).at(origin, &name).cause("empty export");
        cx.report(
            report
                .help("install the set only under the settings that fill it, or correct its name"),
        );
    }
}

/// The evaluator passes over the forms of these commands that it does not know.
fn unknown_forms(cx: &mut Context) {
    for (reached, command) in code::reached(cx, &["file", "install"]) {
        let Some(fix) = respelt_form(cx, command, reached.site) else { continue };
        let message =
            format!("`{}` has no form `{}`, so CMake stops", command.name(), command.word(0));
        let report = Report::error(by_options(cx, reached.when), message).at_site(reached.site);
        cx.report(report.fix(fix));
    }
}

/// The fix for a first word that is a slip for one of the builtin's keywords.
fn respelt_form(cx: &Context, command: CommandEditor, site: Site) -> Option<Fix> {
    let (word, keywords) = (command.word(0), knowledge::command(&command.name())?.keywords);
    if keywords.iter().any(|it| it.0 == word) || code::called(cx, command).is_some() {
        return None;
    }
    let meant = spelling::meant(code::literal(&word)?, keywords.iter().map(|it| it.0))?;
    let site = Site { span: command.arguments()[0].span, ..site };
    code::respell(cx, site, &word, meant, Safety::Safe)
}

fn refused(cx: &Context, problem: &Problem, reason: &str) -> Option<Report> {
    let store = cx.store;
    let when = by_options(cx, with_known_values(cx, problem.when, problem.origin));
    let step = store.last_step(problem.origin)?;
    let command = CommandEditor::at(store, step.site)?;
    let references: Vec<usize> =
        (0..command.arguments().len()).filter(|&index| may_vanish(command, index)).collect();
    let is_unset = |&index: &usize| {
        let reads =
            cx.project.unset_reads.iter().filter(|read| {
                command.word(index).contains(&format!("{{{}}}", store.str(read.text)))
            });
        reads.into_iter().any(|read| !store.logic.disjoint(when, read.when))
    };
    let unset: Vec<usize> = references.iter().copied().filter(is_unset).collect();
    let takes_empty = matches!(
        &*command.name(),
        "if" | "elseif"
            | "while"
            | "string"
            | "set_target_properties"
            | "get_filename_component"
            | "file"
            | "list"
    );
    let is_about_count = ["argument", "operand", "condition", "needs", "requires", "no value"]
        .iter()
        .any(|word| reason.contains(word));
    let empty = if unset.is_empty() && is_about_count { references } else { unset };
    let mut report =
        Report::error(when, format!("`{}` refuses its arguments: {reason}", command.name()))
            .at_site(step.site);
    if let Some(call) = code::own_site(cx, step)
        .filter(|&site| site != step.site)
        .or_else(|| code::outermost_site(cx, step).filter(|&site| site != step.site))
    {
        report = report.note(call, "by way of this call");
    }
    if matches!(&*command.name(), "list" | "string" | "cmake_path")
        && let Some(fix) = respelt_form(cx, command, step.site)
    {
        return Some(report.fix(fix));
    }
    let Some(&first) = empty.first().filter(|_| takes_empty) else { return Some(report) };
    let edits = empty.iter().map(|&index| {
        command.replace_argument(index, [b"\"", command.written(index), b"\""].concat())
    });
    // Quotes also keep a list in one piece, and keep `if` from taking the value for a variable's name.
    let takes_one_text = command.is("string")
        && command.arguments().len() == 3
        && matches!(&*command.word(0), "TOUPPER" | "TOLOWER" | "STRIP" | "LENGTH");
    let fix = Fix {
        title: "Quote what may be empty".into(),
        safety: if takes_one_text { Safety::Safe } else { Safety::Unsafe },
        edits: edits.collect(),
    };
    let help =
        format!("an empty `{0}` is no argument at all: write `\"{0}\"`", command.word(first));
    Some(report.help(help).fix(fix))
}

/// Whether an argument is a bare reference in a place that needs a value.
fn may_vanish(command: CommandEditor, index: usize) -> bool {
    let word = command.word(index);
    let is_reference = command.arguments()[index].quoting == Quoting::Unquoted
        && word.starts_with('$')
        && word.ends_with('}');
    let is_name = command.position("PROPERTIES").is_some_and(|keyword| index < keyword);
    let is_condition = matches!(&*command.name(), "if" | "elseif" | "while");
    let compares = |index: usize| is_comparison(&command.word(index));
    is_reference
        && !is_name
        && (!is_condition || compares(index + 1) || index.checked_sub(1).is_some_and(compares))
}

fn mixed(cx: &Context, problem: &Problem, target: Text, other: Origin) -> Option<Report> {
    let store = cx.store;
    let (mut plain, mut keyword) =
        (store.last_step(problem.origin)?.site, store.last_step(other)?.site);
    if CommandEditor::at(store, keyword).is_some_and(code::is_plain_link) {
        (plain, keyword) = (keyword, plain);
    }
    let sites = cx
        .project
        .resolve(target)
        .flat_map(|(target, _)| code::plain_links(cx, target))
        .chain([plain]);
    let commands: BTreeSet<Site> = sites
        .filter_map(|site| Some(Site { span: store.command_at(site)?.0.span, ..site }))
        .collect();
    let edits = commands.iter().map(|&site| {
        Some(
            CommandEditor::at(cx.store, site)
                .filter(|it| code::is_plain_link(*it))?
                .insert_arguments(1, "PUBLIC"),
        )
    });
    // In a wrapper, the call may serve other targets that use no keywords.
    let is_repeated = |site| CommandEditor::at(store, site).is_some_and(code::is_repeated);
    let safety =
        if commands.iter().copied().any(is_repeated) { Safety::Unsafe } else { Safety::Safe };
    let fix = edits.collect::<Option<_>>().map(|edits| Fix {
        title: "Add `PUBLIC`".into(),
        safety,
        edits,
    });
    let message = format!(
        "`target_link_libraries` is used on `{}` both with and without a keyword, so CMake stops",
        store.show(target)
    );
    let report = Report::error(problem.when, message);
    let report = match is_repeated(plain) && !is_repeated(keyword) {
        true => report.at_site(keyword).note(plain, "this call has no keyword"),
        false => report.at_site(plain).note(keyword, "this call has a keyword"),
    };
    Some(report.help("add `PRIVATE` or `PUBLIC` to the call that has none").fix(fix))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn finds_each_kind() {
        assert_marked(
            &RULE,
            r#"set(empty "")
            string(REPLACE a b out ${empty}) # here
            string(REGEX MATCH "(" out a) # here
            add_library(a a.c)
            target_compile_options(a PRIVATE $<$<COMPILE_LANGAUGE:C>:-g>) # here
            target_link_libraries(a m) # here
            target_link_libraries(a PRIVATE dl)"#,
        );
    }

    #[test]
    fn the_build_type_is_undefined_until_a_language_is_enabled() {
        const DEFAULT: &str = "if(NOT DEFINED CMAKE_BUILD_TYPE)
            set(CMAKE_BUILD_TYPE Release CACHE STRING \"\")
            endif()";
        const TEST: &str = "if(${CMAKE_BUILD_TYPE} STREQUAL Debug)";
        assert_marked(&RULE, &format!("{DEFAULT}\nproject(p C)\n{TEST}\nendif()"));
        assert_marked(&RULE, &format!("project(p C)\n{DEFAULT}\n{TEST} # here\nendif()"));
    }

    #[test]
    fn turns_an_option_into_a_condition() {
        let project = "option(A \"\" ON)\nadd_library(a a.c)\ntarget_link_libraries(a $<${A}:m>)";
        let expected = project.replace("${A}", "$<BOOL:${A}>");
        assert_eq!(fixed(&RULE, project, "CMakeLists.txt"), (Safety::Safe, expected));
    }

    #[test]
    fn quotes_and_adds_the_keyword() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
        let project =
            "add_library(a a.c)\ntarget_link_libraries(a PRIVATE dl)\ntarget_link_libraries(a m)";
        let expected = project.replace("(a m)", "(a PUBLIC m)");
        assert_eq!(fixed(&RULE, project, "CMakeLists.txt"), (Safety::Safe, expected));
    }

    #[test]
    fn finds_what_else_cmake_refuses() {
        for code in [
            "target_compile_options(a PRIVATE $<$<NOT:${A}>:-g>)",
            "target_compile_options(a PRIVATE $<IF:${A},-g,-O2>)",
            "target_compile_options(a PRIVATE $<IF:$<CONFIG:Debug>,-g>)",
            "target_compile_options(a PRIVATE $<${empty}:-g>)",
            "set_property(SOURCE a.c PROPERTY COMPILE_OPTIONS $<$<COMPILER_ID:GNU>:-g>)",
            "set_target_properties(p::a PROPERTIES FOLDER x)",
            "set_target_properties(a PROPERTY FOLDER x)",
            "install(TARGET a DESTINATION lib)",
        ] {
            let head =
                "option(A \"\" ON)\nset(empty \"\")\nadd_library(a a.c)\nadd_library(p::a ALIAS a)";
            assert_marked(&RULE, &format!("{head}\n{code} # here"));
        }
        assert_eq!(fixed(&RULE, "list(APEND a b)", "CMakeLists.txt").1, "list(APPEND a b)");
    }

    #[test]
    fn nothing_follows_from_a_refused_command() {
        assert_marked(
            &RULE,
            "set(path \"\")
            get_filename_component(path ${path} DIRECTORY) # here
            get_filename_component(path ${path} DIRECTORY)",
        );
    }

    #[test]
    fn the_byte_order_is_a_number_and_a_found_path_may_match() {
        assert_marked(
            &RULE,
            "include(TestBigEndian)
            test_big_endian(big)
            string(TOUPPER ${big} order)
            find_library(python python3.11 REQUIRED)
            if(python MATCHES \"python([23]).\")
              set(major ${CMAKE_MATCH_1})
            endif()
            string(TOUPPER ${major} major)",
        );
    }

    #[test]
    fn an_export_set_needs_a_target() {
        assert_marked(
            &RULE,
            "option(WITH_C \"\" OFF)
            add_library(a INTERFACE)
            if(WITH_C)
              install(TARGETS a EXPORT c)
              install(EXPORT c DESTINATION here)
            endif()
            install(EXPORT c DESTINATION there) # here",
        );
    }

    #[test]
    fn a_user_may_turn_off_all_that_is_exported() {
        assert_marked(
            &RULE,
            "option(WITH_A \"\" ON)
            add_library(a INTERFACE)
            if(WITH_A)
              install(TARGETS a EXPORT e)
            endif()
            install(EXPORT e DESTINATION there)",
        );
    }
}
