//! Runs a program over a text, by backtracking.
//!
//! A search that takes long starts to note the forks that it has tried, and tries none twice. From
//! then on its work is linear in the text.

use std::ops::{Range, RangeInclusive};

use super::Regex;
use super::compile::{MAX_GROUPS, Program, Step, is_continuation};

/// How much of a run is passed over in the time of one step.
const BYTES_PER_STEP: usize = 16;

enum Undo {
    Resume {
        step: u32,
        at: u32,
    },
    /// A run of single characters may end anywhere from `least` to `most` too.
    Shorten {
        step: u32,
        least: u32,
        most: u32,
    },
    Unmark {
        mark: u32,
        at: u32,
    },
}

pub struct Search<'p, 't> {
    program: &'p Program,
    text: &'t str,
    /// Where `^` holds.
    pub anchor: usize,
    pub steps: usize,
    marks: [u32; 2 * MAX_GROUPS],
    stack: Vec<Undo>,
    /// A bit for each step and position; empty until it is worth its cost.
    tried: Vec<u64>,
    /// The count of steps from which it is.
    patience: usize,
}

impl<'p, 't> Search<'p, 't> {
    pub fn new(program: &'p Program, text: &'t str) -> Self {
        let marks = [0; 2 * MAX_GROUPS];
        Self {
            program,
            text,
            anchor: 0,
            steps: 0,
            marks,
            stack: Vec::new(),
            tried: Vec::new(),
            patience: 0,
        }
    }

    /// Where a group of the last match is.
    pub fn group(&self, number: usize) -> Range<usize> {
        self.marks[2 * number] as usize..self.marks[2 * number + 1] as usize
    }

    fn words_to_note(&self) -> usize {
        (self.text.len() + 1).saturating_mul(self.program.steps.len()).div_ceil(64)
    }

    /// Looks for a match from `start` on. Unless it `may_be_empty`, it must end after `start`.
    pub fn find(&mut self, start: usize, may_be_empty: bool) -> bool {
        /// In a shorter text, trying is as quick as looking ahead.
        const LONG: usize = 32;
        let (bytes, program) = (self.text.as_bytes(), self.program);
        let rest = &bytes[start..];
        if rest.len() > LONG
            && !program.is_anchored
            && memchr::memmem::find(rest, &program.required).is_none()
        {
            return false;
        }
        let least_end = start + usize::from(!may_be_empty);
        self.marks = [0; 2 * MAX_GROUPS];
        self.stack.clear();
        self.tried = Vec::new();
        self.patience = self.steps + 256 + 4 * self.words_to_note();
        let (mut at, sole) = (start, program.first.sole());
        let tries_once = program.is_anchored || program.skips_anything();
        while !self.attempt(at, least_end) {
            if tries_once || at == bytes.len() || self.steps > Regex::MAX_WORK {
                return false;
            }
            let begins = |&byte: &u8| program.first.contains(byte) && !is_continuation(byte);
            let skip = match sole {
                Some(byte) => memchr::memchr(byte, &bytes[at + 1..]),
                None => bytes[at + 1..].iter().position(begins),
            };
            at = skip.map_or(bytes.len(), |skip| at + 1 + skip);
        }
        true
    }

    fn attempt(&mut self, mut at: usize, least_end: usize) -> bool {
        let (bytes, program) = (self.text.as_bytes(), self.program);
        let mut step = 0;
        loop {
            self.steps += 1;
            let after = move |distance: i32| usize::wrapping_add_signed(step, distance as isize);
            let next = match program.steps.get(step) {
                None if at >= least_end => return true,
                Some(Step::Byte(byte)) if bytes.get(at) == Some(byte) => {
                    at += 1;
                    Some(step + 1)
                }
                Some(&Step::OneOf(set))
                    if bytes.get(at).is_some_and(|&byte| program.sets[set].contains(byte)) =>
                {
                    at += bytes[at].leading_ones().max(1) as usize;
                    Some(step + 1)
                }
                Some(Step::Fork(-1, 1)) if self.takes_run(step, at) => None,
                Some(&Step::Fork(first, second)) if self.is_untried(step, at) => {
                    self.stack.push(Undo::Resume { step: after(second) as u32, at: at as u32 });
                    Some(after(first))
                }
                Some(&Step::Jump(distance)) => Some(after(distance)),
                Some(&Step::Mark(mark)) => {
                    let old = std::mem::replace(&mut self.marks[mark], at as u32);
                    // The whole match's marks are always set anew, so most searches need no stack.
                    if mark > 1 {
                        self.stack.push(Undo::Unmark { mark: mark as u32, at: old });
                    }
                    Some(step + 1)
                }
                Some(Step::AtStart) if at == self.anchor => Some(step + 1),
                Some(Step::AtEnd) if at == bytes.len() => Some(step + 1),
                _ => None,
            };
            match next.map(|next| (next, at)).or_else(|| self.backtrack()) {
                Some(state) => (step, at) = state,
                None => return false,
            }
        }
    }

    /// At the fork that repeats one character: takes all that follow at once, and leaves every
    /// end of that run to be tried. Not once forks are noted.
    fn takes_run(&mut self, fork: usize, at: usize) -> bool {
        let Step::OneOf(set) = self.program.steps[fork - 1] else { return false };
        if self.steps >= self.patience.min(Regex::MAX_WORK) {
            return false;
        }
        let length = self.program.sets[set].span(&self.text.as_bytes()[at..]);
        self.steps += length / BYTES_PER_STEP;
        let [step, least, most] = [fork + 1, at, at + length].map(|it| it as u32);
        self.stack.push(Undo::Shorten { step, least, most });
        true
    }

    /// The last end of a run from which a step can go on.
    fn last_end(&self, step: usize, ends: RangeInclusive<usize>) -> Option<usize> {
        let bytes = self.text.as_bytes();
        match self.program.steps[step..].iter().find(|it| !matches!(it, Step::Mark(_))) {
            Some(&Step::Byte(byte)) => {
                let next = &bytes[*ends.start()..bytes.len().min(ends.end() + 1)];
                memchr::memrchr(byte, next).map(|at| ends.start() + at)
            }
            _ => ends.rev().find(|&end| self.text.is_char_boundary(end)),
        }
    }

    fn backtrack(&mut self) -> Option<(usize, usize)> {
        loop {
            match self.stack.pop()? {
                Undo::Resume { step, at } => return Some((step as usize, at as usize)),
                Undo::Shorten { step, least, most } => {
                    let Some(end) = self.last_end(step as usize, least as usize..=most as usize)
                    else {
                        continue;
                    };
                    self.steps += (most as usize - end) / BYTES_PER_STEP;
                    if end > least as usize {
                        self.stack.push(Undo::Shorten { step, least, most: end as u32 - 1 });
                    }
                    return Some((step as usize, end));
                }
                Undo::Unmark { mark, at } => self.marks[mark as usize] = at,
            }
        }
    }

    #[inline]
    fn is_untried(&mut self, step: usize, at: usize) -> bool {
        /// Bounds the memory of a search.
        const MAX_STACK: usize = 1 << 23;
        if self.stack.len() > MAX_STACK {
            self.steps = self.steps.max(Regex::MAX_WORK + 1);
        }
        if self.steps > Regex::MAX_WORK {
            self.stack.clear();
            return false;
        }
        if self.steps < self.patience {
            return true;
        }
        if self.tried.is_empty() {
            self.tried = vec![0; self.words_to_note()];
        }
        let bit = at * self.program.steps.len() + step;
        let word = &mut self.tried[bit / 64];
        std::mem::replace(word, *word | 1 << (bit % 64)) >> (bit % 64) & 1 == 0
    }
}
