//! Proves a package by shipping it to a consumer with real CMake.
