//! `cmake_path`, where it matters whether a path that is not plain text is absolute.

use cmakelint_model::{Cond, Item};

use crate::machine::Machine;
use crate::plain;

pub fn cmake_path(machine: &mut Machine, args: &[Item]) {
    let (store, form) = (machine.store, machine.str(args[0]));
    let is_fixed = args.iter().all(|arg| arg.when.is_true());
    if let ("IS_ABSOLUTE" | "IS_RELATIVE", true, &[_, variable, output]) = (form, is_fixed, args) {
        let (paths, mut absolute) = (machine.list(variable.text), Cond::FALSE);
        for path in store.whole(&paths) {
            absolute = store.or(absolute, store.and(path.when, machine.is_absolute(path)));
        }
        let holds = absolute.equals(form == "IS_ABSOLUTE");
        return machine.write(output, machine.choice(holds, "ON", "OFF"));
    }
    machine.lift(plain::path::cmake_path, args);
    let (last, output) = match *args {
        _ if form != "APPEND" || !is_fixed => return,
        [.., last, keyword, output] if machine.str(keyword) == "OUTPUT_VARIABLE" => (last, output),
        [_, output, .., last] => (last, output),
        _ => return,
    };
    // An absolute part takes the place of all before it.
    if let Some(absolute) = machine.starts_absolute(last.text) {
        machine.under(absolute, |machine| machine.write(output, last.into()));
    }
}
