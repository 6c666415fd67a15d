//! Takes apart texts that have conditional pieces.

use crate::{Cond, Hole, Item, Origin, Store, Text};

/// How many alternatives of one text, or of one command's arguments, are worth telling apart.
pub const MAX_ALTERNATIVES: usize = 48;
/// Pieces can nest so that a short text stands for an enormous one.
const MAX_STEPS: usize = 20_000;

/// Conditions rule out many combinations, but rarely so many as this factor.
const HOPELESS: usize = 24;
const HOLE_BYTES: usize = cmakelint_syntax::FIRST_HOLE.len_utf8();

#[derive(Clone)]
struct Draft {
    text: String,
    when: Cond,
    origin: Origin,
    /// Whether the innermost list that is being joined has an item yet.
    started: bool,
}

struct Enumeration<'a> {
    store: &'a Store,
    care: Cond,
    limit: usize,
    steps: usize,
}

impl Store {
    /// The texts, free of pieces, that an item can be where `care` holds. `None` past `limit`.
    pub fn alternatives(&self, item: Item, care: Cond, limit: usize) -> Option<Vec<Item>> {
        if !item.text.has_pieces() {
            return Some(vec![item]);
        }
        if self.breadth(item.text) as usize > HOPELESS * limit {
            return None;
        }
        let mut all =
            self.joined(&[Item::new(item.text, Origin::NONE)], self.and(care, item.when), limit)?;
        for alternative in &mut all {
            alternative.when = self.and(alternative.when, item.when);
            alternative.origin = self.continue_origin(alternative.origin, item.origin);
        }
        Some(all)
    }

    /// The strings that a list can be where `care` holds. Their conditions cover `care`.
    pub fn joined(&self, items: &[Item], care: Cond, limit: usize) -> Option<Vec<Item>> {
        let empty =
            Draft { text: String::new(), when: Cond::TRUE, origin: Origin::NONE, started: false };
        let drafts = Enumeration { store: self, care, limit, steps: 0 }.list(empty, items)?;
        let mut all: Vec<Item> = Vec::with_capacity(drafts.len());
        for Draft { text, when, origin, .. } in drafts {
            let text = self.text(&text);
            match all.iter_mut().find(|known| known.text == text) {
                Some(known) => known.when = self.or(known.when, when),
                None => all.push(Item { text, when, origin }),
            }
        }
        if let [only] = &mut all[..] {
            only.when = Cond::TRUE;
        }
        Some(all)
    }

    /// The alternatives of an item, or else the item with an unknown text.
    pub fn resolved(&self, item: Item) -> Vec<Item> {
        let all = self.alternatives(item, Cond::TRUE, MAX_ALTERNATIVES);
        all.unwrap_or_else(|| vec![item.with_text(self.unknown())])
    }

    /// The words of a flag string, each with its own condition. Quotes are not interpreted.
    pub fn words(&self, item: Item) -> Vec<Item> {
        let mut words = Vec::new();
        self.split_words(item, &mut words, &mut 0);
        words
    }

    fn split_words(&self, item: Item, words: &mut Vec<Item>, steps: &mut usize) {
        let (text, string) = (item.text, self.str(item.text));
        if text.is_simple() && !text.has_spaces() {
            return self.add_word(item, words, steps);
        }
        // A piece that brings its own space starts a word, as in `string(APPEND flags " -O2")`.
        let spaced = |character| {
            matches!(self.hole(character), Some(Hole::Pieces(value))
            if value.items().iter().all(|item| self.starts_with_space(item.text)))
        };
        let mut start = 0;
        for (at, character) in string.char_indices().chain([(string.len(), ' ')]) {
            let separates = matches!(character, ' ' | '\t' | '\n' | ';');
            if separates || !character.is_ascii() && spaced(character) {
                self.add_word(item.with_text(self.text(&string[start..at])), words, steps);
                start = at + usize::from(separates);
            }
        }
    }

    fn add_word(&self, word: Item, words: &mut Vec<Item>, steps: &mut usize) {
        *steps += 1;
        match self.sole_hole(word.text) {
            _ if word.text.is_empty() || word.when.is_false() || *steps > MAX_STEPS => {}
            Some(Hole::Pieces(value)) => {
                for &inner in value.items() {
                    self.split_words(self.within(inner, word), words, steps);
                }
            }
            _ if word.text.has_pieces() => {
                for alternative in self.resolved(word) {
                    self.split_words(alternative, words, steps);
                }
            }
            _ => words.push(word),
        }
    }

    fn starts_with_space(&self, text: Text) -> bool {
        self.str(text).chars().next().is_none_or(char::is_whitespace)
    }

    /// An item of a piece, as part of the item that holds the piece.
    pub fn within(&self, inner: Item, outer: Item) -> Item {
        let origin = self.continue_origin(inner.origin, outer.origin);
        Item { text: inner.text, when: self.and(inner.when, outer.when), origin }
    }
}

impl Enumeration<'_> {
    fn list(&mut self, draft: Draft, items: &[Item]) -> Option<Vec<Draft>> {
        let logic = &self.store.logic;
        let outer_started = draft.started;
        let mut drafts = vec![Draft { started: false, ..draft }];
        for item in items {
            if self.steps > MAX_STEPS + items.len() {
                return None;
            }
            let when = logic.given(item.when, self.care);
            if when.is_false() {
                continue;
            }
            if when.is_true() && !item.text.has_pieces() {
                self.steps += drafts.len() * (1 + self.store.str(item.text).len() / 256);
                drafts
                    .iter_mut()
                    .for_each(|draft| self.begin(draft, item).push_str(self.store.str(item.text)));
                continue;
            }
            let mut next = Vec::with_capacity(drafts.len() + 1);
            for mut draft in drafts {
                self.steps += 1;
                let here = logic.given(when, draft.when);
                let (with, without) = (logic.and(draft.when, here), logic.and(draft.when, !here));
                if !here.is_true() && logic.disjoint(with, self.care) {
                    next.push(draft);
                    continue;
                }
                if !logic.disjoint(without, self.care) {
                    next.push(Draft { when: without, ..draft.clone() });
                    draft.when = with;
                }
                self.begin(&mut draft, item);
                self.text(draft, item.text, &mut next)?;
            }
            drafts = next;
            if drafts.len() > self.limit {
                return None;
            }
        }
        drafts.iter_mut().for_each(|draft| draft.started = outer_started);
        Some(drafts)
    }

    /// The draft's text, ready for that of a list's next item.
    fn begin<'d>(&self, draft: &'d mut Draft, item: &Item) -> &'d mut String {
        if std::mem::replace(&mut draft.started, true) {
            draft.text.push(';');
        }
        draft.origin = self.store.join_origins(draft.origin, item.origin);
        &mut draft.text
    }

    /// The same for items that exclude each other.
    fn choice(
        &mut self,
        draft: Draft,
        items: &[Item],
        filled: Cond,
        done: &mut Vec<Draft>,
    ) -> Option<()> {
        let logic = &self.store.logic;
        for item in
            items.iter().copied().chain([Item::new(Text::EMPTY, Origin::NONE).with_when(!filled)])
        {
            self.steps += 1;
            let when = logic.and(draft.when, logic.given(item.when, self.care));
            if when == draft.when || !logic.disjoint(when, self.care) {
                let origin = self.store.join_origins(draft.origin, item.origin);
                self.text(Draft { when, origin, ..draft.clone() }, item.text, done)?;
            }
            if done.len() > self.limit || self.steps > MAX_STEPS {
                return None;
            }
        }
        Some(())
    }

    fn text(&mut self, mut draft: Draft, text: Text, done: &mut Vec<Draft>) -> Option<()> {
        let string = self.store.str(text);
        // Long texts count too, since nested pieces can double them.
        self.steps += string.len() / 256;
        if !text.has_pieces() {
            draft.text.push_str(string);
            done.push(draft);
            return Some(());
        }
        let mut drafts = vec![draft];
        let store = self.store;
        let piece = |character| match store.hole(character) {
            Some(Hole::Pieces(value)) => Some(value),
            _ => None,
        };
        for run in string.split_inclusive(|c: char| !c.is_ascii() && piece(c).is_some()) {
            let value = run.chars().next_back().and_then(piece);
            let plain = if value.is_some() { &run[..run.len() - HOLE_BYTES] } else { run };
            drafts.iter_mut().for_each(|draft| draft.text.push_str(plain));
            let Some(value) = value else { continue };
            let mut next = Vec::new();
            for draft in drafts {
                match value.single() {
                    Some(filled) => self.choice(draft, value.items(), filled, &mut next)?,
                    None => next.append(&mut self.list(draft, value.items())?),
                }
            }
            drafts = Some(next).filter(|next| next.len() <= self.limit)?;
        }
        done.append(&mut drafts);
        Some(())
    }
}
