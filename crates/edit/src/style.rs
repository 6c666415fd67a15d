//! How a file is written: its line ends, indentation and command case.
