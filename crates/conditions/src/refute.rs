//! Shows that two conditions never hold together, looking through names and making no node.
//!
//! The search splits a set of conjuncts on its latest atom. Where that atom is a name, its
//! definition joins the set.

use crate::diagram::{Atom, Cond, Diagram, Prior, noise};

/// Splits for one question. Past them, the answer is that it cannot be shown.
const SPLITS: u32 = 8;
const REMEMBERED: usize = 1 << 12;

#[derive(Default)]
pub struct Refuter {
    /// The set of each open split, one after another.
    sets: Vec<Cond>,
    /// Hashes of sets that were refuted.
    refuted: Vec<u64>,
    fuel: u32,
}

impl Refuter {
    pub fn refute(&mut self, diagram: &Diagram, f: Cond, g: Cond) -> bool {
        self.sets.clear();
        self.sets.extend([f, g]);
        self.fuel = SPLITS;
        self.refute_from(diagram, 0)
    }

    /// Whether the conjuncts from `start` on contradict each other.
    fn refute_from(&mut self, diagram: &Diagram, start: usize) -> bool {
        let (mut once, mut twice) = (0, 0);
        for &f in &self.sets[start..] {
            let support = diagram.sketch(f).inputs();
            twice |= once & support;
            once |= support;
        }
        // A conjunct that shares no input with another cannot take part in a contradiction.
        let (mut end, mut level, mut samples, mut key) = (start, 0, !0u64, 0u64);
        for index in start..self.sets.len() {
            let f = self.sets[index];
            let sketch = diagram.sketch(f);
            if sketch.inputs() & twice != 0 {
                self.sets[end] = f;
                (end, level, samples) =
                    (end + 1, level.max(diagram.level(f)), samples & sketch.samples);
                key = key.wrapping_add(noise(f.bits().into()));
            }
        }
        let slot = (key >> 32) as usize % REMEMBERED;
        if samples != 0 || self.refuted.get(slot) == Some(&key) {
            return samples == 0;
        }
        if self.fuel == 0 {
            return false;
        }
        self.fuel -= 1;
        let refuted = [true, false].into_iter().all(|value| {
            self.sets.truncate(end);
            let side = |(low, high)| if value { high } else { low };
            let meaning = match diagram.prior(Atom(level - 1)) {
                Prior::Defined(definition) => definition.equals(value),
                _ => Cond::TRUE,
            };
            (start..end)
                .any(|index| self.add(end, side(diagram.cofactors(self.sets[index], level))))
                || self.add(end, meaning)
                || self.refute_from(diagram, end)
        });
        if refuted {
            self.refuted.resize(REMEMBERED, 0);
            self.refuted[slot] = key;
        }
        refuted
    }

    /// Adds a conjunct to the set from `start` on, and returns whether it plainly contradicts it.
    fn add(&mut self, start: usize, f: Cond) -> bool {
        let set = &self.sets[start..];
        let contradicts = f.is_false() || set.contains(&!f);
        if !f.is_constant() && !set.contains(&f) {
            self.sets.push(f);
        }
        contradicts
    }
}
