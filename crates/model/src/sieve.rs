//! Tests a text together with its pieces, each of them once however often it is shared.

use rustc_hash::FxHashMap;

use crate::{Hole, Item, Store, Text};

/// Tells whether a text, or any of its pieces, passes a test.
pub struct Sieve<'a, F> {
    store: &'a Store,
    test: F,
    known: FxHashMap<Text, bool>,
}

impl<'a, F: Fn(Text) -> bool> Sieve<'a, F> {
    pub fn new(store: &'a Store, test: F) -> Self {
        Self { store, test, known: FxHashMap::default() }
    }

    pub fn any(&mut self, items: &[Item]) -> bool {
        items.iter().any(|item| self.passes(item.text))
    }

    pub fn passes(&mut self, text: Text) -> bool {
        if let Some(&passes) = self.known.get(&text) {
            return passes;
        }
        let store = self.store;
        let passes = (self.test)(text)
            || store
                .holes(text)
                .any(|hole| matches!(hole, Hole::Pieces(value) if self.any(value.items())));
        self.known.insert(text, passes);
        passes
    }
}
