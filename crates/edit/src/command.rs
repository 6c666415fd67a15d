//! Edits to a command, in its file's style.
