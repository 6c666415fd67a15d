//! Rules for packagers, off by default.

mod build_machine_rpath;
mod config_private_dependency;
mod configure_time_download;
mod install_ignores_destdir;
mod literal_lib_destination;
mod missing_soversion;
mod overwritten_user_setting;

use crate::Rule;

pub const RULES: &[&Rule] = &[
    &literal_lib_destination::RULE,
    &missing_soversion::RULE,
    &build_machine_rpath::RULE,
    &install_ignores_destdir::RULE,
    &configure_time_download::RULE,
    &config_private_dependency::RULE,
    &overwritten_user_setting::RULE,
];
