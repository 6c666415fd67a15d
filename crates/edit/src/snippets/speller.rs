//! Writes the model's texts back as CMake code.

use cmakelint_model::{
    BUILD_ROOT, Build, Cond, Hole, INSTALL_PREFIX, Input, Item, Opaque, SOURCE_ROOT, Store,
    Subject, Test, Text, below,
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

    /// The items as they are when each `find_library` or its like succeeds. CMake refuses to use
    /// the result of one that fails, so no package is ever made of that.
    pub fn as_found(&self, items: &[Item]) -> Vec<Item> {
        let store = self.store;
        let mut found: Vec<Item> = Vec::with_capacity(items.len());
        for &item in items {
            let alternatives =
                if item.text.has_pieces() { store.alternatives(item, Cond::TRUE, 2) } else { None };
            let fails = |item: &Item| store.str(item.text).contains("-NOTFOUND");
            for mut item in alternatives.filter(|both| both.iter().any(fails)).unwrap_or(vec![item])
            {
                for find in if fails(&item) { &self.build.finds[..] } else { &[] } {
                    let failure = format!("{}-NOTFOUND", store.str(find.variable));
                    let success = store.str(store.opaque(Subject::Found(find.variable)));
                    let Some((before, after)) = store.str(item.text).split_once(&failure) else {
                        continue;
                    };
                    // As an include directory, the failure was taken for a relative path.
                    let before = if before.starts_with(SOURCE_ROOT) { "" } else { before };
                    if !before.ends_with(|c: char| c.is_ascii_uppercase() || c == '_') {
                        item.text = store.text(&[before, success, after].concat());
                    }
                }
                match found.last_mut() {
                    Some(last) if last.text == item.text && item.text.has_holes() => {
                        last.when = store.or(last.when, item.when)
                    }
                    _ => found.push(item),
                }
            }
        }
        found
    }

    /// The items with references to the cache entries and environment variables that they read,
    /// rather than with an alternative for each default.
    pub fn by_reference(&self, items: &[Item]) -> Vec<Item> {
        let store = self.store;
        let items = store.whole(&self.as_found(items));
        let read: Vec<_> = items.iter().flat_map(|item| store.opaques(item.text)).collect();
        let is_given = |atom| {
            let Input { about, test } =
                store.input(atom).filter(|input| read.contains(&input.about))?;
            match (about.subject, test) {
                (Subject::Cache(_), Test::Set) => Some(true),
                (Subject::Environment(_), _) => Some(matches!(test, Test::Set | Test::True { .. })),
                _ => None,
            }
        };
        let items = items.iter().map(|item| item.with_when(self.assuming(item.when, &is_given)));
        items.filter(|item| !item.when.is_false()).collect()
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
