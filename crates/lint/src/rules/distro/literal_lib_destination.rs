use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{INSTALL_PREFIX, Site, below};

use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "literal-lib-destination",
    group: Group::Distro,
    severity: Severity::Warning,
    summary: "Files are installed to a literal `lib`",
    explanation: "\
Distributions keep libraries in `lib64` or `lib/<triplet>`, and say so through
`CMAKE_INSTALL_LIBDIR`. A literal `lib` makes them patch the project. A cache entry's default is fine.

The fix uses GNUInstallDirs. It is unsafe, because the default becomes `lib64` on some systems.",
    bad: "\
add_library(pool pool.c)
install(TARGETS pool DESTINATION lib)
",
    good: "\
add_library(pool pool.c)
include(GNUInstallDirs)
install(TARGETS pool DESTINATION ${CMAKE_INSTALL_LIBDIR})
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for install in &cx.project.installs {
        let path = store.str(install.destination);
        let first =
            below(path, INSTALL_PREFIX).unwrap_or(path).split('/').next().unwrap_or_default();
        if !matches!(first, "lib" | "lib64") {
            continue;
        }
        let is_cached = code::is_cache_default(store, install.destination_origin, first);
        let Some(step) = cx.written(install.destination_origin, first).filter(|_| !is_cached)
        else {
            continue;
        };
        let message = format!(
            "`{}` is a fixed destination, so the files miss `lib64` and multiarch directories",
            store.show(install.destination)
        );
        let report = Report::warning(store.and(install.when, store.platform_is("Linux")), message)
            .at(install.destination_origin, first);
        cx.report(
            report
                .cause("lib")
                .help("use `${CMAKE_INSTALL_LIBDIR}` from GNUInstallDirs")
                .fix(fix(cx, step.site, first)),
        );
    }
}

fn fix(cx: &Context, site: Site, directory: &str) -> Option<Fix> {
    let command = CommandEditor::at(cx.store, site)?;
    let word = command.word(command.argument_at(site.span)?);
    if word.split('/').next() != Some(directory) {
        return None;
    }
    let mut fix = code::respell(cx, site, directory, "${CMAKE_INSTALL_LIBDIR}", Safety::Unsafe)?;
    let mut earlier = command.file.commands().take(command.index);
    if !earlier.any(|it| {
        it.is("include") && it.word(0) == "GNUInstallDirs" && it.enclosing().next().is_none()
    }) {
        fix.edits.push(command.insert_before("include(GNUInstallDirs)"));
    }
    Some(fix)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn a_cache_default_is_fine() {
        assert_marked(
            &RULE,
            r#"set(LIBDIR lib CACHE STRING "")
            add_library(a a.c)
            install(TARGETS a DESTINATION ${LIBDIR})
            install(TARGETS a DESTINATION libexec)
            install(TARGETS a DESTINATION lib/a) # here"#,
        );
    }

    #[test]
    fn uses_the_install_directories() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
