//! `set` and `unset`.

use std::rc::Rc;

use cmakelint_model::{Item, Origin, Value};
use cmakelint_syntax::references::Namespace;

use super::cache;
use crate::code::{Arg, Code, Form, Part, Reference};
use crate::machine::Machine;
use crate::state::lists;

/// Takes `set(X ${X} ...)` and `set(X "${X}...")` of a long value for appends, which copy nothing.
pub fn append_to_itself(machine: &mut Machine, code: &Rc<Code>, index: usize) -> bool {
    const LONG: usize = 32;
    let store = machine.store;
    let [name, old, added @ ..] = &code.instruction(store, index).args[..] else { return false };
    let Form::Constant(variable) = name.form else { return false };
    let is_itself = |machine: &Machine, reference: &Reference| {
        let arguments = machine.frame.macro_arguments.as_ref();
        reference.name.as_ref().ok() == Some(&variable)
            && reference.namespace == Namespace::Variable
            && arguments.is_none_or(|arguments| arguments.get(store, variable).is_none())
    };
    let is_keyword = |arg: &Arg| matches!(arg.form, Form::Constant(word) if matches!(store.str(word), "PARENT_SCOPE" | "CACHE"));
    let named = |machine: &Machine| Item::new(variable, machine.origin(name, Origin::NONE));
    match &old.form {
        Form::Reference(reference)
            if !old.quoted
                && is_itself(machine, reference)
                && !added.iter().any(is_keyword)
                && machine.read_normal(variable).items().len() >= LONG =>
        {
            let added = machine.expand(added);
            super::list::append(machine, named(machine), &added);
        }
        Form::Parts(parts)
            if old.quoted
                && added.is_empty()
                && matches!(&parts[0], Part::Reference(first) if is_itself(machine, first))
                && machine.is_long(variable) =>
        {
            let added = machine.concatenate(&parts[1..], old);
            machine.append_text(
                named(machine),
                Item { origin: machine.origin(old, added.origin), ..added },
            );
        }
        _ => return false,
    }
    true
}

pub fn set(machine: &mut Machine, args: &[Item]) {
    machine.each_case(args, 1, |machine, args| match args.split_first() {
        None => machine.too_few_arguments(),
        Some((&name, values)) => match environment_name(machine, name) {
            Some(name) => {
                let mut value =
                    lists::value_of(machine.store, &lists::leading(machine.store, values, 1).0[0]);
                value.defined = lists::any(machine.store, value.items());
                machine.write_environment(name.text, value);
            }
            None => assign(machine, name, values),
        },
    });
}

fn assign(machine: &mut Machine, name: Item, args: &[Item]) {
    let store = machine.store;
    let keyword = |index: usize, word| args.get(index).filter(|&&arg| machine.str(arg) == word);
    let last = args.len().wrapping_sub(1);
    // The type and the help may be conditional, so they may be more than two items.
    let cached =
        (0..args.len().saturating_sub(2)).rfind(|&index| keyword(index, "CACHE").is_some());
    let cached = cached.filter(|&at| {
        args[at + 1..].iter().filter(|arg| arg.when.is_true()).count()
            <= 2 + usize::from(keyword(last, "FORCE").is_some())
    });
    let parent = keyword(last, "PARENT_SCOPE").map(|_| last);
    if let Some(open) = parent.or(cached).map(|at| args[at].when).filter(|when| !when.is_true()) {
        for side in [open, !open] {
            let narrowed = |machine: &Machine| {
                lists::narrowed(store, &machine.narrowed(args), side).collect::<Vec<_>>()
            };
            machine.under(side, |machine| assign(machine, name, &narrowed(machine)));
        }
        return;
    }
    let values = &args[..parent.or(cached).unwrap_or(args.len())];
    let mut value = lists::value_of(store, values);
    match (parent, cached) {
        (None, Some(at)) => cache::set_cache(machine, name, value, &args[at + 1..]),
        (None, None)
            if keyword(last, "CACHE")
                .or(keyword(last.wrapping_sub(1), "CACHE"))
                .is_some_and(|cache| cache.when.is_true()) =>
        {
            if args.iter().all(|arg| store.is_known(arg.text)) {
                machine.refuse("`set(CACHE)` needs a type and a help text");
            }
        }
        _ => {
            value.defined = machine.given(lists::any(store, values));
            if parent.is_some() {
                machine.write_parent(name, value)
            } else {
                machine.write(name, value)
            }
        }
    }
}

pub fn unset(machine: &mut Machine, args: &[Item]) {
    let name = args[0];
    match (
        environment_name(machine, name),
        &args.iter().map(|&arg| machine.str(arg)).collect::<Vec<_>>()[1..],
    ) {
        (Some(name), [] | [_]) => machine.write_environment(name.text, Value::UNDEFINED),
        (None, []) => machine.write(name, Value::UNDEFINED),
        (None, ["CACHE"]) => machine.write_cache(name, Value::UNDEFINED),
        (None, ["PARENT_SCOPE"]) => machine.write_parent(name, Value::UNDEFINED),
        _ if args.iter().any(|arg| !arg.when.is_true()) => {
            machine.each_case(args, usize::MAX, unset)
        }
        _ => machine.refuse("`unset()` takes one name, and then only `CACHE` or `PARENT_SCOPE`"),
    }
}

fn environment_name(machine: &Machine, name: Item) -> Option<Item> {
    let inside = machine.str(name).strip_prefix("ENV{")?.strip_suffix('}')?;
    Some(name.with_text(machine.text(inside)))
}
