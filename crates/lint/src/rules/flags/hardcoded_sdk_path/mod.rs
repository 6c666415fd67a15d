//! A GPU toolkit's usual place, written where the user cannot change it.

mod remedy;

use std::collections::BTreeSet;

use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_knowledge::GPU_SDK_ROOTS;
use cmakelint_model::{Build, Cond, Item, Sieve, Site, Step, Store, Subject, Test, Text};
use cmakelint_syntax::{Dialect, Keyword};

use self::remedy::fix;
use super::flag::{Flag, Role};
use super::scan::{flags, has_any, variables};
use super::written::by_place;
use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "hardcoded-sdk-path",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A GPU toolkit's usual place is written where the user cannot change it",
    explanation: "\
Distributions, Spack and clusters install ROCm and CUDA elsewhere than `/opt/rocm` and
`/usr/local/cuda`, often in several versions. Such a path is reported where it reaches a flag with no
way to override it, where it is the only place that a search looks, where it replaces the user's
choice, and where an installed config uses it although the build knew the real place.

A cache default, a fallback for an unset variable and a search's extra hint are fine.

The fix turns the path into the default of a cache variable.",
    bad: "\
set(ROCM_PATH /opt/rocm)
add_library(kernels kernels.cpp)
target_include_directories(kernels PRIVATE ${ROCM_PATH}/include)
",
    good: "\
set(ROCM_PATH /opt/rocm CACHE PATH \"Where ROCm is installed\")
add_library(kernels kernels.cpp)
target_include_directories(kernels PRIVATE ${ROCM_PATH}/include)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    overridden_choices(cx);
    fixed_flags(cx);
    steered_searches(cx);
    narrow_searches(cx);
    installed_configs(cx);
}

/// The toolkit's root, if a path in the text starts with one.
fn sdk_root(text: &str) -> Option<&'static str> {
    let is_start = |before: &str| {
        let word = before.rsplit([' ', ';', '=', ',', ':', '"']).next().unwrap_or_default();
        word.is_empty() || word.starts_with('-') && !word.contains('/')
    };
    let roots = if has_any(text, &["/opt/", "/usr/"]) { GPU_SDK_ROOTS } else { &[] };
    roots.iter().copied().find(|root| text.find(root).is_some_and(|at| is_start(&text[..at])))
}

/// The toolkit's name, and the variable by which users say where it is.
fn toolkit(root: &str) -> (&'static str, &'static str) {
    match root {
        _ if root.contains("rocm") => ("ROCm", "ROCM_PATH"),
        _ if root.contains("cuda") => ("CUDA", "CUDA_HOME"),
        _ if root.contains("oneapi") => ("oneAPI", "ONEAPI_ROOT"),
        _ => ("the HPC SDK", "NVHPC_ROOT"),
    }
}

fn names_a_place(variable: &str) -> bool {
    const WORDS: [&str; 7] = ["DIR", "DIRS", "HOME", "LIBRARY", "PATH", "PREFIX", "ROOT"];
    let mut words = variable.split(|c: char| !c.is_ascii_alphabetic());
    !variable.contains('/')
        && words.any(|word| WORDS.iter().any(|it| it.eq_ignore_ascii_case(word)))
}

/// Whether the user, or a search, can put another path in its place.
fn is_overridable(cx: &Context, item: Item, root: &str) -> bool {
    let store = cx.store;
    let is_fallback = |step: &Step| {
        CommandEditor::at(store, step.site).is_some_and(|it| it.is("set") && is_fallback(it))
    };
    depends_on_place(cx, item.when)
        || code::is_cache_default(store, item.origin, root)
        || store.trail(item.origin, root).iter().any(is_fallback)
}

/// Whether it holds for want of a place that the user gives or that a search finds.
fn depends_on_place(cx: &Context, when: Cond) -> bool {
    let (store, logic) = (cx.store, &cx.store.logic);
    let starts_a_path = |subject| {
        let has_it = |text| store.opaques(text).any(|hole| hole.subject == subject);
        let as_root = format!("{}/", store.str(store.opaque(subject)));
        let starts =
            |flag: &Flag| flag.word.split_once(&as_root).is_some_and(|it| !it.0.contains('/'));
        flags(cx, Role::LOCATING, has_it).iter().any(starts)
    };
    logic.support(when).into_iter().any(|atom| {
        let Some(input) = store.input(atom) else { return false };
        let is_place = match input.about.subject {
            Subject::Found(_) | Subject::Package(_) | Subject::PackageVariable { .. } => true,
            Subject::Cache(name) | Subject::Undeclared(name) | Subject::Environment(name) => {
                !matches!(input.test, Test::True { .. })
                    && (names_a_place(store.str(name)) || starts_a_path(input.about.subject))
            }
            _ => false,
        };
        let given = |value| logic.substitute(when, &|other| (other == atom).then_some(value));
        is_place && !logic.implies(given(false), given(true))
    })
}

/// Whether a command stands behind a test of its own variable, or of another place.
fn is_fallback(command: CommandEditor) -> bool {
    let variable = command.word(0);
    let tests_it = |word: &str| word.contains(&*variable) || names_a_place(word);
    code::guards(command).any(|guard| guard.words().any(|word| tests_it(&word)))
}

fn report(cx: &mut Context, item: Item, root: &str, message: String) {
    let fix = cx.written(item.origin, root).and_then(|step| fix(cx, step.site, root));
    cx.report(Report::warning(item.when, message).at(item.origin, root).help(help(root)).fix(fix));
}

fn help(root: &str) -> String {
    format!("make it the default of a cache variable, such as `{}`", toolkit(root).1)
}

fn fixed_flags(cx: &mut Context) {
    let store = cx.store;
    let mut found = flags(cx, Role::LOCATING, |text| sdk_root(store.str(text)).is_some());
    // A compiler that replaces the user's is reported as that.
    found.retain(|flag| !flag.holder.is_variable() || flag.holder.role != Role::Tool);
    let needles = |flag: &Flag| Vec::from_iter(sdk_root(flag.word).map(String::from));
    for written in by_place(cx, found, needles) {
        let (flag, root) = (written.uses[0], &written.needle);
        if !is_overridable(cx, flag.item(), root) && !is_tested(store, written.step.site, root) {
            let message = format!(
                "`{}` is in {} and no setting changes it, so the build misses {} that is installed elsewhere",
                store.show(flag.text),
                flag.holder,
                toolkit(root).0
            );
            report(cx, flag.item().with_when(written.when), root, message);
        }
    }
}

/// Whether a path is used only where it exists, so that the build does without it elsewhere.
fn is_tested(store: &Store, site: Site, root: &str) -> bool {
    let tests_it = |guard: CommandEditor| guard.words().any(|word| word.starts_with(root));
    CommandEditor::at(store, site).is_some_and(|command| code::guards(command).any(tests_it))
}

/// The variables that no directory is left with: the environment's, and a function's own.
fn steered_searches(cx: &mut Context) {
    for (reached, command) in code::reached(cx, &["set"]) {
        let [_, value] = command.arguments() else { continue };
        let (name, path) = (command.word(0), command.word(1));
        let Some(root) = sdk_root(&path) else { continue };
        let is_local = || command.enclosing().any(|block| block.is("function"));
        if (name.starts_with("ENV{") || steers_search(cx, &name) && is_local())
            && !path.contains("$ENV{")
            && !is_fallback(command)
            && !depends_on_place(cx, reached.when)
        {
            let message = format!(
                "`{name}` is set to `{path}` whatever the user chose, so the build misses {} that is installed elsewhere",
                toolkit(root).0
            );
            let site = Site { span: value.span, ..reached.site };
            let report = Report::warning(reached.when, message).at_site(site);
            cx.report(report.help(help(root)).fix(fix(cx, site, root)));
        }
    }
}

/// Whether users set this variable to choose a toolkit.
fn is_users_choice(cx: &Context, name: &str) -> bool {
    const USUAL: [&str; 8] = [
        "CMAKE_INSTALL_PREFIX",
        "CMAKE_PREFIX_PATH",
        "CUDA_HOME",
        "CUDA_PATH",
        "CUDA_TOOLKIT_ROOT_DIR",
        "HIP_PATH",
        "HIP_ROOT_DIR",
        "ROCM_PATH",
    ];
    USUAL.contains(&name)
        || name.starts_with("CMAKE_") && name.ends_with("_COMPILER")
        || steers_search(cx, name)
}

/// Whether a `find_package` of the project looks where this variable says.
fn steers_search(cx: &Context, name: &str) -> bool {
    let is_searched = |package: &str| {
        cx.project.searches.iter().any(|it| cx.store.str(it.package).eq_ignore_ascii_case(package))
    };
    name.strip_suffix("_ROOT").or(name.strip_suffix("_DIR")).is_some_and(is_searched)
}

fn overridden_choices(cx: &mut Context) {
    let store = cx.store;
    let mut sieve = Sieve::new(store, |text| sdk_root(store.str(text)).is_some());
    for (_, name, value, when) in variables(cx) {
        if !sieve.any(value.items()) || !is_users_choice(cx, name) {
            continue;
        }
        let is_list = name == "CMAKE_PREFIX_PATH";
        for &item in if is_list { &value.items()[..1] } else { value.items() } {
            let item = item.with_when(store.and(when, item.when));
            let Some(root) = sdk_root(store.str(item.text)) else { continue };
            let position =
                if is_list { Position::of(store, item, name) } else { Position::Instead };
            let (path, users) = (store.show(item.text), format!("`-D{name}=...`"));
            let message = match position {
                Position::Instead => {
                    format!(
                        "`{name}` is set to `{path}` whatever the user chose, so {users} has no effect"
                    )
                }
                Position::Before => {
                    format!("`{path}` is put first in `{name}`, so it wins over the user's {users}")
                }
                Position::After => continue,
            };
            if !is_overridable(cx, item, root) {
                report(cx, item, root, message);
            }
        }
    }
}

/// Where a command puts a path, relative to what the user had in the list.
enum Position {
    Instead,
    Before,
    After,
}

impl Position {
    fn of(store: &Store, item: Item, list: &str) -> Self {
        let Some(command) = code::storing(store, item.origin) else { return Self::Instead };
        let own = store.last_step(item.origin).and_then(|it| command.argument_at(it.site.span));
        let old = command.words().skip(1).position(|word| word.contains(list));
        match (&*command.word(0), old.map(|index| index + 1)) {
            ("PREPEND" | "INSERT", _) => Self::Before,
            (_, None) => Self::Instead,
            (_, old) if old > own => Self::Before,
            _ => Self::After,
        }
    }
}

/// What a search is for, where it runs, where it looks nowhere else, and its places in order.
type Lookup = (Text, Cond, Cond, Vec<Item>);

fn lookups<'a>(store: &'a Store, build: &'a Build) -> impl Iterator<Item = Lookup> + 'a {
    let finds =
        build.finds.iter().map(|it| (it.variable, it.when, it.only_there, it.places.clone()));
    finds.chain(build.searches.iter().map(|search| {
        let is = |item: &Item, word| store.str(item.text) == word;
        let only_there = search.arguments.iter().find(|item| is(item, "NO_DEFAULT_PATH"));
        let places =
            search.arguments.iter().skip_while(|item| !is(item, "PATHS") && !is(item, "HINTS"));
        let places = places.take_while(|item| !is(item, "PATH_SUFFIXES"));
        let places = places.filter(|item| {
            is(item, "ENV") || item.text.has_holes() || store.str(item.text).contains('/')
        });
        let only_there = only_there.map_or(Cond::FALSE, |item| item.when);
        (search.package, search.when, only_there, places.copied().collect())
    }))
}

fn narrow_searches(cx: &mut Context) {
    let store = cx.store;
    for (name, when, only_there, places) in cx.builds().flat_map(|build| lookups(store, build)) {
        let fixed_root = |place: &Item| {
            sdk_root(store.str(place.text)).filter(|root| !is_overridable(cx, *place, root))
        };
        let Some(first) = places.first().filter(|_| !only_there.is_false()) else { continue };
        let is_open = |place: &Item| fixed_root(place).is_none() || has_other_hint(store, place);
        if let Some(root) = fixed_root(first)
            && !places.iter().any(is_open)
            && !depends_on_place(cx, when)
        {
            let message = format!(
                "the search for `{}` looks only in `{}`, so it misses {} that is installed elsewhere",
                store.show(name),
                store.show(first.text),
                toolkit(root).0
            );
            let when = store.logic.all([when, only_there, first.when]);
            report(cx, first.with_when(when), root, message);
        }
    }
}

/// Whether the search also names a variable that is empty unless the user sets it.
fn has_other_hint(store: &Store, place: &Item) -> bool {
    let Some(step) = store.last_step(place.origin) else { return false };
    CommandEditor::at(store, step.site).is_some_and(|command| {
        let own = command.argument_at(step.site.span);
        let is_hint = |index: usize, word: &str| {
            let is_first_place =
                index > 0 && matches!(&*command.word(index - 1), "HINTS" | "PATHS");
            word.starts_with('$')
                && (is_first_place || word.split('/').next().is_some_and(names_a_place))
        };
        command.words().enumerate().any(|(index, word)| Some(index) != own && is_hint(index, &word))
    })
}

fn installed_configs(cx: &mut Context) {
    let store = cx.store;
    for package in &cx.model.packages {
        let files: BTreeSet<_> =
            package.run.reached.iter().map(|reached| reached.site.file).collect();
        for file in files {
            let read = store.file(file);
            if code::is_find_module(&read.path) {
                continue;
            }
            let editor = FileEditor::from(read);
            let is_search = |it: &CommandEditor| {
                it.name().starts_with("find_") || it.words().any(|word| word == "CMAKE_PREFIX_PATH")
            };
            let is_hint = |it: &CommandEditor| {
                let list = format!("${{{}}}", it.word(usize::from(it.is("list"))));
                let mut readers =
                    editor.commands().filter(|it| it.position(&list).is_some()).peekable();
                readers.peek().is_some() && readers.all(|it| is_search(&it))
            };
            for command in editor.commands().filter(|it| it.syntax().keyword == Keyword::None) {
                let Some((index, root)) =
                    command.words().enumerate().find_map(|(at, word)| Some((at, sdk_root(&word)?)))
                else {
                    continue;
                };
                let name = toolkit(root).0;
                let Some(knew) = known_place(cx, root).filter(|_| {
                    !is_search(&command) && !is_hint(&command) && !command.is("message")
                }) else {
                    continue;
                };
                let site = Site { file, span: command.arguments()[index].span };
                let message = format!(
                    "the installed config uses `{root}` although the build knew where {name} is, so consumers get another installation, or none"
                );
                let fix = fix(cx, site, root).filter(|_| read.dialect == Dialect::Template);
                let report = Report::warning(cx.model.installed[package.config].when, message)
                    .at_site(site)
                    .note(
                        knew.1,
                        format!("the build has the real place in `{}`", store.show(knew.0)),
                    );
                cx.report(report.help("find the place from the config's own, or substitute the one that the build used").fix(fix).reaches_package());
            }
        }
    }
}

/// A variable, or else a package, by which the build knows where the toolkit is.
fn known_place(cx: &Context, root: &str) -> Option<(Text, Option<Site>)> {
    let (store, (name, variable)) = (cx.store, toolkit(root));
    let is_about = |text: Text| {
        let text = store.str(text).to_ascii_uppercase();
        text.starts_with(&name.to_ascii_uppercase()) || name == "ROCm" && text.starts_with("HIP")
    };
    let assigned =
        store.existing(variable).and_then(|it| Some((it, *cx.project.assigned.get(&it)?)));
    let cached = cx
        .project
        .cache
        .iter()
        .map(|it| (it.name, it.origin))
        .filter(|it| names_a_place(store.str(it.0)));
    let found = cx.project.finds.iter().map(|it| (it.variable, it.origin));
    let searched = cx.project.searches.iter().map(|it| (it.package, it.origin));
    let (name, origin) = assigned
        .into_iter()
        .chain(cached)
        .chain(found)
        .chain(searched)
        .find(|it| is_about(it.0))?;
    Some((name, store.last_step(origin).map(|step| step.site)))
}

#[cfg(test)]
mod tests {
    use cmakelint_edit::Safety;

    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn defaults_and_fallbacks_are_fine() {
        assert_marked(
            &RULE,
            r#"add_library(a a.c)
            if(NOT SDK)
              set(SDK /opt/rocm)
            endif()
            list(APPEND CMAKE_PREFIX_PATH /opt/rocm)
            target_include_directories(a PRIVATE ${SDK}/include)
            find_library(A a PATHS /opt/rocm/lib)
            find_library(B b PATHS ENV ROCM_PATH /opt/rocm/lib NO_DEFAULT_PATH)
            find_library(C c PATHS /opt/rocm/lib NO_DEFAULT_PATH) # here
            target_link_options(a PRIVATE -L/usr/local/cuda-12.4/lib64) # here
            set(CMAKE_CUDA_COMPILER /usr/local/cuda/bin/nvcc) # here
            add_custom_target(t COMMAND /opt/rocm/bin/hipcc) # here"#,
        );
    }

    #[test]
    fn follows_tools_and_ignores_unrelated_searches() {
        assert_marked(
            &RULE,
            "list(PREPEND CMAKE_PREFIX_PATH /opt/rocm) # here
            set(bin /opt/rocm/bin) # here
            execute_process(COMMAND ${bin}/hipconfig)
            if(EXISTS /opt/rocm/bin/rocminfo)
              execute_process(COMMAND /opt/rocm/bin/rocminfo)
            endif()
            find_library(M m)
            add_library(a a.c)
            if(M)
              target_include_directories(a PRIVATE /opt/rocm/include) # here
            else()
              target_link_libraries(a PRIVATE /opt/rocm/lib/libm.so)
            endif()",
        );
    }

    #[test]
    fn makes_the_path_a_default() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt"), (Safety::Safe, RULE.good.into()));
    }

    #[test]
    fn a_path_for_want_of_another_is_fine() {
        assert_marked(
            &RULE,
            r#"add_library(a a.c)
            set(root /opt/rocm)
            if(SDK)
              set(root ${SDK})
            endif()
            target_include_directories(a PRIVATE ${root}/include)
            find_library(L l)
            find_library(L l PATHS /opt/rocm/lib NO_DEFAULT_PATH)
            find_package(CUDAToolkit)
            if(CUDAToolkit_FOUND)
              set(cuda /usr/local/cuda/lib64) # here
            else()
              set(cuda /usr/local/cuda/lib)
            endif()
            set(hidden /opt/rocm/lib CACHE INTERNAL "") # here
            target_link_directories(a PRIVATE ${cuda} ${hidden})
            function(search)
              set(hip_ROOT /opt/rocm) # here
              find_package(hip)
            endfunction()
            search()"#,
        );
    }

    #[test]
    fn a_config_may_hint_at_it_but_not_rest_on_it() {
        assert_marked(
            &RULE,
            r#"set(ROCM_PATH /opt/rocm CACHE PATH "")
            install(FILES PConfig.cmake DESTINATION lib/cmake/P)
            #--- PConfig.cmake
            set(hints /opt/rocm)
            find_library(A a HINTS ${hints})
            find_library(B b PATHS /opt/rocm/lib NO_DEFAULT_PATH) # here
            set(P_INCLUDE_DIRS /opt/rocm/include) # here"#,
        );
    }

    #[test]
    fn the_fix_heeds_the_projects_own_setting() {
        let head = "set(SDK_DIR /opt/rocm CACHE PATH \"\")\nadd_library(a a.c)\n";
        let fix =
            |code| fixed(&RULE, &format!("{head}{code}\n"), "CMakeLists.txt").1.replace(head, "");
        assert_eq!(fix("include_directories(/opt/rocm/x)"), "include_directories(${SDK_DIR}/x)\n");
        assert_eq!(
            fix("list(INSERT CMAKE_PREFIX_PATH 0 /opt/rocm)"),
            "list(APPEND CMAKE_PREFIX_PATH /opt/rocm)\n"
        );
    }

    #[test]
    fn a_version_in_a_variable_belongs_to_the_root() {
        let project = "set(v 12)\nadd_library(a a.c)
target_include_directories(a PRIVATE /usr/local/cuda-${v}/include)";
        let text = fixed(&RULE, project, "CMakeLists.txt").1;
        assert!(text.contains("set(CUDA_HOME /usr/local/cuda-${v} CACHE"), "{text}");
    }
}
