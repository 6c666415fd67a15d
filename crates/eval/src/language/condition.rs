//! Reduces the arguments of `if()` and `while()` to a condition, in CMake's order.

use cmakelint_model::{Cond, Item, MAX_ALTERNATIVES, Origin};

use crate::code::Instruction;
use crate::machine::Machine;

#[derive(Clone, Copy)]
pub struct Word {
    pub item: Item,
    pub quoted: bool,
}

#[derive(Clone, Copy)]
enum Token {
    Word(Word),
    /// What a part came to.
    Result(Cond),
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Unary,
    Binary,
    Not,
    Junction,
}

impl<'a> Machine<'a> {
    /// Where the condition holds, given the current one.
    pub fn condition(&mut self, instruction: &Instruction) -> Cond {
        let (mut items, mut tokens) =
            (Vec::with_capacity(4), Vec::with_capacity(instruction.args.len()));
        for arg in &instruction.args {
            self.expand_arg(arg, &mut items);
            tokens
                .extend(items.drain(..).map(|item| Token::Word(Word { item, quoted: arg.quoted })));
        }
        self.steps += tokens.len();
        let holds = self.by_cases(tokens, &mut { MAX_ALTERNATIVES });
        self.given(holds)
    }

    /// Splits on each argument that is there only under some settings.
    fn by_cases(&mut self, tokens: Vec<Token>, budget: &mut usize) -> Cond {
        let open = tokens.iter().find_map(|token| match token {
            Token::Word(word) if !word.item.when.is_true() => Some(word.item.when),
            _ => None,
        });
        let Some(test) = open else { return self.reduce(tokens) };
        let Some(left) = budget.checked_sub(1) else {
            self.blind_tests += 1;
            return self.store.unknown_condition();
        };
        *budget = left;
        let [then, otherwise] = [test, !test].map(|side| {
            let mut holds = Cond::FALSE;
            self.under(side, |this| {
                let narrow = |token: &Token| match *token {
                    Token::Word(word) => {
                        let when = this.given(this.store.logic.given(word.item.when, side));
                        (!when.is_false()).then_some(Token::Word(Word {
                            item: word.item.with_when(when),
                            ..word
                        }))
                    }
                    result => Some(result),
                };
                let narrowed = tokens.iter().filter_map(narrow).collect();
                holds = this.by_cases(narrowed, budget);
            });
            holds
        });
        self.store.logic.select(test, then, otherwise)
    }

    fn keyword(&self, token: Option<&Token>) -> &'a str {
        match token {
            Some(Token::Word(Word { item, quoted: false })) => self.str(*item),
            _ => "",
        }
    }

    fn reduce(&mut self, tokens: Vec<Token>) -> Cond {
        if let [only] = tokens[..]
            && self.keyword(Some(&only)) != "("
        {
            return self.truth(only);
        }
        let (mut flat, mut opened) = (Vec::with_capacity(tokens.len()), Vec::new());
        for token in &tokens {
            match self.keyword(Some(token)) {
                "(" => opened.push(flat.len()),
                ")" if !opened.is_empty() => {
                    let inner = flat.split_off(opened.pop().unwrap_or(0));
                    flat.push(Token::Result(self.reduce_flat(inner, &tokens)));
                }
                _ => flat.push(*token),
            }
        }
        if opened.is_empty() { self.reduce_flat(flat, &tokens) } else { self.malformed(&tokens) }
    }

    fn reduce_flat(&mut self, mut tokens: Vec<Token>, all: &[Token]) -> Cond {
        for level in [Level::Unary, Level::Binary, Level::Not, Level::Junction] {
            while tokens.len() > 1 && self.pass(&mut tokens, level) {}
        }
        match tokens[..] {
            [] => Cond::FALSE,
            [only] => self.truth(only),
            _ => self.malformed(all),
        }
    }

    /// Reduces from left to right, and returns whether anything changed.
    fn pass(&mut self, tokens: &mut Vec<Token>, level: Level) -> bool {
        let (mut read, mut written) = (0, 0);
        while read < tokens.len() {
            let reduced = self.operation(&tokens[read..], level);
            tokens[written] = reduced.map_or(tokens[read], |(holds, _)| Token::Result(holds));
            read += reduced.map_or(1, |(_, length)| length);
            written += 1;
        }
        tokens.truncate(written);
        written != read
    }

    /// The operation of this level that the tokens start with, and how many it takes.
    fn operation(&mut self, tokens: &[Token], level: Level) -> Option<(Cond, usize)> {
        let (first, second) = (self.keyword(tokens.first()), self.keyword(tokens.get(1)));
        match (level, tokens) {
            (Level::Unary, &[_, operand, ..]) if !first.is_empty() => {
                Some((self.unary(first, self.word(operand))?, 2))
            }
            // An empty expansion before `MATCHES` is allowed, and matches nothing.
            (Level::Binary, [_, _, ..]) if first == "MATCHES" && second != "MATCHES" => {
                Some((Cond::FALSE, 2))
            }
            (Level::Binary, &[left, _, right, ..])
                if !second.is_empty() && !matches!(second, "AND" | "OR" | "NOT") =>
            {
                Some((self.binary(self.word(left), second, self.word(right))?, 3))
            }
            (Level::Not, &[_, operand, ..]) if first == "NOT" => Some((!self.truth(operand), 2)),
            (Level::Junction, &[left, _, right, ..]) if matches!(second, "AND" | "OR") => {
                let (left, right) = (self.truth(left), self.truth(right));
                Some((
                    if second == "AND" {
                        self.store.and(left, right)
                    } else {
                        self.store.or(left, right)
                    },
                    3,
                ))
            }
            _ => None,
        }
    }

    fn word(&self, token: Token) -> Word {
        match token {
            Token::Word(word) => word,
            Token::Result(holds) => {
                Word { item: self.scalar(self.choice(holds, "1", "0")), quoted: true }
            }
        }
    }

    fn truth(&mut self, token: Token) -> Cond {
        match token {
            Token::Word(word) => self.word_truth(word),
            Token::Result(holds) => holds,
        }
    }

    fn malformed(&mut self, tokens: &[Token]) -> Cond {
        let words: Vec<Item> = tokens
            .iter()
            .map(|&token| self.word(token).item)
            .map(|word| match self.resolved(word)[..] {
                [only] => only,
                _ => word,
            })
            .collect();
        const DIAGNOSES_WHILE: u16 = 130;
        if self.store.str(self.command) == "while"
            && self.policies.get(DIAGNOSES_WHILE) != Some(true)
        {
            return Cond::FALSE;
        }
        if words.iter().all(|word| self.store.is_known(word.text)) {
            let spelt: Vec<_> = words.iter().map(|word| self.store.show(word.text)).collect();
            let reason =
                format!("the condition expands to `{}`, which is malformed", spelt.join(" "));
            let origin = self.step(Origin::NONE);
            self.problem(Cond::TRUE, origin, cmakelint_model::ProblemKind::Refused(reason));
        }
        self.store.unknown_condition()
    }
}
