//! Evaluates a CMake project, and its consumers, under all settings at once.

mod code;
mod commands;
mod consumer;
mod disk;
mod language;
mod limits;
mod machine;
mod modules;
pub mod plain;
mod state;

use std::sync::atomic::AtomicBool;

use cmakelint_model::{
    BUILD_ROOT, Cond, Files, Gap, GapKind, Item, Model, Origin, Outcome, ProblemKind, Scope,
    Solver, Store, Subject, Symbols,
};

use rustc_hash::FxHashSet;

use crate::consumer::{Consumers, Producer};
use crate::disk::Disk;
use crate::machine::Machine;
use crate::state::toolchain;

/// The stack that [`evaluate`] needs to reach its limits on depth.
pub const STACK_SIZE: usize = 256 << 20;

pub struct Request<'a> {
    pub scope: Scope,
    /// Cache entries that are fixed, as by `-D`. A name may be `NAME:TYPE`.
    pub defines: &'a [(String, String)],
    /// Whether options that are not given take their defaults, on Linux with GCC.
    pub defaults: bool,
    /// Whether to record [`Model::symbols`].
    pub symbols: bool,
    /// Whether to run a consumer of each installed config, for [`Model::packages`].
    pub consumers: bool,
    /// Once it is set, the evaluation ends soon, and its result means nothing.
    pub cancel: Option<&'a AtomicBool>,
}

impl Request<'_> {
    /// All settings open, with consumers and without symbols.
    pub fn new(scope: Scope) -> Self {
        Self { scope, defines: &[], defaults: false, symbols: false, consumers: true, cancel: None }
    }
}

pub fn evaluate(request: &Request, files: &dyn Files) -> Model {
    limits::OPEN_ENTRIES
        .into_iter()
        .find_map(|open_entries| attempt(request, files, open_entries))
        .unwrap_or_else(|| Model::empty(request.scope.clone()))
}

/// `None` if the open cache entries are too entangled to follow.
fn attempt(request: &Request, files: &dyn Files, open_entries: usize) -> Option<Model> {
    let store = Store::default();
    let disk = Disk::new(&request.scope, &store, files);
    let impossible = toolchain::declare(&store, request.defines, request.defaults);
    let mut machine = Machine::new(&store, &disk, request, Cond::TRUE);
    machine.symbols = request.symbols.then(Symbols::default);
    machine.open_entries = open_entries;
    machine.configure();
    if machine.halted && machine.is_entangled() {
        return None;
    }
    if let Some(first) = machine.build.cache.get(open_entries) {
        let message = format!(
            "the options depend on each other too much to follow all: from `{}` on, they keep their defaults unless given with -D",
            store.show(first.name)
        );
        machine.gaps.push(Gap {
            kind: GapKind::Unread,
            message,
            when: Cond::TRUE,
            origin: first.origin,
        });
    }
    let overruled = machine.overruled_decisions();
    let project = machine.finish();
    let Machine { mut gaps, symbols, mut commands, .. } = machine;

    let stops: Vec<_> = project.rejections().collect();
    let rejected = stops.iter().map(|stop| stop.when).chain([impossible]).chain(overruled);
    let (solver, ignored) = Solver::new(&store.logic, rejected.collect());
    for stop in ignored.into_iter().filter_map(|index| stops.get(index)) {
        if let ProblemKind::Fatal(message) = stop.kind {
            let said: Vec<_> =
                store.show(message).split_whitespace().take(24).map(str::to_owned).collect();
            let message = format!("the project stops under every setting: {}", said.join(" "));
            gaps.push(Gap {
                kind: GapKind::AlwaysFails,
                message,
                when: Cond::TRUE,
                origin: stop.origin,
            });
        }
    }

    let installed = consumer::installed_files(&store, &disk, &project);
    let mut packages = Vec::new();
    if request.consumers && !matches!(request.scope, Scope::File { .. }) {
        let producer = &Producer::new(&store, &request.scope, &project, &installed);
        let mut consumers =
            Consumers { store: &store, disk: &disk, request, producer, gaps, commands };
        packages = consumers.run();
        (gaps, commands) = (consumers.gaps, consumers.commands);
    }
    let gaps = real_gaps(&store, &solver, gaps);
    let touched = disk.into_touched();
    Some(Model {
        store,
        scope: request.scope.clone(),
        project,
        installed,
        packages,
        solver,
        gaps,
        symbols,
        touched,
        commands,
    })
}

/// The gaps, each once, without those on branches that no accepted setting takes.
fn real_gaps(store: &Store, solver: &Solver, mut gaps: Vec<Gap>) -> Vec<Gap> {
    const MAX_JUDGED: usize = 64;
    let is_unknown = |atom| {
        store.input(atom).is_some_and(|input| matches!(input.about.subject, Subject::Unknown(_)))
    };
    let is_never_met = |when| {
        solver.any(&store.logic, when) == Outcome::Impossible
            && !store.logic.support(when).into_iter().any(is_unknown)
    };
    let (mut said, mut judged) = (FxHashSet::default(), 0..MAX_JUDGED);
    gaps.retain(|gap| {
        let is_void =
            gap.kind == GapKind::Unread && judged.next().is_some() && is_never_met(gap.when);
        !is_void && said.insert(gap.message.clone())
    });
    gaps
}

/// What `cmake -P` would print with `message`, up to the first error.
#[derive(Debug, Default)]
pub struct Transcript {
    /// Without the `-- ` of status messages.
    pub messages: Vec<String>,
    pub error: Option<String>,
}

/// Runs the file of a [`Scope::File`] as `cmake -P` would, with nothing left open.
pub fn run_script(request: &Request, files: &dyn Files) -> Transcript {
    let store = Store::default();
    let request = Request { scope: request.scope.clone(), defaults: true, ..*request };
    let disk = Disk::new(&request.scope, &store, files);
    toolchain::declare(&store, request.defines, true);
    let mut machine = Machine::new(&store, &disk, &request, Cond::TRUE);
    machine.transcript = Some(Transcript::default());
    machine.configure();
    machine.transcript.unwrap_or_default()
}

impl Machine<'_> {
    /// Runs the project's top file, or the lone one.
    fn configure(&mut self) {
        let scope = &self.request.scope;
        let file = match scope {
            Scope::Project { directory, .. } => scope.model_path(&directory.join("CMakeLists.txt")),
            Scope::File { file, .. } => scope.model_path(file),
            Scope::Prefix(_) => return,
        };
        if matches!(scope, Scope::File { .. }) && self.transcript.is_none() {
            self.build.blind = Cond::TRUE;
        }
        let plain = |text: &str| Item::new(self.store.text(text), Origin::NONE);
        for (name, value) in self.request.defines {
            let name = name.split_once(':').map_or(name.as_str(), |(name, _)| name);
            let value = code::without_holes(value.into());
            let paths: Vec<String> =
                value.split(';').map(|part| scope.model_path(part.as_ref())).collect();
            self.write_cache(plain(name), self.plain_value(&paths.join(";")));
        }
        let (path, source) = (plain(&file), self.text(plain::path::parent(&file)));
        self.in_directory(source, self.text(BUILD_ROOT), |this| {
            this.run_file(path, commands::Located::Disk(path.text))
        });
    }
}

