//! Custom commands and targets: what they write, and which programs they run.

use std::rc::Rc;

use cmakelint_model::{Content, Item};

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

/// Of a custom command, what follows the first program is not worth expanding.
pub fn up_to_program(machine: &mut Machine, code: &Rc<Code>, index: usize) -> bool {
    let instruction = code.instruction(machine.store, index);
    let args = &instruction.args;
    let position = |word| instruction.position(machine.store, word);
    let Some(keyword) = position("COMMAND").filter(|_| {
        !machine.is_thorough() && position("BYPRODUCTS").is_none() && position("OUTPUT") <= Some(0)
    }) else {
        return false;
    };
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
}

impl Machine<'_> {
    /// Notes the program after each `COMMAND`.
    pub fn run_programs(&mut self, args: &[Item]) {
        for pair in args.windows(2) {
            if self.str(pair[0]) == "COMMAND" {
                self.need_tool(pair[1]);
            }
        }
    }

    pub fn need_tool(&mut self, path: Item) {
        let path = path.with_when(self.and_now(path.when));
        self.build.tools.push(path);
    }
}
