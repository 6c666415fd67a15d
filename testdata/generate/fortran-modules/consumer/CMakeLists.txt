cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES Fortran)

add_executable(consumer main.f90)
find_package(Quad REQUIRED)
target_link_libraries(consumer PRIVATE Quad::quad)
