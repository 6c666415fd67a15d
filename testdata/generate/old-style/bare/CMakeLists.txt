cmake_minimum_required(VERSION 3.5)
project(crake C)
set(CRAKE_VERSION 2.4.0)
set(CMAKE_DEBUG_POSTFIX d)

include_directories(include)
add_library(crake crake.c)
target_link_libraries(crake m)

install(TARGETS crake DESTINATION lib)
install(FILES include/crake/crake.h DESTINATION include/crake)
