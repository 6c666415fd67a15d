//! What can be written at the cursor.

use std::borrow::Cow;
use std::path::PathBuf;

use cmakelint_knowledge::{self as knowledge, PropertyScope};
use cmakelint_model::{FileKind, path};
use cmakelint_syntax::{Command, Keyword, Span};

use crate::words::word_at;
use crate::{Document, Kind, View};

/// More would cost the editor time, and the next letter asks again.
const MAX_ITEMS: usize = 200;

#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
}

#[derive(Debug)]
pub struct Completions {
    /// What has been typed of the word.
    pub replaces: Span,
    /// The likeliest first.
    pub items: Vec<Completion>,
}

/// Collects the names that fit what has been typed.
struct Matches<'a> {
    typed: &'a str,
    found: Vec<Match>,
}

struct Match {
    /// Whether only a later part of the name fits.
    is_inside: bool,
    /// Earlier groups of names are likelier.
    group: usize,
    item: Completion,
}

impl Matches<'_> {
    fn add<N: AsRef<str>>(&mut self, kind: Kind, names: impl IntoIterator<Item = N>) {
        let (group, typed) = (self.found.len(), self.typed.as_bytes());
        for name in names {
            let (label, name) = (name.as_ref(), name.as_ref().as_bytes());
            let fits_at = |&at: &usize| {
                let starts_part = at == 0 || b"_:".contains(&name[at - 1]);
                let part = name.get(at..at + typed.len());
                starts_part && part.is_some_and(|part| part.eq_ignore_ascii_case(typed))
            };
            // A name with a placeholder or an unknown part cannot be inserted as it stands.
            if let Some(at) =
                (0..name.len()).find(fits_at).filter(|_| !label.contains(['<', '$', '{']))
            {
                let item = Completion { label: label.into(), kind };
                self.found.push(Match { is_inside: at > 0, group, item });
            }
        }
    }

    fn best(mut self) -> Vec<Completion> {
        self.found.sort_by(|a, b| (&a.item.label, a.group).cmp(&(&b.item.label, b.group)));
        self.found.dedup_by(|a, b| a.item.label == b.item.label);
        self.found.sort_by_key(|found| (found.is_inside, found.group));
        self.found.into_iter().take(MAX_ITEMS).map(|found| found.item).collect()
    }
}

impl View<'_> {
    pub fn completions(&self, document: &Document, offset: u32) -> Completions {
        let replaces = Span { start: word_at(document.bytes(), offset).start, end: offset };
        let typed = document.text(replaces);
        let before = document.before(replaces.start);
        let mut matches = Matches { typed: &typed, found: Vec::new() };
        if document.opens_reference(replaces.start) {
            self.variables(document, &mut matches);
        } else if before.ends_with(b"$<") {
            matches.add(Kind::Keyword, knowledge::generator_expressions().map(|known| known.0));
        } else if !document.in_comment(offset) && !before.ends_with(b"{") {
            match document.argument_at(offset) {
                Some((command, index)) => {
                    self.arguments(document, command, index, replaces, &mut matches)
                }
                None => self.commands(document, &mut matches),
            }
        }
        Completions { replaces, items: matches.best() }
    }

    fn commands(&self, document: &Document, matches: &mut Matches) {
        let own =
            self.model.project.functions.iter().map(|function| self.store().show(function.name));
        let written =
            document.defined_names(Kind::Command).map(|name| name.to_ascii_lowercase().into());
        matches.add(Kind::Command, own.chain(written));
        let current = knowledge::commands().filter(|command| command.deprecated.is_none());
        matches.add(Kind::Command, current.map(|command| command.name));
        let current = knowledge::modules().filter(|module| module.deprecated.is_none());
        matches.add(Kind::Command, current.flat_map(|module| module.commands));
        // A file whose commands are in capitals stays that way.
        if matches.typed.contains(char::is_uppercase) && !matches.typed.contains(char::is_lowercase)
        {
            matches.found.iter_mut().for_each(|found| found.item.label.make_ascii_uppercase());
        }
    }

    fn variables(&self, document: &Document, matches: &mut Matches) {
        let project = &self.model.project;
        matches.add(Kind::Variable, document.defined_names(Kind::Variable));
        let names =
            project.assigned.keys().copied().chain(project.cache.iter().map(|entry| entry.name));
        matches.add(Kind::Variable, names.map(|name| self.store().show(name)));
        matches.add(Kind::Variable, knowledge::variables());
    }

    fn targets(&self, document: &Document, matches: &mut Matches) {
        let (store, project) = (self.store(), &self.model.project);
        let own = project.names.keys().map(|&name| store.show(name));
        matches.add(Kind::Target, own.chain(document.defined_names(Kind::Target)));
        let searches = project.searches.iter();
        let packages = searches.filter_map(|search| knowledge::package(store.str(search.package)));
        matches.add(Kind::Target, packages.flat_map(|package| package.targets));
    }

    fn packages(&self, matches: &mut Matches) {
        let searches = self.model.project.searches.iter();
        matches.add(Kind::Package, searches.map(|search| self.store().show(search.package)));
        matches.add(Kind::Package, knowledge::packages().map(|package| package.name));
    }

    fn modules(&self, document: &Document, matches: &mut Matches) {
        let name = |file: Document| {
            Some(file.path.file_name()?.to_str()?.strip_suffix(".cmake")?.to_owned())
        };
        matches.add(Kind::Module, self.documents().filter_map(name));
        matches.add(Kind::Module, knowledge::modules().map(|module| module.name));
        self.paths(document, "", matches);
    }

    fn arguments(
        &self,
        document: &Document,
        command: &Command,
        index: usize,
        typed: Span,
        matches: &mut Matches,
    ) {
        let callee = document.callee(command);
        let arguments = document.arguments(command);
        let start =
            document.tree().arguments(command).get(index).map_or(typed.start, |a| a.content.start);
        // What the argument has before the word.
        let lead = document.text(Span { start: start.min(typed.start), end: typed.start });
        if lead.ends_with('/') {
            return self.paths(document, &lead, matches);
        }
        if lead.ends_with(':') {
            return self.targets(document, matches);
        }
        if let Some(scope) = property_scope(&callee.name, &arguments[..index]) {
            let properties = knowledge::properties().filter(|property| property.scope == scope);
            return matches.add(Kind::Property, properties.map(|property| property.name));
        }
        match (callee.name.as_str(), index) {
            ("find_package" | "find_dependency", 0) => return self.packages(matches),
            ("include", 0) => return self.modules(document, matches),
            _ => {}
        }
        let callables = self.callables(&callee);
        let expected = document.use_of_argument(command, index).map(|usage| usage.kind);
        if index > 0 || expected.is_none() || command.keyword != Keyword::None {
            let builtin =
                knowledge::command(&callee.name).into_iter().flat_map(|builtin| builtin.keywords);
            matches.add(Kind::Keyword, builtin.map(|keyword| keyword.0));
            let own = callables.iter().flat_map(|own| self.keywords(own));
            matches.add(Kind::Keyword, own.map(|keyword| keyword.0));
        }
        match expected {
            Some(Kind::Command) => self.commands(document, matches),
            Some(Kind::Variable) => self.variables(document, matches),
            Some(_) => self.targets(document, matches),
            None => {
                if !callables.is_empty() {
                    self.targets(document, matches);
                }
                self.paths(document, "", matches);
            }
        }
    }

    /// The directory that the start of a path stands for.
    fn directory(&self, document: &Document, written: &str) -> Option<PathBuf> {
        let (store, here) = (self.store(), document.path.parent()?);
        let expanded = match written.strip_prefix("${").and_then(|rest| rest.split_once('}')) {
            Some(("CMAKE_CURRENT_SOURCE_DIR" | "CMAKE_CURRENT_LIST_DIR", rest)) => {
                format!(".{rest}")
            }
            Some((variable, rest)) => {
                let name = store.existing(variable);
                let accesses =
                    self.reads().chain(self.writes()).filter(|access| Some(access.name) == name);
                let mut values =
                    accesses.flat_map(|access| access.value.items()).map(|item| item.text);
                let top = self.model.project.directories.first().map(|top| top.source);
                let value = values.next().or(top.filter(|_| variable.ends_with("_SOURCE_DIR")))?;
                format!("{}{rest}", store.str(value))
            }
            None => written.into(),
        };
        let scope = &self.model.scope;
        scope.real_path(&path::absolute(&expanded, &scope.model_path(here)))
    }

    /// The entries of the directory that is written before the cursor.
    fn paths(&self, document: &Document, written: &str, matches: &mut Matches) {
        let Some(directory) = self.directory(document, written) else { return };
        let entries = self.disk.list(&directory);
        for (wanted, kind) in [(FileKind::Directory, Kind::Directory), (FileKind::File, Kind::File)]
        {
            let shown =
                entries.iter().filter(|(name, found)| *found == wanted && !name.starts_with('.'));
            matches.add(kind, shown.map(|entry| &entry.0));
        }
    }
}

/// Whose property is named after these arguments, if one is.
fn property_scope(command: &str, before: &[Cow<str>]) -> Option<PropertyScope> {
    let pairs = before.iter().position(|word| word == "PROPERTIES").map(|at| before.len() - at - 1);
    let starts_pair = pairs.is_some_and(|values| values % 2 == 0);
    let scope = |word: &Cow<str>| match &**word {
        "GLOBAL" => Some(PropertyScope::Global),
        "DIRECTORY" => Some(PropertyScope::Directory),
        "TARGET" => Some(PropertyScope::Target),
        "SOURCE" => Some(PropertyScope::Source),
        "INSTALL" => Some(PropertyScope::Install),
        "TEST" => Some(PropertyScope::Test),
        "CACHE" => Some(PropertyScope::Cache),
        _ => None,
    };
    match (command, before.len()) {
        ("get_target_property", 2) => Some(PropertyScope::Target),
        ("get_source_file_property", 2) => Some(PropertyScope::Source),
        ("get_directory_property", 1) => Some(PropertyScope::Directory),
        ("set_source_files_properties", _) if starts_pair => Some(PropertyScope::Source),
        ("set_directory_properties", _) if starts_pair => Some(PropertyScope::Directory),
        ("set_tests_properties", _) if starts_pair => Some(PropertyScope::Test),
        _ if starts_pair => Some(PropertyScope::Target),
        _ if before.last()? == "PROPERTY" => before.iter().find_map(scope),
        _ => None,
    }
}
