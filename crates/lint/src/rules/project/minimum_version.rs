use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge::{self as knowledge, Version};
use cmakelint_model::{Reached, Site};
use cmakelint_syntax::{Keyword, Quoting, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code;
use super::constant_condition::is_operator;
use super::invalid_arguments::expression_names;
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

CMake 4 refuses a policy version below 3.5, which is an error.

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

fn check(cx: &mut Context) {
    refused_by_cmake_4(cx);
    newer_features(cx);
}

fn parse(text: &str) -> Option<Version> {
    let mut numbers = text.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

/// The two ends of the version that a `cmake_minimum_required` or `cmake_policy` names.
fn range(command: CommandEditor) -> Option<(Version, Version)> {
    let word = command.word(1);
    let (low, high) = word.split_once("...").unwrap_or((&word, &word));
    parse(low).zip(parse(high)).filter(|_| command.word(0) == "VERSION")
}

fn refused_by_cmake_4(cx: &mut Context) {
    let versions: Vec<_> = code::reached(cx, &["cmake_minimum_required", "cmake_policy"]).collect();
    for &(reached, command) in &versions {
        if range(command).is_none_or(|(_, policies)| policies >= OLDEST_POLICIES)
            || code::guards(command).any(tests_version)
        {
            continue;
        }
        let site = Site { span: command.arguments()[1].span, ..reached.site };
        let word = command.word(1);
        let wider = format!("{}...3.10", word.split("...").next().unwrap_or_default());
        let report = Report::error(
            code::plausible(cx, reached.when),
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
    for reached in &cx.project.reached {
        let known = newer
            .entry(reached.name)
            .or_insert_with(|| Newer::than(minimum, store.str(reached.name)));
        if let Some((known, command)) = known.as_ref().zip(CommandEditor::at(store, reached.site)) {
            uses.extend(known.feature(cx, command, minimum).map(|feature| (reached, feature)));
        }
    }
    if uses.is_empty() {
        return;
    }
    let guard_words = guard_words(cx);
    uses.retain(|(reached, feature)| {
        let sites: Vec<Site> =
            store.stack(reached.call).iter().map(|call| call.site).chain([reached.site]).collect();
        let demanded = requirements.iter().any(|(site, version)| {
            *version >= feature.since && sites.iter().any(|it| it.file == site.file)
        });
        let is_guarded = |&site: &Site| {
            CommandEditor::at(store, site).is_some_and(|it| is_guarded(it, &guard_words))
        };
        let is_replaced = cx.project.functions.iter().any(|function| function.name == reached.name);
        !demanded
            && !is_replaced
            && !sites.iter().any(is_guarded)
            && cx.possible(code::plausible(cx, reached.when))
    });
    let Some(needed) =
        uses.iter().filter(|it| !cx.is_vendored(it.0.site)).map(|it| it.1.since).max()
    else {
        return;
    };
    let fix = raise(cx, top, needed);
    let mut named = FxHashSet::default();
    for (reached, Feature { name, since, span }) in uses {
        if cx.is_vendored(reached.site) || !named.insert(name.clone()) {
            continue;
        }
        let message = format!(
            "{name} needs CMake {}.{}, but the project accepts {}.{}, which lacks it",
            since.0, since.1, minimum.0, minimum.1
        );
        let report = Report::warning(reached.when, message)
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

/// What of a builtin command is newer than the minimum.
struct Newer {
    command: &'static knowledge::Command,
    keywords: Vec<(&'static str, Version)>,
}

impl Newer {
    fn than(minimum: Version, name: &str) -> Option<Self> {
        let command = knowledge::command(if name == "elseif" { "if" } else { name })?;
        Some(Self {
            command,
            keywords: command.keywords.iter().copied().filter(|it| it.1 > minimum).collect(),
        })
    }

    /// The newest thing that a command uses.
    fn feature(&self, cx: &Context, command: CommandEditor, minimum: Version) -> Option<Feature> {
        let name = self.command.name;
        let mut newest: Option<Feature> = None;
        let mut offer = |since: Version, span: Span, name: &dyn Fn() -> String| {
            if since > newest.as_ref().map_or(minimum, |it| it.since) {
                newest = Some(Feature { name: name(), since, span });
            }
        };
        offer(self.command.since, command.syntax().name, &|| format!("`{name}`"));
        for (index, argument) in command.arguments().iter().enumerate() {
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
                VARIABLES.iter().find(|it| it.1 > minimum && reads(it.0.as_bytes()))
                && !code::reached(cx, &["set", "string"])
                    .any(|it| it.1.position(variable).is_some())
            {
                offer(since, span, &|| format!("`{variable}`"));
            }
            if bytes.contains(&b'<')
                && argument.quoting != Quoting::Bracket
                && !matches!(name, "if" | "string" | "message" | "list")
            {
                for expression in expression_names(&command.word(index)) {
                    offer(
                        knowledge::generator_expression(expression).unwrap_or_default(),
                        span,
                        &|| format!("`$<{expression}>`"),
                    );
                }
            }
        }
        match (name, command.arguments()) {
            ("include" | "find_package", [first, ..]) => {
                if let Some(module) = code::standard_module(cx, command) {
                    offer(module.since, first.span, &|| format!("the module `{}`", module.name));
                }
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
        "enable_language" => true,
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

fn tests_version(guard: CommandEditor) -> bool {
    guard.words().any(|word| {
        let version = word.contains("CMAKE_VERSION")
            || word.contains("CMAKE_MINOR_VERSION")
            || word.contains("CMAKE_MAJOR_VERSION");
        version || word == "POLICY" || word == "COMMAND"
    })
}

/// The variables that stand for a version test: those that one sets, and the options for which
/// one demands more.
fn guard_words(cx: &Context) -> FxHashSet<String> {
    let mut words = FxHashSet::default();
    for command in cx.store.files().flat_map(|(_, file)| FileEditor::from(file).commands()) {
        let is_test = matches!(command.syntax().keyword, Keyword::If | Keyword::ElseIf)
            && tests_version(command);
        let is_stop = |it: CommandEditor| it.is("message") && it.word(0).ends_with("_ERROR");
        if is_test {
            let block = command
                .file
                .commands()
                .take(command.syntax().block_end.max(command.syntax().body_end) as usize)
                .skip(command.index);
            words.extend(
                block
                    .filter(|it| it.is("set") || it.is("option"))
                    .map(|it| it.word(0).into_owned()),
            );
        }
        if is_test && code::inside(command).any(is_stop) || command.is("cmake_minimum_required") {
            words.extend(
                code::guards(command)
                    .chain([command])
                    .flat_map(CommandEditor::words)
                    .map(String::from),
            );
        }
    }
    words.retain(|word| !is_operator(word) && code::literal(word).is_some());
    words
}

fn is_guarded(command: CommandEditor, words: &FxHashSet<String>) -> bool {
    let is_guard = |guard: CommandEditor| {
        tests_version(guard) || guard.words().any(|word| words.contains(&*word))
    };
    let leaves_early = |it: CommandEditor| {
        let leaves = it.is("return") || it.is("message") && it.word(0) == "FATAL_ERROR";
        leaves && code::guards(it).any(tests_version)
    };
    code::guards(command).any(is_guard)
        || command.file.commands().take(command.index).any(leaves_early)
}

fn raise(cx: &Context, requirement: Site, needed: Version) -> Option<Fix> {
    let command = code::editable(cx, requirement)?;
    let word = command.word(1);
    let upper =
        word.split_once("...").map(|(_, upper)| upper).filter(|upper| parse(upper) > Some(needed));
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
    use crate::testing::{assert_marked, fixed};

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
            list(JOIN items , text) # here",
        );
    }

    #[test]
    fn raises_or_widens_the_version() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
        let old = "cmake_minimum_required(VERSION 2.8.12)";
        assert_eq!(fixed(&RULE, old, "CMakeLists.txt").1, old.replace(')', "...3.10)"));
    }
}
