//! Passes what the engine says on to the client: diagnostics, errors and progress.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cmakelint_workspace::live::{Event, Update};
use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use crate::session::Session;

/// A shorter analysis would only make the editor's status line flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);

/// What there may be something to tell about. One task hears both, which keeps the telling in order.
pub struct Sources {
    pub events: UnboundedReceiver<Event>,
    /// The files that the client has changed.
    pub edits: UnboundedReceiver<PathBuf>,
}

pub async fn relay(mut sources: Sources, session: Arc<Mutex<Session>>, client: Client) {
    let shows_progress = session.lock().abilities.progress;
    // Dropping it ends the progress report.
    let mut working: Option<oneshot::Sender<()>> = None;
    let mut reports = 0;
    loop {
        let event = tokio::select! {
            biased;
            event = sources.events.recv() => event,
            Some(path) = sources.edits.recv() => {
                let news = session.lock().early_news(path);
                send(&client, news).await;
                continue;
            }
        };
        match event {
            Some(Event::Started) if shows_progress && working.is_none() => {
                let (sender, done) = oneshot::channel();
                working = Some(sender);
                reports += 1;
                let token = NumberOrString::String(format!("cmakelint-{reports}"));
                tokio::spawn(report_progress(client.clone(), token, done));
            }
            Some(Event::Started) => {}
            Some(Event::Updated(update)) => {
                working = None;
                publish(update, &session, &client).await;
            }
            Some(Event::WatchFailed(error)) => {
                client.show_message(MessageType::WARNING, error).await
            }
            None => return,
        }
    }
}

async fn send(client: &Client, news: impl IntoIterator<Item = PublishDiagnosticsParams>) {
    for PublishDiagnosticsParams { uri, diagnostics, version } in news {
        client.publish_diagnostics(uri, diagnostics, version).await;
    }
}

async fn publish(update: Update, session: &Mutex<Session>, client: &Client) {
    let messages =
        |update: &Update| update.errors.iter().map(ToString::to_string).collect::<Vec<_>>();
    let mut errors = messages(&update);
    // Freeing the old models can wait until the client has been told.
    let previous = std::mem::replace(&mut session.lock().update, update);
    let news = session.lock().news();
    send(client, news).await;
    let known = messages(&previous);
    errors.retain(|error| !known.contains(error));
    for error in errors {
        client.show_message(MessageType::ERROR, error).await;
    }
    tokio::task::yield_now().await;
    drop(previous);
}

async fn report_progress(client: Client, token: ProgressToken, mut done: oneshot::Receiver<()>) {
    if tokio::time::timeout(PROGRESS_DELAY, &mut done).await.is_ok() {
        return;
    }
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
        return;
    }
    let report = |step| {
        let value = ProgressParamsValue::WorkDone(step);
        client.send_notification::<Progress>(ProgressParams { token: token.clone(), value })
    };
    let title = "Analysing the CMake project".into();
    report(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, ..Default::default() })).await;
    let _ = done.await;
    report(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
