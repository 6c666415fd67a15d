//! What a rule works with: the model, the solver, and a place for its reports.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

use cmakelint_edit::command::CommandEditor;
use cmakelint_model::{
    Build, Cond, Files, Model, Origin, Outcome, Setting, Site, Step, Store, Subject,
};
use rustc_hash::FxHashMap;

use crate::Report;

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
    settings: RefCell<FxHashMap<Cond, Setting>>,
    shared: RefCell<FxHashMap<TypeId, Rc<dyn Any>>>,
    /// Of the rule that is running.
    candidates: Vec<Candidate>,
}

/// A report that some accepted setting has.
pub(crate) struct Candidate {
    pub report: Report,
    pub site: Site,
    pub setting: Setting,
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
        let some = self.outcome(when).setting()?;
        let improve = || self.model.solver.improve(&self.store.logic, when, some);
        Some(self.settings.borrow_mut().entry(when).or_insert_with(improve).clone())
    }

    pub fn possible(&self, when: Cond) -> bool {
        matches!(self.outcome(when), Outcome::Found(_))
    }

    /// Some such setting, or why there is none.
    pub fn outcome(&self, when: Cond) -> Outcome {
        if when.is_false() {
            return Outcome::Impossible;
        }
        let solve = || self.model.solver.any(&self.store.logic, when);
        self.outcomes.borrow_mut().entry(when).or_insert_with(solve).clone()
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
        let trail = self.store.trail(origin, needle);
        // The project's name serves many uses, and is not what is wrong with one.
        let is_project = |step: &Step| {
            CommandEditor::at(self.store, step.site).is_some_and(|it| it.is("project"))
        };
        self.blame(match &trail[..] {
            [first, uses @ ..] if !uses.is_empty() && is_project(first) => uses,
            all => all,
        })
    }

    fn blame(&self, trail: &[Step]) -> Option<Step> {
        let own = |site: &Site| !self.is_vendored(*site);
        let own_call = |step: &Step| {
            Some(Step {
                site: self.store.wrappers(step.call).map(|call| call.site).find(own)?,
                ..*step
            })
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

    /// What the last rule has reported.
    pub(crate) fn take_candidates(&mut self) -> Vec<Candidate> {
        std::mem::take(&mut self.candidates)
    }

    /// How many questions could be neither confirmed nor refuted.
    pub(crate) fn undecided(&self) -> usize {
        self.outcomes.borrow().values().filter(|&outcome| *outcome == Outcome::Undecided).count()
    }
}
