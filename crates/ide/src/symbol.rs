//! The command, variable or target that the cursor is on.

use cmakelint_model::Access;
use cmakelint_syntax::Span;

use crate::words::word_at;
use crate::{Document, Location, View};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Command,
    Variable,
    Target,
    Keyword,
    Property,
    Package,
    Module,
    File,
    Directory,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub kind: Kind,
    /// A command's is in lower case.
    pub name: String,
    /// The word under the cursor, which for a computed name is not the name.
    pub at: Location,
}

impl<'a> View<'a> {
    pub(crate) fn symbol_at(&self, document: &Document, offset: u32) -> Option<Symbol> {
        let word = word_at(document.bytes(), offset);
        let name = document.text(word).into_owned();
        let symbol = |kind, name| Symbol { kind, name, at: document.at(word) };
        match document.use_of(word).filter(|_| !name.is_empty()).map(|usage| usage.kind) {
            Some(Kind::Command) => return Some(symbol(Kind::Command, name.to_ascii_lowercase())),
            Some(kind) => return Some(symbol(kind, name)),
            None if name.is_empty() || document.in_comment(offset) => return None,
            None => {}
        }
        let mut accesses = self.accesses_around(document, word);
        accesses.sort_by_key(|access| access.site.span.range().len());
        if let Some(access) = accesses.first() {
            return Some(symbol(Kind::Variable, self.store().show(access.name).into_owned()));
        }
        // A wrapper's argument is what the wrapper made of it.
        let project = &self.model.project;
        let text = self.store().existing(&name);
        let known = [
            (Kind::Target, text.is_some_and(|name| project.names.contains_key(&name))),
            (Kind::Variable, text.is_some_and(|name| project.assigned.contains_key(&name))),
        ];
        let candidates = known.into_iter().filter(|known| known.1);
        let mut candidates = candidates.map(|(kind, _)| symbol(kind, name.clone()));
        let is_here = |symbol: &Symbol| {
            self.evaluated_occurrences(symbol).iter().any(|found| found.at.contains(&symbol.at))
        };
        candidates.find(is_here).or_else(|| {
            let (kind, name) = self.made_from(&document.at(word))?;
            Some(symbol(kind, name))
        })
    }

    /// The reads and writes whose name is, or is computed from, a span of the text.
    pub(crate) fn accesses_around(&self, document: &Document, span: Span) -> Vec<&'a Access> {
        let Some(site) = self.site(document, span) else { return Vec::new() };
        let is_around = |access: &&Access| {
            access.site.file == site.file && access.site.span.contains(site.span)
        };
        self.writes().chain(self.reads()).filter(is_around).collect()
    }

    /// The target or option whose name a wrapper built from this word, as by adding a prefix.
    fn made_from(&self, word: &Location) -> Option<(Kind, String)> {
        let part = word.document.text(word.span);
        let (kind, name, _) = self.declared().find(|&(_, name, origin)| {
            self.store().str(name).contains(&*part)
                && self.written(origin, &part).is_some_and(|written| written.contains(word))
        })?;
        Some((kind, self.store().show(name).into_owned()))
    }
}
