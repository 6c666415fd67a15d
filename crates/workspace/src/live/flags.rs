//! Judges the flags that an edit has spelt out, each command on its own.

use std::path::Path;
use std::sync::Arc;

use cmakelint_eval::{Request, evaluate};
use cmakelint_lint::{Finding, Location, Rule};
use cmakelint_model::{MemoryFiles, Source};
use cmakelint_syntax::Command;

use super::moves::Moves;
use crate::Job;

/// For these it hardly matters what the rest of the project does.
const RULES: [&str; 3] = ["definition-in-options", "include-in-options", "library-in-options"];

/// The findings at new words of a file. They have no notes, and no fixes.
pub fn findings(job: Job, path: &Path, source: &Arc<Source>, moves: &Moves) -> Vec<Finding> {
    let edited = edited_commands(source, moves);
    if edited.is_empty() {
        return Vec::new();
    }
    let files = stand_in(source, &edited);
    let enabled = |rule: &Rule| RULES.contains(&rule.name) && job.settings.enables(rule);
    let verdict = job.on_large_stack(|| {
        let model = evaluate(&Request::new(MemoryFiles::scope()), &files);
        Ok(cmakelint_lint::check(&model, &files, &job.settings.lint, &enabled))
    });
    let each = verdict.unwrap_or_default().findings.into_iter().flat_map(Finding::unfold);
    each.filter(|finding| moves.is_new(finding.location.span))
        .map(|finding| Finding {
            location: Location { path: path.into(), source: source.clone(), ..finding.location },
            related: Vec::new(),
            fix: None,
            ..finding
        })
        .collect()
}

/// Those that add options, use no variable and lie in no block.
fn edited_commands<'a>(source: &'a Source, moves: &Moves) -> Vec<&'a Command> {
    let tree = source.tree();
    let is_edited = |command: &&Command| {
        tree.arguments(command).iter().any(|argument| moves.is_new(argument.span))
            && command.name.text(&source.bytes).to_ascii_lowercase().ends_with("_options")
            && !source.bytes[command.span.range()].contains(&b'{')
    };
    let outermost = tree.commands.iter().filter(|it| it.parent.is_none() && tree.errors.is_empty());
    outermost.filter(is_edited).collect()
}

/// A project that makes the commands' targets, and then runs each at its own place in a file.
fn stand_in(source: &Source, commands: &[&Command]) -> MemoryFiles {
    let (mut top, mut text) = (String::new(), Vec::new());
    for command in commands {
        let is_on_target =
            command.name.text(&source.bytes).to_ascii_lowercase().starts_with("target_");
        if let Some(target) = source.tree().arguments(command).first().filter(|_| is_on_target) {
            top += &format!("add_library({})\n", target.span.text(&source.bytes));
        }
        text.resize(command.span.start as usize, b' ');
        text.extend(source.bytes[command.span.range()].iter().chain(b"\n"));
    }
    let mut files = MemoryFiles::new(&format!("{top}include(edited.cmake)"));
    files.insert(MemoryFiles::path("edited.cmake"), text);
    files
}

#[cfg(test)]
mod tests {
    use cmakelint_model::Scope;

    use super::*;
    use crate::{Flags, Settings};

    fn found(old: &str, new: &str) -> Vec<String> {
        let path = Path::new("/tree/CMakeLists.txt");
        let [old, new] = [old, new].map(|text| crate::source(path, text.into()));
        let scope = Scope::File { root: "/tree".into(), file: path.into() };
        let settings = Settings::without_file("/tree".as_ref(), &Flags::default());
        let all = findings(Job::new(&scope, &settings), path, &new, &Moves::between(&old, &new));
        all.iter().map(|it| it.location.span.text(&it.location.source.bytes).into()).collect()
    }

    #[test]
    fn judges_only_new_words_that_need_no_context() {
        let old = "add_library(a a.c)\nADD_COMPILE_OPTIONS(-DOLD)\n";
        assert_eq!(found(old, &old.replace("-DOLD", "-DOLD -DNEW -I/new")), ["-DNEW", "-I/new"]);
        assert_eq!(found(old, &format!("{old}target_link_options(a PRIVATE -lm)")), ["-lm"]);
        for new in ["add_compile_options(${first} -DX)", "if(A)\nadd_compile_options(-DX)\nendif()"]
        {
            assert_eq!(found(old, &format!("{old}{new}")), [""; 0], "{new}");
        }
    }
}
