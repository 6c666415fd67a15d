cmake_minimum_required(VERSION 3.21)
project(Storm VERSION 1.0 LANGUAGES C)

option(STORM_EXTRA "Build the extra library" OFF)
option(STORM_QUARTZ "Use Quartz" OFF)
if(STORM_QUARTZ)
  find_package(Quartz REQUIRED)
endif()

add_library(warnings INTERFACE)
target_compile_options(warnings INTERFACE -Wall)
add_library(detail STATIC extra.c)

add_library(petrel petrel.c)
add_library(Storm::petrel ALIAS petrel)
add_library(Storm::Storm ALIAS petrel)
target_include_directories(petrel SYSTEM PUBLIC include)
target_link_libraries(petrel
  PUBLIC $<$<BOOL:${STORM_QUARTZ}>:Quartz::quartz>
  PRIVATE warnings $<$<PLATFORM_ID:Linux>:detail> $<$<PLATFORM_ID:Windows>:ws2_32>)

if(STORM_EXTRA)
  add_library(storm_extra extra.c)
  add_library(Extras::extra ALIAS storm_extra)
  target_link_libraries(storm_extra PUBLIC Storm::petrel)
endif()
