use std::borrow::Cow;
use std::ops::RangeInclusive;

use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{COMPILER, Cond, PLATFORM, Site, Subject, is_off};
use cmakelint_syntax::{Keyword, Quoting, Span};

use crate::rules::shared::code::unreferenced;
use crate::rules::shared::condition::{is_comparison, is_operator, opens_test};
use crate::rules::shared::{code, settings};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "constant-condition",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A test cannot do what it says",
    explanation: "\
Some tests look right and always give the same answer:

- `if(ENV{X})` reads a CMake variable of that name, not the environment.
- `if(DEFINED $ENV{X})` and `if(DEFINED ${X})` ask for a variable that is named like the value.
- `if(EXISTS X)` looks for a file named `X`, and `EQUAL` is false for any text that is no number.
- `if($<CONFIG:Debug>)` sees the text of a generator expression, not its value.
- `CMAKE_SYSTEM_NAME` is never `linux`, nor a compiler's identity `gnu`.
- `if(X-NOTFOUND)` is a false constant, whatever the search for `X` found.
- A search always defines `X`, and never as plain `NOTFOUND`, so neither `if(DEFINED X)` nor
  `if(X STREQUAL NOTFOUND)` tells what it found.
- In a macro, the parameters and `ARGN` are no variables, so `if(ARGN)` does not see them.
- `if(\"X\")` tests the string and not the variable.
- In `if(X STREQUAL \"a\" OR \"b\")`, the lone string is compared with nothing.

The fix writes the test that was meant. It is unsafe, because the branch then starts to run.",
    bad: "\
find_path(SDK_DIR sdk.h)
if(SDK_DIR-NOTFOUND)
  message(FATAL_ERROR \"The SDK is missing\")
endif()
",
    good: "\
find_path(SDK_DIR sdk.h)
if(NOT SDK_DIR)
  message(FATAL_ERROR \"The SDK is missing\")
endif()
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let mut reports = Vec::new();
    for (file, read) in cx.store.files() {
        let is_test = |it: &CommandEditor| {
            matches!(it.syntax().keyword, Keyword::If | Keyword::ElseIf | Keyword::While)
        };
        for command in FileEditor::from(read).commands().filter(is_test) {
            for (index, argument) in command.arguments().iter().enumerate() {
                let Some(Mistake { problem, arguments, meant }) = mistake(cx, command, index)
                else {
                    continue;
                };
                let site = Site { file, span: argument.span };
                let [first, last] =
                    [*arguments.start(), *arguments.end()].map(|it| command.arguments()[it].span);
                let span = Span { start: first.start, end: last.end };
                let edits = vec![command.file.replace(span, &meant)];
                let fix = Fix { title: format!("Write `{meant}`"), safety: Safety::Unsafe, edits };
                let report = Report::warning(
                    Cond::TRUE,
                    format!("`{}` {problem}", cx.store.site_text(site)),
                )
                .at_site(site);
                let report = report
                    .help(format!("write `{meant}`"))
                    .fix(command.syntax().complete.then_some(fix));
                reports.push((format!("{site:?}"), report));
            }
        }
    }
    settings::report_all(cx, reports);
}

struct Mistake {
    problem: &'static str,
    /// Those that `meant` stands for.
    arguments: RangeInclusive<usize>,
    meant: String,
}

/// An argument of a test.
#[derive(Clone, Copy)]
struct Operand<'a> {
    command: CommandEditor<'a>,
    index: usize,
}

impl<'a> Operand<'a> {
    /// The word that lies so far from it, or the empty one.
    fn word(self, offset: isize) -> Cow<'a, str> {
        self.command.word(self.index.wrapping_add_signed(offset))
    }

    fn is_quoted(self) -> bool {
        self.command.arguments()[self.index].quoting != Quoting::Unquoted
    }

    fn stands_alone(self) -> bool {
        opens_test(&self.word(-1)) && !is_comparison(&self.word(1))
    }

    fn for_it(self, problem: &'static str, meant: String) -> Mistake {
        Mistake { problem, arguments: self.index..=self.index, meant }
    }

    /// Has the test that starts so many words before it ask whether `variable` is `found`.
    fn for_test(
        self,
        before: usize,
        problem: &'static str,
        variable: &str,
        found: bool,
    ) -> Mistake {
        let start = self.index - before;
        let is_negated = self.command.word(start.wrapping_sub(1)) == "NOT";
        let meant = if found == is_negated { format!("NOT {variable}") } else { variable.into() };
        Mistake { problem, arguments: start - usize::from(is_negated)..=self.index, meant }
    }
}

fn mistake(cx: &Context, command: CommandEditor, index: usize) -> Option<Mistake> {
    let operand = Operand { command, index };
    let word = operand.word(0);
    let mistake = environment(operand, &word).or_else(|| search_result(cx, operand, &word));
    let mistake = mistake.or_else(|| expression(operand, &word));
    let mistake = mistake.or_else(|| identity(cx, operand, &word));
    mistake.or_else(|| name_or_value(cx, operand, &word)).or_else(|| {
        if operand.is_quoted() {
            lone_string(cx, operand, &word)
        } else {
            macro_argument(cx, operand, &word)
        }
    })
}

fn environment(operand: Operand, word: &str) -> Option<Mistake> {
    let is_reference = word.strip_suffix('}')?.starts_with("$ENV{");
    if operand.word(-1) == "DEFINED" {
        let problem = "after `DEFINED` asks for a variable that is named like the value";
        return is_reference.then(|| operand.for_it(problem, word[1..].into()));
    }
    let is_bare = word.starts_with("ENV{") || word.starts_with("CACHE{");
    (is_bare && !operand.is_quoted()).then(|| {
        let meant =
            if operand.stands_alone() { format!("DEFINED {word}") } else { format!("\"${word}\"") };
        operand.for_it("is only the name of a CMake variable here, so the test ignores it", meant)
    })
}

fn expression(operand: Operand, word: &str) -> Option<Mistake> {
    let (name, value) = word.strip_prefix("$<")?.strip_suffix('>')?.split_once(':')?;
    let meant = match name {
        "BOOL" => unreferenced(value).into(),
        "CONFIG" => format!("CMAKE_BUILD_TYPE STREQUAL \"{}\"", code::literal(value)?),
        "PLATFORM_ID" => format!("CMAKE_SYSTEM_NAME STREQUAL \"{}\"", code::literal(value)?),
        _ if name.ends_with("_COMPILER_ID") => {
            format!("CMAKE_{name} STREQUAL \"{}\"", code::literal(value)?)
        }
        _ => return None,
    };
    let problem = "is not evaluated until after configuring, so here it is always false";
    operand.stands_alone().then(|| operand.for_it(problem, meant))
}

/// A compiler's or a platform's name in the wrong case.
fn identity(cx: &Context, operand: Operand, word: &str) -> Option<Mistake> {
    let (store, subject) = (cx.store, (operand.word(-1) == "STREQUAL").then(|| operand.word(-2))?);
    let variable = match unreferenced(&subject) {
        PLATFORM => PLATFORM,
        COMPILER | "CMAKE_C_COMPILER_ID" => COMPILER,
        _ => return None,
    };
    let names = store.values_of(Subject::Toolchain(store.text(variable))).into_iter();
    let meant = names.map(|name| store.str(name.0)).find(|name| name.eq_ignore_ascii_case(word))?;
    let problem = "is not how CMake spells that name, so the two are never equal";
    let is_wrong = operand.command.position(meant).is_none()
        && (operand.is_quoted() || !word.contains(char::is_uppercase));
    is_wrong.then(|| operand.for_it(problem, format!("\"{meant}\"")))
}

/// Whether a command leaves `<variable>-NOTFOUND` if it finds nothing.
fn searches(command: CommandEditor, variable: &str) -> bool {
    ["find_file", "find_library", "find_path", "find_program", "get_target_property"]
        .iter()
        .any(|it| command.is(it))
        && command.word(0) == variable
}

/// Whether the last command above the test that names a variable is a search for it.
fn was_searched(test: CommandEditor, variable: &str) -> bool {
    let mut earlier = (0..test.index).rev().map(|index| test.file.command(index));
    let last =
        earlier.find(|it| it.syntax().keyword == Keyword::None && it.position(variable).is_some());
    last.is_some_and(|it| searches(it, variable) && it.syntax().parent == test.syntax().parent)
}

fn search_result(cx: &Context, operand: Operand, word: &str) -> Option<Mistake> {
    let Operand { command, .. } = operand;
    let Some(stem) = word.strip_suffix("NOTFOUND") else {
        let follows_search =
            || command.index > 0 && searches(command.file.command(command.index - 1), word);
        let problem = "is defined after the search, whatever was found";
        return (operand.word(-1) == "DEFINED" && follows_search())
            .then(|| operand.for_test(1, problem, word, true));
    };
    let named = unreferenced(stem.trim_end_matches(['-', '_']));
    if operand.word(-1) == "STREQUAL" {
        let subject = operand.word(-2);
        let variable = code::literal(unreferenced(&subject))?;
        let is_wrong = word != format!("{variable}-NOTFOUND")
            && !word.contains('$')
            && was_searched(command, variable);
        let problem = "is not what a failed search leaves, so the two are never equal";
        return is_wrong.then(|| operand.for_test(2, problem, variable, false));
    }
    let is_false =
        stem.ends_with('-') || code::assignment(cx, word).is_none() && was_searched(command, named);
    (is_false && operand.stands_alone() && !operand.is_quoted())
        .then(|| operand.for_test(0, "is always false, whatever was found", named, false))
}

/// A variable's name where the test takes a value, or the other way round.
fn name_or_value(cx: &Context, operand: Operand, word: &str) -> Option<Mistake> {
    let (store, name) = (cx.store, code::literal(unreferenced(word))?);
    // What users give or a search finds is never the name of another variable.
    let is_given = || {
        let declared = cx.project.cache.iter().map(|entry| entry.name);
        declared
            .chain(cx.project.finds.iter().map(|it| it.variable))
            .any(|it| store.str(it) == name)
    };
    let is_text = |word: &str| {
        code::literal(word).is_some()
            && word.starts_with(char::is_alphabetic)
            && code::assignment(cx, word).is_none()
    };
    let (problem, meant) = match (&*operand.word(-1), name == word) {
        ("DEFINED", false)
            if !code::is_repeated(operand.command)
                && (is_given()
                    || code::assignment(cx, name).is_none()
                        && !name.contains(char::is_lowercase)) =>
        {
            ("after `DEFINED` asks for a variable that is named like the value", name.into())
        }
        ("EXISTS" | "IS_DIRECTORY", true) if is_given() => (
            "is taken for a path and not for a variable, so the test fails",
            format!("\"${{{name}}}\""),
        ),
        ("EQUAL", true) if operand.is_quoted() && is_text(word) => {
            let problem = "is no number, so `EQUAL` is always false";
            let (arguments, meant) =
                (operand.index - 1..=operand.index, format!("STREQUAL \"{word}\""));
            return Some(Mistake { problem, arguments, meant });
        }
        (_, true) if operand.is_quoted() && operand.word(1) == "STREQUAL" && is_given() => {
            let other = Operand { index: operand.index + 2, ..operand };
            let is_literal = code::literal(&other.word(0)).is_some() && other.is_quoted();
            let problem =
                "is a string and not the variable of that name, so the result is always the same";
            (is_literal && quotes_keep_strings(cx)).then_some((problem, name.into()))?
        }
        _ => return None,
    };
    Some(operand.for_it(problem, meant))
}

/// Before policy CMP0054, a quoted word could name a variable too.
fn quotes_keep_strings(cx: &Context) -> bool {
    let version = cx.project.directories.first().and_then(|top| top.minimum_version);
    version.is_none_or(|it| it.policies >= (3, 1))
}

fn lone_string(cx: &Context, operand: Operand, word: &str) -> Option<Mistake> {
    const TRUE: [&str; 4] = ["ON", "YES", "TRUE", "Y"];
    let is_constant = || {
        is_off(word)
            || TRUE.iter().any(|it| it.eq_ignore_ascii_case(word))
            || word.parse::<f64>().is_ok()
    };
    if !operand.stands_alone() || code::literal(word).is_none() || is_constant() {
        return None;
    }
    if operand.word(-1) == "OR" && is_comparison(&operand.word(-3)) {
        let subject =
            std::str::from_utf8(operand.command.written(operand.index.checked_sub(4)?)).ok()?;
        let meant = format!("{subject} {} \"{word}\"", operand.word(-3));
        return Some(operand.for_it("is compared with nothing, and so is always false", meant));
    }
    let problem = "is a string and not the variable of that name, so it is always false";
    code::assignment(cx, word).map(|_| operand.for_it(problem, word.into()))
}

fn macro_argument(cx: &Context, operand: Operand, word: &str) -> Option<Mistake> {
    let is_definition =
        |it: &CommandEditor| matches!(it.syntax().keyword, Keyword::Function | Keyword::Macro);
    let definition = operand.command.enclosing().find(is_definition).filter(|it| it.is("macro"))?;
    let is_variable =
        || cx.store.existing(word).is_some_and(|it| cx.project.assigned.contains_key(&it));
    let is_argument = matches!(word, "ARGC" | "ARGN" | "ARGV")
        || definition.words().skip(1).any(|it| it == word) && !is_operator(word) && !is_variable();
    let problem = "is no variable in a macro, so the test does not see the caller's arguments";
    let meant = match operand.stands_alone() {
        true if word.starts_with("ARG") => format!("(NOT \"${{{word}}}\" STREQUAL \"\")"),
        true => format!("${{{word}}}"),
        false => format!("\"${{{word}}}\""),
    };
    (is_argument && opens_test(&operand.word(-1))).then(|| operand.for_it(problem, meant))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn spares_the_right_forms() {
        assert_marked(
            &RULE,
            r#"if(DEFINED ENV{A} OR "$ENV{A}" OR X STREQUAL X-NOTFOUND)
            elseif(NOT ENV{A}) # here
            elseif(CMAKE_C_COMPILER_ID STREQUAL "gnu") # here
            elseif(X STREQUAL "a" OR "b") # here
            endif()"#,
        );
    }

    #[test]
    fn knows_what_a_search_leaves() {
        assert_marked(
            &RULE,
            r#"find_library(A a)
            if(NOT DEFINED A) # here
            elseif(A STREQUAL A-NOTFOUND)
            endif()
            if("${A}" STREQUAL "NOTFOUND") # here
            endif()
            if(A_NOTFOUND) # here
            endif()
            set(A NOTFOUND)
            if(A STREQUAL NOTFOUND OR DEFINED A)
            endif()"#,
        );
    }

    #[test]
    fn strings_and_macro_arguments_are_no_variables() {
        assert_marked(
            &RULE,
            r#"option(A "" OFF)
            macro(m flag)
              if(flag) # here
              elseif(ARGC GREATER 1) # here
              elseif("A") # here
              elseif(${flag} OR A STREQUAL flag)
              endif()
            endmacro()"#,
        );
    }

    #[test]
    fn writes_what_was_meant() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
        let defined = "if(DEFINED $ENV{A})\nendif()";
        assert_eq!(fixed(&RULE, defined, "CMakeLists.txt").1, defined.replace('$', ""));
        assert_eq!(
            fixed(&RULE, "if(NOT X-NOTFOUND)\nendif()", "CMakeLists.txt").1,
            "if(X)\nendif()"
        );
    }

    #[test]
    fn tells_names_from_values() {
        for test in [
            "DEFINED ${SDK}",
            "$<BOOL:${SDK}>",
            "EXISTS SDK",
            "SDK EQUAL \"none\"",
            "\"SDK\" STREQUAL \"a\"",
        ] {
            let project = format!("set(SDK \"\" CACHE PATH \"\")\nif({test}) # here\nendif()");
            fixed(&RULE, &project, "CMakeLists.txt");
            assert_marked(&RULE, &project);
        }
        assert_marked(&RULE, "set(name SDK)\nif(DEFINED ${name} OR name EQUAL \"1\")\nendif()");
    }

    #[test]
    fn an_operator_is_no_parameter() {
        assert_marked(&RULE, "macro(m TARGET)\nif(TARGET ${TARGET})\nendif()\nendmacro()\nm(a)");
    }
}
