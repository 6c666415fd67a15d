cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES C)

add_executable(consumer main.c)
find_package(Stage REQUIRED)
target_link_libraries(consumer PRIVATE Stage::stage)
