//! Says the conditions of one analysis in the terms of another, by what their inputs mean.

use cmakelint_model::{Atom, Cond, Hole, Input, Item, Opaque, Store, Subject, Test, Text};
use rustc_hash::FxHashMap;

pub struct Translation<'a> {
    stores: Stores<'a>,
    conditions: FxHashMap<Cond, Cond>,
    atoms: FxHashMap<Atom, Cond>,
    are_alike: FxHashMap<(Text, Text), bool>,
}

#[derive(Clone, Copy)]
struct Stores<'a> {
    from: &'a Store,
    to: &'a Store,
}

impl<'a> Translation<'a> {
    pub fn new(from: &'a Store, to: &'a Store) -> Self {
        let (conditions, atoms, are_alike) = Default::default();
        Self { stores: Stores { from, to }, conditions, atoms, are_alike }
    }

    pub fn condition(&mut self, when: Cond) -> Cond {
        let stores @ Stores { from, to } = self.stores;
        let mut meaning = |atom| *self.atoms.entry(atom).or_insert_with(|| stores.atom(atom));
        to.logic.import(&from.logic, when, &mut self.conditions, &mut meaning)
    }

    /// Whether two lists were built alike. Others may still mean the same.
    pub fn is_same(&mut self, old: &[Item], new: &[Item]) -> bool {
        old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| {
                self.is_same_text(old.text, new.text) && self.condition(old.when) == new.when
            })
    }

    fn is_same_text(&mut self, old: Text, new: Text) -> bool {
        let Stores { from, to } = self.stores;
        if !old.has_pieces() || !new.has_pieces() {
            return old.has_pieces() == new.has_pieces() && from.show(old) == to.show(new);
        }
        if let Some(&known) = self.are_alike.get(&(old, new)) {
            return known;
        }
        let is_same = from.show(old) == to.show(new)
            && from.holes(old).zip(to.holes(new)).all(|holes| match holes {
                (Hole::Pieces(old), Hole::Pieces(new)) => self.is_same(old.items(), new.items()),
                _ => true,
            });
        self.are_alike.insert((old, new), is_same);
        is_same
    }
}

impl Stores<'_> {
    fn atom(self, atom: Atom) -> Cond {
        let Self { from, to } = self;
        let Some(Input { about: old, test }) = from.input(atom) else {
            return to.unknown_condition();
        };
        let about = self.opaque(old);
        match test {
            Test::Equals(value) => {
                // Such an atom counts only after those of earlier values, so their order matters.
                let holds = to.equals(about, self.text(value));
                let mut values = from.values_of(old).into_iter().zip(to.values_of(about));
                match values.find(|(old, new)| old.0 == value || self.text(old.0) != new.0) {
                    Some((old, new)) if self.text(old.0) != new.0 => holds,
                    _ => to.test(about, Test::Equals(self.text(value))),
                }
            }
            Test::Other { test, default } => {
                to.test(about, Test::Other { test: self.text(test), default })
            }
            test => to.test(about, test),
        }
    }

    fn text(self, text: Text) -> Text {
        let mut spelt = String::new();
        for character in self.from.str(text).chars() {
            match self.from.hole(character) {
                Some(Hole::Opaque(hole)) => spelt += self.to.str(self.to.opaque(self.opaque(hole))),
                _ => spelt.push(character),
            }
        }
        self.to.text(&spelt)
    }

    fn opaque(self, Opaque { mut subject, derivation }: Opaque) -> Opaque {
        match &mut subject {
            Subject::Cache(name)
            | Subject::Undeclared(name)
            | Subject::Environment(name)
            | Subject::Found(name)
            | Subject::Package(name)
            | Subject::PackageTarget(name)
            | Subject::Toolchain(name)
            | Subject::Machine(name)
            | Subject::Consumer(name)
            | Subject::Usage(name) => *name = self.text(*name),
            Subject::PackageVariable { package, variable } => {
                (*package, *variable) = (self.text(*package), self.text(*variable));
            }
            Subject::Unknown(_) => {}
        }
        Opaque { subject, derivation: self.text(derivation) }
    }
}
