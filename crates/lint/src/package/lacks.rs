//! Finds the link items that a consumer's run leaves undefined, and says where each comes from.

use std::mem::discriminant;

use cmakelint_knowledge as knowledge;
use cmakelint_model::{
    Cond, Entry, Input, Item, Kind, ProblemKind, Provenance, Search, Searcher, Subject, Target,
    Test, Text, View,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::consumer::{Consumer, consumers};
use super::exported::{Exported, LINKS, OLD_LINKS, exported, referenced};
use super::links::{Lack, MAX_TRIES, Source, grouped};
use super::ownership::{
    Owners, is_anothers, is_link_name, is_misspelt, is_namesake, is_opaque, search_behind,
};
use super::prefix;
use super::settings::plausible_ones;
use super::written::{command_at, last_site};
use crate::Context;

/// The names that the consumers of each config, given by its path, really lack.
struct Lacking(FxHashSet<(Text, Text)>);

pub fn lacks<'a>(cx: &Context<'a>) -> Vec<Lack<'a>> {
    let key = |lack: &Lack| (lack.consumer.config.path, lack.entry.text);
    let lacking = cx.shared(|| Lacking(find(cx, |_| true).iter().map(key).collect()));
    if lacking.0.is_empty() { Vec::new() } else { find(cx, |key| lacking.0.contains(&key)) }
}

fn find<'a>(cx: &Context<'a>, is_wanted: impl Fn((Text, Text)) -> bool) -> Vec<Lack<'a>> {
    let (exported, owners) = (exported(cx), Owners::new(cx, cx.project));
    let mut installed: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &it in exported.iter().filter(|it| it.membership.is_some()) {
        installed.entry(it.installed_name(cx)).or_default().push(it);
    }
    let mut all = Vec::new();
    for consumer in consumers(cx) {
        let (targets, suppliers) = (consumer.targets(), Owners::new(cx, consumer.run));
        let finder = Finder {
            cx,
            consumer,
            exported: &exported,
            installed: &installed,
            targets,
            owners: &owners,
            suppliers,
        };
        let is_wanted = |name| is_wanted((consumer.config.path, name));
        all.extend(finder.undefined(is_wanted));
        all.extend(finder.unloaded().into_iter().filter(|lack| is_wanted(lack.entry.text)));
    }
    all.retain(|lack| !lack.is_reached_through_its_dependency(cx));
    let mut real = Vec::new();
    // Links that one line makes for many targets are alike, so a few of them decide for all.
    let line = |lack: &Lack<'a>| {
        (lack.entry.text, discriminant(&lack.source), last_site(cx, lack.entry.origin))
    };
    for mut alike in grouped(all, line) {
        let rest = alike.split_off(alike.len().min(MAX_TRIES));
        let tried = plausible_ones(cx, alike, |lack| lack.entry.when);
        if !tried.is_empty() {
            real.extend(tried.into_iter().chain(rest));
        }
    }
    real
}

struct Finder<'a, 'c> {
    cx: &'c Context<'a>,
    consumer: Consumer<'a>,
    exported: &'c [Exported<'a>],
    /// The same, by the names that consumers know them by.
    installed: &'c FxHashMap<String, Vec<Exported<'a>>>,
    targets: Vec<&'a Target>,
    /// Of the producer's searches.
    owners: &'c Owners<'a>,
    /// Of the config's.
    suppliers: Owners<'a>,
}

impl<'a> Finder<'a, '_> {
    /// The lack, where `when` holds, of what a target links.
    fn lack(&self, target: &'a Target, entry: Entry, when: Cond, source: Source<'a>) -> Lack<'a> {
        let (store, consumer) = (self.cx.store, self.consumer);
        let need = store.and(entry.when, store.logic.given(target.when, consumer.package.found));
        let (name, entry) = (store.str(entry.text), Entry { when, ..entry });
        Lack { consumer, target, name, entry, need, doubt: Cond::FALSE, source }
    }

    fn links(&self, target: &Target) -> Vec<Entry> {
        let (cx, store) = (self.cx, self.cx.store);
        let has_reference =
            |it: &Item| it.text.has_angles() && store.str(it.text).contains("$<TARGET_PROPERTY:");
        let referring = target
            .properties
            .iter()
            .map(|it| it.1.items())
            .filter(|it| it.iter().any(has_reference));
        let referred = referring
            .flat_map(|it| store.entries(it, View::Install))
            .filter_map(|it| referenced(cx, it));
        // The export renames the project's own.
        let foreign =
            referred.filter(|it| cx.project.resolve(it.text).all(|it| it.0.is_imported()));
        let mut links = store.entries(target.property(store, LINKS), View::Install);
        links.extend(foreign);
        // An export under old policies has its links in these.
        let old = target
            .properties
            .iter()
            .filter(|it| store.str(it.0).starts_with(OLD_LINKS) && links.is_empty());
        let old: Vec<Entry> =
            old.flat_map(|it| store.entries(it.1.items(), View::Install)).collect();
        links.extend(old);
        links
    }

    fn undefined(&self, is_wanted: impl Fn(Text) -> bool) -> Vec<Lack<'a>> {
        let (cx, store, run) = (self.cx, self.cx.store, self.consumer.run);
        // One lacking target does not hide another.
        let works =
            self.consumer.works_despite(cx, |it| matches!(it, ProblemKind::UnloadedTarget(_)));
        let mut verdicts = FxHashMap::default();
        let mut lacks = Vec::new();
        for &target in self.targets.iter().filter(|target| target.is_library()) {
            let built = self.installed.get(store.str(target.name)).into_iter().flatten();
            let absorbed = store.logic.any(built.map(|it| it.is_absorbed(cx)));
            let offered =
                store.logic.all([works, target.when, !target.is(store, Kind::Module), !absorbed]);
            let component = self.component_for(target);
            for entry in self.links(target) {
                if entry.wrapping.optional
                    || !is_wanted(entry.text)
                    || !is_link_name(cx, entry.text)
                {
                    continue;
                }
                let needed = store.and(offered, entry.when);

                let made = run.has_target(store, entry.text);
                let when = store.and(needed, !made);
                if when.is_false() || !made.is_false() && self.consumer.sets_unknown_variables(cx) {
                    continue;
                }
                let verdicts = verdicts.entry((entry.text, when, component)).or_insert_with(|| {
                    let judge = |(source, when)| {
                        let (supplied, doubt) = self.supply(entry, source, component);
                        (source, store.and(when, !supplied), doubt)
                    };
                    self.sources(target, entry, when).into_iter().map(judge).collect::<Vec<_>>()
                });
                for &(source, when, doubt) in verdicts.iter().filter(|it| !it.1.is_false()) {
                    lacks.push(Lack { doubt, ..self.lack(target, entry, when, source) });
                }
            }
        }
        lacks
    }

    /// What a name stands for in each part of `when`. Where it is a library, it is left out.
    fn sources(&self, linker: &Target, entry: Entry, when: Cond) -> Vec<(Source<'a>, Cond)> {
        let (cx, store) = (self.cx, self.cx.store);
        let name = store.str(entry.text);
        if prefix::of(cx).is_some() {
            let is_lacking = name.contains("::") || !self.is_linkable(linker, name);
            return Vec::from_iter(is_lacking.then_some((Source::Unknown, when)));
        }
        let meanings = cx.project.resolve(entry.text);
        let meanings: Vec<_> =
            meanings.filter(|it| !matches!(it.0.provenance, Provenance::Package(_))).collect();
        let (mut sources, mut rest) = (Vec::new(), when);
        for &(target, meant) in meanings.iter().filter(|it| !store.logic.disjoint(it.1, when)) {
            let here = store.and(when, meant);
            sources.push((self.source_of(target, name, here), here));
            rest = store.and(rest, !meant);
        }
        for &exported in
            self.installed.get(name).into_iter().flatten().filter(|_| meanings.is_empty())
        {
            sources.push((Source::Unloaded(exported), store.and(rest, exported.when)));
            rest = store.and(rest, !exported.when);
        }
        // An alias of what was not read is exported under a name that is not known.
        if !cx.project.blind.is_false() {
            let aliases = cx.project.aliases.iter().filter(|it| it.name == entry.text);
            let aliases = aliases.filter(|it| !store.str(it.target).contains("::"));
            rest = store.and(rest, !store.logic.any(aliases.map(|it| it.when)));
        }
        if rest.is_false() || prefix::has_library(cx, name, &[]) {
            return sources;
        }
        // A helper of another setting is no library in this one.
        let is_helper = |it: &Target| it.is_imported() || !it.is(store, Kind::Interface).is_false();
        let helper = || meanings.iter().map(|it| it.0).find(|it| is_helper(it)).map(Source::Helper);
        // In another directory, a bare name is a library's.
        let built = self.installed.get(store.str(linker.name)).and_then(|it| it.first());
        let is_seen = |search: &Search| {
            name.contains("::")
                || built.is_none_or(|it| {
                    cx.project.ancestors(it.target.directory).any(|it| it == search.directory)
                })
        };
        for (search, ran) in self
            .owners(entry.text, rest, meanings.is_empty())
            .into_iter()
            .filter(|it| is_seen(it.0))
        {
            sources.push((Source::Package(search), store.and(rest, ran)));
            rest = store.and(rest, !ran);
        }
        if let Some(helper) = helper() {
            sources.push((helper, store.and(rest, !is_unsure_of(cx, entry.text))));
        } else if name.contains("::") {
            // Without a search that could have made it, the producer's own build fails first.
            let is_for_consumers = store
                .trail(entry.origin, name)
                .iter()
                .any(|step| store.site_text(step.site).contains("INSTALL_INTERFACE"));
            let found = self
                .owners
                .opaque
                .iter()
                .map(|search| search.found)
                .chain([is_for_consumers.into()]);
            sources.push((Source::Unknown, store.and(rest, store.logic.any(found))));
        }
        sources.retain(|source| !source.1.is_false());
        sources
    }

    fn source_of(&self, target: &'a Target, name: &str, when: Cond) -> Source<'a> {
        let cx = self.cx;
        if target.is_imported() {
            let search = search_behind(cx, cx.project, target.origin);
            return search.map_or(Source::Helper(target), Source::Package);
        }
        let mut exports = self.exported.iter().filter(|it| std::ptr::eq(it.target, target));
        match exports.find(|it| !cx.store.logic.disjoint(it.when, when)) {
            Some(&exported) if exported.installed_name(cx) == name => Source::Unloaded(exported),
            Some(&exported) => Source::Misnamed(exported),
            None => Source::Unexported,
        }
    }

    /// The producer's searches for the unseen packages that have a target: one for each package,
    /// with where it is found. With `may_guess`, the only one that could have it will do.
    fn owners(&self, target: Text, when: Cond, may_guess: bool) -> Vec<(&'a Search, Cond)> {
        let (cx, store) = (self.cx, self.cx.store);
        let name = store.str(target);
        let runs = |search: &&Search| !store.logic.disjoint(search.when, when);
        let named = self.owners.of(cx, target);
        let mut found: Vec<_> = named.iter().copied().filter(runs).collect();
        if named.is_empty()
            && may_guess
            && knowledge::namespace(name).is_some_and(|it| !cx.project.fetches(store, it))
        {
            found = self.owners.opaque.iter().copied().filter(runs).collect();
            if found.iter().any(|search| search.package != found[0].package) {
                return Vec::new();
            }
        }
        let direct = knowledge::package_providing(name).map(|it| it.name);
        found.sort_by_key(|it| {
            (direct != Some(store.str(it.package)), !is_namesake(cx, it, target))
        });
        let mut owners: Vec<(&Search, Cond)> = Vec::new();
        for search in found {
            match owners.iter_mut().find(|owner| owner.0.package == search.package) {
                Some(owner) => owner.1 = store.or(owner.1, search.found),
                None => owners.push((search, search.found)),
            }
        }
        owners
    }

    fn is_linkable(&self, linker: &Target, name: &str) -> bool {
        let store = self.cx.store;
        let entries = |property| store.entries(linker.property(store, property), View::Install);
        let texts = |property| entries(property).into_iter().map(|entry| store.str(entry.text));
        let flags = texts(LINKS).chain(texts("INTERFACE_LINK_OPTIONS"));
        let flagged = flags.filter_map(|flag| flag.strip_prefix("-L"));
        let directories: Vec<&str> = texts("INTERFACE_LINK_DIRECTORIES").chain(flagged).collect();
        // The linker does not look into the prefix for the library of a sibling target.
        let is_sibling =
            |it: &&Target| store.str(it.name).rsplit_once("::").is_some_and(|it| it.1 == name);
        let is_out_of_sight = || {
            directories.is_empty()
                && self.targets.iter().any(is_sibling)
                && !prefix::is_systems(self.cx)
                && !knowledge::is_system_library(name)
        };
        prefix::has_library(self.cx, name, &directories) && !is_out_of_sight()
    }

    /// The component that the users of a target ask for, going by its name.
    fn component_for(&self, target: &Target) -> Option<Subject> {
        let store = self.cx.store;
        let local = knowledge::plain_name(store.str(target.name).rsplit("::").next()?);
        let components = self.consumer.package.components.iter().map(|&it| store.str(it));
        let name = components
            .filter(|it| local.contains(&knowledge::plain_name(it)))
            .max_by_key(|it| it.len())?;
        Some(Subject::Consumer(store.text(&format!("component {name}"))))
    }

    /// Where the config's unseen dependencies have a target, and where they might, for a consumer
    /// that asks for `component`.
    fn supply(&self, entry: Entry, source: Source, component: Option<Subject>) -> (Cond, Cond) {
        let (cx, store, name) = (self.cx, self.cx.store, entry.text);
        let producer = match source {
            Source::Package(search) => Some(search),
            _ => None,
        };
        let repeats = producer.map_or_else(Vec::new, |it| self.suppliers.like(cx, it));
        let (mut supplied, doubt) = (Cond::FALSE, self.suppliers.anything);
        let named = self.suppliers.of(cx, name).into_iter().filter(|it| !is_anothers(cx, it, name));
        // The rest of a family does not stand in for the member that the build had a target from.
        let is_member = producer.is_some_and(|it| is_namesake(cx, it, name));
        let named = named.filter(|it| !is_member || it.provides(store, name));
        let searches = named.chain(repeats);
        for search in
            searches.filter(|it| producer.is_none_or(|producer| !is_misspelt(cx, it, producer)))
        {
            let asked = producer.map_or(Cond::TRUE, |it| self.asks_for(search, it, name));
            supplied = store.or(supplied, store.and(at_best(cx, search, component), asked));
        }
        // What could not be read may set the variables that guard the config's search.
        let is_guarded =
            |it: &Search| producer.is_some_and(|producer| producer.package == it.package);
        if self.consumer.run.searches.iter().any(is_guarded) {
            // So may a dump of variables. And what a check finds may go with the guard in every real build.
            let is_dumped = self.consumer.sets_unknown_variables(cx).into();
            supplied = store.logic.any([
                supplied,
                store.and(cx.project.blind, doubt),
                is_dumped,
                !without_checks(cx, entry.when),
            ]);
        }
        match source {
            // Any of the producer's unseen packages may own it.
            Source::Unknown => (store.or(supplied, doubt), doubt),
            // The name of a package is often that of its library as well.
            Source::Package(search) if !store.str(name).contains("::") && is_opaque(cx, search) => {
                (supplied, Cond::TRUE)
            }
            _ => (supplied, doubt),
        }
    }

    /// Where the config's search asks for the component that the producer's needed for a target.
    fn asks_for(&self, search: &Search, producer: &Search, target: Text) -> Cond {
        let store = self.cx.store;
        let gives = |component: &str| knowledge::is_component(store.str(target), component);
        let same = self.cx.project.searches.iter().filter(|it| it.package == producer.package);
        let known = knowledge::package(store.str(search.package));
        let defaults = known.map_or(&[][..], |known| known.default_components);
        let needed = defaults == ["*"]
            || same.flat_map(|it| &it.components).any(|it| gives(store.str(it.text)));
        let is_heeded =
            search.by != Searcher::PkgConfig && known.is_none_or(|it| it.heeds_components());
        if !needed || !is_heeded || defaults.iter().any(|it| gives(it)) {
            return Cond::TRUE;
        }
        let components = store.whole(&search.components);
        let fitting =
            components.iter().filter(|it| !store.is_known(it.text) || gives(store.str(it.text)));
        let none = !store.logic.any(components.iter().map(|it| it.when));
        let all = store.and(none, (known.is_none() || defaults == ["*"]).into());
        store.or(all, store.logic.any(fitting.map(|it| it.when)))
    }

    /// Whether the config ends by saying that it is found, whatever its targets files said.
    fn overrules_targets_files(&self) -> bool {
        let run = self.consumer.run;
        let found = format!("{}_FOUND", self.consumer.name);
        let commands = run.reached.iter().rev().filter_map(|it| command_at(self.cx, it.site));
        commands
            .take_while(|it| !it.is("include"))
            .any(|it| it.is("set") && it.word(0) == found && it.word(1) == "TRUE")
    }

    /// The targets of other exports that a targets file checks for, and misses.
    fn unloaded(&self) -> Vec<Lack<'a>> {
        let (cx, store) = (self.cx, self.cx.store);
        let mut missed = Vec::new();
        let problems =
            if self.overrules_targets_files() { &[] } else { &self.consumer.run.problems[..] };
        for problem in problems {
            let ProblemKind::UnloadedTarget(name) = problem.kind else { continue };
            let owner = self.installed.get(store.str(name)).and_then(|it| it.first());
            missed.extend(owner.map(|&it| (name, problem.when, Source::Unloaded(it))));
        }
        // A real targets file leaves their names in its reason for failing.
        let reasons = self.consumer.variables(cx).filter(|it| it.0.ends_with("_NOT_FOUND_MESSAGE"));
        for reason in reasons.flat_map(|it| it.1.items()).flat_map(|&it| store.resolved(it)) {
            let names = store.str(reason.text).split_once("referenced, but are missing:");
            for name in names.into_iter().flat_map(|it| it.1.split_whitespace()) {
                missed.push((store.text(name), reason.when, Source::Sibling));
            }
        }
        let lack = |(name, when, source): (Text, Cond, Source<'a>)| {
            let link = |&target: &&'a Target| {
                let links =
                    target.properties.iter().filter(|it| store.str(it.0).contains("_LIBRARIES"));
                let mut entries = links.flat_map(|it| store.entries(it.1.items(), View::Install));
                Some((target, entries.find(|entry| entry.text == name)?))
            };
            let (target, entry) = self.targets.iter().find_map(link)?;
            Some(self.lack(target, entry, store.and(when, self.consumer.config.when), source))
        };
        missed.into_iter().filter_map(lack).collect()
    }
}

/// Where a search runs, if the component is asked for and the package also sets its `_FOUND` in
/// capitals, as many do.
fn at_best(cx: &Context, search: &Search, component: Option<Subject>) -> Cond {
    let store = cx.store;
    let found =
        store.existing(&format!("{}_FOUND", store.str(search.package).to_ascii_uppercase()));
    let found =
        found.map(|variable| Subject::PackageVariable { package: search.package, variable });
    if found.or(component).is_none() {
        return search.when;
    }
    let is_on = |it: Input| [found, component].contains(&Some(it.about.subject));
    let on = |atom| store.input(atom).is_some_and(is_on).then_some(true);
    store.or(search.when, store.logic.substitute(search.when, &on))
}

/// Where a condition holds even if every check of the builder's machine fails.
fn without_checks(cx: &Context, when: Cond) -> Cond {
    let is_check =
        |it: Input| matches!((it.about.subject, it.test), (Subject::Machine(_), Test::True { .. }));
    cx.store
        .logic
        .substitute(when, &|atom| cx.store.input(atom).is_some_and(is_check).then_some(false))
}

/// Where a name that is no target of the build says nothing of its consumers: the build stops for
/// want of the target, or unread code makes it, or sets the variable that it waits for.
fn is_unsure_of(cx: &Context, name: Text) -> Cond {
    let (store, project) = (cx.store, cx.project);
    let stops = project.problems.iter().filter(|it| it.kind == ProblemKind::UnknownTarget(name));
    let is_unset = |it: Input| matches!(it.about.subject, Subject::Undeclared(name) if !project.declares(name));
    let built = project.resolve(name).filter(|it| !it.0.is_imported());
    let made =
        built.map(|it| store.logic.exists(it.1, &|atom| store.input(atom).is_some_and(is_unset)));
    store.logic.any(stops.map(|it| it.when).chain(made).chain([project.blind]))
}
