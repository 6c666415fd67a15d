use cmakelint_model::{BUILD_ROOT, Installed, Kind, SOURCE_ROOT, Subject, Target, Text, is_off};
use rustc_hash::FxHashSet;

use crate::rules::flags::flag::Role;
use crate::rules::flags::scan::flags;
use crate::rules::flags::written::by_place;
use crate::rules::shared::code;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "build-machine-rpath",
    group: Group::Distro,
    severity: Severity::Warning,
    summary: "An installed binary's RPATH leads into the build machine",
    explanation: "\
A source or build directory, or the place where the builder had a dependency, means nothing on the
user's machine, and whoever can write there can have their code loaded. `INSTALL_RPATH_USE_LINK_PATH`
adds all such places. A path from `$ORIGIN`, and a cache entry that the packager can change, are fine.",
    bad: "\
add_executable(tool tool.c)
set_target_properties(tool PROPERTIES INSTALL_RPATH ${CMAKE_BINARY_DIR}/lib)
install(TARGETS tool DESTINATION bin)
",
    good: "\
add_executable(tool tool.c)
set_target_properties(tool PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS tool DESTINATION bin)
",
    yields_to: &[],
    check: Some(check),
};

const HELP: &str = "give a path from `$ORIGIN`, or leave the RPATH to the packager";

fn check(cx: &mut Context) {
    let store = cx.store;
    let installed = cx.project.installs.iter().filter_map(|install| match install.what {
        Installed::Target(name) => Some(name),
        _ => None,
    });
    let installed: FxHashSet<Text> = installed.collect();
    let is_installed = |target: &Target| {
        installed.contains(&target.name)
            && target
                .kinds
                .iter()
                .any(|kind| matches!(kind.0, Kind::Executable | Kind::Shared | Kind::Module))
    };
    let is_local = |text: Text| {
        let in_tree = [SOURCE_ROOT, BUILD_ROOT].iter().any(|root| store.str(text).contains(root));
        in_tree
            || store.opaques(text).any(|it| {
                store.is_found_path(it.subject) || matches!(it.subject, Subject::Environment(_))
            })
    };
    let mut found = flags(cx, &[Role::Rpath, Role::LinkOption, Role::Library], is_local);
    found.retain(|flag| {
        flag.holder.role == Role::Rpath
            || flag.word.contains("-rpath,")
            || flag.word.contains("-rpath=")
            || flag.before.ends_with("-rpath")
    });
    found.retain(|flag| flag.holder.target().is_none_or(is_installed));
    for written in by_place(cx, found, |_| vec!["rpath".into()]) {
        let flag = written.uses[0];
        let message = format!(
            "`{}` in {} is a place on the build machine",
            store.show(flag.text),
            flag.holder
        );
        cx.report(
            Report::warning(written.when, message)
                .at(flag.origin, &written.needle)
                .help(HELP)
                .only_if_relocatable(),
        );
    }
    for target in cx.project.targets.iter().filter(|target| is_installed(target)) {
        for item in target.property(store, "INSTALL_RPATH_USE_LINK_PATH") {
            let is_cached = code::is_cache_default(store, item.origin, "");
            if store.is_known(item.text) && !is_off(store.str(item.text)) && !is_cached {
                let message = format!(
                    "`INSTALL_RPATH_USE_LINK_PATH` writes the builder's library directories into `{}`",
                    store.show(target.name)
                );
                cx.report(
                    Report::warning(store.and(target.when, item.when), message)
                        .at(item.origin, "")
                        .help(HELP)
                        .only_if_relocatable(),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::assert_marked;

    #[test]
    fn finds_link_options_and_the_link_path() {
        assert_marked(
            &RULE,
            "set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # here
            add_executable(a a.c)
            add_executable(b b.c)
            target_link_options(a PRIVATE -Wl,-rpath,${CMAKE_BINARY_DIR}) # here
            target_link_options(b PRIVATE -Wl,-rpath,${CMAKE_BINARY_DIR})
            install(TARGETS a DESTINATION bin)",
        );
    }
}
