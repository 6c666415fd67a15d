//! One variable in one scope: a value, and the assignments under conditions that lie over it.
//!
//! Most variables are read under the condition that they were just written under. So a write is
//! only stacked, and layers are merged when a read can see more than one of them.

use cmakelint_model::{Cond, Item, Origin, Store, Subject, Value};

use super::lists;

#[derive(Clone, Default)]
pub struct Layers {
    base: Value,
    /// Later ones cover earlier ones. Each value counts only under its condition.
    over: Vec<(Cond, Value)>,
    /// The latest assignment, until something else than an append needs it.
    growing: Option<Box<Growing>>,
}

/// A long text in parts, so that adding to it copies nothing.
#[derive(Clone)]
struct Growing {
    when: Cond,
    parts: Vec<Item>,
    bytes: usize,
}

impl From<Value> for Layers {
    fn from(base: Value) -> Self {
        Self { base, over: Vec::new(), growing: None }
    }
}

// `entry` is the condition that the scope was entered under, and `now` the current one.
impl Layers {
    /// The value, which counts only where `now` holds.
    #[inline]
    pub fn read(&mut self, store: &Store, entry: Cond, now: Cond) -> &Value {
        self.settle(store, entry);
        if self.over.is_empty() {
            return &self.base;
        }
        let seen = |(when, _): &(Cond, Value)| *when == now || !store.logic.disjoint(*when, now);
        match self.over.iter().rposition(seen) {
            Some(top) if store.logic.implies(now, self.over[top].0) => &self.over[top].1,
            Some(_) => {
                self.merge(store, entry, Some(now));
                self.over.last().map_or(&self.base, |top| &top.1)
            }
            None => &self.base,
        }
    }

    pub fn may_have_items(&self) -> bool {
        let values = self.over.iter().map(|layer| &layer.1);
        self.growing.is_some() || values.chain([&self.base]).any(|value| !value.items().is_empty())
    }

    pub fn write(&mut self, store: &Store, entry: Cond, now: Cond, value: Value) {
        const MAX_LAYERS: usize = 64;
        self.settle(store, entry);
        if now == entry {
            self.base = value;
            return self.over.clear();
        }
        while self.over.pop_if(|top| store.logic.implies(top.0, now)).is_some() {}
        if self.over.len() == MAX_LAYERS {
            let texts =
                |value: &Value| value.items().iter().map(|item| item.text).collect::<Vec<_>>();
            match self.over.iter().all(|layer| texts(&layer.1) == texts(&value)) {
                true => self.merge(store, entry, None),
                false => self.forget(store, MAX_LAYERS / 2),
            }
        }
        self.over.push((now, value));
    }

    /// Assigns a text that is likely to be extended.
    pub fn start_text(&mut self, store: &Store, entry: Cond, when: Cond, text: Item) {
        self.settle(store, entry);
        self.growing = Some(Box::new(Growing { when, parts: Vec::new(), bytes: 0 }));
        self.extend_text(store, text);
    }

    /// Where the value is such a text, which nothing has read.
    pub fn growing(&self) -> Option<Cond> {
        self.growing.as_ref().map(|growing| growing.when)
    }

    /// Adds to that text, and returns its length.
    pub fn extend_text(&mut self, store: &Store, part: Item) -> usize {
        self.growing.as_mut().map_or(0, |growing| {
            growing.parts.push(part);
            growing.bytes += store.str(part.text).len();
            growing.bytes
        })
    }

    #[inline]
    fn settle(&mut self, store: &Store, entry: Cond) {
        if self.growing.is_some() {
            self.assign_grown(store, entry);
        }
    }

    #[cold]
    fn assign_grown(&mut self, store: &Store, entry: Cond) {
        if let Some(growing) = self.growing.take() {
            let value = lists::value_of(store, &[lists::join(store, &growing.parts, "")]);
            self.write(store, entry, growing.when, value);
        }
    }

    /// The same for a variable that is only ever read soon after it is written.
    pub fn write_scratch(&mut self, store: &Store, entry: Cond, now: Cond, value: Value) {
        const KEPT: usize = 6;
        self.settle(store, entry);
        if now == entry {
            return *self = value.into();
        }
        self.over.pop_if(|top| top.0 == now);
        if self.over.len() == KEPT {
            self.forget(store, 1);
        }
        self.over.push((now, value));
    }

    /// Gives up the oldest layers of a scratch variable, which nothing has read.
    fn forget(&mut self, store: &Store, layers: usize) {
        self.over.drain(..layers);
        self.base = Item::new(store.opaque(Subject::Unknown(0)), Origin::NONE).into();
    }

    /// Adds items in place, so that a long list is not copied for each.
    pub fn append(&mut self, store: &Store, entry: Cond, now: Cond, items: &[Item]) {
        self.settle(store, entry);
        self.merge(store, entry, Some(now));
        let (care, value) =
            self.over.last_mut().map_or((entry, &mut self.base), |(when, value)| (*when, value));
        let when = store.logic.given(now, care);
        value.defined = store.or(value.defined, when);
        let list = value.items_mut();
        for item in items {
            lists::accumulate(store, list, item.with_when(store.and(item.when, when)));
        }
    }

    /// Merges every layer above the last one that covers all of `keep`.
    fn merge(&mut self, store: &Store, entry: Cond, keep: Option<Cond>) {
        let covers =
            |(when, _): &(Cond, Value)| keep.is_some_and(|keep| store.logic.implies(keep, *when));
        let kept = self.over.iter().rposition(covers).map_or(0, |at| at + 1);
        if kept == self.over.len() {
            return;
        }
        let upper = self.over.split_off(kept);
        // A layer within the one below it merges into that first, which keeps their shared parts.
        let within = |(when, _): &(Cond, Value), below: Cond| store.logic.implies(*when, below);
        let floor = match self.over.last() {
            Some(&(below, _)) if upper.iter().all(|layer| within(layer, below)) => kept,
            _ => 0,
        };
        for layer in self.over.split_off(floor).into_iter().chain(upper) {
            while self.over.len() > floor
                && self.over.last().is_some_and(|top| !within(&layer, top.0))
            {
                self.merge_top(store, entry);
            }
            self.over.push(layer);
        }
        while self.over.len() > floor {
            self.merge_top(store, entry);
        }
    }

    fn merge_top(&mut self, store: &Store, entry: Cond) {
        let Some((when, top)) = self.over.pop() else { return };
        let (care, below) =
            self.over.last_mut().map_or((entry, &mut self.base), |(when, value)| (*when, value));
        *below = lists::merge(store, store.logic.given(when, care), &top, below);
    }

    /// The value at the end of its scope. `None` for a scratch variable with many layers.
    pub fn finish(mut self, store: &Store, entry: Cond, at_any_cost: bool) -> Option<Value> {
        const FEW_LAYERS: usize = 3;
        self.settle(store, entry);
        (at_any_cost || self.over.len() <= FEW_LAYERS).then(|| {
            self.merge(store, entry, None);
            self.base
        })
    }
}
