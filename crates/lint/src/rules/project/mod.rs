//! Rules about what CMake would refuse or get wrong in the project itself.

mod constant_condition;
mod duplicate_target;
mod expressions;
mod invalid_arguments;
mod minimum_version;
mod missing_file;
mod misspelt_variable;
mod target_names;
mod unknown_command;
mod unknown_keyword;
mod unknown_target;
mod version_guard;

use crate::Rule;

pub const RULES: &[&Rule] = &[
    &unknown_command::RULE,
    &unknown_target::RULE,
    &duplicate_target::RULE,
    &invalid_arguments::RULE,
    &unknown_keyword::RULE,
    &misspelt_variable::RULE,
    &constant_condition::RULE,
    &missing_file::RULE,
    &minimum_version::RULE,
];
