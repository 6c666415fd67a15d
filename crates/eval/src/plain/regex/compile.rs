//! From a pattern to a program for the backtracking search.

use std::iter::Peekable;
use std::str::Chars;

/// CMake's limit on groups, the whole match included. It also bounds their nesting.
pub const MAX_GROUPS: usize = 32;
const MAX_PATTERN: usize = 1 << 16;

/// A set of characters, by their first bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Set([u64; 4]);

impl Set {
    const ALL: Self = Self([u64::MAX; 4]);

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    /// How many bytes the characters of the set take up at the start of a text.
    pub fn span(&self, text: &[u8]) -> usize {
        let is_other = |&byte: &u8| !self.contains(byte) && !is_continuation(byte);
        if *self == Self::ALL {
            text.len()
        } else {
            text.iter().position(is_other).unwrap_or(text.len())
        }
    }

    /// Its member, if it has just one.
    pub fn sole(&self) -> Option<u8> {
        let word = self.0.iter().position(|&word| word != 0)?;
        let count: u32 = self.0.iter().map(|word| word.count_ones()).sum();
        (count == 1).then(|| (64 * word as u32 + self.0[word].trailing_zeros()) as u8)
    }

    fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte >> 6)] |= 1 << (byte & 63);
    }

    fn extend(&mut self, other: Self) {
        self.0 = std::array::from_fn(|word| self.0[word] | other.0[word]);
    }
}

pub fn is_continuation(byte: u8) -> bool {
    byte.leading_ones() == 1
}

/// Jumps are relative, so that code can be wrapped after it is written.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Byte(u8),
    /// One character of the set at this index.
    OneOf(usize),
    /// Goes on by the first distance and, if that fails, by the second.
    Fork(i32, i32),
    Jump(i32),
    /// Notes the position as a group's start or end.
    Mark(usize),
    AtStart,
    AtEnd,
}

#[derive(Debug, Default)]
pub struct Program {
    pub steps: Vec<Step>,
    pub sets: Vec<Set>,
    pub groups: usize,
    /// What a match can begin with, away from the text's start and end.
    pub first: Set,
    /// Whether a match can begin only where `^` holds.
    pub is_anchored: bool,
    /// The longest text that every match has in it.
    pub required: Vec<u8>,
}

impl Program {
    pub fn compile(pattern: &str) -> Result<Self, &'static str> {
        if pattern.len() > MAX_PATTERN {
            return Err("it is too long");
        }
        let steps = Vec::with_capacity(pattern.len() + 2);
        let program = Self { steps, is_anchored: true, ..Self::default() };
        let mut compiler = Compiler { input: pattern.chars().peekable(), program };
        compiler.group()?;
        if compiler.input.next().is_some() {
            return Err("a `)` closes nothing");
        }
        compiler.program.find_beginnings();
        compiler.program.find_required();
        Ok(compiler.program)
    }

    fn find_required(&mut self) {
        // Steps before `skipped_to` may be jumped over.
        let (mut run, mut skipped_to) = (Vec::new(), 0);
        for (at, step) in self.steps.iter().enumerate() {
            match *step {
                Step::Byte(byte) if at >= skipped_to => run.push(byte),
                _ if run.len() > self.required.len() => self.required = std::mem::take(&mut run),
                _ => run.clear(),
            }
            if let Step::Fork(_, distance) | Step::Jump(distance) = *step {
                skipped_to = skipped_to.max(at.wrapping_add_signed(distance as isize));
            }
        }
    }

    /// Whether it starts with `.*`, so that a search need not try again further on.
    pub fn skips_anything(&self) -> bool {
        matches!(self.steps[..], [Step::Mark(0), Step::Fork(1, 3), Step::OneOf(set), Step::Fork(-1, 1), ..]
            if self.sets[set] == Set::ALL)
    }

    fn find_beginnings(&mut self) {
        let mut seen = vec![false; self.steps.len() + 1];
        let mut pending = vec![0];
        while let Some(at) = pending.pop() {
            if std::mem::replace(&mut seen[at], true) {
                continue;
            }
            let after = |distance: i32| at.wrapping_add_signed(distance as isize);
            match self.steps.get(at) {
                Some(&Step::Fork(first, second)) => pending.extend([after(first), after(second)]),
                Some(&Step::Jump(distance)) => pending.push(after(distance)),
                Some(Step::Mark(_)) => pending.push(at + 1),
                Some(Step::AtStart) => {}
                other => {
                    self.is_anchored = false;
                    match other {
                        Some(&Step::Byte(byte)) => self.first.insert(byte),
                        Some(&Step::OneOf(set)) => self.first.extend(self.sets[set]),
                        Some(_) => {}
                        None => self.first = Set::ALL,
                    }
                }
            }
        }
    }
}

/// Each method that reads a part of the pattern says whether that part always consumes text.
struct Compiler<'a> {
    input: Peekable<Chars<'a>>,
    program: Program,
}

type Consumes = Result<bool, &'static str>;

impl Compiler<'_> {
    fn here(&self) -> usize {
        self.program.steps.len()
    }

    fn emit(&mut self, step: Step) {
        self.program.steps.push(step);
    }

    fn group(&mut self) -> Consumes {
        let number = self.program.groups;
        self.program.groups += 1;
        if self.program.groups > MAX_GROUPS {
            return Err("it has too many groups");
        }
        self.emit(Step::Mark(2 * number));
        let (mut exits, mut all_consume) = (Vec::new(), true);
        loop {
            let (start, mut consumes) = (self.here(), false);
            while let Some(first) = self.input.next_if(|c| !matches!(c, '|' | ')')) {
                consumes |= self.repetition(first)?;
            }
            all_consume &= consumes;
            if self.input.next_if_eq(&'|').is_none() {
                break;
            }
            let length = (self.here() - start) as i32;
            self.program.steps.insert(start, Step::Fork(1, length + 2));
            exits.push(self.here());
            self.emit(Step::Jump(0));
        }
        for exit in exits {
            self.program.steps[exit] = Step::Jump((self.here() - exit) as i32);
        }
        self.emit(Step::Mark(2 * number + 1));
        Ok(all_consume)
    }

    fn repetition(&mut self, first: char) -> Consumes {
        let start = self.here();
        let consumes = self.atom(first)?;
        let Some(operator) = self.input.next_if(|c| matches!(c, '*' | '+' | '?')) else {
            return Ok(consumes);
        };
        if operator != '?' {
            if !consumes {
                return Err("it repeats something that may be empty");
            }
            self.emit(Step::Fork(-((self.here() - start) as i32), 1));
        }
        if operator != '+' {
            let length = (self.here() - start) as i32;
            self.program.steps.insert(start, Step::Fork(1, length + 1));
        }
        Ok(operator == '+')
    }

    fn atom(&mut self, first: char) -> Consumes {
        match first {
            '^' => self.emit(Step::AtStart),
            '$' => self.emit(Step::AtEnd),
            '(' => {
                let consumes = self.group()?;
                return self.input.next().map(|_| consumes).ok_or("a `(` is not closed");
            }
            '[' => self.class().map(|set| self.one_of(set))?,
            '.' => self.one_of(Set::ALL),
            '*' | '+' | '?' => return Err("a `*`, `+` or `?` has nothing to repeat"),
            '\\' => {
                self.input.next().map(|next| self.literal(next)).ok_or("it ends in a backslash")?
            }
            _ => self.literal(first),
        }
        Ok(!matches!(first, '^' | '$'))
    }

    fn literal(&mut self, character: char) {
        self.program.steps.extend(character.encode_utf8(&mut [0; 4]).bytes().map(Step::Byte));
    }

    fn one_of(&mut self, set: Set) {
        self.emit(Step::OneOf(self.program.sets.len()));
        self.program.sets.push(set);
    }

    fn class(&mut self) -> Result<Set, &'static str> {
        let first_byte = |character: char| character.encode_utf8(&mut [0; 4]).as_bytes()[0];
        let is_negated = self.input.next_if_eq(&'^').is_some();
        let (mut set, mut previous) = (Set::default(), None);
        loop {
            let mut member = self.input.next().ok_or("a `[` is not closed")?;
            let mut low = member;
            match (previous, member) {
                (Some(_), ']') => {
                    return Ok(if is_negated { Set(set.0.map(|word| !word)) } else { set });
                }
                (Some(previous), '-') => {
                    if let Some(high) = self.input.next_if(|&next| next != ']') {
                        (low, member) = (previous, high);
                    }
                }
                _ => {}
            }
            if member < low {
                return Err("a range in brackets runs backwards");
            }
            (first_byte(low)..=first_byte(member)).for_each(|byte| set.insert(byte));
            previous = Some(member);
        }
    }
}
