//! The state of a session: the open documents, the engine, and its last result.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmakelint_ide::{Document, View};
use cmakelint_lint::Finding;
use cmakelint_model::{Model, Scope};
use cmakelint_workspace::live::{Engine, Project, Update};
use cmakelint_workspace::{Disk, Flags, Job, Settings, read, source};
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url, WorkspaceFolder};

use crate::capabilities::Abilities;
use crate::diagnostics::Told;
use crate::documents::{Documents, path_of};

pub struct Session {
    pub abilities: Abilities,
    pub documents: Documents,
    pub update: Update,
    pub published: BTreeMap<PathBuf, Told>,
    roots: Vec<PathBuf>,
    engine: Engine,
}

/// A finding, with what it takes to analyse it again.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub finding: &'a Finding,
    pub scope: &'a Scope,
    pub settings: &'a Settings,
}

impl Session {
    pub fn new(abilities: Abilities, engine: Engine, roots: Vec<PathBuf>) -> Self {
        engine.set_roots(roots.clone());
        let documents = Documents::new(abilities.encoding);
        Self {
            abilities,
            documents,
            update: Update::default(),
            published: BTreeMap::new(),
            roots,
            engine,
        }
    }

    pub fn change_roots(&mut self, added: &[WorkspaceFolder], removed: &[WorkspaceFolder]) {
        self.roots.retain(|root| {
            !removed.iter().any(|folder| path_of(&folder.uri).as_ref() == Some(root))
        });
        self.roots.extend(added.iter().filter_map(|folder| path_of(&folder.uri)));
        self.engine.set_roots(self.roots.clone());
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let Some(path) = path_of(&uri) else { return };
        let buffer = self.documents.open(&path, uri, version, text.into_bytes());
        // A document that is opened again may have its old version number.
        self.published.entry(path.clone()).or_default().version = None;
        self.engine.set_buffer(path, Some(buffer));
    }

    /// Returns the file that was edited.
    pub fn change(&mut self, params: DidChangeTextDocumentParams) -> Option<PathBuf> {
        let (document, changes) = (params.text_document, params.content_changes);
        let path = path_of(&document.uri)?;
        let buffer = self.documents.change(&path, document.version, changes)?;
        self.engine.set_buffer(path.clone(), Some(buffer));
        self.engine.cancel();
        Some(path)
    }

    pub fn save(&self, uri: &Url) {
        if let Some(path) = path_of(uri) {
            self.engine.saved(path);
        }
    }

    pub fn close(&mut self, uri: &Url) {
        let Some(path) = path_of(uri) else { return };
        self.documents.close(&path);
        self.engine.set_buffer(path, None);
    }

    /// Whether the last result was made from the file as it is in the editor now.
    pub fn is_current(&self, path: &Path) -> bool {
        let analysed = self.update.buffers.get(path).map(|buffer| Arc::as_ptr(&buffer.source));
        analysed == self.documents.texts().get(path).map(Arc::as_ptr)
    }

    /// Those of whole projects, then those of files whose text alone was checked.
    pub fn findings(&self) -> impl Iterator<Item = Found<'_>> {
        let analysed = self.update.projects.iter().flat_map(|project| {
            project.findings().map(|finding| Found {
                finding,
                scope: &project.scope,
                settings: &project.settings,
            })
        });
        let scanned =
            self.update.checked.iter().filter(|checked| checked.text_only).flat_map(|checked| {
                let findings = checked.report.findings.iter();
                findings.map(|finding| Found {
                    finding,
                    scope: &checked.scope,
                    settings: &checked.settings,
                })
            });
        analysed.chain(scanned)
    }

    /// The project that reads a file, or else the innermost one that it lies in.
    pub fn project_of(&self, path: &Path) -> Option<&Project> {
        let projects = || self.update.projects.iter().map(Arc::as_ref);
        let surrounds = |project: &&Project| matches!(&project.scope, Scope::Project { directory, .. } if path.starts_with(directory));
        projects().find(|project| project.reads(path)).or_else(|| projects().rfind(surrounds))
    }

    /// Asks a question about a document. Until its project is analysed, syntax alone answers.
    pub fn ask<T>(&self, uri: &Url, question: impl FnOnce(View, &Document) -> T) -> Option<T> {
        let path = path_of(uri)?;
        let open = self.documents.texts().get(&path).cloned();
        let source = open.or_else(|| Some(source(&path, read::bytes(&path).ok()?)))?;
        let document = Document { path, source };
        let question = |view: View| question(view, &document);
        Some(match self.project_of(&document.path) {
            Some(project) => self.view(&project.model.lock(), &project.settings, question),
            None => {
                let directory = document.path.parent()?;
                let scope = Scope::File { root: directory.into(), file: document.path.clone() };
                self.view(
                    &Model::empty(scope),
                    &Settings::without_file(directory, &Flags::default()),
                    question,
                )
            }
        })
    }

    pub fn view<T>(
        &self,
        model: &Model,
        settings: &Settings,
        question: impl FnOnce(View) -> T,
    ) -> T {
        let open = self.documents.texts();
        let disk = Disk::new(Job { overlay: Some(open), ..Job::new(&model.scope, settings) });
        question(View::new(model, open, &disk))
    }
}
