//! The flags and paths that a build hands to its compilers and linkers, word by word.

use std::collections::BTreeMap;
use std::fmt;

use cmakelint_model::{
    Cond, DirectoryId, Entry, Hole, Item, Origin, Site, Step, Store, Target, Text, View, Wrapping,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;
use crate::rules::project::code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    CompileOption,
    /// In `CMAKE_<LANG>_FLAGS`.
    GlobalCompileFlag,
    LinkOption,
    Definition,
    IncludeDirectory,
    LinkDirectory,
    Library,
    Source,
    Rpath,
}

impl Role {
    pub const COMPILING: &[Self] = &[Self::CompileOption, Self::GlobalCompileFlag];
    /// Those that may hold a path on the builder's machine.
    pub const LOCATING: &[Self] = &[
        Self::CompileOption,
        Self::GlobalCompileFlag,
        Self::LinkOption,
        Self::IncludeDirectory,
        Self::LinkDirectory,
        Self::Library,
        Self::Source,
    ];

    fn of_property(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("INTERFACE_").unwrap_or(name) {
            "COMPILE_OPTIONS" | "COMPILE_FLAGS" => Self::CompileOption,
            "LINK_OPTIONS" => Self::LinkOption,
            "COMPILE_DEFINITIONS" => Self::Definition,
            "INCLUDE_DIRECTORIES" => Self::IncludeDirectory,
            "LINK_DIRECTORIES" => Self::LinkDirectory,
            "LINK_LIBRARIES" => Self::Library,
            "SOURCES" => Self::Source,
            "INSTALL_RPATH" => Self::Rpath,
            other if other.starts_with("LINK_FLAGS") => Self::LinkOption,
            other if other.starts_with("IMPORTED_LOCATION") => Self::Library,
            _ => return None,
        })
    }

    pub fn of_variable(name: &str) -> Option<Self> {
        match name.strip_prefix("CMAKE_")?.split_once("_FLAGS")?.0 {
            "EXE_LINKER" | "SHARED_LINKER" | "MODULE_LINKER" => Some(Self::LinkOption),
            "C" | "CXX" | "CUDA" | "HIP" | "Fortran" | "OBJC" | "OBJCXX" => {
                Some(Self::GlobalCompileFlag)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Owner<'a> {
    /// With its name.
    Target(&'a Target, &'a str),
    /// With its file name.
    Source(&'a str),
    /// The holder is a variable.
    Directory,
}

/// The property or variable that holds a flag.
#[derive(Clone, Copy, Debug)]
pub struct Holder<'a> {
    pub name: &'a str,
    pub owner: Owner<'a>,
    pub directory: DirectoryId,
    pub role: Role,
}

impl<'a> Holder<'a> {
    pub fn target(self) -> Option<&'a Target> {
        match self.owner {
            Owner::Target(target, _) => Some(target),
            _ => None,
        }
    }

    pub fn is_variable(self) -> bool {
        matches!(self.owner, Owner::Directory)
    }

    pub fn is_interface(self) -> bool {
        self.name.starts_with("INTERFACE_")
    }

    /// Whether it is one string for a shell to split, and not a list.
    pub fn is_string(self) -> bool {
        self.name.contains("_FLAGS")
    }
}

impl fmt::Display for Holder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Owner::Target(_, owner) | Owner::Source(owner)) = self.owner else {
            return write!(f, "`{}`", self.name);
        };
        let what = match self.role {
            Role::CompileOption | Role::GlobalCompileFlag => "compile options",
            Role::LinkOption => "link options",
            Role::Definition => "definitions",
            Role::IncludeDirectory => "include directories",
            Role::LinkDirectory => "link directories",
            Role::Library => "libraries",
            Role::Source => "sources",
            Role::Rpath => "installed RPATH",
        };
        write!(f, "the {what} of `{owner}`")
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Flag<'a> {
    pub text: Text,
    pub word: &'a str,
    /// With the holder's own condition.
    pub when: Cond,
    pub origin: Origin,
    pub wrapping: Wrapping,
    pub holder: Holder<'a>,
    /// The neighbouring words, or empty ones.
    pub before: &'a str,
    pub after: &'a str,
    /// Whether it is part of a `SHELL:` group or a string, which CMake does not de-duplicate.
    pub grouped: bool,
}

impl<'a> Flag<'a> {
    /// Whether the word before it hands it on to another tool or compiler pass.
    pub fn is_forwarded(&self) -> bool {
        const FORWARDERS: [&str; 5] =
            ["--compiler-options", "--linker-options", "-mllvm", "-Wp", "-Wa"];
        self.before.starts_with("-X") && !self.before.contains('=')
            || FORWARDERS.contains(&self.before)
    }

    /// What follows `option`, in this word or as the next.
    pub fn operand(&self, option: &str) -> Option<&'a str> {
        let operand = match self.word.strip_prefix(option)?.trim_start() {
            "" => self.after,
            joined => joined,
        };
        (!operand.is_empty() && !operand.starts_with('-')).then_some(operand)
    }

    /// The flag for a message, with its operand if that is a word of its own.
    pub fn shown(&self, store: &Store, option: &str) -> String {
        let whole =
            if self.word == option { &format!("{option} {}", self.after) } else { self.word };
        store.show(store.text(whole)).into_owned()
    }
}

/// Tells whether a text, or any of its pieces, passes a test.
pub struct Sieve<'a, F> {
    store: &'a Store,
    test: F,
    known: FxHashMap<Text, bool>,
}

impl<'a, F: Fn(Text) -> bool> Sieve<'a, F> {
    pub fn new(store: &'a Store, test: F) -> Self {
        Self { store, test, known: FxHashMap::default() }
    }

    pub fn any(&mut self, items: &[Item]) -> bool {
        items.iter().any(|item| self.passes(item.text))
    }

    fn passes(&mut self, text: Text) -> bool {
        if !text.has_pieces() {
            return (self.test)(text);
        }
        if let Some(&passes) = self.known.get(&text) {
            return passes;
        }
        let store = self.store;
        let passes = (self.test)(text)
            || store
                .holes(text)
                .any(|hole| matches!(hole, Hole::Pieces(value) if self.any(value.items())));
        self.known.insert(text, passes);
        passes
    }
}

/// The project's words in these roles that `wanted` picks. It is asked about whole items first,
/// so it must pick every text that contains such a word.
pub fn flags<'a>(cx: &Context<'a>, roles: &[Role], wanted: impl Fn(Text) -> bool) -> Vec<Flag<'a>> {
    let store = cx.store;
    let (mut sieve, mut flags) = (Sieve::new(store, &wanted), Vec::new());
    let mut add = |holder: Holder<'a>, when: Cond, items: &[Item]| {
        if roles.contains(&holder.role) && sieve.any(items) {
            let words = words(store, holder, items);
            let picked = (0..words.len()).filter(|&index| wanted(words[index].0.text));
            flags.extend(picked.map(|index| flag(store, holder, when, &words, index)));
        }
    };
    for target in &cx.project.targets {
        for (name, value) in target.properties.iter() {
            let (name, directory) = (store.str(name), target.directory);
            if let Some(role) = Role::of_property(name) {
                let holder = Holder {
                    name,
                    owner: Owner::Target(target, store.str(target.name)),
                    directory,
                    role,
                };
                add(holder, target.when, value.items());
            }
        }
    }
    for (&path, properties) in &cx.project.sources {
        for (name, value) in properties.iter() {
            let (name, owner) = (
                store.str(name),
                Owner::Source(store.str(path).rsplit('/').next().unwrap_or_default()),
            );
            if let Some(role) = Role::of_property(name) {
                add(
                    Holder { name, owner, directory: DirectoryId::default(), role },
                    Cond::TRUE,
                    value.items(),
                );
            }
        }
    }
    let set = cx.project.directories.iter().zip(0..).flat_map(|(directory, index)| {
        directory.variables.iter().map(move |(name, value)| (name, value, directory.when, index))
    });
    let forced = cx.project.cache.iter().filter(|entry| entry.forced);
    for (name, value, when, index) in set.chain(forced.map(|it| (it.name, &it.default, it.when, 0)))
    {
        let name = store.str(name);
        if let Some(role) = Role::of_variable(name) {
            add(
                Holder { name, owner: Owner::Directory, directory: DirectoryId(index), role },
                when,
                value.items(),
            );
        }
    }
    flags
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
                group
                    .split_whitespace()
                    .map(|word| (Entry { text: store.text(word), ..entry }, true)),
            ),
            None => words.push((entry, false)),
        }
    }
    words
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

/// One written flag, and all that it reaches under some setting.
pub struct Written<'a> {
    pub step: Step,
    pub needle: String,
    /// Shared by the flags that fold into one finding.
    pub cause: String,
    /// The one nearest to the default settings is first.
    pub uses: Vec<Flag<'a>>,
}

/// Groups flags by the place where the user wrote the needle that comes with each, in source order.
pub fn by_place<'a>(
    cx: &Context<'a>,
    flags: impl IntoIterator<Item = (Flag<'a>, String)>,
) -> Vec<Written<'a>> {
    let mut steps: FxHashMap<(Origin, Text), Option<Step>> = FxHashMap::default();
    let mut places: BTreeMap<(Site, String), Written> = BTreeMap::new();
    for (flag, needle) in flags.into_iter().filter(|(flag, _)| cx.possible(flag.when)) {
        let step = steps.entry((flag.origin, flag.text)).or_insert_with(|| {
            // What a wrapper library writes itself is one cause, however many calls it serves.
            let first = cx.store.trail(flag.origin, &needle).first().copied();
            first
                .filter(|it| cx.store.site_text(it.site).contains(&needle))
                .or_else(|| cx.written(flag.origin, &needle))
        });
        if let Some(step) = *step {
            let written = || Written {
                step,
                needle: needle.clone(),
                cause: code::command_key(cx.store, step.site),
                uses: Vec::new(),
            };
            places.entry((step.site, needle.clone())).or_insert_with(written).uses.push(flag);
        }
    }
    let mut places: Vec<Written> = places.into_values().collect();
    let commands: FxHashSet<&str> = places.iter().map(|written| &*written.cause).collect();
    let is_habit = commands.len() > code::MAX_SEPARATE;
    for written in &mut places {
        if is_habit {
            written.cause = format!("{:?}", written.step.site.file);
        }
        written.uses.sort_by_cached_key(|flag| cx.nearest(flag.when).map(|setting| setting.cost));
    }
    places
}

/// What to look for in the sources: `word` if it is written whole, and else `shortest`.
pub fn needle(store: &Store, origin: Origin, word: &str, shortest: &str) -> String {
    let first = |needle| store.trail(origin, needle).first().map(|step| store.site_text(step.site));
    if first(word).is_some_and(|text| text.contains(word)) { word } else { shortest }.into()
}

/// The arguments that name a program to run or a file to read, and where their commands run.
pub fn tool_paths<'a>(cx: &Context<'a>) -> impl Iterator<Item = (Site, Cond)> + use<'a> {
    let commands = [
        "add_custom_command",
        "add_custom_target",
        "add_subdirectory",
        "configure_file",
        "include",
        "set",
    ];
    code::reached(cx, &commands).filter_map(|(reached, command)| {
        let is_compiler = |name: &[u8]| name.starts_with(b"CMAKE_") && name.ends_with(b"_COMPILER");
        let index = if command.is("set") {
            is_compiler(command.written(0)).then_some(1)?
        } else if command.name().starts_with("add_custom_") {
            command.position("COMMAND")? + 1
        } else {
            command.position("OPTIONAL").is_none().then_some(0)?
        };
        Some((Site { span: command.arguments().get(index)?.content, ..reached.site }, reached.when))
    })
}
