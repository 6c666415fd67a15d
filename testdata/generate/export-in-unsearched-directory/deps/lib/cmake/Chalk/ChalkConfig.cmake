set(PACKAGE_PREFIX_DIR /nowhere)
add_library(Mineral::chalky INTERFACE IMPORTED)
