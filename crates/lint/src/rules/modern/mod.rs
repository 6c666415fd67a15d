//! Rules about outdated practice, off by default.

mod deprecated_command;
mod directory_wide_command;
mod export_without_namespace;
mod globbed_sources;
mod library_without_package;
mod top_source_dir;

use crate::Rule;

pub const RULES: &[&Rule] = &[
    &directory_wide_command::RULE,
    &deprecated_command::RULE,
    &top_source_dir::RULE,
    &globbed_sources::RULE,
    &export_without_namespace::RULE,
    &library_without_package::RULE,
];
