//! A link item that consumers have no target for, and how it is reported.

use cmakelint_model::{Answer, Cond, Entry, Search, Target};
use rustc_hash::FxHashMap;

use super::consumer::{Consumer, consumers};
use super::exported::Exported;
use super::insertion::Insertion;
use super::settings::plausible;
use super::written::{Written, at_name};
use crate::{Context, Report, Severity};

/// How many uses of one name or path are put to the solver, and how many are reported.
pub const MAX_TRIES: usize = 6;
/// How many more changes a setting may have, to rule out that another package has the target.
const MAX_DETOUR: usize = 4;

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

impl<'a> Lack<'a> {
    /// Whether the package that has the target searches for this config, which is then its part.
    pub fn is_reached_through_its_dependency(&self, cx: &Context<'a>) -> bool {
        let Source::Unloaded(exported) = self.source else { return false };
        let answer = Answer::Config(self.consumer.config.path);
        let other = other_package(cx, self.consumer, exported);
        other.is_some_and(|other| other.run.searches.iter().any(|it| it.answer == answer))
    }

    /// An error if consumers are sure to fail under some setting, and else a warning.
    pub fn report(&self, cx: &Context, message: String) -> Report {
        let luck = match self.doubt.is_true() && !self.name.contains("::") {
            true => "the linker finds a library of that name",
            false => "a package that the config finds happens to have it",
        };
        let sure = plausible(cx, cx.store.and(self.entry.when, !self.doubt));
        let changes = |when| cx.nearest(when).map(|it| it.changes.len());
        let likely = || plausible(cx, self.entry.when);
        // Certainty is not worth a setting that turns half of the other packages off.
        let is_near = changes(sure).is_some_and(|count| {
            count <= MAX_DETOUR || changes(likely()).is_none_or(|near| count <= near + MAX_DETOUR)
        });
        let report = match is_near {
            true => Report::new(Severity::Error, sure, message),
            false => Report::warning(likely(), format!("{message}, unless {luck}")),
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
        let carrier = cx.store.trail(self.entry.origin, self.name).into_iter().find_map(|step| {
            Written::at(cx, step.site)?
                .variable()
                .filter(|it| !it.to_ascii_uppercase().starts_with("ARG"))
        });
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
