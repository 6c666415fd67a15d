//! The settings that a finding may rest on.

use cmakelint_model::{Cond, Input, Outcome, Setting, Subject, Test, Text};

use super::prefix;
use crate::Context;

const PREFIX: &str = "CMAKE_INSTALL_PREFIX";

/// `when`, but only where the options, the platform, what the producer finds and what a
/// consumer usually chooses bring it about. It asks the solver, and comes last: the result has the
/// right nearest setting, but need not leave out the settings that are further away.
pub fn plausible(cx: &Context, when: Cond) -> Cond {
    let when = as_shipped(cx, when);
    let Some(setting) = cx.nearest(when) else { return Cond::FALSE };
    if is_free(cx, &setting) { when } else { pinned(cx, when) }
}

fn is_free(cx: &Context, setting: &Setting) -> bool {
    setting.changes.iter().filter_map(|change| cx.store.input(change.0)).all(|input| {
        !is_pinned(cx, input)
            && !matches!((input.about.subject, input.test), (Subject::Cache(_), Test::Set))
    })
}

/// Whoever ships a package chooses where it goes, whatever default the project has for that.
fn as_shipped(cx: &Context, when: Cond) -> Cond {
    let is_prefix = |it: Input| {
        it.test == Test::Set
            && matches!(it.about.subject, Subject::Cache(name) if cx.store.str(name) == PREFIX)
    };
    let has_default = || {
        cx.store.existing("CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT").is_some()
            || cx.project.cache.iter().any(|entry| cx.store.str(entry.name) == PREFIX)
    };
    if when.is_constant() || !has_default() {
        return when;
    }
    cx.store
        .logic
        .substitute(when, &|atom| cx.store.input(atom).is_some_and(is_prefix).then_some(true))
}

pub fn is_plausible(cx: &Context, when: Cond) -> bool {
    let when = as_shipped(cx, when);
    let setting = cx.outcome(when).setting();
    setting.is_some_and(|it| is_free(cx, &it) || cx.possible(pinned(cx, when)))
}

/// The items whose conditions are plausible. Most are not, and one question rules out many.
pub fn plausible_ones<T>(cx: &Context, mut items: Vec<T>, when: impl Fn(&T) -> Cond) -> Vec<T> {
    let any = cx.store.logic.any(items.iter().map(&when));
    // The union may hold for certain where no single one does, but not the other way round.
    if items.len() > 2 && cx.model.solver.any(&cx.store.logic, any) == Outcome::Impossible {
        items.clear();
    }
    items.retain(|item| is_plausible(cx, when(item)));
    items
}

pub fn depends_on(cx: &Context, when: Cond, is_it: impl Fn(Subject) -> bool) -> bool {
    let mut inputs = cx.store.logic.inputs(when).filter_map(|atom| cx.store.input(atom));
    inputs.any(|input| is_it(input.about.subject))
}

/// Whether no finding may rest on a change of an input.
fn is_pinned(cx: &Context, Input { about, test }: Input) -> bool {
    match about.subject {
        Subject::Unknown(_) => false,
        Subject::Consumer(name) => !is_consumers_choice(cx.store.str(name)),
        Subject::Undeclared(name) if cx.store.str(name).starts_with("CMAKE_INSTALL_") => true,
        // An option may be tested before it is declared.
        Subject::Undeclared(name) => {
            !cx.project.cache.iter().any(|entry| entry.name == name && !entry.forced)
        }
        // Where files go is then not known.
        Subject::Cache(name) if test == Test::Set => cx.store.str(name).contains("INSTALL"),
        // An option that is made on some branch, on and without a word for users, holds a result.
        Subject::Cache(name) => {
            let mut entries = cx.project.cache.iter().filter(|entry| entry.name == name).peekable();
            test == Test::True { default: true }
                && entries.peek().is_some()
                && entries.all(|entry| entry.help.is_empty() && !entry.when.is_true())
        }
        Subject::Toolchain(_) => false,
        Subject::Machine(_) | Subject::PackageTarget(_) => true,
        Subject::PackageVariable { .. } if prefix::of(cx).is_some() => true,
        // The parts of a package are found along with it.
        Subject::PackageVariable { variable, .. } if cx.store.str(variable).ends_with("_FOUND") => {
            true
        }
        _ => !about.derivation.is_empty(),
    }
}

fn is_consumers_choice(name: &str) -> bool {
    name.starts_with("component ") || name == "BUILD_SHARED_LIBS"
}

fn pinned(cx: &Context, when: Cond) -> Cond {
    let (store, logic) = (cx.store, &cx.store.logic);
    let mut pins = Cond::TRUE;
    let inputs: Vec<_> =
        logic.support(when).into_iter().filter_map(|it| Some((it, store.input(it)?))).collect();
    for &(atom, input @ Input { about, test }) in &inputs {
        match (about.subject, test) {
            _ if is_pinned(cx, input) => pins = logic.and(pins, logic.at_default(atom)),
            // A choice among values is changed to another of them.
            (Subject::Cache(_), Test::Set) => {
                let is_free = |it: &(_, Input)| {
                    it.1.about == about && matches!(it.1.test, Test::Other { .. })
                };
                let values = store.values_of(about);
                if !values.is_empty() && !inputs.iter().any(is_free) {
                    let others =
                        values.into_iter().filter(|it| !is_default(cx, about.subject, it.0));
                    let chosen = logic.any(others.map(|it| it.1));
                    pins = logic.and(pins, logic.or(logic.at_default(atom), chosen));
                }
            }
            _ => {}
        }
    }
    logic.and(when, pins)
}

fn is_default(cx: &Context, subject: Subject, value: Text) -> bool {
    let mut entries = cx.project.cache.iter().filter(|entry| Subject::Cache(entry.name) == subject);
    entries
        .next()
        .is_some_and(|entry| matches!(entry.default.items(), [only] if only.text == value))
}
