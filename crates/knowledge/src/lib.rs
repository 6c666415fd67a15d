//! Facts about CMake, its modules and the GPU toolkits, as data.
