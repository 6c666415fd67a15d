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
        let holds = |guard: CommandEditor| guard.inside().any(|it| it.index == command.index);
        let is_guard = |guard: CommandEditor| match threshold(guard) {
            Some((least, from_then_on)) => from_then_on == holds(guard) && least >= needed,
            None => tests_version(guard) || guard.words().any(|word| self.words.contains(&*word)),
        };
        let leaves_early = |it: CommandEditor| {
            let leaves = it.is("return") || it.is("message") && it.word(0) == "FATAL_ERROR";
            leaves && code::guards(it).any(tests_version)
        };
        code::guards(command).any(is_guard)
            || command.file.commands().take(command.index).any(leaves_early)
    }
}

/// If a test is one plain comparison: the release at which its result changes, and to what.
fn threshold(guard: CommandEditor) -> Option<(Version, bool)> {
    let words: Vec<_> = guard.words().collect();
    let words: Vec<&str> = words.iter().map(|word| code::unreferenced(word)).collect();
    let negated = words.strip_prefix(&["NOT"]);
    let ["CMAKE_VERSION", operator, version] = *negated.unwrap_or(&words) else { return None };
    let (major, minor) = parse_version(version)?;
    let least = match operator {
        "VERSION_GREATER_EQUAL" | "VERSION_LESS" => (major, minor),
        // These mostly mean the next release, as in `VERSION_GREATER 3.12.99`.
        "VERSION_GREATER" | "VERSION_LESS_EQUAL" => (major, minor.saturating_add(1)),
        _ => return None,
    };
    Some((least, operator.contains("GREATER") == negated.is_none()))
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
        // A helper may be handed the test, and the name for its result.
        if command.syntax().keyword == Keyword::None
            && (2..command.arguments().len()).any(|at| {
                command.written(at).starts_with(b"VERSION_")
                    && code::unreferenced(&command.word(at - 1)) == "CMAKE_VERSION"
            })
        {
            words.insert(command.word(0).into_owned());
        }
        if is_test && command.inside().any(is_stop) || command.is("cmake_minimum_required") {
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

#[cfg(test)]
mod tests {
    use crate::rules::project::minimum_version::RULE;
    use crate::testing::findings;

    #[test]
    fn a_guard_counts_only_on_its_right_side() {
        for (guard, expected) in [
            ("if(CMAKE_VERSION VERSION_LESS 3.14)\nelse()", 1),
            ("if(CMAKE_VERSION VERSION_LESS 3.15)\nelse()", 0),
            ("if(NOT ${CMAKE_VERSION} VERSION_LESS_EQUAL 3.14)", 0),
        ] {
            let project =
                format!("cmake_minimum_required(VERSION 3.10)\n{guard}\nlist(POP_BACK a)\nendif()");
            assert_eq!(findings(&RULE, &project).len(), expected, "{guard}");
        }
    }
}
