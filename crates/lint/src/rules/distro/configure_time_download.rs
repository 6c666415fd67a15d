use cmakelint_model::Subject;

use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "configure-time-download",
    group: Group::Distro,
    severity: Severity::Warning,
    summary: "Configuring downloads something",
    explanation: "\
Distributions build without a network, and want their own copy of each dependency. A download that
only stands in for a package that was searched for and not found is fine, and so is one with
`FIND_PACKAGE_ARGS`.",
    bad: "\
include(FetchContent)
FetchContent_Declare(fmt URL https://example.org/fmt.tar.gz)
FetchContent_MakeAvailable(fmt)
",
    good: "find_package(fmt REQUIRED)\n",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for download in cx.project.downloads.iter().filter(|download| download.at_configure_time) {
        let name = store.show(download.name);
        let mut declarations = code::reached(cx, &["fetchcontent_declare"]);
        if declarations.any(|(_, it)| {
            it.word(0).eq_ignore_ascii_case(&name) && it.position("FIND_PACKAGE_ARGS").is_some()
        }) {
            continue;
        }
        let when = cx.with_defaults(download.when, |it| {
            matches!(it, Subject::Package(_) | Subject::PackageTarget(_) | Subject::Found(_))
        });
        let report = Report::warning(
            when,
            format!(
                "`{name}` is downloaded while configuring, which fails in a build without a network"
            ),
        );
        cx.report(
            report
                .at(download.origin, &name)
                .help("search for an installed copy first, as `FIND_PACKAGE_ARGS` does"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::assert_marked;

    #[test]
    fn a_fallback_is_fine() {
        assert_marked(
            &RULE,
            "find_package(Data CONFIG)
            if(NOT Data_FOUND)
              file(DOWNLOAD https://example.org/a a)
            endif()
            file(DOWNLOAD https://example.org/b b) # here",
        );
    }
}
