//! Which settings a finding may rest on, and how to ask the solver little about them.

use std::hash::Hash;

use cmakelint_knowledge::is_documented_variable;
use cmakelint_model::{Atom, BUILD_ROOT, Cond, Input, Origin, Setting, Subject, Test};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::package::settings::plausible;
use crate::rules::shared::code;
use crate::{Context, Report};

/// One mistake in more places than this is a habit, and its findings fold.
pub const MAX_SEPARATE: usize = 3;
/// Most candidates arise under no setting, and one question rules out this many causes.
const CAUSES_PER_QUESTION: usize = 24;
const COMMON_TOOLCHAINS: [&str; 7] =
    ["Linux", "Darwin", "Windows", "GNU", "Clang", "AppleClang", "MSVC"];

/// Reports findings with their causes, or as one if they are a habit.
pub fn report_all(cx: &mut Context, reports: Vec<(String, Report)>) {
    let causes: FxHashSet<&str> = reports.iter().map(|report| &*report.0).collect();
    let is_habit = causes.len() > MAX_SEPARATE;
    for (cause, report) in reports {
        cx.report(report.cause(if is_habit { String::new() } else { cause }));
    }
}

/// The candidates that share a cause which arises under some setting.
pub struct Arising<T> {
    /// Its nearest setting is the one to report.
    pub when: Cond,
    /// Those that hold under that setting. There is at least one.
    pub found: Vec<T>,
    /// Those that may hold under others.
    pub elsewhere: Vec<T>,
}

/// Groups candidates by their cause, and keeps the causes that arise within what `narrow` leaves.
pub fn arising<K: Eq + Hash, T>(
    cx: &Context,
    narrow: impl Fn(Cond) -> Cond,
    candidates: impl IntoIterator<Item = (K, Cond, T)>,
) -> Vec<Arising<T>> {
    sift(cx, &narrow, &narrow, candidates)
}

/// The same, for what the project's options bring about.
pub fn arising_by_options<K: Eq + Hash, T>(
    cx: &Context,
    candidates: impl IntoIterator<Item = (K, Cond, T)>,
) -> Vec<Arising<T>> {
    sift(cx, &|when| pinned(cx, when), &|when| by_options(cx, when), candidates)
}

/// `roughly` narrows a whole batch of causes, and leaves at least what `narrow` leaves of each.
fn sift<K: Eq + Hash, T>(
    cx: &Context,
    roughly: &dyn Fn(Cond) -> Cond,
    narrow: &dyn Fn(Cond) -> Cond,
    candidates: impl IntoIterator<Item = (K, Cond, T)>,
) -> Vec<Arising<T>> {
    let logic = &cx.store.logic;
    let (mut indices, mut causes) = (FxHashMap::default(), Vec::<(Cond, Vec<(Cond, T)>)>::new());
    for (cause, when, candidate) in candidates.into_iter().filter(|it| !it.1.is_false()) {
        let index = *indices.entry(cause).or_insert(causes.len());
        causes.resize_with(causes.len().max(index + 1), || (Cond::FALSE, Vec::new()));
        let (any, members) = &mut causes[index];
        if members.last().is_none_or(|last| last.0 != when) {
            *any = logic.or(*any, when);
        }
        members.push((when, candidate));
    }
    let mut found = Vec::new();
    let mut pending: Vec<_> = causes.chunks_mut(CAUSES_PER_QUESTION).rev().collect();
    while let Some(batch) = pending.pop() {
        if let [(any, members)] = batch {
            found.extend(nearest(cx, narrow, *any, std::mem::take(members)));
        } else if cx.possible(roughly(logic.any(batch.iter().map(|cause| cause.0)))) {
            pending.extend(batch.chunks_mut(batch.len().isqrt()).rev());
        }
    }
    found
}

fn nearest<T>(
    cx: &Context,
    narrow: &dyn Fn(Cond) -> Cond,
    any: Cond,
    members: Vec<(Cond, T)>,
) -> Option<Arising<T>> {
    let logic = &cx.store.logic;
    let when = narrow(any);
    let setting = cx.nearest(when)?;
    let mut known = FxHashMap::default();
    let mut is_sure =
        |own: Cond| own == any || *known.entry(own).or_insert_with(|| logic.surely(own, &setting));
    if !members.iter().any(|member| is_sure(member.0)) {
        // What is not known decides which of them holds there, so each needs its own question.
        let first = members.iter().find(|member| logic.holds(member.0, &setting))?.0;
        return nearest(cx, narrow, first, members);
    }
    let (found, elsewhere): (Vec<_>, Vec<_>) = members.into_iter().partition(|it| is_sure(it.0));
    let bare = |members: Vec<(Cond, T)>| members.into_iter().map(|member| member.1).collect();
    Some(Arising { when, found: bare(found), elsewhere: bare(elsewhere) })
}

/// The part of what is [`plausible`] that needs no more than the project's options and a common
/// toolchain. Like that, it asks the solver and comes last.
pub fn by_options(cx: &Context, when: Cond) -> Cond {
    plausible(cx, pinned(cx, when))
}

fn pinned(cx: &Context, when: Cond) -> Cond {
    let (store, logic) = (cx.store, &cx.store.logic);
    let inputs: Vec<(Atom, Input)> =
        logic.support(when).into_iter().filter_map(|it| Some((it, store.input(it)?))).collect();
    let pins = inputs.iter().map(|&(atom, Input { about, .. })| match about.subject {
        Subject::Cache(_) | Subject::Usage(_) | Subject::Unknown(_) => Cond::TRUE,
        Subject::Toolchain(_) => {
            let values = store.values_of(about.subject).into_iter();
            let common = values.filter(|value| COMMON_TOOLCHAINS.contains(&store.str(value.0)));
            match logic.any(common.map(|value| value.1)) {
                Cond::FALSE => logic.at_default(atom),
                common => common,
            }
        }
        _ => logic.at_default(atom),
    });
    let guesses: Vec<Atom> = inputs.iter().filter(|it| is_guess(cx, it.1)).map(|it| it.0).collect();
    let otherwise = match guesses.is_empty() {
        true => Cond::TRUE,
        false => logic.substitute(when, &|atom| guesses.contains(&atom).then_some(true)),
    };
    logic.all([when, otherwise, logic.all(pins), builds_a_library(cx, &inputs)])
}

/// Whether a test is only taken to fail: one of a found path, or for a file that a program writes.
fn is_guess(cx: &Context, Input { about, test }: Input) -> bool {
    matches!(test, Test::Other { default: false, .. })
        && match about.subject {
            Subject::Found(_) => true,
            Subject::Machine(path) => cx.store.str(path).starts_with(BUILD_ROOT),
            _ => false,
        }
}

/// Where twin options such as `ENABLE_SHARED` and `ENABLE_STATIC` are not both off.
fn builds_a_library(cx: &Context, inputs: &[(Atom, Input)]) -> Cond {
    let store = cx.store;
    let options = || {
        inputs.iter().filter_map(|&(_, Input { about, test })| match (about.subject, test) {
            (Subject::Cache(name), Test::True { .. }) => Some((store.str(name), about, test)),
            _ => None,
        })
    };
    let either = options().filter(|option| option.0.contains("SHARED")).filter_map(|shared| {
        let name = shared.0.replace("SHARED", "STATIC");
        let twin = options().find(|option| option.0 == name)?;
        Some(store.or(store.test(shared.1, shared.2), store.test(twin.1, twin.2)))
    });
    store.logic.all(either.filter(|&either| store.logic.holds(either, &Setting::default())))
}

/// `when`, as far as the values of the variables that a command uses are known for certain.
pub fn with_known_values(cx: &Context, when: Cond, origin: Origin) -> Cond {
    let (store, project) = (cx.store, cx.project);
    let Some(command) = code::storing(store, origin) else { return when };
    let text = command.syntax().span.text(command.file.source);
    if !text.contains("${") {
        return when;
    }
    // What variables hold with other toolchains is not modelled in full.
    let when = cx.with_defaults(when, |it| matches!(it, Subject::Toolchain(_)));
    let names = text.split("${").skip(1).filter_map(|rest| rest.split('}').next());
    names.filter(|name| !is_documented_variable(name)).fold(when, |when, name| {
        if code::assignment(cx, name).is_none() {
            store.and(when, !store.or(unseen_packages(cx), project.blind))
        } else if cx.possible(!project.blind) {
            store.and(when, !project.blind)
        } else {
            when
        }
    })
}

/// Where a package is searched for that may set any variable.
pub fn unseen_packages(cx: &Context) -> Cond {
    let unseen = cx.project.searches.iter().filter(|search| !search.is_transparent(cx.store));
    cx.store.logic.any(unseen.map(|search| search.when))
}
