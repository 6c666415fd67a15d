//! A target of the package.

use cmakelint_model::path::absolute;
use cmakelint_model::{
    Alias, Cond, Directory, Entry, Item, Kind, Provenance, Store, Target, Text, View,
};

use super::checks::{Check, Owner};
use super::context::Context;

/// The start of the expression by which one target takes a property of another.
pub(super) const BORROWS: &str = "$<TARGET_PROPERTY:";

pub(super) struct Library<'a> {
    pub id: Text,
    pub name: &'a str,
    /// Several, if different settings make it in different directories.
    pub variants: Vec<&'a Target>,
    /// Where it exists.
    pub when: Cond,
    /// Where it is installed.
    pub check: Check,
    /// Whether consumers are meant to use it. If not, it is here because another target needs it.
    pub is_public: bool,
    /// Whether its headers reach consumers.
    pub has_api: bool,
}

impl<'a> Library<'a> {
    /// The target that the project builds under this name.
    pub fn named(context: &Context<'a>, id: Text) -> Option<Self> {
        let (store, build) = (context.store, context.build);
        let is_built =
            |target: &&Target| target.provenance == Provenance::Built && target.name == id;
        let variants: Vec<_> =
            build.resolve(id).map(|meaning| meaning.0).filter(is_built).collect();
        let name = store.str(variants.first()?.name);
        let when = store.logic.any(variants.iter().map(|target| target.when));
        let mut check = Check::always();
        if context.is_possible(!when) {
            let mut test = format!("TARGET {name}");
            if context.aliases.names.contains(&id) {
                test += &format!(" AND NOT {}", context.probe(name, "ALIASED_TARGET", when));
            }
            let may_be_found = build
                .searches
                .iter()
                .any(|search| store.str(search.package).eq_ignore_ascii_case(name));
            if may_be_found || build.resolve(id).any(|meaning| meaning.0.is_imported()) {
                test += &format!(" AND NOT {}", context.probe(name, "IMPORTED", when));
            }
            check = Check::new(when, test);
        }
        Some(Self { id, name, variants, when, check, is_public: false, has_api: false })
    }

    /// The project's targets that a text names after the start of a generator expression.
    pub fn named_in(context: &Context<'a>, text: Text, start: &str) -> Vec<Self> {
        let operands = context.store.str(text).split(start).skip(1);
        let names =
            operands.filter_map(|rest| context.store.existing(rest.split([',', '>']).next()?));
        let targets = names.flat_map(|name| context.build.resolve(name));
        targets.filter_map(|(target, _)| Self::named(context, target.name)).collect()
    }

    pub fn owner(&self) -> Owner<'a> {
        Owner { name: Some(self.name), when: self.when }
    }

    /// The directory that makes it.
    pub fn home(&self, context: &Context<'a>) -> &'a Directory {
        context.build.directory(self.variants[0].directory)
    }

    pub fn may_be(&self, kind: Kind) -> bool {
        self.variants
            .iter()
            .any(|target| target.kinds.iter().any(|&(it, when)| it == kind && !when.is_false()))
    }

    /// Where it is of this kind.
    pub fn is(&self, store: &Store, kind: Kind) -> Cond {
        store.logic.any(self.variants.iter().map(|target| target.is(store, kind)))
    }

    pub fn is_header_only(&self) -> bool {
        !self.has_file() && self.may_be(Kind::Interface)
    }

    /// Its aliases that have a namespace.
    pub fn aliases(&self, context: &Context<'a>) -> impl Iterator<Item = &'a Alias> {
        let store = context.store;
        let all = context.aliases.by_target.get(&self.id).into_iter().flatten().copied();
        all.filter(|alias| !alias.name.has_holes() && store.str(alias.name).contains("::"))
    }

    /// Where a rule of the project puts its file.
    pub fn destination(&self, context: &Context<'a>) -> Option<&'a str> {
        let store = context.store;
        let rules = context.existing.binaries(self.id);
        let best = rules.filter(|rule| store.is_known(rule.destination)).min_by_key(|rule| {
            let is_usual = context.holds_by_default(store.logic.given(rule.when, self.when));
            (store.settled(rule.destination).contains("bin"), !is_usual)
        });
        best.filter(|_| self.has_file()).map(|rule| store.str(rule.destination))
    }

    /// Whether consumers link a file of it.
    pub fn has_file(&self) -> bool {
        self.may_be(Kind::Static) || self.may_be(Kind::Shared)
    }

    /// The elements of a property, with generator expressions whole.
    pub fn items(&self, context: &Context, property: &str) -> Vec<Item> {
        let store = context.store;
        let of = |target: &&Target| {
            let items = store.whole(target.property(store, property)).into_iter();
            items.map(|item| item.with_when(store.and(item.when, target.when))).collect::<Vec<_>>()
        };
        self.variants.iter().flat_map(of).filter(|item| !item.when.is_false()).collect()
    }

    pub fn entries(&self, context: &Context, property: &str, view: View) -> Vec<Entry> {
        self.variants.iter().flat_map(|target| entries(context, target, property, view)).collect()
    }

    /// The elements of a property as absolute paths.
    pub fn paths(&self, context: &Context, property: &str) -> Vec<String> {
        let home = context.store.str(context.build.directory(self.variants[0].directory).source);
        let items = self.items(context, property).into_iter();
        items.map(|item| absolute(context.store.str(item.text), home)).collect()
    }

    /// The object libraries whose objects are among its sources.
    pub fn object_libraries(&self, context: &Context<'a>) -> Vec<Self> {
        let sources = self.items(context, "SOURCES").into_iter();
        sources.flat_map(|item| Self::named_in(context, item.text, "$<TARGET_OBJECTS:")).collect()
    }

    /// Whether it or one of those has a source of a kind.
    pub fn compiles(&self, context: &Context<'a>, is_of_kind: fn(&str) -> bool) -> bool {
        let objects = self.object_libraries(context);
        let mut sources = objects.iter().chain([self]).flat_map(|it| it.items(context, "SOURCES"));
        sources.any(|source| is_of_kind(context.store.str(source.text)))
    }

    /// The name of its file without prefix and suffix, if that is the same in every setting.
    pub fn output_name(&self, context: &Context<'a>) -> Option<&'a str> {
        let is_renamed = !self.items(context, "OUTPUT_NAME").is_empty();
        if is_renamed { self.constant(context, "OUTPUT_NAME") } else { Some(self.name) }
    }

    /// The value of a property, if it is the same plain text wherever the target exists.
    pub fn constant(&self, context: &Context<'a>, property: &str) -> Option<&'a str> {
        let items = self.items(context, property);
        let text = items.first()?.text;
        let when = context.store.logic.any(items.iter().map(|item| item.when));
        let same = items.iter().all(|item| item.text == text) && !text.has_holes();
        (same && !context.is_possible(context.store.and(self.when, !when)))
            .then(|| context.store.str(text))
    }
}

/// The entries of a property, each where the target exists too.
pub(super) fn entries(
    context: &Context,
    target: &Target,
    property: &str,
    view: View,
) -> Vec<Entry> {
    let store = context.store;
    let entries = store
        .entries(&context.listfile.as_found(target.property(store, property)), view)
        .into_iter();
    let entries = entries.map(|entry| Entry { when: store.and(entry.when, target.when), ..entry });
    entries.filter(|entry| !entry.when.is_false()).collect()
}
