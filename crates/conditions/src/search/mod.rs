//! A search for values of the inputs that make conditions hold, which learns from its conflicts.
//!
//! It is a SAT solver that works on the diagram itself. A node's clauses count only while the
//! node is claimed, so a question costs what it touches, however large the diagram has grown. What
//! is learnt holds for every question. A library for plain clauses cannot do that: it gives each
//! node a value.

mod claims;
mod lessons;

use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

pub use self::claims::Claim;
use self::claims::Meaning;
use crate::diagram::{Atom, Cond, Diagram};
use crate::forced::Forced;

/// The search ran out of steps.
pub struct Exhausted;

#[derive(Clone, Copy)]
enum Reason {
    Decision,
    Claims(Claim, Claim),
    Lesson(u32),
}

struct Variable {
    meaning: Meaning,
    /// Its value under the defaults, which is tried first.
    usual: bool,
    level: u32,
    reason: Reason,
    /// Those of recent conflicts are decided first, and then the latest nodes.
    rank: u32,
    /// The last question that met it.
    question: u32,
    /// Whether a goal rests on its value. One that is only implied needs no support.
    needed: bool,
    seen: bool,
}

/// `by` is claimed, so `other` must be if the claim that this waits on fails.
struct Demand {
    waits_on: Claim,
    other: Claim,
    by: Claim,
    /// The one before it that waits on the same claim.
    previous: Option<u32>,
}

#[derive(Default)]
struct Waiting {
    demand: Option<u32>,
    /// The lessons that have the claim among their first two, each with another of its claims.
    lessons: Vec<(u32, Claim)>,
}

#[derive(Default)]
pub struct Search {
    variables: Vec<Variable>,
    claims: FxHashMap<(Cond, bool), Claim>,
    /// By claim.
    holds: Vec<bool>,
    waiting: Vec<Waiting>,
    demands: Vec<Demand>,
    /// The learnt clauses, as ranges of `literals`.
    lessons: Vec<Range<usize>>,
    literals: Vec<Claim>,
    /// The claims that hold, in order, and how many have had their consequences drawn.
    trail: Vec<Claim>,
    propagated: usize,
    /// Those that a goal rests on, and how many have made their demands.
    needed: Vec<Claim>,
    supported: usize,
    /// The lengths of `trail`, `needed` and `demands` at each decision.
    levels: Vec<[usize; 3]>,
    question: u32,
    undecided: BinaryHeap<(u32, u32)>,
    /// How often a conflict has raised a variable's rank.
    promotions: u32,
    /// The inputs that differ from their defaults, and what that costs.
    changed: Vec<Claim>,
    cost: u32,
    /// Where the claim holds, the cost must stay below the bound.
    limit: Option<(Claim, u32)>,
    /// Claims that cannot all hold.
    conflict: Vec<Claim>,
    pub forced: Forced,
    pub steps: usize,
}

impl Search {
    /// Comes before the claims of each question.
    pub fn begin(&mut self) {
        if self.variables.is_empty() {
            let constant = self.add_variable(Meaning::Nothing, true, 0);
            self.assign(constant, Reason::Decision);
        }
        self.question += 1;
    }

    fn add_variable(&mut self, meaning: Meaning, usual: bool, rank: u32) -> Claim {
        let (level, reason, question) = (0, Reason::Decision, self.question);
        let (needed, seen) = (false, false);
        self.variables.push(Variable {
            meaning,
            usual,
            level,
            reason,
            rank,
            question,
            needed,
            seen,
        });
        self.holds.extend([false; 2]);
        self.waiting.resize_with(self.holds.len(), Waiting::default);
        Claim(self.holds.len() as u32 - 2)
    }

    /// A claim under which [`Self::limit_cost`] applies, until it is given to [`Self::retire`].
    pub fn switch(&mut self) -> Claim {
        self.add_variable(Meaning::Nothing, true, 0)
    }

    /// The bound of one switch may only fall, since lessons rest on it.
    pub fn limit_cost(&mut self, switch: Claim, bound: u32) {
        self.limit = Some((switch, bound));
    }

    pub fn retire(&mut self, switch: Claim) {
        self.backtrack(0);
        self.limit = None;
        if !self.holds[(!switch).index()] {
            self.assign(!switch, Reason::Decision);
        }
    }

    /// The atoms that the last solution changes, with their values, and what that costs.
    pub fn solution(&self) -> (Vec<(Atom, bool)>, u32) {
        let change = |claim: &Claim| match self.variables[claim.variable()] {
            Variable { meaning: Meaning::Input { atom, .. }, usual, .. } => Some((atom, !usual)),
            _ => None,
        };
        (self.changed.iter().filter_map(change).collect(), self.cost)
    }

    /// Whether the goals can hold together. Inputs that the search leaves alone keep their defaults.
    pub fn solve(
        &mut self,
        diagram: &Diagram,
        goals: &[Claim],
        last_step: usize,
    ) -> Result<bool, Exhausted> {
        self.backtrack(0);
        self.undecided.clear();
        loop {
            if self.propagate(diagram).is_err() {
                self.learn();
                continue;
            }
            let next = match goals.get(self.levels.len()) {
                Some(&goal) if self.holds[(!goal).index()] => return Ok(false),
                Some(&goal) => goal,
                None => match self.next_decision() {
                    Some(decision) => decision,
                    None => return Ok(true),
                },
            };
            if self.steps > last_step {
                return Err(Exhausted);
            }
            self.levels.push([self.trail.len(), self.needed.len(), self.demands.len()]);
            if !self.holds[next.index()] {
                self.assign(next, Reason::Decision);
            }
            if self.levels.len() <= goals.len() {
                self.need(next);
            }
        }
    }

    fn next_decision(&mut self) -> Option<Claim> {
        loop {
            let claim = Claim(self.undecided.pop()?.1);
            if self.is_open(claim) && self.is_awaited(claim) {
                return Some(claim.equals(self.variables[claim.variable()].usual));
            }
        }
    }

    fn is_open(&self, claim: Claim) -> bool {
        !self.holds[claim.index()] && !self.holds[(!claim).index()]
    }

    fn is_awaited(&self, claim: Claim) -> bool {
        [claim, !claim].iter().any(|side| self.waiting[side.index()].demand.is_some())
    }

    fn schedule(&mut self, claim: Claim) {
        self.undecided.push((self.variables[claim.variable()].rank, claim.0 & !1));
    }

    fn assign(&mut self, claim: Claim, reason: Reason) {
        let variable = &mut self.variables[claim.variable()];
        (variable.level, variable.reason) = (self.levels.len() as u32, reason);
        if let Meaning::Input { cost, .. } = variable.meaning
            && variable.usual != claim.is_positive()
        {
            self.changed.push(claim);
            self.cost += cost;
        }
        self.holds[claim.index()] = true;
        self.trail.push(claim);
        self.steps += 1;
    }

    fn backtrack(&mut self, level: usize) {
        let Some(&[trail, needed, demands]) = self.levels.get(level) else { return };
        self.levels.truncate(level);
        for claim in self.needed.drain(needed..) {
            self.variables[claim.variable()].needed = false;
        }
        for demand in self.demands.drain(demands..).rev() {
            self.waiting[demand.waits_on.index()].demand = demand.previous;
        }
        for index in (trail..self.trail.len()).rev() {
            let claim = self.trail[index];
            self.holds[claim.index()] = false;
            if self.changed.pop_if(|last| *last == claim).is_some()
                && let Meaning::Input { cost, .. } = self.variables[claim.variable()].meaning
            {
                self.cost -= cost;
            }
            if self.is_awaited(claim) {
                self.schedule(claim);
            }
        }
        self.trail.truncate(trail);
        (self.propagated, self.supported) = (trail, needed);
    }

    /// Draws the consequences of the new claims. An error leaves its cause in `conflict`.
    fn propagate(&mut self, diagram: &Diagram) -> Result<(), ()> {
        loop {
            if let Some(&claim) = self.trail.get(self.propagated) {
                self.propagated += 1;
                self.meet_demands(claim)?;
                self.apply_lessons(!claim)?;
            } else if let Some(&claim) = self.needed.get(self.supported) {
                self.supported += 1;
                self.support(diagram, claim)?;
            } else {
                break;
            }
        }
        match self.limit {
            Some((switch, bound)) if self.cost >= bound && self.holds[switch.index()] => {
                self.conflict.clone_from(&self.changed);
                self.conflict.push(switch);
                Err(())
            }
            _ => Ok(()),
        }
    }

    fn meet_demands(&mut self, claim: Claim) -> Result<(), ()> {
        let mut next = self.waiting[(!claim).index()].demand;
        while let Some(index) = next {
            let Demand { other, by, previous, .. } = self.demands[index as usize];
            self.imply(other, by, claim)?;
            next = previous;
        }
        if self.waiting[claim.index()].demand.is_some() {
            self.need(claim);
        }
        Ok(())
    }

    /// What holds before any decision holds under every setting, and needs no support.
    fn need(&mut self, claim: Claim) {
        let variable = &mut self.variables[claim.variable()];
        if variable.level > 0 && !std::mem::replace(&mut variable.needed, true) {
            self.needed.push(claim);
        }
    }

    fn imply(&mut self, claim: Claim, first: Claim, second: Claim) -> Result<(), ()> {
        if self.holds[(!claim).index()] {
            self.conflict.clear();
            self.conflict.extend([!claim, first, second]);
            return Err(());
        }
        if !self.holds[claim.index()] {
            self.assign(claim, Reason::Claims(first, second));
        }
        self.need(claim);
        Ok(())
    }

    /// While `by` is claimed, one of the two must be. The search decides on the first.
    fn demand(&mut self, by: Claim, first: Claim, second: Claim) -> Result<(), ()> {
        for claim in [by, first, second] {
            self.variables[claim.variable()].question = self.question;
        }
        let met = [second, first].into_iter().filter(|claim| self.holds[claim.index()]);
        if let Some(met) = met.max_by_key(|claim| self.variables[claim.variable()].needed) {
            self.need(met);
            return Ok(());
        }
        for (one, other) in [(first, second), (second, first)] {
            if self.holds[(!one).index()] {
                return self.imply(other, by, !one);
            }
        }
        self.schedule(first);
        for (waits_on, other) in [(first, second), (second, first)] {
            let previous = self.waiting[waits_on.index()].demand.replace(self.demands.len() as u32);
            self.demands.push(Demand { waits_on, other, by, previous });
        }
        Ok(())
    }
}
