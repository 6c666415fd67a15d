//! A target of another package that the config does not find.

use std::collections::BTreeSet;
use std::path::Path;

use cmakelint_edit::snippets::{self, INCLUDE_FIND_DEPENDENCY, Place, Repetition, Script};
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{Answer, Cond, Package, Search, Searcher, Subject};

use super::uninstalled_module::{shipped_module, supply_module};
use crate::package::consumer::{Consumer, consumers};
use crate::package::guard::{Guard, guard, speller};
use crate::package::helper::make_again;
use crate::package::insertion::{Insertion, Links};
use crate::package::installs::{InstallRule, generated};
use crate::package::lacks::lacks;
use crate::package::links::{Lack, MAX_TRIES, Source, anywhere, grouped, other_package};
use crate::package::settings::plausible;
use crate::package::written::{last_command, last_site};
use crate::package::{fix, prefix};
use crate::rules::config::undefined_variable::{empty_guard, unsubstituted_guard};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-missing-dependency",
    group: Group::Default,
    severity: Severity::Error,
    summary: "An exported target links a target of a package that the config does not find",
    explanation: "\
A targets file names the targets of other packages, but does not find them. The config must, under
the same settings and with the components that are needed. That includes the private dependencies
of a static library. A package that the same project installs under another name must be found
before the targets file is loaded; any other may be found after it.

If the config finds another package whose sources are not at hand, that one might bring the target
along, and the finding is a warning. Such a package is also taken to set its `_FOUND` in capitals.
In an install prefix, a dependency that is not on the machine is reported once.

The fix repeats the producer's search with `find_dependency`, under a guard on the options that
decide it, or else on what the target links. It installs the project's Find module if the search
needs one, and writes a config template where the export doubles as the config.",
    bad: "\
find_package(ZLIB REQUIRED)
add_library(oak STATIC oak.c)
target_link_libraries(oak PRIVATE ZLIB::ZLIB)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
include(${CMAKE_CURRENT_LIST_DIR}/OakTargets.cmake)
",
    good: "\
find_package(ZLIB REQUIRED)
add_library(oak STATIC oak.c)
target_link_libraries(oak PRIVATE ZLIB::ZLIB)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
include(CMakeFindDependencyMacro)
find_dependency(ZLIB)
include(${CMAKE_CURRENT_LIST_DIR}/OakTargets.cmake)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let mine: Vec<Lack> =
        lacks(cx).into_iter().filter(|lack| dependency(cx, lack).is_some()).collect();
    let mut groups = Vec::new();
    for group in grouped(mine, |lack| dependency(cx, lack)) {
        let Some(package) = dependency(cx, &group[0]) else { continue };
        let fix = repair(cx, &group, &package);
        // One config may be installed in several places.
        let is_same = |it: &&(_, Vec<Lack>, String, _)| {
            it.2 == package && it.1[0].consumer.cause(cx) == group[0].consumer.cause(cx)
        };
        let cause = groups
            .iter()
            .find(is_same)
            .map_or_else(|| cause(cx, &group[0]), |it| String::clone(&it.0));
        groups.push((cause, group, package, fix));
    }
    for (cause, group, package, fix) in &groups {
        for lack in group.iter().take(MAX_TRIES) {
            let searches = lack.consumer.searches(cx);
            let search = searches.iter().find(|it| cx.store.str(it.package) == package);
            let fault = match (search, lack.source) {
                (None, Source::Helper(_)) => "nothing in the config makes that target".into(),
                (None, _) if lack.name.starts_with("PkgConfig::") => {
                    "the config does not ask pkg-config for it".into()
                }
                (None, _) if is_brought(lack.name, package) => {
                    format!("the config does not find {package}, which brings that target")
                }
                (None, _) => format!("the config does not find {package}"),
                (_, Source::Unloaded(_) | Source::Sibling) => {
                    format!(
                        "the config has not found {package} by the time that it loads the targets"
                    )
                }
                _ => format!(
                    "the config's search for {package} does not give it under these settings"
                ),
            };
            let message =
                format!("{}, but {fault}: consumers fail to configure", lack.describe(cx));
            let report = lack
                .report(cx, message)
                .note(search.and_then(|it| last_site(cx, it.origin)), "the config's search is here")
                .help(format!(
                    "find {package} in the config, with `find_dependency`, wherever it is linked"
                ));
            cx.report(report.cause(cause).fix(fix.clone()));
        }
    }
    for consumer in consumers(cx) {
        report_absent(cx, consumer);
    }
}

/// Whether a target is known to be another package's than the one that the build has it from.
fn is_brought(target: &str, package: &str) -> bool {
    knowledge::package_providing(target).is_some_and(|it| !it.name.eq_ignore_ascii_case(package))
}

/// The packages that one target lacks under one setting make one finding.
fn cause(cx: &Context, lack: &Lack) -> String {
    let setting = cx.nearest(plausible(cx, lack.entry.when)).map(|it| it.changes);
    format!("{} {} {setting:?}", lack.consumer.name, cx.store.str(lack.target.name))
}

/// The package that a lack is for want of, if it is this rule's.
pub fn dependency<'a>(cx: &Context<'a>, lack: &Lack<'a>) -> Option<String> {
    let namespace = knowledge::namespace(lack.name);
    let by_name = || {
        let makes = |it: &&Package| {
            it.own.targets.iter().any(|&at| it.run.targets[at].name == lack.entry.text)
        };
        let installed = cx.model.packages.iter().find(makes).map(|it| cx.store.str(it.name));
        let known = || knowledge::package_providing(lack.name).map(|known| known.name);
        Some(
            installed
                .filter(|&it| it != lack.consumer.name)
                .or_else(known)
                .or(namespace)?
                .to_owned(),
        )
    };
    let package = match lack.source {
        Source::Unloaded(exported) => Some(other_package(cx, lack.consumer, exported)?.name.into()),
        Source::Package(search) => namespace.map(|_| cx.store.show(search.package).into()),
        Source::Sibling if unloaded_file(cx, lack).is_some() => None,
        Source::Sibling => by_name().or_else(|| Some(snippets::identifier(lack.name))),
        Source::Helper(_) if is_own_namespace(cx, lack) => None,
        Source::Helper(_) | Source::Unknown => namespace.and_then(|_| by_name()),
        Source::Misnamed(_) | Source::Unexported => None,
    };
    package.filter(|it: &String| it != lack.consumer.name)
}

fn is_own_namespace(cx: &Context, lack: &Lack) -> bool {
    let namespace = lack.name.split("::").next().unwrap_or_default();
    namespace.eq_ignore_ascii_case(lack.consumer.name)
        || cx.store.str(lack.target.name).split("::").next() == Some(namespace)
}

/// In a real prefix, the targets file beside the config that makes the lacking target.
pub fn unloaded_file(cx: &Context, lack: &Lack) -> Option<String> {
    let directory = Path::new(lack.consumer.path).parent()?;
    let definition = format!("add_library({} ", lack.name);
    let defines = |name: &String| {
        let source = cx.files.read(&directory.join(name));
        source.is_ok_and(|it| memchr::memmem::find(&it.bytes, definition.as_bytes()).is_some())
    };
    prefix::of(cx).and_then(|_| cx.files.list(directory).into_iter().map(|it| it.0).find(defines))
}

/// Reports the dependency that an installed config gives up on, since this machine lacks it.
fn report_absent<'a>(cx: &mut Context<'a>, consumer: Consumer<'a>) {
    let is_absent = |search: &&Search| {
        search.answer == Answer::Missing && shipped_module(cx, consumer, search).is_none()
    };
    let Some(search) = consumer.run.searches.iter().rfind(is_absent) else { return };
    let (name, package) = (consumer.name, cx.store.show(search.package));
    // A component that is not installed is rightly not found.
    let stops = cx.store.logic.any(consumer.run.rejections().map(|it| it.when));
    let when = cx.store.and(search.when, cx.store.or(!consumer.package.found, stops));
    let when = cx.with_defaults(when, |subject| matches!(subject, Subject::Consumer(_)));
    let message =
        format!("{name} needs {package}, which was not found: `find_package({name})` fails");
    let report = Report::error(plausible(cx, when), message)
        .at(search.origin, &package)
        .help(format!("install {package}, or give its prefix with `--prefix-path`"))
        .fix(supply_module(cx, consumer, search));
    cx.report(report);
}

fn repair<'a>(cx: &Context<'a>, group: &[Lack<'a>], package: &str) -> Option<Fix> {
    let (lack, when) = (group[0], anywhere(cx, group));
    if let Some(edits) = unsubstituted_guard(cx, lack.consumer, package) {
        return Some(fix("Substitute the guard of the search", Safety::Safe, edits));
    }
    if let Some(test) = empty_guard(cx, lack.consumer, package)
        && let Guard { test: Some(right), exact: true } =
            guard(cx, lack.consumer, package, when, lack.consumer.config.when)
    {
        return Some(fix(
            "Correct the guard of the search",
            Safety::Safe,
            vec![test.replace_argument(0, right)],
        ));
    }
    if let Source::Package(search) = lack.source {
        return find_in_config(cx, group, search);
    }
    let insertion = Insertion::at(cx, lack.consumer, lack.target)?;
    let (mut edits, safety) = match lack.source {
        Source::Helper(helper) => return make_again(cx, group, helper),
        Source::Unknown => insertion.search(cx, when, &guessed_search(cx, group, package)?)?,
        _ => insertion.before(cx, when, &snippets::find_dependency(package, "CONFIG"))?,
    };
    if matches!(lack.source, Source::Unloaded(_) | Source::Sibling) {
        let searches = lack.consumer.searches(cx).into_iter();
        let late = searches
            .filter(|it| cx.store.str(it.package) == package && it.by == Searcher::FindDependency);
        let late = late.filter_map(|search| last_command(cx, search.origin));
        edits.extend(
            late.filter(|it| it.is("find_dependency") && it.syntax().parent.is_none())
                .map(|it| it.remove()),
        );
    }
    Some(fix(format!("Find {package} in the config"), safety, edits))
}

/// Repeats the producer's search in the config.
pub fn find_in_config<'a>(cx: &Context<'a>, group: &[Lack<'a>], search: &Search) -> Option<Fix> {
    let (lack, package) = (group[0], cx.store.str(search.package));
    // Elsewhere, another package brings the target.
    let same = cx.project.searches.iter().filter(|it| it.package == search.package);
    let searched = cx.store.logic.any(same.clone().map(|it| it.when));
    let serves_all =
        |it: &&Search| group.iter().all(|lack| !it.leaves_out(cx.store, lack.entry.text));
    let search = [search].into_iter().chain(same).find(serves_all).unwrap_or(search);
    let when = anywhere(cx, group);
    let when = cx.store.and(when, cx.store.logic.given(searched, when));
    let title = format!("Find {} in the config", cx.store.show(search.package));
    let Some(insertion) = Insertion::at(cx, lack.consumer, lack.target) else {
        return Some(fix(
            title,
            Safety::Safe,
            vec![append_search(cx, lack.consumer, search, when)?],
        ));
    };
    let insertion = insertion.about(package);
    let (script, installs) = insertion.repeat(cx, search, when)?;
    let guarded = insertion.search(cx, when, &script);
    let exact = || insertion.if_linked(cx, &links(cx, group)?, &script);
    let (edits, safety) =
        guarded.clone().filter(|it| it.1 == Safety::Safe).or_else(exact).or(guarded)?;
    Some(fix(title, safety, [installs, edits].concat()))
}

/// Each target with the names that it lacks, if they are few and can be written as they are.
fn links<'a>(cx: &Context<'a>, group: &[Lack<'a>]) -> Option<Links<'a>> {
    const MAX_TARGETS: usize = 2;
    let is_plain =
        |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || "_:-".contains(it));
    let mut links = Links::new();
    for lack in group {
        let target = Some(cx.store.str(lack.target.name)).filter(|it| is_plain(it))?;
        let name = Some(lack.name).filter(|it| is_plain(it) && it.contains("::"))?;
        links.entry(target).or_default().insert(name);
    }
    (links.len() <= MAX_TARGETS).then_some(links)
}

/// Adds a search to a config that `file(WRITE)` makes, just before that is installed.
fn append_search<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    search: &Search,
    when: Cond,
) -> Option<Edit> {
    let rule = InstallRule::of(cx, consumer.config).filter(|_| search.answer == Answer::Unseen)?;
    let maker = last_command(cx, generated(cx, consumer.config.source).last()?.origin)?;
    maker.position("WRITE").filter(|_| maker.is("file"))?;
    let how = Repetition { spare_components: &[], module_directory: None };
    let code = speller(cx, Place::Template).search(consumer.name, search, when, how).to_string();
    let when = cx.store.logic.given(when, consumer.config.when);
    let speller = speller(cx, Place::Listfile);
    let test = if when.is_true() { None } else { Some(speller.guard(when)?) };
    let path = speller.argument(consumer.config.source).filter(|_| !code.contains('@'))?;
    let mut script = Script::default();
    script.guarded(test.as_deref(), |script| {
        let text = snippets::escape(&format!("\n{INCLUDE_FIND_DEPENDENCY}\n{}\n", code.trim_end()));
        script.command(
            "file",
            [format!("APPEND {path}"), format!("\"{}\"", text.replace('\n', "\\n"))],
        );
    });
    Some(rule.command.insert_before(script.to_string()))
}

/// The search that a target's name suggests, where the producer's is not known.
fn guessed_search(cx: &Context, group: &[Lack], package: &str) -> Option<Script> {
    let lack = group[0];
    let local = |lack: &Lack<'_>| lack.name.rsplit("::").next().unwrap_or_default().to_owned();
    if !snippets::is_name(package) {
        return None;
    }
    if package == "PkgConfig" {
        let mut script = snippets::find_dependency(package, "");
        for prefix in group.iter().map(local).collect::<BTreeSet<_>>() {
            let modules = [prefix.to_ascii_lowercase()];
            script.append(&snippets::check_modules(
                lack.consumer.name,
                "pkg_check_modules",
                &prefix,
                &modules,
            ));
        }
        return Some(script);
    }
    let is_searched =
        lack.consumer.searches(cx).iter().any(|it| cx.store.str(it.package) == package);
    let by_component = knowledge::package(package).is_some_and(|it| it.default_components != ["*"]);
    let components: BTreeSet<_> = group.iter().map(local).collect();
    let rest = match is_searched || by_component {
        true => format!("COMPONENTS {}", snippets::arguments(components)),
        false => String::new(),
    };
    Some(snippets::find_dependency(package, &rest))
}

#[cfg(test)]
mod tests;
