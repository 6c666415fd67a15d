use cmakelint_edit::Safety;
use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Answer, Cond, Origin, Search, Searcher, Site, path};
use cmakelint_syntax::{Keyword, Quoting};
use memchr::memmem;
use rustc_hash::FxHashMap;

use crate::rules::shared::code;
use crate::rules::shared::condition::{is_operator, opens_test};
use crate::rules::shared::spelling::{self, Slip};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "misspelt-variable",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A variable that nothing sets is a near miss of one that is set",
    explanation: "\
CMake reads an unset variable as empty and says nothing. A name is reported if no setting assigns it
and it differs from an assigned one only in case or by one slip, as `FOO_FOUND` does from the
`Foo_FOUND` that `find_package(Foo)` sets. Any other name that starts with an unseen package's may
be that package's, and is fine.

The fix corrects the name. It is unsafe, because the value then takes effect.",
    bad: "\
set(pool_definitions POOL_SIZE=8)
add_library(pool pool.c)
target_compile_definitions(pool PRIVATE ${pool_definitons})
",
    good: "\
set(pool_definitions POOL_SIZE=8)
add_library(pool pool.c)
target_compile_definitions(pool PRIVATE ${pool_definitions})
",
    yields_to: &[],
    check: Some(check),
};

/// Short names are too often near each other by chance.
const MIN_LENGTH: usize = 6;
/// These bound the search in generated code, which may have any number of like names.
const MAX_COMPARISONS: usize = 20_000_000;
const MAX_NEAR_MISSES: usize = 500;

struct Read {
    name: String,
    when: Cond,
    site: Site,
    /// Whether a condition tests it, and so the user may be meant to give it.
    is_tested: bool,
}

fn check(cx: &mut Context) {
    let store = cx.store;
    let reads = unassigned_reads(cx);
    if reads.is_empty() {
        return;
    }
    let mut assigned: Vec<&str> = cx.project.assigned.keys().map(|&name| store.str(name)).collect();
    assigned.sort_unstable_by_key(|name| name.len());
    let (mut budget, mut known) = (MAX_COMPARISONS, FxHashMap::default());
    for Read { name, when, site, is_tested } in reads {
        let start = assigned.partition_point(|it| it.len() + 1 < name.len());
        let similar = &assigned[start..assigned.partition_point(|it| it.len() <= name.len() + 1)];
        let meant = known.entry((name.clone(), is_tested)).or_insert_with(|| {
            budget = budget.checked_sub(similar.len())?;
            let meant = meant(cx, &name, is_tested, similar)?;
            budget = budget.saturating_sub(MAX_COMPARISONS / MAX_NEAR_MISSES);
            (!is_set_in_source(cx, &name)).then_some(meant)
        });
        let is_another = |meant: &String| {
            is_named_after_directory(cx, site, &name, meant)
                || is_read_beside(cx, site, &name, meant)
        };
        let Some(meant) = meant.clone().filter(|it| !is_another(it)) else { continue };
        // Code that was not read may have its own form of a name, but not the same typing error.
        let is_mistyped = spelling::slip(&name, &meant) == Some(Slip::Likely);
        let when = if is_mistyped { when } else { store.and(when, !cx.project.blind) };
        let set = code::assignment(cx, &meant).and_then(|origin| store.last_step(origin));
        let message = match found_variable(cx, &name) {
            Some(_) => format!(
                "the search sets `{meant}`, so `{name}` is empty unless the package sets that too"
            ),
            None => {
                format!("nothing sets `{name}`, so it is always empty, whereas `{meant}` is set")
            }
        };
        let report = Report::warning(when, message)
            .at_site(code::narrow(store, site, &name).unwrap_or(site))
            .note(set.map(|step| step.site), format!("`{meant}` is set here"))
            .cause(&name)
            .help(format!("write `{meant}`"));
        cx.report(report.fix(code::respell(cx, site, &name, &meant, Safety::Unsafe)));
    }
}

/// Whether the name has that of its file's directory in it, and the other one has not.
fn is_named_after_directory(cx: &Context, site: Site, name: &str, other: &str) -> bool {
    let directory =
        path::file_name(path::parent(cx.store.str(cx.store.file(site.file).model_path)));
    let has_it = |name: &str| name.split('_').any(|word| word.eq_ignore_ascii_case(directory));
    has_it(name) && !has_it(other)
}

/// Whether a command reads another form of the name too, or sets that from it, and so takes the two
/// for different.
fn is_read_beside(cx: &Context, site: Site, name: &str, other: &str) -> bool {
    let reads = |command: CommandEditor| command.words().any(|it| code::unreferenced(&it) == other);
    spelling::slip(name, other) != Some(Slip::Likely)
        && CommandEditor::at(cx.store, site).is_some_and(|it| {
            if it.is("set") {
                it.word(0) == other
                    && name.chars().all(|c| !c.is_lowercase())
                    && other.contains(char::is_lowercase)
            } else {
                !it.is("list") && reads(it)
            }
        })
}

/// The variable that a name is a slip for. `similar` are the assigned ones of about its length.
fn meant(cx: &Context, name: &str, is_tested: bool, similar: &[&str]) -> Option<String> {
    if let Some(found) = found_variable(cx, name) {
        return Some(found);
    }
    let is_builtin = ["BUILD_", "CMAKE_", "PROJECT_"]
        .iter()
        .any(|it| name.get(..it.len()).is_some_and(|head| head.eq_ignore_ascii_case(it)));
    let builtins =
        is_builtin.then(knowledge::variables).into_iter().flatten().map(|it| -> &str { it });
    let own = similar.iter().copied().filter(|it| is_meant(cx, name, it, is_tested));
    let meant = spelling::meant(name, own.chain(builtins))?;
    cx.project.searches.iter().all(|search| !may_set(cx, search, name)).then(|| meant.into())
}

/// The references and the bare names in conditions that are written out and that nothing assigns.
fn unassigned_reads(cx: &Context) -> Vec<Read> {
    let store = cx.store;
    let is_unassigned = |name: &str| {
        name.len() >= MIN_LENGTH
            && store.existing(name).and_then(|name| cx.project.assigned.get(&name)).is_none_or(
                |&origin| {
                    // The evaluator allows that a config sets its `_FOUND` in capitals too.
                    origin == Origin::NONE && found_variable(cx, name).is_some()
                },
            )
            && code::literal(name).is_some()
            && !name.starts_with("ARGV")
            && !knowledge::is_documented_variable(name)
    };
    let mut reads = Vec::new();
    for read in cx.project.unset_reads.iter().filter(|read| is_unassigned(store.str(read.text))) {
        let name = store.str(read.text);
        let site = store
            .last_step(read.origin)
            .map(|step| step.site)
            .filter(|&site| store.site_text(site).contains(&format!("{{{name}}}")));
        reads.extend(site.map(|site| Read {
            name: name.into(),
            when: read.when,
            site,
            is_tested: false,
        }));
    }
    for (reached, command) in code::reached(cx, &["if", "elseif", "while", "foreach", "list"]) {
        for (index, (argument, word)) in command.arguments().iter().zip(command.words()).enumerate()
        {
            let before = command.word(index.wrapping_sub(1));
            let is_variable = match command.syntax().keyword {
                Keyword::Foreach => before == "LISTS",
                Keyword::None => index == 1 && reads_list(command),
                _ => opens_test(&before) || before == "IN_LIST",
            };
            if argument.quoting == Quoting::Unquoted
                && is_variable
                && !is_operator(&word)
                && is_unassigned(&word)
            {
                reads.push(Read {
                    name: word.into(),
                    when: reached.when,
                    site: Site { span: argument.span, ..reached.site },
                    is_tested: !command.is("foreach") && !command.is("list"),
                });
            }
        }
    }
    for (reached, command) in code::reached(cx, &["cmake_dependent_option"]) {
        let Some(argument) = command.arguments().get(3) else { continue };
        let (tests, site) = (command.word(3), Site { span: argument.span, ..reached.site });
        let names = tests.split(';').map(|test| test.trim().trim_start_matches("NOT "));
        let read =
            |name: &str| Read { name: name.into(), when: reached.when, site, is_tested: true };
        reads.extend(names.filter(|name| is_unassigned(name)).map(read));
    }
    reads
}

/// Whether a command only reads the list that it names first.
fn reads_list(command: CommandEditor) -> bool {
    command.is("list")
        && matches!(&*command.word(0), "FIND" | "GET" | "JOIN" | "LENGTH" | "SUBLIST")
}

/// A name in capitals may be the user's to give, beside a local one in lower case.
fn is_same_kind(written: &str, other: &str) -> bool {
    let has = |name: &str, case: fn(&u8) -> bool| name.as_bytes().iter().any(case);
    has(written, u8::is_ascii_uppercase) == has(other, u8::is_ascii_uppercase)
}

/// Whether an assigned name is what a read was meant to be, and not a sibling of it.
fn is_meant(cx: &Context, written: &str, other: &str, is_tested: bool) -> bool {
    match spelling::slip(written, other) {
        None => false,
        // Every package has such a hint, and many have names that differ by a letter.
        Some(_) if is_tested && written.ends_with("_ROOT") => false,
        Some(slip) if is_tested => slip < Slip::Possible && is_same_kind(written, other),
        Some(_) => is_same_kind(written, other) || is_global(cx, other),
    }
}

/// Whether a variable is first set outside any function or loop.
fn is_global(cx: &Context, name: &str) -> bool {
    let assignment = code::assignment(cx, name).and_then(|it| code::storing(cx.store, it));
    assignment.is_some_and(|it| it.syntax().keyword == Keyword::None && !code::is_repeated(it))
}

/// The `_FOUND` variable of a search, if `name` is that in another case.
fn found_variable(cx: &Context, name: &str) -> Option<String> {
    let package = name.strip_suffix("_FOUND")?;
    let searches = || {
        cx.project
            .searches
            .iter()
            .filter(|it| cx.store.str(it.package).eq_ignore_ascii_case(package))
    };
    // Find modules also set the name in capitals, and so may the packages that are known.
    let sets_it = |search: &Search| {
        let searched = cx.store.str(search.package);
        searched == package
            || search.answer != Answer::Unseen
            || knowledge::package(searched).is_some() && package == searched.to_ascii_uppercase()
    };
    // A package whose results the project reads in that case has its `_FOUND` so too.
    let has_results = || {
        let is_read = |name: String| cx.store.existing(&name).is_some();
        ["LIBRARY", "LIBRARIES", "INCLUDE_DIR", "INCLUDE_DIRS"]
            .map(|it| format!("{package}_{it}"))
            .into_iter()
            .any(is_read)
    };
    let search = searches().next().filter(|_| !searches().any(sets_it) && !has_results())?;
    Some(format!("{}_FOUND", cx.store.str(search.package)))
}

fn may_set(cx: &Context, search: &Search, name: &str) -> bool {
    let package = cx.store.str(search.package);
    let starts_with = |prefix: &str| {
        name.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix))
    };
    let known = |it: &knowledge::Package| {
        it.prefixes.iter().any(|it| starts_with(it)) || it.variables.contains(&name)
    };
    // The project's own Find module takes hints from the user, in any case.
    let is_hint =
        || !name.ends_with("_FOUND") && !name.contains("_FIND_") && !name.starts_with(package);
    (search.answer == Answer::Unseen || search.by == Searcher::PkgConfig || is_hint())
        && (starts_with(package) || knowledge::package(package).is_some_and(known))
        || name
            .strip_suffix("_ROOT")
            .or(name.strip_suffix("_DIR"))
            .is_some_and(|it| it.eq_ignore_ascii_case(package))
}

/// Whether some command has the name as an argument, as one that did not run would to set it.
fn is_set_in_source(cx: &Context, name: &str) -> bool {
    let files = cx.store.files().map(|(_, file)| FileEditor::from(file));
    files.filter(|file| memmem::find(file.source, name.as_bytes()).is_some()).any(|file| {
        file.commands().any(|command| match command.syntax().keyword {
            Keyword::If | Keyword::ElseIf | Keyword::While => command
                .position(name)
                .is_some_and(|at| command.word(at.wrapping_sub(1)) == "DEFINED"),
            Keyword::Foreach => command.word(0) == name,
            Keyword::Else | Keyword::EndIf | Keyword::EndWhile => false,
            _ if command.is("cmake_dependent_option") => command.word(0) == name,
            _ => command.words().skip(2 * usize::from(reads_list(command))).any(|it| it == name),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn a_package_may_set_any_name_but_its_found_in_another_case() {
        assert_marked(
            &RULE,
            r#"find_package(Gale CONFIG)
            find_package(ZLIB)
            set(GALE_LANE 1)
            if(GALE_FOUND) # here
            endif()
            if(ZLIB_FOUND)
              message("${GALE_LANES} ${USER_CHOICE}")
              message("${CMAKE_CURRENT_SOURCE_DIRS}") # here
            endif()"#,
        );
    }

    #[test]
    fn finds_parsed_arguments_and_lists() {
        assert_marked(
            &RULE,
            r#"function(f)
              cmake_parse_arguments(ARG "" "" "SOURCES;HEADERS" ${ARGN})
              message("${ARG_SOURCE} ${ARG_HEADERS}") # here
              list(LENGTH ARG_HAEDERS count) # here
            endfunction()
            f()"#,
        );
    }

    #[test]
    fn a_find_module_takes_hints_in_any_case() {
        assert_marked(
            &RULE,
            "set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})
            find_package(Gale REQUIRED)
            #--- FindGale.cmake
            find_path(Gale_INCLUDE_DIR gale.h PATHS ${gale_INCLUDE_DIR})
            if(GALE_FIND_REQUIRED) # here
            endif()",
        );
    }

    #[test]
    fn a_directory_has_names_of_its_own() {
        let project = "set(library_SOURCES a.c)\nadd_subdirectory(libraryp)
            #--- libraryp/CMakeLists.txt\nadd_library(b b.c ${libraryp_SOURCES})";
        assert_marked(&RULE, project);
    }

    #[test]
    fn corrects_the_name() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }

    #[test]
    fn unread_code_may_set_another_form_but_not_a_typing_error() {
        assert_marked(
            &RULE,
            r#"include(FetchContent)
            FetchContent_MakeAvailable(other)
            option(WITH_PLUGINS "" ON)
            add_compile_options(${WITH_PLUGIN})
            cmake_dependent_option(WITH_SHELL "" ON "UNIX;WITH_PLGINS" OFF) # here"#,
        );
    }

    #[test]
    fn the_project_may_show_that_a_second_form_exists() {
        assert_marked(
            &RULE,
            "set(Skip_FILE a)
            add_compile_options(${Skip_FILE} ${SKIP_FILES})
            find_package(Gale CONFIG)
            if(GALE_FOUND)
              link_libraries(${GALE_LIBRARY})
            endif()",
        );
    }

    #[test]
    fn a_name_in_capitals_may_be_the_users_hook() {
        assert_marked(&RULE, "set(zip_names ${ZIP_NAMES} z)");
    }
}
