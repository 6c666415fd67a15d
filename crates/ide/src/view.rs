//! A project as the editor sees it: the last model, and the texts as they are now.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmakelint_model::{Access, FileId, Files, Model, Origin, Site, Source, Store, Text};
use cmakelint_syntax::{Argument, Command, Keyword, Listfile, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Kind;
use crate::shift::Shift;

pub struct View<'a> {
    pub(crate) model: &'a Model,
    /// The texts that are open in the editor.
    pub(crate) open: &'a BTreeMap<PathBuf, Arc<Source>>,
    /// For files that the model names without having read them.
    pub(crate) disk: &'a dyn Files,
    /// From each file as it was evaluated to its text now.
    shifts: RefCell<FxHashMap<FileId, Shift>>,
}

/// A file's current text.
#[derive(Clone, Debug)]
pub struct Document {
    pub path: PathBuf,
    pub source: Arc<Source>,
}

#[derive(Clone, Debug)]
pub struct Location {
    pub document: Document,
    pub span: Span,
}

impl Document {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.source.bytes
    }

    pub(crate) fn tree(&self) -> &Listfile {
        self.source.tree()
    }

    pub(crate) fn text(&self, span: Span) -> Cow<'_, str> {
        span.text(self.bytes())
    }

    pub(crate) fn at(&self, span: Span) -> Location {
        Location { document: self.clone(), span }
    }

    /// A command's name in lower case.
    pub(crate) fn name_of(&self, command: &Command) -> String {
        self.text(command.name).to_ascii_lowercase()
    }

    /// A command's arguments as written, without their quotes.
    pub(crate) fn arguments(&self, command: &Command) -> Vec<Cow<'_, str>> {
        let written = |argument: &Argument| self.text(argument.content);
        self.tree().arguments(command).iter().map(written).collect()
    }

    pub(crate) fn command_at(&self, offset: u32) -> Option<&Command> {
        Some(&self.tree().commands[self.tree().command_at(offset)?])
    }

    /// The commands between an opener or branch and what ends it.
    pub(crate) fn body(&self, index: usize) -> &[Command] {
        let commands = &self.tree().commands;
        &commands[index + 1..commands[index].body_end as usize]
    }

    /// The index of the innermost `function` or `macro` that a command opens or lies in.
    pub(crate) fn definition_around(&self, index: usize) -> Option<usize> {
        let mut around = [index].into_iter().chain(self.tree().enclosing(index));
        around.find(|&index| is_definition(&self.tree().commands[index]))
    }

    /// Whether nothing but white space, and no empty line, lies between two offsets.
    pub(crate) fn adjoin(&self, end: u32, start: u32) -> bool {
        let gap = &self.bytes()[end as usize..start as usize];
        gap.trim_ascii().is_empty() && memchr::memchr_iter(b'\n', gap).count() <= 1
    }

    /// The text up to an offset.
    pub(crate) fn before(&self, offset: u32) -> &[u8] {
        &self.bytes()[..offset as usize]
    }

    pub(crate) fn in_comment(&self, offset: u32) -> bool {
        let comments = &self.tree().comments;
        let before = comments.partition_point(|comment| comment.start < offset);
        before.checked_sub(1).is_some_and(|last| offset <= comments[last].end)
    }

    /// Whether `@NAME@` is substituted in it. Such a file may hold any language.
    pub(crate) fn is_template(&self) -> bool {
        !self.path.ends_with("CMakeLists.txt") && self.path.extension().is_none_or(|e| e != "cmake")
    }
}

pub fn is_definition(command: &Command) -> bool {
    matches!(command.keyword, Keyword::Function | Keyword::Macro)
}

impl Location {
    pub(crate) fn key(&self) -> (&Path, Span) {
        (&self.document.path, self.span)
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.span.contains(other.span) && self.document.path == other.document.path
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        memchr::memchr_iter(b'\n', self.document.before(self.span.start)).count() + 1
    }
}

impl<'a> View<'a> {
    pub fn new(
        model: &'a Model,
        open: &'a BTreeMap<PathBuf, Arc<Source>>,
        disk: &'a dyn Files,
    ) -> Self {
        Self { model, open, disk, shifts: RefCell::default() }
    }

    pub(crate) fn store(&self) -> &'a Store {
        &self.model.store
    }

    pub(crate) fn reads(&self) -> impl Iterator<Item = &'a Access> + use<'a> {
        self.model.symbols.iter().flat_map(|symbols| &symbols.reads)
    }

    pub(crate) fn writes(&self) -> impl Iterator<Item = &'a Access> + use<'a> {
        self.model.symbols.iter().flat_map(|symbols| &symbols.writes)
    }

    /// The project's targets and cache entries.
    pub(crate) fn declared(&self) -> impl Iterator<Item = (Kind, Text, Origin)> + use<'a> {
        let project = &self.model.project;
        let targets = project.targets.iter().map(|it| (Kind::Target, it.name, it.origin));
        targets.chain(project.cache.iter().map(|it| (Kind::Variable, it.name, it.origin)))
    }

    fn document(&self, id: FileId) -> Document {
        let file = self.store().file(id);
        let source = self.open.get(&file.path).unwrap_or(&file.source).clone();
        Document { path: file.path.clone(), source }
    }

    /// The file at a path of the model.
    pub(crate) fn read(&self, path: Text) -> Option<Document> {
        let path = self.model.scope.real_path(self.store().str(path))?;
        [path.join("CMakeLists.txt"), path].into_iter().find_map(|path| {
            let source = self.open.get(&path).cloned().or_else(|| self.disk.read(&path).ok())?;
            Some(Document { path, source })
        })
    }

    /// The files that were evaluated.
    pub(crate) fn documents(&self) -> impl Iterator<Item = Document> {
        self.store().files().map(|(id, _)| self.document(id))
    }

    /// Those, the current one, and templates such as a header's, which evaluation passes over.
    pub(crate) fn all_documents(&self, current: &Document) -> Vec<Document> {
        let evaluated: FxHashSet<Text> = self.store().files().map(|f| f.1.model_path).collect();
        let named = self.model.symbols.iter().flat_map(|symbols| &symbols.files);
        let others =
            named.filter(|file| !evaluated.contains(&file.1)).filter_map(|f| self.read(f.1));
        let mut documents: Vec<_> =
            self.documents().chain(others).chain([current.clone()]).collect();
        documents.sort_by(|a, b| a.path.cmp(&b.path));
        documents.dedup_by(|a, b| a.path == b.path);
        documents
    }

    /// Where a site of the model is now.
    pub(crate) fn locate(&self, site: Site) -> Option<Location> {
        let document = self.document(site.file);
        let evaluated = &self.store().file(site.file).source.bytes;
        let compare = || Shift::between(evaluated, document.bytes());
        let shift = *self.shifts.borrow_mut().entry(site.file).or_insert_with(compare);
        Some(Location { span: shift.apply(site.span)?, document })
    }

    /// Where a span of the current text was when the model was made.
    pub(crate) fn site(&self, document: &Document, span: Span) -> Option<Site> {
        let same = |path: &Path| path.as_os_str() == document.path.as_os_str();
        let (file, evaluated) = self.store().files().find(|(_, file)| same(&file.path))?;
        let span = Shift::between(document.bytes(), &evaluated.source.bytes).apply(span)?;
        Some(Site { file, span })
    }

    /// The argument that a text was last used in.
    pub(crate) fn last_use(&self, origin: Origin) -> Option<Location> {
        self.locate(self.store().last_step(origin)?.site)
    }

    /// The argument that a text was written in, before variables and wrappers carried it.
    pub(crate) fn written(&self, origin: Origin, text: &str) -> Option<Location> {
        self.locate(self.store().trail(origin, text).first()?.site)
    }
}
