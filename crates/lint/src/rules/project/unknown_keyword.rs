use cmakelint_edit::Safety;
use cmakelint_edit::command::CommandEditor;
use cmakelint_model::{Arity, Stray};

use super::{code, spelling};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unknown-keyword",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A call passes a near miss of one of the function's keywords",
    explanation: "\
`cmake_parse_arguments` takes a misspelt keyword, and all its values, for more values of the keyword
before it, or leaves them unparsed. The function then silently does without them.

Nothing is reported if the function reads its unparsed arguments, hands its arguments on, or knows
the word in another way.

The fix corrects the keyword. It is unsafe, because the values then take effect.",
    bad: "\
function(configure target)
  cmake_parse_arguments(arg \"\" \"\" \"DEFINITIONS\" ${ARGN})
  target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
endfunction()
add_library(pool pool.c)
configure(pool DEFINITION POOL_SIZE=8)
",
    good: "\
function(configure target)
  cmake_parse_arguments(arg \"\" \"\" \"DEFINITIONS\" ${ARGN})
  target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
endfunction()
add_library(pool pool.c)
configure(pool DEFINITIONS POOL_SIZE=8)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    for stray in &cx.project.strays {
        report(cx, stray).into_iter().for_each(|report| _ = cx.report(report));
    }
}

fn report(cx: &Context, stray: &Stray) -> Option<Report> {
    let store = cx.store;
    let (function, word) = (&cx.project.functions[stray.function], store.str(stray.item.text));
    let keywords = || function.keywords.iter().map(|keyword| store.str(keyword.0));
    let meant = spelling::meant(word, keywords())
        .or_else(|| keywords().find(|it| is_other_number(word, it) || is_other_number(it, word)))?;
    let site = cx.written(stray.item.origin, word)?.site;
    let call = CommandEditor::at(store, site)?;
    let index =
        call.argument_at(site.span).filter(|&index| call.written(index) == word.as_bytes())?;
    let takes_one = |keyword| function.keywords.contains(&(keyword, Arity::One));
    let is_first_value = stray.after.is_some_and(|after| {
        takes_one(after) || index > 0 && call.word(index - 1) == store.str(after)
    });
    let is_callers =
        code::called(cx, call).is_some_and(|caller| code::has_keyword(store, caller, word));
    if is_first_value
        || is_callers
        || code::has_keyword(store, function, word)
        || is_used(cx, stray, word)
    {
        return None;
    }
    let fate = match stray.after {
        Some(after) => format!("become values of `{}`", store.show(after)),
        None => "are ignored".into(),
    };
    let message = format!(
        "`{}` has no keyword `{word}`, so it and its values {fate}",
        store.show(function.name)
    );
    let report = Report::warning(stray.item.when, message).at_site(site).note(
        store.last_step(function.origin).map(|step| step.site),
        format!("its keyword is `{meant}`"),
    );
    Some(report.help(format!("write `{meant}`")).fix(code::respell(
        cx,
        site,
        word,
        meant,
        Safety::Unsafe,
    )))
}

/// Whether `plural` is `singular` in the plural, as `LIBRARIES` is of `LIBRARY`.
fn is_other_number(singular: &str, plural: &str) -> bool {
    singular.strip_suffix('Y').is_some_and(|stem| plural.strip_suffix("IES") == Some(stem))
        || plural.strip_suffix('S') == Some(singular)
}

/// Whether the function may do something with the word after all.
fn is_used(cx: &Context, stray: &Stray, word: &str) -> bool {
    let store = cx.store;
    code::body(store, &cx.project.functions[stray.function]).any(|command| {
        let has = |part: &str| command.words().any(|it| it.contains(part));
        let reads_rest = has("_UNPARSED_ARGUMENTS")
            || !command.is("cmake_parse_arguments") && (has("ARGN") || has("{ARGV}"));
        stray.after.is_none() && reads_rest
            || command.position(word).is_some()
            || code::called(cx, command)
                .is_some_and(|callee| code::has_keyword(store, callee, word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn tells_keywords_from_values() {
        assert_marked(
            &RULE,
            r#"function(f)
              cmake_parse_arguments(arg "SHARED" "TYPE" "SOURCES;LIBRARIES" ${ARGN})
            endfunction()
            function(g)
              cmake_parse_arguments(arg "DEBUG" "" "" ${ARGN})
              add_definitions(${arg_UNPARSED_ARGUMENTS})
            endfunction()
            f(SOURCES a.c LIBRARY m) # here
            f(TYPE SHARE)
            g(NDEBUG)"#,
        );
    }

    #[test]
    fn corrects_the_keyword() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
