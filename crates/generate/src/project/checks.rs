//! Conditions that the generated code can test while the project is configured.

use std::collections::BTreeSet;
use std::hash::Hash;

use cmakelint_edit::snippets::{Script, escape, identifier};
use cmakelint_model::{Cond, Entry, Store};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::context::Context;
use crate::code::backslashed;

/// A condition, and a test that holds in the same settings.
#[derive(Clone, Debug)]
pub(super) struct Check {
    pub when: Cond,
    /// The test holds if all the tests of one term do.
    terms: Vec<Vec<String>>,
}

impl Check {
    pub fn always() -> Self {
        Self { when: Cond::TRUE, terms: vec![Vec::new()] }
    }

    pub fn new(when: Cond, test: String) -> Self {
        Self { when, terms: vec![vec![test]] }
    }

    pub fn and(&self, store: &Store, other: &Self) -> Self {
        let both = |left: &Vec<String>, right: &Vec<String>| {
            left.iter().chain(right.iter().filter(|test| !left.contains(test))).cloned().collect()
        };
        let terms = self
            .terms
            .iter()
            .flat_map(|left| other.terms.iter().map(move |right| both(left, right)));
        Self { when: store.and(self.when, other.when), terms: terms.collect() }
    }

    fn widen(&mut self, store: &Store, other: &Self) {
        let covers = |wide: &Vec<String>, narrow: &Vec<String>| {
            wide.iter().all(|test| narrow.contains(test))
        };
        self.when = store.or(self.when, other.when);
        for term in &other.terms {
            if !self.terms.iter().any(|known| covers(known, term)) {
                self.terms.retain(|known| !covers(term, known));
                self.terms.push(term.clone());
            }
        }
    }

    fn code(&self) -> String {
        let join = |parts: Vec<String>, operator: &str, other: &str| {
            let nested = |part: &String| parts.len() > 1 && part.contains(other);
            let parts = parts
                .iter()
                .map(|part| if nested(part) { format!("({part})") } else { part.clone() });
            parts.collect::<Vec<_>>().join(operator)
        };
        let terms = self.terms.iter().map(|term| join(term.clone(), " AND ", " OR "));
        join(terms.collect(), " OR ", " AND ")
    }
}

/// Things in the order of their first mention, each with where it is needed.
pub(super) struct Checks<K>(IndexMap<K, Check>);

impl<K> Default for Checks<K> {
    fn default() -> Self {
        Self(IndexMap::new())
    }
}

impl<K: Hash + Eq> Checks<K> {
    /// Makes a thing needed where `check` holds, too.
    pub fn widen(&mut self, store: &Store, key: K, check: &Check) {
        let known = self.0.entry(key).and_modify(|known| known.widen(store, check));
        known.or_insert_with(|| check.clone());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &Check)> {
        self.0.iter()
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.0.keys()
    }

    pub fn sort(&mut self)
    where
        K: Ord,
    {
        self.0.sort_keys();
    }
}

/// Where a walk over links, which may join and form cycles, has been at each target.
pub(super) struct Visits<K> {
    /// Where the walk starts.
    start: Check,
    seen: FxHashMap<K, (Cond, usize)>,
}

impl<K: Hash + Eq> Visits<K> {
    /// A target that is reached under more conditions is taken to be reached under all.
    const MAX_CONDITIONS: usize = 8;

    pub fn new(start: Check) -> Self {
        Self { start, seen: FxHashMap::default() }
    }

    /// The check to go on under, unless the walk has been at the target wherever `check` holds.
    pub fn enter(&mut self, store: &Store, target: K, check: &Check) -> Option<Check> {
        let (when, count) = self.seen.entry(target).or_insert((Cond::FALSE, 0));
        if *count > Self::MAX_CONDITIONS || store.logic.implies(check.when, *when) {
            return None;
        }
        (*when, *count) = (store.or(*when, check.when), *count + 1);
        Some(if *count > Self::MAX_CONDITIONS { &self.start } else { check }.clone())
    }
}

impl Context<'_> {
    /// The argument of `if()` for a check, in code that runs only where `care` holds. `None` if
    /// the check always holds there.
    pub fn guard(&self, check: &Check, care: Cond) -> Option<String> {
        if check.terms.iter().any(Vec::is_empty)
            || !self.is_possible(self.store.and(care, !check.when))
        {
            return None;
        }
        let shorter = (check.terms.len() > 1).then(|| self.switches(check.when, care)).flatten();
        Some(shorter.unwrap_or_else(|| check.code()))
    }

    /// The test for `when`, if a few switches decide it where `care` holds.
    pub fn switches(&self, when: Cond, care: Cond) -> Option<String> {
        let when = self.store.logic.given(when, care);
        self.listfile.is_switched(when).then(|| self.listfile.guard(when)).flatten()
    }

    /// A check for `when` where `care` holds, by the project's variables or else by `fallback`.
    /// With neither, there is none.
    pub fn check(
        &self,
        when: Cond,
        care: Cond,
        fallback: impl FnOnce() -> Option<String>,
    ) -> Option<Check> {
        if !self.is_possible(self.store.and(care, !when)) {
            return Some(Check::always());
        }
        let test = self.switches(when, care).or_else(fallback);
        let test = test.or_else(|| self.listfile.guard(self.store.logic.given(when, care)));
        test.map(|test| Check::new(when, test))
    }

    /// A check by the project's variables. If they do not tell, one that always holds.
    pub fn check_or_always(&self, when: Cond, care: Cond) -> Check {
        self.check(when, care, || None).unwrap_or_else(Check::always)
    }

    /// Where a property of a target has an entry, which the generated code knows as `written`.
    pub fn has_entry(&self, owner: Owner, property: &str, entry: &Entry, written: &str) -> Check {
        let simple = self.store.logic.given(entry.when, owner.when);
        let probe = || {
            // The text of a generator expression is there whether or not its condition holds.
            let by_variables =
                entry.wrapping.conditional.then(|| self.listfile.guard(simple)).flatten();
            by_variables.or_else(|| {
                let target = owner.name.filter(|_| !self.store.text(written).has_holes())?;
                let variable = self.probe(target, property, owner.when);
                Some(mentions(&variable, &escape(&backslashed(written, "\\^$.[]*+?|()"))))
            })
        };
        self.check(entry.when, owner.when, probe).unwrap_or_else(|| {
            let shown = self.store.show(entry.text);
            self.note(format!(
                "nothing at the top tells when `{shown}` is used, so the default is assumed"
            ));
            if self.holds_by_default(simple) {
                Check::always()
            } else {
                Check::new(Cond::FALSE, "FALSE".into())
            }
        })
    }

    /// The variable that will hold a property of a target, which exists where `when` holds.
    pub fn probe(&self, target: &str, property: &str, when: Cond) -> String {
        let variable = identifier(&format!(
            "{target}_{}",
            property.trim_start_matches("INTERFACE_").to_lowercase()
        ));
        self.probes.borrow_mut().entry(variable.clone()).or_insert_with(|| {
            let mut script = Script::default();
            let guard = self.is_possible(!when).then(|| format!("TARGET {target}"));
            script.guarded(guard.as_deref(), |script| {
                script
                    .line(format!("get_property({variable} TARGET {target} PROPERTY {property})"));
            });
            script
        });
        variable
    }

    /// Sets those probes' variables that `code` reads and that no earlier call has set.
    pub fn take_probes(&self, code: &Script) -> Script {
        let code = code.to_string();
        let words: BTreeSet<_> = code.split(['(', ')', ' ', '\n']).collect();
        let mut script = Script::default();
        for (variable, probe) in self.probes.borrow_mut().iter_mut() {
            if words.contains(variable.as_str()) {
                script.append(&std::mem::take(probe));
            }
        }
        script
    }
}

/// The target whose property is tested.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    /// `None` if the top directory cannot see it.
    pub name: Option<&'a str>,
    /// Where it exists.
    pub when: Cond,
}

/// The test that a list has an element, bare or in a generator expression. `pattern` is code.
pub(super) fn mentions(variable: &str, pattern: &str) -> String {
    format!("{variable} MATCHES \"(^|[;:]){pattern}([;>]|$)\"")
}
