//! The way from what the evaluator found back to the project's commands.

use std::path::Path;

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::snippets::is_name;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge::{Module, module};
use cmakelint_model::{
    CallId, Cond, DirectoryId, Function, Origin, Reached, Site, Step, Store, Target, Text, path,
};
use cmakelint_syntax::{Keyword, Span};

use crate::Context;

pub const SCOPES: [&str; 3] = ["PRIVATE", "PUBLIC", "INTERFACE"];

/// Each command of one of these names that ran.
pub fn reached<'a>(
    cx: &Context<'a>,
    names: &[&str],
) -> impl Iterator<Item = (&'a Reached, CommandEditor<'a>)> + use<'a> {
    let store = cx.store;
    let names: Vec<Text> = names.iter().filter_map(|name| store.existing(name)).collect();
    let reached = if names.is_empty() { &[] } else { &cx.project.reached[..] };
    let named = reached.iter().filter(move |reached| names.contains(&reached.name));
    named.filter_map(move |reached| Some((reached, CommandEditor::at(store, reached.site)?)))
}

/// Where a command first ran.
pub fn runs_where(cx: &Context, command: CommandEditor) -> Option<Cond> {
    let is_it = |it: &&Reached| {
        it.site.span == command.syntax().span
            && cx.store.file(it.site.file).path == command.file.path
    };
    cx.project.reached.iter().find(is_it).map(|reached| reached.when)
}

/// The command that last handled a text.
pub fn storing(store: &Store, origin: Origin) -> Option<CommandEditor<'_>> {
    CommandEditor::at(store, store.last_step(origin)?.site)
}

/// A step's site, then the calls of functions and macros that led to it.
fn sites(store: &Store, step: Step) -> impl Iterator<Item = Site> {
    std::iter::once(step.site).chain(store.wrappers(step.call).map(|call| call.site))
}

/// The innermost place on the way to a step that is in the project's own files.
pub fn own_site(cx: &Context, step: Step) -> Option<Site> {
    sites(cx.store, step).find(|&site| !cx.is_vendored(site))
}

/// The place outside any function or macro that led to a step.
pub fn outermost_site(cx: &Context, step: Step) -> Option<Site> {
    sites(cx.store, step).last()
}

/// Where a name is written, or else the project's call that has it computed.
pub fn named_at(cx: &Context, origin: Origin, name: &str) -> Option<Site> {
    let written = cx.written(origin, name).map(|step| step.site);
    let call = || {
        let sites = sites(cx.store, cx.store.last_step(origin)?);
        sites.min_by_key(|&site| {
            (
                cx.is_vendored(site),
                CommandEditor::at(cx.store, site).is_some_and(CommandEditor::is_in_wrapper),
            )
        })
    };
    written.filter(|&site| cx.store.site_text(site).contains(name)).or_else(call)
}

pub fn outermost_call<'a>(cx: &Context<'a>, step: Step) -> Option<CommandEditor<'a>> {
    CommandEditor::at(cx.store, outermost_site(cx, step)?)
}

/// The directory that was being configured when a site ran.
pub fn directory_of(cx: &Context, site: Site, call: CallId) -> DirectoryId {
    let store = cx.store;
    let stack = store.stack(call);
    // A function runs in its caller's directory, wherever it is written.
    let outer = stack.iter().position(|call| store.str(call.name) == "add_subdirectory");
    let entered = outer
        .and_then(|outer| outer.checked_sub(1).map_or(Some(site), |inner| Some(stack[inner].site)));
    let source = entered.map(|site| path::parent(store.str(store.file(site.file).model_path)));
    let index = source.and_then(|source| {
        cx.project.directories.iter().position(|it| store.str(it.source) == source)
    });
    DirectoryId(index.unwrap_or_default() as u32)
}

/// A cause that all reports about one command share.
pub fn command_key(store: &Store, site: Site) -> String {
    format!("{:?} {:?}", site.file, store.command_at(site).map(|(command, _)| command.span))
}

/// Whether a command stands in a loop, a function or a macro.
pub fn is_repeated(command: CommandEditor) -> bool {
    let repeats = |keyword| {
        matches!(keyword, Keyword::Foreach | Keyword::While | Keyword::Function | Keyword::Macro)
    };
    command.enclosing().any(|block| repeats(block.syntax().keyword))
}

/// The `if` and `elseif` commands that decide whether a command runs.
pub fn guards(command: CommandEditor<'_>) -> impl Iterator<Item = CommandEditor<'_>> {
    let (file, commands) = (command.file, &command.file.tree.commands);
    command
        .enclosing()
        .filter(|it| it.syntax().keyword == Keyword::If || it.syntax().keyword.is_branch())
        .flat_map(move |branch| {
            let parent = branch.syntax().parent;
            let opener = (0..=branch.index)
                .rfind(|&it| commands[it].keyword == Keyword::If && commands[it].parent == parent);
            let branches = opener.into_iter().flat_map(move |opener| file.tree.branches(opener));
            branches.take_while(move |&it| it <= branch.index).map(move |it| file.command(it))
        })
}

pub fn body<'a>(
    store: &'a Store,
    function: &Function,
) -> impl Iterator<Item = CommandEditor<'a>> + use<'a> {
    storing(store, function.origin).into_iter().flat_map(CommandEditor::inside)
}

/// The function or macro that a command calls.
pub fn called<'a>(cx: &Context<'a>, command: CommandEditor) -> Option<&'a Function> {
    let name = cx.store.existing(&command.name())?;
    cx.project.functions.iter().rfind(|function| function.name == name)
}

pub fn has_keyword(store: &Store, function: &Function, word: &str) -> bool {
    function.keywords.iter().any(|known| store.str(known.0) == word)
}

/// Whether it is a `target_link_libraries` without a keyword.
pub fn is_plain_link(command: CommandEditor) -> bool {
    let second = command.word(1);
    let has_keyword = SCOPES.contains(&&*second) || second.starts_with("LINK_");
    let may_hold_one = second.starts_with("${")
        && command.arguments().len() > 2
        && ["SCOPE", "VISIB", "TYPE", "KEYWORD"]
            .iter()
            .any(|it| second.to_ascii_uppercase().contains(it));
    command.is("target_link_libraries") && !has_keyword && !may_hold_one
}

/// The sites in the calls that link libraries to a target without a keyword.
pub fn plain_links(cx: &Context, target: &Target) -> Vec<Site> {
    let store = cx.store;
    let steps = target
        .property(store, "LINK_LIBRARIES")
        .iter()
        .filter_map(|item| store.last_step(item.origin));
    steps
        .map(|step| step.site)
        .filter(|&site| CommandEditor::at(store, site).is_some_and(is_plain_link))
        .collect()
}

/// The text, if it can be written into a command as it is.
pub fn literal(text: &str) -> Option<&str> {
    (is_name(text) || text.contains(':') && text.split("::").all(is_name)).then_some(text)
}

/// The name in a word such as `${name}`, or else the word.
pub fn unreferenced(word: &str) -> &str {
    word.strip_prefix("${").and_then(|it| it.strip_suffix('}')).unwrap_or(word)
}

/// The names of the generator expressions in a text, where they are written out.
pub fn expression_names(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).filter_map(|rest| {
        let rest = rest.strip_prefix('<')?;
        let name = &rest[..rest.find([':', '>'])?];
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        is_name.then_some(name)
    })
}

pub fn is_find_module(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"Find"))
}

/// Where `word` is written within a site.
pub fn narrow(store: &Store, site: Site, word: &str) -> Option<Site> {
    let source = &store.file(site.file).source.bytes[site.span.range()];
    let start = site.span.start as usize + memchr::memmem::find(source, word.as_bytes())?;
    Some(Site { span: Span::new(start, start + word.len()), ..site })
}

/// The fix that writes `right` for `wrong` within a site.
pub fn respell(cx: &Context, site: Site, wrong: &str, right: &str, safety: Safety) -> Option<Fix> {
    let edit =
        CommandEditor::at(cx.store, site)?.file.replace(narrow(cx.store, site, wrong)?.span, right);
    Some(Fix { title: format!("Write `{right}`"), safety, edits: vec![edit] })
}

/// Whether a text is the default of a cache entry, which the user can change.
pub fn is_cache_default(store: &Store, origin: Origin, needle: &str) -> bool {
    let mut commands = store
        .trail(origin, needle)
        .into_iter()
        .filter_map(|step| CommandEditor::at(store, step.site));
    commands.any(|it| {
        let is_forced = || it.words().any(|word| word == "FORCE" || word == "INTERNAL");
        it.is("option") || it.is("set") && it.position("CACHE").is_some() && !is_forced()
    })
}

/// The first command that gives a variable a value, under any setting.
pub fn assignment(cx: &Context, name: &str) -> Option<Origin> {
    let origin = *cx.project.assigned.get(&cx.store.existing(name)?)?;
    (origin != Origin::NONE).then_some(origin)
}

/// The module of CMake's that an `include` or a `find_package` loads.
pub fn standard_module(cx: &Context, command: CommandEditor) -> Option<&'static Module> {
    let name = match &*command.name() {
        "include" => command.word(0).into_owned(),
        "find_package" if command.words().all(|word| word != "CONFIG" && word != "NO_MODULE") => {
            format!("Find{}", command.word(0))
        }
        _ => return None,
    };
    let is_own = || {
        cx.store.files().any(|(_, file)| file.path.file_stem().is_some_and(|stem| *stem == *name))
    };
    module(&name).filter(|_| !is_own())
}
