//! Notes what makes CMake fail, and what could not be followed.

use cmakelint_model::{Cond, Gap, GapKind, Item, Origin, Problem, ProblemKind, Scope, Text};

use super::Machine;
use crate::limits;

impl Machine<'_> {
    pub fn problem(&mut self, when: Cond, origin: Origin, kind: ProblemKind) {
        let when = self.and_now(when);
        if when.is_false() {
            return;
        }
        if let Some(transcript) = &mut self.transcript {
            transcript.error.get_or_insert_with(|| format!("{kind:?}"));
            self.halted = true;
        }
        // A command in a wrapper runs very often. Where its condition is past exact reach, it is
        // mostly one that no setting satisfies.
        let is_stop = matches!(kind, ProblemKind::Fatal(_));
        let most = if is_stop || self.store.logic.is_exact(when) {
            limits::PROBLEMS
        } else {
            limits::DOUBTFUL_PROBLEMS
        };
        let count = self.problem_counts.entry(self.site).or_default();
        let repeats =
            self.build.problems.last().is_some_and(|last| {
                *count > 0 && last.when == when && last.kind == kind && is_stop
            });
        if *count < most && !repeats {
            *count += 1;
            self.build.problems.push(Problem { kind, when, origin });
        }
    }

    /// CMake refuses the current command's arguments.
    pub fn refuse(&mut self, reason: impl Into<String>) {
        // Code that was not read may have set the variables that the arguments come from.
        let is_lone = matches!(self.disk.scope, Scope::File { .. });
        self.problem(
            if is_lone { Cond::TRUE } else { !self.build.blind },
            self.here(),
            ProblemKind::Refused(reason.into()),
        );
    }

    pub fn too_few_arguments(&mut self) {
        self.refuse(format!("`{}()` is given too few arguments", self.store.str(self.command)));
    }

    pub fn fatal(&mut self, when: Cond, message: Text) {
        self.problem(when, self.here(), ProblemKind::Fatal(message));
    }

    pub fn gap(&mut self, kind: GapKind, message: String) {
        const RECENT: usize = 256;
        match self.gaps.iter_mut().rev().take(RECENT).find(|gap| gap.message == message) {
            Some(gap) => gap.when = self.store.or(gap.when, self.now),
            None => self.gaps.push(Gap { kind, message, when: self.now, origin: self.here() }),
        }
    }

    /// Code that could do anything was not read.
    pub fn unread(&mut self, message: String) {
        self.build.blind = self.store.or(self.build.blind, self.now);
        self.gap(GapKind::Unread, message);
    }

    /// A command that is not understood was given these words.
    pub fn mention(&mut self, args: &[Item]) {
        for arg in args {
            self.store.widen(&mut self.mentioned, arg.text, self.now);
        }
    }

    /// Where such a command was given this word.
    pub fn was_mentioned(&self, word: Text) -> Cond {
        self.mentioned.get(&word).map_or(Cond::FALSE, |&when| self.given(when))
    }

    /// The current command depends on more settings than are told apart.
    pub fn too_many_cases(&mut self) {
        let command = self.store.str(self.command);
        let message = format!("a `{command}()` has too many alternatives to follow");
        let shapes_package = ["add_", "include", "install", "find_", "configure_"]
            .iter()
            .any(|start| command.starts_with(start));
        if shapes_package { self.unread(message) } else { self.gap(GapKind::Unread, message) }
    }
}
