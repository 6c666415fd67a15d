# Keeps a property that holds paths of this machine out of the export.
function(package_keep_to_build target property)
  get_property(value TARGET ${target} PROPERTY ${property})
  set_property(TARGET ${target} PROPERTY ${property} "$<BUILD_INTERFACE:${value}>")
endfunction()
