//! Lists things that hold under conditions, briefly enough for a tooltip.

use cmakelint_model::{Cond, Item, Outcome};

use crate::prose::{code, text};
use crate::{Block, Inline, Location, View};

const MAX_ROWS: usize = 16;

/// One setting that meets a longer condition says more than the condition does.
const MAX_CONDITION_LENGTH: usize = 60;

pub struct Fact {
    pub words: Vec<Inline>,
    pub when: Cond,
    pub setter: Option<Location>,
}

impl View<'_> {
    pub(crate) fn fact(&self, label: &str, item: Item) -> Fact {
        let label = (!label.is_empty()).then(|| text(format!("{label} ")));
        let value =
            if item.text.is_empty() { text("empty") } else { code(self.store().show(item.text)) };
        Fact { words: label.into_iter().chain([value]).collect(), when: item.when, setter: None }
    }

    /// The facts that can hold where `care` does, if there are any.
    pub(crate) fn table(&self, facts: impl IntoIterator<Item = Fact>, care: Cond) -> Option<Block> {
        let row = |Fact { words, when, setter }| {
            let setter = setter.into_iter().flat_map(|at| [text(", set at "), Inline::Place(at)]);
            Some(words.into_iter().chain(self.condition(when, care)?).chain(setter).collect())
        };
        let mut facts = facts.into_iter().filter(|fact| fact.when != Cond::FALSE);
        let mut rows: Vec<_> = facts.by_ref().filter_map(row).take(MAX_ROWS).collect();
        match facts.count() {
            0 => {}
            more => rows.push(vec![text(format!("and {more} more"))]),
        }
        (!rows.is_empty()).then_some(Block::List(rows))
    }

    /// No words for what goes without saying where `care` holds, and `None` for what cannot be.
    pub(crate) fn condition(&self, when: Cond, care: Cond) -> Option<Vec<Inline>> {
        let store = self.store();
        let formula = match store.logic.given(when, care) {
            Cond::TRUE => return Some(Vec::new()),
            Cond::FALSE => return None,
            when => store.condition(when),
        };
        if formula.len() <= MAX_CONDITION_LENGTH && !formula.contains('<') {
            return Some(vec![text(" when "), code(formula)]);
        }
        let changes = match self.model.solver.solve(&store.logic, store.and(when, care)) {
            Outcome::Found(setting) => store.changes(&setting),
            Outcome::Undecided => return Some(vec![text(" under some settings")]),
            Outcome::Impossible => return None,
        };
        if changes.is_empty() {
            return Some(vec![text(" by default")]);
        }
        let flags: Vec<_> = changes.into_iter().map(|change| change.flag).collect();
        Some(vec![text(" e.g. with "), code(flags.join(", "))])
    }
}
