//! Tells a function's own variables from others of the same name.
//!
//! CMake's scopes are dynamic, so a variable counts as a function's own only if nothing that the
//! function calls could see it. All others of one name count as one variable.

use std::collections::BTreeMap;
use std::path::Path;

use cmakelint_syntax::{Keyword, Span};
use rustc_hash::FxHashSet;

use crate::occurrences::Occurrence;
use crate::symbol::Symbol;
use crate::{Location, View};

/// A function or macro, by its file and the index of its first command.
pub type Body<'a> = (&'a Path, usize);

pub fn body_around(at: &Location) -> Option<Body<'_>> {
    let index = at.document.tree().command_at(at.span.start)?;
    Some((&at.document.path, at.document.definition_around(index)?))
}

/// Whether a body gives the variable a value of its own before any use, and keeps it to itself.
fn binds(opener: usize, occurrences: &[&Occurrence]) -> bool {
    let (first, document) = (occurrences[0], &occurrences[0].at.document);
    let header = &document.tree().commands[opener];
    let arguments_at = |span: Span| document.command_at(span.start).map(|c| document.arguments(c));
    let escapes = |occurrence: &&Occurrence| {
        let is_target = !document.before(occurrence.at.span.start).ends_with(b"{");
        let leaves = |word: &str| matches!(word, "PARENT_SCOPE" | "CACHE" | "PROPAGATE");
        is_target
            && arguments_at(occurrence.at.span).into_iter().flatten().any(|word| leaves(&word))
    };
    let Some(assignment) = document.command_at(first.at.span.start) else { return false };
    let name = document.name_of(assignment);
    let caches = name.ends_with("option") || name.starts_with("find_");
    let reads_itself =
        occurrences.get(1).is_some_and(|next| assignment.span.contains(next.at.span));
    let assigns = first.defines && !caches && !reads_itself && header.keyword == Keyword::Function;
    (header.span.contains(first.at.span) || assigns) && !occurrences.iter().any(escapes)
}

impl View<'_> {
    /// Drops the occurrences that are of another variable than the one at the cursor.
    pub(crate) fn keep_in_scope(&self, symbol: &Symbol, found: &mut Vec<Occurrence>) {
        let mut bodies: BTreeMap<Body, Vec<&Occurrence>> = BTreeMap::new();
        for occurrence in found.iter() {
            if let Some(body) = body_around(&occurrence.at) {
                bodies.entry(body).or_default().push(occurrence);
            }
        }
        let (binding, free): (Vec<_>, Vec<_>) =
            bodies.iter().partition(|(body, uses)| binds(body.1, uses));
        let free: FxHashSet<Body> = free.into_iter().map(|(body, _)| *body).collect();
        let private: FxHashSet<Body> = binding
            .into_iter()
            .filter(|(body, uses)| !self.may_call(&uses[0].at, body.1, &free))
            .map(|(body, _)| *body)
            .collect();
        let owner = |at| body_around(at).filter(|body| private.contains(body));
        let in_scope = found.iter().filter(|found| owner(&found.at) == owner(&symbol.at));
        *found = in_scope.cloned().collect();
    }

    /// Whether the body that opens at an index may run one of `bodies`, or another file.
    fn may_call(&self, within: &Location, opener: usize, bodies: &FxHashSet<Body>) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![(within.document.clone(), opener)];
        while let Some((document, opener)) = pending.pop() {
            for command in document.body(opener) {
                let name = document.name_of(command);
                if matches!(name.as_str(), "include" | "add_subdirectory" | "configure_file") {
                    return true;
                }
                if seen.insert(name.clone()) {
                    for callee in self.evaluated_callables(&name) {
                        if bodies.contains(&(&callee.name.document.path, callee.opener)) {
                            return true;
                        }
                        pending.push((callee.name.document, callee.opener));
                    }
                }
            }
        }
        false
    }
}
