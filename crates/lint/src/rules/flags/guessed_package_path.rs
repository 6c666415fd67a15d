use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{
    Answer, BUILD_ROOT, CallId, Cond, Hole, SOURCE_ROOT, Search, Searcher, Store, Subject, path,
};
use memchr::memmem;

use super::flag::{Flag, Role};
use super::scan::flags;
use super::written::{Written, by_place};
use crate::rules::shared::code;
use crate::rules::shared::settings::{arising, unseen_packages};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "guessed-package-path",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A path is put together from a package's root instead of being found",
    explanation: "\
`${Foo_ROOT}/lib/libfoo.so` assumes one layout. Debian has the library in `lib/x86_64-linux-gnu`,
others in `lib64`, and if the package was found another way, the root is not set at all. The search
already knows the real place, and gives it as an imported target or a variable.

A path from a root that is unset under some settings, which leaves `/include`, is reported even if
nothing searches for the package. Search hints, Find modules and paths that are tested with
`if(EXISTS)` are fine.

The fix uses what the package provides. It is unsafe, since it relies on the usual names.",
    bad: "\
find_package(ZLIB REQUIRED)
add_executable(pack pack.c)
target_link_libraries(pack PRIVATE ${ZLIB_ROOT}/lib/libz.so)
",
    good: "\
find_package(ZLIB REQUIRED)
add_executable(pack pack.c)
target_link_libraries(pack PRIVATE ZLIB::ZLIB)
",
    yields_to: &["env-unchecked"],
    check: Some(check),
};

const SUBDIRECTORIES: [&str; 4] = ["/hip/include", "/include", "/lib", "/bin/"];
/// What follows a package's name in the variable for its root, longest first.
const ROOT_SUFFIXES: [&str; 10] = [
    "_TOOLKIT_ROOT_DIR",
    "_INSTALL_PREFIX",
    "_INSTALL_PATH",
    "_INSTALL_DIR",
    "_ROOT_DIR",
    "_PREFIX",
    "_ROOT",
    "_HOME",
    "_PATH",
    "_DIR",
];

fn check(cx: &mut Context) {
    let store = cx.store;
    let is_own = |text: &str| text.contains(SOURCE_ROOT) || text.contains(BUILD_ROOT);
    let is_guess = |word: &str| !is_own(word) && SUBDIRECTORIES.iter().any(|it| word.contains(it));
    let has_guess = |text| store.str(text).split([' ', ';']).any(is_guess);
    let is_absolute = |text| store.str(text).starts_with('/') && !is_own(store.str(text));
    let (paths, others): (Vec<Role>, _) = Role::LOCATING.iter().partition(|it| it.holds_paths());
    let mut found = flags(cx, &paths, |text| is_absolute(text) || has_guess(text));
    found.extend(flags(cx, &others, has_guess));
    let needles = |flag: &Flag| {
        let root = root_of(cx, flag)
            .filter(|root| root.is_empty || searches_for(cx, &root.name, flag).next().is_some());
        Vec::from_iter(root.map(|root| format!("${{{}}}/", root.name)))
    };
    for written in by_place(cx, found, needles) {
        let root = written.needle.trim_start_matches("${").trim_end_matches("}/");
        if !is_checked(cx, &written, root)
            && let Some(report) =
                despite_search(cx, &written, root).or_else(|| unset(cx, &written, root))
        {
            cx.report(report);
        }
    }
}

/// The report for a path from the root of a package that is found.
fn despite_search(cx: &Context, written: &Written, root: &str) -> Option<Report> {
    let store = cx.store;
    let candidates = written.uses.iter().flat_map(|flag| {
        let searches = searches_for(cx, root, flag);
        searches.map(move |search| {
            let found = if search.required.is_some() { search.when } else { search.found };
            ((), store.and(found, flag.when), (flag, search))
        })
    });
    let arisen = arising(cx, |when| when, candidates).pop()?;
    let (flag, search) = arisen.found[0];
    let message = format!(
        "`{}` in {} guesses the layout of `{}`, which fails where the package is laid out or found in another way",
        shown(store, written),
        flag.holder,
        store.show(search.package)
    );
    let report = Report::warning(arisen.when, message)
        .at(flag.origin, &written.needle)
        .cause(format!("{root} {}", flag.word.contains("/include")))
        .note(store.last_step(search.origin).map(|it| it.site), "this search knows the real place")
        .help("use the package's imported target, or the variables that the search sets");
    Some(report.fix(fix(cx, written, search)))
}

/// The report for a path whose root is empty.
fn unset(cx: &Context, written: &Written, root: &str) -> Option<Report> {
    let store = cx.store;
    let assignment = code::assignment(cx, root).and_then(|origin| code::storing(store, origin));
    if assignment.is_some_and(|command| command.word(1).starts_with("$ENV{")) {
        return None;
    }
    let is_projects = store.existing(root).is_some_and(|it| cx.project.assigned.contains_key(&it));
    // A variable that is named as a root is for the user to give. Any other may be a package's.
    let may_be_set = match package_of(root)
        .filter(|it| !it.ends_with("_INCLUDE") && !it.ends_with("_LIBRARY"))
    {
        None if !is_projects => store.or(cx.project.blind, unseen_packages(cx)),
        _ => cx.project.blind,
    };
    let rootless =
        written.uses.iter().filter(|flag| root_of(cx, flag).is_some_and(|it| it.is_empty));
    let candidates = rootless.map(|flag| ((), flag.when, flag));
    let arisen =
        arising(cx, |when| by_choice(cx, store.and(when, !may_be_set)), candidates).pop()?;
    let flag = arisen.found[0];
    let message = format!(
        "`{root}` is not set here, so `{}` in {} becomes `{}`",
        shown(store, written),
        flag.holder,
        store.show(flag.text)
    );
    let report = Report::warning(arisen.when, message).at(flag.origin, &written.needle).cause(root);
    Some(
        report
            .help("search for the package under these settings too, and use what the search finds"),
    )
}

/// `when`, where all that is searched for is found. Whatever passes a variable that the project
/// does not declare may pass the root too.
fn by_choice(cx: &Context, when: Cond) -> Cond {
    cx.with_defaults(when, |it| match it {
        Subject::Undeclared(name) => !cx.project.declares(name),
        _ => {
            matches!(it, Subject::Found(_) | Subject::Machine(_) | Subject::PackageVariable { .. })
        }
    })
}

fn shown(store: &Store, written: &Written) -> String {
    store.site_text(written.step.site).trim_matches('"').into()
}

/// The variable that a path is written to start with.
struct Root {
    name: String,
    is_empty: bool,
}

fn root_of(cx: &Context, flag: &Flag) -> Option<Root> {
    let store = cx.store;
    if store.opaques(flag.text).any(|hole| matches!(hole.subject, Subject::Environment(_)))
        && !flag.word.contains("/lib")
    {
        return None;
    }
    let path = ["-I", "-L", "-isystem"].iter().find_map(|option| flag.word.strip_prefix(option));
    let first = path.unwrap_or(flag.word).strip_prefix('/').and_then(|it| it.split('/').next());
    // What stands before `/usr` is a sysroot, which is meant to be empty.
    let first = first.filter(|it| !matches!(*it, "usr" | "opt")).map(|first| {
        match store.sole_hole(store.text(first)) {
            Some(Hole::InstallDir { .. }) => ("/${CMAKE_INSTALL_".into(), true),
            _ => (format!("/{first}"), true),
        }
    });
    let usual = SUBDIRECTORIES.iter().chain(&["/.."]).filter(|it| flag.word.contains(*it));
    first.into_iter().chain(usual.map(|it| (it.to_string(), false))).find_map(
        |(below, is_empty)| {
            let needle = format!("}}{below}");
            let step = *store.trail(flag.origin, &needle).first()?;
            let text = store.site_text(step.site);
            let (before, name) = text[..text.find(&needle)?].rsplit_once("${")?;
            let name = match name.split_once('}') {
                // A wrapper computes the name, as in `${${package}_ROOT}`.
                Some((_, suffix)) if before.ends_with("${") => {
                    [searched_in(cx, step.call)?, suffix].concat()
                }
                _ => name.into(),
            };
            let is_root = !before.ends_with(['/', '}'])
                && !is_in_build(&name)
                && code::literal(&name).is_some();
            is_root.then_some(Root { name, is_empty })
        },
    )
}

/// The package that one call of a wrapper searches for.
fn searched_in<'a>(cx: &Context<'a>, call: CallId) -> Option<&'a str> {
    let is_there =
        |it: &&Search| cx.store.last_step(it.origin).is_some_and(|step| step.call == call);
    cx.project.searches.iter().find(is_there).map(|search| cx.store.str(search.package))
}

fn is_in_build(root: &str) -> bool {
    root.starts_with("CMAKE_") || root.ends_with("_SOURCE_DIR") || root.ends_with("_BINARY_DIR")
}

fn package_of(root: &str) -> Option<&str> {
    let upper = root.to_ascii_uppercase();
    let package = ROOT_SUFFIXES.iter().find_map(|suffix| upper.strip_suffix(suffix))?;
    Some(&root[..package.len()])
}

/// The searches that know where the thing is that a flag names below a root.
fn searches_for<'a>(cx: &Context<'a>, root: &str, flag: &Flag) -> impl Iterator<Item = &'a Search> {
    let package = match package_of(root) {
        Some("ROCM") if flag.word.contains("amdhip64") || flag.word.ends_with("/hip/include") => {
            Some("hip")
        }
        // The search for it is one for ROCm's build tools.
        Some("ROCM") => None,
        package => package,
    };
    let store = cx.store;
    let searches = if package.is_some() { &cx.project.searches[..] } else { &[] };
    searches.iter().filter(move |search| {
        let name = store.str(search.package);
        let is_it =
            |it: &str| name.eq_ignore_ascii_case(it) || (name, it) == ("CUDAToolkit", "CUDA");
        search.by != Searcher::PkgConfig && package.is_some_and(is_it)
    })
}

/// Whether it is written in a Find module, whose job this is, or behind a test that it exists.
fn is_checked(cx: &Context, written: &Written, root: &str) -> bool {
    let Some(command) = CommandEditor::at(cx.store, written.step.site) else { return true };
    let is_behind_test = |command: CommandEditor, of: &str| {
        code::guards(command).any(|guard| {
            guard.words().any(|word| word == "EXISTS" || word == "IS_DIRECTORY")
                && guard.words().any(|word| word.contains(of))
        })
    };
    // A path that is kept in a variable can be tested later, on its way to each use.
    let is_tested_later = |flag: &Flag| {
        let variable = format!("${{{}}}", command.word(0));
        let steps = cx.store.trail(flag.origin, &written.needle);
        let mut later = steps.iter().filter_map(|it| CommandEditor::at(cx.store, it.site));
        later.any(|it| is_behind_test(it, &variable))
    };
    code::is_find_module(command.file.path)
        || is_behind_test(command, &format!("{root}}}/"))
        || command.is("set") && written.uses.iter().all(is_tested_later)
}

fn fix(cx: &Context, written: &Written, search: &Search) -> Option<Fix> {
    let (store, site) = (cx.store, written.step.site);
    let command = CommandEditor::at(cx.store, site)?;
    let index = command.argument_at(site.span)?;
    let word = command.word(index);
    let below = word.strip_prefix(&written.needle)?;
    let package = code::literal(store.str(search.package))?;
    let known = knowledge::package(package);
    let is_exported = written.reaches_users() && !cx.project.exports.is_empty();
    let is_included = written.uses.iter().all(|flag| flag.holder.role == Role::IncludeDirectory);
    let is_linked = written.uses.iter().all(|flag| flag.holder.name.ends_with("LINK_LIBRARIES"));
    // In a package's interface, the variable would be no better than the guess.
    let replacement = if matches!(below.trim_start_matches("../"), "include" | "hip/include")
        && is_included
        && !is_exported
    {
        let variable = format!("{}_INCLUDE_DIRS", if package == "hip" { "HIP" } else { package });
        let is_used = || {
            cx.store
                .files()
                .any(|(_, file)| memmem::find(&file.source.bytes, variable.as_bytes()).is_some())
        };
        let exists = matches!(package, "hip" | "HIP" | "CUDA" | "CUDAToolkit" | "Boost" | "ZLIB")
            || is_used();
        let variable = match search.answer {
            Answer::Unseen => exists.then_some(&*variable)?,
            _ => [&variable, variable.trim_end_matches('S')]
                .into_iter()
                .find(|it| code::assignment(cx, it).is_some())?,
        };
        format!("${{{variable}}}")
    } else if is_linked && search.answer == Answer::Unseen {
        let stem = code::literal(path::file_name(below).strip_prefix("lib")?.split('.').next()?)?;
        match known.map(|known| known.targets) {
            Some([only]) => (*only).into(),
            Some(targets) => {
                (*targets.iter().find(|target| target.ends_with(&format!("::{stem}")))?).into()
            }
            None => format!("{package}::{stem}"),
        }
    } else {
        return None;
    };
    let edits = vec![command.replace_argument(index, &replacement)];
    let assigned = command.word(usize::from(command.is("list")));
    let assigns_it = (command.is("set") || command.is("list")) && replacement.contains(&*assigned);
    (!assigns_it).then(|| Fix {
        title: format!("Use `{replacement}`"),
        safety: Safety::Unsafe,
        edits,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn finds_unset_roots_and_spares_hints() {
        assert_marked(
            &RULE,
            r#"find_package(Foo REQUIRED HINTS ${Foo_ROOT}/lib/cmake)
            set(SDK_ROOT /sdk CACHE PATH "")
            add_library(a a.c)
            target_include_directories(a PRIVATE ${SDK_ROOT}/include)
            target_include_directories(a PRIVATE ${Foo_ROOT}/include) # here
            target_include_directories(a PRIVATE ${BAR_ROOT}/include) # here"#,
        );
    }

    #[test]
    fn finds_any_unset_root_and_spares_a_fallback() {
        assert_marked(
            &RULE,
            r#"option(SDK "" OFF)
            if(SDK)
              set(toolkit /sdk)
            endif()
            add_library(a a.c)
            target_include_directories(a PRIVATE ${toolkit}/include) # here
            set(Foo_ROOT "" CACHE PATH "")
            find_package(Foo)
            if(NOT Foo_FOUND AND Foo_ROOT)
              target_include_directories(a PRIVATE ${Foo_ROOT}/include)
            endif()
            target_include_directories(a PRIVATE ${set_by_foo}/include)
            add_custom_target(b COMMAND ${Foo_ROOT}/bin/generate) # here"#,
        );
    }

    #[test]
    fn spares_a_path_that_is_tested_on_its_way() {
        assert_marked(
            &RULE,
            r#"find_package(Foo REQUIRED)
            add_library(a a.c)
            set(tested ${Foo_ROOT}/lib/libfoo.so)
            set(untested ${Foo_ROOT}/include) # here
            if(EXISTS ${tested})
              target_link_libraries(a PRIVATE ${tested})
              target_include_directories(a PRIVATE ${untested})
            endif()"#,
        );
    }

    #[test]
    fn uses_the_packages_target() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }

    #[test]
    fn any_directory_below_an_unset_root_counts() {
        assert_marked(
            &RULE,
            "include(GNUInstallDirs)
            add_library(a a.c)
            target_include_directories(a PRIVATE ${A_ROOT}/api /usr/api) # here
            target_link_directories(a PRIVATE ${B_ROOT}/${CMAKE_INSTALL_LIBDIR}) # here",
        );
    }

    #[test]
    fn a_wrapper_may_compute_the_roots_name() {
        assert_marked(
            &RULE,
            "function(use package)
              find_package(${package} REQUIRED)
              include_directories(${${package}_ROOT}/include) # here
            endfunction()
            use(Gale)\nadd_library(a a.c)",
        );
    }

    #[test]
    fn spares_an_empty_sysroot() {
        assert_marked(
            &RULE,
            "add_library(a a.c)\ntarget_include_directories(a PRIVATE ${SYSROOT}/usr/include/a)",
        );
    }

    #[test]
    fn finds_the_old_place_of_hips_headers() {
        let project = "set(ROCM_PATH /opt/rocm CACHE PATH \"\")
            find_package(hip REQUIRED)
            add_library(a a.c)
            target_include_directories(a PRIVATE ${ROCM_PATH}/hip/include)";
        assert!(fixed(&RULE, project, "CMakeLists.txt").1.contains("PRIVATE ${HIP_INCLUDE_DIRS})"));
    }

    #[test]
    fn no_list_is_appended_to_itself() {
        let project = "find_package(HIP REQUIRED)
            list(APPEND HIP_INCLUDE_DIRS ${HIP_ROOT_DIR}/include)
            add_library(a a.c)
            target_include_directories(a PRIVATE ${HIP_INCLUDE_DIRS})";
        let findings = crate::testing::findings(&RULE, project);
        assert!(matches!(&findings[..], [only] if only.fix.is_none()));
    }
}
