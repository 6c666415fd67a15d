//! Finds the accepted setting nearest to the defaults under which a condition holds.
//!
//! A rejection joins the goal only once a solution runs into it. Each solution then bounds the
//! cost of the next, until there is no cheaper one.

use rustc_hash::FxHashMap;

use crate::diagram::{Atom, Cond, Diagram, Prior};
use crate::logic::{Logic, State};
use crate::search::{Claim, Exhausted};

/// For finding some setting. Past them, the goal is undecided.
const STEPS: usize = 400_000;
/// For finding a nearer one. Past them, the nearest so far stands.
const STEPS_TO_IMPROVE: usize = 50_000;
/// For one analysis. Past them, each question gets only as many as an easy one needs.
const STEPS_IN_ALL: usize = 50_000_000;
const STEPS_IF_EASY: usize = 1_000;

/// The atoms that differ from their defaults, oldest first, with their values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Setting {
    pub changes: Vec<(Atom, bool)>,
    /// The distance from the defaults.
    pub cost: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Found(Setting),
    Impossible,
    /// The search ran out of budget.
    Undecided,
}

impl Outcome {
    pub fn setting(self) -> Option<Setting> {
        match self {
            Self::Found(setting) => Some(setting),
            Self::Impossible | Self::Undecided => None,
        }
    }
}

/// Knows which settings are rejected. Each rejection stays a clause of its own, since their
/// conjunction is far too large to build.
#[derive(Clone, Debug, Default)]
pub struct Solver {
    rejected: Vec<Cond>,
}

/// One goal, and the rejections that its solutions have met.
struct Question<'a> {
    state: &'a mut State,
    rejected: &'a [Cond],
    claims: Vec<Claim>,
    last_met: Option<usize>,
}

impl Solver {
    /// Also returns the indices of the rejections that are ignored, because with them no setting
    /// would be left.
    pub fn new(logic: &Logic, rejected: Vec<Cond>) -> (Self, Vec<usize>) {
        let (mut solver, mut ignored) = (Self { rejected }, Vec::new());
        loop {
            let state = &mut logic.state.borrow_mut();
            let mut question = solver.ask(state, Cond::TRUE);
            let (Outcome::Impossible | Outcome::Undecided, Some(last)) =
                (question.answer(STEPS), question.last_met)
            else {
                return (solver, ignored);
            };
            solver.rejected[last] = Cond::FALSE;
            ignored.push(last);
        }
    }

    /// Some setting under which the goal holds, whatever the unknown atoms are.
    pub fn any(&self, logic: &Logic, goal: Cond) -> Outcome {
        self.ask(&mut logic.state.borrow_mut(), goal).answer(STEPS)
    }

    /// The nearest such setting.
    pub fn solve(&self, logic: &Logic, goal: Cond) -> Outcome {
        match self.any(logic, goal) {
            Outcome::Found(setting) => Outcome::Found(self.improve(logic, goal, setting)),
            outcome => outcome,
        }
    }

    /// From one such setting to the nearest, or the nearest that the budget allows.
    pub fn improve(&self, logic: &Logic, goal: Cond, mut nearest: Setting) -> Setting {
        let state = &mut logic.state.borrow_mut();
        let mut question = self.ask(state, goal);
        let switch = question.state.search.switch();
        question.claims.push(switch);
        let last_step = question.state.search.steps + STEPS_TO_IMPROVE;
        loop {
            nearest = self.without_needless(&question.state.diagram, goal, nearest);
            if nearest.cost == 0 {
                break;
            }
            question.state.search.limit_cost(switch, nearest.cost);
            let steps = last_step.saturating_sub(question.state.search.steps);
            let Outcome::Found(nearer) = question.answer(steps) else { break };
            nearest = nearer;
        }
        state.search.retire(switch);
        nearest
    }

    fn ask<'a>(&'a self, state: &'a mut State, goal: Cond) -> Question<'a> {
        state.search.begin();
        let claims = vec![state.search.claim(&state.diagram, goal, true)];
        Question { state, rejected: &self.rejected, claims, last_met: None }
    }

    /// Leaves out each change that the goal does not need.
    fn without_needless(&self, diagram: &Diagram, goal: Cond, mut setting: Setting) -> Setting {
        for index in (0..setting.changes.len()).rev() {
            let change = setting.changes.remove(index);
            let mut values = Valuation::new(diagram, &setting.changes);
            let is_needless = values.surely(goal) == Some(true)
                && !self.rejected.iter().any(|&rejected| values.holds(rejected));
            match diagram.prior(change.0) {
                Prior::Input { cost, .. } if is_needless => setting.cost -= cost,
                _ => setting.changes.insert(index, change),
            }
        }
        setting
    }
}

impl Question<'_> {
    fn answer(&mut self, steps: usize) -> Outcome {
        let State { diagram, search, .. } = self.state;
        let steps = if search.steps < STEPS_IN_ALL { steps } else { steps.min(STEPS_IF_EASY) };
        let last_step = search.steps + steps;
        loop {
            match search.solve(diagram, &self.claims, last_step) {
                Ok(true) => {}
                Ok(false) => return Outcome::Impossible,
                Err(Exhausted) => return Outcome::Undecided,
            }
            let (mut changes, cost) = search.solution();
            changes.sort_unstable();
            let mut values = Valuation::new(diagram, &changes);
            let Some(met) = self.rejected.iter().position(|&f| values.holds(f)) else {
                changes.retain(|change| diagram.prior(change.0) != Prior::Unknown);
                return Outcome::Found(Setting { changes, cost });
            };
            self.claims.push(search.claim(diagram, !self.rejected[met], false));
            self.last_met = Some(met);
        }
    }
}

impl Logic {
    pub fn holds(&self, f: Cond, setting: &Setting) -> bool {
        Valuation::new(&self.state.borrow().diagram, &setting.changes).holds(f)
    }

    /// Whether it holds there whatever the unknown atoms are.
    pub fn surely(&self, f: Cond, setting: &Setting) -> bool {
        Valuation::new(&self.state.borrow().diagram, &setting.changes).surely(f) == Some(true)
    }
}

/// The values of conditions under one setting.
struct Valuation<'a> {
    diagram: &'a Diagram,
    changes: &'a [(Atom, bool)],
    /// The changed atoms' bits of a support. A node that has none keeps its default.
    touched: u64,
    names: FxHashMap<Atom, bool>,
    sure: FxHashMap<Cond, Option<bool>>,
}

impl<'a> Valuation<'a> {
    fn new(diagram: &'a Diagram, changes: &'a [(Atom, bool)]) -> Self {
        let inputs = |change: &(Atom, bool)| diagram.sketch(diagram.literal(change.0)).inputs();
        let touched = changes.iter().fold(0, |touched, change| touched | inputs(change));
        Self { diagram, changes, touched, names: FxHashMap::default(), sure: FxHashMap::default() }
    }

    /// Unknown atoms are false, unless they are among the changes.
    fn holds(&mut self, mut f: Cond) -> bool {
        while self.diagram.sketch(f).inputs() & self.touched != 0
            && let Some((atom, low, high)) = self.diagram.split(f)
        {
            f = if self.value(atom) { high } else { low };
        }
        self.diagram.sketch(f).by_default()
    }

    fn value(&mut self, atom: Atom) -> bool {
        let changed = || self.changes.iter().find(|change| change.0 == atom).map(|change| change.1);
        match self.diagram.prior(atom) {
            Prior::Input { default, .. } => changed().unwrap_or(default),
            Prior::Unknown => changed().unwrap_or(false),
            Prior::Defined(definition) => self.names.get(&atom).copied().unwrap_or_else(|| {
                let value = self.holds(definition);
                self.names.insert(atom, value);
                value
            }),
        }
    }

    /// The value, if it is the same whatever the unknown atoms are.
    fn surely(&mut self, f: Cond) -> Option<bool> {
        let split = self.diagram.split(f).filter(|_| self.diagram.sketch(f).has_unknown());
        let Some((atom, low, high)) = split else { return Some(self.holds(f)) };
        if let Some(&known) = self.sure.get(&f) {
            return known;
        }
        let value = match self.diagram.prior(atom) {
            Prior::Input { .. } => Some(self.value(atom)),
            Prior::Unknown => None,
            Prior::Defined(definition) => self.surely(definition),
        };
        let result = match value {
            Some(value) => self.surely(if value { high } else { low }),
            None => self.surely(low).filter(|&low| self.surely(high) == Some(low)),
        };
        self.sure.insert(f, result);
        result
    }
}
