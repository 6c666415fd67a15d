//! From the rules' reports to findings: one for each cause, with the way that its text came.

use cmakelint_model::{Origin, Site, Store};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Candidate;
use crate::{Finding, Location, Note, Rule, syntax_error};

/// How many notes a finding's chain may have.
const MAX_NOTES: usize = 12;

pub struct Findings<'a> {
    store: &'a Store,
    findings: Vec<Finding>,
    /// The commands that each rule has reported, with the least distance from the defaults.
    reported: FxHashMap<(&'static str, Site), u32>,
}

#[derive(PartialEq, Eq, Hash)]
enum Cause {
    Named(String),
    Place(Site),
}

impl<'a> Findings<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, findings: Vec::new(), reported: FxHashMap::default() }
    }

    /// Of the candidates with one cause, the nearest stands, and the others fold into it.
    pub fn add(&mut self, rule: &'static Rule, mut candidates: Vec<Candidate>) {
        candidates
            .sort_by_key(|it| (it.report.severity, self.is_vendored(it.site), it.setting.cost));
        let mut causes: FxHashMap<Cause, usize> = FxHashMap::default();
        let mut places = FxHashSet::default();
        for candidate in candidates {
            let cause =
                candidate.report.cause.clone().map_or(Cause::Place(candidate.site), Cause::Named);
            let index = *causes.entry(cause).or_insert(self.findings.len());
            let command = self.command(candidate.site);
            let least = self.reported.entry((rule.name, command)).or_insert(u32::MAX);
            *least = candidate.setting.cost.min(*least);
            if !places.insert((index, candidate.site)) {
                self.findings[index].vendored &= !candidate.report.reaches_package;
            } else if index == self.findings.len() {
                self.findings.push(self.finding(rule, candidate));
            } else {
                let repeat = self.finding(rule, candidate);
                self.findings[index].fold(repeat);
            }
        }
    }

    /// Without those that yield to another rule's.
    pub fn finish(mut self) -> Vec<Finding> {
        let files: FxHashMap<_, _> =
            self.store.files().map(|(id, file)| (&file.path, id)).collect();
        let mut findings = std::mem::take(&mut self.findings);
        findings.retain(|Finding { rule, location, distance, .. }| {
            let command = self.command(Site { file: files[&location.path], span: location.span });
            let syntax = (**rule != syntax_error::RULE).then_some(&syntax_error::RULE.name);
            // A defect that takes more options to reach does not stand for a nearer one.
            let covers = |&superior| {
                self.reported.get(&(superior, command)).is_some_and(|least| least <= distance)
            };
            !rule.yields_to.iter().chain(syntax).any(covers)
        });
        findings
    }

    fn is_vendored(&self, site: Site) -> bool {
        self.store.file(site.file).vendored
    }

    fn command(&self, site: Site) -> Site {
        self.store.command_at(site).map_or(site, |(command, _)| Site { span: command.span, ..site })
    }

    fn finding(
        &self,
        rule: &'static Rule,
        Candidate { report, site, setting }: Candidate,
    ) -> Finding {
        let chain = report
            .trail
            .as_ref()
            .map_or_else(Vec::new, |(origin, needle)| self.chain(*origin, needle, site));
        let notes: Vec<(Site, String)> = chain.into_iter().chain(report.notes).collect();
        let all_vendored =
            self.is_vendored(site) && notes.iter().all(|note| self.is_vendored(note.0));
        Finding {
            severity: report.severity,
            help: report.help.map(|help| self.readable(help)),
            related: notes.into_iter().map(|(site, message)| self.note(site, message)).collect(),
            when: self.store.changes(&setting),
            distance: setting.cost,
            fix: report.fix,
            vendored: all_vendored && !report.reaches_package,
            ..Finding::new(rule, self.location(site), self.readable(report.message))
        }
    }

    /// The commands and calls on a text's way, each once, but for the command at `primary`.
    fn chain(&self, origin: Origin, needle: &str, primary: Site) -> Vec<(Site, String)> {
        let store = self.store;
        let name = |site: Site| {
            let command =
                store.command_at(site).map(|(command, _)| Site { span: command.name, ..site });
            store.site_text(command.unwrap_or(site)).into_owned()
        };
        let trail = store.trail(origin, needle);
        let mut seen = vec![self.command(primary)];
        let mut chain = Vec::new();
        for (index, step) in trail.iter().enumerate() {
            let calls = store.wrappers(step.call);
            let mut sites: Vec<_> =
                calls.map(|call| (call.site, "by way of this call of")).collect();
            sites.reverse();
            sites.push(match index {
                _ if index + 1 == trail.len() => (step.site, "it ends up in this"),
                0 => (step.site, "it comes from this"),
                _ => (step.site, "it passes through this"),
            });
            for (site, words) in sites {
                if !seen.contains(&self.command(site)) {
                    seen.push(self.command(site));
                    chain.push((site, format!("{words} `{}`", name(site))));
                }
            }
        }
        // Of a long chain, the ends and the project's own lines say the most.
        while chain.len() > MAX_NOTES {
            let inner = (1..chain.len() - 1).rfind(|&index| self.is_vendored(chain[index].0));
            chain.remove(inner.unwrap_or(MAX_NOTES / 2));
        }
        chain
    }

    fn location(&self, site: Site) -> Location {
        let file = self.store.file(site.file);
        Location { path: file.path.clone(), span: site.span, source: file.source.clone() }
    }

    fn note(&self, site: Site, message: String) -> Note {
        Note { location: self.location(site), message: self.readable(message) }
    }

    /// Spells out any hole that a name has brought into a message.
    fn readable(&self, message: String) -> String {
        if message.is_ascii() { message } else { self.store.show(self.store.text(&message)).into() }
    }
}
