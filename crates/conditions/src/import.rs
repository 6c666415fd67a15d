//! Carries a condition over from the logic of another analysis.

use rustc_hash::FxHashMap;

use crate::diagram::{Atom, Cond, Prior};
use crate::logic::Logic;

impl Logic {
    /// The condition `f` of the logic `from`, where `meaning` says what its atoms are here. It is
    /// copied node by node, so a condition that both have built alike comes out as the one here.
    pub fn import(
        &self,
        from: &Logic,
        f: Cond,
        done: &mut FxHashMap<Cond, Cond>,
        meaning: &mut impl FnMut(Atom) -> Cond,
    ) -> Cond {
        let Some((atom, low, high)) = from.state.borrow().diagram.split(f) else { return f };
        if let Some(&known) = done.get(&f) {
            return known;
        }
        let [low, high] = [low, high].map(|branch| self.import(from, branch, done, meaning));
        let test = match from.prior(atom) {
            Prior::Defined(definition) => match self.import(from, definition, done, meaning) {
                constant if constant.is_constant() => constant,
                definition => self.state.borrow_mut().name(definition),
            },
            _ => meaning(atom),
        };
        let in_order = {
            let diagram = &mut self.state.borrow_mut().diagram;
            match diagram.split(test) {
                Some((atom, Cond::FALSE, Cond::TRUE))
                    if diagram.top(low, high) < diagram.level(test) =>
                {
                    Some(diagram.branch(atom, low, high))
                }
                _ => None,
            }
        };
        let result = in_order.unwrap_or_else(|| self.select(test, high, low));
        done.insert(f, result);
        result
    }
}
