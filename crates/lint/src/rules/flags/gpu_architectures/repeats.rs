//! An architecture that is asked for twice.

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{Cond, Item, Origin, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Language, Member};
use crate::rules::flags::flag::{Flag, Role};
use crate::rules::flags::scan::flags;
use crate::rules::flags::usage::Reach;
use crate::rules::shared::settings::{self, Arising, arising_by_options};
use crate::{Context, Report};

/// CMake drops the second of two equal words, and so joins `-gencode A -gencode B` into one option.
pub fn split_options(cx: &mut Context) {
    let store = cx.store;
    let mut found = flags(cx, &[Role::CompileOption], |text| store.str(text).contains("-gencode"));
    found.retain(|flag| flag.word == "-gencode" && !flag.grouped);
    for pair in found.windows(2) {
        let [first, second] = [pair[0], pair[1]];
        let is_same_list = first.holder.serial == second.holder.serial;
        if is_same_list && first.holder.target().is_some() && first.after != second.after {
            let message = format!(
                "`-gencode` is repeated in {}, and CMake drops the repeat, so the compiler takes `{}` for a file",
                second.holder,
                store.show(store.text(second.after))
            );
            let report = Report::error(
                settings::by_options(cx, store.and(first.when, second.when)),
                message,
            );
            cx.report(
                report
                    .at(second.origin, "-gencode")
                    .help("write `-gencode=...` as one word, or use `CUDA_ARCHITECTURES`"),
            );
        }
    }
}

/// Whether it is nvcc's `-arch`, of which only the last one counts.
fn is_sole_architecture(flag: &Flag) -> bool {
    let option = if flag.word.starts_with('-') { flag.word } else { flag.before };
    matches!(option.split('=').next(), Some("-arch" | "--gpu-architecture"))
}

/// A flag, the target that gets it needlessly, and what else asks for an architecture.
type Repeat<'a> = (Flag<'a>, &'a Target, Origin);

pub fn repeated<'a>(
    cx: &mut Context<'a>,
    language: &Language,
    members: &[Member<'a>],
    lists: &[&[Flag<'a>]],
    reach: &mut Reach,
) {
    let store = cx.store;
    let mut repeats: Vec<(Cond, Repeat)> = Vec::new();
    for list in lists {
        repeats.extend(repeated_properties(cx, language, members, list, reach));
    }
    repeats.extend(repeated_flags(cx, lists, reach));
    listed_twice(cx, language, members);
    let mut places = FxHashMap::default();
    let mut place = |flag: &Flag| {
        let written = || cx.written(flag.origin, language.needle(flag)).map(|step| step.site);
        *places.entry(flag.origin).or_insert_with(written)
    };
    let repeats = repeats.into_iter().filter(|(when, _)| !when.is_false());
    let repeats = repeats.map(|(when, repeat)| (place(&repeat.0), when, repeat));
    for Arising { when, found, .. } in arising_by_options(cx, repeats) {
        let (flag, target, other) = found[0];
        let message = format!(
            "`{}` asks for an architecture although `{}` has one already, so the option is on the command line twice",
            store.show(flag.text),
            store.show(target.name)
        );
        let report = Report::warning(when, message)
            .at(flag.origin, language.needle(&flag))
            .note(store.last_step(other).map(|step| step.site), "it is also asked for here")
            .help(format!("leave the architectures to `{}` alone", language.property));
        cx.report(report.fix(remove(cx, &flag, language.needle(&flag), other)));
    }
}

fn listed_twice(cx: &mut Context, language: &Language, members: &[Member]) {
    let (store, mut repeats) = (cx.store, Vec::new());
    for member in members {
        let mut seen = FxHashMap::default();
        for item in member.listed.iter().filter(|item| store.is_known(item.text)) {
            let earlier = seen.insert(item.text, item.when).unwrap_or(Cond::FALSE);
            repeats.push((item.text, store.logic.all([earlier, item.when, member.compiles]), item));
        }
    }
    for Arising { when, found, .. } in arising_by_options(cx, repeats) {
        let (item, property) = (found[0], language.property);
        let name = store.show(item.text);
        let message = format!("`{name}` is in `{property}` twice, so its option is repeated");
        let report = Report::warning(when, message).at(item.origin, &name).cause(property);
        cx.report(report.help("name each architecture once"));
    }
}

/// The flags of one list that repeat what a target has in its property.
fn repeated_properties<'a>(
    cx: &Context<'a>,
    language: &Language,
    members: &[Member<'a>],
    list: &[Flag<'a>],
    reach: &mut Reach,
) -> Vec<(Cond, Repeat<'a>)> {
    let (store, receivers) = (cx.store, reach.of(cx, list[0].holder));
    let named: Vec<_> = list.iter().map(|flag| (language.architecture(flag), flag)).collect();
    let alike = |item: &Item| {
        let name = store.str(item.text).split('-').next();
        named.iter().filter(move |it| it.0 == name).map(|it| it.1)
    };
    let (mut seen, mut listed) = (FxHashSet::default(), Vec::new());
    for member in members {
        let Some(&reached) = receivers.get(&member.index) else { continue };
        let reached = store.and(reached, member.compiles);
        let new = member.listed.iter().filter(|it| seen.insert((it.text, it.when, reached)));
        listed.extend(new.filter(|it| alike(it).next().is_some()).map(|it| (member, it, reached)));
    }
    // Mostly one option chooses between the property and the flags.
    let has_property = store.logic.any(listed.iter().map(|it| it.1.when));
    if !cx.possible(store.and(has_property, store.logic.any(list.iter().map(|flag| flag.when)))) {
        return Vec::new();
    }
    let repeats = listed.into_iter().flat_map(|(member, item, reached)| {
        alike(item).map(move |flag| {
            (store.logic.all([flag.when, item.when, reached]), (*flag, member.target, item.origin))
        })
    });
    repeats.collect()
}

/// The flags that repeat one in a string. CMake itself removes repeats among plain options.
fn repeated_flags<'a>(
    cx: &Context<'a>,
    lists: &[&[Flag<'a>]],
    reach: &mut Reach,
) -> Vec<(Cond, Repeat<'a>)> {
    let store = cx.store;
    let all = || lists.iter().copied().flatten().enumerate();
    let mut shared: FxHashMap<(usize, usize), Option<(usize, Cond)>> = FxHashMap::default();
    let mut repeats = Vec::new();
    for (position, first) in all().filter(|(_, flag)| flag.holder.is_string()) {
        let others = all().filter(|(at, other)| *at > position || !other.holder.is_string());
        for (_, second) in others {
            let is_repeat =
                first.text == second.text || [first, second].into_iter().all(is_sole_architecture);
            let is_other_language =
                first.holder.language().zip(second.holder.language()).is_some_and(|(a, b)| a != b);
            if !is_repeat || is_other_language || store.logic.disjoint(first.when, second.when) {
                continue;
            }
            let receiver =
                shared.entry((first.holder.serial, second.holder.serial)).or_insert_with(|| {
                    let seconds = reach.of(cx, second.holder).clone();
                    let both = reach.of(cx, first.holder).iter().filter_map(|(index, &when)| {
                        Some((*index, store.and(when, *seconds.get(index)?)))
                    });
                    both.filter(|it| !it.1.is_false()).min_by_key(|it| it.0)
                });
            repeats.extend(receiver.map(|(index, reached)| {
                let when = store.logic.all([first.when, second.when, reached]);
                (when, (*second, &cx.project.targets[index], first.origin))
            }));
        }
    }
    repeats
}

/// Takes out the argument that holds the flag and nothing else, unless `other` comes from it too.
fn remove(cx: &Context, flag: &Flag, needle: &str, other: Origin) -> Option<Fix> {
    let site = cx.written(flag.origin, needle)?.site;
    let command = CommandEditor::at(cx.store, site)?;
    let (index, count) = (command.argument_at(site.span)?, command.arguments().len());
    let (word, own_value) = (command.word(index), format!("${{{}}}", command.word(0)));
    let appended = word.strip_prefix(&own_value);
    let leading = match &*command.name() {
        "add_compile_options" => 0,
        "set" if appended.is_some() && count == 2 => 1,
        "string" | "target_compile_options" => 2,
        _ => return None,
    };
    let mut parts = appended.unwrap_or(&word).trim_start_matches("SHELL:").split([' ', ';']);
    let is_whole = (flag.word.starts_with('-') || flag.grouped)
        && parts.all(|part| {
            part.is_empty()
                || part.contains(needle)
                || part == flag.before && !flag.word.starts_with('-')
        })
        && cx.written(other, needle).is_none_or(|step| step.site != site);
    let edit = if count == leading + 1 {
        command.remove()
    } else {
        command.remove_arguments(index..index + 1)
    };
    is_whole.then(|| Fix {
        title: "Remove the flag".into(),
        safety: Safety::Unsafe,
        edits: vec![edit],
    })
}
