use cmakelint_model::Site;

use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "directory-wide-command",
    group: Group::Modern,
    severity: Severity::Warning,
    summary: "A command sets requirements for a whole directory",
    explanation: "\
`include_directories` and its like apply to every target in the directory and below, third-party
code included, and give nothing to the users of those targets. The `target_*` commands say who needs
what, and are exported. The uses of one command fold into one warning.",
    bad: "\
include_directories(include)
add_library(pool pool.c)
",
    good: "\
add_library(pool pool.c)
target_include_directories(pool PUBLIC include)
",
    yields_to: &[],
    check: Some(check),
};

const REPLACEMENTS: [(&str, &str); 7] = [
    ("add_compile_definitions", "target_compile_definitions"),
    ("add_compile_options", "target_compile_options"),
    ("add_definitions", "target_compile_definitions"),
    ("add_link_options", "target_link_options"),
    ("include_directories", "target_include_directories"),
    ("link_directories", "target_link_directories"),
    ("link_libraries", "target_link_libraries"),
];

fn check(cx: &mut Context) {
    for (name, replacement) in REPLACEMENTS {
        for (reached, command) in code::reached(cx, &[name]) {
            let message = format!(
                "`{name}` reaches every target in this directory and below, and none of their users"
            );
            let report = Report::warning(reached.when, message)
                .at_site(Site { span: command.syntax().name, ..reached.site })
                .cause(name);
            cx.report(report.help(format!("use `{replacement}` on the targets that need it")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::assert_marked;

    #[test]
    fn folds_the_repeats_of_a_command() {
        assert_marked(
            &RULE,
            "add_definitions(-DA) # here\nadd_definitions(-DB)\nlink_libraries(m) # here",
        );
    }
}
