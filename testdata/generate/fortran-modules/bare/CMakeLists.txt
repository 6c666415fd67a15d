cmake_minimum_required(VERSION 3.18)
project(Quad VERSION 1.2 LANGUAGES C Fortran)
add_subdirectory(src)
