//! The forms of `string` and its kin that keep pieces apart. The others are lifted.

use cmakelint_model::{Hole, Item, Text, Value};
use rustc_hash::FxHashMap;

use super::{configure, probe};
use crate::limits::{FEW_ALTERNATIVES, TEXT_BYTES};
use crate::machine::Machine;
use crate::plain;
use crate::state::lists;

/// A text with more pieces than this is not worth changing piece by piece.
const MAX_MAPPED: usize = 128;

pub fn string(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    match machine.str(args[0]) {
        form @ ("APPEND" | "PREPEND") => machine.under(lists::any(store, &args[2..]), |machine| {
            let add = if form == "APPEND" { Machine::append_text } else { Machine::prepend_text };
            add(machine, args[1], lists::join(store, &args[2..], ""));
        }),
        "CONCAT" => write_joined(machine, args[1], &args[2..], ""),
        "JOIN" if args.len() > 2 => machine.each_case(args, 3, |machine, args| match args {
            [_, glue, output, items @ ..] => {
                write_joined(machine, *output, items, machine.str(*glue))
            }
            _ => machine.too_few_arguments(),
        }),
        "CONFIGURE" if args.len() > 2 => configure::configure_string(machine, args),
        "TIMESTAMP" => timestamp(machine, args[1]),
        "RANDOM" => probe::ask_machine(machine, args[args.len() - 1]),
        "REPLACE" | "REGEX" | "TOUPPER" | "TOLOWER" | "STRIP" => {
            if !machine.try_lift(plain::string::run, args, FEW_ALTERNATIVES)
                && !piecewise(machine, args)
            {
                machine.lift(plain::string::run, args);
            }
        }
        _ => machine.lift(plain::string::run, args),
    }
}

fn write_joined(machine: &mut Machine, output: Item, items: &[Item], glue: &str) {
    if glue.len().saturating_mul(items.len()) > TEXT_BYTES {
        machine.too_large();
        return machine.write(output, machine.unknown().into());
    }
    let joined = lists::join(machine.store, items, glue);
    let joined = joined.with_text(machine.computed(machine.str(joined)));
    machine.write(output, lists::value_of(machine.store, &[joined]));
}

/// Applies a form to each piece of an input that has too many alternatives. That is right unless
/// a match spans two pieces.
fn piecewise(machine: &mut Machine, args: &[Item]) -> bool {
    let store = machine.store;
    let words: Vec<&str> = args.iter().map(|&arg| machine.str(arg)).collect();
    let (before, output, inputs) = match words[..] {
        ["REPLACE", _, _, _, _, ..] => (&args[..3], args[3], &args[4..]),
        ["REGEX", "REPLACE", _, _, _, _, ..] => (&args[..4], args[4], &args[5..]),
        ["TOUPPER" | "TOLOWER" | "STRIP", _, _] => (&args[..1], args[2], &args[1..2]),
        _ => return false,
    };
    if before.iter().chain([&output]).any(|arg| !arg.when.is_true() || arg.text.has_pieces()) {
        return false;
    }
    let input = if let [only] = inputs { *only } else { lists::join(store, inputs, "") };
    let result = match words[..] {
        ["REPLACE", ";", glue, ..] | ["REGEX", "REPLACE", ";", glue, ..] => {
            vec![lists::join(
                store,
                &machine.narrowed(lists::value_of(store, &[input]).items()),
                glue,
            )]
        }
        ["REPLACE", " ", ";", ..] => store.words(input),
        ["STRIP", ..] => vec![input],
        _ if store.holes(input.text).count() > MAX_MAPPED => vec![machine.unknown()],
        _ => vec![map_pieces(machine, before, input, &mut FxHashMap::default())],
    };
    machine.write(output, lists::value_of(store, &result));
    true
}

/// Pieces share their parts, so `done` keeps what each text came to.
fn map_pieces(
    machine: &mut Machine,
    before: &[Item],
    input: Item,
    done: &mut FxHashMap<Text, Text>,
) -> Item {
    if let Some(&known) = done.get(&input.text) {
        return input.with_text(known);
    }
    let store = machine.store;
    let mut mapped = String::new();
    let is_piece = |character| matches!(store.hole(character), Some(Hole::Pieces(_)));
    machine.steps += 16;
    for part in machine.str(input).split_inclusive(is_piece) {
        let plain = part.trim_end_matches(is_piece);
        if !plain.is_empty() {
            mapped.push_str(store.str(apply(machine, before, input.with_text(store.text(plain)))));
        }
        if let Some(Hole::Pieces(value)) =
            part.chars().next_back().and_then(|last| store.hole(last)).filter(|_| machine.running())
        {
            let items: Vec<Item> = machine
                .narrowed(value.items())
                .into_iter()
                .map(|item| map_pieces(machine, before, item, done))
                .collect();
            mapped.push_str(store.str(store.piece(items.into())));
        }
    }
    input.with_text(*done.entry(input.text).or_insert(store.text(&mapped)))
}

fn apply(machine: &mut Machine, before: &[Item], input: Item) -> Text {
    let (scratch, input) = (machine.item("\0"), Item::new(input.text, input.origin));
    let operands = if before.len() == 1 { [input, scratch] } else { [scratch, input] };
    let mut result = input.text;
    machine.with_variables(vec![(scratch.text, Value::UNDEFINED)], |machine| {
        machine.lift(plain::string::run, &[before, &operands].concat());
        let value = machine.read_normal(scratch.text);
        result = machine.scalar(value).text;
    });
    result
}

/// A counter that depends on many settings decides nothing that is worth its cost.
pub fn math(machine: &mut Machine, args: &[Item]) {
    if !machine.try_lift(plain::math::run, args, FEW_ALTERNATIVES) {
        machine.give_up(args);
    }
}

pub fn separate_arguments(machine: &mut Machine, args: &[Item]) {
    if !machine.try_lift(plain::arguments::separate_arguments, args, FEW_ALTERNATIVES) {
        let line = if args.len() == 1 { machine.list(args[0].text) } else { args[2..].to_vec() };
        let words: Vec<Item> =
            line.into_iter().flat_map(|item| machine.store.words(item)).collect();
        machine.write(args[0], words.into());
    }
}

pub fn get_filename_component(machine: &mut Machine, args: &[Item]) {
    match *args {
        // Windows' registry has the path.
        [name, path, _, ..] if machine.str(path).starts_with("[HKEY_") => {
            machine.write(name, machine.unknown().into())
        }
        [name, path, form]
            if is_below_open_root(machine, path)
                && matches!(machine.str(form), "ABSOLUTE" | "REALPATH")
                && name.when.is_true() =>
        {
            machine.write(name, Item { origin: machine.step(path.origin), ..path }.into())
        }
        _ => machine.lift(plain::path::get_filename_component, args),
    }
    if let [name, _, _, .., last] = *args
        && machine.str(last) == "CACHE"
    {
        let value = machine.read_normal(name.text);
        machine.write_cache(name, value);
    }
}

/// Whether it is a normal path like `$ENV{ROOT}/include`, which is taken to be absolute.
fn is_below_open_root(machine: &Machine, path: Item) -> bool {
    let (root, rest) = machine.str(path).split_once('/').unwrap_or_default();
    path.when.is_true()
        && path.text.is_simple()
        && matches!(
            root.parse().ok().and_then(|root| machine.store.hole(root)),
            Some(Hole::Opaque(_))
        )
        && rest.split('/').all(|name| !matches!(name, "" | "." | ".."))
}

/// The time is not known, but one that the project fixes must be a number.
fn timestamp(machine: &mut Machine, output: Item) {
    let store = machine.store;
    let fixed = store.text("SOURCE_DATE_EPOCH");
    if machine.environment.contains_key(&fixed) {
        for &epoch in machine.read_environment(fixed).items() {
            if store.is_known(epoch.text) && machine.str(epoch).trim().parse::<i64>().is_err() {
                machine.under(epoch.when, |machine| {
                    machine.refuse("`SOURCE_DATE_EPOCH` is not a whole number")
                });
            }
        }
    }
    probe::ask_machine(machine, output);
}
