//! A small package for the tests of the rules.

use cmakelint_edit::Safety;

use crate::Rule;
use crate::testing::fixed;

/// A project that exports the library `oak` after running `code`, with this config template.
/// The template loads the targets where it says `LOAD`. More files may follow it.
pub fn package(code: &str, config: &str) -> String {
    let [code, config] = [code, config].map(|text| text.replace("\n            ", "\n"));
    let config = config.replace("LOAD", "include(${CMAKE_CURRENT_LIST_DIR}/OakTargets.cmake)");
    format!(
        "cmake_minimum_required(VERSION 3.21)
project(Oak VERSION 1.2 LANGUAGES C CXX)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
add_library(oak oak.c)
set(config_dir ${{CMAKE_INSTALL_LIBDIR}}/cmake/Oak)
{code}
install(TARGETS oak EXPORT OakTargets)
install(EXPORT OakTargets NAMESPACE Oak:: DESTINATION ${{config_dir}})
configure_package_config_file(OakConfig.cmake.in OakConfig.cmake INSTALL_DESTINATION ${{config_dir}})
install(FILES ${{PROJECT_BINARY_DIR}}/OakConfig.cmake DESTINATION ${{config_dir}})
#--- OakConfig.cmake.in
@PACKAGE_INIT@
{config}
"
    )
}

/// Asserts that the first finding's fix has this safety, and leaves `expected` in `file`.
#[track_caller]
pub fn assert_fix(rule: &Rule, project: &str, safety: Safety, file: &str, expected: &str) {
    let (actual, text) = fixed(rule, project, file);
    assert!(actual == safety && text.contains(expected), "{actual:?}:\n{text}");
}
