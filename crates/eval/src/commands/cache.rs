//! Cache entries, which are the inputs that users set.

use cmakelint_knowledge::{HIP_PLATFORM, HIP_PLATFORMS};
use cmakelint_model::{
    BUILD_ROOT, CacheEntry, Cond, INSTALL_PREFIX, Item, Origin, SOURCE_ROOT, Subject, Test, Text,
    Value, is_on,
};

use crate::machine::Machine;
use crate::state::{Use, lists};

const OPTION_HONOURS_VARIABLES: u16 = 77;
const CACHE_KEEPS_VARIABLES: u16 = 126;
/// Each choice is a case of every command that reads the entry.
const MAX_CHOICES: usize = 6;

/// `rest` is the type, the help and perhaps `FORCE`.
pub fn set_cache(machine: &mut Machine, name: Item, value: Value, rest: &[Item]) {
    let (heads, tail) = lists::leading(machine.store, rest, 2);
    let help = heads[1].first().map_or(Text::EMPTY, |help| help.text);
    let force = lists::any(machine.store, &tail);
    machine.each(heads[0].clone(), |machine, kind| {
        let force = if machine.str(kind) == "INTERNAL" { Cond::TRUE } else { machine.given(force) };
        for forced in [true, false] {
            machine.under(force.equals(forced), |machine| {
                let entry = CacheEntry {
                    name: name.text,
                    when: machine.now,
                    origin: name.origin,
                    kind: kind.text,
                    help,
                    default: value.clone(),
                    forced,
                };
                let keeps = machine.policy(CACHE_KEEPS_VARIABLES);
                declare(machine, entry, keeps, true);
            });
        }
    });
}

pub fn option(machine: &mut Machine, args: &[Item]) {
    let (heads, extra) = lists::leading(machine.store, &args[1..], 2);
    if heads[0].is_empty() || extra.iter().any(|arg| arg.when.is_true()) {
        return machine.refuse("`option()` takes a name, a help text and perhaps a default");
    }
    declare_option(machine, args[0], heads[0][0].text, lists::value_of(machine.store, &heads[1]));
}

pub fn declare_option(machine: &mut Machine, name: Item, help: Text, default: Value) {
    let honoured = machine.policy(OPTION_HONOURS_VARIABLES);
    let shadowed = if honoured { machine.read_normal(name.text).defined } else { Cond::FALSE };
    machine.under(!shadowed, |machine| {
        // Unlike `if`, it takes no other word or number for true.
        let is_other = |it: &&Item| machine.store.is_known(it.text) && !is_on(machine.str(**it));
        let other =
            machine.store.logic.any(default.items().iter().filter(is_other).map(|it| it.when));
        let on = machine.store.and(machine.truth_of(default.items()), !other);
        let (kind, default) = (machine.text("BOOL"), machine.choice(on, "ON", "OFF"));
        let entry = CacheEntry {
            name: name.text,
            when: machine.now,
            origin: name.origin,
            kind,
            help,
            default,
            forced: false,
        };
        declare(machine, entry, honoured, false);
    });
}

/// Unless it `keeps_variable`, a new entry removes the normal variable of its name.
fn declare(machine: &mut Machine, entry: CacheEntry, keeps_variable: bool, by_set: bool) {
    let name = Item::new(entry.name, entry.origin);
    let exists = if entry.forced { Cond::FALSE } else { machine.read_cache(entry.name).defined };
    machine.under(!machine.given(exists), |machine| {
        let value =
            if entry.forced { entry.default.clone() } else { input(machine, &entry, by_set) };
        machine.write_cache(name, value);
        if machine.str(name) == HIP_PLATFORM {
            machine.offer(name, &HIP_PLATFORMS.map(|platform| machine.text(platform)));
        }
        let normal = machine.read_normal(entry.name).defined;
        if !keeps_variable && !normal.is_false() {
            machine.write(name, Value::UNDEFINED);
        }
    });
    if machine.store.str(entry.kind) != "INTERNAL" {
        machine.build.cache.push(entry);
    }
}

/// Whether a string entry is a detail that picks no branch: flags, a pattern, a list or a place
/// in the project or its prefix. These keep their defaults, since any other value would be unknown text.
fn is_detail(machine: &Machine, entry: &CacheEntry) -> bool {
    let store = machine.store;
    let is_place =
        store.str(entry.kind).ends_with("PATH") || store.str(entry.name).contains("INSTALL");
    let is_open = |item: &Item| match store.str(item.text) {
        _ if store.str(entry.name) == "CMAKE_INSTALL_PREFIX" => true,
        path if path.starts_with('/') => {
            ![INSTALL_PREFIX, BUILD_ROOT, SOURCE_ROOT].iter().any(|root| path.starts_with(root))
        }
        _ if !store.is_known(item.text) => true,
        word => {
            !is_place
                && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte))
                && !word.starts_with('-')
        }
    };
    ["FLAGS", "REGEX", "POSTFIX", "SUFFIX"].iter().any(|word| store.str(entry.name).contains(word))
        || entry.default.single().is_none()
        || !entry.default.items().iter().all(is_open)
}

/// Whether an entry only remembers what the project has worked out.
fn is_fact(machine: &Machine, entry: &CacheEntry) -> bool {
    let mut words = machine.store.str(entry.name).split('_');
    let is_computed = entry.default.items().iter().any(|item| !item.when.is_true());
    (entry.help.is_empty() || is_computed)
        && words.any(|word| matches!(word, "FOUND" | "HAS" | "HAVE" | "IS"))
}

/// A wrapper's switches for features are meant for users, whoever reads them.
fn is_feature(name: &str) -> bool {
    ["ENABLE", "WITH", "USE", "SHARED"].iter().any(|word| name.contains(word))
}

/// Whether it switches a vendored project's own tests or examples. Such a decision would be
/// rejected in the end, so the large trees behind it are not worth running.
fn is_vendored_extra(machine: &mut Machine, name: Text) -> bool {
    let (string, [is_read_by_project, _]) =
        (machine.store.str(name), machine.scopes.variable(name).read_by);
    let is_extra = |word: &str| {
        ["TESTS", "TESTING", "EXAMPLES", "SAMPLES"]
            .iter()
            .any(|extra| word.eq_ignore_ascii_case(extra))
    };
    machine.in_vendored_code
        && !(is_read_by_project || is_feature(string) || string == "BUILD_TESTING")
        && string.split('_').any(is_extra)
}

/// The default, or what the user gives instead.
fn input(machine: &mut Machine, entry: &CacheEntry, by_set: bool) -> Value {
    let (store, name) = (machine.store, entry.name);
    let kind = store.str(entry.kind);
    // Some are in the cache before the project starts, and the user may have given any.
    let earlier: Value = match machine.scopes.variable(name).given() {
        _ if store.str(name) == "BUILD_SHARED_LIBS" => Value::UNDEFINED,
        None if store.str(name).starts_with("CMAKE_") && !machine.build.projects.is_empty() => {
            machine.ambient(name, Use::Passive)
        }
        known => known.unwrap_or_default(),
    };
    let is_input =
        earlier.items().iter().any(|item| item.text == store.opaque(Subject::Undeclared(name)));
    let is_input =
        is_input && (kind != "BOOL" || machine.truth_of(entry.default.items()).is_false());
    if machine.request.defaults
        || machine.build.cache.len() >= machine.open_entries
        || is_input
        || kind != "BOOL" && is_detail(machine, entry)
        || by_set && is_fact(machine, entry)
        // It overrules a check, as `CMAKE_C_COMPILER_WORKS` does.
        || store.str(name).ends_with("_WORKS") && !is_feature(store.str(name))
        || is_vendored_extra(machine, name)
        || machine.is_consumer()
        || kind == "STATIC"
        || !store.is_known(name)
    {
        return lists::merge(store, earlier.defined, &earlier, &entry.default);
    }
    let (value, unchanged) = if kind == "BOOL" {
        let default = machine.truth_of(entry.default.items());
        let side = |side: bool| {
            if default == Cond::from(!side) { Cond::FALSE } else { machine.switch(name, side) }
        };
        let on = store.logic.select(default, side(true), side(false));
        (machine.choice(on, "ON", "OFF"), store.logic.select(default, on, !on))
    } else {
        let given = store.test(Subject::Cache(name), Test::Set);
        if let [default] = entry.default.items() {
            machine.cache_defaults.insert(name, default.text);
        }
        let user = Item::new(
            store.opaque(Subject::Cache(name)),
            store.join_origins(entry.origin, Origin::NONE),
        );
        (lists::merge(store, given, &user.into(), &entry.default), !given)
    };
    let may_be_decided =
        if machine.in_vendored_code { !is_feature(store.str(name)) } else { by_set };
    if may_be_decided {
        machine.decisions.push((name, machine.and_now(!unchanged)));
    }
    lists::merge(store, earlier.defined, &earlier, &value)
}

impl Machine<'_> {
    /// Spells out the values that a cache string is known to take, so that what the project
    /// computes from each is known too.
    pub fn offer(&mut self, name: Item, choices: &[Text]) {
        let (store, subject) = (self.store, Subject::Cache(name.text));
        let (old, open) = (self.read_cache(name.text), store.opaque(subject));
        let given = old.items().iter().find(|item| item.text == open);
        let (Some(&given), Some(filled)) = (given, old.single()) else { return };
        if choices.len() > MAX_CHOICES || store.str(name.text).starts_with("CMAKE_") {
            return;
        }
        let mut items: Vec<Item> = old.items().iter().copied().filter(|it| *it != given).collect();
        let mut other = given.when;
        for &text in choices.iter().filter(|text| !text.has_holes() && !text.is_empty()) {
            let chosen = store.equals(subject, text);
            let when = store.and(other, chosen);
            lists::add_alternative(store, &mut items, Item { text, when, origin: Origin::NONE });
            other = store.and(other, !chosen);
        }
        items.push(given.with_when(other));
        self.write_cache(name, Value::alternatives(old.defined, filled, items));
    }

    /// An entry that only vendored code reads is a decision, not an input: the project sets it,
    /// or is content with its default.
    /// These are the settings that would overrule one.
    pub fn overruled_decisions(&mut self) -> Vec<Cond> {
        let decisions = std::mem::take(&mut self.decisions).into_iter();
        decisions
            .filter(|(name, _)| self.scopes.variable(*name).read_by == [false, true])
            .map(|(_, changed)| changed)
            .collect()
    }
}
