//! Rules about what CMake would refuse or get wrong in the project itself.

use crate::Rule;

pub const RULES: &[&Rule] = &[];
