//! Conditional lists.

use std::sync::Arc;

use crate::{Cond, Origin, Text};

/// A list element, or an argument, that is there where `when` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub text: Text,
    pub when: Cond,
    pub origin: Origin,
}

impl Item {
    pub fn new(text: Text, origin: Origin) -> Self {
        Self { text, when: Cond::TRUE, origin }
    }

    pub fn with_text(self, text: Text) -> Self {
        Self { text, ..self }
    }

    pub fn with_when(self, when: Cond) -> Self {
        Self { when, ..self }
    }
}

/// A variable or a property. Under one setting, it is its items of that setting joined by `;`.
/// Alternative values are items whose conditions exclude each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub defined: Cond,
    /// If its items are alternatives, where it has one.
    filled: Option<Cond>,
    items: Items,
}

/// Most values are empty or one word, and need no allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Items {
    None,
    One(Item),
    Many(Arc<Vec<Item>>),
}

impl Default for Value {
    fn default() -> Self {
        Self::UNDEFINED
    }
}

impl Value {
    pub const UNDEFINED: Self = Self { defined: Cond::FALSE, filled: None, items: Items::None };

    pub fn new(defined: Cond, items: Vec<Item>) -> Self {
        let items = match items[..] {
            [] => Items::None,
            [only] => Items::One(only),
            _ => Items::Many(Arc::new(items)),
        };
        Self { defined, filled: None, items }
    }

    /// A value whose items exclude each other. It has one of them where `filled` holds.
    pub fn alternatives(defined: Cond, filled: Cond, items: Vec<Item>) -> Self {
        Self { filled: Some(filled), ..Self::new(defined, items) }
    }

    /// Where it has an item, if it is known never to have two.
    #[inline]
    pub fn single(&self) -> Option<Cond> {
        match self.items() {
            [] => Some(Cond::FALSE),
            [only] => Some(only.when),
            _ => self.filled,
        }
    }

    #[inline]
    pub fn items(&self) -> &[Item] {
        match &self.items {
            Items::None => &[],
            Items::One(only) => std::slice::from_ref(only),
            Items::Many(items) => items,
        }
    }

    pub fn items_mut(&mut self) -> &mut Vec<Item> {
        self.filled = None;
        if !matches!(self.items, Items::Many(_)) {
            self.items = Items::Many(Arc::new(self.items().to_vec()));
        }
        let Items::Many(items) = &mut self.items else { unreachable!("it was just made so") };
        Arc::make_mut(items)
    }
}

impl From<Vec<Item>> for Value {
    fn from(items: Vec<Item>) -> Self {
        Self::new(Cond::TRUE, items)
    }
}

impl From<Item> for Value {
    fn from(item: Item) -> Self {
        Self { defined: Cond::TRUE, filled: None, items: Items::One(item) }
    }
}

/// Named values in the order in which they were first set.
#[derive(Clone, Debug, Default)]
pub struct Values(pub Vec<(Text, Value)>);

impl Values {
    pub fn get(&self, name: Text) -> Option<&Value> {
        self.0.iter().find(|entry| entry.0 == name).map(|entry| &entry.1)
    }

    pub fn entry(&mut self, name: Text) -> &mut Value {
        let index = self.0.iter().position(|entry| entry.0 == name).unwrap_or_else(|| {
            self.0.push((name, Value::UNDEFINED));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    pub fn iter(&self) -> impl Iterator<Item = (Text, &Value)> {
        self.0.iter().map(|(name, value)| (*name, value))
    }
}
