//! Puts requests to the editor queries, and words their answers in the protocol's types.

use cmakelint_ide::{self as ide, Declaration, Document, Kind, RenameError, View};
use cmakelint_syntax::Span;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::documents::Addresses;
use crate::edits::refusal;
use crate::markup;
use crate::positions::Positions;
use crate::session::Session;

/// Editors show a screenful, and ask again with each letter.
const MAX_WORKSPACE_SYMBOLS: usize = 500;

impl Session {
    fn positions<'a>(&self, document: &'a Document) -> Positions<'a> {
        self.documents.positions(&document.path, &document.source.bytes)
    }

    fn ask_at<T>(
        &self,
        cursor: &TextDocumentPositionParams,
        question: impl FnOnce(View, &Document, u32, &Positions) -> Option<T>,
    ) -> Option<T> {
        self.ask(&cursor.text_document.uri, |view, document| {
            let positions = self.positions(document);
            question(view, document, positions.offset(cursor.position) as u32, &positions)
        })?
    }

    fn locations(&self, found: &[ide::Location]) -> Option<Vec<Location>> {
        let addresses = self.documents.addresses();
        Some(found.iter().filter_map(|at| location(at, at.span, &addresses)).collect())
            .filter(|_| !found.is_empty())
    }

    /// What is known of the name there, then why the rules report that place.
    pub fn hover(&self, cursor: &TextDocumentPositionParams) -> Option<Hover> {
        let markdown = self.abilities.markdown;
        self.ask_at(cursor, |view, document, offset, positions| {
            let (span, blocks) = view.hover(document, offset).unzip();
            let here = self.findings_at(&document.path, Span { start: offset, end: offset });
            let mut rules: Vec<_> = here.iter().map(|found| found.finding.rule).collect();
            rules.dedup();
            let explanations = rules
                .iter()
                .map(|rule| format!("`{}`: {}.\n\n{}", rule.name, rule.summary, rule.explanation));
            let description = blocks.map(|blocks| markup::render(&blocks, markdown));
            let value = description
                .into_iter()
                .chain(explanations)
                .reduce(|a, b| format!("{a}\n\n---\n\n{b}"))?;
            let kind = if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
            let range = span.map(|span| positions.range(span.range()));
            Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range })
        })
    }

    pub fn definitions(&self, cursor: &TextDocumentPositionParams) -> Option<Vec<Location>> {
        self.ask_at(cursor, |view, document, offset, _| {
            self.locations(&view.definitions(document, offset))
        })
    }

    pub fn references(
        &self,
        cursor: &TextDocumentPositionParams,
        definitions: bool,
    ) -> Option<Vec<Location>> {
        self.ask_at(cursor, |view, document, offset, _| {
            self.locations(&view.references(document, offset, definitions))
        })
    }

    pub fn prepare_rename(&self, cursor: &TextDocumentPositionParams) -> Result<Option<Range>> {
        let answer = self.ask_at(cursor, |view, document, offset, positions| {
            match view.prepare_rename(document, offset) {
                Err(RenameError::NoSymbol) => None,
                name => Some(name.map(|name| positions.range(name.span.range()))),
            }
        });
        answer.transpose().map_err(refusal)
    }

    pub fn rename(
        &self,
        cursor: &TextDocumentPositionParams,
        name: &str,
    ) -> Result<Option<WorkspaceEdit>> {
        let places = self
            .ask_at(cursor, |view, document, offset, _| Some(view.rename(document, offset, name)));
        let Some(places) = places.transpose().map_err(refusal)? else { return Ok(None) };
        let files = places.chunk_by(|a, b| a.document.path == b.document.path).map(|places| {
            let positions = self.positions(&places[0].document);
            let edits = places
                .iter()
                .map(|at| TextEdit::new(positions.range(at.span.range()), name.into()));
            (places[0].document.path.as_path(), edits.collect())
        });
        Ok(Some(self.workspace_edit(&[], files)))
    }

    pub fn completions(&self, cursor: &TextDocumentPositionParams) -> Option<CompletionList> {
        self.ask_at(cursor, |view, document, offset, positions| {
            let ide::Completions { replaces, items } = view.completions(document, offset);
            let range = positions.range(replaces.range());
            let item = |(rank, ide::Completion { label, kind })| CompletionItem {
                kind: Some(completion_kind(kind)),
                sort_text: Some(format!("{rank:03}")),
                text_edit: Some(TextEdit::new(range, String::clone(&label)).into()),
                label,
                ..Default::default()
            };
            Some(CompletionList {
                is_incomplete: true,
                items: items.into_iter().enumerate().map(item).collect(),
            })
        })
    }

    pub fn signature_help(&self, cursor: &TextDocumentPositionParams) -> Option<SignatureHelp> {
        let information = |signature: ide::Signature| {
            let ide::Signature { label, comment, parameters, active } = signature;
            let columns = |end: usize| label[..end].encode_utf16().count() as u32;
            let parameter = |part: std::ops::Range<usize>| ParameterInformation {
                label: match self.abilities.parameter_offsets {
                    true => ParameterLabel::LabelOffsets([columns(part.start), columns(part.end)]),
                    false => ParameterLabel::Simple(label[part].into()),
                },
                documentation: None,
            };
            SignatureInformation {
                parameters: Some(parameters.into_iter().map(parameter).collect()),
                documentation: comment.map(Documentation::String),
                active_parameter: active.map(|index| index as u32),
                label,
            }
        };
        self.ask_at(cursor, |view, document, offset, _| {
            let signatures: Vec<_> =
                view.signature_help(document, offset).into_iter().map(information).collect();
            let active_parameter = signatures.first()?.active_parameter;
            Some(SignatureHelp { signatures, active_signature: Some(0), active_parameter })
        })
    }

    #[expect(deprecated, reason = "the protocol's types have a deprecated field")]
    pub fn outline(&self, uri: &Url) -> Option<DocumentSymbolResponse> {
        self.ask(uri, |view, document| {
            let declarations = view.outline(document);
            if !self.abilities.nested_symbols {
                return self.symbols(&declarations).into();
            }
            let positions = self.positions(document);
            let symbol = |Declaration { name, kind, at, extent }| DocumentSymbol {
                name,
                kind: symbol_kind(kind),
                range: positions.range(Span::range(extent)),
                selection_range: positions.range(at.span.range()),
                detail: None,
                tags: None,
                deprecated: None,
                children: None,
            };
            declarations.into_iter().map(symbol).collect::<Vec<_>>().into()
        })
    }

    pub fn search(&self, query: &str) -> Vec<SymbolInformation> {
        let projects = self.update.projects.iter();
        let mut found: Vec<_> = projects
            .flat_map(|project| {
                self.view(&project.model.lock(), &project.settings, |view| view.search(query))
            })
            .collect();
        found.sort_by_key(|declaration| declaration.name.len());
        self.symbols(&found[..found.len().min(MAX_WORKSPACE_SYMBOLS)])
    }

    #[expect(deprecated, reason = "the protocol's types have a deprecated field")]
    fn symbols(&self, declarations: &[Declaration]) -> Vec<SymbolInformation> {
        let addresses = self.documents.addresses();
        let symbols = declarations.iter().filter_map(|Declaration { name, kind, at, extent }| {
            let (name, kind, location) =
                (name.clone(), symbol_kind(*kind), location(at, *extent, &addresses)?);
            Some(SymbolInformation {
                name,
                kind,
                location,
                tags: None,
                deprecated: None,
                container_name: None,
            })
        });
        symbols.collect()
    }

    pub fn folds(&self, uri: &Url) -> Option<Vec<FoldingRange>> {
        self.ask(uri, |_, document| {
            let positions = self.positions(document);
            let fold = |fold: ide::Fold| {
                let Range { start, end } = positions.range(fold.span.range());
                let kind = fold.is_comment.then_some(FoldingRangeKind::Comment);
                FoldingRange {
                    start_line: start.line,
                    end_line: end.line,
                    kind,
                    ..Default::default()
                }
            };
            document.folds().into_iter().map(fold).collect()
        })
    }

    pub fn links(&self, uri: &Url) -> Option<Vec<DocumentLink>> {
        self.ask(uri, |view, document| {
            let (positions, links) = (self.positions(document), view.links(document));
            // An argument in a loop or a wrapper names many files, and a link can have one.
            let single =
                links.chunk_by(|a, b| a.0 == b.0).filter(|files| files.len() == 1).flatten();
            let link = |(span, file): &(Span, Document)| DocumentLink {
                range: positions.range(span.range()),
                target: self.documents.uri(&file.path),
                tooltip: None,
                data: None,
            };
            single.map(link).collect()
        })
    }
}

fn location<'a>(at: &'a ide::Location, span: Span, addresses: &Addresses<'a>) -> Option<Location> {
    addresses.location(&at.document.path, &at.document.source, span)
}

fn completion_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Command => CompletionItemKind::FUNCTION,
        Kind::Variable => CompletionItemKind::VARIABLE,
        Kind::Target => CompletionItemKind::CLASS,
        Kind::Keyword => CompletionItemKind::KEYWORD,
        Kind::Property => CompletionItemKind::PROPERTY,
        Kind::Package | Kind::Module => CompletionItemKind::MODULE,
        Kind::File => CompletionItemKind::FILE,
        Kind::Directory => CompletionItemKind::FOLDER,
    }
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Command => SymbolKind::FUNCTION,
        Kind::Target => SymbolKind::CLASS,
        _ => SymbolKind::VARIABLE,
    }
}
