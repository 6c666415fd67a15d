//! Settings, project discovery and the analysis entry point of cmakelint.
