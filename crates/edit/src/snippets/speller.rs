//! Writes the model's texts back as CMake code.

use cmakelint_model::{
    BUILD_ROOT, Build, Hole, INSTALL_PREFIX, Opaque, SOURCE_ROOT, Store, Subject, Text, below,
};

use super::{argument, escape};

/// Where the code will run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the project's top directory.
    Listfile,
    /// In a config that is made from a template: the producer's variables arrive as `@NAME@`.
    Template,
}

/// Turns facts about a build into code for one place.
#[derive(Clone, Copy)]
pub struct Speller<'a> {
    pub store: &'a Store,
    pub build: &'a Build,
    pub place: Place,
}

impl Speller<'_> {
    /// One argument that yields the text, if the place can know it.
    pub fn argument(&self, text: Text) -> Option<String> {
        if !text.has_holes() {
            return Some(argument(self.store.str(text)));
        }
        Some(format!("\"{}\"", self.quoted_content(self.store.str(text))?))
    }

    /// What yields the text between double quotes.
    pub fn quoted_content(&self, text: &str) -> Option<String> {
        let mut code = String::new();
        let mut rest = text;
        while let Some((at, character, hole)) = rest
            .char_indices()
            .find_map(|(at, character)| Some((at, character, self.store.hole(character)?)))
        {
            let mut end = at + character.len_utf8();
            let (start, reference) = match hole {
                Hole::Pieces(_) => return None,
                Hole::InstallDir { name, .. } => {
                    (at, self.producer(&format!("CMAKE_INSTALL_{name}")))
                }
                Hole::Opaque(opaque) => (at, self.opaque(opaque)?),
                Hole::Root(_) => {
                    let start = rest[..at].strip_suffix('/')?.len();
                    let (reference, length) = self.root(&rest[start..])?;
                    end = start + length;
                    (start, reference)
                }
            };
            code.extend([escape(&rest[..start]), reference]);
            rest = &rest[end..];
        }
        Some(code + &escape(rest))
    }

    /// A reference to a variable of the producer's.
    pub fn producer(&self, variable: &str) -> String {
        match self.place {
            Place::Listfile => format!("${{{variable}}}"),
            Place::Template => format!("@{variable}@"),
        }
    }

    /// The variable that an input is read from, if it is the input itself and plainly named.
    pub(super) fn variable(&self, opaque: Opaque) -> Option<&str> {
        let name = self.store.str(opaque.subject.variable()?);
        (opaque.derivation.is_empty() && super::is_name(name)).then_some(name)
    }

    fn opaque(&self, opaque: Opaque) -> Option<String> {
        let name = self.variable(opaque)?;
        match opaque.subject {
            Subject::Cache(_)
            | Subject::Undeclared(_)
            | Subject::Toolchain(_)
            | Subject::Machine(_) => Some(self.producer(name)),
            // A config repeats the search, and so has these variables itself.
            Subject::Found(_) | Subject::PackageVariable { .. } => Some(format!("${{{name}}}")),
            Subject::Environment(_) => Some(format!("$ENV{{{name}}}")),
            _ => None,
        }
    }

    /// The reference that a path starts with, and how much of the path it stands for.
    fn root(&self, path: &str) -> Option<(String, usize)> {
        if path.starts_with(INSTALL_PREFIX) {
            let name = match self.place {
                Place::Listfile => "CMAKE_INSTALL_PREFIX",
                Place::Template => "PACKAGE_PREFIX_DIR",
            };
            return Some((format!("${{{name}}}"), INSTALL_PREFIX.len()));
        }
        let top = self.build.directories.first().filter(|_| self.place == Place::Listfile)?;
        let (directory, name) = match path {
            _ if path.starts_with(SOURCE_ROOT) => (top.source, "PROJECT_SOURCE_DIR"),
            _ if path.starts_with(BUILD_ROOT) => (top.binary, "PROJECT_BINARY_DIR"),
            _ => return None,
        };
        let (mut ancestor, mut reference) = (self.store.str(directory), format!("${{{name}}}"));
        while below(path, ancestor).is_none() && ancestor.len() > SOURCE_ROOT.len() {
            ancestor = ancestor.rsplit_once('/')?.0;
            reference.push_str("/..");
        }
        Some((reference, ancestor.len()))
    }
}
