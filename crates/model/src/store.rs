//! The tables behind the model's handles. They only grow, so a shared reference can add to them.

use std::cell::RefCell;

use cmakelint_conditions::Logic;
use elsa::FrozenVec;
use rustc_hash::FxHashMap;

use crate::input::Domain;
use crate::origin::Origins;
use crate::text::Interner;
use crate::{Atom, Cond, Entry, Input, Opaque, SourceFile, Text, Value, View};

pub struct Store {
    pub logic: Logic,
    texts: Interner,
    /// Each with a bound on the number of its alternatives.
    pub(crate) pieces: FrozenVec<Box<(Value, u32)>>,
    pub(crate) opaques: RefCell<Opaques>,
    pub(crate) inputs: RefCell<Inputs>,
    pub(crate) domains: RefCell<FxHashMap<Opaque, Domain>>,
    /// What each text with a generator expression stands for.
    pub(crate) expressions: RefCell<FxHashMap<(Text, View), Vec<Entry>>>,
    pub(crate) origins: RefCell<Origins>,
    pub(crate) files: FrozenVec<Box<SourceFile>>,
}

#[derive(Default)]
pub(crate) struct Opaques {
    pub list: Vec<Opaque>,
    pub texts: FxHashMap<Opaque, Text>,
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub conditions: FxHashMap<Input, Cond>,
    pub meanings: FxHashMap<Atom, Input>,
    pub unknowns: Vec<Cond>,
}

impl Default for Store {
    fn default() -> Self {
        let store = Self {
            logic: Logic::default(),
            texts: Interner::default(),
            pieces: FrozenVec::new(),
            opaques: RefCell::default(),
            inputs: RefCell::default(),
            domains: RefCell::default(),
            expressions: RefCell::default(),
            origins: RefCell::default(),
            files: FrozenVec::new(),
        };
        // The first opaque hole is the one that is used when the table is full.
        store.unknown();
        store
    }
}

impl Store {
    pub fn text(&self, string: &str) -> Text {
        self.texts.intern(string)
    }

    /// The text, if anything has made it yet.
    pub fn existing(&self, string: &str) -> Option<Text> {
        self.texts.get(string)
    }

    /// The raw characters, holes included. For people, use [`Store::show`].
    #[inline]
    pub fn str(&self, text: Text) -> &str {
        self.texts.resolve(text)
    }

    /// The bytes that origins and the table of texts take, roughly.
    pub fn size(&self) -> usize {
        self.origins.borrow().size() + self.texts.size()
    }

    #[inline]
    pub fn and(&self, left: Cond, right: Cond) -> Cond {
        self.logic.and(left, right)
    }

    #[inline]
    pub fn or(&self, left: Cond, right: Cond) -> Cond {
        self.logic.or(left, right)
    }
}
