//! Facts about CMake, its modules and the GPU toolkits, as data.

mod command;
mod language;
mod layout;
mod module;
mod package;
mod preprocessor;
mod system;
mod tables;

pub use command::{Command, command, commands};
pub use language::{
    Property, PropertyScope, generator_expression, generator_expressions, is_documented_variable,
    policy_version, properties, variables,
};
pub use layout::{
    config_package, is_compiled, is_header, is_included, is_searched_directory,
    library_directories, searched_directories,
};
pub use module::{Module, module, module_defining, modules};
pub use package::{
    Package, is_component, is_search_choice, namespace, package, package_providing, packages,
    plain_name,
};
pub use preprocessor::{certain_includes, included_names};
pub use system::{GPU_SDK_ROOTS, HIP_PLATFORM, HIP_PLATFORMS, is_system_library};

/// A CMake release as (major, minor). `(0, 0)` stands for "always", that is 3.0 or before.
pub type Version = (u16, u16);

/// The first two numbers of a version such as `3.16.2`.
pub fn parse_version(text: &str) -> Option<Version> {
    let mut numbers = text.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
