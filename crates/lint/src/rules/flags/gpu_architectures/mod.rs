//! The architectures that each GPU target gets.

mod repeats;
mod siblings;

use cmakelint_model::{Cond, Item, Store, Target};

use self::repeats::{repeated, split_options};
use self::siblings::left_out;
use super::flag::{Flag, Role};
use super::scan::flags;
use super::sources;
use super::usage::Reach;
use crate::{Context, Group, Rule, Severity};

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
