//! A bare link name that is a target only in the producer's build.

use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Site, Target, View};
use rustc_hash::FxHashMap;

use super::missing_dependency::find_in_config;
use crate::package::exported::{Exported, LINKS};
use crate::package::helper::{make_again, requirements};
use crate::package::lacks::lacks;
use crate::package::links::{Lack, MAX_TRIES, Source, anywhere, grouped};
use crate::package::ownership::is_link_name;
use crate::package::written::{Written, last_site};
use crate::package::{fix, prefix};
use crate::{Context, Group, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-unresolved-link",
    group: Group::Default,
    severity: Severity::Error,
    summary: "An exported target links a bare name that consumers have no target for",
    explanation: "\
CMake takes a link item without `::` for a library if no target has that name. Its export check
skips imported targets, and names inside `$<condition:...>`. So a helper such as `hip_runtime`
works in the build, is written into the targets file as it is, and reaches the consumer's linker
as `-lhip_runtime`, without the include directories and flags that it carried.

The config is run as a consumer would run it, so a helper that it makes again is fine. So are
plain libraries such as `m`. A name that is an imported or interface target under any setting
counts as a target. In an install prefix, a name is fine if the linker would find it.

The fix keeps the usage requirements: it links what the helper stands for, lets the export rename
the target, finds the package that makes it, or makes it again in the config. There, a dependency's
own target takes the place of its paths, as `hip::host` does for HIP's.",
    bad: "\
find_package(Threads REQUIRED)
add_library(workers INTERFACE IMPORTED)
target_link_libraries(workers INTERFACE Threads::Threads)
add_library(oak oak.c)
target_link_libraries(oak PUBLIC workers)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/OakTargets.cmake)
",
    good: "\
find_package(Threads REQUIRED)
add_library(oak oak.c)
target_link_libraries(oak PUBLIC Threads::Threads)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/OakTargets.cmake)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let is_mine = |lack: &Lack| {
        !lack.name.contains("::")
            && !matches!(lack.source, Source::Unloaded(_) | Source::Unexported | Source::Sibling)
    };
    // One argument may spell several names, as `hdf5-${KIND}` does.
    let mut first_names = FxHashMap::default();
    for group in grouped(lacks(cx).into_iter().filter(is_mine), |lack| lack.name) {
        let fix = repair(cx, &group);
        let Lack { name, entry, .. } = group[0];
        let stem = name.rfind(['-', '_']).map(|at| format!("{}${{", &name[..=at]));
        let spells =
            |site: &Site| stem.as_ref().is_some_and(|it| cx.store.site_text(*site).contains(it));
        let spelt = last_site(cx, entry.origin).filter(spells);
        let cause = spelt.map_or(name, |site| *first_names.entry(site).or_insert(name));
        for lack in group.iter().take(MAX_TRIES) {
            let name = lack.name;
            let (why, help, made) = explain(cx, lack);
            let message =
                format!("{}, {why}: consumers fail to link with `-l{name}`", lack.describe(cx));
            let report = lack.report(cx, message).note(made, format!("`{name}` is made here"));
            cx.report(report.help(help).cause(cause).fix(fix.clone()));
        }
    }
}

/// Why consumers have no such target, what to do, and where the build makes it.
fn explain(cx: &Context, lack: &Lack) -> (String, String, Option<Site>) {
    let name = lack.name;
    match lack.source {
        Source::Misnamed(exported) => (
            format!(
                "which is exported as `{}` but keeps its name here",
                exported.installed_name(cx)
            ),
            format!("write `$<TARGET_NAME:{name}>`, which the export renames"),
            None,
        ),
        Source::Package(search) => {
            let package = cx.store.show(search.package);
            (
                format!("a target of the package {package}, which the config does not find"),
                format!("find {package} in the config"),
                None,
            )
        }
        Source::Helper(helper) => (
            "a target that only this build has".into(),
            format!("link what `{name}` stands for, export it, or make it again in the config"),
            cx.written(helper.origin, name).map(|step| step.site),
        ),
        _ => (
            "which is neither a target nor a library that the linker finds".into(),
            format!("make `{name}` in the config, or link what it stood for"),
            None,
        ),
    }
}

fn repair<'a>(cx: &Context<'a>, group: &[Lack<'a>]) -> Option<Fix> {
    match group[0].source {
        Source::Misnamed(exported) => rename(cx, group, exported),
        Source::Package(search) => find_in_config(cx, group, search),
        Source::Helper(helper) => {
            link_directly(cx, group, helper).or_else(|| make_again(cx, group, helper))
        }
        _ => prefix::of(cx).and_then(|_| patch(cx, group)),
    }
}

/// Has the export write the target's installed name.
pub fn rename<'a>(cx: &Context<'a>, group: &[Lack<'a>], exported: Exported) -> Option<Fix> {
    let edits = relink(cx, group, &format!("$<TARGET_NAME:{}>", exported.name))?;
    Some(fix(format!("Let the export rename `{}`", group[0].name), Safety::Safe, edits))
}

/// Writes `new` wherever the name is written on its way to these links.
fn relink<'a>(cx: &Context<'a>, group: &[Lack<'a>], new: &str) -> Option<Vec<Edit>> {
    let edit = |lack: &Lack| {
        let written = Written::spelling(cx, lack.entry.origin, lack.name)?;
        // The argument that names the helper in its definition may be on the way too.
        let defines = |(target, _): (&Target, Cond)| {
            cx.store.trail(target.origin, lack.name).iter().any(|step| step.site == written.site)
        };
        let is_link = !cx.project.resolve(lack.entry.text).any(defines);
        written.replace_part(lack.name, new).filter(|_| is_link)
    };
    group.iter().map(edit).collect()
}

/// Links the one target that the helper only forwards to.
fn link_directly<'a>(cx: &Context<'a>, group: &[Lack<'a>], helper: &'a Target) -> Option<Fix> {
    let store = cx.store;
    let [(LINKS, links)] = requirements(cx, helper)[..] else { return None };
    let [link] = store.entries(links.items(), View::Install)[..] else { return None };
    let real = store.str(link.text);
    let needed = anywhere(cx, group);
    if !is_link_name(cx, link.text)
        || cx.possible(store.logic.all([
            needed,
            group[0].consumer.works(cx),
            !store.and(helper.when, link.when),
        ]))
    {
        return None;
    }
    // A global helper reaches directories that the package's own target does not.
    let in_scope = |lack: &Lack| {
        let written = store.last_step(lack.entry.origin).map(|step| step.site);
        let users = cx.project.targets.iter().filter(|target| {
            let links = target.property(store, LINKS).iter();
            links.into_iter().any(|it| last_site(cx, it.origin) == written)
        });
        users
            .into_iter()
            .all(|it| cx.project.ancestors(it.directory).any(|id| id == helper.directory))
    };
    let edits = relink(cx, group, real).filter(|_| group.iter().all(in_scope))?;
    Some(fix(format!("Link `{real}` in place of `{}`", group[0].name), Safety::Safe, edits))
}

/// In a targets file, puts the likeliest target in the name's place, or else takes the name out.
fn patch<'a>(cx: &Context<'a>, group: &[Lack<'a>]) -> Option<Fix> {
    let (store, Lack { name, consumer, .. }) = (cx.store, group[0]);
    let names = || consumer.run.targets.iter().map(|target| store.str(target.name));
    let renamed = names().find(|it| it.rsplit_once("::").is_some_and(|it| it.1 == name));
    let wrapped = || {
        let stem = name.split(['_', '-']).next()?.to_ascii_lowercase();
        let mut packages = consumer.searches(cx).into_iter().map(|it| store.str(it.package));
        let package = packages.find(|it| it.to_ascii_lowercase().trim_end_matches('s') == stem)?;
        knowledge::package(package)?.targets.last().copied()
    };
    let (title, edits) = match renamed.or_else(wrapped) {
        Some(real) => (format!("Link `{real}` in place of `{name}`"), relink(cx, group, real)?),
        None => {
            let remove = |lack: &Lack| {
                let written = Written::spelling(cx, lack.entry.origin, name)?;
                let wrapped = format!("\\$<LINK_ONLY:{name}>");
                written.remove_element(&wrapped).or_else(|| written.remove_element(name))
            };
            (format!("Stop linking `{name}`"), group.iter().map(remove).collect::<Option<_>>()?)
        }
    };
    Some(fix(title, if renamed.is_some() { Safety::Safe } else { Safety::Unsafe }, edits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_helper_with_flags_is_made_again() {
        let project = package(
            "option(GPU \"\" OFF)
            if(GPU)
              add_library(runtime INTERFACE IMPORTED)
              target_compile_definitions(runtime INTERFACE ON_GPU)
              target_link_libraries(oak PUBLIC runtime m) # here
            endif()",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Unsafe,
            "OakConfig.cmake.in",
            "INTERFACE_COMPILE_DEFINITIONS ON_GPU",
        );
    }

    #[test]
    fn found_paths_of_a_helper_come_from_the_build() {
        let project = package(
            "find_path(GPU_INCLUDE_DIR gpu.h)
            add_library(runtime INTERFACE IMPORTED)
            target_include_directories(runtime INTERFACE ${GPU_INCLUDE_DIR})
            target_link_libraries(oak PUBLIC runtime) # here",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Unsafe,
            "OakConfig.cmake.in",
            "\"@runtime_INTERFACE_INCLUDE_DIRECTORIES@\"",
        );
    }

    #[test]
    fn a_target_of_another_setting_counts() {
        let project = package(
            "option(THREADED \"\" OFF)
            option(OFFLOAD \"\" OFF)
            if(THREADED)
              add_library(openmp INTERFACE)
              install(TARGETS openmp EXPORT OakTargets)
            endif()
            if(OFFLOAD)
              target_link_libraries(oak PUBLIC openmp) # here
            endif()",
            "LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn libraries_and_optional_targets_are_fine() {
        let project = package(
            "add_library(extra INTERFACE IMPORTED)
            target_link_libraries(oak PUBLIC z $<TARGET_NAME_IF_EXISTS:extra> $<BUILD_INTERFACE:extra>)",
            "LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_helper_that_is_imported_in_one_setting_counts_there() {
        let project = package(
            "option(EXPORTABLE \"\" ON)
            if(EXPORTABLE)
              add_library(runtime INTERFACE)
            else()
              add_library(runtime INTERFACE IMPORTED)
            endif()
            target_link_libraries(oak PUBLIC runtime) # here",
            "LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_dependencys_target_stands_in_for_its_paths() {
        let project = package(
            "list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR})
            find_package(HIP REQUIRED)
            add_library(runtime INTERFACE IMPORTED)
            target_include_directories(runtime SYSTEM INTERFACE ${HIP_ROOT_DIR}/include)
            target_compile_definitions(runtime INTERFACE ON_GPU)
            target_link_libraries(oak PUBLIC runtime) # here",
            "LOAD
            #--- FindHIP.cmake
            find_path(HIP_ROOT_DIR hipconfig REQUIRED)
            set(HIP_FOUND TRUE)",
        );
        assert_marked(&RULE, &project);
        let made = "find_dependency(hip CONFIG PATHS \"@HIP_ROOT_DIR@\")
if(NOT TARGET runtime)
  add_library(runtime INTERFACE IMPORTED)
  set_target_properties(runtime PROPERTIES
    INTERFACE_LINK_LIBRARIES hip::host
    INTERFACE_COMPILE_DEFINITIONS ON_GPU)";
        assert_fix(&RULE, &project, Safety::Unsafe, "OakConfig.cmake.in", made);
    }

    #[test]
    fn an_unloaded_set_hides_no_other_lack() {
        let project = package(
            "add_library(bark bark.c)
            install(TARGETS bark EXPORT Bark)
            install(EXPORT Bark DESTINATION ${config_dir})
            add_library(runtime INTERFACE IMPORTED)
            target_link_libraries(oak PUBLIC bark)
            target_link_libraries(oak PUBLIC runtime) # here",
            "LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn the_names_that_one_argument_spells_are_one_finding() {
        let project = package(
            "add_library(gale-ON INTERFACE IMPORTED)
            add_library(gale-OFF INTERFACE IMPORTED)
            set(kind OFF)
            if(BUILD_SHARED_LIBS)
              set(kind ON)
            endif()
            target_link_libraries(oak PUBLIC gale-${kind})",
            "LOAD",
        );
        assert_eq!(crate::testing::findings(&RULE, &project).len(), 1);
    }

    #[test]
    fn a_build_that_stops_has_no_consumers() {
        let project = package(
            "option(OAK_GPU \"Use the GPU\" OFF)
            if(OAK_GPU)
              add_library(blocks INTERFACE)
            endif()
            get_target_property(kind blocks TYPE)
            target_link_libraries(oak PUBLIC blocks)
            install(TARGETS blocks EXPORT OakTargets)",
            "LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_search_in_another_directory_makes_no_target_here() {
        let code = "target_link_libraries(oak PUBLIC elm)\nadd_subdirectory(demo)";
        assert_marked(
            &RULE,
            &package(code, "LOAD\n#--- demo/CMakeLists.txt\nfind_package(elm REQUIRED)"),
        );
    }

    #[test]
    fn the_linker_does_not_find_a_siblings_library() {
        assert_marked(
            &RULE,
            "#--- lib/libleaf.a
            #--- lib/cmake/Oak/OakConfig.cmake
            add_library(Oak::leaf INTERFACE IMPORTED)
            add_library(Oak::oak INTERFACE IMPORTED)
            set_target_properties(Oak::oak PROPERTIES INTERFACE_LINK_LIBRARIES leaf) # here",
        );
    }
}
