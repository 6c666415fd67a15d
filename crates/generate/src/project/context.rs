//! What every part of the generator reads, and the notes that they leave.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use cmakelint_edit::snippets::{Place, Script, Speller, argument, identifier};
use cmakelint_knowledge::Version;
use cmakelint_model::path::relative;
use cmakelint_model::{
    Atom, BUILD_ROOT, Build, Cond, DirectoryId, FileKind, Files, GapKind, INSTALL_DIRS, Model,
    Outcome, Project, SOURCE_ROOT, Setting, Source, Store, Subject, Test, below, install_dir_hole,
};
use cmakelint_syntax::Dialect;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::conventions::is_auxiliary;
use super::existing::Existing;
use super::names::Aliases;
use crate::{PackageSettings, Question};

pub(super) struct Context<'a> {
    pub model: &'a Model,
    pub store: &'a Store,
    pub build: &'a Build,
    /// The top directory's last `project()`.
    pub project: &'a Project,
    pub settings: &'a PackageSettings,
    pub listfile: Speller<'a>,
    pub template: Speller<'a>,
    pub existing: Existing<'a>,
    pub aliases: Aliases<'a>,
    /// The package's name.
    pub name: String,
    /// The model's path of the top directory.
    pub source: &'a str,
    /// Where the generated files go, relative to `source`.
    pub directory: &'static str,
    pub minimum: Version,
    /// The variables that checks read, each with the code that sets it.
    pub probes: RefCell<IndexMap<String, Script>>,
    pub used_packages: OnceCell<BTreeSet<String>>,
    files: &'a dyn Files,
    needed: Cell<Version>,
    notes: RefCell<IndexSet<String>>,
    possible: RefCell<FxHashMap<Cond, bool>>,
}

impl<'a> Context<'a> {
    pub fn new(
        model: &'a Model,
        files: &'a dyn Files,
        settings: &'a PackageSettings,
    ) -> Result<Self, Question> {
        let (store, build) = (&model.store, &model.project);
        refuse_partial(model)?;
        let project = build.projects.iter().rfind(|project| project.directory == DirectoryId::TOP);
        let (Some(project), Some(top)) = (project, build.directories.first()) else {
            return Err(Question("the top CMakeLists.txt calls no project()".into()));
        };
        let existing = Existing::read(store, build);
        let name = settings.name.clone().or_else(|| Some(existing.config.as_ref()?.package.into()));
        let name = name.unwrap_or_else(|| store.show(project.name).into());
        Question::unless_name(&name, "the package's name, so set `name` in [package]")?;
        let mut context = Self {
            model,
            store,
            build,
            project,
            settings,
            listfile: Speller { store, build, place: Place::Listfile },
            template: Speller { store, build, place: Place::Template },
            existing,
            name,
            source: store.str(top.source),
            directory: "cmake",
            minimum: build.oldest_cmake(),
            probes: RefCell::default(),
            used_packages: OnceCell::new(),
            files,
            needed: Cell::default(),
            notes: RefCell::default(),
            possible: RefCell::default(),
            aliases: Aliases::of(build),
        };
        let entries = context.list(context.source);
        let has = |name: &str| entries.contains(&(name.into(), FileKind::Directory));
        if has("CMake") && !has("cmake") {
            context.directory = "CMake";
        }
        context.note_gaps();
        Ok(context)
    }

    fn note_gaps(&self) {
        match &self.model.gaps[..] {
            [] => {}
            [only] => self.note(format!("not analysed: {}", only.message)),
            [first, others @ ..] => self.note(format!(
                "not analysed: {}, and {} more that a check lists",
                first.message,
                others.len()
            )),
        }
    }

    pub fn note(&self, note: String) {
        self.notes.borrow_mut().insert(note);
    }

    pub fn into_notes(self) -> Vec<String> {
        self.notes.into_inner().into_iter().collect()
    }

    /// Records that the generated code uses what came with this release.
    pub fn need(&self, version: Version) {
        self.needed.set(self.needed.get().max(version));
    }

    pub fn needed(&self) -> Version {
        self.needed.get()
    }

    pub fn project_name(&self) -> &str {
        self.build.projects.first().map_or("", |project| self.store.str(project.name))
    }

    pub fn is_auxiliary_directory(&self, directory: DirectoryId) -> bool {
        let path = below(self.store.str(self.build.directory(directory).source), self.source);
        path.is_some_and(|path| is_auxiliary(path, self.project_name()))
    }

    /// The export set that new targets join.
    pub fn export_set(&self) -> String {
        let existing = self.existing.sets.first().map(|set| self.store.str(set.set.name).into());
        existing.unwrap_or(format!("{}Targets", self.name))
    }

    /// Where the generated rules run: wherever the project's own export rules do.
    pub fn care(&self) -> Cond {
        let exports = self.existing.exports_when(self.store);
        exports.filter(|&when| self.listfile.guard(when).is_some()).unwrap_or(Cond::TRUE)
    }

    /// A variable or function of the generated code.
    pub fn own(&self, suffix: &str) -> String {
        identifier(&format!("{}_{suffix}", self.name))
    }

    /// The definitions of those helpers that `code` uses. Each has a suffix for [`Self::own`], and
    /// its code calls it `package_<suffix>`.
    pub fn helpers(&self, helpers: &[(&str, &str)], code: &Script) -> Script {
        let (code, mut script) = (code.to_string(), Script::default());
        for (suffix, definition) in helpers.iter().filter(|it| code.contains(&self.own(it.0))) {
            script
                .line(definition.replace(&format!("package_{suffix}"), &self.own(suffix)))
                .blank();
        }
        script
    }

    /// Whether `when` may hold in a setting that the project accepts.
    pub fn is_possible(&self, when: Cond) -> bool {
        if when.is_constant() || !self.listfile.is_small(when) {
            return !when.is_false();
        }
        let unknown = |atom| {
            self.store
                .input(atom)
                .is_some_and(|input| matches!(input.about.subject, Subject::Unknown(_)))
        };
        *self.possible.borrow_mut().entry(when).or_insert_with(|| {
            let when = self.store.logic.exists(when, &unknown);
            self.model.solver.any(&self.store.logic, when) != Outcome::Impossible
        })
    }

    pub fn holds_by_default(&self, when: Cond) -> bool {
        self.store.logic.holds(when, &Setting::default())
    }

    /// Where `when` holds for any language or configuration of one build.
    pub fn for_any_usage(&self, when: Cond) -> Cond {
        let is_usage = |atom| self.usage(atom).is_some();
        if self.listfile.is_small(when) { self.store.logic.exists(when, &is_usage) } else { when }
    }

    /// Where `when` holds for C and C++, whatever the configuration.
    pub fn for_plain_usage(&self, when: Cond) -> Cond {
        self.listfile
            .assuming(when, &|atom| self.usage(atom).map(|name| ["C", "CXX"].contains(&name)))
    }

    fn usage(&self, atom: Atom) -> Option<&str> {
        let input = self.store.input(atom)?;
        match (input.about.subject, input.test) {
            (Subject::Usage(name), Test::True { .. }) => Some(self.store.str(name)),
            _ => None,
        }
    }

    pub fn real_path(&self, path: &str) -> Option<PathBuf> {
        self.model.scope.real_path(path)
    }

    pub fn list(&self, directory: &str) -> Vec<(String, FileKind)> {
        self.real_path(directory).map_or_else(Vec::new, |path| self.files.list(&path))
    }

    pub fn kind(&self, path: &str) -> Option<FileKind> {
        self.files.kind(&self.real_path(path)?)
    }

    pub fn read(&self, path: &str) -> Option<Arc<Source>> {
        self.files.read(&self.real_path(path)?).ok()
    }

    pub fn is_vendored(&self, path: &str) -> bool {
        self.real_path(path).is_some_and(|path| self.files.is_vendored(&path))
    }

    /// A path as an argument of `install`.
    pub fn path_code(&self, path: &str) -> Option<String> {
        match below(path, self.source).filter(|rest| !rest.is_empty()) {
            Some(rest) if !self.store.text(rest).has_holes() => Some(argument(rest)),
            _ => self.listfile.argument(self.store.text(path)),
        }
    }

    /// A directory of the prefix as an argument of `install`.
    pub fn destination_code(&self, destination: &str) -> String {
        let code = self.listfile.argument(self.store.text(destination)).unwrap_or_default();
        if destination.is_empty() {
            ".".into()
        } else if code.contains([' ', '\\', '#', '(', ')', ';']) {
            code
        } else {
            code.trim_matches('"').into()
        }
    }

    /// A path as a message names it.
    pub fn show_path(&self, path: &str) -> String {
        if path == self.source {
            return "the top directory".into();
        }
        let path = if path.starts_with(SOURCE_ROOT) { &relative(self.source, path) } else { path };
        self.store.show(self.store.text(path)).into()
    }
}

/// Packaging for a part of the project would silently lack the rest.
fn refuse_partial(model: &Model) -> Result<(), Question> {
    if let Some(gap) = model.gaps.iter().find(|gap| gap.kind == GapKind::Limit) {
        return Err(Question(format!(
            "the project could not be analysed in full: {}",
            gap.message
        )));
    }
    for (_, file) in model.store.files().filter(|(_, file)| file.dialect != Dialect::Template) {
        if !file.vendored && !file.tree().errors.is_empty() {
            let path = model.store.show(file.model_path).replace("<source>/", "");
            return Err(Question(format!(
                "{path} has a syntax error, which `cmakelint check` shows"
            )));
        }
    }
    Ok(())
}

/// The model's text for `CMAKE_INSTALL_<name>`.
pub(super) fn install_directory(name: &str) -> String {
    let index = INSTALL_DIRS.iter().position(|directory| directory.0 == name);
    index.map(install_dir_hole).into_iter().collect()
}

/// Whether a text names something in the source or the build tree.
pub(super) fn is_in_tree(text: &str) -> bool {
    text.contains(SOURCE_ROOT) || text.contains(BUILD_ROOT)
}

/// Names for a note, which a long list would swamp.
pub(super) fn listed(mut names: impl Iterator<Item: AsRef<str>>) -> String {
    const MAX_SHOWN: usize = 12;
    let shown: Vec<_> =
        names.by_ref().take(MAX_SHOWN).map(|name| name.as_ref().to_owned()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
