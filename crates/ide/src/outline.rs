//! The structure of a file and of a project: what they declare, and what can be folded.

use std::borrow::Cow;

use cmakelint_syntax::{Keyword, Span};
use rustc_hash::FxHashSet;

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
            let has_parameters = matches!(command.keyword, Keyword::Function | Keyword::Macro);
            let arguments = self.tree().arguments(command).iter().take(if has_parameters {
                usize::MAX
            } else {
                1
            });
            arguments.enumerate().filter_map(move |(position, argument)| {
                let usage =
                    self.use_of_argument(command, position).filter(|usage| usage.defines)?;
                Some((usage.kind, argument.content, index))
            })
        })
    }

    pub(crate) fn defined_names(&self, kind: Kind) -> impl Iterator<Item = Cow<'_, str>> {
        self.definitions().filter(move |found| found.0 == kind).map(|found| self.text(found.1))
    }

    /// The functions, and the targets and variables outside of them, each where it first appears.
    fn declarations(&self) -> Vec<Declaration> {
        let commands = &self.tree().commands;
        let is_local = |index: usize| {
            let mut around = [index].into_iter().chain(self.tree().enclosing(index));
            commands[index].keyword == Keyword::Foreach
                || around.any(|index| {
                    matches!(commands[index].keyword, Keyword::Function | Keyword::Macro)
                })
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
        let mut folds = Vec::new();
        for (index, command) in tree.commands.iter().enumerate() {
            let last = self.body(index).last().unwrap_or(command);
            folds.push(Fold {
                span: Span { start: command.span.start, end: last.span.end },
                is_comment: false,
            });
        }
        let adjoin = |above: &Span, below: &Span| {
            let gap = &self.bytes()[above.end as usize..below.start as usize];
            gap.trim_ascii().is_empty() && memchr::memchr_iter(b'\n', gap).count() <= 1
        };
        for run in tree.comments.chunk_by(adjoin) {
            folds.push(Fold {
                span: Span { start: run[0].start, end: run[run.len() - 1].end },
                is_comment: true,
            });
        }
        folds.retain(|fold| self.bytes()[fold.span.range()].contains(&b'\n'));
        folds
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
        let project = &self.model.project;
        let targets =
            project.targets.iter().map(|target| (Kind::Target, target.name, target.origin));
        let entries = project.cache.iter().map(|entry| (Kind::Variable, entry.name, entry.origin));
        targets.chain(entries).filter_map(|(kind, name, origin)| {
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
