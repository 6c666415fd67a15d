//! `MATCHES`, on conditional and on opaque text.

use cmakelint_model::{Cond, Hole, Item, MAX_ALTERNATIVES, Subject, Text, Value};

use crate::machine::Machine;
use crate::state::lists;

impl Machine<'_> {
    pub(super) fn matches(&mut self, text: Item, pattern: Item) -> Cond {
        if !(self.frame.reads_matches || text.text.has_pieces() || pattern.text.has_pieces()) {
            return self.match_plain(text.text, pattern).0;
        }
        let Some(texts) = self.store.alternatives(text, self.now, MAX_ALTERNATIVES) else {
            return self.matches_some_word(text, pattern);
        };
        let mut groups: Vec<Vec<Item>> = Vec::new();
        let mut holds = Cond::FALSE;
        for pattern in self.resolved(pattern) {
            for text in &texts {
                let both = self.store.and(text.when, pattern.when);
                let (matched, captured) = self.match_plain(text.text, pattern);
                let when = self.store.and(both, matched);
                holds = self.store.or(holds, when);
                groups.resize(groups.len().max(captured.len()), Vec::new());
                for (group, capture) in
                    groups.iter_mut().zip(captured).filter(|(_, capture)| !capture.is_empty())
                {
                    lists::add_alternative(
                        self.store,
                        group,
                        Item { text: capture, when, origin: text.origin },
                    );
                }
            }
        }
        self.set_matches(groups.into_iter().map(|group| self.one_of(group)).collect());
        holds
    }

    fn one_of(&self, alternatives: Vec<Item>) -> Value {
        match alternatives.iter().all(|item| item.text.is_simple()) {
            true => {
                Value::alternatives(Cond::TRUE, lists::any(self.store, &alternatives), alternatives)
            }
            false => lists::value_of(self.store, &alternatives),
        }
    }

    /// For a flag string or a list with too many alternatives, a search within each of its words.
    fn matches_some_word(&mut self, text: Item, pattern: Item) -> Cond {
        let unknown = Value::from(self.unknown());
        self.set_matches(vec![unknown.clone(), unknown]);
        if pattern.text.has_holes() || self.str(pattern).contains(['^', '$', ' ', ';', '*']) {
            return self.blind_test(text.text, self.str(pattern), false);
        }
        self.any_of(&self.store.words(text), |this, word| this.match_plain(word.text, pattern).0)
    }

    /// Where a text without pieces matches, and what it captures there.
    pub fn match_plain(&mut self, text: Text, pattern: Item) -> (Cond, Vec<Text>) {
        let store = self.store;
        let source = store.settled(pattern.text);
        let regex = match self.regex(&source) {
            Ok(regex) if store.is_known(pattern.text) => regex,
            Err(reason) if store.is_known(pattern.text) => {
                self.refuse(reason);
                return (Cond::FALSE, Vec::new());
            }
            _ => {
                return (
                    self.blind_test(pattern.text, store.str(text), false),
                    vec![store.unknown(); 2],
                );
            }
        };
        let string = store.settled(text);
        let (first, sole) =
            (string.chars().next().and_then(|first| store.hole(first)), store.sole_hole(text));
        let is_path =
            matches!(first, Some(Hole::Opaque(opaque)) if store.is_found_path(opaque.subject));
        let captures =
            regex.captures(&string).filter(|_| !matches!(sole, Some(Hole::Opaque(_))) || is_path);
        if let Some(captures) = captures {
            let wanted = captures.into_iter().filter(|_| self.frame.reads_matches);
            return (Cond::TRUE, wanted.map(|capture| store.text(capture)).collect());
        }
        if store.is_known(text) {
            return (Cond::FALSE, Vec::new());
        }
        let anchor = source
            .strip_prefix('^')
            .filter(|_| !source.contains('|'))
            .and_then(|rest| rest.chars().next());
        let literal_start =
            anchor.filter(|&start| start.is_alphanumeric() || matches!(start, '-' | '/'));
        let words = source.split(['^', '$', '(', ')', '|']).filter(|word| !word.is_empty());
        let is_choice = !source
            .replace(")$", "")
            .replace("^(", "")
            .trim_matches(['(', ')'])
            .contains(['(', ')'])
            && words
                .clone()
                .all(|word| word.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')));
        let holds = match (sole, literal_start) {
            (_, Some(start)) if is_path => (start == '/').into(),
            // A found path is taken to be an ordinary one.
            _ if is_path && !source.contains(['.', '/']) => Cond::FALSE,
            (_, Some(_))
                if !matches!(first, Some(Hole::Opaque(_)))
                    && !string.starts_with(anchor.unwrap_or('^')) =>
            {
                Cond::FALSE
            }
            (Some(Hole::Opaque(opaque)), _)
                if is_choice
                    && !is_path
                    && !matches!(opaque.subject, Subject::Machine(_) | Subject::Unknown(_)) =>
            {
                let words: Vec<Item> = words.map(|word| self.item(word)).collect();
                self.any_of(&words, |this, word| this.opaque_equals(opaque, word.text))
            }
            _ => {
                // A pattern that captures is there to take the text apart, and usually matches.
                let extracts = source.contains('(') && !is_choice && !is_path;
                self.blind_test(text, &format!("MATCHES \"{source}\""), extracts)
            }
        };
        if holds.is_false() {
            return (holds, Vec::new());
        }
        let capture = |group: usize| {
            store.opaque(self.derived(&[text, pattern.text], &group.to_string(), false))
        };
        (holds, (0..=source.matches('(').count().min(9)).map(capture).collect())
    }
}
