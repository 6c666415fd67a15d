cmake_minimum_required(VERSION 3.16)
project(Stilt VERSION 1.0 LANGUAGES C)

add_subdirectory(src)
