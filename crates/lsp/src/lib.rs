//! The language server of cmakelint.
