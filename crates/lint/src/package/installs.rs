//! Reads and edits the rules that write and install a package's files.

use cmakelint_edit::Edit;
use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::snippets::{self, Place, Script};
use cmakelint_model::path::absolute;
use cmakelint_model::{
    Cond, Content, Generated, Install, Installed, InstalledFile, Rendering, Text,
};
use rustc_hash::FxHashMap;

use super::guard::speller;
use super::template::code_of;
use super::written::{Written, last_command};
use crate::{Context, Report};

/// The rule that installs a file. There is none in a real prefix.
pub fn rule_of<'a>(cx: &Context<'a>, file: &InstalledFile) -> Option<&'a Install> {
    Some(&cx.project.installs[file.install?])
}

/// Marks a report about what a rule installs as one for this project, wherever its cause lies,
/// unless the rule is a vendored project's.
pub fn claim(cx: &Context, rule: Option<&Install>, report: Report) -> Report {
    let is_vendored = rule.is_some_and(|rule| cx.project.directory(rule.directory).vendored);
    if is_vendored { report } else { report.reaches_package() }
}

/// What configuring writes to a path.
pub fn generated<'a>(
    cx: &Context<'a>,
    path: Text,
) -> impl Iterator<Item = &'a Generated> + use<'a> {
    struct ByPath(FxHashMap<Text, Vec<usize>>);
    let all = &cx.project.generated;
    let by_path = cx.shared(|| {
        let mut by_path = FxHashMap::<_, Vec<_>>::default();
        all.iter()
            .enumerate()
            .for_each(|(index, it)| by_path.entry(it.path).or_default().push(index));
        ByPath(by_path)
    });
    // Only the last few writes to one path can matter.
    const MAX_WRITES: usize = 64;
    let writes = by_path.0.get(&path).map_or(&[][..], Vec::as_slice);
    let last = writes[writes.len().saturating_sub(MAX_WRITES)..].to_vec();
    last.into_iter().map(|index| &all[index])
}

/// The file that a rule installs, and those that it is a copy of.
pub fn originals<'a>(
    cx: &Context<'a>,
    file: &InstalledFile,
) -> impl Iterator<Item = Text> + use<'a> {
    let copied = generated(cx, file.source).filter_map(|generated| match generated.content {
        Content::Copy(original) => Some(original),
        _ => None,
    });
    copied.chain([file.source])
}

/// The texts that configuring gives an installed file, each with where it is that text.
pub fn renderings<'a>(cx: &Context<'a>, file: &InstalledFile) -> Vec<(&'a Rendering, Cond)> {
    let all = originals(cx, file).flat_map(|path| generated(cx, path));
    all.filter_map(|generated| match &generated.content {
        Content::Text(rendering) => Some((rendering, cx.store.and(generated.when, file.when))),
        _ => None,
    })
    .collect()
}

/// Where a file of this path is installed.
pub fn is_installed(cx: &Context, path: &str) -> Cond {
    let files = cx.model.installed.iter().filter(|file| cx.store.str(file.path) == path);
    cx.store.logic.any(files.map(|file| file.when))
}

/// Where an `install(CODE)` or `install(SCRIPT)` may write a file of this name.
pub fn may_be_scripted(cx: &Context, name: &str) -> Cond {
    let store = cx.store;
    let may_write = |install: &&Install| match install.what {
        Installed::Code(code) => {
            let script = store.str(code).ends_with(".cmake").then(|| {
                let base = store.str(cx.project.directory(install.directory).source);
                cx.files.read(&cx.model.scope.real_path(&absolute(store.str(code), base))?).ok()
            });
            match script {
                Some(script) => {
                    script.is_none_or(|it| String::from_utf8_lossy(&it.bytes).contains(".cmake"))
                }
                None => !store.is_known(code) || store.str(code).contains(name),
            }
        }
        _ => false,
    };
    store.logic.any(cx.project.installs.iter().filter(may_write).map(|install| install.when))
}

/// Where a project that has export sets puts no target into any.
pub fn exports_nothing(cx: &Context) -> Cond {
    let members = cx.project.exports.iter().flat_map(|set| &set.members);
    let is_filled = cx.store.logic.any(members.map(|member| member.when));
    cx.store.and((!cx.project.exports.is_empty()).into(), !is_filled)
}

/// The rules that install an export set.
pub fn export_rules<'a>(
    cx: &Context<'a>,
    name: Text,
) -> impl Iterator<Item = &'a Install> + use<'a> {
    cx.project.installs.iter().filter(move |install| {
        matches!(install.what, Installed::Export { set, .. } | Installed::PackageInfo { set }
            if set == name)
    })
}

/// An `install` command that is the project's to edit.
#[derive(Clone, Copy)]
pub struct InstallRule<'a> {
    pub install: &'a Install,
    pub command: CommandEditor<'a>,
}

impl<'a> InstallRule<'a> {
    pub fn new(cx: &Context<'a>, install: &'a Install) -> Option<Self> {
        let command = last_command(cx, install.origin).filter(|command| command.is("install"))?;
        Some(Self { install, command })
    }

    pub fn of(cx: &Context<'a>, file: &InstalledFile) -> Option<Self> {
        Self::new(cx, rule_of(cx, file)?)
    }

    /// Its destination, as code for a command beside it.
    pub fn destination(self, cx: &Context) -> Option<String> {
        match Written::last(cx, self.install.destination_origin) {
            Some(it) => String::from_utf8(it.command.written(it.index).into()).ok(),
            None => speller(cx, Place::Listfile).argument(self.install.destination),
        }
    }

    /// Adds code below it, or below the loop that it is in.
    pub fn add(self, code: impl ToString) -> Edit {
        let outer = self.command.enclosing().next().filter(|opener| opener.is("foreach"));
        outer.map_or(self.command, CommandEditor::closer).insert_after(code.to_string())
    }

    /// Takes it out of the `if` around it.
    pub fn make_unconditional(self) -> Option<Vec<Edit>> {
        let (command, code) = (self.command, code_of(self.command));
        let block = command.enclosing().next().filter(|it| it.is("if"))?;
        let end = block.closer();
        Some(match end.index - block.index {
            2 => vec![block.remove(), command.remove(), end.replace(code)],
            _ => vec![command.remove(), end.insert_after(code)],
        })
    }

    /// Has its file, which is copied as it is, configured first.
    pub fn configure_first(self, cx: &Context<'a>, name: &str) -> Option<Vec<Edit>> {
        let file = Written::last(cx, self.install.origin).filter(|it| it.text().ends_with(name))?;
        let output = format!("\"${{CMAKE_CURRENT_BINARY_DIR}}/{}\"", snippets::escape(name));
        let input = String::from_utf8(self.command.written(file.index).into()).ok()?;
        let mut script = Script::default();
        script.command("configure_file", [&input, &output, "@ONLY"]);
        Some(vec![
            self.command.insert_before(script.to_string()),
            self.command.replace_argument(file.index, output),
        ])
    }

    /// Installs another file, given as code, in the same place.
    pub fn add_file(self, cx: &Context, file: String) -> Option<Edit> {
        Some(self.add(snippets::install_files(&[file], &self.destination(cx)?)))
    }

    /// Installs its file, now called `old`, under another name.
    pub fn rename(self, cx: &Context<'a>, old: &str, new: &str) -> Option<Vec<Edit>> {
        let command = self.command;
        let keyword = if command.word(0) == "EXPORT" { "FILE" } else { "RENAME" };
        if let Some(at) = command.position(keyword) {
            return Some(vec![command.replace_argument(at + 1, new)]);
        }
        if keyword == "FILE" {
            return Some(vec![command.append_arguments(format!("FILE {new}"))]);
        }
        // A name that a wrapper is given goes both to the file's maker and to this rule.
        let given = Written::spelling(cx, self.install.origin, old);
        let file = Written::last(cx, self.install.origin)?;
        if let Some(given) = given.filter(|given| given.site != file.site) {
            return Some(vec![given.replace_part(old, new)?]);
        }
        if file.variable().is_some() || command.enclosing().any(|it| it.is("foreach")) {
            return None;
        }
        if command.position("DESTINATION") == Some(2) {
            return Some(vec![command.append_arguments(format!("RENAME {new}"))]);
        }
        let source = String::from_utf8(command.written(file.index).into()).ok()?;
        let destination = format!("{} RENAME {new}", self.destination(cx)?);
        Some(vec![file.remove(), self.add(snippets::install_files(&[source], &destination))])
    }
}
