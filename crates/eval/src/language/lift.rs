//! Runs a builtin that is written for plain strings on conditional and opaque ones.
//!
//! The builtin runs once for each case of its arguments. When it reads a variable that has
//! alternatives, it is given the first, and the others become further cases.

use std::rc::Rc;

use cmakelint_model::{Cond, Hole, Item, MAX_ALTERNATIVES, Origin, Store, Text, Value, path};
use smallvec::SmallVec;

use crate::limits::BYTES_READ_PER_STEP;
use crate::machine::Machine;
use crate::plain::regex::Regex;
use crate::plain::{self, Scope};
use crate::state::{Use, lists};

type Few<T> = SmallVec<[T; 8]>;

/// One run of a builtin.
struct Trial<'m, 'a> {
    machine: &'m mut Machine<'a>,
    when: Cond,
    /// Cases that its reads have split off.
    others: Vec<Cond>,
    /// The arguments, then what it read.
    inputs: Few<Item>,
    writes: SmallVec<[(Text, Option<Text>); 2]>,
    matches: Option<Vec<String>>,
    regexes: SmallVec<[Rc<Regex>; 1]>,
    overflowed: bool,
}

/// What a builtin does with a hole in its input.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    /// Passes it on like a letter, which is right whatever it stands for.
    Carries,
    /// Takes a path apart: right, unless the hole is the part that matters.
    Dissects,
    /// Needs to know the text.
    Measures,
}

fn treatment(command: &str, args: &[&str]) -> Treatment {
    match (command, args) {
        (
            "string",
            [
                "REPLACE" | "TOUPPER" | "TOLOWER" | "STRIP" | "GENEX_STRIP" | "REPEAT" | "CONCAT"
                | "JOIN",
                ..,
            ],
        )
        | ("list", _)
        | ("separate_arguments", _)
        | ("file", ["TO_CMAKE_PATH" | "TO_NATIVE_PATH", ..])
        | ("cmake_path", ["SET" | "APPEND" | "APPEND_STRING" | "NATIVE_PATH" | "CONVERT", ..]) => {
            Treatment::Carries
        }
        ("string", ["REGEX", "REPLACE", ..]) | ("get_filename_component" | "file", _) => {
            Treatment::Dissects
        }
        ("cmake_path", [form, ..]) if !form.starts_with("IS_") && !form.starts_with("HAS_") => {
            Treatment::Dissects
        }
        _ => Treatment::Measures,
    }
}

/// Whether taking a text apart gives the right result whatever its holes stand for.
fn is_dissected_safely(store: &Store, text: Text, command: &str, args: &[&str]) -> bool {
    let is_open =
        |end: Option<char>| matches!(end.and_then(|end| store.hole(end)), Some(Hole::Opaque(_)));
    let string = store.str(text);
    // These forms look only at a path's last name.
    let is_about_name = command == "get_filename_component"
        && args.get(2).is_some_and(|form| !matches!(*form, "ABSOLUTE" | "REALPATH" | "PROGRAM"))
        && store.is_known(store.text(path::file_name(string)));
    is_about_name || !is_open(string.chars().next()) && !is_open(string.chars().next_back())
}

/// A variable, and its value or none under each case that set it.
type Writes = SmallVec<[(Text, SmallVec<[(Cond, Value); 1]>); 2]>;

impl Machine<'_> {
    pub fn lift(&mut self, builtin: plain::Builtin, args: &[Item]) {
        if !self.try_lift(builtin, args, MAX_ALTERNATIVES) {
            self.give_up(args);
        }
    }

    /// Makes the results of the current command unknown.
    pub fn give_up(&mut self, args: &[Item]) {
        let words: Vec<&str> = args.iter().map(|&arg| self.str(arg)).collect();
        for name in plain::outputs(self.store.str(self.command), &words) {
            self.set(name, self.unknown());
        }
    }

    /// Returns false, having changed nothing, if there are more than `limit` cases.
    pub fn try_lift(&mut self, builtin: plain::Builtin, args: &[Item], limit: usize) -> bool {
        if args.iter().all(|arg| arg.when.is_true() && !arg.text.has_pieces()) {
            return self.lift_cases(builtin, args, &[(Cond::TRUE, args)], limit);
        }
        let cases = self.cases(args, usize::MAX).filter(|cases| cases.len() <= limit);
        cases.is_some_and(|cases| self.lift_cases(builtin, args, &cases, limit))
    }

    fn lift_cases(
        &mut self,
        builtin: plain::Builtin,
        args: &[Item],
        cases: &[(Cond, impl AsRef<[Item]>)],
        limit: usize,
    ) -> bool {
        let (mut writes, mut refusals, mut runs) = (Writes::new(), Vec::new(), 0);
        for (when, args) in cases {
            let (mut pending, args) = (Few::from_slice(&[*when]), args.as_ref());
            while let Some(when) = pending.pop() {
                let mut trial = Trial {
                    machine: self,
                    when,
                    others: Vec::new(),
                    inputs: args.into(),
                    writes: SmallVec::new(),
                    matches: None,
                    regexes: SmallVec::new(),
                    overflowed: false,
                };
                let refusal = trial.run(builtin, args);
                runs += 1;
                if trial.overflowed || runs > limit {
                    return false;
                }
                pending.extend_from_slice(&trial.others);
                refusals.extend(refusal.map(|reason| (trial.when, reason)));
                trial.collect(&mut writes);
            }
        }
        for (name, cases) in writes {
            let mut value =
                if cases.len() == runs { cases[0].1.clone() } else { self.read_normal(name) };
            for (when, case) in cases.iter().skip(usize::from(cases.len() == runs)) {
                value = lists::merge(self.store, *when, case, &value);
            }
            self.write(
                args.iter()
                    .rfind(|arg| arg.text == name)
                    .copied()
                    .unwrap_or(Item::new(name, Origin::NONE)),
                value,
            );
        }
        for (when, reason) in refusals {
            self.under(when, |this| {
                if reason == plain::TOO_LARGE {
                    this.limit(reason)
                } else {
                    this.refuse(reason)
                }
                // CMake stops here, so nothing follows from the results.
                this.give_up(args);
            });
        }
        true
    }
}

impl Trial<'_, '_> {
    /// Returns the reason if the builtin refuses arguments that are known.
    fn run(&mut self, builtin: plain::Builtin, args: &[Item]) -> Option<String> {
        let store = self.machine.store;
        let command = store.str(self.machine.command);
        let raw: Few<&str> = args.iter().map(|arg| store.str(arg.text)).collect();
        self.machine.steps +=
            raw.iter().map(|word| word.len()).sum::<usize>() / BYTES_READ_PER_STEP;
        let treatment = treatment(command, &raw);
        let carries = treatment == Treatment::Carries
            && !matches!(raw[..], ["REPLACE" | "TOUPPER", ..])
            || command == "get_filename_component";
        let refusal = if carries || !args.iter().any(|arg| arg.text.has_holes()) {
            builtin(&raw, self).err()
        } else {
            let settled: Few<_> = args.iter().map(|arg| store.settled(arg.text)).collect();
            builtin(&settled.iter().map(|word| &**word).collect::<Few<_>>(), self).err()
        };
        self.regexes.iter().for_each(|regex| self.machine.charge(regex));
        let open: Vec<Text> = self
            .inputs
            .iter()
            .map(|input| input.text)
            .filter(|&text| !store.is_known(text))
            .collect();
        if open.is_empty() {
            return refusal;
        }
        let kept = match treatment {
            Treatment::Carries => true,
            Treatment::Dissects => {
                open.iter().all(|&text| is_dissected_safely(store, text, command, &raw))
            }
            Treatment::Measures => false,
        };
        if !kept || refusal.is_some() {
            self.derive(command, &raw, &open, treatment);
        }
        None
    }

    /// Replaces the results by holes that stand for them.
    fn derive(&mut self, command: &str, args: &[&str], open: &[Text], treatment: Treatment) {
        let (store, machine) = (self.machine.store, &mut *self.machine);
        let is_name = args.iter().any(|arg| {
            arg.starts_with("NAME")
                || matches!(*arg, "EXT" | "FILENAME" | "STEM" | "EXTENSION" | "RELATIVE_PATH")
        });
        let keeps = treatment != Treatment::Measures && command != "string" && !is_name;
        let result = store.opaque(machine.derived(open, &args.concat(), keeps));
        let hole = store.str(result);
        self.writes = plain::outputs(command, args)
            .into_iter()
            .map(|name| (store.text(name), Some(result)))
            .collect();
        self.matches = self.matches.as_ref().map(|_| vec![hole.into(); 4]);
        // A search may fail, and is taken to by default.
        let nothing = match (command, args) {
            ("string", ["FIND", ..]) => "-1",
            ("string", ["REGEX", "MATCH" | "MATCHALL", pattern, ..])
                if !pattern.contains(['[', '(', '*']) =>
            {
                ""
            }
            _ => return,
        };
        let found = machine.blind_test(open[0], &format!("contains \"{}\"", args[2]), false);
        let either = store.piece(machine.choice(found, hole, nothing));
        self.writes.iter_mut().for_each(|write| write.1 = Some(either));
    }

    fn collect(self, all: &mut Writes) {
        let Self { machine, when, inputs, writes, matches, .. } = self;
        let store = machine.store;
        let sources = inputs.iter().rev().filter(|input| !store.is_literal(input.origin)).take(3);
        let from = sources
            .chain(inputs.last())
            .fold(Origin::NONE, |all, input| store.join_origins(all, input.origin));
        let origin = machine.step(from);
        let is_list = store.str(machine.command) == "list";
        let value = |text| {
            let mut value = lists::value_of(store, &[Item::new(text, origin)]);
            // What only moved within a list keeps its own origin.
            if is_list && inputs.len() * value.items().len() < 4096 {
                for item in value.items_mut() {
                    item.origin = inputs
                        .iter()
                        .rfind(|input| input.text == item.text)
                        .map_or(origin, |input| input.origin);
                }
            }
            value
        };
        let mut add = |name, value| match all.iter_mut().find(|known| known.0 == name) {
            Some(known) => known.1.push((when, value)),
            None => all.push((name, [(when, value)].into())),
        };
        let is_last = |name, from: usize| writes[from..].iter().all(|write| write.0 != name);
        if let Some(groups) = matches {
            let groups = groups.iter().map(|group| value(machine.computed(group))).collect();
            let variables = machine.match_variables(groups).into_iter();
            variables.filter(|it| is_last(it.0, 0)).for_each(|(name, value)| add(name, value));
        }
        for (index, &(name, text)) in writes.iter().enumerate() {
            if is_last(name, index + 1) {
                add(name, text.map_or(Value::UNDEFINED, value));
            }
        }
    }

    /// Goes on where `when` holds, and leaves the rest of this case for later.
    fn split_off(&mut self, when: Cond) {
        let store = self.machine.store;
        let rest = store.and(self.when, !when);
        self.others.extend((!self.machine.and_now(rest).is_false()).then_some(rest));
        self.when = store.and(self.when, when);
    }
}

impl Scope for Trial<'_, '_> {
    fn get(&mut self, name: &str) -> Option<String> {
        let store = self.machine.store;
        let name = store.text(name);
        if let Some((_, written)) = self.writes.iter().rfind(|write| write.0 == name) {
            return written.map(|text| store.str(text).into());
        }
        let value = self.machine.read(name, Use::Expansion);
        if let Some(&named) = self.inputs.iter().find(|input| input.text == name) {
            self.machine.note_read(named, &value);
        }
        match store.logic.given(value.defined, self.machine.and_now(self.when)) {
            Cond::FALSE => return None,
            defined => self.split_off(defined),
        }
        let all = store
            .alternatives(
                self.machine.scalar(value.clone()),
                self.machine.and_now(self.when),
                MAX_ALTERNATIVES,
            )
            .unwrap_or_default();
        self.overflowed |= all.is_empty();
        let first = all.first()?;
        self.split_off(first.when);
        self.machine.steps += value.items().len();
        self.inputs.extend(
            lists::narrowed(store, value.items(), self.machine.and_now(self.when))
                .filter(|item| !item.text.has_pieces()),
        );
        self.inputs.push(*first);
        Some(store.str(first.text).into())
    }

    fn set(&mut self, name: &str, value: String) {
        self.writes.push((self.machine.text(name), Some(self.machine.computed(&value))));
    }

    fn unset(&mut self, name: &str) {
        self.writes.push((self.machine.text(name), None));
    }

    fn policy(&self, number: u16) -> bool {
        self.machine.policies.get(number) == Some(true)
    }

    fn source_dir(&self) -> String {
        self.machine.store.str(self.machine.source_dir()).into()
    }

    fn regex(&mut self, pattern: &str) -> Result<Rc<Regex>, String> {
        self.machine.regex(pattern).inspect(|regex| self.regexes.push(regex.clone()))
    }

    fn ask(&mut self, function: &str, inputs: &[&str]) -> Option<String> {
        let name = self.machine.text(&function.to_ascii_lowercase());
        self.machine
            .build
            .functions
            .iter()
            .rfind(|known| known.name == name)
            .filter(|known| !known.is_macro)?;
        let answer = format!("_list_answer_{}", self.machine.depth);
        let (when, machine) = (self.when, &mut *self.machine);
        let args: Vec<Item> =
            inputs.iter().chain([&&*answer]).map(|input| machine.item(input)).collect();
        let (site, command) = (machine.site, machine.command);
        machine.under(when, |machine| {
            machine.write(args[inputs.len()], Value::UNDEFINED);
            machine.invoke(name, None, &args);
        });
        (machine.site, machine.command) = (site, command);
        self.get(&answer)
    }

    fn set_matches(&mut self, groups: &[&str]) {
        if !self.machine.reads_matches() {
            return;
        }
        let earlier = self.matches.replace(groups.iter().map(|&group| group.into()).collect());
        for (index, old) in earlier.iter().flatten().enumerate() {
            let name = self.machine.text(&format!("CMAKE_MATCH_{index}"));
            if !old.is_empty() || self.writes.iter().any(|write| write.0 == name) {
                self.writes.retain(|write| write.0 != name);
                self.writes.push((
                    name,
                    Some(self.machine.text(groups.get(index).copied().unwrap_or_default())),
                ));
            }
        }
    }
}
