//! Picks the headers to install from an include directory of the source tree.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::snippets::{Script, argument};
use cmakelint_knowledge::{included_names, is_compiled, is_included};
use cmakelint_model::path::{absolute, extension, file_name, join, parent};
use cmakelint_model::{FileKind, below};

use super::{Root, rules};
use crate::project::context::Context;
use crate::project::conventions::{is_auxiliary, is_include_directory, is_private};

/// What the project says of the files under its include directories.
#[derive(Default)]
pub struct Known {
    /// The include directories that are installed by themselves.
    pub roots: BTreeSet<String>,
    /// The `PUBLIC_HEADER` files, each with whether its target's rule puts it in its place.
    pub declared: BTreeMap<String, bool>,
    /// The files that configuring writes among the sources.
    pub configured: BTreeSet<String>,
    /// The sources that consumers compile.
    pub shipped: BTreeSet<String>,
}

/// The rules for a directory that nothing installs.
pub fn install(context: &Context, root: &Root, known: &Known) -> Script {
    let Known { roots, declared, configured, shipped } = known;
    let (mut files, is_mixed) = list(context, &root.directory, roots);
    let is_here = |file: &&String| below(file, &root.directory).is_some() && is_included(file);
    files.extend(configured.iter().filter(is_here).cloned());
    if !is_mixed {
        return install_whole(context, root, &files);
    }
    let mut public: Vec<_> = files.iter().filter(|file| declared.contains_key(*file)).collect();
    if public.is_empty() {
        let is_public = |inner: &str| is_included(inner) && !is_private(inner);
        public.extend(
            files.iter().filter(|file| below(file, &root.directory).is_some_and(is_public)),
        );
        if !public.is_empty() {
            context.note(format!(
                "sources lie among the headers in {}; those not named as private are installed (see `headers`)",
                context.show_path(&root.directory)
            ));
        }
    }
    let mut needed = with_included(context, &root.directory, public.into_iter().chain(shipped));
    needed.retain(|file| declared.get(file) != Some(&true) && !shipped.contains(file));
    let (written, given): (Vec<_>, Vec<_>) =
        needed.iter().partition(|file| configured.contains(*file));
    let mut script = rules::files(context, root, given, false);
    script.append(&rules::files(context, root, written, true));
    script
}

/// The rules for what the project's `installed` headers include, and it does not install.
pub fn complete(context: &Context, root: &Root, installed: &rules::Installs) -> Script {
    let own = installed.files.range(root.directory.clone()..);
    let own = own.take_while(|file| file.starts_with(&root.directory));
    let mut needed = with_included(context, &root.directory, own);
    needed.retain(|file| !installed.covers(file));
    rules::files(context, root, &needed, false)
}

/// Headers without an extension are fine here, so the rule names what is not a header.
fn install_whole(context: &Context, root: &Root, files: &[String]) -> Script {
    let is_header = |file: &&String| is_included(file) || extension(file).is_none();
    let (headers, strays): (Vec<_>, Vec<_>) = files.iter().partition(is_header);
    if headers.is_empty() {
        return Script::default();
    }
    let kinds: BTreeSet<_> = strays.iter().filter_map(|file| extension(file)).collect();
    let exclusions =
        kinds.iter().map(|kind| format!("PATTERN {} EXCLUDE", argument(&format!("*.{kind}"))));
    let mut script = rules::directory(context, root, exclusions);
    if !strays.is_empty() {
        let mut needed = with_included(context, &root.directory, headers);
        needed.retain(|file| !is_header(&file));
        script.append(&rules::files(context, root, &needed, false));
    }
    script
}

/// The files under a directory, and whether sources, listfiles or tests lie there too.
fn list(context: &Context, top: &str, others: &BTreeSet<String>) -> (Vec<String>, bool) {
    let is_dedicated = is_include_directory(below(top, context.source).unwrap_or(file_name(top)));
    let is_apart = |path: &str| {
        is_auxiliary(file_name(path), context.project_name())
            || context.is_vendored(path) && !context.is_vendored(top)
            || context.kind(&join(path, "CMakeCache.txt")).is_some()
            || file_name(path) == "include" && others.contains(path)
    };
    let (mut files, mut pending, mut has_skipped) = (Vec::new(), vec![top.to_owned()], false);
    while let Some(directory) = pending.pop() {
        for (name, kind) in context.list(&directory) {
            let path = join(&directory, &name);
            if kind == FileKind::File {
                files.push(path);
            } else if name.starts_with('.') || !is_dedicated && is_apart(&path) {
                has_skipped = true;
            } else {
                pending.push(path);
            }
        }
    }
    let has_code =
        files.iter().any(|file| is_compiled(file) || file_name(file) == "CMakeLists.txt");
    (files, !is_dedicated && (has_code || has_skipped))
}

/// The headers, and the files under `top` that they include, directly or not.
fn with_included<'a>(
    context: &Context,
    top: &str,
    headers: impl IntoIterator<Item = &'a String>,
) -> BTreeSet<String> {
    let mut found: BTreeSet<_> = headers.into_iter().cloned().collect();
    let mut pending = Vec::from_iter(found.clone());
    while let Some(header) = pending.pop() {
        let Some(source) = context.read(&header) else { continue };
        for name in included_names(&source.bytes) {
            let is_there = |path: &String| {
                below(path, top).is_some() && context.kind(path) == Some(FileKind::File)
            };
            let path =
                [parent(&header), top].map(|base| absolute(name, base)).into_iter().find(is_there);
            pending.extend(path.filter(|path| found.insert(path.clone())));
        }
    }
    found
}
