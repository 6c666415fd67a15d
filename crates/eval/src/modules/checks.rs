//! The `Check*` modules. The result of each check is an input that is true by default.

use cmakelint_knowledge as knowledge;
use cmakelint_model::{Cond, Item, Subject, Test, Value};

use crate::commands::Builtin;
use crate::machine::Machine;
use crate::state::{Use, lists};

/// The check of this name, by the position of its result among the arguments.
pub fn command(name: &str) -> Option<Builtin> {
    knowledge::module_defining(name)?;
    Some(Builtin::Whole(match name {
        "test_big_endian" => |machine, args| check(machine, args, 0),
        "check_library_exists" | "check_struct_has_member" => {
            |machine, args| check(machine, args, 3)
        }
        "check_prototype_definition" => |machine, args| check(machine, args, 4),
        "check_compiler_flag"
        | "check_linker_flag"
        | "check_source_compiles"
        | "check_source_runs"
        | "check_symbol_exists"
        | "check_cxx_symbol_exists" => |machine, args| check(machine, args, 2),
        _ if ["_flag", "_compiles", "_runs", "_exists", "_file", "_files", "_file_cxx"]
            .iter()
            .any(|end| name.starts_with("check_") && name.ends_with(end)) =>
        {
            |machine, args| check(machine, args, 1)
        }
        _ => return None,
    }))
}

fn check(machine: &mut Machine, args: &[Item], position: usize) {
    let outputs = lists::leading(machine.store, args, position + 1).0.remove(position);
    machine.each(outputs, |machine, output| {
        let (default, off) = match machine.store.str(machine.command) {
            "test_big_endian" => (false, "0"),
            _ => (true, ""),
        };
        cached(machine, output, default, |machine, holds| machine.choice(holds, "1", off));
    });
}

/// A check whose variable is set does not run again.
fn cached(
    machine: &mut Machine,
    output: Item,
    default: bool,
    value: impl FnOnce(&Machine, Cond) -> Value,
) {
    let defined = machine.read(output.text, Use::Passive).defined;
    machine.under(!machine.given(defined), |machine| {
        machine.blind_tests += 1;
        let holds = machine.store.test(Subject::Machine(output.text), Test::True { default });
        machine.write_cache(output, value(machine, holds));
    });
}

pub fn check_type_size(machine: &mut Machine, args: &[Item]) {
    let (store, size) = (machine.store, args[1]);
    let have = size.with_text(store.text(&format!("HAVE_{}", machine.str(size))));
    cached(machine, have, true, |machine, holds| machine.choice(holds, "TRUE", "FALSE"));
    let have = machine.list(have.text);
    let bytes = store.str(store.opaque(Subject::Machine(size.text)));
    let (holds, number) =
        (machine.truth_of(&have), usual_size(machine.str(args[0])).unwrap_or(bytes));
    machine.write_cache(size, machine.choice(holds, number, ""));
    machine.set_text(&format!("{}_CODE", machine.str(size)), number);
}

pub fn check_language(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    let compiler =
        args[0].with_text(store.text(&format!("CMAKE_{}_COMPILER", machine.str(args[0]))));
    cached(machine, compiler, true, |machine, holds| {
        machine.choice(holds, store.str(store.opaque(Subject::Found(compiler.text))), "NOTFOUND")
    });
}

pub fn check_ipo_supported(machine: &mut Machine, args: &[Item]) {
    let keyed = machine.keyed(args, &["RESULT", "OUTPUT", "LANGUAGES"]);
    for output in keyed.one("RESULT") {
        let holds = machine.store.test(Subject::Machine(output.text), Test::True { default: true });
        machine.write(output, machine.choice(holds, "YES", "NO"));
    }
    keyed
        .one("OUTPUT")
        .into_iter()
        .for_each(|output| machine.write(output, machine.unknown().into()));
}

/// The size of a type that has one size wherever it exists.
fn usual_size(name: &str) -> Option<&'static str> {
    match name.trim_start_matches(['u', '_']) {
        "char" | "int8_t" => Some("1"),
        "short" | "int16_t" => Some("2"),
        "int" | "float" | "int32_t" => Some("4"),
        "long long" | "double" | "int64_t" | "int64" => Some("8"),
        _ => None,
    }
}
