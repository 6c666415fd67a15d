//! The tests that fixes write around code in a config's template.

use cmakelint_edit::snippets::{Place, Speller};
use cmakelint_model::{Cond, Input, Setting, Subject, Test};

use super::consumer::Consumer;
use crate::Context;

/// A test of more inputs would not be read.
const MAX_ATOMS: usize = 6;
const MAX_SWITCHES: usize = 3;
/// How many switches are put to the solver for one test.
const MAX_ASKED: usize = 12;

/// Where `when` holds for some consumer or use: what is left is the producer's doing.
pub fn for_producer(cx: &Context, when: Cond) -> Cond {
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
/// `package` is the dependency that the code is about, if there is one.
pub fn guard<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    package: &str,
    when: Cond,
    care: Cond,
) -> Guard {
    let switched = by_switches(cx, consumer, package, when, care);
    match switched {
        Some(guard) if guard.exact => guard,
        _ => {
            let given = by_inputs(cx, when, care);
            switched.filter(|_| !given.exact).unwrap_or(given)
        }
    }
}

/// A variable of the producer's, or its negation, and where that holds.
struct Literal<'a> {
    name: &'a str,
    is_on: bool,
    when: Cond,
}

/// A test of the variables that are on, or off, wherever `when` holds.
fn by_switches<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    package: &str,
    when: Cond,
    care: Cond,
) -> Option<Guard> {
    let (store, logic) = (cx.store, &cx.store.logic);
    let needed = store.and(when, care);
    let setting = cx.nearest(needed)?;
    let own_result = format!("{package}_FOUND");
    let switches = &consumer.configured(cx).first()?.template.switches;
    let literals = switches.iter().map(|&(name, on)| {
        let is_on = logic.holds(on, &setting);
        Literal { name: store.str(name), is_on, when: on.equals(is_on) }
    });
    let mut asked = 0..MAX_ASKED;
    let mut is_necessary = |it: &Literal| {
        let is_likely = it.name == own_result
            || it.name.contains("SHARED")
            || it.name.contains("STATIC")
            || !logic.holds(it.when, &Setting::default());
        logic.implies(needed, it.when)
            || is_likely && asked.next().is_some() && !cx.possible(store.and(needed, !it.when))
    };
    let mut literals: Vec<Literal> = literals.filter(|it| is_necessary(it)).collect();
    // The last ones stay. Options read better than the results of searches, which come first, and
    // best of all the options that a user turns to get here.
    let changed = setting.changes.iter().filter_map(|change| store.input(change.0));
    let changed: Vec<Subject> = changed.map(|it| it.about.subject).collect();
    literals.sort_by_key(|it| changed.contains(&Subject::Cache(store.text(it.name))));
    let mut at = 0;
    while at < literals.len() {
        let literal = literals.remove(at);
        let others = logic.all(literals.iter().map(|it| it.when));
        if cx.possible(logic.all([care, others, !literal.when])) {
            literals.insert(at, literal);
            at += 1;
        }
    }
    let holds = logic.all(literals.iter().map(|it| it.when));
    let spell = |it: &Literal| format!("{}\"@{}@\"", if it.is_on { "" } else { "NOT " }, it.name);
    let test = literals.iter().map(spell).collect::<Vec<_>>().join(" AND ");
    (1..=MAX_SWITCHES)
        .contains(&literals.len())
        .then(|| Guard { test: Some(test), exact: !cx.possible(logic.all([care, holds, !when])) })
}

/// A test of the inputs that `when` depends on, if their variables still have what was given.
fn by_inputs(cx: &Context, when: Cond, care: Cond) -> Guard {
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
