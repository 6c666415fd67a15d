//! Rules about exported targets.

mod absolute_path;
mod build_path;
mod leaked_flag;
pub mod missing_dependency;
pub mod missing_file;
mod missing_include;
mod missing_target;
mod name_mismatch;
pub mod not_installed;
mod uninstalled_module;
mod unresolved_link;

use crate::Rule;

pub const RULES: &[&Rule] = &[
    &unresolved_link::RULE,
    &missing_dependency::RULE,
    &missing_target::RULE,
    &uninstalled_module::RULE,
    &absolute_path::RULE,
    &build_path::RULE,
    &missing_include::RULE,
    &not_installed::RULE,
    &name_mismatch::RULE,
    &leaked_flag::RULE,
    &missing_file::RULE,
];
