//! One analysis: the run over the project, the settings that it accepts, and its consumers.

use cmakelint_model::{
    BUILD_ROOT, Build, Cond, Files, Gap, GapKind, Item, Model, Origin, Outcome, ProblemKind, Scope,
    Solver, Store, Symbols, path,
};
use rustc_hash::FxHashSet;

use crate::commands::Located;
use crate::consumer::{self, Consumers, Producer};
use crate::disk::Disk;
use crate::machine::Machine;
use crate::state::toolchain;
use crate::{Request, code, limits};

pub fn evaluate(request: &Request, files: &dyn Files) -> Model {
    let mut declared = None;
    for open_entries in limits::OPEN_ENTRIES {
        // A bound that leaves open all that led to the failure would only fail again.
        if declared.is_none_or(|declared| open_entries < declared) || open_entries == 0 {
            match attempt(request, files, open_entries) {
                Ok(model) => return model,
                Err(count) => declared = Some(count),
            }
        }
    }
    Model::empty(request.scope.clone())
}

/// If the open cache entries are too entangled to follow, the error is how many were declared.
fn attempt(request: &Request, files: &dyn Files, open_entries: usize) -> Result<Model, usize> {
    let store = Store::default();
    let disk = Disk::new(&request.scope, &store, files);
    let impossible = toolchain::declare(&store, request.defines, request.defaults);
    let mut machine = Machine::new(&store, &disk, request, Cond::TRUE);
    machine.symbols = request.symbols.then(Symbols::default);
    machine.open_entries = open_entries;
    machine.configure();
    if machine.halted && machine.is_entangled() {
        return Err(machine.build.cache.len());
    }
    machine.limit_exports();
    let excluded = [impossible].into_iter().chain(machine.overruled_decisions()).collect();
    let project = machine.finish();
    let Machine { mut gaps, symbols, mut commands, .. } = machine;
    gaps.extend(pinned_options(&store, &project, open_entries));
    let solver = accepted_settings(&store, &project, excluded, &mut gaps);

    let installed = consumer::installed_files(&store, &disk, &project);
    let mut packages = Vec::new();
    if request.consumers && !matches!(request.scope, Scope::File { .. }) {
        let producer = &Producer::new(&store, &request.scope, &project, &installed);
        let mut consumers =
            Consumers { store: &store, disk: &disk, request, producer, gaps, commands, steps: 0 };
        packages = consumers.run();
        (gaps, commands) = (consumers.gaps, consumers.commands);
    }
    let (scope, gaps) = (request.scope.clone(), real_gaps(&store, &solver, gaps));
    let touched = disk.into_touched();
    Ok(Model {
        store,
        scope,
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

fn pinned_options(store: &Store, project: &Build, open_entries: usize) -> Option<Gap> {
    let (which, origin) = match open_entries {
        0 => ("they".into(), Origin::NONE),
        _ => {
            let first = project.cache.get(open_entries)?;
            (format!("from `{}` on, they", store.show(first.name)), first.origin)
        }
    };
    let message = format!(
        "the options depend on each other too much to follow all: {which} keep their defaults unless given with -D"
    );
    Some(Gap { kind: GapKind::Unread, message, when: Cond::TRUE, origin })
}

/// A stop that no setting gets past rejects nothing, and becomes a gap.
fn accepted_settings(
    store: &Store,
    project: &Build,
    excluded: Vec<Cond>,
    gaps: &mut Vec<Gap>,
) -> Solver {
    const MAX_WORDS: usize = 24;
    let stops: Vec<_> = project.rejections().collect();
    let rejected = stops.iter().map(|stop| store.beyond_wrong_guesses(stop.when)).chain(excluded);
    let (solver, ignored) = Solver::new(&store.logic, rejected.collect());
    for stop in ignored.into_iter().filter_map(|index| stops.get(index)) {
        if let ProblemKind::Fatal(message) = stop.kind {
            let message = store.show(message);
            let said: Vec<_> = message.split_whitespace().take(MAX_WORDS).collect();
            let what = if project.blind.is_false() { "the project" } else { "what could be read" };
            let message = format!("{what} stops under every setting: {}", said.join(" "));
            gaps.push(Gap {
                kind: GapKind::AlwaysFails,
                message,
                when: Cond::TRUE,
                origin: stop.origin,
            });
        }
    }
    solver
}

/// The gaps, each once, without those on branches that no accepted setting takes.
fn real_gaps(store: &Store, solver: &Solver, mut gaps: Vec<Gap>) -> Vec<Gap> {
    const MAX_JUDGED: usize = 64;
    let is_never_met = |when| {
        !store.logic.has_unknown(when) && solver.any(&store.logic, when) == Outcome::Impossible
    };
    let (mut said, mut judged) = (FxHashSet::default(), 0..MAX_JUDGED);
    gaps.retain(|gap| {
        let is_void =
            gap.kind == GapKind::Unread && judged.next().is_some() && is_never_met(gap.when);
        !is_void && said.insert(gap.message.clone())
    });
    gaps
}

impl Machine<'_> {
    /// Runs the project's top file, or the lone one.
    pub(crate) fn configure(&mut self) {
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
        let (path, source) = (plain(&file), self.text(path::parent(&file)));
        self.in_directory(source, self.text(BUILD_ROOT), |this| {
            this.run_file(path, Located::Disk(path.text))
        });
    }
}
