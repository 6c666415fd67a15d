//! The standard modules that `include()` accepts.

use crate::Version;
use crate::tables::{find, module_commands::MODULE_COMMANDS, modules::MODULES};

#[derive(Debug)]
pub struct Module {
    pub name: &'static str,
    pub since: Version,
    pub deprecated: Option<Version>,
    /// The public commands that it and the modules that it includes define, in lower case.
    pub commands: &'static [&'static str],
}

pub fn module(name: &str) -> Option<&'static Module> {
    find(MODULES, name, |module| module.name)
}

pub fn modules() -> impl Iterator<Item = &'static Module> {
    MODULES.iter()
}

/// The module to include for the command with this lower-case name.
pub fn module_defining(command: &str) -> Option<&'static Module> {
    module(find(MODULE_COMMANDS, command, |row| row.0)?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_belongs_to_the_module_that_defines_it() {
        let includer = module("CheckCXXCompilerFlag").unwrap();
        assert!(includer.commands.contains(&"check_cxx_source_compiles"));
        let definer = module_defining("check_cxx_source_compiles").unwrap();
        assert_eq!(definer.name, "CheckCXXSourceCompiles");
    }
}
