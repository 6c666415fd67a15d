//! An export set without its `install(EXPORT)`.

use super::build_path::build_exports;
use cmakelint_edit::snippets;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::path::file_name;
use cmakelint_model::{Cond, ExportSet, Install, Installed, Member, ProblemKind, Text};

use crate::package::consumer::{Consumer, consumers};
use crate::package::fix;
use crate::package::installs::{InstallRule, export_rules};
use crate::package::settings::plausible;
use crate::package::written::{Written, at_name, last_site};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-not-installed",
    group: Group::Default,
    severity: Severity::Error,
    summary: "An export set is filled, but not installed",
    explanation: "\
`install(TARGETS ... EXPORT name)` only fills a set. Without an `install(EXPORT name)` under the
same settings, consumers get the binaries and no targets, and CMake says nothing. If the config
includes the set's file, every consumer fails.

A set that is left out together with the config is fine.

The fix corrects a misspelt name, or installs the set beside the config.",
    bad: "\
add_library(oak oak.c)
install(TARGETS oak EXPORT OakTargets)
",
    good: "\
add_library(oak oak.c)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
",
    yields_to: &[],
    check: Some(check),
};

/// How alike two names must be for one to count as a slip for the other.
const LIKENESS: f64 = 0.6;

fn check(cx: &mut Context) {
    let store = cx.store;
    for set in &cx.project.exports {
        let absent = absent(cx, set);
        if absent.is_false() {
            continue;
        }
        let name = store.show(set.name);
        let (includer, included) = match included(cx, set) {
            Some((consumer, file, when)) => (Some((consumer, file)), when),
            None => (None, Cond::FALSE),
        };
        let rule = export_rules(cx, set.name).next();
        // Another rule reports a build tree's export that is installed in its place.
        if rule.is_none()
            && cx.model.installed.iter().any(|it| build_exports(cx, it).next().is_some())
        {
            continue;
        }
        let packaged = store.logic.any(consumers(cx).iter().map(|it| it.works(cx)));
        for member in &set.members {
            let when = store.and(member.when, absent);
            let start = format!(
                "`{}` is put into the export set `{name}`, which is not installed",
                store.show(member.target)
            );
            let fatal = plausible(cx, store.and(when, included));
            // An option may be there to leave out just the set. It is a slip if others fill it.
            let lost = match rule {
                Some(_) if store.logic.implies(packaged, member.when) => Cond::FALSE,
                Some(_) => store.and(when, packaged),
                None => when,
            };
            let report = match cx.possible(fatal) {
                true => Report::error(
                    fatal,
                    format!("{start}: the config includes its file, so consumers fail"),
                )
                .cause(&*name),
                false => Report::warning(
                    plausible(cx, lost),
                    format!("{start}: consumers do not get the target"),
                )
                .cause("never installed"),
            };
            let report = at_name(cx, report, member.set_origin, &name)
                .note(
                    rule.and_then(|it| last_site(cx, it.origin)),
                    "it is installed only under other settings",
                )
                .help(format!("add `install(EXPORT {name})`, or correct the name"))
                .fix(repair(cx, set, includer));
            cx.report(report);
        }
    }
}

/// Where a set is filled and not installed.
pub fn absent(cx: &Context, set: &ExportSet) -> Cond {
    let logic = &cx.store.logic;
    let installed = logic.any(export_rules(cx, set.name).map(|it| it.when));
    logic.all([set.filled(cx.store), !installed, !cx.project.blind])
}

/// Whether a path that a config includes is meant for the file of a set.
pub fn is_file_of(cx: &Context, set: &ExportSet, path: Text) -> bool {
    let name = file_name(cx.store.str(path));
    let writes = |it: &Install| matches!(it.what, Installed::Export { file, .. } if cx.store.str(file) == name);
    if export_rules(cx, set.name).next().is_some() {
        return export_rules(cx, set.name).any(writes);
    }
    let stem = name.trim_end_matches(".cmake").to_ascii_lowercase();
    let is_anothers = |other: &ExportSet| export_rules(cx, other.name).any(writes);
    (stem.ends_with("targets") || stem.eq_ignore_ascii_case(cx.store.str(set.name)))
        && !cx.project.exports.iter().any(is_anothers)
}

/// The config that fails for want of a set's file, the file, and where it fails.
fn included<'a>(cx: &Context<'a>, set: &ExportSet) -> Option<(Consumer<'a>, Text, Cond)> {
    consumers(cx).into_iter().find_map(|consumer| {
        consumer.run.problems.iter().find_map(|problem| match problem.kind {
            ProblemKind::MissingFile { path, .. } if is_file_of(cx, set, path) => {
                Some((consumer, path, cx.store.and(problem.when, consumer.config.when)))
            }
            _ => None,
        })
    })
}

fn repair<'a>(
    cx: &Context<'a>,
    set: &ExportSet,
    includer: Option<(Consumer<'a>, Text)>,
) -> Option<Fix> {
    let (store, name) = (cx.store, cx.store.str(set.name));
    let title = format!("Install the export set `{name}`");
    if let Some(rule) = export_rules(cx, set.name).next() {
        // The option around the rule is then no longer heard.
        return Some(fix(title, Safety::Unsafe, InstallRule::new(cx, rule)?.make_unconditional()?));
    }
    let likeness =
        |other: &str| strsim::normalized_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let installed = cx.project.installs.iter().filter_map(|it| match it.what {
        Installed::Export { set, .. } => Some(store.str(set)),
        _ => None,
    });
    if let Some(meant) = installed
        .filter(|it| likeness(it) > LIKENESS)
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        let edit = |member: &Member| {
            let steps = store.trail(member.set_origin, name).into_iter().rev();
            let mut written = steps.filter_map(|step| Written::at(cx, step.site));
            Some(written.find(|it| it.variable().is_none())?.replace(&snippets::escape(meant)))
        };
        let edits = set.members.iter().map(edit).collect::<Option<_>>()?;
        return Some(fix(format!("Export to `{meant}`"), Safety::Unsafe, edits));
    }
    let (consumer, path) = includer?;
    let rule = InstallRule::of(cx, consumer.config)?;
    let aliases = cx
        .project
        .aliases
        .iter()
        .filter(|it| set.members.iter().any(|member| member.target == it.target));
    let namespace = aliases
        .filter_map(|it| store.str(it.name).split_inclusive("::").next())
        .find(|it| it.ends_with("::"));
    let [set, file] = [name, file_name(store.str(path))].map(snippets::argument);
    let script = snippets::install_export(
        &set,
        namespace.unwrap_or_default(),
        &file,
        &rule.destination(cx)?,
    );
    Some(fix(title, Safety::Safe, vec![rule.add(script)]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_set_may_go_with_its_config() {
        let project = package(
            "option(EXTRAS \"\" ON)
            add_library(bark bark.c)
            install(TARGETS bark EXPORT Extras)
            if(EXTRAS)
              install(EXPORT Extras DESTINATION ${config_dir})
            endif()",
            "LOAD
            include(${CMAKE_CURRENT_LIST_DIR}/Extras.cmake OPTIONAL)",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_set_that_the_config_includes_is_installed() {
        let project = package(
            "add_library(bark bark.c)
            install(TARGETS bark EXPORT Extras) # here",
            "LOAD
            include(${CMAKE_CURRENT_LIST_DIR}/Extras.cmake)",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "CMakeLists.txt",
            "install(EXPORT Extras FILE Extras.cmake",
        );
    }

    #[test]
    fn a_set_may_be_left_out_while_the_package_is_installed() {
        let project = package(
            "option(OAK_TOOLS \"Install the tools\" OFF)
            add_library(bark bark.c)
            if(OAK_TOOLS OR BUILD_SHARED_LIBS)
              install(TARGETS bark EXPORT ${PROJECT_NAME}Extra) # here
            endif()
            if(OAK_TOOLS)
              install(EXPORT OakExtra DESTINATION ${config_dir})
            endif()",
            "LOAD\ninclude(${CMAKE_CURRENT_LIST_DIR}/OakExtra.cmake OPTIONAL)",
        );
        assert_marked(&RULE, &project);
    }
}
