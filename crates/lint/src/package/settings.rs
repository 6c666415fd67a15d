//! The settings that a finding may rest on, and the guards that fixes write for them.

use cmakelint_edit::snippets::{Place, Speller};
use cmakelint_model::{Cond, Input, Outcome, Subject, Test, Text};

use super::prefix;
use crate::Context;

/// `when`, but only where the options, the platform, what the producer finds and the components
/// that a consumer asks for bring it about. It asks the solver, and comes last: the result has the
/// right nearest setting, but need not leave out the settings that are further away.
pub fn plausible(cx: &Context, when: Cond) -> Cond {
    let Some(setting) = cx.nearest(when) else { return Cond::FALSE };
    let is_free = |input: Input| {
        !is_pinned(cx, input)
            && !matches!((input.about.subject, input.test), (Subject::Cache(_), Test::Set))
    };
    match setting.changes.iter().filter_map(|change| cx.store.input(change.0)).all(is_free) {
        true => when,
        false => pinned(cx, when),
    }
}

pub fn is_plausible(cx: &Context, when: Cond) -> bool {
    cx.possible(plausible(cx, when))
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

/// Whether no finding may rest on a change of an input.
fn is_pinned(cx: &Context, Input { about, .. }: Input) -> bool {
    match about.subject {
        Subject::Unknown(_) => false,
        Subject::Consumer(name) => !cx.store.str(name).starts_with("component "),
        Subject::Cache(_) | Subject::Toolchain(_) => false,
        Subject::Undeclared(_) | Subject::Machine(_) | Subject::PackageTarget(_) => true,
        Subject::PackageVariable { .. } if prefix::of(cx).is_some() => true,
        _ => !about.derivation.is_empty(),
    }
}

fn pinned(cx: &Context, when: Cond) -> Cond {
    let (store, logic) = (cx.store, &cx.store.logic);
    let (mut pins, mut prefix) = (Cond::TRUE, None);
    let inputs: Vec<_> =
        logic.support(when).into_iter().filter_map(|it| Some((it, store.input(it)?))).collect();
    for &(atom, input @ Input { about, test }) in &inputs {
        match (about.subject, test) {
            // Whoever ships a package chooses where it goes.
            (Subject::Cache(name), Test::Set) if store.str(name) == "CMAKE_INSTALL_PREFIX" => {
                prefix = Some(atom);
            }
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
            _ if is_pinned(cx, input) => pins = logic.and(pins, logic.at_default(atom)),
            _ => {}
        }
    }
    let shipped = |prefix| logic.substitute(when, &|atom| (atom == prefix).then_some(true));
    logic.and(prefix.map_or(when, shipped), pins)
}

fn is_default(cx: &Context, subject: Subject, value: Text) -> bool {
    let mut entries = cx.project.cache.iter().filter(|entry| Subject::Cache(entry.name) == subject);
    entries
        .next()
        .is_some_and(|entry| matches!(entry.default.items(), [only] if only.text == value))
}

/// Where `when` holds for some consumer or use: what is left is the producer's doing.
fn for_producer(cx: &Context, when: Cond) -> Cond {
    cx.store.logic.exists(when, &|atom| {
        cx.store.input(atom).is_some_and(|input| {
            matches!(input.about.subject, Subject::Consumer(_) | Subject::Usage(_))
        })
    })
}

pub fn speller<'a>(cx: &Context<'a>, place: Place) -> Speller<'a> {
    Speller { store: cx.store, build: cx.project, place }
}

/// A test for a template.
pub struct Guard {
    /// `None` if it always holds.
    pub test: Option<String>,
    /// If false, it also holds in settings that it need not.
    pub exact: bool,
}

/// The simplest test that holds where `when` does, for code that runs where `care` holds.
pub fn guard(cx: &Context, when: Cond, care: Cond) -> Guard {
    /// A test of more inputs would not be read.
    const MAX_ATOMS: usize = 6;
    let (store, logic) = (cx.store, &cx.store.logic);
    let care = if logic.is_exact(care) { for_producer(cx, care) } else { Cond::TRUE };
    let mut when = logic.given(when, care);
    let is_exact = logic.is_exact(when);
    if is_exact {
        when = for_producer(cx, when);
    }
    let atoms = logic.support(when);
    let spell = |when: Cond| match when {
        Cond::TRUE => Some(None),
        _ => speller(cx, Place::Template).guard(when).map(Some),
    };
    if is_exact && atoms.len() <= MAX_ATOMS {
        // What the project rejects need not be told apart.
        for &atom in atoms.iter().rev() {
            let wider = logic.exists(when, &|other| other == atom);
            if !cx.possible(logic.all([wider, !when, care])) {
                when = wider;
            }
        }
        if let Some(test) = spell(when) {
            return Guard { test, exact: true };
        }
    }
    let is_option = |atom| {
        matches!(store.input(atom), Some(Input { about, test: Test::True { .. } })
            if matches!(about.subject, Subject::Cache(_)))
    };
    let wider = if is_exact && atoms.iter().filter(|&&atom| is_option(atom)).count() <= MAX_ATOMS {
        logic.exists(when, &|atom| !is_option(atom))
    } else {
        let defaults =
            atoms.iter().filter(|&&atom| is_option(atom)).map(|&it| logic.at_default(it));
        let literals = defaults.flat_map(|default| [default, !default]);
        logic.all(literals.filter(|&literal| logic.implies(when, literal)))
    };
    Guard { test: spell(wider).flatten(), exact: false }
}
