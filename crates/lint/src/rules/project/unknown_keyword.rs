use cmakelint_edit::Safety;
use cmakelint_edit::command::CommandEditor;
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Arity, Stray};
use rustc_hash::FxHashMap;

use crate::rules::shared::{code, spelling};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unknown-keyword",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A call passes a near miss of one of the function's keywords",
    explanation: "\
`cmake_parse_arguments` takes a misspelt keyword, and all its values, for more values of the keyword
before it, or leaves them unparsed. The function then silently does without them. Another usual name
for a list, such as `DEPENDS` for `DEPENDS_ON` or `LIBS` for `LIBRARIES`, counts as a misspelling.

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

/// The names that wrappers have for the usual lists.
const SYNONYMS: [&[&str]; 8] = [
    &["DEFINITIONS", "DEFINES", "DEFS"],
    &["DEPENDENCIES", "DEPENDS", "DEPS"],
    &["DIRECTORIES", "DIRS"],
    &["HEADERS", "HDRS"],
    &["INCLUDES", "INCLUDE"],
    &["LIBRARIES", "LIBS"],
    &["OPTIONS", "OPTS"],
    &["SOURCES", "SRCS"],
];

fn check(cx: &mut Context) {
    let mut is_near = FxHashMap::default();
    for stray in &cx.project.strays {
        let key = (stray.function, stray.item.text);
        if !*is_near.entry(key).or_insert_with(|| meant(cx, stray).is_some()) {
            continue;
        }
        report(cx, stray).into_iter().for_each(|report| _ = cx.report(report));
    }
}

fn report(cx: &Context, stray: &Stray) -> Option<Report> {
    let store = cx.store;
    let (function, word) = (&cx.project.functions[stray.function], store.str(stray.item.text));
    let meant = meant(cx, stray)?;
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
    let is_flag =
        store.existing(meant).is_some_and(|it| function.keywords.contains(&(it, Arity::Flag)));
    let is_last_value = stray.after.is_some_and(|after| !takes_one(after))
        && (index + 1 == call.arguments().len()
            || code::has_keyword(store, function, &call.word(index + 1)))
        && code::called(cx, call).is_some();
    if is_first_value
        || is_last_value && !is_flag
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

/// The keyword that a word is a slip for, or says in other words.
fn meant<'a>(cx: &Context<'a>, stray: &Stray) -> Option<&'a str> {
    let (store, word) = (cx.store, cx.store.str(stray.item.text));
    let keywords =
        || cx.project.functions[stray.function].keywords.iter().map(|it| store.str(it.0));
    let written = nouns(word);
    let is_about_list = written.iter().any(|noun| SYNONYMS.iter().any(|it| it[0] == *noun));
    let in_other_words = keywords().filter(|keyword| {
        is_other_number(word, keyword)
            || is_other_number(keyword, word)
            || is_about_list && written.iter().all(|noun| nouns(keyword).contains(noun))
    });
    spelling::meant(word, keywords()).or_else(|| in_other_words.min_by_key(|it| nouns(it).len()))
}

/// The words of a keyword, each as the first of its synonyms.
fn nouns(keyword: &str) -> Vec<&str> {
    let usual = |word| SYNONYMS.iter().find(|it| it.contains(&word)).map_or(word, |it| it[0]);
    keyword.split('_').map(usual).collect()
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
        let only_looks = ["cmake_parse_arguments", "if", "message"].iter().any(|it| command.is(it));
        let reads_rest =
            has("_UNPARSED_ARGUMENTS") || !only_looks && (has("ARGN") || has("{ARGV}"));
        let is_builtins = || {
            let keywords = knowledge::command(&command.name()).map_or(&[][..], |it| it.keywords);
            keywords.iter().any(|it| it.0 == word)
        };
        stray.after.map_or(reads_rest, |it| has(&format!("_{}}}", store.str(it))) && is_builtins())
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
            f(SRCS a.c) # here
            f(TYPE SHARE)
            f(LIBRARIES m SOURCE)
            f(LIBRARIES m SHARD) # here
            g(NDEBUG)"#,
        );
    }

    #[test]
    fn corrects_the_keyword() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
