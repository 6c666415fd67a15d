//! Makes conditional arguments manageable: by cases for the leading ones, by keyword for the rest.

use cmakelint_model::{Cond, Item, MAX_ALTERNATIVES, Store};
use smallvec::{SmallVec, smallvec};

use crate::machine::Machine;
use crate::state::lists;

/// Arguments by the keyword that they follow. Those before any keyword are under `""`.
pub struct Keyed<'a> {
    store: &'a Store,
    /// The keywords themselves.
    pub keywords: Vec<(&'static str, Item)>,
    pub entries: Vec<(&'static str, Item)>,
}

/// The C library is slow to compare two empty strings, which have no address.
fn same(left: &str, right: &str) -> bool {
    left.len() == right.len() && (left.is_empty() || left == right)
}

impl Keyed<'_> {
    pub fn values<'s>(&'s self, keyword: &'s str) -> impl Iterator<Item = Item> + 's {
        self.entries.iter().filter(move |entry| same(entry.0, keyword)).map(|entry| entry.1)
    }

    pub fn all(&self, keyword: &str) -> Vec<Item> {
        self.values(keyword).collect()
    }

    /// The alternatives of the keyword's first value.
    pub fn one(&self, keyword: &str) -> Vec<Item> {
        lists::leading(self.store, &self.all(keyword), 1).0.remove(0)
    }

    /// The alternatives of the keyword's first value, and `default` where it has none.
    pub fn one_or(&self, keyword: &str, default: Item) -> Vec<Item> {
        let mut all = self.one(keyword);
        let none = !lists::any(self.store, &all);
        lists::add_alternative(self.store, &mut all, default.with_when(none));
        all
    }

    /// Where the keyword is given.
    pub fn has(&self, keyword: &str) -> Cond {
        self.store
            .logic
            .any(self.keywords.iter().filter(|given| given.0 == keyword).map(|given| given.1.when))
    }

    pub fn lacks(&self, keyword: &str) -> bool {
        self.has(keyword).is_false()
    }
}

/// Which of several states a scan of conditional arguments is in, under each condition.
pub struct States<State>(pub SmallVec<[(Cond, State); 2]>);

impl<State: Copy + PartialEq> States<State> {
    pub fn new(state: State) -> Self {
        Self(smallvec![(Cond::TRUE, state)])
    }

    /// Goes to the state that `next` gives, where `when` holds.
    pub fn advance(&mut self, store: &Store, when: Cond, next: impl Fn(State) -> State) {
        if let ([(_, only)], Cond::TRUE) = (&mut self.0[..], when) {
            return *only = next(*only);
        }
        for (before, state) in std::mem::take(&mut self.0) {
            let moved = next(state);
            let cases = if moved == state {
                [(before, state), (Cond::FALSE, state)]
            } else {
                [(store.and(before, !when), state), (store.and(before, when), moved)]
            };
            for (when, state) in cases.into_iter().filter(|case| !case.0.is_false()) {
                match self.0.iter_mut().find(|known| known.1 == state) {
                    Some(known) => known.0 = store.or(known.0, when),
                    None => self.0.push((when, state)),
                }
            }
        }
        if let [(only, _)] = &mut self.0[..] {
            *only = Cond::TRUE;
        }
    }

    /// The item in each state that it can come in.
    pub fn meet<'s>(
        &'s self,
        store: &'s Store,
        item: Item,
    ) -> impl Iterator<Item = (State, Item)> + 's {
        let meet = move |&(when, state): &(Cond, State)| {
            (state, item.with_when(store.and(when, item.when)))
        };
        self.0.iter().map(meet).filter(|met| !met.1.when.is_false())
    }
}

impl<'a> Machine<'a> {
    pub fn keyed(&self, args: &[Item], keywords: &[&'static str]) -> Keyed<'a> {
        let store = self.store;
        let mut keyed =
            Keyed { store, keywords: Vec::new(), entries: Vec::with_capacity(args.len()) };
        let mut states = States::new("");
        for arg in self.flat(args) {
            let string = self.str(arg);
            match keywords.iter().find(|&&keyword| keyword == string) {
                Some(&keyword) => {
                    keyed.keywords.push((keyword, arg));
                    states.advance(store, arg.when, |_| keyword);
                }
                None => keyed.entries.extend(states.meet(store, arg)),
            }
        }
        keyed
    }

    /// The cases in which the first `count` arguments are certain and free of pieces.
    pub fn cases(&self, args: &[Item], count: usize) -> Option<Vec<(Cond, Vec<Item>)>> {
        let (store, logic) = (self.store, &self.store.logic);
        let mut done = Vec::new();
        let mut pending = vec![(Cond::TRUE, Vec::with_capacity(args.len()), 0)];
        while let Some((mut when, mut taken, mut next)) = pending.pop() {
            let mut care = self.and_now(when);
            while let Some(&arg) = args.get(next).filter(|_| taken.len() < count) {
                next += 1;
                let there = logic.given(logic.given(arg.when, when), care);
                if there.is_false() {
                    continue;
                }
                if !there.is_true() {
                    pending.push((store.and(when, !there), taken.clone(), next));
                }
                let mut choices =
                    store.alternatives(arg.with_when(there), care, MAX_ALTERNATIVES)?;
                let Some(first) = choices.pop() else { continue };
                for other in choices {
                    pending.push((
                        store.and(when, other.when),
                        [&taken[..], &[other.with_when(Cond::TRUE)]].concat(),
                        next,
                    ));
                }
                (when, care) = (store.and(when, first.when), store.and(care, first.when));
                taken.push(first.with_when(Cond::TRUE));
                if done.len() + pending.len() >= MAX_ALTERNATIVES {
                    return None;
                }
            }
            if !care.is_false() {
                taken.extend(lists::narrowed(store, &args[next..], care));
                done.push((when, taken));
            }
        }
        Some(done)
    }

    /// Runs `body` for each case. Returns false, having run nothing, if there are too many.
    pub fn try_each_case(
        &mut self,
        args: &[Item],
        count: usize,
        mut body: impl FnMut(&mut Self, &[Item]),
    ) -> bool {
        if args.iter().take(count).all(|arg| arg.when.is_true() && !arg.text.has_pieces()) {
            body(self, args);
            return true;
        }
        let Some(cases) = self.cases(args, count) else { return false };
        for (when, args) in cases {
            self.under(when, |this| body(this, &args));
        }
        true
    }

    pub fn each_case(&mut self, args: &[Item], count: usize, body: impl FnMut(&mut Self, &[Item])) {
        if !self.try_each_case(args, count, body) {
            self.too_many_cases();
        }
    }

    /// Runs `body` for each alternative of each item, where it is there.
    pub fn each(
        &mut self,
        items: impl IntoIterator<Item = Item>,
        mut body: impl FnMut(&mut Self, Item),
    ) {
        for item in items {
            let mut run = |this: &mut Self, item: Item| {
                this.under(item.when, |this| body(this, item.with_when(Cond::TRUE)))
            };
            match item.text.has_pieces() {
                true => self.resolved(item).into_iter().for_each(|item| run(self, item)),
                false => run(self, item),
            }
        }
    }
}
