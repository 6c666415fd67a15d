use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Installed, Member, Text};

use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-without-namespace",
    group: Group::Modern,
    severity: Severity::Warning,
    summary: "Exported libraries have no namespace, or no alias by their exported name",
    explanation: "\
A link item with `::` must be a target, so CMake catches a missing package at once instead of
passing `-lname` to the linker. An alias by the same name lets consumers link alike whether they
find the package or add it as a subdirectory.

The fix adds the alias. Adding a namespace would break today's consumers, and is left to the author.",
    bad: "\
add_library(pool pool.c)
install(TARGETS pool EXPORT PoolTargets DESTINATION lib)
install(EXPORT PoolTargets NAMESPACE Pool:: DESTINATION lib/cmake/Pool)
",
    good: "\
add_library(pool pool.c)
add_library(Pool::pool ALIAS pool)
install(TARGETS pool EXPORT PoolTargets DESTINATION lib)
install(EXPORT PoolTargets NAMESPACE Pool:: DESTINATION lib/cmake/Pool)
",
    yields_to: &["export-name-mismatch"],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for install in &cx.project.installs {
        let Installed::Export { set, namespace, .. } = install.what else { continue };
        let name = store.show(set);
        if namespace.is_empty() {
            let message = format!(
                "`{name}` is exported without a namespace, so a consumer that forgets to find the package gets a linker error instead of a clear one"
            );
            cx.report(
                Report::warning(install.when, message)
                    .at(install.origin, &name)
                    .help("add `NAMESPACE`, and keep the old names as aliases in the config"),
            );
            continue;
        }
        for member in
            cx.project.exports.iter().filter(|it| it.name == set).flat_map(|it| &it.members)
        {
            lacks_alias(cx, member, namespace)
                .into_iter()
                .for_each(|report| _ = cx.report(report.cause(&*name)));
        }
    }
}

fn lacks_alias(cx: &Context, member: &Member, namespace: Text) -> Option<Report> {
    let store = cx.store;
    let (target, _) = cx.project.resolve(member.target).find(|it| it.0.is_library())?;
    if cx.project.aliases.iter().any(|alias| alias.target == target.name) {
        return None;
    }
    let name = store.show(target.name);
    let exported =
        target.property(store, "EXPORT_NAME").first().map_or(target.name, |item| item.text);
    let alias = format!("{}{}", store.show(namespace), store.show(exported));
    let line = format!("add_library({} ALIAS {})", code::literal(&alias)?, code::literal(&name)?);
    let made = store.last_step(target.origin).and_then(|step| code::outermost_call(cx, step));
    let fix = made.filter(|it| !code::is_repeated(*it) && it.is("add_library")).map(|made| Fix {
        title: format!("Add the alias `{alias}`"),
        safety: Safety::Unsafe,
        edits: vec![made.insert_after(&line)],
    });
    let message = format!(
        "consumers link `{alias}`, but a project that adds this one as a subdirectory has only `{name}`"
    );
    Some(
        Report::warning(member.when, message)
            .at(target.origin, &name)
            .help(format!("add `{line}`"))
            .fix(fix),
    )
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn finds_a_missing_namespace() {
        assert_marked(
            &RULE,
            &RULE
                .good
                .replace("NAMESPACE Pool:: DESTINATION lib/cmake/Pool)", "DESTINATION lib) # here"),
        );
    }

    #[test]
    fn adds_the_alias() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
