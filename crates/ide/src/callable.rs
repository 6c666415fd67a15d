//! A project's functions and macros: their parameters, keywords and comments.

use cmakelint_model::Arity;
use cmakelint_syntax::{Command, Keyword};
use rustc_hash::FxHashSet;

use crate::occurrences::written_occurrences;
use crate::symbol::Symbol;
use crate::view::is_definition;
use crate::{Location, View};

pub struct Callable {
    /// The name in the definition.
    pub name: Location,
    /// The index of its `function` or `macro` command.
    pub opener: usize,
    /// What `cmake_parse_arguments` was asked for when it ran.
    learned: Vec<(String, Arity)>,
}

impl Callable {
    fn new(name: Location, learned: Vec<(String, Arity)>) -> Option<Self> {
        let tree = name.document.tree();
        let opener = tree.command_at(name.span.start)?;
        is_definition(&tree.commands[opener]).then_some(Self { name, opener, learned })
    }

    fn header(&self) -> &Command {
        &self.name.document.tree().commands[self.opener]
    }

    pub fn is_macro(&self) -> bool {
        self.header().keyword == Keyword::Macro
    }

    fn own_keywords(&self) -> Vec<(String, Arity)> {
        if self.learned.is_empty() { self.written_keywords() } else { self.learned.clone() }
    }

    /// The commands that it passes `${ARGN}` or `${ARGV}`.
    fn forwards(&self) -> Vec<String> {
        let document = &self.name.document;
        let passes_all = |command: &&Command| {
            document.arguments(command).iter().any(|word| word == "${ARGN}" || word == "${ARGV}")
        };
        let calls = document.body(self.opener).iter().filter(passes_all);
        calls.map(|command| document.name_of(command)).collect()
    }

    /// The keywords of a function that nothing calls yet, where its text shows them plainly.
    fn written_keywords(&self) -> Vec<(String, Arity)> {
        let document = &self.name.document;
        let calls = |name: &'static str| {
            let body = document.body(self.opener).iter();
            body.filter(move |command| document.name_of(command) == name)
                .map(|c| document.arguments(c))
        };
        let mut keywords = Vec::new();
        for arguments in calls("cmake_parse_arguments") {
            let first =
                if arguments.first().is_some_and(|word| word == "PARSE_ARGV") { 3 } else { 1 };
            for (list, arity) in
                arguments.iter().skip(first).zip([Arity::Flag, Arity::One, Arity::Many])
            {
                let variable = list.strip_prefix("${").and_then(|name| name.strip_suffix('}'));
                let assignment =
                    calls("set").find(|set| set.first().map(|name| &**name) == variable);
                let list = assignment
                    .map_or(list.to_string(), |set| set.get(1..).unwrap_or_default().join(";"));
                let words = list.split(';').filter(|word| !word.is_empty() && !word.contains('$'));
                keywords.extend(words.map(|word| (word.to_owned(), arity)));
            }
        }
        keywords
    }

    /// The comment above the definition, without its marks and rulers.
    pub fn comment(&self) -> Option<String> {
        let document = &self.name.document;
        let comments = &document.tree().comments;
        let mut next = self.header().span.start;
        let above =
            comments[..comments.partition_point(|comment| comment.end <= next)].iter().rev();
        let mut lines = Vec::new();
        for comment in above {
            let mut margin =
                document.before(comment.start).iter().rev().take_while(|&&b| b != b'\n');
            let trails = document.command_at(comment.start.saturating_sub(1)).is_some()
                || !margin.all(u8::is_ascii_whitespace);
            if trails || !document.adjoin(comment.end, next) {
                break;
            }
            lines.extend(document.text(*comment).lines().rev().filter_map(without_marks));
            next = comment.start;
        }
        lines.reverse();
        Some(lines.join("\n").trim_matches('\n').to_owned()).filter(|text| !text.is_empty())
    }
}

/// `None` for a ruler, or the first or last line of a bracket comment.
fn without_marks(line: &str) -> Option<String> {
    let text = line.trim_start_matches('#').trim_end();
    let bare = text.strip_suffix(".rst:").unwrap_or(text);
    let is_ruler = !text.is_empty() && bare.chars().all(|c| " #-=*~[]".contains(c));
    let unbracketed = text.strip_prefix("[[").map_or(text, |inner| inner.trim_end_matches(']'));
    (!is_ruler).then(|| unbracketed.strip_prefix(' ').unwrap_or(unbracketed).to_owned())
}

impl View<'_> {
    /// Its own, and those of the functions that it hands all its further arguments to.
    pub(crate) fn keywords(&self, callable: &Callable) -> Vec<(String, Arity)> {
        let (mut keywords, mut followed) = (callable.own_keywords(), FxHashSet::default());
        let mut pending = callable.forwards();
        while let Some(name) = pending.pop() {
            if followed.insert(name.clone()) {
                for callee in self.evaluated_callables(&name) {
                    keywords.extend(callee.own_keywords());
                    pending.extend(callee.forwards());
                }
            }
        }
        let mut seen = FxHashSet::default();
        keywords.retain(|keyword| seen.insert(keyword.0.clone()));
        keywords
    }

    /// How to call one, in the notation of CMake's manual.
    pub(crate) fn signature(&self, callable: &Callable, name: &str) -> String {
        let arguments = callable.name.document.arguments(callable.header());
        let parameters = arguments.iter().skip(1).map(|parameter| format!("<{parameter}>"));
        let keywords = self.keywords(callable).into_iter().map(|(keyword, arity)| match arity {
            Arity::Flag => format!("[{keyword}]"),
            Arity::One => format!("[{keyword} <value>]"),
            Arity::Many => format!("[{keyword} <values>...]"),
        });
        format!("{name}({})", parameters.chain(keywords).collect::<Vec<_>>().join(" "))
    }

    /// The definitions that a call reached, or else all of its name.
    pub(crate) fn callables(&self, symbol: &Symbol) -> Vec<Callable> {
        let mut found = self.evaluated_callables(&symbol.name);
        if found.len() > 1 {
            let site = self.site(&symbol.at.document, symbol.at.span);
            let calls = self.model.symbols.iter().flat_map(|symbols| &symbols.calls);
            let reached =
                self.callables_at(calls.filter(|call| Some(call.0) == site).map(|call| call.1));
            if !reached.is_empty() {
                found = reached;
            }
        }
        if found.is_empty() {
            let written = written_occurrences(&symbol.at.document, symbol).into_iter();
            let definitions = written.filter(|found| found.defines);
            found.extend(definitions.filter_map(|found| Callable::new(found.at, Vec::new())));
        }
        found
    }

    pub(crate) fn evaluated_callables(&self, name: &str) -> Vec<Callable> {
        let (name, functions) = (self.store().existing(name), &self.model.project.functions);
        self.callables_at((0..functions.len()).filter(|&index| Some(functions[index].name) == name))
    }

    fn callables_at(&self, indices: impl Iterator<Item = usize>) -> Vec<Callable> {
        let callable = |index: usize| {
            let function = &self.model.project.functions[index];
            let keywords = function.keywords.iter();
            let learned =
                keywords.map(|&(word, arity)| (self.store().show(word).into_owned(), arity));
            Callable::new(self.last_use(function.origin)?, learned.collect())
        };
        let mut found: Vec<_> = indices.filter_map(callable).collect();
        found.sort_by(|a, b| {
            a.name.key().cmp(&b.name.key()).then(b.learned.len().cmp(&a.learned.len()))
        });
        found.dedup_by(|a, b| a.name.key() == b.name.key());
        found
    }
}
