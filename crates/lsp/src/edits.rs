//! Turns changed files into the protocol's edits.

use std::path::Path;

use cmakelint_workspace::FileChange;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use crate::session::Session;

/// The protocol's `RequestFailed`: the request was in order, and the editor shows the reason.
pub fn refusal(reason: impl ToString) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: reason.to_string().into(), data: None }
}

impl Session {
    pub fn edit_for(&self, changes: &[FileChange]) -> Result<WorkspaceEdit> {
        let created: Vec<_> = changes
            .iter()
            .filter(|change| change.old.is_none())
            .map(|change| change.path.as_path())
            .collect();
        if !created.is_empty() && !self.abilities.creates_files {
            return Err(refusal(
                "this editor cannot create files for a server; use the command line",
            ));
        }
        let files =
            changes.iter().map(|change| Ok((change.path.as_path(), self.text_edits(change)?)));
        Ok(self.workspace_edit(&created, files.collect::<Result<Vec<_>>>()?))
    }

    /// Replaces only the lines that differ, so that the cursor and the undo history stay.
    fn text_edits(&self, FileChange { path, old, new }: &FileChange) -> Result<Vec<TextEdit>> {
        if self.documents.texts().get(path).is_some_and(|now| Some(&now.bytes) != old.as_ref()) {
            return Err(Error::content_modified());
        }
        let Some(old) = old else {
            // Neovim gives a new file an empty line, which would stay unless it is replaced.
            let whole = Range::new(Position::new(0, 0), Position::new(1, 0));
            return Ok(vec![TextEdit::new(whole, String::from_utf8_lossy(new).into())]);
        };
        let positions = self.documents.positions(path, old);
        let [old_lines, new_lines] =
            [old, new].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
        let (mut edits, mut offset) = (Vec::new(), 0);
        for operation in capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
            let start = offset;
            offset += old_lines[operation.old_range()].iter().map(|line| line.len()).sum::<usize>();
            if operation.tag() != DiffTag::Equal {
                let text =
                    String::from_utf8(new_lines[operation.new_range()].concat()).map_err(|_| {
                        refusal(format!("{} is not UTF-8; open it first", path.display()))
                    })?;
                // A byte order mark that lies before the editor's first column stays there.
                let hidden = positions.offset(Position::default()).saturating_sub(start);
                edits.push(TextEdit::new(
                    positions.range(start..offset),
                    text.get(hidden..).unwrap_or_default().into(),
                ));
            }
        }
        Ok(edits)
    }

    pub fn workspace_edit<'a>(
        &self,
        created: &[&Path],
        files: impl IntoIterator<Item = (&'a Path, Vec<TextEdit>)>,
    ) -> WorkspaceEdit {
        let files = files
            .into_iter()
            .filter_map(|(path, edits)| Some((path, self.documents.uri(path)?, edits)));
        if !self.abilities.versioned_edits && created.is_empty() {
            return WorkspaceEdit::new(files.map(|(_, uri, edits)| (uri, edits)).collect());
        }
        let creations = created.iter().filter_map(|path| self.documents.uri(path)).map(|uri| {
            DocumentChangeOperation::Op(ResourceOp::Create(CreateFile {
                uri,
                options: None,
                annotation_id: None,
            }))
        });
        let edits = files.map(|(path, uri, edits)| {
            let text_document = OptionalVersionedTextDocumentIdentifier {
                uri,
                version: self.documents.version(path),
            };
            DocumentChangeOperation::Edit(TextDocumentEdit {
                text_document,
                edits: edits.into_iter().map(OneOf::Left).collect(),
            })
        });
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Operations(creations.chain(edits).collect())),
            ..Default::default()
        }
    }
}
