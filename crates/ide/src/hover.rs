//! What is known of the name under the cursor.

use cmakelint_knowledge::{self as knowledge, Version};
use cmakelint_model::{
    self as model, Access, Cond, Installed, Item, Origin, Provenance, Target, Text,
};
use cmakelint_syntax::Span;
use rustc_hash::FxHashMap;

use crate::facts::Fact;
use crate::prose::{code, text};
use crate::scope::body_around;
use crate::signature::forms_by_fit;
use crate::symbol::Symbol;
use crate::words::word_at;
use crate::{Block, Document, Inline, Kind, Location, View};

/// With more values than this, a list reads better item by item.
const MAX_WHOLE_VALUES: usize = 6;
const MAX_SIGNATURES: usize = 8;

const USAGE_REQUIREMENTS: [(&str, &str); 6] = [
    ("link", "INTERFACE_LINK_LIBRARIES"),
    ("include", "INTERFACE_INCLUDE_DIRECTORIES"),
    ("define", "INTERFACE_COMPILE_DEFINITIONS"),
    ("feature", "INTERFACE_COMPILE_FEATURES"),
    ("compile option", "INTERFACE_COMPILE_OPTIONS"),
    ("link option", "INTERFACE_LINK_OPTIONS"),
];

impl View<'_> {
    pub fn hover(&self, document: &Document, offset: u32) -> Option<(Span, Vec<Block>)> {
        let word = word_at(document.bytes(), offset);
        let blocks = match self.symbol_at(document, offset) {
            Some(symbol) if symbol.kind == Kind::Command => self.describe_command(&symbol),
            Some(symbol) if symbol.kind == Kind::Target => self.describe_targets(&symbol.name),
            Some(symbol) => self.describe_variable(&symbol),
            None if document.in_comment(offset) => return None,
            None => vec![describe_word(document, word)?],
        };
        (!blocks.is_empty()).then_some((word, blocks))
    }

    fn describe_command(&self, symbol: &Symbol) -> Vec<Block> {
        let mut blocks = Vec::new();
        for callable in self.callables(symbol) {
            let kind = if callable.is_macro() { "Macro" } else { "Function" };
            blocks.push(Block::Code(self.signature(&callable, &symbol.name)));
            blocks.extend(callable.comment().map(Block::Verbatim));
            blocks.push(Block::Paragraph(vec![
                text(format!("{kind} from ")),
                Inline::Place(callable.name),
            ]));
        }
        if let Some(builtin) = knowledge::command(&symbol.name) {
            let mut forms = forms_by_fit(builtin, &symbol.at);
            let more = forms.split_off(forms.len().min(MAX_SIGNATURES)).len();
            forms.extend((more > 0).then(|| format!("# and {more} more forms")));
            blocks.extend([
                Block::Code(forms.join("\n")),
                history("Command", builtin.since, builtin.deprecated),
            ]);
        } else if let Some(module) = knowledge::module_defining(&symbol.name) {
            blocks.push(labelled("Defined by ", format!("include({})", module.name)));
        }
        blocks
    }

    fn describe_variable(&self, symbol: &Symbol) -> Vec<Block> {
        let store = self.store();
        let name = store.existing(&symbol.name);
        let mut blocks = vec![labelled("Variable ", symbol.name.clone())];
        if let Some(entry) = self.model.project.cache.iter().find(|entry| Some(entry.name) == name)
        {
            let (kind, help) = (store.show(entry.kind), store.show(entry.help));
            blocks
                .push(Block::Paragraph(vec![text(format!("Cache entry of type {kind}. {help}"))]));
            let defaults = self.values(entry.default.items(), entry.when).into_iter();
            blocks
                .extend(self.table(defaults.map(|value| self.fact("default", value)), entry.when));
        }
        let mut accesses = self.accesses(symbol);
        if accesses.is_empty() {
            accesses.extend(self.writes().filter(|write| Some(write.name) == name));
        }
        let reached = store.logic.any(accesses.iter().map(|access| access.when));
        blocks.extend(self.table(self.possible_values(&accesses, &symbol.at), reached));
        if knowledge::is_documented_variable(&symbol.name) {
            blocks.push(Block::Paragraph(vec![text("CMake gives it a meaning.")]));
        }
        if blocks.len() == 1 { Vec::new() } else { blocks }
    }

    /// One fact for each value, however many times the site ran.
    fn possible_values(&self, accesses: &[&Access], cursor: &Location) -> Vec<Fact> {
        let store = self.store();
        let (mut facts, mut unset) = (Vec::<Fact>::new(), Cond::FALSE);
        let mut rows = FxHashMap::default();
        for access in accesses {
            unset = store.or(unset, store.and(access.when, !access.value.defined));
            let defined = store.and(access.when, access.value.defined);
            for value in self.values(access.value.items(), defined) {
                let setter = self.setter(value.origin, cursor);
                let key = (value.text, setter.as_ref().map(|at| at.span));
                let row = *rows.entry(key).or_insert_with(|| {
                    facts.push(Fact { setter, when: Cond::FALSE, ..self.fact("", value) });
                    facts.len() - 1
                });
                facts[row].when = store.or(facts[row].when, value.when);
            }
        }
        facts.push(Fact { words: vec![text("not set")], when: unset, setter: None });
        facts
    }

    /// Where a value was set: not within a wrapper, unless the cursor is, but at its call.
    fn setter(&self, origin: Origin, cursor: &Location) -> Option<Location> {
        let step = self.store().last_step(origin)?;
        let callers = self.store().stack(step.call).into_iter().map(|call| call.site);
        let mut places =
            [step.site].into_iter().chain(callers).filter_map(|site| self.locate(site));
        places.find(|place| body_around(place).is_none_or(|body| Some(body) == body_around(cursor)))
    }

    /// A list's few whole values where `care` holds, or else its items.
    fn values(&self, items: &[Item], care: Cond) -> Vec<Item> {
        let store = self.store();
        let values = store.joined(items, care, MAX_WHOLE_VALUES).unwrap_or_else(|| items.to_vec());
        let narrowed = values.into_iter().map(|value| value.with_when(store.and(value.when, care)));
        narrowed.filter(|value| value.when != Cond::FALSE).collect()
    }

    fn describe_targets(&self, name: &str) -> Vec<Block> {
        let known = self.store().existing(name).into_iter();
        let known = known.flat_map(|name| self.model.project.resolve(name));
        let mut blocks: Vec<_> =
            known.flat_map(|(target, _)| self.describe_target(target)).collect();
        if let Some(package) = knowledge::package_providing(name).filter(|_| blocks.is_empty()) {
            blocks.push(labelled("Target from ", format!("find_package({})", package.name)));
        }
        blocks
    }

    fn describe_target(&self, target: &Target) -> Vec<Block> {
        let store = self.store();
        let mut heading = vec![
            text(if target.is_imported() { "Imported target " } else { "Target " }),
            code(store.show(target.name)),
        ];
        if let Provenance::Package(package) = target.provenance {
            heading.extend([text(" of the package "), code(store.show(package))]);
        }
        heading.extend(self.condition(target.when, Cond::TRUE).unwrap_or_default());
        let fact = |label, text, when| self.fact(label, Item { text, when, origin: target.origin });
        let kinds =
            target.kinds.iter().map(|&(kind, when)| fact("type", store.text(kind.name()), when));
        let installed = self.installed_names(target);
        let view = if installed.is_empty() { model::View::Build } else { model::View::Install };
        let names = installed.into_iter().map(|(name, when)| fact("installed as", name, when));
        let links = store.whole(target.property(store, "LINK_LIBRARIES"));
        let links = links.into_iter().map(|link| self.fact("links", link));
        let mut blocks = vec![Block::Paragraph(heading)];
        blocks.extend(self.table(kinds.chain(names).chain(links), target.when));

        let given = USAGE_REQUIREMENTS.iter().flat_map(|&(label, property)| {
            let entries = store.entries(target.property(store, property), view).into_iter();
            entries.map(move |entry| {
                self.fact(if entry.wrapping.link_only { "link only" } else { label }, entry.item())
            })
        });
        if let Some(table) = self.table(given, target.when) {
            blocks.extend([Block::Paragraph(vec![text("Consumers get:")]), table]);
        }
        blocks
    }

    /// The names under which installed export sets give a target to consumers.
    fn installed_names(&self, target: &Target) -> Vec<(Text, Cond)> {
        let (store, project) = (self.store(), &self.model.project);
        let renamed = target.property(store, "EXPORT_NAME").first();
        let name = store.str(renamed.map_or(target.name, |item| item.text));
        let mut names = Vec::new();
        for install in &project.installs {
            let Installed::Export { set, namespace, .. } = install.what else { continue };
            let sets = project.exports.iter().filter(|export| export.name == set);
            let members = sets.flat_map(|export| &export.members);
            let own = members.filter(|member| member.target == target.name);
            let exported = store.logic.any(own.map(|member| member.when));
            if exported != Cond::FALSE {
                let name = store.text(&format!("{}{name}", store.str(namespace)));
                names.push((name, store.and(install.when, exported)));
            }
        }
        names
    }
}

/// The history of a builtin's keyword, a property, a generator expression, a module or a policy.
fn describe_word(document: &Document, word: Span) -> Option<Block> {
    let command = document.name_of(document.command_at(word.start)?);
    let name = document.text(word);
    if document.before(word.start).ends_with(b"$<") {
        let since = knowledge::generator_expression(&name)?;
        return Some(history("Generator expression", since, None));
    }
    if let Some(module) = knowledge::module(&name).filter(|_| command == "include") {
        return Some(history("Module", module.since, module.deprecated));
    }
    let builtin = knowledge::command(&command)?;
    let keyword = || builtin.keywords.iter().find(|keyword| keyword.0 == name);
    let policy = || knowledge::policy_version(name.strip_prefix("CMP")?.parse().ok()?);
    let property = || knowledge::properties().find(|property| property.name == name);
    let (what, since) = keyword()
        .map(|keyword| ("Keyword", keyword.1.max(builtin.since)))
        .or_else(|| Some(("Policy", policy()?)))
        .or_else(|| Some(("Property", property()?.since)))?;
    Some(history(what, since, None))
}

fn labelled(label: &str, name: String) -> Block {
    Block::Paragraph(vec![text(label), code(name)])
}

fn history(what: &str, since: Version, deprecated: Option<Version>) -> Block {
    let release = |version| match version {
        (0, 0) => "3.0 or earlier".into(),
        (major, minor) => format!("{major}.{minor}"),
    };
    let end = deprecated.map(|version| format!(" Deprecated since {}.", release(version)));
    let (since, end) = (release(since), end.unwrap_or_default());
    Block::Paragraph(vec![text(format!("{what} of CMake since {since}.{end}"))])
}
