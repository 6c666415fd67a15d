//! A path into the source or build tree in what is installed.

use cmakelint_edit::snippets;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::path::file_name;
use cmakelint_model::{Content, Entry, Generated, Install, InstalledFile};

use super::missing_include::install_twin;
use crate::package::exported::{Exported, INCLUDES, PATH_PROPERTIES, exported};
use crate::package::fix;
use crate::package::installs::{InstallRule, generated, rule_of};
use crate::package::paths::tree_of;
use crate::package::settings::plausible;
use crate::package::written::{Written, last_command, last_site};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-build-path",
    group: Group::Default,
    severity: Severity::Error,
    summary: "The installed interface holds a path into the source or build tree",
    explanation: "\
Consumers have neither tree. CMake refuses such a path in exported include directories, link
directories and sources, but only under the settings that are tried. In flags and link items it
accepts one, and the package works until the tree is deleted. A file that `export()` writes is for
the build tree, and has the same fault once it is installed.

The fix puts the path into `$<BUILD_INTERFACE:>`, and adds the `$<INSTALL_INTERFACE:>` that the
installed headers need. It installs an export with `install(EXPORT)`.",
    bad: "\
add_library(oak oak.c)
target_include_directories(oak PUBLIC include)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
",
    good: "\
add_library(oak oak.c)
target_include_directories(oak PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:include>)
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets DESTINATION lib/cmake/Oak)
",
    yields_to: &[],
    check: Some(check),
};

/// Of one property in one round, since each fix looks at the whole property.
const MAX_FIXES: usize = 100;

fn check(cx: &mut Context) {
    let store = cx.store;
    let all = exported(cx);
    for &user in &all {
        for (property, what) in PATH_PROPERTIES {
            let entries = user.interface(cx, property).into_iter();
            let strays = entries.filter_map(|it| Some((it, tree_of(store.str(it.text))?)));
            for (index, (entry, tree)) in strays.enumerate() {
                let when = plausible(cx, entry.when);
                if !cx.possible(when) {
                    continue;
                }
                let is_checked = property.ends_with("DIRECTORIES") || property.ends_with("SOURCES");
                let (severity, consequence) = match is_checked && !entry.wrapping.conditional {
                    true => (Severity::Error, "CMake refuses to generate the export"),
                    false => (Severity::Warning, "consumers do not have that tree"),
                };
                let message = format!(
                    "the {what} of the exported target `{}` hold `{}`, in the {tree} tree: {consequence}",
                    store.show(user.target.name),
                    store.show(entry.text)
                );
                let report = Report::new(severity, when, message)
                    .at(entry.origin, needle(cx, entry))
                    .help("put it into `$<BUILD_INTERFACE:>`, and give consumers an installed path if they need one")
                    .fix((index < MAX_FIXES).then(|| keep_to_build(cx, &all, user, property, entry)).flatten());
                let report = match severity {
                    Severity::Warning => report.cause(format!("{property} {tree}")),
                    _ => report,
                };
                cx.report(user.claim(cx, report));
            }
        }
    }
    for file in &cx.model.installed {
        let Some(install) = rule_of(cx, file) else { continue };
        for export in build_exports(cx, file) {
            let name = file_name(&store.show(file.path)).to_owned();
            let message = format!(
                "`{name}` is written by `export()` and points into the build tree: consumers fail once that is gone"
            );
            let report = Report::warning(plausible(cx, store.and(file.when, export.when)), message)
                .at(install.origin, &name)
                .note(last_site(cx, export.origin), "it is written here")
                .help("install the export set with `install(EXPORT)`")
                .fix(install_export(cx, install, export, &name));
            cx.report(last_site(cx, install.origin).into_iter().fold(report, Report::at_site));
        }
    }
}

/// What `export()` has written that is installed as this file.
pub fn build_exports<'a>(
    cx: &Context<'a>,
    file: &InstalledFile,
) -> impl Iterator<Item = &'a Generated> + use<'a> {
    generated(cx, file.source).filter(|it| matches!(it.content, Content::BuildExport))
}

/// The end of a path if that is written out, and else the variable that it starts with.
fn needle<'a>(cx: &Context<'a>, entry: Entry) -> &'a str {
    let name = file_name(cx.store.str(entry.text).trim_end_matches(['/', '"']));
    let trail = cx.store.trail(entry.origin, name);
    if trail.iter().any(|step| cx.store.site_text(step.site).contains(name)) {
        name
    } else {
        "_DIR"
    }
}

fn keep_to_build<'a>(
    cx: &Context<'a>,
    all: &[Exported<'a>],
    user: Exported<'a>,
    property: &str,
    entry: Entry,
) -> Option<Fix> {
    let mut others = user.interface(cx, property);
    others.retain(|other| tree_of(cx.store.str(other.text)).is_none());
    let written = Written::carrying(cx, entry, &others)?;
    // A flag would be left without its operand.
    let is_operand = property.ends_with("OPTIONS")
        && !cx.store.str(entry.text).starts_with('-')
        && !cx.store.str(entry.text).contains(':');
    if entry.wrapping.one_view || is_operand {
        return None;
    }
    let is_relative = property.ends_with("DIRECTORIES") || property.ends_with("SOURCES");
    let is_relative = is_relative && !written.text().starts_with(['$', '/']);
    let mut edits = vec![match (is_relative, written.text()) {
        (true, text) if text == "." => {
            written.replace("$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
        }
        (true, _) => written.wrap("$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/")?,
        (false, _) => written.wrap("$<BUILD_INTERFACE:")?,
    }];
    if property == INCLUDES {
        let twin = install_twin(cx, all, entry);
        edits.extend(twin.map(|twin| written.command.insert_arguments(written.index + 1, twin)));
    }
    // Where CMake accepts the path, a consumer on the builder's machine may rely on it.
    let safety = if property.ends_with("DIRECTORIES") { Safety::Safe } else { Safety::Unsafe };
    Some(fix("Keep the path to the build", safety, edits))
}

fn install_export(cx: &Context, install: &Install, export: &Generated, name: &str) -> Option<Fix> {
    let (rule, maker) = (InstallRule::new(cx, install)?, last_command(cx, export.origin)?);
    rule.command.position("FILES")?;
    let value = |keyword| Some(maker.word(maker.position(keyword)? + 1));
    let only_set = || match &cx.project.exports[..] {
        [set] => Some(cx.store.str(set.name).into()),
        _ => None,
    };
    let (set, namespace) =
        (value("EXPORT").or_else(only_set)?, value("NAMESPACE").unwrap_or_default());
    let script = snippets::install_export(
        &set,
        &namespace,
        &snippets::argument(name),
        &rule.destination(cx)?,
    );
    let edits = match rule.command.position("DESTINATION") {
        Some(2) => vec![rule.command.replace(script.to_string())],
        _ => vec![Written::last(cx, install.origin)?.remove(), rule.add(script)],
    };
    Some(fix("Install the export set", Safety::Unsafe, edits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::{assert_marked, findings};

    #[test]
    fn the_install_interface_comes_with_the_fix() {
        let project = package(
            "target_include_directories(oak PUBLIC api) # here
            install(FILES api/oak.h DESTINATION include)",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "CMakeLists.txt",
            "${CMAKE_CURRENT_SOURCE_DIR}/api> $<INSTALL_INTERFACE:include>",
        );
    }

    #[test]
    fn a_build_export_is_not_for_installing() {
        let project = package(
            "export(EXPORT OakTargets FILE Built.cmake)
            install(FILES ${PROJECT_BINARY_DIR}/Built.cmake DESTINATION share/oak) # here",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Unsafe,
            "CMakeLists.txt",
            "install(EXPORT OakTargets FILE Built.cmake",
        );
    }

    #[test]
    fn a_flag_keeps_its_operand() {
        let project = package(
            "target_compile_options(oak PUBLIC -include ${PROJECT_BINARY_DIR}/first.h)",
            "LOAD",
        );
        assert!(findings(&RULE, &project)[0].fix.is_none());
    }

    #[test]
    fn alternatives_of_an_expressions_start_share_its_end() {
        let code = "option(EXTRA \"Extra\" OFF)
            target_include_directories(oak PUBLIC
              \"$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/a$<$<BOOL:${EXTRA}>:;${PROJECT_SOURCE_DIR}/b>>\")";
        assert_marked(&RULE, &package(code, "LOAD"));
    }
}
