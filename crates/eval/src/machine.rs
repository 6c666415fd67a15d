//! The state of one run, and what every command needs of it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use cmakelint_model::{
    Build, CallId, Cond, DirectoryId, Gap, GapKind, Item, Opaque, Origin, Problem, ProblemKind,
    Scope, Site, SiteId, Store, Subject, Symbols, Text, Value, Values,
};
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::commands::{Deferred, Linking};
use crate::consumer::Producer;
use crate::disk::Disk;
use crate::language::{Callee, Frame, Policies};
use crate::modules::Contents;
use crate::plain::regex::Regex;
use crate::state::{Layers, Scopes, lists};
use crate::{Request, Transcript, limits};

/// The serial of the unknowns that stand for a count or an index above zero.
pub const POSITIVE: u32 = u32::MAX / 2;

pub struct Machine<'a> {
    pub store: &'a Store,
    pub disk: &'a Disk<'a>,
    pub request: &'a Request<'a>,
    /// In a consumer's run, what was installed.
    pub producer: Option<&'a Producer<'a>>,
    pub build: Build,
    pub gaps: Vec<Gap>,
    pub symbols: Option<Symbols>,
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
    pub steps: usize,
    next_check: usize,
    pub commands: usize,
    earlier_nodes: usize,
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
    pub preset: Vec<(Text, Cond)>,
    pub callees: FxHashMap<Text, Vec<(Cond, Callee)>>,
    pub code: FxHashMap<Text, Rc<Code>>,
    pub regexes: FxHashMap<Text, Result<Rc<Regex>, String>>,
    /// Whether a pattern matches a known text.
    pub matched: FxHashMap<(Text, Text), bool>,
    /// Each `CMAKE_MATCH_<n>` that any match has set.
    pub match_names: Vec<Text>,
    /// The variable that `cmake_parse_arguments` sets for a prefix and a keyword.
    pub parsed_names: FxHashMap<(Text, Text), Text>,
    /// How often a condition has looked at text that is not known.
    pub blind_tests: usize,
    /// Cache entries that are declared after so many keep their defaults.
    pub open_entries: usize,
    /// Empty lists whose memory is used again.
    pub spare_lists: Vec<Vec<Item>>,
    pub spare_text: String,
    pub problem_counts: FxHashMap<SiteId, usize>,
    /// Whether a program has run that may have written into the build tree.
    pub build_tree_is_open: bool,
    pub generated: FxHashMap<Text, Vec<usize>>,
    pub guards: FxHashMap<(Text, Option<DirectoryId>), Cond>,
    pub deferred: Vec<Deferred>,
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
            directory: DirectoryId::default(),
            policies: Policies::default(),
            in_vendored_code: false,
            steps: 0,
            next_check: 0,
            commands: 0,
            earlier_nodes: store.logic.node_count(),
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
            preset: Vec::new(),
            callees: FxHashMap::default(),
            code: FxHashMap::default(),
            regexes: FxHashMap::default(),
            matched: FxHashMap::default(),
            match_names: Vec::new(),
            parsed_names: FxHashMap::default(),
            blind_tests: 0,

            open_entries: usize::MAX,
            spare_lists: Vec::new(),
            spare_text: String::new(),
            problem_counts: FxHashMap::default(),
            build_tree_is_open: false,
            generated: FxHashMap::default(),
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

    /// Interns text that the project computed, within the limits.
    pub fn computed(&mut self, string: &str) -> Text {
        self.steps += 1 + string.len() / limits::BYTES_PER_STEP;
        if string.len() > limits::TEXT_BYTES {
            self.abandon(format!(
                "a value is larger than the limit of {} MiB",
                limits::TEXT_BYTES >> 20
            ));
            return self.store.unknown();
        }
        self.text(string)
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
        lists::narrowed(self.store, items, self.now).collect()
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

    /// Whether the options depend on each other so much that fewer of them should be left open.
    pub fn is_entangled(&self) -> bool {
        let nodes = self.nodes();
        let can_retry = self.is_consumer()
            || self.open_entries > 0 && self.build.cache.len() > limits::OPEN_ENTRIES[1];
        nodes > limits::ENTANGLED_NODES && nodes > 2 * self.commands && can_retry
    }

    /// How many nodes of conditions this run has made.
    fn nodes(&self) -> usize {
        self.store.logic.node_count() - self.earlier_nodes
    }

    /// Whether the run may go on.
    #[inline]
    pub fn running(&mut self) -> bool {
        if self.steps >= self.next_check {
            self.check_limits();
        }
        !(self.halted || self.unwinding || self.now.is_false())
    }

    fn check_limits(&mut self) {
        const STEPS_BETWEEN_CHECKS: usize = 32;
        self.next_check = self.steps + STEPS_BETWEEN_CHECKS;
        if self.steps + self.steps_of_memory() > limits::STEPS && !self.halted {
            self.limit(format!(
                "the analysis passes the limit of {} million steps",
                limits::STEPS / 1_000_000
            ));
            self.halted = true;
        }
        self.halted |= self.is_entangled();
        self.halted |= self.request.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed));
    }

    /// What the model's size counts for.
    fn steps_of_memory(&self) -> usize {
        let Build { targets, installs, cache, generated, directories, loaded, .. } = &self.build;
        let facts = targets.len() + installs.len() + cache.len() + generated.len();
        limits::STEPS_PER_NODE * self.nodes()
            + limits::STEPS_PER_FACT * facts
            + limits::STEPS_PER_FILE * (directories.len() + loaded.len())
            + self.store.size_of_origins() / (2 * limits::BYTES_PER_STEP)
    }

    pub fn problem(&mut self, when: Cond, origin: Origin, kind: ProblemKind) {
        let when = self.and_now(when);
        if when.is_false() {
            return;
        }
        if let Some(transcript) = &mut self.transcript {
            transcript.error.get_or_insert_with(|| format!("{kind:?}"));
            self.halted = true;
        }
        // A command in a wrapper runs very often. Where its condition is past exact reach, it is
        // mostly one that no setting satisfies.
        let is_stop = matches!(kind, ProblemKind::Fatal(_));
        let most = if is_stop || self.store.logic.is_exact(when) {
            limits::PROBLEMS
        } else {
            limits::DOUBTFUL_PROBLEMS
        };
        let count = self.problem_counts.entry(self.site).or_default();
        let repeats =
            self.build.problems.last().is_some_and(|last| {
                *count > 0 && last.when == when && last.kind == kind && is_stop
            });
        if *count < most && !repeats {
            *count += 1;
            self.build.problems.push(Problem { kind, when, origin });
        }
    }

    /// CMake refuses the current command's arguments.
    pub fn refuse(&mut self, reason: impl Into<String>) {
        // Code that was not read may have set the variables that the arguments come from.
        let is_lone = matches!(self.disk.scope, Scope::File { .. });
        self.problem(
            if is_lone { Cond::TRUE } else { !self.build.blind },
            self.here(),
            ProblemKind::Refused(reason.into()),
        );
    }

    pub fn too_few_arguments(&mut self) {
        self.refuse(format!("`{}()` is given too few arguments", self.store.str(self.command)));
    }

    pub fn fatal(&mut self, when: Cond, message: Text) {
        self.problem(when, self.here(), ProblemKind::Fatal(message));
    }

    pub fn gap(&mut self, kind: GapKind, message: String) {
        const RECENT: usize = 256;
        match self.gaps.iter_mut().rev().take(RECENT).find(|gap| gap.message == message) {
            Some(gap) => gap.when = self.store.or(gap.when, self.now),
            None => self.gaps.push(Gap { kind, message, when: self.now, origin: self.here() }),
        }
    }

    /// Code that could do anything was not read.
    pub fn unread(&mut self, message: String) {
        self.build.blind = self.store.or(self.build.blind, self.now);
        self.gap(GapKind::Unread, message);
    }

    /// A command that is not understood was given these words.
    pub fn mention(&mut self, args: &[Item]) {
        for arg in args {
            let when = self.mentioned.entry(arg.text).or_insert(Cond::FALSE);
            *when = self.store.or(*when, self.now);
        }
    }

    /// Where such a command was given this word.
    pub fn was_mentioned(&self, word: Text) -> Cond {
        self.mentioned.get(&word).map_or(Cond::FALSE, |&when| self.given(when))
    }

    pub fn limit(&mut self, message: String) {
        self.build.blind = self.store.or(self.build.blind, self.now);
        if let Some(transcript) = &mut self.transcript {
            transcript.error.get_or_insert_with(|| message.clone());
        }
        self.gap(GapKind::Limit, message);
    }

    /// A limit that running on would only meet again: the loops and calls that led here end.
    pub fn abandon(&mut self, message: String) {
        self.limit(message);
        self.unwinding = true;
    }

    pub fn too_many_items(&mut self) {
        self.abandon(format!("a list is longer than the limit of {} items", limits::ITEMS));
    }

    /// The current command depends on more settings than are told apart.
    pub fn too_many_cases(&mut self) {
        let command = self.store.str(self.command);
        let message = format!("a `{command}()` has too many alternatives to follow");
        let shapes_package = ["add_", "include", "install", "find_", "configure_"]
            .iter()
            .any(|start| command.starts_with(start));
        if shapes_package { self.unread(message) } else { self.gap(GapKind::Unread, message) }
    }

    pub fn finish(&mut self) -> Build {
        let assigned =
            self.scopes.variables().filter_map(|(name, variable)| Some((name, variable.assigned?)));
        self.build.assigned = assigned.collect();
        std::mem::take(&mut self.build)
    }
}
