//! The modules that declare options: CMakeDependentOption and CTest.

use cmakelint_model::{Cond, Item, Text};

use crate::code::Code;
use crate::commands::declare_option;
use crate::machine::Machine;
use crate::state::lists;

pub fn dependent_option(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    let (heads, _) = lists::leading(store, &args[1..], 4);
    let mut available = Cond::TRUE;
    for test in machine.flat(&heads[2]) {
        let code =
            Code::fragment(store, store.text(&format!("if({})", machine.str(test))), test.origin);
        let holds = if code.tree().commands.first().is_some_and(|test| test.complete) {
            machine.condition(code.instruction(store, 0))
        } else {
            store.unknown_condition()
        };
        available = store.and(available, store.or(!test.when, holds));
    }
    let help = heads[0].first().map_or(Text::EMPTY, |help| help.text);
    machine.under(available, |machine| {
        declare_option(machine, args[0], help, lists::value_of(store, &heads[1]))
    });
    machine.under(!available, |machine| machine.write(args[0], lists::value_of(store, &heads[3])));
}

pub fn testing_option(machine: &mut Machine, module: Item) {
    let (name, help) =
        (module.with_text(machine.text("BUILD_TESTING")), machine.text("Build the tests"));
    declare_option(machine, name, help, machine.plain_value("ON"));
}
