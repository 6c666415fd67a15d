use super::*;
use crate::package::sample::{assert_fix, package};
use crate::testing::assert_marked;

#[test]
fn the_search_is_guarded_as_the_link_is() {
    let project = package(
        "option(PACKED \"\" OFF)
            if(PACKED)
              find_package(ZLIB 1.2 REQUIRED)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB) # here
            endif()",
        "LOAD",
    );
    assert_marked(&RULE, &project);
    assert_fix(
        &RULE,
        &project,
        Safety::Safe,
        "OakConfig.cmake.in",
        "if(\"@PACKED@\")\n  find_dependency(ZLIB 1.2)",
    );
}

#[test]
fn an_optional_package_is_needed_where_it_was_found() {
    let project = package(
        "find_package(OpenMP)
            if(OpenMP_FOUND)
              target_link_libraries(oak PUBLIC OpenMP::OpenMP_C) # here
            endif()",
        "LOAD",
    );
    assert_marked(&RULE, &project);
    assert_fix(&RULE, &project, Safety::Safe, "OakConfig.cmake.in", "if(\"@OpenMP_FOUND@\")");
}

#[test]
fn a_component_must_be_asked_for() {
    let project = package(
        "find_package(MPI REQUIRED COMPONENTS C CXX)
            target_link_libraries(oak PUBLIC MPI::MPI_C)
            target_link_libraries(oak PUBLIC MPI::MPI_CXX) # here",
        "include(CMakeFindDependencyMacro)
            find_dependency(MPI COMPONENTS C)
            LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn the_search_follows_the_last_use_of_the_prefix() {
    let project = package(
        "find_package(Gale REQUIRED)
            target_link_libraries(oak PUBLIC wind::gust) # here",
        "LOAD
            set(Oak_DATA ${PACKAGE_PREFIX_DIR}/share)",
    );
    assert_marked(&RULE, &project);
    assert_fix(
        &RULE,
        &project,
        Safety::Safe,
        "OakConfig.cmake.in",
        "/share)\nfind_dependency(Gale)",
    );
}

#[test]
fn a_dependency_may_bring_another() {
    let project = package(
        "find_package(PNG REQUIRED)
            target_link_libraries(oak PUBLIC PNG::PNG ZLIB::ZLIB)",
        "include(CMakeFindDependencyMacro)
            find_dependency(PNG)
            LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_module_may_ignore_components() {
    let project = package(
        "find_package(OpenSSL REQUIRED COMPONENTS Crypto SSL)
            target_link_libraries(oak PUBLIC OpenSSL::Crypto OpenSSL::SSL)",
        "include(CMakeFindDependencyMacro)
            find_dependency(OpenSSL COMPONENTS SSL)
            LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_link_that_stops_the_build_reaches_no_consumer() {
    let project = package(
        "option(PACKED \"\" OFF)
            option(STREAMS \"\" OFF)
            if(PACKED)
              find_package(ZLIB REQUIRED)
            endif()
            if(PACKED OR STREAMS)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB)
            endif()",
        "if(@PACKED@)
              find_package(ZLIB)
            endif()
            LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn what_one_target_lacks_at_once_is_one_finding() {
    let project = package(
        "find_package(ZLIB REQUIRED)
            find_package(Threads REQUIRED)
            target_link_libraries(oak PUBLIC ZLIB::ZLIB) # here
            target_link_libraries(oak PUBLIC Threads::Threads)",
        "LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn the_guard_is_the_variable_that_decides_in_the_end() {
    let project = package(
        "option(PACKED \"\" OFF)
            if(DEFINED OLD_PACKED)
              set(PACKED ON CACHE BOOL \"\" FORCE)
            endif()
            if(PACKED)
              find_package(ZLIB REQUIRED)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB)
            endif()",
        "LOAD",
    );
    assert_fix(&RULE, &project, Safety::Safe, "OakConfig.cmake.in", "if(\"@PACKED@\")\n");
}

#[test]
fn an_installed_package_gets_a_module_for_a_library_that_is_there() {
    let prefix = "#--- lib/cmake/Oak/OakConfig.cmake
include(CMakeFindDependencyMacro)
find_dependency(Brine)
#--- lib/libbrine.a
#--- include/brine.h";
    let made = "add_library(Brine::Brine UNKNOWN IMPORTED)";
    assert_fix(&RULE, prefix, Safety::Unsafe, "lib/cmake/Oak/FindBrine.cmake", made);
}

#[test]
fn a_search_that_is_nearly_right_gives_nothing() {
    let zlib = "find_package(ZLIB REQUIRED)\ntarget_link_libraries(oak PRIVATE ZLIB::ZLIB) # here";
    for (code, config) in [
        (zlib, "find_package(Zlib)"),
        (zlib, "if(NOT BUILD_SHARED_LIBS)\nfind_package(ZLIB)\nendif()"),
        ("target_link_libraries(oak PUBLIC $<INSTALL_INTERFACE:Gale::gale>) # here", ""),
        (
            "find_package(OpenMP REQUIRED)\ntarget_link_libraries(oak PUBLIC OpenMP::OpenMP_CXX) # here",
            "find_package(OpenMP COMPONENTS C)",
        ),
        (
            "find_package(PkgConfig)
                pkg_check_modules(BRINE REQUIRED IMPORTED_TARGET brine)
                target_link_libraries(oak PUBLIC PkgConfig::BRINE) # here",
            "find_package(PkgConfig)\npkg_check_modules(BRINE brine)",
        ),
    ] {
        assert_marked(&RULE, &package(code, &format!("{config}\nLOAD")));
    }
}

#[test]
fn an_option_may_be_tested_before_it_is_declared() {
    let project = package(
        "if(PACKED)
              find_package(ZLIB REQUIRED)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB) # here
            endif()
            option(PACKED \"\" OFF)",
        "LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_plain_config_becomes_a_template_for_its_guard() {
    let project = "option(PACKED \"\" OFF)
add_library(oak oak.c)
if(PACKED)
  find_package(ZLIB REQUIRED)
  target_link_libraries(oak PUBLIC ZLIB::ZLIB)
endif()
install(TARGETS oak EXPORT Oak)
install(EXPORT Oak DESTINATION lib/cmake/Oak)
install(FILES cmake/OakConfig.cmake DESTINATION lib/cmake/Oak)
#--- cmake/OakConfig.cmake
include(${CMAKE_CURRENT_LIST_DIR}/Oak.cmake)";
    assert_fix(
        &RULE,
        project,
        Safety::Safe,
        "CMakeLists.txt",
        "configure_file(cmake/OakConfig.cmake ",
    );
}

#[test]
fn an_option_that_only_holds_a_result_stays_on() {
    let project = package(
        "find_package(ZLIB)
            if(ZLIB_FOUND)
              option(USES_ZLIB \"\" ON)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB)
            endif()",
        "if(@USES_ZLIB@)\nfind_package(ZLIB)\nendif()\nLOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn an_own_target_in_a_foreign_namespace_is_no_dependency() {
    let project = package(
        "find_package(Gale)
            add_library(gale gale.c)
            install(TARGETS gale EXPORT Gale)
            install(EXPORT Gale NAMESPACE Gale:: DESTINATION ${config_dir})
            target_link_libraries(oak PUBLIC gale)",
        "LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_guard_may_ask_for_the_target_or_for_a_part_of_the_package() {
    let project = package(
        "find_package(PkgConfig REQUIRED)
            pkg_check_modules(BR REQUIRED IMPORTED_TARGET brine)
            find_package(OpenMP)
            target_link_libraries(oak PUBLIC PkgConfig::BR)
            if(OpenMP_FOUND)
              target_link_libraries(oak PUBLIC OpenMP::OpenMP_C)
            endif()",
        "include(CMakeFindDependencyMacro)
            find_dependency(PkgConfig)
            if(NOT TARGET PkgConfig::BR)
              pkg_search_module(BR IMPORTED_TARGET brine)
            endif()
            if(\"@OpenMP_C_FOUND@\")
              find_dependency(OpenMP)
            endif()
            LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_config_on_the_projects_own_prefix_path_is_read() {
    let project = package(
        "list(APPEND CMAKE_PREFIX_PATH ${PROJECT_SOURCE_DIR}/cmake)
            find_package(bundled CONFIG REQUIRED)
            add_library(Oak::gale ALIAS gale)
            install(TARGETS gale EXPORT OakTargets)
            target_link_libraries(oak PUBLIC Oak::gale)",
        "LOAD
            #--- cmake/bundled-config.cmake
            add_library(gale gale.c)",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn the_setting_does_not_turn_every_other_package_off() {
    let project = package(
        "find_package(ZLIB REQUIRED)
            target_link_libraries(oak PUBLIC ZLIB::ZLIB)
            foreach(name A B C D E)
              option(WITH_${name} \"\" ON)
              if(WITH_${name})
                find_package(${name} REQUIRED)
                string(APPEND SEARCHES \"find_dependency(${name})\\n\")
              endif()
            endforeach()",
        "include(CMakeFindDependencyMacro)\n@SEARCHES@\nLOAD",
    );
    let findings = crate::testing::findings(&RULE, &project);
    assert!(matches!(&findings[..], [only] if only.severity == Severity::Warning));
}

#[test]
fn the_guard_is_the_option_that_the_user_turns() {
    let project = package(
        "option(PACKED \"\" OFF)
            if(PACKED)
              set(HAS_PACKING ON CACHE BOOL \"\" FORCE)
              find_package(ZLIB REQUIRED)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB)
            endif()",
        "LOAD",
    );
    assert_fix(&RULE, &project, Safety::Safe, "OakConfig.cmake.in", "if(\"@PACKED@\")");
}

#[test]
fn one_language_does_not_bring_the_target_of_another() {
    let project = package(
        "find_package(MPI REQUIRED COMPONENTS C CXX)
            target_link_libraries(oak PUBLIC MPI::MPI_C)",
        "include(CMakeFindDependencyMacro)
            find_dependency(MPI COMPONENTS CXX)
            if(NOT TARGET MPI::MPI_C)
              find_dependency(MPI COMPONENTS C)
            endif()
            LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn an_object_library_counts_only_where_an_export_names_it() {
    let code = "find_package(Threads REQUIRED)
            add_library(parts OBJECT parts.c)
            target_link_libraries(parts PUBLIC Threads::Threads)
            target_link_libraries(oak PRIVATE parts)
            install(TARGETS parts EXPORT OakTargets)";
    let config = "include(CMakeFindDependencyMacro)
            if(NOT \"@BUILD_SHARED_LIBS@\")
              find_dependency(Threads)
            endif()
            LOAD";
    assert_marked(&RULE, &package(code, config));
    let marked = code.replace("Threads::Threads)", "Threads::Threads) # here");
    assert_marked(&RULE, &package(&marked, "LOAD"));
}

#[test]
fn a_dump_of_the_cache_may_set_any_guard() {
    let project = package(
        r#"option(OAK_ZIP "Compress" OFF)
            if(OAK_ZIP)
              find_package(ZLIB REQUIRED)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB)
            endif()
            get_cmake_property(names CACHE_VARIABLES)
            foreach(name IN LISTS names)
              string(APPEND dump "set(${name} ${${name}})\n")
            endforeach()"#,
        "@dump@
            include(CMakeFindDependencyMacro)
            if(OAK_ZIP)
              find_dependency(ZLIB)
            endif()
            LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_config_may_be_written_without_a_template() {
    let project = |command: &str| {
        format!(
            "project(Oak C)
            find_package(ZLIB REQUIRED)
            add_library(oak oak.c)
            target_link_libraries(oak PUBLIC ZLIB::ZLIB) # here
            install(TARGETS oak EXPORT Oak)
            install(EXPORT Oak DESTINATION lib/cmake/Oak)
            file({command} [[include(${{CMAKE_CURRENT_LIST_DIR}}/Oak.cmake)]])
            install(FILES ${{PROJECT_BINARY_DIR}}/OakConfig.cmake DESTINATION lib/cmake/Oak)"
        )
    };
    let written = project("WRITE ${PROJECT_BINARY_DIR}/OakConfig.cmake");
    assert_fix(&RULE, &written, Safety::Safe, "CMakeLists.txt", r"find_dependency(ZLIB)\n");
    let generated = project("GENERATE OUTPUT OakConfig.cmake CONTENT");
    assert_marked(&RULE, &generated.replace("[[", "[[set(file $<TARGET_FILE_NAME:oak>)\n"));
}

#[test]
fn a_guard_is_trusted_where_only_a_check_could_defeat_it() {
    let project = package(
        "option(OAK_GPU \"Use the GPU\" OFF)
            include(CheckSymbolExists)
            check_symbol_exists(GALE_GPU gale.h GALE_HAS_GPU)
            if(GALE_HAS_GPU)
              find_package(Mist REQUIRED)
              target_link_libraries(oak PUBLIC Mist::mist)
            endif()",
        "include(CMakeFindDependencyMacro)
            if(@OAK_GPU@)
              find_dependency(Mist)
            endif()
            LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_namespace_may_be_shared_by_packages() {
    let project = package(
        "find_package(hip REQUIRED)
            find_package(hipfft REQUIRED)
            target_link_libraries(oak PUBLIC hip::host)
            target_link_libraries(oak PUBLIC hip::hipfft) # here",
        "include(CMakeFindDependencyMacro)\nfind_dependency(hip)\nLOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_guard_that_names_no_variable_is_corrected() {
    let project = package(
        "option(OAK_ZIP \"Compress\" OFF)
            if(OAK_ZIP)
              find_package(ZLIB REQUIRED)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB)
            endif()",
        "include(CMakeFindDependencyMacro)
            if(@OAK_WITH_ZLIB@)
              find_dependency(ZLIB)
            endif()
            LOAD",
    );
    assert_fix(&RULE, &project, Safety::Safe, "OakConfig.cmake.in", "if(\"@OAK_ZIP@\")");
}

#[test]
fn an_unseen_package_may_set_its_found_in_capitals() {
    let project = package(
        "find_package(elm REQUIRED)
            target_link_libraries(oak PUBLIC elm::elm)",
        "include(CMakeFindDependencyMacro)
            if(@ELM_FOUND@)
              find_dependency(elm)
            endif()
            LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn the_packages_of_a_family_share_a_namespace() {
    for (search, mark) in [("Elm6Gui", ""), ("Elm6-core", ""), ("Elm5Gui", " # here")] {
        let project = package(
            &format!(
                "find_package(Elm6 REQUIRED)\ntarget_link_libraries(oak PUBLIC Elm6::Core){mark}"
            ),
            &format!("include(CMakeFindDependencyMacro)\nfind_dependency({search})\nLOAD"),
        );
        assert_marked(&RULE, &project);
    }
}

#[test]
fn no_finding_rests_on_an_overruled_check() {
    let project = package(
        "option(ZIP_WORKS \"Skip the check\" OFF)
            if(ZIP_WORKS)
              find_package(ZLIB REQUIRED)
              target_link_libraries(oak PUBLIC ZLIB::ZLIB)
            endif()",
        "LOAD",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_result_that_the_template_cannot_see_is_read_from_the_target() {
    let project = package(
        "add_subdirectory(threads)",
        "LOAD
            #--- threads/CMakeLists.txt
            find_package(OpenMP)
            if(OpenMP_CXX_FOUND)
              target_link_libraries(oak PUBLIC OpenMP::OpenMP_CXX OpenMP::OpenMP_C)
            endif()",
    );
    let test = "if(_Oak_links MATCHES \"OpenMP::OpenMP_C|OpenMP::OpenMP_CXX\")";
    assert_fix(&RULE, &project, Safety::Safe, "OakConfig.cmake.in", test);
}

#[test]
fn a_search_goes_before_all_branches_that_load_the_targets() {
    let project = package(
        "find_package(ZLIB REQUIRED)\ntarget_link_libraries(oak PUBLIC ZLIB::ZLIB)",
        "if(Oak_USE_STATIC)\nLOAD\nelse()\nLOAD\nendif()",
    );
    assert_fix(&RULE, &project, Safety::Safe, "OakConfig.cmake.in", "find_dependency(ZLIB)\nif(");
}

#[test]
fn a_new_config_serves_each_rule_and_leaves_the_build_trees_alone() {
    let install = "install(EXPORT OakConfig DESTINATION lib/cmake/Oak)";
    let project = format!(
        "find_package(ZLIB REQUIRED)
add_library(oak oak.c)
target_link_libraries(oak PUBLIC ZLIB::ZLIB)
install(TARGETS oak EXPORT OakConfig)
if(BUILD_SHARED_LIBS)\n{install}\nelse()\n{install}\nendif()
export(TARGETS oak FILE OakConfig.cmake)"
    );
    assert_fix(&RULE, &project, Safety::Safe, "CMakeLists.txt", "/package/OakConfig.cmake");
}

#[test]
fn a_components_file_may_find_its_dependency() {
    let project = package(
        "find_package(ZLIB REQUIRED)
            add_library(zip INTERFACE)
            target_link_libraries(zip INTERFACE ZLIB::ZLIB)
            install(TARGETS zip EXPORT OakTargets)
            install(FILES OakZipConfig.cmake DESTINATION ${config_dir})",
        "LOAD
            foreach(part IN LISTS Oak_FIND_COMPONENTS)
              include(${CMAKE_CURRENT_LIST_DIR}/Oak${part}Config.cmake)
            endforeach()
            #--- OakZipConfig.cmake
            find_package(ZLIB REQUIRED)",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_member_of_a_family_has_its_own_target() {
    let project = package(
        "find_package(Elm6Io REQUIRED)
            find_package(Elm6Net REQUIRED)
            target_link_libraries(oak PUBLIC Elm6::Io Elm6::Net)",
        "include(CMakeFindDependencyMacro)\nfind_dependency(Elm6Io)\nLOAD",
    );
    assert_fix(&RULE, &project, Safety::Safe, "OakConfig.cmake.in", "find_dependency(Elm6Net)");
}

#[test]
fn what_is_fetched_is_not_put_down_to_another_search() {
    let project = package(
        "find_package(Elm REQUIRED)
            include(FetchContent)
            FetchContent_Declare(ash URL ash.tar)
            FetchContent_MakeAvailable(ash)
            target_link_libraries(oak PUBLIC ash::ash)",
        "LOAD",
    );
    let findings = crate::testing::findings(&RULE, &project);
    assert!(findings.iter().all(|it| !it.message.contains("Elm")), "{findings:?}");
}

#[test]
fn an_alias_of_an_unread_target_is_no_packages() {
    let project = package(
        "option(BUNDLED \"\" OFF)
            if(BUNDLED)
              include($ENV{VENDOR}/elm.cmake)
              add_library(Elm::elm ALIAS elm)
            else()
              find_package(Elm REQUIRED)
            endif()
            find_package(Ash REQUIRED)
            target_link_libraries(oak PUBLIC Elm::elm)",
        "include(CMakeFindDependencyMacro)\nif(NOT @BUNDLED@)\nfind_dependency(Elm)\nendif()\nLOAD",
    );
    assert_marked(&RULE, &project);
}
