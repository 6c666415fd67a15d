//! The rules that install a package, and the config that they install.
//!
//! Paths and destinations are given as CMake code.

use cmakelint_knowledge::Version;

use super::{INCLUDE_FIND_DEPENDENCY, Script, escape};

/// What [`configure_config`] and [`write_version_file`] need before them.
pub const INCLUDE_CONFIG_HELPERS: &str = "include(CMakePackageConfigHelpers)";

/// Where a package's CMake files go by convention. It needs `GNUInstallDirs`.
pub fn config_destination(package: &str) -> String {
    format!("${{CMAKE_INSTALL_LIBDIR}}/cmake/{package}")
}

/// The destinations that `install(TARGETS)` must be given, for lack of defaults before CMake 3.14.
pub fn binary_destinations(minimum: Version) -> Vec<String> {
    let kinds = [("RUNTIME", "BINDIR"), ("LIBRARY", "LIBDIR"), ("ARCHIVE", "LIBDIR")];
    let spell = |(kind, name)| format!("{kind} DESTINATION ${{CMAKE_INSTALL_{name}}}");
    kinds.into_iter().filter(|_| minimum < (3, 14)).map(spell).collect()
}

/// Installs targets into an export set. Each clause, such as a destination, may get its own line.
pub fn install_targets(targets: &str, set: &str, clauses: &[String]) -> Script {
    let head = format!("TARGETS {targets} EXPORT {set}");
    let mut script = Script::default();
    script.command("install", [&head].into_iter().chain(clauses));
    script
}

/// Installs the targets file of an export set; `file` is empty for `<set>.cmake`.
pub fn install_export(set: &str, namespace: &str, file: &str, destination: &str) -> Script {
    let clause = |keyword, value: &str| {
        if value.is_empty() { String::new() } else { format!("{keyword} {value}") }
    };
    let clauses =
        [("EXPORT", set), ("NAMESPACE", namespace), ("FILE", file), ("DESTINATION", destination)];
    let mut script = Script::default();
    script.command("install", clauses.map(|(keyword, value)| clause(keyword, value)));
    script
}

pub fn install_files(files: &[String], destination: &str) -> Script {
    let mut groups = vec!["FILES".to_owned()];
    groups.extend_from_slice(files);
    groups.push(format!("DESTINATION {destination}"));
    let mut script = Script::default();
    script.command("install", groups);
    script
}

/// Makes `output`, in the current build directory, from a config template.
pub fn configure_config(template: &str, output: &str, destination: &str) -> Script {
    let mut script = Script::default();
    let groups = [format!("{template} {output}"), format!("INSTALL_DESTINATION {destination}")];
    script.command("configure_package_config_file", groups);
    script
}

/// The name of the version file that `find_package` pairs with a config.
pub fn version_file_name(config: &str) -> String {
    let stem = config.trim_end_matches(".cmake");
    format!("{stem}{}.cmake", if stem.ends_with("-config") { "-version" } else { "Version" })
}

/// Makes `output` in the current build directory. Without `version`, it is the project's.
/// `compatibility` is the keyword's value, and what may follow it.
pub fn write_version_file(output: &str, version: Option<&str>, compatibility: &str) -> Script {
    let version = version.map_or(String::new(), |version| format!("VERSION {version}"));
    let mut script = Script::default();
    script.command(
        "write_basic_package_version_file",
        [output, &version, &format!("COMPATIBILITY {compatibility}")],
    );
    script
}

/// Loads a file that is installed beside the config.
pub fn include_beside(file: &str) -> Script {
    let mut script = Script::default();
    script.line(format!("include(\"${{CMAKE_CURRENT_LIST_DIR}}/{}\")", escape(file)));
    script
}

/// A whole config template: it finds the `dependencies`, and then runs `targets`.
pub fn config_template(package: &str, dependencies: &Script, targets: &Script) -> Script {
    let mut script = Script::default();
    script.line("@PACKAGE_INIT@").blank();
    if dependencies.to_string().contains("find_dependency(") {
        script.line(INCLUDE_FIND_DEPENDENCY);
    }
    script.append(dependencies).blank().append(targets);
    script.line(format!("check_required_components({package})"));
    script
}
