//! Gathers, for each of several things, where it holds.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::{Cond, Store};

impl Store {
    /// Lets the condition of `key` hold where `when` does too.
    pub fn widen<K: Hash + Eq>(&self, map: &mut FxHashMap<K, Cond>, key: K, when: Cond) {
        let known = map.entry(key).or_insert(Cond::FALSE);
        *known = self.or(*known, when);
    }
}
