//! Parsers for CMake listfiles, templates and generator expressions.
