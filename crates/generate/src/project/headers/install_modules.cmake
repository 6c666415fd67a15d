# Installs the Fortran modules that compiling a target leaves in its module directory.
function(package_install_modules target destination)
  get_property(binary_dir TARGET ${target} PROPERTY BINARY_DIR)
  get_property(directory TARGET ${target} PROPERTY Fortran_MODULE_DIRECTORY)
  get_filename_component(directory "${directory}" ABSOLUTE BASE_DIR "${binary_dir}")
  install(DIRECTORY DESTINATION "${destination}")
  if(NOT IS_ABSOLUTE "${destination}")
    set(destination "\${CMAKE_INSTALL_PREFIX}/${destination}")
  endif()
  install(CODE "
    file(GLOB modules \"${directory}/*.mod\" \"${directory}/\${CMAKE_INSTALL_CONFIG_NAME}/*.mod\")
    file(INSTALL DESTINATION \"${destination}\" TYPE FILE FILES \${modules})")
endfunction()
