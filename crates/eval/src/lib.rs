//! Evaluates a CMake project, and its consumers, under all settings at once.

pub mod plain;
