//! A path of the producer's machine in an installed config.

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::snippets::{Place, escape};
use cmakelint_edit::{Fix, Safety};
use cmakelint_model::path::{file_name, join, normalize, parent};
use cmakelint_model::{
    BUILD_ROOT, Content, FileId, INSTALL_PREFIX, Item, Origin, PACKAGE_ROOT, ProblemKind,
    Provenance, Rendering, SOURCE_ROOT, Search, Site, Subject, Test, Value, below,
};

use crate::package::consumer::{Configured, Consumer, consumers};
use crate::package::exported::PATH_PROPERTIES;
use crate::package::found::FoundPath;
use crate::package::guard::speller;
use crate::package::headers::headers;
use crate::package::installs::{InstallRule, renderings};
use crate::package::paths::{from_list_directory, strip_prefix, tree_of};
use crate::package::settings::{depends_on, plausible};
use crate::package::written::{Written, command_at, last_site};
use crate::package::{fix, prefix};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-absolute-path",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A config holds the install prefix, or another path of the builder's machine",
    explanation: "\
A config that includes a file, or hands out a directory, by way of `@CMAKE_INSTALL_PREFIX@` works
only where the package was installed. One that points into the source or build tree works only
while that is there. Without `@ONLY`, `configure_file` does that to `${CMAKE_CURRENT_LIST_DIR}`.

The config is run, so only paths that take effect count: in an `include`, in a target's properties,
or in a variable for consumers. Search hints and values that are only recorded are fine. The paths
of dependencies give one warning for a package.

The fix finds the path from the config's own place.",
    bad: "\
configure_file(OakConfig.cmake.in OakConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
set(Oak_INCLUDE_DIRS @CMAKE_INSTALL_PREFIX@/include)
",
    good: "\
include(CMakePackageConfigHelpers)
configure_package_config_file(OakConfig.cmake.in OakConfig.cmake
  INSTALL_DESTINATION lib/cmake/Oak)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- OakConfig.cmake.in
@PACKAGE_INIT@
set(Oak_INCLUDE_DIRS ${PACKAGE_PREFIX_DIR}/include)
",
    yields_to: &[],
    check: Some(check),
};

/// How a config uses a path.
#[derive(Clone, Copy, PartialEq)]
enum Use<'a> {
    Loaded,
    /// In a property of this target.
    Property(&'a str),
    Variable(&'a str),
    /// As an include directory of the consumer's own.
    Directory,
}

fn check(cx: &mut Context) {
    for consumer in consumers(cx) {
        let sources = consumer.sources(cx);
        for (item, used) in uses(cx, consumer) {
            let Some(report) = judge(cx, consumer, item, used) else { continue };
            let Some(site) = place(cx, &sources, item, used) else { continue };
            let report = report.at_site(site).fix(repair(cx, consumer, item, used, site));
            cx.report(consumer.claim(cx, report));
        }
    }
}

/// Where the path enters the config. If that only copies a target of the build, it is where the
/// target got the path.
fn place(cx: &Context, sources: &[FileId], item: Item, used: Use) -> Option<Site> {
    let trail = cx.store.trail(item.origin, "@");
    let is_copy = matches!(used, Use::Property(target) if cx.project.names.contains_key(&cx.store.text(target)));
    let copied = FoundPath::of(cx, item.text).filter(|_| is_copy).and_then(|found| {
        cx.store
            .trail(item.origin, found.variable)
            .into_iter()
            .find(|&step| !cx.store.is_in_search(step.call))
    });
    let step =
        copied.or_else(|| trail.iter().copied().find(|step| sources.contains(&step.site.file)));
    step.or(trail.last().copied()).map(|step| step.site)
}

/// The texts of a consumer's run that may be paths and take effect.
fn uses<'a>(cx: &Context<'a>, consumer: Consumer<'a>) -> Vec<(Item, Use<'a>)> {
    let store = cx.store;
    // The run finds a file of the prefix wherever that now is, so ask how its path was written.
    let files = consumer.files(cx).into_iter().flat_map(|file| renderings(cx, file));
    let segments = files.flat_map(|it| &it.0.segments).filter(|it| it.text.has_holes());
    let has_prefix = |text| {
        store
            .resolved(Item::new(text, Origin::NONE))
            .iter()
            .any(|it| store.str(it.text).contains(INSTALL_PREFIX))
    };
    let baked: Vec<Site> =
        segments.filter(|it| has_prefix(it.text)).filter_map(|it| it.site).collect();
    let as_written = |file: Item| {
        let holds =
            |site: Site| baked.iter().any(|it| it.file == site.file && site.span.contains(it.span));
        match store.trail(file.origin, "").into_iter().any(|step| holds(step.site)) {
            true => file
                .with_text(store.text(&store.str(file.text).replace(PACKAGE_ROOT, INSTALL_PREFIX))),
            false => file,
        }
    };
    let mut uses: Vec<_> = consumer.loaded().map(|&file| (as_written(file), Use::Loaded)).collect();
    for problem in consumer.problems(cx) {
        if let ProblemKind::MissingFile { path, .. } = problem.kind {
            uses.push((
                Item { text: path, when: problem.when, origin: problem.origin },
                Use::Loaded,
            ));
        }
    }
    let mut add = |items: &[Item], when, used| {
        let is_lost = |it: &Item| {
            matches!(used, Use::Variable(name) if is_own_use(consumer, name))
                && now_at(cx, store.str(it.text)).is_some()
        };
        let paths: Vec<Item> =
            items.iter().copied().filter(|it| it.text.has_holes() || is_lost(it)).collect();
        let own = store.whole(&paths).into_iter().filter(|it| cx.store.is_own(it.origin));
        uses.extend(own.map(|it| (it.with_when(store.and(it.when, when)), used)));
    };
    add(consumer.directory_includes(cx), consumer.package.found, Use::Directory);
    let sources = consumer.own_sources(cx);
    for target in consumer.targets() {
        // What an export brings is another rule's.
        let is_configs = |it: &&Item| {
            target.provenance == Provenance::Imported
                || last_site(cx, it.origin).is_some_and(|it| sources.contains(&it.file))
        };
        for (property, value) in target.properties.iter() {
            let property = store.str(property);
            if property.starts_with("IMPORTED_")
                || PATH_PROPERTIES.iter().any(|it| it.0 == property)
            {
                let items: Vec<Item> = value
                    .items()
                    .iter()
                    .filter(|it| it.text.has_holes())
                    .filter(is_configs)
                    .copied()
                    .collect();
                add(&items, target.when, Use::Property(store.str(target.name)));
            }
        }
    }
    for (name, value) in consumer.variables(cx).filter(|it| !is_hint_or_record(cx, consumer, it.0))
    {
        add(value.items(), consumer.package.found, Use::Variable(name));
    }
    uses
}

fn is_hint_or_record(cx: &Context, consumer: Consumer, variable: &str) -> bool {
    const ENDS: [&str; 7] =
        ["_PREFIX", "_PREFIX_PATH", "_ROOT", "_SOURCE_DIR", "_BINARY_DIR", "_BUILD_DIR", "_FLAGS"];
    let is_for = |search: &Search| {
        let package = cx.store.str(search.package);
        let starts =
            variable.get(..package.len()).is_some_and(|it| it.eq_ignore_ascii_case(package));
        package != consumer.name
            && (starts || variable.ends_with("_DIR") && has_word(variable, package))
    };
    variable.starts_with('_')
        || ENDS.iter().any(|end| variable.ends_with(end))
        || consumer.run.searches.iter().any(is_for)
}

/// Whether a variable holds the package's own headers or libraries, going by its name.
fn is_own_use(consumer: Consumer, variable: &str) -> bool {
    variable.split_at_checked(consumer.name.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(consumer.name)
            && ["_INCLUDE", "_LIB"].iter().any(|it| rest.starts_with(it))
    })
}

/// Whether consumers pass a variable to their compiler or linker, going by its name.
fn is_for_use(variable: &str) -> bool {
    ["INCLUDE", "LIBRAR", "_LIBS"].iter().any(|word| variable.contains(word))
}

fn has_word(variable: &str, word: &str) -> bool {
    variable.split('_').any(|it| it.eq_ignore_ascii_case(word))
}

/// Whether a file that a config cannot load is this rule's to report.
pub fn is_baked(cx: &Context, path: &str) -> bool {
    path.contains(INSTALL_PREFIX) || tree_of(path).is_some() || now_at(cx, path).is_some()
}

/// In a real prefix, where in it a file is that a config looks for outside it.
fn now_at(cx: &Context, path: &str) -> Option<String> {
    let root = cx.model.scope.model_path(&prefix::of(cx)?.root);
    let is_lost = path.starts_with('/')
        && below(&normalize(path), &root).is_none()
        && !prefix::exists(cx, path);
    prefix::moved(cx, path).filter(|moved| is_lost && below(moved, &root).is_some())
}

fn judge<'a>(cx: &Context<'a>, consumer: Consumer<'a>, item: Item, used: Use) -> Option<Report> {
    let (store, text) = (cx.store, cx.store.str(item.text));
    // A whole tree or prefix says where the package came from, unless it is given for use.
    if let Use::Variable(name) = used
        && !name.contains("INCLUDE")
        && !name.contains("LIB")
        && (matches!(text, SOURCE_ROOT | BUILD_ROOT)
            || text == INSTALL_PREFIX && name.contains("INSTALL"))
    {
        return None;
    }
    let when = store.and(item.when, consumer.config.when);
    let path = store.show(item.text);
    let start = match used {
        Use::Loaded => format!("the config needs `{path}`"),
        Use::Directory => format!("the config adds the include directory `{path}`"),
        Use::Property(target) => format!("the config gives `{target}` the path `{path}`"),
        Use::Variable(name) => format!("the config sets `{name}` to `{path}`"),
    };
    let help =
        "find the path from `CMAKE_CURRENT_LIST_DIR`, or with `@PACKAGE_INIT@` and `PATH_VARS`";
    let (report, cause) = if let Some(tree) = tree_of(text) {
        let message = format!("{start}, in the {tree} tree, which consumers do not have");
        (Report::warning(when, message).help(help), "tree")
    } else if text.contains(INSTALL_PREFIX) {
        let message = format!(
            "{start}, with the builder's `CMAKE_INSTALL_PREFIX` in it: consumers break once the package is moved"
        );
        (Report::warning(when, message).help(help).only_if_relocatable(), "prefix")
    } else if used == Use::Loaded {
        let message =
            format!("{start}, but the file is now at `{}`: consumers fail", now_at(cx, text)?);
        (Report::error(when, message).help(help), "prefix")
    } else if let Some(moved) = now_at(cx, text) {
        let message = format!("{start}, which is not there: what it means is now at `{moved}`");
        (Report::warning(when, message).help(help), "prefix")
    } else if let Use::Property(_) = used
        && let Some(variable) = environment_path(cx, consumer, item)
    {
        let message = format!(
            "{start}, from the builder's environment: consumers break on a machine that has it elsewhere"
        );
        let report = Report::warning(store.and(when, store.test(variable, Test::Set)), message);
        (report.help("find the dependency in the config").only_if_relocatable(), "dependencies")
    } else {
        // What the config's own searches find is the consumer's, and so is fine.
        let found = FoundPath::of(cx, item.text)?;
        let is_repeated = consumer
            .run
            .searches
            .iter()
            .any(|it| Some(it.package) == found.search.map(|it| it.package))
            || consumer.run.finds.iter().any(|it| store.str(it.variable) == found.variable);
        let is_used = match used {
            // One that is named after the dependency only records where that was.
            Use::Variable(name) => {
                is_for_use(name)
                    && !name.split_once('_').is_some_and(|it| has_word(it.1, found.owner(cx)))
            }
            _ => true,
        };
        let given = Subject::Consumer(store.text(found.variable));
        let is_default = depends_on(cx, item.when, |subject| subject == given);
        if is_repeated || is_default || !is_used {
            return None;
        }
        let message = format!(
            "{start}, a path on the builder's machine: consumers break on one that has it elsewhere"
        );
        (
            Report::warning(when, message)
                .help("find the dependency in the config")
                .only_if_relocatable(),
            "dependencies",
        )
    };
    let when = plausible(cx, report.when);
    cx.possible(when)
        .then(|| Report { when, ..report }.cause(format!("{} {cause}", consumer.cause(cx))))
}

/// The environment variable that the producer has put into a path.
fn environment_path<'a>(cx: &Context<'a>, consumer: Consumer<'a>, item: Item) -> Option<Subject> {
    let store = cx.store;
    let variable = store
        .opaques(item.text)
        .map(|it| it.subject)
        .find(|it| matches!(it, Subject::Environment(_)))?;
    let is_in = |value: &Value| {
        store
            .whole(value.items())
            .iter()
            .any(|it| store.opaques(it.text).any(|it| it.subject == variable))
    };
    let is_baked = consumer
        .configured(cx)
        .iter()
        .flat_map(|it| &it.template.substitutions)
        .any(|it| is_in(&it.value));
    (is_baked && store.str(item.text).contains('/')).then_some(variable)
}

fn repair<'a>(
    cx: &Context<'a>,
    consumer: Consumer<'a>,
    item: Item,
    used: Use,
    site: Site,
) -> Option<Fix> {
    let (store, text) = (cx.store, cx.store.str(item.text));
    const LIST_DIR: &str = "${CMAKE_CURRENT_LIST_DIR}";
    let title = "Find the path from the config's own place";
    if let Some(text) =
        Written::spelling(cx, item.origin, LIST_DIR).filter(|it| it.command.is("file"))
    {
        let edit = text.replace_part(LIST_DIR, &format!("\\{LIST_DIR}"))?;
        return Some(fix("Leave `${...}` to the consumer", Safety::Safe, vec![edit]));
    }
    let written = Written::at(cx, site)?;
    if let Some(moved) = now_at(cx, text) {
        let here = parent(store.str(store.file(site.file).model_path));
        // A list may also hold a dependency's directory, which other machines have.
        let safety = if matches!(used, Use::Variable(_)) { Safety::Unsafe } else { Safety::Safe };
        return Some(fix(
            title,
            safety,
            vec![written.replace_part(text, &from_list_directory(here, &moved))?],
        ));
    }
    let file =
        consumer.configured(cx).into_iter().find(|it| it.template.file == Some(site.file))?;
    if written.text().contains("${CMAKE_CURRENT_LIST_") && !file.template.at_only {
        return Some(fix("Leave `${...}` to the consumer", Safety::Safe, file.leave_braces(cx)?));
    }
    if tree_of(text).is_some() {
        return use_installed(cx, file, written, text);
    }
    let directory = strip_prefix(parent(store.str(file.file.path)))?;
    let is_beside = strip_prefix(&store.settled(item.text))
        .is_some_and(|path| text.starts_with('/') && parent(&path) == directory);
    if is_beside
        && written.command.is("include")
        && written.index == 0
        && file.template.at_only
        && file_name(text).is_ascii()
    {
        return Some(fix(
            title,
            Safety::Safe,
            vec![written.replace(&from_list_directory("", file_name(text)))],
        ));
    }
    let argument = written.command.arguments()[written.index].span;
    let (name, site, _) = file.substitutions(cx).into_iter().find(|(_, site, it)| {
        let items = store.whole(it.value.items());
        let is_path = |it: &Item| store.str(it.text).starts_with(INSTALL_PREFIX);
        argument.contains(site.span) && items.iter().any(is_path)
    })?;
    let (new, variables) = match name.strip_prefix("CMAKE_INSTALL_") {
        Some("PREFIX") => ("${PACKAGE_PREFIX_DIR}".to_owned(), None),
        _ => (format!("@PACKAGE_{name}@"), Some(name)),
    };
    let mut edits = file.initialise(cx, variables.as_slice())?;
    edits.push(command_at(cx, site)?.file.replace(site.span, new));
    // Before CMake 3.30, an earlier search can overwrite the prefix that the standard start works out.
    let is_search = |it: CommandEditor| it.is("find_package") || it.is("find_dependency");
    let follows_search = written.command.file.commands().take(written.command.index).any(is_search);
    Some(fix(title, if follows_search { Safety::Unsafe } else { Safety::Safe }, edits))
}

/// Puts the installed copy in the place of a path in the sources, or installs an included file.
fn use_installed<'a>(
    cx: &Context<'a>,
    file: Configured<'a>,
    written: Written,
    path: &str,
) -> Option<Fix> {
    let (store, path) = (cx.store, normalize(path));
    let here = parent(store.str(file.file.path));
    let files = cx
        .model
        .installed
        .iter()
        .map(|it| (store.str(it.source).to_owned(), store.str(it.path).to_owned()));
    let headers =
        headers(cx, &[]).into_iter().map(|it| (it.source, join(PACKAGE_ROOT, &it.installed)));
    let copy = files.chain(headers).find_map(|(source, installed)| {
        Some(normalize(installed.strip_suffix(below(&source, &path)?)?))
    });
    let (place, mut edits) = match copy {
        Some(place) => (place, Vec::new()),
        None if written.command.is("include") => {
            let argument = speller(cx, Place::Listfile).argument(store.text(&path))?;
            (
                join(here, file_name(&path)),
                vec![InstallRule::of(cx, file.file)?.add_file(cx, argument)?],
            )
        }
        None => return None,
    };
    let code = match below(&place, here) {
        Some(_) => from_list_directory(here, &place),
        None => {
            edits.extend(file.initialise(cx, &[])?);
            join("${PACKAGE_PREFIX_DIR}", &escape(&strip_prefix(&place)?))
        }
    };
    edits.push(written.replace(&code));
    // The same template may serve the build tree, and the argument may hold more than the path.
    let is_alone = file.template.at_only
        && written.text().starts_with('@')
        && !written.text().contains([';', ' ']);
    let is_only_use = cx.project.generated.iter().filter(|it| matches!(&it.content, Content::Text(Rendering { template: Some(other), .. }) if other.file == file.template.file)).count() == 1;
    (is_alone && is_only_use).then(|| fix("Use the installed copy", Safety::Unsafe, edits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_full_directory_becomes_a_path_variable() {
        let project =
            package("", "set(Oak_INCLUDE_DIRS \"@CMAKE_INSTALL_FULL_INCLUDEDIR@\") # here");
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "OakConfig.cmake.in",
            "@PACKAGE_CMAKE_INSTALL_FULL_INCLUDEDIR@",
        );
    }

    #[test]
    fn the_paths_of_dependencies_fold() {
        let project = package(
            "find_package(ZLIB REQUIRED)
            find_library(BRINE_LIBRARY brine)",
            "set(Oak_LIBRARIES @ZLIB_LIBRARIES@) # here
            list(APPEND Oak_LIBRARIES @BRINE_LIBRARY@)",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn hints_and_records_are_fine() {
        let project = package(
            "find_package(ZLIB REQUIRED)",
            "set(Oak_INSTALL_PREFIX @CMAKE_INSTALL_PREFIX@)
            set(Gale_DIR @CMAKE_INSTALL_PREFIX@/lib)
            set(OAK_GALE_DIR @CMAKE_INSTALL_PREFIX@)
            set(OAK_ZLIB_LIBRARIES @ZLIB_LIBRARIES@)
            find_package(Gale PATHS ${OAK_GALE_DIR})",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_default_prefix_in_the_build_tree_is_not_shipped() {
        let project = package(
            "if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
              set(CMAKE_INSTALL_PREFIX ${PROJECT_BINARY_DIR} CACHE PATH \"\" FORCE)
            endif()",
            "set(Oak_DATA @CMAKE_INSTALL_PREFIX@/share) # here",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_file_of_the_sources_is_installed_beside_the_config() {
        let project =
            package("", "include(@PROJECT_SOURCE_DIR@/Macros.cmake) # here\n#--- Macros.cmake");
        assert_marked(&RULE, &project);
        let expected = "include(${CMAKE_CURRENT_LIST_DIR}/Macros.cmake)";
        assert_fix(&RULE, &project, Safety::Unsafe, "OakConfig.cmake.in", expected);
    }

    #[test]
    fn a_config_may_add_paths_to_what_it_loads() {
        for line in ["include_directories(", "target_include_directories(Oak::oak INTERFACE "] {
            let config = format!("LOAD\n{line}@CMAKE_INSTALL_PREFIX@/include) # here");
            assert_marked(&RULE, &package("", &config));
        }
        assert_marked(&RULE, &package("", "set(Oak_BUILT_IN @PROJECT_BINARY_DIR@)"));
    }

    #[test]
    fn an_installed_variable_names_a_place_that_is_gone() {
        let prefix = "#--- include/oak.h
#--- lib/cmake/Oak/OakConfig.cmake
set(Oak_MPI_INCLUDE_DIRS /gone/include)
set(Oak_INCLUDE_DIRS /gone/include) # here";
        assert_marked(&RULE, prefix);
        assert_fix(
            &RULE,
            prefix,
            Safety::Unsafe,
            "lib/cmake/Oak/OakConfig.cmake",
            "../../../include) #",
        );
    }
}
