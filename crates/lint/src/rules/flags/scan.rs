//! Finds flags and paths in all of a project's lists.

use cmakelint_model::{
    Cond, DirectoryId, Entry, Item, Sieve, Store, Text, Value, Values, View, path,
};
use rustc_hash::FxHashSet;

use super::flag::{Flag, Holder, Owner, Role};
use crate::Context;

/// The texts that the project has in each role, each once. Targets share most of theirs.
struct Vocabulary(Vec<(Role, Text)>);

impl Vocabulary {
    fn of(cx: &Context) -> Self {
        let (mut seen, mut texts) = (Vec::<u16>::new(), Vec::new());
        each_list(cx, |holder, _, items| {
            let bit = 1 << holder.role as u16;
            for (index, text) in items.iter().map(|item| (item.text.index(), item.text)) {
                seen.resize(seen.len().max(index + 1), 0);
                if seen[index] & bit == 0 {
                    seen[index] |= bit;
                    texts.push((holder.role, text));
                }
            }
        });
        Self(texts)
    }
}

/// The project's words in these roles that `wanted` picks, list by list. It is asked about whole
/// items first, so it must pick every text that contains such a word.
pub fn flags<'a>(cx: &Context<'a>, roles: &[Role], wanted: impl Fn(Text) -> bool) -> Vec<Flag<'a>> {
    let store = cx.store;
    let (vocabulary, mut sieve) = (cx.shared(|| Vocabulary::of(cx)), Sieve::new(store, &wanted));
    let texts = vocabulary.0.iter().filter(|it| roles.contains(&it.0)).map(|it| it.1);
    let passing: FxHashSet<Text> = texts.filter(|&text| sieve.passes(text)).collect();
    let mut flags = Vec::new();
    if passing.is_empty() {
        return flags;
    }
    each_list(cx, |holder, when, items| {
        if roles.contains(&holder.role) && items.iter().any(|item| passing.contains(&item.text)) {
            flags.extend(picked(store, holder, when, items, &wanted));
        }
    });
    flags
}

/// The words that `wanted` picks in the directories' property of this name, where no target takes
/// them: after the last target, or in a file that is checked alone.
pub fn untaken_flags<'a>(
    cx: &Context<'a>,
    name: &'static str,
    wanted: impl Fn(Text) -> bool,
) -> Vec<Flag<'a>> {
    let (store, project) = (cx.store, cx.project);
    let Some((key, role)) = store.existing(name).zip(Role::of_property(name)) else {
        return Vec::new();
    };
    let (mut sieve, mut flags) = (Sieve::new(store, &wanted), Vec::new());
    for (index, directory) in project.directories.iter().enumerate() {
        if let Some(value) = directory.properties.get(key).filter(|it| sieve.any(it.items())) {
            let owner = Owner::Directory(DirectoryId(index as u32));
            let holder = Holder { serial: usize::MAX - index, name, owner, role };
            flags.extend(picked(store, holder, directory.when, value.items(), &wanted));
        }
    }
    if !flags.is_empty() {
        let values = project.targets.iter().filter_map(|target| target.properties.get(key));
        let lists = values.map(Value::items).filter(|items| sieve.any(items));
        let entries = lists.flat_map(|items| store.entries(items, View::Build));
        let taken: FxHashSet<_> = entries.map(|entry| entry.origin).collect();
        flags.retain(|flag| !taken.contains(&flag.origin));
    }
    flags
}

fn picked<'a>(
    store: &'a Store,
    holder: Holder<'a>,
    when: Cond,
    items: &[Item],
    wanted: impl Fn(Text) -> bool,
) -> Vec<Flag<'a>> {
    let words = words(store, holder, items);
    let picked = (0..words.len()).filter(|&index| wanted(words[index].0.text));
    picked.map(|index| flag(store, holder, when, &words, index)).collect()
}

/// Whether a text has one of these short parts. For them it is faster than `str::contains`.
pub fn has_any(text: &str, parts: &[&str]) -> bool {
    let text = text.as_bytes();
    parts
        .iter()
        .map(|part| part.as_bytes())
        .any(|part| memchr::memchr_iter(part[0], text).any(|start| text[start..].starts_with(part)))
}

/// Visits each list of flags or paths, with where its owner exists.
fn each_list<'a>(cx: &Context<'a>, mut visit: impl FnMut(Holder<'a>, Cond, &'a [Item])) {
    let (store, project) = (cx.store, cx.project);
    let mut serials = 0..;
    let mut list = |owner, name, role, when, items| {
        visit(Holder { serial: serials.next().unwrap_or_default(), name, owner, role }, when, items)
    };
    let mut properties = |owner, when, values: &'a Values| {
        for (name, value) in values.iter().map(|(name, value)| (store.str(name), value)) {
            if let Some(role) = Role::of_property(name) {
                list(owner, name, role, when, value.items());
            }
        }
    };
    for (index, target) in project.targets.iter().enumerate() {
        let owner = Owner::Target(index, target, store.str(target.name));
        properties(owner, target.when, &target.properties);
    }
    for (&file, values) in &project.sources {
        properties(Owner::Source(path::file_name(store.str(file))), Cond::TRUE, values);
    }
    for (directory, name, value, when) in variables(cx) {
        if let Some(role) = Role::of_variable(name) {
            list(Owner::Directory(directory), name, role, when, value.items());
        }
    }
    for tool in &project.tools {
        list(Owner::Command, "", Role::Tool, Cond::TRUE, std::slice::from_ref(tool));
    }
}

/// What each directory sets, and what is forced into the cache, with where that happens.
pub fn variables<'a>(
    cx: &Context<'a>,
) -> impl Iterator<Item = (DirectoryId, &'a str, &'a Value, Cond)> + use<'a> {
    let (store, project) = (cx.store, cx.project);
    let set = project.directories.iter().zip(0..).flat_map(move |(directory, index)| {
        let variables = directory.variables.iter();
        variables.map(move |it| (DirectoryId(index), store.str(it.0), it.1, directory.when))
    });
    let forced = project.cache.iter().filter(|entry| entry.forced);
    set.chain(forced.map(|it| (DirectoryId::TOP, store.str(it.name), &it.default, it.when)))
}

/// Each word, and whether it is part of a group.
fn words(store: &Store, holder: Holder, items: &[Item]) -> Vec<(Entry, bool)> {
    if holder.is_string() {
        let split: Vec<Item> = items.iter().flat_map(|&item| store.words(item)).collect();
        return store.entries(&split, View::Build).into_iter().map(|entry| (entry, true)).collect();
    }
    let mut entries = store.entries(items, View::Build);
    if holder.is_interface() {
        entries
            .extend(store.entries(items, View::Install).iter().filter(|it| it.wrapping.one_view));
    }
    let mut words = Vec::with_capacity(entries.len());
    for entry in entries {
        match store.str(entry.text).strip_prefix("SHELL:") {
            Some(group) => words.extend(
                shell_words(group).map(|word| (Entry { text: store.text(word), ..entry }, true)),
            ),
            None => words.push((entry, false)),
        }
    }
    words
}

/// Splits at the blanks outside quotes.
fn shell_words(group: &str) -> impl Iterator<Item = &str> {
    let mut quote = None;
    let is_break = move |c: char| {
        if matches!(c, '"' | '\'') && quote.is_none_or(|open| open == c) {
            quote = quote.xor(Some(c));
        }
        quote.is_none() && c.is_whitespace()
    };
    group.split(is_break).filter(|word| !word.is_empty())
}

fn flag<'a>(
    store: &'a Store,
    holder: Holder<'a>,
    exists: Cond,
    words: &[(Entry, bool)],
    index: usize,
) -> Flag<'a> {
    let (Entry { text, when, origin, wrapping }, grouped) = words[index];
    let beside = |(other, _): &(Entry, bool)| {
        (!store.logic.disjoint(other.when, when)).then(|| store.str(other.text))
    };
    Flag {
        text,
        word: store.str(text),
        when: store.and(exists, when),
        origin,
        wrapping,
        holder,
        before: words[..index].iter().rev().find_map(beside).unwrap_or_default(),
        after: words[index + 1..].iter().find_map(beside).unwrap_or_default(),
        grouped,
    }
}
