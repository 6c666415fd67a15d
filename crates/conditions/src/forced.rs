//! The values of inputs that a condition forces, seen through names.
//!
//! A name hides from the diagram that, say, all of its settings have one option on. Knowing that
//! again ends many dead branches, and spares the search most of its conflicts.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::diagram::{Cond, Diagram, Prior};

/// Any part of a set is true too, so these bound only memory and the stack.
const MAX_LITERALS: usize = 128;
const MAX_DEPTH: usize = 512;

/// Literals, sorted so that the two of one input lie side by side.
type Set = Range<u32>;

#[derive(Default)]
pub struct Forced {
    literals: Vec<Cond>,
    /// `None` for a condition that forces both values of an input.
    known: FxHashMap<Cond, Option<Set>>,
}

impl Forced {
    /// Literals that hold wherever `f` does, or `None` if it is seen never to hold.
    pub fn by(&mut self, diagram: &Diagram, f: Cond) -> Option<&[Cond]> {
        let set = self.set(diagram, f, 0)?;
        Some(self.slice(&set))
    }

    /// Whether the two force different values of an input.
    pub fn clash(&mut self, diagram: &Diagram, f: Cond, g: Cond) -> bool {
        self.set(diagram, f, 0).zip(self.set(diagram, g, 0)).is_none_or(|(left, right)| {
            self.slice(&left).iter().any(|&literal| self.has(&right, !literal))
        })
    }

    fn set(&mut self, diagram: &Diagram, f: Cond, depth: usize) -> Option<Set> {
        let Some((atom, low, high)) = diagram.split(f).filter(|_| depth < MAX_DEPTH) else {
            return (!f.is_false()).then_some(0..0);
        };
        if let Some(known) = self.known.get(&f) {
            return known.clone();
        }
        let test = diagram.literal(atom);
        let branch = |this: &mut Self, test, rest| {
            let (rest, test) =
                (this.set(diagram, rest, depth + 1)?, this.set(diagram, test, depth + 1)?);
            this.union(rest, test)
        };
        let set = match diagram.prior(atom) {
            _ if f.index() != test.index() => match branch(self, !test, low) {
                None => branch(self, test, high),
                Some(low) if low.is_empty() => Some(low),
                Some(low) => Some(match branch(self, test, high) {
                    Some(high) => self.intersection(low, high),
                    None => low,
                }),
            },
            Prior::Defined(inner) => self.set(diagram, inner.equals(f == test), depth + 1),
            _ => Some(self.add(&[f])),
        };
        self.known.insert(f, set.clone());
        set
    }

    fn union(&mut self, left: Set, right: Set) -> Option<Set> {
        if left.is_empty() || right.is_empty() {
            return Some(if left.is_empty() { right } else { left });
        }
        let mut all = [self.slice(&left), self.slice(&right)].concat();
        all.sort();
        all.dedup();
        all.windows(2).all(|pair| pair[0] != !pair[1]).then(|| self.add(&all))
    }

    fn intersection(&mut self, left: Set, right: Set) -> Set {
        let mut shared = self.slice(&left).to_vec();
        shared.retain(|&literal| self.has(&right, literal));
        if shared.len() == left.len() { left } else { self.add(&shared) }
    }

    fn has(&self, set: &Set, literal: Cond) -> bool {
        self.slice(set).binary_search(&literal).is_ok()
    }

    fn slice(&self, set: &Set) -> &[Cond] {
        &self.literals[set.start as usize..set.end as usize]
    }

    fn add(&mut self, literals: &[Cond]) -> Set {
        let start = self.literals.len() as u32;
        self.literals.extend(literals.iter().take(MAX_LITERALS));
        start..self.literals.len() as u32
    }
}
