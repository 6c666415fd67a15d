//! Generator expressions, as the build or a consumer sees them.

use cmakelint_syntax::genex::{self, Expression, Node};

use crate::{Cond, Hole, Item, Origin, PACKAGE_ROOT, Store, Subject, Test, Text, Value, is_off};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    Build,
    Install,
}

/// An element of a property once its generator expressions are evaluated. One that cannot be,
/// such as `$<TARGET_OBJECTS:x>`, stays in the text as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub text: Text,
    /// The item's condition and those of the expressions around it, but not the target's.
    pub when: Cond,
    pub origin: Origin,
    pub wrapping: Wrapping,
}

/// The expressions that stood around an entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wrapping {
    pub link_only: bool,
    /// In `$<BUILD_INTERFACE:>` or `$<INSTALL_INTERFACE:>`.
    pub one_view: bool,
    /// Behind a condition, where an export leaves a target's name as it is written.
    pub conditional: bool,
    /// In `$<TARGET_NAME:>`, where an export renames it all the same.
    pub target_name: bool,
    /// In `$<TARGET_NAME_IF_EXISTS:>` or behind `$<TARGET_EXISTS:>`.
    pub optional: bool,
    /// The condition around it that tests a language, such as `$<COMPILE_LANGUAGE:CXX>`.
    pub language: Option<Text>,
}

impl Entry {
    pub fn item(self) -> Item {
        Item { text: self.text, when: self.when, origin: self.origin }
    }
}

impl Store {
    /// The elements of a property, without pieces and with empty ones left out.
    pub fn entries(&self, items: &[Item], view: View) -> Vec<Entry> {
        let mut reader =
            Reader { store: self, view, entries: Vec::with_capacity(items.len()), steps: 0 };
        reader.items(items);
        reader.entries
    }

    /// The elements of a property with each generator expression whole, and without pieces.
    pub fn whole(&self, items: &[Item]) -> Vec<Item> {
        let groups = self.grouped(items).into_iter().flat_map(|group| self.resolved(group));
        groups.filter(|item| !item.text.is_empty()).collect()
    }

    /// Joins the items that one expression spans. Each inner one becomes a piece, and so keeps
    /// its condition and origin.
    pub fn grouped(&self, items: &[Item]) -> Vec<Item> {
        let mut groups = Vec::with_capacity(items.len());
        // Each expression that is never closed costs a look at all the rest.
        let (mut rest, mut budget) = (items, 16 * items.len());
        while let Some((&first, after)) = rest.split_first() {
            let depth_after = |item: &Item, depth| match item.text.has_angles() {
                true => genex::depth_after(self.str(item.text), depth),
                false => depth,
            };
            let mut depth = depth_after(&first, 0);
            let reach = if depth > 0 { after.len().min(budget) } else { 0 };
            let closes = |item: &Item| {
                if !self.logic.disjoint(item.when, first.when) {
                    depth = depth_after(item, depth);
                }
                depth == 0
            };
            let Some(last) = after[..reach].iter().position(closes) else {
                budget -= reach;
                groups.push(first);
                rest = after;
                continue;
            };
            let (mut text, mut origin) = (self.str(first.text).to_owned(), first.origin);
            let (mut beside, mut has_other_start) = (Vec::new(), false);
            for &item in &after[..=last] {
                let is_inside = !self.logic.disjoint(item.when, first.when);
                // Another alternative of the start may share the rest.
                has_other_start |= !is_inside && depth_after(&item, 0) > 0;
                if !is_inside || has_other_start {
                    let when = if is_inside { self.and(item.when, !first.when) } else { item.when };
                    beside.extend((!when.is_false()).then_some(item.with_when(when)));
                }
                if !is_inside {
                    continue;
                }
                let when = self.logic.given(item.when, first.when);
                let string = self.str(item.text);
                if when.is_true() || string.contains(['<', '>', ',']) {
                    text.extend([";", string]);
                    origin = self.join_origins(origin, item.origin);
                } else {
                    let piece = Item { text: self.text(&format!(";{string}")), when, ..item };
                    text.push_str(self.str(self.piece(piece.into())));
                }
            }
            groups.push(Item { text: self.text(&text), when: first.when, origin });
            // Other alternatives of the same value.
            groups.extend(self.grouped(&beside));
            rest = &after[last + 1..];
        }
        groups
    }
}

struct Reader<'a> {
    store: &'a Store,
    view: View,
    entries: Vec<Entry>,
    steps: usize,
}

/// Bounds the work on expressions whose alternatives multiply.
const MAX_STEPS: usize = 10_000;

impl Reader<'_> {
    fn items(&mut self, items: &[Item]) {
        for item in self.store.grouped(items) {
            self.steps = self.steps.min(MAX_STEPS / 2);
            match item.text.has_angles() && !item.text.has_pieces() {
                true => self.expression(item),
                false => self.item(item, Wrapping::default()),
            }
        }
    }

    /// Wrappers give many targets the same expressions, so each is read once.
    fn expression(&mut self, item: Item) {
        let (store, view) = (self.store, self.view);
        let mut known = store.expressions.borrow_mut();
        let entries = known.entry((item.text, view)).or_insert_with(|| {
            let mut reader = Reader { store, view, entries: Vec::new(), steps: 0 };
            reader.item(Item::new(item.text, Origin::NONE), Wrapping::default());
            reader.entries
        });
        let here = |entry: &Entry| Entry {
            when: store.and(item.when, entry.when),
            origin: item.origin,
            ..*entry
        };
        self.entries.extend(entries.iter().map(here).filter(|entry| !entry.when.is_false()));
    }

    fn item(&mut self, item: Item, wrapping: Wrapping) {
        let store = self.store;
        let string = store.str(item.text);
        if item.when.is_false() || string.is_empty() {
            return;
        }
        if item.text.is_simple() && !(item.text.has_angles() && string.contains("$<")) {
            let Item { text, when, origin } = item;
            return self.entries.push(Entry { text, when, origin, wrapping });
        }
        self.steps += 1 + string.len() / 64;
        if self.steps > MAX_STEPS {
            return self.item(item.with_text(store.unknown()), wrapping);
        }
        let nodes = genex::parse(string);
        let elements = self.elements(&nodes);
        match &elements[..] {
            [only] if only == string => self.element(item, &nodes, wrapping),
            _ => elements
                .iter()
                .for_each(|part| self.item(item.with_text(store.text(part)), wrapping)),
        }
    }

    /// Splits at the semicolons outside expressions, and before pieces that bring their own.
    fn elements(&self, nodes: &[Node]) -> Vec<String> {
        let separated =
            |value: &Value| value.items().iter().all(|i| self.store.str(i.text).starts_with(';'));
        let mut elements = vec![String::new()];
        for node in nodes {
            let (Node::Text(source) | Node::Expression(Expression { source, .. })) = node;
            for character in source.chars() {
                let outside = matches!(node, Node::Text(_));
                let escaped = elements.last().is_some_and(|last| last.ends_with('\\'));
                if outside && character == ';' && !escaped {
                    elements.push(String::new());
                    continue;
                }
                if outside
                    && matches!(self.store.hole(character), Some(Hole::Pieces(value)) if separated(value))
                {
                    elements.push(String::new());
                }
                elements.last_mut().into_iter().for_each(|last| last.push(character));
            }
        }
        elements.retain(|element| !element.is_empty());
        elements
    }

    fn element(&mut self, item: Item, nodes: &[Node], wrapping: Wrapping) {
        let store = self.store;
        if let Some(Hole::Pieces(value)) = store.sole_hole(item.text) {
            let inner: Vec<Item> =
                value.items().iter().map(|&inner| store.within(inner, item)).collect();
            return store.grouped(&inner).into_iter().for_each(|inner| self.item(inner, wrapping));
        }
        let mut offset = 0;
        for node in nodes {
            let (Node::Text(source) | Node::Expression(Expression { source, .. })) = node;
            if let Node::Expression(expression) = node
                && let Some(choices) = self.choices(expression, wrapping)
            {
                let string = store.str(item.text);
                let (before, after) = (&string[..offset], &string[offset + source.len()..]);
                for (when, content, wrapping) in choices {
                    let text = store.text(&[before, &content, after].concat());
                    self.item(Item { text, when: store.and(item.when, when), ..item }, wrapping);
                }
                return;
            }
            offset += source.len();
        }
        if item.text.has_pieces() {
            return store.resolved(item).into_iter().for_each(|plain| self.item(plain, wrapping));
        }
        self.entries.push(Entry {
            text: item.text,
            when: item.when,
            origin: item.origin,
            wrapping,
        });
    }

    /// What an expression can stand for, if that is known before the build.
    fn choices(
        &self,
        expression: &Expression,
        wrapping: Wrapping,
    ) -> Option<Vec<(Cond, String, Wrapping)>> {
        let content = expression.content;
        let always = |text: &str, wrapping| Some(vec![(Cond::TRUE, text.to_owned(), wrapping)]);
        let only_in = |view| {
            always(
                if self.view == view { content } else { "" },
                Wrapping { one_view: true, ..wrapping },
            )
        };
        let branch = |test: &[Node], then: String, otherwise: String| {
            let (holds, text) = (self.truth(test), source_of(test));
            let inside = Wrapping {
                conditional: true,
                optional: wrapping.optional || text.contains("TARGET_EXISTS"),
                language: text
                    .contains("_LANG")
                    .then(|| self.store.text(&text))
                    .or(wrapping.language),
                ..wrapping
            };
            Some(vec![(holds, then, inside), (!holds, otherwise, inside)])
        };
        let name = expression.literal_name().filter(|name| name.starts_with(char::is_alphabetic));
        match (name, &expression.parameters[..]) {
            (None, _) => branch(&expression.name, content.into(), String::new()),
            (Some("IF"), [test, then, otherwise]) => {
                branch(test, source_of(then), source_of(otherwise))
            }
            (Some("BUILD_INTERFACE" | "BUILD_LOCAL_INTERFACE"), _) => only_in(View::Build),
            (Some("INSTALL_INTERFACE"), _) => only_in(View::Install),
            (Some("BOOL" | "NOT" | "AND" | "OR"), _) => {
                branch(&[Node::Expression(expression.clone())], "1".into(), "0".into())
            }
            (Some("SEMICOLON"), _) => always(";", wrapping),
            (Some("INSTALL_PREFIX"), _) => always(PACKAGE_ROOT, wrapping),
            (Some("LINK_ONLY"), _) => always(content, Wrapping { link_only: true, ..wrapping }),
            (Some("TARGET_NAME"), _) => always(content, Wrapping { target_name: true, ..wrapping }),
            (Some("TARGET_NAME_IF_EXISTS"), _) => {
                always(content, Wrapping { optional: true, ..wrapping })
            }
            (Some("COMPILE_ONLY" | "HOST_LINK" | "DEVICE_LINK" | "REMOVE_DUPLICATES"), _) => {
                always(content, wrapping)
            }
            (Some("LINK_LIBRARY" | "LINK_GROUP"), [_, libraries @ ..]) => always(
                &libraries.iter().map(|nodes| source_of(nodes)).collect::<Vec<_>>().join(";"),
                wrapping,
            ),
            _ => None,
        }
    }

    fn truth(&self, nodes: &[Node]) -> Cond {
        let store = self.store;
        let [Node::Expression(expression)] = nodes else {
            return self.compare(nodes, |text| text == "1");
        };
        let parameters = &expression.parameters[..];
        let any_of = |parameters: &[Vec<Node>], is: fn(&Store, &str) -> Cond| {
            store.logic.any(parameters.iter().map(|name| is(store, source_of(name).trim())))
        };
        let usage =
            |text: &str| store.test(Subject::Usage(store.text(text)), Test::True { default: true });
        match (expression.literal_name().unwrap_or_default(), parameters) {
            ("BOOL", [operand]) => self.compare(operand, |text| !is_off(text)),
            ("NOT", [operand]) => !self.truth(operand),
            ("AND", _) => store.logic.all(parameters.iter().map(|operand| self.truth(operand))),
            ("OR", _) => store.logic.any(parameters.iter().map(|operand| self.truth(operand))),
            ("STREQUAL" | "EQUAL", [left, right]) => {
                let both = format!("{}\0{}", source_of(left), source_of(right));
                self.compare(&[Node::Text(&both)], |text| {
                    text.split_once('\0').is_some_and(|(a, b)| a == b)
                })
            }
            ("PLATFORM_ID", _) => any_of(parameters, Store::platform_is),
            ("C_COMPILER_ID" | "CXX_COMPILER_ID", _) => any_of(parameters, Store::compiler_is),
            ("COMPILE_LANG_AND_ID" | "LINK_LANG_AND_ID", [language, compilers @ ..])
                if matches!(&*source_of(language), "C" | "CXX") =>
            {
                store.and(usage(&source_of(language)), any_of(compilers, Store::compiler_is))
            }
            ("COMPILE_LANGUAGE" | "LINK_LANGUAGE", _) => any_of(parameters, |store, language| {
                store.test(Subject::Usage(store.text(language)), Test::True { default: true })
            }),
            (name, _)
                if name == "CONFIG" || name.contains("_ID") || name.starts_with("VERSION_") =>
            {
                usage(expression.source)
            }
            _ => store.unknown_condition(),
        }
    }

    /// Where a test on plain text holds.
    fn compare(&self, nodes: &[Node], test: impl Fn(&str) -> bool) -> Cond {
        let store = self.store;
        let alternatives = store.resolved(Item::new(store.text(&source_of(nodes)), Origin::NONE));
        store.logic.any(alternatives.into_iter().map(|Item { text, when, .. }| {
            let holds = match store.sole_hole(text) {
                Some(Hole::Opaque(opaque)) if store.is_found_path(opaque.subject) => {
                    test(store.str(text)).into()
                }
                _ if !store.is_known(text) || store.str(text).contains("$<") => {
                    store.unknown_condition()
                }
                _ => test(&store.settled(text)).into(),
            };
            store.and(when, holds)
        }))
    }
}

fn source_of(nodes: &[Node]) -> String {
    nodes
        .iter()
        .map(|(Node::Text(source) | Node::Expression(Expression { source, .. }))| *source)
        .collect()
}
