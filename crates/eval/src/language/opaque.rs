//! What can be said of text that is not known: whether it is empty, and what it equals.

use cmakelint_model::{Cond, Hole, Opaque, Subject, Test, Text, is_off};

use crate::machine::{Machine, POSITIVE};

impl Machine<'_> {
    pub(super) fn not_empty(&mut self, text: Text) -> Cond {
        let store = self.store;
        if store.str(text).chars().any(|character| store.hole(character).is_none()) {
            return Cond::TRUE;
        }
        let mut filled = Cond::FALSE;
        for hole in store.holes(text) {
            let here = match hole {
                Hole::Pieces(value) => self
                    .any_of(&self.narrowed(value.items()), |this, item| this.not_empty(item.text)),
                Hole::Opaque(opaque) => !self.opaque_equals(opaque, Text::EMPTY),
                Hole::Root(_) | Hole::InstallDir { .. } => Cond::TRUE,
            };
            filled = store.or(filled, here);
        }
        filled
    }

    /// An atom for a test of text that is not known.
    pub fn blind_test(&mut self, text: Text, test: &str, default: bool) -> Cond {
        self.blind_tests += 1;
        let store = self.store;
        let opaque = self.derived(&[text], "test", false);
        store.test(opaque, Test::Other { test: store.text(test), default })
    }

    /// What stands for a result that is computed from these texts. It is as knowable as they are.
    /// If it `keeps` their nature, a part of a found path is a found path.
    pub fn derived(&self, texts: &[Text], how: &str, keeps: bool) -> Opaque {
        let store = self.store;
        if let ([only], "test") = (texts, how)
            && let Some(Hole::Opaque(opaque)) = store.sole_hole(*only)
        {
            return opaque;
        }
        let key: String = texts.iter().map(|&text| store.str(text)).chain([how]).collect();
        let subjects =
            || texts.iter().flat_map(|&text| store.opaques(text)).map(|opaque| opaque.subject);
        let given_by_user = |subject: &Subject| {
            matches!(subject, Subject::Cache(_) | Subject::Undeclared(_) | Subject::Consumer(_))
        };
        let subject = match subjects()
            .find(|subject| matches!(subject, Subject::Unknown(_)))
            .or(subjects().next())
        {
            _ if texts.iter().any(|text| text.has_pieces()) => Subject::Unknown(0),
            Some(subject) if keeps => subject,
            Some(subject) if !given_by_user(&subject) => {
                subject.variable().map_or(subject, Subject::Machine)
            }
            _ => Subject::Unknown(0),
        };
        Opaque { subject, derivation: store.text(&key) }
    }

    pub(super) fn opaque_equals(&mut self, opaque: Opaque, value: Text) -> Cond {
        let store = self.store;
        let on = !is_off(store.str(value));
        self.blind_tests += 1;
        match opaque.subject {
            // A list of what the compiler can do, which is taken to have each thing.
            Subject::Machine(name) if store.str(name).ends_with("_FEATURES") => store.test(
                opaque,
                Test::Other {
                    test: store.text(&format!("has {}", store.str(value))),
                    default: !value.is_empty(),
                },
            ),
            Subject::Unknown(POSITIVE) if matches!(store.str(value), "-1" | "0" | "") => {
                Cond::FALSE
            }
            Subject::Environment(_) if value.is_empty() => !store.test(opaque.subject, Test::Set),
            Subject::Environment(_) => {
                store.and(store.test(opaque.subject, Test::Set), store.equals(opaque, value))
            }
            subject if store.is_found_path(subject) && !store.str(value).starts_with('/') => {
                Cond::FALSE
            }
            Subject::Cache(_) if value.is_empty() => Cond::FALSE,
            Subject::Undeclared(_) | Subject::Consumer(_) => {
                if on {
                    store.equals(opaque, value)
                } else {
                    Cond::FALSE
                }
            }
            Subject::Cache(name)
                if self.cache_defaults.get(&name).is_some_and(|&default| {
                    store.str(default).eq_ignore_ascii_case(store.str(value))
                }) =>
            {
                Cond::FALSE
            }
            _ => store.and(
                store.equals(opaque, value),
                store.test(opaque, Test::True { default: true }).equals(on),
            ),
        }
    }

    /// Where two texts without pieces are equal.
    pub fn texts_equal(&mut self, left: Text, right: Text) -> Cond {
        let store = self.store;
        if left == right || !left.may_equal(right) {
            return (left == right).into();
        }
        if store.is_known(left) && store.is_known(right) {
            return (store.settled(left) == store.settled(right)).into();
        }
        let (left, right) = (store.settled(left), store.settled(right));
        let (mut a, mut b) = (left.chars(), right.chars());
        while a.clone().next().is_some_and(|next| b.clone().next() == Some(next)) {
            a.next();
            b.next();
        }
        while a.clone().next_back().is_some_and(|last| b.clone().next_back() == Some(last)) {
            a.next_back();
            b.next_back();
        }
        let fixed = |end: Option<char>| {
            end.is_some_and(|end| {
                !matches!(store.hole(end), Some(Hole::Opaque(_) | Hole::Pieces(_)))
            })
        };
        if fixed(a.clone().next()) && fixed(b.clone().next())
            || fixed(a.clone().next_back()) && fixed(b.clone().next_back())
        {
            return Cond::FALSE;
        }
        let (a, b) = (store.text(a.as_str()), store.text(b.as_str()));
        let (open, other) = if store.is_known(a) { (b, a) } else { (a, b) };
        match store.sole_hole(open) {
            _ if other.is_empty() || open.is_empty() => !self.not_empty(open.max(other)),
            Some(Hole::Opaque(opaque)) if store.is_known(other) => {
                self.opaque_equals(opaque, other)
            }
            // Two things that packages report are taken to differ.
            _ if [a, b].iter().all(|&text| {
                store.opaques(text).any(|hole| {
                    matches!(hole.subject, Subject::PackageVariable { .. } | Subject::Found(_))
                })
            }) =>
            {
                Cond::FALSE
            }
            _ => self.blind_test(open, &format!("STREQUAL \"{}\"", store.str(other)), false),
        }
    }
}
