//! What a variable is where the project has not set it.

use cmakelint_knowledge::{self as knowledge, HIP_PLATFORM, HIP_PLATFORMS};
use cmakelint_model::{
    Answer, Cond, Item, Origin, Scope, Search, Searcher, Subject, Test, Text, Value,
};

use super::lists;
use super::scopes::Outside;
use crate::machine::Machine;

/// What every package's variables end in.
pub const USUAL_SUFFIXES: [&str; 8] = [
    "FOUND",
    "LIBRARIES",
    "LIBRARY",
    "INCLUDE_DIRS",
    "INCLUDE_DIR",
    "DEFINITIONS",
    "VERSION",
    "DIR",
];

/// Why a variable is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// A condition tests it, so a user who sets it is heard.
    Test,
    Expansion,
    /// A builtin consults it, or a word may or may not be its name.
    Passive,
}

/// Whether a name reads as a fact that code works out, and not as a wish of the user's.
fn is_internal(name: &str) -> bool {
    const ENDINGS: [&str; 10] = [
        "_LOADED",
        "_INCLUDED",
        "_INITIALIZED",
        "_DONE",
        "_GUARD",
        "_FOUND",
        "_SOURCE_DIR",
        "_BINARY_DIR",
        "_POPULATED",
        "_WORKS",
    ];
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.contains("_IS_")
        || name.starts_with("HAVE_")
        // What is left of a test whose operand is empty.
        || matches!(name, "COMMAND" | "DEFINED" | "EXISTS" | "IS_ABSOLUTE" | "IS_DIRECTORY" | "IS_SYMLINK" | "TARGET")
}

impl Machine<'_> {
    pub fn ambient(&mut self, name: Text, usage: Use) -> Value {
        let earlier = match self.scopes.variable(name).outside.clone() {
            Some(Outside::Toolchain(value)) => return value,
            Some(Outside::Open(value)) => return self.or_from_packages(name, value, usage),
            earlier => earlier,
        };
        if earlier.is_none() {
            let from_toolchain = self.toolchain_variable(name);
            let outside = from_toolchain.clone().map_or(Outside::Nothing, Outside::Toolchain);
            self.scopes.variable(name).outside = Some(outside);
            if let Some(value) = from_toolchain {
                return value;
            }
        }
        let (found, assigned) =
            (self.found_value(name), self.scopes.variable(name).assigned.is_some());
        if usage == Use::Passive && assigned || !found.defined.is_false() {
            return if usage == Use::Passive { Value::UNDEFINED } else { found };
        }
        let Some(value) = self.open_variable(name, usage, assigned) else { return found };
        self.scopes.variable(name).outside = Some(Outside::Open(value.clone()));
        value
    }

    /// A package that is searched for later may set what the user has not.
    fn or_from_packages(&mut self, name: Text, given: Value, usage: Use) -> Value {
        match self.found_value(name) {
            found if usage == Use::Passive || found.defined.is_false() => given,
            found => lists::merge(self.store, given.defined, &given, &found),
        }
    }

    /// What the searches so far have set it to.
    fn found_value(&mut self, name: Text) -> Value {
        let (searches, (known, as_of)) =
            (self.build.searches.len(), self.scopes.variable(name).found.clone());
        let mut value = known;
        if as_of != searches {
            value = self.package_variable(name, value, as_of);
            self.scopes.variable(name).found = (value.clone(), searches);
        }
        let string = self.store.str(name);
        if value.defined.is_false() || !string.ends_with("_FOUND") {
            return value;
        }
        // Paths go into the cache, but this result stays in its directory, as the targets do.
        let is_seen = |search: &&Search| {
            self.sets(search, string)
                && (search.by == Searcher::PkgConfig
                    || self.build.ancestors(self.directory).any(|it| it == search.directory))
        };
        let seen = self.build.searches.iter().filter(is_seen).map(|search| search.found);
        lists::merge(self.store, self.store.logic.any(seen), &value, &Value::UNDEFINED)
    }

    /// A variable that is not the project's to know.
    fn open_variable(&mut self, name: Text, usage: Use, assigned: bool) -> Option<Value> {
        let (store, string) = (self.store, self.store.str(name));
        let input = |subject| {
            let set = store.test(subject, Test::Set);
            Value::new(
                set,
                vec![Item { text: store.opaque(subject), when: set, origin: Origin::NONE }],
            )
        };
        let lone_file = matches!(self.disk.scope, Scope::File { .. }) && self.transcript.is_none();
        if self.is_consumer()
            && knowledge::is_documented_variable(string)
            && !string.starts_with("CMAKE_MATCH_")
        {
            return Some(input(Subject::Consumer(name)));
        }
        if usage == Use::Passive || assigned {
            return None;
        }
        if !store.is_known(name) {
            return Some(Item::new(store.opaque(Subject::Unknown(0)), Origin::NONE).into());
        }
        if let Some(&open) = lone_file.then_some(&Cond::TRUE).or(self.mentioned.get(&name)) {
            return Some(Value::new(
                store.and(open, store.unknown_condition()),
                vec![Item { text: store.unknown(), when: open, origin: Origin::NONE }],
            ));
        }
        let settable = usage == Use::Test
            && string.starts_with(|c: char| c.is_ascii_alphabetic())
            && string.contains(|c: char| c.is_ascii_uppercase())
            && string.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !string.starts_with("ARG")
            && !string.starts_with("CMAKE_MATCH_")
            && (string.starts_with("CMAKE_") || !knowledge::is_documented_variable(string));
        match () {
            _ if settable && self.is_consumer() => Some(input(Subject::Consumer(name))),
            _ if settable
                && !self.request.defaults
                && self.open_entries > 0
                && !self.in_vendored_code
                && !is_internal(string) =>
            {
                Some(input(Subject::Undeclared(name)))
            }
            _ => None,
        }
    }

    /// `known`, or what a search from index `since` on sets.
    fn package_variable(&mut self, name: Text, known: Value, since: usize) -> Value {
        let store = self.store;
        let mut found = known.defined;
        let mut setter = None;
        for search in
            self.build.searches[since..].iter().filter(|search| self.sets(search, store.str(name)))
        {
            found = store.or(found, search.found);
            setter = Some(search);
        }
        let Some(search) = setter else { return known };
        let subject = Subject::PackageVariable { package: search.package, variable: name };
        let item = |text, when| Item { text, when: store.and(found, when), origin: Origin::NONE };
        let items = match store.str(name) {
            HIP_PLATFORM => {
                if store.values_of(Subject::Cache(name)).is_empty() {
                    store.close_domain(Subject::Cache(name), &HIP_PLATFORMS);
                }
                store
                    .values_of(Subject::Cache(name))
                    .into_iter()
                    .map(|(text, when)| item(text, when))
                    .collect()
            }
            string
                if string.ends_with("_FOUND")
                    || string.ends_with("_THREADS_INIT")
                    || string.ends_with("THREADS_INIT") =>
            {
                let on = match string {
                    "CMAKE_USE_PTHREADS_INIT" => !store.platform_is("Windows"),
                    "CMAKE_USE_WIN32_THREADS_INIT" => store.platform_is("Windows"),
                    _ if string.starts_with("CMAKE_") => Cond::FALSE,
                    _ => store.test(subject, Test::True { default: true }),
                };
                vec![item(store.text("TRUE"), on), item(store.text("FALSE"), !on)]
            }
            // What the project sets too may only start like the package's variables.
            string
                if self.scopes.variable(name).assigned.is_some()
                    && !USUAL_SUFFIXES.iter().any(|suffix| string.ends_with(suffix))
                    && !store.is_found_path(subject) =>
            {
                vec![item(store.unknown(), Cond::TRUE)]
            }
            _ => vec![item(store.opaque(subject), Cond::TRUE)],
        };
        Value::alternatives(found, found, items)
    }

    fn sets(&self, search: &Search, name: &str) -> bool {
        let package = self.store.str(search.package);
        if search.answer != Answer::Unseen {
            return false;
        }
        let arguments = search.arguments.iter().map(|&argument| self.str(argument));
        let other_names = arguments.skip_while(|word| *word != "NAMES").skip(1);
        let suffix = std::iter::once(package).chain(other_names).find_map(|package| {
            let (start, rest) = name.split_at_checked(package.len())?;
            rest.strip_prefix('_').filter(|_| start.eq_ignore_ascii_case(package))
        });
        // These are for the user to set, or belong to the search.
        if suffix
            .is_some_and(|suffix| matches!(suffix, "ROOT" | "FOUND") || suffix.starts_with("FIND_"))
        {
            return false;
        }
        // `ZLIB_NG_FOUND` is the result of a search for `ZLIB_NG`.
        let is_result_of =
            |other: &Search| name.strip_suffix("_FOUND") == Some(self.store.str(other.package));
        if suffix.is_some_and(|it| it.ends_with("_FOUND"))
            && self.build.searches.iter().any(is_result_of)
        {
            return false;
        }
        if search.by == Searcher::PkgConfig {
            return name.starts_with(package) && suffix.is_some();
        }
        // A project that looks for itself, as its examples may, keeps its own variables.
        let is_own_name = || {
            self.build
                .projects
                .iter()
                .any(|own| self.store.str(own.name).eq_ignore_ascii_case(package))
        };
        match suffix {
            Some(suffix) => USUAL_SUFFIXES.contains(&suffix) || !is_own_name(),
            None => {
                name.contains('_')
                    && name.starts_with(|first: char| first.is_ascii_uppercase())
                    && knowledge::package(package).is_some_and(|known| {
                        known.variables.contains(&name)
                            || !name.starts_with("CMAKE_")
                                && known.prefixes.iter().any(|prefix| name.starts_with(prefix))
                    })
            }
        }
    }
}
