//! Finds the link items that a consumer's run leaves undefined, and says where each comes from.

use cmakelint_knowledge as knowledge;
use cmakelint_model::{
    Answer, Build, Cond, Entry, Kind, Origin, ProblemKind, Provenance, Search, Searcher, Site,
    Target, Text, View,
};
use rustc_hash::FxHashMap;

use super::consumer::{Consumer, consumers};
use super::exported::{Exported, LINKS, exported};
use super::insertion::Insertion;
use super::prefix;
use super::settings::plausible;
use super::written::{Written, at_name, last_site};
use crate::{Context, Report, Severity};

/// How many lacks of one name are put to the solver, and how many are reported.
pub const MAX_TRIES: usize = 6;

/// A name in the link interface of `target` that the consumer has no target for.
#[derive(Clone, Copy)]
pub struct Lack<'a> {
    pub consumer: Consumer<'a>,
    pub target: &'a Target,
    pub name: &'a str,
    /// Its condition says where the name is lacking.
    pub entry: Entry,
    /// Where the target links it, whether or not it is lacking.
    pub need: Cond,
    /// Where a package that the config finds, and that is not in the sources, might have it.
    pub doubt: Cond,
    pub source: Source<'a>,
}

/// What the name stood for in the producer's build.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// A target of an export whose file the config does not load, or loads too late.
    Unloaded(Exported<'a>),
    /// An exported target, under a name that only the build has.
    Misnamed(Exported<'a>),
    /// A target that is built, and in no export.
    Unexported,
    /// A target that the project imports itself, in this setting or another.
    Helper(&'a Target),
    /// A target of the package that this search finds.
    Package(&'a Search),
    /// In a real prefix, a target of the same build that the targets file checks for.
    Sibling,
    Unknown,
}

pub fn lacks<'a>(cx: &Context<'a>) -> Vec<Lack<'a>> {
    let exported = exported(cx);
    let mut all = Vec::new();
    for consumer in consumers(cx) {
        let finder = Finder { cx, consumer, exported: &exported, targets: consumer.targets(cx) };
        all.extend(finder.undefined());
        all.extend(finder.unloaded());
    }
    // Links that one line makes for many targets are alike, so a few of them decide for all.
    let mut tries: FxHashMap<_, (usize, bool)> = FxHashMap::default();
    all.retain(|lack| {
        let (count, was_possible) =
            tries.entry((lack.entry.text, last_site(cx, lack.entry.origin))).or_default();
        *count += 1;
        let is_possible = if *count > MAX_TRIES {
            *was_possible
        } else {
            cx.possible(plausible(cx, lack.entry.when))
        };
        *was_possible |= is_possible;
        is_possible
    });
    all
}

/// Lacks of one package that have the same key, in the order of their first members.
pub fn grouped<'a, K: std::hash::Hash + Eq>(
    lacks: impl IntoIterator<Item = Lack<'a>>,
    key: impl Fn(&Lack<'a>) -> K,
) -> Vec<Vec<Lack<'a>>> {
    let (mut groups, mut indices) = (Vec::<Vec<Lack>>::new(), FxHashMap::default());
    for lack in lacks {
        let index = *indices.entry((lack.consumer.path, key(&lack))).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(lack);
    }
    groups
}

/// Where any of them is linked.
pub fn anywhere(cx: &Context, lacks: &[Lack]) -> Cond {
    cx.store.logic.any(lacks.iter().map(|lack| lack.need))
}

impl Lack<'_> {
    /// An error if consumers are sure to fail under some setting, and else a warning.
    pub fn report(&self, cx: &Context, message: String) -> Report {
        let sure = plausible(cx, cx.store.and(self.entry.when, !self.doubt));
        let report = match cx.possible(sure) {
            true => Report::new(Severity::Error, sure, message),
            false => Report::warning(
                plausible(cx, self.entry.when),
                format!("{message}, unless a package that the config finds happens to have it"),
            ),
        };
        let written = match self.source {
            Source::Unloaded(exported) => exported.name,
            _ => self.name,
        };
        let loaded = Insertion::at(cx, self.consumer, self.target).and_then(|it| it.site);
        let report = at_name(cx, report, self.entry.origin, written);
        self.consumer.claim(cx, report.note(loaded, "the config loads the target here"))
    }

    /// "`a` links `b`", and the variable that carried it.
    pub fn describe(&self, cx: &Context) -> String {
        let carrier = cx
            .store
            .trail(self.entry.origin, self.name)
            .into_iter()
            .find_map(|step| Written::at(cx, step.site)?.variable());
        format!(
            "the exported target `{}` links `{}`{}{}",
            cx.store.show(self.target.name),
            self.name,
            carrier.map_or(String::new(), |variable| format!(" (from `{variable}`)")),
            if self.entry.wrapping.link_only { " as a static library's dependency" } else { "" }
        )
    }
}

/// The package that the project installs an export as, if that is not the consumer's.
pub fn other_package<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    exported: Exported<'a>,
) -> Option<Consumer<'a>> {
    let rule = exported.membership?.rule;
    let loads = |it: Consumer<'a>| {
        let mut rules = it.files(cx).into_iter().filter_map(|file| file.install);
        rules.any(|index| std::ptr::eq(&cx.project.installs[index], rule))
    };
    consumers(cx).into_iter().find(|&other| loads(other)).filter(|_| !loads(consumer))
}

/// Whether a link item can only be a target or a library's bare name.
pub fn is_name(cx: &Context, item: Text) -> bool {
    let text = cx.store.str(item);
    !item.has_holes()
        && text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && !text.contains(['/', '$', ' ', '\\'])
        && !matches!(text, "debug" | "optimized" | "general")
}

/// Whether an unseen package has a target, going by their names.
pub fn owns(cx: &Context, search: &Search, target: Text) -> bool {
    let letters = |text: &str| -> String {
        let letters = text.chars().filter(char::is_ascii_alphabetic);
        letters.map(|letter| letter.to_ascii_lowercase()).collect()
    };
    let resembles = || {
        let (package, name) = (letters(cx.store.str(search.package)), cx.store.str(target));
        name.split("::").chain([name]).any(|part| letters(part) == package)
    };
    // Finding pkg-config itself makes none of the targets in its namespace.
    let is_module = cx.store.str(target).starts_with("PkgConfig::");
    is_module == (search.by == Searcher::PkgConfig)
        && (search.provides(cx.store, target) || is_opaque(cx, search) && resembles())
}

/// Whether a search may define targets that are not known.
pub fn is_opaque(cx: &Context, search: &Search) -> bool {
    !search.is_transparent(cx.store) && knowledge::package(cx.store.str(search.package)).is_none()
}

/// The search whose Find module did something.
pub fn search_behind<'a>(cx: &Context, build: &'a Build, origin: Origin) -> Option<&'a Search> {
    let calls = cx.store.stack(cx.store.last_step(origin)?.call);
    let outermost = calls.iter().rfind(|call| cx.store.str(call.name) == "find_package")?.site;
    let is_there = |site: Site| site.file == outermost.file && outermost.span.contains(site.span);
    let module = calls.iter().rposition(|call| call.site == outermost)?.checked_sub(1);
    let file = module.map_or(last_site(cx, origin)?, |inner| calls[inner].site).file;
    let answer = Answer::Module(cx.store.file(file).model_path);
    let mut searches = build.searches.iter();
    searches.find(|it| it.answer == answer && last_site(cx, it.origin).is_some_and(is_there))
}

/// Whether a target is what a component gives, as `Boost::log` or `MPI::MPI_C`.
pub fn is_component(target: &str, component: &str) -> bool {
    let (target, component) = (target.to_ascii_lowercase(), component.to_ascii_lowercase());
    target.strip_suffix(&component).is_some_and(|start| start.ends_with([':', '_']))
}

struct Finder<'a, 'c> {
    cx: &'c Context<'a>,
    consumer: Consumer<'a>,
    exported: &'c [Exported<'a>],
    targets: Vec<&'a Target>,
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
        self.cx.store.entries(target.property(self.cx.store, LINKS), View::Install)
    }

    fn undefined(&self) -> Vec<Lack<'a>> {
        let (cx, store, run) = (self.cx, self.cx.store, self.consumer.run);
        let works = self.consumer.works(cx);
        let mut verdicts = FxHashMap::default();
        let mut lacks = Vec::new();
        for &target in self.targets.iter().filter(|target| target.is_library()) {
            let offered = store.logic.all([works, target.when, !target.is(store, Kind::Module)]);
            for entry in self.links(target) {
                if entry.wrapping.optional || !is_name(cx, entry.text) {
                    continue;
                }
                let needed = store.and(offered, entry.when);
                let when = store.and(needed, !run.has_target(store, entry.text));
                if when.is_false() {
                    continue;
                }
                let verdict = *verdicts.entry((entry.text, when)).or_insert_with(|| {
                    let source = self.source(target, entry, when)?;
                    Some((source, self.supply(entry.text, source)))
                });
                if let Some((source, (supplied, doubt))) = verdict {
                    let when = store.and(when, !supplied);
                    lacks.push(Lack { doubt, ..self.lack(target, entry, when, source) });
                }
            }
        }
        lacks
    }

    /// `None` for the name of a library, and for a name that another rule answers for.
    fn source(&self, linker: &Target, entry: Entry, when: Cond) -> Option<Source<'a>> {
        let (cx, store, project) = (self.cx, self.cx.store, self.cx.project);
        let name = store.str(entry.text);
        let namespaced = name.contains("::");
        if prefix::of(cx).is_some() {
            return (namespaced || !self.is_linkable(linker, name)).then_some(Source::Unknown);
        }
        let meanings = || project.resolve(entry.text);
        let here = meanings().find(|it| !store.logic.disjoint(it.1, when));
        let in_other_setting = || {
            meanings().find(|(target, _)| {
                target.is_imported() || !target.is(store, Kind::Interface).is_false()
            })
        };
        let is_library = || !namespaced && prefix::has_library(cx, name, &[]);
        let meant = here.or_else(|| in_other_setting().filter(|_| !is_library()));
        let owner = || {
            let searches =
                || project.searches.iter().filter(|it| !store.logic.disjoint(it.when, when));
            let is_direct = |search: &&Search| {
                let package = store.str(search.package);
                knowledge::package_providing(name).is_none_or(|known| known.name == package)
            };
            let owners = || searches().filter(|search| owns(cx, search, entry.text));
            let mut candidates = searches().filter(|search| namespaced && is_opaque(cx, search));
            let only =
                candidates.next().filter(|it| candidates.all(|other| other.package == it.package));
            owners().find(is_direct).or_else(|| owners().next()).or(only).map(Source::Package)
        };
        let Some((target, _)) =
            meant.filter(|it| !matches!(it.0.provenance, Provenance::Package(_)))
        else {
            // Without a search that could have made it, the producer's own build fails first.
            let unowned = project.searches.iter().any(|search| is_opaque(cx, search))
                || entry.wrapping.one_view;
            let unknown = (namespaced && unowned).then_some(Source::Unknown);
            return owner().filter(|_| !is_library()).or(unknown);
        };
        if target.is_imported() {
            let search = search_behind(cx, project, target.origin);
            return Some(search.map_or(Source::Helper(target), Source::Package));
        }
        let exported = self.exported.iter().find(|it| std::ptr::eq(it.target, target));
        match exported.filter(|it| !store.logic.disjoint(it.when, when)) {
            _ if here.is_none() => Some(Source::Helper(target)),
            Some(&exported) if exported.installed_name(cx) == name => {
                Some(Source::Unloaded(exported))
            }
            Some(&exported) => Some(Source::Misnamed(exported)),
            None => Some(Source::Unexported),
        }
    }

    fn is_linkable(&self, linker: &Target, name: &str) -> bool {
        let store = self.cx.store;
        let entries = |property| store.entries(linker.property(store, property), View::Install);
        let texts = |property| entries(property).into_iter().map(|entry| store.str(entry.text));
        let flags = texts(LINKS).chain(texts("INTERFACE_LINK_OPTIONS"));
        let flagged = flags.filter_map(|flag| flag.strip_prefix("-L"));
        let directories: Vec<&str> = texts("INTERFACE_LINK_DIRECTORIES").chain(flagged).collect();
        prefix::has_library(self.cx, name, &directories)
    }

    /// Where the config's unseen dependencies have a target, and where they might.
    fn supply(&self, name: Text, source: Source) -> (Cond, Cond) {
        let (cx, store) = (self.cx, self.cx.store);
        let producer = match source {
            Source::Package(search) => Some(search),
            _ => None,
        };
        let (mut supplied, mut doubt) = (Cond::FALSE, Cond::FALSE);
        for search in self.consumer.run.searches.iter().filter(|it| it.answer == Answer::Unseen) {
            let repeats = producer.is_some_and(|it| {
                (it.by == Searcher::PkgConfig) == (search.by == Searcher::PkgConfig)
                    && store.str(it.package).eq_ignore_ascii_case(store.str(search.package))
            });
            if repeats || owns(cx, search, name) {
                let asked = producer.map_or(Cond::TRUE, |it| self.asks_for(search, it, name));
                supplied = store.or(supplied, store.and(search.when, asked));
            }
            if is_opaque(cx, search) || !store.is_known(search.package) {
                doubt = store.or(doubt, search.when);
            }
        }
        // What could not be read may set the variables that guard the config's search.
        let is_guarded =
            |it: &Search| producer.is_some_and(|producer| producer.package == it.package);
        if self.consumer.run.searches.iter().any(is_guarded) {
            supplied = store.or(supplied, store.and(cx.project.blind, doubt));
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
        let gives = |component: &str| is_component(store.str(target), component);
        let same = self.cx.project.searches.iter().filter(|it| it.package == producer.package);
        let needed = same.flat_map(|it| &it.components).any(|it| gives(store.str(it.text)));
        let known = knowledge::package(store.str(search.package));
        let defaults = known.map_or(&[][..], |known| known.default_components);
        if !needed || search.by == Searcher::PkgConfig || defaults.iter().any(|it| gives(it)) {
            return Cond::TRUE;
        }
        let components = store.whole(&search.components);
        let fitting =
            components.iter().filter(|it| !store.is_known(it.text) || gives(store.str(it.text)));
        let none = !store.logic.any(components.iter().map(|it| it.when));
        let all = store.and(none, (known.is_none() || defaults == ["*"]).into());
        store.or(all, store.logic.any(fitting.map(|it| it.when)))
    }

    /// The targets of other exports that a targets file checks for, and misses.
    fn unloaded(&self) -> Vec<Lack<'a>> {
        let (cx, store) = (self.cx, self.cx.store);
        let mut missed = Vec::new();
        for problem in &self.consumer.run.problems {
            let ProblemKind::UnloadedTarget(name) = problem.kind else { continue };
            let mut owners = self.exported.iter();
            let owner = owners.find(|it| it.installed_name(cx) == store.str(name));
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
