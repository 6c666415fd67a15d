//! Package files for a library that has no CMake build.

mod config;
mod pc_file;
mod version;

use cmakelint_edit::snippets::FindModule;

use self::config::Installed;
use crate::{GeneratedFile, PackageSettings, Plan, Question};

/// A config and a version file for the library of a `.pc` file, given that file's absolute path.
pub fn from_pc_file(path: &str, text: &str, settings: &PackageSettings) -> Result<Plan, Question> {
    let (module, version, library) = pc_file::read(path, text)?;
    let name = settings.name.as_ref().unwrap_or(&module);
    package(name, &module, settings.version.as_ref().unwrap_or(&version), &library, settings)
}

/// A config and a version file for the library that `[package.library]` describes.
pub fn from_description(settings: &PackageSettings) -> Result<Plan, Question> {
    let ask = |key| Question(format!("what is the package's {key}? Set `{key}` in [package]"));
    let name = settings.name.as_ref().ok_or_else(|| ask("name"))?;
    let version = settings.version.as_ref().ok_or_else(|| ask("version"))?;
    let library = Installed::described(settings.library.clone().unwrap_or_default())?;
    package(name, name, version, &library, settings)
}

/// `Find<package>.cmake`, which makes the target `<package>::<package>`.
pub fn find_module(package: &str, header: &str, libraries: &[String]) -> Result<Plan, Question> {
    let package = Question::unless_name(package, "a package's name")?;
    let target = format!("{package}::{package}");
    let script = FindModule { package, target: &target, header: Some(header), libraries }.script();
    Ok(Plan {
        files: vec![GeneratedFile::new(format!("Find{package}.cmake"), script)],
        listfile: None,
        notes: vec![format!(
            "with its directory in CMAKE_MODULE_PATH, find_package({package}) gives {target}"
        )],
    })
}

fn package(
    name: &str,
    module: &str,
    version: &str,
    library: &Installed,
    settings: &PackageSettings,
) -> Result<Plan, Question> {
    let name = Question::unless_name(name, "a package's name")?;
    let exported = settings.export_names.get(module).map_or(name, String::as_str);
    let exported = Question::unless_name(exported, "a target's name")?;
    let target =
        format!("{}{exported}", settings.namespace_prefix()?.unwrap_or(format!("{name}::")));
    let directory = format!("{}/cmake/{name}", library.directory);
    let config = library.config(name, &target, &directory);
    let version = version::file(version, settings.compatibility);
    Ok(Plan {
        files: vec![
            GeneratedFile::new(format!("{name}Config.cmake"), config),
            GeneratedFile::new(format!("{name}ConfigVersion.cmake"), version),
        ],
        listfile: None,
        notes: vec![format!(
            "install both files in <prefix>/{directory}; find_package({name}) then gives {target}"
        )],
    })
}
