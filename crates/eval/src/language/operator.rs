//! The words that have a meaning in a condition.

use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Open,
    Close,
    Unary(Unary),
    Binary(Binary),
    Not,
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unary {
    Command,
    Defined,
    Exists,
    IsAbsolute,
    IsDirectory,
    IsSymlink,
    Policy,
    Target,
    Test,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Compare(Comparison),
    InList,
    IsNewerThan,
    Matches,
}

/// Holds where the operands are in the `wanted` order, or if `negated` in another.
#[derive(Clone, Copy, PartialEq)]
pub struct Comparison {
    pub order: Order,
    pub wanted: Ordering,
    pub negated: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Text,
    Path,
    Version,
    Number,
}

impl Operator {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "(" => Self::Open,
            ")" => Self::Close,
            "NOT" => Self::Not,
            "AND" => Self::And,
            "OR" => Self::Or,
            "COMMAND" => Self::Unary(Unary::Command),
            "DEFINED" => Self::Unary(Unary::Defined),
            "EXISTS" | "IS_READABLE" | "IS_WRITABLE" | "IS_EXECUTABLE" => {
                Self::Unary(Unary::Exists)
            }
            "IS_ABSOLUTE" => Self::Unary(Unary::IsAbsolute),
            "IS_DIRECTORY" => Self::Unary(Unary::IsDirectory),
            "IS_SYMLINK" => Self::Unary(Unary::IsSymlink),
            "POLICY" => Self::Unary(Unary::Policy),
            "TARGET" => Self::Unary(Unary::Target),
            "TEST" => Self::Unary(Unary::Test),
            "IN_LIST" => Self::Binary(Binary::InList),
            "IS_NEWER_THAN" => Self::Binary(Binary::IsNewerThan),
            "MATCHES" => Self::Binary(Binary::Matches),
            _ => Self::Binary(Binary::Compare(Comparison::named(word)?)),
        })
    }
}

impl Comparison {
    fn named(word: &str) -> Option<Self> {
        let (order, relation) = match (word.strip_prefix("STR"), word.strip_prefix("VERSION_")) {
            (Some(relation), _) => (Order::Text, relation),
            (_, Some(relation)) => (Order::Version, relation),
            _ if word == "PATH_EQUAL" => (Order::Path, "EQUAL"),
            _ => (Order::Number, word),
        };
        let (wanted, negated) = match relation {
            "EQUAL" => (Ordering::Equal, false),
            "LESS" => (Ordering::Less, false),
            "GREATER" => (Ordering::Greater, false),
            "LESS_EQUAL" => (Ordering::Greater, true),
            "GREATER_EQUAL" => (Ordering::Less, true),
            _ => return None,
        };
        Some(Self { order, wanted, negated })
    }
}
