//! `message` and `cmake_language`.

use std::rc::Rc;

use cmakelint_model::{CallKind, Cond, DirectoryId, Item};

use crate::code::{Code, Form};
use crate::machine::Machine;
use crate::state::lists;

const ERRORS: [&str; 2] = ["FATAL_ERROR", "SEND_ERROR"];
const SHOWN: [&str; 6] =
    ["STATUS", "NOTICE", "WARNING", "AUTHOR_WARNING", "DEPRECATION", "CHECK_START"];
const HIDDEN: [&str; 6] =
    ["VERBOSE", "DEBUG", "TRACE", "CHECK_PASS", "CHECK_FAIL", "CONFIGURE_LOG"];

/// A call that waits for the end of a directory.
pub struct Deferred {
    directory: DirectoryId,
    when: Cond,
    name: Item,
    /// The command whose arguments, from the index on, are expanded when the call is made.
    arguments: (Rc<Code>, usize, usize),
}

/// The text of a message that stops nothing is not worth expanding.
pub fn skip_message(machine: &mut Machine, code: &Rc<Code>, index: usize) -> bool {
    let first = code.instruction(machine.store, index).args.first();
    !machine.is_thorough()
        && matches!(first.map(|arg| &arg.form), Some(&Form::Constant(mode)) if !ERRORS.contains(&machine.store.str(mode)))
}

pub fn message(machine: &mut Machine, args: &[Item]) {
    let (heads, rest) = lists::leading(machine.store, args, 1);
    for mode in machine
        .flat(&heads[0])
        .into_iter()
        .filter(|&mode| ERRORS.contains(&machine.store.str(mode.text)))
    {
        let text = lists::join(machine.store, &rest, "").text;
        machine.fatal(mode.when, text);
    }
    if machine.transcript.is_some() && !machine.halted {
        let Some(&mode) = args.first() else { return machine.too_few_arguments() };
        let words = if SHOWN.contains(&machine.str(mode)) { &args[1..] } else { args };
        let text = machine
            .resolved(lists::join(machine.store, words, ""))
            .pop()
            .map(|text| machine.store.show(text.text).into_owned());
        if let Some(transcript) =
            machine.transcript.as_mut().filter(|_| !HIDDEN.contains(&machine.store.str(mode.text)))
        {
            transcript.messages.extend(text);
        }
    }
}

pub fn cmake_language(machine: &mut Machine, args: &[Item]) {
    machine.each_case(args, 2, |machine, args| {
        match (args.first().map(|&form| machine.str(form)), args) {
            (Some("CALL"), [_, name, rest @ ..]) => call(machine, *name, rest),
            (Some("EVAL"), [_, _, code @ ..]) => {
                let code = lists::join(machine.store, code, " ");
                for code in machine.few_alternatives(code).unwrap_or_else(|| vec![code]) {
                    machine.under(code.when, |machine| {
                        machine.as_file(|machine| machine.run_text(code, true))
                    });
                }
            }
            (Some("GET_MESSAGE_LOG_LEVEL"), [_, output]) => {
                machine.write(*output, machine.plain_value("STATUS"))
            }
            (Some("DEFER"), [.., output]) if args.len() > 2 => {
                machine.write(*output, machine.plain_value(""))
            }
            (Some("EXIT"), _) => machine.halted |= machine.transcript.is_some(),
            _ => {}
        }
    });
}

fn call(machine: &mut Machine, name: Item, args: &[Item]) {
    let lowered = machine.str(name).to_ascii_lowercase();
    if machine.store.is_known(name.text) {
        machine.invoke(machine.text(&lowered), super::builtin(&lowered), args);
    } else {
        machine.command = name.text;
        machine.call_unknown(args);
    }
}

pub fn defer(machine: &mut Machine, code: &Rc<Code>, index: usize) -> bool {
    let instruction = code.instruction(machine.store, index);
    let args = &instruction.args;
    let position = |word| instruction.position(machine.store, word);
    let (Some(0), Some(at)) =
        (position("DEFER"), position("CALL").filter(|&at| at + 1 < args.len()))
    else {
        return false;
    };
    let options = machine.expand(&args[1..at + 2]);
    let keyed = machine.keyed(&options, &["DIRECTORY", "ID", "ID_VAR", "CALL"]);
    let directory = keyed
        .values("DIRECTORY")
        .next()
        .and_then(|path| machine.directory_at(path))
        .unwrap_or(machine.directory);
    keyed.values("ID_VAR").for_each(|output| machine.write(output, machine.unknown().into()));
    machine.each(keyed.one("CALL"), |machine, name| {
        machine.deferred.push(Deferred {
            directory,
            when: machine.now,
            name,
            arguments: (code.clone(), index, at + 2),
        });
    });
    true
}

impl Machine<'_> {
    pub fn run_deferred(&mut self) {
        while let Some(next) = self
            .deferred
            .iter()
            .position(|call| call.directory == self.directory)
            .filter(|_| self.running())
        {
            let Deferred { when, name, arguments: (code, index, first), .. } =
                self.deferred.remove(next);
            let instruction = code.instruction(self.store, index);
            self.site = instruction.site;
            self.steps += 1 + self.deferred.len();
            self.under(when, |this| {
                this.as_file(|this| {
                    let args = this.expand(&instruction.args[first..]);
                    call(this, name, &args);
                });
            });
        }
    }

    /// Runs `body` as an included file runs: in this scope, with a `return` of its own.
    pub fn as_file(&mut self, body: impl FnOnce(&mut Self)) {
        let entry = self.now;
        let frame = crate::language::Frame { scope: self.scopes.depth(), ..Default::default() };
        self.enter(CallKind::File, frame, body);
        self.now = entry;
    }
}
