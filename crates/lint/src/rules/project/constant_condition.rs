use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Site, is_off};
use cmakelint_syntax::{Keyword, Quoting, Span};

use super::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "constant-condition",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A test cannot do what it says",
    explanation: "\
Some tests look right and always give the same answer:

- `if(ENV{X})` reads a CMake variable of that name, not the environment.
- `if(DEFINED $ENV{X})` asks for a variable that is named like the value.
- `if(X-NOTFOUND)` is a false constant, whatever the search for `X` found.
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

pub fn is_comparison(word: &str) -> bool {
    let relation = ["STR", "VERSION_", "PATH_"].iter().find_map(|kind| word.strip_prefix(kind));
    matches!(
        relation.unwrap_or(word),
        "EQUAL" | "LESS" | "LESS_EQUAL" | "GREATER" | "GREATER_EQUAL"
    ) || matches!(word, "MATCHES" | "IN_LIST" | "IS_NEWER_THAN")
}

pub fn is_operator(word: &str) -> bool {
    is_comparison(word)
        || word.starts_with("IS_")
        || matches!(
            word,
            "AND" | "OR" | "NOT" | "COMMAND" | "DEFINED" | "EXISTS" | "POLICY" | "TARGET" | "TEST"
        )
}

fn check(cx: &mut Context) {
    let mut reports = Vec::new();
    for (file, read) in cx.store.files() {
        let is_test = |it: &CommandEditor| {
            matches!(it.syntax().keyword, Keyword::If | Keyword::ElseIf | Keyword::While)
        };
        for command in FileEditor::from(read).commands().filter(is_test) {
            for (index, argument) in command.arguments().iter().enumerate() {
                let Some(Mistake { problem, start, meant }) = mistake(command, index) else {
                    continue;
                };
                let site = Site { file, span: argument.span };
                let span = Span { start: command.arguments()[start].span.start, ..site.span };
                let edits = vec![command.file.replace(span, &meant)];
                let fix = Fix { title: format!("Write `{meant}`"), safety: Safety::Unsafe, edits };
                let report = Report::warning(
                    Cond::TRUE,
                    format!("`{}` {problem}", cx.store.site_text(site)),
                )
                .at_site(site);
                let report = report
                    .help(format!("write `{meant}`"))
                    .fix(code::editable(cx, site).map(|_| fix));
                reports.push((format!("{site:?}"), report));
            }
        }
    }
    code::report_all(cx, reports);
}

struct Mistake {
    problem: &'static str,
    /// The first of the arguments that `meant` stands for.
    start: usize,
    meant: String,
}

fn mistake(command: CommandEditor, index: usize) -> Option<Mistake> {
    let word = command.word(index);
    let quoted = command.arguments()[index].quoting != Quoting::Unquoted;
    if !quoted && !word.contains("ENV{") && !word.ends_with("-NOTFOUND") {
        return None;
    }
    let back = |count: usize| command.word(index.wrapping_sub(count));
    let (before, after) = (back(1), command.word(index + 1));
    let is_operand = is_comparison(&before) || is_comparison(&after);
    let stands_alone = !is_operand && matches!(&*before, "" | "(" | "NOT" | "AND" | "OR");
    let here = |problem, meant| Some(Mistake { problem, start: index, meant });
    if word.starts_with("$ENV{") && word.ends_with('}') && before == "DEFINED" {
        return here(
            "after `DEFINED` asks for a variable that is named like the value",
            word[1..].into(),
        );
    }
    if word.starts_with("ENV{") && word.ends_with('}') && !quoted && before != "DEFINED" {
        let meant = if stands_alone { format!("DEFINED {word}") } else { format!("\"${word}\"") };
        return here("does not read the environment here, so the test ignores it", meant);
    }
    if let Some(variable) = word.strip_suffix("-NOTFOUND").filter(|_| stands_alone && !quoted) {
        let problem = "is always false, whatever was found";
        let variable =
            variable.strip_prefix("${").and_then(|it| it.strip_suffix('}')).unwrap_or(variable);
        return match &*before {
            "NOT" => Some(Mistake { problem, start: index - 1, meant: variable.into() }),
            _ => here(problem, format!("NOT {variable}")),
        };
    }
    let is_constant = is_off(&word)
        || ["1", "ON", "YES", "TRUE", "Y"].iter().any(|it| it.eq_ignore_ascii_case(&word));
    let follows_comparison = stands_alone && before == "OR" && is_comparison(&back(3));
    if quoted
        && follows_comparison
        && !is_constant
        && code::literal(&word).is_some()
        && matches!(&*after, "" | ")" | "OR" | "AND")
    {
        let subject = std::str::from_utf8(command.written(index.wrapping_sub(4))).ok()?;
        return here(
            "is compared with nothing, and so is always false",
            format!("{subject} {} \"{word}\"", back(3)),
        );
    }
    None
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
            elseif(ENV{A} STREQUAL "1") # here
            elseif(X STREQUAL "a" OR "b") # here
            endif()"#,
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
}
