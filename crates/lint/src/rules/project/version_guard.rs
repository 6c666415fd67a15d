//! The ways in which a project keeps code from a CMake that is too old for it.

use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_knowledge::{Version, parse_version};
use cmakelint_syntax::Keyword;
use rustc_hash::FxHashSet;

use crate::Context;
use crate::rules::shared::code;
use crate::rules::shared::condition::is_operator;

pub struct Guards {
    words: FxHashSet<String>,
}

impl Guards {
    pub fn of(cx: &Context) -> Self {
        Self { words: guard_words(cx) }
    }

    /// Whether a command may well run only with CMake `needed` or newer.
    pub fn cover(&self, command: CommandEditor, needed: Version) -> bool {
        let is_guard = |guard: CommandEditor| match least_version(guard) {
            Some(least) if code::inside(guard).any(|it| it.index == command.index) => {
                least >= needed
            }
            _ => tests_version(guard) || guard.words().any(|word| self.words.contains(&*word)),
        };
        let leaves_early = |it: CommandEditor| {
            let leaves = it.is("return") || it.is("message") && it.word(0) == "FATAL_ERROR";
            leaves && code::guards(it).any(tests_version)
        };
        code::guards(command).any(is_guard)
            || command.file.commands().take(command.index).any(leaves_early)
    }
}

/// The oldest CMake that passes a test, if that is one plain comparison.
fn least_version(guard: CommandEditor) -> Option<Version> {
    let words: Vec<_> = guard.words().collect();
    let words: Vec<&str> = words.iter().map(|it| it.trim_matches(['$', '{', '}'])).collect();
    match words[..] {
        ["CMAKE_VERSION", "VERSION_GREATER_EQUAL", version]
        | ["NOT", "CMAKE_VERSION", "VERSION_LESS", version] => parse_version(version),
        // This mostly means the next release, as in `VERSION_GREATER 3.12.99`.
        ["CMAKE_VERSION", "VERSION_GREATER", version] => {
            parse_version(version).map(|(major, minor)| (major, minor.saturating_add(1)))
        }
        _ => None,
    }
}

pub fn tests_version(guard: CommandEditor) -> bool {
    guard.words().any(|word| {
        let version = word.contains("CMAKE_VERSION")
            || word.contains("CMAKE_MINOR_VERSION")
            || word.contains("CMAKE_MAJOR_VERSION");
        version || word == "POLICY" || word == "COMMAND"
    })
}

/// The variables that stand for a version test: those that one sets, and the options for which
/// one demands more.
fn guard_words(cx: &Context) -> FxHashSet<String> {
    let mut words = FxHashSet::default();
    for command in cx.store.files().flat_map(|(_, file)| FileEditor::from(file).commands()) {
        let is_test = matches!(command.syntax().keyword, Keyword::If | Keyword::ElseIf)
            && tests_version(command);
        let is_stop = |it: CommandEditor| it.is("message") && it.word(0).ends_with("_ERROR");
        if is_test {
            let block = command
                .file
                .commands()
                .take(command.syntax().block_end.max(command.syntax().body_end) as usize)
                .skip(command.index);
            words.extend(block.filter_map(|it| match &*it.name() {
                "set" | "option" => Some(it.word(0).into_owned()),
                "cmake_policy" => (it.word(0) == "GET").then(|| it.word(2).into_owned()),
                _ => None,
            }));
        }
        if is_test && code::inside(command).any(is_stop) || command.is("cmake_minimum_required") {
            words.extend(
                code::guards(command)
                    .chain([command])
                    .flat_map(CommandEditor::words)
                    .map(String::from),
            );
        }
    }
    words.retain(|word| !is_operator(word) && code::literal(word).is_some());
    words
}
