//! `include`, and running a file in general.

use std::rc::Rc;

use cmakelint_model::{
    CMAKE_ROOT, Cond, Content, GapKind, Item, Opaque, Origin, ProblemKind, Subject, Text, Value,
    below,
};
use cmakelint_syntax::Dialect;

use super::Located;
use crate::code::Code;
use crate::machine::Machine;
use crate::plain::path;
use crate::{consumer, modules};

pub fn include(machine: &mut Machine, args: &[Item]) {
    let (store, name) = (machine.store, args[0]);
    let keyed = machine.keyed(&args[1..], &["OPTIONAL", "RESULT_VARIABLE", "NO_POLICY_SCOPE"]);
    let written = machine.str(name);
    if written.is_empty() {
        return;
    }
    let policies = keyed.lacks("NO_POLICY_SCOPE").then(|| machine.policies.clone());
    let standard =
        below(written, CMAKE_ROOT).map(|rest| path::file_name(rest).trim_end_matches(".cmake"));
    let is_module = !path::is_absolute(written) && store.is_known(name.text);
    let mut missing = Cond::TRUE;
    for module in
        if is_module { machine.module_paths(&format!("{written}.cmake")) } else { Vec::new() }
    {
        load(machine, Item { origin: name.origin, ..module }, &mut missing);
    }
    let module = standard
        .or(is_module.then_some(written))
        .filter(|&module| standard.is_some() || modules::exists(module));
    let path = machine.source_path(name.text);
    match module {
        _ if missing.is_false() => {}
        Some(module) => machine.under(std::mem::replace(&mut missing, Cond::FALSE), |machine| {
            modules::include(machine, name, module)
        }),
        None => load(machine, name.with_text(path), &mut missing),
    }
    machine.policies = policies.unwrap_or_else(|| machine.policies.clone());
    for output in keyed.values("RESULT_VARIABLE") {
        let missing = store.and(missing, store.is_known(name.text).into());
        machine.write(output, machine.choice(missing, "NOTFOUND", store.str(path)));
    }
    let bare = is_module && !written.contains(['/', '.']);
    machine.under(store.and(missing, !keyed.has("OPTIONAL")), |machine| {
        let elsewhere = if bare { machine.modules_elsewhere() } else { Cond::FALSE };
        machine.under(elsewhere, |machine| {
            machine.unread(format!("the module `{written}` is not in the files that could be read"))
        });
        machine.under(!elsewhere, |machine| {
            machine.missing_file(if bare { name } else { name.with_text(path) }, path)
        });
    });
}

/// Runs a file where it is there and one is still `missing`.
fn load(machine: &mut Machine, path: Item, missing: &mut Cond) {
    let store = machine.store;
    for (when, located) in if missing.is_false() { Vec::new() } else { machine.locate(path.text) } {
        let when = store.and(when, path.when);
        machine.under(store.and(*missing, when), |machine| machine.run_file(path, located));
        *missing = machine.given(store.and(*missing, !when));
    }
}

pub fn include_guard(machine: &mut Machine, args: &[Item]) {
    let store = machine.store;
    let file =
        machine.setting("CMAKE_CURRENT_LIST_FILE").first().map_or(Text::EMPTY, |file| file.text);
    let seen = match args.first().map(|&scope| machine.str(scope)) {
        None => {
            let marker = format!("\0{}", store.str(file));
            let seen = machine.read_normal(store.text(&marker)).defined;
            machine.set_text(&marker, "1");
            seen
        }
        Some(scope) => {
            let key = |directory| (file, (scope != "GLOBAL").then_some(directory));
            let guards = machine
                .build
                .ancestors(machine.directory)
                .filter_map(|directory| machine.guards.get(&key(directory)));
            let seen = store.logic.any(guards.copied());
            machine.guards.insert(key(machine.directory), store.or(seen, machine.now));
            seen
        }
    };
    machine.under(machine.given(seen), |machine| machine.return_command(&[]));
}

impl Machine<'_> {
    /// Where a file of this name would be in each directory of the module path.
    pub fn module_paths(&mut self, file: &str) -> Vec<Item> {
        let listed = self.setting("CMAKE_MODULE_PATH");
        let directories =
            self.flat(&listed).into_iter().filter(|directory| self.store.is_known(directory.text));
        let path = |directory: Item| {
            self.source_path(self.text(&format!("{}/{file}", self.str(directory))))
        };
        directories.map(|directory| directory.with_text(path(directory))).collect()
    }

    /// Where the module path may have directories that cannot be seen.
    fn modules_elsewhere(&mut self) -> Cond {
        let listed = self.setting("CMAKE_MODULE_PATH");
        let own = |directory: &Item| {
            self.store
                .opaques(directory.text)
                .any(|hole| matches!(hole.subject, Subject::Consumer(_)))
        };
        let unseen = listed.iter().filter(|directory| {
            !own(directory)
                && !self.is_surely_missing(self.absolute(directory.text, self.source_dir()))
        });
        self.store.logic.any(
            unseen.map(|directory| directory.when).chain([self.build.blind, self.open_commands]),
        )
    }

    /// The current command needs a file that is not there.
    pub fn missing_file(&mut self, name: Item, path: Text) {
        if self.is_surely_missing(path) {
            // Code that was not read may have set the variables that the name comes from.
            let read = self.given(!self.build.blind);
            let is_certain =
                self.is_consumer() || self.store.is_literal(name.origin) || read.is_false();
            self.problem(
                if is_certain { Cond::TRUE } else { read },
                name.origin,
                ProblemKind::MissingFile { command: self.command, path: name.text },
            );
        } else {
            self.need_tool(name);
        }
        let given = |hole: Opaque| {
            matches!(
                hole.subject,
                Subject::Cache(_) | Subject::Undeclared(_) | Subject::Environment(_)
            )
        };
        if !matches!(self.store.str(self.command), "include" | "add_subdirectory") {
        } else if self.store.opaques(path).any(given)
            || self.is_consumer() && self.is_surely_missing(path)
        {
            // Code that the user brings is no part of the project, and the rules judge what a
            // package lacks.
            self.build.blind = self.store.or(self.build.blind, self.now);
        } else {
            self.unread(format!("`{}` is not there to be read", self.store.show(name.text)));
        }
    }

    /// Runs a file in the current scope. `path` has the origin of the argument that names it.
    pub fn run_file(&mut self, path: Item, located: Located) {
        let store = self.store;
        self.build.loaded.push(path.with_when(self.now));
        let (code, vendored) = match (located, self.content(located).map(|file| &file.content)) {
            (Located::Export(install), _) => return consumer::import_targets(self, install),
            (Located::Disk(real), _) => match self.disk.open(real, Dialect::Listfile) {
                Ok(file) => {
                    self.note_file(path, real);
                    (
                        self.code
                            .entry(real)
                            .or_insert_with(|| Rc::new(Code::file(store, file)))
                            .clone(),
                        store.file(file).vendored,
                    )
                }
                Err(error) => {
                    self.refused_file(real, &error);
                    return;
                }
            },
            (_, Some(Content::Text(rendering))) => {
                let certain = rendering.segments.iter().all(|segment| store.is_known(segment.text));
                let code = Rc::new(Code::generated(store, &rendering.segments));
                self.steps += code.tree().commands.len();
                if !self.accepts(&code, certain, Origin::NONE) {
                    return;
                }
                (code, self.in_vendored_code)
            }
            (_, Some(Content::Version)) => return,
            (Located::Written(_), Some(Content::Opaque)) => {
                // Such a file lists things, usually in a variable of its own name.
                self.mention(&[path.with_text(
                    store.text(path::file_name(self.str(path)).trim_end_matches(".cmake")),
                )]);
                self.open_commands = store.or(self.open_commands, self.now);
                return self.gap(
                    GapKind::Unread,
                    format!("`{}` is written by a program", store.show(path.text)),
                );
            }
            _ => {
                return self
                    .unread(format!("the content of `{}` is not known", store.show(path.text)));
            }
        };
        if !code.tree().errors.is_empty() {
            self.build.blind = store.or(self.build.blind, self.now);
            if let Some(transcript) = &mut self.transcript {
                transcript.error.get_or_insert_with(|| code.tree().errors[0].kind.to_string());
                self.halted = true;
            }
        }
        let text = |string: &str| Value::from(Item::new(store.text(string), Origin::NONE));
        let current = store.text("CMAKE_CURRENT_LIST_FILE");
        let parent = self.read_normal(current);
        let variables = vec![
            (
                store.text("CMAKE_PARENT_LIST_FILE"),
                if parent.defined.is_false() { text(self.str(path)) } else { parent },
            ),
            (current, text(self.str(path))),
            (store.text("CMAKE_CURRENT_LIST_DIR"), text(path::parent(self.str(path)))),
        ];
        self.with_variables(variables, |this| {
            this.as_file(|this| {
                this.in_vendored_code = vendored;
                this.run_all(&code);
            });
        });
    }

    /// Notes for editors which file an argument names.
    pub fn note_file(&mut self, name: Item, path: Text) {
        if let (Some(symbols), Some(step)) = (&mut self.symbols, self.store.last_step(name.origin))
            && self.recorded.insert((step.site, path), 1).is_none()
        {
            symbols.files.push((step.site, path));
        }
    }
}
