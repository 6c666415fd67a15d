//! Targets, inputs and the standard modules.

use cmakelint_model::{Cond, GapKind, ProblemKind};

use crate::{model, property};

fn links(project: &str) -> Vec<String> {
    let model = model(project);
    property(&model, &model.project, "lib", "INTERFACE_LINK_LIBRARIES")
}

#[test]
fn a_name_keeps_its_condition_through_wrappers_and_the_cache() {
    let project = "option(HIP \"\" OFF)
        macro(remember name)
          cmake_parse_arguments(arg \"\" \"\" LIBS ${ARGN})
          set(_${name}_LIBS ${arg_LIBS} CACHE INTERNAL \"\")
        endmacro()
        if(HIP)
          list(APPEND depends hip_runtime)
        endif()
        remember(gpu LIBS m ${depends})
        add_library(lib a.c)
        target_link_libraries(lib PUBLIC ${_gpu_LIBS})";
    assert_eq!(links(project), ["m", "hip_runtime if HIP"]);
}

#[test]
fn private_links_reach_consumers_only_of_a_static_library() {
    assert_eq!(links("add_library(lib SHARED a.c)\ntarget_link_libraries(lib PRIVATE m)"), [""; 0]);
    let either = "option(BUILD_SHARED_LIBS \"\" ON)\nadd_library(lib a.c)\ntarget_link_libraries(lib PRIVATE m)";
    assert_eq!(links(either), ["m if NOT BUILD_SHARED_LIBS"]);
}

#[test]
fn values_of_one_input_exclude_each_other() {
    let project = "set(BACKEND serial CACHE STRING \"\")
        add_library(lib INTERFACE)
        if(BACKEND STREQUAL cuda AND BACKEND STREQUAL hip OR WIN32 AND APPLE)
          target_link_libraries(lib INTERFACE never)
        endif()";
    assert_eq!(links(project), [""; 0]);
}

#[test]
fn a_dependent_option_is_forced_where_it_is_not_available() {
    let project = "include(CMakeDependentOption)
        option(GUI \"\" OFF)
        cmake_dependent_option(THEMES \"\" ON GUI OFF)
        add_library(lib INTERFACE)
        target_link_libraries(lib INTERFACE $<$<BOOL:${THEMES}>:themes>)";
    assert_eq!(links(project), ["themes if GUI AND THEMES"]);
}

#[test]
fn a_generated_file_can_be_included() {
    let project = "option(FAST \"\" OFF)
        add_library(lib INTERFACE)
        file(WRITE ${CMAKE_BINARY_DIR}/links.cmake \"target_link_libraries(lib INTERFACE a\")
        if(FAST)
          file(APPEND ${CMAKE_BINARY_DIR}/links.cmake \" b c\")
        endif()
        file(APPEND ${CMAKE_BINARY_DIR}/links.cmake \")\")
        include(${CMAKE_BINARY_DIR}/links.cmake)";
    let mut found = links(project);
    found.sort();
    assert_eq!(found.iter().filter(|link| link.ends_with("if FAST")).count(), 3, "{found:?}");
}

#[test]
fn deferred_calls_run_at_the_end_of_their_directory() {
    let project = "add_library(lib INTERFACE)
        cmake_language(DEFER CALL target_link_libraries lib INTERFACE ${late})
        set(late z)";
    assert_eq!(links(project), ["z"]);
}

#[test]
fn an_imported_target_is_out_of_a_siblings_scope() {
    let model = model(
        "add_subdirectory(a)\nset_target_properties(hidden PROPERTIES X 1)
        #--- a/CMakeLists.txt\nadd_library(hidden INTERFACE IMPORTED)",
    );
    assert!(
        matches!(model.project.problems[..], [ref only] if matches!(only.kind, ProblemKind::UnknownTarget(_)))
    );
}

#[test]
fn usage_that_a_kind_of_target_cannot_have_is_refused() {
    let model = model(
        "add_library(lib INTERFACE)\ntarget_link_libraries(lib PRIVATE m)\nadd_library(n::lib ALIAS lib)\ntarget_compile_options(n::lib INTERFACE -g)",
    );
    assert_eq!(
        model
            .project
            .problems
            .iter()
            .filter(|problem| matches!(problem.kind, ProblemKind::Refused(_)))
            .count(),
        2
    );
}

#[test]
fn an_entry_that_only_vendored_code_reads_is_a_decision() {
    let model = model(
        "set(KIT_EXPORT ON CACHE BOOL \"\")\nadd_subdirectory(third_party/kit)
        #--- third_party/kit/CMakeLists.txt\nif(NOT KIT_EXPORT)\nadd_library(lib INTERFACE)\nendif()",
    );
    assert_eq!(
        model.solver.solve(&model.store.logic, model.project.targets[0].when).setting(),
        None
    );
}

#[test]
fn a_project_that_always_stops_is_still_analysed() {
    let model = model("message(FATAL_ERROR \"no submodule\")\nadd_library(lib INTERFACE)");
    assert_eq!((model.project.targets.len(), model.gaps[0].kind), (1, GapKind::AlwaysFails));
}

/// Where `lib` links `x`, which it does if `test` holds after `code`.
fn links_if(code: &str, test: &str) -> Vec<String> {
    links(&format!(
        "project(p CXX)\nadd_library(lib INTERFACE)\n{code}
        if({test})\ntarget_link_libraries(lib INTERFACE x)\nendif()"
    ))
}

#[test]
fn a_cached_fact_is_no_input() {
    assert_eq!(links_if("set(P_HAS_PARENT OFF CACHE BOOL \"\")", "P_HAS_PARENT"), [""; 0]);
    assert_eq!(links_if("set(P_HAS_GPU OFF CACHE BOOL Use)", "P_HAS_GPU"), ["x if P_HAS_GPU"]);
}

#[test]
fn compilers_have_a_flag_for_each_standard() {
    assert_eq!(links_if("", "DEFINED CMAKE_CXX17_STANDARD_COMPILE_OPTION"), ["x"]);
}

#[test]
fn what_a_package_may_not_set_is_unknown() {
    let fetched = "find_package(A)\nif(NOT A_FOUND)\nset(A_FETCHED ON)\nendif()";
    assert!(links_if(fetched, "A_FETCHED")[0].contains("<unknown>"));
    let kind = "find_package(A REQUIRED)\nget_target_property(kind A::a TYPE)";
    assert!(links_if(kind, "kind STREQUAL SHARED_LIBRARY")[0].contains("<unknown>"));
}

#[test]
fn programs_are_noted_but_probes_are_not() {
    let model = model(
        "set(bin /sdk/bin)
        add_custom_command(OUTPUT a.c COMMAND ${bin}/generate a)
        execute_process(COMMAND ${bin}/version)
        execute_process(COMMAND ${bin}/probe RESULT_VARIABLE status)",
    );
    let tools: Vec<_> = model.project.tools.iter().map(|it| model.store.show(it.text)).collect();
    assert_eq!(tools, ["/sdk/bin/generate", "/sdk/bin/version"]);
}

#[test]
fn a_function_reads_the_groups_of_its_callers_match() {
    let project = "function(link)
          target_link_libraries(lib INTERFACE ${CMAKE_MATCH_1})
        endfunction()
        function(scan name)
          if(name MATCHES \"^lib(.*)\")
            link()
          endif()
        endfunction()
        add_library(lib INTERFACE)
        scan(libm)";
    assert_eq!(links(project), ["m"]);
}

#[test]
fn a_loop_that_waits_for_unknown_text_ends_without_a_limit() {
    let model = model(
        "execute_process(COMMAND tool OUTPUT_VARIABLE words)
        while(TRUE)
          list(GET words 0 word)
          string(REGEX MATCH \"^end$\" is_last ${word})
          if(is_last)
            break()
          endif()
        endwhile()",
    );
    assert!(model.commands < 1000, "{} commands", model.commands);
    assert!(model.gaps.iter().all(|gap| gap.kind == GapKind::Unread));
}

#[test]
fn a_flag_string_of_many_optional_parts_is_rewritten_within_the_limits() {
    let model = model(
        "include(CheckCCompilerFlag)
        function(add flag)
          check_c_compiler_flag(${flag} HAS${flag})
          if(HAS${flag})
            string(APPEND flags \" ${flag}\")
          endif()
          string(STRIP \"${flags}\" flags)
          set(flags \"${flags}\" PARENT_SCOPE)
        endfunction()
        foreach(index RANGE 60)
          add(-W${index})
        endforeach()
        string(REGEX REPLACE \"-W7( +|$)\" \"\" flags \"${flags}\")",
    );
    assert!(model.gaps.is_empty(), "{:?}", model.gaps);
}

#[test]
fn a_vendored_projects_tests_keep_their_default() {
    let project = "add_library(lib INTERFACE)
        add_subdirectory(third_party/tiny)
#--- third_party/tiny/CMakeLists.txt
        option(tiny_build_tests \"\" OFF)
        option(TINY_WITH_ZLIB \"\" OFF)
        target_link_libraries(lib INTERFACE $<$<BOOL:${tiny_build_tests}>:check> $<$<BOOL:${TINY_WITH_ZLIB}>:z>)";
    assert_eq!(links(project), ["z if TINY_WITH_ZLIB"]);
}

#[test]
fn a_path_below_an_unknown_root_is_taken_apart() {
    let project = "get_filename_component(full \"$ENV{SDK}/lib/libz.a\" ABSOLUTE)
        get_filename_component(directory ${full} DIRECTORY)
        get_filename_component(name ${full} NAME_WE)
        add_library(lib INTERFACE)
        target_link_libraries(lib INTERFACE -L${directory} ${name})";
    assert_eq!(links(project), ["-L<unknown>/lib", "libz"]);
}

#[test]
fn known_parts_of_a_text_rule_out_a_patterns_choices() {
    let project = "add_library(lib INTERFACE)
        if(\"MODE=$ENV{MODE}\" MATCHES \"^(PRIVATE|PUBLIC)$\")
          target_link_libraries(lib INTERFACE never)
        endif()";
    assert_eq!(links(project), [""; 0]);
}

#[test]
fn a_stop_that_rests_on_a_programs_result_rules_out_no_option() {
    let model = model(
        "option(CROSS \"\" OFF)
        execute_process(COMMAND probe OUTPUT_VARIABLE said)
        if(NOT CROSS AND NOT said STREQUAL \"fine\")
          message(FATAL_ERROR \"the probe failed\")
        endif()",
    );
    let nearest = model.solver.solve(&model.store.logic, Cond::TRUE).setting();
    assert_eq!(nearest, Some(Default::default()));
}

#[test]
fn a_command_that_many_branches_define_costs_little() {
    let define = |index| {
        format!(
            "option(O{index} \"\" OFF)\nif(O{index})\nmacro(check)\nset(x {index})\nendmacro()\nendif()\n"
        )
    };
    let work = |count| model(&(0..count).map(define).collect::<String>()).store.logic.work();
    assert!(work(400) < 30 * work(100));
}

#[test]
fn a_search_sets_a_variable_that_was_tested_before() {
    let project = "if(NOT ZLIB_LIBRARY)
          message(STATUS searching)
        endif()
        find_package(ZLIB REQUIRED)
        add_library(lib INTERFACE)
        target_link_libraries(lib INTERFACE ${ZLIB_LIBRARY})";
    assert!(links(project).iter().any(|link| link.starts_with("<found>")), "{:?}", links(project));
}

#[test]
fn a_built_target_has_a_location() {
    let project = "add_library(lib a.c)
        get_target_property(file lib LOCATION_DEBUG)
        target_link_libraries(lib INTERFACE ${file})";
    assert!(!links(project)[0].contains("NOTFOUND"), "{:?}", links(project));
}

#[test]
fn the_registry_and_an_alias_of_an_unknown_name_are_not_known() {
    let project = "get_filename_component(kit [HKEY_CURRENT_USER/Kit] ABSOLUTE)
        add_library(lib INTERFACE)
        target_link_libraries(lib INTERFACE ${kit})
        add_library(any ALIAS lib_${kit})";
    assert_eq!(links(project), ["<unknown>"]);
    assert!(model(project).project.blind.is_true());
}

#[test]
fn a_package_sets_no_result_of_a_search_for_a_longer_name() {
    let project = "option(NG \"\" OFF)
        if(NG)
          find_package(ZLIB_NG REQUIRED)
        else()
          find_package(ZLIB REQUIRED)
        endif()
        add_library(lib INTERFACE)
        if(ZLIB_NG_FOUND)
          target_link_libraries(lib INTERFACE ng)
        endif()";
    assert_eq!(links(project), ["ng if NG"]);
}

#[test]
fn the_conditional_parts_of_a_template_are_rendered() {
    let project = "option(MORE \"\" OFF)
        set(name elm)
        set(template @name@)
        if(MORE)
          string(APPEND template -@name@)
        endif()
        string(CONFIGURE \"${template}\" rendered @ONLY)
        add_library(lib INTERFACE)
        target_link_libraries(lib INTERFACE ${rendered})";
    assert!(links(project).contains(&"elm-elm if MORE".into()), "{:?}", links(project));
}
