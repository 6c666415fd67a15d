//! The rules that install headers.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::snippets::{Script, install_files};
use cmakelint_knowledge::is_included;
use cmakelint_model::path::{absolute, ancestors, extension, join, normalize, parent};
use cmakelint_model::{Cond, FileKind, Installed, below};

use super::{Root, tree};
use crate::Question;
use crate::project::checks::Checks;
use crate::project::context::{Context, install_directory};
use crate::project::conventions::is_auxiliary;
use crate::project::library::Library;

/// What the project's own rules install, by its paths in the project.
#[derive(Default)]
pub struct Installs {
    pub files: BTreeSet<String>,
    directories: BTreeSet<String>,
}

impl Installs {
    pub fn covers(&self, file: &str) -> bool {
        self.files.contains(file) || ancestors(file).any(|up| self.directories.contains(up))
    }
}

pub fn installed_headers(context: &Context) -> Installs {
    let mut installs = Installs::default();
    let path = |source| normalize(context.store.str(source));
    for install in &context.existing.installs {
        match install.what {
            Installed::File { source, .. } if is_included(&path(source)) => {
                installs.files.insert(path(source))
            }
            Installed::Directory { source, .. } => installs.directories.insert(path(source)),
            _ => continue,
        };
    }
    installs
}

/// The headers that configuring writes or that the targets list, each with where it is there.
pub fn written_headers(context: &Context, libraries: &[Library]) -> BTreeMap<String, Cond> {
    let store = context.store;
    let sources = libraries.iter().flat_map(|library| library.items(context, "SOURCES"));
    let written = context.build.generated.iter().map(|file| (file.path, file.when));
    let mut headers = BTreeMap::new();
    for (path, when) in written.chain(sources.map(|item| (item.text, item.when))) {
        if is_included(store.str(path)) {
            let known = headers.entry(normalize(store.str(path))).or_insert(Cond::FALSE);
            *known = store.or(*known, when);
        }
    }
    headers
}

/// Installs each file at its place under the root.
pub fn files<'a>(
    context: &Context,
    root: &Root,
    files: impl IntoIterator<Item = &'a String>,
    is_optional: bool,
) -> Script {
    let mut by_place: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for file in files {
        if let Some((inner, code)) = below(file, &root.directory).zip(context.path_code(file)) {
            by_place.entry(parent(inner)).or_default().push(code);
        }
    }
    let mut script = Script::default();
    for (place, paths) in by_place {
        let destination = context.destination_code(&join(&root.destination, place));
        script.append(&install_files(
            &paths,
            &(destination + if is_optional { " OPTIONAL" } else { "" }),
        ));
    }
    script
}

/// Installs the root's content.
pub fn directory(context: &Context, root: &Root, clauses: impl Iterator<Item = String>) -> Script {
    let source = context.path_code(&format!("{}/", root.directory)).unwrap_or_default();
    let destination = context.destination_code(&root.destination);
    let head = [format!("DIRECTORY {source}"), format!("DESTINATION {destination}")];
    let mut script = Script::default();
    script.command("install", head.into_iter().chain(clauses));
    script
}

/// Installs the headers of a root in the build tree: where the build puts other things there too,
/// only the `written` ones.
pub fn generated(
    context: &Context,
    root: &Root,
    written: &BTreeMap<String, Cond>,
    care: Cond,
) -> Script {
    let store = context.store;
    let is_own = |inner: &str| {
        !is_auxiliary(parent(inner), context.project_name())
            && !inner.contains("CMakeFiles")
            && !inner.starts_with("_deps/")
    };
    let near = written.range(root.directory.clone()..);
    let near = near.take_while(|(path, _)| path.starts_with(&root.directory));
    let own = near.filter(|(path, _)| below(path, &root.directory).is_some_and(is_own));
    let mut directories = context.build.directories.iter();
    let is_shared = directories.any(|it| below(store.str(it.binary), &root.directory).is_some());
    let mut script = Script::default();
    if !is_shared {
        // Something that the model does not see may add to it, such as a code generator.
        let patterns = "OPTIONAL FILES_MATCHING PATTERN \"*.h\" PATTERN \"*.h[hpx]*\"";
        script = directory(context, root, [patterns.into()].into_iter());
    }
    let is_matched = |path: &str| matches!(extension(path), Some("h" | "hh" | "hpp" | "hxx"));
    let rest = own.filter(|(path, _)| is_shared || !is_matched(path));
    let (optional, certain): (BTreeMap<_, &Cond>, BTreeMap<_, _>) =
        rest.partition(|(_, when)| context.is_possible(store.and(care, !**when)));
    script.append(&files(context, root, certain.into_keys(), false));
    script.append(&files(context, root, optional.into_keys(), true));
    script
}

/// Installs one path of `headers`, at its place under the root that it lies in.
pub fn chosen(context: &Context, chosen: &str, roots: &Checks<Root>) -> Result<Script, Question> {
    let store = context.store;
    let generated = absolute(chosen, store.str(context.build.directories[0].binary));
    let writes = context.build.generated.iter();
    let writes = writes.filter(|file| normalize(store.str(file.path)) == generated);
    let written = writes.map(|file| file.when).reduce(|all, next| store.or(all, next));
    let path = if written.is_some() { generated } else { absolute(chosen, context.source) };
    let kind =
        written.map(|_| FileKind::File).or_else(|| context.kind(&path)).ok_or_else(|| {
            Question(format!(
                "`headers` names {chosen}, which the project neither has nor generates"
            ))
        })?;
    let around = roots.keys().filter(|root| below(&path, &root.directory).is_some());
    let root = around.max_by_key(|root| root.directory.len()).cloned().unwrap_or_else(|| Root {
        directory: if kind == FileKind::File { parent(&path) } else { &path }.into(),
        destination: install_directory("INCLUDEDIR"),
    });
    if kind == FileKind::File {
        let is_optional = written.is_some_and(|when| context.is_possible(!when));
        return Ok(files(context, &root, [&path], is_optional));
    }
    let destination = join(&root.destination, below(&path, &root.directory).unwrap_or_default());
    let inner = Root { directory: path, destination };
    Ok(tree::install(context, &inner, &tree::Known::default()))
}
