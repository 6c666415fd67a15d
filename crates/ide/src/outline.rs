//! The structure of a file and of a project: what they declare, and what can be folded.

use std::borrow::Cow;

use cmakelint_syntax::{Keyword, Span};
use rustc_hash::FxHashSet;

use crate::view::is_definition;
use crate::{Document, Kind, Location, View};

#[derive(Debug)]
pub struct Declaration {
    pub name: String,
    pub kind: Kind,
    /// Where the name is written.
    pub at: Location,
    /// The whole command or block.
    pub extent: Span,
}

#[derive(Debug)]
pub struct Fold {
    /// Its first line stays visible, and so does what follows its last.
    pub span: Span,
    pub is_comment: bool,
}

impl Document {
    /// Each argument that defines a name, with the index of its command.
    fn definitions(&self) -> impl Iterator<Item = (Kind, Span, usize)> {
        self.tree().commands.iter().enumerate().flat_map(move |(index, command)| {
            let count = if is_definition(command) { usize::MAX } else { 1 };
            self.tree().arguments(command).iter().take(count).enumerate().filter_map(
                move |(position, argument)| {
                    let usage =
                        self.use_of_argument(command, position).filter(|usage| usage.defines)?;
                    Some((usage.kind, argument.content, index))
                },
            )
        })
    }

    pub(crate) fn defined_names(&self, kind: Kind) -> impl Iterator<Item = Cow<'_, str>> {
        self.definitions().filter(move |found| found.0 == kind).map(|found| self.text(found.1))
    }

    /// The functions, and the targets and variables outside of them, each where it first appears.
    fn declarations(&self) -> Vec<Declaration> {
        let commands = &self.tree().commands;
        let is_local = |index: usize| {
            commands[index].keyword == Keyword::Foreach || self.definition_around(index).is_some()
        };
        let mut seen = FxHashSet::default();
        self.definitions()
            .filter(|&(kind, name, index)| {
                !name.range().is_empty()
                    && (kind == Kind::Command
                        || !is_local(index) && seen.insert((kind, self.text(name))))
            })
            .map(|(kind, name, index)| {
                let last = &commands[commands[index].block_end as usize - 1];
                let extent = Span { start: commands[index].span.start, end: last.span.end };
                Declaration { name: self.text(name).into_owned(), kind, at: self.at(name), extent }
            })
            .collect()
    }

    pub fn folds(&self) -> Vec<Fold> {
        let tree = self.tree();
        let fold = |first: Span, last: Span, is_comment| Fold {
            span: Span { start: first.start, end: last.end },
            is_comment,
        };
        let blocks = tree.commands.iter().enumerate().map(|(index, command)| {
            fold(command.span, self.body(index).last().unwrap_or(command).span, false)
        });
        let runs = tree.comments.chunk_by(|above, below| self.adjoin(above.end, below.start));
        let comments = runs.map(|run| fold(run[0], run[run.len() - 1], true));
        blocks.chain(comments).filter(|it| self.bytes()[it.span.range()].contains(&b'\n')).collect()
    }
}

impl View<'_> {
    pub fn outline(&self, document: &Document) -> Vec<Declaration> {
        let mut declarations = document.declarations();
        declarations.extend(self.wrapped().filter(|made| made.at.document.path == document.path));
        in_order(declarations)
    }

    /// The declarations whose names have the query's letters in order.
    pub fn search(&self, query: &str) -> Vec<Declaration> {
        let fits = |declaration: &Declaration| {
            let mut letters = declaration.name.chars();
            query.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
        };
        let written = self.documents().flat_map(|document| document.declarations());
        in_order(written.chain(self.wrapped()).filter(fits).collect())
    }

    /// The targets and cache entries that wrappers made, each at the outermost call.
    fn wrapped(&self) -> impl Iterator<Item = Declaration> {
        self.declared().filter_map(|(kind, name, origin)| {
            let step = self.store().last_step(origin)?;
            let at = self.locate(self.store().wrappers(step.call).last()?.site)?;
            Some(Declaration {
                name: self.store().show(name).into_owned(),
                kind,
                extent: at.span,
                at,
            })
        })
    }
}

fn in_order(mut declarations: Vec<Declaration>) -> Vec<Declaration> {
    declarations.sort_by(|a, b| (a.at.key(), &a.name).cmp(&(b.at.key(), &b.name)));
    declarations.dedup_by(|a, b| a.at.key() == b.at.key() && a.name == b.name);
    declarations
}
