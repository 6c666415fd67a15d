//! Writes a project's package files from its model.
