//! A dependency that a config demands although nothing needs it.

use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{
    Answer, Build, Cond, Item, Opaque, Reached, Search, Searcher, Subject, Target, Text, View,
    is_off,
};
use cmakelint_syntax::Dialect;
use rustc_hash::FxHashMap;

use crate::package::consumer::{Consumer, consumers};
use crate::package::guard::guard;
use crate::package::installs::exports_nothing;
use crate::package::ownership::{is_link_name, owns, search_behind};
use crate::package::settings::{depends_on, plausible};
use crate::package::written::{last_command, last_site};
use crate::package::{fix, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-unused-dependency",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A config demands a package that neither the build nor the export uses",
    explanation: "\
A `find_dependency` without the guard that the build has makes every consumer install a package
that this build of the library never used. Without it, `find_package` fails for them.

A package counts as used where the build finds it, or anything exported names it. A search that has
a guard is reported only if one option is enough to defeat that.

The fix guards the search with the options that decide it.",
    bad: "\
option(OAK_WITH_ZLIB \"Compress\" ON)
if(OAK_WITH_ZLIB)
  find_package(ZLIB REQUIRED)
endif()
configure_file(OakConfig.cmake.in OakConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
include(CMakeFindDependencyMacro)
find_dependency(ZLIB)
",
    good: "\
option(OAK_WITH_ZLIB \"Compress\" ON)
if(OAK_WITH_ZLIB)
  find_package(ZLIB REQUIRED)
endif()
configure_file(OakConfig.cmake.in OakConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
include(CMakeFindDependencyMacro)
if(@OAK_WITH_ZLIB@)
  find_dependency(ZLIB)
endif()
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for consumer in
        consumers(cx).into_iter().filter(|_| prefix::of(cx).is_none()).collect::<Vec<_>>()
    {
        for search in consumer.searches(cx) {
            let is_outside = matches!(search.answer, Answer::Unseen | Answer::Module(_));
            if !search.is_demanded() || !is_outside || !store.is_known(search.package) {
                continue;
            }
            if is_optional_for_consumers(cx, consumer, search)
                || serves_functions(cx, consumer, search)
            {
                continue;
            }
            let built = found_by_build(cx, search);
            if !cx.possible(store.logic.all([search.when, !built, !cx.project.blind])) {
                continue;
            }
            let demanded = store.logic.all([
                search.when,
                consumer.works(cx),
                !cx.project.blind,
                !exports_nothing(cx),
            ]);
            let used = store.or(built, used_by_package(cx, consumer, search));
            let when = by_switches(cx, store.and(demanded, !used));
            let Some(setting) = cx.nearest(when) else { continue };
            // A guard that fails only for several options at once is as close as guards come, and
            // any guard will do for what comes with the toolchain.
            let is_guarded = !store.logic.implies(consumer.config.when, search.when);
            if is_guarded
                && (store.changes(&setting).len() > 1 || store.str(search.package) == "Threads")
            {
                continue;
            }
            let package = store.show(search.package);
            let message = format!(
                "the config demands {package}, which this build does not use: consumers that lack it do not find {}",
                consumer.name
            );
            let report = Report::warning(when, message)
                .at(search.origin, &package)
                .help("search for it only under the options that use it")
                .fix(repair(cx, consumer, search, used, demanded));
            let site = last_site(cx, search.origin);
            cx.report(site.into_iter().fold(report, Report::at_site).cause(format!(
                "{} {:?}",
                consumer.cause(cx),
                setting.changes
            )));
        }
    }
}

/// Whether the search is behind an option of the project's that consumers can set too.
fn is_optional_for_consumers<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    search: &Search,
) -> bool {
    let store = cx.store;
    let mut tests = last_command(cx, search.origin).into_iter().flat_map(|it| it.enclosing());
    tests.any(|test| {
        consumer.variables(cx).any(|(name, value)| {
            let is_default =
                |it: &Item| depends_on(cx, it.when, |it| it == Subject::Consumer(store.text(name)));
            test.position(name).is_some()
                && value.items().iter().any(is_default)
                && cx.project.cache.iter().any(|it| store.str(it.name) == name)
        })
    })
}

/// Whether a function that the config defines for consumers names the package's targets or results.
fn serves_functions<'a>(cx: &Context<'a>, consumer: Consumer<'a>, search: &Search) -> bool {
    let package = cx.store.str(search.package);
    let marks = [format!("{package}::"), format!("${{{package}_")];
    let mut functions = consumer.run.functions.iter().filter(|it| cx.store.is_own(it.origin));
    functions.any(|function| {
        let Some(head) = last_command(cx, function.origin) else { return false };
        head.inside().any(|it| it.words().any(|word| marks.iter().any(|mark| word.contains(mark))))
    })
}

/// `when`, but not by way of the paths that a user can give in place of a search, nor of
/// another platform, where a build may come by the same library in another way.
fn by_switches(cx: &Context, when: Cond) -> Cond {
    let is_path =
        |name| cx.store.is_found_path(Subject::PackageVariable { package: name, variable: name });
    plausible(
        cx,
        cx.with_defaults(when, |it| match it {
            Subject::Cache(name) => is_path(name),
            _ => matches!(it, Subject::Toolchain(_)),
        }),
    )
}

/// Where the build finds the same package, or one that brings it or that it serves.
fn found_by_build(cx: &Context, search: &Search) -> Cond {
    let (store, package) = (cx.store, cx.store.str(search.package));
    let is_related = |other: &&Search| {
        let name = store.str(other.package);
        name.eq_ignore_ascii_case(package)
            || !store.is_known(other.package)
            || other.by == Searcher::PkgConfig && package == "PkgConfig"
            || knowledge::package(name).is_some_and(|it| it.brings.contains(&package))
    };
    // Threads come with the toolchain: a build has them if it looks, or if it never has to.
    let is_own_search =
        |it: &Search| it.package == search.package && !cx.project.directory(it.directory).vendored;
    if package == "Threads" && !cx.project.searches.iter().any(is_own_search) {
        return Cond::TRUE;
    }
    let succeeds = |it: &Search| if package == "Threads" { it.when } else { outcome(cx, it) };
    let is_its = |name: &Item| store.str(name.text).eq_ignore_ascii_case(package);
    let by_hand =
        cx.project.finds.iter().filter(|it| it.names.iter().any(is_its) && store.is_own(it.origin));
    store.logic.any(
        cx.project
            .searches
            .iter()
            .filter(is_related)
            .map(succeeds)
            .chain(by_hand.map(|it| it.when)),
    )
}

/// Where the build has a package that it searches for: by that search, or by whatever else it
/// tries. A build that never asks for the result cannot do without the package.
fn outcome(cx: &Context, search: &Search) -> Cond {
    let (store, logic) = (cx.store, &cx.store.logic);
    let file = last_site(cx, search.origin).map(|site| site.file);
    let asks = |it: &Reached| Some(it.site.file) == file && logic.implies(it.when, search.found);
    if logic.implies(search.when, search.found) || !cx.project.reached.iter().any(asks) {
        return search.when;
    }
    let name = store.text(&format!("{}_FOUND", store.str(search.package)));
    let result = cx.project.directory(search.directory).variables.get(name);
    let on = result.into_iter().flat_map(|it| it.items()).filter(|it| !is_off(store.str(it.text)));
    store.or(search.found, store.and(search.when, logic.any(on.map(|it| it.when))))
}

/// The link items and include directories of a build's targets, each with where some target has it.
struct Mentions(FxHashMap<Text, Cond>);

impl Mentions {
    fn of(cx: &Context, build: &Build, view: View) -> Self {
        let (store, mut all) = (cx.store, FxHashMap::default());
        for target in &build.targets {
            let properties = target.properties.iter().filter(|it| {
                ["LINK_LIBRARIES", "INCLUDE_DIRECTORIES"]
                    .iter()
                    .any(|end| store.str(it.0).ends_with(end))
            });
            for entry in properties.flat_map(|(_, value)| store.entries(value.items(), view)) {
                store.widen(&mut all, entry.text, store.and(target.when, entry.when));
            }
        }
        Self(all)
    }
}

/// Where a target of the build or of the package names something of a dependency's.
fn used_by_package(cx: &Context, consumer: Consumer, search: &Search) -> Cond {
    let store = cx.store;
    let is_from = |build: &Build, text: Text| {
        let is_variable = |it: Opaque| matches!(it.subject, Subject::PackageVariable { package, .. } if package == search.package);
        let is_made = |(target, _): (&Target, Cond)| {
            search_behind(cx, build, target.origin).is_some_and(|it| it.package == search.package)
        };
        store.opaques(text).any(is_variable)
            || is_link_name(cx, text) && (owns(cx, search, text) || consumer.run.resolve(text).any(is_made))
            // A target of unknown origin may be this package's.
            || store.str(text).contains("::") && is_link_name(cx, text) && build.resolve(text).next().is_none()
                && !build.searches.iter().any(|it| owns(cx, it, text))
    };
    let own = cx.shared(|| Mentions::of(cx, cx.project, View::Build));
    let installed = Mentions::of(cx, consumer.run, View::Install);
    let mut used = Cond::FALSE;
    for (build, mentions) in [(consumer.run, &installed), (cx.project, &own)] {
        let named = mentions.0.iter().filter(|it| is_from(build, *it.0));
        used = store.or(used, store.logic.any(named.map(|it| *it.1)));
    }
    let serves_search = store.str(search.package) == "PkgConfig";
    let served =
        consumer.run.searches.iter().filter(|it| serves_search && it.by == Searcher::PkgConfig);
    store.or(used, store.logic.any(served.map(|it| it.when)))
}

fn repair<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    search: &Search,
    used: Cond,
    demanded: Cond,
) -> Option<Fix> {
    let command =
        last_command(cx, search.origin).filter(|it| it.word(0) == cx.store.str(search.package))?;
    // A consumer may have come to rely on the package being found for it.
    if !cx.possible(cx.store.and(used, demanded)) {
        return Some(fix("Take the search out", Safety::Unsafe, vec![command.remove()]));
    }
    let is_template =
        cx.store.file(last_site(cx, search.origin)?.file).dialect == Dialect::Template;
    let guard = guard(cx, consumer, cx.store.str(search.package), used, demanded);
    let test = guard.test.filter(|_| guard.exact && is_template)?;
    Some(fix("Guard the search", Safety::Unsafe, vec![command.wrap_in_if(command, test)]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::package;
    use crate::testing::assert_marked;

    #[test]
    fn a_package_that_only_the_export_names_is_used() {
        let project = package(
            "target_link_libraries(oak PUBLIC $<INSTALL_INTERFACE:Gale::Gale>)",
            "include(CMakeFindDependencyMacro)
            find_dependency(Gale)
            find_dependency(Mist) # here
            LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn an_optional_package_is_not_demanded_where_the_build_lacked_it() {
        let project = package(
            "find_package(Threads)
            find_package(ZLIB)
            if(ZLIB_FOUND)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB)
            endif()",
            "include(CMakeFindDependencyMacro)
            find_dependency(Threads)
            find_dependency(ZLIB) # here
            LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_package_that_the_build_then_finds_by_hand_is_used() {
        let project = package(
            "find_package(Gale)
            if(NOT Gale_FOUND)
              find_library(Gale_LIBRARY gale)
              include(FindPackageHandleStandardArgs)
              find_package_handle_standard_args(Gale REQUIRED_VARS Gale_LIBRARY)
            endif()",
            "include(CMakeFindDependencyMacro)
            find_dependency(Gale)
            find_dependency(Mist) # here
            LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn consumers_may_have_the_switch_themselves() {
        let project = package(
            "option(OAK_FIND_GALE \"Search for Gale\" ON)",
            "include(CMakeFindDependencyMacro)
            if(NOT DEFINED OAK_FIND_GALE)
              set(OAK_FIND_GALE ON)
            endif()
            if(OAK_FIND_GALE)
              find_dependency(Gale)
            endif()",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_function_for_consumers_may_need_the_package() {
        let config = "include(CMakeFindDependencyMacro)
            find_dependency(Gale)
            function(oak_generate output)
              add_custom_command(OUTPUT ${output} COMMAND Gale::compiler)
            endfunction()";
        assert_marked(&RULE, &package("", config));
    }
}
