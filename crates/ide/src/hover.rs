//! What is known of the name under the cursor.

use cmakelint_knowledge::{self as knowledge, Version};
use cmakelint_model::{self as model, Access, Cond, Installed, Item, Provenance, Target, Text};
use cmakelint_syntax::Span;

use crate::prose::{self, code, text};
use crate::signature::forms_by_fit;
use crate::symbol::Symbol;
use crate::words::word_at;
use crate::{Block, Document, Inline, Kind, View};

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
            blocks.push(Block::Code(callable.signature(&symbol.name)));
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
            blocks.push(Block::Paragraph(vec![
                text("Defined by "),
                code(format!("include({})", module.name)),
            ]));
        }
        blocks
    }

    fn describe_variable(&self, symbol: &Symbol) -> Vec<Block> {
        let store = self.store();
        let name = store.existing(&symbol.name);
        let mut blocks = vec![Block::Paragraph(vec![text("Variable "), code(&symbol.name)])];
        if let Some(entry) = self.model.project.cache.iter().find(|entry| Some(entry.name) == name)
        {
            let help = format!(
                "Cache entry of type {}. {}",
                store.show(entry.kind),
                store.show(entry.help)
            );
            let defaults = self.values(entry.default.items(), entry.when);
            let default =
                |value| [vec![text("default ")], self.describe_item(value, entry.when)].concat();
            blocks.extend([
                Block::Paragraph(vec![text(help)]),
                prose::list(defaults.into_iter().map(default).collect()),
            ]);
        }
        let mut accesses = self.accesses(symbol);
        if accesses.is_empty() {
            accesses.extend(self.writes().filter(|write| Some(write.name) == name));
        }
        let values = self.describe_values(&accesses);
        if !values.is_empty() {
            blocks.push(prose::list(values));
        } else if knowledge::is_documented_variable(&symbol.name) {
            blocks.push(Block::Paragraph(vec![text("One of CMake's own.")]));
        } else if blocks.len() == 1 {
            blocks.clear();
        }
        blocks
    }

    /// One line for each value, however many times the site ran.
    fn describe_values(&self, accesses: &[&Access]) -> Vec<Vec<Inline>> {
        let store = self.store();
        let reached = store.logic.any(accesses.iter().map(|access| access.when));
        let setter = |item: &Item| store.last_step(item.origin).map(|step| step.site);
        let (mut values, mut unset) = (Vec::<Item>::new(), Cond::FALSE);
        for access in accesses {
            unset = store.or(unset, store.and(access.when, !access.value.defined));
            for value in
                self.values(access.value.items(), store.and(access.when, access.value.defined))
            {
                match values
                    .iter_mut()
                    .find(|known| known.text == value.text && setter(known) == setter(&value))
                {
                    Some(known) => known.when = store.or(known.when, value.when),
                    None => values.push(value),
                }
            }
        }
        let described = values.iter().map(|value| {
            let place =
                self.last_use(value.origin).map(|at| [text(", set at "), Inline::Place(at)]);
            self.describe_item(*value, reached)
                .into_iter()
                .chain(place.into_iter().flatten())
                .collect()
        });
        let unset = (unset != Cond::FALSE)
            .then(|| [vec![text("not set")], self.describe_condition(unset, reached)].concat());
        described.chain(unset).collect()
    }

    /// A list's few whole values where `care` holds, or else its items.
    fn values(&self, items: &[Item], care: Cond) -> Vec<Item> {
        let store = self.store();
        let values = store.joined(items, care, MAX_WHOLE_VALUES).unwrap_or_else(|| items.to_vec());
        let narrowed = values.into_iter().map(|value| value.with_when(store.and(value.when, care)));
        narrowed.filter(|value| value.when != Cond::FALSE).collect()
    }

    fn describe_targets(&self, name: &str) -> Vec<Block> {
        let known = self
            .store()
            .existing(name)
            .into_iter()
            .flat_map(|name| self.model.project.resolve(name));
        let mut blocks: Vec<_> =
            known.flat_map(|(target, _)| self.describe_target(target)).collect();
        if let Some(package) = knowledge::package_providing(name).filter(|_| blocks.is_empty()) {
            blocks.push(Block::Paragraph(vec![
                text("Target from "),
                code(format!("find_package({})", package.name)),
            ]));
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
        heading.extend(self.describe_condition(target.when, Cond::TRUE));
        let labelled = |label: &str, item| {
            [vec![text(format!("{label} "))], self.describe_item(item, target.when)].concat()
        };
        let item = |text: Text, when| Item { text, when, origin: target.origin };
        let kinds = target
            .kinds
            .iter()
            .map(|&(kind, when)| labelled("type", item(store.text(kind.name()), when)));
        let installed = self.installed_names(target);
        let view = if installed.is_empty() { model::View::Build } else { model::View::Install };
        let names =
            installed.into_iter().map(|(name, when)| labelled("installed as", item(name, when)));
        let links = store
            .whole(target.property(store, "LINK_LIBRARIES"))
            .into_iter()
            .map(|link| labelled("links", link));
        let mut blocks =
            vec![Block::Paragraph(heading), prose::list(kinds.chain(names).chain(links).collect())];

        let given = USAGE_REQUIREMENTS.iter().flat_map(|&(label, property)| {
            let entries = store.entries(target.property(store, property), view).into_iter();
            entries.map(move |entry| {
                labelled(if entry.wrapping.link_only { "link only" } else { label }, entry.item())
            })
        });
        let given: Vec<_> = given.collect();
        if !given.is_empty() {
            blocks.extend([Block::Paragraph(vec![text("Consumers get:")]), prose::list(given)]);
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
            let members = project
                .exports
                .iter()
                .filter(|export| export.name == set)
                .flat_map(|export| &export.members);
            let exported = store.logic.any(
                members.filter(|member| member.target == target.name).map(|member| member.when),
            );
            if exported != Cond::FALSE {
                names.push((
                    store.text(&format!("{}{name}", store.str(namespace))),
                    store.and(install.when, exported),
                ));
            }
        }
        names
    }

    fn describe_item(&self, item: Item, care: Cond) -> Vec<Inline> {
        let value =
            if item.text.is_empty() { text("empty") } else { code(self.store().show(item.text)) };
        [vec![value], self.describe_condition(item.when, care)].concat()
    }

    /// Nothing for what goes without saying where `care` holds.
    fn describe_condition(&self, when: Cond, care: Cond) -> Vec<Inline> {
        match self.store().logic.given(when, care) {
            Cond::TRUE => Vec::new(),
            when => vec![text(" when "), code(self.store().condition(when))],
        }
    }
}

/// The history of a builtin's keyword, a property, a generator expression, a module or a policy.
fn describe_word(document: &Document, word: Span) -> Option<Block> {
    let command = document.name_of(document.command_at(word.start)?);
    let name = document.text(word);
    if document.bytes()[..word.start as usize].ends_with(b"$<") {
        return Some(history(
            "Generator expression",
            knowledge::generator_expression(&name)?,
            None,
        ));
    }
    if let Some(module) = knowledge::module(&name).filter(|_| command == "include") {
        return Some(history("Module", module.since, module.deprecated));
    }
    let builtin = knowledge::command(&command)?;
    let keyword = || {
        Some((
            "Keyword",
            builtin.keywords.iter().find(|keyword| keyword.0 == name)?.1.max(builtin.since),
        ))
    };
    let policy =
        || Some(("Policy", knowledge::policy_version(name.strip_prefix("CMP")?.parse().ok()?)?));
    let property = || {
        Some(("Property", knowledge::properties().find(|property| property.name == name)?.since))
    };
    let (what, since) = keyword().or_else(policy).or_else(property)?;
    Some(history(what, since, None))
}

fn history(what: &str, since: Version, deprecated: Option<Version>) -> Block {
    let release = |version| match version {
        (0, 0) => "3.0 or earlier".into(),
        (major, minor) => format!("{major}.{minor}"),
    };
    let end = deprecated.map(|version| format!(" Deprecated since {}.", release(version)));
    Block::Paragraph(vec![text(format!(
        "{what} of CMake since {}.{}",
        release(since),
        end.unwrap_or_default()
    ))])
}
