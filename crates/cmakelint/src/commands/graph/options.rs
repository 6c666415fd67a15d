//! The project's options, with the packages, targets and downloads that each value brings.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_model::{
    Atom, CacheEntry, Cond, Input, Item, Model, Searcher, Setting, Store, Subject, Test, Text,
};
use serde::Serialize;

use super::data::Graph;

/// How many names of one sort the text shows.
const MAX_NAMES: usize = 5;
/// A longer cell does not widen its column.
const MAX_COLUMN: usize = 48;

#[derive(Serialize)]
pub struct Table {
    /// What the default settings need and make.
    defaults: Effects,
    options: BTreeMap<String, Row>,
}

#[derive(Default, Serialize)]
struct Row {
    default: String,
    help: String,
    /// Only the values that bring something.
    values: BTreeMap<String, Effects>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Sort {
    /// The other changes without which the value has no effect or is refused.
    Needs,
    Packages,
    OptionalPackages,
    PkgConfig,
    Downloads,
    Targets,
    /// Executables that are not installed, and custom targets.
    OtherTargets,
}

impl Sort {
    fn heading(self) -> &'static str {
        match self {
            Self::Needs => "needs",
            Self::Packages => "requires",
            Self::OptionalPackages => "looks for",
            Self::PkgConfig => "pkg-config",
            Self::Downloads => "downloads",
            Self::Targets => "targets",
            Self::OtherTargets => "also builds",
        }
    }
}

type Effects = BTreeMap<Sort, BTreeSet<String>>;
type Things = BTreeMap<(Sort, String), Cond>;

impl Table {
    pub fn new(model: &Model, graph: &Graph) -> Self {
        let store = &model.store;
        let things = things(model, graph);
        let mut options: BTreeMap<String, Row> = BTreeMap::new();
        for ((subject, value), chosen) in choices(store, &things) {
            let effects = brought(model, &things, &subject, chosen);
            if !effects.is_empty() {
                options.entry(subject).or_default().values.insert(value, effects);
            }
        }
        // The last wins here. In CMake it is the first that the default settings reach.
        let mut entries: Vec<_> =
            model.project.cache.iter().rev().filter(|entry| !entry.forced).collect();
        entries.sort_by_cached_key(|entry| store.logic.holds(entry.when, &Setting::default()));
        for entry in entries {
            let name = store.show(entry.name).into_owned();
            let is_own_switch = store.str(entry.kind) == "BOOL"
                && !store
                    .last_step(entry.origin)
                    .is_some_and(|step| store.file(step.site.file).vendored);
            if is_own_switch || options.contains_key(&name) {
                let values = options.remove(&name).unwrap_or_default().values;
                options.insert(name, Row { values, ..Row::new(store, entry) });
            }
        }
        let usual = model.solver.solve(&store.logic, Cond::TRUE).setting().unwrap_or_default();
        Self { defaults: select(&things, |when| store.logic.holds(when, &usual)), options }
    }

    pub fn lines(&self) -> Vec<String> {
        let mut rows = vec![["OPTION", "DEFAULT", "VALUE", "BRINGS"].map(String::from)];
        rows.extend(option_rows("(defaults)", "", [(&String::new(), &self.defaults)]));
        for (name, row) in &self.options {
            rows.extend(option_rows(name, &row.default, &row.values));
        }
        let [a, b, c] = [0, 1, 2].map(|column| {
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_COLUMN)
        });
        let line = |[name, default, value, brings]: &[String; 4]| {
            format!("{name:a$}  {default:b$}  {value:c$}  {brings}").trim_end().to_owned()
        };
        rows.iter().map(line).collect()
    }
}

/// A row for each sort of thing that a value brings. A name or value stands on its first only.
fn option_rows<'a>(
    name: &str,
    default: &str,
    values: impl IntoIterator<Item = (&'a String, &'a Effects)>,
) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    for (value, effects) in values {
        for (index, (sort, names)) in effects.iter().enumerate() {
            let value = if index == 0 { value } else { "" };
            rows.push(["", "", value, &summary(*sort, names)].map(String::from));
        }
    }
    rows.resize(rows.len().max(1), Default::default());
    [rows[0][0], rows[0][1]] = [name.into(), default.into()];
    rows
}

fn summary(sort: Sort, names: &BTreeSet<String>) -> String {
    let limit = match sort {
        Sort::Targets => MAX_NAMES,
        Sort::OtherTargets => 2,
        _ => usize::MAX,
    };
    let shown = names.iter().take(limit).map(String::as_str).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(limit) {
        0 => format!("{} {shown}", sort.heading()),
        more => format!("{} {shown} and {more} more", sort.heading()),
    }
}

/// Everything that an option can bring, with where it is there.
fn things(model: &Model, graph: &Graph) -> Things {
    let store = &model.store;
    let mut things = Things::new();
    let mut add = |sort, name: String, when| {
        let any = things.entry((sort, name)).or_insert(Cond::FALSE);
        *any = store.or(*any, when);
    };
    let show = |text: Text| store.show(text).into_owned();
    for search in &model.project.searches {
        if search.by == Searcher::PkgConfig {
            for module in &search.components {
                add(Sort::PkgConfig, show(module.text), store.and(search.when, module.when));
            }
        } else {
            let required = search.required.map_or(Cond::FALSE, |keyword| keyword.when);
            add(Sort::Packages, show(search.package), store.and(search.when, required));
            add(Sort::OptionalPackages, show(search.package), store.and(search.when, !required));
        }
    }
    for download in &model.project.downloads {
        add(Sort::Downloads, show(download.name), download.when);
    }
    for (name, node) in graph.targets.iter().filter(|(_, node)| !node.imported) {
        let sort = if node.is_product { Sort::Targets } else { Sort::OtherTargets };
        add(sort, name.clone(), node.exists);
    }
    things
}

impl Row {
    fn new(store: &Store, entry: &CacheEntry) -> Self {
        let is_usual = |item: &&Item| store.logic.holds(item.when, &Setting::default());
        let usual = entry.default.items().iter().filter(is_usual);
        let default: Vec<_> = usual.map(|item| store.show(item.text)).collect();
        Self {
            default: default.join(";"),
            help: store.show(entry.help).into_owned(),
            values: BTreeMap::new(),
        }
    }
}

/// Each name and value that something depends on, with where the user has chosen it.
fn choices(store: &Store, things: &Things) -> BTreeMap<(String, String), Cond> {
    let conditions: BTreeSet<Cond> = things.values().copied().collect();
    let atoms: BTreeSet<Atom> =
        conditions.into_iter().flat_map(|when| store.logic.support(when)).collect();
    let mut choices = BTreeMap::new();
    for Input { about, test } in atoms.into_iter().filter_map(|atom| store.input(atom)) {
        let (Subject::Cache(name) | Subject::Undeclared(name)) = about.subject else { continue };
        let values = match test {
            _ if !about.derivation.is_empty() => continue,
            Test::True { .. } => {
                let on = store.test(about, test);
                vec![("ON".to_owned(), on), ("OFF".to_owned(), !on)]
            }
            Test::Equals(_) => store
                .values_of(about)
                .into_iter()
                .map(|(value, when)| (store.show(value).into_owned(), when))
                .collect(),
            Test::Set | Test::Other { .. } => continue,
        };
        for (value, when) in values {
            // An option whose default varies has an atom for each default.
            let all = choices.entry((store.show(name).into_owned(), value)).or_insert(Cond::TRUE);
            *all = store.and(*all, when);
        }
    }
    choices
}

/// What the nearest setting with `chosen` has and the nearest without it lacks.
fn brought(model: &Model, things: &Things, option: &str, chosen: Cond) -> Effects {
    let store = &model.store;
    let nearest = |goal| model.solver.solve(&store.logic, goal).setting();
    let Some(without) = nearest(!chosen) else { return Effects::new() };
    let effects = |with: Setting, is_its_doing: &dyn Fn(Cond) -> bool| {
        let effects = select(things, |when| store.logic.holds(when, &with) && is_its_doing(when));
        (!effects.is_empty()).then_some((with, effects))
    };
    let alone = || effects(nearest(chosen)?, &|when| !store.logic.holds(when, &without));
    // An option that does nothing alone is shown with the nearest setting in which it matters.
    let in_company = || {
        let needs_it = |when: Cond| !when.is_false() && store.logic.implies(when, chosen);
        let settings = things.values().copied().filter(|&when| needs_it(when)).filter_map(nearest);
        effects(settings.min_by_key(|setting| setting.cost)?, &needs_it)
    };
    let Some((with, mut effects)) = alone().or_else(in_company) else { return Effects::new() };
    for change in store.changes(&with) {
        if change.subject.variable().is_some_and(|name| store.show(name) != option) {
            effects.entry(Sort::Needs).or_default().insert(change.flag);
        }
    }
    effects
}

fn select(things: &Things, wanted: impl Fn(Cond) -> bool) -> Effects {
    let mut effects = Effects::new();
    for ((sort, name), _) in things.iter().filter(|(_, when)| wanted(**when)) {
        effects.entry(*sort).or_default().insert(name.clone());
    }
    effects
}
