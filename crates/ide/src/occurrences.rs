//! Where a symbol is defined and used.

use cmakelint_model::{Access, Origin, Site, Step, Text};
use cmakelint_syntax::Span;
use rustc_hash::FxHashSet;

use crate::symbol::Symbol;
use crate::words::{find_word, word_at};
use crate::{Document, Kind, Location, View};

#[derive(Clone, Debug)]
pub struct Occurrence {
    pub at: Location,
    pub defines: bool,
    /// False where the name is computed, or is more than a name, so that it cannot be replaced.
    pub replaceable: bool,
}

impl View<'_> {
    /// Where the symbol at an offset comes from; for a file's name, that file.
    pub fn definitions(&self, document: &Document, offset: u32) -> Vec<Location> {
        let symbol = self.symbol_at(document, offset);
        let mut found = match &symbol {
            Some(symbol) if symbol.kind == Kind::Command => {
                self.callables(symbol).into_iter().map(|callable| callable.name).collect()
            }
            Some(symbol) => self.assignments(symbol),
            None => Vec::new(),
        };
        if found.is_empty() {
            let links = self.links(document).into_iter();
            let here = links.filter(|(span, _)| span.start <= offset && offset <= span.end);
            found.extend(here.map(|(_, file)| file.at(Span::default())));
        }
        found
    }

    pub fn references(&self, document: &Document, offset: u32, definitions: bool) -> Vec<Location> {
        let found = self.symbol_at(document, offset).into_iter().flat_map(|s| self.occurrences(&s));
        found.filter(|found| definitions || !found.defines).map(|found| found.at).collect()
    }

    /// The definitions of a target, or those of a variable that give it its value here.
    fn assignments(&self, symbol: &Symbol) -> Vec<Location> {
        let store = self.store();
        let items = self.accesses(symbol).into_iter().flat_map(|access| access.value.items());
        let command = |site: Site| Some((site.file, store.command_at(site)?.0.span));
        let givers: FxHashSet<_> =
            items.filter_map(|item| command(store.last_step(item.origin)?.site)).collect();
        let name = store.existing(&symbol.name);
        let reaching = self.writes().filter(|write| {
            Some(write.name) == name && command(write.site).is_some_and(|at| givers.contains(&at))
        });
        let reaching =
            reaching.filter_map(|write| self.access_occurrence(write, &symbol.name, true));
        let mut found = tidy(reaching.collect());
        if found.is_empty() {
            found = self.occurrences(symbol);
        }
        found.into_iter().filter(|found| found.defines).map(|found| found.at).collect()
    }

    /// What the evaluator recorded of a variable at the cursor.
    pub(crate) fn accesses(&self, symbol: &Symbol) -> Vec<&Access> {
        let mut accesses = self.accesses_around(&symbol.at.document, symbol.at.span);
        accesses.retain(|access| {
            symbol.kind == Kind::Variable && self.store().show(access.name) == symbol.name
        });
        accesses
    }

    /// In the order of files and offsets.
    pub(crate) fn occurrences(&self, symbol: &Symbol) -> Vec<Occurrence> {
        let documents = self.all_documents(&symbol.at.document);
        let mut found = self.evaluated_occurrences(symbol);
        found.extend(documents.iter().flat_map(|document| written_occurrences(document, symbol)));
        let mut found = tidy(found);
        if symbol.kind == Kind::Variable {
            self.keep_in_scope(symbol, &mut found);
        }
        found
    }

    /// The places that only evaluation connects with the symbol.
    pub(crate) fn evaluated_occurrences(&self, symbol: &Symbol) -> Vec<Occurrence> {
        let Some(name) = self.store().existing(&symbol.name) else { return Vec::new() };
        if symbol.kind == Kind::Variable {
            let accesses = self.writes().map(|a| (a, true)).chain(self.reads().map(|a| (a, false)));
            let named = accesses.filter(|(access, _)| access.name == name);
            let found = named.map(|(a, defines)| self.access_occurrence(a, &symbol.name, defines));
            return found.flatten().collect();
        }
        let mentions = match symbol.kind {
            Kind::Target => self.target_mentions(name),
            _ => {
                let functions = self.model.project.functions.iter();
                functions.filter(|f| f.name == name).map(|f| (f.origin, true)).collect()
            }
        };
        let found =
            mentions.into_iter().map(|(origin, defines)| self.trace(origin, &symbol.name, defines));
        found.flatten().collect()
    }

    /// The origin of each use of a target's name, and whether that use makes the target.
    fn target_mentions(&self, name: Text) -> FxHashSet<(Origin, bool)> {
        let project = &self.model.project;
        let targets = project.targets.iter().map(|target| (target.name, target.origin, true));
        let aliases = project.aliases.iter().map(|alias| (alias.name, alias.origin, true));
        let recorded = self.model.symbols.iter().flat_map(|symbols| &symbols.targets);
        let links = project.targets.iter().flat_map(|target| {
            let properties = ["LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES"].into_iter();
            properties.flat_map(|property| target.property(self.store(), property))
        });
        let views = [cmakelint_model::View::Build, cmakelint_model::View::Install];
        let links = links.filter(|item| {
            item.text.has_pieces() || self.store().str(item.text).contains(self.store().str(name))
        });
        let links =
            links.flat_map(|&item| views.map(|view| self.store().entries(&[item], view))).flatten();
        targets
            .chain(aliases)
            .chain(recorded.map(|&(name, origin)| (name, origin, false)))
            .chain(links.map(|entry| (entry.text, entry.origin, false)))
            .filter(|mention| mention.0 == name)
            .map(|(_, origin, defines)| (origin, defines))
            .collect()
    }

    fn access_occurrence(&self, access: &Access, name: &str, defines: bool) -> Option<Occurrence> {
        let at = self.locate(access.site)?;
        let here = occurrence_in(at, name, defines);
        if here.replaceable {
            Some(here)
        } else {
            self.trace(access.origin, name, defines).or(Some(here))
        }
    }

    /// Follows a name back to where it is written; a computed one, to where its largest part is.
    fn trace(&self, origin: Origin, name: &str, defines: bool) -> Option<Occurrence> {
        let store = self.store();
        let mut parts = [name]
            .into_iter()
            .chain(name.match_indices(['_', ':', '-']).map(|(at, _)| &name[at + 1..]));
        let writing = |part: &str| {
            let first = *store.trail(origin, part).first()?;
            let writes =
                |step: &Step| !part.is_empty() && store.site_text(step.site).contains(part);
            Some(first).filter(writes)
        };
        let step = parts.find_map(writing).or_else(|| store.last_step(origin))?;
        Some(occurrence_in(self.locate(step.site)?, name, defines))
    }
}

/// Narrows an argument to the name, if that is in it.
fn occurrence_in(at: Location, name: &str, defines: bool) -> Occurrence {
    let document = &at.document;
    let word = find_word(document.bytes(), at.span, name).next();
    // A project's name names its package and variables too.
    let names_project =
        document.command_at(at.span.start).is_some_and(|c| document.name_of(c) == "project");
    let replaceable = word.is_some() && !names_project;
    Occurrence { at: document.at(word.unwrap_or(at.span)), defines, replaceable }
}

pub fn written_occurrences(document: &Document, symbol: &Symbol) -> Vec<Occurrence> {
    let folded;
    let text = if symbol.kind == Kind::Command {
        folded = document.bytes().to_ascii_lowercase();
        &folded
    } else {
        document.bytes()
    };
    let occurrence = |word: Span| {
        let directive = document.text(word_at(text, word.start.saturating_sub(1)));
        if symbol.kind == Kind::Variable && directive.starts_with("cmakedefine") {
            // The name is a macro of the C code as well.
            return Some(Occurrence { at: document.at(word), defines: false, replaceable: false });
        }
        let usage = document.use_of(word).filter(|usage| usage.kind == symbol.kind)?;
        Some(Occurrence { at: document.at(word), defines: usage.defines, replaceable: true })
    };
    find_word(text, Span::new(0, text.len()), &symbol.name).filter_map(occurrence).collect()
}

/// Sorts, and merges what was found more than once.
fn tidy(mut found: Vec<Occurrence>) -> Vec<Occurrence> {
    found.sort_by(|a, b| a.at.key().cmp(&b.at.key()));
    found.dedup_by(|later, kept| {
        let same = later.at.key() == kept.at.key();
        if same {
            kept.defines |= later.defines;
            kept.replaceable |= later.replaceable;
        }
        same
    });
    found
}
