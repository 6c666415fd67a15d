//! Adds text to a variable. A long one is not copied, or a loop of appends would be quadratic.

use cmakelint_model::{Cond, Item, Text};

use super::{Use, lists};
use crate::limits::{BYTES_PER_STEP, TEXT_BYTES};
use crate::machine::Machine;

const LONG_LIST: usize = 256;
const LONG_TEXT: usize = 4096;

impl Machine<'_> {
    pub fn is_long(&mut self, name: Text) -> bool {
        self.scopes.growing(name).is_some() || {
            let value = self.read_normal(name);
            value.items().len() > LONG_LIST
                || value.items().iter().any(|&item| self.str(item).len() > LONG_TEXT)
        }
    }

    pub fn append_text(&mut self, name: Item, new: Item) {
        let plain = self.is_long(name.text).then(|| self.store.alternatives(new, self.now, 1));
        match plain.flatten().as_deref() {
            Some(&[plain]) if self.str(plain).len() < LONG_TEXT => self.grow(name, plain),
            _ => self.rewrite_text(name, new, |old| [old, new]),
        }
    }

    pub fn prepend_text(&mut self, name: Item, new: Item) {
        self.rewrite_text(name, new, |old| [new, old]);
    }

    fn rewrite_text(&mut self, name: Item, new: Item, parts: impl FnOnce(Item) -> [Item; 2]) {
        let old = self.read(name.text, Use::Passive);
        let old = self.scalar(old);
        let text = self.computed(&parts(old).map(|part| self.str(part)).concat());
        let origin = self.store.join_origins(new.origin, old.origin);
        self.write(name, lists::value_of(self.store, &[Item::new(text, origin)]));
    }

    fn grow(&mut self, name: Item, new: Item) {
        let (store, depth, now) = (self.store, self.scopes.depth(), self.now);
        let when = match self.scopes.growing(name.text) {
            Some(when) if store.logic.implies(now, when) => when,
            earlier => self.start_growing(name.text, store.or(earlier.unwrap_or(now), now)),
        };
        // Each semicolon makes an item once the text is read.
        self.steps += self.str(new).len() / BYTES_PER_STEP + 2 * self.str(new).matches(';').count();
        self.note_write(name, &new.into());
        let layers = self.scopes.binding(store, name.text, depth, false);
        if layers.extend_text(store, new.with_when(store.logic.given(now, when))) > TEXT_BYTES {
            self.too_large();
            self.write(name, self.unknown().into());
        }
    }

    /// `when` takes in the branches that have added to the text so far, and is returned.
    fn start_growing(&mut self, name: Text, when: Cond) -> Cond {
        let (store, depth) = (self.store, self.scopes.depth());
        let now = std::mem::replace(&mut self.now, when);
        let old = self.read(name, Use::Passive);
        self.steps += old.items().len();
        let (old, entry) = (self.scalar(old), self.scopes.entry(depth));
        self.steps += self.str(old).len() / BYTES_PER_STEP;
        self.scopes.binding(store, name, depth, false).start_text(store, entry, when, old);
        self.now = now;
        when
    }
}
