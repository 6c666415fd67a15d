# Installed libraries look for each other relative to their own place.
if(APPLE)
  set(package_origin "@loader_path")
else()
  set(package_origin "$ORIGIN")
endif()
