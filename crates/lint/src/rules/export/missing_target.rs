//! A target of the project that an export needs, and that consumers do not get.

use cmakelint_edit::command::CommandEditor;
use cmakelint_edit::snippets::{self, Script};
use cmakelint_edit::{Edit, Fix, Safety};
use cmakelint_model::path::{join, parent};
use cmakelint_model::{CallKind, Cond, Entry, Installed, Kind, Provenance, Target, View};
use rustc_hash::FxHashMap;

use super::missing_dependency::{dependency, unloaded_file};
use super::unresolved_link::rename;
use crate::package::exported::{Exported, LINKS, PATH_PROPERTIES, exported, referenced};
use crate::package::fix;
use crate::package::helper::make_again;
use crate::package::insertion::Insertion;
use crate::package::installs::InstallRule;
use crate::package::lacks::lacks;
use crate::package::links::{Lack, MAX_TRIES, Source, anywhere, grouped};
use crate::package::paths::from_list_directory;
use crate::package::settings::plausible;
use crate::package::written::{Written, at_name, command_at, last_command, last_site};
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "export-missing-target",
    group: Group::Default,
    severity: Severity::Error,
    summary: "An exported target links a target of the project that consumers do not get",
    explanation: "\
Every target of the project that an exported target links must be in an export set too, and the
config must load that set first. The private links of a static library count, also to object and
interface libraries, and so do a shared library's private links to other shared libraries. CMake
refuses most of these, but only under the settings that are tried.

The fix keeps a target that consumers have no use for to the build, with `$<BUILD_INTERFACE:>`, and
exports any other. If the target is exported already, it makes the config load its targets file.",
    bad: "\
add_library(warnings INTERFACE)
target_compile_options(warnings INTERFACE -Wall)
add_library(oak STATIC oak.c)
target_link_libraries(oak PRIVATE warnings)
install(TARGETS oak EXPORT Oak)
install(EXPORT Oak FILE OakConfig.cmake DESTINATION lib/cmake/Oak)
",
    good: "\
add_library(warnings INTERFACE)
target_compile_options(warnings INTERFACE -Wall)
add_library(oak STATIC oak.c)
target_link_libraries(oak PRIVATE $<BUILD_INTERFACE:warnings>)
install(TARGETS oak EXPORT Oak)
install(EXPORT Oak FILE OakConfig.cmake DESTINATION lib/cmake/Oak)
",
    yields_to: &[],
    check: Some(check),
};

fn check(cx: &mut Context) {
    check_sets(cx);
    let is_mine = |lack: &Lack<'_>| match lack.source {
        Source::Unloaded(_) | Source::Sibling => true,
        Source::Unexported => false,
        _ => lack.name.contains("::"),
    };
    let mut mine = lacks(cx);
    mine.retain(|lack| is_mine(lack) && dependency(cx, lack).is_none());
    let cause = |lack: &Lack| match lack.source {
        Source::Unloaded(Exported { membership: Some(it), .. }) => {
            format!("{:?}", last_site(cx, it.rule.origin))
        }
        _ => lack.name.into(),
    };
    let groups: Vec<_> = grouped(mine, cause).into_iter().map(|it| (cause(&it[0]), it)).collect();
    for (cause, group) in groups {
        let fix = repair_config(cx, &group);
        for lack in group.iter().take(MAX_TRIES) {
            let (fault, help) = match lack.source {
                Source::Helper(_) => {
                    ("only this build has", "export it, or make it again in the config")
                }
                Source::Misnamed(_) => {
                    ("is exported under another name", "write its name in `$<TARGET_NAME:>`")
                }
                Source::Unknown | Source::Package(_) => {
                    ("the package does not have", "export it, or correct its name")
                }
                _ => (
                    "is in a targets file that the config has not loaded by then",
                    "include that file first",
                ),
            };
            let message =
                format!("{}, which {fault}: consumers fail to configure", lack.describe(cx));
            cx.report(lack.report(cx, message).help(help).cause(&cause).fix(fix.clone()));
        }
    }
}

/// Reports the links to targets that are in no export set.
fn check_sets(cx: &mut Context) {
    let store = cx.store;
    let mut in_sets = FxHashMap::default();
    for member in cx.project.exports.iter().flat_map(|set| &set.members) {
        store.widen(&mut in_sets, member.target, member.when);
    }
    for user in exported(cx) {
        for (entry, only_shared) in links(cx, user) {
            let built =
                cx.project.resolve(entry.text).filter(|it| it.0.provenance == Provenance::Built);
            for (target, named) in built {
                let exported = in_sets.get(&target.name).copied().unwrap_or(Cond::FALSE);
                let counts = if only_shared { target.is(store, Kind::Shared) } else { Cond::TRUE };
                let when =
                    store.logic.all([!exported, entry.when, named, counts, !cx.project.blind]);
                let when = plausible(cx, when);
                if !cx.possible(when) {
                    continue;
                }
                let name = store.show(target.name);
                let consequence = match entry.wrapping.conditional && !entry.wrapping.target_name {
                    true => "consumers get a name that they have no target for",
                    false => "CMake refuses to generate the export",
                };
                let message = format!(
                    "the exported target `{}` links `{name}`, which is in no export set: {consequence}",
                    store.show(user.target.name)
                );
                let fix =
                    keep_to_build(cx, user, entry, target).or_else(|| export(cx, user, target));
                let report = at_name(cx, Report::error(when, message), entry.origin, store.str(entry.text))
                    .help(format!("export `{name}`, or link it in `$<BUILD_INTERFACE:>` if consumers do not need it"));
                // Names that one argument puts together share that place as their cause.
                let is_written = Written::spelling(cx, entry.origin, &name).is_some();
                let report = if is_written { report.cause(&*name) } else { report };
                cx.report(user.claim(cx, report.fix(fix)));
            }
        }
    }
}

/// The links that an export names, each with whether it does so only for a shared library.
fn links(cx: &Context, user: Exported) -> Vec<(Entry, bool)> {
    let store = cx.store;
    let others = PATH_PROPERTIES
        .iter()
        .flat_map(|it| user.interface(cx, it.0))
        .filter_map(|it| referenced(cx, it));
    let public =
        user.interface(cx, LINKS).into_iter().chain(others).filter(|it| !it.wrapping.optional);
    let mut links: Vec<_> = public.map(|entry| (entry, false)).collect();
    let shared = store.and(user.when, user.target.is(store, Kind::Shared));
    if !shared.is_false() {
        let own = store.entries(user.target.property(store, "LINK_LIBRARIES"), View::Build);
        let own = own.into_iter().filter(|entry| entry.wrapping == Default::default());
        links.extend(own.map(|it| (Entry { when: store.and(it.when, shared), ..it }, true)));
    }
    links
}

/// Wraps the private link of a target that has nothing for the consumer's linker.
fn keep_to_build(cx: &Context, user: Exported, entry: Entry, target: &Target) -> Option<Fix> {
    let store = cx.store;
    let has_no_file = target.kinds.iter().all(|it| matches!(it.0, Kind::Interface | Kind::Object));
    let for_linker = [LINKS, "INTERFACE_LINK_OPTIONS", "INTERFACE_LINK_DIRECTORIES"];
    let is_idle = for_linker
        .iter()
        .all(|it| store.entries(target.property(store, it), View::Install).is_empty());
    if !(entry.wrapping.link_only && has_no_file && is_idle) {
        return None;
    }
    let mut others = user.interface(cx, LINKS);
    let is_alike = |it: &Entry| {
        let kinds =
            |(other, _): (&Target, Cond)| other.kinds == target.kinds && !other.is_imported();
        it.text == entry.text || cx.project.resolve(it.text).any(kinds) && it.wrapping.link_only
    };
    others.retain(|it| !is_alike(it));
    let edit = Written::carrying(cx, entry, &others)?.wrap("$<BUILD_INTERFACE:")?;
    Some(fix(format!("Keep `{}` to the build", store.show(target.name)), Safety::Safe, vec![edit]))
}

/// Puts a target into the export set of its user.
fn export(cx: &Context, user: Exported, target: &Target) -> Option<Fix> {
    let (name, set) = (cx.store.str(target.name), cx.store.str(user.membership?.set));
    if !snippets::is_name(name) || !snippets::is_name(set) {
        return None;
    }
    let mut installs = cx.project.installs.iter();
    let installed =
        installs.find(|it| matches!(it.what, Installed::Target(other) if other == target.name));
    let rule = installed.and_then(|install| InstallRule::new(cx, install));
    if let Some(rule) = rule.filter(|it| it.command.position("EXPORT").is_some()) {
        // The option around it then no longer keeps the target from being installed.
        return Some(fix(
            format!("Always export `{name}`"),
            Safety::Unsafe,
            rule.make_unconditional()?,
        ));
    }
    let edit = match installed.map(|install| last_command(cx, install.origin)) {
        Some(command) => {
            let command = command?;
            let is_keyword =
                |word: &str| word.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
            let names = command.words().skip(1).take_while(|word| !is_keyword(word)).count();
            command.insert_arguments(1 + names, format!("EXPORT {set}"))
        }
        None => install_after_definition(cx, target, set)?,
    };
    Some(fix(format!("Export `{name}`"), Safety::Safe, vec![edit]))
}

fn install_after_definition(cx: &Context, target: &Target, set: &str) -> Option<Edit> {
    let name = cx.store.str(target.name);
    let made = cx.store.last_step(target.origin)?;
    let calls = cx.store.stack(made.call).into_iter();
    let call = calls.take_while(|call| call.kind == CallKind::Command).last();
    let (command, name) = match call {
        Some(call) => (command_at(cx, call.site)?, name.into()),
        None => Written::at(cx, made.site).map(|it| (it.command, it.text()))?,
    };
    let has_file = target.kinds.iter().any(|it| !matches!(it.0, Kind::Interface | Kind::Object));
    let clauses = if has_file {
        snippets::binary_destinations(cx.project.oldest_cmake())
    } else {
        Vec::new()
    };
    let mut script = Script::default();
    if !clauses.is_empty() {
        script.line("include(GNUInstallDirs)");
    }
    script.append(&snippets::install_targets(&name, set, &clauses));
    Some(command.insert_after(script.to_string()))
}

fn repair_config<'a>(cx: &Context<'a>, group: &[Lack<'a>]) -> Option<Fix> {
    let (store, lack) = (cx.store, group[0]);
    let path = match lack.source {
        Source::Helper(helper) => return make_again(cx, group, helper),
        Source::Misnamed(exported) => return rename(cx, group, exported),
        Source::Unloaded(exported) => {
            let rule = exported.membership?.rule;
            let is_its = |index| std::ptr::eq(&cx.project.installs[index], rule);
            let mut files = cx.model.installed.iter();
            store.str(files.find(|file| file.install.is_some_and(is_its))?.path).to_owned()
        }
        _ => join(parent(lack.consumer.path), &unloaded_file(cx, &lack)?),
    };
    let insertion = Insertion::at(cx, lack.consumer, lack.target)?;
    let mut script = Script::default();
    script.line(format!("include(\"{}\")", from_list_directory(insertion.directory, &path)));
    let (mut edits, safety) = insertion.before(cx, anywhere(cx, group), &script)?;
    let late = lack.consumer.loaded().filter(|it| store.settled(it.text) == path);
    let late = late.filter_map(|it| last_command(cx, it.origin));
    let is_plain = |it: &CommandEditor| it.is("include") && it.syntax().parent.is_none();
    // The guard covers only the settings that need it first, so the late one goes only without one.
    let unguarded = edits
        .iter()
        .all(|edit| !edit.text.trim_ascii_start().to_ascii_lowercase().starts_with(b"if"));
    edits.extend(late.filter(is_plain).filter(|_| unguarded).map(|it| it.remove()));
    Some(fix("Load the other targets file first", safety, edits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::sample::{assert_fix, package};
    use crate::testing::assert_marked;

    #[test]
    fn a_library_that_consumers_need_is_exported() {
        let project = package(
            "add_library(bark STATIC bark.c)
            target_link_libraries(oak PRIVATE bark) # here",
            "LOAD",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "CMakeLists.txt",
            "install(TARGETS bark EXPORT OakTargets)",
        );
    }

    #[test]
    fn a_set_must_be_loaded_first() {
        let project = package(
            "add_library(bark STATIC bark.c)
            install(TARGETS bark EXPORT Bark)
            install(EXPORT Bark NAMESPACE Oak:: DESTINATION ${config_dir})
            target_link_libraries(oak PUBLIC bark) # here",
            "LOAD
            include(${CMAKE_CURRENT_LIST_DIR}/Bark.cmake)",
        );
        assert_marked(&RULE, &project);
        assert_fix(
            &RULE,
            &project,
            Safety::Safe,
            "OakConfig.cmake.in",
            "Bark.cmake\")\ninclude(${CMAKE_CURRENT_LIST_DIR}/OakTargets",
        );
    }

    #[test]
    fn a_target_that_is_always_linked_is_always_exported() {
        let project = package(
            "option(EXTRAS \"\" ON)
            add_library(bark bark.c)
            target_link_libraries(oak PUBLIC bark)
            if(EXTRAS)
              install(TARGETS bark EXPORT OakTargets)
            endif()",
            "LOAD",
        );
        let always = "PUBLIC bark)\ninstall(TARGETS bark EXPORT OakTargets)";
        assert_fix(&RULE, &project, Safety::Unsafe, "CMakeLists.txt", always);
    }

    #[test]
    fn a_name_in_the_packages_own_namespace() {
        let code = "target_link_libraries(oak INTERFACE $<INSTALL_INTERFACE:Oak::bark>) # here";
        assert_marked(&RULE, &package(code, "LOAD"));
    }

    #[test]
    fn a_generator_expression_may_read_from_a_target() {
        let project = package(
            "add_library(options INTERFACE)
            target_compile_definitions(oak PUBLIC $<TARGET_PROPERTY:options,INTERFACE_COMPILE_DEFINITIONS>) # here",
            "LOAD",
        );
        assert_marked(&RULE, &project);
    }

    #[test]
    fn a_config_may_overrule_the_complaint_of_a_targets_file() {
        let code = "add_library(leaf INTERFACE)
            target_link_libraries(leaf INTERFACE oak)
            install(TARGETS leaf EXPORT Leaf)
            install(EXPORT Leaf DESTINATION ${config_dir})";
        let config = "include(${CMAKE_CURRENT_LIST_DIR}/Leaf.cmake)\nLOAD\nset(Oak_FOUND TRUE)";
        assert_marked(&RULE, &package(code, config));
    }
}
