//! The pieces of CMake packaging that the generator writes and that fixes insert.

mod find_module;
mod lookup;
mod quote;
mod script;

pub use find_module::FindModule;
pub use lookup::{
    INCLUDE_FIND_DEPENDENCY, check_modules, find_dependency, find_with_module, give_up,
};
pub use quote::{argument, arguments, escape, identifier, is_name};
pub use script::Script;
