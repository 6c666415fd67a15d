//! Conditions as the graph states them: over the settings that the project accepts.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use cmakelint_model::{Atom, Cond, Model, Outcome, Subject};

/// The solver is costly, so it is asked only about short conditions, and only so often. What it
/// is not asked stays in the graph with its condition, which is still true.
const MAX_ATOMS: usize = 6;
const MAX_QUESTIONS: usize = 300;

pub struct Conditions<'a> {
    model: &'a Model,
    possible: RefCell<HashMap<Cond, bool>>,
    words: RefCell<HashMap<Cond, String>>,
    questions: Cell<usize>,
}

impl<'a> Conditions<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            possible: RefCell::default(),
            words: RefCell::default(),
            questions: Cell::new(0),
        }
    }

    /// False only if `when` is sure to hold in no accepted setting.
    pub fn is_possible(&self, when: Cond) -> bool {
        if when.is_constant() {
            return when.is_true();
        }
        *self.possible.borrow_mut().entry(when).or_insert_with(|| !self.is_refuted(when))
    }

    fn is_refuted(&self, when: Cond) -> bool {
        let store = &self.model.store;
        if self.questions.get() == MAX_QUESTIONS {
            return false;
        }
        // The solver wants a setting that works whatever the unknowns are; here one would do.
        let is_unknown = |&atom: &Atom| {
            store
                .input(atom)
                .is_some_and(|input| matches!(input.about.subject, Subject::Unknown(_)))
        };
        let atoms = store.logic.support(when);
        if atoms.len() > MAX_ATOMS || atoms.iter().any(is_unknown) {
            return false;
        }
        self.questions.set(self.questions.get() + 1);
        self.model.solver.solve(&store.logic, when) == Outcome::Impossible
    }

    /// What `when` adds to `context`, in words; `None` if nothing.
    pub fn describe(&self, when: Cond, context: Cond) -> Option<String> {
        let store = &self.model.store;
        let added = store.logic.given(when, context);
        let is_implied = !self.is_possible(!added) || !self.is_possible(store.and(context, !when));
        (!is_implied).then(|| {
            self.words.borrow_mut().entry(added).or_insert_with(|| store.condition(added)).clone()
        })
    }
}
