use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge::{self as knowledge, Version, parse_version};
use cmakelint_model::{Reached, Site};
use cmakelint_syntax::{Quoting, Span};
use rustc_hash::FxHashMap;

use super::version_guard::{Guards, tests_version};
use crate::rules::shared::condition::is_operator;
use crate::rules::shared::{code, settings};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "minimum-version",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A feature is newer than `cmake_minimum_required`, or the version is one that CMake 4 refuses",
    explanation: "\
Users whose CMake is as old as the project says that it may be get an obscure error from a newer
command, keyword, module, policy or generator expression. Code behind a test of `CMAKE_VERSION`,
`POLICY` or `COMMAND` is fine. All uses fold into one warning.

CMake 4 refuses a policy version below 3.5, and the old behaviour of the policies before it, which
is an error.

The fix raises the minimum, or adds an upper end to it. It is unsafe, because policies change.",
    bad: "\
cmake_minimum_required(VERSION 3.16)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
",
    good: "\
cmake_minimum_required(VERSION 3.20)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
",
    yields_to: &[],
    check: Some(check),
};

const OLDEST_POLICIES: Version = (3, 5);
/// The much-used variables that an older CMake leaves empty.
const VARIABLES: [(&str, Version); 2] =
    [("CMAKE_CURRENT_FUNCTION_LIST_DIR", (3, 17)), ("PROJECT_IS_TOP_LEVEL", (3, 21))];
/// The compile features for the newer language standards.
const STANDARDS: [(&str, Version); 6] = [
    ("c_std_17", (3, 21)),
    ("c_std_23", (3, 21)),
    ("cxx_std_17", (3, 8)),
    ("cxx_std_20", (3, 12)),
    ("cxx_std_23", (3, 20)),
    ("cxx_std_26", (3, 25)),
];
/// The commands of modules that are newer than the module, or have keywords that are.
const MODULE_COMMANDS: [(&str, Version, Keywords); 2] = [
    ("FetchContent_MakeAvailable", (3, 14), &[]),
    (
        "write_basic_package_version_file",
        (0, 0),
        &[("ARCH_INDEPENDENT", (3, 14)), ("SameMinorVersion", (3, 11))],
    ),
];
/// Since then `find_package` takes a range, `$<CONFIG>` several names, and an interface library sources.
const SEVERAL: Version = (3, 19);
/// CMake 4 no longer has the old behaviour of this policy and those before it.
const LAST_REMOVED_POLICY: u16 = 65;
/// Since then `install(TARGETS)` has default destinations.
const DEFAULT_DESTINATIONS: Version = (3, 14);

type Keywords = &'static [(&'static str, Version)];

fn check(cx: &mut Context) {
    refused_by_cmake_4(cx);
    newer_features(cx);
}

/// The two ends of the version that a `cmake_minimum_required` or `cmake_policy` names.
fn range(command: CommandEditor) -> Option<(Version, Version)> {
    let word = command.word(1);
    let (low, high) = word.split_once("...").unwrap_or((&word, &word));
    // An upper end that is computed is mostly the running CMake's version.
    let high = parse_version(high).unwrap_or((u16::MAX, 0));
    parse_version(low).map(|low| (low, high)).filter(|_| command.word(0) == "VERSION")
}

fn refused_by_cmake_4(cx: &mut Context) {
    let versions: Vec<_> = code::reached(cx, &["cmake_minimum_required", "cmake_policy"]).collect();
    for &(reached, command) in &versions {
        let policy = command.word(1);
        let number = policy.strip_prefix("CMP").and_then(|number| number.parse::<u16>().ok());
        if command.word(2) == "OLD" && number.is_some_and(|number| number <= LAST_REMOVED_POLICY) {
            let message = format!("CMake 4 refuses the old behaviour of `{policy}`");
            let report = Report::error(settings::by_options(cx, reached.when), message);
            let help = "change the code that relies on it, and drop this command";
            cx.report(report.at_site(reached.site).cause("CMake 4").help(help));
        }
        if range(command).is_none_or(|(_, policies)| policies >= OLDEST_POLICIES)
            || code::guards(command).any(tests_version)
        {
            continue;
        }
        let site = Site { span: command.arguments()[1].span, ..reached.site };
        let word = command.word(1);
        let wider = format!("{}...3.10", word.split("...").next().unwrap_or_default());
        let report = Report::error(
            settings::by_options(cx, reached.when),
            format!("CMake 4 refuses the policy version {word}, since it is below 3.5"),
        )
        .at_site(site)
        .cause("CMake 4")
        .help(format!("write `{wider}`, which older versions accept too"));
        cx.report(report.fix(code::respell(cx, site, &word, &wider, Safety::Unsafe)));
    }
}

struct Feature {
    name: String,
    since: Version,
    span: Span,
}

fn newer_features(cx: &mut Context) {
    let store = cx.store;
    let requirements: Vec<_> = code::reached(cx, &["cmake_minimum_required"])
        .filter_map(|(it, command)| Some((it.site, range(command)?.0)))
        .collect();
    let Some(&(top, minimum)) = requirements.first() else { return };
    let mut newer: FxHashMap<_, Option<Newer>> = FxHashMap::default();
    let mut uses: Vec<(&Reached, Feature)> = Vec::new();
    let mut variables = FxHashMap::default();
    // A consumer may have the project's minimum too, so the installed configs count.
    let commands = cx.builds().flat_map(|build| &build.reached);
    for reached in commands.filter(|reached| !cx.is_vendored(reached.site)) {
        let known = newer
            .entry(reached.name)
            .or_insert_with(|| Newer::than(minimum, store.str(reached.name)));
        if let Some((known, command)) = known.as_ref().zip(CommandEditor::at(store, reached.site)) {
            let variables = variables
                .entry(reached.site.file)
                .or_insert_with(|| newer_variables(cx, command.file.source, minimum));
            uses.extend(known.feature(cx, command, minimum, variables).map(|it| (reached, it)));
        }
    }
    if uses.is_empty() {
        return;
    }
    let guards = Guards::of(cx);
    uses.retain(|(reached, feature)| {
        let sites: Vec<Site> =
            store.stack(reached.call).iter().map(|call| call.site).chain([reached.site]).collect();
        let demanded = requirements.iter().any(|(site, version)| {
            *version >= feature.since && sites.iter().any(|it| it.file == site.file)
        });
        let is_guarded = |&site: &Site| {
            CommandEditor::at(store, site).is_some_and(|it| guards.cover(it, feature.since))
        };
        let is_replaced =
            cx.builds().flat_map(|it| &it.functions).any(|function| function.name == reached.name);
        !demanded && !is_replaced && !sites.iter().any(is_guarded)
    });
    let candidates = uses.into_iter().map(|it| (it.1.name.clone(), it.0.when, it));
    let uses = settings::arising_by_options(cx, candidates);
    let Some(needed) = uses.iter().map(|it| it.found[0].1.since).max() else { return };
    let fix = raise(cx, top, needed);
    for arisen in &uses {
        let &(reached, Feature { ref name, since, span }) = &arisen.found[0];
        let message = format!(
            "{name} needs CMake {}.{}, but the project accepts {}.{}, which lacks it",
            since.0, since.1, minimum.0, minimum.1
        );
        let report = Report::warning(arisen.when, message)
            .at_site(Site { span, ..reached.site })
            .note(top, "the minimum is set here")
            .cause("minimum")
            .help(format!(
                "require CMake {}.{}, or test `CMAKE_VERSION` first",
                needed.0, needed.1
            ));
        cx.report(report.fix(fix.clone()));
    }
}

/// Those that a file names, and that the project neither sets nor tests for itself.
fn newer_variables(cx: &Context, source: &[u8], minimum: Version) -> Vec<(&'static str, Version)> {
    let names = |source: &[u8], name: &str| memchr::memmem::find(source, name.as_bytes()).is_some();
    let is_handled = |name| {
        let files = cx.store.files().map(|(_, file)| FileEditor::from(file));
        files.filter(|it| names(it.source, name)).flat_map(FileEditor::commands).any(|it| {
            it.position(name).is_some_and(|at| {
                it.is("set") || it.is("string") || it.word(at.wrapping_sub(1)) == "DEFINED"
            })
        })
    };
    VARIABLES
        .into_iter()
        .filter(|it| it.1 > minimum && names(source, it.0) && !is_handled(it.0))
        .collect()
}

/// What of a builtin command is newer than the minimum.
struct Newer {
    name: &'static str,
    since: Version,
    keywords: Vec<(&'static str, Version)>,
}

impl Newer {
    fn than(minimum: Version, name: &str) -> Option<Self> {
        let builtin = knowledge::command(if name == "elseif" { "if" } else { name });
        let of_module = || MODULE_COMMANDS.into_iter().find(|it| it.0.eq_ignore_ascii_case(name));
        let (name, since, keywords) =
            builtin.map(|it| (it.name, it.since, it.keywords)).or_else(of_module)?;
        let standards = if name == "target_compile_features" { &STANDARDS[..] } else { &[] };
        let keywords = keywords.iter().chain(standards).copied().filter(|it| it.1 > minimum);
        Some(Self { name, since, keywords: keywords.collect() })
    }

    /// The newest thing that a command uses.
    fn feature(
        &self,
        cx: &Context,
        command: CommandEditor,
        minimum: Version,
        variables: &[(&str, Version)],
    ) -> Option<Feature> {
        let name = self.name;
        let mut newest: Option<Feature> = None;
        let mut offer = |since: Version, span: Span, name: &dyn Fn() -> String| {
            if since > newest.as_ref().map_or(minimum, |it| it.since) {
                newest = Some(Feature { name: name(), since, span });
            }
        };
        offer(self.since, command.syntax().name, &|| format!("`{name}`"));
        let has_expression = command.file.source[command.syntax().span.range()].contains(&b'<');
        let is_plain = self.keywords.is_empty() && variables.is_empty() && !has_expression;
        for (index, argument) in command.arguments().iter().enumerate().filter(|_| !is_plain) {
            let (bytes, span) = (command.written(index), argument.span);
            if let Some(&(keyword, since)) =
                self.keywords.iter().find(|it| it.0.as_bytes() == bytes)
                && is_keyword_here(command, index)
            {
                offer(since, span, &|| format!("`{name}({keyword})`"));
            }
            let reads = |variable: &[u8]| {
                bytes == variable
                    || bytes.contains(&b'{') && memchr::memmem::find(bytes, variable).is_some()
            };
            if let Some(&(variable, since)) =
                variables.iter().find(|it| reads(it.0.as_bytes()))
                // Beside the old test for the top, an empty value does no harm.
                && command.position("CMAKE_SOURCE_DIR").is_none()
            {
                offer(since, span, &|| format!("`{variable}`"));
            }
            if has_expression
                && argument.quoting != Quoting::Bracket
                && !matches!(name, "if" | "string" | "message" | "list")
            {
                let word = command.word(index);
                let mut lists =
                    word.split("$<CONFIG:").skip(1).filter_map(|it| it.split('>').next());
                if lists.any(|names| names.contains(',')) {
                    offer(SEVERAL, span, &|| "`$<CONFIG>` with several names".into());
                }
                for expression in code::expression_names(&word) {
                    offer(
                        knowledge::generator_expression(expression).unwrap_or_default(),
                        span,
                        &|| format!("`$<{expression}>`"),
                    );
                }
            }
        }
        match (name, command.arguments()) {
            ("find_package", [_, version, ..]) if command.word(1).contains("...") => {
                offer(SEVERAL, version.span, &|| "a range of versions".into());
            }
            ("add_library", [_, _, source, ..])
                if command.word(1) == "INTERFACE" && command.word(2).contains('.') =>
            {
                offer(SEVERAL, source.span, &|| "an interface library with sources".into());
            }
            ("include" | "find_package", [first, ..]) => {
                let is_needed = name != "include" || command.position("OPTIONAL").is_none();
                if let Some(module) = code::standard_module(cx, command).filter(|_| is_needed) {
                    offer(module.since, first.span, &|| format!("the module `{}`", module.name));
                }
            }
            ("install", [first, _, ..]) if relies_on_default_destination(cx, command) => {
                offer(DEFAULT_DESTINATIONS, first.span, &|| {
                    "`install(TARGETS)` without a destination".into()
                });
            }
            ("cmake_policy", [_, policy, ..]) => {
                let word = command.word(1);
                let since = word
                    .strip_prefix("CMP")
                    .and_then(|number| knowledge::policy_version(number.parse().ok()?));
                offer(since.unwrap_or_default(), policy.span, &|| format!("the policy `{word}`"));
            }
            _ => {}
        }
        newest
    }
}

fn relies_on_default_destination(cx: &Context, install: CommandEditor) -> bool {
    let is_compiled = |name| cx.project.resolve(name).any(|(target, _)| target.compiles());
    install.word(0) == "TARGETS"
        && install.words().all(|word| word != "DESTINATION" && !word.starts_with('$'))
        && cx.store.existing(&install.word(1)).is_some_and(is_compiled)
}

/// Whether an argument that is spelt like a keyword stands where it is one, and not a name or a value.
fn is_keyword_here(command: CommandEditor, index: usize) -> bool {
    let word = command.word(index);
    match &*command.name() {
        // An old CMake prints a mode that it does not know.
        "message" => false,
        "list" | "string" | "file" | "cmake_language" | "cmake_parse_arguments" => {
            index == 0 || word == "CONFIGURE_DEPENDS"
        }
        "if" | "elseif" => {
            is_operator(&word)
                && index + 1 < command.arguments().len()
                && !matches!(&*command.word(index + 1), "AND" | "OR" | ")")
        }
        // It takes this one for another name to look for, and finds the same.
        "find_file" | "find_library" | "find_path" | "find_program" if word == "REQUIRED" => false,
        "set" => command.word(0).starts_with("CACHE{"),
        // An old CMake finds no compiler for a language that it lacks.
        "enable_language" => {
            let is_check = |it: CommandEditor| it.is("check_language") && it.word(0) == word;
            let is_checked = command.file.commands().take(command.index).any(is_check);
            let compiler = format!("CMAKE_{word}_COMPILER");
            code::guards(command).all(|it| !is_checked && it.position(&compiler).is_none())
        }
        // An old CMake ignores the arguments, so a function may hand its result up both ways.
        "return" => !command
            .enclosing()
            .flat_map(CommandEditor::inside)
            .any(|it| it.word(0) == command.word(1) && it.position("PARENT_SCOPE").is_some()),
        "install" if matches!(&*command.word(0), "FILES" | "PROGRAMS" | "DIRECTORY") => {
            word == "TYPE" || word.contains("_FROM_")
        }
        _ => {
            index > 0
                && !matches!(
                    &*command.word(index - 1),
                    "COMPONENT" | "COMPONENTS" | "PROPERTY" | "PROPERTIES"
                )
        }
    }
}

fn raise(cx: &Context, requirement: Site, needed: Version) -> Option<Fix> {
    let command = CommandEditor::at(cx.store, requirement)?;
    let word = command.word(1);
    let upper = word
        .split_once("...")
        .map(|(_, upper)| upper)
        .filter(|upper| parse_version(upper).is_none_or(|upper| upper > needed));
    let version = format!("{}.{}", needed.0, needed.1);
    let edit = command
        .replace_argument(1, upper.map_or(version.clone(), |upper| format!("{version}...{upper}")));
    Some(Fix {
        title: format!("Require CMake {version}"),
        safety: Safety::Unsafe,
        edits: vec![edit],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, findings, fixed};

    #[test]
    fn guards_count_through_calls_and_variables() {
        assert_marked(
            &RULE,
            "cmake_minimum_required(VERSION 3.10)
            function(modern)
              list(POP_BACK items)
            endfunction()
            if(NOT CMAKE_VERSION VERSION_LESS 3.20)
              set(is_new ON)
            endif()
            if(is_new)
              modern()
            endif()
            list(APPEND items JOIN)
            find_program(SHELL sh REQUIRED)
            set(keywords VALUE TYPE)
            if(POLICY CMP0148)
              cmake_policy(GET CMP0148 state)
            endif()
            if(NOT state)
              cmake_policy(SET CMP0148 NEW)
            endif()
            include(CheckPIESupported OPTIONAL)
            include(CheckLanguage)
            check_language(HIP)
            if(CMAKE_HIP_COMPILER)
              enable_language(HIP)
            endif()
            list(JOIN items , text) # here",
        );
    }

    #[test]
    fn finds_features_that_are_no_keywords_and_guards_that_fall_short() {
        for feature in [
            "target_compile_features(a PRIVATE cxx_std_23)",
            "install(TARGETS a)",
            "list(PREPEND a b)",
            "find_package(ZLIB 1.2...2)",
            "add_compile_options($<$<CONFIG:Debug,Profile>:-g>)",
            "cmake_policy(SET CMP0026 OLD)",
            "include(FetchContent)\nFetchContent_MakeAvailable(b)",
            "if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.12)\nadd_link_options(-g)\nendif()",
        ] {
            let project =
                format!("cmake_minimum_required(VERSION 3.11)\nadd_library(a a.c)\n{feature}");
            assert_eq!(findings(&RULE, &project).len(), 1, "{feature}");
        }
    }

    #[test]
    fn raises_or_widens_the_version() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
        let old = "cmake_minimum_required(VERSION 2.8.12)";
        assert_eq!(fixed(&RULE, old, "CMakeLists.txt").1, old.replace(')', "...3.10)"));
    }

    #[test]
    fn an_installed_config_keeps_to_the_minimum() {
        assert_marked(
            &RULE,
            "cmake_minimum_required(VERSION 3.15)
            project(Elm)
            configure_file(Config.cmake.in ElmConfig.cmake @ONLY)
            install(FILES ${PROJECT_BINARY_DIR}/ElmConfig.cmake DESTINATION lib/cmake/Elm)
#--- Config.cmake.in
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH above) # here",
        );
    }

    #[test]
    fn a_range_may_end_in_a_variable() {
        let project =
            "cmake_minimum_required(VERSION 3.7...${CMAKE_VERSION})\nlist(POP_BACK items)";
        assert!(fixed(&RULE, project, "CMakeLists.txt").1.contains("3.15...${CMAKE_VERSION}"));
    }

    #[test]
    fn a_result_may_be_handed_up_both_ways() {
        assert_marked(
            &RULE,
            "cmake_minimum_required(VERSION 3.15)
            function(both)
              set(result 1 PARENT_SCOPE)
              return(PROPAGATE result)
            endfunction()
            function(new)
              return(PROPAGATE result) # here
            endfunction()
            both()
            new()",
        );
    }

    #[test]
    fn a_variable_may_have_a_fallback() {
        assert_marked(
            &RULE,
            "cmake_minimum_required(VERSION 3.15)
            project(Elm)
            if(NOT DEFINED PROJECT_IS_TOP_LEVEL)
              set(PROJECT_IS_TOP_LEVEL TRUE)
            endif()",
        );
    }

    #[test]
    fn a_guard_may_be_indirect() {
        for code in [
            "if(CMAKE_VERSION VERSION_LESS 3.21)
              set(PROJECT_IS_TOP_LEVEL TRUE)
            endif()
            message(${PROJECT_IS_TOP_LEVEL})",
            "macro(set_if name)
              if(${ARGN})
                set(${name} 1)
              endif()
            endmacro()
            set_if(IS_OLD ${CMAKE_VERSION} VERSION_LESS 3.14)
            if(NOT IS_OLD)
              install(FILES a TYPE BIN)
            endif()",
            "include(CheckLanguage)
            check_language(HIP)
            option(WITH_HIP \"\" ${CMAKE_HIP_COMPILER})
            if(WITH_HIP)
              enable_language(HIP)
            endif()",
        ] {
            assert_marked(
                &RULE,
                &format!("cmake_minimum_required(VERSION 3.10)\nproject(Elm)\n{code}"),
            );
        }
    }
}
