//! Holes: single characters that stand, inside a text, for what is not plain text.
//!
//! String operations carry them along like any letter, so rules can ask where they end up.

use std::borrow::Cow;

use cmakelint_syntax::{FIRST_HOLE, starts_hole};

use crate::{Store, Subject, Text, Value};

/// The root of the repository. The model's paths do not depend on where it is checked out.
pub const SOURCE_ROOT: &str = "/\u{10FF00}";
pub const BUILD_ROOT: &str = "/\u{10FF01}";
/// `CMAKE_INSTALL_PREFIX` as the producer configured it.
pub const INSTALL_PREFIX: &str = "/\u{10FF02}";
/// Where the consumer finds the package, which has moved since it was installed.
pub const PACKAGE_ROOT: &str = "/\u{10FF03}";
/// CMake's own installation.
pub const CMAKE_ROOT: &str = "/\u{10FF04}";
/// The consumer's source and build directories.
pub const CONSUMER_ROOT: &str = "/\u{10FF05}";

// Pieces come first. The ranges start where UTF-8's leading bytes tell them apart.
const FIRST_OPAQUE: u32 = 0xC0000;
const FIRST_INSTALL_DIR: u32 = 0x100000;
const FIRST_ROOT: u32 = 0x10FF00;
const ROOT_LABELS: [&str; 6] =
    ["<source>", "<build>", "<prefix>", "<prefix>", "<cmake>", "<consumer>"];

/// The directories of GNUInstallDirs that have no other as their base, with their defaults.
pub const INSTALL_DIRS: [(&str, &str); 9] = [
    ("BINDIR", "bin"),
    ("SBINDIR", "sbin"),
    ("LIBEXECDIR", "libexec"),
    ("SYSCONFDIR", "etc"),
    ("SHAREDSTATEDIR", "com"),
    ("LOCALSTATEDIR", "var"),
    ("LIBDIR", "lib"),
    ("INCLUDEDIR", "include"),
    ("DATAROOTDIR", "share"),
];

#[derive(Clone, Copy, Debug)]
pub enum Hole<'a> {
    /// A conditional list: those of its items that are there, joined by `;`.
    Pieces(&'a Value),
    /// One of the roots above, after its slash.
    Root(&'static str),
    /// `CMAKE_INSTALL_<name>`: relative, of unknown depth.
    InstallDir {
        name: &'static str,
        default: &'static str,
    },
    Opaque(Opaque),
}

/// Text that only the machine or the user knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque {
    pub subject: Subject,
    /// Empty for the subject's own value, and else what was computed from it.
    pub derivation: Text,
}

impl From<Subject> for Opaque {
    fn from(subject: Subject) -> Self {
        Self { subject, derivation: Text::EMPTY }
    }
}

/// The hole for the directory at `index` in [`INSTALL_DIRS`].
pub fn install_dir_hole(index: usize) -> char {
    char::from_u32(FIRST_INSTALL_DIR + index as u32).unwrap_or(FIRST_HOLE)
}

/// What is below `root` in `path`, without a leading slash, if `path` is in `root`.
pub fn below<'a>(path: &'a str, root: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(root)?;
    if rest.is_empty() || root.ends_with('/') { Some(rest) } else { rest.strip_prefix('/') }
}

impl Store {
    #[inline]
    pub fn hole(&self, character: char) -> Option<Hole<'_>> {
        if character < FIRST_HOLE { None } else { self.hole_at(character.into()) }
    }

    fn hole_at(&self, code: u32) -> Option<Hole<'_>> {
        if let Some(index) = code.checked_sub(FIRST_ROOT) {
            ROOT_LABELS.get(index as usize).copied().map(Hole::Root)
        } else if let Some(index) = code.checked_sub(FIRST_INSTALL_DIR) {
            let &(name, default) = INSTALL_DIRS.get(index as usize)?;
            Some(Hole::InstallDir { name, default })
        } else if let Some(index) = code.checked_sub(FIRST_OPAQUE) {
            self.opaques.borrow().list.get(index as usize).copied().map(Hole::Opaque)
        } else {
            self.pieces
                .get(code.checked_sub(FIRST_HOLE.into())? as usize)
                .map(|piece| Hole::Pieces(&piece.0))
        }
    }

    /// The holes of a text, not those within its pieces.
    pub fn holes(&self, text: Text) -> impl Iterator<Item = Hole<'_>> {
        let string = if text.has_holes() { self.str(text) } else { "" };
        let bytes = string.bytes().enumerate();
        bytes
            .filter(|&(_, byte)| starts_hole(byte))
            .filter_map(|(at, _)| self.hole(string[at..].chars().next()?))
    }

    /// The opaque holes of a text, not those within its pieces.
    pub fn opaques(&self, text: Text) -> impl Iterator<Item = Opaque> {
        self.holes(if text.has_opaques() { text } else { Text::EMPTY }).filter_map(
            |hole| match hole {
                Hole::Opaque(opaque) => Some(opaque),
                _ => None,
            },
        )
    }

    /// Whether a text has neither pieces nor opaque holes.
    #[inline]
    pub fn is_known(&self, text: Text) -> bool {
        !text.has_pieces() && !text.has_opaques()
    }

    /// The hole, if the text is nothing else.
    #[inline]
    pub fn sole_hole(&self, text: Text) -> Option<Hole<'_>> {
        text.has_holes().then(|| self.hole(self.str(text).parse().ok()?))?
    }

    pub fn opaque(&self, opaque: impl Into<Opaque>) -> Text {
        let opaque = opaque.into();
        let mut table = self.opaques.borrow_mut();
        if let Some(&text) = table.texts.get(&opaque) {
            return text;
        }
        // When the characters run out, the first one, a plain unknown, stands for all the rest.
        let code =
            Some(FIRST_OPAQUE + table.list.len() as u32).filter(|&code| code < FIRST_INSTALL_DIR);
        table.list.extend(code.map(|_| opaque));
        let text = self.character(code.unwrap_or(FIRST_OPAQUE));
        table.texts.insert(opaque, text);
        text
    }

    /// A fresh unknown text.
    pub fn unknown(&self) -> Text {
        let serial = self.opaques.borrow().list.len() as u32;
        self.opaque(Subject::Unknown(serial))
    }

    /// A hole for a conditional list.
    pub fn piece(&self, value: Value) -> Text {
        let code = u32::from(FIRST_HOLE) + self.pieces.len() as u32;
        if code == FIRST_OPAQUE {
            return self.unknown();
        }
        let each = value
            .items()
            .iter()
            .map(|item| (self.breadth(item.text), u32::from(!item.when.is_true())));
        let breadth = match value.single() {
            Some(filled) => {
                each.fold(u32::from(!filled.is_true()), |sum, item| sum.saturating_add(item.0))
            }
            None => each
                .fold(1u32, |product, item| product.saturating_mul(item.0.saturating_add(item.1))),
        };
        self.pieces.push(Box::new((value, breadth)));
        self.character(code)
    }

    /// A bound on the number of a text's alternatives.
    pub(crate) fn breadth(&self, text: Text) -> u32 {
        let string = if text.has_pieces() { self.str(text) } else { "" };
        let pieces = string.chars().filter_map(|piece| {
            self.pieces.get(u32::from(piece).checked_sub(FIRST_HOLE.into())? as usize)
        });
        pieces.fold(1, |product, piece| product.saturating_mul(piece.1))
    }

    fn character(&self, code: u32) -> Text {
        self.text(char::from_u32(code).unwrap_or(FIRST_HOLE).encode_utf8(&mut [0; 4]))
    }

    /// The text with each GNUInstallDirs directory at its default.
    pub fn settled(&self, text: Text) -> Cow<'_, str> {
        let string = self.str(text);
        if !text.has_install_dirs() {
            return string.into();
        }
        let mut settled = String::with_capacity(string.len());
        for character in string.chars() {
            match self.hole(character) {
                Some(Hole::InstallDir { default, .. }) => settled.push_str(default),
                _ => settled.push(character),
            }
        }
        settled.into()
    }

    /// The text for a message: holes appear as the references that made them.
    pub fn show(&self, text: Text) -> Cow<'_, str> {
        self.spell(text, |subject| match subject {
            Subject::Environment(name) => format!("$ENV{{{}}}", self.show(name)),
            _ => match subject.variable() {
                Some(name) => format!("${{{}}}", self.show(name)),
                None => "<unknown>".into(),
            },
        })
    }

    /// The text with `<source>`, `<build>`, `<prefix>`, `<found>` or `<unknown>` for its holes.
    pub fn label(&self, text: Text) -> Cow<'_, str> {
        self.spell(text, |subject| {
            if self.is_found_path(subject) { "<found>" } else { "<unknown>" }.into()
        })
    }

    fn spell(&self, text: Text, opaque: impl Fn(Subject) -> String) -> Cow<'_, str> {
        if !text.has_holes() {
            return self.str(text).into();
        }
        let mut spelt = String::new();
        for character in self.str(text).chars() {
            match self.hole(character) {
                None => spelt.push(character),
                Some(Hole::Pieces(_)) => spelt.push_str("<unknown>"),
                Some(Hole::InstallDir { default, .. }) => spelt.push_str(default),
                Some(Hole::Opaque(hole)) => spelt.push_str(&opaque(hole.subject)),
                Some(Hole::Root(label)) => {
                    spelt.truncate(spelt.strip_suffix('/').unwrap_or(&spelt).len());
                    spelt.push_str(label);
                }
            }
        }
        spelt.into()
    }
}
