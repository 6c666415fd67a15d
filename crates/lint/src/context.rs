//! What a rule works with: the model, the solver, and the way from a report to a finding.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

use cmakelint_model::{
    Build, CallKind, Cond, Files, Model, Origin, Outcome, Setting, Site, Step, Store, Subject,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Finding, Location, Note, Report, Rule, Verdict, syntax_error};

/// How many notes a finding's chain may have.
const MAX_NOTES: usize = 12;

#[derive(Clone, Debug)]
pub struct Options {
    /// If false, warnings that are only about moving the package are left out.
    pub relocatable: bool,
    /// Link names to take for system libraries, beyond the usual ones.
    pub system_libraries: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { relocatable: true, system_libraries: Vec::new() }
    }
}

pub struct Context<'a> {
    pub model: &'a Model,
    pub store: &'a Store,
    /// The run over the project.
    pub project: &'a Build,
    /// See `Scope::real_path` for its paths.
    pub files: &'a dyn Files,
    pub options: &'a Options,
    outcomes: RefCell<FxHashMap<Cond, Outcome>>,
    settings: RefCell<FxHashMap<Cond, Option<Setting>>>,
    shared: RefCell<FxHashMap<TypeId, Rc<dyn Any>>>,
    /// Of the rule that is running.
    candidates: Vec<Candidate>,
    findings: Vec<Finding>,
    /// The commands that each rule has reported, with the least distance from the defaults.
    reported: FxHashMap<(&'static str, Site), u32>,
}

struct Candidate {
    report: Report,
    site: Site,
    setting: Setting,
}

impl<'a> Context<'a> {
    pub(crate) fn new(model: &'a Model, files: &'a dyn Files, options: &'a Options) -> Self {
        Self {
            model,
            store: &model.store,
            project: &model.project,
            files,
            options,
            outcomes: RefCell::default(),
            settings: RefCell::default(),
            shared: RefCell::default(),
            candidates: Vec::new(),
            findings: Vec::new(),
            reported: FxHashMap::default(),
        }
    }

    /// The run over the project, then each consumer's.
    pub fn builds(&self) -> impl Iterator<Item = &'a Build> + use<'a> {
        std::iter::once(self.project).chain(self.model.packages.iter().map(|package| &package.run))
    }

    /// What several rules need, made once for each type.
    pub fn shared<T: Any>(&self, make: impl FnOnce() -> T) -> Rc<T> {
        let known = self.shared.borrow().get(&TypeId::of::<T>()).cloned();
        known.and_then(|known| known.downcast().ok()).unwrap_or_else(|| {
            let made = Rc::new(make());
            self.shared.borrow_mut().insert(TypeId::of::<T>(), made.clone());
            made
        })
    }

    /// The accepted setting nearest to the defaults under which `when` holds for certain.
    pub fn nearest(&self, when: Cond) -> Option<Setting> {
        if !self.possible(when) {
            return None;
        }
        let solve = || self.model.solver.solve(&self.store.logic, when).setting();
        self.settings.borrow_mut().entry(when).or_insert_with(solve).clone()
    }

    pub fn possible(&self, when: Cond) -> bool {
        let mut outcomes = self.outcomes.borrow_mut();
        let solve = || self.model.solver.any(&self.store.logic, when);
        !when.is_false() && matches!(outcomes.entry(when).or_insert_with(solve), Outcome::Found(_))
    }

    /// `when`, for a rule that must not rest on a change of the subjects that `fixed` picks.
    pub fn with_defaults(&self, when: Cond, fixed: impl Fn(Subject) -> bool) -> Cond {
        let logic = &self.store.logic;
        let inputs = logic.support(when).into_iter();
        let fixed = inputs
            .filter(|&atom| self.store.input(atom).is_some_and(|input| fixed(input.about.subject)));
        logic.and(when, logic.all(fixed.map(|atom| logic.at_default(atom))))
    }

    pub fn is_vendored(&self, site: Site) -> bool {
        self.store.file(site.file).vendored
    }

    /// Where the user wrote `needle`: the earliest step of its trail in the project's own files,
    /// or else the project's call that led to it. This is where [`Report::at`] points.
    pub fn written(&self, origin: Origin, needle: &str) -> Option<Step> {
        self.blame(&self.store.trail(origin, needle))
    }

    fn blame(&self, trail: &[Step]) -> Option<Step> {
        let own = |site: &Site| !self.is_vendored(*site);
        let own_call = |step: &Step| {
            let calls = self
                .store
                .stack(step.call)
                .into_iter()
                .take_while(|call| call.kind == CallKind::Command);
            Some(Step { site: calls.map(|call| call.site).find(own)?, ..*step })
        };
        let own_step = trail.iter().copied().find(|step| own(&step.site));
        own_step.or_else(|| trail.iter().rev().find_map(own_call)).or(trail.first().copied())
    }

    /// Keeps the report if some accepted setting has it, and returns whether one does.
    pub fn report(&mut self, report: Report) -> bool {
        if report.only_if_relocatable && !self.options.relocatable {
            return false;
        }
        let Some(setting) = self.nearest(report.when) else { return false };
        let written =
            || report.trail.as_ref().and_then(|(origin, needle)| self.written(*origin, needle));
        let Some(site) = report.site.or_else(|| written().map(|step| step.site)) else {
            return false;
        };
        self.candidates.push(Candidate { report, site, setting });
        true
    }

    pub(crate) fn run(&mut self, rule: &'static Rule) {
        let Some(check) = rule.check else { return };
        check(self);
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates
            .sort_by_key(|it| (it.report.severity, self.is_vendored(it.site), it.setting.cost));
        let mut causes: FxHashMap<Result<String, Site>, usize> = FxHashMap::default();
        let mut places = FxHashSet::default();
        for candidate in candidates {
            let cause = candidate.report.cause.clone().ok_or(candidate.site);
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
            help: report.help,
            related: notes.into_iter().map(|(site, message)| self.note(site, message)).collect(),
            when: self.store.changes(&setting),
            distance: setting.cost,
            fix: report.fix,
            vendored: all_vendored && !report.reaches_package,
            ..Finding::new(rule, self.location(site), report.message)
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
            let calls = store
                .stack(step.call)
                .into_iter()
                .take_while(|call| call.kind == CallKind::Command);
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
        Note { location: self.location(site), message }
    }

    pub(crate) fn finish(mut self) -> Verdict {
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
        let undecided = self
            .outcomes
            .borrow()
            .values()
            .filter(|&outcome| *outcome == Outcome::Undecided)
            .count();
        Verdict { findings, undecided }
    }
}
