//! Bindings and values per site, which are recorded only for editors.

use crate::{Cond, Origin, Site, Text, Value};

/// A site that runs many times is recorded only for the first few.
#[derive(Debug, Default)]
pub struct Symbols {
    /// `${NAME}` (the site is the name), and bare names in `if`, `list` and `foreach(IN LISTS)`.
    pub reads: Vec<Access>,
    /// The site is the argument that gives the name.
    pub writes: Vec<Access>,
    /// The calling command's name, and an index into the project's functions.
    pub calls: Vec<(Site, usize)>,
    /// A name that a command took for a target. Link items are in the targets' properties.
    pub targets: Vec<(Text, Origin)>,
    /// The argument that names a file or directory, and that file's model path.
    pub files: Vec<(Site, Text)>,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub name: Text,
    pub site: Site,
    /// Of the name, where an argument gives it. Its trail leads out of wrappers.
    pub origin: Origin,
    pub when: Cond,
    /// The items' origins lead to the assignments that reach here.
    pub value: Value,
}
