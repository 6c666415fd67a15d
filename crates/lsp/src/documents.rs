//! The documents that are open in the editor, and how the protocol addresses places in files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmakelint_model::Source;
use cmakelint_syntax::Span;
use cmakelint_workspace::live::Buffer;
use cmakelint_workspace::{Overlay, paths, source};
use tower_lsp::lsp_types::{Location, Range, TextDocumentContentChangeEvent, Url};

use crate::positions::{Encoding, Positions};

/// `None` for what is not a file, such as an untitled buffer.
pub fn path_of(uri: &Url) -> Option<PathBuf> {
    paths::absolute(&uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?).ok()
}

pub struct Documents {
    encoding: Encoding,
    texts: Overlay,
    /// Each one's address as the client spells it, and its version.
    labels: BTreeMap<PathBuf, (Url, i32)>,
}

impl Documents {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, texts: Overlay::new(), labels: BTreeMap::new() }
    }

    pub fn texts(&self) -> &Overlay {
        &self.texts
    }

    pub fn version(&self, path: &Path) -> Option<i32> {
        Some(self.labels.get(path)?.1)
    }

    pub fn uri(&self, path: &Path) -> Option<Url> {
        self.labels
            .get(path)
            .map(|label| label.0.clone())
            .or_else(|| Url::from_file_path(path).ok())
    }

    pub fn open(&mut self, path: &Path, uri: Url, version: i32, text: Vec<u8>) -> Buffer {
        let source = source(path, text);
        self.texts.insert(path.into(), source.clone());
        self.labels.insert(path.into(), (uri, version));
        Buffer { version, source }
    }

    /// `None` if the document is not open.
    pub fn change(
        &mut self,
        path: &Path,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) -> Option<Buffer> {
        let mut text = self.texts.get(path)?.bytes.clone();
        for change in changes {
            match change.range {
                Some(range) => {
                    let replaced = Positions::new(&text, self.encoding).span(range);
                    text.splice(replaced, change.text.into_bytes());
                }
                None => text = change.text.into_bytes(),
            }
        }
        Some(self.open(path, self.uri(path)?, version, text))
    }

    pub fn close(&mut self, path: &Path) {
        self.texts.remove(path);
        self.labels.remove(path);
    }

    /// The positions in a file's text, as the editor counts them.
    pub fn positions<'a>(&self, path: &Path, text: &'a [u8]) -> Positions<'a> {
        match self.texts.contains_key(path) {
            true => Positions::new(text, self.encoding),
            false => Positions::of_file(text, self.encoding),
        }
    }

    pub fn addresses(&self) -> Addresses<'_> {
        Addresses { documents: self, known: RefCell::default() }
    }
}

/// Turns many spans into ranges, finding each text's lines once.
pub struct Addresses<'a> {
    documents: &'a Documents,
    known: RefCell<BTreeMap<*const Source, Positions<'a>>>,
}

impl<'a> Addresses<'a> {
    pub fn range(&self, path: &Path, source: &'a Arc<Source>, span: Span) -> Range {
        let mut known = self.known.borrow_mut();
        let positions = || self.documents.positions(path, &source.bytes);
        known.entry(Arc::as_ptr(source)).or_insert_with(positions).range(span.range())
    }

    pub fn location(&self, path: &Path, source: &'a Arc<Source>, span: Span) -> Option<Location> {
        Some(Location::new(self.documents.uri(path)?, self.range(path, source, span)))
    }
}
