//! The values of inputs that a condition forces, seen through names.
//!
//! A name hides from the diagram that, say, all of its settings have one option on. Knowing that
//! again ends many dead branches, and spares the search most of its conflicts.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::diagram::{Cond, Diagram, Prior};

/// Any part of a set is true too, so these bound only memory and the stack.
const MAX_LITERALS: usize = 64;
const MAX_DEPTH: usize = 512;

/// The index of a set of literals.
#[derive(Clone, Copy, PartialEq)]
struct Set(u32);

impl Set {
    const EMPTY: Self = Self(0);
    /// Of a condition that is seen never to hold.
    const CONTRADICTORY: Self = Self(u32::MAX);
    const NOT_WORKED_OUT: Self = Self(u32::MAX - 1);
}

pub struct Forced {
    /// Each is sorted, so that the two literals of one input lie side by side.
    sets: IndexSet<Box<[Cond]>, FxBuildHasher>,
    /// By the bits of a condition.
    known: Vec<Set>,
    scratch: [Vec<Cond>; 2],
}

impl Default for Forced {
    fn default() -> Self {
        Self {
            sets: [Box::default()].into_iter().collect(),
            known: Vec::new(),
            scratch: Default::default(),
        }
    }
}

impl Forced {
    /// Literals that hold wherever `f` does, or `None` if it is seen never to hold.
    pub fn by(&mut self, diagram: &Diagram, f: Cond) -> Option<&[Cond]> {
        let set = self.set(diagram, f, 0);
        self.literals(set)
    }

    /// Whether the two force different values of an input.
    pub fn clash(&mut self, diagram: &Diagram, f: Cond, g: Cond) -> bool {
        let sets = [f, g].map(|side| self.set(diagram, side, 0));
        let mut all = std::mem::take(&mut self.scratch[0]);
        let agree = self.unite(sets, &mut all);
        self.scratch[0] = all;
        !agree
    }

    fn literals(&self, set: Set) -> Option<&[Cond]> {
        self.sets.get_index(set.0 as usize).map(|literals| &**literals)
    }

    fn set(&mut self, diagram: &Diagram, f: Cond, depth: usize) -> Set {
        let Some((atom, low, high)) = diagram.split(f).filter(|_| depth < MAX_DEPTH) else {
            return if f.is_false() { Set::CONTRADICTORY } else { Set::EMPTY };
        };
        let slot = f.bits() as usize;
        self.known.resize(self.known.len().max(slot + 1), Set::NOT_WORKED_OUT);
        if self.known[slot] == Set::NOT_WORKED_OUT {
            let test = diagram.literal(atom);
            self.known[slot] = match diagram.prior(atom) {
                _ if f.index() != test.index() => {
                    self.of_branches(diagram, test, [low, high], depth)
                }
                Prior::Defined(inner) => self.set(diagram, inner.equals(f == test), depth + 1),
                _ => self.add(&[f]),
            };
        }
        self.known[slot]
    }

    /// What both branches force, each with its value of the test.
    fn of_branches(
        &mut self,
        diagram: &Diagram,
        test: Cond,
        [low, high]: [Cond; 2],
        depth: usize,
    ) -> Set {
        let mut branch = |test, rest| match self.set(diagram, rest, depth + 1) {
            Set::CONTRADICTORY => None,
            rest => Some([rest, self.set(diagram, test, depth + 1)]),
        };
        let low = branch(!test, low);
        if low == Some([Set::EMPTY; 2]) {
            return Set::EMPTY;
        }
        let sides = [low, branch(test, high)];
        let [mut shared, mut other] = std::mem::take(&mut self.scratch);
        let holds = |side: usize, all| sides[side].is_some_and(|it| self.unite(it, all));
        let set = match (holds(0, &mut shared), holds(1, &mut other)) {
            (false, false) => Set::CONTRADICTORY,
            (true, false) => self.add(&shared),
            (false, true) => self.add(&other),
            (true, true) => {
                let mut others = other.iter().peekable();
                shared.retain(|literal| {
                    while others.next_if(|&other| other < literal).is_some() {}
                    others.peek() == Some(&literal)
                });
                self.add(&shared)
            }
        };
        self.scratch = [shared, other];
        set
    }

    /// Fills `all` with the literals of both sets. Returns false if they contradict each other.
    fn unite(&self, sets: [Set; 2], all: &mut Vec<Cond>) -> bool {
        let [Some(mut left), Some(mut right)] = sets.map(|set| self.literals(set)) else {
            return false;
        };
        all.clear();
        while let (Some(&first), Some(&second)) = (left.first(), right.first()) {
            if first == !second {
                return false;
            }
            all.push(first.min(second));
            (left, right) =
                (&left[usize::from(first <= second)..], &right[usize::from(second <= first)..]);
        }
        all.extend_from_slice(if left.is_empty() { right } else { left });
        true
    }

    fn add(&mut self, literals: &[Cond]) -> Set {
        let literals = &literals[..literals.len().min(MAX_LITERALS)];
        let known = if literals.is_empty() { Some(0) } else { self.sets.get_index_of(literals) };
        Set(known.unwrap_or_else(|| self.sets.insert_full(literals.into()).0) as u32)
    }
}
