//! What `@PACKAGE_INIT@` gives a config.

use cmakelint_model::{CONSUMER_ROOT, Item, PACKAGE_ROOT, ProblemKind};

use super::Builtin;
use crate::language::Callee;
use crate::machine::Machine;
use crate::plain::path;
use crate::state::lists;

/// What `@PACKAGE_INIT@` becomes a call of.
pub const PACKAGE_INIT_COMMAND: &str = "__package_init";

/// Does what `@PACKAGE_INIT@` does in a config that is meant to be installed at `args[0]`.
pub fn package_init(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    let destination = path::normalize(&store.settled(args[0].text));
    let here = machine
        .setting("CMAKE_CURRENT_LIST_DIR")
        .first()
        .map_or("/", |&directory| machine.str(directory));
    let up: String =
        destination.split('/').filter(|part| !matches!(*part, "" | ".")).map(|_| "../").collect();
    let known = store.is_known(args[0].text) && !path::is_absolute(&destination);
    let prefix = if known { path::absolute(&up, here) } else { PACKAGE_ROOT.into() };
    // Too many steps up lead out of the prefix, to a place that has nothing.
    let prefix = if prefix == "/" { format!("{}/outside", CONSUMER_ROOT) } else { prefix };
    machine.set_text("PACKAGE_PREFIX_DIR", &prefix);
    for (name, off, builtin) in [
        ("set_and_check", "NO_SET_AND_CHECK_MACRO", Builtin::Leading(2, set_and_check)),
        (
            "check_required_components",
            "NO_CHECK_REQUIRED_COMPONENTS_MACRO",
            Builtin::Leading(1, check_required_components),
        ),
    ] {
        if args.iter().all(|&arg| machine.str(arg) != off) {
            machine.add_command(store.text(name), Callee::Builtin(builtin));
        }
    }
}

fn set_and_check(machine: &mut Machine, args: &[Item]) {
    machine.write(args[0], lists::value_of(machine.store, &args[1..2]));
    let exists = machine.exists(args[1].text, None);
    if machine.store.is_known(args[1].text) && (args[1].text.has_holes() || args[1].text.is_empty())
    {
        machine.problem(
            !exists,
            args[1].origin,
            ProblemKind::MissingFile { command: machine.command, path: args[1].text },
        );
    }
}

fn check_required_components(machine: &mut Machine, args: &[Item]) {
    let package = machine.str(args[0]);
    let missing = machine.missing_components(package);
    machine.under(missing, |machine| machine.set_text(&format!("{package}_FOUND"), "FALSE"));
}
