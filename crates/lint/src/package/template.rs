//! Edits to a config's template and to the command that configures it.

use std::path::PathBuf;

use cmakelint_edit::Edit;
use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_edit::snippets::{self, INCLUDE_CONFIG_HELPERS, Script};
use cmakelint_model::Site;
use cmakelint_model::path::file_name;
use cmakelint_syntax::Span;

use super::consumer::Configured;
use super::installs::InstallRule;
use super::written::{command_at, last_command, last_site, runs_before};
use crate::Context;

/// Creates a file, in the style of the one that `neighbour` is in, unless the path is taken.
pub fn create(
    cx: &Context,
    path: PathBuf,
    neighbour: CommandEditor,
    code: &Script,
) -> Option<Edit> {
    let text = neighbour.file.style().render(code.to_string().as_bytes(), b"");
    cx.files.kind(&path).is_none().then_some(Edit { path, span: Span::default(), text })
}

/// `code`, after the `include` of CMake's package helpers unless that has run by `place`.
pub fn with_helpers(place: CommandEditor, code: &str) -> String {
    let includes = |it: CommandEditor| {
        it.is("include")
            && it.word(0) == "CMakePackageConfigHelpers"
            && (it.syntax().parent.is_none() || it.syntax().parent == place.syntax().parent)
    };
    match place.file.commands().take(place.index).any(includes) {
        true => code.into(),
        false => format!("{INCLUDE_CONFIG_HELPERS}\n{code}"),
    }
}

/// Writes a template, and installs it as the config `name` beside what `rule` installs.
pub fn new_config(cx: &Context, rule: InstallRule, name: &str, code: &Script) -> Option<Vec<Edit>> {
    if !snippets::is_name(name) || rule.command.enclosing().any(|opener| !is_branch(opener)) {
        return None;
    }
    // The build tree may have a config of its own, from `export()`.
    let is_taken = cx.project.generated.iter().any(|it| file_name(cx.store.str(it.path)) == name);
    let below = if is_taken { "/package" } else { "" };
    let (destination, output) =
        (rule.destination(cx)?, format!("${{CMAKE_CURRENT_BINARY_DIR}}{below}/{name}"));
    let input = format!("${{CMAKE_CURRENT_LIST_DIR}}/{name}.in");
    let mut script = snippets::configure_config(&input, &output, &destination);
    script.append(&snippets::install_files(&[output], &destination));
    let path = rule.command.file.path.with_file_name(format!("{name}.in"));
    let template = create(cx, path, rule.command, code)?;
    Some(vec![template, rule.add(with_helpers(rule.command, &script.to_string()))])
}

fn is_branch(opener: CommandEditor) -> bool {
    opener.is("if") || opener.syntax().keyword.is_branch()
}

/// The source text of a command, to write it elsewhere.
pub fn code_of(command: CommandEditor) -> String {
    let words = (0..command.arguments().len()).map(|index| command.written(index));
    let words: Vec<_> = words.map(String::from_utf8_lossy).collect();
    let mut script = Script::default();
    script.command(&command.name(), [words.join(" ")]);
    script.to_string()
}

impl<'a> Configured<'a> {
    /// The command that makes the file.
    pub fn command(self, cx: &Context<'a>) -> Option<CommandEditor<'a>> {
        last_command(cx, self.template.command)
    }

    /// Whether `@PACKAGE_INIT@` is in the template.
    pub fn names_init(self, cx: &Context<'a>) -> bool {
        self.substitutions(cx).iter().any(|it| it.0 == "PACKAGE_INIT")
    }

    /// Edits that give the file the standard start, and `PATH_VARS` for these variables.
    pub fn initialise(self, cx: &Context<'a>, variables: &[&str]) -> Option<Vec<Edit>> {
        let command = self.command(cx)?;
        let mut edits = Vec::new();
        let file = self.template.file?;
        let first = Site { file, span: cx.store.file(file).tree().commands.first()?.span };
        let start = self
            .substitutions(cx)
            .into_iter()
            .find(|it| it.0 == "PACKAGE_INIT")
            .map(|it| it.1.span);
        let uses_start = |start: Span| {
            let before =
                String::from_utf8_lossy(&cx.store.file(file).source.bytes[..start.start as usize]);
            ["set_and_check(", "@PACKAGE_", "PACKAGE_PREFIX_DIR}/"]
                .iter()
                .any(|it| before.contains(it))
        };
        if start.is_none_or(uses_start) {
            edits.extend(start.map(|late| FileEditor::from(cx.store.file(file)).replace(late, "")));
            edits.push(command_at(cx, first)?.insert_before("@PACKAGE_INIT@\n\n"));
        }
        let variables = variables.iter().filter(|&&name| command.position(name).is_none());
        let variables = variables.copied().collect::<Vec<_>>().join(" ");
        let clause =
            if variables.is_empty() { variables.clone() } else { format!("PATH_VARS {variables}") };
        if command.is("configure_file") {
            // Without `@ONLY`, the references between braces rely on the producer's values.
            let is_braced = |it: &(_, Site, _)| cx.store.site_text(it.1).starts_with('$');
            if self.substitutions(cx).iter().any(is_braced) {
                return None;
            }
            edits.extend(self.reconfigure(cx, &clause)?);
        } else if !command.is("configure_package_config_file") {
            return None;
        } else if !variables.is_empty() {
            edits.push(match command.position("PATH_VARS") {
                Some(keyword) => command.insert_arguments(keyword + 1, variables),
                None => command.append_arguments(clause),
            });
        }
        Some(edits)
    }

    /// Makes the file with `configure_package_config_file`, for the place where it is installed.
    /// `clauses` follow the destination.
    pub fn reconfigure(self, cx: &Context<'a>, clauses: &str) -> Option<Vec<Edit>> {
        let (command, rule) = (self.command(cx)?, InstallRule::of(cx, self.file)?);
        if command.file.path != rule.command.file.path {
            return None;
        }
        let path = |index| String::from_utf8(command.written(index).into()).ok();
        let destination = format!("{} {clauses}", rule.destination(cx)?);
        let code = snippets::configure_config(&path(0)?, &path(1)?, destination.trim()).to_string();
        if self.sees_destination(cx) {
            return Some(vec![command.replace(with_helpers(command, &code))]);
        }
        let same_block = command.syntax().parent == rule.command.syntax().parent;
        let moved = rule.command.insert_before(with_helpers(rule.command, &code));
        same_block.then(|| vec![command.remove(), moved])
    }

    /// Whether the variables of the install rule's destination have their values by the time that
    /// the file is made.
    pub fn sees_destination(self, cx: &Context<'a>) -> bool {
        let (Some(rule), Some(made)) =
            (InstallRule::of(cx, self.file), last_site(cx, self.template.command))
        else {
            return false;
        };
        let copies = cx
            .project
            .installs
            .iter()
            .filter(|it| last_site(cx, it.origin) == last_site(cx, rule.install.origin));
        copies.into_iter().all(|install| {
            let trail = cx.store.trail(install.destination_origin, "");
            trail.iter().rev().skip(1).all(|step| runs_before(cx, step.site, made))
        })
    }

    /// Edits that add `@ONLY`, and write `@NAME@` for each `${NAME}` that is meant for the producer.
    pub fn leave_braces(self, cx: &Context<'a>) -> Option<Vec<Edit>> {
        let command =
            self.command(cx).filter(|it| it.is("configure_file") && !self.template.at_only)?;
        let mut edits = vec![command.append_arguments("@ONLY")];
        for (name, site, it) in self.substitutions(cx) {
            let is_producers =
                !it.value.defined.is_false() && !name.starts_with("CMAKE_CURRENT_LIST_");
            if is_producers && cx.store.site_text(site) == format!("${{{name}}}") {
                edits.push(command_at(cx, site)?.file.replace(site.span, format!("@{name}@")));
            }
        }
        Some(edits)
    }
}
