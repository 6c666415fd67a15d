//! Keeps track of the files and directories that configuring makes and removes.

use cmakelint_model::path::ancestors;
use cmakelint_model::{Cond, Content, Generated, Item, Text, below};

use crate::commands::Located;
use crate::machine::Machine;
use crate::plain::path;

impl Machine<'_> {
    /// Writes a file, and the directories above it.
    pub fn generate(&mut self, name: Item, base: Text, content: Content) {
        let path = self.canonical(self.absolute(name.text, base));
        self.remove_file(path);
        self.make_directory(path::parent(self.store.str(path)));
        self.made.entry(path).or_default().files.push(self.build.generated.len());
        self.build.generated.push(Generated { path, when: self.now, origin: name.origin, content });
    }

    /// Writes what the canonical path `from` holds now. The original may be gone later.
    pub fn copy_file(&mut self, from: Text, name: Item, base: Text) {
        let mut rest = Cond::TRUE;
        for (when, located) in self.locate(from) {
            if let (Located::Written(_), Some(file)) = (located, self.content(located)) {
                let content = file.content.clone();
                self.under(when, |this| this.generate(name, base, content));
                rest = self.store.and(rest, !when);
            }
        }
        self.under(rest, |this| this.generate(name, base, Content::Copy(from)));
    }

    pub(super) fn make_directory(&mut self, path: &str) {
        for directory in ancestors(path) {
            let made = self.made.entry(self.store.text(directory)).or_default();
            if self.store.logic.implies(self.now, made.directory) {
                break;
            }
            made.directory = self.store.or(made.directory, self.now);
        }
    }

    pub(super) fn remove_file(&mut self, path: Text) {
        let (store, now, all) = (self.store, self.now, &mut self.build.generated);
        if let Some(made) = self.made.get_mut(&path) {
            made.files.retain(|&index| {
                all[index].when = store.and(all[index].when, !now);
                !all[index].when.is_false()
            });
        }
    }

    /// Removes a file, or a directory with all that is in it.
    pub(super) fn remove_tree(&mut self, root: Text) {
        let (store, mut inside) = (self.store, Vec::new());
        if self.made.contains_key(&root) {
            self.steps += self.made.len();
            let is_inside = |path: &&Text| below(store.str(**path), store.str(root)).is_some();
            inside.extend(self.made.keys().filter(is_inside).copied());
        }
        inside.sort_unstable();
        for path in inside {
            self.remove_file(path);
            let made = self.made.entry(path).or_default();
            made.directory = store.and(made.directory, !self.now);
        }
    }
}
