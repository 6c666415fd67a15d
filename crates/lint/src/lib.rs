//! The rules of cmakelint.
