//! Defining and calling commands.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

use cmakelint_model::{
    CallKind, Cond, Function, GapKind, Item, Origin, ProblemKind, Site, Store, Text, Value,
};
use cmakelint_syntax::{Keyword, Span};
use smallvec::SmallVec;

use super::{Frame, Policies};
use crate::code::{Code, Instruction};
use crate::commands::{self, Builtin};
use crate::machine::Machine;
use crate::state::lists;
use crate::{limits, modules};

#[derive(Clone)]
pub enum Callee {
    Defined(Rc<Definition>),
    Builtin(Builtin),
}

impl Callee {
    /// Of two callees with one name.
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Defined(left), Self::Defined(right)) => {
                Rc::ptr_eq(&left.code, &right.code)
                    && left.body == right.body
                    && right.enclosing.is_none()
            }
            (Self::Builtin(_), Self::Builtin(_)) => true,
            _ => false,
        }
    }
}

pub struct Definition {
    index: usize,
    code: Rc<Code>,
    body: Range<usize>,
    parameters: Vec<Item>,
    is_macro: bool,
    vendored: bool,
    policies: Policies,
    /// Of a macro that it was defined in, whose arguments were substituted into it.
    enclosing: Option<Rc<MacroArguments>>,
    /// The variables of a call that are costly to make, if its body names them.
    needs_numbered: bool,
    needs_location: bool,
    reads_matches: bool,
    /// The condition of its innermost running call, and how many calls narrowed it to that.
    running: Cell<(Cond, usize)>,
}

/// What a macro's body has in place of `${name}`.
pub struct MacroArguments {
    named: Vec<(Text, Value)>,
    all: Vec<Item>,
    numbered: OnceCell<Vec<(Text, Value)>>,
    enclosing: Option<Rc<MacroArguments>>,
}

impl MacroArguments {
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
fn numbered(store: &Store, args: &[Item]) -> Vec<(Text, Value)> {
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

impl Machine<'_> {
    pub(super) fn define(&mut self, code: &Rc<Code>, index: usize) {
        let commands = &code.tree().commands;
        let command = &commands[index];
        let end = commands
            .get(command.body_end as usize)
            .map_or(commands[commands.len() - 1].span.end, |end| end.span.start);
        let source = code.bytes(Span { start: command.span.end, end: end.max(command.span.end) });
        let mentions = |word: &str| memchr::memmem::find(source, word.as_bytes()).is_some();
        let is_macro = command.keyword == Keyword::Macro;
        let args = self.expand(&code.instruction(self.store, index).args);
        self.each_case(&args, usize::MAX, |this, args| {
            let Some((&name, parameters)) = args.split_first() else {
                return this.too_few_arguments();
            };
            let definition = Definition {
                index: this.build.functions.len(),
                code: code.clone(),
                body: index + 1..command.body_end as usize,
                parameters: parameters.to_vec(),
                is_macro,
                vendored: this.in_vendored_code,
                policies: this.policies.clone(),
                enclosing: this.frame.macro_arguments.clone(),
                needs_numbered: mentions("ARGV") || mentions("ARGC"),
                needs_location: mentions("CMAKE_CURRENT_FUNCTION"),
                reads_matches: code.reads_matches && mentions("CMAKE_MATCH"),
                running: Cell::new((Cond::FALSE, 0)),
            };
            let lowered = this.text(&this.str(name).to_ascii_lowercase());
            let parameters = parameters.iter().map(|parameter| parameter.text).collect();
            this.build.functions.push(Function {
                name: lowered,
                origin: name.origin,
                is_macro,
                parameters,
                keywords: Vec::new(),
            });
            this.override_command(lowered, Callee::Defined(Rc::new(definition)));
        });
    }

    /// Defines a command. What it replaces stays within reach as `_name`.
    fn override_command(&mut self, name: Text, callee: Callee) {
        let builtin = commands::builtin(self.store.str(name))
            .map(|builtin| vec![(Cond::TRUE, Callee::Builtin(builtin))]);
        for (when, replaced) in self.callees.get(&name).cloned().or(builtin).unwrap_or_default() {
            let hidden = self.text(&format!("_{}", self.store.str(name)));
            self.under(when, |this| this.add_command(hidden, replaced));
        }
        self.add_command(name, callee);
    }

    pub fn add_command(&mut self, name: Text, callee: Callee) {
        let (store, now) = (self.store, self.now);
        let callees = self.callees.entry(name).or_default();
        // A file that is included on several branches defines one command, not several.
        let when = callees
            .pop_if(|last| last.1.is_same(&callee))
            .map_or(now, |last| store.or(last.0, now));
        callees.retain(|(earlier, _)| !store.logic.implies(*earlier, when));
        callees.push((when, callee));
    }

    /// Where a command of this lower-case name is defined.
    pub fn has_command(&self, name: Text) -> Cond {
        let defined = self.callees.get(&name).into_iter().flatten().map(|callee| callee.0);
        self.store.or(
            cmakelint_knowledge::command(self.store.str(name)).is_some().into(),
            self.store.logic.any(defined),
        )
    }

    pub(super) fn execute(&mut self, code: &Rc<Code>, index: usize, instruction: &Instruction) {
        let builtin = instruction.builtin.filter(|_| !self.callees.contains_key(&instruction.name));
        match builtin {
            Some(Builtin::Inert) if !self.is_thorough() => return,
            Some(Builtin::Raw(run, _)) if run(self, code, index) => return,
            _ => {}
        }
        let mut args = self.expand(&instruction.args);
        match builtin {
            Some(builtin) => self.call_builtin(builtin, &args),
            None => self.invoke(instruction.name, instruction.builtin, &args),
        }
        args.clear();
        self.memo.spare_lists.push(args);
    }

    fn call_builtin(&mut self, builtin: Builtin, args: &[Item]) {
        match builtin {
            _ if self.halted => {}
            Builtin::Inert => {}
            Builtin::Plain(run) => self.lift(run, args),
            Builtin::Whole(run) | Builtin::Raw(_, run) => run(self, args),
            Builtin::Leading(count, run) => self.each_case(args, count, |this, args| {
                if args.len() < count { this.too_few_arguments() } else { run(this, args) }
            }),
        }
    }

    /// Calls a command by its lower-case name.
    pub fn invoke(&mut self, name: Text, builtin: Option<Builtin>, args: &[Item]) {
        let store = self.store;
        self.command = name;
        let mut undefined = Cond::TRUE;
        let mut chosen = SmallVec::<[_; 1]>::new();
        for (when, callee) in self.callees.get(&name).into_iter().flatten().rev() {
            let when = self.given(*when);
            if !when.is_false() && !undefined.is_false() {
                chosen.push((store.and(undefined, when), callee.clone()));
                undefined = self.given(store.and(undefined, !when));
            }
        }
        for (when, callee) in chosen {
            self.under(when, |this| match callee {
                Callee::Defined(definition) => this.call(&definition, args),
                Callee::Builtin(builtin) => this.call_builtin(builtin, args),
            });
        }
        self.under(undefined, |this| match builtin {
            Some(builtin) => this.call_builtin(builtin, args),
            None => this.call_undefined(name, args),
        });
    }

    fn call_undefined(&mut self, name: Text, args: &[Item]) {
        let (store, string) = (self.store, self.store.str(name));
        let from_package = self.package_command(string);
        // Whatever brings in one of CMake's modules may bring in others.
        let standard = cmakelint_knowledge::module_defining(string).is_some();
        let excused = store.logic.any([
            from_package,
            self.build.blind,
            if standard && string != "find_dependency" { self.any_search() } else { Cond::FALSE },
            if self.callees.contains_key(&name) { Cond::FALSE } else { self.open_commands },
        ]);
        self.problem(!excused, self.here(), ProblemKind::UnknownCommand(name));
        match modules::command(string) {
            Some(builtin) => self.call_builtin(builtin, args),
            // The project defines it under other settings, so nothing else is likely to.
            None if self.callees.contains_key(&name) => {}
            None => self.call_unknown(args),
        }
    }

    /// Calls a command whose effects are not known.
    pub fn call_unknown(&mut self, args: &[Item]) {
        self.mention(args);
        if self.given(self.build.blind).is_true() {
            // It is probably defined in what was not read, and that has been said.
            return;
        }
        self.unread(format!(
            "the command `{}` is not defined in the files that could be read",
            self.store.show(self.command)
        ));
    }

    fn call(&mut self, definition: &Definition, args: &[Item]) {
        let store = self.store;
        let (heads, rest) = lists::leading(store, args, definition.parameters.len());
        let enough = heads.last().map_or(Cond::TRUE, |last| self.given(lists::any(store, last)));
        // An unknown text may stand for several arguments.
        if !enough.is_true() && args.iter().all(|arg| store.opaques(arg.text).next().is_none()) {
            self.under(!enough, Self::too_few_arguments);
        }
        if let Some(symbols) = &mut self.symbols
            && let Some(site) = store.site(self.site)
        {
            let name = store
                .command_at(site)
                .map_or(site, |(command, _)| Site { span: command.name, ..site });
            if self.recorded.insert((name, store.text(&definition.index.to_string())), 1).is_none()
            {
                symbols.calls.push((name, definition.index));
            }
        }
        let outer = definition.running.get();
        let blind = !outer.0.is_false()
            && args.iter().any(|arg| {
                store
                    .opaques(arg.text)
                    .any(|hole| matches!(hole.subject, cmakelint_model::Subject::Unknown(_)))
            });
        let narrowings = outer.1
            + usize::from(outer.0 != self.now)
            + usize::from(blind) * limits::OPEN_ROUNDS / 8;
        if narrowings > limits::OPEN_ROUNDS / 4 {
            return self.gap(
                GapKind::Unread,
                "a recursion whose end depends on the settings was followed only in part".into(),
            );
        }
        if enough.is_false() {
            return;
        }
        definition.running.set((self.now, narrowings));
        let parameters = definition
            .parameters
            .iter()
            .zip(&heads)
            .map(|(name, head)| (name.text, lists::value_of(store, head)));
        let named =
            parameters.chain([(store.text("ARGN"), lists::value_of(store, &rest))]).collect();
        let policies = std::mem::replace(&mut self.policies, definition.policies.clone());
        match definition.is_macro {
            true => self.call_macro(definition, named, args),
            false => self.call_function(definition, named, args),
        }
        self.policies = policies;
        definition.running.set(outer);
    }

    fn call_macro(&mut self, definition: &Definition, named: Vec<(Text, Value)>, args: &[Item]) {
        let arguments = MacroArguments {
            named,
            all: args.to_vec(),
            numbered: OnceCell::new(),
            enclosing: definition.enclosing.clone(),
        };
        let frame = Frame {
            function: Some(definition.index),
            macro_arguments: Some(Rc::new(arguments)),
            ..self.frame.clone()
        };
        // A macro's `return` and `break` are its caller's.
        let Frame { returned, broken, .. } =
            self.enter(CallKind::Command, frame, |this| this.run_body(definition));
        (self.frame.returned, self.frame.broken) = (returned, broken);
    }

    fn call_function(&mut self, definition: &Definition, named: Vec<(Text, Value)>, args: &[Item]) {
        let (store, entry) = (self.store, self.now);
        self.scopes.push(entry);
        match definition.needs_numbered {
            true => numbered(store, args)
                .into_iter()
                .for_each(|(name, value)| self.bind_argument(name, value)),
            false => self.bind(store.text("ARGV"), lists::value_of(store, args)),
        }
        for (index, (name, value)) in named.into_iter().enumerate() {
            if let Some(&parameter) =
                definition.parameters.get(index).filter(|_| self.symbols.is_some())
            {
                self.record(parameter, None, &value, true);
            }
            self.bind(name, value);
        }
        if definition.needs_location {
            self.bind_location(definition);
        }
        let outer = std::mem::replace(&mut self.function_arguments, args.to_vec());
        let frame = Frame {
            scope: self.scopes.depth(),
            function: Some(definition.index),
            macro_arguments: definition.enclosing.clone(),
            ..Frame::default()
        };
        self.enter(CallKind::Command, frame, |this| this.run_body(definition));
        self.function_arguments = outer;
        self.scopes.pop(|_, _| {});
        self.now = entry;
    }

    /// Where a call has no such argument, the caller's variable shows through.
    fn bind_argument(&mut self, name: Text, value: Value) {
        let outer = if value.defined.is_true() { Value::UNDEFINED } else { self.read_normal(name) };
        self.bind(name, lists::merge(self.store, value.defined, &value, &outer));
    }

    fn bind_location(&mut self, definition: &Definition) {
        let store = self.store;
        let Some(step) = store.last_step(self.build.functions[definition.index].origin) else {
            return;
        };
        let file = store.str(store.file(step.site.file).model_path);
        let written = store.site_text(step.site);
        for (suffix, text) in [
            ("", written.trim_matches('"')),
            ("_LIST_FILE", file),
            ("_LIST_DIR", crate::plain::path::parent(file)),
        ] {
            self.bind(
                store.text(&format!("CMAKE_CURRENT_FUNCTION{suffix}")),
                self.plain_value(text),
            );
        }
    }

    fn run_body(&mut self, definition: &Definition) {
        self.in_vendored_code = definition.vendored;
        self.frame.reads_matches |= definition.reads_matches;
        self.run(&definition.code, definition.body.clone());
    }
}
