//! Conditions as the graph states them: over the settings that the project accepts.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use cmakelint_model::{Atom, Cond, Input, Model, Outcome, Setting, Subject, Test};

/// The solver is costly, so it is asked only about short conditions, and only so often. What it
/// is not asked stays in the graph with its condition, which is still true.
const MAX_ATOMS: usize = 6;
const MAX_QUESTIONS: usize = 300;

/// Past this length, a condition for a reader names only the options.
const MAX_BRIEF: usize = 60;

/// How much an input tells a reader.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Weight {
    Detail,
    /// The platform, the compiler, and what is installed.
    Machine,
    Option,
}

pub struct Conditions<'a> {
    model: &'a Model,
    /// Whether the words are for a reader, who is better served by less.
    is_brief: bool,
    possible: RefCell<HashMap<Cond, bool>>,
    words: RefCell<HashMap<Cond, Option<String>>>,
    questions: Cell<usize>,
}

impl<'a> Conditions<'a> {
    pub fn new(model: &'a Model, is_brief: bool) -> Self {
        Self {
            model,
            is_brief,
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
        if store.logic.has_unknown(when) || store.logic.support(when).len() > MAX_ATOMS {
            return false;
        }
        self.questions.set(self.questions.get() + 1);
        self.model.solver.any(&store.logic, when) == Outcome::Impossible
    }

    /// What `when` adds to `context`, in words; `None` if nothing.
    pub fn describe(&self, when: Cond, context: Cond) -> Option<String> {
        let store = &self.model.store;
        let added = store.logic.given(when, context);
        let is_implied = !self.is_possible(!added) || !self.is_possible(store.and(context, !when));
        if is_implied {
            return None;
        }
        self.words.borrow_mut().entry(added).or_insert_with(|| self.spell(added)).clone()
    }

    fn spell(&self, when: Cond) -> Option<String> {
        if !self.is_brief {
            return Some(self.exact(when));
        }
        let logic = &self.model.store.logic;
        let without = |least: Weight| logic.exists(when, &|atom| self.weight(atom) < least);
        let needed = without(Weight::Machine);
        if needed.is_constant() {
            let is_usual = logic.holds(when, &Setting::default()) && !logic.has_unknown(when);
            return (!is_usual).then(|| self.exact(when));
        }
        let words = self.exact(needed);
        let is_short = words.len() <= MAX_BRIEF && !words.starts_with('<');
        Some(match if is_short { Cond::TRUE } else { without(Weight::Option) } {
            options if options.is_constant() || options == needed => words,
            options => format!("{}, …", self.exact(options)),
        })
    }

    fn exact(&self, when: Cond) -> String {
        Some(self.model.store.condition(when))
            .filter(|words| !words.is_empty())
            .unwrap_or("<complex>".into())
    }

    fn weight(&self, atom: Atom) -> Weight {
        let Some(Input { about, test }) = self.model.store.input(atom) else {
            return Weight::Option;
        };
        match (about.subject, test) {
            _ if !about.derivation.is_empty() => Weight::Detail,
            (Subject::Unknown(_) | Subject::Machine(_) | Subject::Environment(_), _)
            | (_, Test::Set | Test::Other { .. }) => Weight::Detail,
            (Subject::Cache(_), _) | (Subject::Undeclared(_), Test::True { .. }) => Weight::Option,
            (Subject::Toolchain(_), _) | (_, Test::True { .. }) => Weight::Machine,
            (_, Test::Equals(_)) => Weight::Detail,
        }
    }
}
