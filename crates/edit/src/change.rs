//! A fix, and the edits that it consists of.
