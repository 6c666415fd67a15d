use std::collections::BTreeSet;

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Origin, Problem, ProblemKind, Site, Text};
use cmakelint_syntax::{Quoting, Span};
use rustc_hash::FxHashSet;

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
`target_link_libraries` with and without keywords on one target, an unknown generator expression and
a malformed regular expression.

The fix adds the quotes, adds `PUBLIC`, which is what the plain signature means, or corrects the
expression's name.",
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
    unknown_expressions(cx);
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
    let Some(&first) = empty.first().filter(|_| takes_empty) else { return Some(report) };
    let edits = empty.iter().map(|&index| {
        command.replace_argument(index, [b"\"", command.written(index), b"\""].concat())
    });
    // Quotes also keep a list in one piece, and keep `if` from taking the value for a variable's name.
    let fix = Fix {
        title: "Quote what may be empty".into(),
        safety: Safety::Unsafe,
        edits: edits.collect(),
    };
    let help =
        format!("an empty `{0}` is no argument at all: write `\"{0}\"`", command.word(first));
    Some(report.help(help).fix(code::editable(cx, step.site).map(|_| fix)))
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
            code::editable(cx, site)
                .filter(|it| code::is_plain_link(*it))?
                .insert_arguments(1, "PUBLIC"),
        )
    });
    // In a wrapper, the call may serve other targets that use no keywords.
    let is_shared =
        commands.iter().any(|&site| CommandEditor::at(store, site).is_some_and(code::is_repeated));
    let safety = if is_shared { Safety::Unsafe } else { Safety::Safe };
    let fix = edits.collect::<Option<_>>().map(|edits| Fix {
        title: "Add `PUBLIC`".into(),
        safety,
        edits,
    });
    let message = format!(
        "`target_link_libraries` is used on `{}` both with and without a keyword, so CMake stops",
        store.show(target)
    );
    let report = Report::error(problem.when, message)
        .at_site(plain)
        .note(keyword, "this call has a keyword");
    Some(report.help("add `PRIVATE` or `PUBLIC` to this call").fix(fix))
}

fn unknown_expressions(cx: &mut Context) {
    let store = cx.store;
    let unknown = |text| {
        code::expression_names(text).filter(|it| knowledge::generator_expression(it).is_none())
    };
    let (mut fine, mut found) = (FxHashSet::default(), Vec::new());
    for target in &cx.project.targets {
        let items = target.properties.iter().flat_map(|(_, value)| value.items());
        for item in items.filter(|item| store.str(item.text).contains('$')) {
            if fine.contains(&item.text) || unknown(store.str(item.text)).next().is_none() {
                fine.insert(item.text);
                continue;
            }
            for name in unknown(store.str(item.text)) {
                let site = [&format!("$<{name}"), COMPUTED].into_iter().find_map(|needle| {
                    code::narrow(store, cx.written(item.origin, needle)?.site, needle)
                });
                found.extend(
                    site.map(|site| (site, store.and(target.when, item.when), (site, name.into()))),
                );
            }
        }
    }
    let commands = ["add_custom_command", "add_custom_target", "add_test", "file", "install"];
    for (reached, command) in code::reached(cx, &commands) {
        if command.is("file") && command.word(0) != "GENERATE" {
            continue;
        }
        for (word, argument) in command.words().zip(command.arguments()) {
            let names = code::expression_names(&word)
                .filter(|it| knowledge::generator_expression(it).is_none());
            found.extend(names.filter_map(|name| {
                let site = code::narrow(
                    store,
                    Site { span: argument.span, ..reached.site },
                    &format!("$<{name}"),
                )?;
                Some((site, reached.when, (site, name.to_owned())))
            }));
        }
    }
    for Arising { when, found, .. } in arising_by_options(cx, found) {
        let (site, name) = &found[0];
        cx.report(unknown_expression(cx, name, when, *site));
    }
}

/// How an expression starts whose name is a variable's value.
const COMPUTED: &str = "$<${";

fn unknown_expression(cx: &Context, name: &str, when: Cond, site: Site) -> Report {
    let store = cx.store;
    let source = &store.file(site.file).source.bytes[site.span.start as usize..];
    if source.starts_with(COMPUTED.as_bytes()) {
        let end = memchr::memchr(b'}', source).map_or(0, |brace| brace + 1);
        let reference = String::from_utf8_lossy(source.get(2..end).unwrap_or_default());
        let site = Site { span: Span { end: site.span.start + end as u32, ..site.span }, ..site };
        let right = format!("$<BOOL:{reference}>");
        let is_condition = source[end..].starts_with(b":") && reference.matches('{').count() == 1;
        let message = format!(
            "`{reference}` is `{name}` here, but the condition of a generator expression must be 0 or 1, so CMake stops"
        );
        let fix =
            code::respell(cx, site, &reference, &right, Safety::Safe).filter(|_| is_condition);
        return Report::error(when, message)
            .at_site(site)
            .help(format!("write `{right}`"))
            .fix(fix);
    }
    let message = format!("`$<{name}>` is not a generator expression, so CMake stops");
    let report = Report::error(when, message).at_site(site);
    match spelling::meant(name, knowledge::generator_expressions().map(|it| it.0)) {
        Some(meant) => report.help(format!("write `$<{meant}>`")).fix(code::respell(
            cx,
            site,
            name,
            meant,
            Safety::Safe,
        )),
        None => report,
    }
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
}
