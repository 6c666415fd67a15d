use crate::{Group, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unused-suppression",
    group: Group::Default,
    severity: Severity::Warning,
    summary: "A suppression comment silences nothing",
    explanation: "\
A suppression that has outlived its finding, or names a rule wrongly, hides the next real defect in
that place and misleads the reader. Remove the comment, or correct the rule's name.",
    bad: "\
add_library(pool pool.c)
target_compile_definitions(pool PRIVATE POOL_SIZE=8) # cmakelint: ignore[definition-in-options]
",
    good: "\
add_library(pool pool.c)
target_compile_definitions(pool PRIVATE POOL_SIZE=8)
",
    yields_to: &[],
    check: None,
};
