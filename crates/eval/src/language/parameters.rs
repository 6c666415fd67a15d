//! The names by which a function's or a macro's body reads its arguments.

use std::cell::OnceCell;
use std::rc::Rc;

use cmakelint_model::{Cond, Item, Origin, Store, Text, Value};

use crate::state::lists;

/// What a macro's body has in place of `${name}`.
pub struct MacroArguments {
    named: Vec<(Text, Value)>,
    all: Vec<Item>,
    numbered: OnceCell<Vec<(Text, Value)>>,
    enclosing: Option<Rc<MacroArguments>>,
}

impl MacroArguments {
    pub fn new(named: Vec<(Text, Value)>, all: &[Item], enclosing: Option<Rc<Self>>) -> Self {
        Self { named, all: all.to_vec(), numbered: OnceCell::new(), enclosing }
    }

    pub fn get(&self, store: &Store, name: Text) -> Option<&Value> {
        let outer = self.enclosing.as_ref().and_then(|outer| outer.get(store, name));
        let mut known = self.named.iter().find(|argument| argument.0 == name);
        if known.is_none()
            && matches!(store.str(name).as_bytes(), [b'A', b'R', b'G', b'V' | b'C', ..])
        {
            known = self
                .numbered
                .get_or_init(|| numbered(store, &self.all))
                .iter()
                .find(|argument| argument.0 == name);
        }
        outer.or(known.map(|argument| &argument.1))
    }
}

/// `ARGV`, `ARGC` and each `ARGV<n>`.
pub fn numbered(store: &Store, args: &[Item]) -> Vec<(Text, Value)> {
    const MAX_OPEN: usize = 16;
    let certain = args.iter().take_while(|arg| arg.when.is_true()).count();
    let count = |(count, when): (usize, Cond)| Item {
        text: store.text(&count.to_string()),
        when,
        origin: Origin::NONE,
    };
    let counts = match lists::lengths(store, args, MAX_OPEN) {
        Some(counts) => counts.into_iter().map(count).collect(),
        None => vec![Item::new(store.unknown(), Origin::NONE)],
    };
    let heads = lists::leading(store, args, args.len().min(certain + MAX_OPEN)).0;
    let each = heads.iter().enumerate().map(|(index, head)| {
        let mut value = lists::value_of(store, head);
        value.defined = lists::any(store, head);
        (store.text(&format!("ARGV{index}")), value)
    });
    [(store.text("ARGV"), lists::value_of(store, args)), (store.text("ARGC"), counts.into())]
        .into_iter()
        .chain(each)
        .collect()
}
