//! Calling commands: builtins, functions and macros.

use std::rc::Rc;

use cmakelint_model::{
    CallKind, Cond, GapKind, Item, ProblemKind, Site, Subject, Text, Value, path,
};
use smallvec::SmallVec;

use super::Frame;
use super::definitions::{Callee, Definition};
use super::parameters::{MacroArguments, numbered};
use crate::code::{Code, Instruction};
use crate::commands::Builtin;
use crate::machine::Machine;
use crate::state::lists;
use crate::{limits, modules};

impl Machine<'_> {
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
        let is_projects = self.callees.contains_key(&name)
            && cmakelint_knowledge::module_defining(string)
                .is_none_or(|_| string == "find_dependency");
        // A package may load any of CMake's modules, but does not define the project's commands.
        let from_any = if is_projects { Cond::FALSE } else { self.open_commands };
        let excused = store.logic.any([from_package, from_any, self.build.blind]);
        self.problem(!excused, self.here(), ProblemKind::UnknownCommand(name));
        match modules::command(string) {
            Some(builtin) => self.call_builtin(builtin, args),
            // The project defines it under other settings, so only its own package is likely to.
            None if self.callees.contains_key(&name) => {
                self.under(from_package, |this| this.call_unknown(args))
            }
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
        self.record_call(definition);
        let outer = definition.running.get();
        let blind = !outer.0.is_false()
            && args.iter().any(|arg| {
                store
                    .opaques(arg.text)
                    .any(|hole| matches!(hole.subject, Subject::Unknown(_) | Subject::Machine(_)))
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

    /// Notes for editors what the current command calls.
    fn record_call(&mut self, definition: &Definition) {
        let store = self.store;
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
    }

    fn call_macro(&mut self, definition: &Definition, named: Vec<(Text, Value)>, args: &[Item]) {
        let arguments = MacroArguments::new(named, args, definition.enclosing.clone());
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
        let file =
            store.str(definition.installed_file.unwrap_or(store.file(step.site.file).model_path));
        let written = store.site_text(step.site);
        for (suffix, text) in [
            ("", written.trim_matches('"')),
            ("_LIST_FILE", file),
            ("_LIST_DIR", path::parent(file)),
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
