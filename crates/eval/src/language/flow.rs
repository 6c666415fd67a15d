//! Runs commands in order, down every branch that some setting takes.

use std::ops::Range;
use std::rc::Rc;

use cmakelint_model::{CallKind, Cond, Hole, Item, Origin, ProblemKind, Reached, Value};
use cmakelint_syntax::Keyword;

use super::parameters::MacroArguments;
use crate::code::{Code, Instruction};
use crate::limits;
use crate::machine::Machine;

/// What belongs to the running file, function or macro.
#[derive(Clone)]
pub struct Frame {
    /// Where `return()` has ended the file or function.
    pub returned: Cond,
    /// Where `break()` has ended the innermost loop. `None` outside loops.
    pub broken: Option<Cond>,
    /// The depth of the scope that `return(PROPAGATE)` leaves.
    pub scope: usize,
    /// The index of the function or macro.
    pub function: Option<usize>,
    pub macro_arguments: Option<Rc<MacroArguments>>,
    pub reads_matches: bool,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            returned: Cond::FALSE,
            broken: None,
            scope: 0,
            function: None,
            macro_arguments: None,
            reads_matches: false,
        }
    }
}

impl Machine<'_> {
    /// Runs `body` one call deeper, in a frame of its own.
    pub fn enter(&mut self, kind: CallKind, frame: Frame, body: impl FnOnce(&mut Self)) -> Frame {
        if self.depth == limits::DEPTH {
            self.abandon(format!(
                "calls and includes nest deeper than the limit of {}",
                limits::DEPTH
            ));
            return frame;
        }
        let (site, command, call, vendored) =
            (self.site, self.command, self.call, self.in_vendored_code);
        self.call = self.store.add_call(site, command, kind, call);
        let outer = std::mem::replace(&mut self.frame, frame);
        self.depth += 1;
        body(self);
        self.depth -= 1;
        (self.site, self.command, self.call, self.in_vendored_code) =
            (site, command, call, vendored);
        std::mem::replace(&mut self.frame, outer)
    }

    pub fn run_all(&mut self, code: &Rc<Code>) {
        self.frame.reads_matches |= code.reads_matches;
        self.run(code, 0..code.tree().commands.len());
    }

    pub fn run(&mut self, code: &Rc<Code>, range: Range<usize>) {
        let commands = &code.tree().commands;
        let mut index = range.start;
        while index < range.end && self.running() {
            let command = &commands[index];
            let body = index + 1..command.body_end as usize;
            let instruction = self.begin(code, index);
            match command.keyword {
                _ if !command.complete => {
                    self.build.blind = self.store.or(self.build.blind, self.now)
                }
                Keyword::If => self.run_if(code, index, instruction),
                Keyword::Foreach => self.run_foreach(code, instruction, body),
                Keyword::While => self.run_while(code, instruction, body),
                Keyword::Block => self.run_block(code, instruction, body),
                Keyword::Function | Keyword::Macro => self.define(code, index),
                Keyword::Placeholder => index = self.run_placeholder(code, index),
                _ => self.execute(code, index, instruction),
            }
            index = commands[index].block_end as usize;
            self.unwinding &= self.depth > self.directory_depth || self.frame.broken.is_some();
        }
    }

    /// Makes a command the current one.
    #[inline]
    pub(super) fn begin<'c>(&mut self, code: &'c Code, index: usize) -> &'c Instruction {
        let instruction = code.instruction(self.store, index);
        (self.site, self.command) = (instruction.site, instruction.name);
        self.steps += 1;
        self.commands += 1;
        match instruction.reached.get() {
            Some(known) if self.now.is_true() => self.build.reached[known].when = Cond::TRUE,
            Some(_) => {}
            None => {
                if let Some(site) = self.store.site(instruction.site) {
                    instruction.reached.set(Some(self.build.reached.len()));
                    self.build.reached.push(Reached {
                        site,
                        name: instruction.name,
                        when: self.now,
                        call: self.call,
                    });
                }
            }
        }
        instruction
    }

    fn run_if(&mut self, code: &Rc<Code>, index: usize, first: &Instruction) {
        let (tree, store, entry) = (code.tree(), self.store, self.now);
        // Where no earlier branch is taken, and where a branch has left by `return` or its like.
        let (mut rest, mut untaken, mut left) = (entry, Cond::TRUE, Cond::FALSE);
        let mut branches = tree.branches(index).peekable();
        while let Some(branch) = branches.next() {
            self.now = rest;
            let test = match tree.commands[branch].keyword {
                Keyword::Else => Cond::TRUE,
                _ if branch == index => self.condition(first),
                _ => {
                    let instruction = self.begin(code, branch);
                    self.condition(instruction)
                }
            };
            let taken = store.and(rest, test);
            let taken = if taken == entry { taken } else { store.logic.pruned(taken) };
            if taken.is_false() {
                continue;
            }
            self.now = taken;
            self.run(code, branch + 1..tree.commands[branch].body_end as usize);
            if self.now != taken {
                let stayed = store.logic.given(self.now, taken);
                left = store.or(left, store.logic.all([untaken, test, !stayed]));
            }
            if taken == rest || branches.peek().is_none() {
                break;
            }
            (rest, untaken) = (store.and(rest, !test), store.and(untaken, !test));
            if rest.is_false() {
                break;
            }
        }
        self.now = store.and(entry, !left);
    }

    fn run_block(&mut self, code: &Rc<Code>, instruction: &Instruction, body: Range<usize>) {
        let args = self.expand(&instruction.args);
        let keyed = self.keyed(&args, &["SCOPE_FOR", "PROPAGATE"]);
        let scopes = |kind| {
            keyed.lacks("SCOPE_FOR") || keyed.values("SCOPE_FOR").any(|item| self.str(item) == kind)
        };
        let (variables, policies) =
            (scopes("VARIABLES"), scopes("POLICIES").then(|| self.policies.clone()));
        let known = |item: Item| matches!(self.str(item), "VARIABLES" | "POLICIES");
        if keyed.values("").next().is_some()
            || !keyed.values("SCOPE_FOR").all(known)
            || !variables && (policies.is_none() || keyed.values("PROPAGATE").next().is_some())
        {
            return self.refuse("`block()` takes `SCOPE_FOR` with `VARIABLES` or `POLICIES`, and `PROPAGATE` with variables");
        }
        let entry = self.now;
        if variables {
            self.scopes.push(entry);
        }
        self.run(code, body);
        if variables {
            let after = std::mem::replace(&mut self.now, entry);
            keyed.values("PROPAGATE").for_each(|name| self.propagate(name, self.scopes.depth()));
            self.scopes.pop(|_, _| {});
            self.now = after;
        }
        self.policies = policies.unwrap_or_else(|| self.policies.clone());
    }

    /// Copies a variable into each scope up to the parent of the one at `depth`.
    fn propagate(&mut self, name: Item, depth: usize) {
        self.under(name.when, |this| {
            let value = this.read_normal(name.text);
            for outer in (depth.max(this.top_depth + 1) - 1..this.scopes.depth()).rev() {
                this.write_at(outer, name, value.clone());
            }
        });
    }

    pub fn return_command(&mut self, args: &[Item]) {
        const PROPAGATES: u16 = 140;
        if let Some((&first, names)) = args.split_first().filter(|_| self.policy(PROPAGATES)) {
            if self.str(first) != "PROPAGATE" {
                return self.refuse("`return()` takes only `PROPAGATE` and names");
            }
            names.iter().for_each(|&name| self.propagate(name, self.frame.scope));
        }
        self.frame.returned = self.store.or(self.frame.returned, self.now);
        self.now = Cond::FALSE;
    }

    /// Runs conditional text that stands where a command would. Returns the last command used up.
    fn run_placeholder(&mut self, code: &Rc<Code>, index: usize) -> usize {
        let commands = &code.tree().commands;
        let name = self.text(&String::from_utf8_lossy(code.bytes(commands[index].name)));
        let Some(Hole::Pieces(value)) = self.store.sole_hole(name) else {
            self.unread("generated code depends on text that is not known".into());
            return index;
        };
        let origin = self.step(code.place(self.store, commands[index].name).1);
        let mut commented = Cond::FALSE;
        for run in self.runs(value) {
            let last_line = self.str(run).rsplit('\n').next().unwrap_or_default();
            if last_line.trim_start().starts_with('#') {
                commented = self.store.or(commented, run.when);
            }
            let origin = self.store.continue_origin(run.origin, origin);
            self.under(run.when, |this| this.run_text(Item { origin, ..run }, false));
        }
        // As in `@COMMENT@find_dependency(X)`, the text may comment the next command out.
        let same_line = |next: &&cmakelint_syntax::Command| {
            let between =
                cmakelint_syntax::Span { start: commands[index].span.end, end: next.span.start };
            next.keyword == Keyword::None && !code.bytes(between).contains(&b'\n')
        };
        if commands.get(index + 1).filter(same_line).is_none() {
            return index;
        }
        self.under(!commented, |this| this.run(code, index + 1..index + 2));
        index + 1
    }

    /// The items of a list, those in a row that have one condition joined again.
    fn runs(&self, value: &Value) -> Vec<Item> {
        let items = self.narrowed(value.items());
        let join = |run: &[Item]| {
            let texts: Vec<&str> = run.iter().map(|&item| self.str(item)).collect();
            run[0].with_text(self.text(&texts.join(";")))
        };
        items.chunk_by(|left, right| left.when == right.when).map(join).collect()
    }

    /// Runs text as code. Unless it is `whole`, its blocks may end in other text.
    pub fn run_text(&mut self, text: Item, whole: bool) {
        let code = Rc::new(Code::fragment(self.store, text.text, text.origin));
        self.steps += code.tree().commands.len();
        if self.accepts(&code, whole && self.store.is_known(text.text), text.origin) {
            self.run_all(&code);
        }
    }

    /// Whether generated code parses. If it does not, that is a defect only if it is `certain`.
    pub fn accepts(&mut self, code: &Code, certain: bool, origin: Origin) -> bool {
        let Some(error) = code.tree().errors.first() else { return true };
        if certain {
            let (site, from) = code.place(self.store, error.span);
            let origin = self.store.add_step(site, self.call, [from, origin]);
            self.problem(Cond::TRUE, origin, ProblemKind::Syntax(error.kind.clone()));
        }
        self.unread("generated code could not be parsed".into());
        false
    }
}
