//! Commands made ready to run: names interned, builtins looked up, arguments parsed.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use bstr::ByteSlice;
use cmakelint_model::{FileId, Origin, Segment, Site, SiteId, Source, Store, Text};
use cmakelint_syntax::references::{self, Name, Namespace, Piece};
use cmakelint_syntax::{
    Argument, Command, Dialect, ErrorKind, FIRST_HOLE, Listfile, Quoting, Span, starts_hole,
};

use crate::commands::{self, Builtin};

/// A file, or generated text. Each command is lowered when it first runs.
pub struct Code {
    source: Arc<Source>,
    places: Places,
    /// Whether it names `CMAKE_MATCH_<n>`. Where no running code does, matches need not set them.
    pub reads_matches: bool,
    instructions: Vec<OnceCell<Instruction>>,
}

enum Places {
    File(FileId),
    /// Each segment, by the offset at which it starts.
    Generated(Vec<(u32, Segment)>),
}

pub struct Instruction {
    /// In lower case.
    pub name: Text,
    pub builtin: Option<Builtin>,
    pub site: SiteId,
    pub args: Vec<Arg>,
    /// Its index among the commands that were reached.
    pub reached: Cell<Option<usize>>,
}

pub struct Arg {
    pub site: SiteId,
    pub quoted: bool,
    /// In generated code, of the text that was substituted into it.
    pub from: Origin,
    pub form: Form,
}

pub enum Form {
    Constant(Text),
    Reference(Reference),
    Parts(Vec<Part>),
    /// Generated text with pieces, which may hold any syntax.
    Conditional(Text),
    Invalid(ErrorKind),
}

pub enum Part {
    Text(Text),
    Reference(Reference),
}

pub struct Reference {
    pub namespace: Namespace,
    pub name: Result<Text, Vec<Part>>,
    /// Of the name, from the start of the argument.
    pub span: Span,
    /// Whether it is among the reads that may find nothing.
    pub noted: Cell<bool>,
}

impl Code {
    pub fn file(store: &Store, file: FileId) -> Self {
        Self::new(store.file(file).source.clone(), Places::File(file))
    }

    pub fn generated(store: &Store, segments: &[Segment]) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for &segment in segments {
            starts.push((text.len() as u32, segment));
            text.push_str(store.str(segment.text));
        }
        Self::new(Arc::new(Source::new(text.into(), Dialect::Template)), Places::Generated(starts))
    }

    /// Text whose every part counts as written where `origin` ends.
    pub fn fragment(store: &Store, text: Text, origin: Origin) -> Self {
        let site = store.last_step(origin).map(|step| step.site);
        Self::generated(store, &[Segment { text, site, verbatim: false, origin }])
    }

    fn new(source: Arc<Source>, places: Places) -> Self {
        let reads_matches = memchr::memmem::find(&source.bytes, b"CMAKE_MATCH").is_some();
        let mut code = Self { source, places, reads_matches, instructions: Vec::new() };
        code.instructions = code.tree().commands.iter().map(|_| OnceCell::new()).collect();
        code
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.places, Places::Generated(_))
    }

    pub fn tree(&self) -> &Listfile {
        self.source.tree_as(if self.is_generated() { Dialect::Template } else { Dialect::Listfile })
    }

    pub fn bytes(&self, span: Span) -> &[u8] {
        &self.source.bytes[span.range()]
    }

    #[inline]
    pub fn instruction(&self, store: &Store, index: usize) -> &Instruction {
        self.instructions[index].get_or_init(|| self.lower(store, &self.tree().commands[index]))
    }

    fn lower(&self, store: &Store, command: &Command) -> Instruction {
        let written = command.name.text(&self.source.bytes);
        let name = match written.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => written.to_ascii_lowercase().into(),
            false => written,
        };
        Instruction {
            name: store.text(&name),
            builtin: commands::builtin(&name),
            site: self.place(store, command.span).0,
            args: self
                .tree()
                .arguments(command)
                .iter()
                .map(|argument| self.argument(store, argument))
                .collect(),
            reached: Cell::new(None),
        }
    }

    fn argument(&self, store: &Store, argument: &Argument) -> Arg {
        let (site, from) = self.place(store, argument.span);
        let mut text = argument.content.text(&self.source.bytes);
        if !self.is_generated() {
            text = without_holes(text);
        }
        let form = match argument.quoting {
            Quoting::Bracket => Form::Constant(store.text(&text.replace("\r\n", "\n"))),
            _ if self.is_generated() && store.text(&text).has_pieces() => {
                Form::Conditional(store.text(&text))
            }
            _ => Form::new(store, &text, argument.content.start - argument.span.start),
        };
        Arg { site, quoted: argument.quoting != Quoting::Unquoted, from, form }
    }

    /// Where a span is written, and the origin of what was substituted into it.
    pub fn place(&self, store: &Store, span: Span) -> (SiteId, Origin) {
        let segments = match &self.places {
            &Places::File(file) => return (store.add_site(Site { file, span }), Origin::NONE),
            Places::Generated(segments) => segments,
        };
        let first = segments.partition_point(|(start, _)| *start <= span.start).saturating_sub(1);
        let last =
            segments.partition_point(|(start, _)| *start < span.end).saturating_sub(1).max(first);
        let Some(covered) = segments.get(first..=last) else { return (SiteId::NONE, Origin::NONE) };
        let site_of = |&(start, segment): &(u32, Segment), offset: u32| {
            let site = segment.site?;
            let at = (site.span.start + offset.saturating_sub(start)).min(site.span.end);
            Some(if segment.verbatim {
                Site { span: Span { start: at, end: at }, ..site }
            } else {
                site
            })
        };
        let site = site_of(&segments[first], span.start).map(|start| {
            match site_of(&segments[last], span.end) {
                Some(end) if end.file == start.file && end.span.end >= start.span.end => {
                    Site { span: Span { end: end.span.end, ..start.span }, ..start }
                }
                _ => start,
            }
        });
        let from = covered
            .iter()
            .fold(Origin::NONE, |all, (_, segment)| store.join_origins(all, segment.origin));
        (site.map_or(SiteId::NONE, |site| store.add_site(site)), from)
    }
}

/// A project's own characters must not pass for holes.
pub fn without_holes(text: Cow<'_, str>) -> Cow<'_, str> {
    match !text.is_ascii() && text.bytes().any(starts_hole) {
        true => text.replace(|character| character >= FIRST_HOLE, "\u{FFFD}").into(),
        false => text,
    }
}

/// A file's content as CMake reads it.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    let text = without_holes(bytes.to_str_lossy());
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text }
}

impl Instruction {
    /// Where `word` is written out as an argument, found without expanding any.
    pub fn position(&self, store: &Store, word: &str) -> Option<usize> {
        self.args
            .iter()
            .position(|arg| matches!(arg.form, Form::Constant(text) if store.str(text) == word))
    }
}

impl Form {
    /// `offset` is where the text starts in its argument.
    pub fn new(store: &Store, text: &str, offset: u32) -> Self {
        if cmakelint_syntax::genex::is_too_deep(text) {
            return Self::Invalid(ErrorKind::TooDeep);
        }
        if memchr::memchr3(b'{', b'\\', b'\r', text.as_bytes()).is_none() {
            return Self::Constant(store.text(text));
        }
        let mut parts = match references::parse(text) {
            Ok(pieces) => lower_pieces(store, pieces, offset),
            Err(error) => return Self::Invalid(error),
        };
        match (parts.pop(), parts.is_empty()) {
            (None, _) => Self::Constant(Text::EMPTY),
            (Some(Part::Text(text)), true) => Self::Constant(text),
            (Some(Part::Reference(reference)), true) => Self::Reference(reference),
            (Some(last), false) => {
                parts.push(last);
                Self::Parts(parts)
            }
        }
    }
}

fn lower_pieces(store: &Store, pieces: Vec<Piece>, offset: u32) -> Vec<Part> {
    let lower = |piece| match piece {
        Piece::Text(text) => Part::Text(store.text(&text)),
        Piece::Reference(reference) => {
            let end = offset + reference.span.end - 1;
            let (name, length) = match reference.name {
                Name::Literal(name) => (Ok(store.text(name)), name.len() as u32),
                Name::Computed(pieces) => (
                    Err(lower_pieces(store, pieces, offset)),
                    reference.span.end - reference.span.start - 3,
                ),
            };
            let span = Span { start: end.saturating_sub(length), end };
            Part::Reference(Reference {
                namespace: reference.namespace,
                name,
                span,
                noted: Cell::new(false),
            })
        }
    };
    pieces.into_iter().map(lower).collect()
}
