cmake_minimum_required(VERSION 3.21)
project(Kite VERSION 1.2.0 LANGUAGES C)
include_directories(src)
add_library(kite src/k.c)
