get_filename_component(_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET Quartz::quartz)
  add_library(Quartz::quartz INTERFACE IMPORTED)
  target_include_directories(Quartz::quartz INTERFACE ${_prefix}/include)

endif()
