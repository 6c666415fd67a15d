foreach(component IN LISTS Basalt_FIND_COMPONENTS)
  if(NOT TARGET Basalt::${component})
    add_library(Basalt::${component} INTERFACE IMPORTED)
    set_target_properties(Basalt::${component} PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS BASALT_${component}=2)
  endif()
endforeach()
