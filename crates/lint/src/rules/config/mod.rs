//! Rules about config and pkg-config files.

use crate::Rule;

pub const RULES: &[&Rule] = &[];
