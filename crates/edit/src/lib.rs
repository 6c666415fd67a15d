//! Edits in a file's own style, and the snippets that fixes and the generator share.
