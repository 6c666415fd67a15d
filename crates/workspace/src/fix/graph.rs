//! Compares the target graphs before and after a batch of fixes, under every setting.
//!
//! A fix is meant to change what the commands that it edits give. Beyond that, no fix may take a
//! target from the build or from consumers, leave a flag that it moves short of where it was, or
//! lose what a link carried. A safe fix may take nothing at all from a build that works.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::Safety;
use cmakelint_model::{
    Cond, Input, Item, Model, Opaque, ProblemKind, Provenance, Subject, Target, Test, Translation,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::intent::Intent;
use super::judge::Objection;
use super::words::{Audience, LINKS, Use, Words};
use super::written::Author;

/// One target's words for one audience, in the properties that differ.
struct Difference<'a> {
    target: &'a str,
    audience: Audience,
    old: Words<'a>,
    new: Words<'a>,
}

/// Conditions are those of the new model.
struct Comparison<'a> {
    old: &'a Model,
    new: &'a Model,
    old_targets: Targets<'a>,
    new_targets: Targets<'a>,
    intent: &'a Intent<'a>,
    safety: Safety,
    translation: Translation<'a>,
    /// Where the project configured without an error before. Worked out on first use.
    worked: Option<Cond>,
    asked: FxHashSet<(Cond, Author)>,
    objections: Vec<Objection>,
}

type Targets<'a> = BTreeMap<String, Vec<&'a Target>>;

pub fn objections(old: &Model, new: &Model, intent: &Intent, safety: Safety) -> Vec<Objection> {
    let mut comparison = Comparison {
        old,
        new,
        old_targets: targets(old),
        new_targets: targets(new),
        intent,
        safety,
        translation: Translation::new(&old.store, &new.store),
        worked: None,
        asked: FxHashSet::default(),
        objections: Vec::new(),
    };
    comparison.compare_members();
    comparison.compare_consumers();
    let names: Vec<String> = comparison.old_targets.keys().cloned().collect();
    let differences: Vec<_> = names.iter().flat_map(|name| comparison.differences(name)).collect();
    let moved = moved(&differences);
    for difference in &differences {
        comparison.judge(difference, &moved);
    }
    comparison.objections
}

fn targets(model: &Model) -> Targets<'_> {
    let mut targets = Targets::new();
    let all = model.project.targets.iter();
    for target in all.filter(|target| !matches!(target.provenance, Provenance::Package(_))) {
        targets.entry(model.store.show(target.name).into()).or_default().push(target);
    }
    targets
}

/// Each target that is built and each member of an export set.
fn members(Model { store, project, .. }: &Model) -> BTreeMap<String, Vec<Item>> {
    let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut add = |what, item: Item| {
        members.entry(format!("{what} `{}`", store.show(item.text))).or_default().push(item);
    };
    for it in project.targets.iter().filter(|target| !target.is_imported()) {
        add("the target", Item { text: it.name, when: it.when, origin: it.origin });
    }
    for it in project.exports.iter().flat_map(|set| &set.members) {
        add("the export of", Item { text: it.target, when: it.when, origin: it.origin });
    }
    members
}

/// Where `find_package` gives each exported target without an error, by its name without namespace.
fn delivered(model: &Model) -> BTreeMap<&str, Item> {
    let (store, mut delivered) = (&model.store, BTreeMap::new());
    for package in &model.packages {
        let fails = store.logic.any(package.run.problems.iter().map(|problem| problem.when));
        let works = store.logic.all([model.installed[package.config].when, package.found, !fails]);
        let targets = package.run.targets.iter();
        for target in targets.filter(|it| matches!(it.provenance, Provenance::Exported(_))) {
            let name = store.str(target.name).rsplit(':').next().unwrap_or_default();
            let never = Item { text: target.name, when: Cond::FALSE, origin: target.origin };
            let Item { when, .. } = delivered.entry(name).or_insert(never);
            *when = store.or(*when, store.and(works, target.when));
        }
    }
    delivered
}

/// The words that one property gained and another lost.
fn moved<'d>(differences: &'d [Difference]) -> FxHashSet<&'d str> {
    fn only_in<'d>(this: &'d Words, other: &'d Words) -> impl Iterator<Item = (&'d str, &'d str)> {
        let uses =
            this.0.iter().flat_map(|(word, uses)| uses.iter().map(|it| (&**word, it.property)));
        uses.filter(|(word, property)| other.uses(word).iter().all(|it| it.property != *property))
    }
    let lost: FxHashMap<_, _> =
        differences.iter().flat_map(|it| only_in(&it.old, &it.new)).collect();
    let gained = differences.iter().flat_map(|it| only_in(&it.new, &it.old));
    let is_moved = |(word, to): &(&str, &str)| lost.get(word).is_some_and(|from| from != to);
    gained.filter(is_moved).map(|(word, _)| word).collect()
}

impl<'a> Comparison<'a> {
    fn compare_members(&mut self) {
        let (store, new) = (&self.new.store, members(self.new));
        for (member, old) in members(self.old) {
            let reason = format!("it would remove {member}");
            let Some(new) = new.get(&member) else {
                let culprit = old.iter().find_map(|&item| self.intent.author(self.old, item));
                self.objections.push(Objection { reason, culprit });
                continue;
            };
            if !self.translation.is_same(&old, new) {
                let old = store.logic.any(old.iter().map(|it| self.translation.condition(it.when)));
                let new = store.logic.any(new.iter().map(|item| item.when));
                self.object_if_safe(store.and(old, !new), || reason);
            }
        }
    }

    fn compare_consumers(&mut self) {
        let (store, new) = (&self.new.store, delivered(self.new));
        for (name, old) in delivered(self.old) {
            let new = new.get(name).map_or(Cond::FALSE, |item| item.when);
            let lost = store.and(self.translation.condition(old.when), !new);
            // A fix may well have the config demand a dependency, so consumers are taken to have all.
            let lost = self.at_defaults(lost, |Input { about, .. }| {
                !matches!(about.subject, Subject::Cache(_) | Subject::Toolchain(_))
            });
            let name = self.old.store.show(old.text);
            let culprit = self.intent.author_on_way(self.old, old.origin);
            self.object_if_working(lost, culprit, || {
                format!("`find_package` would no longer give `{name}`")
            });
        }
    }

    fn differences<'n>(&mut self, target: &'n str) -> Vec<Difference<'n>>
    where
        'a: 'n,
    {
        let (old, Some(new)) = (&self.old_targets[target], self.new_targets.get(target)) else {
            return Vec::new();
        };
        let (old_store, new_store) = (&self.old.store, &self.new.store);
        let names = |targets: &[&Target], model: &'a Model| {
            let properties = targets.iter().flat_map(|target| target.properties.iter());
            properties.map(|(name, _)| model.store.str(name)).collect::<BTreeSet<_>>()
        };
        let mut changed = &names(old, self.old) | &names(new, self.new);
        changed.retain(|name| {
            old.len() != new.len()
                || old.iter().zip(new).any(|(old, new)| {
                    !self
                        .translation
                        .is_same(old.property(old_store, name), new.property(new_store, name))
                })
        });
        let difference = |audience| Difference {
            target,
            audience,
            old: Words::of(self.old, old, audience, |name| changed.contains(name)),
            new: Words::of(self.new, new, audience, |name| changed.contains(name)),
        };
        if changed.is_empty() { Vec::new() } else { Audience::ALL.map(difference).into() }
    }

    fn judge(&mut self, difference: &Difference, moved: &FxHashSet<&str>) {
        let (store, who) = (&self.new.store, difference.audience.describe(difference.target));
        for (word, uses) in &difference.old.0 {
            let kept = difference.new.when(self.new, word);
            for usage in uses {
                let lost = store.and(self.translation.condition(usage.entry.when), !kept);
                if lost.is_false() {
                    continue;
                }
                let reason = || format!("{who} would lose `{word}`");
                match self.intent.author(self.old, usage.entry.item()) {
                    culprit if moved.contains(&**word) => self.object(lost, culprit, reason),
                    Some(author) if usage.property == LINKS => {
                        self.judge_cut_link(difference, word, *usage, lost, author);
                    }
                    Some(_) => {}
                    None => self.object_if_safe(lost, reason),
                }
            }
        }
        for word in difference.new.0.keys().filter(|word| moved.contains(word.as_str())) {
            let had = self.translation.condition(difference.old.when(self.old, word));
            let gained = store.and(difference.new.when(self.new, word), !had);
            self.object_if_safe(gained, || format!("{who} would gain `{word}`"));
        }
    }

    /// What came through a link must still come, where the link is `lost`.
    fn judge_cut_link(
        &mut self,
        at: &Difference,
        name: &str,
        link: Use,
        lost: Cond,
        author: usize,
    ) {
        let (old, new, audience) = (self.old, self.new, at.audience);
        // CMake refuses to export a link to a built target that is in no export set.
        let reached =
            |(target, _): (&Target, _)| audience != Audience::Consumers || target.is_imported();
        if !old.project.resolve(link.entry.text).any(reached) {
            return;
        }
        let carried = Words([(name.into(), vec![link])].into()).with_carried(old, audience);
        let is_unseen = |(word, uses): (&String, &Vec<Use>)| {
            let is_built = |usage: &Use| {
                new.project
                    .resolve(usage.entry.text)
                    .any(|(it, _)| !matches!(it.provenance, Provenance::Package(_)))
            };
            at.old.uses(word).is_empty()
                && carried.uses(word).is_empty()
                && uses.iter().any(|usage| usage.property == LINKS && !is_built(usage))
        };
        // A new link to a package's target may bring anything.
        if at.new.0.iter().any(is_unseen) {
            return;
        }
        let kept = Words::of(new, &self.new_targets[at.target], audience, |_| true);
        let kept = kept.with_carried(new, audience);
        for (word, uses) in &carried.0 {
            let is_warning =
                word.starts_with("-W") && !word.contains(',') || word.starts_with("/W");
            let is_helper = old
                .project
                .resolve(uses[0].entry.text)
                .any(|(it, _)| !it.compiles() && !matches!(it.provenance, Provenance::Package(_)));
            if is_warning || is_helper || word == name || self.intent.names(author, word) {
                continue;
            }
            let had = self.translation.condition(carried.when(old, word));
            let lost = new.store.logic.all([lost, had, !kept.when(new, word)]);
            let who = audience.describe(at.target);
            self.object(lost, Some(author), || {
                format!("{who} would lose `{word}`, which `{name}` carries")
            });
        }
    }

    /// Objects to a change that only a safe fix may not make.
    fn object_if_safe(&mut self, when: Cond, reason: impl FnOnce() -> String) {
        if self.safety == Safety::Safe {
            self.object_if_working(when, None, reason);
        }
    }

    /// Objects to a change in a build that worked.
    fn object_if_working(&mut self, when: Cond, culprit: Author, reason: impl FnOnce() -> String) {
        if when.is_false() {
            return;
        }
        let store = &self.new.store;
        let worked = *self.worked.get_or_insert_with(|| {
            let problems = self.old.project.problems.iter();
            let errors = problems.filter(|it| !matches!(it.kind, ProblemKind::Fatal(_)));
            !store.logic.any(errors.map(|error| self.translation.condition(error.when)))
        });
        // A fix that lets the user give a value is meant to change the builds that give one.
        let when = self.at_defaults(when, |Input { about: Opaque { subject, .. }, test }| {
            let is_switch = matches!(test, Test::True { .. });
            (!is_switch || matches!(subject, Subject::Environment(_)))
                && subject.variable().is_some_and(|name| self.intent.writes(store.str(name)))
        });
        self.object(store.and(when, worked), culprit, reason);
    }

    /// Where `when` holds with the inputs that `is_fixed` picks at their defaults.
    fn at_defaults(&self, when: Cond, is_fixed: impl Fn(Input) -> bool) -> Cond {
        let store = &self.new.store;
        let atoms = store.logic.support(when).into_iter();
        let fixed = atoms.filter(|&atom| store.input(atom).is_some_and(&is_fixed));
        store.and(when, store.logic.all(fixed.map(|atom| store.logic.at_default(atom))))
    }

    /// Objects if a setting that the project accepts has `when` for certain.
    fn object(&mut self, when: Cond, culprit: Author, reason: impl FnOnce() -> String) {
        let Model { store, solver, .. } = self.new;
        let is_blamed = self.objections.iter().any(|objection| objection.culprit == culprit);
        if when.is_false() || is_blamed || !self.asked.insert((when, culprit)) {
            return;
        }
        if let Some(setting) = solver.solve(&store.logic, when).setting() {
            let words: Vec<_> = store.changes(&setting).into_iter().map(|it| it.words).collect();
            let setting = if words.is_empty() { "" } else { " when " };
            let reason = format!("{}{setting}{}", reason(), words.join(" and "));
            self.objections.push(Objection { reason, culprit });
        }
    }
}
