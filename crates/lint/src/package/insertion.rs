//! Adds code to a config, before or after it loads a target.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::command::{CommandEditor, FileEditor};
use cmakelint_edit::snippets::{self, INCLUDE_FIND_DEPENDENCY, Place, Repetition, Script};
use cmakelint_edit::{Edit, Safety};
use cmakelint_model::path::{file_name, parent};
use cmakelint_model::{Answer, CallKind, Cond, Item, Provenance, Search, Site, Target, Text};
use cmakelint_syntax::Dialect;

use super::consumer::Consumer;
use super::guard::{guard, speller};
use super::installs::InstallRule;
use super::paths::from_list_directory;
use super::template::new_config;
use super::written::{command_at, last_site};
use crate::Context;

/// Edits, and whether they are needed wherever they take effect.
pub type Change = (Vec<Edit>, Safety);

/// By target, some names that it may link.
pub type Links<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// The place in a package's files where a target is loaded.
#[derive(Clone, Copy)]
pub struct Insertion<'a> {
    consumer: Consumer<'a>,
    /// The `include`. `None` if the config is an export, and so is in no file yet.
    pub site: Option<Site>,
    /// Where it runs.
    care: Cond,
    /// The installed directory of the file that the code will be in.
    pub directory: &'a str,
    /// The dependency that the code is about, if there is one.
    package: &'a str,
}

impl<'a> Insertion<'a> {
    pub fn at(cx: &Context<'a>, consumer: Consumer<'a>, target: &Target) -> Option<Self> {
        let (store, directory) = (cx.store, parent(consumer.path));
        let new = |site, when| Self {
            consumer,
            site,
            care: store.and(when, consumer.config.when),
            directory,
            package: "",
        };
        let Provenance::Exported(rule) = target.provenance else {
            let step = store.last_step(target.origin)?;
            let include = store.stack(step.call).into_iter().find(|it| it.kind == CallKind::File);
            let own = || {
                let calls = store.stack(step.call);
                let site = calls.last().map_or(step.site, |call| call.site);
                let statement = outermost(CommandEditor::at(store, site)?);
                Some(Site { span: statement.syntax().span, ..site })
            };
            return Some(new(Some(include.map(|call| call.site).or_else(own)?), Cond::TRUE));
        };
        if consumer.config.install == Some(rule) {
            return Some(new(None, Cond::TRUE));
        }
        let file = consumer.files(cx).into_iter().find(|file| file.install == Some(rule))?;
        let mut loads = consumer.loaded();
        let is_it = |it: &&Item| store.settled(it.text) == store.str(file.path);
        let load = loads.find(is_it)?;
        let site =
            last_site(cx, load.origin).filter(|it| consumer.sources(cx).contains(&it.file))?;
        // Code for several branches that load it goes before them all.
        if loads.filter(is_it).any(|it| last_site(cx, it.origin) != Some(site)) {
            let span = outermost(command_at(cx, site)?).syntax().span;
            return Some(new(Some(Site { span, ..site }), Cond::TRUE));
        }
        Some(new(Some(site), load.when))
    }

    pub fn about(self, package: &'a str) -> Self {
        Self { package, ..self }
    }

    /// Runs `code` before the target is loaded, where `when` holds.
    pub fn before(self, cx: &Context<'a>, when: Cond, code: &Script) -> Option<Change> {
        let (script, safety) = self.guarded(cx, when, code);
        let Some(site) = self.site else {
            return Some((self.split_config(cx, &script, &Script::default())?, safety));
        };
        let include = statement(command_at(cx, site)?);
        Some((
            self.completed(cx, include, &script, include.insert_before(script.to_string()))?,
            safety,
        ))
    }

    /// The same for a search that may come later. Before CMake 3.30 it can overwrite
    /// `PACKAGE_PREFIX_DIR`, so it goes after the last use of that.
    pub fn search(self, cx: &Context<'a>, when: Cond, code: &Script) -> Option<Change> {
        let last_use = self.site.and_then(|site| {
            let include = command_at(cx, site)?;
            let uses_prefix = |it: &CommandEditor| {
                it.words()
                    .any(|word| word.contains("@PACKAGE_") || word.contains("{PACKAGE_PREFIX_DIR"))
            };
            let last = include
                .file
                .commands()
                .rfind(uses_prefix)
                .filter(|it| it.index >= include.index)?;
            Some(outermost(last).closer())
        });
        let Some(last_use) = last_use else { return self.before(cx, when, code) };
        let (script, safety) =
            Self { care: self.consumer.config.when, ..self }.guarded(cx, when, code);
        Some((
            self.completed(cx, last_use, &script, last_use.insert_after(script.to_string()))?,
            safety,
        ))
    }

    /// Runs `code` at the end of the file, if a target links a name. That needs none of the
    /// producer's variables.
    pub fn if_linked(self, cx: &Context<'a>, links: &Links, code: &Script) -> Option<Change> {
        let include = command_at(cx, self.site?).filter(|it| !it.is_in_wrapper())?;
        let later = || include.file.commands().skip(include.index);
        let last = later().last().filter(|_| !later().any(|it| it.is("return")))?;
        let variable = format!("_{}_links", snippets::identifier(self.consumer.name));
        let mut script = Script::default();
        for (target, names) in links {
            let name = Vec::from_iter(names.iter().copied()).join("|");
            script.guarded(Some(&format!("TARGET {target}")), |script| {
                script.line(format!(
                    "get_target_property({variable} {target} INTERFACE_LINK_LIBRARIES)"
                ));
                script.guarded(Some(&format!("{variable} MATCHES \"{name}\"")), |it| {
                    _ = it.append(code)
                });
            });
        }
        let edit = last.insert_after(script.to_string());
        Some((self.completed(cx, last, &script, edit)?, Safety::Safe))
    }

    /// Runs `code` after the target is loaded.
    pub fn after(self, cx: &Context<'a>, code: &Script) -> Option<Vec<Edit>> {
        match self.site {
            Some(site) => {
                Some(vec![statement(command_at(cx, site)?).closer().insert_after(code.to_string())])
            }
            None => self.split_config(cx, &Script::default(), code),
        }
    }

    /// The file that the code goes into, if it is there already.
    pub fn file(self, cx: &Context<'a>) -> Option<FileEditor<'a>> {
        Some(command_at(cx, self.site?)?.file)
    }

    fn guarded(self, cx: &Context<'a>, when: Cond, code: &Script) -> (Script, Safety) {
        let guard = guard(cx, self.consumer, self.package, when, self.care);
        let mut script = Script::default();
        script.guarded(guard.test.as_deref(), |script| {
            script.append(code);
        });
        (script, if guard.exact { Safety::Safe } else { Safety::Unsafe })
    }

    /// `edit`, which adds `code` at `place`, with what the code needs: the `include` for its
    /// searches, and a file that is configured for its substitutions.
    fn completed(
        self,
        cx: &Context<'a>,
        place: CommandEditor,
        code: &Script,
        edit: Edit,
    ) -> Option<Vec<Edit>> {
        let (code, file) = (code.to_string(), cx.store.file(self.site?.file));
        let mut edits =
            Vec::from_iter(include_macro(place).filter(|_| code.contains("find_dependency(")));
        edits.push(edit);
        if code.contains('@') && file.dialect != Dialect::Template {
            let is_config = file.model_path == self.consumer.config.source;
            let rule = InstallRule::of(cx, self.consumer.config)
                .filter(|_| is_config && !file.source.bytes.contains(&b'@'))?;
            edits.extend(rule.configure_first(cx, file_name(self.consumer.path))?);
        }
        Some(edits)
    }

    /// Turns an export that doubles as the config into a targets file and a config that loads it.
    fn split_config(self, cx: &Context<'a>, before: &Script, after: &Script) -> Option<Vec<Edit>> {
        let config = file_name(self.consumer.path);
        let targets =
            config.replace("Config.cmake", "Targets.cmake").replace("-config.", "-targets.");
        let mut body = snippets::include_beside(&targets);
        body.append(after);
        let template = snippets::config_template(self.consumer.name, before, &body);
        // The static and the shared library may each install it.
        let mut edits = Vec::new();
        for file in cx.model.installed.iter().filter(|it| it.path == self.consumer.config.path) {
            let rule = InstallRule::of(cx, file)?;
            let own =
                [rule.rename(cx, config, &targets)?, new_config(cx, rule, config, &template)?];
            let new: Vec<_> = own.concat().into_iter().filter(|it| !edits.contains(it)).collect();
            edits.extend(new);
        }
        Some(edits)
    }

    /// The producer's search as the config repeats it, and the edits that install its Find module.
    pub fn repeat(
        self,
        cx: &Context<'a>,
        search: &Search,
        when: Cond,
    ) -> Option<(Script, Vec<Edit>)> {
        let (directory, edits) = match search.answer {
            Answer::Module(module) => {
                let (directory, edits) = install_module(cx, self.consumer, module, when)?;
                (Some(from_list_directory(self.directory, directory)), edits)
            }
            _ => (None, Vec::new()),
        };
        let how = Repetition { spare_components: &[], module_directory: directory.as_deref() };
        Some((speller(cx, Place::Template).search(self.consumer.name, search, when, how), edits))
    }
}

/// The installed directory of a Find module, and the edits that put it there if it is not yet.
pub fn install_module<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    module: Text,
    when: Cond,
) -> Option<(&'a str, Vec<Edit>)> {
    let copies = || cx.model.installed.iter().filter(|file| file.source == module);
    if let Some(copy) = copies().find(|copy| !cx.possible(cx.store.and(when, !copy.when))) {
        return Some((parent(cx.store.str(copy.path)), Vec::new()));
    }
    let rule = InstallRule::of(cx, consumer.config)?;
    let edit = rule.add_file(cx, speller(cx, Place::Listfile).argument(module)?)?;
    Some((parent(consumer.path), vec![edit]))
}

/// The command, or the loop that it is in.
fn statement(command: CommandEditor) -> CommandEditor {
    command.enclosing().filter(|opener| opener.is("foreach")).last().unwrap_or(command)
}

/// The statement of the file itself that holds a command.
fn outermost(command: CommandEditor) -> CommandEditor {
    let is_top =
        |it: &CommandEditor| it.syntax().parent.is_none() && it.closer().index >= command.index;
    command.file.commands().find(is_top).unwrap_or(command)
}

/// Adds the `include` that `find_dependency` needs, if the file has none by `place`.
pub fn include_macro(place: CommandEditor) -> Option<Edit> {
    let includes = |it: CommandEditor| {
        it.is("include") && it.word(0) == "CMakeFindDependencyMacro" && it.syntax().parent.is_none()
    };
    let is_included = place.file.commands().take(place.index).any(includes);
    (!is_included).then(|| outermost(place).insert_before(INCLUDE_FIND_DEPENDENCY))
}
