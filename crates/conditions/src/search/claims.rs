//! The search's view of the diagram: a variable for each node that it meets.

use std::ops::Not;

use super::Search;
use crate::diagram::{Atom, Cond, Diagram, Prior};

/// That a condition holds, or with the low bit that it does not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Claim(pub(super) u32);

impl Claim {
    pub(super) const TRUE: Self = Self(0);
    pub(super) const FALSE: Self = Self(1);

    pub(super) fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    pub(super) fn variable(self) -> usize {
        self.index() >> 1
    }

    pub(super) fn equals(self, value: bool) -> Self {
        Self(self.0 ^ u32::from(!value))
    }
}

impl Not for Claim {
    type Output = Self;

    fn not(self) -> Self {
        self.equals(false)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// Of a variable that only switches clauses on.
    Nothing,
    Input {
        atom: Atom,
        cost: u32,
    },
    /// A node that has not been claimed yet.
    Unread {
        node: Cond,
        surely: bool,
    },
    /// A node, by its atom and its branches.
    Branch {
        node: Cond,
        test: Claim,
        low: Claim,
        high: Claim,
    },
    /// A node that holds whatever the unknown atoms are. Its negation demands nothing.
    Sure {
        node: Cond,
        opposite: Claim,
        is_true: Claim,
        is_false: Claim,
        low: Claim,
        high: Claim,
    },
}

impl Search {
    /// That `f` holds: `surely`, or else for some value of the unknown atoms.
    pub fn claim(&mut self, diagram: &Diagram, f: Cond, surely: bool) -> Claim {
        let Some((atom, low, high)) = diagram.split(f) else {
            return Claim::TRUE.equals(f.is_true());
        };
        let surely = surely && diagram.sketch(f).has_unknown();
        let is_literal = low.is_constant() && high.is_constant();
        let node = f.equals(surely || !f.is_negated());
        let meaning = match diagram.prior(atom) {
            _ if !is_literal => Meaning::Unread { node, surely },
            Prior::Defined(inner) => {
                return self.claim(diagram, inner.equals(high.is_true()), surely);
            }
            Prior::Unknown if surely => return Claim::FALSE,
            Prior::Unknown => Meaning::Input { atom, cost: 0 },
            Prior::Input { cost, .. } => Meaning::Input { atom, cost },
        };
        let claim = self.claims.get(&(node, surely)).copied().unwrap_or_else(|| {
            let claim = self.add_variable(meaning, diagram.sketch(node).by_default(), node.bits());
            self.claims.insert((node, surely), claim);
            claim
        });
        claim.equals(node == f)
    }

    /// Demands what a claim needs of its node's branches.
    pub(super) fn support(&mut self, diagram: &Diagram, claim: Claim) -> Result<(), ()> {
        let positive = claim.is_positive();
        match self.variables[claim.variable()].meaning {
            Meaning::Unread { node, surely } if positive || !surely => {
                self.variables[claim.variable()].meaning = self.read(diagram, node, surely);
                self.support(diagram, claim)
            }
            Meaning::Branch { node, test, low, high } => {
                self.imply_forced(diagram, claim, node)?;
                self.demand(claim, test, low.equals(positive))?;
                self.demand(claim, !test, high.equals(positive))
            }
            Meaning::Sure { node, opposite, is_true, is_false, low, high } if positive => {
                self.imply(!opposite, claim, claim)?;
                self.imply_forced(diagram, claim, node)?;
                self.demand(claim, is_true, low)?;
                self.demand(claim, is_false, high)?;
                if is_true == !is_false { Ok(()) } else { self.demand(claim, low, high) }
            }
            _ => Ok(()),
        }
    }

    /// What both branches force holds before either is chosen.
    fn imply_forced(&mut self, diagram: &Diagram, claim: Claim, node: Cond) -> Result<(), ()> {
        if diagram.split(node).is_none_or(|(_, low, high)| low.is_constant() || high.is_constant())
        {
            return Ok(());
        }
        let forced = self.forced.by(diagram, node.equals(claim.is_positive()));
        forced.unwrap_or(&[Cond::FALSE]).to_vec().into_iter().try_for_each(|literal| {
            let literal = self.claim(diagram, literal, false);
            self.imply(literal, claim, claim)
        })
    }

    fn read(&mut self, diagram: &Diagram, node: Cond, surely: bool) -> Meaning {
        let Some((atom, low, high)) = diagram.split(node) else { return Meaning::Nothing };
        let test = diagram.literal(atom);
        let [is_true, low, high] = [test, low, high].map(|f| self.claim(diagram, f, surely));
        if !surely {
            return Meaning::Branch { node, test: is_true, low, high };
        }
        let [opposite, is_false] = [!node, !test].map(|f| self.claim(diagram, f, true));
        Meaning::Sure { node, opposite, is_true, is_false, low, high }
    }
}
