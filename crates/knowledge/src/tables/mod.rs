//! The data. Every table is sorted by name, so that a look-up is a binary search.

pub mod commands;
pub mod find_modules;
pub mod generator_expressions;
pub mod gpu_packages;
pub mod module_commands;
pub mod modules;
pub mod properties;
pub mod variables;

/// The row of a sorted `table` whose `key` is `name`.
pub fn find<T>(table: &'static [T], name: &str, key: fn(&T) -> &str) -> Option<&'static T> {
    table.binary_search_by(|row| key(row).cmp(name)).ok().map(|index| &table[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_are_sorted() {
        assert!(commands::COMMANDS.is_sorted_by_key(|command| command.name));
        assert!(find_modules::FIND_MODULES.is_sorted_by_key(|package| package.name));
        assert!(generator_expressions::GENERATOR_EXPRESSIONS.is_sorted());
        assert!(gpu_packages::GPU_PACKAGES.is_sorted_by_key(|package| package.name));
        assert!(module_commands::MODULE_COMMANDS.is_sorted());
        assert!(modules::MODULES.is_sorted_by_key(|module| module.name));
        assert!(variables::VARIABLES.is_sorted());
    }
}
