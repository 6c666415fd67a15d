//! Rules about config and pkg-config files.

mod absolute_path;
mod broken_include;
mod clobbers_consumer;
mod destination_mismatch;
mod error;
mod missing_init;
mod missing_version;
mod not_found;
mod not_reentrant;
mod pkgconfig_mismatch;
mod required_dependency;
pub mod undefined_variable;
mod unused_dependency;

use crate::Rule;

pub const RULES: &[&Rule] = &[
    &undefined_variable::RULE,
    &missing_init::RULE,
    &absolute_path::RULE,
    &broken_include::RULE,
    &not_found::RULE,
    &destination_mismatch::RULE,
    &clobbers_consumer::RULE,
    &not_reentrant::RULE,
    &required_dependency::RULE,
    &unused_dependency::RULE,
    &missing_version::RULE,
    &error::RULE,
    &pkgconfig_mismatch::RULE,
];
