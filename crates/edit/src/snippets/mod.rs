//! The pieces of CMake packaging that the generator writes and that fixes insert.

mod find_module;
mod guard;
mod helper;
mod install;
mod lookup;
mod quote;
mod script;
mod search;
mod speller;

pub use find_module::FindModule;
pub use helper::{Recreated, interface_target};
pub use install::{
    INCLUDE_CONFIG_HELPERS, binary_destinations, config_destination, config_template,
    configure_config, include_beside, install_export, install_files, install_targets,
    version_file_name, write_version_file,
};
pub use lookup::{
    INCLUDE_FIND_DEPENDENCY, check_modules, find_dependency, find_with_module, give_up,
};
pub use quote::{argument, arguments, escape, identifier, is_name};
pub use script::Script;
pub use search::Repetition;
pub use speller::{Place, Speller};
