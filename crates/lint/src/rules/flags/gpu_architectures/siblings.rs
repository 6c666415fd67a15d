//! A target that lacks the architectures which its siblings get.

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Item, Target, is_off};

use super::{Language, Member};
use crate::rules::shared::code;
use crate::rules::shared::settings::{self, arising_by_options};
use crate::{Context, Report};

/// Each target is compared with this many of those that have architectures.
const MAX_SIBLINGS: usize = 8;

pub fn left_out(cx: &mut Context, language: &Language, members: &[Member]) {
    let store = cx.store;
    let siblings = members.iter().filter_map(|member| {
        let is_chosen = |item: &&Item| !is_off(store.str(item.text));
        let given: Vec<&Item> =
            member.listed.iter().chain(&member.flagged).filter(is_chosen).collect();
        let is_own = |item: &&&Item| {
            code::storing(store, item.origin)
                .is_some_and(|it| it.name().contains("target") || it.is("set_property"))
        };
        let own = given.iter().find(is_own);
        // One that is never built without its own shows what is meant under other settings too.
        let when = store.and(member.compiles, store.logic.any(given.iter().map(|it| it.when)));
        let arises = |when| cx.possible(settings::by_options(cx, when));
        let always = own.is_some() && !arises(member.lacks_any(store)) && arises(when);
        Some((member, **own.or(given.first())?, if always { Cond::TRUE } else { when }))
    });
    let lacking = members.iter().map(|member| (member, member.lacks_any(store)));
    let lacking: Vec<_> = lacking.filter(|(_, lacks)| !lacks.is_false()).collect();
    let siblings: Vec<_> =
        siblings.take(if lacking.is_empty() { 0 } else { MAX_SIBLINGS }).collect();
    let is_vendored = |member: &Member| cx.project.directory(member.target.directory).vendored;
    let candidates = lacking.iter().flat_map(|&(member, lacks)| {
        let others = siblings.iter().filter(move |(sibling, ..)| {
            sibling.index != member.index && is_vendored(sibling) == is_vendored(member)
        });
        others.map(move |&(sibling, item, given)| {
            (lacks, store.and(lacks, given), (member, sibling, item))
        })
    });
    let mut reports = Vec::new();
    let arisen = arising_by_options(cx, candidates).into_iter().flat_map(|mut arisen| {
        arisen.found.dedup_by_key(|it| it.0.index);
        arisen.found.into_iter().map(move |found| (arisen.when, found))
    });
    for (when, (member, sibling, item)) in arisen {
        let (name, other) = (store.show(member.target.name), store.show(sibling.target.name));
        let message = format!(
            "`{name}` has {} sources but does not get the architectures that `{other}` gets, so it is built for the compiler's default device",
            language.name
        );
        let given = store.last_step(item.origin).and_then(|step| code::outermost_site(cx, step));
        let made = maker(cx, member.target, when);
        let report = Report::warning(when, message)
            .at(member.target.origin, &name)
            .note(given, format!("`{other}` gets them here"))
            .help(format!(
                "set its `{0}` too, or `CMAKE_{0}` before all targets",
                language.property
            ));
        reports.push((name.into_owned(), report.fix(copy(cx, language, made, member, sibling))));
    }
    settings::report_all(cx, reports);
}

/// The command that makes a target under a setting. Each branch may have one of its own.
fn maker<'a>(cx: &Context<'a>, target: &Target, when: Cond) -> Option<CommandEditor<'a>> {
    let (store, setting) = (cx.store, cx.nearest(when).unwrap_or_default());
    let named = code::reached(cx, &["add_executable", "add_library"]).find(|(reached, command)| {
        command.word(0) == store.str(target.name) && store.logic.holds(reached.when, &setting)
    });
    named.map(|it| it.1).or_else(|| code::outermost_call(cx, store.last_step(target.origin)?))
}

/// Gives a target the architectures that its sibling has by the time that it is made.
fn copy(
    cx: &Context,
    language: &Language,
    made: Option<CommandEditor>,
    member: &Member,
    sibling: &Member,
) -> Option<Fix> {
    let store = cx.store;
    let command = made.filter(|it| !code::is_repeated(*it))?;
    let name = code::literal(store.str(member.target.name))?;
    let is_cached = |word: &str| {
        let variable =
            word.trim_matches('"').strip_prefix("${").and_then(|it| it.strip_suffix('}'));
        variable.is_some_and(|variable| {
            cx.project.cache.iter().any(|entry| store.str(entry.name) == variable)
        })
    };
    let mut steps = sibling
        .listed
        .iter()
        .flat_map(|item| store.trail(item.origin, ""))
        .map(|step| store.site_text(step.site));
    let literals = sibling
        .listed
        .iter()
        .map(|item| code::literal(store.str(item.text)).filter(|_| item.when.is_true()));
    let value = match steps.find(|word| is_cached(word)) {
        Some(reference) => reference.into_owned(),
        None => literals.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?.join(" "),
    };
    let edits = vec![command.insert_after(format!(
        "set_property(TARGET {name} PROPERTY {} {value})",
        language.property
    ))];
    Some(Fix {
        title: format!("Give `{name}` the same architectures"),
        safety: Safety::Unsafe,
        edits,
    })
}
