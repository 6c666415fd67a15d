use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Item, Target, Text};

use super::target_names::{dangling, known_spelling};
use crate::rules::flags::hip_platform::{VARIABLE, is_dispatched};
use crate::rules::shared::settings::{Arising, arising_by_options, report_all};
use crate::rules::shared::{code, spelling};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unknown-target",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A target is misspelt, out of scope, or absent under some settings",
    explanation: "\
CMake stops when a command, or a link item with `::`, names a target that does not exist. It may be
misspelt, made under another option, or imported in a directory whose targets are not visible here.

Linking a target before it is made is fine, and so is any name that a package may provide.

The fix corrects a slip in the name, or runs a command or builds a program only if the target exists.",
    bad: "\
add_library(pool pool.c)
add_library(Pool::pool ALIAS pool)
add_executable(bench bench.c)
target_link_libraries(bench PRIVATE Pool::Pool)
",
    good: "\
add_library(pool pool.c)
add_library(Pool::pool ALIAS pool)
add_executable(bench bench.c)
target_link_libraries(bench PRIVATE Pool::pool)
",
    yields_to: &["hip-platform-dispatch", "export-missing-target", "export-unresolved-link"],
    check: Some(check),
};

/// How many of the uses of one name are shown.
const MAX_USES: usize = 12;

fn check(cx: &mut Context) {
    let store = cx.store;
    let mut uses = dangling(cx);
    uses.retain(|(item, _)| !item.when.is_false());
    if uses.is_empty() {
        return;
    }
    let unseen = made_by_package(cx);
    let (mut absent, mut unknown) = (Vec::new(), Vec::new());
    let candidates = uses
        .into_iter()
        .map(|it| (it.0.text, store.and(store.beyond_wrong_guesses(it.0.when), !unseen), it));
    for Arising { when, mut found, .. } in arising_by_options(cx, candidates) {
        let name = found[0].0.text;
        let reports = if cx.project.names.contains_key(&name) { &mut absent } else { &mut unknown };
        found.dedup_by_key(|(item, _)| store.last_step(item.origin).map(|step| step.site));
        // The names that one command lacks are one mistake.
        let first =
            store.last_step(found[0].0.origin).and_then(|step| code::outermost_site(cx, step));
        let cause = first.map(|site| code::command_key(store, site)).unwrap_or_default();
        let each = found.into_iter().take(MAX_USES);
        let each = each.filter_map(|(item, linker)| report(cx, item.with_when(when), linker));
        reports.extend(each.map(|report| (cause.clone(), report)));
    }
    report_all(cx, absent);
    report_all(cx, unknown);
}

/// Where a package's own command, such as `hip_add_executable`, makes targets that are not seen.
fn made_by_package(cx: &Context) -> Cond {
    let is_maker = |name: Text| {
        let makes = ["_add_executable", "_add_library", "_add_module"]
            .iter()
            .any(|end| cx.store.str(name).ends_with(end));
        makes && cx.project.functions.iter().all(|function| function.name != name)
    };
    cx.store.logic.any(cx.project.reached.iter().filter(|it| is_maker(it.name)).map(|it| it.when))
}

/// Whether a target is made only for some of HIP's platforms, and the setting has another.
fn is_for_other_platform(cx: &Context, made: &Target, when: Cond) -> bool {
    let store = cx.store;
    let Some(step) = store.last_step(made.origin) else { return false };
    let sites = store.stack(step.call).into_iter().map(|call| call.site).chain([step.site]);
    sites.filter_map(|site| CommandEditor::at(store, site)).any(|it| is_dispatched(cx, it))
        && store
            .changes(&cx.nearest(when).unwrap_or_default())
            .iter()
            .any(|it| it.words.contains(VARIABLE))
}

fn report(cx: &Context, item: Item, linker: Option<&Target>) -> Option<Report> {
    let (store, when) = (cx.store, item.when);
    let name = store.show(item.text);
    let consequence = match linker {
        Some(linker) if !name.contains("::") => {
            format!("`{}` cannot be linked", store.show(linker.name))
        }
        _ => "CMake stops".into(),
    };
    let error = |problem: &str| {
        Report::error(when, format!("the target `{name}` {problem}, so {consequence}"))
            .at(item.origin, &name)
    };
    let report = if let Some((made, exists)) = cx.project.resolve(item.text).next() {
        if is_for_other_platform(cx, made, when) {
            return None;
        }
        let exists = store.logic.holds(exists, &cx.nearest(when)?);
        let (problem, help) = match (exists, linker) {
            (true, Some(_)) => (
                "is imported in another directory and not visible here",
                "import it in a common parent directory, or make it `GLOBAL`",
            ),
            (true, None) => (
                "does not exist yet, or is not visible here",
                "make the target before this command",
            ),
            (false, _) => (
                "does not exist under these settings",
                "use it only under the settings that make it",
            ),
        };
        let site = store.last_step(made.origin).and_then(|step| code::outermost_site(cx, step));
        let fix = match linker {
            Some(linker) => skip_program(cx, linker, made, item),
            None => skip_command(cx, item).filter(|_| !exists),
        };
        error(problem).note(site, "it is made here").help(help).fix(fix)
    } else {
        let names = cx.project.names.keys().map(|&it| store.str(it));
        let meant = known_spelling(&name).or_else(|| spelling::meant(&name, names));
        let is_searched = |package| {
            cx.project.searches.iter().any(|it| {
                store.str(it.package) == package
                    && !store.logic.disjoint(it.when, when)
                    && (it.leaves_out(store, item.text) || package == "PkgConfig")
            })
        };
        let package = knowledge::package_providing(&name).filter(|it| !is_searched(it.name));
        let report = error("does not exist");
        match (meant, package) {
            (Some(meant), _) => {
                let written = cx.written(item.origin, &name);
                report.help(format!("write `{meant}`")).fix(
                    written.and_then(|it| code::respell(cx, it.site, &name, meant, Safety::Safe)),
                )
            }
            (None, Some(package)) => report
                .help(format!(
                    "add `find_package({} REQUIRED)` in this directory or a parent",
                    package.name
                ))
                .fix(find(cx, package.name, item)),
            (None, None) => {
                report.help("make it, or search for the package or component that has it")
            }
        }
    };
    Some(report)
}

fn find(cx: &Context, package: &str, item: Item) -> Option<Fix> {
    let command = code::outermost_call(cx, cx.store.last_step(item.origin)?)?;
    let line = format!("find_package({package} REQUIRED)");
    let needs_components = knowledge::package(package)?.default_components.is_empty();
    (!needs_components).then(|| Fix {
        title: format!("Add `{line}`"),
        safety: Safety::Safe,
        edits: vec![command.insert_before(line)],
    })
}

/// Puts a command that does nothing but change, install or test a target behind a test for it.
fn skip_command(cx: &Context, item: Item) -> Option<Fix> {
    let site = cx.store.last_step(item.origin)?.site;
    let command = CommandEditor::at(cx.store, site)?;
    let (index, name) = (command.argument_at(site.span)?, code::literal(cx.store.str(item.text))?);
    let is_keyword = |index| command.word(index).chars().all(|c| c.is_ascii_uppercase());
    let is_about_it = match &*command.name() {
        "install" | "set_property" => index == 1 && is_keyword(2),
        "set_target_properties" => index == 0 && is_keyword(1),
        "add_dependencies" => index == 0 || command.arguments().len() == 2,
        // Whatever sets the test's properties would fail without it.
        "add_test" => !command.file.commands().any(|it| it.is("set_tests_properties")),
        other => other.starts_with("target_") && index == 0,
    };
    let edits = vec![command.wrap_in_if(command, format!("TARGET {name}"))];
    let title = format!("Run this only `if(TARGET {name})`");
    (is_about_it && [name, &format!("$<TARGET_FILE:{name}>")].contains(&&*command.word(index)))
        .then_some(Fix { title, safety: Safety::Unsafe, edits })
}

/// Puts the commands that make a program behind a test for the target that it links.
fn skip_program(cx: &Context, program: &Target, needed: &Target, item: Item) -> Option<Fix> {
    let store = cx.store;
    let position =
        |target: &Target| cx.project.targets.iter().position(|it| std::ptr::eq(it, target));
    if program.is_library()
        || position(needed) > position(program)
        || !cx.project.sees(program.directory, needed)
    {
        return None;
    }
    let first = code::outermost_call(cx, store.last_step(program.origin)?)
        .filter(|it| !code::is_repeated(*it))?;
    let name = store.str(program.name);
    let mentions = |it: &CommandEditor| {
        it.enclosing().count() == first.enclosing().count() && it.position(name).is_some()
    };
    let last = first.file.commands().skip(first.index).take_while(mentions).last()?;
    let link = code::outermost_call(cx, store.last_step(item.origin)?)?;
    let test = format!("TARGET {}", code::literal(store.str(item.text))?);
    let mut later = first.file.commands().skip(last.closer().index + 1);
    let is_used_later = later.any(|it| it.words().any(|word| word.contains(name)));
    (link.file.path == first.file.path && link.index <= last.index && !is_used_later).then(|| Fix {
        title: format!("Build `{name}` only `if({test})`"),
        safety: Safety::Unsafe,
        edits: vec![first.wrap_in_if(last, test)],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn imported_targets_stay_in_their_directory() {
        assert_marked(
            &RULE,
            "project(p C)
            add_subdirectory(a)
            add_executable(b b.c)
            target_link_libraries(b PRIVATE p::later $<TARGET_NAME_IF_EXISTS:p::none>)
            target_link_libraries(b PRIVATE ZLIB::ZLIB) # here
            add_library(later INTERFACE)
            add_library(p::later ALIAS later)
            add_library(unused INTERFACE)
            target_link_libraries(unused INTERFACE p::none)
            target_sources(nothing PRIVATE c.c) # here
            add_dependencies(b a headers) # here
            #--- a/CMakeLists.txt
            find_package(ZLIB REQUIRED)
            add_executable(a a.c)
            target_link_libraries(a PRIVATE ZLIB::ZLIB)",
        );
    }

    #[test]
    fn finds_dependencies_and_expressions_through_wrappers() {
        assert_marked(
            &RULE,
            r#"option(TOOLS "" ON)
            if(TOOLS)
              add_executable(first a.c)
              add_executable(second a.c)
              add_executable(third a.c)
            endif()
            function(library name dependency)
              add_library(${name} b.c)
              add_dependencies(${name} ${dependency})
            endfunction()
            library(b first) # here
            target_compile_definitions(b PRIVATE "TOOL=$<TARGET_FILE:second>") # here
            target_compile_definitions(b PRIVATE "$<$<BOOL:${TOOLS}>:$<TARGET_FILE:third>>")
            add_custom_command(TARGET third POST_BUILD COMMAND true) # here"#,
        );
    }

    #[test]
    fn a_package_has_the_commands_of_its_bundled_copy() {
        assert_marked(
            &RULE,
            r#"option(EXTERNAL "" OFF)
            if(EXTERNAL)
              find_package(bind CONFIG REQUIRED)
            else()
              function(bind_add_module name)
                add_library(${name} MODULE ${ARGN})
              endfunction()
            endif()
            bind_add_module(a a.c)
            target_compile_definitions(a PRIVATE A)"#,
        );
    }

    #[test]
    fn java_makes_a_target_for_its_headers() {
        let project = "include(UseJava)
            add_jar(classes A.java GENERATE_NATIVE_HEADERS headers DESTINATION include)
            add_library(a a.c)
            add_dependencies(a classes headers)";
        assert_marked(&RULE, project);
    }

    #[test]
    fn nobody_switches_off_both_kinds_of_library() {
        assert_marked(
            &RULE,
            r#"option(WITH_SHARED "" ON)
            option(WITH_STATIC "" OFF)
            if(WITH_SHARED OR WITH_STATIC)
              add_library(a a.c)
            endif()
            target_compile_definitions(a PRIVATE A)"#,
        );
    }

    #[test]
    fn installs_a_target_only_if_it_exists() {
        const HEAD: &str = "option(A \"\" ON)\nif(A)\n  add_library(a a.c)\nendif()\n";
        let text = fixed(&RULE, &format!("{HEAD}install(TARGETS a)\n"), "CMakeLists.txt").1;
        assert_eq!(text, format!("{HEAD}if(TARGET a)\n  install(TARGETS a)\nendif()\n"));
    }

    #[test]
    fn a_failure_at_the_defaults_does_not_rest_on_checks() {
        assert_marked(
            &RULE,
            "include(CheckCSourceCompiles)
            check_c_source_compiles(\"int x;\" IS_OLD)
            if(NOT IS_OLD)
              add_library(proxy a.c)
            endif()
            install(TARGETS proxy)",
        );
    }

    #[test]
    fn corrects_the_name() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt"), (Safety::Safe, RULE.good.into()));
    }

    #[test]
    fn builds_a_program_only_with_its_library() {
        const HEAD: &str =
            "option(NET \"\" ON)\nif(NET)\n  add_library(p::net INTERFACE IMPORTED)\nendif()\n";
        let project = format!("{HEAD}add_executable(a a.c)\ntarget_link_libraries(a p::net)\n");
        let expected = format!(
            "{HEAD}if(TARGET p::net)\n  add_executable(a a.c)\n  target_link_libraries(a p::net)\nendif()\n"
        );
        assert_eq!(fixed(&RULE, &project, "CMakeLists.txt").1, expected);
    }

    #[test]
    fn finds_slips_components_and_names_that_wrappers_pass() {
        for code in [
            "target_link_libraries(a PRIVATE pine_cor)",
            "find_package(OpenMP COMPONENTS C)\ntarget_link_libraries(a OpenMP::OpenMP_CXX)",
            "function(t n)\nadd_test(NAME t COMMAND $<TARGET_FILE:${n}>)\nendfunction()\nt(tool)",
            "install(FILES $<TARGET_FILE:tool> DESTINATION bin)",
            "add_library(i INTERFACE)\nadd_library(j INTERFACE)\ntarget_link_libraries(a j)
            target_link_libraries(j INTERFACE i)\ntarget_link_libraries(i INTERFACE no::ne)",
        ] {
            let head = "project(Pine C)\nadd_library(pine_core c.c)\nadd_executable(a a.c)";
            assert_marked(&RULE, &format!("{head}\n{code} # here"));
        }
    }

    #[test]
    fn a_components_result_stays_in_its_directory() {
        let search = "if(NOT OpenMP_C_FOUND)\nfind_package(OpenMP)\nendif()";
        assert_marked(
            &RULE,
            &format!(
                "add_subdirectory(a)\n{search}\nadd_executable(b b.c)
                if(OpenMP_C_FOUND)\ntarget_link_libraries(b OpenMP::OpenMP_C)\nendif()
                #--- a/CMakeLists.txt\n{search}"
            ),
        );
    }

    #[test]
    fn an_absent_submodule_may_be_there_for_whoever_builds() {
        let project = "if(EXISTS ${CMAKE_SOURCE_DIR}/third_party/elm/.git)
              add_library(elm INTERFACE)
            endif()
            set_property(TARGET elm PROPERTY FOLDER elm)";
        assert_marked(&RULE, project);
    }

    #[test]
    fn skips_the_test_of_a_program_that_is_not_built() {
        let project = "option(TOOL \"\" ON)\nif(TOOL)\nadd_executable(tool a.c)\nendif()
enable_testing()\nadd_test(NAME runs COMMAND $<TARGET_FILE:tool>)";
        assert!(fixed(&RULE, project, "CMakeLists.txt").1.contains("if(TARGET tool)"));
    }

    #[test]
    fn a_package_may_share_the_projects_namespace() {
        assert_marked(
            &RULE,
            "project(elm C)
            find_package(elm-io REQUIRED)
            add_library(core a.c)
            add_library(elm::core ALIAS core)
            target_link_libraries(core PUBLIC elm::io)",
        );
    }

    #[test]
    fn a_use_of_the_projects_name_is_marked_where_it_stands() {
        assert_marked(&RULE, "project(elm C)\ntarget_sources(${PROJECT_NAME} PRIVATE a.c) # here");
    }
}
