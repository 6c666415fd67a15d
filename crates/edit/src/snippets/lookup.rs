//! How a package config finds a dependency.

use super::{Script, argument, identifier};

/// What a config needs before its first `find_dependency`.
pub const INCLUDE_FIND_DEPENDENCY: &str = "include(CMakeFindDependencyMacro)";

/// `find_dependency`, given the arguments that follow the dependency's name as CMake code.
pub fn find_dependency(dependency: &str, rest: &str) -> Script {
    let mut script = Script::default();
    script.command("find_dependency", [dependency, rest]);
    script
}

/// Finds a dependency of `package` with a Find module that lies in `directory`, which is CMake
/// code such as `${CMAKE_CURRENT_LIST_DIR}`.
///
/// A `find_dependency` that fails returns at once, so it could not restore the module path.
pub fn find_with_module(package: &str, dependency: &str, rest: &str, directory: &str) -> Script {
    // Older modules set only the variable in capitals.
    let mut is_missing =
        [dependency, &dependency.to_uppercase()].map(|name| format!("NOT {name}_FOUND")).to_vec();
    is_missing.dedup();
    let saved = format!("_{}_module_path", identifier(package));
    let mut script = Script::default();
    script
        .line(format!("set({saved} ${{CMAKE_MODULE_PATH}})"))
        .line(format!("set(CMAKE_MODULE_PATH \"{directory}\" ${{{saved}}})"))
        .command("find_package", [dependency, rest, "QUIET"])
        .line(format!("set(CMAKE_MODULE_PATH ${{{saved}}})"))
        .line(format!("unset({saved})"))
        .append(&give_up(package, &is_missing.join(" AND "), dependency));
    script
}

/// Makes `PkgConfig::<prefix>` for `package`, which must have found `PkgConfig` by then. The
/// modules are CMake code.
pub fn check_modules(package: &str, command: &str, prefix: &str, modules: &[String]) -> Script {
    let mut script = Script::default();
    let what = format!("the pkg-config module {}", modules.join(", ").replace('"', ""));
    script
        .command(command, [prefix, "QUIET IMPORTED_TARGET", &modules.join(" ")])
        .append(&give_up(package, &format!("NOT {prefix}_FOUND"), &what));
    script
}

/// Ends the config of `package` as not found if `condition` holds, for lack of `what`.
pub fn give_up(package: &str, condition: &str, what: &str) -> Script {
    let message = argument(&format!("{package} needs {what}, which was not found."));
    let mut script = Script::default();
    script.block("if", condition, |script| {
        script
            .line("set(${CMAKE_FIND_PACKAGE_NAME}_FOUND FALSE)")
            .command("set", ["${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE", &message])
            .line("return()");
    });
    script
}
