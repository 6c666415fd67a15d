//! A `REQUIRED` search in a config.

use cmakelint_edit::snippets;
use cmakelint_edit::{Edit, Safety};
use cmakelint_model::path::file_name;
use cmakelint_model::{Item, Search, Searcher, SourceFile};

use crate::package::consumer::{Consumer, consumers};
use crate::package::insertion::include_macro;
use crate::package::settings::plausible;
use crate::package::written::{Written, last_command, last_site};
use crate::package::{fix, listed};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-required-dependency",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A `REQUIRED` search in a config aborts an optional `find_package`",
    explanation: "\
A consumer that can do without the package searches for it without `REQUIRED`. If the config then
demands a dependency with `REQUIRED`, a machine without that dependency stops the consumer's whole
configuration. `find_dependency` passes on what the consumer asked for.

A config gets one finding. The fix uses `find_dependency`, without `REQUIRED`.",
    bad: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
find_package(ZLIB REQUIRED)
",
    good: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
include(CMakeFindDependencyMacro)
find_dependency(ZLIB)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for consumer in consumers(cx) {
        // A Find module that the package ships is a part of its config.
        let is_shipped = |search: &&Search| {
            let file = last_site(cx, search.origin).map(|it| store.file(it.file));
            let is_module = |it: &SourceFile| {
                !it.vendored && file_name(store.str(it.model_path)).starts_with("Find")
            };
            store.is_own(search.origin)
                || consumer.config.install.is_some() && file.is_some_and(is_module)
        };
        let required = consumer.run.searches.iter().filter(is_shipped).filter_map(|search| {
            let item = search.required?;
            let when =
                plausible(cx, store.logic.all([search.when, item.when, consumer.config.when]));
            cx.possible(when).then_some((search, item.with_when(when)))
        });
        let required: Vec<_> = required.collect();
        let packages = listed(required.iter().map(|it| store.show(it.0.package)));
        for &(search, item) in &required {
            let message = format!(
                "the config searches for {packages} with `REQUIRED`: where that fails, even an optional `find_package({})` stops the consumer",
                consumer.name
            );
            let report = Report::warning(item.when, message)
                .at(item.origin, "REQUIRED")
                .help("use `find_dependency`, without `REQUIRED`")
                .fix(repair(cx, consumer, search, item).map(|(edits, safety)| {
                    fix("Pass on the consumer's `REQUIRED`", safety, edits)
                }));
            cx.report(report.cause(consumer.cause(cx)));
        }
        check_files(cx, consumer);
    }
}

/// Reports a `find_library` or its like that has the keyword.
fn check_files<'a>(cx: &mut Context<'a>, consumer: Consumer<'a>) {
    for find in consumer.run.finds.iter().filter(|it| cx.store.is_own(it.origin)) {
        let command = last_command(cx, find.origin).filter(|it| it.position("REQUIRED").is_some());
        let Some(site) = command.and(last_site(cx, find.origin)) else { continue };
        let message = format!(
            "the config searches for `{}` with `REQUIRED`: where that fails, even an optional `find_package({})` stops the consumer",
            cx.store.show(find.variable),
            consumer.name
        );
        let report = Report::warning(plausible(cx, find.when), message).at_site(site).help(
            format!("leave `REQUIRED` out, and set `{}_FOUND` to false if it fails", consumer.name),
        );
        cx.report(report.cause(consumer.cause(cx)));
    }
}

fn repair<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    search: &Search,
    required: Item,
) -> Option<(Vec<Edit>, Safety)> {
    let written = Written::spelling(cx, required.origin, "REQUIRED")?;
    let command = written.command;
    let word = cx.store.str(search.package);
    if written.text() != "REQUIRED" {
        let edit = written
            .replace_part(" REQUIRED", "")
            .filter(|_| search.by == Searcher::FindDependency && written.text() != " REQUIRED")?;
        return Some((vec![edit], Safety::Safe));
    }
    // What follows `REQUIRED` without a keyword are components.
    let next = command.word(written.index + 1);
    let lists_components = search.components.iter().any(|it| cx.store.str(it.text) == next);
    let mut edits = vec![match search.by {
        Searcher::PkgConfig => written.replace("QUIET"),
        _ if lists_components => written.replace("COMPONENTS"),
        _ => written.remove(),
    }];
    if !consumer.sources(cx).contains(&written.site.file) {
        // The producer's own search loses it too.
        return (search.by == Searcher::FindDependency).then_some((edits, Safety::Unsafe));
    }
    last_command(cx, search.origin).filter(|it| it.index == command.index)?;
    match search.by {
        Searcher::FindDependency => {}
        Searcher::PkgConfig => {
            edits.push(command.insert_after(
                snippets::give_up(consumer.name, &format!("NOT {word}_FOUND"), word).to_string(),
            ));
        }
        Searcher::FindPackage => {
            // In a function, `find_dependency` would return from that alone.
            // And it would fail on a Find module that never says that it found something.
            if command.enclosing().any(|it| it.is("function")) || search.found.is_false() {
                return None;
            }
            edits.extend(include_macro(command));
            edits.push(command.rename("find_dependency"));
        }
    }
    Some((edits, Safety::Safe))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn components_keep_their_keyword() {
        let project = package("", "find_package(MPI REQUIRED CXX) # here");
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "OakConfig.cmake.in",
            "find_dependency(MPI COMPONENTS CXX)",
        );
    }

    #[test]
    fn it_may_follow_the_consumer() {
        let project = package(
            "",
            "if(Oak_FIND_REQUIRED)
              find_package(ZLIB REQUIRED)
            endif()",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_search_for_a_file_counts() {
        assert_marked(&RULE, &package("", "find_library(Oak_BRINE brine REQUIRED) # here"));
    }

    #[test]
    fn a_module_that_reports_nothing_keeps_its_search() {
        let project = package(
            "install(FILES FindGale.cmake DESTINATION ${config_dir})",
            "list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
            find_package(Gale REQUIRED)
            #--- FindGale.cmake
            set(GALE_FLAGS -g)",
        );
        let findings = crate::testing::findings(&RULE, &project);
        assert!(matches!(&findings[..], [only] if only.fix.is_none()));
    }
}
