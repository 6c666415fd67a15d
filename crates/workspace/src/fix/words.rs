//! What a target's properties come to, as words that do not depend on which property holds them.

use std::collections::BTreeMap;

use cmakelint_model::{BUILD_ROOT, Cond, Entry, Model, SOURCE_ROOT, Subject, Target, View};
use rustc_hash::FxHashMap;

pub const LINKS: &str = "LINK_LIBRARIES";
const INTERFACE: &str = "INTERFACE_";

/// Links may form cycles, and each way round may have another condition.
const MAX_VISITS: usize = 4;

/// Whom a property serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Itself,
    /// What links the target within the build.
    Users,
    /// What links it once it is installed.
    Consumers,
}

/// Each word, such as `-DX`, `-Idirectory` or a library's name, with the entries that give it.
#[derive(Default)]
pub struct Words<'a>(pub BTreeMap<String, Vec<Use<'a>>>);

#[derive(Clone, Copy)]
pub struct Use<'a> {
    /// Without `INTERFACE_`.
    pub property: &'a str,
    /// Its condition includes the target's.
    pub entry: Entry,
}

impl Audience {
    pub const ALL: [Self; 3] = [Self::Itself, Self::Users, Self::Consumers];

    /// The audience of the targets that a link item names.
    pub fn through_link(self) -> Self {
        if self == Self::Itself { Self::Users } else { self }
    }

    pub fn describe(self, target: &str) -> String {
        match self {
            Self::Itself => format!("`{target}`"),
            Self::Users => format!("what links `{target}`"),
            Self::Consumers => format!("the consumers of `{target}`"),
        }
    }
}

impl<'a> Words<'a> {
    /// Those of the properties that `is_wanted` picks. What is not known is left out.
    pub fn of(
        model: &'a Model,
        targets: &[&'a Target],
        audience: Audience,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let (store, mut words) = (&model.store, Self::default());
        let view = if audience == Audience::Consumers { View::Install } else { View::Build };
        for target in targets.iter().filter(|it| audience != Audience::Itself || it.compiles()) {
            for (name, value) in target.properties.iter() {
                let name = store.str(name);
                if name.starts_with(INTERFACE) == (audience == Audience::Itself) || !is_wanted(name)
                {
                    continue;
                }
                let property = name.strip_prefix(INTERFACE).unwrap_or(name);
                for entry in store.entries(value.items(), view) {
                    let is_string =
                        property.ends_with("_FLAGS") || store.str(entry.text).starts_with("SHELL:");
                    let items =
                        if is_string { store.words(entry.item()) } else { vec![entry.item()] };
                    for item in items {
                        let when = store.and(target.when, item.when);
                        let entry = Entry { text: item.text, when, origin: item.origin, ..entry };
                        words.add(model, Use { property, entry }, view);
                    }
                }
            }
        }
        words
    }

    fn add(&mut self, Model { store, .. }: &Model, usage: Use<'a>, view: View) {
        let text = usage.entry.text;
        let is_unknown = store.opaques(text).any(|it| matches!(it.subject, Subject::Unknown(_)));
        let is_in_tree = [SOURCE_ROOT, BUILD_ROOT].iter().any(|it| store.str(text).contains(it));
        if is_unknown || is_in_tree && view == View::Install {
            return;
        }
        let text = store.show(text);
        let without = |prefix| text.strip_prefix(prefix).unwrap_or(&text);
        let word = match usage.property {
            "COMPILE_DEFINITIONS" => format!("-D{}", without("-D")),
            "INCLUDE_DIRECTORIES" => format!("-I{text}"),
            "COMPILE_OPTIONS" | "COMPILE_FLAGS" => without("SHELL:").into(),
            LINKS | "LINK_OPTIONS" | "LINK_FLAGS" => without("-l").into(),
            property => format!("{property} {text}"),
        };
        self.0.entry(word).or_default().push(usage);
    }

    /// These, with all that the targets which they link pass on.
    pub fn with_carried(mut self, model: &'a Model, audience: Audience) -> Self {
        let store = &model.store;
        let is_link = |usage: &Use| usage.property == LINKS;
        let mut links: Vec<Use> = self.0.values().flatten().copied().filter(is_link).collect();
        let mut visits: FxHashMap<_, usize> = FxHashMap::default();
        while let Some(Use { entry: link, .. }) = links.pop() {
            let count = visits.entry((link.text, link.wrapping.link_only)).or_default();
            *count += 1;
            // The last visit stands for all later ones, so nothing that is carried is missed.
            let reaches = match *count {
                MAX_VISITS => Cond::TRUE,
                count if count > MAX_VISITS => continue,
                _ => link.when,
            };
            let targets: Vec<_> = model.project.resolve(link.text).map(|(it, _)| it).collect();
            let is_passed = |name: &str| !link.wrapping.link_only || name.contains("_LINK_");
            for (word, uses) in Self::of(model, &targets, audience.through_link(), is_passed).0 {
                for mut usage in uses {
                    usage.entry.when = store.and(reaches, usage.entry.when);
                    usage.entry.wrapping.link_only |= link.wrapping.link_only;
                    links.extend(Some(usage).filter(is_link));
                    self.0.entry(word.clone()).or_default().push(usage);
                }
            }
        }
        self
    }

    pub fn uses(&self, word: &str) -> &[Use<'a>] {
        self.0.get(word).map_or(&[], Vec::as_slice)
    }

    /// Where the word is among them.
    pub fn when(&self, model: &Model, word: &str) -> Cond {
        model.store.logic.any(self.uses(word).iter().map(|usage| usage.entry.when))
    }
}
