use cmakelint_model::{Installed, Kind};

use crate::rules::shared::settings;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "missing-soversion",
    group: Group::Distro,
    severity: Severity::Warning,
    summary: "An installed shared library has no `SOVERSION`",
    explanation: "\
Without a version in its soname, programs cannot tell a compatible library from an incompatible one,
and two versions cannot be installed side by side. `VERSION` alone also gives a versioned soname.
Which number is right is for the author to say, so there is no fix.",
    bad: "\
add_library(pool SHARED pool.c)
install(TARGETS pool DESTINATION lib)
",
    good: "\
add_library(pool SHARED pool.c)
set_target_properties(pool PROPERTIES VERSION 1.4.0 SOVERSION 1)
install(TARGETS pool DESTINATION lib)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for install in &cx.project.installs {
        let Installed::Target(name) = install.what else { continue };
        for (target, _) in cx.project.resolve(name) {
            let versions = ["SOVERSION", "VERSION", "NO_SONAME"]
                .into_iter()
                .flat_map(|it| target.property(store, it));
            let versioned = store.logic.any(versions.map(|item| item.when));
            let when = store.logic.all([
                target.is(store, Kind::Shared),
                !versioned,
                install.when,
                store.platform_is("Linux"),
            ]);
            let name = store.show(target.name);
            let message = format!(
                "the shared library `{name}` has no `SOVERSION`, so an incompatible update silently breaks the programs that use it"
            );
            let report =
                Report::warning(settings::by_options(cx, when), message).at(target.origin, &name);
            cx.report(
                report
                    .cause("soversion")
                    .help("set the target's `VERSION` and `SOVERSION` properties"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::assert_marked;

    #[test]
    fn concerns_only_installed_libraries_that_may_be_shared() {
        assert_marked(
            &RULE,
            "add_library(a STATIC a.c)
            add_library(b SHARED b.c)
            add_library(c c.c) # here
            install(TARGETS a c DESTINATION lib)",
        );
    }
}
