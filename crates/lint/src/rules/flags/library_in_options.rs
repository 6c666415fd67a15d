use cmakelint_edit::Safety;
use cmakelint_knowledge as knowledge;
use cmakelint_model::{FindKind, Hole, Searcher, Subject, Text, path};

use super::flag::{Flag, Role};
use super::relocate::{Home, relocate_all};
use super::scan::{flags, has_any, untaken_flags};
use super::written::by_place;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "library-in-options",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A library is passed as a link option",
    explanation: "\
Link options stand before the object files on the command line. A static library there, or any
library under `--as-needed`, is dropped before anything needs it. The users of a static library do
not get its private link options at all.

Not reported: a library that is an option's operand, as after `--exclude-libs`, and those that
follow `--whole-archive` or `--no-as-needed`.

The fix moves it to the link libraries, in the signature that the target already uses. It is unsafe,
because the order of libraries changes.",
    bad: "\
add_executable(root root.c)
target_link_options(root PRIVATE -lm)
",
    good: "\
add_executable(root root.c)
target_link_libraries(root PRIVATE m)
",
    yields_to: &[],
    check: Some(check),
};

const SUFFIXES: [&str; 4] = [".a", ".so", ".dylib", ".lib"];
const RUNTIMES: [&str; 5] = ["-lasan", "-lgcov", "-llsan", "-ltsan", "-lubsan"];
/// Options of compilers and linkers that only look like `-l<library>`.
const LOOKALIKES: [&str; 9] = [
    "-lazy_framework",
    "-lazy_library",
    "-ld64",
    "-ld_classic",
    "-ld_new",
    "-lineinfo",
    "-link",
    "-lto",
    "-lto_library",
];

const HOME: Home = Home {
    option: "-l",
    target_command: "target_link_libraries",
    modifier: "",
    directory_command: Some("link_libraries("),
    keywords: &["LIBRARIES", "LIBS", "DEPENDS_ON", "DEPS"],
    around: ("", ""),
    safety: Safety::Unsafe,
};

/// The options by which a library can be passed, longest first.
const OPTIONS: [&str; 3] = ["LINKER:-l", "-Wl,-l", "-l"];
/// The options that make the linker keep the libraries after them, each with the one that ends it.
const KEEPERS: [(&str, &str); 3] = [
    ("--whole-archive", "--no-whole-archive"),
    ("--no-as-needed", "--as-needed"),
    ("--push-state", "--pop-state"),
];

fn check(cx: &mut Context) {
    let store = cx.store;
    let may_link = |text: Text| {
        let has = |parts| has_any(store.str(text), parts);
        text.has_holes() || has(&SUFFIXES) || has(&["-l", "--", "$<TARGET_"])
    };
    let mut found = flags(cx, &[Role::LinkOption], may_link);
    found.extend(untaken_flags(cx, "LINK_OPTIONS", may_link));
    // The compiler's global flags are on the link line too.
    let is_system = |word: &str| word.strip_prefix("-l").is_some_and(knowledge::is_system_library);
    let global =
        flags(cx, &[Role::GlobalCompileFlag], |it| store.str(it).split(' ').any(is_system));
    found.extend(global.into_iter().filter(|it| matches!(it.holder.language(), Some("C" | "CXX"))));
    // The list, and the option that would end the keeping of its libraries.
    let mut kept: Option<(usize, &str)> = None;
    found.retain(|flag| {
        kept.take_if(|(list, end)| *list != flag.holder.serial || flag.word.ends_with(*end));
        let keeper =
            KEEPERS.iter().find(|it| flag.word.contains(it.0) && !flag.word.ends_with(it.1));
        kept = kept.or(keeper.map(|keeper| (flag.holder.serial, keeper.1)));
        // The compiler links the C library last in any case.
        kept.is_none() && !is_operand(flag) && flag.word != "-lc"
    });
    // What is also given to the compiler is flags, whatever its name says.
    let is_open = |text| store.sole_hole(text).is_some() && found.iter().any(|it| it.text == text);
    let compiled: Vec<Text> =
        flags(cx, Role::COMPILING, is_open).iter().map(|it| it.text).collect();
    found.retain(|flag| !compiled.contains(&flag.text));
    // With these options the compiler adds the instrumentation's library itself, in the right place.
    let instruments =
        |text| has_any(store.str(text), &["--coverage", "-fprofile-arcs", "-fsanitize"]);
    if found.iter().any(|it| RUNTIMES.contains(&it.word))
        && !flags(cx, &[Role::LinkOption, Role::GlobalCompileFlag], instruments).is_empty()
    {
        found.retain(|it| !RUNTIMES.contains(&it.word));
    }
    let places = by_place(cx, found, |flag| spellings(cx, flag));
    let fixes = relocate_all(cx, &places, |run| home(cx, &run[0].uses[0]));
    for (written, fix) in places.iter().zip(fixes) {
        let flag = written.uses[0];
        let message = format!(
            "the library `{}` is in {}, so it stands before the objects that need it, and the linker may drop it",
            flag.shown(store, "-l"),
            flag.holder
        );
        let stands_alone = !flag.is_forwarded() && !flag.word.contains(",-l")
            || parts(&flag).is_some_and(|it| it.0 == "-Wl,-l");
        let fix = fix.filter(|_| stands_alone);
        let report = Report::warning(written.when, message)
            .at(flag.origin, &written.needle)
            .cause(&written.cause)
            .help("pass it to `target_link_libraries`");
        cx.report(report.fix(fix));
    }
}

/// Whether the word before it says what it is for, so that its place is deliberate.
fn is_operand(flag: &Flag) -> bool {
    const TAKERS: [&str; 9] = [
        "-Bstatic",
        "-exclude-libs",
        "-force_load",
        "-implib",
        "-install_name",
        "-soname",
        "-whole-archive",
        "_library",
        "_loader",
    ];
    let ended = flag.before.ends_with("-no-whole-archive");
    flag.is_forwarded() && !(flag.before == "-Xlinker" && flag.word.starts_with("-l"))
        || !ended && TAKERS.iter().any(|end| flag.before.ends_with(end))
}

/// The option and the library's name.
fn parts<'a>(flag: &Flag<'a>) -> Option<(&'static str, &'a str)> {
    OPTIONS.into_iter().find_map(|option| Some((option, flag.operand(option)?)))
}

/// How the flag may be written, if it is a library.
fn spellings(cx: &Context, flag: &Flag) -> Vec<String> {
    let (store, word) = (cx.store, flag.word);
    if let Some(Hole::Opaque(hole)) = store.sole_hole(flag.text) {
        let variable = hole.subject.variable().filter(|_| holds_libraries(cx, hole.subject));
        return variable.map(|name| format!("${{{}}}", store.str(name))).into_iter().collect();
    }
    let is_target_file = || {
        let (expression, name) = word.strip_suffix('>')?.split_once(':')?;
        let mut targets = cx.project.resolve(store.existing(name)?);
        let names_file = matches!(expression, "$<TARGET_FILE" | "$<TARGET_LINKER_FILE");
        Some(names_file && targets.any(|(target, _)| target.is_library()))
    };
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_path = !word.starts_with(['-', '@']) && !word.contains([':', '=', ',']);
    let shortest = match parts(flag) {
        Some((_, name)) if name.ends_with(".js") || name.contains(['=', ',']) => None,
        Some((option, name)) => (!LOOKALIKES.iter().any(|it| it[2..] == *name)).then_some(option),
        None if word.contains(",-l") => in_linker_list(word),
        None if is_target_file() == Some(true) => Some("$<TARGET_"),
        None => (is_path && SUFFIXES.iter().any(|suffix| stem.ends_with(suffix)))
            .then(|| path::file_name(word)),
    };
    shortest.map_or_else(Vec::new, |shortest| vec![word.into(), shortest.into()])
}

/// A library among several words for the linker, as in `-Wl,--as-needed,-lm`.
fn in_linker_list(word: &str) -> Option<&str> {
    let is_kept = KEEPERS.iter().any(|it| word.contains(it.0)) || word.contains("-Bstatic");
    let mut words = word.split(',').skip(1);
    words.find(|it| it.starts_with("-l") && !LOOKALIKES.contains(it)).filter(|_| !is_kept)
}

/// Whether it is the result of a search for libraries.
fn holds_libraries(cx: &Context, subject: Subject) -> bool {
    let project = cx.project;
    match subject {
        Subject::Found(variable) => {
            project.finds.iter().any(|it| it.variable == variable && it.kind == FindKind::Library)
        }
        Subject::PackageVariable { package, variable } => {
            let name = cx.store.str(variable);
            let is_pkg_config = || {
                project
                    .searches
                    .iter()
                    .any(|it| (it.package, it.by) == (package, Searcher::PkgConfig))
            };
            name.ends_with("_LIBRARY")
                || name.ends_with("_LIBRARIES")
                || name.ends_with("_LDFLAGS") && is_pkg_config()
        }
        _ => false,
    }
}

fn home(cx: &Context, flag: &Flag) -> Home<'static> {
    let Some((option, name)) = parts(flag) else { return HOME };
    // As a link item, a bare name could mean a target.
    let is_target = cx.store.existing(name).is_some_and(|it| cx.project.names.contains_key(&it));
    let around = if name.starts_with(':') || is_target { ("-l", "") } else { HOME.around };
    Home { option, around, ..HOME }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn finds_names_paths_and_search_results() {
        assert_marked(
            &RULE,
            r#"add_executable(a a.c)
            find_library(Z z)
            target_link_options(a PRIVATE ${Z}) # here
            target_link_options(a PRIVATE /sdk/libx.so.1) # here
            target_link_options(a PRIVATE -Wl,--whole-archive liby.a /NODEFAULTLIB:c.lib -lineinfo)"#,
        );
    }

    #[test]
    fn finds_other_spellings() {
        let head = "add_executable(a a.c)\nadd_library(b b.c)\ntarget_link_options(a PRIVATE";
        for library in
            ["LINKER:-lm", "\"SHELL:-l m\"", "$<TARGET_FILE:b>", "-Wl,-O1,-lm", "-Xlinker -lm"]
        {
            assert_marked(&RULE, &format!("{head} {library}) # here"));
        }
        assert_marked(&RULE, &format!("{head} --coverage -lgcov)"));
    }

    #[test]
    fn spares_a_variable_that_holds_compile_flags() {
        assert_marked(
            &RULE,
            "find_package(Port REQUIRED)
            add_executable(a a.c)
            target_compile_options(a PRIVATE ${Port_LIBRARIES})
            target_link_options(a PRIVATE ${Port_LIBRARIES})",
        );
    }

    #[test]
    fn spares_all_that_the_linker_is_told_to_keep() {
        assert_marked(
            &RULE,
            "add_executable(a a.c)
            target_link_options(a PRIVATE -Wl,--whole-archive libx.a liby.a -Wl,--no-whole-archive)
            target_link_options(a PRIVATE -lm) # here
            target_link_options(a PRIVATE -Wl,--no-as-needed -lrt -ldl)",
        );
    }

    #[test]
    fn keeps_to_the_plain_signature() {
        const HEAD: &str = "add_executable(a a.c)\ntarget_link_libraries(a dl)\n";
        let project = format!("{HEAD}set_target_properties(a PROPERTIES LINK_FLAGS \"-lm\")\n");
        assert_eq!(
            fixed(&RULE, &project, "CMakeLists.txt").1,
            format!("{HEAD}target_link_libraries(a m)\n")
        );
    }

    #[test]
    fn a_global_flag_goes_to_the_earlier_targets_too() {
        let project =
            "project(p C)\nadd_executable(a a.c)\nstring(APPEND CMAKE_C_FLAGS \" -lm\")\n";
        let text = fixed(&RULE, project, "CMakeLists.txt").1;
        assert!(
            text.ends_with("link_libraries(m)\ntarget_link_libraries(a PRIVATE m)\n"),
            "{text}"
        );
    }

    #[test]
    fn keeps_the_libraries_in_their_order() {
        for code in [
            "target_link_options(a PRIVATE -lz -lb)",
            "set_target_properties(a PROPERTIES LINK_FLAGS \"-lz -lb\")",
        ] {
            let text = fixed(&RULE, &format!("add_executable(a a.c)\n{code}"), "CMakeLists.txt").1;
            assert!(text.ends_with(")\ntarget_link_libraries(a PRIVATE z b)"), "{text}");
        }
    }

    #[test]
    fn a_lookalike_may_be_handed_to_the_linker() {
        assert_marked(&RULE, "add_link_options(-Wl,-ld_classic)\nadd_executable(a a.c)");
    }

    #[test]
    fn a_variable_of_a_like_name_reaches_no_link_line() {
        assert_marked(&RULE, "set(CMAKE_EXE_LINKER_FLAGS, -lm)\nadd_executable(a a.c)");
    }

    #[test]
    fn an_option_may_end_its_command() {
        let project = "add_executable(a a.c)\ntarget_link_options(a PRIVATE -l)\ntarget_link_options(a PRIVATE m)";
        let findings = crate::testing::findings(&RULE, project);
        assert!(matches!(&findings[..], [only] if only.fix.is_none()));
    }
}
