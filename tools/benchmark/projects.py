"""Writes projects of a chosen size, each large in one respect. A tenth of each has a finding."""

from pathlib import Path

TARGETS_PER_DIRECTORY = 100

PREAMBLE = """\
cmake_minimum_required(VERSION 3.21)
project(Big VERSION 1.0 LANGUAGES C)
include(GNUInstallDirs)
function(big_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LINKS")
  add_library(${name} ${PROJECT_SOURCE_DIR}/big.c ${ARG_SOURCES})
  add_library(Big::${name} ALIAS ${name})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PUBLIC ${ARG_LINKS})
  set_property(GLOBAL APPEND PROPERTY BIG_LIBRARIES ${name})
endfunction()
big_library(core)
"""

PACKAGING = """\
get_property(libraries GLOBAL PROPERTY BIG_LIBRARIES)
install(TARGETS ${libraries} EXPORT BigTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Big)
install(EXPORT BigTargets NAMESPACE Big:: DESTINATION ${config_dir})
include(CMakePackageConfigHelpers)
configure_package_config_file(BigConfig.cmake.in BigConfig.cmake INSTALL_DESTINATION ${config_dir})
write_basic_package_version_file(BigConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/BigConfig.cmake ${PROJECT_BINARY_DIR}/BigConfigVersion.cmake
  DESTINATION ${config_dir})
"""

# The files of a project, by their paths, as lists of lines.
Files = dict[str, list[str]]


def targets(size: int) -> Files:
    """Each library links its predecessor and one half as far from the start."""
    files: Files = {"CMakeLists.txt": []}
    names = ["core"] + [f"lib{index}" for index in range(1, size)]
    for index in range(1, size):
        directory = f"part{index // TARGETS_PER_DIRECTORY}"
        lines = files.setdefault(f"{directory}/CMakeLists.txt", [])
        if not lines:
            files["CMakeLists.txt"].append(f"add_subdirectory({directory})")
        lines.append(f"big_library({names[index]} LINKS {names[index - 1]} {names[index // 2]})")
        if index % 10 == 0:
            lines.append(f"target_compile_options({names[index]} PRIVATE -DLIB{index})")
    return files


def options(size: int) -> Files:
    """Each option brings a definition, and a tenth of them a package and a library too."""
    lines, config = [], []
    for index in range(size):
        lines += [f'option(WITH_{index} "Feature {index}" OFF)', f"if(WITH_{index})"]
        lines.append(f"  list(APPEND definitions HAS_{index})")
        if index % 10 == 0:
            # Digits at the end of a package's name would be its version.
            package = "Dep" + str(index).translate(str.maketrans("0123456789", "abcdefghij"))
            lines += [
                f"  find_package({package} REQUIRED)",
                f"  big_library(feature{index} LINKS core {package}::{package})",
                f"  target_compile_options(feature{index} PRIVATE -DFEATURE{index})",
            ]
            config += [f"if(@WITH_{index}@)", f"  find_dependency({package})", "endif()"]
        lines.append("endif()")
    lines.append("target_compile_definitions(core PUBLIC ${definitions})")
    return {"CMakeLists.txt": lines, "BigConfig.cmake.in": config}


def items(size: int) -> Files:
    """One list is built item by item, looped over, sorted, and used as sources and definitions."""
    lines = [f"list(APPEND names item{index})" for index in range(size)]
    lines += [
        "list(REMOVE_DUPLICATES names)",
        "list(SORT names)",
        "foreach(name IN LISTS names)",
        "  list(APPEND sources src/${name}.c)",
        "  string(TOUPPER ${name} definition)",
        "  set(definitions ${definitions} ${definition})",
        "endforeach()",
        "big_library(everything SOURCES ${sources} LINKS core)",
        "target_compile_definitions(everything PUBLIC ${definitions})",
    ]
    lines += [f"target_compile_options(core PRIVATE -DFLAG{index})" for index in range(size // 10)]
    return {"CMakeLists.txt": lines} | {f"src/item{index}.c": [] for index in range(size)}


def write(directory: Path, files: Files, packaged: bool) -> Path:
    """Completes `files` to a project, with or without the rules that install it."""
    texts = {path: "".join(f"{line}\n" for line in lines) for path, lines in files.items()}
    texts |= {"big.c": "", "include/big.h": ""}
    texts["CMakeLists.txt"] = PREAMBLE + texts["CMakeLists.txt"]
    dependencies = texts.pop("BigConfig.cmake.in", "")
    if packaged:
        texts["CMakeLists.txt"] += PACKAGING
        texts["BigConfig.cmake.in"] = (
            f"@PACKAGE_INIT@\ninclude(CMakeFindDependencyMacro)\n{dependencies}"
            'include("${CMAKE_CURRENT_LIST_DIR}/BigTargets.cmake")\n'
        )
    for path, text in texts.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(text)
    return directory
