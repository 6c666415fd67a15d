//! What the client can do, and what the server offers it.

use tower_lsp::lsp_types::*;

use crate::actions;
use crate::positions::Encoding;

#[derive(Clone, Copy)]
pub struct Abilities {
    pub encoding: Encoding,
    pub markdown: bool,
    pub progress: bool,
    /// Whether it asks for a code action's edit only once the action is chosen.
    pub resolves_edits: bool,
    pub versioned_edits: bool,
    pub creates_files: bool,
    pub nested_symbols: bool,
    pub parameter_offsets: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Self {
        let client = serde_json::json!(client);
        let can = |path: &str| client.pointer(path).is_some_and(|value| value == true);
        let lists = |path: &str, item: &str| {
            client
                .pointer(path)
                .and_then(|list| list.as_array())
                .is_some_and(|list| list.contains(&item.into()))
        };
        let utf8 = lists("/general/positionEncodings", "utf-8");
        Self {
            encoding: if utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            progress: can("/window/workDoneProgress"),
            resolves_edits: lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
            versioned_edits: can("/workspace/workspaceEdit/documentChanges"),
            creates_files: lists("/workspace/workspaceEdit/resourceOperations", "create"),
            nested_symbols: can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            parameter_offsets: can(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
        }
    }
}

pub fn offered(encoding: Encoding) -> ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let work_done_progress_options = WorkDoneProgressOptions::default();
    ServerCapabilities {
        position_encoding: Some(match encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(
            TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(TextDocumentSyncKind::INCREMENTAL),
                save: Some(true.into()),
                ..Default::default()
            }
            .into(),
        ),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            file_operations: None,
        }),
        code_action_provider: Some(
            CodeActionOptions {
                code_action_kinds: Some(vec![
                    CodeActionKind::QUICKFIX,
                    actions::FIX_ALL,
                    actions::GENERATE,
                ]),
                resolve_provider: Some(true),
                ..Default::default()
            }
            .into(),
        ),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![actions::APPLY_COMMAND.into()],
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options,
        })),
        completion_provider: Some(CompletionOptions {
            trigger_characters: characters("{</:@"),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("("),
            retrigger_characters: characters(" "),
            ..Default::default()
        }),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        ..Default::default()
    }
}
