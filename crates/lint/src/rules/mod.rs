//! The rules, by family. Each is one file, and one line in its family's list.

mod config;
mod distro;
mod export;
mod flags;
mod modern;
mod project;
mod shared;
pub mod syntax_error;

use crate::Rule;

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    const SYNTAX: &[&Rule] = &[&syntax_error::RULE];
    let families = [
        export::RULES,
        config::RULES,
        flags::RULES,
        SYNTAX,
        project::RULES,
        modern::RULES,
        distro::RULES,
    ];
    families.into_iter().flatten().copied()
}

pub fn rule(name: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::findings;

    #[test]
    fn each_example_shows_its_rule() {
        let wrong = rules().filter(|rule| rule.check.is_some()).filter(|rule| {
            findings(rule, rule.bad).is_empty() || !findings(rule, rule.good).is_empty()
        });
        assert_eq!(wrong.map(|rule| rule.name).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn rules_yield_only_to_rules_that_exist() {
        assert!(rules().flat_map(|rule| rule.yields_to).all(|name| rule(name).is_some()));
    }
}
