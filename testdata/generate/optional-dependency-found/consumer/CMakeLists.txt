cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES C)

add_executable(consumer main.c)
find_package(Stilt REQUIRED)
target_link_libraries(consumer PRIVATE Stilt::stilt)

find_package(PkgConfig REQUIRED)
pkg_check_modules(PC REQUIRED stilt)
if(NOT "-DSTILT_HAS_QUARTZ" IN_LIST PC_CFLAGS)
  message(FATAL_ERROR "stilt.pc gives '${PC_CFLAGS}'")
endif()
