cmake_minimum_required(VERSION 3.21)
project(Knot VERSION 1.0 LANGUAGES C)

find_package(Chalk REQUIRED)
add_library(knot knot.c)
target_include_directories(knot PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(knot PUBLIC Mineral::chalky)
install(TARGETS knot EXPORT exports)
install(EXPORT exports DESTINATION share/exports)
