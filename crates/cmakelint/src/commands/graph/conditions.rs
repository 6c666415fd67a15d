//! Conditions as the graph states them: over the settings that the project accepts.

use std::cell::RefCell;
use std::collections::HashMap;

use cmakelint_model::{Atom, Cond, Model, Outcome, Subject};

pub struct Conditions<'a> {
    model: &'a Model,
    possible: RefCell<HashMap<Cond, bool>>,
}

impl<'a> Conditions<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, possible: RefCell::default() }
    }

    /// False only if `when` is sure to hold in no accepted setting.
    pub fn is_possible(&self, when: Cond) -> bool {
        if when.is_constant() {
            return when.is_true();
        }
        let store = &self.model.store;
        let is_unknown = |atom: Atom| {
            store
                .input(atom)
                .is_some_and(|input| matches!(input.about.subject, Subject::Unknown(_)))
        };
        *self.possible.borrow_mut().entry(when).or_insert_with(|| {
            // The solver wants a setting that works whatever the unknowns are; here one will do.
            store.logic.support(when).into_iter().any(is_unknown)
                || self.model.solver.solve(&store.logic, when) != Outcome::Impossible
        })
    }

    /// What `when` adds to `context`, in words; `None` if nothing.
    pub fn describe(&self, when: Cond, context: Cond) -> Option<String> {
        let store = &self.model.store;
        self.is_possible(store.and(context, !when))
            .then(|| store.condition(store.logic.given(when, context)))
    }
}
