//! A tower layer that mends three faults of tower-lsp: it stays up after `exit`, refuses
//! `"params": null`, and dies when a handler panics.

use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_service::Service;

/// How a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client asked for `shutdown` first.
    Orderly,
    Abrupt,
}

pub struct Guard<S> {
    inner: S,
    ending: Ending,
    ended: Option<oneshot::Sender<Ending>>,
}

impl<S> Guard<S> {
    /// The guarded service, and the news that its session has ended.
    pub fn new(inner: S) -> (Self, oneshot::Receiver<Ending>) {
        let (ended, news) = oneshot::channel();
        (Self { inner, ending: Ending::Abrupt, ended: Some(ended) }, news)
    }
}

impl<S> Service<Request> for Guard<S>
where
    S: Service<Request, Response = Option<Response>>,
    S::Future: Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request) -> Self::Future {
        match request.method() {
            "shutdown" => {
                self.ending = Ending::Orderly;
                request = without_params(request);
            }
            "exit" => {
                // Whoever has stopped listening has ended the session already.
                let _ = self.ended.take().map(|ended| ended.send(self.ending));
            }
            _ => {}
        }
        let id = request.id().cloned();
        let failure = |_| Ok(id.map(|id| Response::from_error(id, Error::internal_error())));
        let answer = AssertUnwindSafe(self.inner.call(request)).catch_unwind();
        answer.map(|answer| answer.unwrap_or_else(failure)).boxed()
    }
}

fn without_params(request: Request) -> Request {
    match request.into_parts() {
        (method, Some(id), _) => Request::build(method).id(id).finish(),
        (method, None, _) => Request::build(method).finish(),
    }
}

#[cfg(test)]
mod tests {
    use tower_lsp::jsonrpc::{ErrorCode, Result};
    use tower_lsp::lsp_types::{Hover, HoverParams, InitializeParams, InitializeResult};
    use tower_lsp::{LanguageServer, LspService};

    use super::*;

    struct Fragile;

    #[tower_lsp::async_trait]
    impl LanguageServer for Fragile {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }

        async fn hover(&self, _: HoverParams) -> Result<Option<Hover>> {
            panic!("a fault in a handler")
        }
    }

    #[tokio::test]
    async fn a_panic_costs_one_answer() {
        let (mut guard, ended) = Guard::new(LspService::new(|_| Fragile).0);
        let mut id = 0;
        let mut ask = async |method: &'static str, params: &str| {
            let params = serde_json::from_str::<serde_json::Value>(params).unwrap();
            id += 1;
            let answer = guard.call(Request::build(method).id(id).params(params).finish()).await;
            answer.unwrap().unwrap().error().map(|error| error.code)
        };
        let cursor = r#"{"textDocument":{"uri":"file:///a"},"position":{"line":0,"character":0}}"#;
        assert_eq!(ask("initialize", r#"{"capabilities":{}}"#).await, None);
        assert_eq!(ask("textDocument/hover", cursor).await, Some(ErrorCode::InternalError));
        assert_eq!(ask("shutdown", "null").await, None);
        drop(guard.call(Request::build("exit").finish()));
        assert_eq!(ended.await, Ok(Ending::Orderly));
    }
}
