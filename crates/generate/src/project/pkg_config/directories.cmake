# The .pc files find the prefix from their own place, so that it can move.
file(RELATIVE_PATH pc_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}/")
file(RELATIVE_PATH pc_libdir "${CMAKE_INSTALL_PREFIX}/" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_PREFIX}/" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
