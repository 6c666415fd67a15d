//! Equality and order of conditional texts.

use std::cmp::Ordering;

use cmakelint_model::{Cond, Hole, Item, Origin, Subject, Text};

use super::operator::{Comparison, Order};
use crate::machine::{Machine, POSITIVE};
use crate::plain;

impl Machine<'_> {
    pub(super) fn compare(&mut self, left: Item, comparison: Comparison, right: Item) -> Cond {
        if (comparison.order, comparison.wanted) == (Order::Text, Ordering::Equal)
            && (left.text.is_empty() || right.text.is_empty())
        {
            return self.is_empty(left.text.max(right.text));
        }
        if !(left.text.has_pieces() && right.text.has_pieces()) {
            return self.any_alternative(left, |this, left| {
                this.any_alternative(right, |this, right| {
                    this.compare_texts(left.text, comparison, right.text)
                })
            });
        }
        let rights = self.resolved(right);
        self.any_alternative(left, |this, left| {
            this.any_of(&rights, |this, right| {
                this.compare_texts(left.text, comparison, right.text)
            })
        })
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
        self.steps += list.len() / 16;
        self.any_alternative(wanted, |this, wanted| {
            let candidates = list.iter().copied().filter(|item| item.text.may_equal(wanted.text));
            this.any_of(&candidates.collect::<Vec<_>>(), |this, item| {
                this.any_alternative(item.with_when(Cond::TRUE), |this, item| {
                    this.texts_equal(item.text, wanted.text)
                })
            })
        })
    }

    fn compare_texts(&mut self, left: Text, comparison: Comparison, right: Text) -> Cond {
        let Comparison { order, wanted, negated } = comparison;
        if (order, wanted) == (Order::Text, Ordering::Equal) {
            return self.texts_equal(left, right);
        }
        let store = self.store;
        let (a, b) = (store.settled(left), store.settled(right));
        let known = store.is_known(left) && store.is_known(right);
        let is_positive =
            |text| store.opaques(text).any(|hole| hole.subject == Subject::Unknown(POSITIVE));
        let found = match order {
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

/// The number that a text starts with, as C's `sscanf` reads it.
fn leading_number(text: &str) -> Option<f64> {
    const MAX_LENGTH: usize = 64;
    let text = text.trim_start();
    if let Ok(whole) = text.parse::<i32>() {
        return Some(whole.into());
    }
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        let end = digits.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(digits.len());
        return Some(u128::from_str_radix(&digits[..end], 16).map_or(0.0, |number| number as f64));
    }
    (1..=text.len().min(MAX_LENGTH)).rev().find_map(|end| text.get(..end)?.parse().ok())
}
