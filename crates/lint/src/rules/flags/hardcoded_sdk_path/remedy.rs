//! The edits that let the user say where a toolkit is.

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_model::{CacheEntry, Site, Store};
use cmakelint_syntax::{Dialect, Span};

use super::{is_users_choice, names_a_place, toolkit};
use crate::Context;
use crate::rules::shared::code;

/// The root where it is written, with any version that follows it.
fn root_span(store: &Store, site: Site, root: &str) -> Option<Span> {
    let text = std::str::from_utf8(&store.file(site.file).source.bytes[site.span.range()]).ok()?;
    let start = text.find(root)?;
    let rest = &text[start + root.len()..];
    let mut rest =
        rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-._".contains(c));
    if text[..text.len() - rest.len()].ends_with('-') && rest.starts_with("${") {
        rest = rest.split_once('}')?.1;
    }
    let end = text.len() - rest.len();
    let offset = site.span.start as usize;
    (!text[end..].starts_with('$')).then(|| Span::new(offset + start, offset + end))
}

pub fn fix(cx: &Context, site: Site, root: &str) -> Option<Fix> {
    let (store, (name, usual)) = (cx.store, toolkit(root));
    let (command, span) = (CommandEditor::at(store, site)?, root_span(store, site, root)?);
    let cache = format!("CACHE PATH \"Where {name} is installed\"");
    let (safety, edits) = if store.file(site.file).dialect == Dialect::Template {
        code::assignment(cx, usual)?;
        (Safety::Unsafe, vec![command.file.replace(span, format!("@{usual}@"))])
    } else if let Some(edit) = behind_the_users(command) {
        (Safety::Unsafe, vec![edit])
    } else if command.argument_at(span) == Some(1) && is_assignment(cx, command, root) {
        as_default(cx, command, &cache)?
    } else {
        let written = span.text(command.file.source);
        let has_it = |it: &&CacheEntry| {
            !it.forced && matches!(it.default.items(), [only] if store.str(only.text) == written)
        };
        let declared = cx.project.cache.iter().find(has_it).map(|entry| store.str(entry.name));
        let declaration = || command.insert_before(format!("set({usual} {written} {cache})"));
        let reference = command.file.replace(span, format!("${{{}}}", declared.unwrap_or(usual)));
        (
            Safety::Unsafe,
            declared.is_none().then(declaration).into_iter().chain([reference]).collect(),
        )
    };
    Some(Fix { title: format!("Let the user say where {name} is"), safety, edits })
}

/// Has a command that puts one path in front of a list put it at the end.
fn behind_the_users(command: CommandEditor) -> Option<Edit> {
    let words: Vec<_> = command.words().collect();
    let words: Vec<&str> = words.iter().map(|word| &**word).collect();
    let (list, path) = match (&*command.name(), &words[..]) {
        ("list", ["PREPEND", ..]) => return Some(command.replace_argument(0, "APPEND")),
        ("list", ["INSERT", _, "0", _]) => (1, 3),
        ("set", [list, _, old]) if *old == format!("${{{list}}}") => (0, 1),
        _ => return None,
    };
    Some(command.replace(
        [b"list(APPEND ", command.written(list), b" ", command.written(path), b")"].concat(),
    ))
}

/// Whether a command gives the path to a variable that users would set.
fn is_assignment(cx: &Context, command: CommandEditor, root: &str) -> bool {
    let (variable, path) = (command.word(0), command.word(1));
    let is_for_root =
        || path == root && names_a_place(&variable) && !variable.contains(char::is_lowercase);
    path.starts_with(root)
        && code::literal(&variable).is_some()
        && (is_users_choice(cx, &variable) || variable.ends_with("_ROOT") || is_for_root())
}

/// Has such a command give the path only if the user gives none.
fn as_default(cx: &Context, command: CommandEditor, cache: &str) -> Option<(Safety, Vec<Edit>)> {
    let variable = command.word(0);
    let is_declared =
        cx.project.cache.iter().any(|it| !it.forced && cx.store.str(it.name) == variable);
    if command.words().skip(2).any(|word| word.contains(&*variable)) {
        return None;
    }
    let edit = if variable.starts_with("CMAKE_") || !command.is("set") || is_declared {
        let guard = command.wrap_in_if(command, format!("NOT {variable}"));
        return Some((Safety::Unsafe, vec![guard]));
    } else if let Some(force) = command.position("FORCE") {
        command.remove_arguments(force..force + 1)
    } else if let Some(kind) = command.position("INTERNAL") {
        command.replace_argument(kind, "PATH")
    } else {
        (command.arguments().len() == 2).then(|| command.append_arguments(cache))?
    };
    Some((Safety::Safe, vec![edit]))
}
