//! Rules about flags, paths and GPU toolchains.

mod cut;
mod definition_in_options;
mod env_unchecked;
pub mod flag;
mod gpu_architectures;
mod guessed_package_path;
mod hardcoded_sdk_path;
pub mod hip_platform;
mod hip_platform_dispatch;
mod hip_platform_macro;
mod include_in_options;
mod library_in_options;
mod relocate;
pub mod scan;
mod sources;
mod usage;
pub mod written;

use crate::Rule;

pub const RULES: &[&Rule] = &[
    &env_unchecked::RULE,
    &hardcoded_sdk_path::RULE,
    &definition_in_options::RULE,
    &include_in_options::RULE,
    &library_in_options::RULE,
    &guessed_package_path::RULE,
    &hip_platform_macro::RULE,
    &hip_platform_dispatch::RULE,
    &gpu_architectures::RULE,
];
