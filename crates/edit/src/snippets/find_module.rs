//! A Find module for a library that has no package config.

use super::{Script, argument, arguments, identifier};

/// What `Find<package>.cmake` looks for, and the target that it makes of it.
pub struct FindModule<'a> {
    pub package: &'a str,
    pub target: &'a str,
    /// A header as consumers include it; without one, the target has no include directory.
    pub header: Option<&'a str>,
    /// The names that the library may have, as the linker's `-l` takes them.
    pub libraries: &'a [String],
}

impl FindModule<'_> {
    pub fn script(&self) -> Script {
        let Self { package, target, header, libraries } = *self;
        let (library, include) = (format!("{package}_LIBRARY"), format!("{package}_INCLUDE_DIR"));
        let variables = header.map_or(library.clone(), |_| format!("{library} {include}"));
        let mut script = Script::default();
        script.line(format!("# Defines {target}. Set {package}_ROOT to say where to look first."));
        script.blank();
        let mut properties = vec![format!("IMPORTED_LOCATION \"${{{library}}}\"")];
        if let Some(header) = header {
            let suffix = identifier(package).to_lowercase();
            let names = format!("NAMES {} PATH_SUFFIXES {suffix}", argument(header));
            script.command("find_path", [&include, &names]);
            properties.push(format!("INTERFACE_INCLUDE_DIRECTORIES \"${{{include}}}\""));
        }
        script
            .command("find_library", [&library, &format!("NAMES {}", arguments(libraries))])
            .command("mark_as_advanced", [&variables])
            .blank()
            .line("include(FindPackageHandleStandardArgs)")
            .command(
                "find_package_handle_standard_args",
                [package, &format!("REQUIRED_VARS {variables}")],
            )
            .blank()
            .block("if", &format!("{package}_FOUND AND NOT TARGET {target}"), |script| {
                properties.insert(0, format!("{target} PROPERTIES"));
                script
                    .line(format!("add_library({target} UNKNOWN IMPORTED)"))
                    .command("set_target_properties", properties);
            });
        script
    }
}
