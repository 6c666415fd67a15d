//! Reads an installed `.pc` file, whose text may depend on the settings.

use std::cell::OnceCell;

use cmakelint_edit::Edit;
use cmakelint_edit::command::FileEditor;
use cmakelint_model::path::{file_name, parent};
use cmakelint_model::{
    Cond, InstalledFile, Item, Origin, Segment, Site, SourceFile, Subject, Text,
};
use cmakelint_syntax::{Dialect, Span};

use super::installs::renderings;
use crate::Context;

pub struct PcFile<'a> {
    pub file: &'a InstalledFile,
    pub when: Cond,
    pub lines: Vec<Line>,
}

/// A variable, `name=value`, or a field, `Name: value`.
pub struct Line {
    pub name: String,
    pub is_variable: bool,
    pub words: Vec<Item>,
    /// The whole of what follows the name.
    pub value: Item,
    expanded: OnceCell<Vec<Item>>,
    /// The line of the template, without its end.
    pub site: Site,
}

/// The `.pc` files that are installed, as far as their text is known.
pub fn pc_files<'a>(cx: &Context<'a>) -> Vec<PcFile<'a>> {
    let mut all = Vec::new();
    for file in cx.model.installed.iter().filter(|it| cx.store.str(it.path).ends_with(".pc")) {
        let rendered = renderings(cx, file);
        let texts: Vec<_> = match rendered.is_empty() {
            true => copied(cx, file).map(|it| (vec![it], file.when)).into_iter().collect(),
            false => rendered.into_iter().map(|(it, when)| (it.segments.clone(), when)).collect(),
        };
        all.extend(texts.into_iter().filter_map(|(segments, when)| {
            Some(PcFile { file, when, lines: lines(cx, &segments)? })
        }));
    }
    all
}

fn copied(cx: &Context, file: &InstalledFile) -> Option<Segment> {
    let model_path = if file.source.is_empty() { file.path } else { file.source };
    let path = cx.model.scope.real_path(cx.store.str(model_path))?;
    let source = cx.files.read(&path).ok()?;
    let text = cx.store.text(std::str::from_utf8(&source.bytes).ok()?);
    let (span, vendored) = (Span::new(0, source.bytes.len()), cx.files.is_vendored(&path));
    let file = cx.store.add_file(SourceFile {
        path,
        model_path,
        source,
        dialect: Dialect::Template,
        vendored,
    });
    Some(Segment { text, site: Some(Site { file, span }), verbatim: true, origin: Origin::NONE })
}

/// `None` if a substitution makes whole lines, so that a field may be missed.
fn lines(cx: &Context, segments: &[Segment]) -> Option<Vec<Line>> {
    let store = cx.store;
    let mut drafts: Vec<(String, Option<Site>, Origin)> = vec![Default::default()];
    for segment in segments {
        let mut offset = 0;
        for part in store.str(segment.text).split_inclusive('\n') {
            let (text, site, origin) = drafts.last_mut()?;
            let start = |site: Site| site.span.start + if segment.verbatim { offset } else { 0 };
            *site = site.or(segment.site.map(|it| line_at(cx, it, start(it) as usize)));
            text.push_str(part.trim_end_matches(['\n', '\r']));
            if !segment.verbatim {
                *origin = store.join_origins(segment.origin, *origin);
            }
            offset += part.len() as u32;
            drafts.extend(part.ends_with('\n').then(Default::default));
        }
    }
    let mut lines = Vec::new();
    for (text, site, origin) in drafts {
        let code = text.split('#').next().unwrap_or_default().trim().trim_start_matches('\u{feff}');
        // pkg-config passes over a line that has no name.
        if code.is_ascii() && !code.contains([':', '=']) {
            continue;
        }
        let at = code.find([':', '=']).filter(|&at| code[..at].is_ascii())?;
        let value = Item::new(store.text(&code[at + 1..].replace('"', "")), origin);
        lines.push(Line {
            name: code[..at].trim().into(),
            is_variable: code[at..].starts_with('='),
            words: store.words(value),
            value,
            expanded: OnceCell::new(),
            site: site?,
        });
    }
    Some(lines)
}

fn line_at(cx: &Context, site: Site, offset: usize) -> Site {
    let bytes = &cx.store.file(site.file).source.bytes;
    let offset = offset.min(bytes.len());
    let start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
    let end = memchr::memchr2(b'\r', b'\n', &bytes[offset..]).map_or(bytes.len(), |at| offset + at);
    Site { span: Span::new(start, end), ..site }
}

impl PcFile<'_> {
    pub fn name(&self, cx: &Context) -> String {
        file_name(&cx.store.show(self.file.path)).into()
    }

    pub fn field(&self, name: &str) -> Option<&Line> {
        self.lines.iter().find(|line| !line.is_variable && line.name.eq_ignore_ascii_case(name))
    }

    pub fn variable(&self, name: &str) -> Option<&Line> {
        self.lines.iter().rfind(|line| line.is_variable && line.name == name)
    }

    /// The words of some fields, with the file's variables put in.
    pub fn words(&self, cx: &Context, fields: &[&str]) -> Vec<Item> {
        let lines = fields.iter().filter_map(|name| self.field(name));
        let expand =
            |line: &Line| line.words.iter().flat_map(|&word| self.expanded(cx, word)).collect();
        lines.flat_map(|line| line.expanded.get_or_init(|| expand(line))).copied().collect()
    }

    /// What a word stands for. One that has an undefined variable keeps the reference.
    fn expanded(&self, cx: &Context, word: Item) -> Vec<Item> {
        let store = cx.store;
        if !store.str(word.text).contains('$') && !word.text.has_opaques() {
            return vec![word];
        }
        let directory = parent(store.str(self.file.path));
        let (mut pending, mut words) = (vec![word], Vec::new());
        for _ in 0..MAX_EXPANSIONS {
            let Some(word) = pending.pop() else { return words };
            let text = store.str(word.text);
            let is_relative = references(text).any(|it| it == "pcfiledir");
            let text =
                if is_relative { text.replace("${pcfiledir}", directory) } else { text.into() };
            let defined = references(&text).find_map(|name| self.variable(name));
            let Some(variable) = defined.filter(|_| text.len() < MAX_WORD) else {
                let text = if is_thread_library(cx, word.text) { "-pthread" } else { &text };
                words.extend((!text.is_empty()).then(|| word.with_text(store.text(text))));
                continue;
            };
            let unset = !store.logic.any(variable.words.iter().map(|it| it.when));
            let values = variable.words.iter().map(|it| (store.str(it.text), it.when));
            for (value, when) in values.chain([("", unset)]).rev() {
                let text = store.text(&text.replace(&format!("${{{}}}", variable.name), value));
                let when = store.and(word.when, when);
                pending.extend((!when.is_false()).then_some(Item { text, when, ..word }));
            }
        }
        vec![word.with_text(store.unknown())]
    }
}

/// The names of the variables that a word refers to.
pub fn references(word: &str) -> impl Iterator<Item = &str> {
    word.split('$').skip(1).filter_map(|rest| Some(rest.strip_prefix('{')?.split_once('}')?.0))
}

/// Whether a text is what `FindThreads` gives to link.
pub fn is_thread_library(cx: &Context, text: Text) -> bool {
    cx.store.opaques(text).any(|it| {
        matches!(it.subject, Subject::PackageVariable { variable, .. }
            if cx.store.str(variable) == "CMAKE_THREAD_LIBS_INIT")
    })
}

/// Where some of the words pass a test, or are not known.
pub fn has(cx: &Context, words: &[Item], test: impl Fn(&str) -> bool) -> Cond {
    let store = cx.store;
    let is_vague = |it: &Item| {
        let text = store.str(it.text);
        text.starts_with('$')
            || it.text.has_holes()
                && text.chars().take(3).any(|it| !it.is_ascii())
                && !text.starts_with("-I")
                && !text.starts_with("-L")
    };
    store
        .logic
        .any(words.iter().filter(|it| is_vague(it) || test(store.str(it.text))).map(|it| it.when))
}

/// Whether a word means the same in any `.pc` file, template and listfile.
pub fn is_plain_word(word: &str) -> bool {
    word.replace("${prefix}", "")
        .chars()
        .all(|it| it.is_ascii_alphanumeric() || "-_+.=/".contains(it))
}

/// Adds a word to a line, or the field after the line if that is another.
pub fn add_word(cx: &Context, line: &Line, field: &str, word: &str) -> Option<Edit> {
    let Site { file, span } = line.site;
    let editor = FileEditor::from(cx.store.file(file));
    let text = match line.name.eq_ignore_ascii_case(field) {
        true => format!(" {word}"),
        false => format!("{}{field}: {word}", editor.style().line_end),
    };
    let is_own_line =
        cx.store.site_text(line.site).starts_with(&line.name) && !cx.is_vendored(line.site);
    is_own_line.then(|| editor.replace(Span { start: span.end, ..span }, text))
}

/// Variables can double a word at each step.
const MAX_WORD: usize = 4096;
const MAX_EXPANSIONS: usize = 64;
