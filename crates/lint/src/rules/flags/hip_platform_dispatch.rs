use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, ProblemKind, Site, Subject, Text};
use rustc_hash::FxHashSet;

use super::hip_platform::{MACRO_PREFIX, PLATFORMS, Platform, VARIABLE, tested};
use crate::rules::shared::code;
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

A test with an `else()` that does more than print, and a platform that the project rejects
elsewhere, are fine.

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

/// Branches over the platform: one `if`, or several in a row.
struct Dispatch<'a> {
    variable: String,
    branches: Vec<CommandEditor<'a>>,
    /// The only command of an `else()`, if it is a message that does not stop CMake.
    remark: Option<CommandEditor<'a>>,
}

impl<'a> Dispatch<'a> {
    fn at(cx: &Context, opener: CommandEditor<'a>) -> Option<Self> {
        let variable = tested(cx, opener)?;
        let mut dispatch = Self { variable, branches: Vec::new(), remark: None };
        let next = |opener: &CommandEditor<'a>| {
            let next = opener.file.commands().nth(opener.syntax().block_end as usize)?;
            let is_for_others = next.is("if") && !next.words().eq(opener.words());
            (is_for_others && tested(cx, next).is_some()).then_some(next)
        };
        std::iter::successors(Some(opener), next).try_for_each(|it| dispatch.add(cx, it))?;
        Some(dispatch)
    }

    /// `None` if the block tests something else too, or has an `else()` that does something.
    fn add(&mut self, cx: &Context, opener: CommandEditor<'a>) -> Option<()> {
        for branch in opener.file.tree.branches(opener.index).map(|it| opener.file.command(it)) {
            if !branch.is("else") {
                self.branches.push(tested(cx, branch).map(|_| branch)?);
                continue;
            }
            let first = branch.inside().next()?;
            if first.syntax().block_end != branch.syntax().body_end {
                return None;
            } else if first.is("if") {
                self.add(cx, first)?;
            } else {
                let is_remark = first.is("message") && !first.word(0).ends_with("_ERROR");
                self.remark = Some(is_remark.then_some(first)?);
            }
        }
        Some(())
    }

    fn forgotten(&self) -> impl Iterator<Item = &'static Platform> {
        let words = || self.branches.iter().flat_map(|branch| branch.words());
        PLATFORMS.iter().filter(move |it| !words().any(|word| word.contains(it.name)))
    }

    /// Where no branch runs for a platform, although one would for another.
    fn misses(&self, cx: &Context, platform: &Platform) -> Cond {
        let (store, logic) = (cx.store, &cx.store.logic);
        let bodies = self.branches.iter().filter_map(|&branch| branch.inside().next());
        let handled = logic.any(bodies.filter_map(|first| code::runs_where(cx, first)));
        let is_platform = |atom| {
            let variable = store.input(atom).and_then(|input| input.about.subject.variable());
            variable.is_some_and(|name| store.str(name) == VARIABLE)
        };
        // Branches for the old names alone never run.
        let meant =
            if handled.is_false() { Cond::TRUE } else { logic.exists(handled, &is_platform) };
        let when = logic.all([platform.is_chosen(cx).unwrap_or(Cond::TRUE), meant, !handled]);
        cx.with_defaults(when, |it| matches!(it, Subject::Machine(_)))
    }

    /// Whether there are several branches, and each has a command with the same first words.
    fn all_have(&self, command: CommandEditor, words: usize) -> bool {
        let is_like = |other: CommandEditor| {
            other.name() == command.name()
                && other.words().take(words).eq(command.words().take(words))
        };
        self.branches.len() > 1 && self.branches.iter().all(|&it| it.inside().any(is_like))
    }
}

fn check(cx: &mut Context) {
    let store = cx.store;
    if store.existing(VARIABLE).is_none() {
        return;
    }
    let mut seen = FxHashSet::default();
    for (reached, opener) in code::reached(cx, &["if"]) {
        let is_new = !seen.contains(&(reached.site.file, opener.index));
        let Some(dispatch) = is_new.then(|| Dispatch::at(cx, opener)).flatten() else { continue };
        seen.extend(dispatch.branches.iter().map(|branch| (reached.site.file, branch.index)));
        for platform in dispatch.forgotten() {
            let when = store.and(reached.when, dispatch.misses(cx, platform));
            let mut commands = dispatch.branches.iter().flat_map(|&branch| branch.inside());
            let Some((lacking, when)) = commands.find_map(|command| {
                let (lacking, missed) = loss(cx, &dispatch, command, platform)?;
                Some((lacking, store.and(when, missed))).filter(|it| cx.possible(it.1))
            }) else {
                continue;
            };
            let name = platform.name;
            let message = format!(
                "no branch handles `{name}` as `{VARIABLE}`, so {lacking} and no error is raised"
            );
            let report = Report::warning(when, message)
                .at_site(Site { span: opener.syntax().span, ..reached.site })
                .help(format!(
                    "add a branch for `{name}`, or an `else()` with `message(FATAL_ERROR)`"
                ))
                .fix(fix(&dispatch));
            // A wrapper library's branch decides the flags of all that use it.
            cx.report(if cx.project.exports.is_empty() {
                report
            } else {
                report.reaches_package()
            });
        }
    }
}

/// What a platform lacks because a command does not run for it, and where that is felt.
fn loss(
    cx: &Context,
    dispatch: &Dispatch,
    command: CommandEditor,
    platform: &Platform,
) -> Option<(String, Cond)> {
    let (store, name, word) = (cx.store, command.name(), command.word(0));
    // The newest platform may well need none of the libraries and flags that the others do.
    let is_needed = platform.old_name.is_some()
        || name == "target_sources"
        || command.words().any(|word| word.contains(MACRO_PREFIX));
    let stays_unset = |variable: &str| {
        let reads = cx.project.unset_reads.iter().filter(|read| store.str(read.text) == variable);
        (format!("`{variable}` stays undefined"), store.logic.any(reads.map(|read| read.when)))
    };
    match &*name {
        "add_library" | "add_executable" => {
            let missed = needed_without(cx, store.existing(&word)?);
            Some((format!("the target `{word}` is not made"), missed))
        }
        "add_subdirectory" if dispatch.all_have(command, 0) => {
            Some(("no directory is added".into(), Cond::TRUE))
        }
        _ if (name == "include" || code::called(cx, command).is_some())
            && dispatch.all_have(command, 0) =>
        {
            unset_only_for(cx, platform).map(stays_unset)
        }
        _ if !dispatch.all_have(command, 1) => None,
        // No platform needs warnings.
        "set" | "list"
            if command
                .words()
                .next_back()
                .is_some_and(|it| it.starts_with("-W") && !it.contains(',')) =>
        {
            None
        }
        "set" if word.starts_with("${") => unset_only_for(cx, platform).map(stays_unset),
        "set" if command.words().skip(1).all(|it| !it.contains(&*word)) => Some(stays_unset(&word)),
        "list" if word == "APPEND" && dispatch.all_have(command, 2) => {
            let list = command.word(1);
            let nothing_added = (format!("`{list}` gets nothing"), Cond::TRUE);
            Some(if is_needed { nothing_added } else { stays_unset(&list) })
        }
        "target_compile_definitions" | "target_link_libraries" | "target_sources" if is_needed => {
            Some((format!("`{word}` gets no `{name}`"), Cond::TRUE))
        }
        _ => None,
    }
}

/// A variable that is read without a value for this platform, but has one for some other.
fn unset_only_for<'a>(cx: &Context<'a>, platform: &Platform) -> Option<&'a str> {
    let store = cx.store;
    let is_set_for = |other: &Platform, unset: Cond| {
        other.is_chosen(cx).is_some_and(|chosen| store.logic.disjoint(chosen, unset))
    };
    let mut reads = cx.project.unset_reads.iter().filter(|read| {
        !is_set_for(platform, read.when) && PLATFORMS.iter().any(|it| is_set_for(it, read.when))
    });
    Some(store.str(reads.find(|read| cx.project.assigned.contains_key(&read.text))?.text))
}

/// Where something links or changes a name that is no target.
fn needed_without(cx: &Context, name: Text) -> Cond {
    let store = cx.store;
    let links = cx.project.targets.iter().flat_map(|target| {
        let items = ["LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES"]
            .into_iter()
            .flat_map(|it| target.property(store, it));
        items.filter(|item| item.text == name).map(|item| store.and(target.when, item.when))
    });
    let commands =
        cx.project.problems.iter().filter(|it| it.kind == ProblemKind::UnknownTarget(name));
    store.and(
        store.logic.any(links.chain(commands.map(|it| it.when))),
        !cx.project.has_target(store, name),
    )
}

fn fix(dispatch: &Dispatch) -> Option<Fix> {
    let Dispatch { variable, branches, remark, .. } = dispatch;
    let renamed = dispatch.forgotten().filter_map(|platform| {
        let has_old_name =
            |it: &&CommandEditor| it.position(platform.old_name.unwrap_or("")).is_some();
        let test = format!("OR {variable} STREQUAL \"{}\"", platform.name);
        Some(branches.iter().find(has_old_name)?.append_arguments(test))
    });
    let stop = format!("message(FATAL_ERROR \"Unsupported {VARIABLE}: ${{{variable}}}\")");
    let closer = branches[0].closer();
    let is_mixed = |branch: &CommandEditor| branch.position("AND").is_some();
    let is_one_block = !branches.iter().any(is_mixed)
        && closer.is("endif")
        && branches[1..].iter().all(|it| it.is("elseif"));
    let rejection = match remark {
        Some(remark) => remark.replace(stop),
        None => closer.insert_before(format!("else()\n  {stop}")),
    };
    let edits = renamed.chain([rejection]).collect();
    let title = "Handle or reject every HIP platform".into();
    is_one_block.then_some(Fix { title, safety: Safety::Unsafe, edits })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, findings, fixed};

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
    fn finds_other_ways_to_branch() {
        assert_marked(
            &RULE,
            r#"find_package(hip REQUIRED)
            function(pick result)
              string(TOLOWER "${HIP_PLATFORM}" platform)
              if(platform MATCHES "amd|hcc") # here
                set(${result} amd.c PARENT_SCOPE)
              elseif(platform STREQUAL "nvidia")
                set(${result} nvidia.c PARENT_SCOPE)
              else()
                message(STATUS "No back end")
              endif()
            endfunction()
            pick(backend)
            if(HIP_PLATFORM STREQUAL "amd") # here
              list(APPEND sources amd_memory.c)
            endif()
            if(HIP_PLATFORM STREQUAL "nvcc")
              list(APPEND sources nvidia_memory.c)
            endif()
            add_library(a ${backend} ${sources})"#,
        );
    }

    #[test]
    fn names_the_platform_of_a_cache_entry() {
        let project = RULE
            .bad
            .replace("find_package(hip REQUIRED)", "set(HIP_PLATFORM amd CACHE STRING \"\")");
        assert_eq!(findings(&RULE, &project)[0].when[0].flag, "-DHIP_PLATFORM=nvidia");
    }

    #[test]
    fn adds_the_new_name_and_an_error() {
        let expected =
            RULE.good.replace("\"nvidia\"", "\"nvcc\" OR HIP_PLATFORM STREQUAL \"nvidia\"");
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, expected);
    }

    #[test]
    fn tells_by_evaluation_which_platforms_are_left() {
        let project = |first: &str, second: &str| {
            format!(
                "option(GPU \"\" ON)\nset(HIP_PLATFORM amd CACHE STRING \"\")\nset(old amd hcc)
                if({first}\nset(backend amd.c)\n{second}\nset(backend other.c)\nendif()
                if(GPU)\nadd_library(a a.c ${{backend}})\nendif()"
            )
        };
        let others = "elseif(HIP_PLATFORM MATCHES \"^(nv|sp)\")";
        assert_marked(&RULE, &project("HIP_PLATFORM IN_LIST old)", others));
        assert_marked(&RULE, &project("GPU AND HIP_PLATFORM STREQUAL amd)", others));
        let nvidia = "elseif(GPU AND HIP_PLATFORM STREQUAL nvidia)";
        assert_marked(&RULE, &project("HIP_PLATFORM IN_LIST old) # here", nvidia));
    }

    #[test]
    fn follows_parameters_nested_branches_and_targets() {
        assert_marked(
            &RULE,
            "find_package(hip REQUIRED)
            function(backend platform)
              if(platform STREQUAL amd) # here
                add_library(a amd.c)
              else()
                if(platform STREQUAL nvidia)
                  add_library(a nvidia.c)
                endif()
              endif()
            endfunction()
            backend(${HIP_PLATFORM})
            target_compile_definitions(a PRIVATE A)",
        );
    }

    #[test]
    fn warnings_may_be_left_out() {
        let project = RULE.bad.replace("amd.cpp", "-Wall").replace("nvidia.cpp", "-Wextra");
        assert_marked(&RULE, &project);
    }
}
