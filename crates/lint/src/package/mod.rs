//! What the export and config rules share: the package as consumers get it, and edits to it.

pub mod consumer;
pub mod exported;
pub mod found;
pub mod guard;
pub mod header_code;
pub mod headers;
pub mod helper;
pub mod insertion;
pub mod installs;
pub mod lacks;
pub mod libraries;
pub mod links;
pub mod ownership;
pub mod paths;
pub mod pc_file;
pub mod prefix;
#[cfg(test)]
pub mod sample;
pub mod settings;
pub mod template;
pub mod written;

use cmakelint_edit::{Edit, Fix, Safety};
use rustc_hash::FxHashSet;

pub fn fix(title: impl Into<String>, safety: Safety, edits: Vec<Edit>) -> Fix {
    let mut distinct: Vec<Edit> = Vec::with_capacity(edits.len());
    for edit in edits {
        if !distinct.contains(&edit) {
            distinct.push(edit);
        }
    }
    Fix { title: title.into(), safety, edits: distinct }
}

/// Names for a message, each once: "`a`, `b` and `c`".
pub fn listed(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    const MAX_NAMED: usize = 8;
    let mut seen = FxHashSet::default();
    let quoted = names.into_iter().map(|name| format!("`{}`", name.as_ref()));
    let mut names: Vec<String> = quoted.filter(|name| seen.insert(name.clone())).collect();
    if names.len() > MAX_NAMED + 1 {
        let rest = names.drain(MAX_NAMED..).count();
        names.push(format!("{rest} more"));
    }
    match names.split_last() {
        Some((last, earlier @ [_, ..])) => format!("{} and {last}", earlier.join(", ")),
        _ => names.concat(),
    }
}
