//! GNUInstallDirs. A directory that nothing has set is a hole: relative, of unknown depth.

use cmakelint_model::{
    Cond, Hole, INSTALL_DIRS, Item, Origin, Problem, ProblemKind, Text, Value, install_dir_hole,
};

use crate::machine::Machine;
use crate::plain::path;
use crate::state::{Use, lists};

/// The directories that default to a place in another.
const NESTED: [(&str, &str, &str); 6] = [
    ("DATADIR", "DATAROOTDIR", ""),
    ("INFODIR", "DATAROOTDIR", "/info"),
    ("LOCALEDIR", "DATAROOTDIR", "/locale"),
    ("MANDIR", "DATAROOTDIR", "/man"),
    ("DOCDIR", "DATAROOTDIR", "/doc/"),
    ("RUNSTATEDIR", "LOCALSTATEDIR", "/run"),
];

pub fn include(machine: &mut Machine) {
    for (index, (name, _)) in INSTALL_DIRS.iter().enumerate() {
        define(machine, name, install_dir_hole(index).encode_utf8(&mut [0; 4]));
    }
    for (name, base, below) in NESTED {
        let [base, project] =
            [&format!("CMAKE_INSTALL_{base}"), "PROJECT_NAME"].map(|name| scalar(machine, name));
        define(machine, name, &[base, below, if name == "DOCDIR" { project } else { "" }].concat());
    }
}

fn scalar<'a>(machine: &mut Machine<'a>, name: &str) -> &'a str {
    let value = machine.read(machine.text(name), Use::Passive);
    machine.str(machine.scalar(value))
}

fn define(machine: &mut Machine, name: &str, default: &str) {
    let variable = Item::new(machine.text(&format!("CMAKE_INSTALL_{name}")), Origin::NONE);
    let (normal, cached) = (machine.read_normal(variable.text), machine.read_cache(variable.text));
    let given = machine.given(machine.store.or(normal.defined, cached.defined));
    machine.under(!given, |machine| machine.write_cache(variable, machine.plain_value(default)));
    let full = absolute(machine, variable);
    machine.set(&format!("CMAKE_INSTALL_FULL_{name}"), full);
}

fn absolute(machine: &mut Machine, variable: Item) -> Value {
    let prefix = scalar(machine, "CMAKE_INSTALL_PREFIX");
    let paths = machine.setting(machine.str(variable));
    let full = |path: Item| match path::is_absolute(machine.str(path)) {
        true => path,
        false => path.with_text(machine.text(&format!("{prefix}/{}", machine.str(path)))),
    };
    lists::value_of(machine.store, &machine.flat(&paths).into_iter().map(full).collect::<Vec<_>>())
}

pub fn get_absolute(machine: &mut Machine, args: &[Item]) {
    let full = absolute(machine, args[1]);
    machine.write(args[0], full);
}

impl Machine<'_> {
    /// Where a path is absolute, if it starts with a directory of GNUInstallDirs.
    pub fn starts_absolute(&mut self, path: Text) -> Option<Cond> {
        let store = self.store;
        let Hole::InstallDir { name, .. } = store.hole(store.str(path).chars().next()?)? else {
            return None;
        };
        if self.is_consumer() || self.transcript.is_some() {
            return Some(Cond::FALSE);
        }
        let when = store.is_absolute_directory(name);
        if self.build.rejections().all(|it| it.when != when || it.origin != Origin::NONE) {
            let kind = ProblemKind::Fatal(store.text("an absolute directory is not followed"));
            self.build.problems.push(Problem { kind, when, origin: Origin::NONE });
        }
        Some(when)
    }
}
