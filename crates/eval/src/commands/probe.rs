//! Commands that ask the machine. Nothing is run: their answers are inputs.

use cmakelint_model::{BUILD_ROOT, Cond, Content, Item, Opaque, Subject, Test, Text};

use crate::machine::Machine;

/// What the machine says of a variable at the current command.
fn question(machine: &Machine, variable: Text) -> Opaque {
    Opaque {
        subject: Subject::Machine(variable),
        derivation: machine.text(&format!("{:?}{:?}", machine.site, machine.call)),
    }
}

pub fn ask_machine(machine: &mut Machine, output: Item) {
    machine.each([output], |machine, output| {
        let answer = machine.store.opaque(question(machine, output.text));
        machine.write(output, Item::new(answer, machine.here()).into());
    });
}

/// Where a check succeeds, which it is taken to by default.
pub fn succeeds(machine: &mut Machine, variable: Text) -> Cond {
    machine.blind_tests += 1;
    machine.store.test(question(machine, variable), Test::True { default: true })
}

pub fn execute_process(machine: &mut Machine, args: &[Item]) {
    const TEXTS: [&str; 2] = ["OUTPUT_VARIABLE", "ERROR_VARIABLE"];
    const STATUSES: [&str; 3] = ["RESULT_VARIABLE", "RESULTS_VARIABLE", "RETURN_VALUE"];
    let keyed = machine.keyed(args, &[&TEXTS[..], &STATUSES, &["OUTPUT_FILE"]].concat());
    machine.build_tree_is_open |= args.iter().any(|&arg| machine.str(arg).contains(BUILD_ROOT));
    let has = |word| args.iter().any(|arg| machine.store.str(arg.text) == word);
    // Other calls are probes, which may fail.
    if !has("ERROR_QUIET") && STATUSES.iter().all(|keyword| keyed.lacks(keyword)) {
        machine.run_programs(args);
    }
    // A search of a program's output asks for something special, and by default finds nothing.
    let nothing = has("grep").then(|| if has("-c") { "0" } else { "" });
    machine.each(TEXTS.iter().flat_map(|keyword| keyed.one(keyword)), |machine, output| {
        match nothing {
            None => ask_machine(machine, output),
            Some(nothing) => {
                let answer = question(machine, output.text);
                let found = machine.store.test(answer, Test::True { default: false });
                machine.write(
                    output,
                    machine.choice(found, machine.store.str(machine.store.opaque(answer)), nothing),
                );
            }
        }
    });
    machine.each(STATUSES.iter().flat_map(|keyword| keyed.one(keyword)), |machine, output| {
        let success = succeeds(machine, output.text);
        machine.write(output, machine.choice(success, "0", "1"));
    });
    machine.each(keyed.one("OUTPUT_FILE"), |machine, name| {
        machine.generate(name, machine.binary_dir(), Content::Opaque)
    });
}

pub fn try_compile(machine: &mut Machine, args: &[Item]) {
    const OUTPUTS: [&str; 4] = [
        "OUTPUT_VARIABLE",
        "COMPILE_OUTPUT_VARIABLE",
        "RUN_OUTPUT_VARIABLE",
        "RUN_OUTPUT_STDOUT_VARIABLE",
    ];
    let runs = machine.store.str(machine.command) == "try_run";
    for (index, &output) in args.iter().enumerate().take(1 + usize::from(runs)) {
        let success = succeeds(machine, output.text);
        let (good, bad) = if runs && index == 0 { ("0", "1") } else { ("TRUE", "FALSE") };
        machine.write_cache(output, machine.choice(success, good, bad));
    }
    let keyed = machine.keyed(args, &OUTPUTS);
    OUTPUTS
        .iter()
        .flat_map(|keyword| keyed.one(keyword))
        .for_each(|output| ask_machine(machine, output));
}
