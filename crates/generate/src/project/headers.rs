//! Finds the public headers, and installs those that no rule of the project does.

use std::collections::{BTreeMap, BTreeSet};

use cmakelint_edit::snippets::{Script, argument, install_files};
use cmakelint_knowledge::{is_compiled, is_included};
use cmakelint_model::path::{extension, file_name, join, normalize, parent};
use cmakelint_model::{
    BUILD_ROOT, Cond, Entry, FileKind, INSTALL_DIRS, Installed, Text, View, below, install_dir_hole,
};

use super::checks::{Check, widen_entry};
use super::context::{Context, is_in_tree};
use super::conventions::{is_auxiliary, is_include_directory, is_private};
use super::library::Library;
use super::links::INTERFACE_LINKS;
use crate::Question;

pub(super) const INTERFACE_INCLUDES: &str = "INTERFACE_INCLUDE_DIRECTORIES";

pub(super) struct Headers {
    pub script: Script,
    /// Where each target's include directories are in the prefix.
    pub destinations: BTreeMap<Text, Vec<String>>,
    /// The include directories in the source and build trees.
    roots: BTreeSet<String>,
}

/// The model's text for `CMAKE_INSTALL_<name>`.
pub(super) fn install_directory(name: &str) -> String {
    INSTALL_DIRS
        .iter()
        .position(|directory| directory.0 == name)
        .map(install_dir_hole)
        .into_iter()
        .collect()
}

impl Headers {
    pub fn find(context: &Context, libraries: &[Library]) -> Result<Self, Question> {
        let mut destinations: BTreeMap<Text, Vec<String>> = BTreeMap::new();
        let mut roots = BTreeSet::new();
        let mut pending: Vec<((String, String), Check)> = Vec::new();
        for library in libraries.iter().filter(|library| library.has_api) {
            let (own, destination) =
                (destinations.entry(library.id).or_default(), destination(context, library));
            for (directory, check) in directories(context, library) {
                roots.insert(directory.clone());
                match installed_at(context, &directory) {
                    Some(place) => own.push(place),
                    None => {
                        own.push(destination.clone());
                        if !is_in_file_set(context, library, &directory) {
                            widen_entry(
                                context.store,
                                &mut pending,
                                (directory, destination.clone()),
                                check,
                            );
                        }
                    }
                }
            }
            let mut seen = BTreeSet::new();
            own.retain(|place| seen.insert(place.clone()));
        }
        let mut script = Script::default();
        if let Some(chosen) = &context.settings.headers {
            for path in chosen {
                script.append(&install_chosen(context, path, &pending)?);
            }
            return Ok(Self { script, destinations, roots });
        }
        for ((directory, destination), check) in &pending {
            let rules = match below(directory, BUILD_ROOT) {
                Some(_) => {
                    install_generated(context, libraries, directory, destination, check.when)
                }
                None => Tree::read(context, directory, &pending).install(
                    context,
                    libraries,
                    destination,
                ),
            };
            if !rules.is_empty() {
                script.guarded(context.guard(check, Cond::TRUE).as_deref(), |script| {
                    script.append(&rules);
                });
            }
        }
        // CMake refuses an imported target whose include directory is not there.
        let installs_any = |library: &Library| !file_sets(context, library).is_empty();
        if script.is_empty() && !libraries.iter().any(installs_any) {
            destinations.values_mut().for_each(|own| {
                own.retain(|place| {
                    !pending.iter().any(|known| &known.0.1 == place) || is_filled(context, place)
                })
            });
        }
        Ok(Self { script, destinations, roots })
    }

    /// Where a target's `PUBLIC_HEADER` files belong, relative to its include directory.
    pub fn public_header_place(&self, context: &Context, library: &Library) -> Option<String> {
        let first = public_headers(context, library).into_iter().next()?;
        let places = self.roots.iter().filter_map(|root| below(parent(&first), root));
        Some(places.min_by_key(|place| place.len()).unwrap_or_default().into())
    }
}

fn is_filled(context: &Context, place: &str) -> bool {
    context
        .existing
        .installs
        .iter()
        .any(|install| below(context.store.str(install.destination), place).is_some())
}

/// Under `CMAKE_INSTALL_INCLUDEDIR`, in the subdirectory that the install interface names.
pub(super) fn destination(context: &Context, library: &Library) -> String {
    let store = context.store;
    let entries = library.entries(context, INTERFACE_INCLUDES, View::Install);
    let named = entries.iter().find(|entry| entry.wrapping.one_view && store.is_known(entry.text));
    // The install interface of a target that the project exports itself stays as it is.
    if let Some(entry) = named.filter(|entry| !store.str(entry.text).starts_with('/'))
        && context.existing.set_of(library.id).is_some()
    {
        return store.str(entry.text).into();
    }
    let settled = named.map(|entry| store.settled(entry.text)).unwrap_or_default();
    join(
        &install_directory("INCLUDEDIR"),
        below(&settled, "include").unwrap_or_default().trim_end_matches('/'),
    )
}

/// The directories of the source and build trees that hold a target's public headers.
fn directories(context: &Context, library: &Library) -> Vec<(String, Check)> {
    let store = context.store;
    let in_tree = |property| {
        let entries = library.entries(context, property, View::Build).into_iter();
        entries.filter(|entry| {
            is_in_tree(store.str(entry.text))
                && store.is_known(entry.text)
                && !store.str(entry.text).contains("$<")
        })
    };
    let located = |entry: Entry| {
        let when = context.for_any_usage(entry.when);
        let check = context.check(when, library.when, || None).unwrap_or_else(Check::always);
        (normalize(store.str(entry.text)), library.check.and(store, &check))
    };
    let mut found: Vec<_> = in_tree(INTERFACE_INCLUDES).map(located).collect();
    let passes_on_own =
        library.entries(context, INTERFACE_LINKS, View::Build).iter().any(|entry| {
            !entry.wrapping.link_only
                && context.build.resolve(entry.text).any(|meaning| !meaning.0.is_imported())
        });
    if !found.is_empty() || !library.is_public || !library.has_file() {
        return found;
    }

    // The older way: include_directories(), and headers that consumers are left to find.
    let home = store.str(library.home(context).source);
    let may_be_public = |entry: &Entry| {
        let path = store.str(entry.text);
        below(path, context.source).map_or(path.starts_with(BUILD_ROOT), is_include_directory)
            && !context.is_vendored(&normalize(path))
    };
    found.extend(in_tree("INCLUDE_DIRECTORIES").filter(may_be_public).map(located));
    if found.iter().all(|directory| directory.0.starts_with(BUILD_ROOT)) && !passes_on_own {
        let include = join(home, "include");
        let directory =
            if context.kind(&include) == Some(FileKind::Directory) { include } else { home.into() };
        found.push((directory, library.check.clone()));
    }
    for (directory, _) in
        found.iter().filter(|directory| !passes_on_own && !directory.0.starts_with(BUILD_ROOT))
    {
        let (name, directory) = (library.name, context.show_path(directory));
        context.note(format!(
            "{name} has no public include directory, so {directory} is taken for it (see `headers`)"
        ));
    }
    found
}

/// Where an include directory is in the prefix, if the project installs headers from it.
fn installed_at(context: &Context, directory: &str) -> Option<String> {
    let store = context.store;
    context.existing.installs.iter().find_map(|install| {
        let destination = store.str(install.destination).trim_end_matches('/');
        let origin = match install.what {
            Installed::File { source, name } if is_included(store.str(name)) => {
                parent(&normalize(store.str(source))).to_owned()
            }
            Installed::Directory { source, .. }
                if store.settled(install.destination).contains("include") =>
            {
                let (whole, source) =
                    (!store.str(source).ends_with('/'), normalize(store.str(source)));
                let origin = if whole { parent(&source) } else { &source };
                if below(directory, &source).is_some() {
                    return Some(join(
                        destination.trim_start_matches('.'),
                        below(directory, origin)?,
                    ));
                }
                origin.to_owned()
            }
            _ => return None,
        };
        let inner = below(&origin, directory)?;
        Some(destination.strip_suffix(inner).unwrap_or(destination).trim_end_matches('/').into())
    })
}

/// The names of a target's public file sets.
pub(super) fn file_sets<'a>(context: &Context<'a>, library: &Library) -> BTreeSet<&'a str> {
    let sets = ["INTERFACE_HEADER_SETS", "INTERFACE_CXX_MODULE_SETS"]
        .map(|property| library.items(context, property));
    sets.iter().flatten().map(|item| context.store.str(item.text)).collect()
}

fn is_in_file_set(context: &Context, library: &Library, directory: &str) -> bool {
    let sets = library
        .items(context, "INTERFACE_HEADER_SETS")
        .into_iter()
        .map(|set| context.store.str(set.text));
    let properties = sets.flat_map(|set| [format!("HEADER_DIRS_{set}"), "HEADER_DIRS".into()]);
    let mut bases = properties.flat_map(|property| library.items(context, &property));
    bases.any(|base| normalize(context.store.str(base.text)) == directory)
}

fn public_headers(context: &Context, library: &Library) -> Vec<String> {
    let home = context.store.str(library.home(context).source);
    let paths = library
        .items(context, "PUBLIC_HEADER")
        .into_iter()
        .map(|item| context.store.str(item.text));
    paths
        .map(|path| normalize(&if path.starts_with('/') { path.into() } else { join(home, path) }))
        .collect()
}

/// The files under an include directory of the source tree, relative to it.
struct Tree<'a> {
    directory: &'a str,
    files: Vec<String>,
    /// Whether it holds sources or listfiles too.
    is_mixed: bool,
}

impl<'a> Tree<'a> {
    fn read(context: &Context, directory: &'a str, others: &[((String, String), Check)]) -> Self {
        let is_dedicated =
            is_include_directory(below(directory, context.source).unwrap_or(file_name(directory)));
        let (mut files, mut pending, mut skipped) = (Vec::new(), vec![String::new()], false);
        while let Some(relative) = pending.pop() {
            for (name, kind) in context.list(&join(directory, &relative)) {
                let inner = join(&relative, &name);
                let path = join(directory, &inner);
                let is_apart = || {
                    is_auxiliary(&name, context.project_name())
                        || context.is_vendored(&path) && !context.is_vendored(directory)
                        || context.kind(&join(&path, "CMakeCache.txt")).is_some()
                        || name == "include" && others.iter().any(|other| other.0.0 == path)
                };
                match kind {
                    FileKind::File => files.push(inner),
                    FileKind::Directory if name.starts_with('.') || !is_dedicated && is_apart() => {
                        skipped = true
                    }
                    FileKind::Directory => pending.push(inner),
                }
            }
        }
        files.sort();
        let has_code = files.iter().any(|file| is_compiled(file) || file == "CMakeLists.txt");
        Self { directory, files, is_mixed: !is_dedicated && (has_code || skipped) }
    }

    /// The headers, but for those that are named as private and that none of the others mentions.
    fn without_private(&self, context: &Context) -> Vec<&String> {
        let headers = self.files.iter().filter(|file| is_included(file));
        let (mut private, mut public): (Vec<_>, Vec<_>) =
            headers.partition(|file| is_private(file));
        let mut read = 0;
        while read < public.len() && !private.is_empty() {
            let source = context.read(&join(self.directory, public[read]));
            let text = source
                .as_ref()
                .map(|source| String::from_utf8_lossy(&source.bytes))
                .unwrap_or_default();
            public.extend(private.extract_if(.., |file| text.contains(file_name(file))));
            read += 1;
        }
        public.sort();
        public
    }

    fn install(&self, context: &Context, libraries: &[Library], destination: &str) -> Script {
        let mut script = Script::default();
        if !self.is_mixed {
            // Headers without an extension are fine here, so what is not a header is named instead.
            let strays = self.files.iter().filter(|file| !is_included(file));
            let patterns: BTreeSet<_> = strays.filter_map(|file| extension(file)).collect();
            let clauses = patterns
                .iter()
                .map(|kind| format!("PATTERN {} EXCLUDE", argument(&format!("*.{kind}"))));
            if self.files.iter().any(|file| is_included(file) || extension(file).is_none()) {
                script = install_directory_rule(
                    context,
                    &format!("{}/", self.directory),
                    destination,
                    clauses,
                );
            }
            return script;
        }
        let headers = self.without_private(context);
        let declared = libraries.iter().flat_map(|library| public_headers(context, library));
        if declared.into_iter().any(|header| below(&header, self.directory).is_some())
            || headers.is_empty()
        {
            return script;
        }
        let shown = context.show_path(self.directory);
        context.note(format!("sources lie among the headers in {shown}; those not named as private are installed (see `headers`)"));
        let mut by_subdirectory: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
        for header in &headers {
            by_subdirectory.entry(parent(header)).or_default().push(header);
        }
        for (subdirectory, headers) in by_subdirectory {
            let paths = headers
                .iter()
                .filter_map(|header| context.path_code(&join(self.directory, header)));
            script.append(&install_files(
                &paths.collect::<Vec<_>>(),
                &destination_code(context, &join(destination, subdirectory)),
            ));
        }
        script
    }
}

fn install_directory_rule(
    context: &Context,
    directory: &str,
    destination: &str,
    clauses: impl Iterator<Item = String>,
) -> Script {
    let head = format!("DIRECTORY {}", context.path_code(directory).unwrap_or_default());
    let mut script = Script::default();
    script.command(
        "install",
        [head, format!("DESTINATION {}", destination_code(context, destination))]
            .into_iter()
            .chain(clauses),
    );
    script
}

pub(super) fn destination_code(context: &Context, destination: &str) -> String {
    let code = context.listfile.argument(context.store.text(destination)).unwrap_or_default();
    if destination.is_empty() {
        ".".into()
    } else if code.contains([' ', '\\', '#', '(', ')', ';']) {
        code
    } else {
        code.trim_matches('"').into()
    }
}

/// Installs the headers that the project writes under an include directory of the build tree.
fn install_generated(
    context: &Context,
    libraries: &[Library],
    directory: &str,
    destination: &str,
    care: Cond,
) -> Script {
    let store = context.store;
    let sources = libraries.iter().flat_map(|library| library.items(context, "SOURCES"));
    let written = context.build.generated.iter().map(|file| (file.path, file.when));
    let mut headers: BTreeMap<String, Cond> = BTreeMap::new();
    for (path, when) in written.chain(sources.map(|item| (item.text, item.when))) {
        let path = normalize(store.str(path));
        let is_own = |inner: &str| {
            !is_auxiliary(parent(inner), context.project_name())
                && !inner.contains("CMakeFiles")
                && !inner.starts_with("_deps/")
        };
        if let Some(inner) =
            below(&path, directory).filter(|inner| is_included(inner) && is_own(inner))
        {
            let known = headers.entry(inner.into()).or_insert(Cond::FALSE);
            *known = store.or(*known, when);
        }
    }
    let is_shared = context
        .build
        .directories
        .iter()
        .any(|other| below(store.str(other.binary), directory).is_some());
    if !is_shared && headers.is_empty() {
        // Something that the model does not see may fill it, such as a code generator.
        let patterns = ["OPTIONAL FILES_MATCHING PATTERN \"*.h\" PATTERN \"*.h[hpx]*\"".to_owned()];
        return install_directory_rule(
            context,
            &format!("{directory}/"),
            destination,
            patterns.into_iter(),
        );
    }
    let mut groups: BTreeMap<(&str, bool), Vec<String>> = BTreeMap::new();
    for (header, when) in &headers {
        let is_optional = context.is_possible(store.and(care, !*when));
        groups
            .entry((parent(header), is_optional))
            .or_default()
            .extend(context.path_code(&join(directory, header)));
    }
    let mut script = Script::default();
    for ((subdirectory, is_optional), paths) in groups.iter().filter(|group| !group.1.is_empty()) {
        let destination = destination_code(context, &join(destination, subdirectory));
        script.append(&install_files(
            paths,
            &(destination + if *is_optional { " OPTIONAL" } else { "" }),
        ));
    }
    script
}

/// Installs one path of `headers`, at its place under the include directory that it lies in.
fn install_chosen(
    context: &Context,
    chosen: &str,
    directories: &[((String, String), Check)],
) -> Result<Script, Question> {
    let store = context.store;
    let source = normalize(&join(context.source, chosen));
    let generated = normalize(&join(store.str(context.build.directories[0].binary), chosen));
    let writes =
        context.build.generated.iter().filter(|file| normalize(store.str(file.path)) == generated);
    let written = writes.map(|file| file.when).reduce(|all, next| store.or(all, next));
    let kind = context.kind(&source);
    let path = match (written, kind) {
        (Some(_), _) => generated,
        (None, Some(_)) => source,
        (None, None) => {
            return Err(Question(format!(
                "`headers` names {chosen}, which the project neither has nor generates"
            )));
        }
    };
    let around = directories
        .iter()
        .filter_map(|((root, destination), _)| Some((below(&path, root)?, destination.clone())));
    let (inner, destination) =
        around.min_by_key(|place| place.0.len()).unwrap_or(("", install_directory("INCLUDEDIR")));
    if written.is_none() && kind == Some(FileKind::Directory) {
        let tree = Tree::read(context, &path, &[]);
        return Ok(tree.install(context, &[], &join(&destination, inner)));
    }
    let optional =
        if written.is_some_and(|when| context.is_possible(!when)) { " OPTIONAL" } else { "" };
    let destination = destination_code(context, &join(&destination, parent(inner))) + optional;
    Ok(install_files(&Vec::from_iter(context.path_code(&path)), &destination))
}
