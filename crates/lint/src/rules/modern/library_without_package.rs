use cmakelint_model::{Installed, Kind};

use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "library-without-package",
    group: Group::Modern,
    severity: Severity::Warning,
    summary: "Libraries are installed with no package at all",
    explanation: "\
Without a config or a pkg-config file, each consumer has to write a Find module and guess the
library's dependencies and flags. `cmakelint generate` writes the package files.",
    bad: "\
add_library(pool pool.c)
install(TARGETS pool DESTINATION lib)
",
    good: "\
add_library(pool pool.c)
install(TARGETS pool EXPORT Pool DESTINATION lib)
install(EXPORT Pool FILE PoolConfig.cmake NAMESPACE Pool:: DESTINATION lib/cmake/Pool)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    let describes = |what: &Installed| match *what {
        Installed::Export { .. } | Installed::PackageInfo { .. } => true,
        Installed::File { name, .. } => {
            [".pc", "onfig.cmake"].iter().any(|end| store.str(name).ends_with(end))
        }
        _ => false,
    };
    if cx.project.installs.iter().any(|install| describes(&install.what)) {
        return;
    }
    for install in &cx.project.installs {
        let Installed::Target(name) = install.what else { continue };
        let mut kinds = cx.project.resolve(name).flat_map(|(target, _)| &target.kinds);
        if kinds.any(|kind| matches!(kind.0, Kind::Static | Kind::Shared)) {
            let name = store.show(name);
            let message = format!(
                "`{name}` is installed with neither a config nor a pkg-config file, so consumers must guess how to use it"
            );
            let report = Report::warning(store.and(install.when, !cx.project.blind), message)
                .at(install.origin, &name)
                .cause("package");
            cx.report(report.help("run `cmakelint generate`"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::assert_marked;

    #[test]
    fn programs_and_plug_ins_need_no_package() {
        assert_marked(
            &RULE,
            "add_executable(a a.c)
            add_library(b MODULE b.c)
            add_library(c c.c)
            install(TARGETS a b DESTINATION bin)
            install(TARGETS c DESTINATION lib) # here",
        );
    }
}
