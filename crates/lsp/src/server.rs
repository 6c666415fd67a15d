//! Routes each message to the session.
//!
//! tower-lsp keeps messages in order only up to a handler's first `await`, so no handler that
//! changes the session has one.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use cmakelint_workspace::Flags;
use cmakelint_workspace::live::{Engine, Event, Options};
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use crate::capabilities::{self, Abilities};
use crate::documents::path_of;
use crate::edits::refusal;
use crate::events::{Sources, relay};
use crate::session::Session;

pub struct Server {
    client: Client,
    cwd: PathBuf,
    flags: Flags,
    session: OnceLock<Arc<Mutex<Session>>>,
    edits: OnceLock<UnboundedSender<PathBuf>>,
    /// The engine starts at once, but the client may be told nothing before it is initialised.
    unheard: Mutex<Option<UnboundedReceiver<Event>>>,
}

impl Server {
    pub fn new(client: Client, cwd: PathBuf, flags: Flags) -> Self {
        let (session, edits, unheard) = Default::default();
        Self { client, cwd, flags, session, edits, unheard }
    }

    fn shared(&self) -> &Arc<Mutex<Session>> {
        self.session.get().expect("tower-lsp lets nothing through before `initialize`")
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.shared().lock()
    }

    async fn perform(&self, task: Value) -> Result<WorkspaceEdit> {
        let task = serde_json::from_value(task)
            .map_err(|error| Error::invalid_params(error.to_string()))?;
        let work = self.session().prepare(task)?;
        let changes = work.run().await?;
        self.session().edit_for(&changes)
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let roots: Vec<_> = match &params.workspace_folders {
            Some(folders) => folders.iter().filter_map(|folder| path_of(&folder.uri)).collect(),
            None => params.root_uri.iter().filter_map(path_of).collect(),
        };
        let cwd = roots.first().unwrap_or(&self.cwd).clone();
        let options = Options { cwd, flags: self.flags.clone(), for_editor: true };
        let (engine, events) = Engine::start(options).map_err(refusal)?;
        *self.unheard.lock() = Some(events);
        let abilities = Abilities::of(&params.capabilities);
        self.session.get_or_init(|| Arc::new(Mutex::new(Session::new(abilities, engine, roots))));
        Ok(InitializeResult {
            capabilities: capabilities::offered(abilities.encoding),
            server_info: Some(ServerInfo {
                name: "cmakelint".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if let Some(events) = self.unheard.lock().take() {
            let (sender, edits) = unbounded_channel();
            self.edits.get_or_init(|| sender);
            let sources = Sources { events, edits };
            tokio::spawn(relay(sources, self.shared().clone(), self.client.clone()));
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.session().change_roots(&params.event.added, &params.event.removed);
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.session().open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        if let Some((path, edits)) = self.session().change(params).zip(self.edits.get()) {
            // The relay ends only with the engine.
            let _ = edits.send(path);
        }
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.session().save(&params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session().close(&params.text_document.uri);
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        Ok(self
            .session()
            .actions(&params)
            .map(|actions| actions.into_iter().map(Into::into).collect()))
    }

    async fn code_action_resolve(&self, mut action: CodeAction) -> Result<CodeAction> {
        if let Some(task) = action.data.take() {
            action.edit = Some(self.perform(task).await?);
        }
        Ok(action)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let edit = self.perform(params.arguments.into_iter().next().unwrap_or_default()).await?;
        // tower-lsp panics on the answer to a request that was dropped, as a cancelled one is.
        let client = self.client.clone();
        let applied = tokio::spawn(async move { client.apply_edit(edit).await }).await;
        applied.map_err(|_| Error::internal_error())?.map(|_| None)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        Ok(self.session().hover(&params.text_document_position_params))
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        Ok(self.session().definitions(&params.text_document_position_params).map(Into::into))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        Ok(self
            .session()
            .references(&params.text_document_position, params.context.include_declaration))
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        Ok(self.session().prepare_rename(&params)?.map(PrepareRenameResponse::Range))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.session().rename(&params.text_document_position, &params.new_name)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        Ok(self.session().completions(&params.text_document_position).map(Into::into))
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        Ok(self.session().signature_help(&params.text_document_position_params))
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        Ok(self.session().outline(&params.text_document.uri))
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        Ok(Some(self.session().search(&params.query)))
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        Ok(self.session().folds(&params.text_document.uri))
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        Ok(self.session().links(&params.text_document.uri))
    }
}
