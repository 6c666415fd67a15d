//! A small editor that speaks to the server over standard input and output.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::ChildStdout;

use serde_json::{Value, json};

use super::process::Process;
use crate::scratch::Scratch;

pub struct Client<'a> {
    pub process: Process,
    tree: &'a Scratch,
    /// The text and the version of each open file.
    pub buffers: BTreeMap<String, (String, i64)>,
    /// The last diagnostics of each file.
    pub published: BTreeMap<String, Value>,
    /// The server's own requests.
    pub asked: Vec<Value>,
    /// Numbers both requests and versions.
    counter: i64,
}

fn read_message(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length:")?.trim().parse().ok()?];
    output.read_line(&mut header).ok()?;
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

pub fn array(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

impl<'a> Client<'a> {
    /// A capable editor, with the tree as its one folder.
    pub fn new(tree: &'a Scratch) -> Self {
        let capabilities = json!({
            "textDocument": {
                "hover": {"contentFormat": ["markdown"]},
                "codeAction": {"resolveSupport": {"properties": ["edit"]}},
            },
            "workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]}},
        });
        Self::with(tree, &[""], capabilities)
    }

    pub fn with(tree: &'a Scratch, folders: &[&str], capabilities: Value) -> Self {
        let process = Process::start(tree.command(&["lsp"]), read_message);
        let (buffers, published, asked) = Default::default();
        let mut client = Self { process, tree, buffers, published, asked, counter: 0 };
        let folders: Vec<_> = folders.iter().map(|name| client.folder(name)).collect();
        client.request(
            "initialize",
            json!({"capabilities": capabilities, "workspaceFolders": folders}),
        );
        client.notify("initialized", json!({}));
        client
    }

    pub fn folder(&self, name: &str) -> Value {
        json!({"uri": self.uri(name), "name": name})
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.tree.path(name).display())
    }

    pub fn name(&self, uri: &Value) -> String {
        text(uri).strip_prefix(&self.uri("")).unwrap().into()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.process.child.stdin.as_ref().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let Some(message) = self.process.next() else {
            panic!("the server is silent; it reports {:?}", self.found())
        };
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(self.name(&message["params"]["uri"]), message["params"].clone());
        } else if message["method"].is_string() && !message["id"].is_null() {
            self.asked.push(message.clone());
            self.send(json!({"id": message["id"], "result": {"applied": true}}));
        }
        message
    }

    /// The result, or `{"error": ...}`.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        self.send(json!({"id": self.counter, "method": method, "params": params}));
        loop {
            let message = self.receive();
            if message["id"] == self.counter && message["method"].is_null() {
                return message.get("result").cloned().unwrap_or(message);
            }
        }
    }

    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.receive();
        }
    }

    /// Waits for the diagnostics of each buffer's version, and returns all as `FILE:LINE RULE`.
    #[track_caller]
    pub fn settle(&mut self) -> Vec<String> {
        self.wait_until(|client| {
            let told =
                |name| client.published.get(name).and_then(|params| params["version"].as_i64());
            client.buffers.iter().all(|(name, (_, version))| told(name) == Some(*version))
        });
        self.found()
    }

    pub fn found(&self) -> Vec<String> {
        let files = self.published.iter().flat_map(|(name, params)| {
            array(&params["diagnostics"]).iter().map(move |diagnostic| {
                let line = diagnostic["range"]["start"]["line"].as_u64().unwrap() + 1;
                format!("{name}:{line} {}", diagnostic["code"].as_str().unwrap_or("-"))
            })
        });
        files.collect()
    }

    fn next_version(&mut self, name: &str, text: &str) -> Value {
        self.counter += 1;
        self.buffers.insert(name.into(), (text.into(), self.counter));
        json!({"uri": self.uri(name), "version": self.counter, "languageId": "cmake", "text": text})
    }

    pub fn open(&mut self, name: &str) -> &mut Self {
        let document = self.next_version(name, &self.tree.read(name));
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    /// Replaces the first `old` in a buffer, with an incremental change.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) -> &mut Self {
        let text = self.text_of(name);
        let start = text.find(old).unwrap();
        let range =
            json!({"start": position(&text, start), "end": position(&text, start + old.len())});
        let document = self.next_version(name, &text.replacen(old, new, 1));
        let changes = json!([{"range": range, "text": new}]);
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
        self
    }

    pub fn text_of(&self, name: &str) -> String {
        self.buffers.get(name).map_or_else(|| self.tree.read(name), |buffer| buffer.0.clone())
    }

    /// The parameters of a request about the place that `|` marks in an excerpt of a file.
    pub fn cursor(&self, name: &str, excerpt: &str) -> Value {
        let text = self.text_of(name);
        let at = position(
            &text,
            text.find(&excerpt.replace('|', "")).unwrap() + excerpt.find('|').unwrap(),
        );
        json!({
            "textDocument": {"uri": self.uri(name)},
            "position": at,
            "range": {"start": at, "end": at},
            "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
        })
    }

    pub fn ask(&mut self, method: &str, name: &str, excerpt: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.cursor(name, excerpt))
    }

    /// The text that each file would have after a workspace edit.
    #[track_caller]
    pub fn preview(&self, edit: &Value) -> BTreeMap<String, String> {
        let plain = edit["changes"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(uri, edits)| (json!(uri), edits));
        let versioned =
            array(&edit["documentChanges"]).iter().filter(|change| change["kind"].is_null());
        let versioned =
            versioned.map(|change| (change["textDocument"]["uri"].clone(), &change["edits"]));
        let apply = |(uri, edits): (Value, &Value)| {
            let name = self.name(&uri);
            let mut content =
                if self.tree.path(&name).exists() { self.text_of(&name) } else { String::new() };
            for edit in array(edits).iter().rev() {
                let [start, end] =
                    ["start", "end"].map(|end| offset(&content, &edit["range"][end]));
                content.replace_range(start..end, text(&edit["newText"]));
            }
            (name, content)
        };
        let files: BTreeMap<_, _> = plain.chain(versioned).map(apply).collect();
        assert!(!files.is_empty(), "no edit: {edit}");
        files
    }
}

fn position(text: &str, offset: usize) -> Value {
    let lines: Vec<_> = text[..offset].split('\n').collect();
    json!({"line": lines.len() - 1, "character": lines[lines.len() - 1].encode_utf16().count()})
}

fn offset(text: &str, wanted: &Value) -> usize {
    let is_wanted = |&at: &usize| text.is_char_boundary(at) && position(text, at) == *wanted;
    (0..text.len()).find(is_wanted).unwrap_or(text.len())
}
