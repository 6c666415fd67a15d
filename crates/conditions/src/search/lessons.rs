//! What the search learns from its conflicts: clauses that hold for every question.

use super::{Claim, Reason, Search};

/// Lessons apply to the variables that so many of the latest questions met. Else each common input
/// would set off every lesson of the analysis.
const RECENT_QUESTIONS: u32 = 8;

impl Search {
    /// Visits the lessons that wait on a claim that has failed.
    pub(super) fn apply_lessons(&mut self, failed: Claim) -> Result<(), ()> {
        let mut lessons = std::mem::take(&mut self.waiting[failed.index()].lessons);
        self.steps += lessons.len() / 4;
        let mut result = Ok(());
        lessons.retain_mut(|&mut (lesson, ref mut other)| {
            if result.is_err() || self.holds[other.index()] {
                return true;
            }
            let clause = &mut self.literals[self.lessons[lesson as usize].clone()];
            if clause[0] == failed {
                clause.swap(0, 1);
            }
            let first = clause[0];
            *other = first;
            if self.holds[first.index()] {
                return true;
            }
            if let Some(at) = (2..clause.len()).find(|&at| !self.holds[(!clause[at]).index()]) {
                clause.swap(1, at);
                self.waiting[clause[1].index()].lessons.push((lesson, first));
                return false;
            }
            if self.holds[(!first).index()] {
                self.conflict.clear();
                self.conflict.extend(clause.iter().map(|&claim| !claim));
                result = Err(());
            } else if self.variables[first.variable()].question + RECENT_QUESTIONS > self.question {
                self.assign(first, Reason::Lesson(lesson));
            }
            true
        });
        self.waiting[failed.index()].lessons = lessons;
        result
    }

    /// Traces the conflict back to one claim of its last level, and learns that this cannot hold
    /// together with the earlier ones.
    pub(super) fn learn(&mut self) {
        let mut causes = std::mem::take(&mut self.conflict);
        let level_of = |this: &Self, claim: Claim| this.variables[claim.variable()].level;
        let level = causes.iter().map(|&claim| level_of(self, claim)).max().unwrap_or(0);
        let start = self.literals.len();
        self.literals.push(Claim::FALSE);
        let (mut open, mut index) = (0, self.trail.len());
        let culprit = loop {
            for claim in causes.drain(..) {
                let variable = &mut self.variables[claim.variable()];
                if variable.level > 0 && !std::mem::replace(&mut variable.seen, true) {
                    self.promotions += 1;
                    variable.rank = u32::MAX / 2 + self.promotions;
                    variable.question = self.question;
                    match variable.level == level {
                        true => open += 1,
                        false => self.literals.push(!claim),
                    }
                }
            }
            index -= 1;
            let claim = self.trail[index];
            let variable = &mut self.variables[claim.variable()];
            if !std::mem::take(&mut variable.seen) {
                continue;
            }
            open -= 1;
            match variable.reason {
                Reason::Claims(first, second) if open > 0 => causes.extend([first, second]),
                Reason::Lesson(lesson) if open > 0 => {
                    let others = &self.literals[self.lessons[lesson as usize].clone()][1..];
                    causes.extend(others.iter().map(|&other| !other));
                }
                _ => break claim,
            }
        };
        self.conflict = causes;
        self.literals[start] = !culprit;
        let earlier = start + 1..self.literals.len();
        for at in earlier.clone() {
            self.variables[self.literals[at].variable()].seen = false;
        }
        let Some(latest) = earlier.max_by_key(|&at| level_of(self, self.literals[at])) else {
            self.literals.pop();
            self.backtrack(0);
            return self.assign(!culprit, Reason::Decision);
        };
        self.literals.swap(start + 1, latest);
        let (lesson, second) = (self.lessons.len() as u32, self.literals[start + 1]);
        self.lessons.push(start..self.literals.len());
        for (claim, other) in [(!culprit, second), (second, !culprit)] {
            self.waiting[claim.index()].lessons.push((lesson, other));
        }
        self.backtrack(level_of(self, second) as usize);
        self.assign(!culprit, Reason::Lesson(lesson));
    }
}
