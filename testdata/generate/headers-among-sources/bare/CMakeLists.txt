cmake_minimum_required(VERSION 3.21)
project(Snipe VERSION 1.0 LANGUAGES C)

add_custom_command(OUTPUT snipe_table.h
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/table.txt snipe_table.h)
add_library(snipe snipe/snipe.c snipe_table.h)
target_sources(snipe PUBLIC snipe/snipe.h)
target_include_directories(snipe PUBLIC . ${PROJECT_BINARY_DIR})
