//! Renames a function, variable or target everywhere, or says why that would break something.

use cmakelint_knowledge as knowledge;

use crate::symbol::Symbol;
use crate::words::word_at;
use crate::{Document, Kind, Location, View};

#[derive(Debug, thiserror::Error)]
pub enum RenameError {
    #[error("there is no function, variable or target here")]
    NoSymbol,
    #[error("`{0}` belongs to CMake")]
    Builtin(String),
    #[error("`{0}` is not defined by this project")]
    Foreign(String),
    #[error("`{0}` is computed, or names something else too, at {file}:{line}", file = .1.document.path.display(), line = .1.line())]
    Computed(String, Location),
    #[error("`{0}` is not a valid name")]
    Invalid(String),
    #[error("`{0}` is already in use")]
    Taken(String),
}

impl View<'_> {
    /// The name at an offset, if it can be renamed.
    pub fn prepare_rename(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Location, RenameError> {
        let symbol = self.symbol_at(document, offset).ok_or(RenameError::NoSymbol)?;
        self.places_to_rename(&symbol).map(|_| symbol.at)
    }

    /// The places where the new name must be written.
    pub fn rename(
        &self,
        document: &Document,
        offset: u32,
        name: &str,
    ) -> Result<Vec<Location>, RenameError> {
        let old = self.symbol_at(document, offset).ok_or(RenameError::NoSymbol)?;
        let places = self.places_to_rename(&old)?;
        let is_command = old.kind == Kind::Command;
        let new = Symbol {
            name: if is_command { name.to_ascii_lowercase() } else { name.into() },
            ..old.clone()
        };
        if !is_valid(&new) {
            Err(RenameError::Invalid(name.into()))
        } else if is_builtin(&new) {
            Err(RenameError::Builtin(name.into()))
        } else if new.name != old.name && self.is_taken(&new, &places) {
            Err(RenameError::Taken(name.into()))
        } else {
            Ok(places)
        }
    }

    fn places_to_rename(&self, symbol: &Symbol) -> Result<Vec<Location>, RenameError> {
        let name = symbol.name.clone();
        let found = self.occurrences(symbol);
        let is_vendored = |at: &Location| self.disk.is_vendored(&at.document.path);
        let is_ours = |at: &Location| is_vendored(&symbol.at) || !is_vendored(at);
        if is_builtin(symbol) {
            Err(RenameError::Builtin(name))
        } else if !found.iter().any(|found| found.defines)
            || !found.iter().all(|found| is_ours(&found.at))
        {
            Err(RenameError::Foreign(name))
        } else if let Some(computed) = found.iter().find(|found| !found.replaceable) {
            Err(RenameError::Computed(name, computed.at.clone()))
        } else {
            Ok(found.into_iter().map(|found| found.at).collect())
        }
    }

    /// Whether the new name means something already at one of the places, which are many but lie
    /// in few scopes: the first and the cursor's stand for them.
    fn is_taken(&self, new: &Symbol, places: &[Location]) -> bool {
        let at = |place: &Location| Symbol { at: place.clone(), ..new.clone() };
        [&new.at]
            .into_iter()
            .chain(places.first())
            .any(|place| !self.occurrences(&at(place)).is_empty())
    }
}

fn is_builtin(symbol: &Symbol) -> bool {
    match symbol.kind {
        Kind::Command => knowledge::command(&symbol.name).is_some(),
        Kind::Variable => knowledge::is_documented_variable(&symbol.name),
        _ => false,
    }
}

fn is_valid(symbol: &Symbol) -> bool {
    let name = symbol.name.as_str();
    let is_word = !name.is_empty() && word_at(name.as_bytes(), 0).range().len() == name.len();
    match symbol.kind {
        Kind::Command => {
            is_word && !name.contains(['.', '+', '-', ':']) && !name.starts_with(char::is_numeric)
        }
        Kind::Variable => is_word && !name.contains(':'),
        _ => is_word,
    }
}
