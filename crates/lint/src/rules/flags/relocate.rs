//! The fix that moves a flag from the options to the command that is made for it.

use std::borrow::Cow;

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_model::{Arity, Function, Reached, Site, Store, Target};
use rustc_hash::FxHashSet;

use super::cut::Cut;
use super::flag::{Holder, Owner};
use super::written::Written;
use crate::Context;
use crate::rules::shared::code::{self, SCOPES};

/// How many places of one command get a fix at a time, since each fix reads the whole command.
/// Fixing repeats until none is left.
const MAX_FIXES: usize = 500;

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

impl Home<'_> {
    fn is_for_libraries(&self) -> bool {
        self.target_command == "target_link_libraries"
    }

    /// The property that the command fills.
    fn property(&self) -> String {
        self.target_command.trim_start_matches("target_").to_ascii_uppercase()
    }
}

/// The edits of a move, and whether the flag then reaches what it reached before.
type Move = (Vec<Edit>, bool);

/// For each place its fix. Flags in a row move together and in their order, by the first one's.
pub fn relocate_all<'a>(
    cx: &Context<'a>,
    places: &[Written<'a>],
    home: impl Fn(&[Written<'a>]) -> Home<'a>,
) -> Vec<Option<Fix>> {
    let spelling = |written: &Written<'a>| {
        let Home { option, around, .. } = home(std::slice::from_ref(written));
        (option, around)
    };
    let runs = places.chunk_by(|a, b| is_next(cx.store, a, b) && spelling(a) == spelling(b));
    let fixes = runs.flat_map(|run| {
        std::iter::once(relocate(cx, run, &home(run))).chain(run[1..].iter().map(|_| None))
    });
    fixes.collect()
}

/// Whether two flags share an argument, or are whole ones in a row that no comment can set apart.
fn is_next(store: &Store, first: &Written, second: &Written) -> bool {
    /// How far the rest of a line is searched for a comment.
    const MAX_LINE: usize = 200;
    let [one, other] = [first, second].map(|written| written.step.site);
    let is_whole =
        |it: &Written| it.needle.len() > 2 && store.site_text(it.step.site) == *it.needle;
    if one.file != other.file || one == other || !is_whole(first) || !is_whole(second) {
        return one == other;
    }
    let rest = &store.file(one.file).source.bytes[one.span.end as usize..];
    let (between, after) = rest.split_at((other.span.start - one.span.end) as usize);
    let mut line = after.iter().take(MAX_LINE).take_while(|&&byte| byte != b'\n');
    between.trim_ascii().is_empty() && line.all(|&byte| byte != b'#')
}

/// Moves flags that are written in one argument, or in a run of them.
pub fn relocate(cx: &Context, flags: &[Written], home: &Home) -> Option<Fix> {
    let written = flags.first().filter(|it| it.rank < MAX_FIXES)?;
    let command = CommandEditor::at(cx.store, written.step.site)?;
    let arguments = flags.chunk_by(|a, b| a.step.site == b.step.site);
    let mut cuts = arguments.map(|flags| Cut::new(command, flags, home.option, home.around));
    let first = cuts.next()??;
    let cut = cuts.try_fold(first, |run, next| run.join(next?))?;
    let is_global = written.uses.iter().all(|flag| flag.holder.is_variable());
    let (edits, same_reach) = match &*command.name() {
        "target_compile_options" | "target_link_options" => {
            within_target_command(cx, &cut, written, home)?
        }
        "add_compile_options" | "add_link_options" | "add_definitions" => {
            (for_directory(&cut, home, "")?, reaches_whole_directory(cx, written))
        }
        _ if is_global => (for_variable(cx, &cut, written, home)?, false),
        "set_target_properties" | "set_source_files_properties" | "set_property" => {
            for_property(cx, &cut, written, home).or_else(|| after_call(cx, &cut, written, home))?
        }
        _ => to_keyword(cx, &cut, home)
            .or_else(|| after_call(cx, &cut, written, home))
            .or_else(|| to_own_list(cx, &cut, written, home))?,
    };
    if written.uses.iter().any(|flag| is_copied_alone(cx, flag.holder, home)) {
        return None;
    }
    let safety = if same_reach { home.safety } else { Safety::Unsafe };
    Some(Fix { title: format!("Move `{}` out of the options", cut.value()), safety, edits })
}

/// The properties that the project reads back.
struct Read(FxHashSet<String>);

/// Whether the project copies an imported target's options, as into a config that it writes, but
/// not the property that the flag would move to.
fn is_copied_alone(cx: &Context, holder: Holder, home: &Home) -> bool {
    if !holder.target().is_some_and(Target::is_imported) {
        return false;
    }
    let read = cx.shared(|| {
        let readers = code::reached(cx, &["get_property", "get_target_property"]);
        Read(readers.flat_map(|(_, command)| command.words().map(String::from)).collect())
    });
    read.0.contains(holder.name) && !read.0.contains(&format!("INTERFACE_{}", home.property()))
}

/// The new command for one target, which is named as `name`.
fn target_code(
    cx: &Context,
    [name, scope, value]: [&str; 3],
    written: &Written,
    home: &Home,
) -> String {
    let mut targets = written.uses.iter().filter_map(|flag| flag.holder.target());
    let plain =
        home.is_for_libraries() && targets.any(|target| !code::plain_links(cx, target).is_empty());
    let words = [name, home.modifier, if plain { "" } else { scope }, value];
    let words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).collect();
    format!("{}({})", home.target_command, words.join(" "))
}

/// The target and the scope that a `target_*` command has for an argument.
fn target_and_scope(command: CommandEditor, index: usize) -> Option<(String, String)> {
    let scope = command.words().take(index).rfind(|word| SCOPES.contains(&&**word));
    let computed = || (index > 1).then(|| command.word(1)).filter(|it| it.starts_with("${"));
    Some((String::from_utf8(command.written(0).into()).ok()?, scope.or_else(computed)?.into()))
}

fn within_target_command(cx: &Context, cut: &Cut, written: &Written, home: &Home) -> Option<Move> {
    let (name, scope) = target_and_scope(cut.command, cut.arguments.start)?;
    let code = target_code(cx, [&name, &scope, &cut.value()], written, home);
    let is_scope = |word: &str| SCOPES.contains(&word);
    let alone = cut.is_alone(is_scope);
    let empty =
        cut.is_all_but(2) || alone && cut.command.words().filter(|it| is_scope(it)).count() == 1;
    Some((cut.exchange(empty, usize::from(alone), code), true))
}

/// `more` is code that follows the new command.
fn for_directory(cut: &Cut, home: &Home, more: &str) -> Option<Vec<Edit>> {
    let command = cut.command;
    let empty = match &*command.name() {
        "set" if command.arguments().len() > 2 => return None,
        "set" => {
            cut.rest.as_deref().is_none_or(|rest| rest == format!("\"${{{}}}\"", command.word(0)))
        }
        "string" => cut.is_all_but(2),
        _ => cut.is_all_but(0),
    };
    let head = home.directory_command?;
    let values = cut.values.join(if head.ends_with("-D") { " -D" } else { " " });
    Some(cut.exchange(empty, 0, format!("{head}{values}){more}")))
}

/// Global flags reach the targets that were made before them too, which `link_libraries` does not.
fn for_variable(cx: &Context, cut: &Cut, written: &Written, home: &Home) -> Option<Vec<Edit>> {
    let (store, command) = (cx.store, cut.command);
    let is_sole_argument = code::called(cx, command).is_some() && cut.is_all_but(0);
    let is_for_one_configuration =
        written.uses.iter().any(|it| !it.holder.name.ends_with("_FLAGS"));
    if is_for_one_configuration || !command.is("set") && !command.is("string") && !is_sole_argument
    {
        return None;
    }
    let (site, mut more) = (written.step.site, String::new());
    let directory = code::directory_of(cx, site, written.step.call);
    let neighbours =
        cx.project.targets.iter().filter(|it| it.directory == directory && it.compiles());
    for target in neighbours.filter(|_| home.is_for_libraries()) {
        if is_made_by(cx, target, site) {
            let name = code::literal(store.str(target.name)).filter(|_| target.when.is_true())?;
            let scope = if code::plain_links(cx, target).is_empty() { " PRIVATE" } else { "" };
            more += &format!("\n{}({name}{scope} {})", home.target_command, cut.value());
        }
    }
    for_directory(cut, home, &more)
}

/// Whether a target is there once the command at a site has run.
fn is_made_by(cx: &Context, target: &Target, site: Site) -> bool {
    let has =
        |it: &Reached, site: Site| it.site.file == site.file && it.site.span.contains(site.span);
    let made = cx.store.last_step(target.origin).and_then(|step| code::outermost_site(cx, step));
    made.is_some_and(|made| {
        let first = cx.project.reached.iter().find(|it| has(it, made) || has(it, site));
        first.is_some_and(|it| has(it, made))
    })
}

/// Directory-wide definitions also reach the targets that were made before them.
fn reaches_whole_directory(cx: &Context, written: &Written) -> bool {
    let holders = written.uses.iter().filter_map(|flag| flag.holder.target());
    let holders: FxHashSet<_> = holders.map(|target| target.name).collect();
    let directory = code::directory_of(cx, written.step.site, written.step.call);
    let is_neighbour = |target: &&Target| target.directory == directory && target.compiles();
    cx.project.targets.iter().filter(is_neighbour).all(|target| holders.contains(&target.name))
}

fn for_property(cx: &Context, cut: &Cut, written: &Written, home: &Home) -> Option<Move> {
    let (command, holder) = (cut.command, written.uses[0].holder);
    let key = command.position(holder.name)?;
    let first = usize::from(command.is("set_property"));
    let ends_names =
        |word: &str| matches!(word, "PROPERTIES" | "PROPERTY" | "APPEND" | "APPEND_STRING");
    let names = first..command.words().position(|word| ends_names(&word))?;
    let listed: Vec<_> = names.clone().map(|index| command.written(index)).collect();
    let listed = String::from_utf8(listed.join(&b' ')).ok()?;
    let kind = if holder.target().is_some() { "TARGET" } else { "SOURCE" };
    if first == 1 && command.word(0) == "DIRECTORY" && names.is_empty() {
        let code =
            format!("set_property(DIRECTORY APPEND PROPERTY {} {})", home.property(), cut.value());
        let is_plain = home.modifier.is_empty() && !home.is_for_libraries();
        return is_plain.then(|| (cut.exchange(cut.is_all_but(key + 1), 0, code), false));
    }
    if first == 1 && command.word(0) != kind {
        return None;
    }
    let is_one = |target: &Target| {
        written.uses.iter().all(|it| it.holder.target().is_some_and(|it| it.name == target.name))
    };
    let property =
        [if holder.is_interface() { "INTERFACE_" } else { "" }, &home.property()].concat();
    let (code, may_be_reset) = match holder.target() {
        Some(target) if !target.is_imported() && names.len() == 1 && is_one(target) => {
            let scope = if holder.is_interface() { "INTERFACE" } else { "PRIVATE" };
            (target_code(cx, [&listed, scope, &cut.value()], written, home), false)
        }
        _ if home.modifier.is_empty() => (
            format!("set_property({kind} {listed} APPEND PROPERTY {property} {})", cut.value()),
            command
                .file
                .commands()
                .skip(command.index + 1)
                .any(|it| it.position(&property).is_some() && it.position("APPEND").is_none()),
        ),
        _ => return None,
    };
    let is_last = cut.arguments.end == command.arguments().len();
    let whole_value =
        cut.rest.is_none() && cut.arguments.start == key + 1 && (is_last || first == 0);
    let empty = whole_value && is_last && ends_names(&command.word(key - 1));
    Some((cut.exchange(empty, usize::from(whole_value), code), !may_be_reset))
}

/// Moves it to the keyword that the called wrapper has for such things.
fn to_keyword<'a>(cx: &Context<'a>, cut: &Cut<'a>, home: &Home) -> Option<Move> {
    let (store, command) = (cx.store, cut.command);
    let function = code::called(cx, command)?;
    let is_keyword = |word: &str| code::has_keyword(store, function, word);
    let (old, new) = keywords(cx, command, cut.arguments.start, home)?;
    let alone = cut.is_alone(is_keyword);
    let count = command.arguments().len();
    let edits = match command.position(new) {
        Some(keyword) => {
            let end = (keyword + 1..count).find(|&index| is_keyword(&command.word(index)));
            vec![
                cut.removal(usize::from(alone)),
                command.insert_arguments(end.unwrap_or(count), cut.value()),
            ]
        }
        None if alone => vec![
            command.replace_argument(cut.arguments.start - 1, new),
            command.file.replace(cut.span(), cut.value()),
        ],
        None => {
            let keyword = (0..cut.arguments.start).rfind(|&index| command.word(index) == old)?;
            vec![
                command.insert_arguments(keyword, format!("{new} {}", cut.value())),
                cut.removal(0),
            ]
        }
    };
    let scope = scope_for(store, function, &old);
    Some((edits, scope.is_some() && scope == scope_for(store, function, new)))
}

/// The keyword that an argument of a wrapper's call follows, and the one for its home.
fn keywords<'a>(
    cx: &Context<'a>,
    call: CommandEditor<'a>,
    index: usize,
    home: &Home,
) -> Option<(Cow<'a, str>, &'a str)> {
    let (store, function) = (cx.store, code::called(cx, call)?);
    let old = call.words().take(index).rfind(|word| code::has_keyword(store, function, word))?;
    let scope_in = |keyword: &str| SCOPES.iter().position(|scope| keyword.contains(scope));
    let lists = function.keywords.iter().filter(|known| known.1 == Arity::Many);
    let new = lists
        .map(|known| store.str(known.0))
        .filter(|new| *new != old && !new.contains("LIBRARY_") && scope_in(new) == scope_in(&old))
        .find(|new| home.keywords.iter().any(|part| new.contains(part)))?;
    Some((old, new))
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
fn after_call(cx: &Context, cut: &Cut, written: &Written, home: &Home) -> Option<Move> {
    let store = cx.store;
    let first = written.uses[0];
    let Owner::Target(_, target, name) = first.holder.owner else { return None };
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
    let is_sole_value = cut.command.is("set") && cut.is_all_but(1);
    if code::is_repeated(call)
        || !is_made_by(cx, target, code::outermost_site(cx, store.last_step(first.origin)?)?)
        || !is_same && (narrowed || is_sole_value || cut.value().contains("${"))
    {
        return None;
    }
    let has = |interface| written.uses.iter().any(|flag| flag.holder.is_interface() == interface);
    let scope = match (has(false), has(true)) {
        (true, true) => "PUBLIC",
        (true, false) => "PRIVATE",
        _ => "INTERFACE",
    };
    let mut code = target_code(cx, [code::literal(name)?, scope, &cut.value()], written, home);
    let exists = cx.project.has_target(store, target.name);
    if cx.possible(store.and(runs, !exists)) {
        code = format!("if(TARGET {name})\n  {code}\nendif()");
    }
    let function = code::called(cx, call);
    if is_same
        && cut.rest.is_none()
        && function.is_some_and(|it| cut.arguments.start < it.parameters.len())
    {
        return None;
    }
    let is_keyword = |word: &str| function.is_some_and(|it| code::has_keyword(store, it, word));
    let removal = if (cut.command.is("list") || cut.command.is("string")) && cut.is_all_but(2) {
        cut.command.remove()
    } else {
        cut.removal(usize::from(is_same && cut.is_alone(is_keyword)))
    };
    let same_reach =
        is_same && !narrowed && first.wrapping.conditional == cut.value().contains("$<");
    Some((vec![removal, call.insert_after(code)], same_reach))
}

/// Moves it from a list of options to a second list, which goes wherever the first does.
fn to_own_list(cx: &Context, cut: &Cut, written: &Written, home: &Home) -> Option<Move> {
    let (store, command) = (cx.store, cut.command);
    let is_append = command.is("list") && command.word(0) == "APPEND";
    let is_plain_set =
        command.is("set") && command.words().all(|word| word != "CACHE" && word != "PARENT_SCOPE");
    let old = command.word(usize::from(is_append));
    let old = code::literal(&old).filter(|_| is_append || is_plain_set)?;
    let mut new = format!("{old}_{}", home.property().rsplit('_').next()?);
    if old.contains(char::is_lowercase) {
        new.make_ascii_lowercase();
    }
    let mut edits = match cut.is_all_but(2) && is_append {
        true => vec![command.replace(format!("list(APPEND {new} {})", cut.value()))],
        false => cut.exchange(false, 0, format!("list(APPEND {new} {})", cut.value())),
    };
    let mut seen = FxHashSet::default();
    for flag in &written.uses {
        let user = store.trail(flag.origin, &written.needle).get(1)?.site;
        let options = CommandEditor::at(cx.store, user)?;
        let index = options.argument_at(user.span)?;
        let word = options.word(index);
        let (conditions, end) = word.split_once(&format!("${{{old}}}"))?;
        let reference = match (conditions, end.trim_start_matches('>')) {
            ("", "") => format!("${{{new}}}"),
            (_, "") if conditions.ends_with(">:") => format!("\"{conditions}${{{new}}}{end}\""),
            _ => return None,
        };
        let mut nearby = options.file.commands().skip(options.index).take(2);
        if seen.insert(user) && nearby.all(|it| it.position(reference.trim_matches('"')).is_none())
        {
            edits.push(pass_too(cx, options, index, &reference, written, home)?);
        }
    }
    Some((edits, false))
}

/// Has a second list reach what the options in an argument of a command do.
fn pass_too<'a>(
    cx: &Context<'a>,
    options: CommandEditor<'a>,
    index: usize,
    list: &str,
    written: &Written,
    home: &Home,
) -> Option<Edit> {
    match &*options.name() {
        "target_compile_options" | "target_link_options" => {
            let (name, scope) = target_and_scope(options, index)?;
            Some(options.insert_after(target_code(cx, [&name, &scope, list], written, home)))
        }
        "add_compile_options" | "add_link_options" => {
            let head = home.directory_command.filter(|head| !head.ends_with("-D"))?;
            Some(options.insert_after(format!("{head}{list})")))
        }
        _ => {
            let (_, keyword) = keywords(cx, options, index, home)?;
            Some(match options.position(keyword) {
                Some(position) => options.insert_arguments(position + 1, list),
                None => options.append_arguments(format!("{keyword} {list}")),
            })
        }
    }
}
