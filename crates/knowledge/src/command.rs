//! CMake's builtin commands.

use crate::Version;
use crate::tables::{commands::COMMANDS, find};

#[derive(Debug)]
pub struct Command {
    pub name: &'static str,
    pub since: Version,
    pub deprecated: Option<Version>,
    pub signatures: &'static [&'static str],
    /// Keywords and sub-commands, each with the first release in which any form of the command
    /// took it.
    pub keywords: &'static [(&'static str, Version)],
}

/// The builtin command with this lower-case name.
pub fn command(name: &str) -> Option<&'static Command> {
    find(COMMANDS, name, |command| command.name)
}

pub fn commands() -> impl Iterator<Item = &'static Command> {
    COMMANDS.iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_and_keywords_have_versions() {
        assert_eq!(command("target_link_options").unwrap().since, (3, 13));
        assert!(command("list").unwrap().keywords.contains(&("POP_BACK", (3, 15))));
        assert!(command("set").unwrap().keywords.contains(&("CACHE", (0, 0))));
        assert!(command("check_include_file").is_none());
    }
}
