//! The forms of `list` that work on conditional lists directly. The others are lifted.

use cmakelint_model::{Cond, Item, MAX_ALTERNATIVES, Opaque, Origin, Subject, Text, Value};

use crate::limits::TEXT_BYTES;
use crate::machine::Machine;
use crate::plain;
use crate::state::{Use, lists};

pub fn list(machine: &mut Machine, args: &[Item]) {
    let (form, name, rest) = (machine.str(args[0]), args[1], &args[2..]);
    if form == "APPEND" {
        return append(machine, name, rest);
    }
    let value = machine.read(name.text, Use::Expansion);
    machine.note_read(name, &value);
    let items = machine.narrowed(value.items());
    machine.steps += items.len() / 8;
    let has_escapes = |item: &Item| !item.text.is_simple() && machine.str(*item).contains("\\;");
    let done = match form {
        "PREPEND" => prepend(machine, name, rest, &items),
        // The other forms turn `\;` into `;`.
        _ if items.iter().any(has_escapes) && items.iter().all(|item| item.when.is_true()) => false,
        "INSERT" if matches!(rest, [index, first, ..] if machine.str(*index) == "0" && index.when.is_true() && first.when.is_true()) => {
            prepend(machine, name, &rest[1..], &items)
        }
        "REMOVE_ITEM" => remove_items(machine, name, rest, value.defined, items),
        _ => {
            let mut done = true;
            machine.try_each_case(rest, usize::MAX, |machine, rest| {
                let items = machine.narrowed(&items);
                let words: Vec<&str> = rest.iter().map(|&arg| machine.str(arg)).collect();
                let result = direct(machine, form, &words, rest, &items);
                match result {
                    Some(Outcome::List(items)) => replace(machine, name, value.defined, items),
                    Some(Outcome::Output(output)) => machine.write(rest[rest.len() - 1], output),
                    None if form == "TRANSFORM"
                        && items.iter().any(|item| !item.when.is_true()) =>
                    {
                        done &= transform(machine, args, rest, &items)
                    }
                    None => machine.lift(plain::list::run, &[&args[..2], rest].concat()),
                }
            }) && done
        }
    };
    if !done {
        machine.lift(plain::list::run, args);
    }
}

pub fn append(machine: &mut Machine, name: Item, args: &[Item]) {
    let store = machine.store;
    if args.iter().all(|arg| arg.text.is_simple() && !arg.text.is_empty() && arg.when.is_true()) {
        return if args.is_empty() {
            machine.mark_assigned(name)
        } else {
            machine.append(name, args)
        };
    }
    let mut items = Vec::with_capacity(args.len());
    args.iter().for_each(|&arg| lists::split(store, arg, &mut items));
    let mut items = machine.narrowed(&items);
    if items.iter().any(|item| item.text.is_empty()) {
        // An empty element counts only beside another.
        let before = machine.read(name.text, Use::Passive);
        let others = lists::any(store, &machine.narrowed(before.items()));
        items.push(machine.item("x").with_when(others));
        lists::drop_lone_empty(store, &mut items);
        items.truncate(items.len() - usize::from(!others.is_false()));
    }
    machine.mark_assigned(name);
    machine.under(machine.given(lists::any(store, args)), |machine| machine.append(name, &items));
}

fn prepend(machine: &mut Machine, name: Item, args: &[Item], items: &[Item]) -> bool {
    machine.under(lists::any(machine.store, args), |machine| {
        machine.write(name, lists::value_of(machine.store, &[args, items].concat()))
    });
    true
}

/// Gives the list new items. One that is not defined stays so.
fn replace(machine: &mut Machine, name: Item, defined: Cond, mut items: Vec<Item>) {
    items.retain(|item| !item.when.is_false());
    lists::drop_lone_empty(machine.store, &mut items);
    let defined = machine.given(defined);
    if !defined.is_false() {
        machine.write(name, Value::new(defined, items));
    }
}

fn remove_items(
    machine: &mut Machine,
    name: Item,
    args: &[Item],
    defined: Cond,
    items: Vec<Item>,
) -> bool {
    let store = machine.store;
    let unwanted: Vec<Item> = args.iter().flat_map(|&arg| machine.resolved(arg)).collect();
    let mut removed = rustc_hash::FxHashMap::default();
    for item in unwanted {
        store.widen(&mut removed, item.text, item.when);
    }
    let keep = |item: Item| {
        item.with_when(
            store.and(item.when, !removed.get(&item.text).copied().unwrap_or(Cond::FALSE)),
        )
    };
    let items = without_pieces(machine, &items).into_iter().map(keep).collect();
    replace(machine, name, defined, items);
    true
}

fn without_pieces(machine: &Machine, items: &[Item]) -> Vec<Item> {
    let mut plain = Vec::with_capacity(items.len());
    for &item in items {
        match item.text.has_pieces().then(|| machine.few_alternatives(item)).flatten() {
            Some(all) => plain.extend(all),
            None => plain.push(item),
        }
    }
    plain
}

enum Outcome {
    List(Vec<Item>),
    /// For the variable that the last argument names.
    Output(Value),
}

fn direct(
    machine: &mut Machine,
    form: &str,
    words: &[&str],
    rest: &[Item],
    items: &[Item],
) -> Option<Outcome> {
    let store = machine.store;
    let certain = items.iter().all(|item| item.when.is_true());
    Some(match (form, words) {
        ("LENGTH", [_]) => Outcome::Output(length(machine, items)),
        ("FIND", [_, _]) => Outcome::Output(find(machine, items, rest[0].text)),
        ("GET", [index, _]) => Outcome::Output(get(machine, items, index)?),
        ("REMOVE_DUPLICATES", []) => {
            let mut seen = rustc_hash::FxHashMap::default();
            let first = |item: Item| {
                let before = seen.entry(item.text).or_insert(Cond::FALSE);
                let when = store.and(item.when, !*before);
                *before = store.or(*before, item.when);
                item.with_when(when)
            };
            Outcome::List(without_pieces(machine, items).into_iter().map(first).collect())
        }
        ("FILTER", [mode @ ("INCLUDE" | "EXCLUDE"), "REGEX", _]) if !items.is_empty() => {
            let mut items: Vec<Item> =
                items.iter().flat_map(|&item| machine.resolved(item)).collect();
            for item in &mut items {
                let matched = machine.match_plain(item.text, rest[2]).0;
                item.when = store.and(item.when, matched.equals(*mode == "INCLUDE"));
            }
            Outcome::List(items)
        }
        _ if certain && items.iter().all(|item| !item.text.has_pieces()) => return None,
        ("JOIN", [glue, _]) if glue.len().saturating_mul(items.len()) <= TEXT_BYTES => {
            Outcome::Output(lists::value_of(store, &[lists::join(store, items, glue)]))
        }
        ("REVERSE", []) => Outcome::List(items.iter().rev().copied().collect()),
        ("SORT", []) => {
            let mut items = without_pieces(machine, items);
            items.sort_by_key(|item| store.str(item.text));
            Outcome::List(items)
        }
        ("REMOVE_AT", ["0"]) => Outcome::List(lists::leading(store, items, 1).1),
        ("POP_FRONT", _) => {
            let (heads, tail) = lists::leading(store, items, rest.len().max(1));
            for (&output, head) in rest.iter().zip(heads) {
                let mut value = lists::value_of(store, &head);
                value.defined = lists::any(store, &head);
                machine.write(output, value);
            }
            Outcome::List(tail)
        }
        _ => return None,
    })
}

fn length(machine: &Machine, items: &[Item]) -> Value {
    let store = machine.store;
    let is_unknown = |hole: Opaque| matches!(hole.subject, Subject::Unknown(_));
    let is_countable = || !items.iter().flat_map(|item| store.opaques(item.text)).any(is_unknown);
    match lists::lengths(store, items, MAX_ALTERNATIVES / 4).filter(|_| is_countable()) {
        Some(counts) => {
            let number =
                |(count, when): (usize, Cond)| machine.item(&count.to_string()).with_when(when);
            counts.into_iter().map(number).collect::<Vec<_>>().into()
        }
        None => machine.choice(lists::any(store, items), store.str(machine.positive()), "0"),
    }
}

fn find(machine: &mut Machine, items: &[Item], wanted: Text) -> Value {
    /// An index that has more alternatives is only known not to be negative.
    const MAX_INDICES: usize = 4;
    let store = machine.store;
    let (items, mut found, mut absent) = (without_pieces(machine, items), Vec::new(), Cond::TRUE);
    for (index, item) in items.iter().enumerate().filter(|(_, item)| item.text.may_equal(wanted)) {
        let same = machine.texts_equal(item.text, wanted);
        let first = store.and(absent, store.and(item.when, same));
        if first.is_false() {
            continue;
        }
        match lists::lengths(store, &items[..index], MAX_INDICES) {
            Some(counts) => found.extend(counts.into_iter().map(|(count, when)| {
                machine.item(&count.to_string()).with_when(store.and(first, when))
            })),
            None => {
                found.push(Item { text: machine.positive(), when: first, origin: Origin::NONE })
            }
        }
        absent = store.and(absent, !first);
    }
    found.push(machine.item("-1").with_when(absent));
    machine.narrowed(&found).into()
}

/// `None` if the index is not one of the list's.
fn get(machine: &Machine, items: &[Item], index: &str) -> Option<Value> {
    let store = machine.store;
    let (from_end, digits) =
        index.strip_prefix('-').map_or((false, index), |digits| (true, digits));
    let index = digits.parse::<usize>().ok()?.checked_sub(from_end.into())?;
    let certain = items.iter().all(|item| item.when.is_true());
    let alternatives = match from_end {
        _ if index >= items.len() => return None,
        false if certain => vec![items[index]],
        true if certain => vec![items[items.len() - 1 - index]],
        false => lists::leading(store, items, index + 1).0.pop()?,
        true => lists::leading(store, &Vec::from_iter(items.iter().rev().copied()), index + 1)
            .0
            .pop()?,
    };
    let taken = |item: Item| Item { origin: machine.step(item.origin), ..machine.unescaped(item) };
    Some(lists::value_of(store, &Vec::from_iter(alternatives.into_iter().map(taken))))
}

/// Transforms a conditional list one item at a time. Returns false if the form picks by position.
fn transform(machine: &mut Machine, args: &[Item], rest: &[Item], items: &[Item]) -> bool {
    let store = machine.store;
    if rest.iter().any(|&arg| matches!(machine.str(arg), "AT" | "FOR")) {
        return false;
    }
    let output = rest.iter().position(|&arg| machine.str(arg) == "OUTPUT_VARIABLE");
    let scratch = machine.item("\0");
    let call = [&[args[0], scratch], &rest[..output.unwrap_or(rest.len())]].concat();
    let mut results = Vec::new();
    for item in items {
        machine.with_variables(
            vec![(scratch.text, item.with_when(Cond::TRUE).into())],
            |machine| {
                machine.lift(plain::list::run, &call);
                let transformed = machine.list(scratch.text).into_iter();
                results.extend(
                    transformed.map(|result| result.with_when(store.and(result.when, item.when))),
                );
            },
        );
    }
    machine
        .write(output.and_then(|at| rest.get(at + 1)).copied().unwrap_or(args[1]), results.into());
    true
}
