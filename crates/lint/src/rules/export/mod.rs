//! Rules about exported targets.

use crate::Rule;

pub const RULES: &[&Rule] = &[];
