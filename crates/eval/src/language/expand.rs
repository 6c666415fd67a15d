//! Expands written arguments into conditional ones.

use cmakelint_model::{
    Cond, Hole, Item, MAX_ALTERNATIVES, Origin, ProblemKind, Sieve, Site, Subject, Test, Text,
    Value, path,
};
use cmakelint_syntax::Span;
use cmakelint_syntax::references::Namespace;
use rustc_hash::FxHashMap;

use crate::code::{Arg, Code, Form, Part, Reference};
use crate::limits::{self, FEW_ALTERNATIVES};
use crate::machine::Machine;
use crate::state::{Use, lists};

/// Items of a longer list keep their origins as they are, or passing it on would cost much memory.
const MAX_TRACKED: usize = 64;

/// Words that commands look for among their arguments without taking alternatives apart.
const DIVIDERS: [&str; 8] =
    ["PARENT_SCOPE", "CACHE", "FORCE", "NOT", "AND", "OR", "STREQUAL", "MATCHES"];

impl Machine<'_> {
    pub fn expand(&mut self, args: &[Arg]) -> Vec<Item> {
        let mut items = self.memo.spare_lists.pop().unwrap_or_default();
        for arg in args {
            self.expand_arg(arg, &mut items);
        }
        self.steps += items.len();
        if items.len() > limits::ITEMS {
            self.too_many_items();
            items.truncate(1);
            items.push(self.unknown());
        }
        items
    }

    #[inline]
    pub fn origin(&self, arg: &Arg, from: Origin) -> Origin {
        let from = if from == Origin::NONE { [arg.from, from] } else { [from, arg.from] };
        self.store.add_step(arg.site, self.call, from)
    }

    pub(super) fn expand_arg(&mut self, arg: &Arg, items: &mut Vec<Item>) {
        let joined = match &arg.form {
            Form::Constant(text) => Item::new(*text, Origin::NONE),
            Form::Reference(reference) if !arg.quoted => {
                let value = self.dereference(reference, arg);
                if let Some(choice) = self.as_choice(&value) {
                    return items.extend(
                        (!choice.when.is_false())
                            .then(|| Item { origin: self.origin(arg, Origin::NONE), ..choice }),
                    );
                }
                let tracked = value.items().len() <= MAX_TRACKED;
                items.reserve(value.items().len());
                for item in lists::narrowed(self.store, value.items(), self.now) {
                    let origin = if tracked { self.origin(arg, item.origin) } else { item.origin };
                    self.push_unquoted(Item { origin, ..item }, items);
                }
                return;
            }
            Form::Reference(reference) => {
                let value = self.dereference(reference, arg);
                self.scalar(value)
            }
            Form::Parts(parts) => self.concatenate(parts, arg),
            Form::Conditional(text) => return self.expand_conditional(*text, arg, items),
            Form::Invalid(error) => {
                self.problem(
                    Cond::TRUE,
                    self.origin(arg, Origin::NONE),
                    ProblemKind::Syntax(error.clone()),
                );
                Item::new(self.store.unknown(), Origin::NONE)
            }
        };
        let item = Item { origin: self.origin(arg, joined.origin), ..joined };
        if arg.quoted || item.text.has_pieces() && self.is_one_word(item.text) {
            items.push(item)
        } else {
            self.push_unquoted(item, items)
        }
    }

    /// A value with several alternatives as one argument, so that those after it keep their places.
    fn as_choice(&self, value: &Value) -> Option<Item> {
        let filled = value.single().filter(|_| value.items().len() > 1 && self.are_words(value))?;
        let text = self.scalar(value.clone()).text;
        text.has_pieces().then(|| Item { text, when: self.given(filled), origin: Origin::NONE })
    }

    fn are_words(&self, value: &Value) -> bool {
        let may_be_empty = |text| matches!(self.store.sole_hole(text), Some(Hole::Opaque(hole)) if matches!(hole.subject, Subject::Environment(_)));
        value.items().iter().all(|item| {
            item.text.is_simple()
                && !may_be_empty(item.text)
                && !DIVIDERS.contains(&self.str(*item))
        })
    }

    /// Whether a text with pieces is one list element under every setting.
    fn is_one_word(&self, text: Text) -> bool {
        let is_word = |hole| !matches!(hole, Hole::Pieces(value) if value.single().is_none() || !self.are_words(value));
        let string = self.store.str(text);
        string.bytes().any(|byte| byte.is_ascii())
            && !string.contains([';', '\\', '[', ']'])
            && self.store.holes(text).all(is_word)
    }

    /// A list as one text.
    #[inline]
    pub fn scalar(&self, value: Value) -> Item {
        match *value.items() {
            [only] if only.when.is_true() => only,
            _ => self.joined(value),
        }
    }

    fn joined(&self, value: Value) -> Item {
        let mut there = lists::narrowed(self.store, value.items(), self.now);
        match (there.next(), there.next()) {
            (None, _) => Item::new(Text::EMPTY, Origin::NONE),
            (Some(only), None) if only.when.is_true() => only,
            _ => {
                drop(there);
                // Alternatives stay as they are, so that a string that extends them is seen to.
                let value = if value.single().is_some() {
                    value
                } else {
                    lists::narrow(self.store, &value, self.now)
                };
                Item::new(self.store.piece(value), Origin::NONE)
            }
        }
    }

    pub fn concatenate(&mut self, parts: &[Part], arg: &Arg) -> Item {
        let (mut text, mut origin) = (std::mem::take(&mut self.memo.spare_text), Origin::NONE);
        for part in parts {
            let item = match part {
                Part::Text(text) => Item::new(*text, Origin::NONE),
                Part::Reference(reference) => {
                    let value = self.dereference(reference, arg);
                    self.scalar(value)
                }
            };
            text.push_str(self.str(item));
            origin = self.store.join_origins(origin, item.origin);
        }
        let joined = self.computed(&text);
        text.clear();
        self.memo.spare_text = text;
        Item::new(joined, origin)
    }

    /// Adds the arguments that an unquoted text stands for.
    #[inline]
    pub fn push_unquoted(&self, item: Item, items: &mut Vec<Item>) {
        if item.text.is_simple() && !item.text.has_holes() {
            if !item.text.is_empty() {
                items.push(item);
            }
        } else {
            self.push_divided(item, items);
        }
    }

    fn push_divided(&self, item: Item, items: &mut Vec<Item>) {
        if item.text.is_simple() {
            return items.extend(self.if_not_empty(item));
        }
        if let Some(Hole::Pieces(value)) =
            self.store.sole_hole(item.text).filter(|_| item.when.is_true())
            && value.items().iter().all(|inner| {
                inner.when.is_true() && inner.text.is_simple() && !inner.text.has_holes()
            })
        {
            return items.extend(
                value
                    .items()
                    .iter()
                    .filter(|inner| !inner.text.is_empty())
                    .map(|&inner| self.store.within(inner, item)),
            );
        }
        let mut elements = Vec::new();
        lists::split(self.store, item, &mut elements);
        for element in lists::narrowed(self.store, &elements, self.now) {
            match self.few_alternatives(element).filter(|_| element.text.has_pieces()) {
                Some(all) => {
                    all.into_iter().for_each(|alternative| self.push_unquoted(alternative, items))
                }
                None => items.extend(self.if_not_empty(self.unescaped(element))),
            }
        }
    }

    fn if_not_empty(&self, item: Item) -> Option<Item> {
        let when = match self.store.sole_hole(item.text) {
            Some(Hole::Opaque(opaque)) if matches!(opaque.subject, Subject::Environment(_)) => {
                self.given(self.store.and(item.when, self.store.test(opaque.subject, Test::Set)))
            }
            _ => item.when,
        };
        (!item.text.is_empty() && !when.is_false()).then_some(item.with_when(when))
    }

    /// A list element as an argument: `\;` becomes `;`.
    pub fn unescaped(&self, item: Item) -> Item {
        match !item.text.is_simple() && self.str(item).contains("\\;") {
            true => item.with_text(self.text(&self.str(item).replace("\\;", ";"))),
            false => item,
        }
    }

    pub fn few_alternatives(&self, item: Item) -> Option<Vec<Item>> {
        self.store.alternatives(item, self.now, FEW_ALTERNATIVES)
    }

    /// The alternatives of an item, or else the item with an unknown text.
    pub fn resolved(&self, item: Item) -> Vec<Item> {
        let all = self.store.alternatives(item, self.now, MAX_ALTERNATIVES);
        all.unwrap_or_else(|| vec![item.with_text(self.store.unknown())])
    }

    /// The arguments, with those that hold lists taken apart and empty ones left out.
    pub fn flat(&self, args: &[Item]) -> Vec<Item> {
        let mut items = Vec::with_capacity(args.len());
        args.iter().for_each(|&arg| self.push_unquoted(arg, &mut items));
        items
    }

    fn dereference(&mut self, reference: &Reference, arg: &Arg) -> Value {
        let parts = match &reference.name {
            Ok(name) => return self.dereference_literal(*name, reference, arg),
            Err(parts) => parts,
        };
        let name = self.concatenate(parts, arg);
        if !name.text.has_pieces() {
            return self.look_up(name, reference, arg);
        }
        let mut all = Value::UNDEFINED;
        for name in self.resolved(name) {
            let mut value = Value::UNDEFINED;
            self.under(name.when, |this| value = this.look_up(name, reference, arg));
            all = lists::merge(self.store, name.when, &value, &all);
        }
        all
    }

    fn dereference_literal(&mut self, name: Text, reference: &Reference, arg: &Arg) -> Value {
        let arguments = self
            .frame
            .macro_arguments
            .as_ref()
            .filter(|_| reference.namespace == Namespace::Variable);
        if let Some(value) =
            arguments.and_then(|arguments| arguments.get(self.store, name)).cloned()
        {
            return self.substituted(value, arg);
        }
        let value = self.look_up(Item::new(name, Origin::NONE), reference, arg);
        if !value.defined.is_true()
            && !reference.noted.get()
            && reference.namespace == Namespace::Variable
        {
            let when = self.and_now(!value.defined);
            if !when.is_false() {
                reference.noted.set(true);
                self.build.unset_reads.push(Item {
                    text: name,
                    when,
                    origin: self.origin(arg, Origin::NONE),
                });
            }
        }
        value
    }

    fn look_up(&mut self, name: Item, reference: &Reference, arg: &Arg) -> Value {
        let value = match reference.namespace {
            Namespace::Variable => self.read(name.text, Use::Expansion),
            Namespace::Cache => self.read_cache(name.text),
            Namespace::Environment => return self.read_environment(name.text),
        };
        if self.symbols.is_some()
            && let Some(site) = self.store.site(arg.site)
        {
            let span = Span {
                start: site.span.start + reference.span.start,
                end: site.span.start + reference.span.end,
            };
            self.record(
                name,
                Some(if site.span.contains(span) { Site { span, ..site } } else { site }),
                &value,
                false,
            );
        }
        value
    }

    /// A macro's argument is pasted into its body, so references and escapes in it take effect.
    fn substituted(&mut self, mut value: Value, arg: &Arg) -> Value {
        if value.items().iter().any(|item| item.text.expands_again()) {
            let arguments = self.frame.macro_arguments.take();
            let again: Vec<Item> =
                value.items().iter().map(|&item| self.expand_again(item, arg)).collect();
            self.frame.macro_arguments = arguments;
            value = lists::value_of(self.store, &again);
        }
        value
    }

    /// Takes a text, and those of its pieces, for the content of a quoted argument.
    fn expand_again(&mut self, item: Item, arg: &Arg) -> Item {
        self.expand_nested(item, arg, &mut FxHashMap::default())
    }

    /// Pieces share their parts, so `done` keeps what each piece came to.
    fn expand_nested(&mut self, item: Item, arg: &Arg, done: &mut FxHashMap<char, Text>) -> Item {
        let store = self.store;
        let mut source = String::new();
        for character in self.str(item).chars() {
            match (store.hole(character), done.get(&character)) {
                (_, Some(&known)) => source.push_str(store.str(known)),
                (Some(Hole::Pieces(value)), _)
                    if Sieve::new(store, Text::expands_again).any(value.items()) =>
                {
                    let again =
                        value.items().iter().map(|&inner| self.expand_nested(inner, arg, done));
                    let piece = store.piece(again.collect::<Vec<_>>().into());
                    source.push_str(store.str(piece));
                    done.insert(character, piece);
                }
                _ => source.push(character),
            }
        }
        self.steps += source.len() / limits::BYTES_PER_STEP;
        let mut expanded = Vec::new();
        self.expand_arg(
            &Arg { quoted: true, from: item.origin, form: Form::new(store, &source, 0), ..*arg },
            &mut expanded,
        );
        expanded.pop().map_or(item, |text| text.with_when(item.when))
    }

    /// Expands an argument of generated code, whose pieces were pasted into it as text.
    fn expand_conditional(&mut self, text: Text, arg: &Arg, items: &mut Vec<Item>) {
        let store = self.store;
        let whole = Item::new(text, self.origin(arg, Origin::NONE));
        if arg.quoted {
            return items.push(self.expand_again(whole, arg));
        }
        let has_separator = |text| store.str(text).contains([' ', '\n', '\t', '"', '(', '#']);
        if !Sieve::new(store, has_separator).any(&[whole]) {
            let expanded = self.expand_again(whole, arg);
            return self.push_unquoted(expanded, items);
        }
        for source in self.few_alternatives(whole).unwrap_or_else(|| store.words(whole)) {
            let code = Code::fragment(
                store,
                store.text(&format!("f({}\n)", self.str(source))),
                source.origin,
            );
            let mut inner = vec![self.unknown()];
            if code.tree().errors.is_empty() {
                self.under(source.when, |this| {
                    inner = this.expand(&code.instruction(store, 0).args)
                });
            }
            items.extend(
                inner.into_iter().map(|item| item.with_when(store.and(item.when, source.when))),
            );
        }
    }

    /// An absolute, normal path. One that starts with an opaque hole is taken to be absolute.
    pub fn absolute(&self, path: Text, base: Text) -> Text {
        let string = self.store.str(path);
        match string.chars().next().and_then(|first| self.store.hole(first)) {
            Some(Hole::Opaque(_) | Hole::Pieces(_)) => path,
            _ => self.text(&path::absolute(string, self.store.str(base))),
        }
    }
}
