//! What a config must find or make before it loads the targets.

mod steps;

use std::collections::BTreeSet;

use cmakelint_model::{Entry, Search, Subject, Target, Text, View};

use super::checks::{Check, Checks, Owner, Visits};
use super::context::Context;
use super::interface::Carrier;
use super::library::{Library, entries};
use super::links::{INTERFACE_LINKS, Meaning};
use crate::Question;

/// In the order in which a config deals with them. Indices are into the build's lists.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Need {
    Search(usize),
    /// A package that the project builds or downloads, and so never searches for.
    Package(String),
    Find(usize),
    Helper(usize),
    /// The name, the usage requirement and the value of a [`Carrier`].
    Carrier(String, &'static str, Text),
}

pub(super) struct Dependencies<'a, 'b> {
    context: &'b Context<'a>,
    needs: Checks<Need>,
    /// The other packages' targets that consumers link.
    linked: BTreeSet<Text>,
    /// The helpers that the current library links, by their indices.
    visits: Visits<usize>,
}

impl<'a, 'b> Dependencies<'a, 'b> {
    pub fn collect(
        context: &'b Context<'a>,
        libraries: &[Library],
        carriers: &[Carrier],
    ) -> Result<Self, Question> {
        let mut this = Self {
            context,
            needs: Checks::default(),
            linked: BTreeSet::new(),
            visits: Visits::new(Check::always()),
        };
        for library in libraries {
            let entries = library.entries(context, INTERFACE_LINKS, View::Install);
            this.visits = Visits::new(library.check.clone());
            this.follow(library.owner(), entries, &library.check)?;
        }
        for carrier in carriers {
            for opaque in context.store.opaques(carrier.value) {
                this.read(opaque.subject, &carrier.check);
            }
            let need = Need::Carrier(carrier.name.clone(), carrier.requirement, carrier.value);
            this.add(need, &carrier.check);
        }
        this.needs.sort();
        Ok(this)
    }

    fn add(&mut self, need: Need, check: &Check) {
        self.needs.widen(self.context.store, need, check);
    }

    fn add_search(&mut self, search: &Search, check: &Check) {
        if let Some(index) =
            self.context.build.searches.iter().position(|other| std::ptr::eq(other, search))
        {
            self.add(Need::Search(index), check);
        }
    }

    fn follow(&mut self, owner: Owner, entries: Vec<Entry>, outer: &Check) -> Result<(), Question> {
        let context = self.context;
        for mut link in context.links(entries) {
            link.entry.when = context.for_any_usage(link.entry.when);
            let check = || outer.and(context.store, &context.has_link(owner, &link));
            match link.meaning {
                _ if context.store.logic.disjoint(link.entry.when, outer.when) => {}
                Meaning::Built(id) => {
                    if let Some(package) = context.existing.nested_package(id) {
                        self.add(Need::Package(package.into()), &check());
                    }
                }
                Meaning::Helper(target) => self.follow_helper(target, &check())?,
                Meaning::Foreign(name, search) => {
                    self.linked.insert(name);
                    match search {
                        Some(search) => self.add_search(search, &check()),
                        None => self.add_guess(name, &check())?,
                    }
                }
                Meaning::Found | Meaning::Plain => {}
            }
        }
        Ok(())
    }

    fn follow_helper(&mut self, target: &Target, check: &Check) -> Result<(), Question> {
        let context = self.context;
        let index = context.build.targets.iter().position(|other| std::ptr::eq(other, target));
        let Some(index) = index else { return Ok(()) };
        let Some(check) = &self.visits.enter(context.store, index, check) else { return Ok(()) };
        self.add(Need::Helper(index), check);
        for subject in context.template.recreate(target, check.when).reads {
            self.read(subject, check);
        }
        let links = entries(context, target, INTERFACE_LINKS, View::Install);
        self.follow(context.owner(target), links, check)
    }

    /// Repeats the search that sets a variable.
    fn read(&mut self, subject: Subject, check: &Check) {
        let (context, finds) = (self.context, &self.context.build.finds);
        if let Some(search) = context.search_setting(subject, check.when) {
            self.add_search(search, check);
        } else if let Some(index) =
            finds.iter().position(|it| Subject::Found(it.variable) == subject)
        {
            match context.module_search(finds[index].origin) {
                Some(search) => self.add_search(search, check),
                None => self.add(Need::Find(index), check),
            }
        }
    }

    /// For a target whose name matches no search.
    fn add_guess(&mut self, target: Text, check: &Check) -> Result<(), Question> {
        let (context, store) = (self.context, self.context.store);
        let package = context.guess_provider(&store.show(target), check.when)?;
        match context.search_among(check.when, |search| store.str(search.package) == package) {
            Some(search) => self.add_search(search, check),
            None => self.add(Need::Package(package), check),
        }
        Ok(())
    }

    /// A dependency that a CPS file cannot name, as it is no target in the namespace of a package.
    pub fn beyond_cps(&self) -> Option<String> {
        let (store, build) = (self.context.store, self.context.build);
        let made = self.needs.keys().find_map(|need| match need {
            Need::Helper(index) => Some(build.targets[*index].name),
            Need::Carrier(.., value) => Some(*value),
            _ => None,
        });
        let is_canonical = |target: &Text| {
            let namespace = store.str(*target).split_once("::").map(|parts| parts.0);
            let mut searches = build.searches.iter();
            namespace != Some("PkgConfig")
                && searches.any(|search| Some(store.str(search.package)) == namespace)
        };
        let foreign = self.linked.iter().copied().find(|target| !is_canonical(target));
        made.or(foreign).map(|name| store.show(name).into())
    }
}
