use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{
    Cond, Installed, Item, Origin, ProblemKind, SOURCE_ROOT, Site, Subject, below, path,
};
use rustc_hash::FxHashSet;

use crate::rules::shared::{code, settings, spelling};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "missing-file",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A command names a project file that is not there",
    explanation: "\
`include`, `add_subdirectory` and `configure_file` stop CMake if their file is missing, and
`install(FILES)` stops the installation. A name in the wrong case works on macOS and Windows, and
fails on Linux. `OPTIONAL` files, generated files and absent submodules are not reported.
The files that one command lacks make one finding.

The fix corrects the name if the directory has one that is nearly the same.",
    bad: "\
include(cmake/warnings.cmake)
#--- cmake/Warnings.cmake
add_compile_options(-Wall)
",
    good: "\
include(cmake/Warnings.cmake)
#--- cmake/Warnings.cmake
add_compile_options(-Wall)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    let mut missing = Vec::new();
    for problem in &cx.project.problems {
        if let ProblemKind::MissingFile { command, path } = problem.kind
            && store.is_known(path)
            // What is in there differs from clone to clone.
            && !store.str(path).contains("/.git/")
            && !(store.str(path).ends_with(".cmake")
                && (is_named_by(cx, &["execute_process"], store.str(path))
                    || follows_generator(cx, problem.origin)))
        {
            missing.push((
                store.str(path),
                problem.when,
                (store.str(command), store.str(path), problem.origin),
            ));
        }
    }
    let mut judged = FxHashSet::default();
    for install in cx.project.installs.iter().filter(|install| !install.optional) {
        let Installed::File { source, .. } = install.what else { continue };
        if !judged.insert((source, install.when)) {
            continue;
        }
        let path = store.str(source);
        let is_missing = || {
            cx.model
                .scope
                .real_path(path)
                .is_some_and(|it| cx.files.kind(&it).is_none() && !cx.files.is_vendored(&it))
        };
        if !path.contains("$<") && is_missing() && !may_be_generated(cx, path) {
            missing.push((path, install.when, ("install", path, install.origin)));
        }
    }
    let reports = settings::arising_by_options(cx, missing).into_iter().filter_map(|arisen| {
        let (command, path, origin) = arisen.found[0];
        report(cx, command, path, arisen.when, origin)
    });
    let reports = reports.collect();
    settings::report_all(cx, reports);
}

fn may_be_generated(cx: &Context, path: &str) -> bool {
    cx.project.generated.iter().any(|file| cx.store.str(file.path) == path)
        || is_named_by(cx, &["add_custom_command", "add_custom_target", "execute_process"], path)
        || code::reached(cx, &["install"])
            .any(|(_, it)| it.word(0) == "CODE" && it.word(1).contains(path::file_name(path)))
}

/// Whether a program is given the file's name, and so may write it.
fn is_named_by(cx: &Context, writers: &[&str], path: &str) -> bool {
    let name = path::file_name(path);
    code::reached(cx, writers).any(|(_, command)| command.words().any(|word| word.contains(name)))
}

/// Whether a program is given the file's directory just before, and so may write into it.
fn follows_generator(cx: &Context, origin: Origin) -> bool {
    code::storing(cx.store, origin).is_some_and(|command| {
        let (file, mut earlier) = (command.word(0), command.file.commands().take(command.index));
        let is_directory = |word: &str| word.rsplit('=').next() == Some(path::parent(&file));
        earlier.any(|it| {
            it.is("execute_process")
                && it.syntax().parent == command.syntax().parent
                && it
                    .words()
                    .take_while(|word| word != "WORKING_DIRECTORY")
                    .any(|it| is_directory(&it))
        })
    })
}

fn report(
    cx: &Context,
    command: &str,
    path: &str,
    when: Cond,
    origin: Origin,
) -> Option<(String, Report)> {
    let when = settings::by_options(cx, with_known_name(cx, when, origin));
    let is_module = !path.contains('/');
    let shown =
        below(path, SOURCE_ROOT).or(is_module.then_some(path)).filter(|_| cx.possible(when))?;
    let who = if command == "install" { "the installation" } else { "CMake" };
    let message = if is_module {
        format!("`{command}` finds no module `{shown}`, so {who} stops")
    } else if cx.model.scope.real_path(path).is_some_and(|it| cx.files.kind(&it).is_some()) {
        format!("`{command}` names `{shown}`, which has no `CMakeLists.txt`, so {who} stops")
    } else {
        format!("`{command}` names `{shown}`, which is not there, so {who} stops")
    };
    let slip = if is_module {
        let own = own_modules(cx);
        let modules = knowledge::modules().map(|it| it.name).chain(own.iter().map(String::as_str));
        spelling::meant(path, modules).map(|it| (path, it.into()))
    } else {
        slip(cx, shown)
    };
    let name = path::file_name(shown.strip_suffix("/CMakeLists.txt").unwrap_or(shown));
    let needle = slip.as_ref().map_or(name, |slip| slip.0);
    let site = cx.store.last_step(origin)?.site;
    let report = Report::error(when, message).at(origin, needle);
    let report = report.at_site(code::named_at(cx, origin, needle)?);
    let report = match &slip {
        Some((wrong, right)) => {
            report.help(format!("write `{right}`")).fix(fix(cx, origin, wrong, right))
        }
        None if is_module => {
            report.help("add its directory to `CMAKE_MODULE_PATH` before this command")
        }
        None => report.help("correct the path, or add the file to the project"),
    };
    Some((code::command_key(cx.store, site), report))
}

/// `when`, but for where the name lacks a variable that a toolchain or unseen code may set.
fn with_known_name(cx: &Context, when: Cond, origin: Origin) -> Cond {
    let (store, project) = (cx.store, cx.project);
    let sites = store.trail(origin, "").into_iter().map(|step| step.site);
    let commands = sites.filter_map(|site| Some((site.file, store.command_at(site)?.0.span)));
    let commands: Vec<_> = commands.map(|(file, span)| Site { file, span }).collect();
    if commands.iter().all(|&site| !store.site_text(site).contains('$')) {
        return when;
    }
    let is_on_way =
        |site: Site| commands.iter().any(|it| it.file == site.file && it.span.contains(site.span));
    let is_lacking = |read: &Item| {
        store.last_step(read.origin).is_some_and(|step| is_on_way(step.site))
            && !store.logic.disjoint(when, read.when)
    };
    let when = cx.with_defaults(when, |it| matches!(it, Subject::Toolchain(_)));
    match project.unset_reads.iter().any(is_lacking) {
        true => store.and(when, !store.or(settings::unseen_packages(cx), project.blind)),
        false => when,
    }
}

/// The modules in the top directory's module path.
fn own_modules(cx: &Context) -> Vec<String> {
    let store = cx.store;
    let listed = cx.project.directories[0].variables.get(store.text("CMAKE_MODULE_PATH"));
    let directories = listed.into_iter().flat_map(|value| value.items());
    let directories = directories.filter_map(|it| cx.model.scope.real_path(store.str(it.text)));
    let entries = directories.flat_map(|directory| cx.files.list(&directory));
    entries.filter_map(|(name, _)| Some(name.strip_suffix(".cmake")?.into())).collect()
}

/// The first part of a path that is not there, and the entry beside it that was likely meant.
fn slip<'a>(cx: &Context, relative: &'a str) -> Option<(&'a str, String)> {
    let mut directory = cx.model.scope.real_path(SOURCE_ROOT)?;
    for part in relative.split('/') {
        if cx.files.kind(&directory.join(part)).is_none() {
            let entries = cx.files.list(&directory);
            return Some((
                part,
                spelling::meant(part, entries.iter().map(|entry| &*entry.0))?.into(),
            ));
        }
        directory.push(part);
    }
    None
}

fn fix(cx: &Context, origin: Origin, wrong: &str, right: &str) -> Option<Fix> {
    let safety = if wrong.eq_ignore_ascii_case(right) { Safety::Safe } else { Safety::Unsafe };
    code::respell(cx, cx.written(origin, wrong)?.site, wrong, code::literal(right)?, safety)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, findings, fixed};

    #[test]
    fn spares_optional_and_generated_files() {
        assert_marked(
            &RULE,
            r#"include(site.cmake OPTIONAL)
            include(FindCUDA/select_compute_arch)
            file(WRITE ${CMAKE_SOURCE_DIR}/made.h "")
            install(FILES made.h ${CMAKE_BINARY_DIR}/built.h DESTINATION include)
            install(FILES extra.h DESTINATION include OPTIONAL)
            set_property(GLOBAL PROPERTY headers made.h APPEND)
            get_property(headers GLOBAL PROPERTY headers)
            install(FILES ${headers} DESTINATION include)
            install(FILES lost.h DESTINATION include) # here
            configure_file(lost.h.in lost.h) # here"#,
        );
    }

    #[test]
    fn corrects_the_name_of_a_module() {
        let project =
            "set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})\ninclude(Warning)\n#--- Warnings.cmake\n";
        assert!(fixed(&RULE, project, "CMakeLists.txt").1.contains("include(Warnings)"));
    }

    #[test]
    fn corrects_the_case() {
        assert_eq!(
            fixed(&RULE, RULE.bad, "CMakeLists.txt").1.trim_end(),
            "include(cmake/Warnings.cmake)"
        );
    }

    #[test]
    fn a_directory_that_the_project_makes_is_there_until_it_is_removed() {
        assert_marked(
            &RULE,
            r#"file(MAKE_DIRECTORY out/deep gone/deep)
            file(REMOVE_RECURSE gone)
            if(NOT IS_DIRECTORY ${CMAKE_SOURCE_DIR}/out)
              include(unreached.cmake)
            endif()
            if(NOT EXISTS ${CMAKE_SOURCE_DIR}/gone/deep)
              include(reached.cmake) # here
            endif()"#,
        );
    }

    #[test]
    fn follows_loops_and_choices() {
        assert_marked(
            &RULE,
            r#"option(EXTRAS "" OFF)
            if(EXTRAS)
              foreach(part IN ITEMS there lost) # here
                add_subdirectory(${part})
              endforeach()
            endif()
            set(BACKEND cpu CACHE STRING "")
            set_property(CACHE BACKEND PROPERTY STRINGS cpu gpu)
            include(there/${BACKEND}.cmake) # here
            #--- there/CMakeLists.txt
            #--- there/cpu.cmake
            "#,
        );
    }

    #[test]
    fn the_files_of_one_command_fold() {
        let found = findings(&RULE, "install(FILES a.h b.h c.h DESTINATION include)");
        assert_eq!(found.iter().map(|it| it.repeats.len()).collect::<Vec<_>>(), [2]);
    }

    #[test]
    fn unread_code_may_set_the_name() {
        assert_marked(
            &RULE,
            "include(${CMAKE_BINARY_DIR}/paths.cmake)
            add_subdirectory(${other_source} ${other_build} EXCLUDE_FROM_ALL)",
        );
    }

    #[test]
    fn a_program_may_write_a_script() {
        assert_marked(
            &RULE,
            "execute_process(COMMAND gen made.cmake)\ninclude(made.cmake)\ninclude(b.cmake) # here",
        );
    }

    #[test]
    fn a_program_may_write_into_a_directory_that_it_is_given() {
        assert_marked(
            &RULE,
            "execute_process(COMMAND generate ${CMAKE_SOURCE_DIR}/made)
            include(${CMAKE_SOURCE_DIR}/made/files.cmake)
            include(${CMAKE_SOURCE_DIR}/other/files.cmake) # here",
        );
    }

    #[test]
    fn git_keeps_its_own_files() {
        assert_marked(&RULE, "configure_file(.git/packed-refs refs COPYONLY)");
    }

    #[test]
    fn the_installation_may_write_a_file_for_itself() {
        assert_marked(
            &RULE,
            "install(CODE \"file(WRITE ${CMAKE_SOURCE_DIR}/a.pc a)\")
            install(FILES a.pc DESTINATION lib)
            install(FILES b.pc DESTINATION lib) # here",
        );
    }

    #[test]
    fn a_module_of_unknown_name_is_taken_to_be_there() {
        assert_marked(
            &RULE,
            "project(Elm Fortran)
            include(${CMAKE_Fortran_COMPILER_ID} RESULT_VARIABLE found)
            if(NOT found)
              include(lacking.cmake)
            endif()",
        );
    }
}
