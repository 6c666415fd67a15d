//! A condition as a formula that people can read.

use rustc_hash::FxHashMap;

use crate::diagram::{Atom, Cond, Diagram, Prior};
use crate::logic::{Logic, State};

/// Past this many literals a formula helps no reader.
const MAX_LITERALS: usize = 200;
const FUEL: u32 = 2_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    Literal(Atom, bool),
    /// True when empty.
    All(Vec<Formula>),
    /// False when empty.
    Any(Vec<Formula>),
}

type Term = Vec<(Atom, bool)>;

impl Logic {
    /// The literals that `f` implies, and an irredundant sum of products for the rest. It has no
    /// defined atom. `None` if it would be too long.
    pub fn formula(&self, f: Cond) -> Option<Formula> {
        self.formula_within(f, &mut { MAX_LITERALS })
    }

    fn formula_within(&self, f: Cond, budget: &mut usize) -> Option<Formula> {
        let (mut common, mut terms) = (Vec::new(), Vec::new());
        {
            let mut state = self.state.borrow_mut();
            let f = state.without_names(f).unwrap_or(f);
            let diagram = state.fueled(FUEL);
            let implied = diagram.implied(f)?;
            let rest = diagram.given(f, implied)?;
            cover(diagram, implied, implied, &mut Vec::new(), &mut common)?;
            cover(diagram, rest, rest, &mut Vec::new(), &mut terms)?;
        }
        let mut product = |term: Term| {
            let literals = term.into_iter().rev().map(|(atom, value)| {
                *budget = budget.checked_sub(1)?;
                match self.prior(atom) {
                    Prior::Defined(inner) => self.formula_within(inner.equals(value), budget),
                    _ => Some(Formula::Literal(atom, value)),
                }
            });
            literals.collect::<Option<Vec<_>>>().map(all)
        };
        let common = product(common.concat())?;
        let mut terms = terms.into_iter().map(product).collect::<Option<Vec<_>>>()?;
        let rest = if terms.len() == 1 { terms.remove(0) } else { Formula::Any(terms) };
        Some(all(vec![common, rest]))
    }
}

impl State {
    /// The same condition over inputs alone, if that is small enough.
    pub fn without_names(&mut self, f: Cond) -> Option<Cond> {
        self.fueled(FUEL);
        without_names(self, f, &mut FxHashMap::default())
    }
}

fn without_names(state: &mut State, f: Cond, done: &mut FxHashMap<Cond, Cond>) -> Option<Cond> {
    let named = state.diagram.sketch(f).has_name();
    let Some((atom, low, high)) = state.diagram.split(f).filter(|_| named) else { return Some(f) };
    if let Some(&known) = done.get(&f) {
        return Some(known);
    }
    let test = match state.diagram.prior(atom) {
        Prior::Defined(definition) => without_names(state, definition, done)?,
        _ => state.diagram.literal(atom),
    };
    let (low, high) = (without_names(state, low, done)?, without_names(state, high, done)?);
    let (low, high) = (state.diagram.and(!test, low)?, state.diagram.and(test, high)?);
    let result = state.diagram.or(low, high)?;
    done.insert(f, result);
    Some(result)
}

fn all(parts: Vec<Formula>) -> Formula {
    let flat = parts.into_iter().flat_map(|part| match part {
        Formula::All(inner) => inner,
        other => vec![other],
    });
    match <[Formula; 1]>::try_from(flat.collect::<Vec<_>>()) {
        Ok([only]) => only,
        Err(parts) => Formula::All(parts),
    }
}

/// Minato and Morreale's cover of some condition between `lower` and `upper`, which it returns.
fn cover(
    diagram: &mut Diagram,
    lower: Cond,
    upper: Cond,
    prefix: &mut Term,
    terms: &mut Vec<Term>,
) -> Option<Cond> {
    if lower.is_false() {
        return Some(lower);
    }
    if upper.is_true() {
        terms.push(prefix.clone());
        return (terms.len() <= MAX_LITERALS).then_some(upper);
    }
    let level = diagram.top(lower, upper);
    let ((l0, l1), (u0, u1)) = (diagram.cofactors(lower, level), diagram.cofactors(upper, level));
    let mut side = |value, lower, upper, other: Cond| {
        let only_here = diagram.and(lower, !other)?;
        prefix.push((Atom(level - 1), value));
        let covered = cover(diagram, only_here, upper, prefix, terms)?;
        prefix.pop();
        Some((covered, diagram.and(lower, !covered)?))
    };
    let ((high, left1), (low, left0)) = (side(true, l1, u1, u0)?, side(false, l0, u0, u1)?);
    let (left, room) = (diagram.or(left0, left1)?, diagram.and(u0, u1)?);
    let shared = cover(diagram, left, room, prefix, terms)?;
    let split = diagram.make(level, low, high);
    diagram.or(split, shared)
}
