//! The state of one run, and what every command needs of it.

mod budget;
mod problems;

use std::cell::RefCell;
use std::rc::Rc;

use cmakelint_model::{
    Build, CallId, Cond, DirectoryId, Gap, Item, Made, Opaque, Origin, Site, SiteId, Store,
    Subject, Symbols, Text, Value, Values,
};
use rustc_hash::FxHashMap;

use self::budget::Meter;
use crate::code::Code;
use crate::commands::{Deferred, Linking};
use crate::consumer::Producer;
use crate::disk::Disk;
use crate::language::{Callee, Frame, Policies};
use crate::modules::Contents;
use crate::plain::regex::Regex;
use crate::state::{Layers, Scopes, lists};
use crate::{Request, Transcript};

/// The serial of the unknowns that stand for a count or an index above zero.
pub const POSITIVE: u32 = u32::MAX / 2;

/// What is kept only to save work.
#[derive(Default)]
pub struct Memo {
    pub regexes: FxHashMap<Text, Result<Rc<Regex>, String>>,
    /// Whether a pattern matches a known text.
    pub matched: FxHashMap<(Text, Text), bool>,
    /// Each `CMAKE_MATCH_<n>` that any match has set.
    pub match_names: Vec<Text>,
    /// The variable that `cmake_parse_arguments` sets for a prefix and a keyword.
    pub parsed_names: FxHashMap<(Text, Text), Text>,
    /// Emptied buffers, whose memory is used again.
    pub spare_lists: Vec<Vec<Item>>,
    pub spare_text: String,
}

pub struct Machine<'a> {
    pub store: &'a Store,
    pub disk: &'a Disk<'a>,
    pub request: &'a Request<'a>,
    /// In a consumer's run, what was installed.
    pub producer: Option<&'a Producer<'a>>,
    pub build: Build,
    pub gaps: Vec<Gap>,
    pub symbols: Option<Symbols>,
    /// How often each name has gone into `symbols` at each site.
    pub recorded: FxHashMap<(Site, Text), u8>,
    /// In script mode.
    pub transcript: Option<Transcript>,

    /// The condition under which the current command runs.
    pub now: Cond,
    /// The current command.
    pub site: SiteId,
    pub command: Text,
    pub call: CallId,
    pub frame: Frame,
    pub depth: usize,
    /// The depth of the current directory's own file.
    pub directory_depth: usize,
    pub directory: DirectoryId,
    pub policies: Policies,
    pub in_vendored_code: bool,
    /// The work so far. See [`crate::limits::STEPS`].
    pub steps: usize,
    pub commands: usize,
    meter: Meter,
    /// Set by a limit, a cancellation or a script's error: nothing more runs.
    pub halted: bool,
    /// Set by a limit: the loops and calls that led there end, and their directory goes on.
    pub unwinding: bool,

    pub scopes: Scopes,
    /// The depth of the scope that has no parent.
    pub top_depth: usize,
    pub environment: FxHashMap<Text, Layers>,
    pub global_properties: FxHashMap<Text, Layers>,
    pub cache_properties: FxHashMap<Text, Values>,
    /// Of the innermost function, for `PARSE_ARGV`.
    pub function_arguments: Vec<Item>,
    /// The variables that new targets take properties from.
    pub initialisers: Vec<(Text, &'static str)>,
    /// By a target's name: how many searches were asked for it, and those that provide it.
    pub providers: RefCell<FxHashMap<Text, (usize, Vec<usize>)>>,
    /// The Find modules and configs that are running.
    pub searching: Vec<Text>,
    /// Subprojects that could not be read. Targets may be named after them.
    pub unread_names: Vec<Text>,
    /// The default of each cache string, which a value that the user gives differs from.
    pub cache_defaults: FxHashMap<Text, Text>,
    /// Entries that may turn out to be decisions, with where the user changes them.
    pub decisions: Vec<(Text, Cond)>,
    pub callees: FxHashMap<Text, Vec<(Cond, Callee)>>,
    /// Whether a function or macro reads the groups of its caller's match.
    pub callees_read_matches: bool,
    pub code: FxHashMap<Text, Rc<Code>>,
    pub memo: Memo,
    /// How often a condition has looked at text that is not known.
    pub blind_tests: usize,
    /// Cache entries that are declared after so many keep their defaults.
    pub open_entries: usize,
    /// How many problems each command has had.
    pub problem_counts: FxHashMap<SiteId, usize>,
    /// Whether a program has run that may have written into the build tree.
    pub build_tree_is_open: bool,
    /// The files and directories that this run has made, by path.
    pub made: FxHashMap<Text, Made>,
    /// Where each file has passed its `include_guard`.
    pub guards: FxHashMap<(Text, Option<DirectoryId>), Cond>,
    pub deferred: Vec<Deferred>,
    /// How each target, by its index, has been linked so far.
    pub linking: FxHashMap<usize, Linking>,
    pub contents: Contents,
    /// Words that unknown commands were given. They may name variables or targets now.
    pub mentioned: FxHashMap<Text, Cond>,
    /// Where an unseen package may have defined any command.
    pub open_commands: Cond,
}

impl<'a> Machine<'a> {
    pub fn new(store: &'a Store, disk: &'a Disk<'a>, request: &'a Request<'a>, now: Cond) -> Self {
        Self {
            store,
            disk,
            request,
            producer: None,
            build: Build::default(),
            gaps: Vec::new(),
            symbols: None,
            recorded: FxHashMap::default(),
            transcript: None,
            now,
            site: SiteId::NONE,
            command: Text::EMPTY,
            call: CallId::TOP,
            frame: Frame::default(),
            depth: 0,
            directory: DirectoryId::TOP,
            policies: Policies::default(),
            in_vendored_code: false,
            steps: 0,
            commands: 0,
            meter: Meter::new(store),
            halted: false,
            unwinding: false,
            scopes: Scopes::new(now),
            top_depth: 1,
            environment: FxHashMap::default(),
            global_properties: FxHashMap::default(),
            cache_properties: FxHashMap::default(),
            function_arguments: Vec::new(),
            initialisers: Vec::new(),
            providers: RefCell::default(),
            searching: Vec::new(),
            directory_depth: 0,
            unread_names: Vec::new(),
            cache_defaults: FxHashMap::default(),
            decisions: Vec::new(),
            callees: FxHashMap::default(),
            callees_read_matches: false,
            code: FxHashMap::default(),
            memo: Memo::default(),
            blind_tests: 0,
            open_entries: usize::MAX,
            problem_counts: FxHashMap::default(),
            build_tree_is_open: false,
            made: FxHashMap::default(),
            guards: FxHashMap::default(),
            deferred: Vec::new(),
            linking: FxHashMap::default(),
            contents: Contents::default(),
            mentioned: FxHashMap::default(),
            open_commands: Cond::FALSE,
        }
    }

    pub fn is_consumer(&self) -> bool {
        self.producer.is_some()
    }

    /// Whether even arguments that change nothing are worth expanding.
    pub fn is_thorough(&self) -> bool {
        self.symbols.is_some() || self.transcript.is_some() || self.is_consumer()
    }

    pub fn text(&self, string: &str) -> Text {
        self.store.text(string)
    }

    pub fn str(&self, item: Item) -> &'a str {
        self.store.str(item.text)
    }

    /// The origin of what the current command makes.
    pub fn here(&self) -> Origin {
        self.step(Origin::NONE)
    }

    pub fn step(&self, from: Origin) -> Origin {
        self.store.add_step(self.site, self.call, [from, Origin::NONE])
    }

    /// Text that the current command makes.
    pub fn item(&self, string: &str) -> Item {
        Item::new(self.text(string), self.here())
    }

    /// Text that is written nowhere.
    pub fn plain_value(&self, string: &str) -> Value {
        lists::value_of(self.store, &[Item::new(self.text(string), Origin::NONE)])
    }

    pub fn unknown(&self) -> Item {
        Item::new(self.store.unknown(), self.here())
    }

    /// A number above zero that is not worked out.
    pub fn positive(&self) -> Text {
        self.store.opaque(Opaque {
            subject: Subject::Unknown(POSITIVE),
            derivation: self.store.unknown(),
        })
    }

    /// `then` where `test` holds, and `otherwise` elsewhere.
    pub fn choice(&self, test: Cond, then: &str, otherwise: &str) -> Value {
        let test = self.given(test);
        let items =
            [self.item(then).with_when(test), self.item(otherwise).with_when(!test)].into_iter();
        let filled = self.store.logic.select(
            test,
            (!then.is_empty()).into(),
            (!otherwise.is_empty()).into(),
        );
        Value::alternatives(
            Cond::TRUE,
            filled,
            items.filter(|item| !item.when.is_false() && !item.text.is_empty()).collect(),
        )
    }

    /// A condition, as simple as it gets under the current one.
    #[inline]
    pub fn given(&self, when: Cond) -> Cond {
        self.store.logic.given(when, self.now)
    }

    /// Where both it and the current condition hold.
    pub fn and_now(&self, when: Cond) -> Cond {
        self.store.and(self.now, when)
    }

    pub fn narrowed(&self, items: &[Item]) -> Vec<Item> {
        let mut there = Vec::with_capacity(items.len());
        there.extend(lists::narrowed(self.store, items, self.now));
        there
    }

    /// Runs `body` where `when` holds too. A `return` in it holds on afterwards.
    pub fn under(&mut self, when: Cond, body: impl FnOnce(&mut Self)) {
        let (outer, inner) = (self.now, self.and_now(when));
        let inner = if inner == outer { inner } else { self.store.logic.pruned(inner) };
        if !inner.is_false() {
            self.now = inner;
            body(self);
            self.now = if self.now == inner {
                outer
            } else {
                self.store.and(outer, self.store.or(!when, self.now))
            };
        }
    }

    pub fn finish(&mut self) -> Build {
        let assigned =
            self.scopes.variables().filter_map(|(name, variable)| Some((name, variable.assigned?)));
        self.build.assigned = assigned.collect();
        std::mem::take(&mut self.build)
    }
}
