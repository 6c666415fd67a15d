use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Item, Origin, Store, Target, is_off};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flag::{Flag, Role};
use super::scan::flags;
use super::sources;
use super::usage::Reach;
use crate::rules::shared::code;
use crate::rules::shared::settings::{self, Arising, arising_by_options};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "gpu-architectures",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A GPU architecture is asked for twice, or one target lacks what its siblings get",
    explanation: "\
A GPU target that is not given the project's architectures is built for the compiler's default. It
links, and then fails or runs slowly on the devices that the other targets were built for.

An architecture that both `CUDA_ARCHITECTURES` or `HIP_ARCHITECTURES` and a flag ask for, or two
flags, is repeated on the command line, and stays there when the user chooses others. Targets that
inherit `CMAKE_<LANG>_ARCHITECTURES`, or switch the property off and use flags, are fine.

Two `-gencode` options with their operands as separate words are an error: CMake drops the second.

The fix removes the repeated flag, or gives the target its sibling's architectures.",
    bad: "\
project(solver CUDA)
add_library(dense dense.cu)
set_property(TARGET dense PROPERTY CUDA_ARCHITECTURES 80)
add_library(sparse sparse.cu)
",
    good: "\
project(solver CUDA)
set(CMAKE_CUDA_ARCHITECTURES 80)
add_library(dense dense.cu)
add_library(sparse sparse.cu)
",
    yields_to: &[],
    check: Some(check),
};

/// Each target is compared with this many of those that have architectures.
const MAX_SIBLINGS: usize = 8;

struct Language {
    name: &'static str,
    extension: &'static str,
    property: &'static str,
    /// The other language whose global flags its sources may get.
    host: Option<&'static str>,
    /// What stands directly before an architecture in a flag.
    options: &'static [&'static str],
}

const LANGUAGES: [Language; 2] = [
    Language {
        name: "CUDA",
        extension: ".cu",
        property: "CUDA_ARCHITECTURES",
        host: None,
        options: &["arch=compute_", "sm_"],
    },
    Language {
        name: "HIP",
        extension: ".hip",
        property: "HIP_ARCHITECTURES",
        host: Some("CXX"),
        options: &["--offload-arch=", "--amdgpu-target="],
    },
];

impl Language {
    /// The architecture that a flag asks for, as the property would name it.
    fn architecture<'a>(&self, flag: &Flag<'a>) -> Option<&'a str> {
        let (before, rest) = self.options.iter().find_map(|option| flag.word.split_once(option))?;
        let is_other_option =
            before.ends_with(",code=") || before == "-code=" || before.starts_with("-D");
        rest.split(',').next().filter(|_| !is_other_option)
    }

    fn needle(&self, flag: &Flag) -> &'static str {
        self.options.iter().find(|option| flag.word.contains(*option)).unwrap_or(&"")
    }
}

/// A target with sources in the language, and what decides its architectures.
struct Member<'a> {
    index: usize,
    target: &'a Target,
    /// Where it has such sources.
    compiles: Cond,
    /// From its property.
    listed: Vec<Item>,
    /// For each list of flags that it gets, where that names an architecture.
    flagged: Vec<Item>,
}

impl Member<'_> {
    fn lacks_any(&self, store: &Store) -> Cond {
        let given = self.listed.iter().chain(&self.flagged).map(|item| item.when);
        store.and(self.compiles, !store.logic.any(given))
    }
}

fn check(cx: &mut Context) {
    let store = cx.store;
    split_options(cx);
    for language in &LANGUAGES {
        let mut found = flags(cx, Role::COMPILING, |text| {
            language.options.iter().any(|it| store.str(text).contains(it))
        });
        found.retain(|flag| {
            let is_for_it = |name| name == language.name || Some(name) == language.host;
            flag.holder.language().is_none_or(is_for_it) && language.architecture(flag).is_some()
        });
        let lists: Vec<&[Flag]> =
            found.chunk_by(|a, b| a.holder.serial == b.holder.serial).collect();
        let mut reach = Reach::default();
        let members = members(cx, language, &lists, &mut reach);
        repeated(cx, language, &members, &lists, &mut reach);
        left_out(cx, language, &members);
    }
}

/// CMake drops the second of two equal words, and so joins `-gencode A -gencode B` into one option.
fn split_options(cx: &mut Context) {
    let store = cx.store;
    let mut found = flags(cx, &[Role::CompileOption], |text| store.str(text).contains("-gencode"));
    found.retain(|flag| flag.word == "-gencode" && !flag.grouped);
    for pair in found.windows(2) {
        let [first, second] = [pair[0], pair[1]];
        let is_same_list = first.holder.serial == second.holder.serial;
        if is_same_list && first.holder.target().is_some() && first.after != second.after {
            let message = format!(
                "`-gencode` is repeated in {}, and CMake drops the repeat, so the compiler takes `{}` for a file",
                second.holder,
                store.show(store.text(second.after))
            );
            let report = Report::error(
                settings::by_options(cx, store.and(first.when, second.when)),
                message,
            );
            cx.report(
                report
                    .at(second.origin, "-gencode")
                    .help("write `-gencode=...` as one word, or use `CUDA_ARCHITECTURES`"),
            );
        }
    }
}

fn members<'a>(
    cx: &Context<'a>,
    language: &Language,
    lists: &[&[Flag]],
    reach: &mut Reach,
) -> Vec<Member<'a>> {
    let store = cx.store;
    if cx.project.languages.iter().all(|it| store.str(it.0) != language.name) {
        return Vec::new();
    }
    let any_flag = |list: &[Flag]| store.logic.any(list.iter().map(|flag| flag.when));
    let lists: Vec<_> = lists.iter().map(|list| (list[0], any_flag(list))).collect();
    let targets = cx.project.targets.iter().enumerate().filter(|(_, target)| target.compiles());
    let members = targets.filter_map(|(index, target)| {
        let compiles = sources::has_language(cx, target, language.name, language.extension);
        if compiles.is_false() {
            return None;
        }
        let flagged = lists.iter().filter_map(|&(first, any)| {
            let reached = *reach.of(cx, first.holder).get(&index)?;
            Some(first.item().with_when(store.and(any, reached)))
        });
        let listed = store.whole(target.property(store, language.property));
        Some(Member { index, target, compiles, listed, flagged: flagged.collect() })
    });
    members.collect()
}

/// Whether it is nvcc's `-arch`, of which only the last one counts.
fn is_sole_architecture(flag: &Flag) -> bool {
    let option = if flag.word.starts_with('-') { flag.word } else { flag.before };
    matches!(option.split('=').next(), Some("-arch" | "--gpu-architecture"))
}

/// A flag, the target that gets it needlessly, and what else asks for an architecture.
type Repeat<'a> = (Flag<'a>, &'a Target, Origin);

fn repeated<'a>(
    cx: &mut Context<'a>,
    language: &Language,
    members: &[Member<'a>],
    lists: &[&[Flag<'a>]],
    reach: &mut Reach,
) {
    let store = cx.store;
    let mut repeats: Vec<(Cond, Repeat)> = Vec::new();
    for list in lists {
        repeats.extend(repeated_properties(cx, language, members, list, reach));
    }
    repeats.extend(repeated_flags(cx, lists, reach));
    listed_twice(cx, language, members);
    let mut places = FxHashMap::default();
    let mut place = |flag: &Flag| {
        let written = || cx.written(flag.origin, language.needle(flag)).map(|step| step.site);
        *places.entry(flag.origin).or_insert_with(written)
    };
    let repeats = repeats.into_iter().filter(|(when, _)| !when.is_false());
    let repeats = repeats.map(|(when, repeat)| (place(&repeat.0), when, repeat));
    for Arising { when, found, .. } in arising_by_options(cx, repeats) {
        let (flag, target, other) = found[0];
        let message = format!(
            "`{}` asks for an architecture although `{}` has one already, so the option is on the command line twice",
            store.show(flag.text),
            store.show(target.name)
        );
        let report = Report::warning(when, message)
            .at(flag.origin, language.needle(&flag))
            .note(store.last_step(other).map(|step| step.site), "it is also asked for here")
            .help(format!("leave the architectures to `{}` alone", language.property));
        cx.report(report.fix(remove(cx, &flag, language.needle(&flag), other)));
    }
}

fn listed_twice(cx: &mut Context, language: &Language, members: &[Member]) {
    let (store, mut repeats) = (cx.store, Vec::new());
    for member in members {
        let mut seen = FxHashMap::default();
        for item in member.listed.iter().filter(|item| store.is_known(item.text)) {
            let earlier = seen.insert(item.text, item.when).unwrap_or(Cond::FALSE);
            repeats.push((item.text, store.logic.all([earlier, item.when, member.compiles]), item));
        }
    }
    for Arising { when, found, .. } in arising_by_options(cx, repeats) {
        let (item, property) = (found[0], language.property);
        let name = store.show(item.text);
        let message = format!("`{name}` is in `{property}` twice, so its option is repeated");
        let report = Report::warning(when, message).at(item.origin, &name).cause(property);
        cx.report(report.help("name each architecture once"));
    }
}

/// The flags of one list that repeat what a target has in its property.
fn repeated_properties<'a>(
    cx: &Context<'a>,
    language: &Language,
    members: &[Member<'a>],
    list: &[Flag<'a>],
    reach: &mut Reach,
) -> Vec<(Cond, Repeat<'a>)> {
    let (store, receivers) = (cx.store, reach.of(cx, list[0].holder));
    let named: Vec<_> = list.iter().map(|flag| (language.architecture(flag), flag)).collect();
    let alike = |item: &Item| {
        let name = store.str(item.text).split('-').next();
        named.iter().filter(move |it| it.0 == name).map(|it| it.1)
    };
    let (mut seen, mut listed) = (FxHashSet::default(), Vec::new());
    for member in members {
        let Some(&reached) = receivers.get(&member.index) else { continue };
        let reached = store.and(reached, member.compiles);
        let new = member.listed.iter().filter(|it| seen.insert((it.text, it.when, reached)));
        listed.extend(new.filter(|it| alike(it).next().is_some()).map(|it| (member, it, reached)));
    }
    // Mostly one option chooses between the property and the flags.
    let has_property = store.logic.any(listed.iter().map(|it| it.1.when));
    if !cx.possible(store.and(has_property, store.logic.any(list.iter().map(|flag| flag.when)))) {
        return Vec::new();
    }
    let repeats = listed.into_iter().flat_map(|(member, item, reached)| {
        alike(item).map(move |flag| {
            (store.logic.all([flag.when, item.when, reached]), (*flag, member.target, item.origin))
        })
    });
    repeats.collect()
}

/// The flags that repeat one in a string. CMake itself removes repeats among plain options.
fn repeated_flags<'a>(
    cx: &Context<'a>,
    lists: &[&[Flag<'a>]],
    reach: &mut Reach,
) -> Vec<(Cond, Repeat<'a>)> {
    let store = cx.store;
    let all = || lists.iter().copied().flatten().enumerate();
    let mut shared: FxHashMap<(usize, usize), Option<(usize, Cond)>> = FxHashMap::default();
    let mut repeats = Vec::new();
    for (position, first) in all().filter(|(_, flag)| flag.holder.is_string()) {
        let others = all().filter(|(at, other)| *at > position || !other.holder.is_string());
        for (_, second) in others {
            let is_repeat =
                first.text == second.text || [first, second].into_iter().all(is_sole_architecture);
            let is_other_language =
                first.holder.language().zip(second.holder.language()).is_some_and(|(a, b)| a != b);
            if !is_repeat || is_other_language || store.logic.disjoint(first.when, second.when) {
                continue;
            }
            let receiver =
                shared.entry((first.holder.serial, second.holder.serial)).or_insert_with(|| {
                    let seconds = reach.of(cx, second.holder).clone();
                    let both = reach.of(cx, first.holder).iter().filter_map(|(index, &when)| {
                        Some((*index, store.and(when, *seconds.get(index)?)))
                    });
                    both.filter(|it| !it.1.is_false()).min_by_key(|it| it.0)
                });
            repeats.extend(receiver.map(|(index, reached)| {
                let when = store.logic.all([first.when, second.when, reached]);
                (when, (*second, &cx.project.targets[index], first.origin))
            }));
        }
    }
    repeats
}

/// Takes out the argument that holds the flag and nothing else, unless `other` comes from it too.
fn remove(cx: &Context, flag: &Flag, needle: &str, other: Origin) -> Option<Fix> {
    let site = cx.written(flag.origin, needle)?.site;
    let command = CommandEditor::at(cx.store, site)?;
    let (index, count) = (command.argument_at(site.span)?, command.arguments().len());
    let (word, own_value) = (command.word(index), format!("${{{}}}", command.word(0)));
    let appended = word.strip_prefix(&own_value);
    let leading = match &*command.name() {
        "add_compile_options" => 0,
        "set" if appended.is_some() && count == 2 => 1,
        "string" | "target_compile_options" => 2,
        _ => return None,
    };
    let mut parts = appended.unwrap_or(&word).trim_start_matches("SHELL:").split([' ', ';']);
    let is_whole = (flag.word.starts_with('-') || flag.grouped)
        && parts.all(|part| {
            part.is_empty()
                || part.contains(needle)
                || part == flag.before && !flag.word.starts_with('-')
        })
        && cx.written(other, needle).is_none_or(|step| step.site != site);
    let edit = if count == leading + 1 {
        command.remove()
    } else {
        command.remove_arguments(index..index + 1)
    };
    is_whole.then(|| Fix {
        title: "Remove the flag".into(),
        safety: Safety::Unsafe,
        edits: vec![edit],
    })
}

fn left_out(cx: &mut Context, language: &Language, members: &[Member]) {
    let store = cx.store;
    let siblings = members.iter().filter_map(|member| {
        let is_chosen = |item: &&Item| !is_off(store.str(item.text));
        let given: Vec<&Item> =
            member.listed.iter().chain(&member.flagged).filter(is_chosen).collect();
        let is_own = |item: &&&Item| {
            code::storing(store, item.origin)
                .is_some_and(|it| it.name().contains("target") || it.is("set_property"))
        };
        let own = given.iter().find(is_own);
        // One that is never built without its own shows what is meant under other settings too.
        let when = store.and(member.compiles, store.logic.any(given.iter().map(|it| it.when)));
        let arises = |when| cx.possible(settings::by_options(cx, when));
        let always = own.is_some() && !arises(member.lacks_any(store)) && arises(when);
        Some((member, **own.or(given.first())?, if always { Cond::TRUE } else { when }))
    });
    let lacking = members.iter().map(|member| (member, member.lacks_any(store)));
    let lacking: Vec<_> = lacking.filter(|(_, lacks)| !lacks.is_false()).collect();
    let siblings: Vec<_> =
        siblings.take(if lacking.is_empty() { 0 } else { MAX_SIBLINGS }).collect();
    let is_vendored = |member: &Member| cx.project.directory(member.target.directory).vendored;
    let candidates = lacking.iter().flat_map(|&(member, lacks)| {
        let others = siblings.iter().filter(move |(sibling, ..)| {
            sibling.index != member.index && is_vendored(sibling) == is_vendored(member)
        });
        others.map(move |&(sibling, item, given)| {
            (lacks, store.and(lacks, given), (member, sibling, item))
        })
    });
    let mut reports = Vec::new();
    let arisen = arising_by_options(cx, candidates).into_iter().flat_map(|mut arisen| {
        arisen.found.dedup_by_key(|it| it.0.index);
        arisen.found.into_iter().map(move |found| (arisen.when, found))
    });
    for (when, (member, sibling, item)) in arisen {
        let (name, other) = (store.show(member.target.name), store.show(sibling.target.name));
        let message = format!(
            "`{name}` has {} sources but does not get the architectures that `{other}` gets, so it is built for the compiler's default device",
            language.name
        );
        let given = store.last_step(item.origin).and_then(|step| code::outermost_site(cx, step));
        let made = made_at(cx, member.target, when);
        let report = Report::warning(when, message)
            .at(member.target.origin, &name)
            .note(given, format!("`{other}` gets them here"))
            .help(format!(
                "set its `{0}` too, or `CMAKE_{0}` before all targets",
                language.property
            ));
        reports.push((name.into_owned(), report.fix(copy(cx, language, made, member, sibling))));
    }
    settings::report_all(cx, reports);
}

/// An argument of the command that makes a target under a setting, which each branch may have.
fn made_at(cx: &Context, target: &Target, when: Cond) -> Origin {
    let (store, setting) = (cx.store, cx.nearest(when).unwrap_or_default());
    let first =
        target.property(store, "SOURCES").iter().find(|it| store.logic.holds(it.when, &setting));
    let makes = |it: CommandEditor| it.is("add_library") || it.is("add_executable");
    let origin = first.map(|source| source.origin);
    origin
        .filter(|&origin| code::storing(store, origin).is_some_and(makes))
        .unwrap_or(target.origin)
}

/// Gives a target the architectures that its sibling has by the time that it is made.
fn copy(
    cx: &Context,
    language: &Language,
    made: Origin,
    member: &Member,
    sibling: &Member,
) -> Option<Fix> {
    let store = cx.store;
    let command =
        code::outermost_call(cx, store.last_step(made)?).filter(|it| !code::is_repeated(*it))?;
    let name = code::literal(store.str(member.target.name))?;
    let is_cached = |word: &str| {
        let variable =
            word.trim_matches('"').strip_prefix("${").and_then(|it| it.strip_suffix('}'));
        variable.is_some_and(|variable| {
            cx.project.cache.iter().any(|entry| store.str(entry.name) == variable)
        })
    };
    let mut steps = sibling
        .listed
        .iter()
        .flat_map(|item| store.trail(item.origin, ""))
        .map(|step| store.site_text(step.site));
    let literals = sibling
        .listed
        .iter()
        .map(|item| code::literal(store.str(item.text)).filter(|_| item.when.is_true()));
    let value = match steps.find(|word| is_cached(word)) {
        Some(reference) => reference.into_owned(),
        None => literals.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?.join(" "),
    };
    let edits = vec![command.insert_after(format!(
        "set_property(TARGET {name} PROPERTY {} {value})",
        language.property
    ))];
    Some(Fix {
        title: format!("Give `{name}` the same architectures"),
        safety: Safety::Unsafe,
        edits,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn finds_a_flag_that_repeats_the_property() {
        assert_marked(
            &RULE,
            "project(p HIP)
            set(CMAKE_HIP_ARCHITECTURES gfx90a)
            add_library(a a.hip)
            target_compile_options(a PRIVATE --offload-arch=gfx90a) # here
            add_library(b b.hip)
            set_property(TARGET b PROPERTY HIP_ARCHITECTURES OFF)
            target_compile_options(b PRIVATE --offload-arch=gfx90a)",
        );
    }

    #[test]
    fn finds_options_that_cmake_joins() {
        assert_marked(
            &RULE,
            "add_library(a a.cu)
            target_compile_options(a PRIVATE -gencode arch=compute_80,code=sm_80)
            target_compile_options(a PRIVATE -gencode arch=compute_90,code=sm_90) # here",
        );
    }

    #[test]
    fn finds_a_second_flag_for_the_one_architecture() {
        assert_marked(
            &RULE,
            r#"project(p CUDA)
            set(CMAKE_CUDA_ARCHITECTURES OFF)
            string(APPEND CMAKE_CUDA_FLAGS " -arch sm_70")
            add_library(a a.cu)
            target_compile_options(a PRIVATE -arch=sm_80) # here"#,
        );
    }

    #[test]
    fn flags_are_inherited_but_a_later_variable_is_not() {
        assert_marked(
            &RULE,
            "project(p CUDA)
            add_library(flags INTERFACE)
            target_compile_options(flags INTERFACE -arch=sm_70)
            add_library(base INTERFACE)
            target_link_libraries(base INTERFACE flags)
            add_library(a a.cu)
            target_link_libraries(a PRIVATE base)
            add_library(b b.cu) # here
            set(CMAKE_CUDA_ARCHITECTURES 80)
            add_library(c c.cu)",
        );
    }

    #[test]
    fn a_sibling_that_no_option_builds_shows_nothing() {
        assert_marked(
            &RULE,
            "project(p CUDA)
            add_library(a a.cu)
            if(SITE_BUILD)
              add_library(b b.cu)
              target_compile_options(b PRIVATE -arch=sm_70)
            endif()",
        );
    }

    #[test]
    fn copies_the_siblings_architectures() {
        let expected =
            format!("{}set_property(TARGET sparse PROPERTY CUDA_ARCHITECTURES 80)\n", RULE.bad);
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, expected);
    }

    #[test]
    fn the_fix_goes_to_the_branch_that_lacks_them() {
        let project = "project(p CUDA)\noption(A \"\" ON)
            add_library(a a.cu)\nset_property(TARGET a PROPERTY CUDA_ARCHITECTURES 80)
            if(A)\nadd_library(b b.c)\nelse()\nadd_library(b b.cu)\nendif()";
        assert!(fixed(&RULE, project, "CMakeLists.txt").1.contains("b.cu)\nset_property(TARGET b"));
    }

    #[test]
    fn removes_a_repeat_from_a_string_and_finds_one_in_the_property() {
        let head = "project(p CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 80)\nadd_library(a a.cu)\n";
        let flag = "string(APPEND CMAKE_CUDA_FLAGS \" -gencode arch=compute_80,code=sm_80\")\n";
        assert_eq!(fixed(&RULE, &format!("{head}{flag}"), "CMakeLists.txt").1, head);
        let again = "set_property(TARGET a APPEND PROPERTY CUDA_ARCHITECTURES 80) # here";
        assert_marked(&RULE, &format!("{head}{again}"));
    }
}
