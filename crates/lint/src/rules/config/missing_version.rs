//! A config without a version file.

use cmakelint_edit::snippets::{self, Place};
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_model::path::{file_name, join, parent};
use cmakelint_model::{Content, InstalledFile, Package};

use super::not_found::forwarder;
use crate::package::consumer::{Consumer, consumers};
use crate::package::guard::speller;
use crate::package::installs::{InstallRule, generated, is_installed, may_be_scripted, rule_of};
use crate::package::settings::plausible;
use crate::package::template::with_helpers;
use crate::package::{fix, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-missing-version",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "No version file pairs with a config",
    explanation:
        "\
`find_package(Oak 1.2)` accepts `OakConfig.cmake` only if `OakConfigVersion.cmake` or
`OakConfig-version.cmake` lies beside it. Without one, every search that names a version fails.

The fix installs the version file under the right name, and writes it if the project has a version.",
    bad: "\
project(Oak VERSION 1.2)
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
set(Oak_INDEX_WIDTH 32)
",
    good: "\
project(Oak VERSION 1.2)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(OakConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES OakConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/OakConfigVersion.cmake
  DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
set(Oak_INDEX_WIDTH 32)
",
    yields_to: &[],
    check: Some(check),
};

/// The two paths that pair with a config's.
pub fn version_names(config: &str) -> [String; 2] {
    ["Version", "-version"].map(|end| format!("{}{end}.cmake", config.trim_end_matches(".cmake")))
}

fn check(cx: &mut Context) {
    let store = cx.store;
    for consumer in consumers(cx).into_iter().filter(|it| it.is_searched()) {
        let paired = version_names(consumer.path).map(|path| match prefix::of(cx) {
            Some(_) => prefix::exists(cx, &path).into(),
            None => store.or(is_installed(cx, &path), may_be_scripted(cx, file_name(&path))),
        });
        let when =
            store.logic.all([consumer.config.when, !store.logic.any(paired), !cx.project.blind]);
        let when = plausible(cx, when);
        if !store.is_known(consumer.config.path) || !cx.possible(when) {
            continue;
        }
        let (name, config) = (consumer.name, file_name(consumer.path));
        let wanted = snippets::version_file_name(config);
        let stray = stray(cx, consumer);
        let fault = match stray {
            Some(stray) => format!("`{}` does not pair with `{config}`", store.show(stray.path)),
            None => format!("`{config}` has no version file"),
        };
        let report = Report::warning(
            when,
            format!("{fault}: `find_package({name} <version>)` fails for any version"),
        )
        .help(format!("install `{wanted}` beside it"))
        .fix(repair(cx, consumer, stray, &wanted));
        cx.report(match stray.and_then(|it| Some((rule_of(cx, it)?, it))) {
            Some((rule, stray)) => report.at(rule.origin, file_name(store.str(stray.path))),
            None => consumer.locate(cx, report),
        });
    }
}

/// An installed version file that pairs with no config.
fn stray<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Option<&'a InstalledFile> {
    let store = cx.store;
    cx.model.installed.iter().find(|file| {
        let is_version =
            generated(cx, file.source).any(|it| matches!(it.content, Content::Version));
        let pairs = |it: &Package| {
            version_names(store.str(cx.model.installed[it.config].path))
                .iter()
                .any(|it| it == store.str(file.path))
        };
        is_version
            && !store.logic.disjoint(file.when, consumer.config.when)
            && !cx.model.packages.iter().any(pairs)
    })
}

fn repair<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    stray: Option<&InstalledFile>,
    wanted: &str,
) -> Option<Fix> {
    let (store, directory) = (cx.store, parent(consumer.path));
    let title = format!("Install `{wanted}`");
    if prefix::of(cx).is_some() {
        let is_its = |name: &String| {
            let name = name.to_ascii_lowercase();
            name.starts_with(&consumer.name.to_ascii_lowercase()) && name.ends_with("version.cmake")
        };
        let real = cx.files.list(directory.as_ref()).into_iter().map(|it| it.0).find(is_its)?;
        let edit = forwarder(cx, consumer, &join(directory, wanted), &join(directory, &real))?;
        return Some(fix(title, Safety::Safe, vec![edit]));
    }
    let beside = stray.filter(|it| parent(store.str(it.path)) == directory);
    if let Some(edits) = beside
        .and_then(|it| InstallRule::of(cx, it)?.rename(cx, file_name(store.str(it.path)), wanted))
    {
        return Some(fix(title, Safety::Safe, edits));
    }
    let rule = InstallRule::of(cx, consumer.config)?;
    let mut written =
        cx.project.generated.iter().filter(|it| matches!(it.content, Content::Version));
    let edit = match written.find(|it| {
        file_name(store.str(it.path)) == wanted
            && !cx.possible(store.and(consumer.config.when, !it.when))
    }) {
        Some(file) => rule.add_file(cx, speller(cx, Place::Listfile).argument(file.path)?)?,
        None => add_version_file(cx, rule, file_name(consumer.path))?,
    };
    Some(fix(title, Safety::Safe, vec![edit]))
}

/// Writes and installs the version file of a config, if the project has a version.
pub fn add_version_file(cx: &Context, rule: InstallRule, config: &str) -> Option<Edit> {
    let owner = cx.project.ancestors(rule.install.directory).find_map(|directory| {
        cx.project.projects.iter().rfind(|project| project.directory == directory)
    });
    owner?.version.iter().find(|it| !it.text.is_empty())?;
    let output = format!("${{CMAKE_CURRENT_BINARY_DIR}}/{}", snippets::version_file_name(config));
    let mut script =
        snippets::write_version_file(&output, Some("${PROJECT_VERSION}"), "SameMajorVersion");
    script.append(&snippets::install_files(&[output], &rule.destination(cx)?));
    Some(rule.add(with_helpers(rule.command, &script.to_string())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};

    #[test]
    fn the_projects_version_is_written() {
        let written =
            "write_basic_package_version_file(${CMAKE_CURRENT_BINARY_DIR}/OakConfigVersion";
        assert_fix(&RULE, &package("", "LOAD"), Safety::Safe, "CMakeLists.txt", written);
    }
}
