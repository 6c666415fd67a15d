//! Small projects with known defects.

/// The lines that start a project, so that what follows starts on line 3.
pub const HEAD: &str = "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\n";

/// Has `definition-in-options`, with a safe fix, on line 4.
pub const DEFINITION: &str = "\
cmake_minimum_required(VERSION 3.20)
project(demo C)
add_library(demo demo.c)
target_compile_options(demo PRIVATE -DDEMO)
#--- demo.c
";

/// Has `export-missing-dependency` on line 4 of `src/CMakeLists.txt`, and `unknown-command` on
/// line 1 of `cmake/Extra.cmake`.
pub const PACKAGE: &str = "\
cmake_minimum_required(VERSION 3.20)
project(Demo VERSION 1.0 LANGUAGES C)
option(DEMO_EXTRA \"\" OFF)
if(DEMO_EXTRA)
  include(cmake/Extra.cmake)
endif()
add_subdirectory(src)
include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/DemoConfig.cmake.in DemoConfig.cmake
  INSTALL_DESTINATION lib/cmake/Demo)
write_basic_package_version_file(DemoConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT DemoTargets NAMESPACE Demo:: DESTINATION lib/cmake/Demo)
install(FILES ${PROJECT_BINARY_DIR}/DemoConfig.cmake ${PROJECT_BINARY_DIR}/DemoConfigVersion.cmake
  DESTINATION lib/cmake/Demo)
#--- cmake/Extra.cmake
no_such_command()
#--- cmake/DemoConfig.cmake.in
@PACKAGE_INIT@
include(\"${CMAKE_CURRENT_LIST_DIR}/DemoTargets.cmake\")
#--- src/CMakeLists.txt
add_library(demo demo.c)
install(TARGETS demo EXPORT DemoTargets)
find_package(Threads REQUIRED)
target_link_libraries(demo PUBLIC Threads::Threads)
#--- src/demo.c
int demo(void) { return 0; }
";

pub const MISSING_DEPENDENCY: &str = "src/CMakeLists.txt:4 export-missing-dependency";
pub const UNKNOWN_COMMAND: &str = "cmake/Extra.cmake:1 unknown-command";
pub const NONE: [&str; 0] = [];
