use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_syntax::Quoting;

use crate::rules::flags::flag::Role;
use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "overwritten-user-setting",
    group: Group::Distro,
    severity: Severity::Warning,
    summary: "The user's search path, flags or install prefix are overwritten",
    explanation: "\
Packagers pass hardening flags, their prefix and the places of dependencies through
`CMAKE_<LANG>_FLAGS`, `CMAKE_INSTALL_PREFIX` and `CMAKE_PREFIX_PATH`. Setting one without its old value
silently discards them. Adding to it, a cache default, a value for when the user gave none, and
saving and restoring it are fine.

The fix keeps the old value. It is unsafe, because the user's value then takes effect.",
    bad: "set(CMAKE_CXX_FLAGS \"-Wall\")\n",
    good: "set(CMAKE_CXX_FLAGS \"${CMAKE_CXX_FLAGS} -Wall\")\n",
    yields_to: &["hardcoded-sdk-path"],
    check: Some(check),
};

fn check(cx: &mut Context) {
    for (reached, command) in code::reached(cx, &["set"]) {
        let name = command.word(0);
        let is_flags = Role::of_variable(&name).is_some_and(|role| role != Role::Tool)
            && !name.ends_with("_INIT")
            && code::literal(&name).is_some();
        if !is_flags && !matches!(&*name, "CMAKE_PREFIX_PATH" | "CMAKE_INSTALL_PREFIX")
            || keeps_old_value(command, &name)
        {
            continue;
        }
        let report = Report::warning(
            reached.when,
            format!("`{name}` is overwritten, so what the user or packager passed in it is lost"),
        );
        let help = if name == "CMAKE_INSTALL_PREFIX" {
            "set it only `if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)`"
        } else {
            "add to the old value"
        };
        let fix = CommandEditor::at(cx.store, reached.site)
            .and_then(|command| fix(command, &name, is_flags));
        cx.report(report.at_site(reached.site).cause(&*name).help(help).fix(fix));
    }
}

fn keeps_old_value(command: CommandEditor, name: &str) -> bool {
    let reference = format!("${{{name}}}");
    let is_default = command.position("CACHE").is_some() && command.position("FORCE").is_none();
    let saves = |it: CommandEditor| {
        (it.is("set") || it.is("string"))
            && it.word(0) != name
            && it.words().any(|word| word.contains(&reference))
    };
    is_default
        || command.words().any(|word| word.contains(&reference))
        || code::guards(command).any(|guard| guard.words().any(|word| word.contains(name)))
        || command.file.commands().take(command.index).any(saves)
}

fn fix(command: CommandEditor, name: &str, is_flags: bool) -> Option<Fix> {
    let value = command.arguments().get(1).filter(|it| it.quoting != Quoting::Bracket)?;
    let edit = if name == "CMAKE_INSTALL_PREFIX" {
        command.wrap_in_if(command, "CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT")
    } else if command.position("CACHE").is_some() {
        return None;
    } else if is_flags {
        let old = format!("\"${{{name}}} ");
        command.replace_argument(
            1,
            [old.as_bytes(), &command.file.source[value.content.range()], b"\""].concat(),
        )
    } else {
        command.insert_arguments(1, format!("${{{name}}}"))
    };
    Some(Fix {
        title: format!("Keep the user's `{name}`"),
        safety: Safety::Unsafe,
        edits: vec![edit],
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn defaults_and_restored_values_are_fine() {
        assert_marked(
            &RULE,
            r#"if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
              set(CMAKE_INSTALL_PREFIX /opt/p CACHE PATH "" FORCE)
            endif()
            set(saved "${CMAKE_C_FLAGS}")
            set(CMAKE_C_FLAGS -Werror)
            set(CMAKE_C_FLAGS "${saved}")
            set(CMAKE_PREFIX_PATH /opt/deps) # here"#,
        );
    }

    #[test]
    fn keeps_the_old_flags() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
