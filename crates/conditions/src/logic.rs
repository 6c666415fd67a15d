//! Operations that always answer: past the budget, an operand gets a name.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagram::{Atom, Cond, Diagram};

/// Steps for one operation. Real projects need millions of nodes without such a bound.
const FUEL: u32 = 400;
/// How many of its implied literals a named condition may keep in view.
const MAX_KEPT_LITERALS: u32 = 32;

/// What is assumed of an atom when a setting is searched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prior {
    /// Takes its default, unless changing it is worth the cost.
    Input { default: bool, cost: u32 },
    /// Cannot be chosen, so a goal must hold for both of its values.
    Unknown,
    /// Equals a condition over earlier atoms.
    Defined(Cond),
}

/// Owns the conditions of one analysis.
#[derive(Default)]
pub struct Logic {
    pub(crate) state: RefCell<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub diagram: Diagram,
    pub priors: Vec<Prior>,
    /// By the condition that is not negated.
    names: FxHashMap<Cond, Name>,
}

#[derive(Clone, Copy)]
struct Name {
    bare: Cond,
    /// With the literals that the condition implies, which keeps most later tests decidable.
    with_literals: Cond,
}

impl Logic {
    /// A new atom, and the condition that it is true.
    pub fn atom(&self, prior: Prior) -> (Atom, Cond) {
        self.state.borrow_mut().atom(prior)
    }

    pub fn prior(&self, atom: Atom) -> Prior {
        self.state.borrow().priors[atom.index()]
    }

    /// Where an input has its default.
    pub fn at_default(&self, atom: Atom) -> Cond {
        match self.prior(atom) {
            Prior::Input { default, .. } => self.state.borrow_mut().literal(atom).equals(default),
            Prior::Unknown | Prior::Defined(_) => Cond::TRUE,
        }
    }

    pub fn node_count(&self) -> usize {
        self.state.borrow().diagram.len()
    }

    #[inline]
    pub fn and(&self, f: Cond, g: Cond) -> Cond {
        match (f.min(g), f.max(g)) {
            (Cond::TRUE, other) => other,
            (Cond::FALSE, _) => Cond::FALSE,
            _ => self.state.borrow_mut().and(f, g),
        }
    }

    #[inline]
    pub fn or(&self, f: Cond, g: Cond) -> Cond {
        !self.and(!f, !g)
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Cond>) -> Cond {
        conditions.into_iter().fold(Cond::TRUE, |all, next| self.and(all, next))
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = Cond>) -> Cond {
        conditions.into_iter().fold(Cond::FALSE, |any, next| self.or(any, next))
    }

    /// `then` where `test` holds, and `otherwise` elsewhere.
    pub fn select(&self, test: Cond, then: Cond, otherwise: Cond) -> Cond {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Cond::TRUE, _) => self.or(test, otherwise),
            (_, Cond::TRUE) => self.or(!test, then),
            _ => self.or(self.and(test, then), self.and(!test, otherwise)),
        }
    }

    /// Whether the two are seen never to hold together. Only the solver is sure of a no.
    pub fn disjoint(&self, f: Cond, g: Cond) -> bool {
        self.state.borrow_mut().disjoint(f, g)
    }

    /// Whether `f` is seen to imply `g`. Only the solver is sure of a no.
    pub fn implies(&self, f: Cond, g: Cond) -> bool {
        self.disjoint(f, !g)
    }

    /// `f`, as simple as it gets when only the settings of `care` matter.
    #[inline]
    pub fn given(&self, f: Cond, care: Cond) -> Cond {
        if f.is_constant() || care.is_constant() {
            f
        } else {
            self.state.borrow_mut().given(f, care)
        }
    }

    /// The atoms that `f` depends on, looking through definitions, oldest first.
    pub fn support(&self, f: Cond) -> Vec<Atom> {
        let state = self.state.borrow();
        let (mut atoms, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![f]);
        while let Some(f) = pending.pop() {
            if let Some((atom, low, high)) = state.diagram.split(f)
                && seen.insert(f)
            {
                pending.extend([low, high]);
                match state.priors[atom.index()] {
                    Prior::Defined(definition) => pending.push(definition),
                    _ => atoms.push(atom),
                }
            }
        }
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    /// `f` with the atoms for which `value` gives one replaced by it.
    pub fn substitute(&self, f: Cond, value: &impl Fn(Atom) -> Option<bool>) -> Cond {
        self.rebuild(f, &mut FxHashMap::default(), &|atom, low, high| {
            value(atom).map(|value| if value { high } else { low })
        })
    }

    /// Where some choice of the atoms that `free` picks makes `f` hold.
    pub fn exists(&self, f: Cond, free: &impl Fn(Atom) -> bool) -> Cond {
        self.rebuild(f, &mut FxHashMap::default(), &|atom, low, high| {
            free(atom).then(|| self.or(low, high))
        })
    }

    fn rebuild(
        &self,
        f: Cond,
        done: &mut FxHashMap<Cond, Cond>,
        replace: &impl Fn(Atom, Cond, Cond) -> Option<Cond>,
    ) -> Cond {
        let Some((atom, low, high)) = self.state.borrow().diagram.split(f) else { return f };
        if let Some(&known) = done.get(&f) {
            return known;
        }
        let (low, high) = (self.rebuild(low, done, replace), self.rebuild(high, done, replace));
        let result = match self.prior(atom) {
            Prior::Defined(inner) => self.select(self.rebuild(inner, done, replace), high, low),
            _ => replace(atom, low, high).unwrap_or_else(|| {
                let test = self.state.borrow_mut().literal(atom);
                self.select(test, high, low)
            }),
        };
        done.insert(f, result);
        result
    }
}

impl State {
    fn atom(&mut self, prior: Prior) -> (Atom, Cond) {
        let atom = Atom(self.priors.len() as u32);
        self.priors.push(prior);
        (atom, self.literal(atom))
    }

    pub fn literal(&mut self, atom: Atom) -> Cond {
        self.diagram.branch(atom, Cond::FALSE, Cond::TRUE)
    }

    pub fn fueled(&mut self, fuel: u32) -> &mut Diagram {
        self.diagram.fuel = fuel;
        &mut self.diagram
    }

    fn and(&mut self, f: Cond, g: Cond) -> Cond {
        self.fueled(FUEL).and(f, g).unwrap_or_else(|| {
            let result = self.and_by_name(f, g);
            self.diagram.remember_and(f, g, result);
            result
        })
    }

    #[cold]
    fn and_by_name(&mut self, f: Cond, g: Cond) -> Cond {
        let (small, large) =
            if self.diagram.weight(f) < self.diagram.weight(g) { (f, g) } else { (g, f) };
        let large = self.name(large);
        if let Some(result) = self.fueled(FUEL).and(small, large.with_literals) {
            return result;
        }
        let small = self.name(small);
        let both = self.fueled(FUEL).and(small.with_literals, large.with_literals);
        both.or_else(|| self.fueled(u32::MAX).and(small.bare, large.bare)).unwrap_or(Cond::FALSE)
    }

    fn known_name(&self, f: Cond) -> Option<Name> {
        let positive = !f.is_negated();
        let Name { bare, with_literals } = *self.names.get(&f.equals(positive))?;
        Some(Name { bare: bare.equals(positive), with_literals: with_literals.equals(positive) })
    }

    fn name(&mut self, f: Cond) -> Name {
        if let Some(name) = self.known_name(f) {
            return name;
        }
        let plain = f.equals(!f.is_negated());
        let (atom, bare) = self.atom(Prior::Defined(plain));
        let mut literals = |f| {
            let implied = self.fueled(8 * FUEL).implied(f);
            implied
                .filter(|&all| self.diagram.weight(all) <= MAX_KEPT_LITERALS)
                .unwrap_or(Cond::TRUE)
        };
        // At most one of a condition and its negation implies anything.
        let with_literals = match (literals(plain), literals(!plain)) {
            (Cond::TRUE, implied) => !self.diagram.branch(atom, implied, Cond::FALSE),
            (implied, _) => self.diagram.branch(atom, Cond::FALSE, implied),
        };
        self.names.insert(plain, Name { bare, with_literals });
        self.name(f)
    }

    fn disjoint(&mut self, f: Cond, g: Cond) -> bool {
        let mut seen = |f, g| self.fueled(FUEL).disjoint(f, g) == Some(true);
        seen(f, g)
            || [(f, g), (g, f)].into_iter().any(|(named, other)| {
                let name = self.known_name(named);
                name.is_some_and(|name| self.fueled(FUEL).disjoint(name.bare, other) == Some(true))
            })
    }

    fn given(&mut self, f: Cond, care: Cond) -> Cond {
        let simpler = self.fueled(FUEL).given(f, care);
        if let Some(simpler) = simpler
            && (simpler.is_constant() || self.names.is_empty())
        {
            return if self.diagram.weight(simpler) <= self.diagram.weight(f) {
                simpler
            } else {
                f
            };
        }
        if simpler.is_none() || self.known_name(f).is_some() {
            if self.disjoint(f, care) {
                return Cond::FALSE;
            } else if self.disjoint(!f, care) {
                return Cond::TRUE;
            }
        }
        simpler
            .filter(|&simpler| self.diagram.weight(simpler) <= self.diagram.weight(f))
            .unwrap_or(f)
    }
}
