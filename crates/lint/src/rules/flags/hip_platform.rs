//! HIP's platforms, and the branches that a project has over them.

use cmakelint_edit::command::CommandEditor;
use cmakelint_model::{Cond, Subject, Test};

use crate::Context;
use crate::rules::shared::code;

pub const VARIABLE: &str = "HIP_PLATFORM";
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

/// The variable that a branch tests, and the platforms that the branch is for, as it writes them.
/// `None` if it tests anything else.
pub fn tested(cx: &Context, branch: CommandEditor) -> Option<(String, Vec<String>)> {
    let is_test = branch.words().any(|word| matches!(&*word, "STREQUAL" | "MATCHES"));
    let words = is_test.then(|| branch.words().filter(|it| !matches!(&**it, "(" | ")" | "OR")))?;
    let (words, mut variable): (Vec<_>, _) = (words.collect(), None);
    let platforms = words.chunks(3).map(|test| {
        let [left, operator, right] = test else { return None };
        let (name, platform) = match [left, right].map(|word| platform_variable(cx, word)) {
            _ if !matches!(&**operator, "STREQUAL" | "MATCHES") => return None,
            [Some(name), _] => (name, right),
            [None, name] => (name?, left),
        };
        variable = Some(name.to_owned());
        Some(platform.to_string())
    });
    let platforms = platforms.collect::<Option<_>>()?;
    Some((variable?, platforms))
}

/// The variable that a word names, if it is `HIP_PLATFORM` or a copy of it.
fn platform_variable<'w>(cx: &Context, word: &'w str) -> Option<&'w str> {
    let name = word.strip_prefix("${").and_then(|it| it.strip_suffix('}')).unwrap_or(word);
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
