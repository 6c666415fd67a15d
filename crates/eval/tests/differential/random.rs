//! Random choices, and text from templates.

use std::hash::{DefaultHasher, Hasher};

/// Named lists of alternatives. In an alternative, `«name»` stands for one of that list.
pub type Grammar = [(&'static str, &'static [&'static str])];

pub struct Random(DefaultHasher);

impl Random {
    pub fn new(seed: u64) -> Self {
        let mut state = DefaultHasher::new();
        state.write_u64(seed);
        Self(state)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.write_u8(0);
        self.0.finish() as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn expand(&mut self, template: &str, grammar: &Grammar) -> String {
        self.expand_within(template, grammar, 5)
    }

    /// Once `depth` is used up the first alternative is taken, so that one must not recur.
    fn expand_within(&mut self, mut template: &str, grammar: &Grammar, depth: usize) -> String {
        let mut text = String::new();
        while let Some((before, rest)) = template.split_once('«') {
            let name;
            (name, template) = rest.split_once('»').unwrap();
            let (_, choices) = grammar.iter().find(|rule| rule.0 == name).expect(name);
            let choice = if depth == 0 { choices[0] } else { self.pick(choices) };
            text += before;
            text += &self.expand_within(choice, grammar, depth.saturating_sub(1));
        }
        text + template
    }
}
