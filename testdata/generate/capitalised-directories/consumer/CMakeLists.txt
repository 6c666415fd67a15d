cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)

add_executable(consumer main.cpp)
find_package(Up REQUIRED)
target_link_libraries(consumer PRIVATE Up::Up)
