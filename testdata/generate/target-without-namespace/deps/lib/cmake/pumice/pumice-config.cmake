get_filename_component(_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET pumice-core)
  add_library(pumice-core INTERFACE IMPORTED)
  target_include_directories(pumice-core INTERFACE ${_prefix}/include)

endif()
