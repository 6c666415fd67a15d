//! Custom commands and targets: what they write, and which programs they run.

use std::rc::Rc;

use cmakelint_model::{Content, Item, Subject};

use crate::code::Code;
use crate::machine::Machine;

const KEYWORDS: [&str; 12] = [
    "OUTPUT",
    "BYPRODUCTS",
    "COMMAND",
    "DEPENDS",
    "MAIN_DEPENDENCY",
    "IMPLICIT_DEPENDS",
    "WORKING_DIRECTORY",
    "COMMENT",
    "VERBATIM",
    "SOURCES",
    "APPEND",
    "DEPFILE",
];

pub fn add_custom_target(machine: &mut Machine, args: &[Item]) {
    machine.add_utility(args[0]);
    record(machine, &args[1..]);
}

/// Of a custom command, what follows the first program is not worth expanding, unless it names a
/// target's file or reads the environment.
pub fn up_to_program(machine: &mut Machine, code: &Rc<Code>, index: usize) -> bool {
    let instruction = code.instruction(machine.store, index);
    let args = &instruction.args;
    let position = |word| instruction.position(machine.store, word);
    let Some(keyword) = position("COMMAND").filter(|_| {
        !machine.is_thorough() && position("BYPRODUCTS").is_none() && position("OUTPUT") <= Some(0)
    }) else {
        return false;
    };
    let written = code.bytes(code.tree().commands[index].span);
    if ["$<TARGET_", "$ENV{"]
        .iter()
        .any(|it| memchr::memmem::find(written, it.as_bytes()).is_some())
    {
        return false;
    }
    let head = machine.expand(&args[..args.len().min(keyword + 2)]);
    add_custom_command(machine, &head);
    true
}

pub fn add_custom_command(machine: &mut Machine, args: &[Item]) {
    if let [keyword, target, ..] = *args
        && machine.str(keyword) == "TARGET"
    {
        machine.each([target], |machine, target| machine.each_target(target, |_, _| {}));
    }
    record(machine, args);
}

fn record(machine: &mut Machine, args: &[Item]) {
    let keyed = machine.keyed(args, &KEYWORDS);
    machine.each(keyed.values("OUTPUT").chain(keyed.values("BYPRODUCTS")), |machine, name| {
        machine.generate(name, machine.binary_dir(), Content::Opaque)
    });
    machine.run_programs(args);
    machine.note_expressions(args);
}

impl Machine<'_> {
    /// Notes the program after each `COMMAND`, and the paths that the environment gives it.
    pub fn run_programs(&mut self, args: &[Item]) {
        let store = self.store;
        for pair in args.windows(2) {
            let is_from_environment = || {
                let word = store.str(pair[1].text);
                store.opaques(pair[1].text).any(|it| matches!(it.subject, Subject::Environment(_)))
                    && word.contains('/')
                    && !word.contains([':', '=', ' '])
            };
            if self.str(pair[0]) == "COMMAND" || is_from_environment() {
                self.need_tool(pair[1]);
            }
        }
    }

    pub fn note_expressions(&mut self, args: &[Item]) {
        let parts = args.iter().filter(|arg| arg.text.has_angles());
        let parts: Vec<Item> = parts.map(|arg| arg.with_when(self.and_now(arg.when))).collect();
        if !parts.is_empty() {
            self.build.expressions.push((self.directory, parts));
        }
    }

    pub fn need_tool(&mut self, path: Item) {
        let path = path.with_when(self.and_now(path.when));
        self.build.tools.push(path);
    }
}
