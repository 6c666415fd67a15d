//! A config that is made for one directory and installed in another.

use cmakelint_edit::snippets::Place;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::path::{normalize, parent};
use cmakelint_model::{Cond, Item, Problem, ProblemKind, Store, Text};

use super::missing_init::is_from_init;
use crate::package::consumer::{Configured, Consumer, consumers};
use crate::package::guard::speller;
use crate::package::installs::{InstallRule, rule_of};
use crate::package::paths::{from_list_directory, in_prefix, strip_prefix, tree_of};
use crate::package::settings::{is_plausible, plausible};
use crate::package::template::code_of;
use crate::package::written::{last_command, last_site};
use crate::package::{fix, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-destination-mismatch",
    group: Group::Default,
    severity: Severity::Error,
    summary: "`INSTALL_DESTINATION` is not where the config is installed",
    explanation: "\
`@PACKAGE_INIT@` finds the prefix by climbing from the config as many directories as
`INSTALL_DESTINATION` has. If the file is installed at another depth, every path that it works out
is wrong. That is an error if the config uses such a path.

It is a warning if the depths differ only once a GNUInstallDirs directory is changed, as on Debian,
where the library directory has two parts. Two directories of the same depth are fine.

The fix gives the command the destination of the install rule.",
    bad: "\
include(CMakePackageConfigHelpers)
configure_package_config_file(OakConfig.cmake.in OakConfig.cmake INSTALL_DESTINATION cmake)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
@PACKAGE_INIT@
set(Oak_INCLUDE_DIRS ${PACKAGE_PREFIX_DIR}/include)
",
    good: "\
include(CMakePackageConfigHelpers)
configure_package_config_file(OakConfig.cmake.in OakConfig.cmake
  INSTALL_DESTINATION lib/cmake/Oak)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
@PACKAGE_INIT@
set(Oak_INCLUDE_DIRS ${PACKAGE_PREFIX_DIR}/include)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    for consumer in consumers(cx) {
        check_templates(cx, consumer);
        check_prefix(cx, consumer);
    }
}

fn check_templates<'a>(cx: &mut Context<'a>, consumer: Consumer<'a>) {
    let store = cx.store;
    for file in consumer.configured(cx) {
        let (Some(rule), Some(declared)) =
            (rule_of(cx, file.file), &file.template.install_destination)
        else {
            continue;
        };
        for declared in store.whole(declared) {
            let (Some(made), Some(real)) =
                (declared_depth(cx, declared.text), depth(store, rule.destination))
            else {
                continue;
            };
            let when = store.logic.all([file.when, rule.when, declared.when]);
            if made == real || !file.names_init(cx) || !is_plausible(cx, when) {
                continue;
            }
            let (severity, consequence) = match (made.0 != real.0, uses_prefix(cx, file)) {
                (true, true) => (Severity::Error, "the paths that it gives consumers are wrong"),
                (true, false) if made.0 != usize::MAX => {
                    (Severity::Warning, "its `PACKAGE_PREFIX_DIR` is wrong")
                }
                (false, true) => (
                    Severity::Warning,
                    "its paths are wrong once a directory of GNUInstallDirs has another depth",
                ),
                (_, false) => continue,
            };
            let spell = |text| {
                let code = speller(cx, Place::Listfile);
                code.quoted_content(store.str(text)).unwrap_or_else(|| store.show(text).into())
            };
            let message = format!(
                "the config is made for `{}` but installed in `{}`: {consequence}",
                spell(declared.text),
                spell(rule.destination)
            );
            let report = Report::new(severity, plausible(cx, when), message)
                .note(last_site(cx, rule.destination_origin), "it is installed here")
                .help("give `INSTALL_DESTINATION` the destination of the install rule")
                .fix(repair(cx, file));
            let site =
                last_site(cx, declared.origin).or_else(|| last_site(cx, file.template.command));
            cx.report(site.into_iter().fold(report, Report::at_site));
        }
    }
}

/// How deep a directory is in the prefix by default, and the GNUInstallDirs directories in it.
fn depth(store: &Store, directory: Text) -> Option<(usize, String)> {
    let depth = in_prefix(store, directory)?.split('/').filter(|part| !part.is_empty()).count();
    Some((depth, strip_prefix(store.str(directory))?.replace(|c: char| c.is_ascii(), "")))
}

/// The same for `INSTALL_DESTINATION`. The way to the prefix from outside it fits no depth.
fn declared_depth(cx: &Context, directory: Text) -> Option<(usize, String)> {
    let path = cx.store.str(directory);
    let is_outside = tree_of(path).is_some()
        || path.starts_with('/') && !directory.has_holes() && cx.project.blind.is_false();
    if is_outside { Some((usize::MAX, String::new())) } else { depth(cx.store, directory) }
}

fn uses_prefix<'a>(cx: &Context<'a>, file: Configured<'a>) -> bool {
    let reads = |id| {
        memchr::memmem::find(&cx.store.file(id).source.bytes, b"{PACKAGE_PREFIX_DIR}").is_some()
    };
    let is_path = |name: &str| name != "PACKAGE_INIT" && is_from_init(cx, name);
    file.template.file.is_some_and(reads) || file.substitutions(cx).iter().any(|it| is_path(it.0))
}

fn repair<'a>(cx: &Context<'a>, file: Configured<'a>) -> Option<Fix> {
    let (command, rule) = (file.command(cx)?, InstallRule::of(cx, file.file)?);
    let (at, destination) = (command.position("INSTALL_DESTINATION")? + 1, rule.destination(cx)?);
    if command.file.path != rule.command.file.path {
        return None;
    }
    let edits = if file.sees_destination(cx) && command.written(at) != destination.as_bytes() {
        vec![command.replace_argument(at, destination)]
    } else if command.syntax().parent == rule.command.syntax().parent {
        let old = format!("INSTALL_DESTINATION {}", String::from_utf8_lossy(command.written(at)));
        let code = code_of(command).replace(&old, &format!("INSTALL_DESTINATION {destination}"));
        vec![command.remove(), rule.command.insert_before(code)]
    } else {
        return None;
    };
    Some(fix("Make the config for the place where it is installed", Safety::Safe, edits))
}

/// Where a config is installed at another depth than it is made for.
pub fn misplaced<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Cond {
    let store = cx.store;
    let depth = |directory| depth(store, directory).map(|it| it.0);
    let mut when = wrong_prefix(cx, consumer).map_or(Cond::FALSE, |it| it.when);
    for file in consumer.configured(cx) {
        let Some(rule) = rule_of(cx, file.file) else { continue };
        let real = depth(rule.destination);
        let declared = file.template.install_destination.iter().flat_map(|it| store.whole(it));
        let wrong = declared.filter(|it| depth(it.text) != real).map(|it| it.when);
        when = store.or(when, store.logic.all([file.when, rule.when, store.logic.any(wrong)]));
    }
    when
}

/// In a real prefix, the `PACKAGE_PREFIX_DIR` of a config that stops, if that is not the prefix.
fn wrong_prefix<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Option<Item> {
    let root = cx.model.scope.model_path(&prefix::of(cx)?.root);
    let is_stop = |it: &&Problem| matches!(it.kind, ProblemKind::Fatal(text) if cx.store.str(text).starts_with("File or directory"));
    let stop = consumer.problems(cx).into_iter().find(is_stop)?;
    let (_, value) = consumer.variables(cx).find(|it| it.0 == "PACKAGE_PREFIX_DIR")?;
    let is_wrong =
        |it: &&Item| cx.store.is_own(it.origin) && normalize(cx.store.str(it.text)) != root;
    Some(value.items().iter().find(is_wrong)?.with_when(stop.when))
}

fn check_prefix<'a>(cx: &mut Context<'a>, consumer: Consumer<'a>) {
    let Some((wrong, prefix)) = wrong_prefix(cx, consumer).zip(prefix::of(cx)) else { return };
    let message = format!(
        "the config takes `{}` for its prefix, since it was made for another directory: consumers fail to configure",
        cx.store.show(wrong.text)
    );
    let right =
        from_list_directory(parent(consumer.path), &cx.model.scope.model_path(&prefix.root));
    let edit = last_command(cx, wrong.origin).filter(|it| it.is("get_filename_component"));
    let edit = edit.map(|it| it.replace_argument(1, format!("\"{right}\"")));
    let report = Report::error(plausible(cx, wrong.when), message)
        .at(wrong.origin, "CMAKE_CURRENT_LIST_DIR")
        .help(format!("the prefix is `{right}`"))
        .fix(edit.map(|edit| fix("Correct the way to the prefix", Safety::Safe, vec![edit])));
    cx.report(report);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::package;
    use crate::testing::assert_marked;

    #[test]
    fn the_same_depth_is_fine() {
        let project = package(
            "configure_package_config_file(OakConfig.cmake.in ElmConfig.cmake INSTALL_DESTINATION lib/cmake/Elm)
            install(FILES ${PROJECT_BINARY_DIR}/ElmConfig.cmake DESTINATION share/cmake/Elm)",
            "set(Oak_DATA ${PACKAGE_PREFIX_DIR}/share)",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn one_variable_agrees_with_itself() {
        let project = package(
            "option(PLAIN \"\" ON)
            if(PLAIN)
              set(config_dir lib/cmake/Oak)
            endif()",
            "set(Oak_DATA ${PACKAGE_PREFIX_DIR}/share)",
        );
        assert_marked(&RULE, &project);
    }
}
