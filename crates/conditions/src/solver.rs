//! Finds the accepted setting nearest to the defaults under which a condition holds.
//!
//! The cheapest path through the goal is a guess. Each definition or rejection that the guess
//! violates is added to the goal, until a guess stands or the goal is false. A goal that takes
//! more than a few rounds goes to a SAT solver.

use rustc_hash::FxHashMap;

use crate::diagram::{Atom, Cond};
use crate::logic::{Logic, Prior, State};
use crate::sat::{Clauses, Exhausted};

/// Steps for one refinement.
const FUEL: u32 = 300;
const MAX_ROUNDS: usize = 6;
/// How many rejections one search may run into.
const MAX_REJECTIONS: usize = 64;

/// For all the hard searches of one analysis. Past it they are undecided.
const MAX_EFFORT: usize = 12_000_000;

type Values = FxHashMap<Atom, bool>;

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

impl Solver {
    /// Also returns the indices of the rejections that are ignored, because with them no setting
    /// would be left.
    pub fn new(logic: &Logic, rejected: Vec<Cond>) -> (Self, Vec<usize>) {
        let (mut solver, mut ignored) = (Self { rejected }, Vec::new());
        while let Err((_, Some(last))) = solver.search(&mut logic.state.borrow_mut(), Cond::TRUE) {
            solver.rejected[last] = Cond::FALSE;
            ignored.push(last);
        }
        (solver, ignored)
    }

    /// A solver that also rejects these.
    pub fn with(&self, rejected: impl IntoIterator<Item = Cond>) -> Self {
        Self { rejected: self.rejected.iter().copied().chain(rejected).collect() }
    }

    pub fn solve(&self, logic: &Logic, goal: Cond) -> Outcome {
        match self.search(&mut logic.state.borrow_mut(), goal) {
            Ok(setting) => Outcome::Found(setting),
            Err((outcome, _)) => outcome,
        }
    }

    /// A failure comes with the last rejection that was in the way.
    fn search(&self, state: &mut State, goal: Cond) -> Result<Setting, (Outcome, Option<usize>)> {
        let mut met = Vec::new();
        let found = match self.by_paths(state, goal, &mut met) {
            Some(found) => Ok(found),
            None if state.effort > MAX_EFFORT => Err(Exhausted),
            None if self.is_refuted(state, goal, &met) => Ok(None),
            None => {
                let mut clauses = Clauses::default();
                let found = self.by_clauses(state, &mut clauses, goal, &mut met);
                state.effort += clauses.effort();
                found
            }
        };
        match found {
            Ok(Some(values)) => Ok(setting(state, values)),
            Ok(None) => Err((Outcome::Impossible, met.pop())),
            Err(Exhausted) => Err((Outcome::Undecided, met.pop())),
        }
    }

    /// The first rejection that holds. Its index is added to `met`.
    fn violated(&self, state: &State, values: &Values, met: &mut Vec<usize>) -> Option<Cond> {
        let mut values = values.clone();
        let index = self.rejected.iter().position(|&f| holds(state, f, &mut values))?;
        met.push(index);
        Some(self.rejected[index])
    }

    /// Finds the very nearest setting, or that there is none. `None` if the goal grows too large.
    fn by_paths(
        &self,
        state: &mut State,
        goal: Cond,
        met: &mut Vec<usize>,
    ) -> Option<Option<Values>> {
        let mut goal = certain(state, goal)?;
        for _ in 0..MAX_ROUNDS {
            if goal.is_false() {
                return Some(None);
            }
            let path = cheapest_path(state, goal);
            let values: Values = path
                .iter()
                .filter(|(atom, _)| definition(state, *atom).is_none())
                .copied()
                .collect();
            let mut sure = FxHashMap::default();
            let is_wrong = |&&(atom, value): &&(Atom, bool)| {
                definition(state, atom)
                    .is_some_and(|f| surely(state, f, &values, &mut sure) != Some(value))
            };
            let lesson = match path.iter().find(is_wrong) {
                Some(&(atom, value)) => {
                    let meaning = definition(state, atom)?.equals(value);
                    (state.literal(atom).equals(!value), certain(state, meaning)?)
                }
                None => match self.violated(state, &values, met) {
                    Some(rejected) => (Cond::FALSE, !rejected),
                    None => return Some(Some(values)),
                },
            };
            goal = refine(state, goal, lesson)?;
        }
        None
    }

    /// Most hard goals are contradictions, and share most of their nodes.
    fn is_refuted(&self, state: &mut State, goal: Cond, met: &[usize]) -> bool {
        let mut shared = state.clauses.take().unwrap_or_default();
        let before = shared.effort();
        let refuted = shared.refutes(state, goal, met.iter().map(|&index| self.rejected[index]));
        state.effort += shared.effort().saturating_sub(before);
        state.clauses = Some(shared);
        matches!(refuted, Ok(true))
    }

    fn by_clauses(
        &self,
        state: &State,
        clauses: &mut Clauses,
        goal: Cond,
        met: &mut Vec<usize>,
    ) -> Result<Option<Values>, Exhausted> {
        clauses.demand(state, goal, true)?;
        met.iter().try_for_each(|&index| clauses.demand(state, !self.rejected[index], false))?;
        while let Some(values) = clauses.nearest(state)? {
            match self.violated(state, &values, met) {
                Some(_) if met.len() > MAX_REJECTIONS => return Err(Exhausted),
                Some(rejected) => clauses.demand(state, !rejected, false)?,
                None => return Ok(Some(values)),
            }
        }
        Ok(None)
    }
}

impl Logic {
    pub fn holds(&self, f: Cond, setting: &Setting) -> bool {
        holds(&self.state.borrow(), f, &mut setting.changes.iter().copied().collect())
    }
}

/// `goal AND (escape OR demand)`.
fn refine(state: &mut State, goal: Cond, (escape, demand): (Cond, Cond)) -> Option<Cond> {
    let diagram = state.fueled(FUEL);
    let fixed = diagram.implied(goal)?;
    let demand = diagram.given(demand, fixed)?;
    let clause = diagram.or(escape, demand)?;
    diagram.and(goal, clause)
}

/// Where `f` holds whatever the unknown atoms are.
fn certain(state: &mut State, f: Cond) -> Option<Cond> {
    fn walk(state: &mut State, f: Cond, done: &mut FxHashMap<Cond, Cond>) -> Option<Cond> {
        let Some((atom, low, high)) = state.diagram.split(f) else { return Some(f) };
        if let Some(&known) = done.get(&f) {
            return Some(known);
        }
        let (low, high) = (walk(state, low, done)?, walk(state, high, done)?);
        let result = match state.priors[atom.index()] {
            Prior::Unknown => state.diagram.and(low, high)?,
            _ => state.diagram.branch(atom, low, high),
        };
        done.insert(f, result);
        Some(result)
    }
    state.fueled(FUEL);
    walk(state, f, &mut FxHashMap::default())
}

fn definition(state: &State, atom: Atom) -> Option<Cond> {
    match state.priors[atom.index()] {
        Prior::Defined(definition) => Some(definition),
        _ => None,
    }
}

fn holds(state: &State, mut f: Cond, values: &mut Values) -> bool {
    while let Some((atom, low, high)) = state.diagram.split(f) {
        f = if value_of(state, atom, values) { high } else { low };
    }
    f.is_true()
}

/// The value of `f`, if it is the same whatever the unknown atoms are. Those that the path chose
/// to get past a rejection count as chosen.
fn surely(
    state: &State,
    f: Cond,
    chosen: &Values,
    done: &mut FxHashMap<Cond, Option<bool>>,
) -> Option<bool> {
    let Some((atom, low, high)) = state.diagram.split(f) else { return Some(f.is_true()) };
    if let Some(&known) = done.get(&f) {
        return known;
    }
    let value = chosen.get(&atom).copied().or_else(|| match state.priors[atom.index()] {
        Prior::Input { default, .. } => Some(default),
        Prior::Unknown => None,
        Prior::Defined(definition) => surely(state, definition, chosen, done),
    });
    let result = match value {
        Some(value) => surely(state, if value { high } else { low }, chosen, done),
        None => surely(state, low, chosen, done)
            .filter(|&low| surely(state, high, chosen, done) == Some(low)),
    };
    done.insert(f, result);
    result
}

fn value_of(state: &State, atom: Atom, values: &mut Values) -> bool {
    values.get(&atom).copied().unwrap_or_else(|| match state.priors[atom.index()] {
        Prior::Input { default, .. } => default,
        Prior::Unknown => false,
        Prior::Defined(definition) => {
            let value = holds(state, definition, values);
            values.insert(atom, value);
            value
        }
    })
}

/// From the root down. `f` must not be false.
fn cheapest_path(state: &State, mut f: Cond) -> Vec<(Atom, bool)> {
    let mut search =
        Cheapest { state, costs: FxHashMap::default(), defaults: FxHashMap::default() };
    let mut path = Vec::new();
    while let Some((atom, low, high)) = state.diagram.split(f) {
        let value = search.through(atom, true, high) < search.through(atom, false, low);
        path.push((atom, value));
        f = if value { high } else { low };
    }
    path
}

struct Cheapest<'a> {
    state: &'a State,
    costs: FxHashMap<Cond, u32>,
    defaults: FxHashMap<Atom, bool>,
}

impl Cheapest<'_> {
    fn through(&mut self, atom: Atom, value: bool, rest: Cond) -> u32 {
        let step = match self.state.priors[atom.index()] {
            _ if value == value_of(self.state, atom, &mut self.defaults) => 0,
            Prior::Input { cost, .. } => cost,
            Prior::Unknown | Prior::Defined(_) => 1,
        };
        self.cost(rest).saturating_add(step)
    }

    fn cost(&mut self, f: Cond) -> u32 {
        let Some((atom, low, high)) = self.state.diagram.split(f) else {
            return if f.is_true() { 0 } else { u32::MAX };
        };
        self.costs.get(&f).copied().unwrap_or_else(|| {
            let cost = self.through(atom, false, low).min(self.through(atom, true, high));
            self.costs.insert(f, cost);
            cost
        })
    }
}

fn setting(state: &State, values: Values) -> Setting {
    let mut setting = Setting::default();
    for (atom, value) in values {
        if let Prior::Input { default, cost } = state.priors[atom.index()]
            && value != default
        {
            setting.changes.push((atom, value));
            setting.cost += cost;
        }
    }
    setting.changes.sort_unstable();
    setting
}
