//! Operations on conditional lists that cost what their items do, not what their settings do.

mod merge;
mod split;

use cmakelint_model::{Cond, Item, Origin, Store, Value};

pub use merge::merge;
pub use split::{drop_lone_empty, split, value_of};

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
