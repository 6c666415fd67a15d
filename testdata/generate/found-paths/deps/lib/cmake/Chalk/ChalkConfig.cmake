set(Chalk_LIBRARIES "${CMAKE_CURRENT_LIST_DIR}/../../libflint.a" dl)
