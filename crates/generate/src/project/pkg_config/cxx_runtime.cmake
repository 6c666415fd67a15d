# The C++ runtime, which a C program needs to link a C++ library statically.
function(package_cxx_runtime result)
  string(REGEX MATCH "[a-z]*c[+][+]" name "${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES}")
  string(REGEX REPLACE ".+" "-l\\0" flag "${name}")
  set(${result} "${flag}" PARENT_SCOPE)
endfunction()
