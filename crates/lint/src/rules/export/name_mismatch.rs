//! An alias of the build tree that consumers do not get.

use cmakelint_edit::snippets::{self, Script};
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Alias, Cond, Search, Target};
use rustc_hash::FxHashMap;

use crate::package::consumer::{Consumer, consumers};
use crate::package::exported::exported;
use crate::package::guard::for_producer;
use crate::package::insertion::Insertion;
use crate::package::links::MAX_TRIES;
use crate::package::settings::{plausible, plausible_ones};
use crate::package::{fix, listed};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-name-mismatch",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "Consumers do not get the name that an exported target has as an alias",
    explanation: "\
An alias such as `Oak::core` is there so that one line links the library both after
`add_subdirectory` and after `find_package`. Aliases are not exported: the installed name is the
export's `NAMESPACE` and the target's `EXPORT_NAME`. If the two differ, that line fails for
consumers of the package.

Only aliases with `::` count. One that the config makes again is fine, and so is one that gives a
bundled dependency its usual name. A package gets one finding.

The fix has the config add the alias's name, and leaves the old one for those who use it.",
    bad: "\
add_library(oak_core oak.c)
add_library(Oak::core ALIAS oak_core)
install(TARGETS oak_core EXPORT Oak)
install(EXPORT Oak NAMESPACE Oak:: FILE OakConfig.cmake DESTINATION lib/cmake/Oak)
",
    good: "\
add_library(oak_core oak.c)
add_library(Oak::core ALIAS oak_core)
set_target_properties(oak_core PROPERTIES EXPORT_NAME core)
install(TARGETS oak_core EXPORT Oak)
install(EXPORT Oak NAMESPACE Oak:: FILE OakConfig.cmake DESTINATION lib/cmake/Oak)
",
    yields_to: &[],
    check: Some(check),
};

struct Mismatch<'a> {
    alias: &'a Alias,
    /// As the consumer has it.
    target: &'a Target,
    when: Cond,
}

fn check(cx: &mut Context) {
    let store = cx.store;
    let mut installed_names: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for it in exported(cx) {
        installed_names.entry(it.target.name).or_default().push(store.text(&it.installed_name(cx)));
    }
    for consumer in consumers(cx) {
        let (works, own) = (consumer.works(cx), consumer.targets());
        let mut mismatches = Vec::new();
        for alias in cx.project.aliases.iter().filter(|it| store.str(it.name).contains("::")) {
            let names = installed_names.get(&alias.target).map_or(&[][..], Vec::as_slice);
            if names.contains(&alias.name)
                || !store.is_known(alias.name)
                || stands_in(cx, consumer, alias)
            {
                continue;
            }
            // A config may make the name only for the consumers that can use it.
            let made = for_producer(cx, consumer.run.has_target(store, alias.name));
            let lacking = store.logic.all([works, alias.when, !made]);
            for &target in own.iter().filter(|target| names.contains(&target.name)) {
                mismatches.push(Mismatch { alias, target, when: store.and(lacking, target.when) });
            }
        }
        let mismatches = plausible_ones(cx, mismatches, |it| it.when);
        let fix = add_names(cx, consumer, &mismatches);
        let all = listed(mismatches.iter().map(|it| store.show(it.alias.name)));
        for Mismatch { alias, target, when } in mismatches.iter().take(MAX_TRIES) {
            let (alias_name, installed) = (store.show(alias.name), store.show(target.name));
            let others =
                if mismatches.len() > 1 { format!(" (they lack {all})") } else { String::new() };
            let message = format!(
                "`{alias_name}` is an alias in the build tree, but consumers of {} get `{installed}`{others}: linking the alias fails for them",
                consumer.name
            );
            let local = alias_name.rsplit("::").next().unwrap_or_default();
            let report = Report::warning(plausible(cx, *when), message)
                .at(alias.origin, local)
                .help("make the export's `NAMESPACE` and the target's `EXPORT_NAME` give the alias, or add it in the config");
            cx.report(report.cause(consumer.cause(cx)).fix(fix.clone()));
        }
    }
}

/// Whether an alias lets a bundled copy pass for a package that the project may also search for.
fn stands_in(cx: &Context, consumer: Consumer, alias: &Alias) -> bool {
    let is_other =
        |search: &&Search| !cx.store.str(search.package).eq_ignore_ascii_case(consumer.name);
    let namespace = cx.store.str(alias.name).split("::").next().unwrap_or_default();
    let is_its = |search: &Search| cx.store.str(search.package).eq_ignore_ascii_case(namespace);
    cx.project.searches.iter().filter(is_other).any(is_its)
}

fn add_names<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    mismatches: &[Mismatch<'a>],
) -> Option<Fix> {
    let mut scripts: Vec<(&Target, Script)> = Vec::new();
    for Mismatch { alias, target, .. } in mismatches {
        let at = scripts.iter().position(|it| it.0.provenance == target.provenance).unwrap_or_else(
            || {
                scripts.push((target, Script::default()));
                scripts.len() - 1
            },
        );
        let [alias, name] =
            [alias.name, target.name].map(|it| snippets::argument(cx.store.str(it)));
        let is_optional = cx.possible(cx.store.and(consumer.works(cx), !target.when));
        scripts[at].1.guarded(is_optional.then(|| format!("TARGET {name}")).as_deref(), |script| {
            if target.is_library() {
                script.append(&snippets::interface_target(&alias, "LINK_LIBRARIES", &name));
            } else {
                script.block("if", &format!("NOT TARGET {alias}"), |script| {
                    script.line(format!("add_executable({alias} ALIAS {name})"));
                });
            }
        });
    }
    // An older CMake has no aliases for the targets that one directory imports.
    if cx.project.oldest_cmake() < (3, 18) && mismatches.iter().any(|it| !it.target.is_library()) {
        return None;
    }
    let edits = scripts
        .iter()
        .map(|(target, script)| Insertion::at(cx, consumer, target)?.after(cx, script));
    Some(fix(
        "Give consumers the alias's name too",
        Safety::Safe,
        edits.collect::<Option<Vec<_>>>()?.concat(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn the_old_name_stays() {
        let project = package(
            "add_library(Oak::core ALIAS oak) # here
            add_library(short ALIAS oak)",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "OakConfig.cmake.in",
            "INTERFACE_LINK_LIBRARIES Oak::oak",
        );
    }

    #[test]
    fn a_bundled_dependency_keeps_its_usual_name() {
        let project = package(
            "option(SYSTEM_GALE \"\" OFF)
            if(SYSTEM_GALE)
              find_package(Gale REQUIRED)
            else()
              add_library(gale gale.c)
              add_library(Gale::gale ALIAS gale)
              install(TARGETS gale EXPORT OakTargets)
            endif()",
            "LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_config_may_give_the_name_to_consumers_of_one_language() {
        let project = package(
            "add_library(Oak::fortran ALIAS oak)",
            "LOAD
            get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
            if(Fortran IN_LIST languages)
              add_library(Oak::fortran ALIAS Oak::oak)
            endif()",
        );
        assert_marked(&RULE, &project);
    }
}
