cmake_minimum_required(VERSION 3.21)
project(Kite VERSION 1.2.0 LANGUAGES C CXX)
add_library(kite STATIC k.cpp)
target_include_directories(kite PUBLIC include)
