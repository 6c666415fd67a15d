use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::{INSTALL_PREFIX, Installed, Site};
use cmakelint_syntax::{Dialect, Quoting, Span, parse};

use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "install-ignores-destdir",
    group: Group::Distro,
    severity: Severity::Warning,
    summary: "Install code writes to the prefix without `DESTDIR`",
    explanation: "\
Packagers install into a staging directory by setting `DESTDIR`. CMake's own install rules follow
it, and so does `file(INSTALL)`, but other commands in `install(CODE)` and `install(SCRIPT)` act on
the build machine's real prefix.

The fix puts `$ENV{DESTDIR}` before the prefix, if the code names it once.",
    bad: "install(CODE [[file(MAKE_DIRECTORY \"${CMAKE_INSTALL_PREFIX}/var\")]])\n",
    good: "install(CODE [[file(MAKE_DIRECTORY \"$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/var\")]])\n",
    yields_to: &[],
    check: Some(check),
};

const PREFIXES: [&str; 2] = ["${CMAKE_INSTALL_PREFIX}", "${CMAKE_INSTALL_FULL_"];

fn check(cx: &mut Context) {
    let store = cx.store;
    for install in &cx.project.installs {
        let Installed::Code(text) = install.what else { continue };
        let script =
            cx.model.scope.real_path(store.str(text)).and_then(|path| cx.files.read(&path).ok());
        let code =
            script.as_ref().map_or(store.str(text).into(), |it| String::from_utf8_lossy(&it.bytes));
        let Some(step) = store
            .last_step(install.origin)
            .filter(|_| !code.contains("DESTDIR") && writes_to_prefix(&code))
        else {
            continue;
        };
        let message = "this install code acts on the prefix without `DESTDIR`, so a staged installation changes the build machine";
        let report = Report::warning(install.when, message).at_site(step.site);
        cx.report(
            report
                .help("start the path with `$ENV{DESTDIR}`, to be expanded when installing")
                .fix(fix(cx, step.site)),
        );
    }
}

fn writes_to_prefix(code: &str) -> bool {
    let tree = parse(code.as_bytes(), Dialect::Listfile);
    let file = FileEditor { path: "".as_ref(), source: code.as_bytes(), tree: &tree };
    let names_prefix = |it: CommandEditor| {
        it.words().any(|word| {
            PREFIXES.iter().chain(&[INSTALL_PREFIX]).any(|prefix| word.contains(prefix))
        })
    };
    file.commands().any(|it| {
        let writes = it.is("execute_process")
            || it.is("configure_file")
            || it.is("file") && !matches!(&*it.word(0), "INSTALL" | "RELATIVE_PATH");
        writes && names_prefix(it)
    })
}

fn fix(cx: &Context, site: Site) -> Option<Fix> {
    let command = CommandEditor::at(cx.store, site)?;
    let index = command.argument_at(site.span)?;
    let word = command.word(index);
    let mut mentions = PREFIXES.iter().flat_map(|prefix| word.matches(prefix));
    let prefix = mentions.next().filter(|_| mentions.next().is_none())?;
    let start = code::narrow(cx.store, site, prefix)?.span.start as usize;
    let start = start - usize::from(command.file.source[..start].ends_with(b"\\"));
    let escape = if command.arguments()[index].quoting == Quoting::Bracket { "" } else { "\\" };
    let edit = command.file.replace(Span::new(start, start), format!("{escape}$ENV{{DESTDIR}}"));
    Some(Fix { title: "Honour `DESTDIR`".into(), safety: Safety::Unsafe, edits: vec![edit] })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn messages_and_file_install_are_fine() {
        assert_marked(
            &RULE,
            r#"install(CODE "message(${CMAKE_INSTALL_PREFIX})")
            install(CODE "file(INSTALL a DESTINATION ${CMAKE_INSTALL_PREFIX})")
            install(CODE "execute_process(COMMAND touch ${CMAKE_INSTALL_PREFIX}/a)") # here"#,
        );
    }

    #[test]
    fn adds_the_staging_directory() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt").1, RULE.good);
    }
}
