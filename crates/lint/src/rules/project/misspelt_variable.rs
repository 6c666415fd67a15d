use cmakelint_edit::Safety;
use cmakelint_edit::command::FileEditor;
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Answer, Cond, Origin, Search, Searcher, Site};
use cmakelint_syntax::{Keyword, Quoting};
use memchr::memmem;

use super::code;
use super::constant_condition::is_operator;
use super::spelling::{self, Slip};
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
    for Read { name, when, site, is_tested } in reads {
        let start = assigned.partition_point(|it| it.len() + 1 < name.len());
        let similar = assigned[start..].iter().copied().take_while(|it| it.len() <= name.len() + 1);
        let is_builtin = ["CMAKE_", "PROJECT_"]
            .iter()
            .any(|it| name.get(..it.len()).is_some_and(|head| head.eq_ignore_ascii_case(it)));
        let builtins = knowledge::variables()
            .take(if is_builtin { usize::MAX } else { 0 })
            .map(|it| -> &str { it });
        let meant = match found_variable(cx, &name) {
            Some(found) => Some(found),
            None if cx.project.searches.iter().any(|search| may_set(cx, search, &name)) => None,
            None => spelling::meant(
                &name,
                similar.filter(|it| is_meant(cx, &name, it, is_tested)).chain(builtins),
            )
            .map(String::from),
        };
        let Some(meant) = meant.filter(|_| !is_set_in_source(cx, &name)) else { continue };
        let set =
            store.existing(&meant).and_then(|it| store.last_step(*cx.project.assigned.get(&it)?));
        let message =
            format!("nothing sets `{name}`, so it is always empty, whereas `{meant}` is set");
        let report = Report::warning(store.and(when, !cx.project.blind), message)
            .at_site(code::narrow(store, site, &name).unwrap_or(site))
            .note(set.map(|step| step.site), format!("`{meant}` is set here"))
            .cause(&name)
            .help(format!("write `{meant}`"));
        cx.report(report.fix(code::respell(cx, site, &name, &meant, Safety::Unsafe)));
    }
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
            && !name.starts_with("ARG")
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
    for (reached, command) in code::reached(cx, &["if", "elseif", "while", "foreach"]) {
        for (index, (argument, word)) in command.arguments().iter().zip(command.words()).enumerate()
        {
            let before = command.word(index.wrapping_sub(1));
            let is_variable = match command.syntax().keyword {
                Keyword::Foreach => before == "LISTS",
                _ => matches!(&*before, "" | "(" | "NOT" | "AND" | "OR" | "IN_LIST"),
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
                    is_tested: !command.is("foreach"),
                });
            }
        }
    }
    reads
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
        Some(slip) if is_tested => slip < Slip::Possible && is_same_kind(written, other),
        Some(_) => is_same_kind(written, other) || is_global(cx, other),
    }
}

/// Whether a variable is first set outside any function or loop.
fn is_global(cx: &Context, name: &str) -> bool {
    let assignment = cx
        .store
        .existing(name)
        .and_then(|it| code::storing(cx.store, *cx.project.assigned.get(&it)?));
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
    let search = searches().next().filter(|_| !searches().any(sets_it))?;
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
    (search.answer == Answer::Unseen || search.by == Searcher::PkgConfig)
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
            _ => command.position(name).is_some(),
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
    fn corrects_the_name() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
