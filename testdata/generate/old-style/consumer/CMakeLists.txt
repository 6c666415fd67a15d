cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES C)

add_executable(consumer main.c)
find_package(crake 2.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PC REQUIRED IMPORTED_TARGET crake>=2.4)
target_link_libraries(consumer PRIVATE crake::crake PkgConfig::PC)
