cmake_minimum_required(VERSION 3.19)
project(Single VERSION 1.0 LANGUAGES CXX)
include_directories(include)
add_library(single INTERFACE include/single/single.hpp)
