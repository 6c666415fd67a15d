//! The rule that installs a Common Package Specification file.

use cmakelint_edit::snippets::{Script, argument};

use super::context::Context;
use super::dependencies::Dependencies;
use super::names::Names;
use crate::{Compatibility, Question};

/// Nothing, unless the settings ask for the file and CMake can write it.
pub(super) fn write(
    context: &Context,
    names: &Names,
    dependencies: &Dependencies,
) -> Result<Script, Question> {
    let name = &context.name;
    let mut script = Script::default();
    if !context.settings.cps {
        return Ok(script);
    }
    if let Some(dependency) = dependencies.beyond_cps() {
        context.note(format!("no CPS file is installed, as CMake cannot name {dependency} in one"));
        return Ok(script);
    }
    // A new CMake prefers the CPS file, so both must give the same names.
    if names.namespace != format!("{name}::") || names.synonyms.keys().next().is_some() {
        context.note(format!(
            "no CPS file is installed, as it would give each target one name, in {name}::"
        ));
        return Ok(script);
    }
    let version = context.version()?.unwrap_or("${PROJECT_VERSION}".into());
    // The pattern and the replacement that turn the version into the oldest that it satisfies.
    let to_oldest = match context.settings.compatibility {
        Compatibility::AnyNewer => Some(r#""^.*$" "0""#),
        Compatibility::SameMajor => Some(r#""^([0-9]+).*$" "\\1""#),
        Compatibility::SameMinor => Some(r#""^([0-9]+[.][0-9]+).*$" "\\1""#),
        Compatibility::Exact => None,
    };
    script.block("if", "NOT CMAKE_VERSION VERSION_LESS 4.3", |script| {
        let mut groups = vec![
            format!("PACKAGE_INFO {name} EXPORT {}", argument(&context.export_set())),
            format!("VERSION \"{version}\""),
        ];
        if let Some(rewrite) = to_oldest {
            let variable = context.own("oldest_version");
            script.line(format!("string(REGEX REPLACE {rewrite} {variable} \"{version}\")"));
            groups.push(format!("COMPAT_VERSION ${{{variable}}}"));
        }
        script.command("install", groups);
    });
    Ok(script)
}
