//! The package's version, and which requested versions it satisfies.

use cmakelint_knowledge::plain_name;
use cmakelint_model::{Item, Text};

use super::context::Context;
use crate::{Compatibility, Question};

impl Context<'_> {
    /// The version, as it stands between quotes in a listfile. `None` for the project's.
    pub fn version(&self) -> Result<Option<String>, Question> {
        if let Some(version) = &self.settings.version {
            let is_fit = |c: char| c.is_ascii_alphanumeric() || "${}_.+~-".contains(c);
            if version.is_empty() || !version.chars().all(is_fit) {
                let problem = format!("`{version}` is neither a version nor a reference to one");
                return Err(Question(problem));
            }
            return Ok(Some(version.clone()));
        }
        if is_given(&self.project.version) {
            return Ok(None);
        }
        let first_word = self.project_name().split(['-', '_', ' ']).next().unwrap_or_default();
        let stems = [&self.name, self.project_name(), first_word, "PACKAGE", "PROJECT", ""];
        let version = stems.iter().find_map(|stem| self.version_in_variables(stem));
        let version = version.ok_or_else(|| {
            let advice = "Give project() one, or set `version` in [package]";
            Question(format!("what is the package's version? {advice}"))
        })?;
        self.note(format!(
            "project() has no version, so {version} is taken for it (see `version`)"
        ));
        Ok(Some(version))
    }

    /// A reference to `<stem>_VERSION`, or to its parts such as `<stem>_VERSION_MAJOR`.
    fn version_in_variables(&self, stem: &str) -> Option<String> {
        let reference = |suffix: &str| {
            let wanted = plain_name(stem) + suffix;
            let is_named = |name: Text| plain_name(self.store.str(name)) == wanted;
            let mut variables = self.build.directories[0].variables.iter();
            let (name, _) =
                variables.find(|(name, value)| is_named(*name) && is_given(value.items()))?;
            Some(format!("${{{}}}", self.store.str(name)))
        };
        let part =
            |part| reference(&format!("version{part}")).or(reference(&format!("{part}version")));
        reference("version").or_else(|| {
            let patch = ["patch", "micro"].into_iter().find_map(part);
            let parts = [part("major")?, part("minor")?].into_iter().chain(patch);
            Some(parts.collect::<Vec<_>>().join("."))
        })
    }

    /// The value of `write_basic_package_version_file`'s `COMPATIBILITY`.
    pub fn compatibility(&self) -> &'static str {
        match self.settings.compatibility {
            Compatibility::AnyNewer => "AnyNewerVersion",
            Compatibility::SameMajor => "SameMajorVersion",
            Compatibility::Exact => "ExactVersion",
            Compatibility::SameMinor => {
                self.need((3, 11));
                "SameMinorVersion"
            }
        }
    }
}

fn is_given(items: &[Item]) -> bool {
    items.iter().any(|item| !item.text.is_empty())
}
