//! Operations on conditional lists that cost what their items do, not what their settings do.

use cmakelint_model::{
    Cond, Hole, Item, MAX_ALTERNATIVES, Opaque, Origin, Store, Subject, Text, Value,
};

use crate::limits::FEW_ALTERNATIVES;
use crate::plain;

/// How far ahead a merge looks for an item that both lists have.
const LOOKAHEAD: usize = 64;

/// The items that can be there where `care` holds, with conditions that count only there.
pub fn narrowed<'a>(
    store: &'a Store,
    items: &'a [Item],
    care: Cond,
) -> impl Iterator<Item = Item> + 'a {
    let narrow = move |item: &Item| item.with_when(store.logic.given(item.when, care));
    items.iter().map(narrow).filter(|item| !item.when.is_false())
}

/// The same of a value.
pub fn narrow(store: &Store, value: &Value, care: Cond) -> Value {
    if value.defined.is_constant() && value.items().iter().all(|item| item.when.is_true()) {
        return value.clone();
    }
    let (defined, items) =
        (store.logic.given(value.defined, care), narrowed(store, value.items(), care).collect());
    match value.single() {
        Some(filled) => Value::alternatives(defined, store.logic.given(filled, care), items),
        None => Value::new(defined, items),
    }
}

/// Where the list has an item.
pub fn any(store: &Store, items: &[Item]) -> Cond {
    match items.iter().any(|item| item.when.is_true()) {
        true => Cond::TRUE,
        false => store.logic.any(items.iter().map(|item| item.when)),
    }
}

/// Whether the list is seen never to have two items at once.
fn is_scalar(store: &Store, value: &Value) -> bool {
    let mut seen = Cond::FALSE;
    value.single().is_some()
        || value.items().iter().all(|item| {
            let alone = store.logic.disjoint(seen, item.when);
            seen = if alone { store.or(seen, item.when) } else { seen };
            alone
        })
}

/// Adds an item, as one with the last if they have one text and exclude each other.
pub fn push(store: &Store, items: &mut Vec<Item>, item: Item) {
    match items.last_mut() {
        _ if item.when.is_false() => {}
        Some(last) if last.text == item.text && store.logic.disjoint(last.when, item.when) => {
            last.when = store.or(last.when, item.when);
        }
        _ => items.push(item),
    }
}

/// Adds an item to a list that may be long. Wrappers copy requirements from list to list, which
/// multiplies their repeats; so one whose condition is past exact reach joins the first.
pub fn accumulate(store: &Store, items: &mut Vec<Item>, item: Item) {
    const SEARCHED: usize = 256;
    let is_path_or_name = |text: &str| {
        let whole = text.matches("$<").count() == text.matches('>').count();
        whole
            && (text.len() > 12
                || !text.starts_with('-')
                    && !matches!(text, "debug" | "optimized")
                    && text.contains(|c: char| !c.is_ascii_uppercase()))
    };
    let joins = !item.when.is_constant()
        && !store.logic.is_exact(item.when)
        && is_path_or_name(store.str(item.text));
    match items
        .iter_mut()
        .take(if joins { SEARCHED } else { 0 })
        .find(|known| known.text == item.text)
    {
        Some(known) => known.when = store.or(known.when, item.when),
        None => push(store, items, item),
    }
}

/// Adds an alternative of a scalar.
pub fn add_alternative(store: &Store, items: &mut Vec<Item>, item: Item) {
    match items.iter_mut().find(|known| known.text == item.text) {
        _ if item.when.is_false() => {}
        Some(known) => known.when = store.or(known.when, item.when),
        None => items.push(item),
    }
}

/// `new` where `test` holds, and `old` elsewhere. Items that both have stand once.
pub fn merge(store: &Store, test: Cond, new: &Value, old: &Value) -> Value {
    if test.is_constant() {
        return if test.is_true() { new.clone() } else { old.clone() };
    }
    let logic = &store.logic;
    let select = |new: Cond, old: Cond| {
        if logic.given(old, test) == new { old } else { logic.select(test, new, old) }
    };
    let defined = select(new.defined, old.defined);
    if let Some(item) = extension(store, test, new, old) {
        return Value::new(defined, vec![item]);
    }
    if let (Some(new_filled), Some(old_filled)) = (new.single(), old.single()) {
        let mut items = Vec::with_capacity(old.items().len() + new.items().len());
        let twin = |value: &Value, item: &Item| {
            value.items().iter().find(|other| other.text == item.text).copied()
        };
        for item in old.items() {
            let new = twin(new, item);
            let origin = new
                .filter(|_| logic.implies(item.when, test))
                .map_or(item.origin, |new| new.origin);
            items.push(Item {
                text: item.text,
                when: select(new.map_or(Cond::FALSE, |new| new.when), item.when),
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
            let earlier = store.and(select(new_filled, old_filled), !any(store, &latest));
            items = [Item { text: store.unknown(), when: earlier, origin: Origin::NONE }]
                .into_iter()
                .chain(latest)
                .collect();
        }
        return Value::alternatives(defined, select(new_filled, old_filled), items);
    }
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
            Item { text: item.text, when: select(item.when, rest[at].when), origin },
        );
        rest = &rest[at + 1..];
    }
    rest.iter().for_each(|&old| keep(&mut merged, old, !test));
    fold_unknowns(store, &mut merged);
    Value::new(defined, merged)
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

/// The alternatives of each of the first `count` items, and the items after them.
pub fn leading(store: &Store, items: &[Item], count: usize) -> (Vec<Vec<Item>>, Vec<Item>) {
    let mut heads = vec![Vec::new(); count];
    let certain = items.iter().take(count).take_while(|item| item.when.is_true()).count();
    heads.iter_mut().zip(&items[..certain]).for_each(|(head, &item)| head.push(item));
    if certain == count && items.iter().all(|item| item.when.is_true()) {
        return (heads, items[count..].to_vec());
    }
    // Where exactly so many items came before. The last stands for `count` and more.
    let mut before = vec![Cond::FALSE; count + 1];
    before[certain] = Cond::TRUE;
    let mut tail = Vec::new();
    for &item in &items[certain..] {
        push(store, &mut tail, item.with_when(store.and(item.when, before[count])));
        for position in (certain..count).rev() {
            let here = store.and(before[position], item.when);
            if !here.is_false() {
                add_alternative(store, &mut heads[position], item.with_when(here));
                before[position + 1] = store.or(before[position + 1], here);
                before[position] = store.and(before[position], !item.when);
            }
        }
    }
    (heads, tail)
}

/// Where the list has 0, 1, 2 and so on items. `None` if there are too many counts.
pub fn lengths(store: &Store, items: &[Item], limit: usize) -> Option<Vec<(usize, Cond)>> {
    let mut certain = 0;
    let mut counts = vec![Cond::TRUE];
    for item in items {
        if item.when.is_true() {
            certain += 1;
            continue;
        }
        counts.push(Cond::FALSE);
        for count in (1..counts.len()).rev() {
            counts[count] = store.logic.select(item.when, counts[count - 1], counts[count]);
        }
        counts[0] = store.and(counts[0], !item.when);
        counts.pop_if(|last| last.is_false());
        if counts.len() > limit {
            return None;
        }
    }
    Some((certain..).zip(counts).filter(|count| !count.1.is_false()).collect())
}

/// The items as one text, with `glue` between those that are there.
pub fn join(store: &Store, items: &[Item], glue: &str) -> Item {
    let (mut text, mut seen, mut origin) = (String::new(), Cond::FALSE, Origin::NONE);
    let mut add = |part: &str, when: Cond, from: Origin| match when {
        _ if part.is_empty() || when.is_false() => {}
        Cond::TRUE => {
            text.push_str(part);
            origin = store.join_origins(origin, from);
        }
        _ => text.push_str(
            store.str(store.piece(Item { text: store.text(part), when, origin: from }.into())),
        ),
    };
    for item in items {
        let string = store.str(item.text);
        add(&[glue, string].concat(), store.and(item.when, seen), item.origin);
        add(string, store.and(item.when, !seen), item.origin);
        seen = if glue.is_empty() { seen } else { store.or(seen, item.when) };
    }
    Item::new(store.text(&text), origin)
}
