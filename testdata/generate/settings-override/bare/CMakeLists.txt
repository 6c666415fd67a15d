cmake_minimum_required(VERSION 3.21)
project(Skua VERSION 3.0 LANGUAGES C)

add_library(skua SHARED skua.c)
add_library(Skua::skua ALIAS skua)
target_include_directories(skua PUBLIC include)
add_library(spare skua.c)
add_executable(skua_tool tool.c)
target_link_libraries(skua_tool PRIVATE skua)
