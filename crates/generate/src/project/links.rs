//! What the items of a link interface stand for, and which search gave them.

use cmakelint_model::{
    Answer, Cond, DirectoryId, Entry, Origin, Provenance, Search, Subject, Target, Text,
};

use super::checks::{Check, Owner, mentions};
use super::context::Context;
use super::library::Library;

pub(super) const INTERFACE_LINKS: &str = "INTERFACE_LINK_LIBRARIES";

#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    /// A target that the project builds.
    Built(Text),
    /// A target that the project imports by hand.
    Helper(&'a Target),
    /// Another package's target.
    Foreign(Text, Option<&'a Search>),
    /// A path that a search or the environment gave the producer.
    Found,
    /// A library's name or a flag.
    Plain,
}

/// One meaning of an entry. The entry's condition is narrowed to where it has that meaning.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    pub meaning: Meaning<'a>,
    pub entry: Entry,
    /// Whether the same name means something else under other settings.
    pub is_ambiguous: bool,
}

impl<'a> Context<'a> {
    pub fn links(&self, entries: Vec<Entry>) -> Vec<Link<'a>> {
        let mut links = Vec::new();
        for entry in
            entries.into_iter().filter(|entry| !self.store.str(entry.text).starts_with("::@"))
        {
            let meanings = self.meanings(&entry);
            let is_ambiguous = meanings.len() > 1;
            let link =
                |(meaning, when)| Link { meaning, entry: Entry { when, ..entry }, is_ambiguous };
            links.extend(meanings.into_iter().map(link));
        }
        links
    }

    fn meanings(&self, entry: &Entry) -> Vec<(Meaning<'a>, Cond)> {
        let store = self.store;
        if self.is_found(entry.text) {
            return vec![(Meaning::Found, entry.when)];
        }
        let (mut meanings, mut rest) = (Vec::new(), entry.when);
        for (target, when) in self.build.resolve(entry.text) {
            let meaning = match (target.provenance, self.module_search(target.origin)) {
                (Provenance::Built, _) => Meaning::Built(target.name),
                (Provenance::Package(_), _) => {
                    Meaning::Foreign(target.name, self.provider(target.name, entry.when))
                }
                (_, Some(search)) => Meaning::Foreign(target.name, Some(search)),
                (_, None) => Meaning::Helper(target),
            };
            meanings.push((meaning, store.and(entry.when, when)));
            rest = store.and(rest, !when);
        }
        meanings.retain(|meaning| !meaning.1.is_false());
        if meanings.is_empty() || self.is_possible(rest) {
            let aliases = self.aliases.names.contains(&entry.text).then_some(&self.build.aliases);
            let alias = aliases
                .into_iter()
                .flatten()
                .find(|alias| alias.name == entry.text && !store.logic.disjoint(alias.when, rest));
            let name = alias.map_or(entry.text, |alias| alias.target);
            match self.provider(name, rest) {
                Some(search) => meanings.push((Meaning::Foreign(name, Some(search)), rest)),
                None if !meanings.is_empty() || entry.wrapping.optional => {}
                None if store.str(name).contains("::") => {
                    meanings.push((Meaning::Foreign(name, None), rest))
                }
                None => meanings.push((Meaning::Plain, rest)),
            }
        }
        meanings
    }

    pub fn owner(&self, target: &Target) -> Owner<'a> {
        let is_visible = target.global || target.directory == DirectoryId::TOP;
        Owner { name: is_visible.then(|| self.store.str(target.name)), when: target.when }
    }

    /// Where a link interface has this link.
    pub fn has_link(&self, owner: Owner, link: &Link) -> Check {
        let written = match link.meaning {
            Meaning::Found if self.existing.config.is_none() => &self.stand_in(link.entry.text),
            _ => self.store.str(link.entry.text),
        };
        let present = self.has_entry(owner, INTERFACE_LINKS, &link.entry, written);
        if !link.is_ambiguous || self.switches(link.entry.when, owner.when).is_some() {
            return present;
        }
        // The name is there either way, so only what it stands for tells the settings apart.
        match self.meaning_test(owner, link) {
            Some(test) => present.and(self.store, &Check::new(link.entry.when, test)),
            None => present,
        }
    }

    /// The test that a name has this one of its meanings.
    fn meaning_test(&self, owner: Owner, link: &Link) -> Option<String> {
        let (store, name) = (self.store, link.entry.text);
        let mut targets = self.build.resolve(name).map(|(target, _)| target);
        if let Some(own) = targets.find_map(|target| Library::named(self, target.name)) {
            let is_built = self.guard(&own.check, Cond::TRUE).unwrap_or("TRUE".into());
            let is_meant = matches!(link.meaning, Meaning::Built(_));
            return Some(if is_meant { is_built } else { format!("NOT ({is_built})") });
        }
        let meant = match link.meaning {
            Meaning::Helper(target) => target.name,
            Meaning::Foreign(target, _) => target,
            _ => return None,
        };
        let is_visible =
            self.build.resolve(name).all(|(target, _)| self.owner(target).name.is_some());
        if !self.aliases.names.contains(&name) || !is_visible {
            return self.listfile.guard(store.logic.given(link.entry.when, owner.when));
        }
        let aliased = self.probe(store.str(name), "ALIASED_TARGET", link.entry.when);
        Some(match meant == name {
            true => format!("NOT {aliased}"),
            false => mentions(&aliased, store.str(meant)),
        })
    }

    /// Whether a text holds what a search or the environment gave, and so differs for a consumer.
    pub fn is_found(&self, text: Text) -> bool {
        self.store.opaques(text).any(|opaque| match opaque.subject {
            // The flags for threads belong to the platform.
            Subject::PackageVariable { package, .. } => self.store.str(package) != "Threads",
            Subject::Found(_) | Subject::Environment(_) => true,
            _ => false,
        })
    }

    /// The best of the wanted searches that run where `when` holds: one that always does, or else
    /// one that succeeds by default; in either case, as near to the top as there is one.
    pub fn search_among(&self, when: Cond, wanted: impl Fn(&Search) -> bool) -> Option<&'a Search> {
        let logic = &self.store.logic;
        let candidates = self
            .build
            .searches
            .iter()
            .filter(|search| wanted(search) && !logic.disjoint(search.when, when));
        candidates.min_by_key(|search| {
            let usual = self.holds_by_default(logic.given(search.found, when));
            (
                self.is_auxiliary_directory(search.directory),
                !logic.implies(when, search.when),
                !usual,
                search.components.is_empty(),
            )
        })
    }

    /// The search that sets a package's variable.
    pub fn search_setting(&self, subject: Subject, when: Cond) -> Option<&'a Search> {
        let Subject::PackageVariable { package, .. } = subject else { return None };
        self.search_among(when, |search| search.package == package)
    }

    /// The search whose Find module or config, in the sources, was running at `origin`.
    pub fn module_search(&self, origin: Origin) -> Option<&'a Search> {
        let running = self.running_files(origin);
        running.iter().rev().find_map(|file| {
            let answered = |search: &Search| match search.answer {
                Answer::Module(path) | Answer::Config(path) => path == *file,
                _ => false,
            };
            self.search_among(Cond::TRUE, answered)
        })
    }

    /// The files that were running at `origin`, innermost first.
    pub fn running_files(&self, origin: Origin) -> Vec<Text> {
        let Some(step) = self.store.last_step(origin) else { return Vec::new() };
        let callers = self.store.stack(step.call).into_iter().map(|call| call.site);
        [step.site]
            .into_iter()
            .chain(callers)
            .map(|site| self.store.file(site.file).model_path)
            .collect()
    }
}
