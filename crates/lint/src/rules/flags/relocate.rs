//! The fix that moves a flag from the options to the command that is made for it.

use std::ops::Range;

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_model::{Arity, Function, Store, Target};
use cmakelint_syntax::Quoting;
use cmakelint_syntax::genex::{self, Node};

use super::flag::{Owner, Written};
use super::sources::compiles;
use crate::Context;
use crate::rules::project::code::{self, SCOPES};

/// Where a kind of flag belongs.
pub struct Home<'a> {
    /// What the flag starts with, which the new command does not want.
    pub option: &'a str,
    pub target_command: &'a str,
    /// What goes between the target and the scope.
    pub modifier: &'a str,
    /// The command for a whole directory, up to the value.
    pub directory_command: Option<&'a str>,
    /// One of these is part of a wrapper's keyword for it.
    pub keywords: &'a [&'a str],
    /// What to put around the value.
    pub around: (&'a str, &'a str),
    /// How safe the move is if the flag then reaches what it reached before.
    pub safety: Safety,
}

/// A flag as it stands in a command.
struct Cut<'a> {
    command: CommandEditor<'a>,
    arguments: Range<usize>,
    /// What else the argument holds, if anything.
    rest: Option<String>,
    /// The argument for the new command.
    value: String,
}

pub fn relocate(cx: &Context, written: &Written, home: &Home) -> Option<Fix> {
    let command = code::editable(cx, written.step.site)?;
    let cut = Cut::new(command, command.argument_at(written.step.site.span)?, written, home)?;
    let (edits, same_reach) = match &*command.name() {
        "target_compile_options" | "target_link_options" => {
            within_target_command(cx, &cut, written, home)?
        }
        "add_compile_options" | "add_link_options" | "add_definitions" => {
            (for_directory(&cut, home)?, reaches_whole_directory(cx, written))
        }
        "set" | "string" if written.uses.iter().all(|flag| flag.holder.is_variable()) => {
            (for_directory(&cut, home)?, false)
        }
        "set_target_properties" | "set_property" => (for_property(cx, &cut, written, home)?, true),
        "set_source_files_properties" => (for_source(&cut, written, home)?, true),
        _ => to_keyword(cx, &cut, home).or_else(|| after_call(cx, &cut, written, home))?,
    };
    let safety = if same_reach { home.safety } else { Safety::Unsafe };
    Some(Fix { title: format!("Move `{}` out of the options", cut.value), safety, edits })
}

impl<'a> Cut<'a> {
    fn new(
        command: CommandEditor<'a>,
        index: usize,
        written: &Written,
        home: &Home,
    ) -> Option<Self> {
        let in_expression =
            command.words().take(index).fold(0, |depth, word| genex::depth_after(&word, depth)) > 0;
        let content = command.word(index);
        let quoting = command.arguments()[index].quoting;
        if in_expression
            || quoting == Quoting::Bracket
            || content.contains(char::REPLACEMENT_CHARACTER)
        {
            return None;
        }
        let quote = if quoting == Quoting::Quoted { "\"" } else { "" };
        let (head, inner, tail) = unwrap_expressions(&content)?;
        let (left, right) = home.around;
        if inner == home.option {
            let operand = std::str::from_utf8(command.written(index + 1)).ok()?;
            let value = format!("{left}{operand}{right}");
            return head.is_empty().then_some(Self {
                command,
                arguments: index..index + 2,
                rest: None,
                value,
            });
        }
        let shell = if inner.starts_with("SHELL:") { "SHELL:" } else { "" };
        let inner = &inner[shell.len()..];
        let split = !shell.is_empty() || written.uses[0].holder.is_string();
        if split && inner.contains(['\\', '"', '\'']) {
            return None;
        }
        let word = find_word(
            inner,
            &written.needle,
            home.option,
            if split { &[' ', ';'] } else { &[';'] },
        )?;
        let operand = inner[word.clone()]
            .strip_prefix(home.option)
            .unwrap_or(&inner[word.clone()])
            .trim_start();
        let rest = match (&inner[..word.start], &inner[word.end..]) {
            ("", after) => after.get(1..).unwrap_or_default().to_owned(),
            (before, after) => [&before[..before.len() - 1], after].concat(),
        };
        let needs_quotes = !head.is_empty() || operand.contains([' ', '$', '(', '#']);
        let value_quote = if needs_quotes { quote } else { "" };
        Some(Self {
            command,
            arguments: index..index + 1,
            rest: (!rest.trim().is_empty())
                .then(|| format!("{quote}{head}{shell}{rest}{tail}{quote}")),
            value: format!("{value_quote}{head}{left}{operand}{right}{tail}{value_quote}"),
        })
    }

    /// Whether it is all that stands between its neighbours, which `is_bound` picks.
    fn is_alone(&self, is_bound: impl Fn(&str) -> bool) -> bool {
        let Range { start, end } = self.arguments;
        self.rest.is_none()
            && start > 0
            && is_bound(&self.command.word(start - 1))
            && (end == self.command.arguments().len() || is_bound(&self.command.word(end)))
    }

    /// Takes it out, with this many of the arguments before it.
    fn removal(&self, before: usize) -> Edit {
        match &self.rest {
            Some(rest) => self.command.replace_argument(self.arguments.start, rest),
            None => {
                self.command.remove_arguments(self.arguments.start - before..self.arguments.end)
            }
        }
    }

    /// Takes it out and adds `code` after the command, or instead of one that is then `empty`.
    fn exchange(&self, empty: bool, before: usize, code: String) -> Vec<Edit> {
        if empty {
            vec![self.command.replace(code)]
        } else {
            vec![self.removal(before), self.command.insert_after(code)]
        }
    }
}

/// The conditions around a text, and the text. `None` if it is within any other expression.
fn unwrap_expressions(content: &str) -> Option<(&str, &str, &str)> {
    let (mut inner, mut depth) = (content, 0);
    while let [Node::Expression(expression)] = &genex::parse(inner)[..]
        && expression.literal_name().is_none_or(|name| name.ends_with("_INTERFACE"))
    {
        (inner, depth) = (expression.content, depth + 1);
    }
    let end = content.len() - depth;
    let balanced = genex::depth_after(inner, 0) == 0 && !inner.starts_with("$<");
    balanced.then(|| (&content[..end - inner.len()], inner, &content[end..]))
}

/// The word that holds `needle`, with the next one if it is just the option.
fn find_word(text: &str, needle: &str, option: &str, separators: &[char]) -> Option<Range<usize>> {
    let end_from =
        |start: usize| text[start..].find(separators).map_or(text.len(), |length| start + length);
    let mut starts = std::iter::once(0).chain(text.match_indices(separators).map(|(at, _)| at + 1));
    let start = starts.find(|&start| {
        text[start..].starts_with(needle)
            && (needle == option || end_from(start) == start + needle.len())
    })?;
    let end = end_from(start);
    let end = if &text[start..end] == option && end < text.len() { end_from(end + 1) } else { end };
    (genex::depth_after(&text[..start], 0) == 0).then_some(start..end)
}

/// The new command for one target, which is named as `name`.
fn target_code(
    cx: &Context,
    name: &str,
    scope: &str,
    cut: &Cut,
    written: &Written,
    home: &Home,
) -> String {
    let mut targets = written.uses.iter().filter_map(|flag| flag.holder.target());
    let plain = home.target_command == "target_link_libraries"
        && targets.any(|target| !code::plain_links(cx, target).is_empty());
    let words = [name, home.modifier, if plain { "" } else { scope }, &cut.value];
    let words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).collect();
    format!("{}({})", home.target_command, words.join(" "))
}

fn within_target_command(
    cx: &Context,
    cut: &Cut,
    written: &Written,
    home: &Home,
) -> Option<(Vec<Edit>, bool)> {
    let command = cut.command;
    let is_scope = |word: &str| SCOPES.contains(&word);
    let scope = command.words().take(cut.arguments.start).rfind(|word| is_scope(word));
    let scope = scope.or_else(|| {
        (cut.arguments.start > 1).then(|| command.word(1)).filter(|it| it.starts_with("${"))
    })?;
    let name = std::str::from_utf8(command.written(0)).ok()?;
    let code = target_code(cx, name, &scope, cut, written, home);
    let alone = cut.is_alone(is_scope);
    let empty = alone && command.words().filter(|word| is_scope(word)).count() == 1;
    Some((cut.exchange(empty, usize::from(alone), code), true))
}

fn for_directory(cut: &Cut, home: &Home) -> Option<Vec<Edit>> {
    let command = cut.command;
    let count = command.arguments().len();
    let empty = match &*command.name() {
        "set" if count > 2 => return None,
        "set" => {
            cut.rest.as_deref().is_none_or(|rest| rest == format!("\"${{{}}}\"", command.word(0)))
        }
        "string" => cut.rest.is_none() && count == 3,
        _ => cut.rest.is_none() && cut.arguments.len() == count,
    };
    Some(cut.exchange(empty, 0, format!("{}{})", home.directory_command?, cut.value)))
}

/// Directory-wide definitions also reach the targets that were made before them.
fn reaches_whole_directory(cx: &Context, written: &Written) -> bool {
    let holders: Vec<&Target> =
        written.uses.iter().filter_map(|flag| flag.holder.target()).collect();
    let directory = code::directory_of(cx, written.step.site, written.step.call);
    let mut neighbours =
        cx.project.targets.iter().filter(|it| it.directory == directory && compiles(it));
    neighbours.all(|target| holders.iter().any(|holder| std::ptr::eq(*holder, target)))
}

fn for_property(cx: &Context, cut: &Cut, written: &Written, home: &Home) -> Option<Vec<Edit>> {
    let (command, holder) = (cut.command, written.uses[0].holder);
    let key = command.position(holder.name)?;
    let first = usize::from(command.is("set_property"));
    let ends_names =
        |word: &str| matches!(word, "PROPERTIES" | "PROPERTY" | "APPEND" | "APPEND_STRING");
    let names = first..command.words().position(|word| ends_names(&word))?;
    if first == 1 && command.word(0) != "TARGET"
        || names.len() != 1
        || holder.target()?.is_imported()
    {
        return None;
    }
    let name = std::str::from_utf8(command.written(first)).ok()?;
    let scope = if holder.is_interface() { "INTERFACE" } else { "PRIVATE" };
    let code = target_code(cx, name, scope, cut, written, home);
    let is_last = cut.arguments.end == command.arguments().len();
    let whole_value =
        cut.rest.is_none() && cut.arguments.start == key + 1 && (is_last || first == 0);
    let empty = whole_value && is_last && ends_names(&command.word(key - 1));
    Some(cut.exchange(empty, usize::from(whole_value), code))
}

/// Renames a source property that holds nothing else, unless the new one may be set too.
fn for_source(cut: &Cut, written: &Written, home: &Home) -> Option<Vec<Edit>> {
    let (command, value) = (cut.command, cut.arguments.start);
    let property = home.target_command.strip_prefix("target_")?.to_ascii_uppercase();
    let is_whole =
        cut.rest.is_none() && command.word(value.checked_sub(1)?) == written.uses[0].holder.name;
    let is_taken = command.file.commands().any(|it| it.position(&property).is_some());
    (is_whole && !is_taken && home.modifier.is_empty()).then(|| {
        vec![
            command.replace_argument(value - 1, property),
            command.replace_argument(value, &cut.value),
        ]
    })
}

/// Moves it to the keyword that the called wrapper has for such things.
fn to_keyword(cx: &Context, cut: &Cut, home: &Home) -> Option<(Vec<Edit>, bool)> {
    let (store, command) = (cx.store, cut.command);
    let function = code::called(cx, command)?;
    let is_keyword = |word: &str| code::has_keyword(store, function, word);
    let old = command.words().take(cut.arguments.start).rfind(|word| is_keyword(word))?;
    let scope_in = |keyword: &str| SCOPES.iter().position(|scope| keyword.contains(scope));
    let lists = function
        .keywords
        .iter()
        .filter(|known| known.1 == Arity::Many)
        .map(|known| store.str(known.0));
    let new = lists
        .filter(|new| *new != old && !new.contains("LIBRARY_") && scope_in(new) == scope_in(&old))
        .find(|new| home.keywords.iter().any(|part| new.contains(part)))?;
    let alone = cut.is_alone(is_keyword);
    let count = command.arguments().len();
    let edits = match command.position(new) {
        Some(keyword) => {
            let end = (keyword + 1..count).find(|&index| is_keyword(&command.word(index)));
            vec![
                cut.removal(usize::from(alone)),
                command.insert_arguments(end.unwrap_or(count), &cut.value),
            ]
        }
        None if alone && cut.arguments.len() == 1 => vec![
            command.replace_argument(cut.arguments.start - 1, new),
            command.replace_argument(cut.arguments.start, &cut.value),
        ],
        None => {
            let keyword = (0..cut.arguments.start).rfind(|&index| command.word(index) == old)?;
            vec![command.insert_arguments(keyword, format!("{new} {}", cut.value)), cut.removal(0)]
        }
    };
    let scope = scope_for(store, function, &old);
    Some((edits, scope.is_some() && scope == scope_for(store, function, new)))
}

/// The scope under which a wrapper passes a keyword's values straight to a target command.
fn scope_for(store: &Store, function: &Function, keyword: &str) -> Option<String> {
    let reference = format!("_{keyword}}}");
    let mut uses = code::body(store, function).filter_map(|command| {
        let index = command
            .words()
            .position(|word| word.starts_with("${") && word.ends_with(&reference))?;
        let scope = command.words().take(index).rfind(|word| SCOPES.contains(&&**word));
        Some(scope.filter(|_| command.name().starts_with("target_")).map(String::from))
    });
    uses.next()?.filter(|_| uses.next().is_none())
}

/// Adds the builtin command after the project's command that stores the flag in one target.
fn after_call(
    cx: &Context,
    cut: &Cut,
    written: &Written,
    home: &Home,
) -> Option<(Vec<Edit>, bool)> {
    let store = cx.store;
    let first = written.uses[0];
    let Owner::Target(target, name) = first.holder.owner else { return None };
    if !written
        .uses
        .iter()
        .all(|flag| flag.holder.target().is_some_and(|other| other.name == target.name))
    {
        return None;
    }
    let call = code::outermost_call(cx, store.last_step(first.origin)?)?;
    let is_same = call.file.path == cut.command.file.path && call.index == cut.command.index;
    let runs = code::runs_where(cx, call)?;
    let reaches = store.logic.any(written.uses.iter().map(|flag| flag.when));
    let narrowed = cx.possible(store.logic.all([runs, target.when, !reaches]));
    let is_sole_value =
        cut.command.is("set") && cut.command.arguments().len() == 1 + cut.arguments.len();
    if code::is_repeated(call)
        || !is_same && (narrowed || is_sole_value || cut.value.contains("${"))
    {
        return None;
    }
    let has = |interface| written.uses.iter().any(|flag| flag.holder.is_interface() == interface);
    let scope = match (has(false), has(true)) {
        (true, true) => "PUBLIC",
        (true, false) => "PRIVATE",
        _ => "INTERFACE",
    };
    let mut code = target_code(cx, code::literal(name)?, scope, cut, written, home);
    let exists = cx.project.has_target(store, target.name);
    if cx.possible(store.and(runs, !exists)) {
        code = format!("if(TARGET {name})\n  {code}\nendif()");
    }
    let function = code::called(cx, call);
    let is_keyword = |word: &str| function.is_some_and(|it| code::has_keyword(store, it, word));
    let is_all_appended = cut.command.is("list")
        && cut.rest.is_none()
        && cut.command.arguments().len() == 2 + cut.arguments.len();
    let removal = if is_all_appended {
        cut.command.remove()
    } else {
        cut.removal(usize::from(is_same && cut.is_alone(is_keyword)))
    };
    let same_reach = is_same && !narrowed && first.wrapping.conditional == cut.value.contains("$<");
    Some((vec![removal, call.insert_after(code)], same_reach))
}
