//! What is at a path: a real file, one that configuring has written, or one that is installed.

use cmakelint_model::{
    BUILD_ROOT, CMAKE_ROOT, Cond, Content, FileKind, Generated, Hole, INSTALL_PREFIX, Item,
    PACKAGE_ROOT, ReadError, SOURCE_ROOT, Subject, Test, Text, below,
};

use crate::code::{self, without_holes};
use crate::machine::Machine;
use crate::plain::path;

/// How many copies of copies are followed.
const MAX_COPIES: usize = 8;

#[derive(Clone, Copy)]
pub enum Located {
    Disk(Text),
    /// An index among the files that this run wrote.
    Written(usize),
    /// An index among the files that the producer wrote.
    Shipped(usize),
    /// The targets file of the producer's install rule at this index.
    Export(usize),
}

impl Machine<'_> {
    /// The form under which a path is looked up.
    pub fn canonical(&self, path: Text) -> Text {
        let settled = self.store.settled(path);
        let normal = match below(&settled, INSTALL_PREFIX).filter(|_| self.is_consumer()) {
            Some(rest) => path::absolute(rest, PACKAGE_ROOT),
            None => path::normalize(&settled),
        };
        self.text(&normal)
    }

    /// The canonical form of a path that is relative to the current source directory, or absolute.
    pub fn source_path(&self, path: Text) -> Text {
        self.canonical(self.absolute(path, self.source_dir()))
    }

    pub fn content(&self, located: Located) -> Option<&Generated> {
        match located {
            Located::Written(index) => self.build.generated.get(index),
            Located::Shipped(index) => self.producer?.build.generated.get(index),
            Located::Disk(_) | Located::Export(_) => None,
        }
    }

    /// The files that a canonical path can be, under conditions that exclude each other.
    pub fn locate(&self, path: Text) -> Vec<(Cond, Located)> {
        let mut found = Vec::new();
        self.locate_under(path, Cond::TRUE, false, 0, &mut found);
        found.retain_mut(|(when, _)| {
            *when = self.given(*when);
            !when.is_false()
        });
        found
    }

    /// With `shipped`, the path is one of the producer's at the time of installing.
    fn locate_under(
        &self,
        path: Text,
        mut rest: Cond,
        shipped: bool,
        copies: usize,
        found: &mut Vec<(Cond, Located)>,
    ) {
        let store = self.store;
        let producer = self.producer.filter(|_| shipped);
        let versions = match producer {
            Some(producer) => producer.generated.get(&path),
            None => self.made.get(&path).map(|made| &made.files),
        };
        for &index in versions.into_iter().flatten() {
            let located = if shipped { Located::Shipped(index) } else { Located::Written(index) };
            let Some(file) = self.content(located) else { continue };
            let when = store.and(rest, file.when);
            match file.content {
                Content::Copy(source) if copies < MAX_COPIES && source != path => {
                    self.locate_under(source, when, shipped, copies + 1, found)
                }
                _ => found.push((when, located)),
            }
            rest = store.and(rest, !file.when);
        }
        match self.producer.filter(|producer| !shipped && producer.is_virtual()) {
            _ if rest.is_false() => {}
            Some(producer) => {
                for (when, source) in producer.sources(store, path) {
                    match source {
                        Ok(source) => {
                            self.locate_under(source, store.and(rest, when), true, copies, found)
                        }
                        Err(install) => {
                            found.push((store.and(rest, when), Located::Export(install)))
                        }
                    }
                    rest = store.and(rest, !when);
                }
            }
            None if self.disk.kind(store.str(path)) == Some(FileKind::File) => {
                found.push((rest, Located::Disk(path)))
            }
            None => {}
        }
    }

    /// Where something is at a path. With `wanted`, where it is of that kind.
    pub fn exists(&mut self, path: Text, wanted: Option<FileKind>) -> Cond {
        let store = self.store;
        let string = store.str(path);
        if string.is_empty() {
            return Cond::FALSE;
        }
        if !store.is_known(path) {
            let subjects: Vec<Subject> = store.opaques(path).map(|opaque| opaque.subject).collect();
            let set = subjects.iter().filter(|subject| matches!(subject, Subject::Environment(_)));
            let set = store.logic.all(set.map(|&subject| store.test(subject, Test::Set)));
            return match store.sole_hole(path) {
                Some(Hole::Opaque(opaque)) if matches!(opaque.subject, Subject::Found(_)) => {
                    Cond::TRUE
                }
                _ => store.and(set, self.ask_file_system(path, true)),
            };
        }
        let path = self.source_path(path);
        let string = store.str(path);
        let is_file = store.logic.any(self.locate(path).into_iter().map(|(when, _)| when));
        let is_file = if wanted == Some(FileKind::Directory) { Cond::FALSE } else { is_file };
        let made = self.made.get(&path).filter(|_| wanted != Some(FileKind::File));
        let made = made.map_or(Cond::FALSE, |made| made.directory);
        let is_there = match self.producer.filter(|producer| producer.is_virtual()) {
            _ if is_file.is_true() || string.starts_with(CMAKE_ROOT) => Cond::TRUE,
            Some(producer) if string.starts_with(PACKAGE_ROOT) => {
                store.or(is_file, producer.has(store, self.disk, string))
            }
            Some(_) if string.starts_with(SOURCE_ROOT) || string.starts_with(BUILD_ROOT) => {
                Cond::FALSE
            }
            _ if self.disk.covers(string) => match self.disk.kind(string) {
                Some(kind) => wanted.is_none_or(|wanted| wanted == kind).into(),
                // A submodule that is not checked out would be there for whoever builds.
                None if self.disk.is_vendored(string)
                    && self.disk.list(path::parent(string)).is_empty() =>
                {
                    self.ask_file_system(path, path::file_name(string) == ".git")
                }
                None => is_file,
            },
            _ if self.build.directories.iter().any(|directory| directory.binary == path) => {
                Cond::TRUE
            }
            _ if self.transcript.is_some()
                || !is_file.is_false()
                || string.starts_with(BUILD_ROOT) && !self.build_tree_is_open =>
            {
                is_file
            }
            _ => self.ask_file_system(path, false),
        };
        store.or(is_there, made)
    }

    fn ask_file_system(&mut self, path: Text, default: bool) -> Cond {
        self.blind_tests += 1;
        let unknown =
            self.store.opaques(path).any(|opaque| matches!(opaque.subject, Subject::Unknown(_)));
        match unknown {
            true => self.blind_test(path, "exists", default),
            false => self
                .store
                .test(Subject::Machine(path), Test::Other { test: self.text("exists"), default }),
        }
    }

    /// Whether the absence of a file is a defect, and not a gap in what can be seen.
    pub fn is_surely_missing(&self, path: Text) -> bool {
        let string = self.store.str(path);
        match self.producer {
            Some(producer) if producer.is_virtual() => {
                self.store.is_known(path) && path.has_holes()
            }
            Some(_) => self.store.is_known(path),
            None => self.disk.covers(string) && !self.disk.is_vendored(string),
        }
    }

    /// The content of a file, with where it can be read.
    pub fn read_file(&mut self, path: Text) -> Vec<Item> {
        let mut contents = Vec::new();
        for (when, located) in self.locate(path) {
            let text = match (located, self.content(located).map(|file| &file.content)) {
                (Located::Disk(path), _) => match self.disk.read(self.store.str(path)) {
                    Ok(source) => self.computed(&code::text_of(&source.bytes)),
                    Err(error) => self.refused_file(path, &error),
                },
                (_, Some(Content::Text(rendering))) => {
                    let text: String = rendering
                        .segments
                        .iter()
                        .map(|segment| self.store.str(segment.text))
                        .collect();
                    self.computed(&text)
                }
                _ => self.store.unknown(),
            };
            contents.push(Item { text, when, origin: self.here() });
        }
        contents
    }

    /// Notes that a file is there but cannot be read, and returns what stands for its content.
    pub fn refused_file(&mut self, path: Text, error: &ReadError) -> Text {
        self.limit(format!("`{}` was not read: {error}", self.store.show(path)));
        self.store.unknown()
    }

    /// The entries of a directory, with where each is there.
    pub fn entries(&self, directory: &str) -> Vec<(String, FileKind, Cond)> {
        self.entries_named(directory, |_| true)
    }

    pub fn entries_named(
        &self,
        directory: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<(String, FileKind, Cond)> {
        let mut entries = match self.producer.filter(|producer| producer.is_virtual()) {
            Some(producer) => producer.entries(directory, &wanted),
            None if directory.starts_with(BUILD_ROOT) => {
                let written = self
                    .build
                    .generated
                    .iter()
                    .filter(|file| path::parent(self.store.str(file.path)) == directory);
                written
                    .map(|file| {
                        (
                            path::file_name(self.store.str(file.path)).into(),
                            FileKind::File,
                            file.when,
                        )
                    })
                    .collect()
            }
            None => {
                let listing = self.disk.list(directory);
                let named = listing.iter().filter(|(name, _)| wanted(name));
                return named
                    .map(|(name, kind)| {
                        (without_holes(name.into()).into_owned(), *kind, Cond::TRUE)
                    })
                    .collect();
            }
        };
        entries.retain(|entry| wanted(&entry.0));
        entries
    }
}
