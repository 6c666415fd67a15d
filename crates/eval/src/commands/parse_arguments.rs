//! `cmake_parse_arguments`, on conditional arguments.

use cmakelint_model::{Arity, Cond, Item, Origin, Stray, Text, Value};
use smallvec::SmallVec;

use crate::language::States;
use crate::machine::Machine;
use crate::state::lists;

const DEFINES_EMPTY_VALUES: u16 = 174;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Outside,
    /// After the keyword at this index, and whether it has a value yet.
    After(usize, bool),
}

struct Keyword {
    name: Text,
    arity: Arity,
    /// Where it is a keyword at all.
    when: Cond,
    given: Cond,
    values: SmallVec<[Item; 2]>,
    missing: Cond,
}

pub fn parse_arguments(machine: &mut Machine, args: &[Item]) {
    let form = machine.str(args[0]);
    let fixed = match form {
        "PARSE_ARGV" => 6,
        "PARSE_ARGN" => 5,
        _ => 4,
    };
    let from_argv = fixed > 4;
    let (heads, rest) = lists::leading(machine.store, args, fixed);
    if heads[fixed - 1].is_empty() || from_argv && !rest.is_empty() {
        return machine.refuse(format!(
            "this form of `cmake_parse_arguments()` needs {fixed} arguments first"
        ));
    }
    let actual = if from_argv {
        let skipped = match form {
            "PARSE_ARGN" => {
                machine.frame.function.map(|index| machine.build.functions[index].parameters.len())
            }
            _ => heads[1].first().and_then(|&count| machine.str(count).parse().ok()),
        };
        let Some(skipped) = skipped.filter(|_| {
            machine.frame.scope > machine.top_depth || machine.frame.function.is_some()
        }) else {
            return machine
                .refuse("`PARSE_ARGV` needs a whole number, and works only in a function");
        };
        let own = machine.narrowed(&machine.function_arguments);
        let own = lists::leading(machine.store, &own, skipped.min(own.len())).1;
        own.into_iter()
            .flat_map(|arg| machine.few_alternatives(arg).unwrap_or_else(|| machine.flat(&[arg])))
            .collect()
    } else {
        machine.flat(&rest)
    };
    machine.each(heads[fixed - 4].clone(), |machine, prefix| {
        let mut keywords: Vec<Keyword> = Vec::with_capacity(16);
        for (arity, names) in
            [Arity::Flag, Arity::One, Arity::Many].into_iter().zip(&heads[fixed - 3..])
        {
            let keyword = |name: Item| Keyword {
                name: name.text,
                arity,
                when: name.when,
                given: Cond::FALSE,
                values: SmallVec::new(),
                missing: Cond::FALSE,
            };
            keywords.extend(machine.flat(names).into_iter().map(keyword));
        }
        if let Some(function) = machine
            .frame
            .function
            .filter(|&index| machine.build.functions[index].keywords.len() < keywords.len())
        {
            machine.build.functions[function].keywords =
                keywords.iter().map(|keyword| (keyword.name, keyword.arity)).collect();
        }
        let unparsed = scan(machine, &mut keywords, &actual, from_argv);
        write_results(machine, prefix, keywords, unparsed, from_argv);
    });
}

/// Returns the arguments that belong to no keyword.
fn scan(
    machine: &mut Machine,
    keywords: &mut [Keyword],
    args: &[Item],
    escapes: bool,
) -> Vec<Item> {
    let store = machine.store;
    let (mut states, mut unparsed) = (States::new(State::Outside), Vec::new());
    let close = |states: &States<State>, keywords: &mut [Keyword], when: Cond| {
        for &(before, state) in &states.0 {
            if let State::After(index, false) = state {
                keywords[index].missing =
                    store.or(keywords[index].missing, store.and(before, when));
            }
        }
    };
    for &arg in args {
        let mut arg = arg;
        if let Some(index) = keywords.iter().position(|keyword| keyword.name == arg.text) {
            let when = store.and(arg.when, keywords[index].when);
            close(&states, keywords, when);
            keywords[index].given = store.or(keywords[index].given, when);
            let next = if keywords[index].arity == Arity::Flag {
                State::Outside
            } else {
                State::After(index, false)
            };
            states.advance(store, when, |_| next);
            arg.when = store.and(arg.when, !when);
            if arg.when.is_false() {
                continue;
            }
        }
        for (state, item) in states.meet(store, arg) {
            let listed = if escapes && !item.text.is_simple() {
                item.with_text(store.text(&machine.str(item).replace(';', "\\;")))
            } else {
                item
            };
            let after = match state {
                State::Outside => None,
                State::After(index, _) => Some(&mut keywords[index]),
            };
            note_stray(machine, item, after.as_ref().map(|keyword| keyword.name));
            match after {
                None => unparsed.push(listed),
                Some(keyword) if keyword.arity == Arity::Many => keyword.values.push(listed),
                Some(keyword) => {
                    keyword
                        .values
                        .iter_mut()
                        .for_each(|earlier| earlier.when = store.and(earlier.when, !item.when));
                    keyword.values.retain(|earlier| !earlier.when.is_false());
                    keyword.values.push(item);
                }
            }
        }
        states.advance(store, arg.when, |state| match state {
            State::After(index, _) if keywords[index].arity == Arity::Many => {
                State::After(index, true)
            }
            _ => State::Outside,
        });
    }
    close(&states, keywords, Cond::TRUE);
    unparsed
}

fn note_stray(machine: &mut Machine, item: Item, after: Option<Text>) {
    let word = machine.str(item);
    let capitals =
        word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    if let Some(function) = machine.frame.function.filter(|_| capitals) {
        let item = item.with_when(machine.and_now(item.when));
        machine.build.strays.push(Stray { item, function, after });
    }
}

fn write_results(
    machine: &mut Machine,
    prefix: Item,
    keywords: Vec<Keyword>,
    unparsed: Vec<Item>,
    from_argv: bool,
) {
    let store = machine.store;
    let keeps_empty = from_argv && machine.policies.get(DEFINES_EMPTY_VALUES) == Some(true);
    let write = |machine: &mut Machine, suffix: Text, value: Value| {
        let join = || store.text(&[store.str(prefix.text), store.str(suffix)].join("_"));
        let name = *machine.memo.parsed_names.entry((prefix.text, suffix)).or_insert_with(join);
        machine.write(prefix.with_text(name), value);
    };
    let listed = |items: &[Item]| {
        let mut value = lists::value_of(store, items);
        value.defined = lists::any(store, items);
        value
    };
    let mut missing = Vec::new();
    let words =
        ["TRUE", "FALSE"].map(|word| Value::from(Item::new(store.text(word), Origin::NONE)));
    for keyword in keywords {
        let mut value = listed(&keyword.values);
        match keyword.arity {
            Arity::Flag => {
                let given = machine.given(keyword.given);
                value = lists::merge(store, given, &words[0], &words[1]);
            }
            Arity::One => {
                let filled = lists::any(store, value.items());
                if value.items().len() > 1
                    && keyword.values.iter().all(|item| item.text.is_simple())
                {
                    let mut distinct = Vec::new();
                    for &item in value.items() {
                        lists::add_alternative(store, &mut distinct, item);
                    }
                    value = Value::alternatives(filled, filled, distinct);
                }
                value.defined = if keeps_empty { keyword.given } else { filled };
            }
            Arity::Many => {}
        }
        lists::add_alternative(
            store,
            &mut missing,
            Item { text: keyword.name, when: keyword.missing, origin: Origin::NONE },
        );
        write(machine, keyword.name, value);
    }
    missing.sort_by_key(|item| store.str(item.text));
    write(machine, store.text("UNPARSED_ARGUMENTS"), listed(&unparsed));
    write(machine, store.text("KEYWORDS_MISSING_VALUES"), listed(&missing));
}
