//! The tests that conditions are made of, on conditional and on opaque text.

use std::cmp::Ordering;

use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, FileKind, Hole, Item, Origin, Subject, Test, Text, Value, is_off};

use super::condition::Word;
use crate::machine::{Machine, POSITIVE};
use crate::plain::{self, truth};
use crate::state::{Use, lists};

impl Machine<'_> {
    /// Where `test` holds for the alternative of the item that is there.
    fn any_alternative(
        &mut self,
        item: Item,
        mut test: impl FnMut(&mut Self, Item) -> Cond,
    ) -> Cond {
        if !item.text.has_pieces() {
            return test(self, item);
        }
        // The alternatives cover every setting, so the shorter of the two sides says it all.
        let results: Vec<(Cond, Cond)> =
            self.resolved(item).into_iter().map(|item| (item.when, test(self, item))).collect();
        let mostly = item.when.is_true()
            && 2 * results.iter().filter(|result| result.1.is_true()).count() > results.len();
        let side =
            results.into_iter().map(|(when, holds)| self.store.and(when, holds.equals(!mostly)));
        self.store.logic.any(side).equals(!mostly)
    }

    pub(super) fn any_of(
        &mut self,
        alternatives: &[Item],
        mut test: impl FnMut(&mut Self, Item) -> Cond,
    ) -> Cond {
        let mut holds = Cond::FALSE;
        for &item in alternatives {
            let here = test(self, item);
            holds = self.store.or(holds, self.store.and(item.when, here));
        }
        holds
    }

    pub(super) fn word_truth(&mut self, word: Word) -> Cond {
        self.any_alternative(word.item, |this, item| match truth::constant(this.str(item)) {
            Some(constant) => constant.into(),
            None if matches!(this.store.sole_hole(item.text), Some(Hole::Opaque(_)))
                && !word.quoted =>
            {
                this.text_truth(item.text)
            }
            None if word.quoted && !this.store.is_known(item.text) => {
                this.blind_test(item.text, "is a true constant", false)
            }
            None if word.quoted => Cond::FALSE,
            None => {
                let value = this.operand_value(word, item, Use::Test);
                this.value_truth(&value)
            }
        })
    }

    pub fn value_truth(&mut self, value: &Value) -> Cond {
        let Some(filled) = value.single() else { return self.truth_of(value.items()) };
        let mut holds = self.given(filled);
        for item in lists::narrowed(self.store, value.items(), self.now) {
            let on = self.text_truth(item.text);
            holds = self.store.and(holds, self.store.or(!item.when, on));
        }
        holds
    }

    /// The variable that a word names. One that only an expansion yields is not an input.
    fn operand_value(&mut self, word: Word, name: Item, usage: Use) -> Value {
        let computed = word.item.text.has_pieces() || !self.store.is_literal(name.origin);
        let usage = match usage {
            Use::Test if computed && self.str(name).contains('_') => Use::Expansion,
            Use::Test if computed => Use::Passive,
            _ => usage,
        };
        let value = self.read(name.text, usage);
        if usage != Use::Passive || !value.defined.is_false() {
            self.note_read(name, &value);
        }
        value
    }

    /// Where a variable with these items is true. Two items are never a false constant.
    pub fn truth_of(&mut self, items: &[Item]) -> Cond {
        let store = self.store;
        let (mut holds, mut one_false) = (Cond::FALSE, Cond::FALSE);
        for item in lists::narrowed(store, items, self.now) {
            if holds.is_true() && !self.str(item).ends_with("-NOTFOUND") {
                continue;
            }
            let on = store.or(one_false, self.text_truth(item.text));
            if self.str(item).ends_with("-NOTFOUND") {
                holds = store.and(holds, !item.when);
            } else {
                holds = store.or(holds, store.and(item.when, on));
            }
            one_false = if on.is_true() { one_false } else { store.or(one_false, item.when) };
        }
        holds
    }

    fn text_truth(&mut self, text: Text) -> Cond {
        let store = self.store;
        if text.has_pieces() {
            let item = Item::new(text, Origin::NONE);
            return match self.few_alternatives(item) {
                Some(all) => self.any_of(&all, |this, item| this.text_truth(item.text)),
                None => self.not_empty(text),
            };
        }
        match store.sole_hole(text) {
            Some(Hole::Opaque(opaque)) => match opaque.subject {
                Subject::Environment(_) => store.test(opaque.subject, Test::Set),
                Subject::Undeclared(_) | Subject::Consumer(_) => Cond::TRUE,
                subject
                    if store.is_found_path(subject) || subject == Subject::Unknown(POSITIVE) =>
                {
                    Cond::TRUE
                }
                _ => {
                    self.blind_tests += 1;
                    store.test(opaque, Test::True { default: true })
                }
            },
            _ => (!is_off(store.str(text))).into(),
        }
    }

    /// The text of an operand: the variable that it names, or else itself.
    fn operand(&mut self, word: Word, usage: Use) -> Item {
        if word.quoted
            || !word.item.text.has_pieces()
                && self
                    .str(word.item)
                    .starts_with(|first: char| first.is_ascii_digit() || first == '/')
        {
            return word.item;
        }
        if !word.item.text.has_holes() {
            let value = self.operand_value(word, word.item, usage);
            match self.given(value.defined) {
                Cond::FALSE => return word.item,
                Cond::TRUE => return self.scalar(value),
                _ => {}
            }
        }
        let mut all = Value::UNDEFINED;
        for name in self.resolved(word.item) {
            let opaque = !self.store.is_known(name.text);
            let value =
                if opaque { Value::UNDEFINED } else { self.operand_value(word, name, usage) };
            let either = match self.given(value.defined) {
                Cond::FALSE if name.when.is_true() => return name,
                defined => {
                    lists::merge(self.store, defined, &value, &name.with_when(Cond::TRUE).into())
                }
            };
            all = lists::merge(self.store, name.when, &either, &all);
        }
        self.scalar(all)
    }

    pub(super) fn unary(&mut self, operator: &str, operand: Word) -> Option<Cond> {
        let test: fn(&mut Self, Item) -> Cond = match operator {
            "DEFINED" => Self::is_defined,
            "TARGET" => Self::target_exists,
            "EXISTS" | "IS_READABLE" | "IS_WRITABLE" | "IS_EXECUTABLE" => {
                |this, path| this.exists(path.text, None)
            }
            "IS_DIRECTORY" => |this, path| this.exists(path.text, Some(FileKind::Directory)),
            "IS_SYMLINK" => |_, _| Cond::FALSE,
            "IS_ABSOLUTE" => Self::is_absolute,
            "POLICY" => |this, name| {
                let number = this
                    .str(name)
                    .strip_prefix("CMP")
                    .filter(|digits| digits.len() == 4)
                    .and_then(|digits| digits.parse().ok());
                number.and_then(knowledge::policy_version).is_some().into()
            },
            "COMMAND" => |this, name| {
                let name = this.text(&this.str(name).to_ascii_lowercase());
                this.store.or(this.has_command(name), this.package_command(this.store.str(name)))
            },
            "TEST" if self.transcript.is_some() => |_, _| Cond::FALSE,
            "TEST" => |this, _| this.store.unknown_condition(),
            _ => return None,
        };
        Some(self.any_alternative(operand.item, test))
    }

    fn is_defined(&mut self, name: Item) -> Cond {
        let inside = |prefix| {
            self.str(name)
                .strip_prefix(prefix)
                .and_then(|rest: &str| rest.strip_suffix('}'))
                .map(|name| self.text(name))
        };
        match (inside("ENV{"), inside("CACHE{")) {
            (Some(name), _) => self.read_environment(name).defined,
            (_, Some(name)) => self.read_cache(name).defined,
            _ => self.operand_value(Word { item: name, quoted: false }, name, Use::Test).defined,
        }
    }

    fn is_absolute(&mut self, path: Item) -> Cond {
        match self.str(path).chars().next().and_then(|first| self.store.hole(first)) {
            Some(Hole::Opaque(opaque)) if self.store.is_found_path(opaque.subject) => Cond::TRUE,
            Some(Hole::Opaque(opaque)) => {
                self.blind_test(self.store.opaque(opaque), "IS_ABSOLUTE", false)
            }
            _ => plain::path::is_absolute(self.str(path)).into(),
        }
    }

    pub(super) fn binary(&mut self, left: Word, operator: &str, right: Word) -> Option<Cond> {
        let (order, relation) = match operator {
            "MATCHES" => {
                let text = self.operand(left, Use::Test);
                return Some(self.matches(text, right.item));
            }
            "IN_LIST" => {
                let wanted = self.operand(left, Use::Test);
                return Some(self.any_alternative(right.item, |this, name| {
                    let list = this.operand_value(right, name, Use::Test);
                    let mut items: Vec<Item> = this
                        .narrowed(list.items())
                        .into_iter()
                        .map(|item| this.unescaped(item))
                        .collect();
                    if items.is_empty() && wanted.text.is_empty() {
                        // Here an empty list has one element, the empty string.
                        items.push(wanted.with_when(this.given(list.defined)));
                    }
                    this.contains(&items, wanted)
                }));
            }
            "IS_NEWER_THAN" => return Some(Cond::TRUE),
            "PATH_EQUAL" => (Order::Path, "EQUAL"),
            _ => match (operator.strip_prefix("STR"), operator.strip_prefix("VERSION_")) {
                (Some(relation), _) => (Order::Text, relation),
                (_, Some(relation)) => (Order::Version, relation),
                _ => (Order::Number, operator),
            },
        };
        let (wanted, negated) = match relation {
            "EQUAL" => (Ordering::Equal, false),
            "LESS" => (Ordering::Less, false),
            "GREATER" => (Ordering::Greater, false),
            "LESS_EQUAL" => (Ordering::Greater, true),
            "GREATER_EQUAL" => (Ordering::Less, true),
            _ => return None,
        };
        let (left, right) = (self.operand(left, Use::Test), self.operand(right, Use::Passive));
        if (order, wanted) == (Order::Text, Ordering::Equal)
            && (left.text.is_empty() || right.text.is_empty())
        {
            return Some(self.is_empty(left.text.max(right.text)));
        }
        Some(self.any_alternative(left, |this, left| {
            this.any_alternative(right, |this, right| {
                this.compare(left.text, right.text, order, (wanted, negated))
            })
        }))
    }

    fn is_empty(&mut self, text: Text) -> Cond {
        match self.store.sole_hole(text) {
            // Two empty items make a semicolon.
            Some(Hole::Pieces(value)) if value.items().iter().any(|item| item.text.is_empty()) => {
                self.any_alternative(Item::new(text, Origin::NONE), |this, item| {
                    !this.not_empty(item.text)
                })
            }
            _ => !self.not_empty(text),
        }
    }

    /// Where a list has an item.
    pub fn contains(&mut self, list: &[Item], wanted: Item) -> Cond {
        self.any_alternative(wanted, |this, wanted| {
            this.any_of(list, |this, item| {
                this.any_alternative(item.with_when(Cond::TRUE), |this, item| {
                    this.texts_equal(item.text, wanted.text)
                })
            })
        })
    }

    fn compare(
        &mut self,
        left: Text,
        right: Text,
        order: Order,
        (wanted, negated): (Ordering, bool),
    ) -> Cond {
        let store = self.store;
        let (a, b) = (store.settled(left), store.settled(right));
        let known = store.is_known(left) && store.is_known(right);
        let is_positive =
            |text| store.opaques(text).any(|hole| hole.subject == Subject::Unknown(POSITIVE));
        let found = match order {
            Order::Text if wanted == Ordering::Equal => return self.texts_equal(left, right),
            Order::Number if is_positive(left) && b.parse().is_ok_and(|bound: i32| bound <= 0) => {
                Some(Ordering::Greater)
            }
            Order::Number | Order::Path if wanted == Ordering::Equal && !known => {
                return self.texts_equal(left, right);
            }
            _ if left == right && !known => Some(Ordering::Equal),
            _ if !known => {
                // What is not known is taken to be large, or recent.
                let (open, other, wanted) = if store.is_known(left) {
                    (right, a, wanted.reverse())
                } else {
                    (left, b, wanted)
                };
                let test = format!(
                    "{}{} {other}",
                    if order == Order::Version { "VERSION_" } else { "" },
                    format!("{wanted:?}").to_uppercase()
                );
                return self.blind_test(open, &test, wanted == Ordering::Greater).equals(!negated);
            }
            Order::Text => Some(a.cmp(&b)),
            Order::Path => Some(
                a.split('/')
                    .filter(|part| !part.is_empty())
                    .cmp(b.split('/').filter(|part| !part.is_empty()))
                    .then(a.ends_with('/').cmp(&b.ends_with('/'))),
            ),
            Order::Version => Some(plain::version::compare(&a, &b)),
            Order::Number => {
                leading_number(&a).zip(leading_number(&b)).and_then(|(a, b)| a.partial_cmp(&b))
            }
        };
        found.is_some_and(|found| (found == wanted) != negated).into()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Text,
    Path,
    Version,
    Number,
}

/// The number that a text starts with, as C's `sscanf` reads it.
fn leading_number(text: &str) -> Option<f64> {
    const MAX_LENGTH: usize = 64;
    let text = text.trim_start();
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        let end = digits.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(digits.len());
        return Some(u128::from_str_radix(&digits[..end], 16).map_or(0.0, |number| number as f64));
    }
    (1..=text.len().min(MAX_LENGTH)).rev().find_map(|end| text.get(..end)?.parse().ok())
}
