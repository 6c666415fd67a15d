include("${CMAKE_CURRENT_LIST_DIR}/ruff-exports.cmake")
