//! A binary decision diagram with complement edges, whose operations run on fuel.

use std::ops::Not;

/// A Boolean input. Later atoms lie nearer the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub(crate) u32);

impl Atom {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A node, and in the low bit whether it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cond(u32);

impl Cond {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn is_true(self) -> bool {
        self == Self::TRUE
    }

    pub fn is_false(self) -> bool {
        self == Self::FALSE
    }

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }

    /// The condition if `value` is true, and else its negation.
    pub fn equals(self, value: bool) -> Self {
        Self(self.0 ^ u32::from(!value))
    }

    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    /// Of its node.
    pub(crate) fn index(self) -> usize {
        self.0 as usize >> 1
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl From<bool> for Cond {
    fn from(value: bool) -> Self {
        Self::TRUE.equals(value)
    }
}

impl Not for Cond {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// What is assumed of an atom when a setting is searched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prior {
    /// Takes its default, unless changing it is worth the cost.
    Input { default: bool, cost: u32 },
    /// Cannot be chosen, so a goal must hold for both of its values.
    Unknown,
    /// Equals a condition over earlier atoms.
    Defined(Cond),
}

#[derive(Clone, Copy)]
struct Node {
    /// The atom's number plus one, so that the constant lies below every atom.
    level: u32,
    low: Cond,
    high: Cond,
    /// The size as a tree: a cheap upper bound of the size as a diagram.
    weight: u32,
    sketch: Sketch,
}

/// What can be said of a condition without walking it.
#[derive(Clone, Copy)]
pub struct Sketch {
    /// Its value under each of 64 fixed settings, of which the first is the defaults. Conditions
    /// that share one are not disjoint.
    pub samples: u64,
    /// A bit for each input that it depends on, hashed, and the two below.
    support: u64,
}

const NAMED: u64 = 1;
const UNKNOWN: u64 = 2;

impl Sketch {
    pub fn by_default(self) -> bool {
        self.samples & 1 == 1
    }

    /// Conditions that share none of these bits share no input.
    pub fn inputs(self) -> u64 {
        self.support & !(NAMED | UNKNOWN)
    }

    pub fn has_name(self) -> bool {
        self.support & NAMED != 0
    }

    pub fn has_unknown(self) -> bool {
        self.support & UNKNOWN != 0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    And,
    Given,
    Implied,
    /// The answers of `Logic`, which sees through names.
    NamedAnd,
    NamedGiven,
    Disjoint,
    Pruned,
}

/// A remembered result. Operands are never both constant, so the empty entry matches nothing.
#[derive(Clone, Copy)]
struct Memo(Operation, Cond, Cond, Cond);

const NO_MEMO: Memo = Memo(Operation::And, Cond::TRUE, Cond::TRUE, Cond::TRUE);
const MAX_MEMOS: usize = 1 << 15;

fn hash(f: Cond, g: Cond, extra: u32) -> usize {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let mixed = (u64::from(f.0) << 32 | u64::from(g.0)).wrapping_mul(ODD);
    ((mixed ^ mixed >> 32 ^ u64::from(extra)).wrapping_mul(ODD) >> 32) as usize
}

/// Operations yield `None` when the fuel runs out.
pub struct Diagram {
    nodes: Vec<Node>,
    /// With the condition that each is true.
    atoms: Vec<(Prior, Cond)>,
    /// Open addressing, at most half full. `Cond::TRUE` marks a free slot.
    unique: Vec<Cond>,
    /// Lossy, and grown with the diagram so that small projects touch little memory.
    memos: Vec<Memo>,
    pub fuel: u32,
    /// All the fuel that was ever spent.
    pub spent: usize,
}

impl Default for Diagram {
    fn default() -> Self {
        let constant = Node {
            level: 0,
            low: Cond::TRUE,
            high: Cond::TRUE,
            weight: 0,
            sketch: Sketch { samples: !0, support: 0 },
        };
        let memos = vec![NO_MEMO; 512];
        Self {
            nodes: vec![constant],
            atoms: Vec::new(),
            unique: vec![Cond::TRUE; 512],
            memos,
            fuel: 0,
            spent: 0,
        }
    }
}

impl Diagram {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    fn node(&self, f: Cond) -> &Node {
        &self.nodes[f.index()]
    }

    pub fn add_atom(&mut self, prior: Prior) -> Atom {
        let index = self.atoms.len() as u64;
        let [first, second, third] = [0, 1, 2].map(|stream| noise(3 * index + stream));
        let support = 4 << (index % 62);
        let sketch = match prior {
            Prior::Defined(f) => {
                Sketch { support: self.sketch(f).support | NAMED, ..self.sketch(f) }
            }
            // Code is mostly reached through what is true by default, so samples favour that.
            Prior::Input { default: true, .. } => {
                Sketch { samples: first | second | third | 1, support }
            }
            Prior::Input { .. } => Sketch { samples: first & !1, support },
            Prior::Unknown => Sketch { samples: first & !1, support: support | UNKNOWN },
        };
        let (level, low, high) = (index as u32 + 1, Cond::FALSE, Cond::TRUE);
        let slot = self.unique_slot(level, low, high);
        let literal = self.insert(slot, Node { level, low, high, weight: 1, sketch });
        self.atoms.push((prior, literal));
        Atom(index as u32)
    }

    pub fn prior(&self, atom: Atom) -> Prior {
        self.atoms[atom.index()].0
    }

    /// Where the atom is true.
    pub fn literal(&self, atom: Atom) -> Cond {
        self.atoms[atom.index()].1
    }

    pub fn sketch(&self, f: Cond) -> Sketch {
        let sketch = self.node(f).sketch;
        Sketch { samples: if f.is_negated() { !sketch.samples } else { sketch.samples }, ..sketch }
    }

    pub fn level(&self, f: Cond) -> u32 {
        self.node(f).level
    }

    pub fn weight(&self, f: Cond) -> u32 {
        self.node(f).weight
    }

    /// The root's atom, and the condition where that is false and where it is true.
    pub fn split(&self, f: Cond) -> Option<(Atom, Cond, Cond)> {
        let level = self.node(f).level;
        let (low, high) = self.cofactors(f, level);
        Some((Atom(level.checked_sub(1)?), low, high))
    }

    pub fn top(&self, f: Cond, g: Cond) -> u32 {
        self.node(f).level.max(self.node(g).level)
    }

    pub fn cofactors(&self, f: Cond, level: u32) -> (Cond, Cond) {
        let node = self.node(f);
        if node.level != level {
            return (f, f);
        }
        (Cond(node.low.0 ^ (f.0 & 1)), Cond(node.high.0 ^ (f.0 & 1)))
    }

    /// `atom` must be later than every atom of the two branches.
    pub fn branch(&mut self, atom: Atom, low: Cond, high: Cond) -> Cond {
        self.make(atom.0 + 1, low, high)
    }

    pub fn make(&mut self, level: u32, low: Cond, high: Cond) -> Cond {
        if low == high {
            return low;
        }
        if high.is_negated() {
            return !self.make(level, !low, !high);
        }
        let slot = self.unique_slot(level, low, high);
        if !self.unique[slot].is_true() {
            return self.unique[slot];
        }
        let weight = self.weight(low).saturating_add(self.weight(high)).saturating_add(1);
        let [atom, below, above] =
            [self.literal(Atom(level - 1)), low, high].map(|f| self.sketch(f));
        let samples = atom.samples & above.samples | !atom.samples & below.samples;
        let sketch = Sketch { samples, support: atom.support | below.support | above.support };
        self.insert(slot, Node { level, low, high, weight, sketch })
    }

    fn insert(&mut self, slot: usize, node: Node) -> Cond {
        let f = Cond((self.nodes.len() as u32) << 1);
        self.unique[slot] = f;
        self.nodes.push(node);
        if self.nodes.len() * 2 > self.unique.len() {
            self.grow();
        }
        f
    }

    /// The slot that has the node, or the free one where it belongs.
    fn unique_slot(&self, level: u32, low: Cond, high: Cond) -> usize {
        let mut slot = hash(low, high, level);
        loop {
            slot &= self.unique.len() - 1;
            let (found, node) = (self.unique[slot], self.node(self.unique[slot]));
            if found.is_true() || (node.level, node.low, node.high) == (level, low, high) {
                return slot;
            }
            slot += 1;
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.unique = vec![Cond::TRUE; self.unique.len() * 4];
        for index in 1..self.nodes.len() {
            let Node { level, low, high, .. } = self.nodes[index];
            let slot = self.unique_slot(level, low, high);
            self.unique[slot] = Cond((index as u32) << 1);
        }
        if self.memos.len() < MAX_MEMOS {
            self.memos = vec![NO_MEMO; self.memos.len() * 4];
        }
    }

    fn slot(&self, operation: Operation, f: Cond, g: Cond) -> usize {
        hash(f, g, operation as u32) & (self.memos.len() - 1)
    }

    /// Looks a result up, or spends one step on computing it.
    #[inline]
    fn memoized(
        &mut self,
        (operation, f, g): (Operation, Cond, Cond),
        compute: impl FnOnce(&mut Self) -> Option<Cond>,
    ) -> Option<Cond> {
        if let Some(known) = self.recall(operation, f, g) {
            return Some(known);
        }
        self.fuel = self.fuel.checked_sub(1)?;
        self.spent += 1;
        let result = compute(self)?;
        Some(self.remember(operation, f, g, result))
    }

    #[inline]
    pub fn recall(&self, operation: Operation, f: Cond, g: Cond) -> Option<Cond> {
        let memo = self.memos[self.slot(operation, f, g)];
        ((memo.0, memo.1, memo.2) == (operation, f, g)).then_some(memo.3)
    }

    pub fn remember(&mut self, operation: Operation, f: Cond, g: Cond, result: Cond) -> Cond {
        let slot = self.slot(operation, f, g);
        self.memos[slot] = Memo(operation, f, g, result);
        result
    }

    pub fn and(&mut self, f: Cond, g: Cond) -> Option<Cond> {
        let (f, g) = (f.min(g), f.max(g));
        if f.is_true() || f == g {
            return Some(g);
        }
        if f.is_false() || f == !g {
            return Some(Cond::FALSE);
        }
        self.memoized((Operation::And, f, g), |this| {
            let level = this.top(f, g);
            let ((f0, f1), (g0, g1)) = (this.cofactors(f, level), this.cofactors(g, level));
            let (low, high) = (this.and(f0, g0)?, this.and(f1, g1)?);
            Some(this.make(level, low, high))
        })
    }

    pub fn or(&mut self, f: Cond, g: Cond) -> Option<Cond> {
        self.and(!f, !g).map(Not::not)
    }

    /// Whether `f AND g` is false. Makes no node, and stops at the first counterexample.
    pub fn disjoint(&mut self, f: Cond, g: Cond) -> Option<bool> {
        let (f, g) = (f.min(g), f.max(g));
        if f.is_constant()
            || f == g
            || f == !g
            || self.sketch(f).samples & self.sketch(g).samples != 0
        {
            return Some(f.is_false() || g.is_false() || f == !g);
        }
        let result = self.memoized((Operation::Disjoint, f, g), |this| {
            let level = this.top(f, g);
            let ((f0, f1), (g0, g1)) = (this.cofactors(f, level), this.cofactors(g, level));
            Some((this.disjoint(f0, g0)? && this.disjoint(f1, g1)?).into())
        });
        result.map(Cond::is_true)
    }

    /// A condition that equals `f` wherever `care` holds (Coudert and Madre's restrict).
    pub fn given(&mut self, f: Cond, care: Cond) -> Option<Cond> {
        if f.is_constant() || care.is_constant() {
            return Some(f);
        }
        if f == care || f == !care {
            return Some((f == care).into());
        }
        if f.is_negated() {
            return self.given(!f, care).map(Not::not);
        }
        self.memoized((Operation::Given, f, care), |this| {
            let level = this.top(f, care);
            let ((f0, f1), (c0, c1)) = (this.cofactors(f, level), this.cofactors(care, level));
            if c0.is_false() {
                this.given(f1, c1)
            } else if c1.is_false() {
                this.given(f0, c0)
            } else if f0 == f1 {
                let either = this.or(c0, c1)?;
                this.given(f, either)
            } else {
                let (low, high) = (this.given(f0, c0)?, this.given(f1, c1)?);
                Some(this.make(level, low, high))
            }
        })
    }

    /// The conjunction of the literals that `f` implies.
    pub fn implied(&mut self, f: Cond) -> Option<Cond> {
        let Some((atom, low, high)) = self.split(f) else { return Some(f) };
        self.memoized((Operation::Implied, f, f), |this| {
            let (low, high) = (this.implied(low)?, this.implied(high)?);
            let forced = low.is_false() || high.is_false();
            Some(if forced { this.branch(atom, low, high) } else { this.common(low, high) })
        })
    }

    /// The literals that two conjunctions share.
    fn common(&mut self, f: Cond, g: Cond) -> Cond {
        if f == g || f.is_true() || g.is_true() {
            return f.min(g);
        }
        let level = self.top(f, g);
        let ((f0, f1), (g0, g1)) = (self.cofactors(f, level), self.cofactors(g, level));
        let rest = |low: Cond, high| if low.is_false() { high } else { low };
        let shared = self.common(rest(f0, f1), rest(g0, g1));
        if f0.is_false() && g0.is_false() {
            self.make(level, Cond::FALSE, shared)
        } else if f1.is_false() && g1.is_false() {
            self.make(level, shared, Cond::FALSE)
        } else {
            shared
        }
    }
}

/// Bits that look random, and are the same in every run.
pub fn noise(seed: u64) -> u64 {
    [0x9E37_79B9_7F4A_7C15, 0xBF58_476D_1CE4_E5B9, 0x94D0_49BB_1331_11EB]
        .iter()
        .fold(seed.wrapping_add(1), |bits: u64, &odd| (bits ^ bits >> 31).wrapping_mul(odd))
}
