use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Site, Store, Subject, Text};
use cmakelint_syntax::Keyword;

use crate::rules::project::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "hip-platform-dispatch",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A branch over `HIP_PLATFORM` forgets a platform",
    explanation: "\
`HIP_PLATFORM` is `amd`, `nvidia` or `spirv`; `hcc` and `nvcc` are the old names of the first two.
If the branches of a test each set a variable or make a target, and none runs for some platform, the
build goes on without it and fails later, or for its consumers.

A test with an `else()`, and a platform that the project rejects elsewhere, are fine.

The fix adds today's name beside an old one, and stops with an error for the platforms that are left.",
    bad: "\
find_package(hip REQUIRED)
if(HIP_PLATFORM STREQUAL \"amd\")
  set(backend amd.cpp)
elseif(HIP_PLATFORM STREQUAL \"nvcc\")
  set(backend nvidia.cpp)
endif()
add_library(kernels kernels.cpp ${backend})
",
    good: "\
find_package(hip REQUIRED)
if(HIP_PLATFORM STREQUAL \"amd\")
  set(backend amd.cpp)
elseif(HIP_PLATFORM STREQUAL \"nvidia\")
  set(backend nvidia.cpp)
else()
  message(FATAL_ERROR \"Unsupported HIP_PLATFORM: ${HIP_PLATFORM}\")
endif()
add_library(kernels kernels.cpp ${backend})
",
    yields_to: &[],
    check: Some(check),
};

const VARIABLE: &str = "HIP_PLATFORM";
/// Each platform, and its old name.
const PLATFORMS: [(&str, Option<&str>); 3] =
    [("amd", Some("hcc")), ("nvidia", Some("nvcc")), ("spirv", None)];

/// Where `HIP_PLATFORM` is `name`. `None` if it is no input of the project.
pub fn platform_is(store: &Store, name: &str) -> Option<Cond> {
    let values = store.values_of(Subject::Cache(store.existing(VARIABLE)?));
    values.iter().find(|value| store.str(value.0) == name).map(|value| value.1)
}

/// The platforms that a branch is for, as it writes them. `None` if it tests anything else.
fn tested(branch: CommandEditor) -> Option<Vec<String>> {
    let words: Vec<_> =
        branch.words().filter(|word| !matches!(&**word, "(" | ")" | "OR")).collect();
    let tests = words.chunks(3).map(|test| match test {
        [left, operator, right] if matches!(&**operator, "STREQUAL" | "MATCHES") => {
            let is_variable =
                |word: &str| word.trim_start_matches("${").trim_end_matches('}') == VARIABLE;
            is_variable(left)
                .then_some(right)
                .or(is_variable(right).then_some(left))
                .map(|it| it.to_string())
        }
        _ => None,
    });
    tests.collect::<Option<Vec<_>>>().filter(|tests| !tests.is_empty())
}

/// Whether a command runs only for some platforms.
pub fn is_dispatched(command: CommandEditor) -> bool {
    command.enclosing().any(|branch| tested(branch).is_some())
}

/// Whether a command is in the last of several branches over the platform, with no `else()`.
pub fn is_in_open_dispatch(command: CommandEditor) -> bool {
    let is_last =
        |branch: CommandEditor| branch.file.command(branch.syntax().body_end as usize).is("endif");
    let mut branches = command.enclosing().filter(|it| it.is("elseif") && tested(*it).is_some());
    branches.any(|it| (it.syntax().body_end as usize) < it.file.tree.commands.len() && is_last(it))
}

fn check(cx: &mut Context) {
    let store = cx.store;
    if store.existing(VARIABLE).is_none() {
        return;
    }
    for (reached, opener) in code::reached(cx, &["if"]).filter(|it| tested(it.1).is_some()) {
        let branches: Vec<_> =
            opener.file.tree.branches(opener.index).map(|it| opener.file.command(it)).collect();
        let Some(handled) = branches.iter().map(|&it| tested(it)).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let handled = handled.concat();
        let forgotten =
            PLATFORMS.iter().filter(|(name, _)| !handled.iter().any(|test| test.contains(name)));
        for &(platform, _) in forgotten {
            let when = store.and(reached.when, platform_is(store, platform).unwrap_or(Cond::TRUE));
            let Some((lacking, when)) = left_undefined(cx, &branches, platform, when) else {
                continue;
            };
            let message = format!(
                "no branch runs when `{VARIABLE}` is `{platform}`, so {lacking} and no error is raised"
            );
            let report = Report::warning(when, message)
                .at_site(Site { span: opener.syntax().span, ..reached.site })
                .help(format!(
                    "add a branch for `{platform}`, or an `else()` with `message(FATAL_ERROR)`"
                ))
                .fix(code::editable(cx, reached.site).map(|_| fix(&branches, &handled)));
            // A wrapper library's branch decides the flags of all that use it.
            cx.report(if cx.project.exports.is_empty() {
                report
            } else {
                report.reaches_package()
            });
        }
    }
}

/// What the branches provide that is missed on a platform, and where.
fn left_undefined(
    cx: &Context,
    branches: &[CommandEditor],
    platform: &str,
    when: Cond,
) -> Option<(String, Cond)> {
    let store = cx.store;
    let in_each = |command: CommandEditor| {
        let is_like = |other: CommandEditor| {
            other.name() == command.name() && other.word(0) == command.word(0)
        };
        branches.len() > 1 && branches.iter().all(|&branch| code::inside(branch).any(is_like))
    };
    branches.iter().flat_map(|&branch| code::inside(branch)).find_map(|command| {
        let word = command.word(0);
        let name = store.existing(&word)?;
        let (lacking, missed) = match &*command.name() {
            "set"
                if in_each(command)
                    && !command.words().skip(1).any(|value| value.contains(&*word)) =>
            {
                let reads = cx.project.unset_reads.iter().filter(|read| read.text == name);
                (format!("`{word}` stays undefined"), store.logic.any(reads.map(|read| read.when)))
            }
            "add_library" => (format!("the target `{word}` is not made"), linked_without(cx, name)),
            // The newest platform may well need nothing.
            "target_compile_definitions" | "target_link_libraries" | "target_sources"
                if in_each(command) && platform != "spirv" =>
            {
                (format!("`{word}` gets no `{}`", command.name()), Cond::TRUE)
            }
            _ => return None,
        };
        let when = store.and(when, missed);
        cx.possible(when).then_some((lacking, when))
    })
}

/// Where something links a name that is no target.
fn linked_without(cx: &Context, name: Text) -> Cond {
    let store = cx.store;
    let links = cx.project.targets.iter().flat_map(|target| {
        let items = ["LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES"]
            .into_iter()
            .flat_map(|it| target.property(store, it));
        items.filter(|item| item.text == name).map(|item| store.and(target.when, item.when))
    });
    store.and(store.logic.any(links), !cx.project.has_target(store, name))
}

fn fix(branches: &[CommandEditor], handled: &[String]) -> Fix {
    let mut edits = Vec::new();
    for (name, old) in
        PLATFORMS.into_iter().filter(|(name, _)| !handled.iter().any(|it| it.contains(name)))
    {
        let branch = branches.iter().find(|it| it.words().any(|word| Some(&*word) == old));
        edits.extend(
            branch.map(|it| it.append_arguments(format!("OR {VARIABLE} STREQUAL \"{name}\""))),
        );
    }
    let closer = branches[0].closer();
    if closer.syntax().keyword == Keyword::EndIf {
        edits.push(closer.insert_before(format!(
            "else()\n  message(FATAL_ERROR \"Unsupported {VARIABLE}: ${{{VARIABLE}}}\")"
        )));
    }
    Fix { title: "Handle or reject every HIP platform".into(), safety: Safety::Unsafe, edits }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn an_extra_for_one_platform_is_fine_but_a_missing_target_is_not() {
        assert_marked(
            &RULE,
            r#"find_package(hip REQUIRED)
            if(HIP_PLATFORM STREQUAL "amd")
              set(extra amd.c)
            endif()
            if(HIP_PLATFORM STREQUAL "amd") # here
              add_library(p::runtime INTERFACE IMPORTED)
            endif()
            add_library(a a.c ${extra})
            target_link_libraries(a PRIVATE p::runtime)"#,
        );
    }

    #[test]
    fn adds_the_new_name_and_an_error() {
        let expected =
            RULE.good.replace("\"nvidia\"", "\"nvcc\" OR HIP_PLATFORM STREQUAL \"nvidia\"");
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, expected);
    }
}
