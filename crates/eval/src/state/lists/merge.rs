//! One value out of the two that the sides of a condition give.

use cmakelint_model::{Cond, Hole, Item, MAX_ALTERNATIVES, Opaque, Origin, Store, Subject, Value};

use super::{any, is_scalar};

/// How far ahead a merge looks for an item that both lists have.
const LOOKAHEAD: usize = 64;

/// `new` where `test` holds, and `old` elsewhere. Items that both have stand once.
pub fn merge(store: &Store, test: Cond, new: &Value, old: &Value) -> Value {
    if test.is_constant() {
        return if test.is_true() { new.clone() } else { old.clone() };
    }
    let defined = select(store, test, new.defined, old.defined);
    if let Some(item) = extension(store, test, new, old) {
        return Value::new(defined, vec![item]);
    }
    match (new.single(), old.single()) {
        (Some(new_filled), Some(old_filled)) => {
            let filled = select(store, test, new_filled, old_filled);
            Value::alternatives(defined, filled, alternatives(store, test, new, old, filled))
        }
        _ => Value::new(defined, aligned(store, test, new, old)),
    }
}

fn select(store: &Store, test: Cond, new: Cond, old: Cond) -> Cond {
    if store.logic.given(old, test) == new { old } else { store.logic.select(test, new, old) }
}

/// Of two values that each have at most one item. One of the result is there where `filled` holds.
fn alternatives(store: &Store, test: Cond, new: &Value, old: &Value, filled: Cond) -> Vec<Item> {
    let logic = &store.logic;
    let mut items = Vec::with_capacity(old.items().len() + new.items().len());
    let twin = |value: &Value, item: &Item| {
        value.items().iter().find(|other| other.text == item.text).copied()
    };
    for item in old.items() {
        let new = twin(new, item);
        let origin =
            new.filter(|_| logic.implies(item.when, test)).map_or(item.origin, |new| new.origin);
        items.push(Item {
            text: item.text,
            when: select(store, test, new.map_or(Cond::FALSE, |new| new.when), item.when),
            origin,
        });
    }
    let added = new.items().iter().filter(|item| twin(old, item).is_none());
    items.extend(added.map(|item| item.with_when(store.and(item.when, test))));
    items.retain(|item| !item.when.is_false());
    fold_unknowns(store, &mut items);
    if items.len() > MAX_ALTERNATIVES {
        // Too many to tell apart: all but the latest become one unknown.
        let latest = items.split_off(old.items().len().min(items.len() - 1));
        let earlier = store.and(filled, !any(store, &latest));
        items = [Item { text: store.unknown(), when: earlier, origin: Origin::NONE }]
            .into_iter()
            .chain(latest)
            .collect();
    }
    items
}

/// Of two lists, in the order of each.
fn aligned(store: &Store, test: Cond, new: &Value, old: &Value) -> Vec<Item> {
    let logic = &store.logic;
    let mut rest = old.items();
    let mut merged = Vec::with_capacity(rest.len() + new.items().len());
    let keep = |merged: &mut Vec<Item>, item: Item, side: Cond| {
        place(store, merged, item.with_when(store.and(item.when, side)));
    };
    for &item in new.items() {
        let Some(at) = rest.iter().take(LOOKAHEAD).position(|old| old.text == item.text) else {
            keep(&mut merged, item, test);
            continue;
        };
        rest[..at].iter().for_each(|&old| keep(&mut merged, old, !test));
        let origin =
            if logic.disjoint(rest[at].when, !test) { item.origin } else { rest[at].origin };
        place(
            store,
            &mut merged,
            Item { text: item.text, when: select(store, test, item.when, rest[at].when), origin },
        );
        rest = &rest[at + 1..];
    }
    rest.iter().for_each(|&old| keep(&mut merged, old, !test));
    fold_unknowns(store, &mut merged);
    merged
}

/// Many results of computing on unknown text say no more than one unknown does.
fn fold_unknowns(store: &Store, items: &mut Vec<Item>) {
    const MAX_UNKNOWNS: usize = 2;
    let is_unknown = |item: &Item| {
        let derived = |hole: Opaque| {
            matches!(hole.subject, Subject::Unknown(_))
                || matches!(hole.subject, Subject::Machine(_)) && !hole.derivation.is_empty()
        };
        let mingled = |hole: Opaque| {
            matches!(hole.subject, Subject::PackageVariable { .. })
                && !store.is_found_path(hole.subject)
                && !store.logic.is_exact(item.when)
        };
        !item.when.is_true() && store.opaques(item.text).any(|hole| derived(hole) || mingled(hole))
    };
    if items.len() > MAX_UNKNOWNS
        && items.iter().filter(|item| is_unknown(item)).nth(MAX_UNKNOWNS).is_some()
    {
        let when =
            store.logic.any(items.extract_if(.., |item| is_unknown(item)).map(|item| item.when));
        items.push(Item { text: store.unknown(), when, origin: Origin::NONE });
    }
}

/// Adds an item to a merged list. It joins an equal one that only its alternatives follow.
fn place(store: &Store, merged: &mut Vec<Item>, item: Item) {
    const REACH: usize = 8;
    let twin = merged.iter().rev().take(REACH).position(|known| known.text == item.text);
    match twin.map(|back| merged.len() - 1 - back) {
        _ if item.when.is_false() => {}
        Some(at)
            if merged[at..].iter().all(|known| store.logic.disjoint(known.when, item.when)) =>
        {
            merged[at].when = store.or(merged[at].when, item.when);
        }
        _ => merged.push(item),
    }
}

/// If `new` is the string `old` with words added, one item that has them as a piece. So flag
/// strings and generated text grow with their parts, not with the combinations of them.
fn extension(store: &Store, test: Cond, new: &Value, old: &Value) -> Option<Item> {
    let [new @ Item { when: Cond::TRUE, .. }] = new.items() else { return None };
    let whole = store.str(new.text);
    let is_old = |c: &char| matches!(store.hole(*c), Some(Hole::Pieces(value)) if value.items() == old.items());
    let (kept, origin) = match old.items() {
        [] => return None,
        [only] if only.when.is_true() => (store.str(only.text), only.origin),
        _ if !new.text.has_pieces() || !is_scalar(store, old) => return None,
        _ => {
            let piece =
                whole.chars().next().filter(is_old).or(whole.chars().next_back().filter(is_old))?;
            (store.str(store.text(piece.encode_utf8(&mut [0; 4]))), Origin::NONE)
        }
    };
    let (added, after) = match (whole.strip_prefix(kept), whole.strip_suffix(kept)) {
        (Some(added), _) => (added, true),
        (None, added) => (added?, false),
    };
    let added = store.text(added);
    if kept.is_empty() || !(store.str(added).contains([' ', '\n']) || new.text.has_pieces()) {
        return None;
    }
    let piece = store.str(store.piece(Item { text: added, when: test, origin: new.origin }.into()));
    let text = store.text(&if after { [kept, piece] } else { [piece, kept] }.concat());
    Some(Item {
        text,
        when: store.or(test, old.single().unwrap_or_else(|| any(store, old.items()))),
        origin,
    })
}
