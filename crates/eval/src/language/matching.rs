//! Regular expressions on conditional and on opaque text, and the variables that a match sets.

use std::rc::Rc;

use cmakelint_model::{Cond, Hole, Item, MAX_ALTERNATIVES, Subject, Text, Value};

use crate::machine::Machine;
use crate::plain::regex::Regex;
use crate::state::lists;

impl Machine<'_> {
    pub(super) fn matches(&mut self, text: Item, pattern: Item) -> Cond {
        if !(text.text.has_pieces() || pattern.text.has_pieces()) {
            let (matched, captured) = self.match_plain(text.text, pattern);
            let group = |capture: Text| match capture.is_empty() {
                true => Vec::new().into(),
                false => {
                    self.one_of(vec![Item { text: capture, when: matched, origin: text.origin }])
                }
            };
            self.set_matches(captured.into_iter().map(group).collect());
            return matched;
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
        if let Some(&known) = self.memo.matched.get(&(pattern.text, text))
            && !(known && self.reads_matches())
        {
            return (known.into(), Vec::new());
        }
        if store.str(pattern.text) == "^/"
            && let Some(absolute) = self.starts_absolute(text)
        {
            return (absolute, Vec::new());
        }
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
        let is_open =
            matches!(store.sole_hole(text), Some(Hole::Opaque(_))) && !self.is_found_path(&string);
        let captures = regex.captures(&string).filter(|_| !is_open);
        if store.is_known(text) {
            self.memo.matched.insert((pattern.text, text), captures.is_some());
        }
        if let Some(captures) = captures {
            let wanted = captures.into_iter().filter(|_| self.reads_matches());
            return (Cond::TRUE, wanted.map(|capture| store.text(capture)).collect());
        }
        if store.is_known(text) {
            return (Cond::FALSE, Vec::new());
        }
        let holds = self.guess_match(text, &string, &source);
        if holds.is_false() {
            return (holds, Vec::new());
        }
        let capture = |group: usize| {
            store.opaque(self.derived(&[text, pattern.text], &group.to_string(), false))
        };
        (holds, (0..=source.matches('(').count().min(9)).map(capture).collect())
    }

    /// Whether the text starts with a path that a search found.
    fn is_found_path(&self, string: &str) -> bool {
        let first = string.chars().next().and_then(|first| self.store.hole(first));
        matches!(first, Some(Hole::Opaque(opaque)) if self.store.is_found_path(opaque.subject))
    }

    /// Where a text with opaque holes matches, although its known parts alone do not.
    fn guess_match(&mut self, text: Text, string: &str, pattern: &str) -> Cond {
        let store = self.store;
        let is_path = self.is_found_path(string);
        let starts_open = matches!(
            string.chars().next().and_then(|first| store.hole(first)),
            Some(Hole::Opaque(_))
        );
        let choices = choices(pattern);
        match (store.sole_hole(text), literal_start(pattern), &choices) {
            (_, Some(start), _) if is_path => (start == '/').into(),
            // A found path is taken to be an ordinary one.
            _ if is_path && !pattern.contains(['.', '/']) => Cond::FALSE,
            (_, Some(start), _) if !starts_open && !string.starts_with(start) => Cond::FALSE,
            (Some(Hole::Opaque(opaque)), _, Some(words))
                if !is_path
                    && !matches!(opaque.subject, Subject::Machine(_) | Subject::Unknown(_)) =>
            {
                let words: Vec<Item> = words.iter().map(|word| self.item(word)).collect();
                self.any_of(&words, |this, word| this.opaque_equals(opaque, word.text))
            }
            (None, _, Some(words)) if is_whole_match(pattern) => {
                let words: Vec<Item> = words.iter().map(|word| self.item(word)).collect();
                self.any_of(&words, |this, word| this.texts_equal(text, word.text))
            }
            _ => {
                // A pattern that captures is there to take the text apart, and usually matches.
                let extracts = pattern.contains('(') && choices.is_none() && !is_path;
                self.blind_test(text, &format!("MATCHES \"{pattern}\""), extracts)
            }
        }
    }

    pub fn regex(&mut self, pattern: &str) -> Result<Rc<Regex>, String> {
        let compile = || Regex::new(pattern).map(Rc::new);
        let regex =
            self.memo.regexes.entry(self.store.text(pattern)).or_insert_with(compile).clone()?;
        self.charge(&regex);
        Ok(regex)
    }

    /// Counts a pattern's searches so far towards the limit on work.
    pub(super) fn charge(&mut self, regex: &Regex) {
        const WORK_PER_STEP: usize = 64;
        let work = regex.take_work();
        self.steps += work / WORK_PER_STEP;
        if work > Regex::MAX_WORK {
            self.limit(format!(
                "a regular expression passes the limit of {} steps",
                Regex::MAX_WORK
            ));
        }
    }

    /// Whether any code may read what a match would set.
    pub(super) fn reads_matches(&self) -> bool {
        self.frame.reads_matches || self.callees_read_matches
    }

    /// Sets `CMAKE_MATCH_<n>`, and clears those that an earlier match set.
    pub fn set_matches(&mut self, groups: Vec<Value>) {
        // Most tests fail, and find nothing to clear.
        let is_set =
            self.memo.match_names.first().is_some_and(|&whole| self.scopes.may_have_items(whole));
        if !self.reads_matches() || groups.is_empty() && !is_set {
            return;
        }
        for (name, value) in self.match_variables(groups) {
            self.write_match(name, value);
        }
    }

    pub(super) fn match_variables(&mut self, groups: Vec<Value>) -> Vec<(Text, Value)> {
        let store = self.store;
        while self.memo.match_names.len() < groups.len() {
            self.memo
                .match_names
                .push(store.text(&format!("CMAKE_MATCH_{}", self.memo.match_names.len())));
        }
        if self.memo.match_names.is_empty() {
            return Vec::new();
        }
        let mut count = self.plain_value("0");
        for (index, group) in groups.iter().enumerate().skip(1) {
            let is_filled = lists::any(store, group.items());
            if !is_filled.is_false() {
                count =
                    lists::merge(store, is_filled, &self.plain_value(&index.to_string()), &count);
            }
        }
        let padded = groups.into_iter().chain(std::iter::repeat(Vec::new().into()));
        let named = self.memo.match_names.iter().copied().zip(padded);
        named
            // An empty group defines nothing; it only clears what an earlier match set.
            .filter(|(name, group)| !group.items().is_empty() || self.scopes.may_have_items(*name))
            .chain([(store.text("CMAKE_MATCH_COUNT"), count)])
            .collect()
    }
}

/// The character that each match starts the text with.
fn literal_start(pattern: &str) -> Option<char> {
    let start = pattern.strip_prefix('^').filter(|_| !pattern.contains('|'))?.chars().next()?;
    (start.is_alphanumeric() || matches!(start, '-' | '/')).then_some(start)
}

/// The words of a pattern that only lists some, as `^(a|b)$` does.
fn choices(pattern: &str) -> Option<Vec<&str>> {
    let words: Vec<_> =
        pattern.split(['^', '$', '(', ')', '|']).filter(|word| !word.is_empty()).collect();
    let is_word = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
    let is_nested =
        pattern.replace(")$", "").replace("^(", "").trim_matches(['(', ')']).contains(['(', ')']);
    (!is_nested && words.iter().all(is_word)).then_some(words)
}

/// Whether each of a pattern's choices must be all of the text.
fn is_whole_match(pattern: &str) -> bool {
    let grouped = pattern.starts_with("^(") && pattern.ends_with(")$");
    grouped || pattern.split('|').all(|choice| choice.starts_with('^') && choice.ends_with('$'))
}
