cmake_minimum_required(VERSION 3.23)
project(Tern VERSION 1.0 LANGUAGES C)

add_library(tern tern.c)
target_sources(tern PUBLIC FILE_SET HEADERS BASE_DIRS src FILES src/tern/tern.h)
