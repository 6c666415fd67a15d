use std::collections::BTreeSet;

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Origin, Problem, ProblemKind, Site, Text};
use cmakelint_syntax::Quoting;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{code, spelling};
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

/// A command in a loop may be refused in each round, under ever larger conditions.
const MAX_TRIES: usize = 3;

fn check(cx: &mut Context) {
    let mut tries: FxHashMap<Option<Site>, usize> = FxHashMap::default();
    for problem in &cx.project.problems {
        let tried =
            tries.entry(cx.store.last_step(problem.origin).map(|step| step.site)).or_default();
        let report = match &problem.kind {
            ProblemKind::Refused(reason) if *tried < MAX_TRIES => refused(cx, problem, reason),
            ProblemKind::MixedSignatures { target, other } => mixed(cx, problem, *target, *other),
            _ => continue,
        };
        *tried += 1;
        if let Some(report) = report {
            cx.report(report);
        }
    }
    unknown_expressions(cx);
}

fn refused(cx: &Context, problem: &Problem, reason: &str) -> Option<Report> {
    let store = cx.store;
    let when = Some(code::plausible(cx, code::with_known_values(cx, problem.when, problem.origin)))
        .filter(|&when| cx.possible(when))?;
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
    let is_about_count = ["argument", "operand", "condition", "needs", "requires"]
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
    let is_condition = matches!(&*command.name(), "if" | "elseif" | "while");
    let compares = |index: usize| super::constant_condition::is_comparison(&command.word(index));
    is_reference
        && (!is_condition || compares(index + 1) || index.checked_sub(1).is_some_and(compares))
}

fn mixed(cx: &Context, problem: &Problem, target: Text, other: Origin) -> Option<Report> {
    let store = cx.store;
    let when = Some(code::plausible(cx, problem.when)).filter(|&when| cx.possible(when))?;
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
    let report =
        Report::error(when, message).at_site(plain).note(keyword, "this call has a keyword");
    Some(report.help("add `PRIVATE` or `PUBLIC` to this call").fix(fix))
}

/// The names of the generator expressions in a text, where they are written out.
pub fn expression_names(text: &str) -> impl Iterator<Item = &str> {
    text.split("$<").skip(1).filter_map(|rest| {
        let name = &rest[..rest.find([':', '>'])?];
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        is_name.then_some(name)
    })
}

fn unknown_expressions(cx: &mut Context) {
    let store = cx.store;
    let mut seen = FxHashSet::default();
    for target in &cx.project.targets {
        for item in target.properties.iter().flat_map(|(_, value)| value.items()) {
            let text = store.str(item.text);
            for name in expression_names(if text.contains('$') { text } else { "" }) {
                if knowledge::generator_expression(name).is_none()
                    && seen.insert((item.origin, name))
                {
                    let site = cx.written(item.origin, &format!("$<{name}")).map(|step| step.site);
                    site.into_iter().for_each(|site| {
                        unknown_expression(cx, name, store.and(target.when, item.when), site)
                    });
                }
            }
        }
    }
    for (reached, command) in
        code::reached(cx, &["add_custom_command", "add_custom_target", "add_test", "install"])
    {
        for (word, argument) in command.words().zip(command.arguments()) {
            for name in expression_names(&word)
                .filter(|name| knowledge::generator_expression(name).is_none())
            {
                unknown_expression(
                    cx,
                    name,
                    reached.when,
                    Site { span: argument.span, ..reached.site },
                );
            }
        }
    }
}

fn unknown_expression(cx: &mut Context, name: &str, when: Cond, site: Site) {
    let report = Report::error(
        code::plausible(cx, when),
        format!("`$<{name}>` is not a generator expression, so CMake stops"),
    );
    let mut report =
        report.at_site(code::narrow(cx.store, site, &format!("$<{name}")).unwrap_or(site));
    if let Some(meant) = spelling::meant(name, knowledge::generator_expressions().map(|it| it.0)) {
        let fix =
            code::respell(cx, site, &format!("$<{name}"), &format!("$<{meant}"), Safety::Safe);
        report = report.help(format!("write `$<{meant}>`")).fix(fix);
    }
    cx.report(report);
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
    fn quotes_and_adds_the_keyword() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
        let project =
            "add_library(a a.c)\ntarget_link_libraries(a PRIVATE dl)\ntarget_link_libraries(a m)";
        let expected = project.replace("(a m)", "(a PUBLIC m)");
        assert_eq!(fixed(&RULE, project, "CMakeLists.txt"), (Safety::Safe, expected));
    }
}
