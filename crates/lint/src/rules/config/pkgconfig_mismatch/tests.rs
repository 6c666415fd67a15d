//! Tests of `pkgconfig-mismatch`.

use cmakelint_edit::Safety;

use super::*;
use crate::package::sample::{assert_fix, package};
use crate::testing::assert_marked;

#[test]
fn the_library_goes_by_its_output_name() {
    let project = package(
        "set_target_properties(oak PROPERTIES OUTPUT_NAME quercus)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
        "#--- oak.pc
            Libs: -loak # here",
    );
    assert_marked(&RULE, &project);
    assert_fix(&RULE, &project, Safety::Safe, "oak.pc", "-lquercus");
}

#[test]
fn a_build_type_may_have_a_name_of_its_own() {
    let project = package(
        "set_target_properties(oak PROPERTIES OUTPUT_NAME_DEBUG oak_debug)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
        "#--- oak.pc\nLibs: -loak_debug",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_static_library_needs_its_private_libraries() {
    let project = package(
        "target_link_libraries(oak PRIVATE m)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
        "#--- oak.pc
            Libs: -loak # here",
    );
    assert_marked(&RULE, &project);
    assert_fix(&RULE, &project, Safety::Safe, "oak.pc", "\nLibs.private: -lm");
}

#[test]
fn what_is_lost_on_the_way_into_the_file() {
    for (code, options, text) in [
        ("", "@ONLY", "Version: @VERSION@ # here"),
        ("", "", "libdir=/usr/lib\nLibs: -L${libdir} -loak # here"),
        ("set(LIBS Threads::Threads)", "@ONLY", "Libs.private: -l@LIBS@ # here"),
        (
            "target_include_directories(oak PUBLIC $<INSTALL_INTERFACE:include/oak-1>)",
            "@ONLY",
            "Cflags: -I@CMAKE_INSTALL_FULL_INCLUDEDIR@ # here\nLibs: -loak",
        ),
        (
            "add_library(bark bark.c)\ninstall(TARGETS bark)\ntarget_link_libraries(oak PUBLIC bark)",
            "@ONLY",
            "Libs: -loak # here",
        ),
    ] {
        let code = format!(
            "{code}\nconfigure_file(oak.pc.in oak.pc {options})
                install(FILES ${{PROJECT_BINARY_DIR}}/oak.pc DESTINATION lib/pkgconfig)"
        );
        assert_marked(&RULE, &package(&code, &format!("#--- oak.pc.in\n{text}")));
    }
}

#[test]
fn a_name_may_bring_its_own_prefix() {
    let project = package(
        "set_target_properties(oak PROPERTIES PREFIX \"\" OUTPUT_NAME liboak)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
        "#--- oak.pc\nLibs: -loak",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_prefix_that_pkg_config_works_out_is_not_judged() {
    let project = package(
        "target_include_directories(oak PUBLIC $<INSTALL_INTERFACE:include/oak-1>)
            install(FILES oak.pc DESTINATION lib/pkgconfig)",
        "#--- oak.pc
            prefix=${pcfiledir}/../..
            Cflags: -I${prefix}/include/oak-1
            Libs: -loak",
    );
    assert_marked(&RULE, &project);
}

#[test]
fn a_pattern_may_tell_an_absolute_directory() {
    let project = package(
        r#"include(GNUInstallDirs)
            if(CMAKE_INSTALL_LIBDIR MATCHES "^/")
              set(libdir ${CMAKE_INSTALL_LIBDIR})
            else()
              set(libdir "\${prefix}/${CMAKE_INSTALL_LIBDIR}")
            endif()
            configure_file(oak.pc.in oak.pc @ONLY)
            install(FILES ${PROJECT_BINARY_DIR}/oak.pc DESTINATION lib/pkgconfig)"#,
        "#--- oak.pc.in\nprefix=@CMAKE_INSTALL_PREFIX@\nlibdir=@libdir@\nLibs: -L${libdir} -loak",
    );
    assert_marked(&RULE, &project);
}

/// A package that configures and installs this `.pc` template.
fn with_template(code: &str, text: &str) -> String {
    let code = format!(
        "{code}
        configure_file(oak.pc.in oak.pc @ONLY)
        install(FILES ${{PROJECT_BINARY_DIR}}/oak.pc DESTINATION lib/pkgconfig)"
    );
    package(&code, &format!("#--- oak.pc.in\nprefix=@CMAKE_INSTALL_PREFIX@\n{text}"))
}

#[test]
fn directories_must_lead_to_the_installed_files() {
    let headers = "install(FILES oak.h DESTINATION include)";
    for text in [
        "libdir=${prefix}/lib # here\nLibs: -L${libdir} -loak",
        "libdir=@CMAKE_INSTALL_LIBDIR@ # here\nLibs: -L${libdir} -loak",
        "Libs: -L${prefix}/bin -loak # here",
        "Libs: -L${libdir} -loak # here",
        "Cflags: -I${prefix}/include/oak # here",
        "Cflags: -I@PROJECT_SOURCE_DIR@ # here",
        "Cflags: -I${pcfiledir}/../../include\nLibs: -L${pcfiledir}/.. -loak",
    ] {
        assert_marked(&RULE, &with_template(headers, text));
    }
    let project = with_template("", "libdir=${prefix}/lib\nLibs: -L${libdir} -loak");
    assert_fix(&RULE, &project, Safety::Unsafe, "oak.pc.in", "libdir=@CMAKE_INSTALL_FULL_LIBDIR@");
}

#[test]
fn the_file_says_what_the_target_has() {
    let zlib = "find_package(ZLIB REQUIRED)\ntarget_link_libraries(oak PRIVATE ${ZLIB_LIBRARIES})";
    let optional = format!("option(OAK_ZIP Compress ON)\nif(OAK_ZIP)\n{zlib}\nendif()");
    for (code, text) in [
        (zlib, "Libs: -loak # here"),
        (zlib, "Libs: -loak\nLibs.private: -lz"),
        (&optional, "Libs: -loak\nRequires.private: zlib # here"),
        ("target_link_libraries(oak PRIVATE gale)", "Libs: -loak # here"),
        ("target_link_libraries(oak PRIVATE gale)", "Libs: -loak\nRequires.private: storm >= 2"),
        ("target_link_libraries(oak PRIVATE -pthread)", "Libs: -loak # here"),
        (
            "if(BUILD_SHARED_LIBS)\ntarget_compile_definitions(oak PUBLIC DLL)\nendif()",
            "Libs: -loak\nCflags: -DDLL # here",
        ),
        (
            "add_library(bits INTERFACE)\ntarget_compile_definitions(bits INTERFACE WIDE)\ntarget_link_libraries(oak PUBLIC bits)",
            "Libs: -loak # here",
        ),
        (
            "if(BUILD_SHARED_LIBS)\nadd_library(bark bark.c)\ninstall(TARGETS bark)\nendif()",
            "Libs: -loak -lbark # here",
        ),
        (
            "if(NOT BUILD_SHARED_LIBS)\nset_property(TARGET oak PROPERTY OUTPUT_NAME oak_s)\nendif()",
            "Libs: -loak # here",
        ),
        ("set(LIBS -lm -ldl)", "Libs: -loak\nLibs.private: @LIBS@ # here"),
        ("set_target_properties(oak PROPERTIES DEBUG_POSTFIX d)", "Libs: -loak # here"),
        ("target_compile_definitions(oak PUBLIC BITS=64)", "Libs: -loak\nCflags: -DBITS=32 # here"),
    ] {
        assert_marked(&RULE, &with_template(code, text));
    }
}

#[test]
fn a_word_is_added_under_the_settings_that_need_it() {
    let code =
        "if(NOT BUILD_SHARED_LIBS)\ntarget_compile_definitions(oak PUBLIC OAK_STATIC)\nendif()";
    let project = with_template(code, "Libs: -loak\nCflags:");
    assert_fix(&RULE, &project, Safety::Unsafe, "oak.pc.in", "Cflags: @pc_doak_static@");
}

#[test]
fn only_a_test_that_decides_the_line_excuses_a_joined_directory() {
    let stop = "if(IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})\nmessage(FATAL_ERROR no)\nendif()";
    let join = r"set(libdir \${prefix}/${CMAKE_INSTALL_LIBDIR})";
    for (code, mark) in [
        (format!("{stop}\n{join}"), ""),
        (format!("{}\n{join}", stop.replace("FATAL_ERROR", "STATUS")), " # here"),
        (r"cmake_path(APPEND libdir \${prefix} ${CMAKE_INSTALL_LIBDIR})".into(), ""),
        (
            format!("cmake_path(IS_RELATIVE CMAKE_INSTALL_LIBDIR fits)\nif(fits)\n{join}\nendif()"),
            "",
        ),
    ] {
        assert_marked(&RULE, &with_template(&code, &format!("libdir=@libdir@{mark}")));
    }
}

#[test]
fn a_file_for_both_kinds_holds_only_what_they_share() {
    for (code, mark) in [("", ""), ("target_compile_definitions(both PUBLIC OAK_DLL)", " # here")] {
        let project = format!(
            "add_library(one SHARED oak.c)
            add_library(both STATIC oak.c)
            set_target_properties(one both PROPERTIES OUTPUT_NAME oak)
            target_compile_definitions(one PUBLIC OAK_DLL)
            {code}
            install(TARGETS one both)
            install(FILES oak.pc DESTINATION lib/pkgconfig)
            #--- oak.pc
            Libs: -loak
            Cflags: -I/usr/include{mark}"
        );
        assert_marked(&RULE, &project);
    }
}

#[test]
fn only_what_the_headers_need_is_lacking() {
    let module = "find_package(ZLIB REQUIRED)
        target_link_libraries(elm PUBLIC ZLIB::ZLIB)";
    let definition = "target_compile_definitions(elm PUBLIC ELM_FAST)";
    for (code, header, mark) in [
        (module, "#include <stdio.h>", ""),
        (module, "#include <zlib.h>", " # here"),
        (definition, "int elm(void);", ""),
        (definition, "#ifdef ELM_FAST", " # here"),
    ] {
        let project = format!(
            "add_library(elm SHARED elm.c)
            {code}
            install(TARGETS elm)
            install(FILES elm.h DESTINATION include)
            install(FILES elm.pc DESTINATION lib/pkgconfig)
            #--- elm.h
            {header}
            #--- elm.pc
            Libs: -lelm{mark}"
        );
        assert_marked(&RULE, &project);
    }
}

#[test]
fn a_default_prefix_may_lie_in_the_build_tree() {
    let code = "if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
          set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE ${PROJECT_BINARY_DIR}/local)
        endif()";
    assert_marked(&RULE, &with_template(code, "Cflags: -I${prefix}/include"));
    let early = "set(CMAKE_INSTALL_PREFIX ${CMAKE_BINARY_DIR}/local CACHE PATH \"\")\n";
    assert_marked(&RULE, &(early.to_owned() + &with_template("", "Cflags: -I${prefix}/include")));
}

#[test]
fn one_fix_adds_all_that_a_field_lacks() {
    let project = with_template("target_link_libraries(oak PRIVATE m dl)", "Libs: -loak");
    assert_fix(&RULE, &project, Safety::Safe, "oak.pc.in", "Libs.private: -lm -ldl");
}
