//! The rules of cmakelint. They read a model, and yield findings with proposed fixes.

mod context;
mod finding;
mod findings;
mod package;
mod report;
mod rule;
mod rules;
pub mod style;
#[cfg(test)]
mod testing;

use cmakelint_model::{Files, Model};

use crate::findings::Findings;

pub use context::{Context, Options};
pub use finding::{Finding, Location, Note};
pub use report::Report;
pub use rule::{Group, Rule, Severity};
pub use rules::{rule, rules, syntax_error};

#[derive(Debug, Default)]
pub struct Verdict {
    /// Errors first, and those nearest to the default settings first.
    pub findings: Vec<Finding>,
    /// How many candidates could be neither confirmed nor refuted.
    pub undecided: usize,
}

pub fn check(
    model: &Model,
    files: &dyn Files,
    options: &Options,
    enabled: &dyn Fn(&Rule) -> bool,
) -> Verdict {
    // A rule that is off still takes its causes away from the rules that yield to it.
    let superiors: Vec<&str> =
        rules().filter(|rule| enabled(rule)).flat_map(|rule| rule.yields_to).copied().collect();
    let (mut cx, mut findings) = (Context::new(model, files, options), Findings::new(&model.store));
    for rule in rules().filter(|rule| enabled(rule) || superiors.contains(&rule.name)) {
        let Some(check) = rule.check else { continue };
        let start = std::time::Instant::now();
        check(&mut cx);
        findings.add(rule, cx.take_candidates());
        tracing::trace!(rule = rule.name, elapsed = ?start.elapsed(), "checked");
    }
    let mut findings = findings.finish();
    findings.retain(|finding| enabled(finding.rule));
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    Verdict { findings, undecided: cx.undecided() }
}
