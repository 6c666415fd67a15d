add_library(quad quad.F90 glue.c)
target_include_directories(quad PUBLIC ../include)
