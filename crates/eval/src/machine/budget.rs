//! Counts a run's work, and ends it at the limits.

use std::sync::atomic::Ordering;

use cmakelint_model::{Build, Cond, Gap, GapKind, Installed, Store, Text};
use rustc_hash::FxHashMap;

use super::Machine;
use crate::limits;

pub struct Meter {
    /// The count of steps at which the limits are looked at again.
    next_check: usize,
    /// What the store held before this run.
    earlier_nodes: usize,
    earlier_work: usize,
}

impl Meter {
    pub fn new(store: &Store) -> Self {
        Self {
            next_check: 0,
            earlier_nodes: store.logic.node_count(),
            earlier_work: store.logic.work(),
        }
    }
}

impl Machine<'_> {
    /// Whether the options depend on each other so much that fewer of them should be left open.
    pub fn is_entangled(&self) -> bool {
        let nodes = self.nodes();
        let can_retry = self.is_consumer() || self.open_entries > 0;
        nodes > limits::ENTANGLED_NODES && nodes > 2 * self.commands && can_retry
    }

    /// How many nodes of conditions this run has made.
    fn nodes(&self) -> usize {
        self.store.logic.node_count() - self.meter.earlier_nodes
    }

    /// Whether the run may go on.
    #[inline]
    pub fn running(&mut self) -> bool {
        if self.steps >= self.meter.next_check {
            self.check_limits();
        }
        !(self.halted || self.unwinding || self.now.is_false())
    }

    fn check_limits(&mut self) {
        const STEPS_BETWEEN_CHECKS: usize = 32;
        self.meter.next_check = self.steps + STEPS_BETWEEN_CHECKS;
        let work = self.store.logic.work() - self.meter.earlier_work;
        if self.steps + work / limits::OPERATIONS_PER_STEP + self.steps_of_memory() > limits::STEPS
            && !self.halted
        {
            self.limit(format!(
                "the analysis passes the limit of {} million steps",
                limits::STEPS / 1_000_000
            ));
            self.halted = true;
        }
        self.halted |= self.is_entangled();
        self.halted |= self.request.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed));
    }

    /// What the model's size counts for.
    fn steps_of_memory(&self) -> usize {
        let Build { targets, installs, cache, generated, directories, loaded, .. } = &self.build;
        let facts = targets.len() + installs.len() + cache.len() + generated.len();
        limits::STEPS_PER_NODE * self.nodes()
            + limits::STEPS_PER_FACT * facts
            + limits::STEPS_PER_FILE * (directories.len() + loaded.len())
            + self.store.size() / (2 * limits::BYTES_PER_STEP)
    }

    /// Interns text that the project computed, within the limits.
    pub fn computed(&mut self, string: &str) -> Text {
        self.steps += 1 + string.len() / limits::BYTES_PER_STEP;
        if string.len() > limits::TEXT_BYTES {
            self.too_large();
            return self.store.unknown();
        }
        self.text(string)
    }

    pub fn limit(&mut self, message: String) {
        self.build.blind = self.store.or(self.build.blind, self.now);
        if let Some(transcript) = &mut self.transcript {
            transcript.error.get_or_insert_with(|| message.clone());
        }
        self.gap(GapKind::Limit, message);
    }

    /// A limit that running on would only meet again: the loops and calls that led here end.
    pub fn abandon(&mut self, message: String) {
        self.limit(message);
        self.unwinding = true;
    }

    pub fn too_large(&mut self) {
        self.abandon(format!(
            "a value is larger than the limit of {} MiB",
            limits::TEXT_BYTES >> 20
        ));
    }

    /// Rules read a target's properties for each of its exports, which multiplies their work.
    pub fn limit_exports(&mut self) {
        let mut rules: FxHashMap<Text, usize> = FxHashMap::default();
        for install in &self.build.installs {
            if let Installed::Export { set, .. } = install.what {
                *rules.entry(set).or_default() += 1;
            }
        }
        let (mut sets, mut sizes) = (std::mem::take(&mut self.build.exports), FxHashMap::default());
        let (mut repeated, mut first) = (0, None);
        for set in &mut sets {
            let times = rules.get(&set.name).map_or(1, |&count| count);
            set.members.retain(|member| {
                let repeats = times - usize::from(!sizes.contains_key(&member.target));
                let size = sizes.entry(member.target).or_insert_with(|| {
                    let targets = self.build.resolve(member.target).map(|it| it.0);
                    let values = targets.flat_map(|it| it.properties.iter());
                    values.map(|(_, value)| value.items().len()).sum::<usize>()
                });
                repeated += repeats * (1 + *size + member.includes.len());
                let fits = repeats == 0 || repeated <= limits::REEXPORTED_ITEMS;
                first = first.or((!fits).then_some(member.origin));
                fits
            });
        }
        self.build.exports = sets;
        if let Some(origin) = first {
            let message = format!(
                "targets are exported again and again, past the limit of {} items",
                limits::REEXPORTED_ITEMS
            );
            self.build.blind = Cond::TRUE;
            self.gaps.push(Gap { kind: GapKind::Limit, message, when: Cond::TRUE, origin });
        }
    }

    pub fn too_many_items(&mut self) {
        self.abandon(format!("a list is longer than the limit of {} items", limits::ITEMS));
    }
}
