//! Hard searches for a setting, as clauses for a SAT solver.
//!
//! Each signed node gets a variable that implies it. Inputs are assumed to have their defaults, and
//! the cheapest assumption of each conflict is given up.

use std::cell::Cell;

use batsat::{Callbacks, Lit, Solver, SolverInterface, lbool};
use rustc_hash::FxHashMap;

use crate::diagram::{Atom, Cond};
use crate::logic::{Prior, State};

/// Nodes that one search may encode, and rounds that it may take.
const MAX_NODES: usize = 60_000;
const MAX_ROUNDS: usize = 20_000;

/// The search ran out of budget.
pub struct Exhausted;

/// Counts the rounds of a search.
#[derive(Default)]
struct Budget(Cell<usize>);

impl Callbacks for Budget {
    fn stop(&self) -> bool {
        self.0.replace(self.0.get() + 1) > MAX_ROUNDS
    }
}

#[derive(Default)]
pub struct Clauses {
    solver: Solver<Budget>,
    /// By a condition, and whether it must hold whatever the unknown atoms are.
    nodes: FxHashMap<(Cond, bool), Lit>,
    pending: Vec<(Cond, bool, Lit)>,
    atoms: FxHashMap<Atom, Lit>,
    scratch: Vec<Lit>,
}

impl Clauses {
    /// Demands that `f` holds: `surely`, or else for some value of the unknown atoms.
    pub fn demand(&mut self, state: &State, f: Cond, surely: bool) -> Result<(), Exhausted> {
        let root = self.encode(state, f, surely)?;
        self.add(&[root]);
        Ok(())
    }

    /// Whether no setting has the goal without one of the rejections. It demands nothing, so
    /// that one set of clauses serves many goals.
    pub fn refutes(
        &mut self,
        state: &State,
        goal: Cond,
        rejections: impl Iterator<Item = Cond>,
    ) -> Result<bool, Exhausted> {
        if self.nodes.len() > MAX_NODES / 2 {
            *self = Self::default();
        }
        self.solver.cb_mut().0.set(0);
        let all = rejections.map(|rejected| (!rejected, false)).chain([(goal, true)]);
        let assumptions =
            all.map(|(f, surely)| self.encode(state, f, surely)).collect::<Result<Vec<_>, _>>()?;
        Ok(!self.is_satisfiable(&assumptions)?)
    }

    /// The work done, in propagations. Encoding a node costs about as much as ten.
    pub fn effort(&self) -> usize {
        10 * self.nodes.len() + self.solver.num_propagations() as usize
    }

    /// A literal that implies `f`.
    fn encode(&mut self, state: &State, f: Cond, surely: bool) -> Result<Lit, Exhausted> {
        let root = self.node(f, surely);
        while let Some((f, surely, own)) = self.pending.pop() {
            let Some((atom, low, high)) = state.diagram.split(f) else {
                self.add(&[if f.is_true() { own } else { !own }]);
                continue;
            };
            let [low, high] = [low, high].map(|branch| self.node(branch, surely));
            let [is_true, is_false] = match state.priors[atom.index()] {
                Prior::Defined(definition) => {
                    [definition, !definition].map(|side| self.node(side, surely))
                }
                Prior::Unknown if surely => [self.node(Cond::FALSE, surely); 2],
                _ => [self.atom(state, atom), !self.atom(state, atom)],
            };
            for clause in [[is_true, low], [is_false, high], [low, high]] {
                self.add(&[!own, clause[0], clause[1]]);
            }
            if self.nodes.len() > MAX_NODES {
                return Err(Exhausted);
            }
        }
        Ok(root)
    }

    fn add(&mut self, clause: &[Lit]) {
        self.scratch.clear();
        self.scratch.extend(clause);
        self.solver.add_clause_reuse(&mut self.scratch);
    }

    fn node(&mut self, f: Cond, surely: bool) -> Lit {
        *self.nodes.entry((f, surely)).or_insert_with(|| {
            let own = Lit::new(self.solver.new_var(lbool::FALSE, true), true);
            self.pending.push((f, surely, own));
            own
        })
    }

    fn atom(&mut self, state: &State, atom: Atom) -> Lit {
        let default = matches!(state.priors[atom.index()], Prior::Input { default: true, .. });
        *self
            .atoms
            .entry(atom)
            .or_insert_with(|| Lit::new(self.solver.new_var(lbool::new(default), true), true))
    }

    fn is_satisfiable(&mut self, assumptions: &[Lit]) -> Result<bool, Exhausted> {
        match self.solver.solve_limited(assumptions) {
            answer if answer == lbool::UNDEF => Err(Exhausted),
            answer => Ok(answer == lbool::TRUE),
        }
    }

    /// Values of the atoms that meet every demand, from which no change can be left out.
    pub fn nearest(&mut self, state: &State) -> Result<Option<FxHashMap<Atom, bool>>, Exhausted> {
        if !self.is_satisfiable(&[])? {
            return Ok(None);
        }
        let default = |(&atom, &literal): (&Atom, &Lit)| match state.priors[atom.index()] {
            Prior::Input { default, cost } => {
                Some((cost, atom, if default { literal } else { !literal }))
            }
            _ => None,
        };
        let mut inputs: Vec<_> = self.atoms.iter().filter_map(default).collect();
        inputs.sort_unstable_by_key(|&(cost, atom, _)| {
            (std::cmp::Reverse(cost), std::cmp::Reverse(atom))
        });
        let (mut kept, mut given_up): (Vec<Lit>, _) =
            (inputs.iter().map(|input| input.2).collect(), Vec::new());
        while !self.is_satisfiable(&kept)? {
            let cheapest =
                kept.iter().rposition(|literal| self.solver.unsat_core_contains_var(literal.var()));
            given_up.push(kept.remove(cheapest.ok_or(Exhausted)?));
        }
        let mut values = self.values();
        for literal in given_up.into_iter().rev() {
            kept.push(literal);
            match self.is_satisfiable(&kept)? {
                true => values = self.values(),
                false => kept.truncate(kept.len() - 1),
            }
        }
        Ok(Some(values))
    }

    fn values(&self) -> FxHashMap<Atom, bool> {
        self.atoms
            .iter()
            .map(|(&atom, &literal)| (atom, self.solver.value_lit(literal) == lbool::TRUE))
            .collect()
    }
}
