//! Says the conditions of one analysis in the terms of another, by what their inputs mean.

use std::mem::{Discriminant, discriminant};

use cmakelint_conditions::Prior;
use rustc_hash::FxHashMap;

use crate::{Atom, Cond, Hole, Input, Item, Store, Subject, Test, Text};

pub struct Translation<'a> {
    from: &'a Store,
    to: &'a Store,
    atoms: FxHashMap<Atom, Cond>,
    /// How many inputs each store had when they were last paired.
    paired: [usize; 2],
    conditions: FxHashMap<Cond, Cond>,
    are_alike: FxHashMap<(Text, Text), bool>,
}

/// An input without the numbers that tell one run of a command from another, since those change
/// when code is added before it. The inputs of one meaning correspond in the order of their making.
#[derive(PartialEq, Eq, Hash)]
struct Meaning {
    subject: Discriminant<Subject>,
    variable: String,
    derivation: String,
    test: String,
}

impl<'a> Translation<'a> {
    pub fn new(from: &'a Store, to: &'a Store) -> Self {
        let (atoms, conditions, are_alike) = Default::default();
        Self { from, to, atoms, paired: [0; 2], conditions, are_alike }
    }

    /// Reading a generator expression makes inputs, so this may be due again at any time.
    fn pair_inputs(&mut self) {
        let Self { from, to, .. } = *self;
        let counts = [from, to].map(|store| store.inputs.borrow().meanings.len());
        if std::mem::replace(&mut self.paired, counts) == counts {
            return;
        }
        let counterparts = by_meaning(to);
        for (meaning, inputs) in by_meaning(from) {
            let pairs = inputs.into_iter().zip(counterparts.get(&meaning).into_iter().flatten());
            for ((atom, old), &(_, new)) in pairs {
                self.atoms.entry(atom).or_insert_with(|| counterpart(from, old, to, new));
            }
        }
    }

    /// An input that the other analysis does not have keeps its default.
    pub fn condition(&mut self, when: Cond) -> Cond {
        self.pair_inputs();
        let Self { from, to, .. } = *self;
        let mut meaning = |atom| {
            *self.atoms.entry(atom).or_insert_with(|| match from.logic.prior(atom) {
                Prior::Input { default, .. } => default.into(),
                _ => to.unknown_condition(),
            })
        };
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
        let Self { from, to, .. } = *self;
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

fn by_meaning(store: &Store) -> FxHashMap<Meaning, Vec<(Atom, Input)>> {
    let mut inputs: Vec<_> = store.inputs.borrow().meanings.clone().into_iter().collect();
    inputs.sort_unstable_by_key(|(atom, _)| *atom);
    let mut by_meaning: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (atom, input @ Input { about, test }) in inputs {
        let meaning = Meaning {
            subject: discriminant(&about.subject),
            variable: store.show(about.subject.variable().unwrap_or(Text::EMPTY)).into(),
            derivation: store.show(about.derivation).replace(char::is_numeric, ""),
            test: match test {
                Test::Equals(value) => format!("equals {}", store.show(value)),
                Test::Other { test, default } => format!("{} {default}", store.show(test)),
                Test::True { .. } | Test::Set => format!("{test:?}"),
            },
        };
        by_meaning.entry(meaning).or_default().push((atom, input));
    }
    by_meaning
}

/// The atom of an equality counts only after those of earlier values. If these differ, it becomes
/// the whole test.
fn counterpart(from: &Store, old: Input, to: &Store, new: Input) -> Cond {
    let earlier = |store: &Store, input: Input, value| -> Vec<String> {
        let values = store.values_of(input.about).into_iter().map(|(value, _)| value);
        values.take_while(|&other| other != value).map(|other| store.show(other).into()).collect()
    };
    match (old.test, new.test) {
        (Test::Equals(was), Test::Equals(is))
            if earlier(from, old, was) != earlier(to, new, is) =>
        {
            to.equals(new.about, is)
        }
        _ => to.test(new.about, new.test),
    }
}
