//! A config that relies on the standard start of a config, and lacks it.

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, ProblemKind, Site};

use crate::package::consumer::{Configured, Consumer, consumers};
use crate::package::settings::{is_plausible, plausible};
use crate::package::written::{command_at, last_site};
use crate::package::{fix, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-missing-init",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A config uses what `@PACKAGE_INIT@` or `PATH_VARS` would have given it",
    explanation: "\
`check_required_components`, `set_and_check` and `PACKAGE_PREFIX_DIR` come from `@PACKAGE_INIT@`,
and `@PACKAGE_NAME@` from `PATH_VARS NAME`. Only `configure_package_config_file` fills those in:
under `configure_file` they are empty.

If a dependency's config may happen to define the command, the finding is a warning.

The fix adds `@PACKAGE_INIT@` and `PATH_VARS`, and configures the file with the right command.",
    bad: "\
configure_file(OakConfig.cmake.in OakConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
@PACKAGE_INIT@
check_required_components(Oak)
",
    good: "\
include(CMakePackageConfigHelpers)
configure_package_config_file(OakConfig.cmake.in OakConfig.cmake
  INSTALL_DESTINATION lib/cmake/Oak)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
@PACKAGE_INIT@
check_required_components(Oak)
",
    yields_to: &[],
    check: Some(check),
};

pub const INIT_COMMANDS: [&str; 2] = ["check_required_components", "set_and_check"];

/// Something that the config uses and does not have.
struct Need<'a> {
    what: &'a str,
    site: Site,
    when: Cond,
    is_fatal: bool,
}

/// Whether a substitution is one that `configure_package_config_file` would define.
pub fn is_from_init(cx: &Context, name: &str) -> bool {
    let is_variable =
        |name| cx.store.existing(name).is_some_and(|it| cx.project.assigned.contains_key(&it));
    name.strip_prefix("PACKAGE_").is_some_and(|rest| {
        matches!(rest, "INIT" | "PREFIX_DIR")
            || rest.starts_with("CMAKE_INSTALL_")
            || rest != "VERSION" && is_variable(rest)
    })
}

fn check(cx: &mut Context) {
    for consumer in consumers(cx) {
        let files = consumer.configured(cx);
        let needs = needs(cx, consumer, &files);
        for need in &needs {
            let file = files.iter().copied().find(|it| it.template.file == Some(need.site.file));
            let is_plain = file.is_some_and(|it| it.template.install_destination.is_none());
            let cause = match file {
                _ if is_plain => {
                    "`configure_file` leaves `@PACKAGE_INIT@` and path variables empty"
                }
                Some(_)
                    if need.what.starts_with("PACKAGE_") && need.what != "PACKAGE_PREFIX_DIR" =>
                {
                    "`PATH_VARS` does not name the variable"
                }
                _ => "no `@PACKAGE_INIT@` has given it",
            };
            let (severity, consequence) = match need.is_fatal {
                true => (Severity::Error, "consumers fail to configure"),
                false if INIT_COMMANDS.contains(&need.what) => {
                    (Severity::Warning, "it works only if a dependency's config defines it")
                }
                false => (Severity::Warning, "consumers get an empty path"),
            };
            let message = format!("the config uses `{}`, but {cause}: {consequence}", need.what);
            let report = Report::new(severity, plausible(cx, need.when), message)
                .at_site(need.site)
                .note(file.and_then(|it| last_site(cx, it.template.command)), "the file is configured here")
                .help("start the template with `@PACKAGE_INIT@`, and make it with `configure_package_config_file` and its `PATH_VARS`")
                .fix(file.map_or_else(|| do_without(cx, need), |file| initialise(cx, file, &needs)));
            cx.report(report.cause(consumer.cause(cx)));
        }
    }
}

fn needs<'a>(cx: &Context<'a>, consumer: Consumer<'a>, files: &[Configured<'a>]) -> Vec<Need<'a>> {
    let (store, run) = (cx.store, consumer.run);
    let (sources, mut needs) = (consumer.sources(cx), Vec::new());
    let substitutions = || {
        files.iter().flat_map(|file| file.substitutions(cx).into_iter().map(|it| (file.when, it)))
    };
    let has_init =
        substitutions().any(|(_, it)| it.0 == "PACKAGE_INIT" && !it.2.value.defined.is_false());
    for reached in run.reached.iter().filter(|it| INIT_COMMANDS.contains(&store.str(it.name))) {
        let unknown =
            run.problems.iter().filter(|it| it.kind == ProblemKind::UnknownCommand(reached.name));
        let fails = store.logic.any(unknown.map(|it| it.when));
        let is_defined = has_init
            || run.functions.iter().any(|it| it.name == reached.name && cx.store.is_own(it.origin));
        let Some(command) =
            CommandEditor::at(store, reached.site).filter(|_| sources.contains(&reached.site.file))
        else {
            continue;
        };
        let site = Site { span: command.syntax().name, ..reached.site };
        let is_fatal = is_plausible(cx, fails);
        if is_fatal || !is_defined && run.blind.is_false() {
            let when = store.and(consumer.config.when, if is_fatal { fails } else { reached.when });
            needs.push(Need { what: store.str(reached.name), site, when, is_fatal });
        }
    }
    for (when, (what, site, it)) in substitutions() {
        if what != "PACKAGE_INIT" && it.value.defined.is_false() && is_from_init(cx, what) {
            let is_fatal = CommandEditor::at(store, site)
                .is_some_and(|it| it.is("set_and_check") || it.is("include"));
            needs.push(Need { what, site, when, is_fatal });
        }
    }
    for read in run.unset_reads.iter().filter(|it| store.str(it.text) == "PACKAGE_PREFIX_DIR") {
        // Before a later `@PACKAGE_INIT@`, the old value may only be saved.
        let is_needed = |site: Site| {
            !run.assigned.contains_key(&read.text) || store.site_text(site).contains("DIR}/")
        };
        let site =
            last_site(cx, read.origin).filter(|&it| sources.contains(&it.file) && is_needed(it));
        let when = store.and(consumer.config.when, read.when);
        needs.extend(site.map(|site| Need {
            what: "PACKAGE_PREFIX_DIR",
            site,
            when,
            is_fatal: false,
        }));
    }
    needs
}

fn initialise<'a>(cx: &Context<'a>, file: Configured<'a>, needs: &[Need<'a>]) -> Option<Fix> {
    let paths = needs
        .iter()
        .filter(|it| Some(it.site.file) == file.template.file && it.what != "PACKAGE_PREFIX_DIR");
    let mut variables: Vec<&str> =
        paths.filter_map(|it| it.what.strip_prefix("PACKAGE_")).collect();
    variables.sort_unstable();
    variables.dedup();
    let mut edits = file.initialise(cx, &variables)?;
    let command = file.command(cx)?;
    for (name, flag) in INIT_COMMANDS
        .into_iter()
        .zip(["NO_CHECK_REQUIRED_COMPONENTS_MACRO", "NO_SET_AND_CHECK_MACRO"])
    {
        let flag = command.position(flag).filter(|_| needs.iter().any(|it| it.what == name));
        edits.extend(flag.map(|at| command.remove_arguments(at..at + 1)));
    }
    Some(fix("Give the config its standard start", Safety::Safe, edits))
        .filter(|it| !it.edits.is_empty())
}

/// In an installed config, does without the checks that the missing command would have made.
fn do_without(cx: &Context, need: &Need) -> Option<Fix> {
    let command = command_at(cx, need.site).filter(|_| prefix::of(cx).is_some())?;
    let edit = match need.what {
        "check_required_components" => command.remove(),
        "set_and_check" => command.rename("set"),
        _ => return None,
    };
    Some(fix(format!("Do without `{}`", need.what), Safety::Unsafe, vec![edit]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_path_variable_must_be_named() {
        let project = package(
            "",
            "set_and_check(Oak_INCLUDE_DIR \"@PACKAGE_CMAKE_INSTALL_INCLUDEDIR@\") # here",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "CMakeLists.txt",
            "PATH_VARS CMAKE_INSTALL_INCLUDEDIR",
        );
    }
}
