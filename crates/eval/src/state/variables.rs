//! Reading and writing variables, the cache and the environment under the current condition.

use cmakelint_model::{Cond, Item, Origin, Subject, Test, Text, Value};

use super::{Layers, Use, lists};
use crate::limits;
use crate::machine::Machine;

impl Machine<'_> {
    /// What `${name}` is. The items are not yet narrowed to the current condition.
    pub fn read(&mut self, name: Text, usage: Use) -> Value {
        let normal = self.read_normal(name);
        if normal.defined.is_true() {
            return normal;
        }
        let defined = self.given(normal.defined);
        if defined.is_true() {
            return normal;
        }
        let variable = self.scopes.variable(name);
        variable.read_by[usize::from(self.in_vendored_code)] = true;
        if variable.is_plain(self.build.searches.len()) && self.producer.is_none() {
            return normal;
        }
        let cached = self.read_cache(name);
        let in_cache = self.given(cached.defined);
        let outer = match in_cache {
            Cond::TRUE => cached,
            _ => lists::merge(self.store, in_cache, &cached, &self.ambient(name, usage)),
        };
        match outer.defined {
            Cond::FALSE => normal,
            _ => lists::merge(self.store, defined, &normal, &outer),
        }
    }

    pub fn read_normal(&mut self, name: Text) -> Value {
        self.scopes.read(self.store, name, self.scopes.depth(), self.now)
    }

    pub fn read_cache(&mut self, name: Text) -> Value {
        let (store, now) = (self.store, self.now);
        let cache = self.scopes.variable(name).cache.as_mut();
        cache.map_or(Value::UNDEFINED, |layers| layers.read(store, Cond::TRUE, now).clone())
    }

    /// The narrowed items of a variable.
    pub fn list(&mut self, name: Text) -> Vec<Item> {
        let value = self.read(name, Use::Expansion);
        self.narrowed(value.items())
    }

    /// The narrowed items of a variable that a builtin consults.
    pub fn setting(&mut self, name: &str) -> Vec<Item> {
        let value = self.read(self.text(name), Use::Passive);
        self.narrowed(value.items())
    }

    pub fn write(&mut self, name: Item, value: Value) {
        self.write_at(self.scopes.depth(), name, value);
    }

    /// Sets a variable on a builtin's own account.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.write(Item::new(self.text(name), Origin::NONE), value.into());
    }

    pub fn set_text(&mut self, name: &str, text: &str) {
        self.set(name, self.plain_value(text));
    }

    pub fn write_at(&mut self, depth: usize, name: Item, value: Value) {
        let (store, entry, now) = (self.store, self.scopes.entry(depth), self.now);
        self.steps += value.items().len() / 4;
        if value.items().len() > limits::ITEMS {
            return self.too_many_items();
        }
        self.note_write(name, &value);
        self.scopes.binding(store, name.text, depth, entry == now).write(store, entry, now, value);
    }

    /// Sets one of `CMAKE_MATCH_<n>`, which each match sets and few commands read.
    pub fn write_match(&mut self, name: Text, value: Value) {
        let (store, depth, now) = (self.store, self.scopes.depth(), self.now);
        let entry = self.scopes.entry(depth);
        self.scopes.variable(name).assigned.get_or_insert(Origin::NONE);
        self.scopes.binding(store, name, depth, true).write_scratch(store, entry, now, value);
    }

    /// Sets a variable of the enclosing scope. This scope goes on seeing the old value.
    pub fn write_parent(&mut self, name: Item, value: Value) {
        let depth = self.scopes.depth();
        if depth > self.top_depth {
            self.scopes.binding(self.store, name.text, depth, false);
            self.write_at(depth - 1, name, value);
        }
    }

    /// Gives a variable of the current scope a value under every setting, and returns the old one.
    pub fn replace(&mut self, name: Text, layers: impl Into<Layers>) -> Layers {
        self.scopes.variable(name).assigned.get_or_insert(Origin::NONE);
        std::mem::replace(
            self.scopes.binding(self.store, name, self.scopes.depth(), false),
            layers.into(),
        )
    }

    /// Binds a variable of a scope that was just entered.
    pub fn bind(&mut self, name: Text, value: Value) {
        self.scopes.variable(name).assigned.get_or_insert(Origin::NONE);
        *self.scopes.binding(self.store, name, self.scopes.depth(), true) = value.into();
    }

    /// Runs `body` with these variables, and then restores them.
    pub fn with_variables(&mut self, variables: Vec<(Text, Value)>, body: impl FnOnce(&mut Self)) {
        let saved: Vec<_> =
            variables.into_iter().map(|(name, value)| (name, self.replace(name, value))).collect();
        body(self);
        for (name, layers) in saved.into_iter().rev() {
            self.replace(name, layers);
        }
    }

    /// Adds list elements to a variable.
    pub fn append(&mut self, name: Item, items: &[Item]) {
        let (store, depth) = (self.store, self.scopes.depth());
        let normal = self.read_normal(name.text).defined;
        if !self.given(normal).is_true() {
            // The list starts from the cache entry, or from what the consumer had.
            let visible = self.read(name.text, Use::Passive);
            if visible.defined != normal && !visible.items().is_empty() {
                self.write_at(depth, Item::new(name.text, Origin::NONE), visible);
            }
        }
        let (entry, now) = (self.scopes.entry(depth), self.now);
        self.scopes.binding(store, name.text, depth, false).append(store, entry, now, items);
        let value =
            if self.symbols.is_some() { self.read_normal(name.text) } else { Value::UNDEFINED };
        self.note_write(name, &value);
    }

    pub fn write_cache(&mut self, name: Item, value: Value) {
        let (store, now) = (self.store, self.now);
        self.note_write(name, &value);
        self.scopes.variable(name.text).cache.get_or_insert_default().write(
            store,
            Cond::TRUE,
            now,
            value,
        );
    }

    pub fn read_environment(&mut self, name: Text) -> Value {
        let (store, now) = (self.store, self.now);
        self.environment(name).read(store, Cond::TRUE, now).clone()
    }

    pub fn write_environment(&mut self, name: Text, value: Value) {
        let (store, now) = (self.store, self.now);
        self.environment(name).write(store, Cond::TRUE, now, value);
    }

    /// The hole stays in the text even where it is empty, so that rules can see where it ends up.
    fn environment(&mut self, name: Text) -> &mut Layers {
        let (store, subject, closed) =
            (self.store, Subject::Environment(name), self.transcript.is_some());
        self.environment.entry(name).or_insert_with(|| match closed {
            true => Layers::default(),
            false => Value::new(
                store.test(subject, Test::Set),
                vec![Item::new(store.opaque(subject), Origin::NONE)],
            )
            .into(),
        })
    }

    #[inline]
    pub fn mark_assigned(&mut self, name: Item) {
        let assigned = &mut self.scopes.variable(name.text).assigned;
        if assigned.is_none_or(|origin| origin == Origin::NONE) {
            *assigned = Some(name.origin);
        }
    }

    #[inline]
    pub(super) fn note_write(&mut self, name: Item, value: &Value) {
        self.mark_assigned(name);
        if self.symbols.is_some() {
            self.record(name, None, value, true);
        }
    }
}
