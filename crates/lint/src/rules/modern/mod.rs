//! Rules about outdated practice, off by default.

use crate::Rule;

pub const RULES: &[&Rule] = &[];
