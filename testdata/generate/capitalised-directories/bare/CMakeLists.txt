cmake_minimum_required(VERSION 3.16)
project(Up VERSION 1.0 LANGUAGES CXX)
add_library(Up Source/Up.cpp)
target_include_directories(Up PRIVATE Source Include)
