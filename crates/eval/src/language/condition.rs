//! Reduces the arguments of `if()` and `while()` to a condition, in CMake's order.

use cmakelint_model::{Cond, Item, MAX_ALTERNATIVES, ProblemKind};
use smallvec::SmallVec;

use super::operator::{Binary, Operator};
use crate::code::Instruction;
use crate::machine::Machine;

#[derive(Clone, Copy)]
pub struct Word {
    pub item: Item,
    pub quoted: bool,
}

#[derive(Clone, Copy)]
enum Token {
    Word(Word, Option<Operator>),
    /// What a part came to.
    Result(Cond),
}

type Tokens = SmallVec<[Token; 8]>;

/// Operators bind in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Unary,
    Binary,
    Not,
    Junction,
}

impl Token {
    fn operator(&self) -> Option<Operator> {
        match *self {
            Self::Word(_, operator) => operator,
            Self::Result(_) => None,
        }
    }

    fn level(&self) -> Option<Level> {
        match self.operator()? {
            Operator::Open | Operator::Close => None,
            Operator::Unary(_) => Some(Level::Unary),
            Operator::Binary(_) => Some(Level::Binary),
            Operator::Not => Some(Level::Not),
            Operator::And | Operator::Or => Some(Level::Junction),
        }
    }

    /// Where it is there.
    fn when(&self) -> Cond {
        match self {
            Self::Word(word, _) => word.item.when,
            Self::Result(_) => Cond::TRUE,
        }
    }
}

impl Machine<'_> {
    /// Where the condition holds, given the current one.
    pub fn condition(&mut self, instruction: &Instruction) -> Cond {
        let (mut items, mut tokens) =
            (self.memo.spare_lists.pop().unwrap_or_default(), Tokens::new());
        for arg in &instruction.args {
            self.expand_arg(arg, &mut items);
            for item in items.drain(..) {
                let operator = if arg.quoted { None } else { Operator::named(self.str(item)) };
                tokens.push(Token::Word(Word { item, quoted: arg.quoted }, operator));
            }
        }
        self.memo.spare_lists.push(items);
        self.steps += tokens.len();
        let holds = self.by_cases(&tokens, &mut { MAX_ALTERNATIVES });
        self.given(holds)
    }

    /// Splits on each argument that is there only under some settings.
    fn by_cases(&mut self, tokens: &[Token], budget: &mut usize) -> Cond {
        let Some(test) = tokens.iter().map(Token::when).find(|when| !when.is_true()) else {
            return self.reduce(tokens);
        };
        let Some(left) = budget.checked_sub(1) else {
            self.blind_tests += 1;
            return self.store.unknown_condition();
        };
        *budget = left;
        let [then, otherwise] = [test, !test].map(|side| {
            let mut holds = Cond::FALSE;
            self.under(side, |this| {
                let narrow = |mut token| {
                    if let Token::Word(Word { item, .. }, _) = &mut token {
                        item.when = this.given(this.store.logic.given(item.when, side));
                    }
                    Some(token).filter(|token| !token.when().is_false())
                };
                let narrowed: Tokens = tokens.iter().copied().filter_map(narrow).collect();
                holds = this.by_cases(&narrowed, budget);
            });
            holds
        });
        self.store.logic.select(test, then, otherwise)
    }

    fn reduce(&mut self, tokens: &[Token]) -> Cond {
        if let [only] = *tokens
            && only.operator() != Some(Operator::Open)
        {
            return self.truth(only);
        }
        let (mut flat, mut opened) = (Tokens::new(), Vec::new());
        for &token in tokens {
            if token.operator() == Some(Operator::Open) {
                opened.push(flat.len());
            } else if let Some(start) = opened.pop_if(|_| token.operator() == Some(Operator::Close))
            {
                let holds = self.reduce_flat(&mut flat[start..], tokens);
                flat.truncate(start);
                flat.push(Token::Result(holds));
            } else {
                flat.push(token);
            }
        }
        if opened.is_empty() { self.reduce_flat(&mut flat, tokens) } else { self.malformed(tokens) }
    }

    fn reduce_flat(&mut self, mut tokens: &mut [Token], all: &[Token]) -> Cond {
        let mut next = tokens.iter().filter_map(Token::level).min();
        while let Some(level) = next {
            let (before, after) = (tokens.len(), self.pass(tokens, level));
            tokens = &mut tokens[..after];
            let is_due = |other: &Level| *other > level || *other == level && after < before;
            next = tokens.iter().filter_map(Token::level).filter(is_due).min();
        }
        match *tokens {
            [] => Cond::FALSE,
            [only] => self.truth(only),
            _ => self.malformed(all),
        }
    }

    /// Reduces from left to right, and returns how many tokens are left.
    fn pass(&mut self, tokens: &mut [Token], level: Level) -> usize {
        let (mut read, mut written) = (0, 0);
        while read < tokens.len() {
            let reduced = self.operation(&tokens[read..], level);
            tokens[written] = reduced.map_or(tokens[read], |(holds, _)| Token::Result(holds));
            read += reduced.map_or(1, |(_, length)| length);
            written += 1;
        }
        written
    }

    /// The operation of this level that the tokens start with, and how many it takes.
    fn operation(&mut self, tokens: &[Token], level: Level) -> Option<(Cond, usize)> {
        const MATCHES: Option<Operator> = Some(Operator::Binary(Binary::Matches));
        let [first, second, ref rest @ ..] = *tokens else { return None };
        Some(match (level, first.operator(), second.operator(), rest) {
            (Level::Unary, Some(Operator::Unary(operator)), ..) => {
                (self.unary(operator, self.word(second)), 2)
            }
            // An empty expansion before `MATCHES` is allowed, and matches nothing.
            (Level::Binary, MATCHES, next, _) if next != MATCHES => (Cond::FALSE, 2),
            (Level::Binary, _, Some(Operator::Binary(operator)), &[third, ..]) => {
                (self.binary(self.word(first), operator, self.word(third)), 3)
            }
            (Level::Not, Some(Operator::Not), ..) => (!self.truth(second), 2),
            (Level::Junction, _, Some(Operator::And), &[third, ..]) => {
                (self.store.and(self.truth(first), self.truth(third)), 3)
            }
            (Level::Junction, _, Some(Operator::Or), &[third, ..]) => {
                (self.store.or(self.truth(first), self.truth(third)), 3)
            }
            _ => return None,
        })
    }

    fn word(&self, token: Token) -> Word {
        match token {
            Token::Word(word, _) => word,
            Token::Result(holds) => {
                Word { item: self.scalar(self.choice(holds, "1", "0")), quoted: true }
            }
        }
    }

    fn truth(&mut self, token: Token) -> Cond {
        match token {
            Token::Word(word, _) => self.word_truth(word),
            Token::Result(holds) => holds,
        }
    }

    #[cold]
    fn malformed(&mut self, tokens: &[Token]) -> Cond {
        const DIAGNOSES_WHILE: u16 = 130;
        if self.store.str(self.command) == "while"
            && self.policies.get(DIAGNOSES_WHILE) != Some(true)
        {
            return Cond::FALSE;
        }
        let settled = |word: Item| match self.resolved(word)[..] {
            [only] => only.text,
            _ => word.text,
        };
        let words: Vec<_> = tokens.iter().map(|&token| settled(self.word(token).item)).collect();
        if words.iter().all(|&word| self.store.is_known(word)) {
            let spelt: Vec<_> = words.iter().map(|&word| self.store.show(word)).collect();
            let reason =
                format!("the condition expands to `{}`, which is malformed", spelt.join(" "));
            self.problem(Cond::TRUE, self.here(), ProblemKind::Refused(reason));
        }
        self.store.unknown_condition()
    }
}
