//! Groups flags by the place where the user wrote them.

use cmakelint_model::{Cond, PLATFORM, Step, Subject};
use rustc_hash::FxHashSet;

use super::flag::Flag;
use crate::Context;
use crate::rules::shared::code;
use crate::rules::shared::settings::{Arising, MAX_SEPARATE, arising};

/// One written flag, and all that it reaches.
pub struct Written<'a> {
    pub step: Step,
    pub needle: String,
    /// Shared by the flags that fold into one finding.
    pub cause: String,
    /// How many places of the same command come before it.
    pub rank: usize,
    /// Where it is used. The first use holds under the nearest such setting.
    pub when: Cond,
    pub uses: Vec<Flag<'a>>,
}

impl Written<'_> {
    /// Whether the users of some target get it.
    pub fn reaches_users(&self) -> bool {
        self.uses.iter().any(|flag| flag.holder.is_interface())
    }
}

/// The places, in source order, of the flags that some setting has. `needles` says how a flag may
/// be written, most exactly first. A flag without any is left out.
pub fn by_place<'a>(
    cx: &Context<'a>,
    flags: impl IntoIterator<Item = Flag<'a>>,
    needles: impl Fn(&Flag<'a>) -> Vec<String>,
) -> Vec<Written<'a>> {
    let placed = flags.into_iter().filter(|flag| !flag.when.is_false()).filter_map(|flag| {
        let (step, needle) = place(cx, &flag, needles(&flag))?;
        Some(((step.site, needle.clone()), flag.when, (step, needle, flag)))
    });
    let groups = arising(cx, |when| when, placed).into_iter();
    let groups = groups.filter(|group| !mixes_platforms(cx, group.when));
    let mut places: Vec<Written> = groups.map(|group| written(cx, group)).collect();
    places.sort_by_key(|written| written.step.site);
    for command in places.chunk_by_mut(|a, b| a.cause == b.cause) {
        command.iter_mut().enumerate().for_each(|(rank, written)| written.rank = rank);
    }
    let commands: FxHashSet<&str> = places.iter().map(|written| &*written.cause).collect();
    if commands.len() > MAX_SEPARATE {
        places.iter_mut().for_each(|written| written.cause.clear());
    }
    places
}

/// What a wrapper library writes itself is one place, however many calls it serves.
fn place(cx: &Context, flag: &Flag, mut needles: Vec<String>) -> Option<(Step, String)> {
    let exact = needles.iter().find_map(|needle| {
        let first = *cx.store.trail(flag.origin, needle).first()?;
        cx.store.site_text(first.site).contains(needle).then(|| (first, needle.clone()))
    });
    exact.or_else(|| {
        let needle = needles.pop()?;
        Some((cx.written(flag.origin, &needle)?, needle))
    })
}

fn written<'a>(cx: &Context, group: Arising<(Step, String, Flag<'a>)>) -> Written<'a> {
    let (step, needle, _) = group.found[0].clone();
    let uses = group.found.into_iter().chain(group.elsewhere).map(|it| it.2).collect();
    let cause = code::command_key(cx.store, step.site);
    Written { step, needle, cause, rank: 0, when: group.when, uses }
}

/// Whether it takes both another platform and a name that nothing declares. Such a name mostly
/// stands for a platform too, and then the setting contradicts itself.
fn mixes_platforms(cx: &Context, when: Cond) -> bool {
    let store = cx.store;
    let changes = cx.nearest(when).unwrap_or_default().changes;
    let subjects = || changes.iter().filter_map(|it| Some(store.input(it.0)?.about.subject));
    subjects().any(|it| matches!(it, Subject::Toolchain(name) if store.str(name) == PLATFORM))
        && subjects().any(|it| matches!(it, Subject::Undeclared(_)))
}
