//! Operations that always answer: past the budget, an operand gets a name.

use std::cell::RefCell;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::diagram::{Atom, Cond, Diagram, Operation, Prior};
use crate::search::Search;

/// An operand of more nodes than this gets a name, which keeps each operation cheap.
const MAX_WEIGHT: u32 = 40;
/// The same, while neither operand has a name in it and the diagram is exact.
const MAX_EXACT_WEIGHT: u32 = 1000;
/// Steps for one operation on operands that are not named.
const FUEL: u32 = 200;
/// Steps of the search for showing that a branch is dead, and for all branches together.
const PRUNING_STEPS: usize = 64;
const PRUNING_STEPS_IN_ALL: usize = 10_000_000;

/// Owns the conditions of one analysis.
#[derive(Default)]
pub struct Logic {
    pub(crate) state: RefCell<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub diagram: Diagram,
    /// The atom that stands for each condition that is not negated.
    names: FxHashMap<Cond, Cond>,
    pub search: Search,
}

impl Logic {
    /// A new atom, and the condition that it is true.
    pub fn atom(&self, prior: Prior) -> (Atom, Cond) {
        let diagram = &mut self.state.borrow_mut().diagram;
        let atom = diagram.add_atom(prior);
        (atom, diagram.literal(atom))
    }

    pub fn prior(&self, atom: Atom) -> Prior {
        self.state.borrow().diagram.prior(atom)
    }

    /// Where an input has its default.
    pub fn at_default(&self, atom: Atom) -> Cond {
        match self.prior(atom) {
            Prior::Input { default, .. } => {
                self.state.borrow().diagram.literal(atom).equals(default)
            }
            Prior::Unknown | Prior::Defined(_) => Cond::TRUE,
        }
    }

    /// Whether it has no name in it, so that every test of it is exact.
    pub fn is_exact(&self, f: Cond) -> bool {
        !self.state.borrow().diagram.sketch(f).has_name()
    }

    /// Whether it depends on an unknown atom, through names too.
    pub fn has_unknown(&self, f: Cond) -> bool {
        self.state.borrow().diagram.sketch(f).has_unknown()
    }

    /// The steps that all operations have taken so far.
    pub fn work(&self) -> usize {
        self.state.borrow().diagram.spent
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
    #[inline]
    pub fn disjoint(&self, f: Cond, g: Cond) -> bool {
        f == !g || self.state.borrow_mut().disjoint(f, g)
    }

    /// `f`, or false if a short search shows that no setting has it.
    #[inline]
    pub fn pruned(&self, f: Cond) -> Cond {
        if f.is_constant() { f } else { self.state.borrow_mut().pruned(f) }
    }

    /// Whether `f` is seen to imply `g`. Only the solver is sure of a no.
    #[inline]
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

    /// The atoms that `f` depends on, looking through names, in no order and each once.
    pub fn inputs(&self, f: Cond) -> impl Iterator<Item = Atom> {
        // Nodes are made after their parts, so none of these is later than `f`.
        let (mut seen, mut pending) = (FixedBitSet::with_capacity(f.index() + 1), vec![f]);
        std::iter::from_fn(move || {
            let diagram = &self.state.borrow().diagram;
            loop {
                let f = pending.pop()?;
                let split = diagram.split(f).filter(|_| !seen.put(f.index()));
                let Some((atom, low, high)) = split else { continue };
                match diagram.prior(atom) {
                    Prior::Defined(definition) => pending.extend([definition, low, high]),
                    _ if low.is_constant() && high.is_constant() => return Some(atom),
                    _ => pending.extend([low, high, diagram.literal(atom)]),
                }
            }
        })
    }

    /// The same, oldest first.
    pub fn support(&self, f: Cond) -> Vec<Atom> {
        let mut atoms: Vec<Atom> = self.inputs(f).collect();
        atoms.sort_unstable();
        atoms
    }

    /// `f` with the atoms for which `value` gives one replaced by it.
    pub fn substitute(&self, f: Cond, value: &impl Fn(Atom) -> Option<bool>) -> Cond {
        self.rebuild(f, &mut FxHashMap::default(), &|atom, low, high| {
            value(atom).map(|value| if value { high } else { low })
        })
    }

    /// Where some choice of the atoms that `free` picks makes `f` hold. If that is too costly to
    /// work out, everywhere.
    pub fn exists(&self, f: Cond, free: &impl Fn(Atom) -> bool) -> Cond {
        let Some(f) = self.state.borrow_mut().without_names(f) else { return Cond::TRUE };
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
        let changed = match self.prior(atom) {
            Prior::Defined(inner) => Some(self.rebuild(inner, done, replace))
                .filter(|&new| new != inner)
                .map(|new| self.select(new, high, low)),
            _ => replace(atom, low, high),
        };
        let result = changed.unwrap_or_else(|| {
            let state = &mut *self.state.borrow_mut();
            let test = state.diagram.literal(atom);
            if state.diagram.top(low, high) < state.diagram.level(test) {
                return state.diagram.branch(atom, low, high);
            }
            let (high, low) = (state.and(test, high), state.and(!test, low));
            !state.and(!high, !low)
        });
        done.insert(f, result);
        result
    }
}

impl State {
    pub fn fueled(&mut self, fuel: u32) -> &mut Diagram {
        self.diagram.fuel = fuel;
        &mut self.diagram
    }

    /// Whether the diagram alone says all there is to say of the two, and cheaply.
    fn are_plain(&self, f: Cond, g: Cond) -> bool {
        let named = self.diagram.sketch(f).has_name() || self.diagram.sketch(g).has_name();
        !named && self.diagram.weight(f).max(self.diagram.weight(g)) <= MAX_EXACT_WEIGHT
    }

    fn and(&mut self, f: Cond, g: Cond) -> Cond {
        let (f, g) = (f.min(g), f.max(g));
        if f.is_constant() || f == g || f == !g {
            return if f.is_true() || f == g { g } else { Cond::FALSE };
        }
        if let Some(known) = self.diagram.recall(Operation::NamedAnd, f, g) {
            return known;
        }
        let exact = self.are_plain(f, g).then(|| self.fueled(FUEL).and(f, g)).flatten();
        let result = match exact {
            Some(exact) => exact,
            _ if self.disjoint(f, g) => Cond::FALSE,
            _ => {
                let [f, g] = [f, g].map(|operand| {
                    if self.diagram.weight(operand) > MAX_WEIGHT {
                        self.name(operand)
                    } else {
                        operand
                    }
                });
                self.product(f, g)
            }
        };
        self.diagram.remember(Operation::NamedAnd, f, g, result)
    }

    /// For operands that are small, so that it always ends soon.
    fn product(&mut self, f: Cond, g: Cond) -> Cond {
        self.fueled(u32::MAX).and(f, g).unwrap_or(Cond::FALSE)
    }

    fn known_name(&self, f: Cond) -> Option<Cond> {
        let positive = !f.is_negated();
        Some(self.names.get(&f.equals(positive))?.equals(positive))
    }

    pub fn name(&mut self, f: Cond) -> Cond {
        self.known_name(f).unwrap_or_else(|| {
            let positive = !f.is_negated();
            let atom = self.diagram.add_atom(Prior::Defined(f.equals(positive)));
            let name = self.diagram.literal(atom);
            self.names.insert(f.equals(positive), name);
            name.equals(positive)
        })
    }

    #[inline]
    fn disjoint(&mut self, f: Cond, g: Cond) -> bool {
        let (f, g) = (f.min(g), f.max(g));
        if f.is_constant() || f == g || f == !g {
            return f.is_false() || g.is_false() || f == !g;
        }
        let (left, right) = (self.diagram.sketch(f), self.diagram.sketch(g));
        if left.samples & right.samples != 0 || left.inputs() & right.inputs() == 0 {
            return false;
        }
        let known = self.diagram.recall(Operation::Disjoint, f, g).unwrap_or_else(|| {
            let named = [f, g].map(|side| self.known_name(side).unwrap_or(side));
            let refuted = match self.fueled(FUEL).disjoint(f, g) {
                Some(exact) if exact || !(left.has_name() || right.has_name()) => exact,
                _ if self.search.forced.clash(&self.diagram, f, g) => true,
                _ => [(named[0], g), (f, named[1])].into_iter().any(|pair| {
                    pair != (f, g) && self.fueled(FUEL).disjoint(pair.0, pair.1) == Some(true)
                }),
            };
            self.diagram.remember(Operation::Disjoint, f, g, refuted.into())
        });
        known.is_true()
    }

    fn pruned(&mut self, f: Cond) -> Cond {
        let Self { diagram, search, .. } = self;
        let sketch = diagram.sketch(f);
        if sketch.samples != 0 || !sketch.has_name() || search.steps > PRUNING_STEPS_IN_ALL {
            return f;
        }
        diagram.recall(Operation::Pruned, f, f).unwrap_or_else(|| {
            let is_dead = search.forced.by(diagram, f).is_none() || {
                search.begin();
                let goal = search.claim(diagram, f, false);
                matches!(search.solve(diagram, &[goal], search.steps + PRUNING_STEPS), Ok(false))
            };
            diagram.remember(Operation::Pruned, f, f, if is_dead { Cond::FALSE } else { f })
        })
    }

    fn given(&mut self, f: Cond, care: Cond) -> Cond {
        if f == care || f == !care {
            return (f == care).into();
        }
        if self.diagram.sketch(f).inputs() & self.diagram.sketch(care).inputs() == 0 {
            return f;
        }
        if let Some(known) = self.diagram.recall(Operation::NamedGiven, f, care) {
            return known;
        }
        let result = match () {
            _ if self.disjoint(f, care) => Cond::FALSE,
            _ if self.disjoint(!f, care) => Cond::TRUE,
            _ if self.diagram.weight(f) == 1 || self.diagram.weight(f) > MAX_EXACT_WEIGHT => f,
            _ => {
                let named = self.known_name(care).map_or(f, |name| self.restrict(f, name));
                let simpler = self.restrict(named, care);
                let hidden = self.hidden_in(care, simpler);
                self.restrict(simpler, hidden)
            }
        };
        self.diagram.remember(Operation::NamedGiven, f, care, result)
    }

    /// What `care` forces of the inputs of `f`, if it has names that may hide that.
    fn hidden_in(&mut self, care: Cond, f: Cond) -> Cond {
        let Self { diagram, search, .. } = self;
        if f.is_constant() || !diagram.sketch(care).has_name() {
            return Cond::TRUE;
        }
        let (inputs, mut all) = (diagram.sketch(f).inputs(), Cond::TRUE);
        // Each literal is later than the last, and so adds one node.
        for &literal in search.forced.by(diagram, care).unwrap_or_default() {
            if diagram.sketch(literal).inputs() & inputs != 0 {
                let [low, high] =
                    if literal.is_negated() { [all, Cond::FALSE] } else { [Cond::FALSE, all] };
                all = diagram.make(diagram.level(literal), low, high);
            }
        }
        all
    }

    fn restrict(&mut self, f: Cond, care: Cond) -> Cond {
        let simpler = self.fueled(FUEL).given(f, care);
        simpler
            .filter(|&simpler| self.diagram.weight(simpler) < self.diagram.weight(f))
            .unwrap_or(f)
    }
}
