//! The list elements of conditional texts.

use cmakelint_model::{Cond, Hole, Item, Store, Text, Value};

use super::{any, is_scalar, join};
use crate::limits::FEW_ALTERNATIVES;
use crate::plain;

/// The value that `set` makes of these arguments.
pub fn value_of(store: &Store, args: &[Item]) -> Value {
    if args.iter().all(|arg| arg.text.is_simple() && !arg.text.is_empty()) {
        return if let [only] = *args { only.into() } else { args.to_vec().into() };
    }
    if let [only] = *args
        && let Some(Hole::Pieces(value)) = store.sole_hole(only.text)
        && let Some(filled) = value.single()
    {
        let items = value
            .items()
            .iter()
            .map(|&inner| store.within(inner, only))
            .filter(|item| !item.when.is_false());
        return Value::alternatives(Cond::TRUE, store.and(filled, only.when), items.collect());
    }
    let mut items = Vec::with_capacity(args.len());
    // A trailing backslash or an open bracket swallows the `;` that follows.
    let swallows = |arg: &Item| {
        !arg.text.is_simple()
            && plain::list::split(&format!("{};", store.str(arg.text))).last() != Some("")
    };
    if args.len() > 1 && args.iter().any(swallows) && args.iter().all(|arg| arg.when.is_true()) {
        return value_of(store, &[join(store, args, ";")]);
    }
    for &arg in args {
        split(store, arg, &mut items);
    }
    drop_lone_empty(store, &mut items);
    items.into()
}

/// One empty item is the empty string, which is no item.
pub fn drop_lone_empty(store: &Store, items: &mut Vec<Item>) {
    if items.iter().all(|item| !item.text.is_empty())
        || items.iter().filter(|item| item.when.is_true()).nth(1).is_some()
    {
        return;
    }
    let (mut one, mut two) = (Cond::FALSE, Cond::FALSE);
    for item in items.iter() {
        two = store.or(two, store.and(one, item.when));
        one = store.or(one, item.when);
    }
    for item in items.iter_mut().filter(|item| item.text.is_empty()) {
        item.when = store.and(item.when, two);
    }
    items.retain(|item| !item.when.is_false());
}

/// Adds the list elements of a text, empty ones too.
pub fn split(store: &Store, item: Item, items: &mut Vec<Item>) {
    if item.text.is_simple() {
        return items.push(item);
    }
    let whole = store.str(item.text);
    for element in plain::list::split(whole) {
        let element =
            if element.len() == whole.len() { item } else { item.with_text(store.text(element)) };
        match store.sole_hole(element.text) {
            Some(Hole::Pieces(value)) => {
                let inner = value.items().iter().map(|&inner| store.within(inner, element));
                items.extend(inner.filter(|inner| !inner.when.is_false()));
                let none = store.and(
                    element.when,
                    !value.single().unwrap_or_else(|| any(store, value.items())),
                );
                items.extend((!none.is_false()).then_some(Item {
                    text: Text::EMPTY,
                    when: none,
                    ..element
                }));
            }
            _ if element.text.has_pieces() => split_around_list(store, element, items),
            _ => items.push(element),
        }
    }
}

/// Where a text is not empty, if its pieces are single items.
fn filled(store: &Store, text: Text) -> Cond {
    let string = store.str(text);
    if !text.has_pieces()
        || string.chars().any(|character| !matches!(store.hole(character), Some(Hole::Pieces(_))))
    {
        return (!text.is_empty()).into();
    }
    store.logic.any(store.holes(text).map(|hole| match hole {
        Hole::Pieces(value) => value.single().unwrap_or_else(|| any(store, value.items())),
        _ => Cond::TRUE,
    }))
}

/// Splits a text such as `a${list}b`, which has a list within it.
fn split_around_list(store: &Store, item: Item, items: &mut Vec<Item>) {
    let string = store.str(item.text);
    let list = string.char_indices().find_map(|(at, character)| match store.hole(character) {
        Some(Hole::Pieces(value)) if !is_scalar(store, value) => {
            Some((at, character, value.items()))
        }
        _ => None,
    });
    let Some((at, character, list)) = list else {
        let filled = filled(store, item.text);
        let either = [
            item.with_when(store.and(item.when, filled)),
            Item { text: Text::EMPTY, when: store.and(item.when, !filled), ..item },
        ];
        return items.extend(either.into_iter().filter(|item| !item.when.is_false()));
    };
    let (before, after) = (&string[..at], &string[at + character.len_utf8()..]);
    let ends_are_certain =
        [list.first(), list.last()].into_iter().flatten().all(|end| end.when.is_true());
    let has_more = !ends_are_certain
        && (store.text(after).has_pieces() || list.len() > FEW_ALTERNATIVES)
        || list.iter().any(|inner| inner.text.has_pieces());
    if string.contains('[') || has_more || string.contains("$<") && !ends_are_certain {
        // These would come apart at the wrong places, or multiply.
        return match store.alternatives(item, Cond::TRUE, FEW_ALTERNATIVES / 3) {
            Some(all) => all.into_iter().for_each(|alternative| split(store, alternative, items)),
            None => items.push(item),
        };
    }
    // Where an item has no other before it, and none after it.
    let alone = |side: &str, order: &mut dyn Iterator<Item = &Item>| -> Vec<Cond> {
        let start = Cond::from(!side.is_empty());
        order
            .scan(start, |none, inner| Some(std::mem::replace(none, store.and(*none, !inner.when))))
            .collect()
    };
    let (firsts, lasts) = (alone(before, &mut list.iter()), alone(after, &mut list.iter().rev()));
    for ((inner, first), last) in list.iter().zip(firsts).zip(lasts.into_iter().rev()) {
        for (prefix, is_first) in [(before, first), ("", !first)] {
            for (suffix, is_last) in [(after, last), ("", !last)] {
                let when = store.logic.all([is_first, is_last, inner.when]);
                if !when.is_false() {
                    let text = store.text(&[prefix, store.str(inner.text), suffix].concat());
                    split(store, store.within(Item { text, when, ..*inner }, item), items);
                }
            }
        }
    }
    let none = store.and(item.when, !any(store, list));
    if !none.is_false() {
        split(
            store,
            Item { text: store.text(&[before, after].concat()), when: none, ..item },
            items,
        );
    }
}
