use std::cell::OnceCell;

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::{Fix, Safety};
use cmakelint_knowledge as knowledge;
use cmakelint_model::{
    Answer, Cond, DirectoryId, Item, Kind, Origin, ProblemKind, Provenance, Search, Site, Target,
    Text, View,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{code, spelling};
use crate::rules::flags::hip_platform_dispatch::is_dispatched;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unknown-target",
    group: Group::Default,
    severity: Severity::Error,
    summary: "A target is misspelt, out of scope, or absent under some settings",
    explanation: "\
CMake stops when a command, or a link item with `::`, names a target that does not exist. It may be
misspelt, made under another option, or imported in a directory whose targets are not visible here.

Linking a target before it is made is fine, and so is any name that a package may provide.

The fix corrects a slip in the name, or builds a program only if the target that it links exists.",
    bad: "\
add_library(pool pool.c)
add_library(Pool::pool ALIAS pool)
add_executable(bench bench.c)
target_link_libraries(bench PRIVATE Pool::Pool)
",
    good: "\
add_library(pool pool.c)
add_library(Pool::pool ALIAS pool)
add_executable(bench bench.c)
target_link_libraries(bench PRIVATE Pool::pool)
",
    yields_to: &["hip-platform-dispatch", "export-missing-target", "export-unresolved-link"],
    check: Some(check),
};

/// A name that is no target where the item holds, and the target that links it.
type Use<'a> = (Item, Option<&'a Target>);

fn check(cx: &mut Context) {
    let mut lookup = Lookup::default();
    let found_later = [link_items(cx, &mut lookup), late_lookups(cx, &mut lookup)].concat();
    let at_once = cx.project.problems.iter().filter_map(|problem| match problem.kind {
        ProblemKind::UnknownTarget(text) => {
            let when = cx.store.and(problem.when, !lookup.foreign(cx, text, None));
            Some((Item { text, when, origin: problem.origin }, None))
        }
        _ => None,
    });
    let uses = at_once.chain(found_later);
    let (mut absent, mut unknown) = (Vec::new(), Vec::new());
    for (item, linker) in uses {
        let reports =
            if cx.project.names.contains_key(&item.text) { &mut absent } else { &mut unknown };
        reports.extend(
            report(cx, item, linker).map(|report| (cx.store.show(item.text).into_owned(), report)),
        );
    }
    code::report_all(cx, absent);
    code::report_all(cx, unknown);
}

/// The names that CMake looks up only when it generates the build system.
fn late_lookups<'a>(cx: &Context<'a>, lookup: &mut Lookup<'a>) -> Vec<Use<'a>> {
    let (store, mut uses) = (cx.store, Vec::new());
    for (reached, command) in code::reached(
        cx,
        &["add_dependencies", "add_custom_command", "add_custom_target", "add_test"],
    ) {
        for (index, word) in command.words().enumerate().skip(1) {
            let file_of =
                word.strip_prefix("$<TARGET_FILE:").and_then(|rest| rest.strip_suffix('>'));
            let Some(name) =
                file_of.or(command.is("add_dependencies").then_some(&word)).and_then(code::literal)
            else {
                continue;
            };
            let text = store.text(name);
            let when = lookup.absence(
                cx,
                text,
                code::directory_of(cx, reached.site, reached.call),
                reached.when,
            );
            if !when.is_false() {
                let site =
                    store.add_site(Site { span: command.arguments()[index].span, ..reached.site });
                let origin = store.add_step(site, reached.call, [Origin::NONE; 2]);
                uses.push((Item { text, when, origin }, None));
            }
        }
    }
    uses
}

fn link_items<'a>(cx: &Context<'a>, lookup: &mut Lookup<'a>) -> Vec<Use<'a>> {
    let (store, mut uses) = (cx.store, Vec::new());
    for target in cx.project.targets.iter().filter(|target| !target.is_imported()) {
        let properties = ["LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES", "SOURCES"];
        let entries = properties.iter().flat_map(|&property| {
            let items = target.property(store, property);
            let may_name = |item: &Item| {
                property != "SOURCES" || store.str(item.text).contains("$<TARGET_OBJECTS:")
            };
            store
                .entries(if items.iter().any(may_name) { items } else { &[] }, View::Build)
                .into_iter()
                .map(move |it| (property, it))
        });
        for (property, entry) in entries.filter(|it| !it.1.wrapping.optional) {
            let word = store.str(entry.text);
            let name = match word
                .strip_prefix("$<TARGET_OBJECTS:")
                .and_then(|rest| rest.strip_suffix('>'))
            {
                Some(objects) => store.text(objects),
                None if property != "SOURCES"
                    && (word.contains("::") || is_only_a_target(cx, entry.text)) =>
                {
                    entry.text
                }
                None => continue,
            };
            if code::literal(store.str(name)).is_none() {
                continue;
            }
            let when =
                lookup.absence(cx, name, target.directory, store.and(target.when, entry.when));
            // Names are looked up where the linking command stands.
            let Some(step) = store.last_step(entry.origin).filter(|_| !when.is_false()) else {
                continue;
            };
            let when = lookup.absence(cx, name, code::directory_of(cx, step.site, step.call), when);
            let when = if property == "INTERFACE_LINK_LIBRARIES" {
                store.and(when, is_linked(cx, target))
            } else {
                when
            };
            uses.push((Item { text: name, when, origin: entry.origin }, Some(target)));
        }
    }
    uses
}

/// Where the build links a target. Only then does CMake look at its interface.
fn is_linked(cx: &Context, target: &Target) -> Cond {
    let store = cx.store;
    let is_it = |name: Text| cx.project.resolve(name).any(|it| std::ptr::eq(it.0, target));
    store.logic.any(cx.project.targets.iter().flat_map(|user| {
        let links = user.property(store, "LINK_LIBRARIES").iter().filter(|link| is_it(link.text));
        links.map(|link| store.and(user.when, link.when))
    }))
}

/// Whether a name without `::` is the project's, and cannot be a library of the system instead.
fn is_only_a_target(cx: &Context, name: Text) -> bool {
    let has_no_file = |target: &Target| {
        target.kinds.iter().all(|kind| matches!(kind.0, Kind::Interface | Kind::Object))
    };
    let word = cx.store.str(name).to_ascii_lowercase();
    let is_project = |project: Text| word.starts_with(&cx.store.str(project).to_ascii_lowercase());
    let is_own = cx.project.projects.first().is_some_and(|project| is_project(project.name));
    cx.project
        .resolve(name)
        .any(|(target, _)| !target.is_imported() && (is_own || has_no_file(target)))
        && !knowledge::is_system_library(&word)
}

fn namespace(name: &str) -> Option<&str> {
    name.split_once("::").map(|(namespace, _)| namespace)
}

/// Tells where a name is no target. What that takes is worked out on first use.
#[derive(Default)]
struct Lookup<'a> {
    lacks_submodule: OnceCell<bool>,
    own_namespaces: OnceCell<FxHashSet<&'a str>>,
    foreign: FxHashMap<(Text, Option<DirectoryId>), Cond>,
}

impl<'a> Lookup<'a> {
    /// Where, of `when`, a directory has no such target for certain.
    fn absence(
        &mut self,
        cx: &Context<'a>,
        name: Text,
        directory: DirectoryId,
        when: Cond,
    ) -> Cond {
        let (store, project) = (cx.store, cx.project);
        let visible = project.resolve(name).filter(|(target, _)| project.sees(directory, target));
        let present = store.logic.any(visible.map(|(_, when)| when));
        if store.logic.implies(when, present) {
            return Cond::FALSE;
        }
        store.logic.all([when, !present, !self.foreign(cx, name, Some(directory))])
    }

    /// Where a package or unread code may provide a target.
    fn foreign(&mut self, cx: &Context<'a>, name: Text, directory: Option<DirectoryId>) -> Cond {
        let (store, project, word) = (cx.store, cx.project, cx.store.str(name));
        *self.foreign.entry((name, directory)).or_insert_with(|| {
            let own_namespaces = || {
                let own = project.names.keys().filter(|&&name| is_own(cx, name));
                own.filter_map(|&name| namespace(store.str(name))).collect()
            };
            let is_projects = is_own(cx, name)
                || namespace(word)
                    .is_some_and(|it| self.own_namespaces.get_or_init(own_namespaces).contains(it));
            if !is_projects && *self.lacks_submodule.get_or_init(|| lacks_submodule(cx)) {
                return Cond::TRUE;
            }
            let may_provide = |search: &&Search| {
                let is_named = search.answer == Answer::Unseen
                    && store.str(search.package).eq_ignore_ascii_case(word);
                let owns =
                    is_named || search.provides(store, name) && known_spelling(word).is_none();
                let is_global =
                    || search.arguments.iter().any(|item| store.str(item.text) == "GLOBAL");
                (owns || !is_projects && !search.is_transparent(store))
                    && directory.is_none_or(|it| {
                        is_global() || project.ancestors(it).any(|it| it == search.directory)
                    })
            };
            let searches = project.searches.iter().filter(may_provide).map(|search| search.when);
            store.logic.any(searches.chain([project.blind]))
        })
    }
}

/// Whether the project, and not a package or vendored code, makes a target of this name.
fn is_own(cx: &Context, name: Text) -> bool {
    cx.project.resolve(name).any(|(target, _)| match target.provenance {
        Provenance::Package(_) => false,
        Provenance::Built if !cx.project.directory(target.directory).vendored => true,
        _ => cx.store.last_step(target.origin).is_some_and(|step| !cx.is_vendored(step.site)),
    })
}

fn lacks_submodule(cx: &Context) -> bool {
    let mut lists = cx.model.touched.iter().filter(|path| path.ends_with("CMakeLists.txt"));
    lists.any(|path| cx.files.kind(path).is_none() && cx.files.is_vendored(path))
}

/// Where a package's own command, such as `hip_add_executable`, makes targets that are not seen.
fn made_by_package(cx: &Context) -> Cond {
    let is_maker = |name: Text| {
        let makes = ["_add_executable", "_add_library", "_add_module"]
            .iter()
            .any(|end| cx.store.str(name).ends_with(end));
        makes && cx.project.functions.iter().all(|function| function.name != name)
    };
    cx.store.logic.any(cx.project.reached.iter().filter(|it| is_maker(it.name)).map(|it| it.when))
}

/// The target of one of CMake's Find modules that a name is a slip for.
fn known_spelling(name: &str) -> Option<&'static str> {
    let space = namespace(name)?;
    let package = knowledge::packages().find(|it| {
        it.has_module && it.namespaces.iter().any(|it| it.eq_ignore_ascii_case(space))
    })?;
    let meant = spelling::meant(name, package.targets.iter().copied())
        .filter(|_| !package.targets.contains(&name))?;
    // The longer lists are those of packages whose components are open-ended.
    (package.targets.len() == 1 || meant.eq_ignore_ascii_case(name) && package.targets.len() < 4)
        .then_some(meant)
}

fn report(cx: &Context, item: Item, linker: Option<&Target>) -> Option<Report> {
    let store = cx.store;
    let when = code::plausible(cx, item.when);
    if !store.is_known(item.text) || !cx.possible(when) {
        return None;
    }
    let when = Some(store.and(when, !made_by_package(cx))).filter(|&when| cx.possible(when))?;
    let name = store.show(item.text);
    let consequence = match linker {
        Some(linker) if !name.contains("::") => {
            format!("`{}` cannot be linked", store.show(linker.name))
        }
        _ => "CMake stops".into(),
    };
    let error = |problem: &str| {
        Report::error(when, format!("the target `{name}` {problem}, so {consequence}"))
            .at(item.origin, &name)
    };
    let report = if let Some((made, exists)) = cx.project.resolve(item.text).next() {
        if code::storing(store, made.origin).is_some_and(is_dispatched)
            && store.condition(when).contains("HIP_PLATFORM")
        {
            return None;
        }
        let (problem, help) = match (cx.possible(store.and(when, exists)), linker) {
            (true, Some(_)) => (
                "is imported in another directory and not visible here",
                "import it in a common parent directory, or make it `GLOBAL`",
            ),
            (true, None) => (
                "does not exist yet, or is not visible here",
                "make the target before this command",
            ),
            (false, _) => (
                "does not exist under these settings",
                "use it only under the settings that make it",
            ),
        };
        let site = store.last_step(made.origin).and_then(|step| code::outermost_site(cx, step));
        error(problem)
            .note(site, "it is made here")
            .help(help)
            .fix(linker.and_then(|linker| skip_program(cx, linker, made, item)))
    } else {
        let names = cx.project.names.keys().map(|&it| store.str(it));
        let meant = known_spelling(&name).or_else(|| spelling::meant(&name, names));
        let package = knowledge::package_providing(&name);
        let report = error("does not exist");
        match (meant, package) {
            (Some(meant), _) => {
                let written = cx.written(item.origin, &name);
                report.help(format!("write `{meant}`")).fix(
                    written.and_then(|it| code::respell(cx, it.site, &name, meant, Safety::Safe)),
                )
            }
            (None, Some(package)) => report
                .help(format!(
                    "add `find_package({} REQUIRED)` in this directory or a parent",
                    package.name
                ))
                .fix(find(cx, package.name, item)),
            (None, None) => report.help("make it, or find the package that provides it"),
        }
    };
    Some(report)
}

fn find(cx: &Context, package: &str, item: Item) -> Option<Fix> {
    let command = code::outermost_call(cx, cx.store.last_step(item.origin)?)?;
    let line = format!("find_package({package} REQUIRED)");
    let needs_components = knowledge::package(package)?.default_components.is_empty();
    (!needs_components).then(|| Fix {
        title: format!("Add `{line}`"),
        safety: Safety::Safe,
        edits: vec![command.insert_before(line)],
    })
}

/// Puts the commands that make a program behind a test for the target that it links.
fn skip_program(cx: &Context, program: &Target, needed: &Target, item: Item) -> Option<Fix> {
    let store = cx.store;
    let position =
        |target: &Target| cx.project.targets.iter().position(|it| std::ptr::eq(it, target));
    if program.is_library()
        || position(needed) > position(program)
        || !cx.project.sees(program.directory, needed)
    {
        return None;
    }
    let first = code::outermost_call(cx, store.last_step(program.origin)?)
        .filter(|it| !code::is_repeated(*it))?;
    let name = store.str(program.name);
    let mentions = |it: &CommandEditor| {
        it.enclosing().count() == first.enclosing().count() && it.position(name).is_some()
    };
    let last = first.file.commands().skip(first.index).take_while(mentions).last()?;
    let link = code::outermost_call(cx, store.last_step(item.origin)?)?;
    let test = format!("TARGET {}", code::literal(store.str(item.text))?);
    (link.file.path == first.file.path && link.index <= last.index).then(|| Fix {
        title: format!("Build `{name}` only `if({test})`"),
        safety: Safety::Unsafe,
        edits: vec![first.wrap_in_if(last, test)],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_marked, fixed};

    #[test]
    fn imported_targets_stay_in_their_directory() {
        assert_marked(
            &RULE,
            "project(p C)
            add_subdirectory(a)
            add_executable(b b.c)
            target_link_libraries(b PRIVATE p::later $<TARGET_NAME_IF_EXISTS:p::none>)
            target_link_libraries(b PRIVATE ZLIB::ZLIB) # here
            add_library(later INTERFACE)
            add_library(p::later ALIAS later)
            add_library(unused INTERFACE)
            target_link_libraries(unused INTERFACE p::none)
            target_sources(nothing PRIVATE c.c) # here
            add_dependencies(b a headers) # here
            #--- a/CMakeLists.txt
            find_package(ZLIB REQUIRED)
            add_executable(a a.c)
            target_link_libraries(a PRIVATE ZLIB::ZLIB)",
        );
    }

    #[test]
    fn corrects_the_name() {
        assert_eq!(fixed(&RULE, RULE.bad, "CMakeLists.txt"), (Safety::Safe, RULE.good.into()));
    }

    #[test]
    fn builds_a_program_only_with_its_library() {
        const HEAD: &str =
            "option(NET \"\" ON)\nif(NET)\n  add_library(p::net INTERFACE IMPORTED)\nendif()\n";
        let project = format!("{HEAD}add_executable(a a.c)\ntarget_link_libraries(a p::net)\n");
        let expected = format!(
            "{HEAD}if(TARGET p::net)\n  add_executable(a a.c)\n  target_link_libraries(a p::net)\nendif()\n"
        );
        assert_eq!(fixed(&RULE, &project, "CMakeLists.txt").1, expected);
    }
}
