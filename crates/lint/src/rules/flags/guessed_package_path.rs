use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Answer, BUILD_ROOT, Cond, SOURCE_ROOT, Search, Searcher, Store, Subject};
use memchr::memmem;

use super::flag::{Flag, Role, Written, by_place, flags};
use crate::rules::project::code;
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

const SUBDIRECTORIES: [&str; 2] = ["/include", "/lib"];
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

fn check<'a>(cx: &mut Context<'a>) {
    let store = cx.store;
    let is_own = |text: &str| text.contains(SOURCE_ROOT) || text.contains(BUILD_ROOT);
    let found = flags(cx, Role::LOCATING, |text| {
        let mut words = store.str(text).split([' ', ';']);
        words.any(|word| SUBDIRECTORIES.iter().any(|it| word.contains(it)) && !is_own(word))
    });
    let written = found.iter().filter_map(|flag| Some((*flag, root_reference(store, flag)?)));
    for written in by_place(cx, written) {
        let root = written.needle.trim_start_matches("${").trim_end_matches("}/");
        let Some(package) = package_of(root).filter(|_| !is_checked(cx, &written, root)) else {
            continue;
        };
        let path = store.site_text(written.step.site).trim_matches('"').to_owned();
        let searches = cx.project.searches.iter().filter(|it| is_search_for(store, it, package));
        let unset = written.uses.iter().find(|flag| {
            is_rootless(flag) && !is_from_environment(cx, root) && cx.possible(seen(cx, flag.when))
        });
        let searched = |flag: &Flag<'a>| {
            Some((*flag, searches.clone().find(|it| cx.possible(store.and(it.when, flag.when)))?))
        };
        let (flag, search) = match unset {
            Some(flag) => (*flag, searched(flag).map(|it| it.1)),
            None => match written.uses.iter().find_map(searched) {
                Some((flag, search)) => (flag, Some(search)),
                None => continue,
            },
        };
        let report = match search {
            Some(search) => {
                let message = format!(
                    "`{path}` in {} guesses the layout of `{}`, which fails where the package is laid out or found in another way",
                    flag.holder,
                    store.show(search.package)
                );
                Report::warning(store.and(search.when, flag.when), message)
                    .note(
                        store.last_step(search.origin).map(|step| step.site),
                        "this search knows the real place",
                    )
                    .help(
                        "use the package's imported target, or the variables that the search sets",
                    )
                    .fix(fix(cx, &written, search))
            }
            None => {
                let message = format!(
                    "`{root}` is not set here, so `{path}` in {} becomes `{}`",
                    flag.holder,
                    store.show(flag.text)
                );
                Report::warning(seen(cx, flag.when), message).help("search for the package under these settings too, and use what the search finds")
            }
        };
        let cause = format!("{root} {} {}", search.is_some(), flag.word.contains("/include"));
        cx.report(report.at(flag.origin, &written.needle).cause(cause));
    }
}

/// Where no unread code can have set a variable.
fn seen(cx: &Context, when: Cond) -> Cond {
    cx.store.and(when, !cx.project.blind)
}

fn is_from_environment(cx: &Context, root: &str) -> bool {
    let assigned = cx
        .store
        .existing(root)
        .and_then(|root| code::storing(cx.store, *cx.project.assigned.get(&root)?));
    assigned.is_some_and(|command| command.word(1).starts_with("$ENV{"))
}

/// The `${ROOT}/` that the flag's path is written with.
fn root_reference(store: &Store, flag: &Flag) -> Option<String> {
    if store.opaques(flag.text).any(|hole| matches!(hole.subject, Subject::Environment(_)))
        && !flag.word.contains("/lib")
    {
        return None;
    }
    SUBDIRECTORIES.iter().chain(&["/.."]).filter(|it| flag.word.contains(*it)).find_map(
        |subdirectory| {
            let needle = format!("}}{subdirectory}");
            let text = store.site_text(store.trail(flag.origin, &needle).first()?.site);
            let (before, root) = text[..text.find(&needle)?].rsplit_once("${")?;
            let starts_path = !before.ends_with(['/', '}']);
            code::literal(root)
                .filter(|root| starts_path && package_of(root).is_some())
                .map(|root| format!("${{{root}}}/"))
        },
    )
}

fn package_of(root: &str) -> Option<&str> {
    let upper = root.to_ascii_uppercase();
    let package = ROOT_SUFFIXES.iter().find_map(|suffix| upper.strip_suffix(suffix))?;
    let is_in_build =
        root.starts_with("CMAKE_") || package.ends_with("_SOURCE") || package.ends_with("_BINARY");
    (!is_in_build).then(|| &root[..package.len()])
}

fn is_search_for(store: &Store, search: &Search, package: &str) -> bool {
    let name = store.str(search.package);
    search.by != Searcher::PkgConfig
        && (name.eq_ignore_ascii_case(package) || name == "CUDAToolkit" && package == "CUDA")
}

fn is_rootless(flag: &Flag) -> bool {
    let path = ["-I", "-L", "-isystem"].iter().find_map(|option| flag.word.strip_prefix(option));
    SUBDIRECTORIES.iter().any(|it| path.unwrap_or(flag.word).starts_with(it))
}

/// Whether it is written in a Find module, whose job this is, or behind a test that it exists.
fn is_checked(cx: &Context, written: &Written, root: &str) -> bool {
    let Some(command) = CommandEditor::at(cx.store, written.step.site) else { return true };
    let tests_it = |guard: CommandEditor| {
        guard.words().any(|word| word == "EXISTS" || word == "IS_DIRECTORY")
            && guard.words().any(|word| word.contains(&format!("{root}}}/")))
    };
    code::is_find_module(command.file.path) || code::guards(command).any(tests_it)
}

fn fix(cx: &Context, written: &Written, search: &Search) -> Option<Fix> {
    let (store, site) = (cx.store, written.step.site);
    let command = code::editable(cx, site)?;
    let index = command.argument_at(site.span)?;
    let word = command.word(index);
    let below = word.strip_prefix(&written.needle)?;
    let package = code::literal(store.str(search.package))?;
    let known = knowledge::package(package);
    let all = |role| written.uses.iter().all(|flag| flag.holder.role == role);
    let replacement = if below == "include" && all(Role::IncludeDirectory) {
        let variable = format!("{}_INCLUDE_DIRS", if package == "hip" { "HIP" } else { package });
        let is_used = || {
            cx.store
                .files()
                .any(|(_, file)| memmem::find(&file.source.bytes, variable.as_bytes()).is_some())
        };
        let exists = matches!(package, "hip" | "HIP" | "CUDA" | "CUDAToolkit" | "Boost" | "ZLIB")
            || is_used();
        exists.then(|| format!("${{{variable}}}"))?
    } else if all(Role::Library) {
        let stem =
            code::literal(below.rsplit('/').next()?.strip_prefix("lib")?.split('.').next()?)?;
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
    let is_unseen = search.answer == Answer::Unseen;
    is_unseen.then(|| Fix { title: format!("Use `{replacement}`"), safety: Safety::Unsafe, edits })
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
    fn uses_the_packages_target() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
