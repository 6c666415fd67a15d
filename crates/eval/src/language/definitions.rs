//! Defining commands.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use cmakelint_model::{Cond, Function, Item, Text};
use cmakelint_syntax::{Keyword, Span};

use super::Policies;
use super::parameters::MacroArguments;
use crate::code::Code;
use crate::commands::{self, Builtin};
use crate::machine::Machine;

#[derive(Clone)]
pub enum Callee {
    Defined(Rc<Definition>),
    Builtin(Builtin),
}

impl Callee {
    /// Of two callees with one name.
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Defined(left), Self::Defined(right)) => {
                left.code.bytes(left.span) == right.code.bytes(right.span)
                    && left
                        .parameters
                        .iter()
                        .map(|it| it.text)
                        .eq(right.parameters.iter().map(|it| it.text))
                    && left.enclosing.is_none()
                    && right.enclosing.is_none()
            }
            (Self::Builtin(_), Self::Builtin(_)) => true,
            _ => false,
        }
    }
}

pub struct Definition {
    pub(super) index: usize,
    pub(super) code: Rc<Code>,
    pub(super) body: Range<usize>,
    /// From its first command to the end of its body.
    span: Span,
    pub(super) parameters: Vec<Item>,
    pub(super) is_macro: bool,
    pub(super) vendored: bool,
    pub(super) policies: Policies,
    /// Of a macro that it was defined in, whose arguments were substituted into it.
    pub(super) enclosing: Option<Rc<MacroArguments>>,
    /// The variables of a call that are costly to make, if its body names them.
    pub(super) needs_numbered: bool,
    pub(super) needs_location: bool,
    /// For a consumer, the installed file that defines it.
    pub(super) installed_file: Option<Text>,
    pub(super) reads_matches: bool,
    /// The condition of its innermost running call, and how many calls narrowed it to that.
    pub(super) running: Cell<(Cond, usize)>,
}

impl Machine<'_> {
    pub(super) fn define(&mut self, code: &Rc<Code>, index: usize) {
        let commands = &code.tree().commands;
        let command = &commands[index];
        let end = commands
            .get(command.body_end as usize)
            .map_or(commands[commands.len() - 1].span.end, |end| end.span.start);
        let span = Span { end: end.max(command.span.end), ..command.span };
        let source = code.bytes(span);
        let mentions = |word: &str| memchr::memmem::find(source, word.as_bytes()).is_some();
        let is_macro = command.keyword == Keyword::Macro;
        let reads_matches = code.reads_matches && mentions("CMAKE_MATCH");
        self.callees_read_matches |= reads_matches && !(mentions("MATCHES") || mentions("REGEX"));
        let args = self.expand(&code.instruction(self.store, index).args);
        self.each_case(&args, usize::MAX, |this, args| {
            let Some((&name, parameters)) = args.split_first() else {
                return this.too_few_arguments();
            };
            let file = this.is_consumer().then(|| this.setting("CMAKE_CURRENT_LIST_FILE"));
            let definition = Definition {
                index: this.build.functions.len(),
                code: code.clone(),
                body: index + 1..command.body_end as usize,
                span,
                parameters: parameters.to_vec(),
                is_macro,
                vendored: this.in_vendored_code,
                policies: this.policies.clone(),
                enclosing: this.frame.macro_arguments.clone(),
                needs_numbered: mentions("ARGV") || mentions("ARGC"),
                needs_location: mentions("CMAKE_CURRENT_FUNCTION"),
                installed_file: file.and_then(|it| Some(it.first()?.text)),
                reads_matches,
                running: Cell::new((Cond::FALSE, 0)),
            };
            let lowered = this.text(&this.str(name).to_ascii_lowercase());
            let parameters = parameters.iter().map(|parameter| parameter.text).collect();
            this.build.functions.push(Function {
                name: lowered,
                origin: name.origin,
                is_macro,
                parameters,
                keywords: Vec::new(),
            });
            this.override_command(lowered, Callee::Defined(Rc::new(definition)));
        });
    }

    /// Defines a command. What it replaces stays within reach as `_name`.
    fn override_command(&mut self, name: Text, callee: Callee) {
        /// Of a command that many files define in their own ways, as configs do.
        const MAX_HIDDEN: usize = 4;
        let builtin = commands::builtin(self.store.str(name))
            .map(|builtin| vec![(Cond::TRUE, Callee::Builtin(builtin))]);
        let latest = |all: &Vec<_>| all[all.len().saturating_sub(MAX_HIDDEN)..].to_vec();
        for (when, replaced) in self.callees.get(&name).map(latest).or(builtin).unwrap_or_default()
        {
            let hidden = self.text(&format!("_{}", self.store.str(name)));
            self.under(when, |this| this.add_command(hidden, replaced));
        }
        self.add_command(name, callee);
    }

    pub fn add_command(&mut self, name: Text, callee: Callee) {
        let (store, now) = (self.store, self.now);
        let callees = self.callees.entry(name).or_default();
        // The same text on several branches defines one command, not several.
        let when = callees
            .pop_if(|last| last.1.is_same(&callee))
            .map_or(now, |last| store.or(last.0, now));
        callees.retain(|(earlier, _)| !store.logic.implies(*earlier, when));
        callees.push((when, callee));
    }

    /// Where a command of this lower-case name is defined.
    pub fn has_command(&self, name: Text) -> Cond {
        let defined = self.callees.get(&name).into_iter().flatten().map(|callee| callee.0);
        self.store.or(
            cmakelint_knowledge::command(self.store.str(name)).is_some().into(),
            self.store.logic.any(defined),
        )
    }
}
