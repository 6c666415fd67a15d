//! Rules about flags, paths and GPU toolchains.

use crate::Rule;

pub const RULES: &[&Rule] = &[];
