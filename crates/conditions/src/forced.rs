//! The values of inputs that a condition forces, seen through names.
//!
//! A name hides from the diagram that, say, all of its settings have one option on. Knowing that
//! again ends many dead branches, and spares the search most of its conflicts.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::diagram::{Cond, Diagram, Prior};

/// Any part of a set is true too, so these bound only memory and the stack.
const MAX_LITERALS: usize = 64;
const MAX_DEPTH: usize = 512;

/// Sorted, so that the two literals of one input lie side by side.
type Literals = SmallVec<[Cond; 32]>;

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
    sets: IndexSet<Box<[Cond]>, FxBuildHasher>,
    /// By the bits of a condition.
    known: Vec<Set>,
}

impl Default for Forced {
    fn default() -> Self {
        Self { sets: [Box::default()].into_iter().collect(), known: Vec::new() }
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
        let [left, right] = [f, g].map(|side| self.set(diagram, side, 0));
        self.union(left, right).is_none()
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
        let mut branch = |test, rest: Cond| {
            let rest =
                Some(self.set(diagram, rest, depth + 1)).filter(|&it| it != Set::CONTRADICTORY)?;
            let test = self.set(diagram, test, depth + 1);
            self.union(rest, test)
        };
        let low = branch(!test, low);
        if low.as_ref().is_some_and(|low| low.is_empty()) {
            return Set::EMPTY;
        }
        let shared = match (low, branch(test, high)) {
            (Some(mut low), Some(high)) => {
                low.retain(|literal| high.binary_search(literal).is_ok());
                Some(low)
            }
            (low, high) => low.or(high),
        };
        shared.map_or(Set::CONTRADICTORY, |literals| self.add(&literals))
    }

    fn union(&self, left: Set, right: Set) -> Option<Literals> {
        let (mut left, mut right) = (self.literals(left)?, self.literals(right)?);
        let mut all = Literals::new();
        while let (Some(&first), Some(&second)) = (left.first(), right.first()) {
            if first == !second {
                return None;
            }
            all.push(first.min(second));
            (left, right) =
                (&left[usize::from(first <= second)..], &right[usize::from(second <= first)..]);
        }
        all.extend_from_slice(left);
        all.extend_from_slice(right);
        Some(all)
    }

    fn add(&mut self, literals: &[Cond]) -> Set {
        let literals = &literals[..literals.len().min(MAX_LITERALS)];
        let known = if literals.is_empty() { Some(0) } else { self.sets.get_index_of(literals) };
        Set(known.unwrap_or_else(|| self.sets.insert_full(literals.into()).0) as u32)
    }
}
