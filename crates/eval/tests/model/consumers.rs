//! The consumer's run of an installed config.

use cmakelint_model::{Model, ProblemKind};

use crate::{model, property};

fn package(rules: &str, config: &str) -> Model {
    model(&format!(
        "project(Kit C)
        include(CMakePackageConfigHelpers)
        option(WITH_Z \"\" OFF)
        add_library(kit STATIC a.c)
        add_library(base INTERFACE)
        install(TARGETS kit base EXPORT targets)
        install(EXPORT targets NAMESPACE Kit:: DESTINATION lib/cmake/Kit)
        {rules}
        configure_package_config_file(config.in KitConfig.cmake INSTALL_DESTINATION lib/cmake/Kit)
        install(FILES ${{CMAKE_BINARY_DIR}}/KitConfig.cmake DESTINATION lib/cmake/Kit)
        #--- config.in\n@PACKAGE_INIT@\n{config}\ninclude(${{CMAKE_CURRENT_LIST_DIR}}/targets.cmake)"
    ))
}

#[test]
fn an_export_renames_what_cmake_renames() {
    let model = package(
        "target_link_libraries(kit PUBLIC base $<1:base> $<BUILD_INTERFACE:gone> PRIVATE $<TARGET_NAME:base>)",
        "",
    );
    let links = property(&model, &model.packages[0].run, "Kit::kit", "INTERFACE_LINK_LIBRARIES");
    assert_eq!(links, ["Kit::base", "base", "Kit::base"]);
}

#[test]
fn the_producers_conditions_reach_generated_commands() {
    let rules = "set(CALLS \"\")\nif(WITH_Z)\nstring(APPEND CALLS \"find_dependency(ZLIB)\\n\")\nendif()\nset(OFF_Z \"#\")\nif(WITH_Z)\nset(OFF_Z \"\")\nendif()";
    let model =
        package(rules, "include(CMakeFindDependencyMacro)\n@CALLS@\n@OFF_Z@find_package(PNG)");
    let searches = model.packages[0].run.searches.iter();
    let conditions: Vec<_> = searches.map(|search| model.store.condition(search.when)).collect();
    assert_eq!(conditions, ["WITH_Z", "WITH_Z"]);
}

#[test]
fn the_package_has_moved_and_its_sources_are_gone() {
    let model = package(
        "",
        "set_and_check(A ${PACKAGE_PREFIX_DIR}/lib)\ninclude(@CMAKE_SOURCE_DIR@/config.in)",
    );
    let problems = &model.packages[0].run.problems;
    assert!(
        matches!(problems[..], [ref only] if matches!(only.kind, ProblemKind::MissingFile { .. })),
        "{problems:?}"
    );
}

#[test]
fn a_second_search_shows_what_is_not_reentrant() {
    let model = package("", "add_library(helper INTERFACE IMPORTED)");
    assert!(model.packages[0].run.problems.is_empty());
    assert!(matches!(
        model.packages[0].second_problems[0].kind,
        ProblemKind::DuplicateTarget { .. }
    ));
}
