//! HIP's platforms, and the branches that a project has over them.

use cmakelint_edit::command::CommandEditor;
use cmakelint_model::{Cond, Subject, Test};

use crate::Context;
use crate::rules::shared::code::{self, unreferenced};

pub const VARIABLE: &str = cmakelint_knowledge::HIP_PLATFORM;
pub const MACRO_PREFIX: &str = "__HIP_PLATFORM_";

#[derive(PartialEq, Eq)]
pub struct Platform {
    pub name: &'static str,
    pub old_name: Option<&'static str>,
    /// What may follow the prefix in its macro. The first is today's.
    pub macros: &'static [&'static str],
}

pub static PLATFORMS: [Platform; 3] = [
    Platform { name: "amd", old_name: Some("hcc"), macros: &["AMD__", "HCC__"] },
    Platform { name: "nvidia", old_name: Some("nvcc"), macros: &["NVIDIA__", "NVCC__"] },
    Platform { name: "spirv", old_name: None, macros: &["SPIRV__"] },
];

impl Platform {
    /// Where it is chosen. `None` if the platform is no input of the project.
    pub fn is_chosen(&self, cx: &Context) -> Option<Cond> {
        let store = cx.store;
        let (variable, name) = (store.existing(VARIABLE)?, store.text(self.name));
        let entry = cx.project.cache.iter().find(|entry| entry.name == variable && !entry.forced);
        let subjects = [Subject::Cache, Subject::Undeclared, Subject::Environment];
        let mut subjects = subjects.into_iter().map(|subject| subject(variable));
        let subject = subjects.find(|&subject| !store.values_of(subject).is_empty())?;
        let is_given = || store.test(subject, Test::Set);
        Some(match (subject, entry) {
            // HIP's own package sets it.
            (Subject::Cache(_), None) => store.equals(subject, name),
            (_, Some(entry)) => match entry.default.items() {
                [default] if default.text == name => !is_given(),
                // The project asks the machine.
                [default, ..] if !store.is_known(default.text) => return None,
                _ => store.and(is_given(), store.equals(subject, name)),
            },
            _ => store.and(is_given(), store.equals(subject, name)),
        })
    }
}

/// The word by which a branch names the platform, if it tests that.
pub fn tested(cx: &Context, branch: CommandEditor) -> Option<String> {
    let words: Vec<_> = branch.words().collect();
    let mut tests =
        words.windows(3).filter(|it| matches!(&*it[1], "STREQUAL" | "MATCHES" | "IN_LIST"));
    tests.find_map(|test| {
        let named = platform_variable(cx, &test[0]).or_else(|| platform_variable(cx, &test[2]));
        named.or_else(|| parameter(cx, branch, &test[0])).map(String::from)
    })
}

/// The parameter that a word names, if a call passes `HIP_PLATFORM` for it.
fn parameter<'w>(cx: &Context, branch: CommandEditor, word: &'w str) -> Option<&'w str> {
    let name = unreferenced(word);
    let definition = branch.enclosing().find(|it| it.is("function"))?;
    let index = definition.position(name)?.checked_sub(1)?;
    let mut calls = code::reached(cx, &[&definition.word(0).to_ascii_lowercase()]);
    calls.any(|(_, call)| unreferenced(&call.word(index)) == VARIABLE).then_some(name)
}

/// The variable that a word names, if it is `HIP_PLATFORM` or a copy of it.
fn platform_variable<'w>(cx: &Context, word: &'w str) -> Option<&'w str> {
    let name = unreferenced(word);
    let is_copy = || {
        let command = code::storing(cx.store, code::assignment(cx, name)?)?;
        let mut inputs = command.words().filter(|word| word.contains('$'));
        Some(inputs.next()? == format!("${{{VARIABLE}}}") && inputs.next().is_none())
    };
    (name == VARIABLE || is_copy() == Some(true)).then_some(name)
}

/// Whether a command runs only for some platforms.
pub fn is_dispatched(cx: &Context, command: CommandEditor) -> bool {
    command.enclosing().any(|branch| tested(cx, branch).is_some())
}

/// Whether a command is in the last of several branches over the platform, with no `else()`.
pub fn is_in_open_dispatch(cx: &Context, command: CommandEditor) -> bool {
    let is_last = |branch: CommandEditor| {
        branch
            .file
            .commands()
            .nth(branch.syntax().body_end as usize)
            .is_some_and(|it| it.is("endif"))
    };
    command.enclosing().any(|it| it.is("elseif") && tested(cx, it).is_some() && is_last(it))
}
