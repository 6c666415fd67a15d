//! Rules for packagers, off by default.

use crate::Rule;

pub const RULES: &[&Rule] = &[];
