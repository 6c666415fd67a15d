use cmakelint_knowledge as knowledge;
use cmakelint_model::{
    Cond, Installed, Item, Kind, Package, Provenance, Search, Searcher, Subject, Target, Text, View,
};

use crate::package::exported::LINKS;
use crate::rules::shared::settings;
use crate::{Context, Group, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "config-private-dependency",
    group: Group::Distro,
    severity: Severity::Warning,
    summary: "A config demands a package that a shared library links only privately",
    explanation: "\
The consumers of a shared library need nothing of what it links privately. If the config finds such
a package all the same, the library's development package must depend on that package's, and every
consumer has to install it. Find it only when the library is static. The packages of one config
fold into one warning.",
    bad: "\
find_package(ZLIB REQUIRED)
add_library(pack SHARED pack.c)
target_link_libraries(pack PRIVATE ZLIB::ZLIB)
install(TARGETS pack EXPORT PackTargets DESTINATION lib)
install(EXPORT PackTargets DESTINATION lib/cmake/Pack)
install(FILES PackConfig.cmake DESTINATION lib/cmake/Pack)
#--- PackConfig.cmake
include(CMakeFindDependencyMacro)
find_dependency(ZLIB)
include(${CMAKE_CURRENT_LIST_DIR}/PackTargets.cmake)
",
    good: "\
find_package(ZLIB REQUIRED)
add_library(pack SHARED pack.c)
target_link_libraries(pack PRIVATE ZLIB::ZLIB)
install(TARGETS pack EXPORT PackTargets DESTINATION lib)
install(EXPORT PackTargets DESTINATION lib/cmake/Pack)
install(FILES PackConfig.cmake DESTINATION lib/cmake/Pack)
#--- PackConfig.cmake
include(${CMAKE_CURRENT_LIST_DIR}/PackTargets.cmake)
",
    yields_to: &["config-unused-dependency"],
    check: Some(check),
};

fn check(cx: &mut Context) {
    let store = cx.store;
    for package in &cx.model.packages {
        let demands = |it: &&Search| it.by == Searcher::FindDependency || it.required.is_some();
        for search in package.run.searches.iter().filter(demands) {
            let Some((library, private)) = linked_privately(cx, package, search) else { continue };
            let when = [
                cx.model.installed[package.config].when,
                search.when,
                private,
                !needed(cx, package, search),
            ];
            let name = store.show(search.package);
            let message = format!(
                "the config demands `{name}`, which the shared library `{}` links only privately, so consumers must install it for nothing",
                store.show(library)
            );
            let report = Report::warning(settings::by_options(cx, store.logic.all(when)), message)
                .at(search.origin, &name);
            cx.report(
                report
                    .help("find it only if the library is static")
                    .cause(store.show(package.name)),
            );
        }
    }
}

/// Whether a link item is one of the package's targets or libraries.
fn is_from(cx: &Context, search: &Search, item: Text) -> bool {
    let (store, package) = (cx.store, cx.store.str(search.package));
    let is_named = |name: &str| {
        name.get(..package.len()).is_some_and(|head| head.eq_ignore_ascii_case(package))
    };
    let owner = knowledge::package_providing(store.str(item));
    owner.is_some_and(|owner| owner.name == package) || store.str(item).split("::").any(is_named) && store.str(item).contains("::")
        || store.opaques(item).any(|hole| matches!(hole.subject, Subject::PackageVariable { package, .. } if package == search.package))
}

fn links(cx: &Context, search: &Search, items: &[Item], view: View) -> Cond {
    let entries = cx.store.entries(items, view);
    cx.store.logic.any(entries.iter().filter(|it| is_from(cx, search, it.text)).map(|it| it.when))
}

/// A shared library of the config's that links what is searched for, and where it does.
fn linked_privately(cx: &Context, package: &Package, search: &Search) -> Option<(Text, Cond)> {
    let store = cx.store;
    let loads = |name: Text| {
        package.run.targets.iter().any(|target| match target.provenance {
            Provenance::Exported(install) => {
                matches!(cx.project.installs[install].what, Installed::Export { set, .. } if set == name)
            }
            _ => false,
        })
    };
    let members =
        cx.project.exports.iter().filter(|set| loads(set.name)).flat_map(|set| &set.members);
    let mut users =
        members.flat_map(|member| cx.project.resolve(member.target)).map(|(target, _)| {
            let linked = links(cx, search, target.property(store, "LINK_LIBRARIES"), View::Build);
            (target.name, store.and(target.is(store, Kind::Shared), linked))
        });
    users.find(|user| cx.possible(user.1))
}

/// Where some target that the config makes has the package in its interface.
fn needed(cx: &Context, package: &Package, search: &Search) -> Cond {
    let store = cx.store;
    let is_own = |it: &&Target| it.is_library() && !matches!(it.provenance, Provenance::Package(_));
    let targets = || package.run.targets.iter().filter(is_own);
    // A helper of the build's, which the config makes again, serves only the targets that link it.
    let serves = |target: &Target| {
        if !cx.project.resolve(target.name).any(|it| it.0.is_imported()) {
            return target.when;
        }
        let linked = |user: &Target| {
            let entries = store.entries(user.property(store, LINKS), View::Install).into_iter();
            let own = entries.filter(|it| it.text == target.name);
            store.and(user.when, store.logic.any(own.map(|it| it.when)))
        };
        store.logic.any(targets().map(linked))
    };
    store.logic.any(targets().map(|target| {
        match links(cx, search, target.property(store, LINKS), View::Install) {
            Cond::FALSE => Cond::FALSE,
            linked => store.and(serves(target), linked),
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::findings;

    #[test]
    fn a_static_library_or_a_public_link_needs_the_package() {
        for (old, new) in [("SHARED", "STATIC"), ("PRIVATE", "PUBLIC")] {
            assert!(findings(&RULE, &RULE.bad.replace(old, new)).is_empty(), "{new}");
        }
    }

    #[test]
    fn a_helper_that_nothing_links_needs_nothing() {
        let helper = "add_library(Oak::zip INTERFACE IMPORTED)
            target_link_libraries(Oak::zip INTERFACE ZLIB::ZLIB)";
        let project = RULE.bad.replace(
            "find_package(ZLIB REQUIRED)",
            &format!("find_package(ZLIB REQUIRED)\n{helper}"),
        );
        assert_eq!(findings(&RULE, &format!("{project}{helper}")).len(), 1);
        assert!(findings(&RULE, &format!("{}{helper}", RULE.bad)).is_empty());
    }
}
