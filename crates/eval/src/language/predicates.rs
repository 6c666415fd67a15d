//! The tests that conditions are made of, on conditional and on opaque text.

use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, FileKind, Hole, Item, Origin, Subject, Test, Text, Value, is_off};

use super::condition::Word;
use super::operator::{Binary, Unary};
use crate::machine::{Machine, POSITIVE};
use crate::plain::truth;
use crate::state::{Use, lists};

impl Machine<'_> {
    /// Where `test` holds for the alternative of the item that is there.
    pub(super) fn any_alternative(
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
        if !text.has_holes() {
            return (!is_off(store.str(text))).into();
        }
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

    pub(super) fn unary(&mut self, operator: Unary, operand: Word) -> Cond {
        self.any_alternative(operand.item, |this, item| match operator {
            Unary::Defined => this.is_defined(item),
            Unary::Target => this.target_exists(item),
            Unary::Exists => this.exists(item.text, None),
            Unary::IsDirectory => this.exists(item.text, Some(FileKind::Directory)),
            Unary::IsSymlink => Cond::FALSE,
            Unary::IsAbsolute => this.is_absolute(item),
            Unary::Policy => {
                let digits = this.str(item).strip_prefix("CMP").filter(|digits| digits.len() == 4);
                digits
                    .and_then(|digits| knowledge::policy_version(digits.parse().ok()?))
                    .is_some()
                    .into()
            }
            Unary::Command => {
                let name = this.text(&this.str(item).to_ascii_lowercase());
                this.store.or(this.has_command(name), this.package_command(this.store.str(name)))
            }
            Unary::Test if this.transcript.is_some() => Cond::FALSE,
            Unary::Test => this.store.unknown_condition(),
        })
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

    pub fn is_absolute(&mut self, path: Item) -> Cond {
        match self.str(path).chars().next().and_then(|first| self.store.hole(first)) {
            Some(Hole::Opaque(opaque)) if self.store.is_found_path(opaque.subject) => Cond::TRUE,
            Some(Hole::Opaque(opaque)) => {
                self.blind_test(self.store.opaque(opaque), "IS_ABSOLUTE", false)
            }
            Some(Hole::InstallDir { .. }) => self.starts_absolute(path.text).unwrap_or(Cond::FALSE),
            _ => cmakelint_model::path::is_absolute(self.str(path)).into(),
        }
    }

    pub(super) fn binary(&mut self, left: Word, operator: Binary, right: Word) -> Cond {
        match operator {
            Binary::IsNewerThan => Cond::TRUE,
            Binary::Matches => {
                let text = self.operand(left, Use::Test);
                self.matches(text, right.item)
            }
            Binary::InList => {
                let wanted = self.operand(left, Use::Test);
                self.any_alternative(right.item, |this, name| {
                    let list = this.operand_value(right, name, Use::Test);
                    this.is_in_list(wanted, &list)
                })
            }
            Binary::Compare(comparison) => {
                let (left, right) =
                    (self.operand(left, Use::Test), self.operand(right, Use::Passive));
                self.compare(left, comparison, right)
            }
        }
    }

    fn is_in_list(&mut self, wanted: Item, list: &Value) -> Cond {
        if !wanted.text.may_equal(Text::EMPTY)
            && list.items().iter().all(|item| item.text.is_simple())
        {
            return self.contains(list.items(), wanted);
        }
        let there = lists::narrowed(self.store, list.items(), self.now);
        let mut items: Vec<Item> = there.map(|item| self.unescaped(item)).collect();
        if items.is_empty() && wanted.text.is_empty() {
            // Here an empty list has one element, the empty string.
            items.push(wanted.with_when(self.given(list.defined)));
        }
        self.contains(&items, wanted)
    }
}
