get_filename_component(_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET stones::ruby)
  add_library(stones::ruby INTERFACE IMPORTED)
  target_include_directories(stones::ruby INTERFACE ${_prefix}/include)

endif()
get_filename_component(_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET emerald)
  add_library(emerald INTERFACE IMPORTED)
  target_include_directories(emerald INTERFACE ${_prefix}/include)

endif()
