//! Dynamic scopes by shallow binding: each name has a stack, so a call copies nothing.

use cmakelint_model::{Cond, Origin, Store, Text, Value};

use super::Layers;

/// All that is known of one name.
#[derive(Default)]
pub struct Variable {
    /// With the depth of each one's scope, innermost last.
    bindings: Vec<(usize, Layers)>,
    pub cache: Option<Layers>,
    /// `None` until it is first read where nothing has set it.
    pub outside: Option<Outside>,
    /// What unseen packages set it to, and the number of searches when that was worked out.
    pub found: (Value, usize),
    /// The first command that set or unset it.
    pub assigned: Option<Origin>,
    /// Whether the project's own code and vendored code have read it.
    pub read_by: [bool; 2],
}

/// What gives a variable its value before the project does.
#[derive(Clone)]
pub enum Outside {
    Nothing,
    Toolchain(Value),
    /// The user, the consumer, or code that was not read.
    Open(Value),
}

impl Variable {
    /// Whether only the project's own assignments give it a value, after so many searches.
    pub fn is_plain(&self, searches: usize) -> bool {
        matches!(
            (&self.outside, &self.cache, self.assigned),
            (Some(Outside::Nothing), None, Some(_))
        ) && self.found.0.defined.is_false()
            && self.found.1 == searches
    }

    /// The value that it was read with, from outside the project.
    pub fn given(&self) -> Option<Value> {
        match self.outside.clone()? {
            Outside::Toolchain(value) | Outside::Open(value) => Some(value),
            Outside::Nothing => None,
        }
    }
}

pub struct Scopes {
    /// By the name's index, the variable's index plus one.
    slots: Vec<u32>,
    variables: Vec<(Text, Variable)>,
    /// Each scope's entry condition, and where its names start in `bound`.
    scopes: Vec<(Cond, usize)>,
    bound: Vec<Text>,
    /// Names that were bound in a scope, by its depth, while an inner one was open.
    bound_late: Vec<(usize, Text)>,
}

impl Scopes {
    pub fn new(entry: Cond) -> Self {
        let (slots, variables, bound, bound_late) = Default::default();
        Self { slots, variables, scopes: vec![(entry, 0)], bound, bound_late }
    }

    pub fn depth(&self) -> usize {
        self.scopes.len() - 1
    }

    pub fn entry(&self, depth: usize) -> Cond {
        self.scopes[depth].0
    }

    pub fn variables(&self) -> impl Iterator<Item = (Text, &Variable)> {
        self.variables.iter().map(|(name, variable)| (*name, variable))
    }

    #[inline]
    fn slot(&mut self, name: Text) -> usize {
        match self.slots.get(name.index()) {
            Some(&slot @ 1..) => slot as usize - 1,
            _ => self.add(name),
        }
    }

    #[cold]
    fn add(&mut self, name: Text) -> usize {
        self.slots.resize(self.slots.len().max(name.index() + 1), 0);
        self.variables.push((name, Variable::default()));
        self.slots[name.index()] = self.variables.len() as u32;
        self.variables.len() - 1
    }

    #[inline]
    pub fn variable(&mut self, name: Text) -> &mut Variable {
        let slot = self.slot(name);
        &mut self.variables[slot].1
    }

    /// The normal variable as the scope at `depth` sees it.
    #[inline]
    pub fn read(&mut self, store: &Store, name: Text, depth: usize, now: Cond) -> Value {
        let slot = self.slot(name);
        match self.variables[slot].1.bindings.iter_mut().rfind(|binding| binding.0 <= depth) {
            Some((depth, layers)) => layers.read(store, self.scopes[*depth].0, now).clone(),
            None => Value::UNDEFINED,
        }
    }

    /// False only if the normal variable is empty or unset under every setting.
    pub fn may_have_items(&mut self, name: Text) -> bool {
        self.variable(name).bindings.last().is_some_and(|(_, layers)| layers.may_have_items())
    }

    /// See [`Layers::growing`].
    pub fn growing(&mut self, name: Text) -> Option<Cond> {
        let depth = self.depth();
        self.variable(name).bindings.last().filter(|binding| binding.0 == depth)?.1.growing()
    }

    /// The binding of the scope at `depth`. A new one starts from what the scope sees, unless
    /// that is about to be `replaced`.
    pub fn binding(
        &mut self,
        store: &Store,
        name: Text,
        depth: usize,
        replaced: bool,
    ) -> &mut Layers {
        let slot = self.slot(name);
        let bindings = &self.variables[slot].1.bindings;
        let at = bindings.iter().rposition(|binding| binding.0 <= depth).map_or(0, |at| at + 1);
        if at > 0 && bindings[at - 1].0 == depth {
            return &mut self.variables[slot].1.bindings[at - 1].1;
        }
        let seen = if replaced {
            Value::UNDEFINED
        } else {
            self.read(store, name, depth, self.entry(depth))
        };
        match depth == self.depth() {
            true => self.bound.push(name),
            false => self.bound_late.push((depth, name)),
        }
        let bindings = &mut self.variables[slot].1.bindings;
        bindings.insert(at, (depth, seen.into()));
        &mut bindings[at].1
    }

    /// Makes CMake's own variables with this prefix be worked out again.
    pub fn forget_ambient(&mut self, store: &Store, prefix: &str) {
        let read = self.variables.iter_mut().filter(|(_, variable)| variable.outside.is_some());
        read.filter(|(name, _)| store.str(*name).starts_with(prefix))
            .for_each(|(_, variable)| variable.outside = None);
    }

    pub fn push(&mut self, entry: Cond) {
        self.scopes.push((entry, self.bound.len()));
    }

    /// Ends the innermost scope, and hands over each of its bindings.
    pub fn pop(&mut self, mut each: impl FnMut(Text, Layers)) {
        let Some((_, start)) = self.scopes.pop() else { return };
        for name in self.bound.drain(start..) {
            let bindings = &mut self.variables[self.slots[name.index()] as usize - 1].1.bindings;
            bindings.pop().into_iter().for_each(|(_, layers)| each(name, layers));
        }
        let depth = self.scopes.len().wrapping_sub(1);
        self.bound
            .extend(self.bound_late.extract_if(.., |late| late.0 == depth).map(|late| late.1));
    }
}
