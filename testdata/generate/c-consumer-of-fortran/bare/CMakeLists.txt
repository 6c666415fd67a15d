cmake_minimum_required(VERSION 3.18)
project(Quad VERSION 1.2 LANGUAGES C Fortran)
add_library(quad STATIC quad.f90 glue.c)
target_include_directories(quad PUBLIC include)
