# Lets a precompiled <header> stand inside a generator expression.
function(package_escape_angles target)
  get_property(headers TARGET ${target} PROPERTY INTERFACE_PRECOMPILE_HEADERS)
  list(TRANSFORM headers REPLACE "^(<.*)>$" "\\1$<ANGLE-R>")
  set_property(TARGET ${target} PROPERTY INTERFACE_PRECOMPILE_HEADERS "${headers}")
endfunction()
