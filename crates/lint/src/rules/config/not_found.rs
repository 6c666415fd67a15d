//! A package that `find_package` cannot find.

use cmakelint_edit::command::FileEditor;
use cmakelint_edit::snippets::{self, Script};
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_model::path::{file_name, join, parent};
use cmakelint_model::{Install, Installed, InstalledFile, Reached};

use super::missing_version::{add_version_file, version_names};
use crate::package::consumer::{Configured, Consumer, consumers};
use crate::package::installs::{InstallRule, rule_of};
use crate::package::paths::from_list_directory;
use crate::package::settings::plausible;
use crate::package::template::{create, new_config};
use crate::package::written::{Written, last_site};
use crate::package::{fix, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-not-found",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "`find_package` does not search the config's name or directory, or there is no config",
    explanation: "\
`find_package(Oak)` looks for `OakConfig.cmake` or `oak-config.cmake`, not `Oak-config.cmake`, and
only in certain directories, such as `lib/cmake/Oak*` and `share/Oak*`. A config elsewhere is found
only by those who set `Oak_DIR`. A targets file is not found at all without a config that includes it.

A config that another one loads is fine.

The fix installs the config under a name and in a directory that are searched, or writes one. In an
install prefix, it adds a config there that loads the real one.",
    bad: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/liboak)
#--- OakConfig.cmake
set(Oak_INDEX_WIDTH 32)
",
    good: "\
install(FILES OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake
set(Oak_INDEX_WIDTH 32)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    let all = consumers(cx);
    for &consumer in all.iter().filter(|it| !it.is_searched()) {
        let (name, file) = (consumer.name, file_name(consumer.path));
        let rule = rule_of(cx, consumer.config);
        let is_found_elsewhere =
            |it: &Consumer| it.is_searched() && it.name.eq_ignore_ascii_case(name);
        let elsewhere = store
            .logic
            .any(all.iter().filter(|it| is_found_elsewhere(it)).map(|it| it.config.when));
        let when = plausible(cx, store.and(consumer.config.when, !elsewhere));
        let is_forwarded =
            searched_path(cx, consumer).is_some_and(|path| prefix::exists(cx, &path));
        if is_forwarded || !store.is_known(consumer.config.path) || !cx.possible(when) {
            continue;
        }
        let report = if consumer.package.name_is_searched {
            let directory = store.show(store.text(parent(consumer.path)));
            let message = format!(
                "`find_package({name})` does not look in `{directory}`: consumers do not find `{file}`"
            );
            let report = Report::warning(when, message)
                .help(format!("install the package's files in `lib/cmake/{name}`"));
            match rule.filter(|it| last_site(cx, it.destination_origin).is_some()) {
                Some(rule) => report
                    .at(rule.destination_origin, file_name(parent(consumer.path)))
                    .note(last_site(cx, rule.origin), "the config is installed here"),
                None => consumer.locate(cx, report),
            }
        } else {
            let message = format!(
                "`find_package({name})` does not look for a file called `{file}`: consumers do not find the package"
            );
            let report = Report::warning(when, message)
                .help(format!("call it `{name}Config.cmake` or `{}`", searched_name(name)));
            rule.and_then(|it| last_site(cx, it.origin))
                .into_iter()
                .fold(consumer.locate(cx, report), Report::at_site)
        };
        cx.report(report.fix(repair(cx, consumer)));
    }
    check_exports(cx);
    check_loads(cx, &all);
}

fn searched_name(package: &str) -> String {
    format!("{}-config.cmake", package.to_ascii_lowercase())
}

fn check_exports(cx: &mut Context) {
    let store = cx.store;
    let may_be_config = |it: &&Install| match it.what {
        Installed::File { name, .. } => {
            !store.is_known(name)
                || !store.is_known(it.destination) && store.str(name).ends_with("onfig.cmake")
        }
        Installed::Directory { source, .. } => {
            cx.model.scope.real_path(store.str(source)).is_none()
                && store.str(it.destination).contains("cmake")
        }
        Installed::Code(_) | Installed::PackageInfo { .. } => true,
        _ => false,
    };
    let configs = cx.model.packages.iter().map(|it| cx.model.installed[it.config].when);
    let others = cx.project.installs.iter().filter(may_be_config).map(|it| it.when);
    let excused = store.logic.any(configs.chain(others));
    for install in &cx.project.installs {
        let Installed::Export { set, file, .. } = install.what else { continue };
        let when = plausible(cx, store.logic.all([install.when, !excused, !cx.project.blind]));
        let message = format!(
            "`{}` is installed, but no config is: consumers cannot use `find_package`",
            store.show(file)
        );
        let report = Report::warning(when, message)
            .at(install.origin, store.str(set))
            .help("install a config that includes it; `cmakelint generate` writes one")
            .fix(
                cx.model
                    .packages
                    .is_empty()
                    .then(|| write_config(cx, install, store.str(file)))
                    .flatten(),
            );
        let site = last_site(cx, install.origin).filter(|&site| !cx.is_vendored(site));
        cx.report(site.into_iter().fold(report, Report::at_site).cause("no config"));
    }
}

/// Reports a config that gives no target, although an export lies beside it that no config loads.
fn check_loads<'a>(cx: &mut Context<'a>, all: &[Consumer<'a>]) {
    let store = cx.store;
    for &consumer in all.iter().filter(|it| it.is_searched() && it.targets().is_empty()) {
        let is_spare = |file: &&InstalledFile| {
            let is_export =
                rule_of(cx, file).is_some_and(|it| matches!(it.what, Installed::Export { .. }));
            let is_loaded =
                || all.iter().flat_map(|it| it.files(cx)).any(|it| it.path == file.path);
            is_export && parent(store.str(file.path)) == parent(consumer.path) && !is_loaded()
        };
        let Some(file) = cx.model.installed.iter().find(is_spare) else { continue };
        // It may wait for a component, or for a setting of the consumer's.
        let includes = |it: &Reached| {
            store.str(it.name) == "include" && store.site_text(it.site).contains('/')
        };
        if consumer.run.reached.iter().any(|it| includes(it) || store.str(it.name) == "foreach") {
            continue;
        }
        let name = file_name(store.str(file.path));
        let message = format!(
            "the config does not include `{}`: `find_package({})` gives consumers no targets",
            store.show(store.text(name)),
            consumer.name
        );
        let source = consumer.sources(cx).first().map(|&it| FileEditor::from(store.file(it)));
        let edit = source.map(|it| it.append(snippets::include_beside(name).to_string()));
        let report =
            Report::warning(plausible(cx, store.and(file.when, consumer.works(cx))), message)
                .help("include the targets file in the config")
                .fix(edit.map(|edit| fix("Include the targets file", Safety::Unsafe, vec![edit])));
        cx.report(consumer.locate(cx, report));
    }
}

fn write_config(cx: &Context, export: &Install, file: &str) -> Option<Fix> {
    let (rule, project) =
        (InstallRule::new(cx, export)?, cx.store.str(cx.project.projects.first()?.name));
    let directory = file_name(cx.store.str(export.destination));
    let is_projects = directory == "cmake"
        || directory.eq_ignore_ascii_case(project)
        || !snippets::is_name(directory);
    let name = if is_projects { project } else { directory };
    let config = format!("{name}Config.cmake");
    let template =
        snippets::config_template(name, &Script::default(), &snippets::include_beside(file));
    let mut edits = new_config(cx, rule, &config, &template)?;
    edits.extend(add_version_file(cx, rule, &config));
    Some(fix(format!("Write `{config}`"), Safety::Safe, edits))
}

fn repair<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Option<Fix> {
    let edits = if prefix::of(cx).is_some() {
        forward(cx, consumer)?
    } else if consumer.package.name_is_searched {
        relocate(cx, consumer)?
    } else {
        let (old, new) = (file_name(consumer.path), searched_name(consumer.name));
        let mut edits = InstallRule::of(cx, consumer.config)?.rename(cx, old, &new)?;
        let is_version = |path: &str| version_names(consumer.path).iter().any(|it| it == path);
        for file in cx.model.installed.iter().filter(|it| is_version(cx.store.str(it.path))) {
            let old = file_name(cx.store.str(file.path));
            edits.extend(InstallRule::of(cx, file)?.rename(
                cx,
                old,
                &snippets::version_file_name(&new),
            )?);
        }
        edits
    };
    // Some consumers may point at the old place.
    Some(fix("Install the config where it is searched", Safety::Unsafe, edits))
}

/// Gives all that goes into the config's directory the conventional destination.
fn relocate<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Option<Vec<Edit>> {
    let store = cx.store;
    let old = rule_of(cx, consumer.config)?.destination;
    let has_directories = store.existing("CMAKE_INSTALL_LIBDIR").is_some_and(|_| old.has_holes());
    let new = match has_directories {
        true => snippets::config_destination(consumer.name),
        false => format!("lib/cmake/{}", consumer.name),
    };
    let is_cmake_file = |it: &&Install| match it.what {
        Installed::File { name, .. } => store.str(name).ends_with(".cmake"),
        _ => matches!(it.what, Installed::Export { .. }),
    };
    let installs =
        cx.project.installs.iter().filter(|it| it.destination == old).filter(is_cmake_file);
    let templates = Configured::of(cx, consumer.config).into_iter();
    let declared = templates.flat_map(|it| it.template.install_destination.iter().flatten());
    let origins = installs.map(|it| it.destination_origin).chain(declared.map(|it| it.origin));
    let edit = |origin| {
        let steps = store.trail(origin, file_name(store.str(old))).into_iter().rev();
        let mut written = steps.filter_map(|step| Written::at(cx, step.site));
        // A place that is put together from variables may be right under other settings.
        let spelt = written.find(|it| it.variable().is_none())?;
        let is_whole =
            |name: &str| name.starts_with("CMAKE_INSTALL_") || name.starts_with("PROJECT_");
        let text = spelt.text();
        text.split("${").skip(1).all(is_whole).then(|| spelt.replace(&new))
    };
    origins.map(edit).collect()
}

/// In a real prefix, the nearest path for a config that is searched.
fn searched_path(cx: &Context, consumer: Consumer) -> Option<String> {
    let root = cx.model.scope.model_path(&prefix::of(cx)?.root);
    let directory = match consumer.package.directory_is_searched {
        true => parent(consumer.path).to_owned(),
        false => join(&root, &format!("lib/cmake/{}", consumer.name)),
    };
    Some(join(&directory, &searched_name(consumer.name)))
}

/// In a real prefix, adds files that are searched for and that load the real ones.
fn forward(cx: &Context, consumer: Consumer) -> Option<Vec<Edit>> {
    let config = searched_path(cx, consumer)?;
    let version = version_names(consumer.path).into_iter().find(|it| prefix::exists(cx, it));
    let version = version.map(|it| (snippets::version_file_name(&config), it));
    let pairs = [(config, consumer.path.to_owned())].into_iter().chain(version);
    pairs.map(|(path, real)| forwarder(cx, consumer, &path, &real)).collect()
}

/// Creates a file in a real prefix that only loads another.
pub fn forwarder(cx: &Context, consumer: Consumer, path: &str, real: &str) -> Option<Edit> {
    let (_, config) = cx.store.files().find(|it| it.1.model_path == consumer.config.path)?;
    let mut script = Script::default();
    script.line(format!("include(\"{}\")", from_list_directory(parent(path), real)));
    create(cx, path.into(), FileEditor::from(config).commands().next()?, &script)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_config_that_another_loads_is_fine() {
        let project = package(
            "install(FILES NetConfig.cmake DESTINATION ${config_dir}/parts)",
            "include(${CMAKE_CURRENT_LIST_DIR}/parts/NetConfig.cmake)
            #--- NetConfig.cmake",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn an_export_without_a_config_gets_one() {
        let project = "project(Oak)
            add_library(oak oak.c)
            install(TARGETS oak EXPORT oak)
            install(EXPORT oak DESTINATION lib/cmake/Oak) # here";
        assert_marked(&RULE, project);
        assert_fix(&RULE, project, Safety::Safe, "OakConfig.cmake.in", "/oak.cmake\")");
    }

    #[test]
    fn a_config_must_load_its_targets() {
        let project = crate::package::sample::package("", "set(Oak_INDEX_WIDTH 32)");
        let (_, config) = crate::testing::fixed(&RULE, &project, "OakConfig.cmake.in");
        assert!(config.contains("/OakTargets.cmake"), "{config}");
    }

    #[test]
    fn a_config_may_lie_where_a_program_says() {
        let code = "execute_process(COMMAND git describe OUTPUT_VARIABLE tag)
            set(config_dir lib/cmake/Oak-${tag})";
        assert_marked(&RULE, &package(code, "LOAD"));
    }
}
