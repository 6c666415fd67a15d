//! Finds the targets that a name stands for, those of unseen packages too.

use cmakelint_knowledge::Version;
use cmakelint_model::{Cond, Item, Kind, ProblemKind, Provenance, Subject, Test, Text};

use crate::machine::Machine;

impl Machine<'_> {
    /// The targets in scope that a name stands for, each with where it does.
    pub fn visible(&self, name: Text) -> Vec<(usize, Cond)> {
        let meanings = self.build.names.get(&name).into_iter().flatten();
        let in_scope = meanings
            .filter(|(index, _)| self.build.sees(self.directory, &self.build.targets[*index]));
        in_scope
            .map(|&(index, when)| (index, self.given(when)))
            .filter(|(_, when)| !when.is_false())
            .collect()
    }

    pub(super) fn note_target(&mut self, name: Item) {
        if let (Some(symbols), Some(step)) = (&mut self.symbols, self.store.last_step(name.origin))
            && self.recorded.insert((step.site, name.text), 1).is_none()
        {
            symbols.targets.push((name.text, name.origin));
        }
    }

    /// The unseen packages in scope that own a name, each with where it is found.
    pub(super) fn providers(&self, name: Text) -> Vec<(Text, Cond)> {
        let in_scope = |search: &&cmakelint_model::Search| {
            self.build.ancestors(self.directory).any(|directory| directory == search.directory)
                || search.arguments.iter().any(|&arg| self.str(arg) == "GLOBAL")
        };
        let mut known = self.providers.borrow_mut();
        let (asked, owners) = known.entry(name).or_default();
        owners.extend((*asked..self.build.searches.len()).filter(|&index| {
            let search = &self.build.searches[index];
            search.provides(self.store, name)
                && !(self.is_consumer() && search.leaves_out(self.store, name))
        }));
        *asked = self.build.searches.len();
        let searches = owners.iter().map(|&index| &self.build.searches[index]).filter(in_scope);
        searches.map(|search| (search.package, self.given(search.found))).collect()
    }

    /// Where code that was not read may have made a target of this name.
    fn made_elsewhere(&self, name: Text) -> Cond {
        let string = self.store.str(name);
        let similar = |word: &Text| {
            let (word, name) =
                (self.store.str(*word).to_ascii_lowercase(), string.to_ascii_lowercase());
            word.len() > 2 && (name.starts_with(&word) || word.starts_with(&name))
        };
        match self.given(self.build.blind) {
            blind
                if !blind.is_false()
                    && (string.contains("::") || self.unread_names.iter().any(similar)) =>
            {
                blind
            }
            _ => self.was_mentioned(name),
        }
    }

    /// `if(TARGET name)`.
    pub fn target_exists(&mut self, name: Item) -> Cond {
        let store = self.store;
        self.note_target(name);
        let exists = store.logic.any(self.visible(name.text).into_iter().map(|(_, when)| when));
        if exists.is_true() {
            return exists;
        }
        let provided =
            store.logic.any(self.providers(name.text).into_iter().map(|(_, found)| found));
        let unknown =
            if store.is_known(name.text) { self.made_elsewhere(name.text) } else { Cond::FALSE };
        let subject = Subject::PackageTarget(name.text);
        // A package may lack some of its targets, but a pkg-config module has just the one.
        let provided = if provided.is_false() || self.str(name).starts_with("PkgConfig::") {
            provided
        } else {
            store.and(provided, store.test(subject, Test::True { default: true }))
        };
        let unknown = if unknown.is_false() {
            unknown
        } else {
            store.and(
                unknown,
                store.test(
                    self.derived(&[store.opaque(Subject::Unknown(0)), name.text], "TARGET", false),
                    Test::True { default: false },
                ),
            )
        };
        store.logic.any([exists, provided, unknown])
    }

    /// Runs `body` for each target that a name stands for. Returns where it stands for none.
    pub fn each_known_target(
        &mut self,
        name: Item,
        mut body: impl FnMut(&mut Self, usize),
    ) -> Cond {
        let store = self.store;
        self.note_target(name);
        let mut missing = Cond::TRUE;
        for (index, when) in self.visible(name.text) {
            self.under(store.and(missing, when), |this| body(this, index));
            missing = self.given(store.and(missing, !when));
        }
        for (package, found) in
            if missing.is_false() { Vec::new() } else { self.providers(name.text) }
        {
            self.under(store.and(missing, found), |this| {
                let index = this.add_package_target(name, package);
                body(this, index);
            });
            missing = store.and(missing, !found);
        }
        missing
    }

    /// Makes an unseen package's target at its first use, for all the settings that find the
    /// package. Otherwise each use under another condition would make one more.
    fn add_package_target(&mut self, name: Item, package: Text) -> usize {
        let (store, used, everywhere) = (self.store, self.now, self.current_directory().when);
        let is_there = store.test(Subject::PackageTarget(name.text), Test::True { default: true });
        // A project that tests for the target reckons with its absence.
        self.now = if self.given(is_there).is_true() {
            store.and(everywhere, is_there)
        } else {
            everywhere
        };
        let providers = self.providers(name.text).into_iter().filter(|it| it.0 == package);
        let found = store.logic.any(providers.map(|it| it.1));
        let taken = store.logic.any(self.visible(name.text).into_iter().map(|it| it.1));
        self.now = self.and_now(store.and(found, !taken));
        let kinds = vec![(Kind::Unknown, Cond::TRUE)];
        let index = self.add_target(name, kinds, Provenance::Package(package), false);
        self.now = used;
        index
    }

    /// Like [`Self::each_known_target`], for a command that fails where there is no such target.
    pub fn each_target(&mut self, name: Item, mut body: impl FnMut(&mut Self, usize)) {
        let missing = self.each_known_target(name, |this, index| {
            if this.build.targets[index].name != name.text && !this.takes_alias() {
                let (alias, command) = (this.store.show(name.text), this.store.str(this.command));
                return this
                    .refuse(format!("`{alias}` is an alias, which `{command}` does not take"));
            }
            body(this, index);
        });
        if !missing.is_false() && self.store.is_known(name.text) {
            // An unseen package may define targets of any name, unless the project does.
            let open = if self.build.names.contains_key(&name.text) {
                Cond::FALSE
            } else {
                self.open_commands
            };
            let when = self.store.logic.all([missing, !self.build.blind, !open]);
            self.problem(when, name.origin, ProblemKind::UnknownTarget(name.text));
        }
    }

    /// Whether the current command accepts an alias for a target.
    fn takes_alias(&self) -> bool {
        const ALIASES_AS_TARGETS: Version = (4, 5);
        let command = self.store.str(self.command);
        command.starts_with("get_")
            || command == "export"
            || self.build.oldest_cmake() >= ALIASES_AS_TARGETS
    }

    /// Runs `body` for each target that a `target_*` command changes. `own` is where the command
    /// gives the target something for its own build.
    pub fn each_changed_target(
        &mut self,
        name: Item,
        own: Cond,
        mut body: impl FnMut(&mut Self, usize),
    ) {
        self.each_target(name, |this, index| {
            let target = &this.build.targets[index];
            let unbuilt = if target.is_imported() {
                Cond::TRUE
            } else {
                target.is(this.store, Kind::Interface)
            };
            this.under(this.store.and(own, unbuilt), |this| {
                this.refuse(format!(
                    "`{}` is not compiled here, so it takes only `INTERFACE`",
                    this.store.show(name.text)
                ))
            });
            body(this, index);
        });
    }
}
