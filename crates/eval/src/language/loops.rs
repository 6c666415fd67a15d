//! `foreach` and `while`. A round runs under the condition that it takes place.

use std::ops::Range;
use std::rc::Rc;

use cmakelint_model::{Cond, GapKind, Item, Solver, Text, Value};

use crate::code::{Code, Instruction};
use crate::limits;
use crate::machine::Machine;
use crate::state::{Use, lists};

/// A loop that is running.
struct Loop {
    entry: Cond,
    /// Where it has not been left.
    alive: Cond,
    returned: Cond,
    outer_returned: Cond,
    outer_broken: Option<Cond>,
}

impl Machine<'_> {
    fn start_loop(&mut self) -> Loop {
        let (entry, frame) = (self.now, &self.frame);
        Loop {
            entry,
            alive: entry,
            returned: Cond::FALSE,
            outer_returned: frame.returned,
            outer_broken: frame.broken,
        }
    }

    /// Runs the body under the current condition, and returns whether the loop goes on.
    fn round(&mut self, state: &mut Loop, code: &Rc<Code>, body: Range<usize>) -> bool {
        let store = self.store;
        (self.frame.returned, self.frame.broken) = (Cond::FALSE, Some(Cond::FALSE));
        self.steps += 1;
        self.run(code, body);
        let left = store.or(self.frame.returned, self.frame.broken.unwrap_or(Cond::FALSE));
        state.returned = store.or(state.returned, self.frame.returned);
        state.alive = store.and(state.alive, !store.logic.given(left, state.alive));
        self.now = state.alive;
        self.running()
    }

    fn end_loop(&mut self, state: Loop) {
        let store = self.store;
        self.frame.returned = store.or(state.outer_returned, state.returned);
        self.frame.broken = state.outer_broken;
        self.now = store.and(state.entry, !store.logic.given(state.returned, state.entry));
    }

    fn too_many_rounds(&mut self) {
        self.abandon(format!("a loop passes the limit of {} rounds", limits::ROUNDS));
    }

    /// Whether no setting is known to get here. Values may then contradict each other, and keep a
    /// loop going for ever.
    fn is_beyond_reach(&self) -> bool {
        Solver::default().any(&self.store.logic, self.now).setting().is_none()
    }

    pub(super) fn run_while(
        &mut self,
        code: &Rc<Code>,
        instruction: &Instruction,
        body: Range<usize>,
    ) {
        if instruction.args.is_empty() {
            return self.too_few_arguments();
        }
        let mut state = self.start_loop();
        let (mut open_rounds, mut blind_rounds) = (0, 0);
        let last_step = self.steps + limits::WHILE_STEPS;
        for round in 0.. {
            let (before, blind_tests) = (state.alive, self.blind_tests);
            (self.site, self.command) = (instruction.site, instruction.name);
            let test = self.condition(instruction);
            state.alive = self.and_now(test);
            self.now = state.alive;
            if round == limits::ROUNDS {
                self.too_many_rounds();
                break;
            }
            if self.steps > last_step {
                self.abandon(format!(
                    "a `while()` passes the limit of {} million steps",
                    limits::WHILE_STEPS / 1_000_000
                ));
                break;
            }
            let blind = self.blind_tests != blind_tests;
            if self.now.is_false() || !self.round(&mut state, code, body.clone()) {
                break;
            }
            // Once the settings have had a say, unknown text may be what keeps the loop going.
            let met_unknown = self.blind_tests != blind_tests;
            if state.alive != before || blind || met_unknown && open_rounds > 0 {
                open_rounds += 1;
                blind_rounds += usize::from(blind || test.is_true() && met_unknown);
            }
            if round == limits::OPEN_ROUNDS && self.is_beyond_reach() {
                break;
            }
            if open_rounds > limits::OPEN_ROUNDS || blind_rounds >= limits::BLIND_ROUNDS {
                self.site = instruction.site;
                self.gap(
                    GapKind::Unread,
                    "a `while()` whose end depends on the settings was followed only in part"
                        .into(),
                );
                break;
            }
        }
        self.end_loop(state);
    }

    pub(super) fn run_foreach(
        &mut self,
        code: &Rc<Code>,
        instruction: &Instruction,
        body: Range<usize>,
    ) {
        let args = self.expand(&instruction.args);
        let Some(&name) = args.first() else { return self.too_few_arguments() };
        let within = args.iter().position(|&arg| self.str(arg) == "IN");
        let word = |index: usize| args.get(index).map(|&arg| self.str(arg));
        let items = match within {
            Some(at) if word(at + 1) == Some("ZIP_LISTS") => {
                return self.run_zipped(code, &args[..at], &args[at + 2..], body);
            }
            Some(at) if at == 1 || at + 1 == args.len() => self.listed(&args[at + 1..]),
            Some(_) if word(1) != Some("RANGE") => {
                return self.refuse("only `ZIP_LISTS` takes several loop variables");
            }
            _ if word(1) == Some("RANGE") => self.range(&args[2..]),
            _ => args[1..].to_vec(),
        };
        let store = self.store;
        let round =
            |item: Item| (item.when, [lists::value_of(store, &[item.with_when(Cond::TRUE)])]);
        self.iterate(code, body, &[name], items.into_iter().map(round));
    }

    fn iterate<Values: IntoIterator<Item = Value>>(
        &mut self,
        code: &Rc<Code>,
        body: Range<usize>,
        names: &[Item],
        rounds: impl Iterator<Item = (Cond, Values)>,
    ) {
        const UNSETS_VARIABLE: u16 = 124;
        let saved: Vec<_> =
            names.iter().map(|name| self.replace(name.text, Value::UNDEFINED)).collect();
        let mut state = self.start_loop();
        for (when, values) in rounds {
            self.now = self.store.logic.pruned(self.store.and(state.alive, when));
            if self.now.is_false() {
                continue;
            }
            for (&name, value) in names.iter().zip(values) {
                if self.symbols.is_some() {
                    self.record(name, None, &value, true);
                }
                self.replace(name.text, value);
            }
            if !self.round(&mut state, code, body.clone()) {
                break;
            }
        }
        self.now = state.entry;
        for (name, layers) in names.iter().zip(saved) {
            self.replace(name.text, layers);
            if self.policies.get(UNSETS_VARIABLE) != Some(true)
                && self.read_normal(name.text).defined.is_false()
            {
                let cached = self.read_cache(name.text);
                self.replace(name.text, Value::from(cached.items().to_vec()));
            }
        }
        self.end_loop(state);
    }

    fn listed(&mut self, args: &[Item]) -> Vec<Item> {
        let (mut items, mut mode) = (Vec::new(), None);
        for &arg in args {
            match (self.str(arg), mode) {
                (keyword @ ("LISTS" | "ITEMS"), _) => mode = Some(keyword),
                ("ZIP_LISTS", _) | (_, None) => {
                    self.refuse("`foreach(IN)` needs `LISTS`, `ITEMS` or `ZIP_LISTS` next");
                    return Vec::new();
                }
                (_, Some("ITEMS")) => items.push(arg),
                _ => items.extend(self.elements(arg)),
            }
        }
        items
    }

    /// The elements of the list that an argument names.
    fn elements(&mut self, name: Item) -> Vec<Item> {
        let mut items = Vec::new();
        for name in self.resolved(name) {
            let value = self.read(name.text, Use::Expansion);
            self.note_read(name, &value);
            for item in lists::narrowed(self.store, value.items(), self.now) {
                let item = self.unescaped(self.store.within(item, name));
                items.extend(self.few_alternatives(item).unwrap_or_else(|| vec![item]));
            }
        }
        self.steps += items.len();
        items
    }

    fn range(&mut self, args: &[Item]) -> Vec<Item> {
        let Some(cases) = self.cases(args, usize::MAX) else { return vec![self.unknown()] };
        let mut all = Value::UNDEFINED;
        for (index, (when, bounds)) in cases.into_iter().enumerate() {
            let mut numbers = Vec::new();
            self.under(when, |this| numbers = this.numbers(&bounds));
            all = lists::merge(
                self.store,
                if index == 0 { Cond::TRUE } else { when },
                &numbers.into(),
                &all,
            );
        }
        all.items().to_vec()
    }

    fn numbers(&mut self, bounds: &[Item]) -> Vec<Item> {
        if bounds.iter().any(|bound| !self.store.is_known(bound.text)) {
            return vec![self.unknown()];
        }
        let numbers: Option<Vec<i64>> =
            bounds.iter().map(|&bound| leading_integer(self.str(bound))).collect();
        let (start, stop, step) = match numbers.as_deref() {
            Some(&[stop]) => (0, stop, 0),
            Some(&[start, stop]) => (start, stop, 0),
            Some(&[start, stop, step]) => (start, stop, step),
            Some(_) => (0, 0, 0),
            None => (0, 1, -1),
        };
        let step = if step != 0 {
            step
        } else if start > stop {
            -1
        } else {
            1
        };
        let span = i128::from(stop) - i128::from(start);
        if span != 0 && (span < 0) != (step < 0) {
            self.refuse("`foreach(RANGE)` needs whole numbers, and a step that leads from the start to the end");
            return Vec::new();
        }
        let count = span / i128::from(step) + 1;
        if count > limits::ROUNDS as i128 {
            self.too_many_rounds();
            return vec![self.unknown()];
        }
        self.steps += count as usize;
        let origin = self.here();
        (0..count as i64)
            .map(|index| Item::new(self.text(&(start + index * step).to_string()), origin))
            .collect()
    }

    fn run_zipped(
        &mut self,
        code: &Rc<Code>,
        names: &[Item],
        sources: &[Item],
        body: Range<usize>,
    ) {
        if names.len() != 1 && names.len() != sources.len() || names.is_empty() {
            return self.refuse("`ZIP_LISTS` needs one loop variable, or one for each list");
        }
        if sources.iter().any(|&source| matches!(self.str(source), "LISTS" | "ITEMS")) {
            return self.refuse("`ZIP_LISTS` does not go with `LISTS` or `ITEMS`");
        }
        let numbered = |index| -> Text { self.text(&format!("{}_{index}", self.str(names[0]))) };
        let names: Vec<Item> = match names {
            [stem] => (0..sources.len()).map(|index| stem.with_text(numbered(index))).collect(),
            _ => names.to_vec(),
        };
        let store = self.store;
        let sources: Vec<Vec<Item>> = sources.iter().map(|&source| self.elements(source)).collect();
        let length = sources.iter().map(Vec::len).max().unwrap_or(0);
        let columns: Vec<_> =
            sources.iter().map(|items| lists::leading(store, items, length).0).collect();
        let round = |index: usize| {
            let cell = |column: &Vec<Vec<Item>>| {
                let mut value = lists::value_of(store, &column[index]);
                value.defined = lists::any(store, &column[index]);
                value
            };
            let values: Vec<Value> = columns.iter().map(cell).collect();
            (store.logic.any(values.iter().map(|value| value.defined)), values)
        };
        self.iterate(code, body, &names, (0..length).map(round));
    }

    /// `break()` if it `ends` the loop, and else `continue()`.
    pub fn leave_round(&mut self, args: &[Item], ends: bool) {
        match self.frame.broken {
            None => self.refuse("it stands outside any loop"),
            Some(_) if !args.is_empty() => self.refuse("it takes no arguments"),
            Some(broken) => {
                self.frame.broken =
                    Some(if ends { self.store.or(broken, self.now) } else { broken });
                self.now = Cond::FALSE;
            }
        }
    }
}

/// The number that a text starts with.
fn leading_integer(text: &str) -> Option<i64> {
    let text = text.trim_start();
    let end = text.bytes().skip(1).take_while(u8::is_ascii_digit).count() + 1;
    text.get(..end)?.parse::<i32>().ok().map(i64::from)
}
