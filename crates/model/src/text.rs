//! Interned strings.

use std::cell::RefCell;
use std::hash::BuildHasher;

use cmakelint_syntax::starts_hole;
use elsa::FrozenVec;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// A string, which may have [holes](crate::Hole) in it. The low bits say what is worth looking
/// for, so that plain text is never scanned again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(u32);

const HOLES: u32 = 1;
const PIECES: u32 = 2;
const LIST_SYNTAX: u32 = 4;
const SUBSTITUTES: u32 = 8;
const ANGLES: u32 = 16;
const SPACES: u32 = 32;
const OPAQUES: u32 = 64;
const INSTALL_DIRS: u32 = 128;
const FLAG_BITS: u32 = 8;

/// The first bytes of the characters that stand for each kind of hole.
const LAST_PIECE_BYTE: u8 = 0xF2;
const OPAQUE_BYTE: u8 = 0xF3;
const INSTALL_DIR_BYTES: [u8; 2] = [0xF4, 0x80];

impl Text {
    pub const EMPTY: Self = Self(0);

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// Dense, for tables that are keyed by text.
    pub fn index(self) -> usize {
        (self.0 >> FLAG_BITS) as usize
    }

    /// Whether it has a hole of any kind.
    pub fn has_holes(self) -> bool {
        self.0 & HOLES != 0
    }

    /// Whether part of it depends on conditions.
    pub fn has_pieces(self) -> bool {
        self.0 & PIECES != 0
    }

    /// Whether it has an opaque hole outside its pieces.
    pub fn has_opaques(self) -> bool {
        self.0 & OPAQUES != 0
    }

    /// Whether it has a directory of GNUInstallDirs.
    pub fn has_install_dirs(self) -> bool {
        self.0 & INSTALL_DIRS != 0
    }

    /// False where the handles alone show that the two differ under every setting.
    pub fn may_equal(self, other: Self) -> bool {
        self == other || (self.0 | other.0) & (PIECES | OPAQUES | INSTALL_DIRS) != 0
    }

    /// Whether it is one list element, the same under all settings.
    pub fn is_simple(self) -> bool {
        self.0 & (PIECES | LIST_SYNTAX) == 0
    }

    /// Whether it has `<` or `>`, as each part of a generator expression does.
    pub fn has_angles(self) -> bool {
        self.0 & ANGLES != 0
    }

    /// Whether it has a space, a tab or a line end.
    pub fn has_spaces(self) -> bool {
        self.0 & SPACES != 0
    }

    /// Whether it has `${`, `$ENV{` or a backslash, which a second expansion would change.
    pub fn expands_again(self) -> bool {
        self.0 & SUBSTITUTES != 0
    }
}

pub(crate) struct Interner {
    strings: FrozenVec<Box<str>>,
    /// With half of each hash, so that growing the table reads no string.
    table: RefCell<HashTable<(Text, u32)>>,
}

impl Default for Interner {
    fn default() -> Self {
        let table = RefCell::new(HashTable::with_capacity(1700));
        Self { strings: vec!["".into()].into(), table }
    }
}

fn short_hash(string: &str) -> u32 {
    FxBuildHasher.hash_one(string) as u32
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Interner {
    /// Without the strings' own bytes.
    pub fn size(&self) -> usize {
        const BYTES_PER_TEXT: usize = 64;
        BYTES_PER_TEXT * self.strings.len()
    }

    #[inline]
    pub fn resolve(&self, text: Text) -> &str {
        &self.strings[text.index()]
    }

    pub fn get(&self, string: &str) -> Option<Text> {
        if string.is_empty() { Some(Text::EMPTY) } else { self.find(string, short_hash(string)) }
    }

    fn find(&self, string: &str, hash: u32) -> Option<Text> {
        let same = |&(text, other): &(Text, u32)| other == hash && self.resolve(text) == string;
        self.table.borrow().find(widen(hash), same).map(|entry| entry.0)
    }

    pub fn intern(&self, string: &str) -> Text {
        if string.is_empty() {
            return Text::EMPTY;
        }
        let hash = short_hash(string);
        self.find(string, hash).unwrap_or_else(|| {
            let text = Text((self.strings.len() as u32) << FLAG_BITS | flags(string));
            self.strings.push(string.into());
            self.table.borrow_mut().insert_unique(widen(hash), (text, hash), |e| widen(e.1));
            text
        })
    }
}

fn flags(string: &str) -> u32 {
    const BY_BYTE: [u8; 256] = {
        let mut table = [0; 256];
        let mut byte = 0;
        while byte < 256 {
            table[byte] = match byte as u8 {
                b';' | b'[' | b']' => LIST_SYNTAX,
                b'\\' => LIST_SYNTAX | SUBSTITUTES,
                b'{' => SUBSTITUTES,
                b'<' | b'>' => ANGLES,
                b' ' | b'\t' | b'\n' => SPACES,
                lead if starts_hole(lead) && lead <= LAST_PIECE_BYTE => HOLES | PIECES,
                OPAQUE_BYTE => HOLES | OPAQUES,
                lead if starts_hole(lead) => HOLES,
                _ => 0,
            } as u8;
            byte += 1;
        }
        table
    };
    let of = |bytes: &[u8]| bytes.iter().fold(0, |flags, &byte| flags | BY_BYTE[usize::from(byte)]);
    // The first lines of a source file have every flag that ASCII can give.
    const ASCII: u8 = (LIST_SYNTAX | SUBSTITUTES | ANGLES | SPACES) as u8;
    let add = |flags, chunk: &[u8]| {
        if flags & ASCII == ASCII && chunk.is_ascii() { flags } else { flags | of(chunk) }
    };
    let flags = u32::from(string.as_bytes().chunks(256).fold(0, add));
    let has_dirs =
        flags & HOLES != 0 && string.as_bytes().windows(2).any(|pair| pair == INSTALL_DIR_BYTES);
    if has_dirs { flags | INSTALL_DIRS } else { flags }
}
