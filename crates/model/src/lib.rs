//! What evaluating a CMake project under all of its settings yields.
