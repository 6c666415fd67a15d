cmake_minimum_required(VERSION 3.16)
project(Rook VERSION 1.0 LANGUAGES C)

find_library(FLINT_LIBRARY flint)
find_path(FLINT_INCLUDE_DIR flint.h PATH_SUFFIXES flint)
find_library(MATH_LIBRARY m)
find_package(Chalk REQUIRED)

add_library(rook STATIC rook.c)
target_include_directories(rook PUBLIC include ${FLINT_INCLUDE_DIR})
target_link_libraries(rook PUBLIC ${FLINT_LIBRARY} PRIVATE ${Chalk_LIBRARIES})
if(MATH_LIBRARY)
  target_link_libraries(rook PRIVATE ${MATH_LIBRARY})
endif()
